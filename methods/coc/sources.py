"""The interpreter, as a sandbox takes it."""

from pathlib import Path

from harness import Guest

_MODULES = ("executor", "parser", "sites", "instrumenter", "frames", "recorder", "literals")
GUEST = Guest.of(*(Path(__file__).parent / "guest" / f"{name}.py" for name in _MODULES))
