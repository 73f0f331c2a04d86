import pytest
import spacy
from spacy import displacy
from spacy.tokens import DocBin

from booknlp_lite import api
from booknlp_lite.errors import BadInput
from booknlp_lite.interop import spacy_component  # noqa: F401  An install's entry point imports it.


@pytest.fixture
def nlp(pipeline):
    nlp = spacy.blank("en")
    nlp.add_pipe("booknlp_lite")
    return nlp


def summary(doc):
    tokens = [(t.text_with_ws, t.lemma_, t.pos_, t.tag_, t.dep_, t.head.i, t.ent_type_) for t in doc]
    groups = {n: (g.attrs, [(s.text, s.label_, s.kb_id_, s.id_) for s in g]) for n, g in doc.spans.items()}
    return tokens, groups


def test_the_doc_has_tags_parse_and_sentences(nlp, story):
    doc = nlp(story)
    assert doc.text == story
    assert (doc[3].tag_, doc[3].dep_, doc[3].head.lemma_) == ("JJ", "acomp", "be")
    assert [sentence.root.text for sentence in doc.sents] == ["was", "met", "said", "said", "gave", "None"]
    assert "her father" in [chunk.text for chunk in doc.noun_chunks]


def test_span_groups_hold_nested_mentions_chains_quotes_and_events(nlp, story):
    doc = nlp(story)
    assert [(s.text, s.kb_id_) for s in doc.spans["mentions"]][2:4] == [
        ("her father", "Mr. Vane"),
        ("her", "Miss Harrow"),
    ]
    assert [span.text for span in doc.ents] == ["Miss Harrow", "Mr. Vane"]
    chain = doc.spans["coref_clusters_2"]
    assert (chain.attrs["name"], [span.text for span in chain]) == (
        "Mr. Vane",
        ["her father", "Mr. Vane", "He"],
    )
    assert [(s.text, s.kb_id_) for s in doc.spans["quotes"]][1] == ("“You did not _run_,”", "Mr. Vane")
    assert [span.text for span in doc.spans["events"]] == ["met", "missed", "said", "said", "gave"]
    assert doc.spans["supersenses"][-1].text == "gave up"


@pytest.mark.parametrize("before", [" ", "  \n ", "\ufeff_", "a title  \t"])
def test_text_without_tokens_is_kept(pipeline, story, before):
    doc = api.annotate(text=before + story + "  ").to_spacy()
    assert doc.text == before + story + "  " and len(list(doc.sents)) == 6


def test_docbin_and_a_saved_pipeline_keep_everything(nlp, story, tmp_path):
    doc = nlp(story)
    [back] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert summary(back) == summary(doc)
    nlp.to_disk(tmp_path / "saved")
    assert summary(spacy.load(tmp_path / "saved")(story)) == summary(doc)


@pytest.mark.parametrize(("style", "shown"), [("dep", "nsubjpass"), ("ent", "PER"), ("span", "FAC")])
def test_displacy_draws_it(nlp, story, style, shown):
    assert shown in displacy.render(nlp(story), style=style, jupyter=False)


def test_what_came_before_is_kept(nlp, story):
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": "NAME", "pattern": "Harrow"}])
    (doc, context), (empty, _) = nlp.pipe([(story, "first"), ("", "second")], as_tuples=True)
    assert (context, len(empty)) == ("first", 0)
    assert [(span.text, span.label_) for span in doc.ents] == [("Harrow", "NAME"), ("Mr. Vane", "PER")]


def test_labels_can_be_universal(book):
    doc = book.to_spacy(labels="ud")
    assert (doc[2].dep_, doc[2].head.text, doc[3].dep_) == ("cop", "tired", "ROOT")
    with pytest.raises(BadInput, match="labels"):
        book.to_spacy(labels="stanford")
