"""One EG-CFG attempt on the local engine and the warm sandbox, beside the plain way of making the same attempt.

The plain way encodes the whole prompt again for every token, samples candidates one by one, and starts a sandboxed
interpreter for each execution. It shares the method's memo of traces, which is to its advantage. Both use float32,
and loading the model is not timed.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from harness import Ability, Attempt, Environment, Guest, Model, Problem, Reply, Request, Sandbox, Session, Usage
from harness.checking import parse_cases
from harness.models.local import LocalModel
from harness.models.template import Template
from harness.models.transcript import Transcript
from harness.sandboxes import AutoLauncher
from harness.solving import solve

from .workloads import PAPERS_ATTEMPT

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
METHOD = replace(PAPERS_ATTEMPT, max_tokens=40)
PROBLEM = Problem(
    "perf",
    "perf",
    "function",
    "Write a function that counts the readings above a limit.",
    entry_point="count_above",
    visible_tests=parse_cases(
        "assert count_above([3, 9, 4], 3) == 2\nassert count_above([1], 5) == 0\nassert count_above([7, 8], 0) == 2"
    ),
)


class PlainModel:
    identity: Mapping[str, Any] = {}
    abilities: frozenset[Ability] = frozenset({"prefill", "guidance"})

    async def start(self) -> Mapping[str, str]:
        import transformers

        self._model: Any = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")
        self._template = Template(transformers.AutoTokenizer.from_pretrained(MODEL), 8192)
        self.seconds = 0.0
        return {}

    async def generate(self, request: Request) -> Reply:
        import torch

        from harness.models.local.sampler import Sampler, choose

        began = time.perf_counter()
        prompt = self._template.prompt(request)
        prompts = [prompt.ids] if prompt.guided_ids is None else [prompt.ids, prompt.guided_ids]
        transcript, sampler = Transcript(self._template, prompt), Sampler(request)
        with torch.inference_mode():
            while transcript.finish is None:
                inputs = [torch.tensor([ids + transcript.ids]) for ids in prompts]
                logits = [self._model(ids, use_cache=False, logits_to_keep=1).logits[0, -1] for ids in inputs]
                transcript.add(*choose(torch.stack(logits), [sampler.turn([*range(len(logits))], {})])[0])
        self.seconds += time.perf_counter() - began
        return transcript.reply(Usage(sum(map(len, prompts)), 0, len(transcript.ids)), 0.0)

    async def close(self) -> None:
        del self._model


@dataclass
class ColdSandbox:
    started: int = 0
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    @asynccontextmanager
    async def session(self, guest: Guest, **options: Any) -> AsyncIterator[Session]:
        self.started += 1
        async with (
            self._turn,
            AutoLauncher().open(Environment()) as sandbox,
            sandbox.session(guest, **options) as session,
        ):
            yield session


async def timed(model: Model, sandbox: Sandbox) -> tuple[Attempt, float]:
    await model.start()
    try:
        solved = await solve(METHOD, PROBLEM, model, sandbox)
    finally:
        await model.close()
    return solved.best, solved.seconds


async def main() -> None:
    async with AutoLauncher().open(Environment()) as warm:
        ours, our_seconds = await timed(LocalModel(MODEL, device="cpu", dtype="float32"), warm)
    print(f"{ours.solution.text}\n\nengine and warm sandbox: {our_seconds:.1f} s", flush=True)
    model, cold = PlainModel(), ColdSandbox()
    plain, plain_seconds = await timed(model, cold)
    print(f"plain loop: {plain_seconds:.1f} s, {model.seconds:.1f} s of it in the model; {cold.started} interpreters")
    if ours != plain:
        raise SystemExit(f"The attempts differ:\n{ours}\n{plain}")
    print("same program, and the same candidates, signal and changed tokens on every line")
    print(f"ratio: {plain_seconds / our_seconds:.1f}")


if __name__ == "__main__":
    asyncio.run(main())
