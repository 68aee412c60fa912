"""A model that is right for some methods and wrong for the others, whatever they ask and however they decode."""

from contextvars import ContextVar
from dataclasses import dataclass

from harness import Reply, Usage
from harness.runner.job import Job
from tests.methods.egcfg.coder import continued

_JOB = ContextVar("job")


def tell_it_the_job(monkeypatch):
    solve = Job.solve

    async def noting(job, *arguments, **options):
        _JOB.set(job)
        return await solve(job, *arguments, **options)

    monkeypatch.setattr(Job, "solve", noting)


@dataclass
class Rigged:
    """Right for the `method` with that label, for the `others`, or for `all`."""

    method: str
    right: str

    abilities = frozenset({"prefill", "guidance"})

    @property
    def identity(self):
        return {"right": self.right}

    async def start(self):
        return {"hardware": "none"}

    async def close(self):
        pass

    async def generate(self, request):
        job = _JOB.get()
        problem = job.benchmark.problem(request.origin.problem_id)
        is_named = job.labels["method"].partition(" budget=")[0] == self.method
        is_right = self.right in ("all", "method" if is_named else "others")
        reference = job.benchmark.reference(problem.id)
        if problem.kind != "question":
            wrong = f"```python\ndef {problem.entry_point}(*arguments):\n    return 'no'\n```"
            program = reference if is_right else wrong
            reply = continued(request, program) if request.max_lines or request.purpose == "candidates" else None
            return reply or Reply(program, usage=Usage(50, 0, 400))
        answer = reference.removeprefix("So the answer is ").removesuffix(".") if is_right else "-7"
        return Reply(_answering(job.config["method"], request, answer), usage=Usage(50, 0, 20))


def _answering(method, request, answer):
    name = method.get("inner", method)["_target_"].rpartition(".")[2]
    if name == "ChainOfCode" and request.purpose == "generate":
        return f"```python\nanswer = {answer!r}\n```"
    programs = {
        "ProgramOfThoughts": f"def solver():\n    return {answer}\n\nans = solver()",
        "ProgramAided": f"def solution():\n    return {answer}",
    }
    return f"```python\n{programs[name]}\n```" if name in programs else f"A: So the answer is {answer}."
