"""Any OpenAI-compatible server. Nothing here loads torch."""

from .model import ServerModel

__all__ = ["ServerModel"]
