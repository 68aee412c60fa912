"""`--help` and the exit statuses. The choices come from conf/, so the text cannot go out of date."""

from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

DONE, REGRESSION, BAD_INPUT, INCOMPLETE, BUG, CAPPED = 0, 1, 2, 3, 4, 5


class Command(NamedTuple):
    synopsis: str
    summary: str
    shared: tuple[str, ...]  # the options of config.yaml that it takes, beside those of its own file
    remark: str = ""
    module: str = "commands"  # that holds its function
    own: tuple[tuple[str, str], ...] = ()  # options that it reads without Hydra


COMMANDS = {
    "preview": Command(
        "[the options of a run]",
        "print the first request, with no model",
        ("ids",),
        "It takes any run, sweep or preset. Without ids, it shows the first problem of each job.",
        "preview",
    ),
    "estimate": Command(
        "[the options of a run]",
        "tokens, money and time, from a pilot that the run reuses",
        ("budget.total_cost", "budget.total_tokens"),
        "It takes any run, sweep or preset, and says what difference that many problems can detect.",
        "estimate",
        (("pilot", "problems of each job (default: 20, or one for each task up to 40)"),),
    ),
    "copy": Command(
        "method=M bench=B [to=DIR]",
        "write a method's prompts and exemplars, to edit",
        ("data_dir",),
        "Run with your version as method.prompts=FILE and method.exemplars=FILE.",
        "starting_files",
    ),
    "show": Command(
        "[RUN [ids=[7]|status=failed]]",
        "list the runs, or print samples whole",
        ("results_dir",),
        "RUN is a run's folder, or the start of its path under results_dir, such as gsm8k/cot.",
        "show",
        (
            ("ids", "these problems: ids=[7,12]"),
            (
                "status",
                "correct, wrong, no_answer, truncated, crashed, timeout or infrastructure; or failed; or a list",
            ),
            ("limit", "samples to print (default: 5, or all of ids)"),
        ),
    ),
    "score": Command(
        "bench=B outputs=FILE|RUN|reference",
        "grade outputs made elsewhere, with no model",
        ("limit", "ids", "seed", "protocol", "concurrency", "rerun", "shards", "shard", "data_dir", "results_dir"),
        "bench=, method= and sandbox= and their options are as for a run; the method is direct unless you name one.\n"
        "A run folder is graded again whole, and takes only the options of its bench and sandbox.",
    ),
    "report": Command(
        "",
        "tables, figures and a page in <results_dir>/report/",
        ("results_dir",),
        "It ends with the verdicts on the claims kept with the runs, and on those of an experiment= that you name.",
    ),
    "figures": Command(
        "[runs=[cot,coc]] [to=DIR]",
        "figures for a paper, of the runs that you choose",
        ("results_dir",),
        "Put quotes around an option that holds spaces: 'labels=[Chain of Thought,Chain of Code]'.",
    ),
    "check": Command(
        "baseline=RUN [candidate=RUN]",
        "the regression gate",
        ("seed", "budget.tokens", "concurrency", "data_dir", "results_dir"),
        "Without a candidate, options of method, model, bench and sandbox replace the baseline's, as in\n"
        "model.name=NAME or method=pot. Give a server's address yourself, with model.url=URL.",
    ),
    "export": Command("to=DIR", "copy runs without benchmark text, small enough to commit", ("results_dir",)),
    "doctor": Command("", "what works on this machine, and how to fix the rest", ("data_dir", "results_dir")),
}
INTRODUCTION = """\
Compare ways of reasoning with code, on one model, with one grader and one budget.

  python -m harness method=coc bench=bbh                 one run
  python -m harness -m method=cot,pot,coc bench=gsm8k    a sweep, ending with a comparison
"""
CLOSING = """\
Set a choice's own options like method.shots=0 or bench.tasks=[navigate]; --cfg job shows them all.
method.prompts=FILE and method.exemplars=FILE replace a method's own; `copy` writes them to start from.
COMMAND --help lists a command's options."""
STATUSES = (
    "Exit status: 0 done, 1 regression, 2 bad input, 3 incomplete (the same command resumes), 4 a bug, 5 cap spent."
)
CONF = Path(str(files("harness.conf")))


def help_text(name: str | None = None) -> str:
    if name:
        command = COMMANDS[name]
        usage = f"python -m harness {name} {command.synopsis}".strip() + f"\n  {command.summary}"
        return "\n\n".join(filter(None, [usage, _listed("options", options_of(name)), command.remark, STATUSES]))
    synopses = (f"  python -m harness {name:<9}{each.synopsis:<35}{each.summary}" for name, each in COMMANDS.items())
    sections = [INTRODUCTION + "\n".join(synopses)]
    for group in ("method", "bench", "model", "sandbox", "experiment", "launcher"):
        paths = sorted(path.relative_to(CONF / group).with_suffix("") for path in (CONF / group).rglob("*.yaml"))
        lines = [f"  {path.as_posix():<32}{_description(CONF / group / f'{path}.yaml')}" for path in paths]
        sections.append("\n".join([f"{group}=", *lines]))
    return "\n\n".join([*sections, _listed("options", _options("config")), f"{CLOSING}\n{STATUSES}"])


def options_of(command: str) -> dict[str, str]:
    """With what each means."""
    shared = _options("config")
    return (
        dict(COMMANDS[command].own)
        | _options(command)
        | {option: shared[option] for option in COMMANDS[command].shared}
    )


def _options(config: str) -> dict[str, str]:
    path = CONF / f"{config}.yaml"
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    described = (line.partition(" # ") for line in lines if " # " in line and not line.lstrip().startswith("-"))
    return {"budget." * key.startswith(" ") + key.split(":")[0].strip(): text for key, _, text in described}


def _listed(title: str, options: dict[str, str]) -> str:
    return "\n".join([title, *(f"  {option + '=':<32}{text}" for option, text in options.items())])


def _description(path: Path) -> str:
    comments = (line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("# @package"))
    return next(comments, "").removeprefix("# ")
