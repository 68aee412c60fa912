"""The embedded engine: Transformers models with continuous batching and prefix reuse."""

from .model import LocalModel

__all__ = ["LocalModel"]
