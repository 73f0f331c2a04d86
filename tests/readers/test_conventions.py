"""One story, in any mix of conventions, has the same words, chapters and quotes."""

import html
import random
import re
import textwrap

import pytest

from booknlp_lite.readers import read_book
from booknlp_lite.stages.segment.chunks import segment

TOLD = [
    "Marit reached the landing after dark, and set down her trunk beside the hut.",
    "Osric held a lamp over his head. He looked at the river for a long while.",
    "The wind fell before dawn, and the mist rose slowly from the marshes.",
    "She found the key under a stone. The counting house smelled of salt.",
]
SAID = ["Is there a boat tonight?", "I shall never cross this river again,", "You must wait for us,", "Stop!"]
TAGS = ["said Marit.", "asked Osric.", "she said.", "he cried, and turned away."]
TITLES = ["The Ferry", "Low Water", "An Old Account", "Salt"]
HEADINGS = [
    lambda n: f"CHAPTER {['I', 'II', 'III', 'IV'][n]}.",
    lambda n: ["One", "Two", "Three", "Four"][n],
    lambda n: f"{n + 1}. {TITLES[n]}",
    lambda n: f"Episode {n + 1}: {TITLES[n]}",
    lambda n: TITLES[n],
    lambda n: TITLES[n].upper(),
]
MARKS = ["“”", '""', "‘’", "''", "„“", "»«", "«»", "「」", ("``", "''"), ("", "")]
NOTE = "I am moving house, so I will be late."
THANKS = "I thank my agent, who found me when I had given up."


def invent(chance):
    """Chapters of paragraphs. Speech stands in braces."""

    def paragraph(speaks):
        return f"{{{chance.choice(SAID)}}} {chance.choice(TAGS)}" if speaks else chance.choice(TOLD)

    return [[paragraph(n % 2) for n in range(chance.randint(4, 9))] for _ in range(chance.randint(3, 4))]


def marked(paragraph, marks):
    return paragraph.replace("{", marks[0]).replace("}", marks[1])


def as_text(chapters, headings, marks, chance):
    width, has_notes = chance.choice([None, 30, 70]), chance.random() < 0.5
    has_running_marks = width == 30 and marks in ("“”", '""') and chance.random() < 0.5

    def wrapped(paragraph):
        paragraph = textwrap.fill(paragraph, width) if width else paragraph
        if has_running_marks:
            paragraph = re.sub(r"\{[^}]*\}", lambda said: said[0].replace("\n", f"\n{marks[0]} "), paragraph)
        return marked(paragraph, marks)

    parts = ["Copyright © 2019 Orla Penhallow. All rights reserved."] * chance.randint(0, 1)
    for heading, chapter in zip(headings, chapters, strict=True):
        parts += [heading, *[f"A/N: {NOTE}"] * has_notes, *map(wrapped, chapter)]
    parts += ["Acknowledgments", THANKS] * chance.randint(0, 1)
    text = ("\n\n" if width else chance.choice(["\n", "\n\n"])).join(parts)
    return "a.txt", text.replace("\n", chance.choice(["\n", "\r\n"]))


def as_markdown(chapters, headings, marks, chance):
    level = "#" * chance.randint(1, 4)
    parts = ["---\ntitle: The Salt Ledger\n---"] * chance.randint(0, 1)
    for heading, chapter in zip(headings, chapters, strict=True):
        parts += [
            f"{level} {heading} {{#a}}",
            *(marked(p, marks).replace("Marit", "*Marit*") for p in chapter),
        ]
    return chance.choice(["a.md", "a.txt"]), "\n\n".join(parts)


def bodies(chapters, headings, marks, chance, tags):
    tag, parts_by = chance.choice(tags), chance.choice(["</p><p>", "<br/>"])
    marks = chance.choice([marks, ("<q>", "</q>")])
    junk = chance.choice(
        [
            "",
            f'<div class="author-note"><p>{NOTE}</p></div>',
            f"<p hidden>{NOTE}</p>",
            f'<p style="display: none">{NOTE}</p>',
        ]
    )
    for heading, chapter in zip(headings, chapters, strict=True):
        text = parts_by.join(marked(html.escape(p), marks) for p in chapter).replace(
            "lamp", "lamp<sup>3</sup>"
        )
        yield f"<{tag}>{heading}</{tag}><p>{text}</p>{junk}"


