"""What is known of any group of a book's characters, and of any two groups, as a ranker's questions."""

import numpy as np

from booknlp_lite.book.english import CHILD, PARENT, SIBLING, SPOUSE
from booknlp_lite.book.text import Bools, Floats, Ints, places_in_runs, starts_run
from booknlp_lite.nn.decode import sigmoid
from booknlp_lite.stages.cast.encounters import encounter_features, encounters_in
from booknlp_lite.stages.cast.presence import Presence
from booknlp_lite.stages.cast.wording import Bags, Wording, are_miss_and_mrs, shared
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.names import EVERY_STORY
from booknlp_lite.stages.state.pairs import PairTable, Votes
from booknlp_lite.stages.state.ranker import Features, Questions

N_CANDIDATES = 10
_MOST_NARRATORS = 6  # Or their other names, compared with each other.
_N_LEADS = 30  # A character's company is how often they are near each of these.


class Groups:
    """A book's characters, gathered in any way. What is known of a group is the sum over its members."""

    def __init__(self, book: Analysis) -> None:
        self._wording, self._encounters = Wording(book), encounters_in(book)
        self._habits, self._presence = _habits(book), Presence.of(book)
        self._titles, self._is_given = book.titles, book.of_cast("is_given")[:-1]
        is_she = book.of_cast("is_she")[:-1].clip(0.01, 0.99)
        self._leaning = np.log(is_she / (1 - is_she))
        named = np.flatnonzero((book.names.of_node >= 0) & (book.anchor >= 0))
        stories = np.array([name.story for name in book.names.names], int)[book.names.of_node[named]]
        self._story = np.full(len(book.cast), EVERY_STORY)
        np.maximum.at(self._story, book.anchor[named], stories)
        self.count = self._habits["uses"]

    def questions(self, group: Ints, changed: Ints | None = None) -> Questions:
        """`group` gives that of each character, from 0 without gaps.

        They are about every group, or about those that have `changed` and whoever might join them.
        """
        n = int(group.max()) + 1
        count = summed(self.count, group)
        weight = np.sqrt(self.count) + 1e-3
        is_she = sigmoid(np.bincount(group, self._leaning * weight) / np.bincount(group, weight))
        bags, met = self._wording.bags(group, n), self._encounters.renumbered(group)
        presence = self._presence.renumbered(group)
        candidates = self._candidates(group, bags, met, presence.companions(is_she), is_she)
        is_changed = np.append(np.ones(n, bool) if changed is None else np.isin(np.arange(n), changed), False)
        rows = np.flatnonzero((candidates[:, 0] >= 0) & (is_changed[:-1] | is_changed[candidates].any(1)))
        one, other = rows[:, None], candidates[rows].clip(min=0)
        own = {name: summed(total, group) for name, total in self._habits.items()}
        own = _habit_features(own) | self._wording.style_features(summed(self._wording.styles, group), count)
        own |= presence.own_features()
        narrates, seems = own["narrates"] > 0, own["seems_to_narrate"]
        features = {
            **{f"one.{name}": values[rows] for name, values in own.items()},
            **{f"other.{name}": values[other] for name, values in own.items()},
            "narrator_and_alias": np.maximum(narrates[one] * seems[other], narrates[other] * seems[one]),
            "is_she": (is_she[one] + is_she[other]) / 2,
            "other_sex": is_she[one] * (1 - is_she[other]) + is_she[other] * (1 - is_she[one]),
            **self._wording.features(bags, one, other, count, is_she),
            **encounter_features(met, one, other, count),
            **presence.features(one, other),
            **_company_features(met, count, one, other),
            **_family_features(met, bags.surname, is_she, one, other),
        }
        # Mary Vane is not Maria Finch, however well the links agree. Only a narrator's disguise shows.
        are_two = (features["both_parts_differ"] > 0.8) & (features["both_in_full"] > 0.7)
        are_two &= ~(narrates[one] | narrates[other]) & (features["given.variant"] < 0.5)
        # Mrs. Vane is Miss Vane's mother or aunt, unless one given name shows that a cousin married her.
        are_two |= are_miss_and_mrs(bags, one, other) & (features["given.one_shares"] < 0.5)
        # Two people who are so often together would meet.
        for meeting, chance in (("surely_apart", "both_on_stage"), ("alternate", "both_speak")):
            features[f"{meeting}.for_their_chances"] = features[f"log.{meeting}"] - features[chance]
        return Questions(rows, np.where(are_two, -1, candidates[rows]), features)

    def _candidates(self, group: Ints, bags: Bags, met: PairTable, companions: Votes, is_she: Floats) -> Ints:
        """Two rows of a cast file never join, nor two stories' Marys, Senior and Junior, or Mr. and Mrs."""
        count, n = summed(self.count, group), int(group.max()) + 1
        namesakes, generation = PairTable.summed(self._wording.namesakes(bags, count)), bags.generation.best
        likeness = namesakes.totals @ np.array([3, 2, 1]) + 0.1 * np.log1p(count[namesakes.other])
        hints = met["points_at"] + met["answered_by"] + met["heard_by"] + met["apposed"] + met["linked"]
        hints += met["dubbed"] + met["one_paragraph"] / 2
        hints = (
            3
            * hints
            / (hints + 1 + met["one_sentence"] + met["called_by"] + met["alternate"])
            * (hints > 0.5)
        )
        one, other = np.append(met.one, met.other), np.append(met.other, met.one)
        telling = summed(self._habits["narrates"] + self._habits["seems_to_narrate"], group)
        narrators = np.argsort(-telling, kind="stable")[: min(_MOST_NARRATORS, (telling > 1).sum())]
        pairs = PairTable.summed(
            {
                "names": (namesakes.one, namesakes.other, likeness),
                "links": (one, other, np.tile(hints, 2)),
                "company": (
                    np.append(*np.broadcast_arrays(*companions[:2])),
                    np.append(*np.broadcast_arrays(*companions[1::-1])),
                    np.append(2 * companions[2], companions[2] / 2),
                ),
                "narrate": (narrators[:, None], narrators, np.full(1, 2.0)),
            }
        )
        is_given, story = np.bincount(group, self._is_given) > 0, np.full(n, EVERY_STORY)
        np.maximum.at(story, group, self._story)
        one, other = pairs.one, pairs.other
        may_join = ~(is_given[one] & is_given[other]) & (abs(is_she[one] - is_she[other]) < 0.96)
        may_join &= (story[one] == story[other]) | (np.minimum(story[one], story[other]) == EVERY_STORY)
        may_join &= (generation[one] == generation[other]) | (
            np.minimum(generation[one], generation[other]) < 0
        )
        title = np.sign(summed(self._titles[:, 0] - self._titles[:, 1], group))
        may_join &= title[one] * title[other] >= 0
        promise = pairs.totals.sum(1) * (1.2 - abs(is_she[one] - is_she[other]))
        order = np.flatnonzero(may_join)[np.lexsort((-promise[may_join], one[may_join]))]
        place = places_in_runs(one[order])
        candidates, kept = np.full((n, N_CANDIDATES), -1), place < N_CANDIDATES
        candidates[one[order[kept]], place[kept]] = other[order[kept]]
        return candidates


