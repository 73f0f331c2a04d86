import pandas as pd
import pytest
from lxml import etree, html
from typer.testing import CliRunner

from booknlp_lite import store
from booknlp_lite.cli import app
from booknlp_lite.errors import BadInput, BadOutput
from booknlp_lite.figures import publish
from booknlp_lite.report import write_report
from booknlp_lite.report.book_figures import network
from booknlp_lite.report.book_page import typical_words
from booknlp_lite.report.pages import book_folder
from booknlp_lite.report.sections import sections
from booknlp_lite.report.story import Scene, read_story
from booknlp_lite.report.storyline import companies, heights
from scripts.benchmarks.report import toy_rows, write_rows, write_toy_book


def text_of(path, xpath="//main"):
    return [" ".join(found.text_content().split()) for found in html.parse(path).xpath(xpath)]


def test_the_index_pools_attention_by_author_gender(report):
    # Women have 6 + 1 of the 7 + 4 words in women's books, and none of the 2 in the man's.
    assert text_of(report.index, "//table[@id='overall']/tbody//th") == [
        "All books",
        "Books by men",
        "Books by women",
    ]
    shares = html.parse(report.index).xpath("//table[@id='overall']/tbody/tr/td[2]/text()")
    assert shares == ["53.8%", "0.0%", "63.6%"]


def test_every_link_leads_to_a_file_inside_the_report(report):
    for page in (report.index, *report.pages.values()):
        addresses = {
            address.split("#")[0] for address in html.parse(page).xpath("//a[not(@download)]/@href")
        } - {""}
        assert addresses
        for address in addresses:
            assert (page.parent / address).resolve().is_relative_to(report.index.parent)
            assert (page.parent / address).is_file()


def test_figures_are_saved_as_png_and_as_svg_whose_names_stay_text(report):
    pictures = sorted(report.index.parent.rglob("*.svg"))
    assert [path.stem for path in pictures] == [
        "attention",
        "events",
        "events",
        "network",
        "presence",
        "storyline",
    ]
    for path in pictures:
        assert path.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
        words = etree.parse(path).xpath("//*[local-name()='text']/text()")
        assert any(word.startswith("</script><img") for word in words) == (
            path.stem in ("presence", "storyline")
        )


def test_a_name_in_the_network_stays_text(tmp_path, markup):
    rows = toy_rows(text := "“Well,” Ada called.\n\n“Yes,” Ben called.", {"Ada": "she", "Ben": "he"})
    rows["characters"][1]["name"] = markup
    write_rows(tmp_path / "out", "talk", text, rows)
    figure = network(read_story(store.Snapshot(tmp_path / "out"), "talk", len(rows["tokens"])))
    words = html.fromstring(publish(figure, tmp_path, "network").inline).xpath("//text/text()")
    assert sum(word.startswith("</script><img") for word in words) == 1


def test_ids_that_differ_only_in_case_or_marks_get_different_folders():
    assert (
        len({book_folder(book_id).lower() for book_id in ("Emma", "emma", "a/b", "a:b", "..", "艾玛")}) == 6
    )


def test_text_free_tables_give_a_page_without_the_wording(tmp_path, write_story):
    store.create(tmp_path / "out", is_text_free=True)
    write_story(tmp_path / "out")
    page = write_report(tmp_path / "out", tmp_path / "pages").pages["ferry"]
    assert "coach" not in page.read_text("utf-8")
    assert "#passages?" not in page.read_text("utf-8")
    assert text_of(page, "//div[@id='cast-list']//tbody/tr/td[1]") == ["Ada", "Ben", "Cora"]
    assert "Give years in a sheet" in text_of(tmp_path / "pages" / "index.html")[0]


def test_books_of_different_models_are_listed_but_not_pooled_unless_asked(tmp_path):
    write_toy_book(tmp_path / "out", "one", "Ada walked.", model="old")
    write_toy_book(tmp_path / "out", "two", "Ben rested.", model="new")
    index = write_report(tmp_path / "out", tmp_path / "pages", max_book_pages=0).index
    assert "different models" in text_of(index)[0]
    assert text_of(index, "//table[@id='overall']") == []
    assert text_of(index, "//div[@id='book-list']//tbody/tr/td[6]") == ["100.0%", "0.0%"]
    write_report(tmp_path / "out", tmp_path / "pages", max_book_pages=0, pool_models=True)
    assert "50.0%" in text_of(index, "//table[@id='overall']")[0]


def test_a_copy_is_named_but_not_counted(tmp_path, write_story):
    write_story(tmp_path / "out", "first")
    write_story(tmp_path / "out", "reprint")
    written = write_report(tmp_path / "out", tmp_path / "pages", max_book_pages=0)
    assert written.n_books == 1
    assert text_of(written.index, "//div[@id='copy-list']//tbody//td") == ["reprint", "", "first"]


def test_a_run_in_which_every_book_failed_still_has_an_index(tmp_path):
    store.create(tmp_path / "out")
    store.settle(tmp_path / "out", failures=[store.Failure("bad", str(tmp_path), "it is empty")])
    [page] = text_of(write_report(tmp_path / "out", tmp_path / "pages").index)
    assert "No book is finished" in page
    assert "it is empty" in page


