"""Each family's way of turning thinking on and off, in the smallest template that has it."""

import pytest

from harness import Message, Request, UsageError
from harness.models.template import Template
from tests.models import tiny
from tests.models.test_template import prompt_text, reply_to
from tests.models.tiny import CHAT, ask

ANALYSIS, FINAL = "<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"
HARMONY = "Effort: {{ reasoning_effort or 'medium' }}" + CHAT + "{# " + ANALYSIS + " #}"
MISTRAL = "{% if messages[0].role != 'system' %}Use [THINK]a draft[/THINK].{% endif %}" + CHAT
FAMILIES = {  # the template, its special tokens, how a prompt ends when on and when off, and what closes a thought
    "qwen3": (
        CHAT + "{% if not enable_thinking %}<think>\n\n</think>\n\n{% endif %}",
        [],
        ("<think>\n", "<think>\n\n</think>\n\n", "</think>"),
    ),
    "deepseek-r1": (CHAT + "{{ '<think>\n' }}", [], ("<think>\n", "<think>\n\n</think>\n\n", "</think>")),
    "deepseek-v3.1": (CHAT + "{{ '<think>' if thinking else '</think>' }}", [], ("<think>", "</think>", "</think>")),
    "seed": (
        CHAT + "{% if thinking_budget == 0 %}<seed:think>none</seed:think>{% endif %}",
        ["<seed:think>", "</seed:think>"],
        ("<seed:think>", "<seed:think>none</seed:think>", "</seed:think>"),
    ),
    "gemma4": (
        "{% if enable_thinking %}<|think|>{% endif %}{# <channel|> #}" + CHAT,
        ["<|think|>", "<|channel>", "<channel|>"],
        ("<|channel>thought\n", "", "<channel|>"),
    ),
    "gpt-oss": (HARMONY, ["<|channel|>", "<|message|>", "<|end|>", "<|start|>"], (ANALYSIS, ANALYSIS + FINAL, FINAL)),
    "mistral": (MISTRAL, ["[THINK]", "[/THINK]"], ("[THINK]", "[THINK][/THINK]", "[/THINK]")),
    "kimi-k3": (
        CHAT + "<|open|>{{ 'think' if thinking else 'response' }}<|sep|>",
        ["<|open|>", "<|close|>", "<|sep|>"],
        ("<|open|>think<|sep|>", "<|open|>response<|sep|>", "<|close|>think<|sep|>"),
    ),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_thinking_is_turned_on_read_closed_and_turned_off(family):
    chat_template, specials, (on, off, closing) = FAMILIES[family]
    tokenizer = tiny.tokenizer(chat_template, specials)
    template = Template(tokenizer, 1024)
    assert prompt_text(template, ask("x")).endswith(f"[assistant]{on}")
    assert template.may_think and template.starts_thinking and template.facts == {"prompting": "2"}
    reply = reply_to(ask("x", 3), f"Let me see.{closing}42</s>", template)
    assert (reply.reasoning, reply.text, reply.finish) == ("Let me see.", "42", "end")
    assert tokenizer.decode(template.thought_ending).strip() == closing

    quiet = Template(tokenizer, 1024, thinking=False)
    assert prompt_text(quiet, ask("x")).endswith(f"[assistant]{off}")
    assert template.prompt(ask("x", thinking=False)).ids == quiet.prompt(ask("x")).ids
    assert not (quiet.may_think or quiet.starts_thinking or template.prompt(ask("x", thinking=False)).starts_thinking)


def test_a_default_system_message_that_asks_for_the_thought_is_kept():
    template = Template(tiny.tokenizer(MISTRAL), 1024)
    messages = (Message("system", "Be brief."), Message("user", "Hi"))
    assert prompt_text(template, Request(messages, 5)).startswith("Use [THINK]a draft[/THINK].<s>[user]Be brief.\n\nHi")
    assert prompt_text(template, Request(messages, 5, thinking=False)).startswith("<s>[system]Be brief.")


def test_a_thought_without_marks_is_not_asked_for():
    template = Template(tiny.tokenizer("{% if thinking %}Muse aloud.{% endif %}" + CHAT), 99)
    assert (prompt_text(template, ask("x")), template.facts) == ("<s>[user]x</s>[assistant]", {})


def test_effort_reaches_a_template_that_takes_it_and_is_otherwise_refused():
    assert prompt_text(Template(tiny.tokenizer(HARMONY), 999, effort="low"), ask("x")).startswith("Effort: low")
    for tokenizer, chat in [(tiny.tokenizer(), "auto"), (tiny.tokenizer(HARMONY), False)]:
        with pytest.raises(UsageError, match=r"leave out model\.effort"):
            Template(tokenizer, 999, chat=chat, effort="low")


def test_a_template_prints_the_same_date_every_day():
    template = Template(tiny.tokenizer("{{ strftime_now('%d %B %Y') }}" + CHAT), 99)
    assert prompt_text(template, ask("x")).startswith("01 January 2026")
    assert template.facts == {"prompting": "2"}
