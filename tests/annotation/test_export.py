from pathlib import Path

import pyarrow as pa
import pytest

from booknlp_lite import Pipeline, store
from booknlp_lite.annotation import export_annotations, read_annotations
from booknlp_lite.annotation.exporting import TOOLS
from booknlp_lite.annotation.formats.standoff import USUAL_TYPES
from booknlp_lite.errors import BadInput, BadOutput
from booknlp_lite.readers import SAMPLE, read_string


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """One story twice: as the model found it, and with the model sure of everything."""
    out, pipeline = tmp_path_factory.mktemp("out"), Pipeline(threads=1)
    reading = read_string(SAMPLE.read_text(encoding="utf-8"), "unsure")
    batches = list(pipeline.stream(reading.document))
    store.write_book(out, reading, batches, model="", model_hash="", fingerprint="")

    def sure(rows):
        for name, value in {"book_id": "without-doubt", "confidence": 1.0}.items():
            if (i := rows.schema.get_field_index(name)) >= 0:
                rows = rows.set_column(i, rows.field(i), pa.repeat(value, len(rows)).cast(rows[name].type))
        return rows

    reading = read_string(reading.document.text, "without-doubt")
    store.write_book(
        out, reading, [(n, sure(rows)) for n, rows in batches], model="", model_hash="", fingerprint=""
    )
    return out


def table(out, name):
    return store.read_table(out, name, book_ids=["unsure"])


@pytest.mark.parametrize("tool", ["brat", "inception"])
def test_without_a_budget_every_prediction_is_exported(out, tmp_path, tool):
    done = export_annotations(out, tmp_path, tool, book_ids=["unsure"])
    documents = read_annotations(tmp_path).documents
    assert done.n_words == table(out, "books").n_words[0]
    assert {document.book for document in documents} == {"unsure"} and len(documents) > 1
    found = [("".join(d.wording(m).split()), m.type, m.form) for d in documents for m in d.mentions]
    rows = table(out, "mentions")
    assert found == list(
        zip(rows.text.str.replace(r"[\s_]", "", regex=True), rows.type, rows.form, strict=True)
    )
    assert [d.wording(event) for d in documents for event in d.events] == list(table(out, "events").word)
    assert sum(len(document.quotes) for document in documents) == len(table(out, "quotes"))


def test_conllu_has_the_whole_parse(out, tmp_path):
    export_annotations(out, tmp_path, "conllu", book_ids=["unsure"])
    [document] = read_annotations(tmp_path / "unsure.conllu").documents
    token_at = {word.start_char: i for i, word in enumerate(document.words)}
    found = [
        (document.wording(w), w.lemma, w.upos, token_at[w.head_char], w.relation) for w in document.words
    ]
    columns = table(out, "tokens")[["word", "lemma", "upos", "head", "relation"]]
    assert found == list(columns.itertuples(index=False, name=None))


@pytest.mark.parametrize("budget", [100, 900])
def test_a_budget_is_spent_where_the_model_is_least_sure(out, tmp_path, budget):
    done = export_annotations(out, tmp_path, "brat", words=budget)
    assert budget - 80 < done.n_words <= budget
    assert {document.book for document in read_annotations(tmp_path).documents} == {"unsure"}


@pytest.mark.parametrize(
    "layers", [["entities"], ["events"], ["speakers"], ["entities", "speakers"], ["speakers", "addressees"]]
)
def test_layers_that_were_not_exported_do_not_come_back(out, tmp_path, layers):
    export_annotations(out, tmp_path, "brat", layers=layers, book_ids=["unsure"])
    assert read_annotations(tmp_path).layers == layers


@pytest.mark.parametrize("tool", ["brat", "inception"])
def test_speakers_and_addressees_come_back_as_the_tables_have_them(out, tmp_path, tool):
    export_annotations(out, tmp_path, tool, book_ids=["unsure"])
    documents = read_annotations(tmp_path).documents
    entity_ids, rows = iter(table(out, "mentions").entity_id), table(out, "quotes").itertuples()
    n_addressed = 0
    for document in documents:
        id_of = {mention.entity: next(entity_ids) for mention in document.mentions}
        for quote, row in zip(document.quotes, rows, strict=False):
            present = set(id_of.values())
            assert id_of.get(quote.speaker) == next(iter(present & {row.speaker_id}), None)
            assert [id_of[who] for who in quote.addressees] == [i for i in row.addressee_ids if i in present]
            n_addressed += bool(quote.addressees)
    assert n_addressed > 20


def test_deleting_a_speakers_link_does_not_say_that_the_passage_has_few_people(out, tmp_path):
    export_annotations(out, tmp_path, "brat", layers=["speakers"], book_ids=["unsure"])
    for path in tmp_path.glob("*.ann"):
        rows = path.read_text(encoding="utf-8").splitlines(keepends=True)
        path.write_text("".join(r for r in rows if r[0] != "R" or r.startswith("R1\t")), encoding="utf-8")
    assert read_annotations(tmp_path).layers == ["speakers"]


def test_corrections_are_never_written_over(out, tmp_path):
    for _ in range(2):
        export_annotations(out, tmp_path, "brat", words=100, new_types=["Ship"])
    assert "\nSHIP\n" in (tmp_path / "annotation.conf").read_text()
    [corrected] = tmp_path.glob("*.ann")
    corrected.write_text("")
    with pytest.raises(BadOutput, match="may hold corrections"):
        export_annotations(out, tmp_path, "brat", words=100)
    assert corrected.read_text() == ""


@pytest.mark.parametrize("options", [{"words": 0}, {"layers": ["syntax"]}])
def test_what_cannot_be_exported_is_refused(out, tmp_path, options):
    with pytest.raises(BadInput):
        export_annotations(out, tmp_path, "brat", **options)


@pytest.mark.parametrize("tool", ["brat", "inception"])
def test_the_configurations_in_the_repository_are_those_that_export_writes(tool):
    for name, text in TOOLS[tool].configuration(USUAL_TYPES).items():
        assert (Path(__file__).parents[2] / "annotations" / tool / name).read_text(encoding="utf-8") == text
