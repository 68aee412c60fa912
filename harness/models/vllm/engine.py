"""Drives vLLM's asynchronous engine with token ids. Text, stops and reasoning are the shared transcript's job."""

import asyncio
import os
import uuid
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...contracts.model import Reply, Request
from ...digests import derive_seed
from ...errors import InfrastructureError, UsageError
from ..checkpoints import CheckpointModel, hub_revision
from ..guidance import certain_choice, top_choice
from ..template import Prompt
from ..transcript import Transcript

_MOST_ALLOWED = 1024  # vLLM's limit on `allowed_token_ids`
_SHORT_LIST = 256  # tokens
_ENVIRONMENT = {
    "VLLM_NO_USAGE_STATS": "1",
    "VLLM_HOST_IP": "127.0.0.1",  # vLLM would otherwise look for a public address, and listen on it
    "VLLM_LOGGING_LEVEL": "WARNING",
    "VLLM_WORKER_MULTIPROC_METHOD": "spawn",  # this process has threads
}
_FIXED_ARGUMENTS = {
    "enable_prefix_caching": True,
    "generation_config": "vllm",  # no sampling defaults from the checkpoint
    "max_logprobs": -1,
}


class Engine:
    def __init__(self, options: CheckpointModel, arguments: Mapping[str, Any]) -> None:
        self._options, self._name, self._arguments = options, options.name, arguments

    async def start(self) -> Mapping[str, str]:
        os.environ.update(_ENVIRONMENT | dict(os.environ))
        import vllm
        from transformers import AutoTokenizer
        from vllm.platforms import current_platform
        from vllm.v1.engine.async_llm import AsyncLLM

        name = str(Path(self._name).expanduser())
        try:
            tokenizer = AutoTokenizer.from_pretrained(name, revision=self._arguments["revision"])
        except (OSError, ValueError) as error:
            raise UsageError(
                f"Cannot load {self._name!r}; set model.name to a folder or a Hub id (a gated one needs HF_TOKEN)."
            ) from error
        try:
            self._llm = AsyncLLM.from_engine_args(
                vllm.AsyncEngineArgs(model=name, **{**_FIXED_ARGUMENTS, **self._arguments})
            )
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            why = " ".join(str(error).split())[:300].rstrip(".")
            raise UsageError(
                f"vLLM could not start ({why}); check the model options, such as model.context and model.memory_share."
            ) from error
        config = self._llm.model_config
        ends = config.try_get_generation_config().get("eos_token_id")
        self._template = self._options.template(tokenizer, config.max_model_len, ends)
        device = "CPU" if current_platform.is_cpu() else current_platform.get_device_name()
        facts = {
            "hardware": f"{self._arguments['tensor_parallel_size']} × {device}",
            "dtype": str(config.dtype).removeprefix("torch."),
            "vllm": vllm.__version__,
        }
        return facts | hub_revision(name, self._arguments["revision"], loaded=True) | self._template.facts

    async def generate(self, request: Request) -> Reply:
        from ..local.sampler import Sampler

        if request.guidance:
            request = replace(request, temperature=0.0)
        prompt = self._template.prompt(request)
        transcript, sampler = Transcript(self._template, prompt), Sampler(request)
        cached, seconds = [], 0.0
        while not transcript.finish:
            if transcript.forced:
                transcript.add(transcript.forced[0])
                continue
            branches = [[*ids, *transcript.ids] for ids in prompt.branches]
            if len(branches) == 1 and len(transcript.allowed or ()) <= _MOST_ALLOWED:
                outputs = [await self._continue(branches[0], prompt, transcript)]
            else:  # the prefix cache spares all but the prompts' last blocks
                outputs = await self._step(branches, prompt, transcript, sampler)
            cached.append(sum(output.num_cached_tokens or 0 for output in outputs[: len(branches)]))
            rounds = (outputs[start : start + len(branches)] for start in range(0, len(outputs), len(branches)))
            seconds += sum(max(map(_seconds, together)) for together in rounds)
        return transcript.reply(transcript.usage(sum(map(len, prompt.branches)), cached[0] if cached else 0), seconds)

    async def close(self) -> None:
        self._llm.shutdown()

    async def _continue(self, ids: list[int], prompt: Prompt, transcript: Transcript) -> Any:
        """One request of vLLM's, for as long as the transcript asks for the same settings. Returns its last output."""
        thinking, bias, allowed = settings = transcript.thinking, transcript.bias, transcript.allowed
        request = prompt.thought_request if thinking else prompt.request
        seed = derive_seed(request.seed, len(transcript.ids)) if transcript.ids else request.seed
        outputs = self._stream(
            ids,
            max_tokens=1 if allowed else transcript.most_tokens - len(transcript.ids),
            temperature=request.temperature,
            top_p=request.top_p,
            seed=seed if request.temperature else None,
            logit_bias=bias or None,
            allowed_token_ids=allowed,
            stop_token_ids=sorted(self._template.end_ids),
        )
        async with aclosing(outputs):  # leaving early aborts the request
            async for output in outputs:
                for token in output.outputs[0].token_ids:
                    interrupted = transcript.add(token) or transcript.forced or transcript.ids[-1] != token
                    if interrupted or settings != (transcript.thinking, transcript.bias, transcript.allowed):
                        return output
        raise InfrastructureError("vLLM dropped a request before its end.")

    async def _step(self, branches: list[list[int]], prompt: Prompt, transcript: Transcript, sampler: Any) -> list[Any]:
        """Adds one token, exactly. The whole vocabulary is fetched only if the likeliest tokens leave a doubt."""
        from ..local.sampler import choose

        guidance, outputs = prompt.request.guidance, []
        listed = (guidance and guidance.top_k) or _SHORT_LIST
        if guidance and len(branches) == 2 and listed <= _SHORT_LIST and not (prompt.logit_bias or transcript.allowed):
            outputs += await asyncio.gather(*(self._next_token(ids, listed) for ids in branches))
            plain, guided = (dict(zip(*_reported(output), strict=True)) for output in outputs)
            if (token := (top_choice if guidance.top_k else certain_choice)(plain, guided, guidance.gamma)) is not None:
                transcript.add(token, outputs[0].outputs[0].token_ids[0])
                return outputs
        whole = await asyncio.gather(*(self._next_token(ids, -1) for ids in branches))
        turn = sampler.turn([*range(len(whole))], prompt.logit_bias, transcript.allowed)
        transcript.add(*choose(self._logits(whole), [turn])[0])
        return outputs + whole

    async def _next_token(self, ids: list[int], logprobs: int) -> Any:
        outputs = self._stream(ids, max_tokens=1, temperature=0.0, logprobs=logprobs, flat_logprobs=True)
        scored = [output async for output in outputs if output.outputs[0].logprobs]
        if not scored:
            raise InfrastructureError("vLLM dropped a request before its end.")
        return scored[0]

    def _logits(self, outputs: list[Any]) -> Any:
        """vLLM reports log-probabilities from before any bias or temperature."""
        import torch

        logits = torch.full((len(outputs), self._llm.model_config.get_vocab_size()), -torch.inf, dtype=torch.float32)
        for row, (tokens, logprobs) in zip(logits, map(_reported, outputs), strict=True):
            row[torch.tensor(tokens)] = torch.tensor(logprobs, dtype=torch.float32)
        return logits

    async def _stream(self, ids: list[int], **sampling: Any) -> AsyncGenerator[Any, None]:
        from vllm.exceptions import VLLMClientError
        from vllm.inputs import tokens_input
        from vllm.sampling_params import RequestOutputKind, SamplingParams
        from vllm.v1.engine.exceptions import EngineDeadError, EngineGenerateError

        try:
            parameters = SamplingParams(**sampling, detokenize=False, output_kind=RequestOutputKind.DELTA)
            async with aclosing(self._llm.generate(tokens_input(ids), parameters, uuid.uuid4().hex)) as outputs:
                async for output in outputs:
                    yield output
        except VLLMClientError as error:
            raise UsageError(f"vLLM refused a request ({error}); check the method's sampling options.") from error
        except (EngineDeadError, EngineGenerateError) as error:
            raise InfrastructureError(f"vLLM failed ({error.__cause__ or error}).") from error


def _reported(output: Any) -> tuple[list[int], list[float]]:
    reported = output.outputs[0].logprobs
    return reported.token_ids[:], reported.logprobs[:]


def _seconds(output: Any) -> float:
    """From the request's first place in a batch, so without its time in the queue."""
    return float(output.metrics.last_token_ts - output.metrics.scheduled_ts)
