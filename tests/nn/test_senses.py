import random

import numpy as np

from booknlp_lite.nn.config import Labels
from booknlp_lite.nn.decode import spans_of
from booknlp_lite.nn.phrasebook import Phrasebook
from booknlp_lite.nn.senses import Candidates, Tagged, best_tags, candidates_of

LABELS = Labels(
    upos=["NOUN", "VERB", "X"],
    xpos=[],
    lemma=[],
    relation=[],
    supersense=["noun.act", "verb.body"],
    entity=[],
)


def test_a_phrasebook_finds_what_trying_every_span_finds():
    draw = random.Random(0)
    for n_phrases in range(40):
        phrases = [" ".join(draw.choices("abcd", k=draw.randint(1, 4))) for _ in range(n_phrases)]
        entries = {phrase: entry for entry, phrase in enumerate(phrases, 1)}
        words = draw.choices("abcde", k=draw.randint(0, 30))
        alone, found = Phrasebook.of(entries).find(words)
        spans = [(start, end) for start in range(len(words)) for end in range(start + 2, len(words) + 1)]
        tried = [[start, end, entries.get(" ".join(words[start:end]))] for start, end in spans]
        assert alone.tolist() == [entries.get(word, 0) for word in words]
        assert sorted(found.T.tolist()) == [span for span in tried if span[2]]


def test_candidates_are_nouns_verbs_and_phrases_within_a_sentence():
    tagged = Tagged(
        lemmas=["give", "up", "Fort", "Vane", "give", "up"],
        upos=np.array([1, 2, 0, 0, 1, 2]),
        supersense=np.array([3, 4, 1, 2, 0, 0]),
        head=np.array([0, 0, 3, 0, 0, 5]),
        sentence_id=np.array([0, 0, 0, 0, 0, 1]),
    )
    found = candidates_of(tagged, LABELS, Phrasebook.of({"give up": 1, "fort": 2}))
    words = [[0, 1, 0, 0], [1, 2, 0, 0], [2, 3, 2, 0], [3, 4, 0, 0], [4, 5, 0, 0]]
    assert np.transpose(found[:4]).tolist() == [*words, [0, 2, 1, 2], [2, 4, 0, 1]]


def test_the_surer_of_two_phrases_wins_and_words_fill_the_rest():
    chances = {
        (0, 1): [0.1, 0.8, 0.1],
        (1, 2): [0.1, 0.8, 0.1],
        (3, 4): [0.1, 0.1, 0.8],
        (4, 5): [0.8, 0.1, 0.1],
        (0, 2): [0.3, 0.6, 0.1],
        (1, 3): [0.1, 0.1, 0.8],
        (3, 5): [0.6, 0.3, 0.1],
    }
    candidates = Candidates(*np.transpose([*chances]), *np.zeros((3, len(chances)), int))
    tags = best_tags(candidates, np.log([*chances.values()]), 5)
    assert spans_of(tags).tolist() == [[0, 1, 0], [1, 3, 1], [3, 4, 1]]
    assert tags.tolist() == [1, 3, 4, 3, 0]
