"""The `Context` that methods get. It does all the accounting, so that no method counts tokens."""

import asyncio
import itertools
import json
import time
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from ..contracts.method import Context
from ..contracts.model import Ability, Model, Origin, Reply, Request
from ..contracts.sandbox import Callback, Guest, Limits, Outcome, Sandbox, Session
from ..digests import derive_seed, without_defaults
from ..errors import BudgetExceededError, ContextOverflowError, FilteredError, UsageError
from ..records.schema import Call
from .ledger import Entry, ExecutionEntry, Ledger

T = TypeVar("T")
RECORDED_CHARACTERS = 4000  # of each argument, value or stream of an execution


async def _started(model: Model) -> Model:
    await model.start()
    return model


@dataclass(frozen=True, kw_only=True)
class Episode:
    """One run of a method on one sample. A sample that met a fault gets another."""

    problem_id: str
    sample: int = 0
    try_id: str = ""
    seed: int = 0
    budget_tokens: int | None = None
    spares_first: bool = False  # the budget never cuts the first attempt short
    log: Callable[[Call], None] = lambda call: None
    prepare_model: Callable[[Model], Awaitable[Model]] = _started  # for a model that the method brings
    ledger: Ledger = field(default_factory=Ledger)


@dataclass(frozen=True)
class MeteredContext:
    _episode: Episode
    _model: Model
    _sandbox: Sandbox
    _account: Callable[[Entry], None]
    _brought_model: bool = False
    _place: str = ""
    _scope: str = ""
    _sampling: Mapping[str, Any] = field(default_factory=dict)
    _counter: "itertools.count[int]" = field(default_factory=itertools.count)

    @property
    def sandbox(self) -> Sandbox:
        return self

    @property
    def abilities(self) -> frozenset[Ability]:
        return self._model.abilities

    @property
    def seed(self) -> int:
        return self._episode.seed

    @property
    def budget(self) -> int | None:
        return self._episode.budget_tokens

    async def generate(self, request: Request) -> Reply:
        place = self._next_place()
        allowed = request.max_tokens
        request = self._placed(request, place)
        model = await self._episode.prepare_model(self._model) if self._brought_model else self._model
        log = partial(self._log, type="model", place=place, purpose=request.purpose, key=request.key)
        asked = without_defaults(request)
        began = time.monotonic()
        try:
            reply = await model.generate(request)
        except (ContextOverflowError, FilteredError) as error:
            why = {"filtered" if isinstance(error, FilteredError) else "overflow": str(error)}
            log(seconds=0, queued_seconds=0, request=asked, result=why)
            raise
        queued = 0.0 if reply.reused else max(0.0, time.monotonic() - began - reply.seconds)
        result = {"text": reply.text} | without_defaults(reply)
        log(seconds=reply.seconds, queued_seconds=queued, request=asked, result=result)
        self._account(self._episode.ledger.entry_for(request, reply, self._scope, queued))
        if self._tokens_left() < 0 or request.spent_by(reply) or (reply.truncated and request.max_tokens < allowed):
            raise BudgetExceededError
        return reply

    def branch(
        self, label: str, *, model: Model | None = None, temperature: float | None = None, top_p: float | None = None
    ) -> Context:
        sampling = {
            name: value for name, value in [("temperature", temperature), ("top_p", top_p)] if value is not None
        }
        return replace(
            self,
            _model=model or self._model,
            _brought_model=self._brought_model or model is not None,
            _place=self._next_place(),
            _scope=f"{self._scope}/{label}".strip("/"),
            _sampling={**self._sampling, **sampling},
            _counter=itertools.count(),
        )

    def in_order(
        self, jobs: Iterable[Callable[[Context], Awaitable[T]]], concurrency: int
    ) -> aclosing[AsyncGenerator[T, None]]:
        one_at_a_time = concurrency == 1 or self._episode.budget_tokens is not None
        place = self._next_place()
        return aclosing(self._in_turn(jobs, place) if one_at_a_time else self._run_ahead(jobs, place, concurrency))

    async def gather(self, jobs: Sequence[Callable[[Context], Awaitable[T]]]) -> list[T]:
        async with self.in_order(jobs, len(jobs)) as results:
            return [result async for result in results]

    @asynccontextmanager
    async def session(
        self,
        guest: Guest,
        *,
        limits: Limits = Limits(),
        callbacks: Mapping[str, Callback] | None = None,
        preload: tuple[str, ...] = (),
    ) -> AsyncIterator[Session]:
        async with self._sandbox.session(guest, limits=limits, callbacks=callbacks, preload=preload) as session:
            yield _MeteredSession(session, self._note_execution)

    async def _in_turn(self, jobs: Iterable[Callable[[Context], Awaitable[T]]], place: str) -> AsyncGenerator[T, None]:
        for index, job in enumerate(jobs):
            yield await job(replace(self, _place=f"{place}.{index}", _counter=itertools.count()))

    async def _run_ahead(
        self, jobs: Iterable[Callable[[Context], Awaitable[T]]], place: str, concurrency: int
    ) -> AsyncGenerator[T, None]:
        waiting = enumerate(jobs)
        running: deque[tuple[str, asyncio.Future[T], list[Entry]]] = deque()
        try:
            while True:
                for index, job in itertools.islice(waiting, concurrency - len(running)):
                    held: list[Entry] = []
                    branch = replace(self, _place=f"{place}.{index}", _counter=itertools.count(), _account=held.append)
                    running.append((branch._place, asyncio.ensure_future(job(branch)), held))
                if not running:
                    return
                await asyncio.wait([running[0][1]])
                _, done, entries = running.popleft()
                for entry in entries:
                    self._account(entry)
                yield done.result()
        finally:
            for unused_place, task, _ in running:
                self._episode.ledger.discarded.append(unused_place)
                task.cancel()
            await asyncio.gather(*(task for _, task, _ in running), return_exceptions=True)

    def _placed(self, request: Request, place: str) -> Request:
        """With the branch's sampling settings, its own seed, and no more tokens than are left."""
        if (left := self._tokens_left()) <= 0:
            raise BudgetExceededError
        origin = Origin(self._episode.problem_id, self._episode.sample, place)
        request = replace(request, **self._sampling) if self._sampling and request.purpose == "generate" else request
        seed = derive_seed(self._episode.seed, origin) if request.temperature > 0 else 0
        if left != float("inf"):
            request = replace(request, max_tokens=min(request.max_tokens, int(left)), tokens_left=int(left))
        return replace(request, origin=origin, seed=seed)

    def _tokens_left(self) -> float:
        if self._episode.budget_tokens is None or (self._episode.spares_first and not self._episode.ledger.attempts):
            return float("inf")
        if self._episode.ledger.charged is None:
            raise UsageError("The model reports no token counts, so budget.tokens cannot be kept; leave it out.")
        return self._episode.budget_tokens - self._episode.ledger.charged

    def _next_place(self) -> str:
        return f"{self._place}/{next(self._counter)}"

    def _note_execution(self, function: str, arguments: Sequence[Any], outcome: Outcome) -> None:
        # Executions take no place of their own: whether one was memoised must not move a later seed.
        asked = {"arguments": [_clipped(argument) for argument in arguments]}
        result = {name: _clipped(value) for name, value in without_defaults(outcome).items()}
        times = {"seconds": outcome.seconds, "queued_seconds": outcome.queued_seconds}
        self._log(type="execution", place=self._place, purpose=function, **times, request=asked, result=result)
        self._account(ExecutionEntry(outcome.seconds, outcome.queued_seconds))

    def _log(self, **fields: Any) -> None:
        self._episode.log(
            Call(id=self._episode.problem_id, sample=self._episode.sample, try_id=self._episode.try_id, **fields)
        )


@dataclass(frozen=True)
class _MeteredSession:
    _session: Session
    _note: Callable[[str, Sequence[Any], Outcome], None]

    async def call(self, function: str, *arguments: Any, stdin: str = "") -> Outcome:
        try:
            outcome = await self._session.call(function, *arguments, stdin=stdin)
        except Exception as error:  # from a callback, which ends the execution; it still took place
            self._note(function, arguments, Outcome("died", error=f"{type(error).__name__}: {error}"))
            raise
        self._note(function, arguments, outcome)
        return outcome


def _clipped(value: Any) -> Any:
    text = value if isinstance(value, str) else json.dumps(value)
    if len(text) <= RECORDED_CHARACTERS:
        return value
    return f"{text[:RECORDED_CHARACTERS]}... [{len(text) - RECORDED_CHARACTERS} more characters]"
