"""What a reader needs in order to judge a row of the cast, from one book's tables."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from booknlp_lite.book.cast import Chapters
from booknlp_lite.measures.checking import in_context
from booknlp_lite.measures.merges import likely_merges
from booknlp_lite.readers.cast_file import chapters_cell
from booknlp_lite.stages.cast.aliases import as_description, name_in
from booknlp_lite.stages.state.names import AGES, EPITHETS
from booknlp_lite.store import Snapshot

Person = dict[str, Any]  # A row of `characters`.
_CONTEXT_CHARS = 120
_MOST_MERGES, _LEAST_CHANCE = 2, 0.05
_MOST_RANGES = 4


def ranges_of(chapters: Iterable[int]) -> Chapters:
    ordered = np.unique(np.fromiter(chapters, int))
    runs = np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1)
    return tuple((int(run[0]), int(run[-1])) for run in runs if len(run))


class CastEvidence:
    def __init__(self, tables: Snapshot, book_id: str) -> None:
        characters, mentions, quotes = (
            tables.table(name, book_ids=[book_id]).to_pandas()
            for name in ("characters", "mentions", "quotes")
        )
        self.people: list[Person] = tables.table("characters", book_ids=[book_id]).to_pylist()
        self.key = cache(_key)
        self._text = None if tables.is_text_free else tables.document(book_id).text
        # A book of format 1 has no sections, and so no chapters are given for it.
        self._sections = sections = tables.table("sections", book_ids=[book_id]).to_pandas()
        section = np.searchsorted(sections["start_token"], mentions["start_token"], "right") - 1
        mentions["chapter_id"] = np.append(sections["chapter_id"], -1)[section]
        self._mentions = dict(iter(mentions.groupby("character_id")))
        self._merges: dict[int, list[str]] = defaultdict(list)
        names = characters.set_index("character_id")["name"]
        for who, other, chance in likely_merges(characters, mentions, quotes).itertuples(index=False):
            if chance >= _LEAST_CHANCE:
                self._merges[who].append(f"{names[other]} ({chance:.0%})")

    def about(self, person: Person) -> dict[str, Any]:
        """The cells of `FOR_THE_EYE`."""
        return {
            "found_gender": person["gender"],
            "n_mentions": person["n_mentions"],
            "n_quotes": person["n_quotes"],
            "uses": "; ".join(self._uses(person)),
            "likely_merges": "; ".join(self._merges[person["character_id"]][:_MOST_MERGES]),
            "passage": self._passage(person),
        }

    def story_of(self, person: Person) -> list[int]:
        """In a collection, the chapters of the stories that they are named in."""
        story = self._sections.groupby("chapter_id")["story_id"].first()
        if story.nunique() < 2 or (own := self._mentions.get(person["character_id"])) is None:
            return []
        return story.index[story.isin(story[own["chapter_id"][own["form"] == "PROP"]])].tolist()

    def chapters_told_by(self, person: Person) -> list[int]:
        """Empty for the one narrator of a book that has one all through, but for a preface or the like."""
        sections = self._sections
        is_theirs = sections["narrator_id"] == person["character_id"]
        n_tokens = sections["end_token"] - sections["start_token"]
        is_alone = sections["narrator_id"].nunique() == 1 and n_tokens[is_theirs].sum() > 0.9 * n_tokens.sum()
        return [] if is_alone else sections["chapter_id"][is_theirs].tolist()

    def _uses(self, person: Person) -> Iterable[str]:
        if (own := self._mentions.get(person["character_id"])) is None:
            return
        own = own[own["form"] != "PRON"].dropna(subset="text")
        by_key = defaultdict(list)
        for text, chapter in zip(own["text"], own["chapter_id"], strict=True):
            by_key[self.key(text)].append(chapter)
        for alias in person["aliases"]:
            if chapters := by_key.pop(self.key(alias), []):
                yield f"{alias}: {len(chapters)}{_where({*chapters} - {-1})}"

    def _passage(self, person: Person) -> str | None:
        """Where they are first named, which is where a book says who someone is."""
        if self._text is None or (own := self._mentions.get(person["character_id"])) is None:
            return None
        first = own.loc[(own["form"] == "PROP").idxmax()]
        return in_context(self._text, int(first["start_char"]), int(first["end_char"]), _CONTEXT_CHARS)


def _where(chapters: set[int]) -> str:
    ranges = ranges_of(chapters)
    if len(ranges) > _MOST_RANGES:
        return f" (in {len(chapters)} chapters, {min(chapters)} to {max(chapters)})"
    listed = chapters_cell(ranges).replace(";", ",")
    return f" (in chapter{'s' * (len(chapters) > 1)} {listed})" if chapters else ""


def _key(phrase: str) -> object:
    """Equal for the phrases that one alias stands for."""
    name = name_in(phrase)
    if name is None:
        return as_description(phrase)
    return name._replace(title="") if name.title in EPITHETS - AGES else name
