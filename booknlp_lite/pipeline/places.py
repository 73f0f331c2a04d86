"""The columns of `places`."""

from statistics import fmean
from typing import Any

from booknlp_lite.stages.state.analysis import Analysis


def places(book: Analysis) -> dict[str, Any]:
    found = book.places
    return {
        "entity_id": [place.entity for place in found],
        **{
            key: [getattr(place, key) for place in found]
            for key in ("name", "aliases", "type", "is_building")
        },
        "is_named": [bool(place.aliases) for place in found],
        "n_mentions": [len(place.nodes) for place in found],
        "token_id": book.discourse.head_token[[place.evidence for place in found]],
        "confidence": [fmean(place.sure) for place in found],
    }
