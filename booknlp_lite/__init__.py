"""Who is in a novel, what they do, who says what, and what really happens."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from booknlp_lite.errors import BookNLPError
from booknlp_lite.version import __version__

if TYPE_CHECKING:
    from booknlp_lite.api import Book, annotate, load_book
    from booknlp_lite.collection import run
    from booknlp_lite.nn.preparing import prepare
    from booknlp_lite.pipeline import Pipeline
    from booknlp_lite.store import read_table, read_text

__all__ = [
    "Book",
    "BookNLPError",
    "Pipeline",
    "__version__",
    "annotate",
    "load_book",
    "prepare",
    "read_table",
    "read_text",
    "run",
]

# Loaded on first use, so that importing the package costs no model, NumPy or pandas.
_HOMES = {
    "Book": "api",
    "annotate": "api",
    "load_book": "api",
    "run": "collection",
    "prepare": "nn.preparing",
    "Pipeline": "pipeline",
    "read_table": "store",
    "read_text": "store",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
