"""The engine's logic, on a stand-in for the model that checks what every slot holds."""

import asyncio
import zlib

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import Guidance, InfrastructureError, UsageError
from harness.models.local.engine import Engine, Pace
from harness.models.local.job import Job
from harness.models.local.row import Layout
from harness.models.local.service import Service
from harness.models.local.threads import ThreadGovernor
from tests.models.tiny import TEMPLATE, VOCABULARY, ask, distinct_prefix_tokens, run

A, B = TEMPLATE.tokenizer.encode("ab", add_special_tokens=False)


def next_token(tokens):
    return B if zlib.crc32(np.array(tokens, np.int32).tobytes()) % 5 == 0 else A


def continuation(prompt, count):
    tokens = list(prompt)
    for _ in range(count):
        tokens.append(next_token(tokens))
    return tokens[len(prompt) :]


class Hasher:
    """Its next token is a hash of what the row's slots hold, so one wrong slot changes the reply."""

    def __init__(self, capacity):
        self.slots = np.full(capacity, -1, np.int32)
        self.steps = []

    def __call__(self, pieces):
        self.steps.append(sum(len(piece.tokens) for piece in pieces))
        for piece in pieces:
            self.slots[piece.slots[-len(piece.tokens) :]] = piece.tokens
        return torch.cat([self.logits(self.slots[piece.slots], piece.logits) for piece in pieces])

    def logits(self, tokens, count):
        chosen = [next_token(tokens[: len(tokens) - back]) for back in reversed(range(count))]
        return 9.0 * torch.eye(VOCABULARY)[chosen]


def engine_with(capacity=5000, max_jobs=64, prefill_tokens=64, step_cost=0, **layout):
    model = Hasher(capacity)
    return Engine(model, Layout(capacity, **layout), max_jobs, Pace(prefill_tokens, step_cost)), model


TEXTS = st.lists(st.sampled_from(["a" * 9, "ab", "b", "c" * 25]), max_size=4).map("".join)
ACTIONS = st.tuples(TEXTS, TEXTS, st.integers(1, 12), st.booleans()) | st.integers(0, 20) | st.none()
LAYOUTS = st.fixed_dictionaries({"grain": st.sampled_from([1, 8]), "switch": st.sampled_from([30, 1000])})


@settings(max_examples=150)
@given(st.lists(ACTIONS, max_size=40), st.sampled_from([470, 5000]), st.sampled_from([0, 50]), LAYOUTS)
def test_replies_survive_any_mix_of_arrivals_cancellations_and_evictions(actions, capacity, step_cost, layout):
    engine, _ = engine_with(capacity, max_jobs=4, prefill_tokens=16, step_cost=step_cost, **layout)
    jobs = []
    for action in actions:
        unfinished = [job for job in jobs if not job.finish]
        if isinstance(action, tuple):
            text, prefill, count, guided = action
            guidance = Guidance(ask(text + "!").messages, 3) if guided else None
            jobs.append(Job(ask(text, count, prefill=prefill, guidance=guidance), TEMPLATE))
            engine.add(jobs[-1])
        elif unfinished and action is not None and action < len(unfinished):
            engine.remove(unfinished[action])
            jobs.remove(unfinished[action])
        elif unfinished:
            engine.step()
    while not all(job.finish for job in jobs):
        engine.step()
    assert [job.ids for job in jobs] == [continuation(job.prompts[-1], job.most_tokens) for job in jobs]
    assert engine.scheduler.tree.held == 0
    assert sorted(engine.scheduler.tree.allocate(capacity)) == list(range(capacity))


def test_requests_that_arrive_together_compute_their_prefix_once_in_bounded_chunks():
    engine, model = engine_with()
    jobs = run(engine, [ask("shared " * 50 + end, 1) for end in "wxyz"])
    usages = [job.result().usage for job in jobs]
    assert sum(usage.prompt - usage.cached for usage in usages) == sum(model.steps) == distinct_prefix_tokens(jobs)
    assert max(model.steps) <= 64 + len(jobs)


def test_a_growing_prompt_reuses_the_generated_tokens():
    engine, _ = engine_with()
    first = run(engine, [ask("x", 30)])[0].result()
    usage = run(engine, [ask("x", prefill=first.text + "more")])[0].result().usage
    assert usage.prompt - usage.cached == 1 + len("more")


