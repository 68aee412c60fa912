"""Whole commands on the local engine, beside llama.cpp's server: one job that shares prefixes, and one that does not.

LLAMA_SERVER names a `llama-server` built for this processor. The weights are converted, unquantised, by the
`convert_hf_to_gguf.py` of the source tree that it lies in, which needs `pip install sentencepiece`. LLAMA_GGUF names
a file that is converted already.

Our time runs from the first import to the table, grading included. The server's runs from its start to its last reply
to a bare client, which sends the token ids of our run. Each side runs twice, the server with other settings, and its
better time counts.
"""

import json
import math
import os
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub
import psutil
import tenacity
import transformers
from pydantic import TypeAdapter

from harness import Request
from harness.models.template import Prompt, Template
from harness.records.reader import read_calls
from harness.sandboxes.pool import usable_cores

from .whole import run_harness

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
OPTIONS = ("model=smollm2_360m", "model.device=cpu", "limit=32", "method.max_tokens=160", "cache=false")
SLOT_TOKENS = 2048
JOBS = ("method=cot bench=gsm8k", "method=direct bench=humaneval")
# The best of seven on HumanEval: 4 to 32 slots, with or without flash attention and n-gram speculation.
SETTINGS = ("--parallel 8 --flash-attn on --spec-type ngram-simple", "--parallel 4 --flash-attn on")


def ours(job: str) -> tuple[float, list[Request], list[str]]:
    """The seconds, the requests, and their replies without the prefill."""
    with tempfile.TemporaryDirectory() as folder:
        seconds, peak = run_harness([*job.split(), *OPTIONS, f"results_dir={folder}"])
        (run,) = Path(folder).glob("*/*/*/run.json")
        calls = [call for call in read_calls(run.parent) if call.type == "model"]
    requests = [TypeAdapter(Request).validate_python(call.request) for call in calls]
    _show("harness", seconds, peak, sum(call.result["usage"]["generated"] for call in calls))
    texts = [call.result["text"].removeprefix(asked.prefill) for call, asked in zip(calls, requests, strict=True)]
    return seconds, requests, texts


def peer(server: Path, weights: Path, settings: str, prompts: list[Prompt]) -> tuple[float, list[str]]:
    with socket.create_server(("127.0.0.1", 0)) as vacant:
        port = vacant.getsockname()[1]
    slots = int(settings.split()[1])
    command = f"--host 127.0.0.1 --port {port} --threads {usable_cores()} --ctx-size {slots * SLOT_TOKENS} {settings}"
    began = time.perf_counter()
    with (
        subprocess.Popen([server, "--model", weights, *command.split()], stderr=subprocess.DEVNULL) as process,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=None, trust_env=False) as client,
        ThreadPoolExecutor(len(prompts)) as pool,
    ):

        def complete(prompt: Prompt) -> Any:
            body = {"prompt": prompt.ids, "n_predict": prompt.max_tokens, "stop": prompt.stops}
            greedy = {"temperature": 0, "top_k": 1, "repeat_penalty": 1}
            return client.post("/completion", content=json.dumps(body | greedy)).raise_for_status().json()

        try:
            while_it_lives = tenacity.Retrying(
                wait=tenacity.wait_fixed(0.05), stop=lambda _: process.poll() is not None
            )
            while_it_lives(lambda: client.get("/health").raise_for_status())
            replies = list(pool.map(complete, prompts))
            seconds, resident = time.perf_counter() - began, psutil.Process(process.pid).memory_info().rss
        except tenacity.RetryError:
            print(f"  This llama-server does not start with {settings}")
            return math.inf, []
        finally:
            process.kill()
    _show(f"llama-server {settings}", seconds, resident, sum(reply["tokens_predicted"] for reply in replies))
    return seconds, [reply["content"] for reply in replies]


def converted(server: Path, folder: Path) -> Path:
    script = next((found for above in server.parents if (found := above / "convert_hf_to_gguf.py").exists()), None)
    if script is None:
        sys.exit(f"No folder above {server} holds convert_hf_to_gguf.py; convert {MODEL} and set LLAMA_GGUF.")
    source = huggingface_hub.snapshot_download(MODEL, allow_patterns=["*.json", "*.safetensors", "merges.txt"])
    command = [sys.executable, str(script), source, "--outtype", "bf16", "--outfile", str(folder / "model.gguf")]
    if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
        sys.exit(f"The conversion failed:\n{done.stderr[-1000:]}")
    return folder / "model.gguf"


def _show(name: str, seconds: float, resident: int, tokens: int) -> None:
    print(f"  {name:<72}{seconds:6.1f} s {resident / 2**30:5.1f} GiB {tokens:6} tokens", flush=True)


def compare(job: str, server: Path, weights: Path) -> float:
    print(job, flush=True)
    seconds, requests, texts = min((ours(job) for _ in SETTINGS), key=lambda run: run[0])
    prompts = list(map(Template(transformers.AutoTokenizer.from_pretrained(MODEL), 8192).prompt, requests))
    best, theirs = min(peer(server, weights, settings, prompts) for settings in SETTINGS)
    if not theirs:
        sys.exit("No setting worked.")
    equal = sum(one == other for one, other in zip(texts, theirs, strict=True))
    print(f"  {best / seconds:.2f}× as fast; {equal} of {len(texts)} replies are equal")
    if 4 * equal < len(texts):  # bfloat16 parts some replies at ties, but not this many
        sys.exit("The two do not run the same model on the same prompts.")
    return best / seconds


def main() -> None:
    if "LLAMA_SERVER" not in os.environ:
        sys.exit("Set LLAMA_SERVER to the path of a llama-server that was built for this processor.")
    server = Path(os.environ["LLAMA_SERVER"]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        weights = Path(os.environ.get("LLAMA_GGUF") or converted(server, Path(folder)))
        print(f"{min(compare(job, server, weights) for job in JOBS):.2f}")


if __name__ == "__main__":
    main()
