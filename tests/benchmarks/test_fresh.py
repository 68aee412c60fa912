"""Each answer is checked by a solver that sees only the text of the problem."""

import re
from collections import Counter

import pytest

from harness import Solution, UsageError, digest
from harness.benchmarks.fresh import VERSION, Fresh, short
from harness.benchmarks.fresh.items import Item, vocabulary


def solve_arithmetic(question):
    expression = re.fullmatch(r"What is ([-+*() \d]+)\?", question)[1]
    return str(eval(expression)), len(re.findall(r"\d+", expression))


def solve_boolean_expressions(question):
    expression = question.partition("? ")[2]
    return str(eval(expression)), len(re.findall("True|False", expression))


def solve_word_sorting(question):
    words = question.partition(": ")[2].split()
    return " ".join(sorted(words)), len(set(words))


def solve_object_counting(question):
    owned, category = re.fullmatch(r"I own (.*)\. How many (.*) do I own\?", question).groups()
    numbers = {"a": 1, "an": 1, "two": 2, "three": 3, "four": 4, "five": 5}
    members = vocabulary("categories")[category].split()
    things = [phrase.split() for phrase in re.split(", | and ", owned)]
    return str(sum(numbers[number] for number, noun in things if noun.removesuffix("s") in members)), len(things)


def solve_shuffled_objects(question):
    swaps = re.findall(r"(\w+) swaps with (\w+)", question)
    person = re.search(r"What does (\w+) have", question)[1]
    for first, second in reversed(swaps):
        person = {first: second, second: first}.get(person, person)
    thing = re.search(rf"{person} has the (\w+)", question)[1]
    return re.search(rf"^(\(.\)) {thing}$", question, re.MULTILINE)[1], len(swaps)


def solve_navigation(question):
    rotations = {"": 1, "forward": 1, "left": 1j, "backward": -1, "around": -1, "right": -1j}
    place, facing = 0, 1
    for turn, steps, direction in re.findall(r"Turn (\w+)|Take (\d) steps? ?(\w*)", question):
        facing *= rotations[turn]
        place += int(steps or 0) * facing * rotations[direction]
    return "No" if place else "Yes", question.count("Take")


def solve_needles(problem):
    passwords = dict(re.findall(r"Locker (\d+) .* (\w+)\.", problem.context))
    assert len(passwords) == len(problem.context.splitlines())
    return " ".join(passwords[locker] for locker in re.findall(r"\d+", problem.statement))


def solve_totals(problem):
    received, shipped = (re.findall(rf"{verb} (\d+)", problem.context) for verb in ("received", "shipped"))
    assert len(received) + len(shipped) == len(problem.context.splitlines())
    return str(sum(map(int, received)) - sum(map(int, shipped)))


def opinion_words(review):
    return re.findall(rf"\b({'|'.join(vocabulary('praise') + vocabulary('blame'))})\b", review)


def is_pleased(review):
    """The opinion that follows a disowning phrase is not the writer's."""
    disowning = "expected|my old|neighbor|at first|far from|a lie|rival|those who say|wrote(?!.*was right)"
    rejected = opinion_words(review[re.search(disowning, review, re.IGNORECASE).end() :])[0]
    return rejected in vocabulary("blame")


def solve_judgements(problem):
    return str(sum(map(is_pleased, problem.context.splitlines())))


SHORT = {
    "arithmetic": solve_arithmetic,
    "boolean_expressions": solve_boolean_expressions,
    "word_sorting": solve_word_sorting,
    "object_counting": solve_object_counting,
    "shuffled_objects": solve_shuffled_objects,
    "navigation": solve_navigation,
}
LONG = {"needles": solve_needles, "totals": solve_totals, "judgements": solve_judgements}


def sample(task, count, **options):
    fresh = Fresh(count=count, **options)
    return [(fresh.problem(name), fresh.reference(name)) for name in fresh.load().tasks[task]]


@pytest.mark.parametrize("size", [3, 4, 6, 17, 50])
@pytest.mark.parametrize("task", SHORT)
def test_short_problems_have_the_right_answer_and_size(task, size):
    for problem, answer in sample(task, 100, size=size):
        assert SHORT[task](problem.statement) == (answer, size)


@pytest.mark.parametrize(("length", "count"), [(1_000, 20), (1_000_000, 1)])
@pytest.mark.parametrize("task", LONG)
def test_long_problems_have_the_right_answer_and_no_exemplars(task, length, count):
    for problem, answer in sample(task, count, length=length):
        assert LONG[task](problem) == answer
        assert 1.5 * length < len(problem.context) < 5 * length
        assert not problem.exemplars


@pytest.mark.slow
@pytest.mark.parametrize("length", [1_000, 100_000])
@pytest.mark.parametrize("task", LONG)
def test_length_is_in_smollm2_tokens(task, length):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    context = Fresh(length=length).problem(f"{task}/0").context
    assert len(tokenizer.encode(context)) == pytest.approx(length, rel=0.05)


