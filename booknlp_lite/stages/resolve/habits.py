"""What each character tends to say, or to have said to them, learned from the book itself."""

import numpy as np

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.stages.state.beliefs import Beliefs

_MOST_CHARACTERS = 24  # The rest say too little to have habits.
_N_FOLDS, _STRETCH_TURNS = 4, 24


class Habits:
    """Naive Bayes: how much better each turn's items fit a character than they fit anyone.

    A turn is judged by other stretches of the book. Its own would echo the topic, and any error made there.
    """

    def __init__(self, turn: Ints, item: Ints, owner: Beliefs, prior_items: float) -> None:
        """`turn` is sorted, and has an entry for each item. `owner` has a row for each turn."""
        n_turns, n_items = len(owner.best), int(item.max(initial=0)) + 1
        most = np.argsort(-np.bincount(owner.best + 1, owner.confidence)[1:], kind="stable")[
            :_MOST_CHARACTERS
        ]
        self._column = np.full(int(owner.best.max(initial=-1)) + 2, len(most))
        self._column[most] = np.arange(len(most))
        fold, shape = turn // _STRETCH_TURNS % _N_FOLDS, (_N_FOLDS, n_items, len(most) + 1)
        cell = np.ravel_multi_index((fold, item, self._column[owner.best[turn]]), shape)
        counts = np.bincount(cell, owner.confidence[turn] ** 3, np.prod(shape)).reshape(shape)
        counts = (counts.sum(0) - counts).astype(np.float32)
        usual = counts.sum(2, keepdims=True) + 0.5
        usual /= usual.sum(1, keepdims=True)
        odds = np.log((counts / usual + prior_items) / (counts.sum(1, keepdims=True) + prior_items))
        odds[:, :, -1] = 0
        turns, first, size = np.unique(turn, return_index=True, return_counts=True)
        self._fit = np.zeros((n_turns + 1, shape[2]), np.float32)
        if len(turns):
            self._fit[turns] = np.add.reduceat(odds[fold, item], first) / np.sqrt(size)[:, None]

    def of(self, turns: Ints, candidates: Ints) -> Floats:
        column = self._column[candidates.clip(max=len(self._column) - 1)]
        return self._fit[turns[:, None], column].clip(-3, 3)
