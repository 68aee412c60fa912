"""`--help` and the exit statuses. The choices come from conf/, so the text cannot go out of date."""

from importlib.resources import files
from pathlib import Path

DONE, REGRESSION, BAD_INPUT, INCOMPLETE = 0, 1, 2, 3

COMMANDS = {
    "score": "bench=B outputs=FILE|RUN|reference   grade outputs made elsewhere, with no model",
    "report": "                                     tables, figures and a page in <results_dir>/report/",
    "check": "baseline=RUN [candidate=RUN]         the regression gate",
    "export": "to=DIR                               copy runs without benchmark text, small enough to commit",
    "doctor": "                                     what works on this machine, and how to fix the rest",
}
INTRODUCTION = """\
Compare ways of reasoning with code, on one model, with one grader and one budget.

  python -m harness method=coc bench=bbh                 one run
  python -m harness -m method=cot,pot,coc bench=gsm8k    a sweep, ending with a comparison
"""
CLOSING = """\
Set a choice's own options like method.shots=0 or bench.tasks=[navigate]; --cfg job shows them all.
Exit status: 0 done, 1 regression, 2 bad input, 3 incomplete (the same command resumes)."""


def help_text() -> str:
    conf = Path(str(files("harness.conf")))
    sections = [INTRODUCTION + "\n".join(f"  python -m harness {name:<7}{text}" for name, text in COMMANDS.items())]
    for group in ("method", "bench", "model", "sandbox", "experiment", "launcher"):
        choices = {
            path.relative_to(conf / group).with_suffix("").as_posix(): path for path in (conf / group).rglob("*.yaml")
        }
        lines = [f"  {name:<32}{_description(path)}" for name, path in sorted(choices.items())]
        sections.append("\n".join([f"{group}=", *lines]))
    options = (conf / "config.yaml").read_text(encoding="utf-8").splitlines()
    described = [line.partition(" # ") for line in options if " # " in line and not line.lstrip().startswith("-")]
    lines = [
        f"  {'budget.' * key.startswith(' ') + key.split(':')[0].strip() + '=':<32}{text}" for key, _, text in described
    ]
    return "\n\n".join([*sections, "\n".join(["options", *lines]), CLOSING])


def _description(path: Path) -> str:
    comments = (line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("# @package"))
    return next(comments, "").removeprefix("# ")
