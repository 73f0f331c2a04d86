import pickle

import pytest
from typer.testing import CliRunner

from booknlp_lite.cli import app
from booknlp_lite.readers import find_sources

PAGES = {"v/00000001.txt": "She rowed.", "v/00000002.txt": "He slept."}


def ids(*inputs):
    return [source.book_id for source in find_sources(inputs)]


def test_only_books_are_listed(write, tmp_path):
    others = [
        "README.md",
        "LICENSE",
        "LICENSE.txt",
        ".DS_Store",
        "._a.txt",
        "sheet.csv",
        "pg1.rdf",
        "cover.jpg",
    ]
    others += [
        "v.mets.xml",
        "metadata.json",
        "hathi_full_1.txt.gz",
        "out/booknlp-lite.json",
        "out/_work/a.lock",
    ]
    for name in [
        *others,
        "a.txt",
        "Mr. Vane.TXT",
        "deep/b.txt.gz",
        "deep/c.epub",
        "d.pdf",
        "Readme Twice.txt",
    ]:
        write(name, "{}")
    write("volumes.txt", "a.1\tallow\tpd\t001" + "\t" * 22)
    write("features.json", '{"features": {}}')
    assert ids(tmp_path) == ["Mr. Vane", "Readme Twice", "a", "d", "features", "b", "c"]


@pytest.mark.parametrize(
    ("name", "book_id"),
    [
        ("uc1/pairtree_root/$b/39/$b39/$b39.zip", "uc1.$b39"),
        ("loc/pairtree_root/ar/k+/ark+=13960=t0/ark+=13960=t0.zip", "loc.ark:/13960/t0"),
        ("loc.ark+=13960=t0.zip", "loc.ark:/13960/t0"),
        ("miun.abc1234,0001,001.zip", "miun.abc1234.0001.001"),
        ("ark+=13960=t0.zip", "ark:/13960/t0"),
        ("bell, a tale.zip", "bell, a tale"),
    ],
)
def test_a_volume_goes_by_its_hathitrust_id(write, tmp_path, name, book_id):
    write(name, PAGES)
    assert ids(tmp_path) == [book_id]


def test_numbered_pages_are_one_book_and_numbered_novels_are_many(write, tmp_path, story):
    for number in (1, 2):
        write(f"mdp.39015/39015_{number:08}.txt", "She rowed.")
        write(f"novels/{number:08}.txt", story * 3)
        write(f"tales/{number}.txt", "She rowed.")
    assert ids(tmp_path) == ["mdp.39015", "00000001", "00000002", "1", "2"]


def test_books_with_one_stem_get_ids_that_do_not_depend_on_order(write):
    paths = [write(name, "She rowed.") for name in ("a/bell.txt", "b/bell.txt", "b/bell.epub", "b/oar.txt")]
    assert ids(*paths) == ["a~bell.txt", "b~bell.txt", "bell.epub", "oar"]
    assert ids(*reversed(paths)) == ids(*paths)[::-1]


def test_a_book_reached_twice_is_listed_once(write, tmp_path):
    book = write("shelf/a.txt", "She rowed.")
    (tmp_path / "shelf" / "up").symlink_to(tmp_path)
    assert ids(book, tmp_path, book.parent) == ["a"]


def test_a_folder_is_searched_whatever_its_name_and_whatever_we_wrote_there(write, tmp_path):
    books = [
        "James, G.P.R/a.txt",
        "License/b.txt",
        "~old/c.txt",
        "out/d.txt",
        "out/texts/e.txt",
        "site/f.html",
    ]
    ours = [
        "out/booknlp-lite.json",
        "out/metadata-unmatched.txt",
        "out/passed-over.txt",
        "out/remembered/0.txt",
    ]
    ours += [
        "out/texts/a-1.parquet",
        "out/texts/a-2.parquet",
        "site/booknlp-lite-report.json",
        "site/index.html",
    ]
    ours += ["site/pages/a/index.html", "a.book.html", "a.tokens", "a.speech.gexf", "a.conllu", "a.xmi"]
    ours += ["brat/annotation.conf", "brat/a__1.txt", "brat/a__1.ann", "m.txt", ".booknlp-lite/m.txt.sha256"]
    for name in (*books, *ours):
        write(name, "She rowed.")
    write("x.csv.json", '{"features": 100}')
    passed = {}
    assert sorted(source.book_id for source in find_sources([tmp_path], passed.__setitem__)) == list("abcdef")
    assert len(passed) == len(ours) and passed[str(tmp_path / "site" / "pages")] == "written by booknlp-lite"


def test_a_folder_without_books_is_refused(tmp_path, refusal):
    assert "no books" in refusal(tmp_path)


def test_the_digest_follows_pages_and_metadata(write, tmp_path):
    for name, page in PAGES.items():
        write(name, page)
    (source,) = pickle.loads(pickle.dumps(list(find_sources([tmp_path]))))
    digests = [source.digest()]
    for name, content in [("v/00000002.txt", "He slept."), ("v/00000002.txt", "He woke."), ("v.json", "{}")]:
        write(name, content)
        digests.append(source.digest())
    assert digests[0] == digests[1] and len(set(digests)) == 3


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ([], b"She rowed.\n"),
        (["--whole"], b"[Illustration: A boat]\r\nShe rowed."),
        (["--left-out"], b"--- illustration, at 0\n[Illustration: A boat]\n"),
    ],
)
def test_extract_shows_the_text_or_what_was_left_out(write, options, shown):
    book = write("a.txt", "[Illustration: A boat]\r\nShe rowed.")
    assert CliRunner().invoke(app, ["extract", str(book), *options]).stdout_bytes == shown
