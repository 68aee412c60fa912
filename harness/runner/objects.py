"""Methods and benchmarks that are handed over as objects, where a configuration would name their class."""

import inspect
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..contracts.config import Options
from ..errors import UsageError

OBJECT = "_object_"  # the key that stands beside `_target_`
_held: dict[str, Any] = {}


@contextmanager
def holding(given: object) -> Iterator[Options]:
    """Its configuration, which can be built until this ends."""
    _held[token := uuid.uuid4().hex] = given
    try:
        yield _described(given) | {OBJECT: token}
    finally:
        del _held[token]


def held(token: str) -> Any:
    if token not in _held:
        raise UsageError("This run was made from an object in Python; make it again with harness.run.")
    return _held[token]


def name_of(given: object) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", type(given).__name__).lower()


def defaults_of(given: object) -> Options:
    parameters = inspect.signature(type(given)).parameters
    return {name: _option(each.default) for name, each in parameters.items() if each.default is not each.empty}


def fingerprint(value: object) -> str:
    """A notebook's code is in no file, so this covers the class's code and every global that it uses."""
    from datasets.fingerprint import Hasher

    try:
        return str(Hasher.hash(value))
    except Exception:  # it holds a lock, a socket or the like; a replay then tells whether it has changed
        return uuid.uuid4().hex[:16]


def _described(given: object) -> Options:
    """Its options are the arguments of its class that it keeps."""
    kind = type(given)
    names = (name for name in inspect.signature(kind).parameters if hasattr(given, name))
    return {"_target_": f"{kind.__module__}.{kind.__qualname__}"} | {
        name: _option(getattr(given, name)) for name in names
    }


def _option(value: object) -> Any:
    """Anything large may hold a benchmark's text, which an export must not."""
    if value is None or isinstance(value, int | float) or (isinstance(value, str) and len(value) <= 40):
        return value
    return _described(value) if hasattr(value, "solve") else fingerprint(value)[:7]
