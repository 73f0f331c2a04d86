"""Running the stages over a book, and turning what they find into tables."""

from booknlp_lite.pipeline.pipeline import Pipeline

__all__ = ["Pipeline"]
