import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from booknlp_lite.readers import find_sources, read_book
from booknlp_lite.readers.markup.html import read_html
from booknlp_lite.stages.segment.chunks import segment

CONTAINER = '<container><rootfiles><rootfile full-path="EPUB/book.opf"/></rootfiles></container>'
PACKAGE = """<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
<metadata><dc:title>The Ferry Bell</dc:title><dc:creator>Anon</dc:creator><dc:date>2021</dc:date>
<dc:identifier>urn:bell</dc:identifier><dc:subject>Ferries -- Fiction</dc:subject></metadata>
<manifest>{}</manifest><spine>{}</spine></package>"""
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="ENG1"><teiHeader><fileDesc><titleStmt>
<title>The Ferry Bell : ELTeC edition</title><author>Anon, A. N. [pseud.] (1832-1898).</author></titleStmt>
<publicationStmt><date when="2021-04-09"/></publicationStmt><sourceDesc>
<bibl type="printSource"><date>1890</date></bibl><bibl type="firstEdition"><date>1865</date></bibl>
</sourceDesc></fileDesc><authorGender xmlns="http://distantreading.net/eltec/ns" key="F"/></teiHeader>
<text><front><p>To my aunt.</p></front><body>{}</body><back><p>A note.</p></back></text></TEI>"""


def epub(*bodies, auxiliary=None):
    """Named so that the order of the files is not the order of reading."""
    numbers = range(9, 9 + len(bodies))
    manifest = "".join(f'<item id="i{n}" href="text/part%20{n}.xhtml"/>' for n in numbers)
    spine = "".join(
        f'<itemref idref="i{n}" linear="{"no" if n - 9 == auxiliary else "yes"}"/>' for n in numbers
    )
    parts = {
        f"EPUB/text/part {n}.xhtml": f'<?xml version="1.0"?><html><head><title/></head>{body}</html>'
        for n, body in zip(numbers, bodies, strict=True)
    }
    return {"META-INF/container.xml": CONTAINER, "EPUB/book.opf": PACKAGE.format(manifest, spine), **parts}


def encrypting(path):
    return {"META-INF/encryption.xml": f'<encryption><CipherReference URI="{path}"/></encryption>'}


def chapters(story, heading):
    for chapter in story.split("\n\n\n"):
        title, *paragraphs = chapter.split("\n\n")
        yield f"<{heading}>{title}</{heading}>" + "".join(f"<p>{html.escape(p)}</p>" for p in paragraphs)


@pytest.mark.parametrize("form", ["html", "epub", "tei"])
def test_each_form_gives_the_story_and_its_chapters(write, story, form):
    content = {
        "html": "<html><body><pre>Title: Bell\n\n*** START OF THIS PROJECT GUTENBERG EBOOK BELL ***</pre>"
        "<h1>The Ferry Bell</h1><h2>Contents</h2>"
        "<table><tr><td>CHAPTER I</td></tr><tr><td>CHAPTER II</td></tr>"
        f"</table>{''.join(chapters(story, 'h2'))}<pre>End of Project Gutenberg&rsquo;s Bell\nLicence</pre>",
        "epub": epub(
            '<body epub:type="frontmatter"><p>This is for my aunt.</p></body>',
            *(f"<body>{chapter}</body>" for chapter in chapters(story, "h2")),
            "<body><p>This is an aside.</p></body>",
            auxiliary=3,
        ),
        "tei": TEI.format("".join(f'<div type="chapter">{c}</div>' for c in chapters(story, "head"))),
    }[form]
    reading = read_book(write("book.dat", content))
    text = reading.document.text
    assert text.split("\n\n") == [" ".join(p.split()) for p in story.split("\n\n")]
    assert reading.document.chapter_starts == (0, text.index("CHAPTER II"))
    assert reading.about.source_format == form
    assert "front matter" in {omission.reason for omission in reading.omissions}


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<p>She in<span class="pagenum">[9]</span>dulged <i>him</i>.</p>', "She indulged him."),
        ('<p>She rowed.<a href="#n1">[1]</a> He slept.</p>', "She rowed. He slept."),
        ('<p>She rowed.<a epub:type="noteref">a</a><!-- b --><script>c</script></p>', "She rowed."),
        ("<p>―Go, said <abbr>Mr.</abbr>&nbsp;Vane\u2060—\u00adand went.</p>", "—Go, said Mr. Vane—and went."),
        ("<pre>Row, row,\n  my boat\n\nDown the stream</pre>", "Row, row, my boat\n\nDown the stream"),
        ("She rowed. " * 10 + "<br>He slept.", "She rowed. " * 9 + "She rowed.\nHe slept."),
        ("She rowed.<br>\n<br>\nHe slept.", "She rowed.\n\nHe slept."),
        ("<p>She rowed.</p></body></html><p>He slept.</p>", "She rowed.\n\nHe slept."),
        ("<p>Ada<sup>3</sup> paid 10<sup>3</sup> on the 4<sup>th</sup>.</p>", "Ada paid 103 on the 4th."),
        ('<p><img alt="S"/>he rowed. <![CDATA[He & I slept.]]></p>', "She rowed. He & I slept."),
        ('<div><img alt="S"/></div><p><b hidden>S</b>he rowed.</p>', "She rowed."),
        ('<p><img alt="A"/></p><p>The boat sank.</p>', "The boat sank."),
        (
            "<style>p.a, #b {display:none}</style><p class=a>Stolen.</p><p id=b>Stolen.</p><p>She rowed.",
            "She rowed.",
        ),
        ("<style>@media print {.a {display:none}}</style><p class=a>She rowed.</p>", "She rowed."),
        ("<p hidden>" + "She rowed. " * 100, "She rowed. " * 99 + "She rowed."),
        ('<p>She rowed.</p><p><a href="1">Back to top</a> | <a href="2">Next</a></p>', "She rowed."),
        ("<p><q>He said <q>no</q>, </q>said she. “<q>Go.</q>”</p>", "“He said ‘no’,” said she. “Go.”"),
        ("<p>“Row!<br>Row on!<br>The tide is out!”</p>", "“Row! Row on! The tide is out!”"),
        ("<p><font size=2>She rowed." * 300, "\n\n".join(["She rowed."] * 300)),
        (
            '<p>Chapter Notes</p><blockquote class="userstuff"><p>Sorry!</p></blockquote>'
            '<div class="userstuff"><p>She rowed.</p></div>',
            "She rowed.",
        ),
        ('<p class="pagebreak">She rowed.</p>', "She rowed."),
        ('<section epub:type="frontmatter prologue"><p>She rowed.</p></section>', "She rowed."),
    ],
    ids=lambda value: value[:30],
)
def test_html_gives_what_a_reader_sees(write, markup, text):
    assert read_book(write("a.html", f"<html><body>{markup}")).document.text == text


def test_a_class_marks_a_chapter_and_a_list_of_the_chapters_is_left_out(write):
    titles = ["The Ferry", "Who Pays", "Low Water"]
    contents = "".join(f"<li>{title}</li>" for title in titles)
    story = "".join(f'<p class="chapter-title">{title}</p><p>She rowed.</p>' for title in titles)
    document = read_book(write("a.html", f"<html><ul>{contents}</ul>{story}")).document
    assert document.text == "\n\n".join(f"{title}\n\nShe rowed." for title in titles)
    assert [document.text[start:end] for start, end in document.headings] == titles


def test_tei_adds_no_space_and_loses_no_tail(write):
    body = """<div type="group"><head>BOOK I</head><div type="chapter"><head>I</head>
      <p>She in<pb n="2"/>dulged <label>Tom</label><ref target="#n">[1]</ref> and<note>So.</note>
      <choice><sic>sung</sic><corr>sang</corr></choice>:</p>
      <quote><l>Row, row,</l> <l>my boat.</l></quote></div>
      <div type="chapter"><p>He slept.</p><trailer>THE END</trailer></div></div>"""
    document = read_book(write("a.xml", TEI.format(body))).document
    assert document.text == "BOOK I\n\nI\n\nShe indulged Tom and sang:\n\nRow, row, my boat.\n\nHe slept."
    assert document.chapter_starts == (0, document.text.index("He slept"))


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('a wonder\n <lb break="no"/>ful, aston\n<pb break="no"/>\nished man', "a wonderful, astonished man"),
        ("the looking-<lb/>glass of Eliza-<pb/> beth, <lb/>so", "the looking-glass of Elizabeth, so"),
        ('Ma<g ref="char:EOLhyphen"/>rit and Os∣ric', "Marit and Osric"),
        ("<app><rdg>hat</rdg> <rdg>cap</rdg></app>s <app><rdg>a</rdg><lem>the</lem></app>", "hats the"),
        (
            "<choice><abbr>Mrs.</abbr><expan>Mistress</expan></choice> "
            "<choice><abbr>ye</abbr><expan>the</expan></choice>",
            "Mrs. the",
        ),
        ("<said>“Go <milestone/>to <quote>the mill</quote>,”</said> said he", "“Go to the mill,” said he"),
        ('he said <said direct="false">that it rained</said>', "he said that it rained"),
    ],
)
def test_tei_is_read_by_its_guidelines(write, markup, text):
    assert read_book(write("a.xml", TEI.format(f"<p>{markup}</p>"))).document.text == text


SCENE = [("Marit", "Is there a boat?"), ("Osric", "Not tonight.")] * 2


@pytest.mark.parametrize(
    ("whole", "speech"),
    [
        (TEI, "<sp><speaker>{0}.</speaker><stage>rising</stage><l>{1}</l></sp>"),
        (TEI, '<sp who="#{0}"><p>{1}</p></sp>'),
        ("<html><table>{}</table>", '<tr><td>{0}</td><td><i class="stagedir">Sits.</i> {1}</td></tr>'),
        ("<html>{}", "<p><b>{0}</b> {1}</p>"),
    ],
    ids=["tei", "tei with no labels", "table", "bold names"],
)
def test_a_play_in_markup_gives_each_speech_with_its_speaker(write, whole, speech):
    document = read_book(
        write("play", whole.format("".join(speech.format(*turn) for turn in SCENE)))
    ).document
    segments = segment(document)
    start, end = segments.tokens.start_char, segments.tokens.end_char
    cues = [
        (document.text[start[c] : end[d - 1]], document.text[start[a] : end[b - 1]])
        for a, b, c, d in segments.cues
    ]
    assert cues == SCENE


def with_guide(book, **parts):
    guide = "".join(
        f'<reference type="{kind}" href="text/part%20{9 + n}.xhtml"/>' for kind, n in parts.items()
    )
    return book | {
        "EPUB/book.opf": book["EPUB/book.opf"].replace("</package>", f"<guide>{guide}</guide></package>")
    }


def test_an_epubs_guide_leaves_out_what_it_names_but_not_a_prologue(write):
    pages = [
        "<p>He praised it.</p>",
        "<h2>Prologue</h2><p>It rained.</p>",
        "<p>She rowed.</p>",
        "<p>1. A boat.</p>",
    ]
    book = with_guide(epub(*pages), text=2, notes=3)
    assert read_book(write("a.epub", book)).document.text == "Prologue\n\nIt rained.\n\nShe rowed."


def test_a_label_on_the_file_that_holds_the_whole_book_loses_nothing(write, story):
    book = with_guide(epub("".join(chapters(story, "p"))), toc=0)
    assert read_book(write("a.epub", book)).document.text.split() == story.split()


def test_an_epub_3_has_its_chapters_and_matter_from_its_navigation(write):
    labels = ["Copyright", "Nora", "Dedication", "Nora"]
    book = epub(
        "<p>Printed in Leeds.</p>", *(f"<p>{label}</p><p>{'She rowed. ' * 40}</p>" for label in labels[1:])
    )
    links = "".join(
        f'<li><a href="text/part%20{9 + n}.xhtml">{label}</a></li>' for n, label in enumerate(labels)
    )
    book["EPUB/nav.xhtml"] = f'<html><body><nav epub:type="toc"><ol>{links}</ol></nav></body></html>'
    item = '<item id="n" href="nav.xhtml" properties="nav"/></manifest>'
    book["EPUB/book.opf"] = book["EPUB/book.opf"].replace("</manifest>", item)
    document = read_book(write("a.epub", book)).document
    assert [document.text[start:end] for start, end in document.headings] == labels[1:]
    assert "Leeds" not in document.text


def test_an_epubs_author_is_not_its_illustrator(write):
    book = epub("<p>She rowed.</p>")
    creator = (
        '<dc:creator id="a">Tenniel</dc:creator><meta refines="#a" property="role">ill</meta><dc:creator>'
    )
    book["EPUB/book.opf"] = book["EPUB/book.opf"].replace("<dc:creator>", creator)
    assert read_book(write("a.epub", book)).about.author == "Anon"


def test_an_unpacked_epub_is_one_book(write, tmp_path):
    for name, content in epub("<p>She rowed.</p>", "<p>He slept.</p>").items():
        last = write(f"books/Bell.epub/{name}", content)
    [source] = find_sources([tmp_path / "books"])
    assert (source.book_id, read_book(source.path).document.text) == ("Bell", "She rowed.\n\nHe slept.")
    digest = source.digest()
    last.write_text("<p>He woke.</p>")
    assert source.digest() != digest


def test_an_epubs_file_names_are_utf_8_whatever_its_zip_says(write):
    book = {
        name.replace("part ", "caf__"): content.replace("part%20", "caf%C3%A9")
        for name, content in epub("<p>She rowed.</p>").items()
    }
    path = write("a.epub", book)
    path.write_bytes(path.read_bytes().replace(b"caf__", "café".encode()))
    assert read_book(path).document.text == "She rowed."


def test_markdown_keeps_a_novelists_indents_and_dashes_and_drops_its_notes(write):
    text = "---\ntitle: Bell\nauthor: [Anon]\n---\n\n"
    text += "    She *rowed*.[^1]\n\n- Go, he said.\n\n[^1]: In a boat.\n"
    reading = read_book(write("a.md", text))
    assert reading.document.text == "She rowed.\n\n- Go, he said."
    assert (reading.about.title, reading.about.author, reading.about.source_format) == (
        "Bell",
        "Anon",
        "markdown",
    )


def test_tei_gives_the_first_editions_year_and_the_authors_gender(write):
    about = read_book(write("a.xml", TEI.format("<p>She rowed.</p>"))).about
    assert (about.title, about.author, about.year) == ("The Ferry Bell", "Anon, A. N.", 1865)
    assert (about.author_gender, about.source_id) == ("woman", "ENG1")


def test_an_epub_with_only_its_fonts_encrypted_is_read(write):
    about = read_book(write("a.epub", epub("<p>She rowed.</p>") | encrypting("EPUB/font.otf"))).about
    assert (about.title, about.source_id, about.is_fiction, about.year) == (
        "The Ferry Bell",
        "urn:bell",
        True,
        None,
    )


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: epub("<p>x</p>") | encrypting("EPUB/text/part%209.xhtml"), "encrypted"),
        (lambda: epub(*['<body><img src="a.jpg"/><p>Page</p></body>'] * 9), "only page images"),
        (lambda: {"META-INF/container.xml": CONTAINER}, "is missing"),
        (lambda: epub(*["a" * 2**20 * 65]), "limit of 64 MB"),
        (lambda: dict.fromkeys((f"{n}.jpg" for n in range(50_001)), ""), "50,000 files"),
        (lambda: "<html>" + "<div>" * 300 + "She rowed.", "256 deep"),
        (lambda: "<html>" + "<p>" * 2_000_001, "2,000,000 tags"),
        (lambda: TEI.format("<p>" * 300 + "She rowed." + "</p>" * 300), "256 deep"),
        (lambda: TEI.format("<p>She rowed."), "not well-formed"),
        (lambda: f'<!DOCTYPE TEI [<!ENTITY e0 "ha">{LAUGHS}]>' + TEI.format("<p>&e10;</p>"), "entities"),
    ],
)
def test_damaged_or_oversized_markup_is_refused(write, refusal, content, cause):
    assert cause in refusal(write("book", content()))


def test_an_entity_cannot_reach_another_file(write, refusal):
    other = write("other.txt", "She kept a diary.")
    book = write(
        "a.xml", f'<!DOCTYPE TEI [<!ENTITY x SYSTEM "{other.as_uri()}">]>' + TEI.format("<p>&x;</p>")
    )
    assert "entities from other files are not read" in refusal(book)


def test_an_archive_path_cannot_reach_another_file(write, refusal):
    other = write("other.xhtml", "<p>She kept a diary.</p>")
    package = PACKAGE.format(f'<item id="a" href="{other}"/>', '<itemref idref="a"/>')
    assert "is missing" in refusal(write("a.epub", epub() | {"EPUB/book.opf": package}))


TAGS = ["<p>", "</p>", "<br>", "<h2>", "</h2>", "<pre>", "</pre>", "<i>", "<td>", "<div>", "</div>", "\n"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*TAGS, " oar ", " oar "]), max_size=30))
def test_no_tangle_of_tags_loses_a_word(pieces):
    document = read_html("<body>" + "".join(pieces), "a", "a").document
    assert document.text.split() == ["oar"] * pieces.count(" oar ")
    assert all(document.text.startswith("oar", start) for start in document.chapter_starts or ())
