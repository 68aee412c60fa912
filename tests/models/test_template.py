import shutil

import pytest
import tokenizers
import transformers
from hypothesis import given
from hypothesis import strategies as st

from harness import ContextOverflowError, Guidance, Message, Request, TokenChange, Usage, UsageError
from harness.models.checkpoints import checkpoint_identity
from harness.models.template import PREFILL_IGNORED, Template
from harness.models.transcript import Transcript
from tests.models import tiny
from tests.models.tiny import CHAT, TEMPLATE, ask

BASE = Template(tiny.tokenizer(None), 1024)
OPTIONAL_THINKER = CHAT + "{% if not enable_thinking %}<think></think>{% endif %}"
FORCED_THINKER = CHAT + "<think>\n"


def thinker(chat_template, **options):
    return Template(tiny.tokenizer(chat_template, ["<think>", "</think>"]), 1024, **options)


def prompt_text(template, request):
    return template.tokenizer.decode(template.prompt(request).ids)


def reply_to(request, written, template=TEMPLATE):
    transcript = Transcript(template, template.prompt(request))
    any(map(transcript.add, template.tokenizer.encode(written, add_special_tokens=False)))
    return transcript.reply(Usage(), 0)


def test_chat_and_base_prompts_have_exactly_one_bos():
    request = ask("Q: 1\nA:", prefill="So")
    assert prompt_text(TEMPLATE, request) == "<s>[user]Q: 1\nA:</s>[assistant]So"
    assert prompt_text(BASE, request) == "<s>Q: 1\nA: So"
    assert prompt_text(Template(tiny.tokenizer(), 99, chat=False), request) == "<s>Q: 1\nA: So"


def test_chat_is_refused_without_a_template():
    with pytest.raises(UsageError, match="no chat template"):
        Template(tiny.tokenizer(None), 99, chat=True)


@pytest.mark.parametrize(
    "chat_template",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}" + CHAT,
        CHAT.replace("in messages", "in messages if m.role != 'system'"),
    ],
)
def test_the_system_message_joins_the_first_turn_where_there_is_no_such_role(chat_template):
    request = Request((Message("system", "Be brief."), Message("user", "Hi")), 5)
    assert "[user]Be brief.\n\nHi</s>" in prompt_text(Template(tiny.tokenizer(chat_template), 99), request)


@pytest.mark.parametrize("template", [TEMPLATE, BASE])
@given(st.lists(st.sampled_from(["<s>", "</s>", "<", "s>", "a", "\n", "é"]), min_size=1).map("".join))
def test_special_token_text_in_a_message_stays_text(template, text):
    ids = template.prompt(ask(text, prefill=text)).ids
    assert (ids.count(0), ids.count(1)) == (1, int(template.chat))
    assert template.decode(ids).count(text) >= 2


def test_a_lone_surrogate_does_not_break_the_tokenizer():
    assert "a?b" in prompt_text(TEMPLATE, ask("a\ud800b"))


def test_a_long_prompt_is_refused_and_a_reply_is_limited_to_the_context():
    template = Template(tiny.tokenizer(None), 10)
    assert template.prompt(ask("x" * 8, 100)).max_tokens == 1
    for request in (ask("x" * 9), ask("x", guidance=Guidance(ask("x" * 9).messages, 3))):
        with pytest.raises(ContextOverflowError, match="10 tokens"):
            template.prompt(request)


def test_each_kind_of_stop_applies_only_where_it_should():
    stops = {"stop": ("a",), "prefill_stop": ("b",), "plain_stop": ("c",)}
    assert TEMPLATE.prompt(ask("x", **stops)).stops == ("a",)
    assert BASE.prompt(ask("x", prefill="y", **stops)).stops == ("a", "b", "c")


@given(st.text("ab\n é😀", max_size=30), st.lists(st.text("ab\né", min_size=2, max_size=2), max_size=3))
def test_a_reply_ends_before_the_first_stop_in_new_text(written, stops):
    reply = reply_to(ask("x", 999, prefill="ab", stop=tuple(stops)), written + "</s>")
    places = [written.index(stop) for stop in stops if stop in written]
    assert reply.text == "ab" + written[: min(places, default=None)]
    assert reply.finish == ("stop" if places else "end")


def test_the_token_limit_is_reported_unless_the_reply_ends_on_it():
    assert reply_to(ask("x", 3), "abcd").finish == "length"
    assert reply_to(ask("x", 3), "ab</s>").finish == "end"


