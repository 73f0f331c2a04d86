"""Rebuild the word list by which scans are mended and rated.

python scripts/list_common_words.py DATA/novels/gutenberg
"""

import re
import sys
from collections import Counter
from pathlib import Path

from booknlp_lite.book.english import WORD_LIST
from booknlp_lite.readers import find_sources, read_source

LEAST_BOOKS = 3  # Fewer lets in typing slips and one author's dialect.
LEAST_BOOKS_IF_SHORT = 15  # Stray letters and syllables are what OCR leaves, too.


def main(folder: Path) -> None:
    n_books: Counter[str] = Counter()
    for source in find_sources([folder]):
        # Not after an apostrophe or before a hyphen, where the "ll" of "I'll" and the "pre" of "pre-" stand.
        words = re.findall(
            r"(?<![\w'’-])[A-Za-z]+(?![\w-])", read_source(source).work_text().replace("_", "")
        )
        n_books.update({word.lower() for word in words})
    common = [w for w, n in n_books.items() if n >= (LEAST_BOOKS if len(w) > 3 else LEAST_BOOKS_IF_SHORT)]
    WORD_LIST.write_text("\n".join(sorted(common)) + "\n", encoding="utf-8")
    print(f"{len(common):,} words in {WORD_LIST}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
