"""Stable fingerprints of values and files."""

import hashlib
import json
from dataclasses import MISSING, fields
from functools import cache
from pathlib import Path
from typing import Any

_ENCODER = json.JSONEncoder(sort_keys=True, default=vars, check_circular=False)


def digest(value: Any) -> str:
    """Of JSON values and dataclasses, whatever the order of their keys."""
    return hashlib.sha256(_ENCODER.encode(value).encode()).hexdigest()


def digest_path(path: Path) -> str:
    """Of a file's bytes, or of a folder's names and bytes, wherever it lies."""
    if path.is_dir():
        files = {file.relative_to(path): file for file in path.rglob("*") if file.is_file()}
        return digest(
            {
                name.as_posix(): digest_path(file)
                for name, file in files.items()
                if not any(part.startswith((".", "__pycache__")) for part in name.parts)
            }
        )
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def derive_seed(*parts: object) -> int:
    """A 31-bit seed, which every back end accepts."""
    return int(digest(parts)[:8], 16) >> 1


def without_defaults(record: Any) -> dict[str, Any]:
    """A dataclass's fields. Leaving defaults out keeps rows short, and digests stable when a field is added."""
    kind: type = type(record)
    return {name: value for name, default in _defaults(kind) if (value := getattr(record, name)) != default}


@cache
def _defaults(kind: type) -> list[tuple[str, Any]]:
    compared = (field for field in fields(kind) if field.compare)
    return [
        (each.name, each.default if each.default_factory is MISSING else each.default_factory()) for each in compared
    ]
