import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from booknlp_lite.readers import About, join_volumes, read_book
from booknlp_lite.readers.scans.assembly import assemble
from booknlp_lite.readers.scans.furniture import strip_furniture
from booknlp_lite.readers.scans.mending import close_up
from booknlp_lite.readers.scans.page import Page, lines_of

FRONT = [
    "LIBRARY OF CONGRESS\n&PV Gniii",
    "",
    "THE FERRY BELL\n\nIN TWO VOLUMES\n\nVOLUME I\n\nLONDON",
    "PREFACE.\n\n" + "these pages were written for my friends, and\n" * 6 + "so they stand.",
    "CONTENTS.\n\nI. The Bell . . . 1\nII. The Lantern . . . 9",
]
ADVERTISEMENT = (
    "NEW NOVELS\n\nCrown 8vo, cloth, price 6s.\n\n" + "a tale that no reader will put down in haste\n" * 6
)
RECORD = {
    "volumeIdentifier": "loc.ark:/13960/t0bell",
    "title": "The ferry bell / by A. N. Anon.",
    "names": ["Anon, Ann 1850-1943 "],
    "pubDate": "1894",
    "genre": ["biography", "not fiction"],
    "enumerationChronology": " ",
    "hathitrustRecordNumber": "004678",
}


def zipped(pages):
    return {f"volume/{number:08}.txt": page for number, page in reversed(list(enumerate(pages, 1)))}


def paragraphs(text):
    return [" ".join(paragraph.split()) for paragraph in text.split("\n\n")]


@pytest.mark.parametrize("ending", ["", "\n\nTHE END."])
@pytest.mark.parametrize("n_lines", [11, 16, 23])
def test_a_volume_gives_the_story_and_nothing_else(write, story, typeset, ending, n_lines):
    pages = typeset(n_lines=n_lines)
    pages[-1] += ending
    pages[4:4] = ["Margaret at the oars.", ""]
    reading = read_book(write("a.zip", zipped([*FRONT, *pages, ADVERTISEMENT, "", "DATE DUE"])))
    assert reading.document.text.split() == story.split()
    assert reading.document.chapter_starts == (0, reading.document.text.index("CHAPTER II"))
    reasons = {omission.reason for omission in reading.omissions}
    assert reasons == {"front matter", "running head", "page number", "illustration", "back matter"}


@pytest.mark.parametrize(("gap", "least"), [(("",), 0.93), ((), 0.7)])
def test_paragraphs_are_found_with_or_without_blank_lines(write, story, typeset, gap, least):
    """Some are bound to be missed: without a gap, nothing shows a break after a full line."""
    found = set(paragraphs(read_book(write("a.zip", zipped(typeset(gap=gap)))).document.text))
    assert sum(paragraph in found for paragraph in paragraphs(story)) >= least * len(paragraphs(story))


def test_misread_heads_go_too(write, story, typeset):
    pages = typeset()
    pages[3] = pages[3].replace("4 THE FERRY BELL.", "4- THE FEKRY BELU")
    pages[5] = pages[5].replace("6 THE FERRY BELL.", "6\n\nThe ferry bell")
    pages[7] = "^\n" + pages[7]
    assert read_book(write("a.zip", zipped(pages))).document.text.replace("^", "").split() == story.split()


@pytest.mark.parametrize("heading", ["CHAPTEE II.", "CPIAPTER 11.", "CHAPTER Ik"])
def test_a_misread_heading_starts_a_chapter(write, typeset, heading):
    pages = [page.replace("CHAPTER II", heading) for page in typeset()]
    document = read_book(write("a.zip", zipped(pages))).document
    assert document.chapter_starts == (0, document.text.index(heading))


def test_each_page_starts_at_its_first_word(write, typeset):
    pages = typeset()
    document = read_book(write("a.zip", zipped([*FRONT, *pages]))).document
    assert [number for _, number in document.page_starts] == list(range(6, 6 + len(pages)))
    for (start, _), page in zip(document.page_starts, pages, strict=True):
        first_line = page.split("\n")[0] if page.startswith("CHAPTER") else page.split("\n", 1)[1].strip()
        assert document.text[start:].split()[:2] == first_line.split()[:2]


def test_a_folder_of_pages_reads_like_its_zip(write, typeset):
    members = zipped([*FRONT, *typeset()])
    (folder,) = {write(name, page).parent for name, page in members.items()}
    assert read_book(folder) == read_book(write("volume.zip", members))


