import bz2
import gzip
import lzma
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from booknlp_lite.errors import UnreadableBook
from booknlp_lite.readers import SAMPLE, join_volumes, read_book, read_string

PASSAGE = "“Zoë has gone to the café,” said Mr. Vane—and he didn’t follow her.\r\n"
HEADER = "The Project Gutenberg EBook of The Ferry Bell\n\nTitle: The Ferry Bell:\n       A Tale\n\n"
HEADER += "Author: Anon\n\nRelease Date: May, 2004 [EBook #77]\n\n"
START = "*** START OF THE PROJECT GUTENBERG EBOOK THE FERRY BELL ***\n\n"
END = "\n\n*** END OF THE PROJECT GUTENBERG EBOOK THE FERRY BELL ***\n\nYou may copy this under the licence."
SMALL_PRINT = "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*\n\n"


def words(text):
    return read_string(text, "book").work_text().split()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "mac-roman", "utf-16", "utf-16-le"])
def test_the_text_is_the_file_decoded_and_unchanged(write, encoding):
    assert read_book(write("a.txt", (PASSAGE * 3).encode(encoding))).document.text == PASSAGE * 3


def test_one_late_accent_is_read(write, story):
    text = story * 30 + "She went to the café."
    assert read_book(write("a.txt", text.encode("latin-1"))).document.text == text


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_packed_text_reads_like_plain(write, story, suffix, module):
    document = read_book(write(f"bell.txt.{suffix}", module.compress(story.encode()))).document
    assert (document.book_id, document.text) == ("bell", story)


def test_a_zip_of_one_book_reads_like_the_book(write, story):
    assert read_book(write("a.zip", {"a/a.txt": story, "a/cover.jpg": b"\xff"})).document.text == story


def test_nothing_is_left_out_of_the_sample():
    assert read_book(SAMPLE).omissions == ()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (START, END),
        (SMALL_PRINT, ""),
        (START, END + "\n\n" + SMALL_PRINT),
        ("***START OF THIS PROJECT GUTENBERG EBOOK THE FERRY\nBELL***\n\n", END),
        (START, "\n\nEnd of Project Gutenberg's The Ferry Bell, by Anon" + END),
        (START + "Produced by a volunteer and the\nproofreading team.\n\nTHE FERRY BELL\n\nby Anon\n\n", END),
        (START + "THE FERRY BELL\n\nChapter I\n\nChapter II\n\nChapter III\n\n", "\n\nTHE END" + END),
        (START + "CONTENTS\n\nI. The bell is stolen\nII. The bell is found\nIII. A lantern\n\n", END),
        (START + "PREFACE\n\nI have to thank my friends for their patience.\n\nA. N.\n\n", END),
        (START, "\n\nTHE END\n\nTranscriber's Notes:\n\nWe have mended the spelling." + END),
    ],
)
def test_only_the_story_is_left_of_a_gutenberg_file(story, before, after, line_end):
    text = (HEADER + before + story + after).replace("\n", line_end)
    reading = read_string(text, "bell")
    assert reading.document.text == text
    assert reading.work_text().split() == story.split()
    about = reading.about
    assert (about.title, about.author, about.source_id, about.year) == (
        "The Ferry Bell: A Tale",
        "Anon",
        "77",
        None,
    )


def test_captions_and_notes_are_left_out():
    text = "She rowed home.[1] [Illustration: The ferry [from a sketch]]"
    text += "\n\n[Footnote 1: It was\n\nlate.] He slept."
    assert words(text) == ["She", "rowed", "home.", "He", "slept."]


@pytest.mark.parametrize(
    "text",
    [
        "Chapter 1\n\nNobody came.\n\nChapter 2\n\nShe waited all day, and then she went home.",
        "Produced by the heat, the mist lay on the river.\n\nCHAPTER I\n\nShe rowed.",
        "She read it on Project Gutenberg.\n\nCHAPTER I\n\nHe had not.",
        "She wrote [the word is blotted] and signed it.[1]\n\n[Illustration: never closed\n\nHe read it.",
        "By Jove.\n\nThat was all he said.",
        "PREFACE\n\nI had never thought how I would leave.\n\nCHAPTER I\n\n" + "She rowed on. " * 200,
        "She rowed on. " * 200 + "\n\nTHE END\n\nIt came at last, and she was glad of it.",
    ],
)
def test_story_that_looks_like_paratext_is_kept(text):
    assert words(text) == text.split()


@pytest.mark.parametrize(
    "text",
    [
        "Run!",
        "Emma smiled.",
        "Mary met John in Paris.",
        "“Je ne sais pas,” said the Count.",
        "Tom ran. " * 500,
    ],
)
def test_short_or_plain_english_is_not_refused(text):
    assert words(text) == text.split()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (" \r\n\t", "empty"),
        (HEADER + START + END, "empty"),
        (bytes(range(256)) * 9, "binary"),
        (b"%PDF-1.7\n", "PDF"),
        (b"{\\rtf1 She rowed.}", "word processor"),
        ({"[Content_Types].xml": "", "xl/workbook.xml": ""}, "word processor"),
        ("\ufffdGo,\ufffd she said to him. " * 9, "garbled, as \ufffd"),
        ("&quot;Go,&quot; she said to him. " * 9, "garbled, as &quot;"),
        (("Zoë went to the door. " * 9).encode() + b"\n\xa9", "byte 0xa9 in line 2"),
        ({"a.txt": "She rowed.", "b.txt": "He slept."}, "Unpack it"),
        (b"PK\x03\x04 and no more", "damaged"),
        (gzip.compress(b"She rowed home. " * 99)[:-12], "damaged"),
        (bz2.compress(b'{"htid": "a.1", "features": {"pages": []}}'), "Extracted Features"),
        ('<?xml version="1.0"?><rss><item>She rowed.</item></rss>', "not TEI or HTML"),
        ((PASSAGE * 9).encode().decode("cp1252", "ignore"), "garbled"),
        ("Elle ne savait pas que la cloche du bac avait disparu, et il ne dit rien.", "not English"),
        ("Sie wusste nicht, dass die Glocke fort war, und er sagte es ihr auch nicht.", "not English"),
        ("Она не знала, что колокол пропал.", "not English"),
        ("彼女は鐘がなくなったことを知らなかった。", "not English"),
    ],
)
def test_what_is_no_english_book_is_refused_with_the_cause(write, refusal, content, cause):
    assert cause in refusal(write("book.txt", content))


