"""Execution-guided classifier-free guidance (arXiv 2506.10948)."""

from .method import EgCfg

__all__ = ["EgCfg"]
