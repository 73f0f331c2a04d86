import json
import random
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from typer.testing import CliRunner

from booknlp_lite import explore
from booknlp_lite.cli import app
from booknlp_lite.errors import BadInput, BadModel, BadOutput
from booknlp_lite.explore.voice import learning, prose, saved, trigram
from booknlp_lite.explore.voice.corpus import read_corpus
from booknlp_lite.explore.voice.network import WordGRU, chances
from booknlp_lite.explore.voice.reading import read_book, speech_of
from booknlp_lite.explore.voice.writing import write
from booknlp_lite.measures import Selection
from booknlp_lite.store import Snapshot
from booknlp_lite.store.layout import create
from scripts.benchmarks.report import write_toy_book

REFRAIN = "The tide rose over seven grey stones while every gull flew home across our quiet bay at dusk."
THINGS = ["ship", "sail", "wave", "mast", "deck", "rope"]
ODD_CHAPTER = 3


def novel():
    """Ada asks and Ben answers. One chapter has the words of the others, in no order."""
    rng, chapters = random.Random(0), []
    for chapter in range(8):
        paragraphs = []
        for _ in range(40):
            thing, rare = rng.choice(THINGS), "".join(rng.choices("bcdfg", k=7))
            asked = f"“Have you seen the {thing}?” asked Ada."
            paragraphs += [asked, f"“I don’t want a {rare} {thing},” said Ben.", REFRAIN]
        if chapter == ODD_CHAPTER:
            paragraphs = [" ".join(rng.sample(p.split(), len(p.split()))) for p in paragraphs]
        chapters.append("\n\n".join([f"CHAPTER {chapter}", *paragraphs]))
    return "\n\n".join(chapters)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    write_toy_book(folder := tmp_path_factory.mktemp("imitation") / "out", "tide", novel())
    return folder


@pytest.fixture(scope="module")
def voice(out):
    return out.with_name("voice.safetensors")


@pytest.fixture(scope="module")
def learned(out, voice):
    return explore.imitate(out, n=2, epochs=1, save=voice)


def runs_in(text):
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[at : at + 12]) for at in range(len(words) - 11)}


def test_passages_are_labelled_prose(learned):
    assert learned.table["is_generated"].tolist() == [True, True]
    for text in learned.table["text"]:
        assert re.fullmatch(r"“?[A-Z][^<>]*[.?]”?", text)
        assert not re.search(r" [,.?”]|“ |\. [a-z]|\b(i|ada|ben)\b", text)
        assert re.fullmatch("(“”)*", re.sub("[^“”]", "", text))


def test_a_scrambled_chapter_is_the_most_surprising(learned):
    surprise = learned.details["surprise"].set_index("chapter_id")["bits"]
    assert surprise.index.tolist() == list(range(8))
    assert surprise[ODD_CHAPTER] > 2 * surprise.drop(ODD_CHAPTER).max()


def test_a_refrain_known_by_heart_is_broken_off_before_its_twelfth_word(learned, voice):
    [text] = explore.imitate(voice, n=1, top=1, opening="the tide rose").table["text"]
    assert text.startswith(" ".join(REFRAIN.split()[:11]))
    assert not runs_in(text) & runs_in(novel())


def test_a_saved_voice_writes_the_same_for_the_same_seed(learned, voice):
    pd.testing.assert_frame_equal(explore.imitate(voice, n=2).table, learned.table)
    assert not explore.imitate(voice, n=2, seed=1).table.equals(learned.table)


def test_a_placeholder_is_one_person_through_a_passage(learned, voice):
    loaded = saved.load_voice(voice)
    cast = {"she 0": [{"<she 0 bare>": name} for name in ("Ivy", "Joy")]}
    recast = replace(loaded, vocabulary=replace(loaded.vocabulary, casts={"tide": cast}))
    for name in ("Ivy", "Joy"):
        opening = f'"Have you seen the ship?" asked {name}. "Have you seen the mast?" asked'
        text = write(recast, np.random.default_rng(0), opening=opening, temperature=1, top=1)
        names = re.findall("Ivy|Joy|Ada|Ben", text)
        assert set(names) == {name} and len(names) > 1


def test_the_command_prints_and_writes_passages(learned, voice, tmp_path):
    arguments = ["explore", "imitate", str(voice), "-n", "2", "-o", str(tmp_path / "x.csv")]
    result = CliRunner().invoke(app, arguments)
    assert f"[Generated passage 1]\n{learned.table['text'][0]}" in result.stdout
    assert pd.read_csv(tmp_path / "x.csv")["text"].tolist() == learned.table["text"].tolist()
    assert json.loads((tmp_path / "x.csv.json").read_text())["settings"]["epochs"] == 1


@pytest.mark.parametrize("character", [None, "ben"])
def test_no_model_learns_anything_from_a_chapter_that_it_scores(out, monkeypatch, character):
    """Each token's id is replaced by its chapter's number, and we watch what each network is given."""
    corpus = read_corpus(Selection(out), character)
    corpus.books["id"], corpus.voice["id"] = corpus.books["unit"], corpus.voice["unit"]
    seen, scored = set(), []

    def start(corpus, text, seed):
        seen.clear()
        seen.update(text["id"])

    def score(network, ids):
        assert seen == set(range(8)) - set(ids)
        scored.append(set(ids))
        return np.ones(len(ids))

    monkeypatch.setattr(learning, "_new_network", start)
    monkeypatch.setattr(learning, "train", lambda network, ids, *_: seen.update(ids))
    monkeypatch.setattr(learning, "chances", score)
    learning.learn(corpus, epochs=1, folds=2, seed=0, on_progress=lambda share: None)
    assert scored == [{4}, {0, 2, 4, 6}, {1, 3, 5, 7}]


