"""Natalie House's speakers and addressees through two novels of about 1960, whole and from raw text."""

import re
from bisect import bisect_left
from pathlib import Path

import numpy as np
import pandas as pd

from booknlp_lite.readers import read_book
from training.corpora.gold import Split
from training.scoring import Figures
from training.scoring.annotating import Shelf
from training.scoring.answers import Answers, pair_characters, percent
from training.scoring.letters import letters_in

NOVELS = {
    "dev": ("harrison_stainless_steel_rat", "the_stainless_steel_rat"),
    "test": ("norton_time_traders", "the_time_traders"),
}
# To the closing mark or the paragraph's end. Our own quotes are not used, so that one we miss is wrong.
_SPEECH = re.compile(r"""(?:“|(?<![^\s(])")((?:(?!\n\s*\n)[^"”])*)""")
_OPENING_LETTERS, _RARE_LETTERS = 40, 20


def score_dialogues(shelf: Shelf, data: Path, split: Split) -> Figures:
    if split not in NOVELS:
        return {}
    book_id, labels = NOVELS[split]
    reading = shelf.reading(book_id, lambda: read_book(data / f"novels/modern/{book_id}.txt").document)
    rows = pd.read_csv(data / f"noveldialogues/{labels}.csv", keep_default_na=False)
    return dialogue_figures(rows, shelf.answers(reading))


def dialogue_figures(rows: pd.DataFrame, answers: Answers) -> dict[str, float]:
    """Lines that cannot be placed are left out."""
    lines = labelled_lines(rows, answers.document.text)
    placed = lines[lines.position >= 0].reset_index(drop=True)
    placed = placed.join(answers.said_at(placed.position))
    name_of = pair_characters(placed)
    # Some people are spoken to and never speak.
    silent = placed[~placed.addressee.isin(name_of)].explode("hearers")
    silent = silent[~silent.hearers.isin([*name_of.values(), ""])]
    name_of |= pair_characters(pd.DataFrame({"ours": silent.addressee, "gold": silent.hearers}))
    heard = zip(placed.addressee.map(name_of), placed.hearers, strict=True)
    return {
        "speakers": percent(placed.ours.map(name_of) == placed.gold),
        "addressees": percent([ours in hearers for ours, hearers in heard if any(hearers)]),
        "lines placed": percent(lines.position >= 0),
    }


def labelled_lines(rows: pd.DataFrame, text: str) -> pd.DataFrame:
    """Each one's `words`, `gold` speaker, `hearers` and `position`. `rows` repeat it for each receiver."""
    n_said_before = rows.groupby(list(rows.columns)).cumcount()
    lines = rows.groupby(["chapter", "dialogue", "speaker", n_said_before], sort=False).agg(
        words=("dialogue", "first"), gold=("speaker", "first"), hearers=("receiver", set)
    )
    lines["position"] = place_lines(list(lines.words), text)
    return lines


def place_lines(lines: list[str], text: str) -> list[int]:
    """The code point of each line's first letter, or -1. A line runs on across any speech tag."""
    letters, places = letters_in(text)
    spans = np.searchsorted(places, [found.span(1) for found in _SPEECH.finditer(text)]).tolist()
    spans = [(start, end) for start, end in spans if start < end]
    spoken = "".join(letters[start:end] for start, end in spans).lower()
    starts = np.cumsum([0, *(end - start for start, end in spans)]).tolist()
    openings = [letters_in(line)[0][:_OPENING_LETTERS].lower() for line in lines]
    speech_of = [-1] * len(lines)
    # "Yes" could be anywhere, so long lines are placed first and short ones between them.
    for fewest_letters in (_RARE_LETTERS, 1):
        bounds, done = [*sorted(speech for speech in speech_of if speech >= 0), len(spans)], 0
        for line, opening in enumerate(openings):
            if speech_of[line] < 0 and len(opening) >= fewest_letters:
                nearby = range(done, bounds[bisect_left(bounds, done)])
                speech_of[line] = next((s for s in nearby if spoken.startswith(opening, starts[s])), -1)
            done = max(done, speech_of[line] + 1)
    return [int(places[spans[speech][0]]) if speech >= 0 else -1 for speech in speech_of]
