"""Write docs/tables.md from the schemas. A test fails when that page is stale."""

from pathlib import Path

from booknlp_lite.store import ALL_TABLES

PAGE = Path(__file__).parents[1] / "docs/tables.md"
INTRODUCTION = """\
<!-- Written by scripts/write_table_reference.py. Edit the schemas, not this page. -->
# Tables

```python
import booknlp_lite

quotes = booknlp_lite.read_table("out", "quotes")  # a pandas DataFrame
```

After a finished run, pandas, DuckDB, Polars and R's arrow can also read `out/<table>/` directly.

- Ids count from 0 within a book, so join on `book_id` as well.
- Offsets count code points, and every end is exclusive. For a plain-text file they index the decoded file
  unchanged: CRLF is two, and a header that was left out still counts. For other formats they index the
  extracted text, which `booknlp_lite.read_text` gives.
- `gender` is referential: the pronouns that the text uses. It is not a claim about identity.
- Roles follow Underwood, Bamman and Lee (2018). In "Ann opened her bag; she was tired, and Tom helped her",
  Ann has `opened` (agent), `bag` (poss), `tired` (mod) and `helped` (patient). A conjunct shares the role of
  the first, and `who` stands for its noun. Mentions inside speech count too.
- [Accuracy](accuracy.md) says how far to trust each column, and what filtering on `confidence` buys.
"""


def table_reference() -> str:
    return "\n".join([INTRODUCTION, *(table.markdown() for table in ALL_TABLES.values())])


if __name__ == "__main__":
    PAGE.write_text(table_reference(), encoding="utf-8")
