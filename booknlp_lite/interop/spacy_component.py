"""The spaCy component: `nlp.add_pipe("booknlp_lite")`.

spaCy imports this module whenever it makes any pipeline, so it loads nothing slow until it is used.
"""

from dataclasses import dataclass

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import filter_spans


@dataclass(frozen=True, slots=True)
class Component:
    """Holds settings and no weights, so that spaCy can pickle it for `n_process`."""

    model: str
    labels: str
    threads: int | None
    device: str

    def __call__(self, doc: Doc) -> Doc:
        from booknlp_lite.api import annotate

        text = doc.text
        if not any(map(str.isalpha, text)):  # An empty row in `nlp.pipe` is no error in spaCy.
            return doc
        book = annotate(text=text, model=self.model, threads=self.threads, device=self.device)
        return _carry_over(doc, book.to_spacy(labels=self.labels, vocab=doc.vocab))


def _carry_over(old: Doc, new: Doc) -> Doc:
    """Keep what earlier components and the caller put on a Doc of the same text with other tokens."""

    def moved(span: Span) -> Span | None:
        edges = span.start_char, span.end_char
        return new.char_span(*edges, span.label, span.kb_id, alignment_mode="expand", span_id=span.id)

    new.user_data.update(old.user_data)  # Extensions are keyed by offset, not by token.
    new.cats.update(old.cats)
    new._context = old._context  # `nlp.pipe(as_tuples=True)` rides on this.
    for name, group in old.spans.items():
        spans = [*filter(None, map(moved, group)), *new.spans.get(name, [])]
        new.spans[name] = SpanGroup(new, name=name, attrs=group.attrs, spans=spans)
    if earlier := filter_spans(filter(None, map(moved, old.ents))):  # As in spaCy's own tagger, these stand.
        taken = {token.i for span in earlier for token in span}
        new.ents = [*earlier, *(span for span in new.ents if taken.isdisjoint(range(span.start, span.end)))]
    return new


@Language.factory(
    "booknlp_lite",
    default_config={"model": "fast", "labels": "spacy", "threads": None, "device": "cpu"},
    assigns=[
        *("token.tag", "token.pos", "token.lemma", "token.dep", "token.head", "token.is_sent_start"),
        *("doc.sents", "doc.ents", "doc.spans"),
    ],
    retokenizes=True,
)
def make_component(
    nlp: Language, name: str, model: str, labels: str, threads: int | None, device: str
) -> Component:
    return Component(model, labels, threads, device)
