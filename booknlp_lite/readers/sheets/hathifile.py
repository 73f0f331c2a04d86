"""HathiTrust's inventory: 26 tab-separated columns, no header, no quoting, millions of rows."""

import re
from collections.abc import Iterator
from pathlib import Path

from booknlp_lite.readers import catalogue
from booknlp_lite.readers.files import Refusal, open_unpacked
from booknlp_lite.readers.sheets.columns import SheetRow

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
    rb"\s*[^\t\n]+\t(?:allow|deny|access)\t[^\t\n]*\t(?:\d+|ht_bib_key)(?:\t[^\t\n]*){21}"
)
_MAX_ROW_BYTES = 2**20


def is_hathifile(start: bytes) -> bool:
    return _FIRST_ROW.match(start) is not None


def read_hathifile(path: Path) -> Iterator[SheetRow]:
    with open_unpacked(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(_MAX_ROW_BYTES), b""), 1):
            cells = line.decode().removeprefix("\ufeff").rstrip("\r\n").split("\t")
            if not line.strip() or cells[0] == "htid":
                continue
            # An editor that trims lines takes the last tab from a row with no author.
            if len(cells) not in (len(_COLUMNS) - 1, len(_COLUMNS)):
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
            yield SheetRow((row["htid"].strip(),), number, values)
