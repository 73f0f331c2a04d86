import random

import pytest

from booknlp_lite.book.document import Document
from booknlp_lite.stages.segment.chunks import segment


def quotes(*paragraphs):
    text = "\n\n".join(paragraphs)
    segments = segment(Document(book_id="test", text=text))
    start, end = segments.tokens.start_char, segments.tokens.end_char
    return [text[start[first] : end[stop - 1]] for first, stop in segments.quotes]


@pytest.mark.parametrize(
    ("paragraph", "expected"),
    [
        ('"Come," she said, "and sit."', ['"Come,"', '"and sit."']),
        ('He began--"But I--" and stopped.', ['"But I--"']),
        ("“She said ‘never,’ and left.”", ["“She said ‘never,’ and left.”"]),
        ("“He wrote “never” on it,” said Ann.", ["“He wrote “never” on it,”"]),
        ("'I don't know the boys' names,' he said.", ["'I don't know the boys' names,'"]),
        ("'Give 'em to 'er, an' be quick,' said Joe.", ["'Give 'em to 'er, an' be quick,'"]),
        ("‘It’s the ladies’ room, and “private,”’ said Jo.", ["‘It’s the ladies’ room, and “private,”’"]),
        ("`Well!' thought she, `how odd.'", ["`Well!'", "`how odd.'"]),
        ('" How are you to-day, Ben ? " he asked.', ['" How are you to-day, Ben ? "']),
        ('Come in," she said.', ['Come in,"']),
        ("The ladies' hats were 'most spoiled.", []),
        ("—O yes, Martin said. I know it well.", ["—O yes,", "I know it well."]),
        ("--Is it far?", ["--Is it far?"]),
    ],
)
def test_outermost_quotes(paragraph, expected):
    assert quotes(paragraph) == expected


def test_a_speech_over_two_paragraphs_gives_a_quote_for_each():
    assert quotes("“It was dark.", "“Then it rained,” he said.") == ["“It was dark.", "“Then it rained,”"]


def test_an_unclosed_quote_spoils_nothing_after_it():
    assert quotes('"Wait, he said.', "They waited.", '"Now go."')[1:] == ['"Now go."']


def test_a_dash_opens_no_speech_in_a_book_of_quotation_marks():
    assert quotes("“One.”", "“Two.”", "—And so it went on.") == ["“One.”", "“Two.”"]


@pytest.mark.parametrize("marks", ['""', "“”", "''", "‘’"])
def test_generated_dialogue_is_found_exactly(marks):
    chance = random.Random(marks)
    said = [
        "I don't know",
        "Take the boys' boots",
        "It's Tom's",
        "Tell 'em so",
        "He was goin' home",
        "Why--no",
    ]
    told = ["she said.", "said Tom's aunt, and sighed.", "he cried--loudly."]
    paragraphs, expected = [], []
    for _ in range(200):
        parts = [
            f"{marks[0]}{chance.choice(said)}{chance.choice(',.!?')}{marks[1]}"
            for _ in range(chance.randint(1, 3))
        ]
        paragraphs.append(" ".join(f"{part} {chance.choice(told)}" for part in parts))
        expected += parts
    assert quotes(*paragraphs) == expected
