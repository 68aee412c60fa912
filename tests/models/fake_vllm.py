"""As much of vLLM's interface as the back end decodes with, over any function from tokens to logits."""

from types import SimpleNamespace

import torch

MODULES = ["vllm.exceptions", "vllm.inputs", "vllm.sampling_params", "vllm.v1.engine.exceptions"]
VLLMClientError = EngineDeadError = EngineGenerateError = type("VllmError", (Exception,), {})
RequestOutputKind = SimpleNamespace(DELTA="delta")
tokens_input = list


def SamplingParams(**settings):
    unset = dict.fromkeys(("seed", "logit_bias", "allowed_token_ids", "logprobs", "stop_token_ids"))
    return SimpleNamespace(**unset | settings)


class AsyncLLM:
    def __init__(self, logits, vocabulary):
        self._logits = logits
        self.model_config = SimpleNamespace(get_vocab_size=lambda: vocabulary)

    async def generate(self, prompt, settings, request_id):
        """Streams three tokens at a time, so it runs ahead of its reader as the real one does."""
        assert settings.max_tokens > 0 and len(settings.allowed_token_ids or ()) <= 1024
        generator, written, sent = torch.Generator().manual_seed(settings.seed or 0), [], 0
        while True:
            raw = self._logits(prompt + written)
            written.append(_choose(raw.clone(), settings, generator))
            done = len(written) == settings.max_tokens or written[-1] in (settings.stop_token_ids or ())
            if done or len(written) == sent + 3:
                listed = len(raw) if settings.logprobs in (None, -1) else min(settings.logprobs, len(raw))
                top = raw.log_softmax(-1).topk(listed)
                scores = SimpleNamespace(token_ids=top.indices.tolist(), logprobs=top.values.tolist())
                delta = SimpleNamespace(token_ids=written[sent:], logprobs=scores if settings.logprobs else None)
                metrics = SimpleNamespace(scheduled_ts=0.0, last_token_ts=0.1)
                yield SimpleNamespace(outputs=[delta], num_cached_tokens=0, metrics=metrics)
                sent = len(written)
            if done:
                return


def _choose(scores, settings, generator):
    for token, bias in (settings.logit_bias or {}).items():
        scores[token] += bias
    if settings.allowed_token_ids:
        scores[list(set(range(len(scores))) - set(settings.allowed_token_ids))] = -torch.inf
    if not settings.temperature:
        return int(scores.argmax())
    return int(torch.multinomial((scores / settings.temperature).softmax(-1), 1, generator=generator))
