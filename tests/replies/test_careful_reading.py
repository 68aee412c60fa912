"""Replies in which the last number, letter or stated answer is not the answer."""

import json

import pytest

from harness import Problem, Solution
from harness.replies import grade_answer, read_answer

from .test_answers import problem, read

MILK = "A farm has 12 cows and 4 goats. It sells 5 jugs a day at $3 each. How much does it earn in 2 days?"
WALK = "Sam walks 3 laps of 150 meters on each of 4 days. How many meters does he walk?"
BAKING = "A loaf takes 40 minutes and 5 cups of flour. How many hours do 3 loaves take?"


@pytest.mark.parametrize(
    "reply",
    [
        "**Answer:** The farm earns $30 from its 10 jugs.",
        "Answer: Selling 10 jugs, it earns 30 dollars.",
        "It earns 30 at $3 each.",
        r'{"answer": "\frac{60}{2}", "reasoning": "The answer is \(5 \times 3\) = 15 a day."}',
        "It earns 30 for the 10 jugs.",
        "So it earns $30 by selling 10 jugs at $3 each.",
        "So the farm earns $30 ($15 a day).",
        "So the farm earns $30 (5 * 2 = 10 jugs).",
        "It earns $30 instead of $15.",
        "Since 1 day brings $15, 2 days bring $30.",
        "Since 5 * 3 = 15, it earns $30.",
        "It earns $30, since 5 * 3 = 15.",
        "Each day brings 5 * 3 = $15, making $30.",
        "10 * 3 = $30 in total for the 10 jugs.",
        "Dividing by 2 gives 30 = x.",
        "60 divided by 2 is 30.",
        "It earns $30. That is its income for 2 days.",
        "It earns $30. So this is the total for two days.",
        "1. It sells 10 jugs.\n2. They bring $30.\n3. That is its income.",
        "1. It sells 10 jugs. 2. They bring $30. 6. That is its income.",
        "It earns $30 after selling a batch of 10.",
        "It earns $30, compared to $15 in a day.",
        "It earns $30, which is $15 more than in a day.",
        "It earns $30. This includes $15 from Monday.",
        "The answer is found by adding $15 and $15. That makes $30.",
        "#### 30 dollars\n\nThat took 7 steps.",
        "#### $30.00 in all.\nThat took 7 steps.",
        "#### **30**\nThat took 7 steps.",
        "#### 30 (10 jugs)\nThat took 7 steps.",
        "It sells 10. #### 30\nThat took 7 steps.",
        "#### 1. count the jugs\nThey bring $30.",
        "It earns $30.\n\nCheck: 30 / 3 = 10",
        "It earns $30. Let's verify: 30 / 3 = 10 jugs. And 10 / 2 = 5 a day.",
        "It earns $30. To double-check, 15 + 15 = 30, and 30 / 3 = 10.",
        "It earns $30.\n\n**Verification:**\n- 30 / 3 = 10\n- So 10 / 5 = 2, as expected.",
        "It earns $30.\n30 / 15 = 2 ✓",
        "It earns $30.\nIndeed 30 / 6 = 5, which matches the problem.",
        "It earns $15. Let me check: I forgot the second day, so 15 * 2 = 30.",
        "It sells 10 jugs. Let me check that. 5 * 2 = 10. Therefore it earns $30.",
        "It sells 10 jugs. We can check this by adding 5 and 5. It earns 10 * 3 = $30.",
        "First we check how many it sells: 10. It earns $30.",
        "The answer is 15. Wait, that is only one day. It earns $30.",
        "The answer is 15. Actually, it earns $30.",
        "The answer is 15, no wait, 30.",
        "\\boxed{15}\n\nOops, I made a mistake: 15 * 2 = 30.",
        "The answer is 15. Hmm, that's not right. Two days bring $30.",
        "The answer is 15. Correction: 30",
        "The answer is 30. Wait, let me check. 5 * 2 = 10 jugs. Yes, that is right.",
        "The answer is 30. Wait, does it sell 10 jugs? Yes.",
        "The answer is 30. Hmm, let me verify: 30 / 3 = 10.",
        "The answer is 30. Wait, did I make a mistake? No, 30 / 3 = 10, so that is correct.",
        "The answer is 30. Actually, it could earn $45 if it opened on Sunday.",
        "The answer is 15. But that ignores a day. It earns $30.",
        "It earns $30. This checks out, since 30 / 6 = 5.",
        "<think>15</think>The answer is 30.</think>Anything else?",
        "The answer is 30. Buyers wait 10 minutes.",
        "The answer is 30. Actually that was easy.",
        "Answer: 30\n\nThe count I used was $\\boxed{n = 10}$.",
        "It sells \\boxed{10} jugs and earns \\boxed{30}.",
        "\\boxed{10} \\times 3 = \\boxed{30}",
        "\\boxed{30}, or \\boxed{30.0}",
        "**Answer:**\nIt sells 10 jugs.\n\\boxed{10 \\times 3 = 30}",
        "It earns <|begin_of_box|>30<|end_of_box|>, and 45 in 3 days.",
    ],
)
def test_the_answer_is_told_from_its_circumstances_checks_and_drafts(reply):
    assert read("number", reply, MILK) == "30"


