"""One problem: a method's attempts, the context that it works through, and its budget."""

from .attempts import solve

__all__ = ["solve"]
