"""A prefill's last token is chosen again, so that the model can join it to what follows."""

import pytest
import transformers

from harness import Guidance, TokenChange
from harness.models.template import Template
from harness.models.vllm import engine as vllm_engine
from tests.models import tiny
from tests.models.tiny import ask
from tests.models.writer import PATHS, Writer

MERGES = [(":", "Ċ"), (":Ċ", "Ċ"), ("Ġ", "x"), ("Ġ", "Ġ"), ("ĠĠ", "Ġ")]
TOKENIZER = tiny.tokenizer(merges=MERGES)
TEMPLATE = Template(TOKENIZER, 1024, heal=True)
WHOLE = "if a:\n   x:\n\ne:\nb"


def recite(text):
    """Knows its program only in the usual tokens, and after any others writes a question mark."""
    pieces = [TOKENIZER.decode([token]) for token in TOKENIZER.encode(WHOLE)[1:]]
    following = {"".join(pieces[:count]): piece for count, piece in enumerate([*pieces, "</s>"])}
    return {following.get(text.partition("[assistant]")[2], "?"): 0}


@pytest.fixture(params=[*PATHS, "vllm, from the whole vocabulary"])
def serve(request, monkeypatch):
    path, _, whole_vocabulary = request.param.partition(",")
    if whole_vocabulary:
        monkeypatch.setattr(vllm_engine, "_MOST_ALLOWED", 0)
    return lambda rule=recite: Writer(TEMPLATE, rule).serve(path, monkeypatch).generate


@pytest.mark.parametrize("temperature", [0, 0.8])
async def test_a_prefill_may_end_anywhere(serve, temperature):
    generate = serve()
    for end in range(1, len(WHOLE)):
        assert (await generate(ask("q", 30, prefill=WHOLE[:end], temperature=temperature))).text == WHOLE


async def test_only_new_text_counts_for_limits_and_stops(serve):
    reply = await serve()(ask("q", 1, prefill="if", stop=("f",)))
    assert (reply.text, reply.usage.generated) == ("if ", 1)
    assert reply.usage.prompt == len(TOKENIZER.encode("[user]q</s>[assistant]if"))
    assert (await serve()(ask("q", prefill="if a:", stop=(":", "x")))).text == "if a:\n   "


@pytest.mark.parametrize("guidance", [None, Guidance(ask("r").messages, 3)])
async def test_line_by_line_gives_the_same_text_and_tokens(serve, guidance):
    generate, text, ids, lines = serve(), "if a:", (), []
    while (
        reply := await generate(ask("q", prefill=text, prefill_ids=ids, max_lines=1, guidance=guidance))
    ).finish == "lines":
        lines.append(reply.text.removeprefix(text))
        text, ids = reply.text, reply.token_ids
        assert list(ids) == TOKENIZER.encode(text, add_special_tokens=False)
    assert (lines, reply.text) == (["\n", "   x:\n\n", "e:\n"], WHOLE)


async def test_guidance_chooses_among_the_tokens_that_keep_the_prefill(serve):
    generate = serve(lambda text: {"?": 9, ":\n\n": 1 if "signal" in text else -1, ":\n": 0})
    reply = await generate(ask("q", prefill="a:", max_lines=1, guidance=Guidance(ask("signal").messages, 3)))
    assert (reply.text, reply.changes) == ("a:\n\n", (TokenChange(2, "\n\n", "\n"),))


def test_nothing_is_healed_inside_a_character_or_where_it_cannot_help():
    assert TEMPLATE.prompt(ask("q", prefill="é")).healed == ""
    assert Template(TOKENIZER, 99).prompt(ask("q", prefill="a:")).healed == ""
    assert Template(tiny.tokenizer(), 99, heal=True).prompt(ask("q", prefill="a:")).healed == ""


def test_only_a_model_whose_replies_change_is_kept_apart_from_the_first_release():
    smollm2 = transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    assert Template(smollm2, 99, heal=True).facts == {}
    assert TEMPLATE.facts == {"prompting": "2"}
