"""BBH chain-of-thought on the local engine, lm-evaluation-harness and Transformers' continuous batching.

Needs `pip install lm_eval accelerate`, here or in the interpreter named by PEER_PYTHON. Each contender has a
process of its own, and loading the model is not timed.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import psutil

from harness import Request

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TASKS = ("navigate", "logical_deduction_three_objects")
PROBLEMS_PER_TASK = 16
MAX_TOKENS = 128
BATCH_SIZES = (1, 4, 8, 16, 32)
MEMORY_LIMIT = 12 << 30
TIE = {"bfloat16": 0.5, "float32": 1e-3}  # in logits; bfloat16 spaces values from 16 to 32 by 0.125


@dataclass(frozen=True)
class Workload:
    requests: list[Request]
    prompts: list[list[int]]
    dtype: str


@dataclass(frozen=True)
class Result:
    name: str
    texts: list[str]  # without the prefill
    seconds: float
    cpu_seconds: float
    peak_bytes: int


Contender = Callable[[], list[str]]


def ours(work: Workload, _: int) -> Contender:
    from harness.models.local import LocalModel

    loop = asyncio.new_event_loop()
    model = LocalModel(MODEL, device="cpu")
    assert loop.run_until_complete(model.start())["dtype"] == work.dtype

    async def run() -> list[str]:
        replies = await asyncio.gather(*map(model.generate, work.requests))
        return [reply.text[len(asked.prefill) :] for reply, asked in zip(replies, work.requests, strict=True)]

    return lambda: loop.run_until_complete(run())


def lm_eval(work: Workload, batch_size: int) -> Contender:
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    model = HFLM(MODEL, device="cpu", dtype=work.dtype, batch_size=batch_size)
    texts = [model.tokenizer.decode(prompt) for prompt in work.prompts]
    assert [model.tok_encode(text) for text in texts] == work.prompts
    settings = {"until": list(work.requests[0].stop), "max_gen_toks": MAX_TOKENS, "do_sample": False}
    instances = [Instance("generate_until", {}, (text, settings), index) for index, text in enumerate(texts)]
    return lambda: list(model.generate_until(instances, disable_tqdm=True))


def continuous_batching(work: Workload, batch_tokens: int) -> Contender:
    """It has no stop strings, so replies are cut afterwards. Chat replies end by themselves first."""
    import transformers

    model: Any = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=work.dtype)
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(MODEL)
    model.generation_config.update(max_new_tokens=MAX_TOKENS, do_sample=False)
    batching = transformers.ContinuousBatchingConfig(num_blocks=256, max_batch_tokens=batch_tokens)

    def run() -> list[str]:
        outputs = model.generate_batch(work.prompts, model.generation_config, batching).values()
        tokens = {tuple(output.prompt_ids): output.generated_tokens for output in outputs}
        texts = [tokenizer.decode(tokens[tuple(prompt)], skip_special_tokens=True) for prompt in work.prompts]
        return [text.partition(work.requests[0].stop[0])[0] for text in texts]

    return run


def contend(file: str) -> None:
    """In the contender's own process."""
    name, work, size = pickle.loads(Path(file).read_bytes())
    run = globals()[name](work, size)
    family = [psutil.Process(), *psutil.Process().children()]

    def clocks() -> tuple[float, float]:
        return time.perf_counter(), sum(sum(process.cpu_times()[:2]) for process in family)

    before, texts, after = clocks(), run(), clocks()
    Path(file).write_bytes(pickle.dumps((texts, after[0] - before[0], after[1] - before[1])))
    os._exit(0)


def measure(name: str, contender: Callable[[Workload, int], Contender], work: Workload, size: int = 0) -> Result:
    python = os.environ.get("PEER_PYTHON", sys.executable) if contender is lm_eval else sys.executable
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(pickle.dumps((contender.__name__, work, size)))
        code = f"from perf.engine import *; contend({file.name!r})"
        process, peak = subprocess.Popen([python, "-c", code]), 0
        while process.poll() is None:
            peak = max(peak, resident_bytes(process.pid))
            if peak > MEMORY_LIMIT:
                process.kill()
            time.sleep(0.2)
        if process.returncode:
            sys.exit(f"{name} ended with status {process.returncode} at {peak / 2**30:.1f} GiB.")
        texts, seconds, cpu_seconds = pickle.loads(Path(file.name).read_bytes())
    print(f"{name:<52}{seconds:7.1f} s {cpu_seconds:7.1f} CPU s {peak / 2**30:5.1f} GiB", flush=True)
    return Result(name, texts, seconds, cpu_seconds, peak)