def test_speculation_saves_steps():
    (plain, plain_model), (eager, eager_model) = engine_with(), engine_with(step_cost=50)
    assert run(plain, [ask("x", 200)])[0].ids == run(eager, [ask("x", 200)])[0].ids
    assert len(eager_model.steps) < 0.7 * len(plain_model.steps)


async def test_prompts_that_far_exceed_the_cache_together_are_each_computed_about_once():
    engine, _ = engine_with(capacity=3000)
    service, computed = Service(engine, TEMPLATE), []

    async def problem(task, number):
        calls = [ask(f"{task} write " * 25 + str(number), 10 + 9 * number)]
        calls += [ask(f"{task} simulate " * 35 + str(number), 9, prefill="step " * count) for count in range(1, 4)]
        for request in calls:
            usage = (await service.generate(request)).usage
            computed.append((Job(request, TEMPLATE), usage.prompt - usage.cached))

    await asyncio.gather(*(problem(task, number) for task in "ABCDEFGHIJKLMNOP" for number in range(4)))
    jobs, counts = zip(*computed, strict=True)
    assert 3 * 3000 < sum(counts) <= 1.1 * distinct_prefix_tokens(jobs)


def test_waiting_for_a_place_is_not_model_time():
    engine, _ = engine_with(max_jobs=1)
    first, second = Job(ask("x", 50), TEMPLATE), Job(ask("y", 1), TEMPLATE)
    engine.add(first)
    engine.add(second)
    while not first.finish:
        engine.step()
    assert first.result().seconds > 0 == second.result().seconds


async def test_cancelling_frees_the_work():
    engine, model = engine_with()
    task = asyncio.create_task(Service(engine, TEMPLATE).generate(ask("x", 900)))
    while not model.steps:
        await asyncio.sleep(0)
    task.cancel()
    await asyncio.sleep(0.01)
    assert len(model.steps) < 5
    assert engine.scheduler.tree.held == 0


async def test_a_request_larger_than_the_cache_names_the_option():
    with pytest.raises(UsageError, match="cache_gib"):
        await Service(engine_with(capacity=50)[0], TEMPLATE).generate(ask("x" * 60))


async def test_a_failed_step_is_an_infrastructure_error_and_leaves_nothing_half_cached():
    model, failures = Hasher(500), [torch.OutOfMemoryError()]

    def forward(pieces):
        if failures:
            raise failures.pop()
        return model(pieces)

    service = Service(Engine(forward, Layout(500), 4, Pace(64, 0)), TEMPLATE)
    with pytest.raises(InfrastructureError, match="out of memory"):
        await service.generate(ask("x"))
    assert (await service.generate(ask("x"))).usage.cached == 0


@pytest.mark.parametrize(("free_cores", "threads"), [(0.4, 1), (2.1, 2), (3.9, 4), (16, 4)])
def test_the_engine_uses_as_many_threads_as_there_are_free_cores(monkeypatch, free_cores, threads):
    samples, chosen = iter([(-10.0, 0.0), (0.0, 10 * free_cores)]), [4]
    monkeypatch.setattr(ThreadGovernor, "_sample", lambda _: next(samples))
    monkeypatch.setattr(torch, "get_num_threads", lambda: chosen[-1])
    monkeypatch.setattr(torch, "set_num_threads", chosen.append)
    ThreadGovernor().adjust()
    assert chosen[-1] == threads


def test_replies_lie_in_few_runs_of_slots_however_long_the_cache_is_in_use():
    runs = []

    def forward(pieces):
        runs.extend(1 + np.count_nonzero(np.diff(piece.slots) != 1) for piece in pieces)
        return 9.0 * torch.eye(VOCABULARY)[[A] * sum(piece.logits for piece in pieces)]

    engine, random = Engine(forward, Layout(20_000, grain=64), 16, Pace(512, 0)), np.random.default_rng(0)
    for _ in range(12):
        del runs[:]
        run(engine, [ask(str(random.random()) * random.integers(9), int(random.integers(1, 99))) for _ in range(64)])
    assert np.mean(runs) < 7