def test_a_new_report_removes_old_pages_and_keeps_the_users_files(tmp_path):
    write_toy_book(tmp_path / "out", "still", "Nothing at all.")
    page = write_report(tmp_path / "out", tmp_path / "pages").pages["still"]
    (mine := page.with_name("notes.txt")).write_text("mine")
    result = CliRunner().invoke(
        app, ["report", str(tmp_path / "out"), "-o", str(tmp_path / "pages"), "--max-book-pages", "0"]
    )
    assert "Ask for others with --book" in result.output
    assert not page.exists()
    assert mine.read_text() == "mine"


def test_a_page_is_added_to_those_that_are_there_and_an_outdated_one_is_renewed(tmp_path):
    for book_id in ("kept", "edited", "removed", "added"):
        write_toy_book(tmp_path / "out", book_id, "Nothing at all.")
    first = write_report(tmp_path / "out", tmp_path / "pages", book_ids=["kept", "edited", "removed"]).pages
    write_toy_book(tmp_path / "out", "edited", "Something at last, then.")
    store.remove(tmp_path / "out", "removed")
    written = []
    report = write_report(
        tmp_path / "out", tmp_path / "pages", book_ids=["added"], track=lambda ids: written.extend(ids) or ids
    )
    assert written == ["added", "edited"] and list(report.pages) == ["added", "edited", "kept"]
    assert all(page.exists() for page in report.pages.values()) and not first["removed"].exists()
    assert book_folder("kept") in report.index.read_text("utf-8")


def test_mistakes_are_refused_before_anything_is_written(out, tmp_path):
    with pytest.raises(BadOutput, match="not a folder of booknlp-lite tables"):
        write_report(tmp_path, tmp_path / "pages")
    with pytest.raises(BadOutput, match="no book `emma`"):
        write_report(out, tmp_path / "pages", book_ids=["emma"])
    with pytest.raises(BadInput, match="no book matches"):
        write_report(out, tmp_path / "pages", where="year > 2000")
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "index.html").write_text("my site")
    with pytest.raises(BadOutput, match="no report wrote"):
        write_report(out, tmp_path)
    assert (tmp_path / "index.html").read_text() == "my site"


def test_typical_words_are_those_a_character_has_more_of_than_the_cast():
    said = [(who, "say", False) for who in (0, 1) for _ in range(20)]
    own = [(0, "sigh", False)] * 4 + [(0, "care", True)] * 5 + [(1, "ride", False)] * 9 + [(0, "hop", False)]
    rows = pd.DataFrame(said + own, columns=["character_id", "lemma", "is_negated"]).assign(role="agent")
    doubtful = pd.DataFrame([(0, "swear", False, "agent")] * 30, columns=rows.columns)
    rows = pd.concat([rows.assign(confidence=0.9), doubtful.assign(confidence=0.5)])
    assert typical_words(rows)[0]["agent"] == [("sigh", 4)]
    assert typical_words(rows)[1]["agent"][0] == ("ride", 9)


def test_the_storyline_draws_those_who_share_a_conversation_side_by_side():
    people = [0, 1, 2, 3, 4]
    stop = companies([Scene(0, 10, frozenset({0, 1, 3})), Scene(20, 90, frozenset({0, 2, 9}))], people)
    assert [(company.members, bool(company.scene)) for company in stop] == [
        ([0, 2], True),
        ([1, 3], True),
        ([4], False),
    ]
    [height] = heights([stop], people)
    assert (height[2] - height[0], height[3] - height[1]) == pytest.approx((1, 1))
    assert abs(height[1] - height[2]) > 2


def test_a_book_without_headings_is_read_in_parts_that_cover_it():
    parts = sections(["word "] * 30_000, list(range(0, 30_000, 5_000)), [0])
    assert [(section["start"], section["end"]) for section in parts] == [(0, 15_000), (15_000, 30_000)]
    assert parts[1]["title"].endswith("(part 2)")


def test_chapters_of_one_name_are_numbered_where_no_volume_is_named():
    words = ["I.", "Part of the day", "I.", "II."]
    titles = [section["title"] for section in sections(words, [0, 1, 2, 3], [0, 1, 2, 3])]
    assert titles == ["I. (1 of 2)", "Part of the day", "I. (2 of 2)", "II."]


def test_doubtful_casts_are_named_worst_first(tmp_path):
    for book_id, doubt, view in (("sure", 0.2, "third"), ("unsure", 0.8, "first"), ("old", None, None)):
        write_toy_book(tmp_path / "out", book_id, book_id, {}, cast_doubt=doubt, point_of_view=view)
    report = write_report(tmp_path / "out", tmp_path / "pages")
    assert text_of(report.index, "//ol[@id='worst-casts']/li") == ["unsure (0.80)", "sure (0.20)"]
    assert "Books above 0.5: 1 of 2" in text_of(report.index)[0]
    assert text_of(report.index, "//div[@id='book-list']//tbody/tr[3]/td[position() > 7]") == [
        "first person",
        "0.80",
    ]
    says_so = {
        book_id: bool(text_of(page, "//*[@id='doubtful-cast']")) for book_id, page in report.pages.items()
    }
    assert says_so == {"old": False, "sure": False, "unsure": True}


def test_a_volumes_first_chapter_is_named_for_both():
    words = ["VOLUME I", "CHAPTER I", "Rain.", "CHAPTER II", "VOLUME II", "I went.", "CHAPTER II"]
    titles = [section["title"] for section in sections(words, list(range(7)), [0, 3, 4, 6])]
    assert titles == ["VOLUME I, CHAPTER I", "VOLUME I, CHAPTER II", "VOLUME II", "VOLUME II, CHAPTER II"]
