"""Calls in raw text, and conversations with tools under a chat template. The templates here are model-written."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness import Calling, Message, Reply, Request, Tool, ToolResult, UsageError
from harness.models.template import Template, load_template
from harness.models.tool_calls import split_calls, with_calls
from tests.models import tiny
from tests.models.writer import PATHS, Writer

CODE = 'x = {"a": "}"}\nprint(x)'
JSON = json.dumps({"code": CODE})
WHOLE = json.dumps({"name": "python", "arguments": {"code": CODE}})
TOOL = Tool("python", "Runs code.", {"type": "object", "properties": {"code": {"type": "string"}}})
DEEPSEEK = "<|tool_calls_begin|><|tool_call_begin|>{}<|tool_call_end|>".replace("|", "\uff5c").replace("_", "\u2581")
SEPARATOR = "<\uff5ctool\u2581sep\uff5c>"
FAMILIES = {
    "hermes": f"<tool_call>\n{WHOLE}\n</tool_call>",
    "hermes, unclosed": f"<tool_call>{WHOLE}",
    "hermes, with real newlines": f"<tool_call>{WHOLE}</tool_call>".replace("\\n", "\n"),
    "qwen coder": f"<tool_call>\n<function=python>\n<parameter=code>\n{CODE}\n</parameter>\n</function>\n</tool_call>",
    "glm": f"<tool_call>python\n<arg_key>code</arg_key>\n<arg_value>{CODE}</arg_value>\n</tool_call>",
    "minimax": f'<minimax:tool_call>\n<invoke name="python">\n<parameter name="code">{CODE}</parameter>\n</invoke>',
    "mistral": f"[TOOL_CALLS][{WHOLE}]",
    "mistral, later": f"[TOOL_CALLS]python[ARGS]{JSON}",
    "llama": f"<|python_tag|>{WHOLE}".replace("arguments", "parameters"),
    "gpt-oss": f"<|channel|>commentary to=functions.python <|constrain|>json<|message|>{JSON}",
    "gemma": f'<|tool_call>call:python{{code:<|"|>{CODE}<|"|>}}<tool_call|>',
    "kimi": f"<|tool_calls_section_begin|><|tool_call_begin|>functions.python:0<|tool_call_argument_begin|>{JSON}",
    "deepseek": DEEPSEEK.format(f"python{SEPARATOR}{JSON}"),
    "deepseek, earlier": DEEPSEEK.format(f"function{SEPARATOR}python\n```json\n{JSON}\n```"),
}


@pytest.mark.parametrize("written", FAMILIES.values(), ids=FAMILIES)
def test_each_familys_calls_are_read(written):
    assert split_calls(f"Let me see.\n{written}") == ("Let me see.", [("python", JSON)])
    assert split_calls(written + written)[1] == [("python", JSON)] * 2


@pytest.mark.parametrize("mark", ["<tool_call>\n", "</tool_call>\n", "</think>\n", ""])
@pytest.mark.parametrize("words", ["So the answer is 5.", "It is\n\\boxed{5}", ""])
def test_words_after_a_call_are_no_call_and_answer_a_last_request(mark, words):
    reply = Reply(f"{WHOLE}\n{mark}{words}")
    for may_call in (True, False):
        read = with_calls(reply, Request((Message("user", "q"),), 60, tools=(TOOL,), may_call=may_call))
        assert [call.arguments for call in read.tool_calls] == [JSON]
        assert read.text == ("" if may_call else words)


@pytest.mark.parametrize("written", FAMILIES.values(), ids=FAMILIES)
def test_no_part_of_a_call_passes_for_an_answer(written):
    request = Request((Message("user", "q"),), 60, tools=(TOOL,), may_call=False)
    for reply in (Reply(written), Reply(written[: written.index("print") + 8], finish="length")):
        assert with_calls(reply, request).text == ""


def test_a_second_call_that_is_malformed_is_still_reported():
    assert split_calls(f"{FAMILIES['hermes']}<tool_call>print(1)</tool_call>")[1][1][0] == ""


def test_a_bare_object_is_a_call_only_as_the_whole_reply():
    assert split_calls(WHOLE) == ("", [("python", JSON)])
    for answer in (f"Send {WHOLE}.", '{"name": "Ada", "age": 36}'):
        assert split_calls(answer) == (answer, [])


@pytest.mark.parametrize("written", FAMILIES.values(), ids=FAMILIES)
def test_a_call_that_is_cut_off_never_passes_for_a_whole_one(written):
    for end in range(written.index("print")):
        assert all(not name or not arguments.startswith("{") for name, arguments in split_calls(written[:end])[1])


@settings(max_examples=100)
@given(st.text(), st.sampled_from(list(FAMILIES.values())), st.integers(0, 150))
def test_any_code_survives_and_any_damage_is_read(code, written, cut):
    call = json.dumps({"name": "python", "arguments": {"code": code}})
    assert split_calls(f"<tool_call>{call}</tool_call>")[1] == [("python", json.dumps({"code": code}))]
    assert all(isinstance(part, str) for call in split_calls(written[:cut] + code + written[cut:])[1] for part in call)


@pytest.mark.parametrize(
    "hostile", ["<tool_call>" * 10**5, "<tool_call>" + "[" * 10**6, "[TOOL_CALLS]a" + "<parameter=b>" * 10**5], ids=len
)
def test_a_megabyte_of_marks_gives_few_calls(hostile):
    assert 0 < len(split_calls(hostile)[1]) <= 64


DESCRIBES = "{% for t in tools or [] %}{{ t.function.description }}{% endfor %}"
KEEPS_CALLS = DESCRIBES + (
    "{% for m in messages %}[{{ m.role }}]{{ m.content }}{% for c in m.tool_calls or [] %}"
    "[TOOL_CALLS]{{ c.function.name }}[ARGS]{{ c.function.arguments | tojson }}{% endfor %}</s>{% endfor %}[assistant]"
)
THINKS = "{% if false %}<think>{% endif %}"


def recites(template, pieces):
    pieces = [template.tokenizer.decode([t]) for t in template.tokenizer.encode(pieces, add_special_tokens=False)]
    following = {"".join(pieces[:count]): piece for count, piece in enumerate([*pieces, "</s>"])}
    return Writer(template, lambda text: {following.get(text.rpartition("[assistant]")[2], "</s>"): 0})


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("thought", ["", "<think>Hm.</think>", "<think>Hm."], ids=["none", "closed", "open"])
async def test_an_engine_gives_a_call_whose_marks_are_special_tokens_and_reads_it_back(path, thought, monkeypatch):
    tokenizer = tiny.tokenizer(KEEPS_CALLS + THINKS * bool(thought), added=["[TOOL_CALLS]", "[ARGS]"])
    template, written = Template(tokenizer, 1024), '[TOOL_CALLS]python[ARGS]{"code": "1"}'
    request = Request((Message("user", "q"),), 60, tools=(TOOL,))
    reply = await recites(template, thought + written).serve(path, monkeypatch).generate(request)
    (call,) = reply.tool_calls
    assert (reply.text, reply.reasoning, call.name, call.parsed) == ("", thought and "Hm.", "python", {"code": "1"})

    turns = (*request.messages, Calling.of(reply), ToolResult("tool", "[ARGS]</s>", call.id, call.name))
    ids = template.prompt(Request(turns, 60, tools=(TOOL,))).ids
    assert tokenizer.decode(ids) == f"Runs code.[user]q</s>[assistant]{written}</s>[tool][ARGS]</s></s>[assistant]"
    assert ids.count(tokenizer.convert_tokens_to_ids("[ARGS]")) == 1  # a result stays text


def test_a_template_that_leaves_tools_out_is_refused():
    assert not tiny.TEMPLATE.takes_tools
    with pytest.raises(UsageError, match="no known form for tool calls"):
        tiny.TEMPLATE.prompt(tiny.ask("q", tools=(TOOL,)))


def test_smollm3_gets_its_past_calls_although_its_template_drops_them():
    template, written = load_template("HuggingFaceTB/SmolLM3-3B"), FAMILIES["hermes"]
    turns = (Message("user", "q"), Calling("assistant", "", (), "Hm.", written), ToolResult("tool", "7", "c", "python"))
    text = template.tokenizer.decode(template.prompt(Request(turns, 60, tools=(TOOL,))).ids)
    assert "Runs code." in text
    assert (
        f"<think>\nHm.\n</think>\n{written}<|im_end|>\n<|im_start|>user\n<tool_response>\n7\n</tool_response><|im_end|>"
        in text
    )
