"""Which options each command takes. One that would have no effect is refused, never ignored."""

import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from ..errors import UsageError
from .usage import options_of

BENCH, METHOD, MODEL, SANDBOX = ((group, f"{group}.*") for group in ("bench", "method", "model", "sandbox"))


def typed_options(arguments: Sequence[str]) -> list[str]:
    """By name. `method@method.inner=pot` sets "method.inner"."""
    overrides = (argument for argument in arguments if "=" in argument and not argument.startswith("-"))
    return [override.partition("=")[0].lstrip("+~").rpartition("@")[2] for override in overrides]


def is_launcher_option(argument: str) -> bool:
    return re.match(r"launcher=|\+*hydra[./]launcher", argument) is not None


def allow_only(arguments: Sequence[str], command: str, *patterns: str) -> None:
    """Those that its help lists, and these. Only a run has a response cache, so `cache=false` is always so."""
    for option in typed_options([argument for argument in arguments if argument != "cache=false"]):
        if not any(fnmatchcase(option, pattern) for pattern in (*options_of(command), *patterns)):
            raise UsageError(f"Option {option} has no effect on {command}; leave it out, or see {command} --help.")


def refuse(arguments: Sequence[str], patterns: Collection[str], why: str) -> None:
    for option in typed_options(arguments):
        if any(fnmatchcase(option, pattern) for pattern in patterns):
            raise UsageError(f"Option {option} has no effect {why}; leave it out.")
