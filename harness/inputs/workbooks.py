"""Rows from one sheet of an Excel workbook."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any
from xml.parsers import expat

import openpyxl
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from ..errors import UsageError
from .cell_formats import formatted
from .rows import (
    HEADER_WITHIN_LINES,
    MOST_ROW_CHARACTERS,
    MOST_ROWS,
    Row,
    Unusable,
    check_size,
    column_key,
    row_of,
    too_long,
    too_many_rows,
    unreadable,
)

_LAST_ROW = 2**20  # Excel's own
_NEVER_CALCULATED = Unusable("holds a formula that was never calculated; open the file in a spreadsheet and save it")


class _Survey:
    """What openpyxl's streaming reader leaves out: which cells are formulas, and which are merged."""

    def __init__(self, path: Path, sheet: Any) -> None:
        self.formulas: set[str] = set()
        self.merged_down_to: dict[tuple[int, int], int] = {}  # the last row, by the first row and the column
        self._path, self._cell, self._rows, self._filled_rows, self._last_filled = path, "", 0, 0, 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._element
        with sheet._get_source() as source:
            parser.ParseFile(source)

    def _element(self, name: str, attributes: dict[str, str]) -> None:
        match name.rpartition(":")[2]:
            case "c":
                self._cell = attributes.get("r", "")
            case "v" | "t":
                self._filled_rows += self._last_filled != self._rows
                self._last_filled = self._rows
            case "f":
                self.formulas.add(self._cell)
            case "row":
                self._rows = max(self._rows + 1, int(attributes.get("r", 0)))
                if self._rows > _LAST_ROW or self._filled_rows > MOST_ROWS + HEADER_WITHIN_LINES:
                    raise too_many_rows(self._path)
            case "mergeCell":
                column, first, _, last = range_boundaries(attributes["ref"])
                self.merged_down_to[first or 1, column or 1] = last or _LAST_ROW


def workbook_rows(path: Path, columns: Sequence[str], sheet_name: str | None) -> Iterator[Row]:
    try:
        check_size(path, path.stat().st_size)
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(part.file_size for part in archive.infolist()))  # zipfile holds a part to its size
            # XlsxWriter stores 0 for every formula, and asks the spreadsheet to calculate them on opening.
            has_placeholders = re.search(rb'fullCalcOnLoad="(?:1|true)"', archive.read("xl/workbook.xml")) is not None
        with (
            warnings.catch_warnings(action="ignore"),  # of styles and extensions that openpyxl drops
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True, keep_links=False)) as workbook,
        ):
            sheet = _chosen_sheet(path, workbook.worksheets, columns, sheet_name)
            rows = list(_rows(path, sheet, columns, has_placeholders))
    except UsageError:
        raise
    except Exception as error:  # openpyxl has no one exception for a damaged file
        raise unreadable(path, error) from error
    yield from rows


def _chosen_sheet(path: Path, sheets: Sequence[Any], columns: Sequence[str], name: str | None) -> Any:
    if name is not None:
        if named := [sheet for sheet in sheets if sheet.title.casefold() == name.casefold()]:
            return named[0]
        raise UsageError(f"{path} has no sheet {name!r} (it has: {_titles(sheets)}); fix bench.sheet.")
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    headers = [_header(sheet, columns)[1] for sheet in visible]
    # Any sheet with two known columns may be the table, even if another has more.
    ranks = [(min(_known(header, columns), 2), any(header)) for header in headers]
    tables = [sheet for sheet, rank in zip(visible, ranks, strict=True) if rank == max(ranks)]
    if len(tables) > 1 and max(ranks)[0]:
        raise UsageError(f"{path} has a table on several sheets ({_titles(tables)}); choose one with bench.sheet=NAME.")
    return tables[0]


def _titles(sheets: Sequence[Any]) -> str:
    return ", ".join(sheet.title for sheet in sheets)[:200]


def _known(names: Sequence[str], columns: Sequence[str]) -> int:
    return len(set(map(column_key, names)) & set(map(column_key, columns)))


def _header(sheet: Any, columns: Sequence[str]) -> tuple[int, list[str]]:
    """Its row number and its names."""
    sheet.reset_dimensions()  # some programs declare too small a range
    opening = [
        ["" if value is None else str(value)[:1000] for value in values]
        for values in sheet.iter_rows(max_row=HEADER_WITHIN_LINES, values_only=True)
    ]
    number, names = max(
        enumerate(opening or [[]], start=1), key=lambda row: (_known(row[1], columns), sum(map(bool, row[1])) > 1)
    )
    return number, names[: max((at + 1 for at, name in enumerate(names) if name.strip()), default=0)]


def _rows(path: Path, sheet: Any, columns: Sequence[str], has_placeholders: bool) -> Iterator[Row]:
    survey = _Survey(path, sheet)
    above, header = _header(sheet, columns)
    merged: dict[int, tuple[int, Any]] = {}  # by column, the last row that a value reaches and the value
    size = 0
    for number, cells in enumerate(sheet.iter_rows(min_row=above + 1, max_col=len(header) or 1), start=above + 1):
        values = [_value(cell, survey, has_placeholders) for cell in cells]
        is_empty = not any(str(value).strip() for value in values)
        for at, value in enumerate(values):
            if last := survey.merged_down_to.get((number, at + 1)):
                merged[at] = last, value
            elif at in merged and number <= merged[at][0]:
                values[at] = merged[at][1]
        if is_empty or values == header:
            continue
        row = row_of(path, number, zip(header, values, strict=False), "row")
        if (length := sum(len(str(value)) for value in values)) > MOST_ROW_CHARACTERS:
            raise too_long(row)
        check_size(path, size := size + length)  # a text is stored once, however many cells hold it
        yield row


def _value(cell: Any, survey: _Survey, has_placeholders: bool) -> Any:
    value = cell.value
    if survey.formulas and getattr(cell, "coordinate", None) in survey.formulas:
        is_missing = value is None and cell.data_type != "str"  # "str" marks a formula that gave empty text
        if is_missing or (has_placeholders and value == 0):
            return _NEVER_CALCULATED
    if value is None:
        return ""
    if cell.data_type == "e":
        return Unusable(f"holds the error {value}; mend the cell")
    if isinstance(value, bool):
        return str(value).upper()
    return unescape(value) if isinstance(value, str) else formatted(value, cell.number_format)
