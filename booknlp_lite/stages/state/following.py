"""What follows from a correction."""

from booknlp_lite.stages.state.analysis import Analysis


def followed(book: Analysis) -> Analysis:
    """After a ranker has had its say."""
    return book.pinned()
