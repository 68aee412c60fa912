"""Line-by-line traces of a program on one test, made in the sandbox."""

from .events import Event, Trace, TraceLimits, Variable
from .tracer import invocation, trace_case

__all__ = ["Event", "Trace", "TraceLimits", "Variable", "invocation", "trace_case"]
