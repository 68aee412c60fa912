"""vLLM without a server. Only the model's own process imports it."""

from .model import VllmModel

__all__ = ["VllmModel"]
