"""`show`: lists the runs, or prints samples of one. It reads its few options itself, as Hydra would double its time."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from ..contracts.problems import Status
from ..errors import UsageError, require_known
from ..grouping import grouped
from ..records.account import Account, tasks_label
from ..records.reader import RUN, field_of, read_calls, read_run, require_runs, sample_of, sample_rows, solving_run
from ..records.schema import Call
from ..text import natural, plural, some
from .options import allow_only
from .sample_text import described
from .transcript import write
from .usage import DONE

RESULTS_DIR, LIMIT, LISTED_IDS = "results/runs", 5, 20
FAILED = "failed"
_FAILURES = {*get_args(Status)} - {"correct", "infrastructure"}


def show(arguments: list[str]) -> int:
    named = [each for each in arguments if "=" not in each or (Path(each) / RUN).exists()]
    typed = [each for each in arguments if each not in named]
    allow_only(typed, "show")
    options = {name: value for name, _, value in (each.partition("=") for each in typed) if name != "cache"}
    results_dir = Path(options.pop("results_dir", RESULTS_DIR)).expanduser()
    if len(named) > 1:
        raise UsageError(f"show takes one run, and {named[1]!r} is no option; write a list as ids=[7,8].")
    if not named and options:
        raise UsageError(f"Option {next(iter(options))} needs a run; `show` alone lists them.")
    folders = _matching(named[0], results_dir) if named else require_runs(results_dir)
    if len(folders) > 1 and options:
        listed = some([str(folder) for folder in folders], 10)
        raise UsageError(f"{named[0]} stands for {len(folders)} runs; name one of {listed}.")
    if len(folders) > 1 or not named:
        _list_runs(folders)
    else:
        _show_run(folders[0], _listed(options.get("ids")), _listed(options.get("status")), options.get("limit"))
    return DONE


def _matching(name: str, results_dir: Path) -> list[Path]:
    """A run folder or one that holds runs, as typed or under results_dir; or the start of a run's name there."""
    for path in (Path(name).expanduser(), results_dir / name):
        if path.is_dir():
            return [path] if (path / RUN).exists() else require_runs(path)
    runs = {folder.relative_to(results_dir).as_posix(): folder for folder in require_runs(results_dir)}
    found = [folder for known, folder in runs.items() if known.startswith(name)]
    require_known("run", [] if found else [name], runs)
    return found


def _listed(typed: str | None) -> list[str]:
    """Each item is text as typed, with or without quotes."""
    if typed is None:
        return []
    inner = typed[1:-1] if typed.startswith("[") and typed.endswith("]") else typed
    quote = '"' if inner.lstrip().startswith('"') or "'" not in inner else "'"
    items = [item.strip() for item in next(csv.reader([inner], quotechar=quote, skipinitialspace=True), [])]
    if not any(items):
        raise UsageError("Options ids and status need at least one value; give one, or leave the option out.")
    return [*dict.fromkeys(filter(None, items))]


def _list_runs(folders: Sequence[Path]) -> None:
    rows = [("run", "accuracy", "samples", "")]
    for folder in folders:
        try:
            for accuracy, count, title in _held_in(folder):
                rows.append((str(folder), "" if accuracy is None else f"{accuracy:.1%}", count, title))
        except UsageError as error:
            rows.append((str(folder), "", "", str(error)))
    widths = [max(len(row[column]) for row in rows) for column in range(3)]
    for name, accuracy_text, count, title in rows:
        write(f"{name:<{widths[0]}}  {accuracy_text:>{widths[1]}}  {count:>{widths[2]}}  {title}".rstrip())


def _held_in(folder: Path) -> Iterator[tuple[float | None, str, str]]:
    """run.json sums up only the latest command, so a run that holds more is counted as the report counts it."""
    run = read_run(folder)
    results = Account.read(folder).results if run.rows > run.summary.n else []
    if sum(len(each.marks) for each in results) > run.summary.n:
        for each in results:
            tasks = tasks_label(run, each.tasks) if len(results) > 1 else ""
            yield each.accuracy, f"{len(each.marks):,}" + ("" if each.complete else ", PARTIAL"), run.title + tasks
    else:
        count = f"{run.summary.n:,}" + ("" if run.complete else f" of {run.summary.asked:,}, PARTIAL")
        yield run.summary.accuracy if run.headline is None else run.headline, count, run.title


def _show_run(folder: Path, ids: list[str], statuses: list[str], limit: str | None) -> None:
    require_known("status", statuses, [*get_args(Status), FAILED])
    if limit is not None and not (limit.isdecimal() and len(limit) < 10 and int(limit)):
        raise UsageError(f"Option limit cannot be {limit!r}: it should be a whole number above 0.")
    run = read_run(folder)
    held = [(field_of(row, "id"), field_of(row, "status"), row.file, row.line) for row in sample_rows(folder)]
    held.sort(key=lambda each: natural(each[0]))
    require_known("problem id in this run", ids, dict.fromkeys(id_ for id_, *_ in held))
    write(f"{run.title}{'' if run.complete else ' (PARTIAL)'}\nRecords: {folder}")
    if not (ids or statuses or limit):
        for status, own in grouped(held, lambda each: each[1]).items():
            write(f"{len(own):>7,} {status}: {some([*dict.fromkeys(id_ for id_, *_ in own)], LISTED_IDS)}")
        write("To read samples, add ids=[ID] or status=failed.")
        return
    wanted, asked = {*statuses, *(_FAILURES if FAILED in statuses else ())}, set(ids)
    found = [each for each in held if (not ids or each[0] in asked) and (not wanted or each[1] in wanted)]
    most = int(limit) if limit else len(found) if ids else LIMIT
    places = {(file, line) for _, _, file, line in found[:most]}
    samples = [sample_of(row) for row in sample_rows(folder) if (row.file, row.line) in places]
    calls = grouped([] if run.exported else _calls(folder, {each.try_id for each in samples}), lambda call: call.try_id)
    for sample in sorted(samples, key=lambda each: (natural(each.id), each.sample)):
        write("\n".join(described(sample, calls.get(sample.try_id, []), is_export=run.exported)))
    if not found:
        counts = Counter(status for id_, status, *_ in held if not ids or id_ in asked)
        write(f"No sample has that status; there are {', '.join(f'{n:,} {name}' for name, n in counts.items())}.")
    elif rest := [id_ for id_, *_ in found[most:]]:
        write(f"\nRaise limit for {plural(len(rest), 'more sample')}: {some([*dict.fromkeys(rest)], LISTED_IDS)}.")


def _calls(folder: Path, tries: set[str]) -> Iterator[Call]:
    try:
        yield from read_calls(solving_run(folder), tries.__contains__) if tries else ()
    except UsageError as error:
        write(f"Calls are missing: {error}")