def test_a_volume_takes_its_metadata_from_the_json_beside_it(write, typeset):
    write("ark+=13960=t0bell.json", json.dumps(RECORD))
    reading = read_book(write("ark+=13960=t0bell.zip", zipped(typeset())))
    about = reading.about
    assert reading.document.book_id == about.source_id == "loc.ark:/13960/t0bell"
    assert (about.title, about.author, about.year) == ("The ferry bell", "Anon, Ann", 1894)
    assert (about.record_id, about.volume, about.is_fiction) == ("4678", None, False)


def test_mets_gives_the_id_and_marks_front_pages(write, story, typeset):
    label = '<structMap><div ORDER="1" LABEL="RIGHT, TITLE"/></structMap>'
    write("39015.mets.xml", f'<mets xmlns="http://www.loc.gov/METS/" OBJID="mdp.39015">{label}</mets>')
    document = read_book(
        write("39015.zip", zipped(["being the true history of a bell\n" * 5, *typeset()]))
    ).document
    assert (document.book_id, document.text.split()) == ("mdp.39015", story.split())


def test_damaged_json_is_named(write, refusal, typeset):
    write("a.json", '{"title": ')
    assert "a.json is damaged" in refusal(write("a.zip", zipped(typeset())))


def test_internet_archive_text_has_its_printed_page_numbers(write, story, typeset):
    pages = typeset()
    pages[2] += "\n\nVOL. I. B"
    pages[6] = pages[6].replace(". 7", ". 71")
    write("bell/metadata.json", '{"internet_archive_id": "bell01", "work_id": 7, "volume": 1}')
    text = "\n\n\n\n".join([*FRONT, *pages, "END OF VOL r.", ADVERTISEMENT]).replace("\n", " \n")
    reading = read_book(write("bell/bell01_djvu.txt", text))
    assert reading.document.text.split() == story.split()
    assert [number for _, number in reading.document.page_starts] == list(range(1, len(pages) + 1))
    assert (reading.about.source_id, reading.about.record_id, reading.about.volume) == (
        "bell01",
        "work-7",
        "1",
    )


@pytest.mark.parametrize(
    ("pages", "text"),
    [
        (
            ["She made a good im-\npression on Mr. Crow-", "12\n\nther that day."],
            "She made a good impression on Mr. Crowther that day.",
        ),
        (["and it lay there beneath-\n\nCHAPTER II."], "and it lay there beneath-\n\nCHAPTER II."),
        (["He split the kindling-\nwood for her."], "He split the kindling-wood for her."),
        (["She will come to-\nday, and to-day will do."], "She will come to-day, and to-day will do."),
        (
            ["She made a good im\npression, as he had a\nway of saying."],
            "She made a good impression, as he had a way of saying.",
        ),
        (["That 's odd ; she does n't know, and I '11 go."], "That's odd; she doesn't know, and I'll go."),
        (['** Is it you ? " she asked.'], '"Is it you?" she asked.'),
        (["She crossed the river.* It was late.\n\n* The Saltby."], "She crossed the river.* It was late."),
    ],
)
def test_words_and_marks_are_mended(write, pages, text):
    assert read_book(write("a.zip", zipped(pages))).document.text == text


def test_a_misread_name_is_mended_and_another_name_is_not(write):
    page = "and then Emmeline saw the boat that Julia had\n" * 25 + "and Emmelixe saw Julian in tlie boat."
    assert read_book(write("a.zip", zipped([page]))).document.text.endswith(
        "Emmeline saw Julian in the boat."
    )


@pytest.mark.parametrize(
    ("scanned", "printed"),
    [
        ('" How are you, Ben ? " he asked. " Well ? "', '"How are you, Ben?" he asked. "Well?"'),
        ('She said, " Go," and he read " The Bell."', 'She said, "Go," and he read "The Bell."'),
        ("\" He cried ' Stop ! ' to the boys' dog.\"", "\"He cried 'Stop!' to the boys' dog.\""),
        ('Yes ! " said he. " No."', 'Yes!" said he. "No."'),
        ("“ Go ! ” she said.", "“Go!” she said."),
    ],
)
def test_quotation_marks_are_set_against_their_words(scanned, printed):
    assert close_up(scanned) == printed


def test_ocr_quality_falls_as_letters_are_misread(write, typeset):
    def quality(rate):
        chance = random.Random(0)
        pages = ["".join("q" if c.islower() and chance.random() < rate else c for c in p) for p in typeset()]
        return read_book(write("a.zip", zipped(pages))).about.ocr_quality

    assert quality(0) > 0.97 > quality(0.02) > 0.85 > quality(0.1)


