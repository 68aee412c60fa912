import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import Problem, Solution
from harness.replies import format_of, grade_answer, options_of, read_answer, same_answer

SHOPPING = "Ann buys 3 pens a day for 2 days. What does she pay?"
COLOURS = "Which colour is the mug?\nOptions:\n(A) red\n(B) light blue\n(C) blue\n(D) three"
SORTING = "Sort these words: List: pear because apple is"


def problem(answer_format, statement=""):
    statement = statement or {"number": SHOPPING, "choice": COLOURS, "text": SORTING}.get(answer_format, "Is it so?")
    return Problem("1", "task", "question", statement, answer_format=answer_format)


def read(answer_format, reply, statement="", **solution):
    return read_answer(problem(answer_format, statement), Solution(reply, **solution))


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("The bill comes to $31.00.", "31"),
        ("She earns $12,500.", "12500"),
        ("So the answer is 18. That took 4 steps.", "18"),
        ("**Final Answer:** €1,250.50", "1250.5"),
        ("### Final answer\n\n**42** pens", "42"),
        ("6 * 7 = 42\n#### 42", "42"),
        ("#### 1. Count\nShe pays 9 dollars.", "9"),
        (r"Thus $\boxed{\$12{,}500}$ after 7 days", "12500"),
        (r"\[ \boxed{\frac{3}{4}} \]", "0.75"),
        (r"\boxed{-\dfrac{1}{2}}", "-0.5"),
        (r"The answer is \(\boxed{18 \text{ cm}^2}\).", "18"),
        ("<answer> 7 </answer> and 8 is not", "7"),
        ('{"reasoning": "3 * 2", "answer": 6}', "6"),
        ("The answer is 1 1/2 cups.", "1.5"),
        ("The answer is 2½", "2.5"),
        ("The answer is -$5.", "-5"),
        ("The answer is $-5.", "-5"),
        ("The answer is −5", "-5"),
        ("The answer is negative five.", "-5"),
        ("The answer is one hundred and twenty-three.", "123"),
        ("Seven.", "7"),
        ("The answer is 18, 9 for each day.", "18"),
        ("She pays 18.\n\nExplanation: 6 pens at 3 each.", "18"),
        ("To find the answer: multiply 6 by 3.\nThat gives 18.", "18"),
        ("17\nWait, it is 18.", "18"),
        ("A flute and 2 drums. In total I have four instruments.", "4"),
        ("She pays 12. Hope this one helps!", "12"),
        ("The answer is 1.5 million.", "1500000"),
        ("The answer is 12 500", "12500"),
        ("The answer is 2.5e3", "2500"),
        ("The answer is 25%.", "25"),
        ("The answer is 45km.", "45"),
        ("The answer is 9 * 2 = 18.", "18"),
        ("The answer is 18 (9 * 2).", "18"),
        ("The answer is 18, because 20 - 2 = 18 and 4 are left.", "18"),
        ("The answer is 18 dollars for 6 pens.", "18"),
        ("The answer is 1/2 or 0.5.", "0.5"),
        ("She pays $18 in 2 days.", "18"),
        ("She pays **$18** for the 6 pens.", "18"),
        ("So 10-4=6 pens for 5 people", "6"),
        ("The answer is 5. Wait, I misread. The answer is 6.", "6"),
        ("The answer is 6. If the answer is 7, she overpays.", "6"),
        ("The answer is 6. I hope the answer is helpful.", "6"),
        ("A: She has 16 and eats 3.\nThat leaves 13.", "13"),
        ("18\n\nShe buys 6 pens at 3 each.", "18"),
        ("The\u00a0answer\u00a0is\u00a0\uff11\uff18, or so 4 people say", "18"),
        ("<think>The answer is 5.</think>She pays 6.", "6"),
        ("It may be 5.\n</think>\n\n6", "6"),
        ("The answer is 6.<|im_end|>The answer is 7.", "6"),
    ],
)
def test_numbers_are_read_however_they_are_written(reply, number):
    assert read("number", reply) == number


