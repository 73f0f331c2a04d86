import pytest

from booknlp_lite.book.document import Document
from booknlp_lite.stages.segment.chunks import segment

TEXT = "It was a long day, and a wet one, and nobody came to the house at all. " * 5
BODY = "\n\n".join([TEXT.strip()] * 3)


def headings(*paragraphs):
    text = "\n\n".join(paragraphs)
    segments = segment(Document(book_id="test", text=text))
    start, end = segments.tokens.start_char, segments.tokens.end_char
    assert len(segments.headings) == segments.tokens.chapter_id[-1] + 1
    return [text[start[first] : end[stop - 1]] if stop > first else "" for first, stop in segments.headings]


def book(*titles):
    return [part for title in titles for part in (title, BODY)]


@pytest.mark.parametrize(
    "titles",
    [
        ("One", "Two", "Three"),
        ("TWENTY\n\nRAIN", "TWENTY-ONE\n\nMORE RAIN", "TWENTY-TWO\n\nSUN"),
        ("1. The Ferry", "2. Low water", "3. An Old Account"),
        ("01 The Ferry", "02 Low Water", "03 An Old Account"),
        ("Episode 1: The Ferry", "Episode 2: Low Water"),
        ("Night the First", "Night the Second", "Night the Third"),
        ("** CHAPTER I. **", "** CHAPTER II. **"),
        ("-1-", "-2-", "-3-"),
        ("(1)", "(2)"),
        ("chapter one", "chapter two"),
        ("The Ferry.", "Low Water.", "An Old Account."),
        (
            "BOOK I\n\nTHE RIVER\n\nCHAPTER I.\n\nThe Inn",
            "CHAPTER II.\n\nThe Ford",
            "Chapter the Last",
            "Epilogue",
        ),
        ("THE SISTERS", "A WET DAY", "THE FORD"),
        ("The Ferry", "Low Water", "An old account"),
        ("Nora", "Caleb", "Nora", "Caleb"),
        ("Chapter 1\n\nNora", "Chapter 2\n\nCaleb"),
        ("MRS. ASHBY TO MISS TREMLETT", "Miss Tremlett to Mrs. Ashby"),
        ("CHAPTER I\n\nAnn Hale's Journal", "Letter, Ben to Ann.", "Ann Hale's Journal", "CHAPTER II"),
        ("May 3rd.", "Tuesday.", "12 June"),
        ("TALE I. THE BELL", "TALE II. THE BOAT", "TALE III. THE FORD", "IV. THE INN", "V. THE MILL"),
    ],
    ids=lambda titles: titles[0],
)
def test_a_book_s_own_pattern_gives_its_chapters(titles):
    assert headings(*book(*titles)) == list(titles)


def test_text_before_the_first_heading_is_a_chapter_without_one():
    assert headings(BODY, *book("CHAPTER I")) == ["", "CHAPTER I"]


def test_a_signature_is_not_a_numeral():
    letters = [
        f"{number}\n\nMy dear Mother,\n\nIt rains.\n\nYour son,\n\nC. VERNON."
        for number in ("I", "II", "III")
    ]
    assert headings(*letters) == ["I", "II", "III"]


def test_a_contents_list_opens_no_chapters():
    titles = [f"Chapter {n}. The Inn" for n in (1, 2, 3)]
    assert headings(TEXT, *titles, TEXT, *book(*titles)) == ["", *titles]


def test_the_numbered_sections_of_a_chapter_are_not_chapters():
    assert headings(*book("CHAPTER I", "II", "III", "CHAPTER II", "II")) == ["CHAPTER I", "CHAPTER II"]


@pytest.mark.parametrize(
    "inside",
    [
        (
            "I.",
            "The bell was lost, the boat was late.",
            "II.",
            "The tide ran out.",
            "III.",
            "And so we wait.",
        ),
        ("1. Buy Oars", "2. Mend the Boat", "3. Cross"),
        ("The sign said:", "NO BOATS TODAY", BODY, "Below it stood:", "GO HOME"),
        ("Silence.", BODY, "Silence.", BODY, "Silence."),
        (
            "The wind fell and the",
            "12",
            "Saltby boat came in.",
            BODY,
            "He saw the",
            "13",
            "Vicar, and the",
            "14",
            "Dean.",
        ),
    ],
    ids=["stanzas", "a list", "placards", "short sentences", "page numbers"],
)
def test_other_short_lines_are_not_headings(inside):
    assert headings(BODY, *inside, BODY, BODY, BODY) == [""]


def test_a_heading_needs_no_blank_line_below_it():
    assert headings(f"CHAPTER I\n{BODY}", f"CHAPTER II\n\nthe rain went on. {BODY}") == [
        "CHAPTER I",
        "CHAPTER II",
    ]
