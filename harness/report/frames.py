"""Run records as data frames. Samples are streamed and only their numbers kept, so traces never pile up."""

import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..claims.measured import Spending
from ..errors import UsageError
from ..records.account import Account, Result, Scores
from ..records.reader import find_runs, read_run, read_samples
from ..records.schema import Key, Mark, Run, Sample
from ..records.shortfall import cause_of
from ..records.statistics import problem_scores
from ..records.usage import add_rows
from .names import name_runs

TAG = "tag."
TOKENS = ("prompt", "cached", "generated", "reasoning")
_TYPES = {
    "correct": "boolean",
    "correct_strict": "boolean",
    "chosen": "Int64",
    "spoilt_attempts": "Int64",
    "thoughts": "Int64",
    "concurrency": "Int64",
    "cost": "Float64",
    "score": "Float64",
    **{f"{kind}_tokens": "Int64" for kind in (*TOKENS, "charged")},
}


class Details(NamedTuple):
    """Of a run's files on the page."""

    key: str = ""  # their folder
    questions: int = 0  # how many hold these
    missing_calls: str = ""  # why, if they are


@dataclass(frozen=True, eq=False)
class LoadedRun:
    folder: Path
    run: Run
    samples: pd.DataFrame  # one row per sample
    usage: pd.DataFrame  # one row per sample and purpose; an unknown count is NaN
    results: tuple[Result, ...]
    details: Details = Details()  # noqa: RUF009

    @property
    def seed(self) -> Any:
        return self.run.identity.get("seed")


def load_runs(results_dir: Path | str, *, text: bool = False) -> pd.DataFrame:
    """Every sample of every run under `results_dir`, one row each. docs/report.md lists the columns.

    Rows where `fair` is true are those that the report counts. An unknown token count, or the verdict of an
    infrastructure error, is `pd.NA`. `text=True` adds `question`, `reference`, `reply`, `answer`, `reason` and
    `trace`. Runs that cannot be read are named on stderr and left out.
    """
    root = Path(results_dir)
    runs = readable_runs(root, text=text)
    frames = []
    for folder, name in name_runs({folder: loaded.run for folder, loaded in runs.items()}).items():
        loaded = runs[folder]
        about = {
            "run": folder.relative_to(root).as_posix(),
            **{part: getattr(name, part) for part in ("bench", "method", "model")},
            "seed": loaded.seed,
            "protocol": loaded.run.protocol,
            "budget": loaded.run.config.get("budget", {}).get("tokens"),
            "complete": loaded.run.complete,
        }
        frames.append(loaded.samples.assign(**about)[[*about, *loaded.samples.columns]])
    return pd.concat(frames, ignore_index=True)


def readable_runs(root: Path, *, text: bool = False) -> dict[Path, LoadedRun]:
    runs = {}
    for folder in find_runs(root):
        try:
            runs[folder] = load_run(folder, text=text)
        except UsageError as error:
            print(f"Skipped: {error}", file=sys.stderr)
    if not runs:
        raise UsageError(f"There are no readable samples in {root}; give the folder that holds the runs.")
    return runs


def load_run(folder: Path, each: Callable[[Sample], None] | None = None, *, text: bool = False) -> LoadedRun:
    """`each` sees every whole sample once, in the order of the rows."""
    run = read_run(folder)
    rows, usage, marks = [], [], []
    for sample in read_samples(folder):
        if each:
            each(sample)
        rows.append(_numbers(sample, run) | (_text(sample) if text else {}))
        usage += [
            (sample.id, sample.sample, row.purpose, row.scope, row.calls, *(getattr(row, kind) for kind in TOKENS))
            for row in sample.usage
        ]
        marks.append(Mark(*(getattr(sample, name) for name in Mark._fields)))
    if not rows:
        raise UsageError(f"{folder} holds no samples; run its command again to resume it.")
    samples = pd.DataFrame(rows).astype(_TYPES)
    results = tuple(Account(run, marks).results)
    samples["fair"] = among(samples, {key for result in results for key in result.keys})
    by_purpose = pd.DataFrame(usage, columns=["id", "sample", "purpose", "scope", "calls", *TOKENS])
    return LoadedRun(folder, run, samples, by_purpose.astype(dict.fromkeys(TOKENS, float)), results)


def among(samples: pd.DataFrame, keys: Collection[Key]) -> "pd.Series[bool]":
    """A row that a careless merge has repeated counts once."""
    listed = [key in keys for key in zip(samples["id"].tolist(), samples["sample"].tolist(), strict=True)]
    return ~samples.duplicated(["id", "sample"], keep="last") & pd.Series(listed, samples.index)


_VERDICT = ("id", "sample", "task", "position", "status", "correct")


def _numbers(sample: Sample, run: Run) -> dict[str, Any]:
    process, used = run.sittings.get(sample.sitting), add_rows(sample.usage, "all")
    chosen = next((attempt for index, attempt in enumerate(sample.attempts) if index == sample.chosen), None)
    guided = sum(bool(attempt.tags.get("guided")) for attempt in sample.attempts)
    spoilt = [attempt.tags["spoilt"] for attempt in sample.attempts if "spoilt" in attempt.tags]
    return {
        **{name: getattr(sample, name) for name in (*_VERDICT, "correct_strict", "stopped_by", "flag", "notes")},
        "calls": used.calls,
        "reused_calls": sample.reused_calls,
        "thoughts": used.thoughts,
        "thoughts_cut": used.thoughts_cut,
        "shortfall": cause_of(sample),
        "executions": sample.executions,
        **{f"{kind}_tokens": getattr(used, kind) for kind in TOKENS},
        "charged_tokens": sample.charged_tokens,
        "cost": used.cost,
        "seconds": sample.latency.total,
        **{f"{part}_seconds": getattr(sample.latency, part) for part in ("model", "sandbox", "queued")},
        "hardware": process.hardware if process else "unknown hardware",
        "concurrency": process.concurrency if process else None,
        "attempts": len(sample.attempts),
        "guided_attempts": guided,
        "spoilt_attempts": sum(map(bool, spoilt)) if spoilt or not guided else None,
        "chosen": sample.chosen,
        "score": chosen.score if chosen else None,
        "accepted": bool(chosen and (chosen.accepted or chosen.correct)),
        "passed_early": Spending.of(sample).cut_short,
        "written": sample.written,
        **{TAG + name: value for name, value in sample.tags.items()},
    }


def _text(sample: Sample) -> dict[str, Any]:
    texts = {name: getattr(sample, name) for name in ("question", "reference", "reply", "answer", "reason")}
    # A program can print half a surrogate pair, which pandas cannot hold.
    return {name: text and text.encode(errors="replace").decode() for name, text in texts.items()} | {
        "trace": sample.trace
    }


def scores_of(samples: pd.DataFrame, column: str = "correct") -> Scores:
    known = samples.dropna(subset=column)
    return problem_scores(zip(zip(known["task"], known["id"], strict=True), known[column].astype(float), strict=True))
