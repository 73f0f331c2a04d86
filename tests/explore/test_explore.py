import json
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from typer.testing import CliRunner

from booknlp_lite import explore
from booknlp_lite.cli import app
from booknlp_lite.errors import BadInput
from booknlp_lite.explore.sentiment import read_lexicon
from scripts.benchmarks.report import write_toy_book


def test_topics_find_the_themes_and_their_course(library, themes):
    found = explore.topics(library, n_topics=2, n_words=5, block_words=100)
    topic_of = {frozenset(words): topic for topic, words in found.table.groupby("topic")["word"]}
    assert set(topic_of) == {frozenset(words) for words in themes.values()}
    sea = topic_of[frozenset(themes["sea"])]
    years, narrative = (
        found.details[name].query(f"topic == {sea}")["value"] for name in ("years", "narrative")
    )
    assert years.tolist() == pytest.approx([0.75, 0.55, 0.35, 0.15], abs=0.05)
    assert narrative.iloc[0] > 0.9 > 0.1 > narrative.iloc[-1]
    assert found.details["units"].groupby(["book_id", "block"])["weight"].sum().tolist() == pytest.approx(
        [1] * 80
    )


def test_one_books_own_words_make_no_topic(shelf, themes):
    rng = random.Random(0)

    def text(*subjects):
        return "\n\n".join(" ".join(rng.choices(words, k=50)) for words in subjects)

    texts = {f"b{i}": text(themes["sea"], themes["home"]) for i in range(4)}
    out = shelf(**texts, war=text(themes["home"], *[["rifle", "scout", "tribe"]] * 12))
    found = explore.topics(out, n_topics=2, n_words=5, block_words=50)
    assert {frozenset(words) for _, words in found.table.groupby("topic")["word"]} == set(
        map(frozenset, themes.values())
    )
    assert found.table.groupby("topic")["n_works"].max().tolist() == [5, 4]


def test_a_topic_that_is_mostly_one_books_is_not_drawn_as_a_trend(tmp_path, themes):
    rng = random.Random(0)
    for i, n_voyages in enumerate([1, 1, 20]):
        blocks = [themes["sea"]] * n_voyages + [themes["home"]] * 9
        text = " ".join(word for words in blocks for word in rng.choices(words, k=20))
        write_toy_book(tmp_path, f"b{i}", text, year=1800 + 10 * i, author=f"Author {i}")
    found = explore.topics(tmp_path, n_topics=2, block_words=20)
    spread = found.details["spread"]
    assert spread["is_one_source"].tolist() == [False, True] and "2 (Author 2)" in found.notes[-1]
    assert spread.loc[1, ["n_works", "top_share"]].tolist() == pytest.approx([3, 20 / 22], abs=0.01)
    assert [bool(axes.lines) for axes in found.figure.axes] == [True, False]


@pytest.mark.parametrize("column", ["author_gender", "year"])
def test_one_authors_word_is_no_keyword(tmp_path, column):
    rng = random.Random(0)
    for i, author in enumerate("ABCDEFGG"):
        words = ["the"] * 40 + ["tea" if i < 4 else "horse"] * 9 + ["whale"] * 30 * (author == "G")
        words += list("aeiouy") * 10
        rng.shuffle(words)  # Or the books pass for copies.
        about = {"author": author, "author_gender": "woman" if i < 4 else "man", "year": 1800 + i}
        write_toy_book(tmp_path, f"b{i}", " ".join(words), **about)
    table = explore.compare(tmp_path, column, n_words=1).table
    assert sorted(table[["word", "n_works"]].values.tolist()) == [["horse", 4], ["tea", 4]]


def test_a_correlation_is_the_weakest_without_any_one_author(shelf):
    counts = np.array([1, 3, 2, 5, 4, 9])
    out = shelf(**{f"b{i}": "tea " * n + "the " * (10 - n) for i, n in enumerate(counts)})
    each = [np.corrcoef(np.delete([counts**0.5, range(6)], i, axis=1))[0, 1] for i in range(6)]
    assert explore.compare(out, "year").table.set_index("word")["r"]["tea"] == pytest.approx(min(each))


@pytest.mark.parametrize("delta", ["cosine", "burrows"])
def test_style_gives_whole_blocks_to_their_authors(library, delta):
    table = explore.style(library, block_words=300, delta=delta).table
    assert table["block"].tolist() == [0, 1, 2] * 8
    assert table["nearest_author"].tolist() == table["author"].tolist()
    assert table["pc1"].var() > table["pc2"].var() > 0


def test_style_leaves_a_blocks_own_book_out(library):
    table = explore.style(library, block_words=300, where="book_id <> 'Ames1'").table
    alone = table[table["author"] == "Ames"]
    assert set(alone["nearest_author"]) == {"Cole"}
    assert alone["is_own_author"].isna().all()


