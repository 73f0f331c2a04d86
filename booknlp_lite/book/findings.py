"""What the pipeline finds of a book as a whole travels with `characters`, as that table's schema metadata."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

_KINDS = {"point_of_view": (str, ""), "cast_doubt": (float, ".3f")}  # Each one's type and format.


def with_findings(characters: pa.Table, about: Mapping[str, Any]) -> pa.Table:
    """`about` is a row of `books`."""
    known = {name: format(about[name], spec) for name, (_, spec) in _KINDS.items() if about[name] is not None}
    return characters.replace_schema_metadata(known or None)


def findings_of(characters: pa.Table) -> dict[str, Any]:
    """By their columns in `books`."""
    said = {key.decode(): value.decode() for key, value in (characters.schema.metadata or {}).items()}
    return {name: kind(said[name]) for name, (kind, _) in _KINDS.items() if said.get(name)}
