"""What a command has spent on models, and its cap."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from filelock import FileLock
from pydantic import Field, PositiveInt

from ..contracts.model import Model, ModelWrapper, Reply, Request, Usage
from ..errors import CapReachedError, UsageError
from ..records.reader import load, read_calls
from ..records.schema import Call
from ..text import money


@dataclass(frozen=True)
class Cap:
    total_cost: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    total_tokens: PositiveInt | None = None

    def __bool__(self) -> bool:
        return bool(self.total_cost or self.total_tokens)


def usage_of(folder: Path) -> Iterator[tuple[Call, Usage]]:
    """Of every reply that the run has had, also where its try or its branch was dropped."""
    for call in read_calls(folder):
        if call.type == "model" and "text" in call.result:
            yield call, load(Usage, call.result.get("usage", {}))


def cost_of(usage: Usage, model: Model) -> float | None:
    """As recorded, or else at today's prices. Weights that are loaded here cost nothing."""
    if usage.cost is not None:
        return usage.cost
    return model.cost_of(usage) if hasattr(model, "cost_of") else 0.0


def tokens_of(usage: Usage) -> int | None:
    return None if usage.prompt is None or usage.generated is None else usage.prompt + usage.generated


class Bill:
    """The processes of a launched command add to one `shared` file."""

    def __init__(self, cap: Cap | None = None, shared: Path | None = None) -> None:
        self.cap = cap or Cap()
        self._shared = shared
        self._cost, self._tokens = 0.0, 0
        self._counted: set[Path] = set()
        self._unknown = ""
        self._in_flight = 0
        self._idle = asyncio.Event()

    def include(self, folder: Path | None, model: Model) -> None:
        """Under a cap, what a run has spent before this command counts too."""
        if self.cap and folder and folder not in self._counted and not self._shared:
            self._counted.add(folder)
            for call, usage in usage_of(folder):
                if not call.result.get("reused"):
                    self._note(cost_of(usage, model), tokens_of(usage))

    def share_through(self, path: Path) -> None:
        self.require_known()
        path.write_text(json.dumps([self._cost, self._tokens]))

    @property
    def used(self) -> float:
        """The share of the cap."""
        if self._shared:
            self._note(0.0, 0)
        pairs = (self._cost, self.cap.total_cost), (self._tokens, self.cap.total_tokens)
        return max((spent / most for spent, most in pairs if most), default=0.0)

    def __str__(self) -> str:
        cost, tokens = self.cap.total_cost, self.cap.total_tokens
        parts = [money(self._cost) + (f" of {money(cost)}" if cost else "")] if cost or self._cost else []
        if tokens or (self._tokens and not parts):
            parts.append(f"{self._tokens:,}{f' of {tokens:,}' if tokens else ''} tokens")
        return " and ".join(parts)

    def require_known(self) -> None:
        if self._unknown:
            raise UsageError(self._unknown)

    async def pay_for(self, model: Model, request: Request) -> Reply:
        if self._unknown or self.used >= 1:
            while self._in_flight:  # leaving would cancel the problem's other calls, which are paid for
                self._idle.clear()
                await self._idle.wait()
            self.require_known()
            raise CapReachedError
        self._in_flight += 1
        try:
            reply = await model.generate(request)
        finally:
            self._in_flight -= 1
            self._idle.set()
        is_free = reply.usage.cost is None and not hasattr(model, "cost_of")
        self._note(0.0 if is_free else reply.usage.cost, tokens_of(reply.usage))
        return reply

    def _note(self, cost: float | None, tokens: int | None) -> None:
        if tokens is None and self.cap.total_tokens:
            self._unknown = "The model reports no token counts, so budget.total_tokens cannot be kept; leave it out."
        if cost is None and self.cap.total_cost:
            self._unknown = (
                "The model's cost is unknown, so budget.total_cost cannot be kept; set model.prompt_price and "
                "model.generated_price, which need a server that counts tokens."
            )
        with FileLock(f"{self._shared}.lock") if self._shared else nullcontext():
            if self._shared:
                self._cost, self._tokens = json.loads(self._shared.read_text())
            self._cost, self._tokens = self._cost + (cost or 0), self._tokens + (tokens or 0)
            if self._shared and (cost or tokens):
                (draft := self._shared.with_suffix(".draft")).write_text(json.dumps([self._cost, self._tokens]))
                draft.replace(self._shared)


class BilledModel(ModelWrapper):
    """Lies directly on a back end, so that a reused reply is free."""

    def __init__(self, model: Model, bill: Bill) -> None:
        super().__init__(model)
        self._bill = bill
        # A call that waited in the back end's own queue would already have passed the cap's check.
        self._turn = asyncio.Semaphore(getattr(model, "concurrency", 256)) if bill.cap else nullcontext()

    async def generate(self, request: Request) -> Reply:
        async with self._turn:
            return await self._bill.pay_for(self._model, request)
