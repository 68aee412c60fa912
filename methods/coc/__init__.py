"""Chain of Code (arXiv 2312.04474). `guest` runs the program in the sandbox; the rest talks to the model."""

from .method import ChainOfCode

__all__ = ["ChainOfCode"]
