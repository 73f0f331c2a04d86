"""Whether women and men keep their gender when their names are ones that the model has never met."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from booknlp_lite.book.document import Document
from booknlp_lite.book.english import KIN, PRONOUNS, TITLES, bare, word_set
from booknlp_lite.nn.learning.scoring import Tally
from booknlp_lite.nn.nodes import PERSON
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.stages.segment.chunks import Segments
from training.corpora import litbank
from training.corpora.gold import Split, lay_out
from training.scoring import Figures
from training.scoring.answers import Answers

_N_DRAWS = 3  # Ten excerpts name few women, so one draw of names would be noisy.
_NO_NAMES = {*TITLES, *KIN, *PRONOUNS, *word_set("the a an of old young little poor dear good")}


def score_names(pipeline: Pipeline, data: Path, split: Split) -> Figures:
    tallies: dict[str, Tally] = defaultdict(Tally)
    for excerpt in litbank.excerpts(data, split):
        names, genders = name_tokens(excerpt), excerpt.genders()
        versions = [("own names", excerpt.document, excerpt.segments)]
        versions += [("unfamiliar names", *renamed(excerpt, seed)) for seed in range(_N_DRAWS)]
        for setting, document, segments in versions:
            answers = Answers(document, pipeline.tables(document, segments=segments))
            for label, gender in (("women", "she"), ("men", "he")):
                last = [own[-1] for row, own in names.items() if genders.get(excerpt.chains[row]) == gender]
                ours = answers.meant_at(segments.tokens.start_char[last]).ours
                tallies[setting].accuracy(label, ours.map(answers.characters.gender) == gender)
    return {setting: tally.percentages() for setting, tally in tallies.items()}


def name_tokens(excerpt: litbank.Excerpt) -> dict[int, list[int]]:
    """For each mention that names a person, its tokens less titles and words such as "Old" or "Aunt"."""
    tokens, found = excerpt.segments.tokens, {}
    could_name = tokens.where(lambda word: word[0].isupper() and bare(word) not in _NO_NAMES)
    for row, (start, end, kind) in enumerate(excerpt.mentions.tolist()):
        own = [t for t in range(start, end) if could_name[t]]
        if own and kind == PERSON and excerpt.forms[row] == "PROP":
            found[row] = own
    return found


def renamed(excerpt: litbank.Excerpt, seed: int, names: Sequence[str] = ()) -> tuple[Document, Segments]:
    """The same tokens, with each word of a name replaced throughout by one of `names`, or an invented one."""
    tokens, text = excerpt.segments.tokens, excerpt.document.text
    words = [text[start:end] for start, end in zip(tokens.start_char, tokens.end_char, strict=True)]
    for token in {token for own in name_tokens(excerpt).values() for token in own}:
        draw = random.Random(f"{seed} {tokens.word(token).lower()}")
        words[token] = draw.choice(names) if names else _invented(draw)
    gaps = [text[a:b] for a, b in zip([0, *tokens.end_char], tokens.start_char, strict=False)]
    sentences = np.split(np.arange(len(words)), np.flatnonzero(excerpt.segments.starts_sentence)[1:])
    return lay_out(excerpt.document.book_id, ([(gaps[t], words[t]) for t in own] for own in sentences))


def _invented(draw: random.Random) -> str:
    """It comes from no list that training could use, and its ending says nothing of its bearer."""
    syllables = (draw.choice("bdfghklmnprstvz") + draw.choice("aeiou") for _ in range(3))
    return ("".join(syllables) + draw.choice(["", "", "", "n", "r", "k"])).title()
