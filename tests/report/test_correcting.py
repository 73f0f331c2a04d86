"""Correcting a book on its page, in Chromium."""

import csv
import shlex

import pytest
from typer.testing import CliRunner

from booknlp_lite import read_table, run
from booknlp_lite.book.corrections import Locator, letters_of
from booknlp_lite.book.document import Document
from booknlp_lite.cli import app
from booknlp_lite.readers.cast_file import read_cast_file
from booknlp_lite.readers.corrections_file import read_corrections_file
from booknlp_lite.report import book_page, write_report
from booknlp_lite.stages.edits.locating import Letters
from booknlp_lite.stages.segment.tokens import tokenize
from scripts.benchmarks.report import toy_rows, write_rows

GATE = """CHAPTER I

I walked to the gate, and there I met Miss Harrow and Mr. Vane. I had my stick, and I was tired.

“Good morning,” said Miss Harrow. She had been reading Mr. Milton.

“I shall not stay,” said Mr. Vane, and he bowed.

Captain Oakley came up. Tom Finch followed Captain Oakley. Tom was lame, and Finch was slow.

“Mind the wheel!” said Captain Oakley.

CHAPTER II

I went home, and I lit my lamp. I wrote to Mrs. Hart, and Mrs. Hart wrote to me. I slept.

“It is late,” said Mrs. Hart.
"""


@pytest.fixture
def story(visit, report):
    return visit(report.pages["../a:b"])


def answer(page, **fields):
    """Fill in the form that is open, and press OK."""
    for name, value in fields.items():
        field = page.locator(f"dialog[open] [name='{name.replace('_', '-')}']")
        if value is True:
            field.check()
        else:
            field.fill(value) if name.endswith("name") else field.select_option(label=value)
    page.click("dialog[open] button:text-is('OK')")


def edit(page, who, **fields):
    page.fill("#cast-list [name=search]", who)
    page.click(f"[aria-label='Edit {who}']")
    answer(page, **fields)


def listed(page):
    return page.locator("#edit-list li").evaluate_all("(all) => all.map((li) => li.firstChild.data)")


def save(page, folder, within="#apply"):
    paths = []
    for button in page.locator(f"{within} .controls button").all():
        with page.expect_download() as download:
            button.click()
        paths.append(folder / download.value.suggested_filename)
        download.value.save_as(paths[-1])
    return paths


