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
        ("‘Never again’ was all that Tom said.", ["‘Never again’"]),
        ("‘Ask Martin’ was all that Tom said.", ["‘Ask Martin’"]),
        ("“Go home,” said the man they called “Lanky.”", ["“Go home,”"]),
        ("In came John “Lanky” Hall, known as “the Pole”.", []),
        ("She called “Tom!” and waited.", ["“Tom!”"]),
        ("「She said 『never』 to me,」 said Ann.", ["「She said 『never』 to me,」"]),
        ("« Is it far ? » she asked. « Tell me. »", ["« Is it far ? »", "« Tell me. »"]),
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


@pytest.mark.parametrize(
    "marks",
    [
        '""',
        "“”",
        "''",
        "‘’",
        "„“",
        "„”",
        "‚‘",
        "«»",
        "»«",
        "›‹",
        "””",
        "「」",
        "『』",
        "[]",
        "`'",
        "``",
        ("``", "''"),
        ("''", "''"),
        "\x93\x94",
    ],
)
def test_generated_dialogue_is_found_exactly(marks):
    chance = random.Random("".join(marks))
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


def test_brackets_hold_no_speech_in_a_book_of_quotation_marks():
    assert quotes("“One.”", "“Two.”", "[Level up!] said the screen.", "[Again!] said the screen.") == [
        "“One.”",
        "“Two.”",
    ]


def test_without_marks_the_speech_that_has_a_tag_is_found():
    assert quotes(
        "The door opened. Is there a boat? asked Mrs. Hale. She sat down.",
        "Not in this wind, he said. You must wait.",
        "Then, said the woman, we shall freeze.",
        "He said that it was late, and he returned, and sat down.",
        "Osric said, Take my coat.",
    ) == [
        "Is there a boat?",
        "Not in this wind,",
        "You must wait.",
        "Then,",
        "we shall freeze.",
        "Take my coat.",
    ]


def test_reported_speech_is_no_quote_in_a_book_that_has_marks():
    assert quotes("“Come in.”", "It was late, he said.", "It was cold, she said.") == ["“Come in.”"]


SCENE = [
    ("Marit", "Is there a boat?"),
    ("Mr. Osric", "No. Go home."),
    ("Marit", "I will not."),
    ("Mr. Osric", "So."),
]


@pytest.mark.parametrize(
    "form",
    [
        "{NAME}. {}",
        "{NAME}: {}",
        "{name}: {}",
        "{name}. {}",
        "_{name}._ {}",
        "{NAME}\n{}",
        "{NAME}.\n{}",
        "{NAME}\n\n{}",
        "{NAME} (rising). {}",
        "{NAME} [_aside_]: {}",
        "{NAME}--{}",
        "{NAME}\t{}",
        "{NAME}. [Sits.] {} [Exit.",
    ],
)
def test_each_speech_of_a_play_is_a_quote_with_its_label(form):
    speeches = [form.format(said, name=name, NAME=name.upper()) for name, said in SCENE * 2]
    text = "\n\n".join(["ACT I", "Enter Marit and Mr. Osric.", *speeches, "Exeunt."])
    segments = segment(Document(book_id="test", text=text))
    start, end = segments.tokens.start_char, segments.tokens.end_char
    found = [
        (text[start[c] : end[d - 1]].title(), text[start[a] : end[b - 1]]) for a, b, c, d in segments.cues
    ]
    assert found == SCENE * 2
    assert segments.quotes.tolist() == segments.cues[:, :2].tolist()
    assert len(segments.headings) == 1


def test_the_heads_of_messages_are_not_a_play():
    assert quotes(*["From: Ann", "To: Ben", "Subject: the boat", "It leaks."] * 3) == []
