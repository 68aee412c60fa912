"""Gives each method one look for a whole report, as unlike as can be to those that it is drawn beside."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from ...grouping import grouped
from ..entries import Entry, method_order

# Okabe and Ito's, without the yellow, and then two more. Those that are easily confused come late.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9", "#6A3D9A", "#8C8C8C")
MARKERS = "os^D*Pv" + "X><ph"
DASHES = ("-", "--", "-.", ":")
_NEAR = ({"#0072B2", "#56B4E9"}, {"#D55E00", "#E69F00"}, {"#000000", "#8C8C8C"}, {*"^v<>"}, {*"PX"}, {*"oph"})


@dataclass(frozen=True)
class Look:
    family: str
    colour: str
    marker: str
    dashes: str


def without_draws(entry: Entry) -> str:
    """Runs of a sampler that differ only in how much they may draw are one family, and form one line."""
    option = entry.run.traits.draws_option
    return re.sub(rf" (?:{re.escape(option)}|budget)=\d+\+?", "", entry.method) if option else entry.method


def looks_of(entries: Sequence[Entry]) -> dict[Entry, Look]:
    families = grouped(entries, without_draws)
    places = {family: {(entry.run.bench, entry.model) for entry in own} for family, own in families.items()}
    looks: dict[str, Look] = {}
    # Baselines choose first, and then plain methods, so that these look much the same from report to report.
    for family in sorted(families, key=lambda name: (" " in name, method_order(families[name][0]))):
        beside = [look for other, look in looks.items() if places[other] & places[family]]
        colour, marker = _least_like(beside, list(looks.values()))
        looks[family] = Look(family, colour, marker, DASHES[len(beside) % len(DASHES)])
    return {entry: looks[family] for family, own in families.items() for entry in own}


def _least_like(beside: Sequence[Look], every: Sequence[Look]) -> tuple[str, str]:
    def likeness(pair: tuple[str, str]) -> tuple[float, ...]:
        colours = [_alike(pair[0], look.colour) for look in beside]
        markers = [_alike(pair[1], look.marker) for look in beside]
        return (
            sum((look.colour, look.marker) == pair for look in every),
            sum(colour * marker for colour, marker in zip(colours, markers, strict=True)),
            sum(colours) + sum(markers),
            sum(_alike(pair[0], look.colour) * _alike(pair[1], look.marker) for look in every),
            sum((look.colour == pair[0]) + (look.marker == pair[1]) for look in every),
        )

    return min(product(COLOURS, MARKERS), key=likeness)


def _alike(one: str, other: str) -> float:
    return 1 if one == other else 0.4 * any({one, other} <= near for near in _NEAR)
