"""DS-1000: data-science snippets for seven libraries, each run by its problem's own test code."""

import secrets
from dataclasses import replace
from functools import cache
from pathlib import Path

from harness import (
    Case,
    Catalog,
    Environment,
    Failure,
    Guest,
    InfrastructureError,
    Limits,
    Problem,
    Sandbox,
    Solution,
    Verdict,
    replies,
)

from .ds1000_context import heavy_modules, setup_source
from .published import Published
from .sources import Hub, Row, fingerprint, load_rows, pinned_file

HUB_DATASET = "xlangai/DS-1000"
_DIGEST = "bede2a26ac4a877d19cfaaf4d8c0a71afae8517293f76fd856fc577c5991b0db"
_LIMITS = Limits(seconds=120, memory_mb=4096)
_SEABORN_DATA = "mwaskom/seaborn-data/71e2436a092d714350de0fc409ca8a8714e7e78f"
_SEABORN_TABLES = {
    "exercise.csv": "d67ff5896d7d262bba3ec0bd7a8db410e56afc96a0436e08dfe53016d5f1e4e6",
    "penguins.csv": "e07636bd8af74260099ea2f8678e2eabbf35def579940cc76f67061ee16c06c1",
    "planets.csv": "a6d10044887e17396974525a366f5fa2e4b34df70f491e64eb9943de0e3d3825",
    "tips.csv": "e54cc4d2ce1bff65d32ca60b3e4b802e06bde1d7e7caf6f796f6bf7370e863b0",
}
FLAGS = {"819": "test downloads its data"}


class Ds1000(Published):
    grader_version = f"1.{replies.VERSION}"

    @property
    def environment(self) -> Environment:
        tables = []
        for name, sha256 in _SEABORN_TABLES.items():
            path = pinned_file(self.data_dir, f"ds1000/seaborn-data/{name}", f"{_SEABORN_DATA}/{name}", sha256)
            tables.append((f"seaborn-data/{name}", path))
        variables = {"MPLBACKEND": "Agg", "SEABORN_DATA": "$SANDBOX_DATA/seaborn-data", "TF_CPP_MIN_LOG_LEVEL": "3"}
        return Environment("ds1000", tuple(variables.items()), tuple(tables))

    def load(self) -> Catalog:
        columns = ("prompt", "reference_code", "metadata", "code_context")
        tasks: dict[str, list[str]] = {}
        self._rows: dict[str, Row] = {}
        self._sound: set[str] = set()  # a run has one environment, so a reference that has passed need not run again
        for row in load_rows(self.data_dir, "ds1000/ds1000.jsonl.gz", Hub(HUB_DATASET), columns):
            metadata = row.pop("metadata")
            problem_id, library = str(metadata["problem_id"]), metadata["library"]
            self._rows[problem_id] = {**row, "library": library}
            tasks.setdefault(library, []).append(problem_id)
        rows_digest, notes = fingerprint(self._rows, _DIGEST)
        return Catalog(
            tasks=tasks,
            kind="snippet",
            digest=rows_digest,
            identity={"problems": rows_digest},
            notes=("first test input is visible", *notes),
            # `limit` draws evenly from the libraries, but the published score counts every problem once.
            averages={"weighted by library size": {library: len(ids) for library, ids in tasks.items()}},
        )

    def problem(self, problem_id: str) -> Problem:
        row = self._rows[problem_id]
        return Problem(
            problem_id,
            row["library"],
            "snippet",
            row["prompt"],
            visible_tests=(Case(setup_source(row["code_context"])),),
            preload=heavy_modules(row["code_context"]),
        )

    def reference(self, problem_id: str) -> str:
        return str(self._rows[problem_id]["reference_code"])

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        flag = FLAGS.get(problem.id, "")
        snippet = replies.read_program(problem, solution)
        if snippet is None:
            status: Failure = "truncated" if solution.truncated else "no_answer"
            return Verdict(status, reason="The reply holds no code.", flag=flag)
        verdict = await self._test(problem, snippet, sandbox)
        if verdict.status != "correct" and not flag:
            await self._check_environment(problem, sandbox)
        cut_short = solution.truncated and verdict.status != "correct"
        return replace(verdict, status="truncated" if cut_short else verdict.status, flag=flag)

    async def _check_environment(self, problem: Problem, sandbox: Sandbox) -> None:
        if problem.id not in self._sound:
            verdict = await self._test(problem, self.reference(problem.id), sandbox)
            if verdict.status != "correct":
                raise InfrastructureError(
                    f"The environment is at fault: DS-1000's own solution to problem {problem.id} fails in it "
                    f"({verdict.reason})."
                )

    async def _test(self, problem: Problem, snippet: str, sandbox: Sandbox) -> Verdict:
        proof = secrets.token_hex(16)
        async with sandbox.session(_guest(), limits=_LIMITS, preload=problem.preload) as session:
            outcome = await session.call("run_tests", self._rows[problem.id]["code_context"], snippet, proof)
        match outcome.status, outcome.value:
            case "returned", ["correct", returned] if returned == proof:
                if snippet == self.reference(problem.id):
                    self._sound.add(problem.id)
                return Verdict("correct", snippet)
            case "returned", ["wrong" | "crashed" as status, str(reason)]:
                return Verdict(status, snippet, reason=reason)
            case "timeout", _:
                return Verdict("timeout", snippet, reason=f"No result within {_LIMITS.seconds:g} s.")
        return Verdict("crashed", snippet, reason=outcome.error or "The tests did not finish.")


@cache
def _guest() -> Guest:
    return Guest.of(Path(__file__).with_name("ds1000_guest.py"))