def summed(rows: Floats, group: Ints) -> Floats:
    """For each group."""
    if rows.ndim == 1:
        return np.bincount(group, rows).astype(float)
    order = np.argsort(group, kind="stable")
    return np.add.reduceat(rows[order], np.flatnonzero(starts_run(group[order])))


def _habits(book: Analysis) -> dict[str, Floats]:
    """Counts for each character."""
    discourse, graph, who = book.discourse, book.discourse.graph, book.who
    is_phrase = book.is_naming & ~discourse.is_pronoun()

    def opens_with(word: str) -> Bools:
        is_word = np.append(discourse.tokens.among({word}), False)
        return is_word[graph.start_token] | is_word[graph.start_token - 1]

    kinds = {
        "narrated": ~discourse.is_in_marks,
        "called": discourse.is_vocative,
        "tagged": discourse.tagged_quote >= 0,
        "described": book.names.of_node < 0,
        **{word: opens_with(word) for word in ("old", "young", "the")},
    }
    habits = {name: book.count(book.anchor[is_phrase & is_so]) for name, is_so in kinds.items()}
    habits |= {
        "uses": book.count(book.anchor[book.is_naming]),
        "narrates": book.count(book.anchor[book.is_naming & ~is_phrase]),
    }
    habits["seems_to_narrate"] = book.of_cast("seems_to_narrate")[:-1] * habits["uses"]
    # "Mr. Vane" is not Tom Vane if Tom has a father, and "Miss Vane" may be Ann's sister.
    is_she = graph.gender[:, 0] > graph.gender[:, 1]
    for name, relation in {"parent": PARENT, "child": CHILD, "spouse": SPOUSE, "sibling": SIBLING}.items():
        for sex, is_so in (("she", is_she), ("he", ~is_she)):
            owners = discourse.possessor[(discourse.relation == relation) & is_so]
            habits[f"has_{name}.{sex}"] = book.count(who.character[owners, 0], who.weight[owners, 0])
    return habits


