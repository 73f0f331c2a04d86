"""The text to learn, and the chapters that can be held out of it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from booknlp_lite.errors import BadInput
from booknlp_lite.explore.voice.reading import CLITICS, MARKS, read_book, speech_of
from booknlp_lite.explore.voice.vocabulary import Vocabulary, gather, run_digests, words_in
from booknlp_lite.measures import Selection

_FEWEST_WORDS, _FEWEST_SPOKEN_WORDS = 10_000, 1_000
_FEWEST_CHAPTERS, _HOLD_ONE_IN = 5, 10


@dataclass(frozen=True, kw_only=True)
class Corpus:
    books: pd.DataFrame  # The rows of `read_book`, with `id`, and `unit`: the chapter, numbered across books.
    voice: pd.DataFrame  # Likewise, the text to imitate: the books, or one character's speech.
    speaker: str | None
    vocabulary: Vocabulary
    runs: np.ndarray  # The sorted digests of every twelve words in a row.

    def held_out(self) -> np.ndarray:
        """Every tenth unit of the voice, whatever the seed. A title page or a word in passing is no test."""
        sizes = self.voice.groupby("unit").size()
        units = sizes.index[sizes >= sizes.mean() / 4].to_numpy()
        return units[min(_HOLD_ONE_IN, len(units)) // 2 :: _HOLD_ONE_IN]


def read_corpus(selection: Selection, character: str | None) -> Corpus:
    snapshot, book_ids = selection.snapshot, selection.books["book_id"]
    who = None if character is None else _find(selection, character)
    books = pd.concat([read_book(snapshot, book_id) for book_id in book_ids], ignore_index=True)
    _require_words(books, _FEWEST_WORDS, "These books have", "Choose more books, or longer ones.")
    voice = books
    if who is not None:
        voice = speech_of(books, who["book_id"], who["character_id"])
        _require_words(voice, _FEWEST_SPOKEN_WORDS, f"{who['name']} speaks", "Choose one who says more.")
    books["unit"] = _units(books, books.index.isin(voice.index))
    vocabulary = gather(books)
    books["id"] = vocabulary.encode(books)
    if who is not None:
        voice = voice.assign(unit=books["unit"], id=vocabulary.encode(voice))
    if voice["unit"].nunique() < 3:
        raise BadInput("This text is in too few paragraphs to hold some out. Choose more, or another.")
    # A speech reads on across "said she" here, so it has runs that its book does not.
    texts = (snapshot.document(book_id).text for book_id in book_ids)
    runs = [np.fromiter(run_digests(words_in(text)), np.uint32) for text in texts]
    if who is not None:
        runs.append(np.fromiter(run_digests(words_in(" ".join(voice["word"]))), np.uint32))
    return Corpus(
        books=books,
        voice=voice,
        speaker=None if who is None else who["name"],
        vocabulary=vocabulary,
        runs=np.unique(np.concatenate(runs)),
    )


def _require_words(tokens: pd.DataFrame, fewest: int, subject: str, remedy: str) -> None:
    if (n_words := (~tokens["key"].isin([*MARKS, *CLITICS])).sum()) < fewest:
        raise BadInput(
            f"{subject} {n_words:,} words, too few to learn a voice: it takes {fewest:,}. {remedy}"
        )


def _units(books: pd.DataFrame, is_voice: np.ndarray) -> pd.Series:
    """A chapter with over a fifth of the voice, as in a book without headings, is cut between paragraphs."""
    chapter = books.groupby(["book_id", "chapter_id"]).ngroup()
    share = pd.Series(is_voice / is_voice.sum())
    before = (
        (share.groupby(chapter).cumsum() - share).groupby([chapter, books["paragraph_id"]]).transform("min")
    )
    is_long = share.groupby(chapter).transform("sum") > 1 / _FEWEST_CHAPTERS
    return chapter.groupby([chapter, (before * is_long * _HOLD_ONE_IN).astype(int)]).ngroup()


def _find(selection: Selection, name: str) -> dict:
    columns = ["book_id", "character_id", "name", "aliases", "n_spoken_words"]
    cast = selection.snapshot.table("characters", book_ids=selection.books["book_id"], columns=columns)
    people = sorted(cast.to_pylist(), key=lambda person: -person["n_spoken_words"])
    asked = words_in(name)
    found = [person for person in people if words_in(person["name"]) == asked] or [
        person for person in people if asked in map(words_in, person["aliases"])
    ]
    if len(found) == 1:
        return found[0]
    listed = "; ".join(f"{person['name']} in {person['book_id']}" for person in (found or people)[:8])
    if found:
        raise BadInput(f"{name!r} could be: {listed}. Give the name in full, or choose a book with --where.")
    raise BadInput(f"No character is called {name!r}. Those who say most are: {listed or 'none'}.")
