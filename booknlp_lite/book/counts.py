import pyarrow as pa

from booknlp_lite.book.text import is_word


def count_words(tokens: pa.Table) -> int:
    """How many rows of the `tokens` table hold a letter or a digit."""
    counts = tokens["word"].value_counts()
    words, n = counts.field("values").to_pylist(), counts.field("counts").to_pylist()
    return sum(count for word, count in zip(words, n, strict=True) if is_word(word))
