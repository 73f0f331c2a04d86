"""Distant reading of a collection: topics, style, word trends, associations and imitation.

Each function takes a folder of tables and returns an `Exploration`. Further keyword arguments choose the
words (the fields of `Words`) and the books (those of `measures.Scope`, such as `where` and `seed`).
"""

from booknlp_lite.explore.classification import classify
from booknlp_lite.explore.comparison import compare
from booknlp_lite.explore.exploration import Exploration
from booknlp_lite.explore.frequency import trends
from booknlp_lite.explore.imitation import imitate
from booknlp_lite.explore.matrix import DocumentTerms, document_terms
from booknlp_lite.explore.reuse import overlap
from booknlp_lite.explore.sentiment import sentiment
from booknlp_lite.explore.stylometry import style
from booknlp_lite.explore.topics import topics
from booknlp_lite.explore.vectors import neighbours
from booknlp_lite.explore.words import Words

__all__ = [
    "DocumentTerms",
    "Exploration",
    "Words",
    "classify",
    "compare",
    "document_terms",
    "imitate",
    "neighbours",
    "overlap",
    "sentiment",
    "style",
    "topics",
    "trends",
]
