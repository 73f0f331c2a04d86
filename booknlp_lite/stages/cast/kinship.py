"""Who "her mother" or "the doctor" could be, going by the cast's surnames and titles."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from booknlp_lite.book.english import AUNT, CHILD, NIECE, NO_KIN, PARENT, RANKS, SIBLING, SPOUSE
from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.stages.cast.descriptions import follow_pointers
from booknlp_lite.stages.cast.names import Names, title_of
from booknlp_lite.stages.state.discourse import Discourse

CONVERSE = np.array([NO_KIN, CHILD, PARENT, SPOUSE, SIBLING, NIECE, AUNT])
_OF_SENIORS = {"mr", "mrs", "sir", "lady", "lord", "madame", "monsieur", "squire"} | RANKS - {"cousin"}
_MOST_KIN = 60  # The people among whom a relative is looked for, the most mentioned first.
_N_KEPT = 2  # Surnames and titles for each person. A woman may have two surnames.


@dataclass(frozen=True, kw_only=True)
class Families:
    """One row for each person, and one more for the index -1. Surnames and titles are ids, or -1."""

    surnames: Ints
    titles: Ints
    seniority: Floats  # How much of the time they are "Mrs. Vane", not "Ann" or "Miss Vane".
    is_she: Floats
    main: Ints  # The most mentioned people.
    relation: Ints  # This and the rest have one entry for each node.
    title: Ints
    node_is_she: Floats

    @staticmethod
    def of(discourse: Discourse, names: Names, anchor: Ints, n: int) -> "Families":
        named = (names.of_node >= 0) & (anchor >= 0)
        uses = Counter(zip(anchor[named].tolist(), names.of_node[named].tolist(), strict=True))
        given_names = {name.words[0] for name in names.names if len(name.words) > 1 and name.title != "mrs"}
        words: dict[int, Counter[str]] = defaultdict(Counter)
        styles: dict[int, Counter[str]] = defaultdict(Counter)
        formal, total = np.zeros(n + 1), np.ones(n + 1)
        for (person, i), count in uses.items():
            title, parts = names.names[i]
            if len(parts) > 1 or (parts and title and parts[0] not in given_names):
                words[person][parts[-1]] += count
            styles[person].update({title: count} if title else {})
            formal[person] += count * (title in _OF_SENIORS)
            total[person] += count
        ids: dict[str, int] = {}
        surnames, titles = np.full((2, n + 1, _N_KEPT), -1)
        for table, counts in ((surnames, words), (titles, styles)):
            for person, counter in counts.items():
                for column, (word, _) in enumerate(counter.most_common(_N_KEPT)):
                    table[person, column] = ids.setdefault(word, len(ids))
        title_ids = np.array([ids.get(title_of(word), -2) for word in discourse.tokens.spellings], int)
        by_node = title_ids[discourse.tokens.spelling_id[discourse.head_token]]
        she, he = discourse.gender[:, :2].T + 0.01
        node_is_she = she / (she + he)
        return Families(
            surnames=surnames,
            titles=titles,
            seniority=formal / total,
            is_she=(np.bincount(anchor[named], node_is_she[named], n + 1) + 0.5) / total,
            main=np.argsort(-total[:n], kind="stable")[:_MOST_KIN],
            relation=discourse.relation,
            title=by_node,
            node_is_she=node_is_she,
        )

    def features(self, nodes: Ints, owners: Ints, candidates: Ints) -> list[Floats]:
        """Each (n_nodes, n_candidates). An owner is the person whose mother, say, the node is."""
        own, theirs = self.surnames[owners][:, None, :, None], self.surnames[candidates][:, :, None, :]
        is_family = ((own == theirs) & (own >= 0)).any((2, 3)) & (candidates != owners[:, None])
        relation = self.relation[nodes, None]
        elder, senior = self.seniority[owners, None], self.seniority[candidates]
        fit = np.select(
            [relation == kin for kin in (PARENT, CHILD, SPOUSE, SIBLING)],
            [
                senior * (1 - elder / 2),
                elder * (1 - senior),
                np.maximum(senior, elder),
                1 - abs(senior - elder),
            ],
        )
        has_title = (self.titles[candidates] == self.title[nodes, None, None]).any(2)
        return [is_family * fit, is_family * (relation != NO_KIN), senior * (relation == PARENT), has_title]

    def likely(self, nodes: Ints, owners: Ints, n: int) -> Ints:
        """For each node, the `n` main characters who fit it best; -1 where none do."""
        likely = np.full((len(nodes), n), -1)
        rows = np.flatnonzero((self.relation[nodes] != NO_KIN) | (self.title[nodes] >= 0))
        among = np.append(self.main, [-1] * n)
        fit, _, _, has_title = self.features(nodes[rows], owners[rows], np.tile(among, (len(rows), 1)))
        agrees = abs(self.node_is_she[nodes[rows], None] - self.is_she[among]) < 0.6
        score = (np.where(fit > 0.3, 1 + fit, 0) + has_title) * agrees
        best = np.argsort(-score, axis=1, kind="stable")[:, :n]
        likely[rows] = np.where(np.take_along_axis(score, best, 1) > 0, among[best], -1)
        return likely


class Kin:
    """How well each person who is known as someone's relative, or by a title, fits each named one."""

    def __init__(self, discourse: Discourse, names: Names, anchor: Ints, n: int, narrator: Ints) -> None:
        families = Families.of(discourse, names, anchor, n)
        is_known = (families.relation != NO_KIN) | (families.title >= 0)
        is_bare = np.array([*(not name.words for name in names.names), True])[names.of_node]
        nodes = np.flatnonzero((anchor >= 0) & is_known & is_bare)
        guess = follow_pointers(discourse, narrator)
        owners = guess.character[discourse.possessor[nodes], 0]
        count = np.bincount(anchor[anchor >= 0], minlength=n)
        owned = np.flatnonzero((families.relation != NO_KIN) & (guess.character[discourse.possessor, 0] >= 0))
        tally = np.zeros((n, len(CONVERSE), 2))
        is_she = (families.node_is_she[owned] > 0.5).astype(int)
        np.add.at(tally, (guess.best[discourse.possessor[owned]], families.relation[owned], is_she), 1)
        # (person, relation, is she): from 0 to 1, how much the book speaks of their father, say.
        self.has = tally / (tally + 2 + 0.01 * count[:, None, None])
        candidates = families.likely(nodes, owners, 3)
        features = np.stack(families.features(nodes, owners, candidates), -1)
        self._fit: dict[tuple[int, int], Floats] = {}
        for row, column in np.argwhere(candidates >= 0).tolist():
            pair = int(anchor[nodes[row]]), int(candidates[row, column])
            self._fit[pair] = self._fit.get(pair, 0) + features[row, column] / count[pair[0]]

    def suggestive(self) -> set[tuple[int, int]]:
        return {pair for pair, fit in self._fit.items() if fit.max() > 0.25}

    def features(self, described: int, named: int) -> Floats:
        return self._fit.get((described, named), np.zeros(4, np.float32))
