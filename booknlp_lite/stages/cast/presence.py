"""Where in a book each character is named, called and on stage, and how that coincides for two of them.

Whoever is called "Essie" must be someone on stage, and two who share many scenes but never meet are one.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from booknlp_lite.book.text import Floats, Ints, starts_run
from booknlp_lite.stages.cast.encounters import sure_speakers
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.pairs import Votes
from booknlp_lite.stages.state.ranker import Features

Bits = NDArray[np.uint64]
_MOMENT_TOKENS, _SCENE_MOMENTS = 200, 5
_N_ERAS = 16
_N_NOTED, _N_COMPANIONS = 60, 3  # The most named are compared with each other, whatever their names.


@dataclass(frozen=True)
class Presence:
    """A row for each character, or group of them."""

    marks: dict[str, Bits]  # A bit for each moment of the book.
    eras: Floats  # (n, _N_ERAS) uses.

    @staticmethod
    def of(book: Analysis) -> "Presence":
        discourse, n = book.discourse, len(book.cast)
        token = discourse.graph.start_token.astype(np.int64)
        moment, n_words = token // _MOMENT_TOKENS, len(discourse.tokens) // _MOMENT_TOKENS // 64 + 1

        def marked(characters: Ints, nodes: Ints, reach: int) -> Bits:
            keys = np.unique((characters * 64 * n_words + moment[nodes])[characters >= 0])
            who, at = np.divmod(keys, 64 * n_words)
            at = (at[:, None] + np.arange(-reach, reach + 1)).clip(0, 64 * n_words - 1)
            bits = np.zeros((n, n_words), np.uint64)
            np.bitwise_or.at(bits, (who[:, None], at // 64), np.uint64(1) << (at % 64).astype(np.uint64))
            return bits

        named = np.flatnonzero(book.is_naming)
        called = named[discourse.is_vocative[named]]
        acting = named[~discourse.is_in_marks[named] & discourse.is_subject[named]]
        speaker, sure = sure_speakers(book)
        turns = np.flatnonzero(sure[: discourse.n_turns] > 0.5)
        kinds = {
            "used": (book.anchor[named], named),
            "called": (book.anchor[called], called),
            "acts": (book.anchor[acting], acting),
            "speaks": (speaker[turns], discourse.turn_edges[0][turns]),
        }
        reaches = {"": 0, ".near": 1, ".scene": _SCENE_MOMENTS}
        marks = {
            kind + scope: marked(who.astype(np.int64), nodes, reach)
            for kind, (who, nodes) in kinds.items()
            for scope, reach in reaches.items()
        }
        era = token[named] * _N_ERAS // max(len(discourse.tokens), 1)
        eras = np.bincount(book.anchor[named] * _N_ERAS + era, minlength=n * _N_ERAS)
        return Presence(marks, eras.reshape(n, _N_ERAS).astype(np.float32))

    def renumbered(self, group: Ints) -> "Presence":
        order = np.argsort(group, kind="stable")
        firsts = np.flatnonzero(starts_run(group[order]))
        return Presence(
            {kind: np.bitwise_or.reduceat(bits[order], firsts) for kind, bits in self.marks.items()},
            np.add.reduceat(self.eras[order], firsts),
        )

    def _on_stage(self, scope: str) -> Bits:
        return self.marks[f"acts{scope}"] | self.marks[f"speaks{scope}"]

    def companions(self, is_she: Floats) -> Votes:
        """For each of the most named, those of their sex who are most often on stage where they are named."""
        count = self.eras.sum(1)
        noted = np.argsort(-count, kind="stable")[: min(_N_NOTED, (count >= 4).sum())]
        used = self.marks["used"][noted]
        share = _n_set(used[:, None] & self._on_stage(".near")[noted]) / (_n_set(used)[:, None] + 1)
        share *= (1 - abs(is_she[noted, None] - is_she[noted])) * (noted[:, None] != noted)
        best = np.argsort(-share, axis=1, kind="stable")[:, :_N_COMPANIONS]
        return noted[:, None], noted[best], np.take_along_axis(share, best, 1)

    def own_features(self) -> Features:
        """A name that is called out where it never acts or speaks belongs to someone else."""
        marks = self.marks
        return {
            "called_off_stage": _share(marks["called"], ~self._on_stage(".scene")),
            "used_off_stage": _share(marks["used"], ~self._on_stage(".scene")),
            "speaks_uncalled": _share(marks["speaks"], ~marks["called.scene"]),
            "on_stage": np.sqrt(_n_set(self._on_stage(".near")) / (self._n_moments + 1)),
        }

    @property
    def _n_moments(self) -> Floats:
        return _n_set(np.bitwise_or.reduce(self.marks["used.near"]))

    def features(self, one: Ints, other: Ints) -> Features:
        """`one` is (n, 1), and `other` (n, n_candidates)."""
        marks, near, scene = self.marks, self._on_stage(".near"), self._on_stage(".scene")
        features: Features = {}
        for side, own, rival in (("one", one, other), ("other", other, one)):
            used, called = marks["used"][own], marks["called"][own]
            in_scene, chance = _share(used, scene[rival]), (_n_set(scene) / (self._n_moments + 1))[rival]
            features |= {
                f"{side}.used_near_stage": _share(used, near[rival]),
                f"{side}.used_in_scene": in_scene,
                f"{side}.used_in_scene.over_chance": np.log((in_scene + 0.05) / (chance + 0.05)),
                f"{side}.used_near_use": _share(used, marks["used.near"][rival]),
                f"{side}.called_near_speech": _share(called, marks["speaks.near"][rival]),
                f"{side}.called_in_scene": _share(called, scene[rival]),
                f"{side}.called_out_of_scene": np.log1p(_n_set(called & ~scene[rival])),
                f"{side}.acts_in_scene": _share(marks["acts"][own], scene[rival]),
            }
        eras = self.eras / (self.eras.sum(1, keepdims=True) + 1e-3)
        later = (eras[one] * (np.cumsum(eras, 1) - eras / 2)[other]).sum(-1)
        return features | {
            "both_on_stage": np.log1p(_n_set(self._on_stage("")[one] & near[other])),
            "both_speak": np.log1p(_n_set(marks["speaks"][one] & marks["speaks.near"][other])),
            "eras.overlap": np.sqrt(eras[one] * eras[other]).sum(-1),
            "eras.one_is_later": later,
            "eras.succession": abs(2 * later - 1),  # One name gives way to another at a marriage.
        }


def _n_set(bits: Bits) -> Floats:
    return np.bitwise_count(bits).sum(-1, dtype=np.float32)


def _share(bits: Bits, within: Bits) -> Floats:
    return _n_set(bits & within) / (_n_set(bits) + 1)
