import json
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from booknlp_lite import api, booknlp, store
from booknlp_lite.booknlp import ALL_STEPS, BookNLP
from booknlp_lite.cli import app
from booknlp_lite.errors import BadInput, BadOutput
from booknlp_lite.files.names import file_stems
from booknlp_lite.interop.writer import Options, export_booknlp, write_files

EXTENSIONS = ["book", "book.html", "entities", "quotes", "supersense", "tokens"]


@pytest.fixture
def process(pipeline, story_file, tmp_path):
    def run(**params):
        folder = tmp_path / "new" / "files"
        BookNLP("en", {"pipeline": ALL_STEPS, "model": "small", **params}).process(
            str(story_file), folder, "x"
        )
        return folder

    return run


def lines(path):
    return [line.split("\t") for line in path.read_bytes().decode().split("\n")[:-1]]


def characters(folder):
    return json.loads((folder / "x.book").read_bytes())["characters"]


def test_tokens_have_booknlps_columns_and_spacys_parse(process):
    header, *rows = lines(process() / "x.tokens")
    assert " ".join(header) == (
        "paragraph_ID sentence_ID token_ID_within_sentence token_ID_within_document word lemma byte_onset "
        "byte_offset POS_tag fine_POS_tag dependency_relation syntactic_head_ID event"
    )
    assert " ".join(rows[2]) == "0 0 2 2 was be 12 15 AUX VBD ROOT 2 O"
    assert " ".join(rows[19]) == "1 2 2 19 missed miss 75 81 VERB VBD ccomp 25 EVENT"
    assert rows[42][4] == '"'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_offsets_slice_the_file_as_python_reads_it(process, story, story_file, read_tsv, encoding):
    story_file.write_bytes(story.encode(encoding))
    text = story_file.read_text(encoding="utf-8")
    rows = read_tsv(process() / "x.tokens")
    assert [text[int(r["byte_onset"]) : int(r["byte_offset"])] for r in rows] == [r["word"] for r in rows]


def test_spans_include_both_ends_and_join_their_tokens(process):
    folder = process()
    assert lines(folder / "x.entities")[:5] == [
        ["COREF", "start_token", "end_token", "prop", "cat", "text"],
        ["1", "0", "1", "PROP", "PER", "Miss Harrow"],
        ["1", "7", "7", "PRON", "PER", "She"],
        ["1", "11", "11", "PRON", "PER", "her"],
        ["2", "11", "12", "NOM", "PER", "her father"],
    ]
    assert lines(folder / "x.quotes") == [
        ["quote_start", "quote_end", "mention_start", "mention_end", "mention_phrase", "char_id", "quote"],
        ["17", "23", "24", "24", "she", "1", "“ I missed the coach , ”"],
        ["27", "33", "35", "36", "Mr. Vane", "2", "“ You did not run , ”"],
        ["42", "45", "None", "None", "None", "None", '" None <b> "'],
    ]
    assert lines(folder / "x.supersense")[::3] == [
        ["start_token", "end_token", "supersense_category", "text"],
        ["39", "40", "verb.change", "gave up"],
    ]


def test_a_speakers_mention_is_theirs_and_in_narration(book, tmp_path):
    quotes = book.tables["quotes"]
    column = quotes.schema.get_field_index("speaker_mention_id")
    inside_or_anothers = quotes.set_column(column, "speaker_mention_id", [[5, 7, None]])
    write_files(book.tables | {"quotes": inside_or_anothers}, book.text, tmp_path, "x", Options())
    assert [row[4] for row in lines(tmp_path / "x.quotes")[1:]] == ["she", "Mr. Vane", "None"]


def test_the_book_file_lists_words_by_booknlps_rules(process):
    harrow, vane = characters(process())
    assert list(harrow) == ["agent", "patient", "mod", "poss", "id", "g", "count", "mentions"]
    assert [[word["w"] for word in harrow[role]] for role in ("agent", "patient", "mod", "poss")] == [
        ["missed", "said", "run"],
        ["met"],
        ["tired", "cold"],
        ["father"],
    ]
    assert vane["agent"] == [{"w": "met", "i": 9}, {"w": "said", "i": 34}, {"w": "gave", "i": 39}]
    assert vane["mentions"] == {
        "proper": [{"c": 1, "n": "Mr. Vane"}],
        "common": [{"c": 1, "n": "her father"}],
        "pronoun": [{"c": 1, "n": "He"}],
    }
    assert (harrow["count"], harrow["g"]["argmax"], harrow["g"]["total"]) == (6, "she/her", 3)
    assert len(harrow["g"]["inference"]) == 5


def test_gender_follows_the_characters_table(book, tmp_path):
    cast = book.tables["characters"]
    cast = cast.set_column(cast.schema.get_field_index("gender"), "gender", [["he", "unknown"]])
    write_files(book.tables | {"characters": cast}, book.text, tmp_path, "x", Options())
    harrow, vane = characters(tmp_path)
    assert (harrow["g"]["argmax"], vane["g"]) == ("he/him/his", None)


def test_the_page_has_three_parts_and_escapes_the_text(process):
    page = (process() / "x.book.html").read_text(encoding="utf-8")
    assert "3 Mr. Vane (1) her father (1) <br />" in page
    assert "<h3>VEH</h3><p>1 the coach <br />" in page
    assert "”</font><sub>[2-mr. vane]</sub>" in page and "[None-None]" in page
    assert "&lt;b&gt;" in page and "<b>" not in page


def test_id_0_is_the_narrator_or_nobody(process, pipeline):
    assert [entry["id"] for entry in characters(process())] == [1, 2]
    pipeline.narrator = 1
    folder = process()
    assert [entry["id"] for entry in characters(folder)] == [1, 0]
    assert "Mr. Vane (1)/[NARRATOR]" in (folder / "x.book.html").read_text(encoding="utf-8")


