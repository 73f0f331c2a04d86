import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from booknlp_lite import api, store
from booknlp_lite.cli import app
from booknlp_lite.errors import UnreadableBook
from booknlp_lite.interop.importer import import_booknlp
from booknlp_lite.interop.importer.cast import find_cast
from booknlp_lite.interop.importer.files import ListedWord, Output
from booknlp_lite.interop.importer.locating import locate_tokens
from booknlp_lite.interop.writer import Options, write_files


@pytest.fixture
def theirs(book, tmp_path):
    write_files(book.tables, book.text, tmp_path / "theirs", "v.1", Options())
    return tmp_path / "theirs"


@pytest.fixture
def imported(theirs, tmp_path):
    def load():
        assert import_booknlp(theirs, tmp_path / "tables").failures == []
        return api.load_book(tmp_path / "tables", "v.1")

    return load


def replace_in(path, old, new):
    content = path.read_bytes()
    assert old in content
    path.write_bytes(content.replace(old, new))


def same(one, other, name, columns):
    return one.tables[name].select(columns.split()) == other.tables[name].select(columns.split())


def test_output_comes_back_as_the_tables_it_was_written_from(book, imported):
    back = imported()
    assert same(
        book, back, "characters", "name aliases gender is_narrator n_mentions n_quotes n_spoken_words"
    )
    assert same(
        book, back, "mentions", "start_token end_token head_token form entity_id character_id quote_id"
    )
    assert same(book, back, "quotes", "start_token n_words speaker_id speaker_mention_id addressee_ids")
    assert same(book, back, "events", "token_id lemma agent_id patient_id position quote_id")
    assert same(
        book, back, "tokens", "word sentence_id paragraph_id relation supersense continues_supersense"
    )
    assert back.quotes[0].text == "“I missed the coach,”"
    assert [back.text[m.start_char : m.end_char] for m in back.mentions] == [m.text for m in back.mentions]


def test_a_book_is_one_section_and_what_booknlp_does_not_say_is_null(book, imported):
    back = imported()
    assert same(book, back, "sections", "section_id chapter_id start_token end_token narrator_id story_id")
    assert {back.point_of_view, back.cast_doubt, *(c.is_alluded for c in back.characters)} == {None}


def test_lists_become_attributes_and_totals(imported):
    back = imported()
    harrow = back.characters[0]
    agent = [(a.lemma, a.is_negated, a.quote_id) for a in harrow.attributes if a.role == "agent"]
    assert agent == [("miss", False, 0), ("say", False, None), ("run", True, 1)]
    assert (harrow.n_agent, harrow.n_patient, harrow.n_poss, harrow.n_mod, harrow.n_events) == (3, 1, 1, 2, 3)
    through = [back.mentions[i].text for i in back.tables["attributes"]["mention_id"].to_pylist()]
    assert through[:5] == ["Miss Harrow", "Miss Harrow", "She", "her father", "her"]


def test_files_saved_on_windows_give_the_same_tables(theirs, imported, tmp_path):
    clean = imported().tables
    for path in theirs.iterdir():
        path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode("utf-8-sig"))
    shutil.rmtree(tmp_path / "tables")
    assert imported().tables == clean


def test_without_tokens_the_text_and_our_model_stand_in(book, theirs, imported, story, tmp_path):
    (theirs / "v.1.tokens").unlink()
    [failure] = import_booknlp(theirs, tmp_path / "tables").failures
    assert "v.1.txt" in failure.cause
    (theirs / "v.1.txt").write_bytes(story.encode())
    back = imported()
    assert same(book, back, "mentions", "start_char end_char text character_id")
    assert same(book, back, "events", "token_id agent_id confidence")
    assert store.read_table(tmp_path / "tables", "books")["model"][0].startswith(
        "BookNLP, with tokens and events"
    )
    assert store.read_table(tmp_path / "tables", "failures").empty


def test_a_book_run_without_events_is_not_one_where_nothing_happens(book, theirs, imported):
    replace_in(theirs / "v.1.tokens", b"\tEVENT", b"\tO")
    assert same(book, imported(), "events", "token_id word agent_id")


