"""What the pipeline warns of travels as a table's schema metadata.

That of `quotes` becomes `books.warnings`, and that of `mentions` becomes `books.unapplied`.
"""

from collections.abc import Sequence

import pyarrow as pa

_KEY = b"warnings"


def with_warnings(table: pa.Table, warnings: Sequence[str]) -> pa.Table:
    said = "\n".join(warnings).encode(errors="backslashreplace")  # A file's name need not be valid Unicode.
    return table.replace_schema_metadata({_KEY: said}) if warnings else table


def warnings_of(table: pa.Table) -> list[str]:
    return (table.schema.metadata or {}).get(_KEY, b"").decode().splitlines()
