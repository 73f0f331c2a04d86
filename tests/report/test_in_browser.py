import pytest

from booknlp_lite.report import write_report
from scripts.benchmarks.report import write_toy_book


@pytest.fixture
def story(visit, report):
    return visit(report.pages["../a:b"])


def click(page, target):
    """A link's work is done when the page has heard that the address changed."""
    page.evaluate(
        "() => { window.heard = new Promise((done) => addEventListener('hashchange', () => done())) }"
    )
    (page.locator(target) if isinstance(target, str) else target).click()
    page.evaluate("heard")


def marked(page):
    return page.locator("#found mark").all_text_contents()


def test_the_reader_shows_the_words_as_written_with_their_layers(story):
    assert story.locator("#text p").nth(1).text_content() == (
        "Ada walked to the 🚢 ferry. Then she waited, and she waited."
    )
    assert story.locator("#text .quote").nth(1).text_content() == "Ada“I missed the coach,”"
    assert story.locator("#text .event").all_text_contents()[:3] == ["walked", "waited", "waited"]
    assert story.locator("#text .mention").all_text_contents() == ["Ada", "she", "she", "Ben", "Ada", "Cora"]


def test_doubtful_attributions_look_doubtful(story):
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


def test_every_count_in_the_cast_leads_to_that_many_passages(story):
    links = story.locator("#cast-list tbody tr:first-child a").all()
    counts = [link for link in links if link.text_content().isdigit()]
    assert [link.text_content() for link in counts] == ["5", "2", "10", "5", "5"]
    for link in counts[:2] + counts[3:]:
        click(story, link)
        assert len(marked(story)) == int(link.text_content())
    assert story.text_content("#passages h2") == "5 characterizing words · Ada · does"
    click(story, counts[2])
    assert story.text_content("#passages h2") == "2 quotes · 10 words · Ada"
    click(story, "#cast-list a:text-is('waited')")
    assert marked(story) == ["waited", "waited"]


def test_a_passage_opens_its_chapter_and_the_books_markup_stays_text(story, markup):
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
def test_a_mark_in_a_figure_leads_to_its_passages(story, figure, heading):
    click(story, story.locator(f"#{figure}-figure svg a").first)
    assert story.text_content("#passages h2").startswith(heading)


def test_a_character_in_the_network_leads_to_their_conversations(story):
    click(story, story.locator("#network-figure svg a").last)
    assert story.text_content("#passages h2") == "1 conversation · Ben"


def test_the_list_of_books_sorts_and_searches(visit, report, markup):
    page = visit(report.index)

    def column(number):
        return page.locator(f"#book-list tbody tr:visible td:nth-child({number})").all_text_contents()

    page.click("#book-list th:has-text('Year') button")
    assert column(4) == ["1851", "1850", "900", ""]
    page.click("#book-list th:has-text('Year') button")
    assert column(4) == ["900", "1850", "1851", ""]
    page.fill("#book-list input", 'ONERROR="window')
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
    page.fill("#cast-list input", "guest11")
    assert page.locator("#cast-list tbody td").first.inner_text().strip() == "Guest11"
    page.fill("#cast-list input", "")
    page.click("#cast-list .more")
    assert page.locator("#cast-list tbody tr").count() == 12


def test_a_book_with_nobody_in_it_says_so(visit, report):
    page = visit(report.pages["still"])
    assert "No character was found" in page.text_content("main")
    assert page.text_content("#text") == "Nothing at all."
