"""What a reader should check first: the decisions that would change a book's tables most."""

from booknlp_lite.report.review.item import Item, Tables
from booknlp_lite.report.review.ranking import review_items

__all__ = ["Item", "Tables", "review_items"]
