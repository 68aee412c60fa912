import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import UsageError
from harness.inputs import read_table

COLUMNS = ("question", "answer")


def pairs(folder, body, **options):
    (folder / "a.tsv").write_text("question\tanswer\n" + body, encoding="utf-8")
    return [(row.text("question"), row.text("answer")) for row in read_table(folder / "a.tsv", COLUMNS, **options)]


def typed(rows):
    return "".join("\t".join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "rows",
    [
        [('"Hello," she said', "1")],
        [('"Yes" or "no"?', '"Yes"'), ("Who?", '"Ann')],
        [('"Never closed', "1"), ("Next", "2")],
        [('"Hi," he said', "1"), ('"Open', "2"), ('A nail of 5"', "3")],
    ],
)
def test_a_cell_may_begin_with_a_quotation_mark(tmp_path, rows):
    assert pairs(tmp_path, typed(rows)) == rows


def test_what_pandas_quoted_is_unquoted_even_beside_a_typed_row(tmp_path):
    rows = [('"Hello," she said', "1"), ("Two\nlines", "a\tb")]
    saved = pd.DataFrame(rows).to_csv(sep="\t", index=False, header=False)
    assert pairs(tmp_path, saved) == rows
    assert pairs(tmp_path, saved + '"Bye," he said\t2\n') == [*rows, ('"Bye," he said', "2")]


def test_quotes_that_could_swallow_a_row_are_never_guessed(tmp_path):
    rows = [("First", "0"), ('"Open', "1"), ('A nail of 5"', "2")]
    with pytest.raises(UsageError, match=r"line 3: .* bench\.quoting=csv or bench\.quoting=none"):
        pairs(tmp_path, typed(rows))
    assert pairs(tmp_path, typed(rows), quoting="none") == rows
    assert pairs(tmp_path, typed(rows), quoting="csv") == [rows[0], ("Open\t1\nA nail of 5", "2")]


CELL = st.text(st.sampled_from("ab,' \""), min_size=1).filter(lambda text: text == text.strip() and '""' not in text)


@given(st.lists(st.tuples(CELL, CELL), max_size=6))
def test_typed_rows_are_read_as_typed(tmp_path_factory, rows):
    rows = [*rows, ('"Hello," she said', "1")]
    assert pairs(tmp_path_factory.getbasetemp(), typed(rows)) == rows
