"""Whole attempts on SmolLM2-135M in float32, against a plain loop that is given the recorded signals."""

from dataclasses import replace

import pytest
import transformers

from harness import Problem
from harness.checking import parse_cases
from harness.methods.egcfg.templates import plain_request
from harness.models.local import LocalModel
from harness.solving import solve
from tests.methods.egcfg.coder import one_attempt
from tests.models.local import reference

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOKENS = 8
METHOD = one_attempt(temperatures=(0.75,), candidates=1, max_tokens=TOKENS, prose=False)
PROBLEM = Problem(
    "1", "t", "function", "Add up a list.", entry_point="total", visible_tests=parse_cases("assert total([4, 5]) == 9")
)


@pytest.fixture(scope="module")
async def engine():
    model = LocalModel(NAME, device="cpu", dtype="float32", cache_gib=0.2)
    await model.start()
    yield model
    await model.close()


@pytest.fixture(scope="module")
def plain_loop():
    model = transformers.AutoModelForCausalLM.from_pretrained(NAME, dtype="float32")
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    (message,) = plain_request(PROBLEM, "long", METHOD).messages

    def prompt(content, opening):
        turns = [{"role": "user", "content": content}]
        return tokenizer.encode(
            tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True) + opening
        )

    def decode(opening, signals, gamma):
        tokens, text, changed, line = [], "", 0, 0
        while len(tokens) < TOKENS and "```" not in text and tokenizer.eos_token_id not in tokens:
            signal = signals[line] if gamma else ""
            guided = prompt(f"{message.content}\n{signal}", opening) + tokens if signal else None
            scores, favourite = reference.scores(model, prompt(message.content, opening) + tokens, guided, gamma)
            tokens.append(int(scores.argmax()))
            changed += tokens[-1] != favourite
            line += "\n" in tokenizer.decode(tokens[-1:])
            text = tokenizer.decode(tokens, skip_special_tokens=True)
        return opening + text.partition("```")[0], changed

    return decode


@pytest.mark.parametrize("gamma", [0, 0.5, 1, 3])
async def test_an_attempt_equals_the_plain_loop(engine, plain_loop, sandbox, gamma):
    attempt = (await solve(replace(METHOD, gammas=(gamma,)), PROBLEM, engine, sandbox)).best
    signals = [line["signal"] for line in attempt.trace["lines"]]
    text, changed = plain_loop(attempt.trace["preamble"] or "```python\n", signals, gamma)
    assert attempt.solution.text == text
    assert attempt.tags.get("changed_tokens") == (None if gamma == 1 else changed)
    if gamma:
        assert "It entered total" in signals[-1]
    if gamma in (0.5, 1):  # at 3 this model spends its few tokens on the signature
        assert len(signals) > 1
