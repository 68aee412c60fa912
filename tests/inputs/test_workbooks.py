import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import UsageError
from harness.inputs import read_table, rows, workbooks
from harness.inputs.cell_formats import formatted

COLUMNS = ("task", "question", "answer")
TABLE = [("question", "answer"), ("One?", 1)]


def workbook_of(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, table in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in table:
            sheet.append(row)
    return workbook


@pytest.fixture
def read(tmp_path):
    def read(workbook, column="answer", edits=(), **options):
        workbook.save(tmp_path / "saved.xlsx")
        with zipfile.ZipFile(tmp_path / "saved.xlsx") as saved, zipfile.ZipFile(tmp_path / "a.xlsx", "w", 8) as edited:
            for name in saved.namelist():
                part = saved.read(name).decode()
                for old, new in edits:
                    part = part.replace(old, new)
                edited.writestr(name, part)
        return [row.text(column) for row in read_table(tmp_path / "a.xlsx", COLUMNS, **options)]

    return read


def test_titles_margins_empty_rows_and_side_notes_are_skipped(read):
    table = [("My quiz",), (), (None, "Question ", "ANSWER"), (), (None, "a", 1, "check"), (" ",), (None, "b", "007")]
    assert read(workbook_of(Quiz=table), edits=[('ref="A1:D7"', 'ref="A1"')]) == ["1", "007"]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (17.0, "General", "17"),
        (0.1 + 0.2, "General", "0.3"),
        (0.00004, "General", "0.00004"),
        (1.1, "0.00", "1.10"),
        (2.675, "0.00", "2.68"),
        (1.5, "0.###", "1.5"),
        (7, "000", "007"),
        (123456, "000-0000", "012-3456"),
        (0.07, "0%", "7%"),
        (0.125, "0.0%", "12.5%"),
        (7, '0"%"', "7%"),
        (1500, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "$1,500.00"),
        (-1500, "#,##0\\ [$€-407];[Red](#,##0)", "-1,500 €"),
        (1.5, "# ?/?", "1 1/2"),
        (0.0004, "0.00E+00", "4.00E-04"),
        (True, "General", "TRUE"),
        (date(2024, 3, 5), "mm-dd-yy", "2024-03-05"),
        (date(2024, 3, 5), "dd/mm/yyyy", "05/03/2024"),
        (date(2024, 3, 5), "dd.mm.yy", "05.03.24"),
        (date(2024, 3, 5), "[$-409]dddd, mmmm\\ d, yyyy;@", "Tuesday, March 5, 2024"),
        (datetime(2024, 3, 5, 14, 7), "yyyy-mm-dd h:mm", "2024-03-05 14:07"),
        (time(14, 7), "h:mm AM/PM", "2:07 PM"),
        (timedelta(hours=26, minutes=5), "[h]:mm", "26:05"),
        ("a_x000D_\nb", "General", "a\nb"),
    ],
)
def test_a_cell_is_read_as_it_is_shown(read, value, number_format, shown):
    workbook = workbook_of(Quiz=[TABLE[0], ("What?", value)])
    workbook["Quiz"]["B2"].number_format = number_format
    assert read(workbook) == [shown]


@given(st.decimals(-(10**9), 10**9, places=4), st.text(st.sampled_from('0#?,.%/E+-"\\[]$;_ a')))
def test_no_format_loses_the_stored_number(number, number_format):
    exact = formatted(float(number), number_format).exact
    assert Decimal(exact.removesuffix("%")) == number * (100 if exact.endswith("%") else 1)


def test_a_merged_cell_belongs_to_each_of_its_rows(read):
    workbook = workbook_of(Quiz=[COLUMNS, ("sums", "a", 1), (None, "b", 2), (None, "c", 3)])
    workbook["Quiz"].merge_cells("A2:A3")
    assert read(workbook, "task") == ["sums", "sums", ""]


def test_a_formula_gives_its_stored_result_and_never_a_placeholder(read):
    workbook = workbook_of(Quiz=[TABLE[0], ("One?", "=1-1")])
    calculated, by_a_spreadsheet = ("<v />", "<v>0</v>"), (' fullCalcOnLoad="1"', "")
    assert read(workbook, edits=[("<v/>", "<v />"), calculated, by_a_spreadsheet]) == ["0"]
    assert read(workbook, "question") == ["One?"]
    for edits in ([by_a_spreadsheet], [("<v/>", "<v />"), calculated]):
        with pytest.raises(UsageError, match=r'a\.xlsx, row 2: "answer" holds a formula that was never calculated'):
            read(workbook, edits=edits)


def test_an_error_value_is_refused(read):
    with pytest.raises(UsageError, match='row 3: "answer" holds the error #DIV/0!'):
        read(workbook_of(Quiz=[*TABLE, ("Two?", "#DIV/0!")]))


def test_the_sheet_with_the_table_is_found_and_one_of_several_is_never_guessed(read):
    workbook = workbook_of(Notes=[("Task", "write more")], Easy=TABLE, Hard=[TABLE[0], ("Two?", 2)])
    with pytest.raises(UsageError, match=r"several sheets \(Easy, Hard\); choose one with bench\.sheet"):
        read(workbook)
    with pytest.raises(UsageError, match=r"no sheet 'Mid' \(it has: Notes, Easy, Hard\)"):
        read(workbook, sheet="Mid")
    assert read(workbook, sheet="hard") == ["2"]
    workbook["Hard"].sheet_state = "hidden"
    assert read(workbook) == ["1"]


def test_an_empty_workbook_is_refused(read):
    with pytest.raises(UsageError, match="holds no rows"):
        read(workbook_of(Quiz=[]))


def test_the_size_limit_applies_to_what_a_workbook_unpacks_to(read, monkeypatch):
    monkeypatch.setattr(rows, "MOST_FILE_BYTES", rows.MIB)
    with pytest.raises(UsageError, match="more than 1 MiB"):
        read(workbook_of(Quiz=TABLE), edits=[("One?", "x" * 2 * rows.MIB)])


def test_too_many_rows_are_refused_before_they_are_read(read, monkeypatch):
    with pytest.raises(UsageError, match=r"more than 1,000,000 rows"):
        read(workbook_of(Quiz=TABLE), edits=[('<row r="2"', '<row r="99999999999"')])
    monkeypatch.setattr(workbooks, "MOST_ROWS", 10)
    with pytest.raises(UsageError, match="rows; split it"):
        read(workbook_of(Quiz=TABLE * 50))
