"""The requests that real methods make, for timing a model whose weights are random.

Such a model writes no programs. So each method first runs on a script, and its requests are then made again, each for
as many tokens as the script's reply had.
"""

import asyncio
import itertools
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import tokenizers
import transformers

from benchmarks.bbh import Bbh
from benchmarks.fresh import Fresh
from harness import Environment, Method, Problem, Reply, Request, Sandbox, derive_seed
from harness.checking import parse_cases
from harness.models.scripted import ScriptedModel
from harness.models.template import Template
from harness.sandboxes import AutoLauncher
from harness.solving import solve
from methods.coc import ChainOfCode
from methods.egcfg import EgCfg
from methods.prompting import ChainOfThought

Rounds = list[list[Request]]
"""One problem's requests. Those of a round are made together, once the round before is answered."""

_CHAT = "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>{% endfor %}<s>assistant\n"
_PROGRAM = """```python
def count_above(readings, limit):
    count = 0
    for reading in readings:
        if reading > limit:
            count += 1
    return count
```"""


@dataclass(frozen=True)
class Workloads:
    template: Template
    jobs: dict[str, list[Rounds]]


def _as_an_exemplar(request: Request) -> str:
    if request.purpose == "simulate":
        return request.prefill + " 'a value'}"
    shown = [message.content for message in request.messages if message.role == "assistant"]
    return request.prefill + shown[derive_seed(request.messages) % len(shown)].removeprefix(request.prefill)


def _line_by_line(request: Request) -> Reply:
    """Each sampled candidate differs, so that all are traced."""
    *written, last = request.prefill.split("\n")
    lines = _PROGRAM.splitlines(keepends=True)[len(written) :]
    text = "".join(lines[: request.max_lines])[len(last) :]
    if request.temperature:
        text = text.replace("\n", f"; _ = {request.seed % 1000}\n" if ":" not in text.partition("\n")[0] else "\n", 1)
    return Reply(request.prefill + text, "lines" if request.max_lines and request.max_lines < len(lines) else "end")


def _questions(count: int) -> tuple[str, list[Problem]]:
    data = os.environ.get("HARNESS_DATA")
    name, bench = ("BBH", Bbh(Path(data))) if data else ("fresh", Fresh())
    in_turn = itertools.chain.from_iterable(zip(*bench.load().tasks.values(), strict=False))
    return name, [bench.problem(problem_id) for problem_id in itertools.islice(in_turn, count)]


def _coding_task(number: int) -> Problem:
    tests = f"assert count_above([3, {number + 9}, 4], 3) == 2\nassert count_above([1], {number + 5}) == 0"
    statement = f"Task {number}: write a function that counts the readings above a limit."
    return Problem(
        str(number), "perf", "function", statement, entry_point="count_above", visible_tests=parse_cases(tests)
    )


async def _exchanges(
    method: Method, problem: Problem, script: Callable[[Request], str | Reply], sandbox: Sandbox
) -> list[tuple[Request, str]]:
    model = ScriptedModel(script, ("prefill", "guidance"))
    await solve(method, problem, model, sandbox)
    replies = [reply if isinstance(reply := script(request), str) else reply.text for request in model.requests]
    return [
        (request, reply.removeprefix(request.prefill)) for request, reply in zip(model.requests, replies, strict=True)
    ]


def _template(texts: set[str]) -> Template:
    """With a vocabulary learnt from the texts, which gives about as many tokens as a real one."""
    core = tokenizers.ByteLevelBPETokenizer()
    core.train_from_iterator(sorted(texts), vocab_size=4000, special_tokens=["<s>", "</s>"], show_progress=False)
    tokenizer = transformers.PreTrainedTokenizerFast(  # type: ignore[no-untyped-call]
        tokenizer_object=tokenizers.Tokenizer.from_str(core.to_str()), eos_token="</s>", chat_template=_CHAT
    )
    return Template(tokenizer, context=8192)


def _rounds(exchanges: list[tuple[Request, str]], template: Template) -> Rounds:
    requests = [
        replace(request, max_tokens=1 + len(template.tokenizer.encode(reply)), stop=(), prefill_stop=(), max_lines=None)
        for request, reply in exchanges
    ]
    together = itertools.groupby(requests, lambda request: request.purpose == "candidates" or id(request))
    return [list(alike) for _, alike in together]


PAPERS_ATTEMPT = EgCfg(
    horizons=(2,),
    templates=("long",),
    temperatures=(0.75,),
    gammas=(0.5,),
    prose=False,
    top_k=None,
    trace="full",
    verdicts=False,
    drafts="all",
)


async def record(cot: int, coc: int, egcfg: int) -> Workloads:
    """Given how many problems each method gets."""
    name, problems = _questions(max(cot, coc))
    runs: dict[str, tuple[Method, list[Problem], Callable[[Request], str | Reply]]] = {
        f"CoT on {name}": (ChainOfThought(), problems[:cot], _as_an_exemplar),
        f"Chain of Code on {name}": (ChainOfCode(), problems[:coc], _as_an_exemplar),
        "EG-CFG": (PAPERS_ATTEMPT, [*map(_coding_task, range(egcfg))], _line_by_line),
    }
    async with AutoLauncher().open(Environment()) as sandbox:
        recorded = {
            job: await asyncio.gather(*(_exchanges(method, problem, script, sandbox) for problem in own))
            for job, (method, own, script) in runs.items()
        }
    requests = [request for job in recorded.values() for exchanges in job for request, _ in exchanges]
    template = _template({message.content for request in requests for message in request.messages})
    return Workloads(template, {job: [_rounds(each, template) for each in own] for job, own in recorded.items()})
