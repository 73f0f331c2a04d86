"""One list of all the kinds of question."""

import heapq
from collections.abc import Iterator

from booknlp_lite.report.review.cast import cast_items
from booknlp_lite.report.review.item import Item, Tables
from booknlp_lite.report.review.rows import row_items


def review_items(tables: Tables) -> Iterator[Item]:
    """The highest stake first. Each is worked out when it is asked for."""
    return heapq.merge(cast_items(tables), row_items(tables), key=lambda item: -item.stake)
