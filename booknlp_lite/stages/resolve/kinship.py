"""Who "her mother" or "the doctor" could be, going by the cast's surnames and titles."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from booknlp_lite.book.english import AUNT, CHILD, NIECE, NO_KIN, PARENT, RANKS, SIBLING, SPOUSE
from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.names import title_of
from booknlp_lite.stages.state.ranker import Features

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
    def of(book: Analysis) -> "Families":
        discourse, names, anchor, n = book.discourse, book.names, book.anchor, len(book.cast)
        named = (names.of_node >= 0) & (anchor >= 0)
        uses = Counter(zip(anchor[named].tolist(), names.of_node[named].tolist(), strict=True))
        given_names = {name.words[0] for name in names.names if len(name.words) > 1 and name.title != "mrs"}
        words: dict[int, Counter[str]] = defaultdict(Counter)
        styles: dict[int, Counter[str]] = defaultdict(Counter)
        formal, total = np.zeros(n + 1), np.ones(n + 1)
        for (person, i), count in uses.items():
            title, parts, *_ = names.names[i]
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
        heads, head = np.unique(discourse.tokens.spelling_id[discourse.head_token], return_inverse=True)
        by_node = np.array([ids.get(title_of(discourse.tokens.spellings[i]), -2) for i in heads], int)[head]
        she, he = discourse.graph.gender[:, :2].T + 0.01
        node_is_she = she / (she + he)
        return Families(
            surnames=surnames,
            titles=titles,
            seniority=formal / total,
            is_she=book.of_cast("is_she", 0.5),
            main=np.argsort(-total[:n], kind="stable")[:_MOST_KIN],
            relation=discourse.relation,
            title=by_node,
            node_is_she=node_is_she,
        )

    def features(self, nodes: Ints, owners: Ints, candidates: Ints) -> Features:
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
        return {
            "fit": is_family * fit,
            "same_surname": is_family * (relation != NO_KIN),
            "senior_parent": senior * (relation == PARENT),
            "has_title": has_title,
        }

    def likely(self, nodes: Ints, owners: Ints, n: int) -> Ints:
        """For each node, the `n` main characters who fit it best; -1 where none do."""
        likely = np.full((len(nodes), n), -1)
        rows = np.flatnonzero((self.relation[nodes] != NO_KIN) | (self.title[nodes] >= 0))
        among = np.append(self.main, [-1] * n)
        features = self.features(nodes[rows], owners[rows], np.tile(among, (len(rows), 1)))
        agrees = abs(self.node_is_she[nodes[rows], None] - self.is_she[among]) < 0.6
        score = (np.where(features["fit"] > 0.3, 1 + features["fit"], 0) + features["has_title"]) * agrees
        best = np.argsort(-score, axis=1, kind="stable")[:, :n]
        likely[rows] = np.where(np.take_along_axis(score, best, 1) > 0, among[best], -1)
        return likely
