"""The notes under a table or figure."""

from collections import defaultdict
from collections.abc import Sequence

from ..grouping import grouped
from .entries import Entry


def footnotes(entries: Sequence[Entry], *, averages: bool = True) -> list[str]:
    """Each note once, after the fewest words that say whom it is about."""
    owners: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        for note in (*(entry.average_notes if averages else ()), *entry.notes):
            owners[note].append(entry)
    varied = [part for part in ("bench", "model") if len({getattr(entry, part) for entry in entries}) > 1]
    lines = []
    for owned, notes in grouped(owners, lambda note: tuple(owners[note])).items():
        names = []
        for bench, group in grouped(owned, lambda entry: entry.bench).items():
            if len(group) == sum(entry.bench == bench for entry in entries):
                names.append(bench)
            else:
                names += [" / ".join(getattr(entry, part) for part in (*varied, "method")) for entry in group]
        lines.append(f"{', '.join(names)}: {'; '.join(notes)}.")
    return lines
