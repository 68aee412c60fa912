from dataclasses import replace

import pytest

from harness import Exemplar, Problem, UsageError
from harness.benchmarks.fresh import Fresh
from harness.methods.exemplars import ProgramExemplar, program_examples, worked_examples

BARE = Problem("0", "mine", "question", "What is it?")
COUNTING = Fresh().problem("object_counting/0")


def questions(examples):
    return [example.question for example in examples]


@pytest.mark.parametrize("examples", [worked_examples, program_examples])
class TestShots:
    @pytest.mark.parametrize("shots", [0, 1, 3, None])
    def test_take_the_first_examples(self, examples, shots):
        assert questions(examples(COUNTING, shots)) == questions(COUNTING.exemplars[:shots])

    @pytest.mark.parametrize("shots", [-1, 4])
    def test_out_of_range_are_refused(self, examples, shots):
        with pytest.raises(UsageError, match="from 0 to 3"):
            examples(COUNTING, shots)


def test_a_task_without_examples_gets_the_same_general_questions_in_both_forms():
    worked = worked_examples(BARE, None)
    assert len(worked) == 3
    assert questions(worked) == questions(program_examples(BARE, None))
    assert all(example.reasoning.endswith(f"So the answer is {example.answer}.") for example in worked)


@pytest.mark.parametrize("family", ["mine", "general", "../../conf/bench/fresh"])
def test_a_task_with_examples_but_no_programs_gets_the_general_programs(family):
    own = (Exemplar("One?", "1"),)
    problem = replace(BARE, family=family, library={family: own})
    assert worked_examples(problem, None) == own
    assert program_examples(problem, None) == program_examples(BARE, None)


def test_cross_task_examples_come_from_different_other_families():
    family_of = {example.question: name for name, examples in COUNTING.library.items() for example in examples}
    families = [family_of[question] for question in questions(program_examples(COUNTING, 5, cross_task=True))]
    assert sorted(families) == sorted(set(COUNTING.library) - {COUNTING.family})


def test_cross_task_examples_are_fixed_by_seed_and_family():
    drawn = program_examples(COUNTING, None, cross_task=True)
    assert len(drawn) == 3
    assert drawn == program_examples(Fresh().problem("object_counting/7"), 4, cross_task=True)[:3]
    assert drawn != program_examples(COUNTING, None, cross_task=True, seed=1)


def test_cross_task_uses_the_general_set_when_families_are_too_few():
    two = {name: COUNTING.library[name] for name in ("fresh/object_counting", "fresh/arithmetic")}
    assert program_examples(replace(COUNTING, library=two), 3, cross_task=True) == program_examples(BARE, 3)


def test_cross_task_refuses_more_shots_than_families():
    with pytest.raises(UsageError, match="from 0 to 5"):
        program_examples(COUNTING, 6, cross_task=True)


def test_inlining_writes_values_in_and_gives_loops_a_table():
    program = """\
towns = ["Köln", "Oslo"]
limit = size_of("big", ret_type=int)
for town in towns:
    size = size_of_town(town, ret_type=int)
    land = country_of(town, ret_type=str)
answer = greeting_in(land, ret_type=str)"""
    inlined = """\
towns = ["Köln", "Oslo"]
limit = 9
size_of_town = {"Köln": 11, "Oslo": 7}
country_of = {"Köln": "Germany", "Oslo": "Norway"}
for town in towns:
    size = size_of_town[town]
    land = country_of[town]
answer = "hei\""""
    assert ProgramExemplar("?", program, (9, 11, "Germany", 7, "Norway", "hei"), "hei").inlined == inlined
