"""The local engine on a CUDA device, beside batched `generate`: CoT, Chain of Code and EG-CFG.

The model has the shape of Llama 3.1 8B and random weights, so nothing is downloaded. The questions are BBH's if
HARNESS_DATA is set, and otherwise generated. Speculation is off, since random weights repeat themselves. Loading is
not timed, and nor is the peer's tokenizing. It needs 80 GB of device memory.
"""

import asyncio
import gc
import itertools
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import torch
import transformers
from torch import Tensor

from harness import Request
from harness.models.local import LocalModel
from harness.models.local.job import Job
from harness.models.local.loader import assemble
from harness.models.local.sampler import guided_choice
from harness.models.local.service import Service, Stepping
from harness.models.template import Prompt, Template

from .workloads import Rounds, record

SHAPE = {
    "vocab_size": 128256,
    "hidden_size": 4096,
    "intermediate_size": 14336,
    "num_hidden_layers": 32,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "max_position_embeddings": 8192,
}
DEVICE = "cuda"
PROBLEMS = {"cot": 512, "coc": 256, "egcfg": 32}
PEER_TOKENS = 200_000  # in a batch, with padding: as many as fit, since its step takes as long for 128 rows as for 16
CHECKED, CHECKED_TOKENS = 16, 32
TIE = 0.25  # in logits, which bfloat16 spaces by 0.03 here; a token at random is 5 below the best


def random_model() -> Any:
    gc.collect()
    torch.cuda.empty_cache()
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model("llama", **SHAPE, bos_token_id=None, eos_token_id=None, pad_token_id=0)
    loader: Any = transformers.AutoModelForCausalLM
    with torch.device(DEVICE):
        return loader.from_config(config, dtype=torch.bfloat16).eval()


def timed(label: str, work: Callable[[], int]) -> float:
    torch.cuda.reset_peak_memory_stats()
    began = time.perf_counter()
    tokens = work()
    seconds = time.perf_counter() - began
    print(
        f"{label:<48}{seconds:7.2f} s {tokens:7} tokens {torch.cuda.max_memory_allocated() / 2**30:5.1f} GiB",
        flush=True,
    )
    return seconds


def ours(engine: Stepping, template: Template, problems: list[Rounds]) -> int:
    engine.reset()
    service = Service(engine, Template(template.tokenizer, template.context))

    async def work(rounds: Rounds) -> int:
        replies = [await asyncio.gather(*map(service.generate, requests)) for requests in rounds]
        return sum(reply.usage.generated or 0 for together in replies for reply in together)

    async def work_on_all() -> int:
        return sum(await asyncio.gather(*map(work, problems)))

    return asyncio.run(work_on_all())


def batches(template: Template, problems: list[Rounds]) -> list[list[Prompt]]:
    """Round by round, with prompts of like length and settings together."""

    def settings(prompt: Prompt) -> tuple[float, int]:
        return prompt.request.temperature, len(prompt.branches)

    found: list[list[Prompt]] = []
    for requests in itertools.zip_longest(*problems, fillvalue=[]):
        prompts = sorted(
            map(template.prompt, itertools.chain(*requests)), key=lambda each: (settings(each), -len(each.ids))
        )
        for alike in (list(group) for _, group in itertools.groupby(prompts, settings)):
            while alike:
                longest = max(len(ids) + prompt.max_tokens for prompt in alike for ids in prompt.branches)
                size = PEER_TOKENS // (longest * len(alike[0].branches))
                found, alike = [*found, alike[:size]], alike[size:]
    return found


def generate(model: Any, prompts: list[Prompt]) -> list[list[int]]:
    request, rows = prompts[0].request, [ids for prompt in prompts for ids in prompt.branches]
    width = max(map(len, rows))
    tokens = torch.tensor([[-1] * (width - len(ids)) + ids for ids in rows], device=DEVICE)

    def guide(_: Tensor, scores: Tensor) -> Tensor:
        assert request.guidance is not None
        p, q = scores.softmax(-1).view(len(prompts), 2, -1).unbind(1)
        chosen = guided_choice(p, q, request.guidance.gamma)
        return torch.zeros_like(scores).scatter_(1, chosen.repeat_interleave(2)[:, None], 1)

    sampling = {"do_sample": True, "temperature": request.temperature, "top_p": request.top_p, "top_k": 0}
    written = model.generate(
        tokens.clamp(min=0),
        attention_mask=tokens >= 0,
        max_new_tokens=max(prompt.max_tokens for prompt in prompts),
        logits_processor=[guide] if len(rows) > len(prompts) else None,
        **(sampling if request.temperature else {"do_sample": False}),
    )[:: len(rows) // len(prompts), width:]
    return [ids[: prompt.max_tokens] for ids, prompt in zip(written.tolist(), prompts, strict=True)]


def theirs(model: Any, batched: list[list[Prompt]]) -> int:
    return sum(len(ids) for prompts in batched for ids in generate(model, prompts))


@torch.inference_mode()
def our_tokens(engine: Stepping, template: Template, requests: Iterable[Request]) -> list[list[int]]:
    jobs = [Job(request, template) for request in requests]
    for job in jobs:
        engine.add(job)
    while not all(job.finish for job in jobs):
        engine.step()
    return [job.ids for job in jobs]


@torch.inference_mode()
def shortfall(model: Any, prompts: list[Prompt], written: list[list[int]]) -> float:
    """How far below its best logit the plain model puts any of these tokens, given those before it."""
    gaps = []
    for prompt, ids in zip(prompts, written, strict=True):
        logits = model(torch.tensor([prompt.ids + ids[:-1]], device=DEVICE), logits_to_keep=len(ids)).logits[0].float()
        gaps.append(float((logits.amax(1) - logits[range(len(ids)), ids]).max()))
    return max(gaps)


def check(model: Any, prompts: list[Prompt], written: list[list[int]]) -> None:
    """Random weights give many near ties, where bfloat16 parts even `generate` from itself. So it sets the bar."""
    mine, peer = (shortfall(model, prompts, tokens) for tokens in (written, generate(model, prompts)))
    print(f"Our tokens are within {mine:.2f} logits of an unbatched model's best, and generate's within {peer:.2f}")
    if mine > max(2 * peer, TIE):
        sys.exit("Some tokens differ by more than a numerical tie.")


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit("This needs a CUDA device.")
    work = asyncio.run(record(**PROBLEMS))
    template, questions = work.template, next(iter(work.jobs.values()))
    checked = [replace(rounds[0][0], max_tokens=CHECKED_TOKENS) for rounds in questions[:CHECKED]]

    options = LocalModel("random", speculate=False)
    engine, description = assemble(random_model(), torch.bfloat16, template.context, options)
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}: {description}")
    gc.freeze()  # as the model's own process does
    written = our_tokens(engine, template, checked)
    seconds = {job: timed(f"{job}, ours", partial(ours, engine, template, own)) for job, own in work.jobs.items()}
    del engine
    gc.unfreeze()

    model = random_model()
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for every length, which doubles a step's time
    check(model, [*map(template.prompt, checked)], written)
    for job, problems in work.jobs.items():
        peer = timed(f"{job}, generate", partial(theirs, model, batches(template, problems)))
        print(f"{job}: {peer / seconds[job]:.1f}× as fast", flush=True)


if __name__ == "__main__":
    main()
