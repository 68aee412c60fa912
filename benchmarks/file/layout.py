"""What the user says about their file. Stored runs lack newer options, so each needs a default here."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self, get_args

from harness.inputs import Quoting, Row, column_key

Column = Literal[
    "id", "task", "context", "question", "answer", "prompt", "tests", "hidden_tests", "entry_point", "solution"
]
COLUMNS: tuple[Column, ...] = get_args(Column)
ANSWER_ALIASES = ("answers", "answer_key", "correct_answer", "correct_option")
Naming = Literal["letter", "text", "index0", "index1"]
"""How an answer names an option."""


@dataclass(frozen=True)
class Layout:
    path: Path | None = None
    columns: Mapping[Column, str] = field(default_factory=dict)
    instruction: str = ""
    answer_format: Literal["auto", "choice", "number", "boolean", "text"] = "auto"
    decimal_mark: Literal["auto", "point", "comma"] = "auto"
    encoding: str | None = None
    quoting: Quoting = "auto"
    sheet: str | None = None
    options: str | tuple[str, ...] | None = None
    option_separator: str | None = None
    answer_is: Literal["auto", Naming] = "auto"
    answer_lists: Literal["auto", "any", "whole"] = "auto"
    answer_separator: str | None = None

    @property
    def option_columns(self) -> tuple[str, ...] | None:
        return (self.options,) if isinstance(self.options, str) else self.options

    def name(self, column: Column) -> str:
        return self.columns.get(column, column)

    def names(self, *columns: Column) -> tuple[str, ...]:
        return tuple(map(self.name, columns))

    def required(self, row: Row, column: Column) -> str:
        text = row.text(self.name(column))
        if not text.strip():
            raise row.error(f'"{self.name(column)}" is missing or empty; fill it in or remove the row')
        return text

    def with_answer_column(self, present: Container[str]) -> Self:
        """Another usual name stands in for "answer" in a file that has just one."""
        aliases = [name for name in ANSWER_ALIASES if column_key(name) in present]
        if self.name("answer") != "answer" or "answer" in present or len(aliases) != 1:
            return self
        return replace(self, columns={**self.columns, "answer": aliases[0]})
