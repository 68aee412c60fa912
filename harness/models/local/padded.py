"""For the architectures that the slot cache cannot serve, such as hybrids: a batch on the model's own cache.

A prompt is read alone, so that no recurrence ever sees padding. Its cache then joins the batch's.
"""

import copy
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from .job import Job
from .long_rope import rope_switch
from .sampler import choose

_GROWING = ("keys", "values")
_FIXED = ("conv_states", "recurrent_states")
_HEADROOM = 256  # tokens that the batch can still gain when a job joins it


@dataclass(frozen=True)
class _Rows:
    cache: Any  # None if the model returns none, and so reads all its tokens again
    tokens: list[list[int]]  # that the cache holds, each padded on the left
    logits: Tensor  # of each row's next token


class PaddedEngine:
    def __init__(self, model: Any, max_jobs: int, room: int) -> None:
        """`room` is the memory for the cache, in bytes."""
        self._model, self._room = model, room
        self._row_bytes = self._token_bytes = 0
        self.batches = max_jobs > 1 and self._can_batch()
        self._max_jobs = max_jobs if self.batches else 1
        self.reset()

    def reset(self) -> None:
        self._waiting: dict[Job, None] = {}
        self._running: dict[Job, list[tuple[_Rows, int]]] = {}  # where each prompt's row is

    def add(self, job: Job) -> None:
        self._waiting[job] = None

    def remove(self, job: Job) -> None:
        self._waiting.pop(job, None)
        self._running.pop(job, None)

    def step(self) -> list[Job]:
        while len(self._running) > 1 and not self._fits(list(self._running), 1):
            self._waiting = {self._running.popitem()[0]: None} | self._waiting
        self._read_newest_tokens()
        for job in list(self._waiting):
            if self._running and (
                len(self._running) == self._max_jobs or not self._fits([*self._running, job], _HEADROOM)
            ):
                break
            self._admit(job)

        jobs = list(self._running)
        logits = torch.stack([rows.logits[index] for job in jobs for rows, index in self._running[job]])
        numbers = iter(range(len(logits)))
        for job, choice in zip(
            jobs, choose(logits, [job.turn([next(numbers) for _ in job.prompts]) for job in jobs]), strict=True
        ):
            if job.add(*choice):
                self.remove(job)
        return [job for job in jobs if job.finish]

    def _admit(self, job: Job) -> None:
        del self._waiting[job]
        if job.started is None:
            job.started, job.computed = time.perf_counter(), sum(map(len, job.prompts))
        self._running[job] = [(self._read(prompt + job.ids), 0) for prompt in job.prompts]

    def _fits(self, jobs: list[Job], ahead: int) -> bool:
        lengths = [len(prompt) + len(job.ids) + ahead for job in jobs for prompt in job.prompts]
        return len(lengths) * (self._row_bytes + max(lengths) * self._token_bytes) <= self._room

    def _read_newest_tokens(self) -> None:
        if not self.batches:
            for job, places in self._running.items():
                places[:] = [(self._extend(rows, job.ids[-1:]), 0) for rows, _ in places]
        elif self._running:
            newest = [job.ids[-1] for job in self._running for _ in job.prompts]
            rows, numbers = (
                self._extend(_joined([place for own in self._running.values() for place in own]), newest),
                iter(range(len(newest))),
            )
            self._running = {job: [(rows, next(numbers)) for _ in job.prompts] for job in self._running}

    def _read(self, tokens: list[int]) -> _Rows:
        output = self._model(
            input_ids=torch.tensor([tokens], device=self._model.device), use_cache=True, logits_to_keep=1
        )
        return _Rows(getattr(output, "cache", None), [tokens], output.logits[:, -1])

    def _extend(self, rows: _Rows, newest: list[int]) -> _Rows:
        if rows.cache is None:
            return self._read(rows.tokens[0] + newest)
        tokens, lengths = torch.tensor([newest, [*map(len, rows.tokens)]], device=self._model.device)[..., None]
        inputs = {}
        if len(newest) > 1 and self._token_bytes:  # a recurrence alone has neither padding nor positions
            longest = max(map(len, rows.tokens))
            inputs = {
                "position_ids": lengths,
                "attention_mask": (torch.arange(longest, -1, -1, device=lengths.device) <= lengths).long(),
            }
        output = self._model(input_ids=tokens, cache=rows.cache, use_cache=True, **inputs)
        for own, token in zip(rows.tokens, newest, strict=True):
            own.append(token)
        return _Rows(output.cache, rows.tokens, output.logits[:, -1])

    @torch.inference_mode()
    def _can_batch(self) -> bool:
        """Whether two rows of unlike lengths get the logits that each gets alone. It also measures their caches."""
        prompts = [3, 4], [5, 6, 7] * 7
        short, long = (self._read([*prompt]) for prompt in prompts)
        if not hasattr(short.cache, "layers") or rope_switch(self._model):
            return False
        if any(tensor.dim() and name not in _GROWING + _FIXED for name, tensor in _states(short.cache)):
            return False  # such as the index of a sparse attention, which short rows would not put to the test
        self._token_bytes = sum(tensor.nbytes for name, tensor in _states(short.cache) if name in _GROWING) // 2
        self._row_bytes = sum(tensor.nbytes for name, tensor in _states(short.cache) if name not in _GROWING)
        try:
            together = self._extend(_joined([(short, 0), (long, 0)]), [8, 8]).logits.float()
        except (RuntimeError, TypeError, ValueError, IndexError):  # a cache or a model of its own design
            return False
        alone = torch.cat([self._extend(self._read([*prompt]), [8]).logits for prompt in prompts]).float()
        return bool((together - alone).norm() <= max(1e-4, 8 * torch.finfo(short.logits.dtype).eps) * alone.norm())


def _states(cache: Any) -> Iterator[tuple[str, Tensor]]:
    for layer in cache.layers:
        for name, held in vars(layer).items():
            yield from (
                (name, each)
                for each in (held.values() if isinstance(held, dict) else [held])
                if isinstance(each, Tensor)
            )


def _joined(places: list[tuple[_Rows, int]]) -> _Rows:
    """These rows alone, in one cache."""
    first = places[0][0]
    if len(places) == len(first.tokens) and all(rows is first for rows, _ in places):
        return first
    tokens = [list(rows.tokens[index]) for rows, index in places]
    longest, cache = max(map(len, tokens)), copy.copy(first.cache)

    def join(name: str, held: list[Any]) -> Any:
        if name.startswith("cumulative_length"):
            return held[0] * 0 + longest
        if isinstance(held[0], dict):
            return {key: join(name, [each[key] for each in held]) for key in held[0]}
        if not isinstance(held[0], Tensor) or held[0].dim() < 2:
            return held[0]
        chosen = [each[index : index + 1] for each, (_, index) in zip(held, places, strict=True)]
        if name in _GROWING:  # a negative padding cuts
            width = min(longest, max(each.shape[-2] for each in chosen))
            chosen = [torch.nn.functional.pad(each, (0, 0, width - each.shape[-2], 0)) for each in chosen]
        return torch.cat(chosen)

    cache.layers = [copy.copy(layer) for layer in cache.layers]
    for number, layer in enumerate(cache.layers):
        vars(layer).update(
            {name: join(name, [vars(rows.cache.layers[number])[name] for rows, _ in places]) for name in vars(layer)}
        )
    return _Rows(cache, tokens, first.logits)