def test_names_become_placeholders_and_a_speech_loses_its_tag(tmp_path):
    text = "CHAPTER I\n\n“I can’t,” said Ada, “tell Ben.”\n\n“Ask Cora,” said Ada to the *old* man."
    write_toy_book(tmp_path, "b", text)
    tokens = read_book(Snapshot(tmp_path), "b")
    assert " ".join(tokens["key"]).startswith("“ i can’t , ” said <she 0 bare> , “ tell <he 0 bare> . ” \n\n")
    assert (
        " ".join(speech_of(tokens, "b", 0)["key"])
        == "i can’t , tell <he 0 bare> . \n\n ask <she 1 bare> . \n\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        "“Why?” she asked. “Why not?” He turned away.",
        "“I cannot,” said Mr. Vane, “and I won’t.” She said, “Go—at once (if you can)!”",
        "It was Ann’s. “Yes,” said he. “It is.”",
    ],
)
def test_words_are_joined_with_their_spaces_and_capitals(text):
    words = ["I" if word == "i" else word for word in prose.split(text, ["Mr. Vane", "Ann"])]
    assert prose.join(words, "", 0) == text


def test_the_trigram_is_kneser_ney_as_the_formula_has_it():
    rng, n_ids = np.random.default_rng(0), 40
    learned, asked = (rng.zipf(1.4, size) % n_ids for size in (2_000, 200))

    def trigrams(ids):
        return list(zip([0, 0, *ids], [0, *ids], ids, strict=False))

    counts = {3: Counter(trigrams(learned))}
    for order in (2, 1):
        counts[order] = Counter(gram[1:] for gram in counts[order + 1])

    def chance(gram):
        if not gram:
            return 1 / n_ids
        table = counts[len(gram)]
        n = [max(list(table.values()).count(times), 1) for times in range(5)]
        y = n[1] / (n[1] + 2 * n[2])
        discount = [0, *(max(k - (k + 1) * y * n[k + 1] / n[k], 0.1) for k in (1, 2, 3))]
        after = [count for other, count in table.items() if other[:-1] == gram[:-1]]
        if not after:
            return chance(gram[1:])
        spared = sum(discount[min(count, 3)] for count in after)
        return (table[gram] - discount[min(table[gram], 3)] + spared * chance(gram[1:])) / sum(after)

    assert trigram.trigram_chances(learned, asked, n_ids) == pytest.approx(list(map(chance, trigrams(asked))))


def test_both_models_chances_of_the_next_word_add_up_to_one():
    rng, n_ids = np.random.default_rng(0), 9
    learned = rng.integers(n_ids - 1, size=300)
    torch.manual_seed(0)
    network = WordGRU(n_ids, 8).eval()
    for model in (
        lambda ids: chances(network, ids),
        lambda ids: trigram.trigram_chances(learned, ids, n_ids),
    ):
        assert sum(model(np.array([3, 1, last]))[-1] for last in range(n_ids)) == pytest.approx(1, abs=1e-5)


def test_a_book_without_headings_is_scored_in_parts(tmp_path):
    write_toy_book(tmp_path, "b", "\n\n".join([REFRAIN] * 600))
    corpus = read_corpus(Selection(tmp_path), None)
    assert corpus.voice["unit"].nunique() == 10
    assert corpus.held_out().tolist() == [5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"character": "Cora"}, "Cora speaks 0 words, too few"),
        ({"character": "Zed"}, "Those who say most are: Ben in tide"),
        ({"temperature": 0}, "above 0"),
        ({"folds": 1}, "2 or more"),
    ],
)
def test_bad_options_are_named(out, options, message):
    with pytest.raises(BadInput, match=message):
        explore.imitate(out, **options)


def test_too_little_text_and_text_free_tables_are_refused(shelf, tmp_path):
    out = shelf(short=f"{REFRAIN}\n\n{REFRAIN}")
    with pytest.raises(BadInput, match="36 words, too few to learn a voice"):
        explore.imitate(out)
    create(withheld := tmp_path / "withheld", is_text_free=True)
    write_toy_book(withheld, "b", REFRAIN)
    with pytest.raises(BadOutput, match="text-free"):
        explore.imitate(withheld)


def test_files_that_are_no_voice_of_ours_are_neither_read_nor_replaced(
    learned, out, voice, tmp_path, monkeypatch
):
    (cut := tmp_path / "cut").write_bytes(voice.read_bytes()[:-9])
    with pytest.raises(BadModel, match="damaged"):
        explore.imitate(cut)
    with pytest.raises(BadOutput, match="this file exists"):
        explore.imitate(out, save=cut)
    with pytest.raises(BadInput, match="already learned"):
        explore.imitate(voice, character="Ada")
    monkeypatch.setattr(saved, "FORMAT_VERSION", 0)
    with pytest.raises(BadModel, match="later release"):
        explore.imitate(voice)
