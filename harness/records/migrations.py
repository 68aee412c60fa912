"""Fills in what an earlier release did not record."""

from typing import Any

_TRAITS: dict[tuple[str, str], dict[str, Any]] = {
    ("method", "direct"): {"baseline": 0},
    ("method", "cot"): {"baseline": 1},
    ("method", "coc"): {"title": "Chain of Code", "variant_option": "variant"},
    ("method", "self_consistency"): {"draws_option": "n"},
    ("method", "best_of_n"): {"draws_option": "n"},
    ("bench", "fresh"): {"size_option": "size"},
    ("back end", "replay"): {"offline": True},
    ("back end", "recorded"): {"offline": True, "imported": True},
}
_CONTROLS = {"coc": {"control": "self_consistency", "control_inner": "cot"}, "egcfg": {"control": "best_of_n"}}


def migrated(run: dict[str, Any]) -> dict[str, Any]:
    """The fields of run.json."""
    names = {**run["identity"]["model"], **run}
    traits = {
        key: value for (part, name), own in _TRAITS.items() if names.get(part) == name for key, value in own.items()
    }
    return run | {"traits": _CONTROLS.get(run["method"], {}) | run.get("traits", traits)}
