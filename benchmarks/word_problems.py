"""GSM-Hard and SVAMP: word problems with no training split, which take GSM8K's exemplars."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from harness import Catalog, Problem, Sandbox, Solution, Verdict, digest

from .gsm8k import training_library, word_problem
from .published import Questions
from .sources import Hub, fingerprint, hub_rows, load_rows, local_rows

_GSM_HARD_DIGEST = "5d4c0e3d6d0d0f479ebdcebf2e486e39bc8df4726dfe75c16d1f25f601dd3530"
_SVAMP_DIGEST = "0172e3589988a8f13b7a502f1d2d6281c8b819b760f96163979785d1f1391941"
SVAMP_FLAGS = {"679": "answer contradicts its equation"}


class _WordProblems(Questions):
    def _catalog(self, task: str, rows: Sequence[tuple[str, float]], expected_digest: str) -> Catalog:
        library = training_library(self.data_dir)
        self.problems = {str(n): word_problem(str(n), task, question, library) for n, (question, _) in enumerate(rows)}
        self.answers = {str(n): repr(answer).removesuffix(".0") for n, (_, answer) in enumerate(rows)}
        rows_digest, notes = fingerprint(rows, expected_digest)
        identity = {"prompts": digest(library), "questions": digest([question for question, _ in rows])}
        return Catalog({task: list(self.problems)}, "question", rows_digest, identity, notes)


class GsmHard(_WordProblems):
    """GSM8K's test problems with large numbers put in."""

    def load(self) -> Catalog:
        hub = Hub("reasoning-machines/gsm-hard", split="train")
        rows = load_rows(self.data_dir, "gsm_hard/gsmhardv2.jsonl.gz", hub, ("input", "target"))
        return self._catalog("gsm_hard", [(row["input"], float(row["target"])) for row in rows], _GSM_HARD_DIGEST)

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        verdict, target = await super().grade(problem, solution, sandbox), Fraction(self.answers[problem.id])
        # The largest targets are floats whose last place is more than the usual 0.001.
        if (
            verdict.status == "wrong"
            and verdict.answer
            and abs(Fraction(verdict.answer) - target) <= 4 * math.ulp(target)
        ):
            return Verdict("correct", verdict.answer)
        return verdict


class Svamp(_WordProblems):
    """Simple problems, varied so that their surface misleads."""

    def load(self) -> Catalog:
        columns = ("ID", "Body", "Question", "Answer")
        if self.data_dir:
            rows = local_rows(self.data_dir, "svamp/SVAMP.json.gz", columns)
        else:  # the Hub's copy is shuffled, and split in two
            rows = [row for split in ("train", "test") for row in hub_rows(Hub("ChilleD/SVAMP", split=split), columns)]
        rows.sort(key=lambda row: int(row["ID"].removeprefix("chal-")))
        asked = [
            (f"{row['Body'].strip().removesuffix('.')}. {row['Question'].strip()}", float(row["Answer"]))
            for row in rows
        ]
        return self._catalog("svamp", asked, _SVAMP_DIGEST)

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        return replace(await super().grade(problem, solution, sandbox), flag=SVAMP_FLAGS.get(problem.id, ""))
