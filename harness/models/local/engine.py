"""Continuous batching. A step is: admit jobs, run one flat batch of tokens, extend each job."""

from collections.abc import Callable
from dataclasses import dataclass, field

from torch import Tensor

from .job import Job
from .row import Layout, Piece
from .sampler import choose
from .scheduler import Scheduler
from .speculation import Guess, Odds, as_text, guess

Forward = Callable[[list[Piece]], Tensor]
"""The logits that the pieces ask for, one piece after another."""


@dataclass(frozen=True)
class Pace:
    prefill_tokens: int  # in one step
    step_cost: int  # what a step costs before its first token, in tokens; 0 turns speculation off


@dataclass(frozen=True)
class _Decoding:
    job: Job
    firsts: list[int]  # for each prompt, its first row of the step's logits
    guess: Guess
    draft: list[int]
    chosen: list[int] = field(default_factory=list)


class Engine:
    def __init__(self, forward: Forward, layout: Layout, max_jobs: int, pace: Pace) -> None:
        self._forward, self._layout, self._max_jobs, self._pace = forward, layout, max_jobs, pace
        self._odds = Odds()
        self.reset()

    def reset(self) -> None:
        self.scheduler = Scheduler(self._layout, self._max_jobs)
        self._histories: dict[Job, str] = {}

    def add(self, job: Job) -> None:
        self.scheduler.add(job)
        self._histories[job] = as_text(job.prompts[-1])

    def remove(self, job: Job) -> None:
        self.scheduler.remove(job)
        del self._histories[job]

    def step(self) -> list[Job]:
        self.scheduler.make_room()
        self.scheduler.admit()
        pieces, decodings = self._plan()
        self._extend(decodings, self._forward(pieces))
        finished = [decoding.job for decoding in decodings if decoding.job.finish]
        for job in finished:
            self.remove(job)
        return finished

    def _plan(self) -> tuple[list[Piece], list[_Decoding]]:
        running = self.scheduler.running
        # A draft token costs one token's work, and if right saves that and its row's share of a step.
        least_chance = 1 / (1 + self._pace.step_cost / len(running))
        budget = self._pace.prefill_tokens
        pieces, decodings, logits = [], [], 0
        for job, rows in running.items():
            claims = []
            for row in rows:
                claims.append(row.claim(budget))
                budget -= claims[-1]
            job.computed += 0 if job.ids else sum(claims)
            if all(row.prefilled for row in rows):
                job.computed += 0 if job.ids else len(rows)
                guessed = guess(self._histories[job]) if self._pace.step_cost else Guess([], 0)
                most = min(job.most_tokens - len(job.ids), *(row.until_switch for row in rows))
                draft = self._odds.draft(guessed, least_chance)[: most - 1]
                pieces += [row.piece(claimed, draft) for row, claimed in zip(rows, claims, strict=True)]
                first, logits = logits, logits + len(rows) * (1 + len(draft))
                decodings.append(_Decoding(job, [*range(first, logits, 1 + len(draft))], guessed, draft))
            else:
                pieces += [row.piece(claimed, None) for row, claimed in zip(rows, claims, strict=True) if claimed]
        return pieces, decodings

    def _extend(self, decodings: list[_Decoding], logits: Tensor) -> None:
        """Every token is chosen as it would be without a draft. The draft only has the next logits ready."""
        going = decodings
        while going:
            turns = [each.job.turn([first + len(each.chosen) for first in each.firsts]) for each in going]
            for each, choice in zip(going, choose(logits, turns), strict=True):
                each.job.add(*choice)
                each.chosen.append(each.job.ids[-1])
            going = [each for each in going if not each.job.finish and each.chosen == each.draft[: len(each.chosen)]]
        for each in decodings:
            for row in self.scheduler.running[each.job]:
                row.extend(each.chosen)
            self._histories[each.job] += as_text(each.chosen)
            self._odds.learn(each.guess, each.chosen)
