"""GSM8K: grade-school word problems whose answer is a number."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from harness import Catalog, Exemplar, WordProblem, digest

from .published import Questions
from .sources import Hub, fingerprint, load_rows

Library = dict[str, tuple[Exemplar, ...]]

HUB_DATASET = "openai/gsm8k"
_SHOTS = 8
_DIGESTS = {
    "test": "1ce305b53106c9cd3dfcf85aee77422dd5a429f7eb6516b356867e46ca5873c6",
    "train": "7ccdfc6287e4ba14b1370b97e17f074d971d75d8fe016e8351802f9eaa2db18f",
}


@dataclass
class Gsm8k(Questions):
    split: Literal["test", "train"] = "test"

    def load(self) -> Catalog:
        self.problems, self.answers = {}, {}
        training = _rows(self.data_dir, "train")
        rows = training if self.split == "train" else _rows(self.data_dir, "test")
        library = _library(training)
        for index, (question, working) in enumerate(rows):
            if self.split == "test" or index >= _SHOTS:
                self.problems[str(index)] = word_problem(str(index), "gsm8k", question, library)
                self.answers[str(index)] = _final_answer(working)
        rows_digest, notes = fingerprint([training[:_SHOTS], rows], _DIGESTS[self.split])
        return Catalog(
            tasks={"gsm8k": list(self.problems)},
            kind="question",
            digest=rows_digest,
            identity={"prompts": digest(training[:_SHOTS]), "questions": digest([question for question, _ in rows])},
            notes=(*notes, "training split") if self.split == "train" else notes,
        )


def training_library(data_dir: Path | None) -> Library:
    return _library(_rows(data_dir, "train"))


def word_problem(problem_id: str, task: str, question: str, library: Library) -> WordProblem:
    return WordProblem(problem_id, task, "question", question, answer_format="number", family="gsm8k", library=library)


def _rows(data_dir: Path | None, split: str) -> list[tuple[str, str]]:
    rows = load_rows(data_dir, f"gsm8k/{split}.jsonl", Hub(HUB_DATASET, "main", split), ("question", "answer"))
    return [(str(row["question"]), str(row["answer"])) for row in rows]


def _library(training: list[tuple[str, str]]) -> Library:
    return {"gsm8k": tuple(_exemplar(question, working) for question, working in training[:_SHOTS])}


def _final_answer(working: str) -> str:
    return working.rpartition("####")[2].strip().replace(",", "")


def _exemplar(question: str, working: str) -> Exemplar:
    answer = _final_answer(working)
    steps = re.sub(r"<<[^<>]*>>", "", working.rpartition("####")[0]).strip()
    return Exemplar(question, answer, f"Let's think step by step.\n{steps}\nSo the answer is {answer}.")