def test_a_scale_that_the_question_asks_for_is_not_applied_twice():
    assert read("number", "The answer is 4 million.", "How much is left, in millions?") == "4"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I do not know.",
        "The answer is 18 or 19.",
        "The answer is either 18 or 19.",
        "The answer is between 18 and 20.",
        "The answer is 18-20.",
        "It is 18 or maybe 19.",
        r"\boxed{18} or \boxed{19}",
        "The answer is not 18.",
        "17\n18\n19",
        "The answer is 9 * 2.",
        r"\boxed{2\sqrt{3}}",
        "She has 18. The answer is impossible to tell.",
        "<think>So the answer is 18.",
        "Let me simplify: " + "(8 + 1) = " * 60 + "8",
        "The answer is 1/0.",
    ],
)
def test_hedges_refusals_and_unfinished_work_give_no_number(reply):
    assert read("number", reply) is None


@pytest.mark.parametrize(
    "run_on",
    [
        "\n\nQ: Bob has 7 hats. How many?\nA: The answer is 7.",
        "\n\nQuestion: Bob has 7 hats. How many?\nAnswer: 7",
        "\n\n**Problem 2:** Bob has 7 hats.\nThe answer is 7.",
        "\n\nBob has 7 hats. How many?\nA: The answer is 7.",
    ],
)
@pytest.mark.parametrize("truncated", [False, True])
def test_running_on_into_another_question_is_cut(run_on, truncated):
    assert read("number", "The answer is 18." + run_on, truncated=truncated) == "18"


def test_another_questions_answer_does_not_fill_in_for_a_missing_one():
    assert read("number", "I cannot say.\n\nQ: What is 3 + 4?\nA: The answer is 7.") is None


@pytest.mark.parametrize("heading", ["Question:", "**Question:**", "**Q:**"])
def test_restating_the_question_is_not_running_on(heading):
    assert read("number", f"Let's see.\n{heading} What does she pay?\nThe answer is 6.") == "6"


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("She buys 6 pens and pays 18", "truncated"),
        ("She pays 18. Then", "truncated"),
        ("So the answer is 18", "truncated"),
        ("So the answer is 18.", "truncated"),
        (r"\boxed{18", "truncated"),
        ("Maybe the answer is 18. Wait, let me check again whether", "truncated"),
        ("<think>The answer is 18. Also", "truncated"),
        ("So the answer is 18. So the answer is 18. So the answer is 1", "correct"),
        ("18\nShe buys pens and", "correct"),
    ],
)
def test_a_cut_off_reply_is_credited_only_with_an_answer_that_it_finished_giving(reply, status):
    assert grade_answer(problem("number"), Solution(reply, truncated=True), "18").status == status


@pytest.mark.parametrize(
    "reply",
    [
        "So the answer is (C). ",
        "So the answer is (C)",
        "C",
        " (c)\n",
        "C.",
        "**C**",
        "C) blue",
        "(C) blue\n\nThe mug is not red.",
        "Answer: C",
        "answer: c",
        "The correct option is **(C) blue**.",
        "The answer is option C.",
        "The answer is C because (A) is the pen.",
        "The answer is (C), not (B).",
        "The answer is C. A is the pen.",
        r"$\boxed{\text{(C)}}$",
        "I would choose C.",
        "Option C is correct.",
        "(A) is wrong.\n(B) is wrong.\n(C) is correct.\n(D) is wrong.",
        "So the answer is blue.",
        "The answer is a blue mug.",
        "Blue",
        "The mug is blue.",
        "The pen is red. The cup is green. The hat is pink. Therefore the mug is blue.",
    ],
)
def test_an_option_is_read_by_its_letter_or_its_text(reply):
    assert read("choice", reply) == "(C)"


