"""Who speaks and who is meant in one book's labelled passages. docs/accuracy.md defines each figure."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from booknlp_lite.book.text import Ints
from training.corpora.labelled import Label
from training.scoring.answers import Answers, calibration_error, pair_characters, percent
from training.scoring.letters import letters_in

MENTIONS = ["pronouns", "spoken_pronouns", "descriptions", "shared_names"]
KINDS = ["speakers", "addressees", *MENTIONS]
_NOT_IN_THE_CAST = ("-", "!", "~")  # No individual, no speech, and someone else.


def passage_verdicts(passages: list[Label], answers: Answers, meetings: pd.DataFrame) -> pd.DataFrame:
    """A row for each mark. `meetings` are those of the whole cast, so its splits and merges cost here too."""
    letters, places = letters_in(answers.document.text)
    marks = pd.DataFrame(
        [mark for passage in passages for mark in _marks(passage, letters, places)],
        columns=["kind", "position", "who"],
    )
    said, meant = answers.said_at(marks.position), answers.meant_at(marks.position)
    is_speaker = marks.kind == "speakers"
    marks["ours"] = np.select(
        [is_speaker, marks.kind == "addressees"], [said.ours, said.addressee], meant.ours
    )
    marks["confidence"] = said.confidence.where(is_speaker, meant.confidence)
    marks["gold"] = marks.who.mask(marks.who.str.startswith(_NOT_IN_THE_CAST))
    # Too light to move a name, but the marks pair those who have none.
    paired = marks.ours.map(pair_characters(pd.concat([meetings, marks.assign(weight=0.01)])))
    # The labels cannot tell whether a minor character of ours is the right one of those that they omit.
    marks.loc[marks.who.str.startswith("~") & paired.isna(), "confidence"] = np.nan
    return marks.assign(right=paired == marks.gold, goes_to_the_cast=paired.notna())


def passage_figures(verdicts: pd.DataFrame) -> dict[str, float]:
    of_cast = verdicts[verdicts.gold.notna()]
    return {
        **{kind: percent(of_cast.right[of_cast.kind == kind]) for kind in KINDS},
        "strays": percent(verdicts.goes_to_the_cast[verdicts.gold.isna()]),
    }


def passage_calibration(verdicts: pd.DataFrame) -> dict[str, float]:
    return {
        "speakers": calibration_error(verdicts[verdicts.kind == "speakers"]),
        "mentions": calibration_error(verdicts[verdicts.kind.isin(MENTIONS)]),
    }


def _marks(passage: Label, letters: str, places: Ints) -> Iterator[tuple[str, int, str]]:
    """The kind of each mark, where its last letter stands in the book, and its label."""
    in_book, own_places = _found(passage["text"], letters), letters_in(passage["text"])[1]
    quotes = [range(mark["start"], mark["end"]) for mark in passage["marks"] if mark["kind"] == "quote"]
    for mark in passage["marks"]:
        first, end = np.searchsorted(own_places, (mark["start"], mark["end"]))
        if first == end or in_book[end - 1] < 0 or mark["who"] == "?":
            continue
        position, who = int(places[in_book[end - 1]]), mark["who"]
        if mark["kind"] == "quote":
            yield "speakers", position, who
            if not who.startswith(_NOT_IN_THE_CAST) and not mark["to"].startswith(("-", "*", "?", "~")):
                yield "addressees", position, mark["to"]
        elif mark["kind"] == "pronoun" and any(mark["start"] in quote for quote in quotes):
            yield "spoken_pronouns", position, who
        else:
            yield f"{mark['kind']}s", position, who


def _found(passage: str, letters: str) -> Ints:
    """Which of the book's letters each of the passage's is; -1 in a paragraph that the book lacks."""
    paragraphs = [letters_in(paragraph)[0] for paragraph in passage.split("\n")]
    # A short paragraph can recur, so the longest says where to look.
    longest_first = sorted(filter(None, paragraphs), key=len, reverse=True)
    near = next((at for at in map(letters.find, longest_first) if at >= 0), None)
    if near is None:
        raise ValueError(f"The book lacks the labelled passage {passage[:60]!r}.")
    done, limit = max(near - len(passage), 0), near + 2 * len(passage)
    done = max(done, letters.find("".join(paragraphs)[:120], done, limit))
    found = []
    for own in paragraphs:
        start = letters.find(own, done, limit)
        found.append(start + np.arange(len(own)) if start >= 0 else np.full(len(own), -1))
        done = start + len(own) if start >= 0 else done
    return np.concatenate(found)
