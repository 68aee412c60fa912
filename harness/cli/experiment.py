"""What a command says about its jobs together: the claims that they test, and which of them get a control."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..claims.statements import CONTROL, OWN, Claim, Pairing, Stated, Statement
from ..contracts.config import Options
from ..errors import UsageError, require_known
from ..runner.instantiate import construct
from ..runner.settings import SWEEP, Settings
from .presets import Presets


@dataclass(frozen=True)
class _Asked:
    claims: tuple[Mapping[str, Any], ...]
    control: bool | tuple[str, ...]


@dataclass(frozen=True)
class _Side:
    """A job, or the base of one, as a claim can name it."""

    benches: tuple[str, str]  # its preset and its label
    methods: tuple[str, ...]  # its preset, and that with the options which the command sets
    label: str
    protocol: str
    options: str  # those that the command sets
    suffix: str  # its budget and protocol, where they are not the default

    @property
    def wording(self) -> str:
        return f"{self.methods[0]} {self.options}".strip()


def statement_of(configs: Sequence[Options], arguments: Sequence[str]) -> Statement | None:
    """Checks what is asked of controls too, so that a mistake costs no run."""
    if (asked := _asked(configs[0])) is None:
        return None
    presets = Presets(arguments)
    claims = [_claim(number, fields) for number, fields in enumerate(asked.claims)]
    sides = [side for config in configs for side in _sides(config)]
    named = [name for claim in claims for name in (claim.method, claim.beats) if name != CONTROL]
    named += asked.control if isinstance(asked.control, tuple) else ()
    methods = {*presets.names("method"), *(side.methods[0] for side in sides)}
    require_known("method in claims or control", [name.partition(" ")[0] for name in named], sorted(methods))
    benches = {*presets.names("bench"), *(side.benches[0] for side in sides)}
    require_known("bench in claims", [each.bench.partition(" ")[0] for each in claims if each.bench], sorted(benches))
    stated = {claim.subject: Stated(claim, tuple(dict.fromkeys(_pairings(claim, sides)))) for claim in claims}
    return Statement(configs[0][SWEEP]["experiment"] or OWN, tuple(stated.values())) if claims else None


def wants_control(config: Options) -> bool:
    if (asked := _asked(config)) is None:
        return False
    claimed = [claim.get("method") for claim in asked.claims if claim.get("beats") == CONTROL]
    named = {*claimed, *(asked.control if isinstance(asked.control, tuple) else ())}
    return asked.control is True or not named.isdisjoint(next(_sides(config)).methods)


def _asked(config: Options) -> _Asked | None:
    sweep = config[SWEEP]
    if not (sweep["claims"] or sweep["control"]):
        return None
    control = [sweep["control"]] if isinstance(sweep["control"], str) else sweep["control"]
    asked: _Asked = construct(_Asked, {"claims": sweep["claims"] or (), "control": control or False})
    return asked


def _claim(number: int, fields: Mapping[str, Any]) -> Claim:
    claim: Claim = construct(Claim, fields, f"claims.{number}.")
    if claim.method in (claim.beats, CONTROL):
        raise UsageError(
            f"The claim that {claim} needs two different methods, of which only the second may be control."
        )
    if claim.gain is not None and claim.gain <= 0:
        raise UsageError(f"The claim that {claim} has a published gain of {100 * claim.gain:g}; name the winner first.")
    return claim


def _sides(config: Options) -> Iterator[_Side]:
    settings, sweep = Settings.of(config), config[SWEEP]
    options = sorted(filter(None, (each.partition("method.")[2] for each in sweep["overrides"])))
    names = (sweep["method"], *(f"{sweep['method']} {each}" for each in (*options, " ".join(options))))
    suffix = f" (budget={settings.budget.tokens})" if settings.budget.tokens else ""
    suffix += " (oracle)" if settings.protocol == "oracle" else ""
    for group in (group for group in ("bench", "base") if group in settings.names):
        benches = settings.names[group], settings.label(group)
        yield _Side(benches, names, settings.label("method"), settings.protocol, " ".join(options), suffix)


def _pairings(claim: Claim, sides: Sequence[_Side]) -> Iterator[Pairing]:
    there = [side for side in sides if claim.bench in (None, *side.benches) and claim.protocol in (None, side.protocol)]
    for first in (side for side in there if claim.method in side.methods):
        bench = first.benches[1]
        if claim.beats == CONTROL:
            yield Pairing(bench, first.label, CONTROL, f"{first.wording} beats its control{first.suffix}")
        alike = (side for side in there if (side.benches, side.suffix) == (first.benches, first.suffix))
        others = [side for side in alike if claim.beats in side.methods and side.label != first.label]
        # In a sweep over an option, each value's runs meet only each other.
        for second in [side for side in others if side.options == first.options] or others:
            yield Pairing(bench, first.label, second.label, f"{first.wording} beats {second.wording}{first.suffix}")