@pytest.mark.parametrize("task", SHORT)
def test_exemplars_are_right_and_end_with_their_answer(task):
    exemplars = Fresh().problem(f"{task}/0").exemplars
    assert len(exemplars) == 3
    for exemplar in exemplars:
        assert SHORT[task](exemplar.question)[0] == exemplar.answer
        assert exemplar.reasoning.startswith("Let's think step by step.")
        assert exemplar.reasoning.endswith(f"So the answer is {exemplar.answer}.")


def test_a_problem_equal_to_an_exemplar_is_drawn_again(monkeypatch):
    shown = Fresh().problem("arithmetic/0").exemplars[0]
    draws = iter([Item(shown.question, shown.answer), Item("What is 1 + 1?", "2")])
    monkeypatch.setitem(short.TASKS, "arithmetic", (lambda *_: next(draws), 1))
    assert Fresh().problem("arithmetic/0").statement == "What is 1 + 1?"


@pytest.mark.parametrize(("task", "outcomes"), [("boolean_expressions", 2), ("navigation", 2), ("shuffled_objects", 5)])
def test_answers_are_balanced_but_do_not_follow_the_id(task, outcomes):
    answers = [answer for _, answer in sample(task, 250)]
    assert list(Counter(answers).values()) == [250 // outcomes] * outcomes
    assert len(set(answers[::outcomes])) == outcomes


@pytest.mark.parametrize(
    ("task", "feature"),
    [
        ("boolean_expressions", lambda question: question.count(" or ") > question.count(" and ")),
        ("boolean_expressions", lambda question: question.count("True") > question.count("False")),
        ("boolean_expressions", lambda question: question.count("not") % 2),
        ("navigation", lambda question: sum(map(int, re.findall(r"\d", question))) % 2),
        ("navigation", lambda question: question.count("left") == question.count("right")),
        ("navigation", lambda question: "Never" in question),
    ],
)
def test_surface_features_do_not_predict_the_answer(task, feature):
    hits = sum(
        bool(feature(problem.statement)) == (answer in ("True", "Yes")) for problem, answer in sample(task, 1000)
    )
    assert 440 < hits < 560


def test_words_are_never_already_in_order():
    assert not any(problem.statement.endswith(answer) for problem, answer in sample("word_sorting", 100, size=3))


def test_keywords_and_their_order_do_not_settle_a_review():
    reviews = Fresh(length=50_000).problem("judgements/0").context.splitlines()
    praised = [[word in vocabulary("praise") for word in opinion_words(review)] for review in reviews]
    assert all(sorted(pair) == [False, True] for pair in praised)
    last_word_is_right = sum(pair[-1] == is_pleased(review) for pair, review in zip(praised, reviews, strict=True))
    assert last_word_is_right / len(reviews) == pytest.approx(0.5, abs=0.05)


def test_count_only_adds_problems():
    assert sample("navigation", 20)[:7] == sample("navigation", 7)
    assert Fresh(count=7).load().identity == Fresh().load().identity
    assert Fresh(count=7).load().digest == Fresh().load().digest


@pytest.mark.parametrize(
    ("option", "value", "name"),
    [("seed", 1, "arithmetic/0"), ("size", 7, "arithmetic/0"), ("length", 2000, "totals/0")],
)
def test_options_that_change_problems_change_the_identity(option, value, name):
    other = Fresh(**{option: value})
    assert other.problem(name) != Fresh().problem(name)
    assert other.load().identity != Fresh().load().identity


def test_generators_do_not_change_without_their_version():
    problems = [(p.statement, p.context, answer) for task in SHORT | LONG for p, answer in sample(task, 10)]
    assert (VERSION, digest(problems)[:12]) == (1, "1c211c315009")


def test_long_tasks_run_only_when_named():
    catalog = Fresh().load()
    assert catalog.default_tasks == tuple(SHORT)
    assert list(catalog.tasks) == [*SHORT, *LONG]


@pytest.mark.parametrize(
    ("option", "value"), [("size", 2), ("size", 51), ("length", 999), ("length", 10**9), ("count", 0), ("count", 10**9)]
)
def test_options_out_of_range_are_refused(option, value):
    with pytest.raises(UsageError, match=f"bench.{option}={value} is out of range"):
        Fresh(**{option: value})


@pytest.mark.parametrize("task", SHORT | LONG)
async def test_only_the_right_answer_passes(task):
    (problem, answer), *others = sample(task, 5)
    wrong = next(other for _, other in others if other != answer)

    async def status(solution):
        return (await Fresh().grade(problem, solution, None)).status

    assert await status(Solution(answer)) == "correct"
    assert await status(Solution(answer, form="value")) == "correct"
    assert await status(Solution(f"Let me see. So the answer is {answer}.")) == "correct"
    assert await status(Solution(f"Let me see. So the answer is {wrong}.")) == "wrong"
