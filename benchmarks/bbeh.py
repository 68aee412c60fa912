"""BIG-Bench Extra Hard: 4,520 questions in 23 tasks, each a harder successor of one of BBH's."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from harness import AnswerFormat, Catalog, Problem, Sandbox, Solution, Traits, Verdict, digest, replies

from .published import Questions
from .sources import Hub, Row, fingerprint, hub_rows, local_rows

_DIGESTS = {
    "full": "46d56704e90d12013f9075777778d05aac7f6494df8421644a41cf60494d0a03",
    "mini": "bfad1779087a2d7019649493be366900b1fae62420749ab526ccc42140aa9a7f",
}
_TASKS: dict[AnswerFormat, str] = {
    "choice": "boolean_expressions disambiguation_qa geometric_shapes movie_recommendation nycc shuffled_objects",
    "number": "buggy_tables multistep_arithmetic object_counting zebra_puzzles",
    "text": "boardgame_qa causal_understanding dyck_languages hyperbaton linguini object_properties sarc_triples "
    "spatial_reasoning sportqa temporal_sequence time_arithmetic web_of_lies word_sorting",
}
_FORMATS = {task: answer_format for answer_format, tasks in _TASKS.items() for task in tasks.split()}


class BbehProblem(Problem):
    answer_cue = "The answer is:"  # which the published rule looks for


@dataclass
class Bbeh(Questions):
    subset: Literal["full", "mini"] = "full"

    traits = Traits(large_download=True)

    def __post_init__(self) -> None:
        self.traits = replace(self.traits, harmonic_mean=self.subset == "full")

    def load(self) -> Catalog:
        self.problems, self.answers = {}, {}
        tasks, targets_of = defaultdict(list), defaultdict(set)
        for task, rows in sorted(self._rows().items()):
            for index, row in enumerate(rows):
                targets_of[row["input"]].add(row["target"])
                if self.subset == "full" or row["mini"]:
                    tasks[task].append(name := f"{task}/{index}")
                    answer_format = _FORMATS.get(task, "text")
                    self.problems[name] = BbehProblem(
                        name, task, "question", row["input"].strip(), answer_format=answer_format
                    )
                    self.answers[name] = row["target"]
        self._ambiguous = {question.strip() for question, targets in targets_of.items() if len(targets) > 1}
        questions = digest({name: problem.statement for name, problem in self.problems.items()})
        rows_digest, notes = fingerprint([questions, self.answers], _DIGESTS[self.subset])
        return Catalog(dict(tasks), "question", rows_digest, {"questions": questions}, notes)

    def reference(self, problem_id: str) -> str:
        return f"The answer is: {self.answers[problem_id]}"

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        target = self.answers[problem.id]
        published = published_answer(replies.after_reasoning(solution.text))
        is_strict = published_match(published, target)
        verdict = replies.grade_answer(problem, solution, target)
        # A few targets, such as an empty list, are nothing that our readers take for an answer.
        if is_strict and verdict.status != "correct" and not solution.truncated and problem.answer_format == "text":
            verdict = Verdict("correct", published)
        flag = "same question, other target" if problem.statement in self._ambiguous else ""
        return replace(verdict, correct_strict=is_strict, flag=flag)

    def _rows(self) -> dict[str, list[Row]]:
        if self.data_dir is None:
            by_task = defaultdict(list)
            for row in hub_rows(Hub("BBEH/bbeh", split="train"), ("task", "input", "target", "mini")):
                by_task[row["task"].lower().replace(" ", "_")].append(row)
            return by_task
        names = {task: f"tasks/bbeh_{task}" for task in _FORMATS} | {"mini": "mini"}
        files = {
            key: local_rows(self.data_dir, f"bbeh/{name}.json.gz", ("input", "target"), key="examples")
            for key, name in names.items()
        }
        mini = {(row["input"], row["target"]) for row in files.pop("mini")}
        return {
            task: [row | {"mini": (row["input"], row["target"]) in mini} for row in rows]
            for task, rows in files.items()
        }


def published_answer(reply: str) -> str:
    """As BBEH's own script reads a reply."""
    text = re.split(r"The (?:final )?answer is(?::| )", reply)[-1].strip().removesuffix(".")
    text = text[1:-1] if text.startswith("$") and text.endswith("$") else text
    for command in ("boxed{", "text{", "texttt{"):
        text = text[:-1].split(command)[1] if command in text[:-1] and text.endswith("}") else text
    return _folded(text).replace("**", "").partition("\n")[0].removesuffix(".")


def published_match(answer: str, target: str) -> bool:
    target = _folded(target)
    for first, second in ((answer, target), (target, answer)):
        if len(first) == 3 and first[::2] == "()":
            return second in (first, first[1])
    with suppress(ValueError):
        if float(answer) == float(target):
            return True
    is_bracketed = answer == f"[{target}]" or target == f"[{answer}]"
    return is_bracketed or answer.replace("'", "") == target.replace("'", "") or answer == f"{target}?"


def _folded(text: str) -> str:
    return text.strip().lower().replace(", ", ",")
