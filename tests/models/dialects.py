"""Mock servers that speak each provider's dialect, for a model that thinks for 3,000 tokens and then answers.

    with speaking("gemini", lambda body: "So the answer is 4.") as server:
        ...  # model=server model.url={server.url} model.name=mock

Thinking spends the token limit, and where it is raw text a stop string ends it. Nothing but its behaviour says which
provider a server is.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .mock_server import Body, MockServer, Raw, Scripted, prompt_of, refusal, tokens_of

THOUGHT_TOKENS = 3000
# A method's stop strings, and a wrong answer, must do no harm here.
_MUSING = "Hm.\nQ: is it 5?\n\nSo the answer is 5.\n```\nline: 1\nA: 5\n"
THOUGHT = (tokens_of(_MUSING) + [" hm"] * THOUGHT_TOKENS)[:THOUGHT_TOKENS]
OLLAMA_CONTEXT = 4096
_STANDARD = {"model", "messages", "max_tokens", "temperature", "top_p", "stop", "reasoning_effort", "tools"}
_PENALTIES = {"presence_penalty", "frequency_penalty"}


@dataclass(frozen=True)
class Written:
    thought: str
    text: str
    thought_tokens: int
    text_tokens: int
    prompt_tokens: int
    finish: str

    def reply(self, message: Body, **usage: Any) -> Body:
        generated = self.thought_tokens + self.text_tokens
        counts = {"prompt_tokens": self.prompt_tokens, "completion_tokens": generated}
        choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": self.finish}
        total = {"total_tokens": self.prompt_tokens + generated}
        return {"model": "mock", "choices": [choice], "usage": counts | total | usage}

    @property
    def count(self) -> Body:
        return {"completion_tokens_details": {"reasoning_tokens": self.thought_tokens}}


Answering = Callable[[Body], str]


def write(body: Body, answer: Answering, thinks: bool, budget: int | None = None, stops_thought=False) -> Written:
    thought = THOUGHT[:budget] if thinks else []
    tokens = thought + tokens_of(answer(body))
    limit = body.get("max_tokens") or body.get("max_completion_tokens") or len(tokens)
    finish = "length" if len(tokens) > limit else "stop"
    parts = ["".join(thought[:limit]), "".join(tokens[len(thought) : limit])]
    for index in (0, 1) if stops_thought else (1,):
        if places := [parts[index].index(stop) for stop in body.get("stop") or () if stop in parts[index]]:
            parts, finish = [*parts[:index], parts[index][: min(places)], ""][:2], "stop"
            break
    return Written(*parts, *(len(tokens_of(part)) for part in parts), len(prompt_of(body).split()), finish)


def is_prefilled(body: Body) -> bool:
    return body["messages"][-1]["role"] == "assistant"


def openai(body: Body, answer: Answering, *, cut_is_refusal: bool = False) -> Scripted:
    effort = body.get("reasoning_effort", "none")  # as in GPT-5.1, which thinks only when told to
    sampling = {"top_p", "logit_bias", "logprobs", *_PENALTIES}
    for name in body:
        if name not in {*_STANDARD, *sampling, "max_completion_tokens", "seed"}:
            return refusal(400, f"Unknown parameter: '{name}'.", param=name, code="unknown_parameter")
        if name in ("max_tokens", "stop") or (name in sampling and effort != "none"):
            hint = " Use 'max_completion_tokens' instead." * (name == "max_tokens")
            message = f"Unsupported parameter: '{name}' is not supported with this model.{hint}"
            return refusal(400, message, param=name, code="unsupported_parameter")
    if effort != "none" and body.get("temperature", 1) != 1:
        return refusal(400, "Only the default (1) value is supported.", param="temperature", code="unsupported_value")
    if effort not in ("none", "low", "medium", "high"):
        return refusal(400, f"Unsupported value: '{effort}'.", param="reasoning_effort", code="unsupported_value")
    if any("prefix" in message for message in body["messages"]):
        return refusal(400, "Unknown parameter: 'messages[1].prefix'.", code="unknown_parameter")
    written = write(body, answer, effort != "none")
    if cut_is_refusal and written.finish == "length" and not written.text:
        return refusal(400, "Could not finish the message because max_tokens or model output limit was reached.")
    return written.reply({"content": written.text}, **written.count)


def azure(body: Body, answer: Answering) -> Scripted:
    return openai(body, answer, cut_is_refusal=True)


def deepseek(body: Body, answer: Answering) -> Scripted:
    thinks = body.get("thinking", {}).get("type") != "disabled"
    if body.get("reasoning_effort") == "none":
        return refusal(400, "Failed to deserialize the JSON body: reasoning_effort: unknown variant `none`.")
    if thinks and "logprobs" in body:
        return refusal(400, "Thinking mode does not support logprobs.")
    written = write(body, answer, thinks, stops_thought=True)
    return written.reply({"content": written.text, "reasoning_content": written.thought}, **written.count)


def gemini(body: Body, answer: Answering) -> Scripted:
    """One that cannot stop thinking."""
    unknown = [name for name in body if name not in {*_STANDARD, "max_completion_tokens"}]
    message = "\n".join(f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.' for name in unknown)
    if body.get("reasoning_effort") == "none":
        message = message or "Budget 0 is invalid. This model only works in thinking mode."
    if message:
        return Raw(400, [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}])
    written = write(body, answer, True)
    return written.reply({"content": written.text} if written.text else {}, completion_tokens=written.text_tokens)


def claude(body: Body, answer: Answering) -> Scripted:
    """Up to 4.5: it thinks only when given a budget."""
    thinking = body.get("thinking", {"type": "disabled"})
    thinks, budget = thinking["type"] != "disabled", thinking.get("budget_tokens", 0)
    faults = {
        "`temperature` and `top_p` cannot both be specified for this model.": {"temperature", "top_p"} <= set(body),
        "`temperature` may only be set to 1 when thinking is enabled.": thinks and body.get("temperature", 1) != 1,
        "thinking.enabled.budget_tokens: Input should be greater than or equal to 1024": thinks and budget < 1024,
        "`max_tokens` must be greater than `thinking.budget_tokens`.": budget >= body["max_tokens"],
        "stop_sequences: each stop sequence must contain non-whitespace": any(map(str.isspace, body.get("stop", ()))),
    }
    if message := next((message for message, applies in faults.items() if applies), None):
        return refusal(400, message, type="invalid_request_error")
    written = write(body, answer, thinks, budget)
    return written.reply({"content": written.text})


def claude_adaptive(body: Body, answer: Answering) -> Scripted:
    """From Opus 4.7."""
    kind = body.get("thinking", {}).get("type")
    faults = {
        '"thinking.type.enabled" is not supported for this model. Use "thinking.type.adaptive".': kind == "enabled",
        "`temperature` is deprecated for this model.": "temperature" in body,
        "`top_p` is deprecated for this model.": "top_p" in body,
        "This model does not support assistant message prefill.": is_prefilled(body),
    }
    if message := next((message for message, applies in faults.items() if applies), None):
        return refusal(400, message, type="invalid_request_error")
    written = write(body, answer, kind == "adaptive")
    return written.reply({"content": written.text})


def mistral(body: Body, answer: Answering) -> Scripted:
    if unknown := [name for name in body if name not in {*_STANDARD, *_PENALTIES, "random_seed"}]:
        fault = {"type": "extra_forbidden", "msg": "Extra inputs are not permitted"}
        detail = [fault | {"loc": ["body", name], "input": body[name]} for name in unknown]
        return Raw(422, {"object": "error", "message": {"detail": detail}, "type": "invalid_request_error"})
    if body.get("reasoning_effort", "none") not in ("none", "high"):
        return Raw(400, {"object": "error", "message": "reasoning_effort must be 'none' or 'high' for this model"})
    if is_prefilled(body) and not body["messages"][-1].get("prefix"):
        return Raw(400, {"object": "error", "message": "Expected last role User or Tool, or prefix True"})
    written = write(body, answer, body.get("reasoning_effort") == "high", stops_thought=True)
    halves = [{"type": "text", "text": half} for half in (written.text[:3], written.text[3:])]
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": written.thought}]}
    reply = written.reply({"content": [thought, *halves] if written.thought else written.text})
    reply["choices"][0]["finish_reason"] = written.finish.replace("length", "model_length")
    return reply


def openrouter(body: Body, answer: Answering) -> Scripted:
    written = write(body, answer, body.get("reasoning", {"effort": "none"}).get("effort") != "none")
    return written.reply({"content": written.text, "reasoning": written.thought or None}, cost=0.25, **written.count)


def _templated(body: Body, answer: Answering, budget_field: str = "") -> Written:
    thinks = body.get("chat_template_kwargs", {}).get("enable_thinking", True) and not is_prefilled(body)
    return write(body, answer, thinks, body.get(budget_field), stops_thought=True)


def vllm(body: Body, answer: Answering) -> Scripted:
    written = _templated(body, answer, "thinking_token_budget")
    return written.reply({"content": written.text or None, "reasoning": written.thought or None}, **written.count)


def vllm_without_parser(body: Body, answer: Answering, opening: str = "<think>\n") -> Scripted:
    if "thinking_token_budget" in body:
        return refusal(400, "thinking_token_budget is set but reasoning_config is not configured.")
    written = _templated(body, answer)
    closing = "\n</think>\n\n" * (written.thought_tokens == THOUGHT_TOKENS)
    return written.reply({"content": f"{opening}{written.thought}{closing}" * bool(written.thought) + written.text})


def vllm_opened_by_template(body: Body, answer: Answering) -> Scripted:
    return vllm_without_parser(body, answer, opening="")


def llama_cpp(body: Body, answer: Answering) -> Scripted:
    written = _templated(body, answer, "thinking_budget_tokens")
    return written.reply({"content": written.text, "reasoning_content": written.thought})


def ollama(body: Body, answer: Answering, context: int | None = None) -> Scripted:
    """With a `context`, it drops the oldest messages, and then cuts what is still too long."""
    messages = list(body["messages"])
    while context and len(prompt_of({"messages": messages}).split()) > context:
        oldest = next(index for index, message in enumerate(messages) if message["role"] != "system")
        if oldest == len(messages) - 1:
            messages = [{"role": "user", "content": " ".join(messages[-1]["content"].split()[-context // 2 :])}]
        else:
            del messages[oldest]
    read = body | {"messages": messages, "max_completion_tokens": None}
    written = write(read, answer, body.get("reasoning_effort") != "none", stops_thought=True)
    return written.reply({"content": written.text, "reasoning": written.thought}) | {"system_fingerprint": "fp_ollama"}


DIALECTS: dict[str, Callable[[Body, Answering], Scripted]] = {
    speak.__name__: speak
    for speak in (
        *(openai, azure, deepseek, gemini, claude, claude_adaptive, mistral, openrouter),
        *(vllm, vllm_without_parser, vllm_opened_by_template, llama_cpp, ollama),
    )
}


def speaking(name: str, answer: Answering) -> MockServer:
    return MockServer(lambda body: DIALECTS[name](body, answer))
