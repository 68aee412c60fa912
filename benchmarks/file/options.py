"""Finding the options of multiple-choice questions, in columns or in a list."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase
from typing import Any, Literal

from harness import replies
from harness.inputs import Row, column_key

from .layout import COLUMNS, Layout

_LIST_NAMES = ("choices", "options", "answerchoices", "answeroptions", "alternatives", "endings")
_OPTION_STEM = re.compile(r"(?:answer)?(?:option|opt|op|choice|alternative|ending)s?")
_NUMBERED = re.compile(r"(?P<stem>.*?)[.(#]?(?P<label>[a-z]|\d{1,2})[.):]?(?:text)?")
_ENDS_IN_LABEL = re.compile(r"(?:(?<![A-Z])[A-Z]|(?<![^\W_])[a-z]|\d)\W?$")
_LABEL = re.compile(r"\(?([A-Za-z]|\d{1,2})[.):]?")
_RUNS = (list(ascii_lowercase), [str(number) for number in range(26)], [str(number) for number in range(1, 27)])


@dataclass(frozen=True)
class Source:
    """Columns that may hold options."""

    columns: tuple[str, ...]
    # How far the names show it: "option_a" does; "a" may be an operand; "model_a" may be anything.
    certainty: Literal["sure", "likely", "possible"]


@dataclass(frozen=True)
class Options:
    texts: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # the row's own, as in ARC, where they are not always letters
    columns: tuple[str, ...] = ()

    def shown_after(self, question: str) -> str:
        listed = replies.options_of(question)
        if len(listed) == len(self.texts) and all(
            text == letter or replies.folded(text.partition("\n")[0]).rstrip(".") in replies.folded(shown)
            for text, (letter, shown) in zip(self.texts, listed.items(), strict=True)
        ):
            return question
        # Indented, so that a later line of an option is never taken for another option.
        texts = (textwrap.indent(text, " " * 8).lstrip() for text in self.texts)
        lines = [f"({letter}) {text}" for letter, text in zip(ascii_uppercase, texts, strict=False)]
        return "\n".join([question, "Options:", *lines]) if lines else question


def may_hold_options(name: str) -> bool:
    key = column_key(name)
    return key in _LIST_NAMES or _is_option(key) or _ENDS_IN_LABEL.search(name.strip()) is not None


def sources(layout: Layout, names: Mapping[str, str]) -> list[Source]:
    """The surest first."""
    if layout.option_columns is not None:
        return [Source(tuple(layout.option_columns), "sure")] if layout.option_columns else []
    if layout.answer_format not in ("auto", "choice"):
        return []
    taken = {column_key(layout.name(column)) for column in COLUMNS}
    free = {key: name for key, name in names.items() if key not in taken and may_hold_options(name)}
    found = [Source((free[key],), "sure") for key in _LIST_NAMES if key in free]
    families: dict[str, dict[str, str]] = {}
    for key, name in free.items():
        if parts := _NUMBERED.fullmatch(replies.folded(key)):
            families.setdefault(parts["stem"], {})[parts["label"].lstrip("0") or "0"] = name
    for stem, family in families.items():
        for run in _RUNS:
            count = next((at for at, label in enumerate(run) if label not in family), len(run))
            if count > 1:
                columns = tuple(family[label] for label in run[:count])
                if _OPTION_STEM.fullmatch(stem) or (stem in ("", "answer", "ans") and count > 3):
                    found.append(Source(columns, "sure"))
                else:
                    found.append(Source(columns, "likely" if stem in ("", "answer", "ans") else "possible"))
                break
    return sorted(found, key=lambda source: ("sure", "likely", "possible").index(source.certainty))


def options_in(layout: Layout, row: Row, columns: Sequence[str]) -> Options:
    labels: Sequence[Any] = ()
    if len(columns) > 1:
        texts = [row.text(column).strip() for column in columns]
    else:
        labels, items = _listed(layout, row, columns[0])
        texts = [row.text_of(columns[0], item).strip() for item in items]
    while texts and not texts[-1]:
        texts.pop()
    if "" in texts:
        raise row.error(
            f"option {texts.index('') + 1} is empty, but a later one is not; fill it in or move the later ones up"
        )
    if len(texts) == 1 or len(texts) > len(ascii_uppercase):
        raise row.error(f"a question needs 2 to 26 options, and this has {len(texts)}; mend the row or bench.options")
    own_labels = tuple(row.text_of(columns[0], label).strip().strip("().:") for label in labels[: len(texts)])
    return Options(_without_letters(texts), own_labels, tuple(columns) if len(columns) > 1 else ())


def holds_lists(layout: Layout, rows: Sequence[Row], column: str) -> bool:
    """Whether a column called "options" lists any, unlike one of settings."""

    def lists_some(row: Row) -> bool:
        structure, cell, answer = row.structure(column), row.cell(column), str(row.cell(layout.name("answer")))
        if isinstance(structure, dict):
            return "text" in structure or any(_LABEL.fullmatch(str(key)) or key == answer for key in structure)
        return bool(structure) or (isinstance(cell, str) and bool(cell) and (len(answer) == 1 or answer in cell))

    return layout.options is not None or layout.option_separator is not None or any(map(lists_some, rows))


def _is_option(key: str) -> bool:
    parts = _NUMBERED.fullmatch(replies.folded(key))
    return parts is not None and (parts["stem"] in ("", "answer", "ans") or bool(_OPTION_STEM.fullmatch(parts["stem"])))


def _listed(layout: Layout, row: Row, column: str) -> tuple[Sequence[Any], Sequence[Any]]:
    """The labels, if the cell has any, and the texts."""
    match row.structure(column):
        case {"text": list(texts), "label": list(labels)} if len(texts) == len(labels):
            return labels, texts
        case {"text": list(texts)}:
            return (), texts
        case dict(mapping) if all(_LABEL.fullmatch(str(label)) for label in mapping):
            labels = sorted(mapping, key=lambda label: (len(str(label)), str(label).casefold()))
            return labels, [mapping[label] for label in labels]
        case list(items) if items and all(isinstance(item, dict) and {"label", "text"} <= set(item) for item in items):
            return [item["label"] for item in items], [item["text"] for item in items]
        case list(items) if items and all(isinstance(item, tuple) for item in items):  # a Parquet map
            return [label for label, _ in items], [text for _, text in items]
        case list(items):
            return (), items
        case None if (parts := _split(row.text(column).strip(), layout.option_separator)) is not None:
            return (), parts
    raise row.error(
        f'"{column}" holds no list of options; write it as ["red", "blue"], or add bench.option_separator=TEXT, '
        "or bench.options=[] if there are none"
    )


def _split(text: str, separator: str | None) -> list[str] | None:
    if separator or not text:
        return text.split(separator)
    if lettered := replies.options_of(text):
        return [option.rstrip(",;|") for option in lettered.values()]
    return text.split("\n") if "\n" in text and not text.startswith(("[", "{")) else None


def _without_letters(texts: list[str]) -> tuple[str, ...]:
    """Of options that carry their own, as in "A) red"."""
    rests = [
        re.fullmatch(rf"\(?{letter}(?:\)|[.:]\s)\s*(\S.*)", text, re.IGNORECASE | re.DOTALL)
        for letter, text in zip(ascii_uppercase, texts, strict=False)
    ]
    return tuple(rest[1] for rest in rests if rest) if all(rests) else tuple(texts)
