"""What problems, methods, benchmarks, models and sandboxes promise one another."""