def test_every_kind_of_edit_reaches_the_tables_and_outlasts_the_next(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(book_page, "FIGURES", {})
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gate.txt").write_text(GATE, encoding="utf-8")
    run(["gate.txt"], out := tmp_path / "Ann's #1 tables", workers=1, threads=1)

    def open_page():
        return visit(write_report(out, tmp_path / "pages").pages["gate"])

    def apply(page):
        save(page, tmp_path)
        program, *arguments = shlex.split(page.text_content("#apply pre"))
        done = CliRunner().invoke(app, [*arguments, "--workers", "1"])
        assert (program, done.exit_code) == ("booknlp-lite", 0), done.output
        return read_table(out, "characters").set_index("name")

    page = open_page()
    page.check("#correcting")
    page.click("#text .quote:has-text('Good morning') .speaker")
    answer(page, speaker="Someone new…", speaker_name="=The Carter", addressee="Captain Oakley")
    page.click("#text .mention:text-is('he')")
    answer(page, mention="Captain Oakley")
    page.select_option("#section", label="CHAPTER II")
    page.click("#set-narrator")
    answer(page, narrator="Captain Oakley")
    edit(page, "Mrs. Hart", into="Miss Harrow")
    edit(page, "Miss Harrow", name="Zoë “Harrow”, aunt")
    edit(page, "Mr. Vane", gender="they")
    page.fill("#cast-list [name=search]", "Milton")
    page.click("#cast-list tbody .edit")
    answer(page, drop=True)
    page.fill("#cast-list [name=search]", "Finch")
    page.click("#cast-list tbody .edit")
    page.check(".aliases [value=Finch]")
    answer(page, bearer_name="Old Finch", name="Thomas")
    edits = listed(page)
    page.reload()
    assert listed(page) == edits and len(edits) == 10
    assert page.locator("#text .speaker").all_text_contents() == ["Zoë “Harrow”, aunt"]

    cast = apply(page)
    ids, quotes, mentions = cast.character_id, read_table(out, "quotes"), read_table(out, "mentions")
    assert (quotes.speaker_id[0], list(quotes.addressee_ids[0])) == (
        ids["=The Carter"],
        [ids["Captain Oakley"]],
    )
    assert mentions.character_id[mentions.text == "he"].tolist() == [ids["Captain Oakley"]]
    first, second = read_table(out, "sections").narrator_id
    assert first != second == ids["Captain Oakley"]
    assert set(cast.aliases["Zoë “Harrow”, aunt"]) == {"Miss Harrow", "Mrs. Hart"}
    assert (set(cast.aliases["Thomas"]), set(cast.aliases["Old Finch"])) == ({"Tom", "Tom Finch"}, {"Finch"})
    assert cast.gender["Mr. Vane"] == "they" and not cast.index.str.contains("Milton").any()
    assert len(read_table(out, "books").unapplied[0]) == 0

    page.goto("about:blank")
    page = open_page()
    assert page.text_content("#earlier-edits") == "" and page.evaluate("localStorage.length") == 0
    assert page.locator("#text .speaker.corrected").all_text_contents() == ["=The Carter"]
    edit(page, "=The Carter", name="Will")
    again = apply(page)
    assert set(again.index) == {*ids.index, "Will"} - {"=The Carter"} and again.gender["Mr. Vane"] == "they"
    assert read_table(out, "quotes").speaker_id[0] == again.character_id["Will"]
    assert read_table(out, "sections").narrator_id[1] == again.character_id["Captain Oakley"]


def test_the_sheets_hold_no_formula_or_date_and_read_back_the_same(story, tmp_path):
    edit(story, "Ben", name='@SUM(1,"2")')
    story.check("#correcting")
    story.click("#text .speaker >> nth=2")
    answer(story, speaker="Someone new…", speaker_name="-Dan")
    story.click("#set-narrator")
    answer(story, narrator="Ada", last="CHAPTER II")
    cast, corrections = save(story, tmp_path)
    assert story.text_content("#apply pre").endswith(f"--cast {cast.name} --corrections {corrections.name}")
    cells = [
        c for path in (cast, corrections) for row in csv.reader(path.open(encoding="utf-8-sig")) for c in row
    ]
    assert "0 to 1" in cells and not any(cell.startswith(tuple("=+-@")) for cell in cells)
    rows = read_cast_file(cast)["../a:b"].rows
    assert [(row.name, row.aliases) for row in rows] == [
        ("Ada", ("Ada",)),
        ('@SUM(1,"2")', ("Ben",)),
        ("-Dan", ()),
    ]
    [said] = read_corrections_file(corrections)["../a:b"]
    assert (said.kind, said.name) == ("speaker", "-Dan") and "[[“So did Cora.”]]" in said.passage.text

    story.click("#edit-list button >> nth=0")
    assert save(story, tmp_path)[0] != cast  # Or the browser would rename it, and the command miss it.


def test_each_passage_is_found_once_however_the_book_repeats_itself(visit, novel):
    page = visit(novel.pages["novel"])
    tokens = tokenize(Document(book_id="", text=page.evaluate("words(0)")))
    letters = Letters(tokens)
    starts = [
        letters.locate(Locator.parse(text))[0] for text in page.evaluate("layers.mentions.map(located)")
    ]
    assert starts == [i for i in range(len(tokens)) if tokens.word(i) in ("Ada", "Ben", "Cora", "Dan")]
    text = "Œuvre, ﬁne ſtraße—ΟΔΟΣ № 5½ Zoë"
    assert page.evaluate("lettersOf", text) == letters_of(text)


def test_the_review_is_answered_by_keyboard_and_an_answer_undone(story):
    first = "#questions li:has-text('Is this spoken by Ben?')"
    assert story.text_content(f"{first} mark") == "“So did Cora.”"
    story.focus(f"{first} button")
    for key in ("Tab", "Enter", "Escape", "Enter", "A", "Tab", "Tab", "Enter"):
        story.keyboard.press(key)
    assert listed(story) == ["“So did Cora.” is spoken by Ada."]
    assert story.locator("#text .speaker").all_text_contents() == ["Ben", "Ada", "Ada"]
    assert story.evaluate("document.activeElement.textContent") == "Undo"
    story.keyboard.press("Enter")
    assert listed(story) == [] and story.text_content("#apply") == ""
    story.keyboard.press("Enter")
    assert listed(story) == ["“So did Cora.” is spoken by Ben."]


def test_a_listed_passage_can_be_corrected_and_escape_closes_only_the_form(story, click):
    click(story, ".totals li:has-text('doubtful') a")
    story.click("#found .edit")
    story.keyboard.press("Escape")
    story.click("#found .edit")
    answer(story, speaker="Ada")
    assert story.text_content("#found a") == "CHAPTER I · Ada, corrected"


def test_a_name_that_the_sheets_would_misread_is_refused(story):
    story.click("[aria-label='Edit Ada']")
    for name in ("ben", "nobody", "not Ben", "A; B", " "):
        answer(story, name=name)
        assert story.is_visible("#person-dialog") and listed(story) == [], name


def test_an_edit_to_one_bearer_of_a_shared_name_leaves_the_other_their_uses(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(book_page, "FIGURES", {})
    text = "Vane ran. Vane sat. Vane ate. Tom slept. Ann sang."
    rows = toy_rows(text, {"Vane": "he", "Tom": "he", "Ann": "she"})
    for mention in rows["mentions"][1:3]:
        mention["character_id"] = 1
    write_rows(tmp_path / "out", "vanes", text, rows)
    page = visit(write_report(tmp_path / "out", tmp_path / "pages").pages["vanes"])
    edit(page, "Vane", name="Old Vane")
    rows = read_cast_file(*save(page, tmp_path))["vanes"].rows
    assert {row.name: row.aliases for row in rows} == {"Old Vane": ("Vane",), "Tom": ("Tom", "Vane")}


def test_someone_left_without_a_part_gets_no_row(story, tmp_path):
    story.click("#set-narrator")
    answer(story, narrator="Someone new…", narrator_name="Zed")
    story.click("#set-narrator")
    answer(story, narrator="Ben")
    [cast] = save(story, tmp_path)
    assert [row.name for row in read_cast_file(cast)["../a:b"].rows] == ["Ben"]


def test_edits_to_an_earlier_annotation_are_offered_and_not_replayed(story, tmp_path):
    edit(story, "Ada", drop=True)
    story.evaluate(
        "localStorage[STORE_KEY + 'old'] = localStorage[STORE_KEY]; delete localStorage[STORE_KEY]"
    )
    story.reload()
    [cast] = save(story, tmp_path, "#earlier-edits")
    assert listed(story) == [] and read_cast_file(cast)["../a:b"].rows[0].is_dropped
    story.click("button:text-is('Discard them')")
    assert story.evaluate("localStorage.length") == 0


def test_a_browser_that_will_not_store_says_so(story):
    story.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full'); }; }")
    edit(story, "Ada", gender="he")
    assert story.is_visible("#not-kept") and story.is_visible("#apply pre")


def test_axe_finds_nothing_serious_in_the_edits_or_the_forms(story):
    axe = pytest.importorskip(
        "axe_playwright_python.sync_playwright", reason="The dev extra brings axe."
    ).Axe()
    story.check("#correcting")
    story.click("#text .speaker >> nth=0")
    answer(story, speaker="Ada")
    edit(story, "Ada", gender="he")
    found = axe.run(story).response["violations"]
    story.click("[aria-label='Edit Ada']")
    story.check(".aliases input")
    story.evaluate("for (const dialog of document.querySelectorAll('dialog')) dialog.open = true")
    found += axe.run(story).response["violations"]
    assert [fault["id"] for fault in found if fault["impact"] in ("serious", "critical")] == []