def test_steps_choose_the_files(process, read_tsv):
    folder = process(pipeline="quote,entity")
    assert sorted(path.name for path in folder.iterdir()) == ["x.entities", "x.quotes", "x.tokens"]
    assert {row["event"] for row in read_tsv(folder / "x.tokens")} == {"O"}
    ids = {row["text"]: row["COREF"] for row in read_tsv(folder / "x.entities")}
    assert (ids["Mr. Vane"], ids["He"], ids["her father"]) == ("2", "-1", "-1")


def test_pronouns_only_keeps_a_description_from_a_name(process):
    vane = characters(process(pronominalCorefOnly=True))[1]
    assert (vane["count"], vane["mentions"]["common"]) == (2, [])


def test_gender_categories_are_the_users(process):
    harrow, vane = characters(process(referential_gender_cats=[["she", "hers"], ["it"]]))
    assert (harrow["g"]["inference"], vane["g"]) == ({"she/hers": 1.0, "it": 0.0}, None)


@pytest.mark.parametrize(
    ("params", "named"),
    [
        ({"pipeline": "entity,parse"}, "parse"),
        ({"pipeline": "entity,coref"}, "needs quote"),
        ({"pipeline": "event"}, "needs entity"),
        ({"model": "custom"}, "custom"),
        ({"model": "medium"}, "medium"),
        ({"coref_model_path": "a.model"}, "coref_model_path"),
        ({"spacy_model": "en_core_web_trf"}, "spacy_model"),
        ({"referential_gender_hyperparameterFile": None}, "referential_gender_hyperparameterFile"),
        ({"referential_gender_cats": ["she", "he"]}, "referential_gender_cats"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(process, params, named):
    with pytest.raises(BadInput, match=named):
        process(**params)


def test_other_settings(monkeypatch):
    loaded = []
    monkeypatch.setattr(api.annotating, "_load_pipeline", lambda model, *settings: loaded.append(model))
    BookNLP(
        "en", {"pipeline": "entity", "model": "small", "model_path": "w", "spacy_model": "en_core_web_sm"}
    )
    with pytest.warns(UserWarning, match="pipelne"):
        BookNLP(language="en", model_params={"pipeline": "entity", "model": "big", "pipelne": ""})
    monkeypatch.setattr("booknlp_lite.nn.preparing.prepare", lambda folder: folder)
    monkeypatch.setattr("booknlp_lite.nn.model.model_identity", str)
    BookNLP("en", {"pipeline": "entity", "model": "big", "model_path": "w"})
    assert [Path(model).as_posix() for model in loaded] == ["fast", "best", "w/booknlp-lite-best"]
    with pytest.raises(BadInput, match="language"):
        BookNLP("fr", {"pipeline": "entity", "model": "small"})
    with pytest.raises(BadInput, match="no `model`"):
        BookNLP("en", {"pipeline": "entity"})


def test_an_empty_file_creates_nothing(process, story_file, capsys):
    story_file.write_bytes(b"\n")
    assert not process().parent.exists()
    assert "empty" in capsys.readouterr().out


def test_a_folder_that_cannot_be_made_is_named(process, tmp_path):
    (tmp_path / "new").write_bytes(b"mine")
    with pytest.raises(BadOutput, match="cannot write"):
        process()


def test_the_module_takes_booknlps_flags(pipeline, story_file, tmp_path, monkeypatch):
    flags = ["-l", "en", "-i", str(story_file), "-o", str(tmp_path / "o"), "--id", "x"]
    monkeypatch.setattr(sys, "argv", ["booknlp", *flags])
    booknlp.main()
    assert sorted(path.name for path in (tmp_path / "o").iterdir()) == [f"x.{e}" for e in EXTENSIONS]


def test_export_writes_what_process_does(process, write_out, story, story_file, tmp_path):
    story_file.write_bytes(story.encode("utf-8-sig"))
    folder, out = process(), write_out("x", "y", path=str(story_file))
    command = ["export", "booknlp", str(out), "-o", str(tmp_path / "exported"), "--book", "x"]
    assert CliRunner().invoke(app, command).exit_code == 0
    exported = {path.name: path.read_bytes() for path in (tmp_path / "exported").glob("[!.]*")}
    assert exported == {path.name: path.read_bytes() for path in folder.iterdir()}


def test_export_replaces_its_own_files_but_not_an_edited_one(write_out, tmp_path):
    out, folder = write_out("x", "y"), tmp_path / "exported"
    assert export_booknlp(out, folder) == export_booknlp(out, folder) == 2
    (folder / "y.quotes").write_text("corrected by hand")
    (folder / "x.tokens").unlink()
    with pytest.raises(BadOutput, match=r"y\.quotes: this file exists"):
        export_booknlp(out, folder)
    assert (folder / "y.quotes").read_text() == "corrected by hand"
    assert not (folder / "x.tokens").exists()


def test_text_free_tables_are_refused(tmp_path):
    store.create(tmp_path / "out", is_text_free=True)
    with pytest.raises(BadOutput, match="text-free"):
        export_booknlp(tmp_path / "out", tmp_path / "exported")


def test_file_names_suit_windows_and_stay_distinct():
    stems = file_stems(["uc2.ark:/13960/t0", "aux", "../up", "why?", "Émile 1", "Emma", "emma"])
    assert list(stems.values())[:5] == ["uc2.ark+=13960=t0", "_aux", "_.=up", "why_", "Émile 1"]
    assert stems["Emma"].casefold() != stems["emma"].casefold()
