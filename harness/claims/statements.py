"""Claims as a preset states them, and as they are kept beside the runs."""

import json
import re
import sys
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from filelock import FileLock
from pydantic import Field

from ..errors import UsageError
from ..paths import make_folder, replace_file
from ..records.reader import load

SUFFIX = ".claims.json"
OWN = "own"  # the name of claims that come from no preset
CONTROL = "control"
"""In place of a method: the other's control, at equal tokens."""

Percent = Annotated[float, Field(ge=0, le=100)]


@dataclass(frozen=True)
class Claim:
    method: str
    beats: str
    bench: str | None = None  # None is each benchmark of the sweep
    published: Percent | tuple[Percent, Percent] | None = None  # the gain in points, or the two accuracies
    source: str = ""
    protocol: Literal["visible", "oracle"] | None = None  # None is each protocol of the sweep

    @property
    def gain(self) -> float | None:
        """From 0 to 1."""
        points = self.published[0] - self.published[1] if isinstance(self.published, tuple) else self.published
        return None if points is None else round(points / 100, 12)

    @property
    def subject(self) -> tuple[str | None, ...]:
        return self.method, self.beats, self.bench, self.protocol

    def __str__(self) -> str:
        return f"{self.method} beats {'its control' if self.beats == CONTROL else self.beats}"


@dataclass(frozen=True)
class Pairing:
    """The labels of two runs that test a claim, on whichever model."""

    bench: str
    method: str
    against: str
    wording: str = ""  # the claim, with the options, budget and protocol that the command gave these runs


@dataclass(frozen=True)
class Stated:
    claim: Claim
    pairings: tuple[Pairing, ...] = ()


@dataclass(frozen=True)
class Statement:
    """Claims that were made together, and so are adjusted together."""

    name: str
    claims: tuple[Stated, ...]

    def after(self, earlier: "Statement") -> "Statement":
        """A claim once stated stays, so that dropping a failed one cannot flatter the rest."""
        claims = {each.claim.subject: each for each in earlier.claims}
        for each in self.claims:
            known = claims.get(each.claim.subject, each).pairings
            claims[each.claim.subject] = replace(each, pairings=tuple(dict.fromkeys(known + each.pairings)))
        return replace(self, claims=tuple(claims.values()))


def keep(statement: Statement, results_dir: Path) -> Statement:
    """Stores it, and returns it with all that was stated under its name before."""
    path = results_dir / (re.sub(r"[^\w-]+", "-", statement.name) + SUFFIX)
    make_folder(results_dir / ".locks", "set results_dir to a folder you can write to")
    with FileLock(results_dir / ".locks" / "claims.lock"):
        whole = statement.after(_read(path)) if path.exists() else statement
        replace_file(path, [json.dumps(asdict(whole), indent=1) + "\n"])
    return whole


def kept_in(results_dir: Path, given: Iterable[Statement] = ()) -> list[Statement]:
    """With those `given`, one for each name. A file that cannot be read is named on stderr and left out."""
    found = []
    for path in sorted(results_dir.rglob(f"*{SUFFIX}")):
        try:
            found.append(_read(path))
        except UsageError as error:
            print(f"Skipped: {error}", file=sys.stderr)
    by_name: dict[str, Statement] = {}
    for each in (*found, *given):
        by_name[each.name] = each.after(by_name.get(each.name, each))
    return list(by_name.values())


def _read(path: Path) -> Statement:
    try:
        return load(Statement, json.loads(path.read_bytes()))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is damaged; delete it, and run its experiment again to state its claims.") from error
