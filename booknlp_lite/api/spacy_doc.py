"""A book as a spaCy `Doc`. Everything is in tokens and span groups, so `DocBin` keeps it all."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa
import spacy
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import filter_spans
from spacy.vocab import Vocab

from booknlp_lite.api.records import Character, Mention, Records
from booknlp_lite.book.parse import Parse, to_spacy
from booknlp_lite.book.supersenses import supersense_spans
from booknlp_lite.errors import BadInput

_FILLER = re.compile(r"\s+|\S+")


class _Piece(NamedTuple):
    text: str
    token_id: int | None  # None for what our tables have no token for, and a Doc must: it holds all the text.


def to_doc(text: str, tokens: pa.Table, records: Records, vocab: Vocab | None, labels: str) -> Doc:
    """`labels` is "spacy" for the parse as spaCy's English models give it, or "ud" for our tables' own."""
    if labels not in ("spacy", "ud"):
        raise BadInput(f"`labels` is {labels!r}. Choose 'spacy' or 'ud'.")
    doc, places = _parsed(text, tokens, spacy.blank("en").vocab if vocab is None else vocab, labels)

    def span(
        start_token: int, end_token: int, label: str, who: Character | None = None, id: str = ""
    ) -> Span:
        start, end = places[start_token], places[end_token - 1] + 1
        return Span(doc, start, end, label=label, kb_id=who.name if who else "", span_id=id)

    def mention_span(m: Mention) -> Span:
        return span(m.start_token, m.end_token, m.type, m.character, str(m.entity_id))

    mentions = [mention_span(mention) for mention in records.mentions]
    # displaCy's span style looks under "sc" unless told otherwise.
    doc.spans["mentions"] = doc.spans["sc"] = mentions
    doc.ents = filter_spans(s for s, m in zip(mentions, records.mentions, strict=True) if m.form == "PROP")
    doc.spans["quotes"] = [
        span(q.start_token, q.end_token, "QUOTE", q.speaker, str(q.speaker.character_id) if q.speaker else "")
        for q in records.quotes
    ]
    doc.spans["events"] = [span(e.token_id, e.token_id + 1, "EVENT", e.agent) for e in records.events]
    doc.spans["supersenses"] = [span(*sense) for sense in supersense_spans(tokens)]

    chains = defaultdict(list)
    for mention, made in zip(records.mentions, mentions, strict=True):
        chains[mention.entity_id].append(made)
    cast = {character.character_id: character for character in records.characters}
    clusters = (entity_id for entity_id in sorted(chains) if len(chains[entity_id]) > 1 or entity_id in cast)
    for number, entity_id in enumerate(clusters, 1):  # Named as by spaCy's own coreference component.
        attrs: dict[str, object] = {"entity_id": entity_id}
        if who := cast.get(entity_id):
            attrs |= {"name": who.name, "gender": who.gender, "is_narrator": who.is_narrator}
        name = f"coref_clusters_{number}"
        doc.spans[name] = SpanGroup(doc, name=name, attrs=attrs, spans=chains[entity_id])
    return doc


def _parsed(book_text: str, table: pa.Table, vocab: Vocab, labels: str) -> tuple[Doc, list[int]]:
    """The Doc, and the index in it of each of our tokens."""
    ours = table.select(["lemma", "upos", "xpos", "head", "relation"]).to_pydict()
    parse = to_spacy(table) if labels == "spacy" else Parse(ours["head"], ours["relation"])
    pieces: list[_Piece] = []
    spaces: list[bool] = []
    for piece in _pieces(book_text, table):
        if piece.token_id is None and piece.text[0] == " " and spaces and not pieces[-1].text.isspace():
            spaces[-1], piece = True, _Piece(piece.text[1:], None)
        if piece.text:
            pieces.append(piece)
            spaces.append(False)
    places = [index for index, piece in enumerate(pieces) if piece.token_id is not None]

    rows = []
    anchor = places[0] if places else 0  # Filler hangs on the word before it, and so joins its sentence.
    for index, (text, token) in enumerate(pieces):
        if token is None:
            upos, xpos = ("SPACE", "_SP") if text.isspace() else ("X", "XX")
            rows.append((text, text, upos, xpos, anchor, "dep"))
        else:
            anchor, head = index, places[parse.heads[token]]
            label = "ROOT" if head == index else parse.labels[token]  # spaCy's word for it in either scheme.
            rows.append((text, ours["lemma"][token], ours["upos"][token], ours["xpos"][token], head, label))
    words, lemmas, pos, tags, heads, deps = map(list, zip(*rows, strict=True))
    doc = Doc(vocab, words=words, spaces=spaces, lemmas=lemmas, pos=pos, tags=tags, heads=heads, deps=deps)
    return doc, places


def _pieces(text: str, tokens: pa.Table) -> Iterator[_Piece]:
    done = 0
    edges = zip(tokens["start_char"].to_pylist(), tokens["end_char"].to_pylist(), strict=True)
    for token, (start, end) in enumerate(edges):
        yield from (_Piece(filler, None) for filler in _FILLER.findall(text, done, start))
        yield _Piece(text[start:end], token)
        done = end
    yield from (_Piece(filler, None) for filler in _FILLER.findall(text, done))