def test_burrows_delta_is_the_mean_difference_of_z_scores(tmp_path):
    for author, text in {"A": "the the the of", "B": "the the of of", "C": "the of of of"}.items():
        write_toy_book(tmp_path, author, text, author=author)
    table = explore.style(tmp_path, block_words=4, delta="burrows").table
    # Each word's rates are 1/4, 2/4 and 3/4, whose z-scores lie sqrt(3/2) apart.
    assert table["delta"].tolist() == pytest.approx([1.5**0.5] * 3)
    assert table["nearest_author"][[0, 2]].tolist() == ["B", "B"]


def test_voices_are_compared_within_a_book(shelf):
    talk = {"Ada": "upon upon upon the", "Ben": "on on on the", "Cora": "upon upon the", "Dan": "on on the"}
    out = shelf(talk="\n\n".join(f"“{words}” {name} answered." for name, words in talk.items()))
    table = explore.style(out, unit="character", min_words=3).table
    assert table["nearest_voice"].tolist() == ["Cora", "Dan", "Ada", "Ben"]


def test_classify_lists_the_book_that_fits_its_label_least(library):
    table = explore.classify(library, "author_gender").table
    assert table.loc[0, ["book_id", "label", "predicted"]].tolist() == ["Dunn1", "man", "woman"]
    assert ((table["fit"] > 0) == (table["label"] == table["predicted"])).all()


def test_classify_cannot_lean_on_an_authors_own_words(tmp_path):
    # Each author shares a word with one of the other gender, and only their own books could say otherwise.
    for author, gender, shared in (
        ("A", "woman", "x"),
        ("B", "man", "x"),
        ("C", "woman", "y"),
        ("D", "man", "y"),
    ):
        for volume in "01":
            text = f"{shared} {author * 3} {author * 3} {volume}"
            write_toy_book(tmp_path, author + volume, text, author=author, author_gender=gender)
    assert explore.classify(tmp_path, "author_gender").details["labels"]["recall"].tolist() == [0, 0]
    assert explore.classify(tmp_path, "author").details["labels"]["recall"].tolist() == [1] * 4


def test_classify_cuts_a_number_with_many_values_into_quarters(shelf):
    out = shelf(**{f"book{i}": f"era{i // 4} era{i // 4} word{i}" for i in range(16)})
    recall = explore.classify(out, "year").details["labels"]
    assert recall["label"].tolist() == ["1800 to 1803", "1804 to 1807", "1808 to 1811", "1812 to 1815"]
    assert recall["recall"].tolist() == [1] * 4


def test_compare_gives_the_divergence_and_its_keywords(shelf):
    found = explore.compare(shelf(a="cat cat cat dog", b="cat dog dog eel"), "book_id")
    a, b = [3.5, 1.5, 0.5], [1.5, 2.5, 1.5]
    assert found.details["divergence"]["bits"].tolist() == pytest.approx([entropy(a, b, 2), entropy(b, a, 2)])
    assert found.table[["group", "word"]].to_numpy().tolist() == [["a", "cat"], ["b", "eel"], ["b", "dog"]]


def test_compare_finds_the_words_that_go_with_a_number(library, themes):
    words = explore.compare(library, "year", n_words=5).table.groupby("direction")["word"].agg(set)
    assert words["rises"] == set(themes["home"])
    assert len(words["falls"] & set(themes["sea"])) >= 4


def test_trends_pool_uses_per_million_words(shelf):
    out = shelf(a="Tea, Ada? Tea, please.", b="no tea at all for you")
    assert explore.trends(out, "TEA").table["value"].tolist() == pytest.approx([2e6 / 4, 1e6 / 6])
    [row] = explore.trends(out, ["tea"], by="decade").table.itertuples()
    assert (row.value, row.n_books) == pytest.approx((3e6 / 10, 2)) and np.isnan(row.low)
    with pytest.raises(BadInput, match=r"ada.*--keep-names"):
        explore.trends(out, "tea,Ada")
    assert explore.trends(out, "Ada", keep_names=True).table["value"].tolist() == [250_000, 0]


def test_neighbours_are_words_that_keep_the_same_company(library, themes, tmp_path):
    found = explore.neighbours(library, ["ship", "tea"], n_words=4, where="author_gender = 'woman'")
    nearest = found.table.groupby("word")["neighbour"].agg(set)
    assert (nearest["ship"], nearest["tea"]) == (set(themes["sea"][1:]), set(themes["home"][1:]))
    found.save(tmp_path / "near.csv")
    graph = nx.read_gexf(tmp_path / "near.gexf", relabel=True)
    assert sorted(map(sorted, nx.connected_components(graph))) == sorted(map(sorted, themes.values()))


