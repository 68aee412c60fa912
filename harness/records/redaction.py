"""Keeps secrets out of records and messages. A secret is known by the name of its option or variable."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

REDACTED = "REDACTED"

# No bare "key" or "token" but among a back end's extra fields: `sort_key` and `eos_token` tell runs apart.
_SECRET_NAME = re.compile(
    r"((api|access|secret|private|subscription|auth|master|license|virtual)_?key"
    r"|(api|access|auth|bearer|session|refresh|security|secret|hf|hub|github)_?token"
    r"|secret|passw(or)?d|passphrase|authori[sz]ation|credentials?|cookie|extra\.(.+\.)?(key|token|auth))$",
    re.IGNORECASE,
)
_TYPED = re.compile(r"""([\w.-]+)\s*[=:]\s*(?=('[^']*'|"[^"]*"|[^,{}]+))""")
_SHORTEST = 8  # a shorter value is hidden only where its own name stands before it

_remembered: set[str] = set()


def is_secret(name: str) -> bool:
    return _SECRET_NAME.search(name.replace("-", "_")) is not None


def secrets_in(config: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """The dotted name and the value of each."""
    if isinstance(config, Mapping):
        for key, value in config.items():
            yield from secrets_in(value, _joined(path, key))
    elif isinstance(config, list | tuple):
        for value in config:
            yield from secrets_in(value, path)
    elif _is_secret_value(path, config):
        yield path, str(config)


def remember(config: Any) -> None:
    """From now on, these secrets are hidden wherever they turn up."""
    _remembered.update(_values_in(config))


def remember_typed(argument: str) -> None:
    """Before anything can quote it in a complaint."""
    option = argument.partition("=")[0].lstrip("+")
    for name, value in _TYPED.findall(argument):
        remember({name if name == option else f"{option}.{name}": value.strip("'\" ")})


def scrubbed(text: str, more: Iterable[str] = ()) -> str:
    """A message, without any known secret."""
    secrets = frozenset(_remembered).union(more)
    return _pattern(secrets, named=False).sub(REDACTED, _pattern(secrets, named=True).sub(rf"\g<1>{REDACTED}", text))


def without_keys(text: str) -> str:
    """Safe on a model's own words: it leaves alone placeholders for a key, such as "anything"."""
    return _pattern(frozenset(_remembered), named=False).sub(REDACTED, text)


def redacted(data: Any) -> Any:
    """JSON data, without its own secrets or any that is remembered."""
    own = _values_in(data)

    def hidden(item: Any, path: str) -> Any:
        if isinstance(item, Mapping):
            return {key: hidden(value, _joined(path, key)) for key, value in item.items()}
        if isinstance(item, list | tuple):
            return [hidden(value, path) for value in item]
        if _is_secret_value(path, item):
            return REDACTED
        return scrubbed(item, own) if isinstance(item, str) else item

    return hidden(data, "")


def _values_in(config: Any) -> set[str]:
    return {text for _, value in secrets_in(config) for text in (value, value.removeprefix("Bearer "))}


def _joined(path: str, key: object) -> str:
    """Everything under a secret's name is secret."""
    return path if is_secret(path) else f"{path}.{key}".lstrip(".")


def _is_secret_value(path: str, value: Any) -> bool:
    return isinstance(value, str | int) and not isinstance(value, bool) and value != "" and is_secret(path)


@lru_cache(maxsize=4)
def _pattern(secrets: frozenset[str], *, named: bool) -> re.Pattern[str]:
    def is_key(secret: str) -> bool:
        is_plain = secret.isdigit() or re.fullmatch(r"[A-Za-z][a-z]*|[A-Z]+", secret)
        return len(secret) >= (2 * _SHORTEST if is_plain else _SHORTEST)

    chosen = sorted((secret for secret in secrets if secret and (named or is_key(secret))), key=len, reverse=True)
    values = "|".join(map(re.escape, chosen)) or "(?!)"
    name = r"""(?i:key|token|secret|passw\w+|auth\w*|credentials?|cookie)['"]?\s*[=:]\s*['"]*"""
    return re.compile(rf"({name})(?:{values})(?!\w)" if named else values)