def test_an_english_licence_does_not_pass_a_french_book(write, refusal, story):
    french = "Elle ne savait pas que la cloche du bac avait disparu, et il ne dit rien.\n" * 9
    assert "not English" in refusal(write("a.txt", HEADER + story + START + french + END))


def test_a_missing_file_is_refused(tmp_path, refusal):
    assert "no such file" in refusal(tmp_path / "lost.txt")


def test_a_packed_file_past_the_limit_is_refused(write, refusal):
    assert "limit of 64 MB" in refusal(write("a.txt.gz", gzip.compress(b"a" * 2**20) * 65))


def test_joined_volumes_keep_what_each_left_out(story):
    volume = read_string(HEADER + START + story + END, "v1")
    joined = join_volumes([volume, volume], "work")
    assert joined.work_text().split() == story.split() * 2
    assert all(joined.document.text.startswith(o.text, o.start_char) for o in joined.omissions)


PIECES = [
    START,
    END,
    "\n\n",
    "\r\n",
    "CONTENTS",
    "CHAPTER I",
    "II",
    "by",
    "by Anon",
    "THE END",
    "PREFACE",
    "]",
]
PIECES += ["[Illustration: ", "[Footnote ", "a[1]", "{1}", "She rowed to the landing.", "FOOTNOTES:", "_"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " ", "\n\n"])), max_size=25))
def test_left_out_spans_are_in_order_and_apart(pieces):
    text = "".join(piece + gap for piece, gap in pieces)
    try:
        document = read_string(text, "book").document
    except UnreadableBook as error:
        assert "empty" in str(error)
    else:
        edges = [0, *(edge for span in document.left_out for edge in span), len(text)]
        assert edges == sorted(edges)


def test_plain_text_loads_no_slow_library():
    code = "import sys; from booknlp_lite.readers import *; read_book(SAMPLE); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"lxml", "rapidfuzz", "openpyxl", "pandas", "pyarrow"} & set(loaded.split())


def test_a_mark_at_the_start_of_every_line_is_left_out():
    text = 'He rose. "The boat is\n" gone, and the\n" bell with it," said\nOsric.\n\n"Then I\n"Will wait."\n'
    reading = read_string(text, "a")
    assert reading.document.text == text
    assert (
        reading.work_text()
        == 'He rose. "The boat is\ngone, and the\nbell with it," said\nOsric.\n\n"Then I\nWill wait."\n'
    )


CHAPTERS = "Chapter 1\n\nShe rowed across.\n\nChapter 2\n\nHe slept."


@pytest.mark.parametrize(
    "text",
    [
        f"Praise for Bell\n\n“I loved it.”\n\n—The Lantern\n\nISBN 12-3\n\n"
        f"Dedication\n\nFor Ann\n\n{CHAPTERS}",
        f"Chapter 1\n\nChapter 2\n\n{CHAPTERS}",
        CHAPTERS.replace("She", "Author's Note:\n\nI was ill.\n\nThanks for the reviews!\n\nShe"),
        f"Rating: General\nFandom: Boats\n\n{CHAPTERS}\n\n".replace(
            ".\n", ".\n\nChapter End Notes\n\nI was ill.\n"
        ),
        CHAPTERS.replace("\n\n", "\n\nThe Bell, by Orla Penhallow\n\n"),
        CHAPTERS.replace("across.", "across.² (A/N: so do I)"),
        CHAPTERS.replace("across.", "across.[1]\n\n[1] In a boat."),
        CHAPTERS.replace("\n\n", "\n\nDownloaded from www.example.org, 12\n\n"),
        CHAPTERS.replace("across.", "across.\n\n<<COPYRIGHT THE HARBOUR\nLIBRARY.>>"),
    ],
    ids=[
        "front pages",
        "bare contents",
        "author's note",
        "fan archive",
        "header",
        "note in brackets",
        "numbered note",
        "notice",
        "boxed notice",
    ],
)
def test_what_is_not_the_story_is_left_out(text):
    reading = read_string(text, "a")
    assert (reading.document.text, reading.work_text().split()) == (text, CHAPTERS.split())


@pytest.mark.parametrize(
    "text",
    [
        "She rowed.\n\nAnd the dawn came.\n\n" * 4,
        "AN OLD STORY: The Bell\n\nShe rowed.",
        f"Dedication\n\n{'She rowed across the river. ' * 20}\n\n{CHAPTERS}",
        f"{CHAPTERS}\n\nAcknowledgments\n\nShe nodded.\n\nChapter 3\n\nHe woke.",
    ],
    ids=["refrain", "title", "chapter called Dedication", "chapter called Acknowledgments"],
)
def test_story_that_resembles_other_matter_stays(text):
    assert read_string(text, "a").omissions == ()
