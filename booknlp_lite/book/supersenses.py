"""Supersenses as spans, where the `tokens` table has them word by word."""

import pyarrow as pa


def supersense_spans(tokens: pa.Table) -> list[tuple[int, int, str]]:
    """Start token, exclusive end token and category, in reading order."""
    spans: list[tuple[int, int, str]] = []
    pairs = zip(tokens["supersense"].to_pylist(), tokens["continues_supersense"].to_pylist(), strict=True)
    for token, (sense, continues) in enumerate(pairs):
        if continues and spans and spans[-1][1] == token:
            spans[-1] = spans[-1][0], token + 1, spans[-1][2]
        elif sense:
            spans.append((token, token + 1, sense))
    return spans
