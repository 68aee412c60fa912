"""A request as records, the response cache and replay know it."""

from dataclasses import fields
from typing import Any

from ..contracts.model import Request
from ..digests import digest


def without_defaults(record: Any) -> dict[str, Any]:
    """Leaving defaults out keeps rows short, and keeps keys stable when a field is added."""
    values = ((field, getattr(record, field.name)) for field in fields(record))
    return {field.name: value for field, value in values if field.compare and value != field.default}


def request_key(request: Request) -> str:
    """Covers all that can change the reply."""
    return digest({name: value for name, value in without_defaults(request).items() if name != "purpose"})
