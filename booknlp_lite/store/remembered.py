"""Files of what runs were given. No name is used twice, so a folder copied over another adds to its files."""

import secrets
import time
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from booknlp_lite.errors import BadOutput
from booknlp_lite.store.formats import filled
from booknlp_lite.store.layout import REMEMBERED, Layout


def paths(layout: Layout, kind: str) -> list[Path]:
    """Oldest first."""
    names = sorted(name for name in layout.names_in(REMEMBERED) if name.startswith(f"{kind}-"))
    return [layout.root / REMEMBERED / name for name in names]


def add(layout: Layout, kind: str, suffix: str, content: bytes) -> None:
    """Call this while `changing`."""
    # The newest must sort last even if another machine's clock is ahead.
    moment = max([time.time_ns(), *(int(path.name.split("-")[1]) + 1 for path in paths(layout, kind))])
    layout.save(layout.root / REMEMBERED / f"{kind}-{moment:020}-{secrets.token_hex(4)}{suffix}", content)


def read_tables(layout: Layout, kind: str, schema: pa.Schema) -> list[pa.Table]:
    for _ in range(10):
        with suppress(FileNotFoundError):  # It was replaced meanwhile.
            return [read_table(path, schema) for path in paths(layout, kind)]
    raise BadOutput(f"{layout.root / REMEMBERED}: a file here cannot be opened. Try again, or restore it.")


def read_table(path: Path, schema: pa.Schema) -> pa.Table:
    content = path.read_bytes()
    try:
        return filled(pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False), schema)
    except (OSError, pa.ArrowInvalid) as error:
        raise BadOutput(f"{path}: this file is damaged. Restore it, or delete it and run again.") from error


def replace_tables(layout: Layout, kind: str, rows: pa.Table) -> None:
    """Call this while `changing`."""
    earlier = paths(layout, kind)
    if len(rows):
        content = pa.BufferOutputStream()
        pq.write_table(rows, content, compression="zstd")
        add(layout, kind, ".parquet", content.getvalue().to_pybytes())
    for path in earlier:
        path.unlink(missing_ok=True)
