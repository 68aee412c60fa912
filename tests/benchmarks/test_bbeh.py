from itertools import pairwise

import pytest

from harness import Solution
from harness.benchmarks.bbeh import Bbeh, published_answer, published_match
from harness.methods.prompting import ChainOfThought
from harness.models.scripted import ScriptedModel
from harness.solving import solve
from tests.checking.recorded import grade_all, loaded


@pytest.fixture(scope="module")
def bbeh(data_dir):
    return loaded(Bbeh(data_dir))[0]


@pytest.mark.parametrize(
    ("reply", "target", "agrees"),
    [
        ("So. The answer is: **(B)**.", "(B)", True),
        ("The answer is: b", "(B)", True),
        ("The final answer is $\\boxed{\\text{No}}$.", "no", True),
        ("The answer is: 404", "404.0", True),
        ("The answer is: yes, no\nBecause it is.", "yes,no", True),
        ("The answer is: emma, lily", "[emma, lily]", True),
        ("The answer is: the strangers dog", "the stranger's dog", True),
        ("The answer is: why?", "why", True),
        ("The answer is: why", "why?", False),
        ("So the answer is 4.", "4", False),
        ("The answer is: 4 apples", "4", False),
        ("The answer is: He cried.", "He cried.", False),
    ],
)
def test_the_published_rule(reply, target, agrees):
    assert published_match(published_answer(reply), target) == agrees


async def test_every_reference_passes_and_the_published_rule_fails_those_that_end_in_a_full_stop(bbeh):
    verdicts = await grade_all(bbeh, [(name, bbeh.reference(name)) for name in bbeh.problems], None)
    by_id = dict(zip(bbeh.problems, verdicts, strict=True))
    assert len(by_id) == 4520
    assert not [name for name, verdict in by_id.items() if verdict.status != "correct"]
    failed = [name for name, verdict in by_id.items() if not verdict.correct_strict]
    assert failed == [name for name, target in bbeh.answers.items() if target.endswith(".")]
    assert (len(failed), sum(bool(verdict.flag) for verdict in verdicts)) == (11, 7)


async def test_no_other_target_of_a_task_is_taken_for_the_right_one(bbeh):
    names = list(bbeh.problems)
    pairs = [(name, other) for name, other in pairwise(names) if name[:6] == other[:6]]
    pairs = [(name, other) for name, other in pairs if bbeh.answers[name].lower() != bbeh.answers[other].lower()]
    verdicts = await grade_all(bbeh, [(name, bbeh.reference(other)) for name, other in pairs], None)
    assert not [pair for pair, verdict in zip(pairs, verdicts, strict=True) if verdict.status == "correct"]


async def test_our_reading_accepts_what_the_published_rule_misses(bbeh):
    name = next(name for name in bbeh.problems if name.startswith("zebra"))
    verdict = await bbeh.grade(bbeh.problem(name), Solution(f"So the answer is position {bbeh.answers[name]}."), None)
    assert (verdict.status, verdict.correct_strict) == ("correct", False)


def test_the_mini_set_keeps_the_ids_and_has_no_harmonic_mean(data_dir, bbeh):
    mini, ids = loaded(Bbeh(data_dir, "mini"))
    assert len(ids) == 460
    assert all(mini.problem(name) == bbeh.problem(name) for name in ids)
    assert (bbeh.traits.harmonic_mean, mini.traits.harmonic_mean) == (True, False)


async def test_the_prompt_asks_for_the_words_that_the_published_rule_reads(bbeh):
    model, longest = ScriptedModel(["x"]), max(bbeh.problems.values(), key=lambda problem: len(problem.statement))
    await solve(ChainOfThought(), longest, model, None)
    *shown, asked = (message.content for message in model.requests[0].messages)
    assert ("".join(shown).count("The answer is:"), "So the answer" in "".join(shown)) == (4, False)
    assert longest.statement in asked