@pytest.mark.parametrize(
    ("question", "reply", "number"),
    [
        (WALK, "Sam walks 1,800 meters (1.8 km).", "1800"),
        (WALK, "Sam walks 1.8 km (1,800 meters).", "1800"),
        (WALK, "Sam walks 1800 meters, or 1.8 kilometers.", "1800"),
        (WALK, "Sam walks 1800 meters, which is 12 laps.", "1800"),
        (WALK, "Sam does 12 laps for 1800 meters.", "1800"),
        (BAKING, "They take 3 * 40 = 120 minutes, or 2 hours.", "2"),
        (BAKING, "They take 120 / 60 = 2 hours, which is 120 minutes.", "2"),
        (BAKING, "The answer is 120 minutes or 2 hours.", "2"),
        (BAKING, "It takes 2 hours and uses 15 cups.", "2"),
        ("He has 17 pens, 4 to a box. How many boxes?", "17 / 4 = 4.25, meaning he needs 5 boxes.", "5"),
        ("He has 4 of 9 boxes. How many more boxes?", "He needs 5 more boxes to reach the 9 boxes.", "5"),
        (BAKING, "So it takes two hours for the 3 loaves.", "2"),
        ("How long is it?", "It is 100 + 30 = 130 minutes, or 2 hours and 10 minutes.", "130"),
        ("How many more points?", "He needs 21 points to reach 101 points.", "21"),
        ("How many more has he than Ann?", "With 9, he has 4 more than Ann.", "4"),
        ("What percentage is 3 of 5?", "3 / 5 = 0.6 or 60%.", "60"),
        ("When must she start, to end at 5:00 pm?", "The answer is 3:00 PM.", "3"),
        ("When must she start, to end at 5:00 pm?", "She must start at 3:00 p.m. to end at 5:00 p.m.", "3"),
        ("It takes 2 hours. What time must she start?", "She starts at 2:00 pm, 3 hours before dinner.", "2"),
        ("When must she start?", "The answer is 3:30 pm.", None),
    ],
)
def test_the_unit_that_the_question_asks_for_decides(question, reply, number):
    assert read("number", reply, question) == number


@pytest.mark.parametrize(
    "reply",
    [
        "It is among \\boxed{15}, \\boxed{45}, \\boxed{30}.",
        "$\\boxed{15}$, $\\boxed{45}$ and $\\boxed{30}$",
        "Candidates:\n- \\boxed{15}\n- \\boxed{30}",
        "Candidates:\n1. \\boxed{15}\n2. \\boxed{30}",
        "\\boxed{15} \\boxed{30}",
        "\\boxed{15}; \\boxed{30}",
        "\\boxed{\\frac{45}{3}} dollars, or possibly \\boxed{30}",
        "It is \\boxed{15}, but it could also be \\boxed{30}.",
        "\\boxed{15} if it shuts early, \\boxed{30} otherwise",
        "<answer>15</answer> <answer>30</answer>",
        "It earns $30 in all or $15 in all.",
        "It earns $30 in all, or perhaps $45.",
        "It earns $30 (or $45).",
        "It earns $30 (maybe $45).",
        "It earns 30 dollars or 45 cents.",
        "It earns 10 * 3 = 30, or 45.",
        "It earns $30 if it is open on both days, or $15 if not.",
        "#### 30 or 45",
        "The answer is 30. Wait, that is wrong.",
        "The answer is 15. Actually, it is 30 or 45.",
        '{"reasoning": "It earns $30.", "answer": "30 or 45"}',
        '{"reasoning": "It earns $30.", "answer": [30, 45]}',
        '{"reasoning": "It earns $30.", "answer": "unknown"}',
    ],
)
def test_several_answers_or_a_withdrawn_one_are_none(reply):
    assert read("number", reply, MILK) is None


@pytest.mark.parametrize("answer", [30, 30.0, "30", "$30.00", "30 dollars (10 jugs)", "It earns $30 from 10 jugs."])
@pytest.mark.parametrize("frame", ["{}", "```json\n{}\n```", "Here it is:\n{}\nThat took 7 steps."])
def test_the_answer_field_of_json_decides_wherever_it_stands(answer, frame):
    reasoning = {"reasoning": 'One day\'s "answer" is 15, so the answer is \\boxed{15}.\nTwice that.'}
    for fields in (reasoning | {"answer": answer}, {"answer": answer} | reasoning):
        assert read("number", frame.format(json.dumps(fields)), MILK) == "30"


def test_json_without_an_answer_is_read_as_its_reasoning():
    assert read("number", json.dumps({"reasoning": "It sells 10.\nIt earns\n30\nCheck: 30 / 3 = 10"}), MILK) == "30"


