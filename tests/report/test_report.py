import csv
import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from PIL import Image

from harness import UsageError
from harness.records.schema import UsageRow
from harness.report import load_runs, write_report
from tests.report.records import HOSTILE, sample, verdicts, write_run


def test_an_empty_folder_is_named(tmp_path):
    for command in (write_report, load_runs):
        with pytest.raises(UsageError, match=str(tmp_path)):
            command(tmp_path)
    assert not list(tmp_path.iterdir())


def test_damaged_newer_and_empty_runs_are_named_and_the_others_still_appear(tmp_path, capsys):
    good, torn, garbled, newer = (write_run(tmp_path, verdicts("t", "10"), name) for name in ("good", "b", "c", "d"))
    empty, nameless = write_run(tmp_path, [], "e"), write_run(tmp_path, verdicts("t", "1"), "f")
    (nameless / "run.json").write_text(json.dumps(json.loads((good / "run.json").read_text()) | {"identity": {}}))
    (torn / "run.json").write_text("{")
    (garbled / "samples.jsonl").write_text((good / "samples.jsonl").read_text() + "nonsense\n")
    (newer / "run.json").write_text(json.dumps({"format": 2}))
    report = write_report(tmp_path)
    printed, page = capsys.readouterr().err, (report / "index.html").read_text()
    for folder in (torn, garbled, newer, empty, nameless):
        assert str(folder) in printed
        assert folder.name in page
    assert str(tmp_path) not in page
    assert pd.read_csv(report / "tables" / "accuracy.csv")["Method"].tolist() == ["good"]
    assert set(load_runs(tmp_path)["method"]) == {"good"}


def test_a_run_of_picked_problems_can_be_browsed_though_no_table_counts_it(tmp_path, capsys):
    write_run(tmp_path, [sample("t", 5, True)])
    report = write_report(tmp_path)
    assert "Not in the tables" in capsys.readouterr().err
    assert "t/5" in next(report.glob("page/*/index.js")).read_text()


@pytest.mark.parametrize("listed", [True, False], ids=["listed", "with an empty listing"])
def test_a_new_report_drops_the_files_of_the_last_and_keeps_the_users(tmp_path, listed):
    write_run(tmp_path, verdicts("t", "10"))
    gone = write_run(tmp_path, verdicts("t", "10"), "direct", "other")
    write_run(tmp_path, verdicts("t", "11"), "direct")
    report = write_report(tmp_path)
    own = [report / name for name in ("draft.tex", "tables/mine.tex", "figures/mine.pdf", "figures/old/a.png")]
    for path in own:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    if not listed:
        (report / ".made-by-harness").write_text("")
        for path in report.glob("figures/*.csv"):  # the release that left it empty wrote none
            path.unlink()
    assert list(report.glob("figures/*other*"))
    shutil.rmtree(gone)
    write_report(tmp_path)
    assert not list(report.glob("figures/*other*"))
    assert len(list(report.glob("page/*/"))) == 2
    assert [path.read_text() for path in own] == ["mine"] * 4


def test_a_file_of_the_users_is_never_written_over(tmp_path):
    write_run(tmp_path, verdicts("t", "10"))
    own = tmp_path / "report" / "tables" / "accuracy.tex"
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    with pytest.raises(UsageError, match="did not make"):
        write_report(tmp_path)
    assert [path for path in (tmp_path / "report").rglob("*") if path.is_file()] == [own]
    assert own.read_text() == "mine"


def test_a_listing_from_someone_else_deletes_nothing_outside_the_report(tmp_path):
    run = write_run(tmp_path, verdicts("t", "10"))
    (tmp_path / "report" / "tables").mkdir(parents=True)
    (tmp_path / "report" / "tables" / "link").symlink_to(run)
    names = [run / "run.json", f"../{run.relative_to(tmp_path)}/run.json", "tables/link/run.json"]
    (tmp_path / "report" / ".made-by-harness").write_text("\n".join(map(str, names)))
    write_report(tmp_path)
    assert (run / "run.json").exists()


def test_a_report_that_fails_leaves_the_last_one(tmp_path):
    run = write_run(tmp_path, verdicts("t", "10"))
    report = write_report(tmp_path)
    (run / "run.json").write_text("{")
    with pytest.raises(UsageError):
        write_report(tmp_path)
    assert (report / "tables" / "accuracy.csv").exists()


def test_load_runs_gives_a_row_per_sample_with_unknowns_missing(tmp_path):
    unknown = sample("t", 1, None, usage=(UsageRow("generate", generated=None),))
    write_run(tmp_path, [sample("t", 0, True, tags={"python_only": True}), unknown], "coc variant=python", seed=3)
    first, second = load_runs(str(tmp_path), text=True).to_dict("records")
    expected = {"method": "coc variant=python", "seed": 3, "fair": True, "generated_tokens": 20, "answer": "7"}
    assert first.items() >= (expected | {"tag.python_only": True}).items()
    assert (second["correct"], second["generated_tokens"], second["fair"]) == (None, None, False)


@pytest.mark.parametrize(
    "name",
    [
        "accuracy-on-bbh",
        "coc-minus-direct-on-bbh",
        "chain-of-code-variants-on-bbh",
        "whether-python-alone-sufficed-on-bbh",
        "accuracy-against-tokens-on-bbh",
        "accuracy-against-time-on-bbh",
        "solved-against-attempts-on-mbpp",
        "accuracy-against-size-on-fresh",
    ],
)
def test_each_kind_of_figure_is_one_column_wide_and_has_no_type_3_font(study, name):
    with Image.open(study / "figures" / f"{name}-small.png") as image:
        assert image.width == 990
    pdf = (study / "figures" / f"{name}-small.pdf").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"/Type3" not in pdf


@pytest.mark.parametrize("which", ["study", "hostile"])
def test_the_latex_compiles(request, program, tmp_path, which):
    command = [program("pdflatex"), "-halt-on-error", "-no-shell-escape", f"-output-directory={tmp_path}", "all.tex"]
    tables = request.getfixturevalue(which) / "tables"
    done = subprocess.run(command, cwd=tables, capture_output=True, stdin=subprocess.DEVNULL, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Float too large" not in done.stdout


def test_names_stay_text_in_markdown(hostile):
    blocks = MarkdownIt().enable("table").parse((hostile / "tables" / "all.md").read_text())
    spans = [span for block in blocks for span in block.children or ()]
    assert {span.type for span in spans} == {"text"}
    assert "html_block" not in {block.type for block in blocks}
    assert HOSTILE in {span.content for span in spans}


def test_load_runs_takes_any_text_that_a_program_can_print(hostile):
    assert load_runs(hostile.parent, text=True)["reply"].str.startswith(HOSTILE).all()


def test_no_csv_cell_starts_a_formula(hostile):
    cells = {
        cell
        for path in hostile.glob("tables/*.csv")
        for row in csv.reader(path.read_text().splitlines())
        for cell in row
    }
    assert "'" + HOSTILE in cells
    assert not any(cell.startswith(("=", "@", "+")) for cell in cells)


def test_reporting_needs_no_model_library():
    code = "import sys, harness.regression, harness.report.figures, harness.records.export\n"
    code += "sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
