"""Tables in CSV, Excel, JSON Lines, JSON or Parquet."""

import csv
import io
import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..errors import UsageError
from .json_rows import json_rows
from .rows import (
    HEADER_WITHIN_LINES,
    MOST_ROW_CHARACTERS,
    MOST_ROWS,
    Row,
    check_size,
    collected,
    column_key,
    read_text,
    row_of,
    too_long,
    too_many_rows,
    unreadable,
)
from .typed_quotes import Quoting, with_typed_quotes_escaped

_DELIMITERS = ",;\t|"


def read_table(
    path: Path,
    columns: Sequence[str],
    *,
    encoding: str | None = None,
    quoting: Quoting = "auto",
    sheet: str | None = None,
    may_need: Callable[[str], bool] = lambda name: False,
) -> list[Row]:
    """`columns` are the names that the caller knows: the header is the line that has most of them.

    Of a Parquet file, only those and the ones that it `may_need` are read.
    """
    path = path.expanduser()
    match Path(path.name.lower().removesuffix(".gz")).suffix:
        case ".csv" | ".tsv" | ".txt":
            return collected(path, _csv_rows(path, columns, encoding, quoting))
        case ".xlsx" | ".xlsm":
            from .workbooks import workbook_rows  # openpyxl is slow to import

            return collected(path, workbook_rows(path, columns, sheet))
        case ".jsonl" | ".ndjson" | ".json":
            return collected(path, json_rows(path, columns))
        case ".parquet":
            return collected(path, _parquet_rows(path, columns, may_need))
    raise UsageError(f"Cannot tell the format of {path}; give a .csv, .tsv, .xlsx, .jsonl, .json or .parquet file.")


def _csv_rows(path: Path, columns: Sequence[str], encoding: str | None, quoting: Quoting) -> Iterator[Row]:
    text = read_text(path, encoding, fix="save it as UTF-8, or name its encoding, as in bench.encoding=cp1252")
    csv.field_size_limit(MOST_ROW_CHARACTERS)
    opening = list(itertools.islice(io.StringIO(text), HEADER_WITHIN_LINES))
    above, delimiter, header = _header(opening, columns)
    body = text[sum(map(len, opening[: above + 1])) :]
    if delimiter == "\t" and quoting == "auto":
        body = with_typed_quotes_escaped(body, len(header), Row(path, above + 2, {}))
    records = csv.reader(
        io.StringIO(body),
        delimiter=delimiter,
        quoting=csv.QUOTE_NONE if quoting == "none" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    named = max((at + 1 for at, name in enumerate(header) if name.strip()), default=0)
    while True:
        here = Row(path, above + 2 + records.line_num, {})
        try:
            cells = next(records)
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise too_long(here) from None
            raise here.error(f'broken quoting ({error}); close each quote, and write "" for one inside') from None
        if sum(map(len, cells)) > MOST_ROW_CHARACTERS:
            raise too_long(here)
        if "".join(cells[named:]).strip():
            raise here.error(f"the row has more cells than the header; put quotes around cells that hold {delimiter!r}")
        if "".join(cells).strip() and cells != header:
            yield row_of(path, here.line, itertools.zip_longest(header, cells, fillvalue=""), "line", delimiter)


def _header(opening: list[str], columns: Sequence[str]) -> tuple[int, str, list[str]]:
    """How many lines of titles lie above it, its delimiter, and its names."""
    known = set(map(column_key, columns))
    candidates = [
        (above, delimiter, next(csv.reader([line[:65536].rstrip("\n")], delimiter=delimiter, skipinitialspace=True)))
        for above, line in enumerate(opening or [""])
        for delimiter in _DELIMITERS
    ]
    best = max(candidates, key=lambda each: len(known.intersection(map(column_key, each[2]))))
    if known.isdisjoint(map(column_key, best[2])):
        return max(candidates[: len(_DELIMITERS)], key=lambda each: len(each[2]))
    return best


def _parquet_rows(path: Path, columns: Sequence[str], may_need: Callable[[str], bool]) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    known = set(map(column_key, columns))
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            check_size(path, sum(group.total_byte_size for group in groups))
            if file.metadata.num_rows > MOST_ROWS:
                raise too_many_rows(path)
            names = file.schema_arrow.names
            wanted = [name for name in names if column_key(name) in known or may_need(name)]
            size = number = 0
            # Small batches, because a few dictionary-encoded bytes can stand for gigabytes.
            for batch in file.iter_batches(batch_size=32, columns=wanted or names):
                check_size(path, size := size + batch.nbytes)
                for cells in batch.to_pylist():
                    row = row_of(path, number := number + 1, (dict.fromkeys(names) | cells).items(), "row")
                    if sum(len(str(cell)) for cell in cells.values()) > MOST_ROW_CHARACTERS:
                        raise too_long(row)
                    yield row
    except (OSError, pyarrow.ArrowException) as error:
        raise unreadable(path, error) from error
