"""Takes the Markdown off a trace that a chat model wrote."""

import re

_LABELLED = re.compile(
    r"^[ \t>#*_`-]{0,12}(?:\d{1,3}\. [*_`]{0,3})?(?P<label>line|delta state|state)(?: \d{1,4})?[*_`]{0,3}:[*_]{0,3}"
    r"(?P<rest>.*+)",
    re.IGNORECASE | re.MULTILINE,
)


def as_trace(reply: str) -> str:
    """With labels such as "- **Line:**" written as the prompts write them, and no backticks around what follows."""
    return _LABELLED.sub(lambda found: f"{found['label'].lower()}: {found['rest'].strip(' `')}", reply)
