"""The part of the tracer that runs in the sandbox. It uses the standard library only."""