def resident_bytes(pid: int) -> int:
    try:
        parent = psutil.Process(pid)
        return sum(process.memory_info().rss for process in [parent, *parent.children()])
    except psutil.NoSuchProcess:
        return 0


def best_lm_eval(work: Workload) -> Result:
    """The two smallest sizes are tried on a quarter of the problems, and on all only if that looks best."""
    quarter = replace(work, requests=work.requests[::4], prompts=work.prompts[::4])
    results = {}
    for size in BATCH_SIZES:
        name = f"lm-evaluation-harness, batch {size}"
        results[size] = measure(
            *((f"{name} (a quarter)", lm_eval, quarter) if size < 8 else (name, lm_eval, work)), size
        )
        if results[size].peak_bytes > MEMORY_LIMIT / 2:
            break
    size = min(results, key=lambda size: results[size].seconds / len(results[size].texts))
    if len(results[size].texts) < len(work.requests):
        results[size] = measure(f"lm-evaluation-harness, batch {size}", lm_eval, work, size)
    return min((result for result in results.values() if len(result.texts) == len(work.requests)), key=_seconds)


def _seconds(result: Result) -> float:
    return result.seconds


def workload() -> Workload:
    import torch
    import transformers

    from harness.models.local.hardware import choose_dtype
    from harness.models.template import Template
    from harness.runner.instantiate import build

    bench = build({"_target_": "harness.benchmarks.bbh.Bbh", "data_dir": os.environ.get("HARNESS_DATA")}, "bench")
    method = build({"_target_": "harness.methods.prompting.ChainOfThought", "max_tokens": MAX_TOKENS}, "method")
    tasks = bench.load().tasks
    problems = [bench.problem(problem_id) for task in TASKS for problem_id in tasks[task][:PROBLEMS_PER_TASK]]
    requests = list(map(method._question_request, problems))
    template = Template(transformers.AutoTokenizer.from_pretrained(MODEL), context=8192)
    dtype = str(choose_dtype("auto", torch.device("cpu"))).removeprefix("torch.")
    return Workload(requests, [template.prompt(request).ids for request in requests], dtype)


def compare(work: Workload, mine: Result, peer: Result) -> bool:
    """Where two replies part, a float32 model must find both tokens about as likely."""
    import torch
    import transformers

    model: Any = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(MODEL)
    gaps, cache = [], transformers.DynamicCache()
    cached: list[int] = []
    for prompt, *texts in zip(work.prompts, mine.texts, peer.texts, strict=True):
        if texts[0] != texts[1]:
            one, other = ([*tokenizer.encode(text), tokenizer.eos_token_id] for text in texts)
            place = next(index for index, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
            ids = prompt + one[:place]
            shared = next((index for index, token in enumerate(cached) if token != ids[index]), 0)
            if cached:
                cache.crop(shared - len(cached))
            with torch.inference_mode():
                logits = model(torch.tensor([ids[shared:]]), cache=cache, logits_to_keep=1).logits[0, -1]
            cached = ids
            gaps.append(abs(float(logits[one[place]] - logits[other[place]])))
    print(
        f"{peer.name}: {len(mine.texts) - len(gaps)} of {len(mine.texts)} replies equal ours; "
        f"the others part at logit gaps of at most {max(gaps, default=0):.2f}"
    )
    return max(gaps, default=0) <= TIE[work.dtype]


def main() -> None:
    work = workload()
    print(
        f"{len(work.prompts)} problems, {sum(map(len, work.prompts))} prompt tokens, limit {MAX_TOKENS}, {work.dtype}"
    )
    mine = measure("local engine", ours, work)
    peers = [measure("Transformers' continuous batching", continuous_batching, work, 256), best_lm_eval(work)]
    agreements = [compare(work, mine, peer) for peer in peers]
    for peer in peers:
        print(f"{peer.seconds / mine.seconds:.1f}× faster than {peer.name}")
    if not all(agreements):
        sys.exit("Some replies differ by more than a numerical tie.")


if __name__ == "__main__":
    main()
