"""Markdown, CSV and booktabs LaTeX, each through pandas."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from ... import escape
from ..file_names import FileNames
from .table import Cell, Row, Table

ROWS_PER_FLOAT = 30
EMPTY = "–"


def write_tables(tables: Sequence[Table], folder: Path) -> None:
    """Each table in each format, then all.md and all.tex, a document that compiles as it is."""
    folder.mkdir()
    names = file_names(tables)
    pages = [to_markdown(table) for table in tables]
    files = {"all.md": "\n".join(pages), "all.tex": _document(names)}
    for name, table, page in zip(names, tables, pages, strict=True):
        files |= {f"{name}.md": page, f"{name}.csv": to_csv(table), f"{name}.tex": to_latex(table, name)}
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


def file_names(tables: Sequence[Table]) -> list[str]:
    names = FileNames()
    return [names.claim(table.title) for table in tables]


def to_markdown(table: Table) -> str:
    def figure(cell: Cell) -> str:
        text = escape.markdown(cell.text)
        return f"{f'**{text}**' if cell.bold else text} {cell.detail}".strip()

    numeric = table.numeric
    body = _shown(table, escape.markdown, figure).to_markdown(
        index=False,
        disable_numparse=True,
        colalign=["right" if column in numeric else "left" for column in table.columns],
    )
    notes = "".join(f"- {escape.markdown(note)}\n" for note in table.notes)
    parts = [f"## {escape.markdown(table.title)}", escape.markdown(table.caption), body, notes]
    return "\n\n".join(parts).rstrip() + "\n"


def to_csv(table: Table) -> str:
    def numbers(row: Row) -> dict[str, str | float | None]:
        flat: dict[str, str | float | None] = {}
        for column, cell in row.cells.items():
            if isinstance(cell, Cell):
                flat |= {column + suffix: value for suffix, value in cell.numbers.items()}
            else:
                flat[column] = escape.spreadsheet(cell)
        return flat

    frame = pd.DataFrame([numbers(row) for row in table.rows])
    notes = (Table("", "", "", [row], table.averaged).notes for row in table.rows)
    frame["Notes"] = [escape.spreadsheet(" ".join(lines)) for lines in notes]
    return frame.rename(columns=escape.spreadsheet).to_csv(index=False, float_format="%.10g", lineterminator="\n")


def to_latex(table: Table, name: str) -> str:
    """Needs booktabs and graphicx. A long table becomes several floats, and a wide one shrinks to the line."""

    def figure(cell: Cell) -> str:
        text = rf"\textbf{{{escape.latex(cell.text)}}}" if cell.bold else escape.latex(cell.text)
        return rf"{text} {{\scriptsize {escape.latex(cell.detail)}}}" if cell.detail else text

    frame, numeric = _shown(table, escape.latex, figure), table.numeric
    alignment = "".join("r" if column in numeric else "l" for column in table.columns)
    floats = []
    for start in range(0, len(frame), ROWS_PER_FLOAT):
        rows = slice(start, start + ROWS_PER_FLOAT)
        tabular = frame.iloc[rows].style.hide(axis="index").to_latex(hrules=True, column_format=alignment)
        caption = f"{table.title}, continued." if start else f"{table.title}. {table.caption}"
        notes = " ".join(Table("", "", "", table.rows[rows], table.averaged).notes)
        lines = [
            r"\begin{table}[htbp]",
            r"\centering\small",
            rf"\caption{{{escape.latex(caption)}}}" + ("" if start else rf"\label{{tab:{name}}}") + r"\smallskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            tabular.rstrip() + "}",
            *([rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {escape.latex(notes)}}}"] if notes else []),
            r"\end{table}",
        ]
        floats.append("\n".join(lines) + "\n")
    return "\n".join(floats)


def _document(names: Sequence[str]) -> str:
    lines = [
        r"\documentclass{article}",
        r"\usepackage{booktabs,graphicx}",
        r"\usepackage[margin=15mm]{geometry}",
        r"\extrafloats{1000}",
        r"\renewcommand{\floatpagefraction}{0.8}",
        r"\begin{document}",
        *(rf"\input{{{name}.tex}}" for name in names),
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


def _shown(table: Table, as_text: Callable[[str], str], figure: Callable[[Cell], str]) -> pd.DataFrame:
    columns = table.columns
    cells = ([row.cells.get(column, EMPTY) for column in columns] for row in table.rows)
    return pd.DataFrame(
        [[figure(cell) if isinstance(cell, Cell) else as_text(cell) for cell in row] for row in cells],
        columns=[as_text(column) for column in columns],
    )
