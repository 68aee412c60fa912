"""BIG-Bench Hard: 6,511 questions in 27 files, with the official three-shot prompts."""

import json
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from harness import AnswerFormat, Catalog, Exemplar, Problem, Sandbox, Solution, UsageError, Verdict, digest, replies

from .published import Questions
from .sources import Hub, fingerprint, load_rows, pinned_file

HUB_DATASET = "SaylorTwift/bbh"
_PROMPTS = "suzgunmirac/BIG-Bench-Hard/9ee07bd481fe/cot-prompts"
_PROMPT_CHECKSUMS = Path(__file__).with_name("bbh_prompt_checksums.json")
_ROWS_DIGEST = "04d6e43f91b511685ccae5654ebc966a7f0466f199368a9ab717957a669319f9"
_PROMPTS_DIGEST = "ef27d14d6961e9de2fefd0b57d06828c8b8de275185ad0ca33a1f098bcd23d01"

# The Chain of Code paper's split (arXiv 2312.04474, table A1); the other twelve tasks are NLP.
_ALGORITHMIC = {
    "boolean_expressions",
    "dyck_languages",
    "geometric_shapes",
    "logical_deduction",
    "multistep_arithmetic_two",
    "navigate",
    "object_counting",
    "temporal_sequences",
    "tracking_shuffled_objects",
    "web_of_lies",
    "word_sorting",
}
_FORMATS: dict[str, AnswerFormat] = {
    "boolean_expressions": "boolean",
    "causal_judgement": "boolean",
    "dyck_languages": "text",
    "formal_fallacies": "boolean",
    "multistep_arithmetic_two": "number",
    "navigate": "boolean",
    "object_counting": "number",
    "sports_understanding": "boolean",
    "web_of_lies": "boolean",
    "word_sorting": "text",
}


class Bbh(Questions):
    def load(self) -> Catalog:
        self.problems, self.answers = {}, {}
        checksums: dict[str, str] = json.loads(_PROMPT_CHECKSUMS.read_text(encoding="utf-8"))
        rows = {task: self._rows(task) for task in checksums}
        prompts = {task: self._prompt(task, checksum) for task, checksum in checksums.items()}
        library: dict[str, tuple[Exemplar, ...]] = {}
        for task, prompt in prompts.items():
            family = f"bbh/{_family(task)}"
            instruction, library[family] = _split_prompt(task, prompt)
            for index, (question, target) in enumerate(rows[task]):
                problem = Problem(
                    id=f"{task}/{index}",
                    task=task,
                    kind="question",
                    statement=question,
                    instruction=instruction,
                    answer_format=_FORMATS.get(task, "choice"),
                    family=family,
                    library=library,
                )
                self.problems[problem.id], self.answers[problem.id] = problem, target
        rows_digest, row_notes = fingerprint(rows, _ROWS_DIGEST)
        prompts_digest, prompt_notes = fingerprint(prompts, _PROMPTS_DIGEST)
        questions = {task: [question for question, _ in pairs] for task, pairs in rows.items()}
        return Catalog(
            tasks={task: [f"{task}/{index}" for index in range(len(pairs))] for task, pairs in rows.items()},
            kind="question",
            digest=rows_digest,
            identity={"prompts": prompts_digest, "questions": digest(questions)},
            notes=row_notes or prompt_notes,
            averages={
                "23-task average": _weights(list(rows)),
                "NLP average": _weights([task for task in rows if _family(task) not in _ALGORITHMIC]),
                "algorithmic average": _weights([task for task in rows if _family(task) in _ALGORITHMIC]),
            },
        )

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        target, flag = self.answers[problem.id], ""
        if problem.answer_format == "choice" and not re.fullmatch(r"\([A-Z]\)", target):
            problem, flag = replace(problem, answer_format="text"), "target is not an option"
        elif problem.answer_format == "choice" and not replies.options_of(problem.statement):
            flag = "question is cut off"
        verdict = replies.grade_answer(problem, solution, target)
        strict = _strict_answer(replies.after_reasoning(solution.text))
        return replace(verdict, correct_strict=strict == target, flag=flag)

    def _rows(self, task: str) -> list[tuple[str, str]]:
        hub = Hub(HUB_DATASET, task)
        rows = load_rows(self.data_dir, f"bbh/tasks/{task}.json", hub, ("input", "target"), key="examples")
        return [(str(row["input"]), str(row["target"])) for row in rows]

    def _prompt(self, task: str, checksum: str) -> str:
        """Without the canary line that heads the file."""
        path = pinned_file(self.data_dir, f"bbh/cot-prompts/{task}.txt", f"{_PROMPTS}/{task}.txt", checksum)
        return path.read_text(encoding="utf-8", errors="replace").partition("\n-----\n")[2].strip()


def _strict_answer(reply: str) -> str:
    """The rule behind the published scores."""
    return reply.rpartition("the answer is")[2].strip().removesuffix(".")


def _family(task: str) -> str:
    return re.sub(r"_(?:three|five|seven)_objects$", "", task)


def _weights(tasks: list[str]) -> dict[str, float]:
    """Each task counts once, so the three sizes of one share its weight."""
    sizes = Counter(map(_family, tasks))
    return {task: 1 / (len(sizes) * sizes[_family(task)]) for task in tasks}


def _split_prompt(task: str, prompt: str) -> tuple[str, tuple[Exemplar, ...]]:
    instruction, *shots = prompt.split("\n\nQ: ")
    turns = [shot.partition("\nA: ") for shot in shots]
    if not turns or not all(reasoning for _, _, reasoning in turns):
        raise UsageError(
            f"bbh/cot-prompts/{task}.txt holds no worked examples; replace it with a copy of the original."
        )
    return instruction, tuple(Exemplar(question, _strict_answer(reply), reply) for question, _, reply in turns)