@pytest.mark.parametrize(
    ("options", "said", "answer"),
    [
        ("The figs are dearest|The pears are dearest|The limes are dearest", "pears", "(B)"),
        ("The figs are dearest|The pears are dearest", "The pears", "(B)"),
        ("grey hat|pale green hat|pink scarf", "pale green", "(B)"),
        ("grey hat|pale green hat|pink scarf", "green", None),
        ("grey hat|pale green hat|pink scarf", "hat", None),
        ("The figs are dearest|The pears are dearest", "dearest", None),
        ("The figs are dearest|The pears are dearest", "fig", None),
        ("not red|not blue", "red", None),
        ("isn't red|isn't blue", "red", None),
        ("no figs|no pears", "figs", None),
        ("less than 5|less than 9", "5", None),
        ("%|a share", "?", None),
        ("True Grit|None of these", "True", None),
        ("True Grit|None of these", "None", None),
    ],
)
def test_an_option_is_named_by_the_words_that_set_it_apart(options, said, answer):
    listed = "".join(f"\n({letter}) {text}" for letter, text in zip("ABC", options.split("|"), strict=False))
    for reply, form in ((said, {"form": "value"}), (said, {}), (f"So the answer is {said}.", {})):
        assert read("choice", reply, f"Which?\nOptions:{listed}", **form) == answer


def test_the_longer_option_wins_over_one_that_it_contains():
    assert read("choice", "The answer is a light blue one.") == "(B)"


@pytest.mark.parametrize(
    "reply",
    [
        "The answer is (A) or (C).",
        "The answer is (A) and (C).",
        "The answer is A, C",
        "The answer is A/C",
        "The answer is red or blue.",
        "It is either (A) or (C).",
        "The answer is not (C).",
        "It is not blue.",
        "(C) looks close. So the answer is (None of the above).",
        "(A) red\n(B) light blue\n(C) blue",
        "A mug is a cup, I think.",
    ],
)
def test_naming_several_options_or_none_is_no_answer(reply):
    assert read("choice", reply) is None


@pytest.mark.parametrize(
    "question",
    ["Pick:\nA. red\nB. blue", "Pick:\na) red\nb) blue\nAnswer:", "Pick: (A) red (B) blue"],
)
def test_options_are_found_in_any_usual_layout(question):
    assert options_of(question) == {"A": "red", "B": "blue"}


@pytest.mark.parametrize(
    ("reply", "truth"),
    [
        ("Yes", "Yes"),
        ("So the answer is no.", "No"),
        ("**True**", "Yes"),
        ("No, it is true that he lies.", "No"),
        ("Yes. There is no doubt about it.", "Yes"),
        ("The argument is not deductively valid.", "No"),
        ("So the sentence is implausible.", "No"),
        ("not True and True evaluates to False", "No"),
        ("So not False is True.", "Yes"),
        (r"\boxed{\text{invalid}}", "No"),
        ("The answer is yes or no.", None),
        ("Yes/No", None),
        ("There is no way to tell.", None),
        ("I wonder whether it is true.", None),
    ],
)
def test_yes_and_no_are_read_in_any_of_their_words(reply, truth):
    assert read("boolean", reply) == truth


def test_a_verdict_is_given_in_the_words_of_the_question():
    assert read("boolean", "yes", "Is it valid or invalid?") == "valid"
    assert read("boolean", "no", "not True is") == "False"


@pytest.mark.parametrize(
    "reply",
    [
        "apple because is pear",
        "So the answer is apple because is pear.",
        "Answer: Apple, Because, Is, Pear",
        "The sorted list is: apple, because, is, pear.",
        "The answer is ['apple', 'because', 'is', 'pear']",
        "Here are the words:\n\n1. apple\n2. because\n3. is\n4. pear",
        "The answer is:\n- apple\n- because\n- is\n- pear\n\nAnything else?",
        "Sorted:\n```\napple because is pear\n```",
        "apple\nbecause\nis\npear",
    ],
)
def test_a_list_of_words_is_read_in_any_layout(reply):
    assert read("text", reply) == "apple because is pear"


@pytest.mark.parametrize(
    "reply", ["> ] }", ">]}", "So the answer is `> ] }`.", 'Answer: ">", "]", "}"', r"\boxed{> ] \}}"]
)
def test_brackets_are_read_with_or_without_spaces(reply):
    assert read("text", reply, "Close { [ <") == "> ] }"


@pytest.mark.parametrize(
    "reply", ["St. Paul", "The capital of Minnesota is St. Paul.", "St. Paul is the capital.", "It's **St. Paul**!"]
)
def test_words_that_repeat_the_question_are_no_part_of_the_answer(reply):
    asked = problem("text", "What is the capital of Minnesota?")
    assert grade_answer(asked, Solution(reply), "St. Paul").status == "correct"
    assert grade_answer(asked, Solution(reply), "Paul").status == "wrong"


