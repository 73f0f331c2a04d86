"""A reader who answers a book's review list from its labels, and says what the page's sheets would."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from booknlp_lite.book.cast import BookCast, CastRow
from booknlp_lite.book.corrections import NOBODY, Correction, Locator
from booknlp_lite.book.text import Tokens
from booknlp_lite.report.review import Item, Tables, review_items
from training.corpora.labelled import Label
from training.scoring.answers import Answers, pair_characters
from training.scoring.casts import CastComparison
from training.scoring.passages import MENTIONS

Who = int | str | None  # One of ours, the labelled name of someone whom we lack, or no one.
_CONTEXT_TOKENS = 30


class LabelledReader:
    """`verdicts` are those of `answers` on the labelled passages."""

    def __init__(self, label: Label, answers: Answers, tokens: Tokens, verdicts: pd.DataFrame) -> None:
        comparison = CastComparison(label, answers)
        self._tokens, self._cast, self._gender = (
            tokens,
            answers.characters,
            {c["name"]: c["gender"] for c in label["characters"]},
        )
        self._tables = Tables(
            characters=answers.characters.reset_index(),
            mentions=answers.mentions,
            quotes=answers.quotes,
            sections=answers.tables["sections"].to_pandas(),
            paragraph_id=tokens.paragraph_id,
        )
        self._marks, self._told = self._placed(verdicts), self._placed(comparison.narrating_pronouns())
        self._marks_of = {
            "speaker": self._marks[self._marks.kind == "speakers"],
            "mention": self._marks[self._marks.kind.isin(MENTIONS)],
        }
        met = pd.concat([comparison.meetings, verdicts.assign(weight=0.01)])
        self._id_of = {name: ours for ours, name in pair_characters(met).items()}
        weights = met.fillna({"gold": ""}).groupby(["ours", "gold"]).weight.sum()
        self._really: dict[int, str] = dict(weights.sort_values(kind="stable").index.tolist())

    def _placed(self, rows: pd.DataFrame) -> pd.DataFrame:
        token = np.searchsorted(self._tokens.start_char, rows.position, "right") - 1
        return rows.assign(token=token, chapter=self._tokens.chapter_id[token]).sort_values("token")

    def items(self) -> Iterator[Item]:
        """Those that fall in the labelled passages: about a row there, or a character or chapter with one."""
        people, chapters = set(self._marks.ours), set(self._marks.chapter)
        for item in review_items(self._tables):
            if item.kind in self._marks_of:
                falls = len(self._marks_at(item)) > 0
            else:
                falls = not chapters.isdisjoint(item.chapters) if item.chapters else item.who in people
            if falls:
                yield item

    def _marks_at(self, item: Item) -> pd.DataFrame:
        marks = self._marks_of[item.kind]
        return marks.iloc[slice(*marks.token.searchsorted([item.start_token, item.end_token]))]

    def _ours(self, gold: str) -> Who:
        return self._id_of.get(gold, gold)

    def meant(self, item: Item) -> Who:
        """Of a row. The labels cannot tell one minor character from another, so ours is left to stand."""
        mark = self._marks_at(item).iloc[0]
        if pd.notna(mark.gold):
            return self._ours(mark.gold)
        return item.who if mark.who.startswith("~") and not mark.goes_to_the_cast else None

    def merged_into(self, who: int | None) -> int | None:
        return None if who is None else self._id_of.get(self._really.get(who, ""), who)

    def gender_of(self, who: int | None) -> str | None:
        gender = self._gender.get(self._really.get(-1 if who is None else who, ""))
        return None if gender == "unknown" else gender

    def narrators(self, item: Item) -> dict[int, Who]:
        told = self._told[self._told.chapter.isin(item.chapters)]
        return {int(str(c)): self._ours(gold.mode()[0]) for c, gold in told.groupby("chapter").gold}

    def objects_to(self, item: Item) -> bool:
        """Whether the answer is other than what the tables say."""
        if item.kind == "merge":
            return self.merged_into(item.who) != item.who
        if item.kind == "gender":
            return self.gender_of(item.who) not in (None, self._cast.gender[item.who])
        if item.kind == "narrator":
            return any(who != item.who for who in self.narrators(item).values())
        return self.meant(item) != item.who

    def sheets(self, items: Sequence[Item]) -> BookCast:
        into: dict[Who, Who] = {i.who: self.merged_into(i.who) for i in items if i.kind == "merge"}
        genders = {into.get(i.who, i.who): self.gender_of(i.who) for i in items if i.kind == "gender"}
        told: dict[int, Who] = {}
        for item in (item for item in items if item.kind == "narrator"):
            told |= self.narrators(item)
        meant = [(item, self.meant(item)) for item in items if item.kind in self._marks_of]
        new = (who for _, who in meant if isinstance(who, str))
        listed = dict.fromkeys([*into, *into.values(), *genders, *told.values(), *new])
        for chapter, who in self._tables.narrators().items():
            if who in listed and not self._cast.is_named[who]:
                told.setdefault(chapter, who)

        def name_of(who: Who) -> str:
            who = into.get(who, who)
            # As rows of one name are one character, and a labelled name may be another's in our cast.
            return (
                f"Someone {list(listed).index(who)}"
                if who in listed
                else NOBODY
                if who is None
                else self._cast.name[who]
            )

        aliases: dict[Who, list[str]] = defaultdict(list)
        for someone in listed:
            aliases[into.get(someone, someone)] += self._aliases(someone)
        rows = []
        for someone, own in aliases.items():
            row = CastRow(
                place="review", name=name_of(someone), aliases=tuple(own), gender=genders.get(someone)
            )
            chapters = tuple((c, c) for c, who in told.items() if into.get(who, who) == someone)
            limited = (replace(row, aliases=(), is_narrator=True, chapters=chapters),) if chapters else ()
            if own or limited or any(who == someone for _, who in meant):
                rows.append(replace(row, limited=limited))
        corrections = (
            Correction(kind=i.kind, name=name_of(who), passage=self._passage(i)) for i, who in meant
        )
        return BookCast(tuple(rows), tuple(corrections))

    def _aliases(self, who: Who) -> list[str]:
        if not isinstance(who, int):
            return []
        person = self._cast.loc[who]
        return list(person.aliases) or [str(person["name"])] * (not person.is_narrator)

    def _passage(self, item: Item) -> Locator | None:
        start, end = item.start_token, item.end_token
        edges = max(start - _CONTEXT_TOKENS, 0), start, end, min(end + _CONTEXT_TOKENS, len(self._tokens))
        before, marked, after = (" ".join(self._tokens.words(a, b)) for a, b in pairwise(edges))
        return Locator.parse(f"{before} [[ {marked} ]] {after}")
