"""Which option an answer names: by its letter, its text, or an index that counts from 0 or from 1."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import get_args

from harness import Problem, replies
from harness.inputs import Row, column_key

from .layout import Layout, Naming
from .options import Options

_NAMINGS: tuple[Naming, ...] = get_args(Naming)
_LABELLED = re.compile(
    r"(?:(?:option|choice) ?)?[(\[]?(?P<label>[a-z]|\d{1,2})(?:[)\].:]{0,2}|[)\].:]\s*(?P<text>.+))", re.S
)
_AS_TEXT = Problem("", "", "question", "")


@dataclass(frozen=True)
class Key:
    """One answer, and the letters of the options that it would name in each way."""

    row: Row
    answer: str
    letters: dict[Naming, str]


def key_of(row: Row, answer: str, options: Options) -> Key:
    places: dict[Naming, Sequence[int]] = {"letter": _by_label(answer, options), "text": _by_text(answer, options)}
    if re.fullmatch(r"\d{1,2}(?:\.0+)?", answer):
        index = int(float(answer))
        # Where the row labels its options with numbers, it has said how it counts.
        if not any(label.isdigit() for label in options.labels):
            places |= {"index0": [index], "index1": [index - 1]}
        else:
            places["letter"] = _by_label(str(index), options)
    letters = {
        naming: "".join(ascii_uppercase[at] for at in found if 0 <= at < len(options.texts))
        for naming, found in places.items()
    }
    return Key(row, answer, {naming: found for naming, found in letters.items() if found})


def common_namings(keys: Sequence[Key]) -> list[Naming]:
    return [naming for naming in _NAMINGS if all(naming in key.letters for key in keys)]


def named_letters(layout: Layout, keys: Sequence[Key]) -> list[str]:
    """For each key. A file names its options in one way, so the rows together may settle what one row cannot."""
    namings = common_namings(keys) if layout.answer_is == "auto" else [layout.answer_is]
    if not namings and (stray := _stray_index(keys)):
        raise stray.row.error(
            f"the answer {stray.answer[:60]!r} does not name its option as the other rows do; "
            "mend it, or say how they do with bench.answer_is=letter, text, index0 or index1"
        )
    return [_letters(layout, key, namings or _NAMINGS) for key in keys]


def _stray_index(keys: Sequence[Key]) -> Key | None:
    """Letters and texts may be mixed. An index means something only if every row has one that counts alike."""
    if any(not key.letters for key in keys) or all(key.letters.keys() & {"letter", "text"} for key in keys):
        return None
    usual = max(_NAMINGS, key=lambda naming: sum(naming in key.letters for key in keys))
    return next(key for key in keys if usual not in key.letters)


def _letters(layout: Layout, key: Key, namings: Sequence[Naming]) -> str:
    readings = {naming: key.letters[naming] for naming in namings if naming in key.letters}
    if not readings:
        read_as = "" if layout.answer_is == "auto" else f" by bench.answer_is={layout.answer_is}"
        raise key.row.error(
            f"the answer {key.answer[:60]!r} names none of the row's options{read_as}; "
            "give one option's letter, text or index, or add bench.options=[] if these are no options"
        )
    if len(set(readings.values())) > 1:
        meanings = " or ".join(f"bench.answer_is={naming} for ({found[0]})" for naming, found in readings.items())
        raise key.row.error(f"the answer {key.answer[:60]!r} can name more than one option; add {meanings}")
    return next(iter(readings.values()))


def _by_label(answer: str, options: Options) -> list[int]:
    folded = replies.folded(answer)
    if listed := re.fullmatch(r"\[['\"](.)['\"]\]", folded):  # a list of one, saved as text
        folded = listed[1]
    if columns := [at for at, name in enumerate(options.columns) if column_key(name) == column_key(answer)]:
        return [] if answer.isdigit() else columns
    if not (parts := _LABELLED.fullmatch(folded)):
        return []
    own = [label.casefold() for label in options.labels]
    if parts["label"] in own:
        at = own.index(parts["label"])
    elif parts["label"].isalpha() and not any(label.isalpha() for label in own):
        at = ascii_uppercase.index(parts["label"].upper())
    else:
        return []
    return [at] if not parts["text"] or at in _by_text(parts["text"], options, folded=True) else []


def _by_text(answer: str, options: Options, *, folded: bool = False) -> list[int]:
    exactly = [at for at, text in enumerate(options.texts) if (replies.folded(text) if folded else text) == answer]
    return exactly or [at for at, text in enumerate(options.texts) if replies.same_answer(_AS_TEXT, text, answer)]
