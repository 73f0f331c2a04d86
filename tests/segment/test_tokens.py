import random
import textwrap

import numpy as np
import pytest

from booknlp_lite.book.document import Document, Span
from booknlp_lite.nn.passage import ROW_TOKENS
from booknlp_lite.stages.segment.chunks import segment


def cut(text, **options):
    return segment(Document(book_id="test", text=text, **options))


def words(text, **options):
    tokens = cut(text, **options).tokens
    return tokens.words(0, len(tokens))


def groups(text, ids):
    segments = cut(text)
    numbers = ids(segments)
    all_words = np.array(segments.tokens.words(0, len(numbers)))
    return [" ".join(all_words[numbers == n]) for n in range(numbers[-1] + 1)]


def paragraphs(text):
    return groups(text, lambda segments: segments.tokens.paragraph_id)


def sentences(text):
    return groups(text, lambda segments: segments.sentence_id)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Poor Miss Vane!--I wish--“you", "Poor Miss Vane ! -- I wish -- “ you"),
        ("so—very―odd–yes", "so — very ― odd – yes"),
        ("I _will_ have _Tom_'s hat", "I will have Tom 's hat"),
        ("Don't; can’t, cannot, won't", "Do n't ; ca n’t , can not , wo n't"),
        ("Mr. J. Vane of St. Ives, etc.", "Mr. J. Vane of St. Ives , etc."),
        ("So did I. Then he left.", "So did I . Then he left ."),
        ("a good-humoured ma'am at six o'clock", "a good-humoured ma'am at six o'clock"),
        ("the looking-\r\nglass", "the looking-glass"),
        ("'Tis goin' to cost 1,200.50 . . . or so", "'Tis goin' to cost 1,200.50 ... or so"),
        ("Mary\u2010Anne's sitting\u2011room", "Mary-Anne 's sitting-room"),
        ("ſhe muſt ſuﬀer, Oſric", "she must suffer , Osric"),
        ("fhe faid fhe muft confefs her fear", "she said she must confess her fear"),
        ("‘Never again’ was all. Nothin’ more", "‘ Never again ’ was all . Nothin’ more"),
        ("cafe\u0301s in\u00addulged\u2060—\ufeffyes", "cafés indulged — yes"),
    ],
)
def test_tokens(text, expected):
    assert " ".join(words(text)) == expected


def test_matter_left_out_has_no_tokens_but_counts_in_offsets():
    tokens = cut("HEADER\n\nOne [Note] two.", left_out=(Span(0, 6), Span(12, 18))).tokens
    assert tokens.words(0, len(tokens)) == ["One", "two", "."]
    assert tokens.start_char.tolist() == [8, 19, 22]


PROSE = [
    "The carrier came at noon, and he brought with him three boxes, a hamper and a cage with nothing in it "
    "at all, which he set down in the yard without a word to anybody.",
    "“Whose is that?” said the cook.",
    "Nobody knew, and the cage stood there until the evening, when it began to rain and somebody thought to "
    "carry it into the wash-house.",
] * 3


@pytest.mark.parametrize(
    "text",
    [
        "\n\n".join(textwrap.fill(p, 70, break_on_hyphens=False) for p in PROSE),
        "\n\n".join(textwrap.fill(p, 70, break_on_hyphens=False) for p in PROSE).replace("\n", "\r\n"),
        "\n\n".join(textwrap.fill(p, 70, break_on_hyphens=False) for p in PROSE).replace("\n", "\r"),
        "\n".join(textwrap.fill(p, 70, initial_indent="   ", break_on_hyphens=False) for p in PROSE),
        "\n".join(PROSE),
    ],
    ids=["wrapped", "crlf", "cr", "indented", "a paragraph to a line"],
)
def test_paragraphs_are_the_same_however_the_lines_are_broken(text):
    assert paragraphs(text) == [" ".join(words(p)) for p in PROSE]


def test_chapters_open_at_headings():
    body = "It was a long day, and a wet one, and nobody came to the house at all."
    headings = ["BOOK I\n\nCHAPTER I.", "Chapter 2: The Inn", "III", "Part of the trouble was the rain.", "I"]
    text = "\n\n".join(f"{heading}\n\n{body}" for heading in headings)
    assert [chapter.split()[0] for chapter in groups(text, lambda s: s.tokens.chapter_id)] == [
        "BOOK",
        "Chapter",
        "III",
        "I",
    ]


def test_a_speech_tag_stays_with_its_speech():
    assert sentences("“Go!” Mrs. Vane cried. “Why?” he asked. “Now.” He went. Oh! the pity.") == [
        "“ Go ! ” Mrs. Vane cried .",
        "“ Why ? ” he asked .",
        "“ Now . ”",
        "He went .",
        "Oh ! the pity .",
    ]


def test_any_text_is_cut_without_loss():
    pieces = [
        *"\"'“”‘’`—-_.,!?; \n\n\r\t",
        "--",
        "Mr.",
        "she",
        "Said",
        "n't",
        "'s",
        "é",
        "7",
        " said ",
        "\u00ad",
        "😀",
    ]
    chance = random.Random(0)
    for _ in range(400):
        text = "".join(chance.choices(pieces, k=chance.choice([0, 1, 2, 5, 40, 400])))
        segments = cut(text)
        tokens, quotes = segments.tokens, segments.quotes
        kept = "".join(text[a:b] for a, b in zip(tokens.start_char, tokens.end_char, strict=True))
        assert [c for c in kept if c.isalnum()] == [c for c in text if c.isalnum()]
        assert (tokens.start_char[1:] >= tokens.end_char[:-1]).all()
        assert (np.diff(quotes.ravel()) >= 0).all() and (quotes[:, 0] < quotes[:, 1]).all()
        assert (tokens.paragraph_id[quotes[:, 0]] == tokens.paragraph_id[quotes[:, 1] - 1]).all()
        assert sum(len(segments.passage(*cut)) for cut in segments.cuts(50)) == len(tokens)


def test_a_book_without_full_stops_still_has_sentences_that_the_parser_takes():
    assert np.bincount(cut("and then the rain came, " * 300).sentence_id).max() <= ROW_TOKENS
