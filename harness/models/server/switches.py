"""Thinking's switch, effort and budget in every provider's words at once.

A server acts on its own words, and either ignores the others or refuses them by name.
"""

from .dialect import Dialect, Settings

_CLAUDES_SMALLEST_BUDGET = 1024


def turned_off() -> Settings:
    return {
        "chat_template_kwargs": [{"chat_template_kwargs": {"enable_thinking": False, "thinking_budget": 0}}],
        "reasoning_effort": [{"reasoning_effort": "none"}],  # OpenAI, Gemini, Mistral, Ollama
        "reasoning": [{"reasoning": {"effort": "none"}}],  # OpenRouter
        "thinking": [{"thinking": {"type": "disabled"}}],  # DeepSeek, Claude
    }


def budgeted(tokens: int) -> Settings:
    """vLLM and llama.cpp close a thought that reaches this, and the model answers."""
    return {name: [{name: tokens}] for name in ("thinking_token_budget", "thinking_budget_tokens")}


def turned_on(effort: str | None, budget: int, limit: int, dialect: Dialect) -> Settings:
    """`budget` is the part of `limit` that is for thinking."""
    settings: Settings = {"chat_template_kwargs": [{"chat_template_kwargs": {"enable_thinking": True}}]}
    if effort:
        settings["chat_template_kwargs"][0]["chat_template_kwargs"]["reasoning_effort"] = effort
        settings["reasoning_effort"] = [{"reasoning_effort": effort}]
    elif dialect.refused["reasoning"] and not dialect.is_gemini:
        # Some of OpenAI's and Mistral's models think only when they are given an effort.
        settings["reasoning_effort"] = [{"reasoning_effort": level} for level in ("medium", "high")]
    settings["reasoning"] = [{"reasoning": {"effort": effort} if effort else {"enabled": True}}]
    if budget:
        budget = max(budget, _CLAUDES_SMALLEST_BUDGET)
        first = {"type": "enabled", "budget_tokens": budget}
        ways = [{"thinking": way} for way in (first, {"type": "adaptive"}, {"type": "enabled"})]
        settings["thinking"] = ways if budget < limit else [{}, *ways[1:]]
    return settings