def test_joined_volumes_keep_their_pages_and_chapters(write, typeset):
    volume = read_book(write("a.zip", zipped(typeset())))
    joined = join_volumes([volume, volume], "work").document
    assert [joined.text[start:].split()[1] for start in joined.chapter_starts] == ["I", "II", "I", "II"]
    assert joined.page_starts[len(volume.document.page_starts)] == (joined.chapter_starts[2], 1)


LINES = [
    "",
    "12",
    "CHAPTER I.",
    "THE END.",
    "im-",
    "pression",
    '" Go ! "',
    "'",
    "she rowed over the river to the mill",
]
LINES += ["CONTENTS", "4 THE BELL.", "cloth, price 6s.", "* A note.", "-", ";"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.lists(st.sampled_from(LINES), max_size=8).map("\n".join), min_size=1, max_size=10))
def test_every_letter_is_either_kept_or_recorded(texts):
    pages = [Page(number, lines_of(text)) for number, text in enumerate(texts)]
    strip_furniture(pages)
    reading = assemble(pages, "a", About())
    accounted = reading.document.text + "".join(omission.text for omission in reading.omissions)
    assert sorted(filter(str.isalnum, accounted)) == sorted(filter(str.isalnum, "".join(texts)))
    starts = [start for start, _ in reading.document.page_starts]
    assert starts == sorted(set(starts))


def test_a_scan_is_told_by_its_content_and_a_typed_book_is_not_taken_for_one(write, typeset, story):
    reading = read_book(write("bell.txt", "\n\n".join(typeset())))
    assert (reading.about.source_format, reading.document.text.split()) == ("scan", story.split())
    days = "\n\n".join(f"Day {n}\n\n{paragraph}" for n, paragraph in enumerate(story.split("\n\n")))
    assert read_book(write("days.txt", days)).document.text == days


@pytest.mark.parametrize(
    ("foot", "kept"),
    [
        ("\n\n\n\nAgainst all my advice he took the boat and went.", "Against all my advice"),
        (" piles*\n\n* I have never seen the river so high.'", "'I have never seen the river so high.'"),
    ],
    ids=["short block", "star for a mark"],
)
def test_story_at_the_foot_of_a_page_is_kept(write, typeset, foot, kept):
    pages = typeset()
    pages[next(n for n in range(2, len(pages)) if pages[n].endswith("."))] += foot
    assert kept in read_book(write("bell_djvu.txt", "\n\n\n\n".join(pages))).document.text


def test_a_scans_running_quotation_marks_are_left_out(write):
    text = 'He rose from his chair at last. " The boat is\n'
    text += '" gone, and the bell has gone with it, and the\n" oars too," said he.'
    assert read_book(write("a_djvu.txt", text)).document.text.count('"') == 2


def test_hathitrusts_download_is_the_same_book_as_its_pages(write, typeset):
    pages = dict(enumerate(typeset(), 17))
    header = "Title:  The ferry bell / by Anon\nAuthor:  Anon, A., 1862-1930.\nPublisher: Leeds, 1900.\n\n"
    header += "Find this book online: https://hdl.handle.net/2027/uc2.123\n\n"
    download = read_book(
        write(
            "a.txt",
            header + "".join(f"## p. {n - 16} (#{n}) {'#' * 40}\n\n{p}\n\n" for n, p in pages.items()),
        )
    )
    zipped = read_book(write("a.zip", {f"{n:08}.txt": page for n, page in pages.items()}))
    assert download.document == zipped.document
    about = download.about
    assert (about.title, about.author, about.year, about.source_id) == (
        "The ferry bell",
        "Anon, A.",
        1900,
        "uc2.123",
    )


def test_an_internet_archive_item_is_one_book_with_its_metadata(write, typeset, tmp_path):
    for name in ("x1.pdf", "x1.epub", "x1_hocr.html", "x1_hocr_searchtext.txt.gz", "x1_archive.torrent"):
        write(f"x1/{name}", "She rowed.")
    write("x1/x1_djvu.txt", "\n\n\n\n".join(typeset()))
    fields = "<title>Bell</title><creator>Anon, A., 1782-1854</creator><date>1831</date><volume>2</volume>"
    write("x1/x1_meta.xml", f"<metadata>{fields}</metadata>")
    about = read_book(tmp_path / "x1").about
    assert (about.title, about.author, about.year, about.volume) == ("Bell", "Anon, A.", 1831, "2")
