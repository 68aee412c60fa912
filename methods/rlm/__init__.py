"""The recursive language model (arXiv 2512.24601)."""

from .method import RecursiveLanguageModel

__all__ = ["RecursiveLanguageModel"]
