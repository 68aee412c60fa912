"""MBPP: short functions, each described in a sentence and three asserts. MBPP-ET adds about a hundred more."""

from dataclasses import dataclass
from typing import Literal

from harness import Case, Catalog, Problem, Sandbox, Solution, UsageError, Verdict, checking

from .extended import ExtendedTests
from .published import Published
from .sources import Hub, Row, fingerprint, load_rows

HUB_DATASET = "google-research-datasets/mbpp"
HUB_DATASET_ET = "dz1/CodeScore-MBPP-ET"
_NOT_IN_PLUS = {561, 570, 571, 574, 575, 582, 584, 595, 601, 609, 613, 617, 621, 625, 627, 634, 636, 640, 642}
_NOT_IN_PLUS |= {727, 729, 738, 746, 747, 756, 761, 768, 774, 776, 779, 783, 789, 795, 802}
_PLUS_IDS = {*range(554, 645), *range(720, 810)} - _NOT_IN_PLUS
"""MBPP+ tests on these, so they are no place to develop a prompt."""
_IDS = {
    "test": {*range(11, 511)},
    "validation": {*range(511, 601)} - _PLUS_IDS,
    "train": {*range(601, 975)} - _PLUS_IDS,
}
_DIGESTS = {
    ("full", "test"): "f4e5bed585def1e076aaac09b0cc0ac3cc0543c12626351c8fba821c117cf2ec",
    ("full", "train"): "56452f0da49dc86c04ecf5003b0bb5dbb84fd292248868ddf8549b626342b5fc",
    ("full", "validation"): "a48145fe54abf631b0d35ef99a782aab4953ee9bc7d6cada56cf2e08ed2cd180",
    ("sanitized", "validation"): "fee5652abc15fda3e4d208e5009610bada4cab51195f1d0370cc075de770ff5e",
    ("sanitized", "test"): "6807730cb28262c1ee5bca1a2f75cd0dc0c6ae75479949e3c22657a2c52e99d4",
    ("sanitized", "train"): "fcd5370cbe9c3fd63ab5e3774deecb209bbc9b501cabe07c30db468cd4b218d2",
}
_ET_DIGEST = "af88e66a5c959a46ec442d635826242e2d81c46ae04cf158e9f07dd5068abd12"

_UNQUOTED = (75, 83, 99, 114, 117, 160, 217, 315, 321, 359, 395, 427, 437, 438, 444, 449, 480, 482, 494, 509)
ET_FLAGS = {
    **dict.fromkeys(map(str, _UNQUOTED), "test misquotes its expected string"),
    **dict.fromkeys(("220", "500"), "test strips its expected string"),
    **dict.fromkeys(("40", "88"), "test needs the solution to import Counter"),
}


@dataclass(frozen=True)
class Item:
    text: str
    code: str
    setup: str
    asserts: tuple[str, ...]

    @classmethod
    def of(cls, text: str, code: str, setup: str, asserts: list[str]) -> "Item":
        code, setup = (source.replace("\r\n", "\n").strip() for source in (code, setup))
        return cls(text.strip(), code, setup, tuple(map(str.strip, asserts)))

    @classmethod
    def of_sanitized(cls, row: Row) -> "Item":
        return cls.of(row["prompt"], row["code"], "\n".join(row["test_imports"]), row["test_list"])


def function_problem(problem_id: str, item: Item) -> Problem:
    cases = checking.parse_cases("\n".join(item.asserts))
    entry_point = checking.entry_point_of(cases)
    return Problem(
        problem_id, "mbpp", "function", item.text, entry_point=entry_point, test_setup=item.setup, visible_tests=cases
    )


@dataclass
class Mbpp(Published):
    subset: Literal["full", "sanitized"] = "full"
    split: Literal["test", "validation", "train"] = "test"

    def load(self) -> Catalog:
        items = self._full() if self.subset == "full" else self._sanitized()
        self._items = {str(number): items[number] for number in sorted(items) if number in _IDS[self.split]}
        shown = [(name, item.text, item.setup, item.asserts) for name, item in self._items.items()]
        rows_digest, notes = fingerprint(shown, _DIGESTS[self.subset, self.split])
        labels = {
            "sanitized subset": self.subset == "sanitized",
            "validation split": self.split == "validation",
            "training split": self.split == "train",
        }
        return Catalog(
            tasks={"mbpp": list(self._items)},
            kind="function",
            digest=rows_digest,
            identity={"problems": rows_digest},
            notes=("visible = scoring", *notes, *(label for label, applies in labels.items() if applies)),
        )

    def problem(self, problem_id: str) -> Problem:
        return function_problem(problem_id, self._items[problem_id])

    def reference(self, problem_id: str) -> str:
        return f"```python\n{self._items[problem_id].code}\n```"

    async def grade(self, problem: Problem, solution: Solution, sandbox: Sandbox) -> Verdict:
        cases = [Case(source) for source in self._items[problem.id].asserts]
        return await checking.grade_program(problem, solution, cases, sandbox)

    def _full(self) -> dict[int, Item]:
        columns = ("task_id", "text", "code", "test_setup_code", "test_list")
        rows = load_rows(self.data_dir, "mbpp/mbpp.jsonl", Hub(HUB_DATASET, "full", self.split), columns)
        return {
            row["task_id"]: Item.of(row["text"], row["code"], row["test_setup_code"], row["test_list"]) for row in rows
        }

    def _sanitized(self) -> dict[int, Item]:
        columns = ("task_id", "prompt", "code", "test_imports", "test_list")
        rows = load_rows(self.data_dir, "mbpp/sanitized-mbpp.json", Hub(HUB_DATASET, "sanitized", self.split), columns)
        return {row["task_id"]: Item.of_sanitized(row) for row in rows}


class MbppEt(ExtendedTests, Mbpp):
    flags = ET_FLAGS

    def load(self) -> Catalog:
        if (self.subset, self.split) != ("full", "test"):
            raise UsageError("MBPP-ET extends only the full test split; leave out subset= and split=.")
        base, hub = super().load(), Hub(HUB_DATASET_ET, split="train")
        rows = load_rows(self.data_dir, "mbpp_et/mbpp_et_test_rebuilt.jsonl.gz", hub, ("task_id", "test_list"))
        return self.extend(base, rows, "test_list", _ET_DIGEST)