@pytest.mark.parametrize(
    "reply",
    [
        "Answer: the handle rules out (A), leaving (C).",
        "Answer: it isn't (A) or (B), so (C).",
        "Answer: not (A), (B) or (D), but (C).",
        "Answer: not (A) but (C)",
        "Answer: since (A) is the pen, it must be (C).",
        "Answer: (A) is the pen's colour, so the mug is (C).",
        "Answer: (A) doesn't fit; (C) does.",
        "Answer: excluding A and B leaves C.",
        "Answer: rather than (A), I pick (C).",
        "Answer: It can't be (A). Nor is it (B). That leaves (C).",
        "Answer: (C), so (A) is out.",
        "Answer: (C), which rules out (A).",
        "Answer: (C) is the one that is not red.",
        "Answer: (A) has the wrong shade, (C) is right.",
        "Answer: With (A) ruled out, (C).",
        "Answer: the lid rules out (A), so it is blue.",
        "It cannot be (A), so it is (C).",
        "The answer is (A). Wait, that is the pen. The mug is (C).",
        "Answer: C\n\nI used $\\boxed{A = 3}$.",
        "Answer: (C)\n\nThe odds were $\\boxed{P(B) = 1}$.",
        "The answer is (C), as the pen is not blue.\n\nI used $\\boxed{D + 1}$ and $\\boxed{\\Delta A}$.",
        "\\boxed{\\text{Answer} = C}",
        '{"answer": "C", "reasoning": "At first the answer is (A)."}',
    ],
)
def test_a_rejected_option_or_a_variable_is_not_the_pick(reply):
    assert read("choice", reply) == "(C)"


@pytest.mark.parametrize(
    "reply",
    [
        "Answer: not (A), so (B) or (C).",
        "Answer: the handle excludes (C).",
        "Answer: (C) is wrong.",
        "Answer: anything but (C).",
        "The answer is (C), or it could be (A).",
        "Answer: neither (A), (B), nor (C).",
        "Answer: not (A), (B), (C).",
        "Answer: (C), but maybe (A).",
        "\\boxed{A}, \\boxed{C}",
    ],
)
def test_rejecting_options_picks_none(reply):
    assert read("choice", reply) is None


@pytest.mark.parametrize(
    ("verdict", "truth"),
    [
        ("plausible but improbable.", None),
        ("Plausible, though not very likely.", None),
        ("unlikely, but plausible.", None),
        ("plausible (but highly unlikely).", None),
        ("Yes, but probably not.", None),
        ("Yes. But maybe no.", None),
        ("No, although it is possible.", None),
        ("true, but I'm not sure.", None),
        ("valid, though its conclusion is false.", "Yes"),
        ("Yes, but not on purpose.", "Yes"),
        ("plausible, but rare.", "Yes"),
        ("implausible, or very unlikely.", "No"),
        ("yes. Wait, I misread it. It is implausible.", "No"),
    ],
)
def test_a_verdict_that_is_taken_back_is_none(verdict, truth):
    assert read("boolean", f"The answer is: {verdict}") == truth


@pytest.mark.parametrize(
    "words",
    [
        "\nant\nbee\ncow\n\nDone.",
        "\n\nAnt\nBee\nCow",
        "\n```\nant\nbee\ncow\n```",
        "\nant,\nbee,\ncow.",
        "[ant, bee, cow].",
        "(ant bee cow)",
        "\n- ant bee cow",
        "\n1. ant, bee, cow",
        "ant, bee, and cow.",
        '"ant", "bee" and "cow".',
        "**ant**, **bee** and **cow**",
        "$\\text{ant}, \\text{bee}, \\text{cow}$.",
        "$\\{ant,\\ bee,\\ cow\\}$",
        "$\\boxed{[\\text{ant}, \\text{bee}, \\text{cow}]}$",
        "\\(\\text{ant}\\,\\text{bee}\\,\\text{cow}\\)",
        "$ant~bee~cow$",
        "<|begin_of_box|>ant bee cow<|end_of_box|>.",
    ],
)
def test_a_stated_list_is_right_in_any_layout_but_only_in_its_order(words):
    asked, reply = problem("text", "Sort: cow ant bee"), Solution(f"So the answer is: {words}")
    assert [grade_answer(asked, reply, each).status for each in ("ant bee cow", "ant cow bee")] == ["correct", "wrong"]


@pytest.mark.parametrize(
    ("brackets", "status"),
    [
        ("] >", "correct"),
        ("< ( ) [ ] >", "correct"),
        ("`<()[]>`", "correct"),
        ("< [ ] >", "wrong"),
        ("< ( ) [", "wrong"),
    ],
)
def test_a_completion_may_repeat_the_brackets_that_it_completes(brackets, status):
    asked = Problem("1", "task", "question", "Complete it. Input: < ( ) [", answer_format="text")
    reply = Solution(f"The answer is {brackets}.")
    assert grade_answer(asked, reply, "] >").status == grade_answer(asked, reply, "< ( ) [ ] >").status == status
    assert (read_answer(asked, reply) == "] >") == (status == "correct")
