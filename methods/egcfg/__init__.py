"""Execution-guided classifier-free guidance (arXiv 2506.10948)."""

from .method import EgCfg
from .unguided import Unguided

__all__ = ["EgCfg", "Unguided"]