def _habit_features(totals: dict[str, Floats]) -> Features:
    uses = totals.pop("uses")
    return {
        "uses": np.log(uses + 0.5),
        "fame": np.log((uses + 0.5) / (uses.max() + 0.5)),
        **{
            name: n / (n + 2 + 0.03 * uses) if name.startswith("has_") else np.sqrt(n / (uses + 1))
            for name, n in totals.items()
        },
    }


def _family_features(met: PairTable, surname: Beliefs, is_she: Floats, one: Ints, other: Ints) -> Features:
    """Ann may be "Mrs. Vane" if her husband is a Vane, or the man whom she is most often with."""
    own, partner = np.append(met.one, met.other), np.append(met.other, met.one)
    is_couple = abs(is_she[own] - is_she[partner]) > 0.5
    features = {}
    for tie in ("spouse", "blood", "near", "wed", "called_by"):
        weight = np.tile(met[tie], 2) * (is_couple if tie in ("near", "wed") else 1)
        people = Beliefs.summed(len(is_she), own, partner, weight)
        features[f"same_{tie}"] = np.minimum(
            shared(people, one, people, other), shared(people, other, people, one)
        )
        if tie != "called_by":
            names = Beliefs.summed(len(is_she), own, surname.character[partner, 0], weight)
            features[f"one.{tie}_has_surname"] = shared(names, one, surname, other)
            features[f"other.{tie}_has_surname"] = shared(names, other, surname, one)
    return features


def _company_features(met: PairTable, count: Floats, one: Ints, other: Ints) -> Features:
    """Under any name, a person is among the same people, and is named by the same."""
    leads = np.argsort(-count, kind="stable")[:_N_LEADS]
    column = np.full(len(count), len(leads))
    column[leads] = np.arange(len(leads))
    is_third = (leads != one[..., None]) & (leads != other[..., None])
    features = {}
    for name, (there, back) in {
        "company": (met["near"], met["near"]),
        "talks_with": (met["alternate"] + met["called_by"],) * 2,
        "names": (0 * met["near"], met["named_by"] + met["called_by"]),
    }.items():
        ties = np.zeros((len(count), len(leads) + 1), np.float32)
        ties[met.one, column[met.other]] = there
        ties[met.other, column[met.one]] += back
        own, theirs = (ties[side, :-1] * is_third for side in (one, other))
        features[f"same_{name}"] = np.sqrt(own * theirs).sum(-1) / np.sqrt(
            (own.sum(-1) + 1) * (theirs.sum(-1) + 1)
        )
    return features
