"""What the pipeline warns of travels with a book's `quotes`, as that table's schema metadata."""

from collections.abc import Sequence

import pyarrow as pa

_KEY = b"warnings"


def with_warnings(quotes: pa.Table, warnings: Sequence[str]) -> pa.Table:
    return quotes.replace_schema_metadata({_KEY: "\n".join(warnings)}) if warnings else quotes


def warnings_of(quotes: pa.Table) -> list[str]:
    return (quotes.schema.metadata or {}).get(_KEY, b"").decode().splitlines()
