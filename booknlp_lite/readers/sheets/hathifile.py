"""HathiTrust's inventory: 26 tab-separated columns, no header, no quoting, millions of rows."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from booknlp_lite.readers import catalogue
from booknlp_lite.readers.files import Refusal, open_unpacked
from booknlp_lite.readers.sheets.row import Grid, SheetRow

_COLUMNS = (
    *("htid", "access", "rights", "ht_bib_key", "description", "source", "source_bib_num", "oclc_num"),
    *("isbn", "issn", "lccn", "title", "imprint", "rights_reason_code", "rights_timestamp"),
    *("us_gov_doc_flag", "rights_date_used", "pub_place", "lang", "bib_fmt", "collection_code"),
    *("content_provider_code", "responsible_entity_code", "digitization_agent_code"),
    *("access_profile_code", "author"),
)
_FOR_GROUPING = ("access", "rights", "imprint", "pub_place", "lang", "bib_fmt")
# HathiTrust publishes the column names apart, and people paste them on top.
_FIRST_ROW = re.compile(
    rb"\s*[^\t\r\n]+\t(?:allow|deny|access)\t[^\t\r\n]*\t(?:\d+|ht_bib_key)(?:\t[^\t\r\n]*){21}"
)
_MAX_ROW_CHARS = 2**20


def is_hathifile(start: bytes) -> bool:
    return _FIRST_ROW.match(start) is not None


def stream_cells(path: Path) -> Grid:
    with open_unpacked(path) as file, io.TextIOWrapper(file, "utf-8-sig") as text:
        for number, line in enumerate(iter(lambda: text.readline(_MAX_ROW_CHARS), ""), 1):
            yield number, line.rstrip("\n").split("\t")


def hathifile_rows(grid: Grid) -> Iterator[SheetRow]:
    width = 0
    for number, cells in grid:
        if not "".join(cells).strip():
            continue
        width = width or max(len(cells), len(_COLUMNS))  # A collection's download adds columns of links.
        # An editor that trims lines takes the last tab from a row with no author.
        if not len(_COLUMNS) - 1 <= len(cells) <= width:
            raise Refusal(
                f"line {number} has {len(cells)} columns, and a hathifile has {len(_COLUMNS)}. "
                "Download the file again."
            )
        row = dict(zip(_COLUMNS, [*cells, ""], strict=False))
        values = {
            "title": catalogue.title_in(row["title"]),
            "author": catalogue.author_in(row["author"]),
            "year": catalogue.year_in(row["rights_date_used"]),
            "record_id": catalogue.record_id_in(row["ht_bib_key"]),
            "volume": row["description"].strip() or None,
            **{name: row[name].strip() or None for name in _FOR_GROUPING},
        }
        if row["htid"] != "htid":
            yield SheetRow((row["htid"].strip(),), number, values)
