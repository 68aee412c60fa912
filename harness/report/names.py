"""What the report calls each run. Namesakes are told apart by what differs, so a name never passes to another run."""

import json
import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..digests import digest
from ..grouping import grouped
from ..records.schema import Run
from ..records.weights import weights_of
from ..text import dotted

Facets = dict[str, Any]

UNKNOWN = object()  # differs from nothing
# One model is often served from a new port, or run on other hardware. That earns a note, and it stays one model.
_CIRCUMSTANCES = {"deployment", "dtype"}


@dataclass(frozen=True)
class Name:
    bench: str
    model: str
    method: str
    notes: tuple[str, ...] = ()


def name_runs(runs: Mapping[Path, Run]) -> dict[Path, Name]:
    """Runs get the same name only where they differ in nothing but the seed."""
    names = {path: Name(run.label("bench"), run.label("model"), run.label("method")) for path, run in runs.items()}

    def tell_apart(namesakes_by: Callable[[Path], Hashable], facets_of: Callable[[Path], Facets]) -> None:
        for namesakes in grouped(runs, namesakes_by).values():
            for path, suffix in _suffixes({path: facets_of(path) for path in namesakes}).items():
                names[path] = replace(names[path], method=names[path].method + suffix)

    def row(path: Path) -> Hashable:
        return _row(names[path])

    def row_and_seed(path: Path) -> Hashable:
        return row(path), runs[path].identity.get("seed")

    for namesakes in grouped(runs, lambda path: runs[path].label("bench")).values():
        versions = {path: digest(runs[path].identity.get("bench")) for path in namesakes}
        if len(set(versions.values())) > 1:  # equal ids mean equal problems only within one version
            for path, version in versions.items():
                names[path] = replace(names[path], bench=f"{names[path].bench} @{version[:6]}")
    live = (path for path, run in runs.items() if not run.traits.offline)
    for namesakes in grouped(live, lambda path: runs[path].label("model")).values():
        names.update(_with_models_apart({path: runs[path] for path in namesakes}, names))
    tell_apart(row, lambda path: _settings(runs[path]))
    tell_apart(row, lambda path: {"code": runs[path].code or "unrecorded"})
    tell_apart(row_and_seed, lambda path: {"rerun": _date(runs[path].since)})
    tell_apart(row_and_seed, lambda path: {f"folder {up}": part for up, part in enumerate(reversed(path.parts))})
    return names


def _row(name: Name) -> tuple[str, str, str]:
    return name.bench, name.model, name.method


def _with_models_apart(runs: Mapping[Path, Run], names: Mapping[Path, Name]) -> dict[Path, Name]:
    known = {path: weights_of(run) for path, run in runs.items()}
    unknown = {name: UNKNOWN for facts in known.values() for name in facts}
    facets = {path: unknown | dotted(_settled(run.identity["model"])) | known[path] for path, run in runs.items()}
    rows = grouped(runs, lambda path: (_row(names[path]), runs[path].identity.get("seed")))
    clashing = {key for row in rows.values() for key in _varying([facets[path] for path in row])}
    noted = _CIRCUMSTANCES.intersection(_varying(list(facets.values()))) - clashing
    notes = tuple(f"runs of this model differ in {key.replace('deployment', 'address')}" for key in sorted(noted))
    suffixes = _suffixes({path: {key: each[key] for key in each.keys() - noted} for path, each in facets.items()})
    return {path: replace(names[path], model=names[path].model + suffixes[path], notes=notes) for path in runs}


def _settled(model: Facets) -> Facets:
    """Without the options that leave a choice to the moment of loading."""
    return {key: value for key, value in model.items() if (key, value) not in (("dtype", "auto"), ("revision", None))}


def _settings(run: Run) -> Facets:
    rest = {key: value for key, value in run.identity.items() if key not in ("bench", "model", "seed")}
    method = rest.pop("method")
    rest |= {**method["options"], "version": method["version"], "prompts": method["files"]}
    return dotted(rest) | ({"outputs": digest(run.identity["model"])} if run.traits.offline else {})


def _date(since: float) -> str:
    return datetime.fromtimestamp(since, UTC).strftime("%Y-%m-%dT%H:%M:%S") if since else "no"


def _varying(facets: Sequence[Facets]) -> Iterator[str]:
    for key in sorted({key for each in facets for key in each}):
        values = (each.get(key) for each in facets)
        if len({json.dumps(value) for value in values if value is not UNKNOWN}) > 1:
            yield key


def _suffixes(facets: Mapping[Path, Facets]) -> dict[Path, str]:
    keys = list(_varying(list(facets.values())))
    return {
        path: "".join(
            f" {re.sub(r' [0-9]+$', '', key)}={_short(each[key])}"
            for key in keys
            if each.get(key) not in (None, UNKNOWN)
        )
        for path, each in facets.items()
    }


def _short(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
    if re.fullmatch("[0-9a-f]{16,}", text):
        return text[:7]
    return text if len(text) <= 48 else f"{text[:24]}…{digest(text)[:6]}"
