"""Turns configuration into objects, checking each option against its annotation."""

import dataclasses
import inspect
import json
import pkgutil
from collections.abc import Mapping
from typing import Any, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from ..errors import UsageError, require_known
from .objects import OBJECT, held


def build(config: Mapping[str, Any], where: str) -> Any:
    """Call `_target_` with the other keys. `where` names the option in messages, such as "method"."""
    if OBJECT in config:
        return held(config[OBJECT])
    options = dict(config)
    factory = resolve(options.pop("_target_", None), f"{where}.")
    return construct(factory, options, f"{where}.")


def resolve(target: object, prefix: str) -> Any:
    try:
        return pkgutil.resolve_name(str(target))
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(f"Cannot import {prefix}_target_ {target} ({error}); is its folder on PYTHONPATH?") from error


def construct(factory: Any, options: Mapping[str, Any], prefix: str = "") -> Any:
    parameters = inspect.signature(factory).parameters
    hints = annotations_of(factory)
    require_known("option", [prefix + name for name in options], [prefix + name for name in parameters])
    for name, parameter in parameters.items():
        if name not in options and parameter.default is parameter.empty:
            raise UsageError(f"Option {prefix}{name} has no value; add {prefix}{name}=VALUE.")
    return factory(**{name: _checked(value, hints.get(name, Any), prefix + name) for name, value in options.items()})


def annotations_of(factory: Any) -> dict[str, Any]:
    annotated = factory.__init__ if inspect.isclass(factory) and not dataclasses.is_dataclass(factory) else factory
    return get_type_hints(annotated, include_extras=True)


def _checked(value: Any, hint: Any, where: str) -> Any:
    if isinstance(value, Mapping) and "_target_" in value:
        return build(value, where)
    if value is None and type(None) in getattr(hint, "__args__", ()):
        return None
    try:
        # The tuple lets one configuration reach any hint; ids such as 17 arrive as numbers.
        adapter = TypeAdapter(tuple[hint], config=ConfigDict(coerce_numbers_to_str=True, arbitrary_types_allowed=True))
        return adapter.validate_python([value])[0]
    except ValidationError as error:
        if isinstance(value, int | float) and error.errors()[0]["type"] in (
            "string_type",
            "path_type",
            "is_instance_of",
        ):
            return _checked(json.dumps(value), hint, where)  # a file called 2024, or a model called true
        expected = error.errors()[0]["msg"].replace("Input should", "it should").replace("valid tuple", "list: [a,b]")
        raise UsageError(f"Option {where} cannot be {value!r}: {expected}.") from error
