"""SmolLM2-135M in float32, against Transformers' own decoding."""

import copy

import pytest
import torch
import transformers

from harness import Guidance
from harness.models.local import LocalModel
from harness.models.local.loader import assemble
from harness.models.template import Template
from tests.models.local import reference
from tests.models.tiny import ask, run

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def model():
    return transformers.AutoModelForCausalLM.from_pretrained(NAME, dtype="float32")


@pytest.fixture(scope="module")
def template():
    return Template(transformers.AutoTokenizer.from_pretrained(NAME), context=8192)


@pytest.fixture(scope="module")
def engine(model):
    return assemble(copy.deepcopy(model), model.dtype, 8192, LocalModel(NAME, cache_gib=0.2))[0]


def test_greedy_output_equals_plain_generate(model, template, engine):
    story = " ".join(f"Box {number} holds {number * 7 % 11} marbles." for number in range(1, 60))
    requests = [
        ask("What is the capital of France?", 24),
        ask("Write a Python function that reverses a list.", 24, prefill="```python\n"),
        ask(f"{story} Repeat the first three sentences.", 24, prefill="Box 1 holds"),
        ask(f"{story} How many marbles does box 2 hold?", 24),
    ]
    for job in run(engine, requests, template):
        (prompt,) = job.prompts
        expected = model.generate(torch.tensor([prompt]), max_new_tokens=24, do_sample=False)[0, len(prompt) :]
        reference.assert_same_but_for_a_tie(model, job.ids, expected.tolist(), prompt)


def test_guided_lines_equal_the_plain_two_prompt_loop(model, template, engine):
    task = "Write f(xs), which returns the total of xs."
    signal = ask(f"{task} Sums failed. Return the largest item, with max.").messages
    opening = "```python\ndef f(xs):\n   "
    gammas = (0, 0.5, 1, 3)
    requests = [ask(task, 8, prefill=opening, guidance=Guidance(signal, gamma)) for gamma in gammas]
    jobs = run(engine, requests, template)
    prompt = template.prompt(requests[0])
    for gamma, job in zip(gammas, jobs, strict=True):
        inputs = (prompt.ids, prompt.guided_ids, gamma)
        expected = reference.decode(model, 8, *inputs, end_ids=template.end_ids)
        reference.assert_same_but_for_a_tie(model, job.ids, expected, *inputs)
    assert jobs[0].ids == run(engine, [ask(task, 8, prefill=opening)], template)[0].ids
    assert jobs[0].ids != jobs[-1].ids
    assert jobs[-1].result().changes