@pytest.mark.parametrize(
    ("extension", "old", "new", "cause"),
    [
        ("tokens", b"\tHarrow\tHarrow\t", b"\tMarrow\tHarrow\t", "another run"),
        ("tokens", b"paragraph_ID", b"paragraphId", "paragraph_ID"),
        ("tokens", b"\t5\t11\t", b"\t2\t11\t", "offsets"),
        ("entities", b"2\t38\t38\tPRON\tPER\tHe\n", b"", "counts differ"),
        ("entities", b"\tPRON\tPER\tHe\n", b"", "cut short"),
        ("entities", b"\t38\t38\t", b"\tNone\t38\t", "start_token"),
        ("quotes", "“".encode(), b"\x93", "UTF-8"),
        ("quotes", b"42\t45", b"42\t44", "do not fit"),
        ("book", b"]}}]}", b"", "JSON"),
    ],
)
def test_a_damaged_book_is_refused_and_the_rest_go_on(book, theirs, tmp_path, extension, old, new, cause):
    write_files(book.tables, book.text, theirs, "whole", Options())
    replace_in(theirs / f"v.1.{extension}", old, new)
    [failure] = import_booknlp(theirs, tmp_path / "tables").failures
    assert cause in failure.cause and "v.1" in failure.cause
    assert list(store.read_table(tmp_path / "tables", "books")["book_id"]) == ["whole"]


def test_a_folder_without_output_is_refused(tmp_path):
    with pytest.raises(UnreadableBook, match="no BookNLP output"):
        import_booknlp(tmp_path, tmp_path / "tables")
    assert not (tmp_path / "tables").exists()


def test_books_that_share_an_id_all_get_through_and_resume(book, tmp_path):
    for folder in ("one", "two"):
        write_files(book.tables, book.text, tmp_path / "theirs" / folder, "book", Options())
    assert import_booknlp(tmp_path / "theirs", tmp_path / "tables", workers=2).n_imported == 2
    assert list(store.read_table(tmp_path / "tables", "books")["book_id"]) == ["one-book", "two-book"]
    again = import_booknlp(tmp_path / "theirs" / "two" / "book.tokens", tmp_path / "tables")
    assert (again.n_imported, again.n_skipped) == (0, 1)


def test_an_import_does_not_replace_a_book_of_ours(theirs, write_out):
    out = write_out("v.1")
    import_booknlp(theirs, out)
    assert sorted(store.read_table(out, "books")["model"]) == ["BookNLP", "m"]


def test_the_command_joins_a_sheet_and_fails_with_a_book(theirs, tmp_path):
    (tmp_path / "sheet.csv").write_bytes(b"book_id,year,author_gender\nv.1,1851,woman\n")
    (theirs / "stopped.tokens").write_bytes(b"")
    command = ["import", "booknlp", theirs, "-o", tmp_path / "tables", "--metadata", tmp_path / "sheet.csv"]
    result = CliRunner().invoke(app, list(map(str, command)))
    assert result.exit_code == 1 and "Books imported: 1" in result.output and "stopped" in result.output
    with store.connect(tmp_path / "tables") as tables:
        assert tables.sql("SELECT year, n_events FROM books").fetchall() == [(1851, 5)]


def test_only_individuals_are_characters():
    def chain(form, text, n=2):
        return [{"form": form, "text": text, "quote_id": None}] * n

    he, they, nothing = {"he/him/his": 1.0}, {"they/them/their": 0.7}, {"he/him/his": 0.2, "she/her": 0.2}
    chains = {
        0: chain("PRON", "I", 3),
        1: chain("PROP", "the Coles"),
        2: chain("PROP", "Perry"),
        3: chain("NOM", "a man"),
        4: chain("NOM", "the curate"),
        5: chain("NOM", "a voice", 1),
    }
    genders = {1: they, 2: nothing, 3: he, 4: he}
    cast = find_cast(chains, genders, {5}, 100_000)
    assert [(c["name"], c["gender"]) for c in cast.values()] == [
        ("Perry", "unknown"),
        ("the curate", "he"),
        ("a voice", "unknown"),
    ]
    assert find_cast(chains, genders, {5}, 500)[0]["is_narrator"]


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(["had", "her", "there", "he", ",", "Mr."]), st.booleans())))
def test_known_words_are_found_at_their_own_places(tokens):
    text, expected, listed = "", {}, []
    for token, (word, is_known) in enumerate(tokens):
        text += "" if word == "," else "\r\n" if token % 3 else " "
        if is_known:
            expected[token] = (len(text), len(text) + len(word))
            listed.append(ListedWord(1, "agent", token, word))
        text += word
    output = Output(stem=None, tokens=None, entities=[], quotes=[], supersenses=[], listed=listed, genders={})
    assert locate_tokens(output, text) == expected
