"""One book's cast against its labelled one. docs/accuracy.md defines each figure."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from booknlp_lite.book.text import Ints, covering
from training.corpora.labelled import Label
from training.scoring.answers import Answers, pair_characters, percent

N_MAIN, N_NOTED = 10, 20
_WHOLE = 0.9  # Of a character's names, for them to count as neither split nor mixed.
_PLAIN_MARKS = str.maketrans({"’": "'", "‐": "-", "‑": "-", "_": " ", "*": " "})
# "Vane" in "Mr. Vane", "Vane Hall" or "Harrow-Vane" is no use of the alias "Vane".
_ENDS_IN_NAME = re.compile(r"(?:-|\b(?:[A-Z][\w']*|(?:[A-Z]|Mrs?|Dr|St|Mme|Mlle)\.|de|van|von)\s+)$")
_NAME_GOES_ON = re.compile(r"-\w|[ \t]*\n?[ \t]*[A-Z][a-z]")
_LONG_QUOTE_WORDS = 60  # Shorter quotes in a tale may be speech within it.


class CastComparison:
    def __init__(self, label: Label, answers: Answers) -> None:
        self._label, self._answers = label, answers
        self._text = answers.document.text.translate(_PLAIN_MARKS)
        self._gender = {character["name"]: character["gender"] for character in label["characters"]}
        self._uses, self._told = self._name_uses(), self.narrating_pronouns()
        # A shared name is weak evidence, and "I" only pairs a narrator who has no name.
        by_name = self._uses.assign(weight=np.where(self._uses.n_bearers == 1, 1, 0.2))
        self.meetings = pd.concat([by_name, self._told.assign(weight=1e-4)])[["ours", "gold", "weight"]]
        self._name_of = pair_characters(self.meetings)
        self._id_of = {name: ours for ours, name in self._name_of.items()}
        self._uses["paired"] = self._uses.ours.map(self._name_of)
        agrees = self._uses.paired == self._uses.gold
        self._uses["is_right"] = agrees.groupby(self._uses.position).transform("any")
        fame = pd.concat([self._uses.assign(n=1 / self._uses.n_bearers), self._told.assign(n=0.1)])
        totals = fame.groupby("gold", sort=False).n.sum().round(6)
        self._most_named = list(totals.sort_values(ascending=False, kind="stable").index[:N_NOTED])

    @cached_property
    def faults(self) -> dict[str, str]:
        """What is wrong with each main character who is not right."""
        return {name: fault for name in self._most_named[:N_MAIN] if (fault := self._fault_of(name))}

    def figures(self) -> dict[str, float]:
        label, told, view = self._label, self._told, self._label["point_of_view"]
        narrator = percent(told.ours.map(self._name_of) == told.gold)
        has_view = view == "mixed" or self._answers.characters.is_narrator.any() == (view != "third")
        said_view, doubt = map(self._answers.about, ("point_of_view", "cast_doubt"))
        leads = {*self._most_named[:3], *(stretch["who"] for stretch in label["narrators"])}
        return {
            "main_cast": percent([name not in self.faults for name in self._most_named[:N_MAIN]]),
            "clean": 100.0 * (not self.faults and has_view and not narrator < 100 * _WHOLE),
            "names": percent(self._uses.drop_duplicates("position").is_right),
            "gender": percent(self._has_gender(self._most_named)),
            "leads of the wrong gender": self._has_gender(leads).count(False),
            "view": 100.0 * has_view,
            "point_of_view": np.nan if said_view is None else 100.0 * (said_view == view),
            "narrator": narrator,
            "teller": self._teller(),
            "intruders": self._n_intruders(),
            "relations": self._relations(),
            "cast_doubt": np.nan if doubt is None else float(doubt),
        }

    def _name_uses(self) -> pd.DataFrame:
        """A row for each bearer of each use of an alias, placed at the use's last code point."""
        bearers, text = defaultdict(list), self._text
        for character in self._label["characters"]:
            for alias in character["aliases"]:
                if alias.lower() != alias:
                    bearers[tuple(alias.split())].append(character["name"])
        longest_first = sorted(bearers, key=lambda words: -len(" ".join(words)))
        aliases = "|".join(r"\s+".join(map(re.escape, words)) for words in longest_first) or "(?!)"
        rows = [
            (use.start(), use.end() - 1, name, len(names))
            for use in re.finditer(rf"(?<!\w)({aliases})(?!\w)", text)
            if not _NAME_GOES_ON.match(text, use.end())
            and not _ENDS_IN_NAME.search(text[max(use.start() - 20, 0) : use.start()])
            for names in [bearers[tuple(use[0].split())]]
            for name in names
        ]
        uses = pd.DataFrame(rows, columns=["start", "position", "gold", "n_bearers"])
        left_out = np.array(self._answers.document.left_out, int).reshape(-1, 2)
        return self._with_ours(uses[covering(left_out, uses.start.to_numpy(int)) < 0])

    def narrating_pronouns(self) -> pd.DataFrame:
        mentions, stretches = self._answers.mentions, self._label["narrators"]
        is_own = mentions.quote_id.isna() & mentions.text.isin(("I", "me", "my", "My"))
        positions = mentions.start_char[is_own].to_numpy()
        starts = self._places(stretch["from"] for stretch in stretches)
        narrators = np.array([None, *(stretch["who"] for stretch in stretches)])
        gold = narrators[np.searchsorted(starts, positions, side="right")]
        for start, end, _ in self._tales:
            gold[(start <= positions) & (positions < end)] = None
        return self._with_ours(pd.DataFrame({"position": positions, "gold": gold}).dropna())

    def _with_ours(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.reset_index(drop=True).assign(ours=self._answers.meant_at(rows.position).ours)

    @cached_property
    def _tales(self) -> list[tuple[int, int, str]]:
        edges = (self._places([tale["from"], tale["to"]]) for tale in self._label["tales"])
        return [(a, b, tale["who"]) for (a, b), tale in zip(edges, self._label["tales"], strict=True)]

    def _places(self, anchors: Iterable[str]) -> Ints:
        """Where some quoted words stand, each at or after the one before."""
        places = [0]
        for anchor in anchors:
            words = re.compile(r"[\W_]+".join(re.findall(r"[^\W_]+", anchor)), re.IGNORECASE)
            if anchor in ("START", "END"):
                places.append(len(self._text) * (anchor == "END"))
            elif found := words.search(self._text, places[-1]):
                places.append(found.start())
            else:
                raise ValueError(f"{self._label['book_id']}: the text lacks the labelled words {anchor!r}.")
        return np.array(places[1:], int)

    def _has_gender(self, names: Iterable[str]) -> list[bool]:
        """For those of them whom we found."""
        ours = self._answers.characters.gender
        found = (name for name in names if name in self._id_of)
        return [self._gender.get(name, "unknown") in ("unknown", ours[self._id_of[name]]) for name in found]

    def _fault_of(self, name: str) -> str | None:
        uses, cast = self._uses, self._answers.characters

        def commonest(names: pd.Series) -> str:
            return ", ".join(f"{other} {n}" for other, n in names.fillna("nobody").value_counts()[:3].items())

        theirs = uses[(uses.gold == name) & (uses.n_bearers == 1)]
        given = uses[uses.paired == name].drop_duplicates("position")
        if name not in self._id_of:
            return f"missing or merged ({commonest(uses.ours[uses.gold == name].map(cast.name))})"
        if theirs.is_right.mean() < _WHOLE:
            return f"split ({commonest(theirs.ours.map(cast.name))})"
        if given.is_right.mean() < _WHOLE:
            return f"holds another ({commonest(given.gold[~given.is_right])})"
        return None if all(self._has_gender([name])) else f"gender ({cast.gender[self._id_of[name]]})"

    def _teller(self) -> float:
        quotes, n_right, n_words = self._answers.quotes.query(f"n_words >= {_LONG_QUOTE_WORDS}"), 0, 0
        for start, end, teller in self._tales:
            within = quotes[(start < quotes.end_char) & (quotes.start_char < end)]
            n_right += within.n_words[within.speaker_id.map(self._name_of) == teller].sum()
            n_words += within.n_words.sum()
        return 100 * n_right / n_words if n_words else np.nan

    def _n_intruders(self) -> int:
        noted = self._answers.characters.nlargest(N_NOTED, "n_mentions")
        unpaired = noted.name[~noted.index.isin(self._name_of)].str.removeprefix("the ")
        return int(unpaired.isin([*self._label["not_people"], *self._label["alluded_to"]]).sum())

    def _relations(self) -> float:
        """F1 of the ties of spouse, parent and sibling among the main characters."""
        if "relations" not in self._answers.tables:
            return np.nan
        ours = self._ties(
            (self._name_of.get(row["character_id"]), row["relation"], self._name_of.get(row["other_id"]))
            for row in self._answers.tables["relations"].to_pylist()
        )
        gold = self._ties(self._label["relations"])
        return 200 * len(ours & gold) / (len(ours) + len(gold)) if ours | gold else np.nan

    def _ties(self, triples: Iterable[tuple[str | None, str, str | None]]) -> set[object]:
        main = set(self._most_named[:N_MAIN])
        return {
            {"parent": (a, b), "child": (b, a)}.get(relation, (relation, frozenset((a, b))))
            for a, relation, b in triples
            if {a, b} <= main and relation in ("spouse", "sibling", "parent", "child")
        }
