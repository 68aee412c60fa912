"""Continuous batching. A step is: admit jobs, run one flat batch of tokens, extend each job."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor

from .job import Job
from .row import Piece
from .scheduler import Scheduler
from .speculation import Guess, Odds, as_text, guess

Forward = Callable[[list[Piece]], list[Tensor]]
"""For each piece, the logits that it asks for."""


@dataclass(frozen=True)
class Pace:
    prefill_tokens: int  # in one step
    step_cost: int  # what a step costs before its first token, in tokens; 0 turns speculation off


@dataclass(frozen=True)
class _Decoding:
    job: Job
    pieces: list[Piece]
    guess: Guess
    draft: list[int]


class Engine:
    def __init__(self, forward: Forward, capacity: int, max_jobs: int, pace: Pace) -> None:
        self._forward, self._capacity, self._max_jobs, self._pace = forward, capacity, max_jobs, pace
        self._odds = Odds()
        self.reset()

    def reset(self) -> None:
        self.scheduler = Scheduler(self._capacity, self._max_jobs)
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
        logits = dict(zip(pieces, self._forward(pieces), strict=True))
        for decoding in decodings:
            self._extend(decoding, [logits[piece] for piece in decoding.pieces])
        finished = [decoding.job for decoding in decodings if decoding.job.finish]
        for job in finished:
            self.remove(job)
        return finished

    def _plan(self) -> tuple[list[Piece], list[_Decoding]]:
        running = self.scheduler.running
        # A draft token costs one token's work, and if right saves that and its row's share of a step.
        least_chance = 1 / (1 + self._pace.step_cost / len(running))
        budget = self._pace.prefill_tokens
        pieces, decodings = [], []
        for job, rows in running.items():
            claims = []
            for row in rows:
                claims.append(row.claim(budget))
                budget -= claims[-1]
            job.computed += 0 if job.ids else sum(claims)
            if all(row.prefilled for row in rows):
                job.computed += 0 if job.ids else len(rows)
                guessed = guess(self._histories[job]) if self._pace.step_cost else Guess([], 0)
                draft = self._odds.draft(guessed, least_chance)[: job.most_tokens - len(job.ids) - 1]
                own = [row.piece(claimed, draft) for row, claimed in zip(rows, claims, strict=True)]
                decodings.append(_Decoding(job, own, guessed, draft))
                pieces += own
            else:
                pieces += [row.piece(claimed, None) for row, claimed in zip(rows, claims, strict=True) if claimed]
        return pieces, decodings

    def _extend(self, decoding: _Decoding, logits: list[Tensor]) -> None:
        """Every token is chosen as it would be without a draft. The draft only has the next logits ready."""
        job, chosen = decoding.job, []
        for index, drafted in enumerate([*decoding.draft, None]):
            chosen.append(job.advance([rows[index] for rows in logits]))
            if job.finish or chosen[-1] != drafted:
                break
        for row in self.scheduler.running[job]:
            row.extend(chosen)
        self._histories[job] += as_text(chosen)
        self._odds.learn(decoding.guess, chosen)
