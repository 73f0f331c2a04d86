"""A table is defined once: writers, readers and the reference page all follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: pa.DataType
    meaning: str
    nullable: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    meaning: str
    columns: tuple[Column, ...]

    def arrow_schema(self) -> pa.Schema:
        return pa.schema([pa.field(c.name, c.type, c.nullable) for c in self.columns])

    def rows(self, book_id: str, values: Mapping[str, Any]) -> pa.Table:
        """One book's rows, from a list or array for each column but `book_id`."""
        arrays = [_as_array(values[c.name], c.type) for c in self.columns[1:]]
        return pa.table([pa.repeat(book_id, len(arrays[0])), *arrays], schema=self.arrow_schema())

    def markdown(self) -> str:
        lines = [f"## `{self.name}`", "", self.meaning, "", "| Column | Type | Meaning |", "|---|---|---|"]
        for c in self.columns:
            lines.append(f"| `{c.name}` | {c.type}{', or null' if c.nullable else ''} | {c.meaning} |")
        return "\n".join(lines) + "\n"


def _as_array(values: Any, kind: pa.DataType) -> pa.Array:
    return values.cast(kind) if isinstance(values, pa.Array) else pa.array(values, kind)


BOOK_ID = Column("book_id", pa.string(), "The file's stem, or a volume's HathiTrust id.")
