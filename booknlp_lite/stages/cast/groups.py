"""What is known of any group of a book's characters, and of any two groups, as a ranker's questions."""

import numpy as np

from booknlp_lite.book.english import CHILD, PARENT, SIBLING, SPOUSE
from booknlp_lite.book.text import Bools, Floats, Ints, places_in_runs, starts_run
from booknlp_lite.nn.decode import sigmoid
from booknlp_lite.stages.cast.encounters import encounter_features, encounters_in
from booknlp_lite.stages.cast.wording import Bags, Wording, shared
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.beliefs import Beliefs
from booknlp_lite.stages.state.names import EVERY_STORY
from booknlp_lite.stages.state.pairs import PairTable
from booknlp_lite.stages.state.ranker import Features, Questions

N_CANDIDATES = 8
_MOST_NARRATORS = 6  # Or their other names, compared with each other.
_N_ERAS, _SCENES_EACH, _LEAST_SCENE_TOKENS = 16, 12, 400


class Groups:
    """A book's characters, gathered in any way. What is known of a group is the sum over its members."""

    def __init__(self, book: Analysis) -> None:
        self._wording, self._encounters = Wording(book), encounters_in(book)
        self._habits, self._scenes = _habits(book), _scenes(book)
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
        candidates = self._candidates(group, bags, met, is_she)
        is_changed = np.append(np.ones(n, bool) if changed is None else np.isin(np.arange(n), changed), False)
        rows = np.flatnonzero((candidates[:, 0] >= 0) & (is_changed[:-1] | is_changed[candidates].any(1)))
        one, other = rows[:, None], candidates[rows].clip(min=0)
        own = {name: summed(total, group) for name, total in self._habits.items()}
        own = _habit_features(own) | self._wording.style_features(summed(self._wording.styles, group), count)
        narrates, seems = own["narrates"] > 0, own["seems_to_narrate"]
        features = {
            **{f"one.{name}": values[rows] for name, values in own.items()},
            **{f"other.{name}": values[other] for name, values in own.items()},
            "narrator_and_alias": np.maximum(narrates[one] * seems[other], narrates[other] * seems[one]),
            "is_she": (is_she[one] + is_she[other]) / 2,
            "other_sex": is_she[one] * (1 - is_she[other]) + is_she[other] * (1 - is_she[one]),
            **self._wording.features(bags, one, other, count, is_she),
            **encounter_features(met, one, other, count),
            **_scene_features(summed(self._scenes, group), one, other),
            **_family_features(met, bags.surname, is_she, one, other),
        }
        # Mary Vane is not Maria Finch, however well the links agree. Only a narrator's disguise shows.
        are_two = (features["both_parts_differ"] > 0.8) & (np.minimum(count[one], count[other]) >= 5)
        are_two &= ~(narrates[one] | narrates[other])
        return Questions(rows, np.where(are_two, -1, candidates[rows]), features)

    def _candidates(self, group: Ints, bags: Bags, met: PairTable, is_she: Floats) -> Ints:
        """Two rows of a cast file never join, nor two stories' Marys, Senior and Junior, or Mr. and Mrs."""
        count, n = summed(self.count, group), int(group.max()) + 1
        namesakes, generation = PairTable.summed(self._wording.namesakes(bags, count)), bags.generation.best
        likeness = namesakes.totals @ np.array([3, 2, 1]) + 0.1 * np.log1p(count[namesakes.other])
        hints = met["points_at"] + met["answered_by"] + met["heard_by"] + met["apposed"] + met["linked"]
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


def _scenes(book: Analysis) -> Floats:
    """(n_characters, n_scenes) uses in each stretch of the book."""
    nodes, n_scenes = np.flatnonzero(book.is_naming), _N_ERAS * _SCENES_EACH
    n_tokens = max(len(book.discourse.tokens), _LEAST_SCENE_TOKENS * n_scenes)
    scene = book.discourse.graph.start_token[nodes].astype(np.int64) * n_scenes // n_tokens
    uses = np.bincount(book.anchor[nodes] * n_scenes + scene, minlength=len(book.cast) * n_scenes)
    return uses.reshape(-1, n_scenes).astype(np.float32)


def _scene_features(scenes: Floats, one: Ints, other: Ints) -> Features:
    """One person's names come in the same scenes, or else one gives way to another at a marriage."""
    shares = scenes / (scenes.sum(1, keepdims=True) + 1e-3)
    eras = shares.reshape(len(shares), _N_ERAS, _SCENES_EACH).sum(2)

    def overlap(own: Floats, theirs: Floats) -> Floats:
        return (theirs[other] @ own[one[:, 0], :, None])[..., 0]

    is_there, roots = scenes.clip(max=1), np.sqrt(shares)
    later = overlap(eras, np.cumsum(eras, 1) - eras / 2)
    return {
        "scenes.overlap": overlap(roots, roots),
        "scenes.one_with_other": overlap(shares, is_there),
        "scenes.other_with_one": overlap(is_there, shares),
        "eras.overlap": overlap(np.sqrt(eras), np.sqrt(eras)),
        "eras.one_is_later": later,
        "eras.succession": abs(2 * later - 1),
    }


def _family_features(met: PairTable, surname: Beliefs, is_she: Floats, one: Ints, other: Ints) -> Features:
    """Ann may be "Mrs. Vane" if her husband is a Vane, or the man whom she is most often with."""
    own, partner = np.append(met.one, met.other), np.append(met.other, met.one)
    is_couple = abs(is_she[own] - is_she[partner]) > 0.5
    features = {}
    for tie in ("spouse", "blood", "near", "called_by"):
        weight = np.tile(met[tie], 2) * (is_couple if tie == "near" else 1)
        people = Beliefs.summed(len(is_she), own, partner, weight)
        features[f"same_{tie}"] = np.minimum(
            shared(people, one, people, other), shared(people, other, people, one)
        )
        if tie != "called_by":
            names = Beliefs.summed(len(is_she), own, surname.character[partner, 0], weight)
            features[f"one.{tie}_has_surname"] = shared(names, one, surname, other)
            features[f"other.{tie}_has_surname"] = shared(names, other, surname, one)
    return features
