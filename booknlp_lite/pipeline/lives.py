"""The columns of `relations`, and those of `characters` about work."""

from typing import Any

from booknlp_lite.book.schema import RELATIONS
from booknlp_lite.stages.state.analysis import Analysis


def relation_columns(book: Analysis) -> dict[str, Any]:
    return {
        "character_id": [tie.one for tie in book.ties],
        "relation": [RELATIONS[tie.relation] for tie in book.ties],
        "other_id": [tie.other for tie in book.ties],
        "confidence": [tie.confidence for tie in book.ties],
        "token_id": [tie.token if tie.token >= 0 else None for tie in book.ties],
        "is_corrected": [tie.token < 0 for tie in book.ties],
    }


def occupation_columns(book: Analysis) -> dict[str, Any]:
    found = [book.occupations.get(i) for i in range(len(book.cast))]
    return {
        "occupation": [own and own.word for own in found],
        "occupation_confidence": [own and own.confidence for own in found],
        "occupation_token_id": [own.token if own and own.token >= 0 else None for own in found],
    }
