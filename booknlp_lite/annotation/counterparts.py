"""Which quotes and people of one annotation are which of another's. Their ids mean nothing across the two."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable

from booknlp_lite.annotation.chains import paired
from booknlp_lite.annotation.phrases import head_word
from booknlp_lite.annotation.record import COREFERENCE, Annotated, Mention, Quote

Votes = Counter[tuple[Hashable, Hashable]]


def answer_to(quote: Quote, response: Annotated) -> Quote | None:
    """The response's quote that overlaps it most."""
    quotes = response.quotes
    first, last = (bisect_left(quotes, edge, key=lambda q: q.start_char) for edge in quote.span)
    overlaps = {
        q: min(q.end_char, quote.end_char) - max(q.start_char, quote.start_char)
        for q in quotes[max(0, first - 1) : last]
    }
    return max((q for q in overlaps if overlaps[q] > 0), key=overlaps.__getitem__, default=None)


def counterparts(key: Annotated, response: Annotated) -> dict[Hashable, Hashable]:
    """The response's entity for each of the key's, by the mentions that they share."""

    def head(m: Mention) -> int:
        return m.start_char + head_word(key.text[m.start_char : m.end_char])[0]

    theirs: dict[Hashable, str | None] = {head(m): m.entity for m in response.mentions}
    theirs |= {m.span: m.entity for m in response.mentions}
    marked: list[tuple[str | None, str | None]] = [
        (m.entity, theirs.get(m.span) or theirs.get(head(m))) for m in key.mentions if m.entity
    ]
    mentioned = {entity for entity, _ in marked}
    # LitBank's quotations name their speakers and mark no mention, so there the quotes decide.
    answered = [(q, answer) for q in key.quotes if (answer := answer_to(q, response))]
    marked += [(q.speaker, a.speaker) for q, a in answered if q.speaker and q.speaker not in mentioned]
    votes: Votes = Counter(pair for pair in marked if pair[1])
    if mentioned and COREFERENCE not in key.layers:  # Two may be one person.
        return {entity: other for (entity, other), _ in votes.most_common()[::-1]}
    found = paired(votes)
    settled, taken = {*mentioned, *found}, set(found.values())
    silent: Votes = Counter(
        (hearer, other)
        for q, a in answered
        for hearer in q.addressees
        for other in a.addressees[:1]
        if hearer not in settled and other not in taken
    )
    return found | paired(silent)
