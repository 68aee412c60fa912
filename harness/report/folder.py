"""Puts a new report in the place of the last: none of that one's files stays, and none of the user's goes."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import UsageError
from ..paths import make_folder, replace_file

LISTING = ".made-by-harness"  # one line for each file that a report wrote


@contextmanager
def replacing(report: Path) -> Iterator[Path]:
    """Gives an empty folder to write into. If that fails, the last report stays as it is."""
    make_folder(report.parent, "copy the runs to a folder you can write to")
    with tempfile.TemporaryDirectory(prefix=".report-", dir=report.parent) as scratch:
        draft = Path(scratch)
        yield draft
        new = {file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file()}
        old = _written(report)
        for name in (name for name in sorted(new - old) if (report / name).exists()):
            raise UsageError(f"{report / name} is a file that `report` did not make, and would replace; move it away.")
        make_folder(report, "move that away, or copy the runs to another folder")
        replace_file(report / LISTING, _lines(old | new))  # first, so that a kill leaves no file unclaimed
        for name in old:
            (report / name).unlink()
        for name in new:
            (report / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft / name, report / name)
        for folder in {(report / name).parent for name in old - new}:
            with suppress(OSError):  # it is not empty
                folder.rmdir()
        replace_file(report / LISTING, _lines(new))


def _written(report: Path) -> set[str]:
    """The listing may come from anyone, so it names nothing outside the report's own folders."""
    if not (report / LISTING).is_file():
        return set()
    listed = set((report / LISTING).read_text(encoding="utf-8", errors="replace").splitlines()) or _indexed(report)
    files = [
        report / "index.html",
        *(file for part in ("tables", "figures", "page") for file in report.glob(f"{part}/**/*")),
    ]
    inside = (file for file in files if file.is_file() and file.resolve().is_relative_to(report.resolve()))
    return listed & {file.relative_to(report).as_posix() for file in inside}


def _indexed(report: Path) -> set[str]:
    """Where the listing is empty, the report's own indexes tell its files."""

    def named(index: str, pattern: str) -> list[str]:
        return re.findall(pattern, (report / index).read_text(errors="replace")) if (report / index).exists() else []

    tables = [
        name for name in named("tables/all.tex", r"\\input\{(.+)\.tex\}") if (report / f"tables/{name}.csv").exists()
    ]
    return {
        *("index.html", "tables/all.md", "tables/all.tex", "figures/all.md", "page/style.css"),
        *(f"tables/{name}.{kind}" for name in tables for kind in ("md", "csv", "tex")),
        *(
            f"figures/{name}.{kind}"
            for name in named("figures/all.md", r"!\[\]\((.+)\.png\)")
            for kind in ("png", "pdf")
        ),
        *(file.relative_to(report).as_posix() for file in report.glob("page/**/*.js")),
    }


def _lines(names: set[str]) -> list[str]:
    return [f"{name}\n" for name in sorted(names)]
