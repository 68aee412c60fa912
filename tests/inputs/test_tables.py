import csv
import gzip
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import UsageError
from harness.inputs import read_table, rows

COLUMNS = ("question", "answer")
PAIRS = [("Où est le café?", "Genève"), ("Two, and\none?", "3")]
RECORDS = [dict(zip(COLUMNS, pair, strict=True)) for pair in PAIRS]
CSV = 'question,answer\nOù est le café?,Genève\n"Two, and\none?",3\n'
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)


def write(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def pairs(path, **options):
    return [(row.text("question"), row.text("answer")) for row in read_table(path, COLUMNS, **options)]


SAVED = {
    "plain.csv": CSV,
    "excel.csv": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode.txt": CSV.replace(",", "\t").replace("Two\t", "Two,").encode("utf-16"),
    "semicolons.CSV": "sep=;\n" + CSV.replace(",", ";").replace("Two;", "Two,"),
    "titled.csv": "My quiz,\n\n" + CSV.replace("question,answer", " Question , ANSWER ,") + ",\n\n",
    "lines.jsonl": JSONL,
    "joined.jsonl": "\ufeff" + JSONL.replace("\n", "\r\n\r\n\ufeff"),
    "powershell.jsonl": JSONL.encode("utf-16"),
    "zipped.jsonl.gz": gzip.compress(JSONL.encode(), mtime=0),
    "lines.json": JSONL,
    "list.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, name):
    assert pairs(write(tmp_path, name, SAVED[name])) == PAIRS


def test_parquet_is_read(tmp_path):
    pd.DataFrame(RECORDS).assign(image=b"\0").to_parquet(tmp_path / "a.parquet")
    assert pairs(tmp_path / "a.parquet") == PAIRS


def test_another_encoding_can_be_named(tmp_path):
    path = write(tmp_path, "a.csv", CSV.encode("cp1252"))
    assert pairs(path, encoding="cp1252") == PAIRS
    with pytest.raises(UsageError, match="no encoding called"):
        pairs(path, encoding="windows")


def test_cells_stay_as_they_were_typed(tmp_path):
    assert pairs(write(tmp_path, "a.csv", "question,answer\nNA,007\n=1+1,1e3\n")) == [("NA", "007"), ("=1+1", "1e3")]


MISTAKES = {
    "unquoted.csv": (CSV + "One, two?,3\n", "line 5: the row has more cells"),
    "unclosed.csv": (CSV + '"One?,1\nTwo?,2\n', "line 5: broken quoting"),
    "twice.csv": ("question,answer,Answer\nOne?,1,2\n", 'line 2: "Answer" is given twice'),
    "header.csv": ("question,answer\n", "holds no rows"),
    "windows.csv": (CSV.encode("cp1252"), "line 2: the text is not UTF-8.*bench.encoding="),
    "empty.csv": ("", "holds no rows"),
    "torn.jsonl": (JSONL + '\n{"question": "One\n' + JSONL, "line 4: broken JSON"),
    "scalar.jsonl": (JSONL + "7\n", "line 3: the row is not a JSON object"),
    "twice.jsonl": ('{"answer": 1, "answer": 2}', 'line 1: "answer" is given twice'),
    "list.jsonl": ('{"question": ["One?"]}', 'line 1: "question" holds a list'),
    "latin.jsonl": (JSONL.encode() + b'{"question": "\xe9"}', "line 3: the text is not UTF-8"),
    "deep.jsonl": ('{"answer": ' + "[" * 40 + "]" * 40 + "}", "line 1: the row is nested"),
    "deeper.jsonl": (JSONL + '{"answer": ' + "[" * 10**6, "line 3: the row is nested"),
    "digits.jsonl": ('{"answer": ' + "9" * 10**5 + "}", "line 1: a number has too many digits"),
    "torn.json": (json.dumps(RECORDS)[:-1], "not one whole JSON list"),
    "flat.json": (json.dumps([*RECORDS, 7]), "row 3: the row is not a JSON object"),
    "text.parquet": (CSV, "Cannot read"),
    "text.jsonl.gz": (JSONL, "Cannot read"),
    "sheet.xls": ("", "give a .csv"),
    "text.xlsx": (CSV, "Cannot read"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_named_with_its_file_and_line(tmp_path, name):
    content, message = MISTAKES[name]
    with pytest.raises(UsageError, match=message) as refusal:
        pairs(write(tmp_path, name, content))
    assert name in str(refusal.value)


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet", "a.xlsx"])
def test_a_missing_file_or_a_folder_is_refused(tmp_path, name):
    with pytest.raises(UsageError, match="Cannot read"):
        pairs(tmp_path / name)
    (tmp_path / name).mkdir()
    with pytest.raises(UsageError, match="Cannot read"):
        pairs(tmp_path / name)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(rows.MOST_FILE_BYTES + 1)
    with pytest.raises(UsageError, match="more than 512 MiB"):
        pairs(tmp_path / "a.csv")


def test_the_limit_applies_to_what_a_file_unpacks_to(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "MOST_FILE_BYTES", rows.MIB)
    pd.DataFrame({"question": ["x" * 10_000] * 200}).to_parquet(tmp_path / "a.parquet")
    for path in (write(tmp_path, "a.jsonl.gz", gzip.compress(b" " * 2 * rows.MIB)), tmp_path / "a.parquet"):
        with pytest.raises(UsageError, match="more than 1 MiB"):
            pairs(path)


@pytest.mark.parametrize(("name", "layout"), [("a.csv", "question,answer\n%s,1"), ("a.jsonl", '\n{"question": "%s"}')])
def test_a_long_row_is_read_up_to_the_limit(tmp_path, name, layout):
    assert len(pairs(write(tmp_path, name, layout % ("x" * rows.MIB)))[0][0]) == rows.MIB
    with pytest.raises(UsageError, match="line 2: the row is longer"):
        pairs(write(tmp_path, name, layout % ("x" * (rows.MOST_ROW_CHARACTERS + 1))))


CELL = st.text(st.sampled_from("ab1,;|\t\"'\n é€語[{\u2028"), min_size=1).filter(lambda text: text == text.strip())


@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_is_read_back(tmp_path_factory, written, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([COLUMNS, *written])
    assert pairs(path) == written