@pytest.mark.parametrize("seed", range(3))
def test_overlap_finds_a_passage_exactly_whatever_its_case_wrapping_and_misprints(shelf, seed):
    rng = random.Random(seed)

    def words(n):
        return ["".join(rng.choices("abcfghik", k=rng.randint(4, 7))) for _ in range(n)]

    hymn, motto = words(60), words(15)
    misprinted = [*hymn[:30], "zzz", *hymn[31:]]
    texts = {
        "old": " ".join(words(900) + hymn + words(900) + motto),
        "new": " ".join([*words(700), ",\n".join(misprinted).upper(), *words(700)]),
        "newest": " ".join(motto + words(800)),
    }
    table = explore.overlap(shelf(**texts)).table
    assert table[["book_id", "source_book_id", "n_words"]].to_numpy().tolist() == [
        ["new", "old", 60],
        ["newest", "old", 15],
    ]
    first = table.iloc[0]
    assert texts["old"][first.source_start_char : first.source_end_char] == " ".join(hymn)
    assert texts["new"][first.start_char : first.end_char] == ",\n".join(misprinted).upper()
    assert table["excerpt"][1] == " ".join(motto)


def test_books_that_share_nothing_give_an_empty_table(shelf, tmp_path):
    found = explore.overlap(
        shelf(a="One thing.", b="Another thing, at somewhat greater length than the first was.")
    )
    assert found.table.empty
    assert pd.read_csv(found.save(tmp_path / "none.csv")[0]).columns[0] == "n_words"


def test_sentiment_follows_the_story_and_its_characters(shelf):
    out = shelf(story="Ada was very glad. Ben was not glad. Ben was very sad. Ben was sad too.")
    found = explore.sentiment(out, lexicon={"Glad": 2, "sad": -1, "ben": 9}, n_bins=2)
    assert found.table["value"].tolist() == [25, -25]
    assert found.details["characters"].set_index("name")["value"].to_dict() == pytest.approx(
        {"Ada": 50, "Ben": -200 / 12}
    )
    assert np.sign(explore.sentiment(out, n_bins=2).table["value"]).tolist() == [1, -1]


@pytest.mark.parametrize(
    "saved",
    [
        b"glad,1.5\nsad,-2\n",
        b"\xef\xbb\xbfMy list\r\n\r\nword;score\r\nGlad;1,5\r\nsad;-2\r\n",
        "glad\t1.5\t0.3\nsad\t-2\t0.1\n".encode("utf-16"),
    ],
)
def test_a_lexicon_is_read_as_people_save_it(tmp_path, saved):
    (tmp_path / "list.csv").write_bytes(saved)
    assert read_lexicon(tmp_path / "list.csv") == {"glad": 1.5, "sad": -2}


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("glad,1\nsad,very\n", "line 2 needs"),
        ("glad,1\nGlad,2\n", "second score"),
        ("glad\nsad\n", "no line"),
    ],
)
def test_a_faulty_lexicon_is_refused(tmp_path, saved, message):
    (tmp_path / "list.csv").write_text(saved)
    with pytest.raises(BadInput, match=f"list.csv: .*{message}"):
        read_lexicon(tmp_path / "list.csv")


@pytest.mark.parametrize(
    ("name", "arguments", "options", "message"),
    [
        ("topics", (), {}, "Ask for fewer"),
        ("style", (), {}, "5,000 words or more"),
        ("style", (), {"block_words": 500, "book_ids": ["Ames0"]}, "three blocks"),
        ("classify", ("genre",), {}, "no column `genre`"),
        ("classify", ("author_gender",), {"where": "author <> 'Ames'"}, "Too few books"),
        ("compare", ("author",), {"where": "author = 'Ames'"}, "nothing to compare"),
        ("compare", ("year",), {"where": "year < 1815"}, "Too few books"),
        ("neighbours", ("zebra",), {}, "zebra"),
        ("overlap", (), {"book_ids": ["Ames0"]}, "Too few books"),
        ("sentiment", (), {"lexicon": {"zebra": 1}}, "No word of the lexicon"),
    ],
)
def test_too_little_to_go_on_gets_a_message(library, name, arguments, options, message):
    with pytest.raises(BadInput, match=message):
        getattr(explore, name)(library, *arguments, **options)


@pytest.mark.parametrize(
    ("arguments", "column", "has_figure"),
    [
        ("topics --n-topics 2 --block-words 100", "topic", True),
        ("style --block-words 200", "pc2", True),
        ("classify", "fit", False),
        ("compare decade --as-groups --where year<1820", "bits", True),
        ("trends ship tea --by decade,author_gender", "low", True),
        ("neighbours", "similarity", False),
        ("overlap", "n_words", False),
        ("sentiment --bins 4", "value", True),
    ],
)
def test_each_command_writes_its_table(library, tmp_path, arguments, column, has_figure):
    name, *options = arguments.split()
    line = ["explore", name, str(library), *options, "-o", str(tmp_path / "found.csv")]
    assert CliRunner().invoke(app, line, catch_exceptions=False).exit_code == 0
    assert column in pd.read_csv(tmp_path / "found.csv")
    assert json.loads((tmp_path / "found.csv.json").read_text())["explore"] == name
    assert (tmp_path / "found.svg").exists() == (tmp_path / "found.png").exists() == has_figure


def test_the_same_seed_gives_the_same_result(library):
    first, second = (explore.topics(library, n_topics=4, block_words=50, seed=3) for _ in range(2))
    pd.testing.assert_frame_equal(first.table, second.table)
    pd.testing.assert_frame_equal(first.details["years"], second.details["years"])
