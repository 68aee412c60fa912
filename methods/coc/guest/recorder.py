"""Record what each step changed, and which variables rest on simulation."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from .frames import is_local, is_module, program_frames
from .literals import clip, render_all
from .sites import Site

DETAILED_STEPS = 500
DETAILED_CHARACTERS = 500_000
"""After so many Python steps in a row, or so much state compared, steps are only counted. Long loops stay fast."""


@dataclass
class _Scope:
    """The side table of the module or of one call. Values themselves are never wrapped."""

    shown: dict[str, str] = field(default_factory=dict)
    resting: set[str] = field(default_factory=set)  # variables that rest on simulation
    resting_headers: set[int] = field(default_factory=set)  # branches and loops whose course does
    step_rests: bool = False  # the step under way has used such a value


class Recorder:
    def __init__(self) -> None:
        self.count = 0
        self.detail_until = DETAILED_STEPS
        self._steps: list[dict[str, Any]] = []
        self._characters = 0
        self._has_simulated = False
        self._module = _Scope()
        self._calls: dict[int, _Scope] = {}  # by the frame's id, since holding a frame would keep its values alive

    def take_steps(self) -> list[dict[str, Any]]:
        steps, self._steps = self._steps, []
        return steps

    def enter(self, frame: FrameType) -> None:
        self._calls[id(frame)] = _Scope(step_rests=self._caller(frame).step_rests)

    def begin(self, site: Site, frame: FrameType) -> None:
        scope = self._scope(frame)
        reads_resting = any(name in self._owner(frame, name).resting for name in site.reads)
        scope.step_rests = reads_resting or not scope.resting_headers.isdisjoint(site.within)

    def end(self, site: Site, frame: FrameType, error: str = "") -> None:
        """Record a step that Python ran."""
        changed = self._changes(frame)
        assigned = {} if error else self.values(frame, site.binds)
        delta = assigned | changed
        self._mark(site, frame, delta, error)
        if site.result == "iterable" and not error:
            return  # the loop's header is recorded on each turn instead
        resting = [name for name in delta if name in self._owner(frame, name).resting]
        self._steps.append(
            {
                "index": self.count,
                "line": site.line,
                "source": clip(site.source),
                "delta": delta,
                "error": error,
                "rests_on_simulation": resting,
            }
        )
        self.count += 1
        if self._characters > DETAILED_CHARACTERS:
            self.detail_until = self.count

    def end_simulated(self, site: Site, frame: FrameType, names: Iterable[str]) -> None:
        """The host has recorded this step already."""
        unseen = self.count >= self.detail_until
        if unseen:
            self._calls.clear()  # their ids may have been used again
        changed = self._changes(frame)
        self._scope(frame).step_rests = True
        # What changed in steps that were only counted may come from any earlier simulation.
        self._mark(site, frame, [*names, *changed] if unseen and self._has_simulated else names)
        self._has_simulated = True
        self.count += 1
        self.detail_until, self._characters = self.count + DETAILED_STEPS, 0

    def values(self, frame: FrameType, names: Iterable[str]) -> dict[str, str]:
        homes = {name: frame.f_locals if is_local(frame, name) else frame.f_globals for name in names}
        return render_all({name: home[name] for name, home in homes.items() if name in home})

    def _changes(self, frame: FrameType) -> dict[str, str]:
        changed: dict[str, str] = {}
        visible = [(self._module, frame.f_globals)]
        if not is_module(frame):
            visible.append((self._scope(frame), frame.f_locals))
        for scope, variables in visible:
            before, scope.shown = scope.shown, render_all(variables)
            self._characters += sum(map(len, scope.shown.values()))
            changed |= {name: text for name, text in scope.shown.items() if before.get(name) != text}
        return changed

    def _mark(self, site: Site, frame: FrameType, changed: Iterable[str], error: str = "") -> None:
        scope = self._scope(frame)
        if scope.step_rests:
            # What a branch would have assigned rests on its condition even when it is not taken.
            for name in (*changed, *site.binds, *site.mutates, *site.governs):
                self._owner(frame, name).resting.add(name)
            scope.resting_headers.add(site.number)
            if not is_module(frame):
                self._caller(frame).step_rests = True
        elif not error:
            for name in site.binds:
                self._owner(frame, name).resting.discard(name)
            scope.resting_headers.discard(site.number)

    def _scope(self, frame: FrameType) -> _Scope:
        return self._module if is_module(frame) else self._calls.setdefault(id(frame), _Scope())

    def _owner(self, frame: FrameType, name: str) -> _Scope:
        return self._scope(frame) if is_local(frame, name) else self._module

    def _caller(self, frame: FrameType) -> _Scope:
        # Lambdas and comprehensions have frames, with names in angle brackets, but no steps.
        named = (caller for caller in program_frames(frame.f_back) if not caller.f_code.co_name.startswith("<"))
        caller = next(named, None)
        return self._scope(caller) if caller else self._module
