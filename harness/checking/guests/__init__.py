"""Modules that run inside the sandbox. They use the standard library only."""