@pytest.mark.parametrize("template", [TEMPLATE, BASE])
def test_lines_end_with_a_whole_token_and_continue_from_the_same_ids(template):
    request = ask("x", 99, prefill="a\n", max_lines=2)
    reply = reply_to(request, " b\nc\n  d", template)
    assert (reply.text, reply.finish) == ("a\n b\nc\n ", "lines")
    again = template.prompt(ask("x", prefill=reply.text, prefill_ids=reply.token_ids))
    assert again.ids == template.prompt(request).ids + template.tokenizer.encode(" b\nc\n ", add_special_tokens=False)


def test_changes_are_placed_in_the_whole_reply():
    transcript = Transcript(TEMPLATE, TEMPLATE.prompt(ask("x", 2, prefill="abc")))
    d, e, f = TEMPLATE.tokenizer.encode("def", add_special_tokens=False)
    transcript.add(d, plain=d)
    transcript.add(e, plain=f)
    assert transcript.reply(Usage(), 0).changes == (TokenChange(4, "e", "f"),)


@pytest.mark.parametrize(("chat_template", "opening"), [(OPTIONAL_THINKER, "<think>"), (FORCED_THINKER, "")])
def test_stops_wait_for_the_end_of_thinking(chat_template, opening):
    template, request = thinker(chat_template), ask("x", 40, stop=("Q:",), max_lines=1)
    reply = reply_to(request, f"{opening}so\nQ: hm</think>\n\n42Q: more", template)
    assert (reply.reasoning, reply.text, reply.finish) == ("so\nQ: hm", "42", "stop")


def test_a_model_that_chooses_not_to_think_just_answers():
    assert reply_to(ask("x", 40, stop=("Q:",)), "<b>42Q:", thinker("{# </think> #}" + CHAT)).text == "<b>42"


@pytest.mark.parametrize("chat_template", [OPTIONAL_THINKER, FORCED_THINKER])
def test_a_prefill_never_suppresses_thinking_unless_asked_to(chat_template):
    request = ask("x", prefill="So", prefill_stop=("!",))
    prompt = thinker(chat_template).prompt(request)
    assert (prompt.prefill, prompt.stops, prompt.notes) == ("", (), (PREFILL_IGNORED,))
    with pytest.raises(UsageError, match="thinking=false"):
        thinker(chat_template).prompt(ask("x", guidance=Guidance(request.messages, 1)))
    quiet = thinker(chat_template, thinking=False)
    assert prompt_text(quiet, request).replace("\n", "").endswith("<think></think>So")
    assert reply_to(request, " 42!", quiet).text == "So 42"


def test_a_folder_is_identified_by_content(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "weights").write_text("1")
    copy = shutil.copytree(tmp_path / "a", tmp_path / "b")
    assert checkpoint_identity(str(copy)) == checkpoint_identity(str(tmp_path / "a"))
    (copy / "weights").write_text("2")
    assert checkpoint_identity(str(copy)) != checkpoint_identity(str(tmp_path / "a"))


def test_thinking_marks_in_the_vocabulary_alone_leave_the_prefill_in_place():
    assert thinker(CHAT).prompt(ask("x", prefill="So")).prefill == "So"
    assert reply_to(ask("x", 40), "<think>hm</think>42</s>", thinker(CHAT)).text == "42"


@pytest.mark.parametrize("name", ["HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM3-3B", "spaces"])
def test_turns_tokenized_apart_give_the_ids_of_the_whole_text(name):
    if name == "spaces":  # as SentencePiece does, it puts a space before the text, and one of its marks eats spaces
        core = tokenizers.SentencePieceBPETokenizer()
        core.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace(prepend_scheme="first")
        core.train_from_iterator(["a b [user]ab\n[assistant]."], special_tokens=["<unk>", "<s>"], show_progress=False)
        core.add_special_tokens([tokenizers.AddedToken("</s>", lstrip=True, normalized=False)])
        marks = {"bos_token": "<s>", "chat_template": CHAT + "<s>"}
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=core._tokenizer, **marks)
    else:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    template = Template(tokenizer, 1024, thinking=False)

    @given(st.lists(st.text("ab .\n", max_size=6), min_size=3, max_size=3))
    def check(texts):
        messages = tuple(map(Message, ("user", "assistant", "user"), texts))
        whole = tokenizer.encode(template._render(messages, False), add_special_tokens=False)
        assert template.prompt(Request(messages, 1)).ids == whole

    check()
