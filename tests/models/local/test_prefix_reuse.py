"""Chain of Code's real requests on all of BBH, through the real scheduler. Only the model's tokens are scripted."""

import asyncio
import itertools
import time

import pytest
import torch
import transformers

from harness.benchmarks.bbh import Bbh
from harness.methods.coc import ChainOfCode
from harness.models.local import service
from harness.models.local.engine import Engine, Pace
from harness.models.local.job import Job
from harness.models.local.row import Layout
from harness.models.template import Template
from harness.solving import solve
from tests.models.tiny import distinct_prefix_tokens


class Parrot(Job):
    """Writes an exemplar's program, and a constant for each simulated step."""

    def __init__(self, request, template):
        super().__init__(request, template)
        text = " 'a value'}\nline:\n\n"
        if request.purpose == "generate":
            shown = [message.content for message in request.messages if message.role == "assistant"]
            text = shown[len(self.prompts[0]) % len(shown)].removeprefix(request.prefill)
        self.script = itertools.chain(template.tokenizer.encode(text), template.end_ids)

    def add(self, token, plain=None):
        return super().add(next(self.script))


def forward(pieces):
    time.sleep(0.005)  # as with a real model, programs run while others decode
    return torch.zeros(sum(piece.logits for piece in pieces), 1)


@pytest.mark.slow
@pytest.mark.parametrize("capacity", [65536, 26000, 8700])
async def test_chain_of_code_computes_each_prefix_about_once(capacity, data_dir, sandbox, monkeypatch):
    jobs = []
    monkeypatch.setattr(service, "Job", lambda *arguments: jobs.append(Parrot(*arguments)) or jobs[-1])
    template = Template(transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct"), 8192)
    model = service.Service(Engine(forward, Layout(capacity), 64, Pace(512, 0)), template)
    model.abilities, model.identity = frozenset({"prefill"}), {}
    bench, places = Bbh(data_dir), asyncio.Semaphore(64)

    async def work(problem_id):
        async with places:
            await solve(ChainOfCode(), bench.problem(problem_id), model, sandbox)

    await asyncio.gather(*(work(problem_id) for ids in bench.load().tasks.values() for problem_id in ids[:4]))
    computed, distinct = sum(job.computed for job in jobs), distinct_prefix_tokens(jobs)
    print(f"{len(jobs)} requests, cache of {capacity}: {computed} computed / {distinct} = {computed / distinct:.2f}")
    assert len(jobs) > 200
    assert computed <= 1.2 * distinct
