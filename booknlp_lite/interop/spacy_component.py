"""The spaCy component: `nlp.add_pipe("booknlp_lite")`.

spaCy imports this module whenever it makes any pipeline, so it loads nothing slow until it is used.
"""

from dataclasses import dataclass

from spacy.language import Language
from spacy.tokens import Doc


@dataclass(frozen=True, slots=True)
class Component:
    """Holds settings and no weights, so that spaCy can pickle it for `n_process`."""

    model: str
    labels: str
    threads: int | None
    device: str

    def __call__(self, doc: Doc) -> Doc:
        from booknlp_lite.api import annotate
        from booknlp_lite.api.spacy_doc import carry_over, to_doc

        text = doc.text
        if not any(map(str.isalpha, text)):  # An empty row in `nlp.pipe` is no error in spaCy.
            return doc
        book = annotate(text=text, model=self.model, threads=self.threads, device=self.device)
        return carry_over(doc, to_doc(book, doc.vocab, labels=self.labels))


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
