"""AIME 2024 to 2026: thirty problems a year, each with a whole number from 0 to 999 for its answer.

The rights to the problems are unconfirmed, so they are only ever downloaded.
"""

from harness import Catalog, Problem, digest

from ..published import Questions
from ..sources import Hub, fingerprint, hub_rows, local_rows
from .exemplars import FAMILY, library

INSTRUCTION = "Solve these mathematics problems. The last one's answer is a whole number from 0 to 999."
_HUB_SETS = {"2024": ("aime_2024_I", "aime_2024_II"), "2025": ("aime_2025",), "2026": ("aime_2026",)}
# Copies typeset the questions differently, but an id must mean the same problem in each.
_ANSWERS_DIGEST = "1fa8321aa6e07c44fa793014086d15beceeb7d00970b5866dca26283619e12fe"
_LOCAL_REQUEST = "\nPlease reason step by step"


class Aime(Questions):
    def load(self) -> Catalog:
        self.problems, self.answers = {}, {}
        for year in _HUB_SETS:
            for index, (question, answer) in enumerate(self._rows(year)):
                name = f"{year}/{index}"
                self.problems[name] = Problem(
                    name, year, "question", question, INSTRUCTION, "", "number", FAMILY, library()
                )
                self.answers[name] = str(int(answer))
        rows_digest, notes = fingerprint(self.answers, _ANSWERS_DIGEST)
        questions = [problem.statement for problem in self.problems.values()]
        tasks = {year: [name for name, problem in self.problems.items() if problem.task == year] for year in _HUB_SETS}
        identity = {"prompts": digest([INSTRUCTION, library()]), "questions": digest(questions)}
        return Catalog(tasks, "question", rows_digest, identity, notes)

    def _rows(self, year: str) -> list[tuple[str, int | str]]:
        if self.data_dir:
            rows = local_rows(self.data_dir, f"aime/aime{year[2:]}.jsonl", ("prompt", "answer"))
            return [(row["prompt"].partition(_LOCAL_REQUEST)[0].strip(), row["answer"]) for row in rows]
        rows = []
        for name in _HUB_SETS[year]:
            numbered = list(enumerate(hub_rows(Hub(f"MathArena/{name}", split="train"), ("problem", "answer")), 1))
            if year == "2024":  # whose ids go by the problems' numbers as text: 1, 10, 11, ...
                numbered.sort(key=lambda pair: str(pair[0]))
            rows += [row for _, row in numbered]
        return [(row["problem"].strip(), row["answer"]) for row in rows]