def as_html(chapters, headings, marks, chance):
    return "a.html", "<html><body>" + "".join(bodies(chapters, headings, marks, chance, ["h2", "h4", "p"]))


def as_epub(chapters, headings, marks, chance):
    head = chance.choice(["", "<div>The Salt Ledger, by Orla Penhallow</div>"])
    pages = [("Praise", "<p>“I could not put it down,” says Hester Vane.</p>")]
    pages += zip(
        headings, (head + b for b in bodies(chapters, headings, marks, chance, ["h2", "p"])), strict=True
    )
    pages += [("About the Author", "<p>Orla Penhallow lives with two cats.</p>")]
    numbers = range(len(pages))
    items = "".join(f'<item id="i{n}" href="{n}.html"/>' for n in numbers) + '<item id="t" href="t.ncx"/>'
    spine = "".join(f'<itemref idref="i{n}"/>' for n in numbers)
    points = "".join(
        f'<navPoint><navLabel><text>{label}</text></navLabel><content src="{n}.html"/></navPoint>'
        for n, (label, _) in enumerate(pages)
    )
    return "a.epub", {
        "META-INF/container.xml": '<container><rootfile full-path="a.opf"/></container>',
        "a.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
        "t.ncx": f"<ncx><navMap>{points}</navMap></ncx>",
        **{f"{n}.html": f"<html><body>{body}</body></html>" for n, (_, body) in enumerate(pages)},
    }


def as_tei(chapters, headings, marks, chance):
    marks = chance.choice([marks, ("<said>", "</said>"), ("<q>", "</q>")])
    name = chance.choice(
        ["Ma-<lb/>\nrit", 'Ma\n <lb break="no"/>rit', "<choice> <sic>Mart</sic> <corr>Marit</corr> </choice>"]
    )
    body = "".join(
        f"<div><head>{heading}</head>{''.join(f'<p>{marked(p, marks)}</p>' for p in chapter)}</div>"
        for heading, chapter in zip(headings, chapters, strict=True)
    ).replace("Marit", name)
    if chance.random() < 0.5:
        return "a.xml", f"<TEI><text><body>{body}</body></text></TEI>"
    body = re.sub(r"</?\w+", lambda tag: tag[0].upper(), body)
    return "a.xml", f"<ETS><EEBO><TEXT><BODY>{body}</BODY></TEXT></EEBO></ETS>"


def as_word(chapters, headings, marks, chance):
    style = chance.choice(['<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>', ""])
    struck = f"<w:del><w:r><w:delText>{NOTE}</w:delText></w:r></w:del>"

    def runs(text):
        cut = chance.randrange(len(text))
        return f"<w:r><w:t>{text[:cut]}</w:t></w:r>\n{struck}<w:r><w:t>{text[cut:]}</w:t></w:r>"

    body = "".join(
        f"<w:p>{style}{runs(heading)}</w:p>"
        + "".join(f"<w:p>{runs(marked(p, marks))}</w:p>" for p in chapter)
        for heading, chapter in zip(headings, chapters, strict=True)
    )
    return "a.docx", {"word/document.xml": f'<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>'}


def words(text):
    return re.findall(r"\w+", text)


@pytest.mark.parametrize("form", [as_text, as_markdown, as_html, as_epub, as_tei, as_word])
def test_any_mix_of_conventions_gives_the_same_book(write, form):
    for seed in range(60):
        chance = random.Random(seed)
        chapters = invent(chance)
        headings = list(map(chance.choice(HEADINGS), range(len(chapters))))
        printed = chapters
        if chance.random() < 0.3:
            printed = [[re.sub(r"s(?=[a-z])", "ſ", p) for p in chapter] for chapter in chapters]
        segments = segment(read_book(write(*form(printed, headings, chance.choice(MARKS), chance))).document)

        def found(spans, tokens=segments.tokens):
            return [words(" ".join(tokens.words(*span))) for span in spans]

        text = " ".join(
            f"{heading} {' '.join(chapter)}" for heading, chapter in zip(headings, chapters, strict=True)
        )
        assert found([(0, len(segments.tokens))]) == [words(text)], seed
        assert found(segments.headings) == list(map(words, headings)), seed
        assert found(segments.quotes) == list(map(words, re.findall(r"\{[^}]*\}", text))), seed
        assert segments.tokens.paragraph_id[-1] + 1 == len(chapters) + sum(map(len, chapters)), seed
