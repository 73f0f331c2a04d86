"""One book in memory, for notebooks and scripts. `run` is for collections."""

from booknlp_lite.api.annotating import annotate, load_pipeline
from booknlp_lite.api.book import Book, load_book

__all__ = ["Book", "annotate", "load_book", "load_pipeline"]
