"""A contract for `lint-imports`, whose own graph has methods/ and benchmarks/ beside the package and not inside it."""

from importlib import import_module
from pathlib import Path

from importlinter import Contract, ContractCheck, output

from harness.runner.source import imports_of

PLUG_INS = ("methods", "benchmarks")
SHARED = ("harness.replies", "harness.checking", "harness.inputs")
PUBLIC = {*SHARED, *(f"{module}.{name}" for module in ("harness", *SHARED) for name in import_module(module).__all__)}


def is_allowed(folder, name):
    top, part, *_ = [*name.split("."), ""]
    if top != "harness":
        return top not in (*PLUG_INS, "tests", "perf")
    return part not in PLUG_INS if folder == "harness" else part == folder or name in PUBLIC


class PlugIns(Contract):
    def check(self, graph, verbose):
        broken = []
        for folder in ("harness", *PLUG_INS):
            for file in sorted(Path(folder).rglob("*.py")):
                package = ".".join(["harness"] * (folder != "harness") + list(file.parent.parts))
                names, _ = imports_of(file.read_bytes(), package)
                broken += [f"{file.as_posix()} imports {name}" for name in names if not is_allowed(folder, name)]
        return ContractCheck(kept=not broken, metadata={"broken": broken})

    def render_broken_contract(self, check):
        for line in check.metadata["broken"]:
            output.print_error(line)
