"""Drives vLLM's asynchronous engine with token ids. Text, stops and reasoning are the shared transcript's job."""

import asyncio
import os
import uuid
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...contracts.model import Ability, Reply, Request, Usage
from ...errors import InfrastructureError, UsageError
from ..checkpoints import loaded_revision
from ..templating import Chat, Prompt, Template
from ..transcript import Transcript

EPSILON = 1e-8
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
    """A `Model` for `HostedModel` to run."""

    abilities: frozenset[Ability] = frozenset({"prefill", "guidance"})

    def __init__(self, name: str, chat: Chat, thinking: bool, arguments: Mapping[str, Any]) -> None:
        self._name, self._chat, self._thinking, self._arguments = name, chat, thinking, arguments
        self.identity: Mapping[str, Any] = {"name": name}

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
        self._template = Template(
            tokenizer,
            config.max_model_len,
            chat=self._chat,
            thinking=self._thinking,
            end_ids=ends if isinstance(ends, list) else [ends],
        )
        device = "CPU" if current_platform.is_cpu() else current_platform.get_device_name()
        facts = {
            "hardware": f"{self._arguments['tensor_parallel_size']} × {device}",
            "dtype": str(config.dtype).removeprefix("torch."),
            "vllm": vllm.__version__,
        }
        return facts | loaded_revision(name, self._arguments["revision"])

    async def generate(self, request: Request) -> Reply:
        if guidance := request.guidance:
            request = replace(request, temperature=0.0)
        prompt = self._template.prompt(request)
        if guidance and guidance.gamma not in (0, 1):
            return await self._generate_guided(prompt, guidance.gamma)
        ids = prompt.guided_ids if guidance and guidance.gamma and prompt.guided_ids else prompt.ids
        transcript = Transcript(self._template, prompt)
        if transcript.finish:
            return transcript.reply(Usage(len(ids), 0, 0), 0.0)
        outputs = self._stream(
            ids,
            max_tokens=prompt.max_tokens,
            temperature=request.temperature,
            top_p=request.top_p,
            seed=request.seed if request.temperature else None,
            logit_bias=prompt.logit_bias or None,
            stop_token_ids=sorted(self._template.end_ids),
        )
        async with aclosing(outputs):  # leaving early aborts the request
            async for output in outputs:
                if any(transcript.add(token) for token in output.outputs[0].token_ids):
                    usage = Usage(len(ids), output.num_cached_tokens, len(transcript.ids))
                    return transcript.reply(usage, _seconds(output))
        raise InfrastructureError("vLLM dropped a request before its end.")

    async def close(self) -> None:
        self._llm.shutdown()

    async def _generate_guided(self, prompt: Prompt, gamma: float) -> Reply:
        """Exact, from the whole vocabulary of both prompts. The prefix cache spares all but their last blocks."""
        assert prompt.guided_ids is not None
        branches = (prompt.ids, prompt.guided_ids)
        transcript = Transcript(self._template, prompt)
        cached, seconds = 0, 0.0
        while not transcript.finish:
            outputs = await asyncio.gather(*(self._next_token([*ids, *transcript.ids]) for ids in branches))
            if not transcript.ids:
                cached = sum(output.num_cached_tokens or 0 for output in outputs)
            seconds += max(map(_seconds, outputs))
            p, q = (self._probabilities(output, prompt.logit_bias) for output in outputs)
            scores = (1 - gamma) * (p + EPSILON).log() + gamma * (q + EPSILON).log()
            transcript.add(int(scores.argmax()), plain=int(p.argmax()))
        return transcript.reply(Usage(sum(map(len, branches)), cached, len(transcript.ids)), seconds)

    async def _next_token(self, ids: list[int]) -> Any:
        outputs = self._stream(ids, max_tokens=1, temperature=0.0, logprobs=-1, flat_logprobs=True)
        scored = [output async for output in outputs if output.outputs[0].logprobs]
        if not scored:
            raise InfrastructureError("vLLM dropped a request before its end.")
        return scored[0]

    def _probabilities(self, output: Any, logit_bias: Mapping[int, float]) -> Any:
        import torch

        reported = output.outputs[0].logprobs
        logits = torch.full((self._llm.model_config.get_vocab_size(),), -torch.inf, dtype=torch.float32)
        logits[torch.tensor(reported.token_ids[:])] = torch.tensor(reported.logprobs[:], dtype=torch.float32)
        for token, bias in logit_bias.items():  # vLLM reports log-probabilities from before any bias
            logits[token] += bias
        return logits.softmax(-1)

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


def _seconds(output: Any) -> float:
    """From the request's first place in a batch, so without its time in the queue."""
    return float(output.metrics.last_token_ts - output.metrics.scheduled_ts)
