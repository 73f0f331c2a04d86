"""Back, reloads, bookmarks, narrow screens and the keyboard, in Chromium."""

import pytest

ADAS_QUOTES = "#cast-list tbody tr:first-child [data-stop] a"


def top_of(page, selector):
    return page.locator(selector).first.evaluate("(found) => found.getClientRects()[0].top")


def focused(page):
    return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")


def scroll(page, target, pixels):
    """Until the address has heard of it, and not just of an earlier step's scroll."""
    before = page.url
    page.evaluate(
        f"""new Promise((done) => {{
            addEventListener("scroll", () => setTimeout(done, SAVE_AFTER_MS), {{ capture: true }});
            {target}.scrollBy(0, {pixels});
        }})"""
    )
    page.wait_for_url(lambda url: url != before)


def test_a_reload_or_a_bookmark_gives_the_same_place(visit, novel, click):
    page = visit(novel.pages["novel"])
    click(page, ADAS_QUOTES)
    click(page, "#found li:nth-child(70) a")
    said = page.text_content("#text mark")
    assert said == "“It is day 26 of II,”"
    for step in (
        lambda: click(page, "#close"),
        lambda: click(page, "#text .sought .speaker"),
        lambda: scroll(page, "window", 333),
    ):
        step()
        top, is_open = top_of(page, "#text mark"), page.is_visible("#passages")
        page.reload()
        assert (page.text_content("#text mark"), page.is_visible("#passages")) == (said, is_open)
        assert top_of(page, "#text mark") == pytest.approx(top, abs=2)
    bookmark = page.url
    page.goto("about:blank")
    page.goto(bookmark)
    assert top_of(page, "#text mark") == pytest.approx(top, abs=2)


def test_back_undoes_each_step(visit, novel, click):
    page = visit(novel.pages["novel"])

    def view():
        return page.evaluate("""[
            Math.round(scrollY / 4), byId("section").value, document.querySelector("#text mark")?.textContent,
            byId("passages").hidden || byId("passages").scrollTop,
        ]""")

    scroll(page, "window", 150)
    seen = []
    for step in (ADAS_QUOTES, "#found li:nth-child(50) a", "[data-turn='1'] >> nth=1", "#close"):
        page.locator(step).scroll_into_view_if_needed()
        seen.append(view())
        click(page, step)
    assert seen[1][3] > 1_000 and len({str(each) for each in seen}) == 4
    for before in reversed(seen):
        click(page, page.go_back)
        assert view() == before


def test_back_from_a_book_keeps_the_lists_sort_search_and_place(visit, novel):
    page = visit(novel.index)
    page.fill("#book-list [name=search]", "romance")
    for _ in range(2):
        page.click("#book-list th:has-text('Year') button")
    link = "#book-list tbody tr:last-child a:text-is('Romance 29')"
    page.locator(link).scroll_into_view_if_needed()
    top = top_of(page, link)
    page.click(link)
    page.wait_for_selector("#cast-list")
    page.go_back()
    assert page.input_value("#book-list [name=search]") == "romance"
    assert top_of(page, link) == pytest.approx(top, abs=2)


@pytest.mark.parametrize("width", [400, 900])
def test_a_speech_opens_in_view_and_marked(visit, novel, click, width):
    page = visit(novel.pages["novel"], width=width)
    click(page, ADAS_QUOTES)
    click(page, "#found li:nth-child(22) a")  # At the end of a long paragraph.
    assert focused(page) == "“It is day 20 of I,”"
    assert page.evaluate("""[...document.querySelector("#text mark").getClientRects()].every((box) =>
        [box.left + 1, box.right - 5].every((x) =>
            document.elementFromPoint(x, box.top + 5)?.closest("mark")))""")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_keyboard_reaches_a_characters_quotes_and_comes_back(visit, novel, click):
    page = visit(novel.pages["novel"], width=400)
    for key in ["Tab", "Tab", "Enter", *["Tab"] * 5]:  # To the cast, its search, filters, headings and rows.
        page.keyboard.press(key)
    assert focused(page) == "4 quotes: Ben"
    click(page, lambda: page.keyboard.press("Enter"))
    page.keyboard.press("Tab")
    assert focused(page) == "Close"
    click(page, lambda: page.keyboard.press("Escape"))
    assert focused(page) == "4 quotes: Ben"
    for key in ("ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert focused(page) == "8 words for what Cora does"
    assert page.evaluate("document.querySelector('.scrolls').scrollLeft") > 0
    assert page.locator("#cast-list td[data-value=Cora]").bounding_box()["x"] >= 0
    assert page.locator("svg a[tabindex='0']").count() == 4
    assert page.locator("#text a[tabindex='0']").count() <= 1


def test_axe_finds_nothing_serious(visit, novel):
    axe = pytest.importorskip(
        "axe_playwright_python.sync_playwright", reason="The dev extra brings axe."
    ).Axe()
    for path, address in ((novel.index, ""), (novel.pages["novel"], "#passages?kind=exchanges&token=900")):
        found = axe.run(visit(path, address)).response["violations"]
        assert [fault["id"] for fault in found if fault["impact"] in ("serious", "critical")] == []
