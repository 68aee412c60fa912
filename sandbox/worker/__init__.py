"""The worker that runs inside every sandbox. It uses the standard library only."""
