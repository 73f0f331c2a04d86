import shutil

import pytest

from booknlp_lite import store
from booknlp_lite.report import write_report
from scripts.benchmarks.report import toy_rows, write_rows, write_toy_book

MARKUP = '</script><img src=x onerror="window.ran=1">&amp; $\\x$ {{7*7}} <!--'
STORY = """CHAPTER I

Ada walked to the 🚢 ferry. Then she waited, and she waited.

“You are late,” Ben answered.

“I missed the _coach_,” Ada replied.

“So did Cora.”

Rain fell. The river rose. Night came. Nobody spoke. The lamp went out.

CHAPTER II

“Is it <b>you</b></script>?” Ada called. Cora knocked.
"""
CAST = {"Ada": "she", "Ben": "he", "Cora": "she"}
TALKERS = ["Ada"] * 20 + ["Ben", "Ada", "Cora", "Dan", "Cora", "Dan"]


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def write_story():
    return lambda out, book_id="ferry", **about: write_toy_book(out, book_id, STORY, CAST, **about)


@pytest.fixture(scope="session")
def out(tmp_path_factory):
    """A story whose title and third character are named in markup, three other books and a failure."""
    out = tmp_path_factory.mktemp("tables")
    rows = toy_rows(STORY, CAST)
    rows["characters"][2] |= {"name": MARKUP + "\x08", "aliases": ["Cora", MARKUP]}
    write_rows(out, "../a:b", STORY, rows, title=MARKUP, author=MARKUP, year=1850, author_gender="woman")
    write_toy_book(
        out, "walk", "Ada walked. Ben walked. Ben rested. Ben smiled.", year=1851, author_gender="woman"
    )
    write_toy_book(
        out, "ride", "Ben mounted. Ben trotted on and on.", title="A Ride", year=900, author_gender="man"
    )
    write_toy_book(out, "still", "Nothing at all.", {})
    (broken := out.parent / "broken.epub").touch()
    store.settle(out, failures=[store.Failure("broken", str(broken), f"damaged {MARKUP}")])
    return out


@pytest.fixture(scope="session")
def report(out, tmp_path_factory):
    return write_report(out, tmp_path_factory.mktemp("report"), book_ids=["../a:b", "still"])


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not on PATH.")
    playwright = pytest.importorskip("playwright.sync_api", reason="The dev extra brings Playwright.")
    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture(scope="session")
def novel(tmp_path_factory):
    """The report on a long book in two volumes, which has a narrator and a doubtful cast, and on others."""
    out = tmp_path_factory.mktemp("novel") / "out"
    filler = "The rain fell on the roofs and ran down to the river. " * 12

    def chapter(volume, number):
        talk = [
            f"“It is day {number}{turn} of {volume},” {name} answered." for turn, name in enumerate(TALKERS)
        ]
        return [f"CHAPTER {number}", *[f"{filler}Ada waited."] * 6, filler + "\n\n".join(talk), *[filler] * 6]

    paragraphs = [p for v in ("I", "II") for p in (f"CHAPTER VOLUME {v}", *chapter(v, 1), *chapter(v, 2))]
    text = "\n\n".join(paragraphs)
    rows = toy_rows(text, {"Ada": "she", "Ben": "he", "Cora": "she", "Dan": "he"})
    rows["characters"][1]["is_narrator"] = True
    for token in rows["tokens"]:  # The toy rules begin a chapter only at that word.
        token["word"] = "" if text.startswith("CHAPTER VOLUME", token["start_char"]) else token["word"]
    about = {"title": "Ada's Adventures in Wonderland", "author": "Carroll, Lewis", "author_gender": "man"}
    write_rows(out, "novel", text, rows, year=1865, **about)
    for i in range(30):
        about = {"title": f"Romance {i}", "author": "Brontë, Anne", "author_gender": "woman"}
        text = "".join(f"Ada {i}{k}ed. " for k in range(1 + i % 4)) + f"Ben {i}ed."
        write_toy_book(out, f"other{i:02}", text, year=1840 + i, **about)
    store.settle(out)
    return write_report(out, out.with_name("pages"), book_ids=["novel", "other29"])


@pytest.fixture
def click():
    """A step is done when the page has heard that the address changed."""

    def click(page, target):
        page.evaluate(
            "() => { window.heard = new Promise((done) => addEventListener('hashchange', () => done())) }"
        )
        target() if callable(target) else (
            page.locator(target) if isinstance(target, str) else target
        ).click()
        page.evaluate("heard")

    return click


@pytest.fixture
def visit(browser):
    """Open a page. The test fails if it logs an error, obeys a book's markup or fetches anything."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.resource_type == "document" or faults.append(request.url))

    def visit(path, address="", width=1280):
        page.set_viewport_size({"width": width, "height": 720})
        page.goto(path.as_uri() + address)
        return page

    yield visit
    assert faults == []
    assert page.locator("img").count() == 0
    page.close()
