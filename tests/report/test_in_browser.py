import pytest

from booknlp_lite import store
from booknlp_lite.report import write_report
from scripts.benchmarks.report import write_toy_book


@pytest.fixture
def story(visit, report):
    return visit(report.pages["../a:b"])


def marked(page):
    return page.locator("#found mark").all_text_contents()


def test_the_reader_shows_the_words_as_written_with_their_layers(story):
    assert story.locator("#text p").nth(1).text_content() == (
        "Ada walked to the 🚢 ferry. Then she waited, and she waited."
    )
    assert story.locator("#text .quote").nth(1).text_content() == "Ada“I missed the coach,”"
    assert story.locator("#text .event").all_text_contents()[:3] == ["walked", "waited", "waited"]
    assert story.locator("#text .mention").all_text_contents() == ["Ada", "she", "she", "Ben", "Ada", "Cora"]


def test_doubtful_attributions_look_doubtful(story, click):
    assert story.locator("#text .speaker").all_text_contents() == ["Ben", "Ada", "Ben?"]
    look = "(marks) => marks.map((mark) => getComputedStyle(mark).textDecorationStyle)"
    assert story.locator("#text .mention").evaluate_all(look)[:2] == ["solid", "dotted"]
    click(story, ".totals li:has-text('doubtful') a")
    assert marked(story) == ["“So did Cora.”"]


def test_a_layer_can_be_hidden_and_a_character_followed(story):
    story.uncheck("[data-layer=quotes]")
    assert not story.locator("#text .speaker").first.is_visible()
    story.select_option("#follow", label="Ben")
    assert story.locator("#text .followed").all_text_contents() == ["Ben"]


def test_every_count_in_the_cast_leads_to_that_many_passages(story, click):
    links = story.locator("#cast-list tbody tr:first-child a").all()
    counts = [link for link in links if link.text_content().isdigit()]
    assert [link.text_content() for link in counts] == ["5", "2", "10", "5", "5"]
    for link in counts[:2] + counts[3:]:
        click(story, link)
        assert len(marked(story)) == int(link.text_content())
    assert story.text_content("#passages h2") == "5 characterizing words · Ada · does"
    click(story, counts[2])
    assert story.text_content("#passages h2") == "2 quotes · 10 words · Ada"
    assert "waited" not in story.text_content("#cast-list tbody")  # Each is hers by a doubtful "she".


def test_a_passage_opens_its_chapter_and_the_books_markup_stays_text(story, markup, click):
    click(story, "#cast-list tbody tr:first-child td:nth-child(4) a")
    click(story, "#found li:nth-child(2) a")
    assert "“Is it <b>you</b></script>?”" in story.text_content("#text .sought")
    assert story.locator("#section option:checked").text_content() == "CHAPTER II"
    assert story.text_content("h1") == story.title() == markup
    click(story, story.locator("[data-turn='-1']").first)
    assert story.locator("#text p").first.text_content() == "CHAPTER I"


@pytest.mark.parametrize(
    ("figure", "heading"),
    [("presence", "5 mentions · Ada"), ("storyline", "1 conversation"), ("events", "8 events")],
)
def test_a_mark_in_a_figure_leads_to_its_passages(story, figure, heading, click):
    click(story, story.locator(f"#{figure}-figure svg a").first)
    assert story.text_content("#passages h2").startswith(heading)


def test_a_character_in_the_network_leads_to_their_exchanges(story, click):
    click(story, story.locator("#network-figure svg a").last)
    assert story.text_content("#passages h2") == "1 exchange · 2 replies · Ben"


def test_the_list_of_books_sorts_and_searches(visit, report, markup):
    page = visit(report.index)

    def column(number):
        return page.locator(f"#book-list tbody tr:visible td:nth-child({number})").all_text_contents()

    page.click("#book-list th:has-text('Year') button")
    assert column(4) == ["1851", "1850", "900", ""]
    page.click("#book-list th:has-text('Year') button")
    assert column(4) == ["900", "1850", "1851", ""]
    page.fill("#book-list [name=search]", 'ONERROR="window')
    assert column(2) == [markup]
    assert page.text_content("#failure-list td:nth-child(2)") == f"damaged {markup}"


def test_a_share_in_the_list_leads_to_the_words_behind_it(visit, report):
    page = visit(report.index)
    page.click("#book-list a:text-is('85.7%')")
    page.wait_for_selector("#found li")
    assert marked(page) == ["walked", "waited", "waited", "replied", "called", "knocked"]


def test_a_long_list_shows_its_first_rows_and_searches_them_all(visit, tmp_path):
    write_toy_book(tmp_path / "out", "crowd", "Nothing.", {f"Guest{i}": "he" for i in range(12)})
    page = visit(write_report(tmp_path / "out", tmp_path / "pages").pages["crowd"])
    assert page.text_content("#cast-list output") == "8 of 12"
    page.fill("#cast-list [name=search]", "guest11")
    assert page.locator("#cast-list tbody td").first.inner_text().strip() == "Guest11"
    page.fill("#cast-list [name=search]", "")
    page.click("#cast-list .more")
    assert page.locator("#cast-list tbody tr").count() == 12


