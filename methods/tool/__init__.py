"""Native tool calling, with one Python interpreter whose variables last."""

from .method import ToolCalling

__all__ = ["ToolCalling"]