@pytest.mark.parametrize(
    ("answer_format", "value", "answer"),
    [
        ("number", "18.0", "18"),
        ("number", "17.999999999999996", "18"),
        ("number", "[18]", "18"),
        ("number", "(np.float64(18.0),)", "18"),
        ("number", "37/2", "18.5"),
        ("number", "1e-05", "1e-05"),
        ("number", "18 dollars", "18"),
        ("number", "[18, 19]", None),
        ("number", "<function solve at 0x7f18>", None),
        ("number", "2*x + 18", None),
        ("number", "nan", None),
        ("number", "None", None),
        ("boolean", "True", "Yes"),
        ("boolean", "0", "No"),
        ("choice", "(B)", "(B)"),
        ("choice", "['B']", "(B)"),
        ("choice", "red", "(A)"),
        ("choice", "3", "(D)"),
        ("choice", "['(A)', '(B)']", None),
        ("text", "['apple', \"o'neil\"]", "apple o'neil"),
        ("text", "[']', ')']", "] )"),
    ],
)
def test_a_programs_result_is_read_as_the_answer_that_it_stands_for(answer_format, value, answer):
    assert read(answer_format, value, form="value") == answer


@pytest.mark.parametrize(
    ("answer", "reference", "same"),
    [("18.0004", "18", True), ("18.04", "18", False), ("0.3333", "1/3", True), ("0.0005", "0.0001", False)],
)
def test_numbers_are_compared_within_a_thousandth(answer, reference, same):
    assert same_answer(problem("number"), answer, reference) == same


def test_verdicts_tell_a_wrong_answer_from_none():
    statuses = [grade_answer(problem("choice"), Solution(reply), "(C)").status for reply in ("C", "A", "(Z)", "")]
    assert statuses == ["correct", "wrong", "wrong", "no_answer"]


def test_the_format_of_a_reference_follows_from_it_and_its_question():
    pairs = [(COLOURS, "blue"), ("?", "B"), ("?", "$1,200"), ("?", "TRUE"), ("?", "18 apples")]
    assert [format_of(*pair) for pair in pairs] == ["choice", "text", "number", "boolean", "text"]


@given(
    st.integers(-(10**24), 10**24),
    st.sampled_from(["{}", "{:,}", "${:,}.00", "**{:,}**", r"$\boxed{{{}}}$", "{} metres"]),
    st.sampled_from(["{}", "So the answer is {}.", "It took 4 steps.\nAnswer: {}", "<think>7</think>That makes {}."]),
)
def test_any_integer_survives_any_spelling(number, spelling, frame):
    assert read("number", frame.format(spelling.format(number))) == str(number)


PIECES = [
    *"()[]{}$*-/.,:=\n '\"\\",
    "answer is ",
    r"\boxed{",
    "A",
    "(B)",
    " or ",
    "1",
    "0",
    "e9",
    "\u017fix",
    "İ",
    "no",
    "Q:",
]
FORMATS = ["number", "choice", "boolean", "text"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join), st.sampled_from(["reply", "value"]))
@pytest.mark.parametrize("answer_format", FORMATS[:3])
def test_whatever_is_read_is_canonical(answer_format, reply, form):
    answer = read(answer_format, reply, form=form)
    if answer is not None:
        assert read(answer_format, answer, form="value") == answer
        assert same_answer(problem(answer_format), answer, answer)


@pytest.mark.parametrize(
    "piece", ["9", "1,", " ", "\n", "(", "*", r"\boxed{", "the answer is ", "one ", "<think>", "?\n"]
)
@pytest.mark.parametrize("answer_format", FORMATS)
def test_a_huge_repetitive_reply_does_not_hide_the_answer_after_it(answer_format, piece):
    expected = {"number": "18", "choice": "(C)", "boolean": "No", "text": "pear"}[answer_format]
    flood = piece * (100_000 // len(piece))
    assert read(answer_format, flood) != expected
    assert read(answer_format, f"{flood}</think>\nThe answer is {expected}.") == expected