def test_a_book_with_nobody_in_it_says_so(visit, report):
    page = visit(report.pages["still"])
    assert "No character was found" in page.text_content("main")
    assert page.text_content("#text") == "Nothing at all."


def test_a_tie_leads_to_the_pairs_own_exchange(visit, novel, click):
    page = visit(novel.pages["novel"])
    assert "A tie joins two characters who speak in turn" in page.text_content("#network-figure")
    ties = page.locator("#network-figure svg a[aria-label*=' and ']").all()
    assert len(ties) == 3
    for tie in ties:
        click(page, lambda tie=tie: tie.press("Enter"))
        pair = set(tie.get_attribute("aria-label").removeprefix("exchanges · ").split(" and "))
        exchanges = page.locator("#found li").all()
        assert [set(exchange.locator("b").all_text_contents()) for exchange in exchanges] == [pair] * 4
    assert page.text_content("#passages h2") == "4 exchanges · 12 replies · Cora and Dan"
    click(page, "#cast-list a:text-is('waited')")
    assert marked(page) == ["waited"] * 24


def test_each_volumes_chapters_have_their_own_labels(visit, novel):
    labels = visit(novel.pages["novel"]).locator("#section option").all_text_contents()
    assert labels[:3] == ["VOLUME I", "VOLUME I, CHAPTER 1", "VOLUME I, CHAPTER 2"]
    assert labels[3:] == ["VOLUME II", "VOLUME II, CHAPTER 1", "VOLUME II, CHAPTER 2"]


def test_a_figure_downloads_as_the_file_beside_the_page(visit, novel):
    page = visit(novel.pages["novel"])
    assert page.locator("#network-figure svg text").all_text_contents().count("Cora") == 1
    for kind in ("png", "svg"):
        with page.expect_download() as download:
            page.click(f"#network-figure a:text-is('{kind.upper()}')")
        assert download.value.suggested_filename == f"novel-network.{kind}"
        saved = download.value.path().read_bytes()
        assert saved == novel.pages["novel"].with_name(f"network.{kind}").read_bytes()
    assert b"stroke: #ffffff" not in saved  # A name's halo is a second copy of it, in outlines.


def test_books_are_found_by_words_in_any_order_and_filtered_by_column(visit, novel):
    page = visit(novel.index)
    page.click("#book-list summary")
    for name, asked, n_found in [
        ("search", "Ada in Wonderland", 1),
        ("search", "Lewis Carroll", 1),
        ("search", "anne bronte", 30),
        ("search", "man", 1),
        ("2", "man", 1),
        ("0", "carroll", 0),
        ("3", "1860-1865", 7),
        ("3", "<1842", 2),
        ("5", ">= 80%", 8),
        ("3", "late", 0),
    ]:
        page.fill(f"#book-list [name='{name}']", asked)
        assert page.locator("#book-list tbody tr").count() == n_found, asked
        page.fill(f"#book-list [name='{name}']", "")


def test_narrators_are_shown_beside_the_studys_share(visit, novel):
    page = visit(novel.index)
    figure = " ".join(page.text_content("#attention-figure svg").split())
    assert "narrators are left out" in figure and "characterization, with narrators" in figure
    assert "Books by women (n = " in figure and "n = 31" in page.text_content("#overall tbody tr")
    page = visit(novel.pages["novel"])
    assert "93.5% women’s share of characterization" in page.text_content(".totals")
    page.click(".totals a:has-text('90.6%'):has-text('with narrators')")
    page.wait_for_selector("#passages h2:has-text('116 characterizing words')")


def test_a_text_free_report_of_mixed_models_lists_its_copies_and_failures(visit, tmp_path, write_story):
    store.create(out := tmp_path / "out", is_text_free=True)
    write_story(out, "first", model="old")
    write_story(out, "reprint", model="old")
    write_toy_book(out, "walk", "Ada walked.", model="new")
    store.settle(out, failures=[store.Failure(f"bad{i}", str(tmp_path), f"fault {i}") for i in range(2)])
    page = visit(write_report(out, tmp_path / "pages", book_ids=["first"]).index)
    assert "different models" in page.text_content(".notice") and not page.locator("#overall").count()
    page.fill("#failure-list [name=search]", "bad1")
    assert page.locator("#failure-list tbody td").all_text_contents() == ["bad1", "fault 1"]
    page.click("#copy-list a:text-is('first')")
    page.click("nav a:text-is('Read')")
    assert "none of the book’s text" in page.text_content("main")
    assert "cannot correct the book: a correction quotes its passage" in page.text_content("#review + p")
    assert not page.locator(".edit, dialog").count()
    assert page.locator("#cast-list tbody tr").count() == 3 and not page.locator("a[href*=passages]").count()
