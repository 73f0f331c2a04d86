"""What SemCor and WordNet say of each word and phrase, as evidence for each of its possible supersenses."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from booknlp_lite.book.english import common_words
from booknlp_lite.book.text import Bools, Floats, Ints
from booknlp_lite.nn.phrasebook import UNLISTED

N_EVIDENCE = 9
_UNSEEN = 0.3  # A count that is shared among all the senses of a part of speech.


def entries_of(wordnet: Iterable[str], attested: Iterable[str]) -> dict[str, int]:
    """A number for each. Most of WordNet's phrases are names of species and the like, and are left out."""
    usual = (phrase for phrase in wordnet if " " not in phrase or common_words().issuperset(phrase.split()))
    return {phrase: number for number, phrase in enumerate(sorted({*usual, *attested}), UNLISTED + 1)}


class SenseCounts:
    """Arrays have a column for no sense, and then one for each label.

    A writer keeps to one sense of a word, so a file's uses count as their square root.
    """

    def __init__(
        self,
        entries: Mapping[str, int],
        wordnet: Mapping[str, Sequence[str]],
        labels: Sequence[str],
        *,
        file: Ints,
        entry: Ints,
        sense: Ints,
    ) -> None:
        """The last three describe each use in SemCor."""
        shape, column = (max(entries.values()) + 1, len(labels) + 1), {s: i for i, s in enumerate(labels, 1)}
        self.in_wordnet, self.in_semcor = np.zeros((2, *shape), np.float32)
        for phrase in wordnet.keys() & entries.keys():
            for label in wordnet[phrase]:
                self.in_wordnet[entries[phrase], column[label]] += 1
        pairs, self._pair = np.unique(np.column_stack([entry, file]), axis=0, return_inverse=True)
        self._entry, in_file = pairs[:, 0], np.zeros((len(pairs), shape[1]), np.float32)
        np.add.at(in_file, (self._pair, sense), 1)
        self._in_file = np.sqrt(in_file)
        np.add.at(self.in_semcor, self._entry, self._in_file)
        self.in_semcor[UNLISTED] = 0
        self._part = np.unique(["", *(label.partition(".")[0] for label in labels)], return_inverse=True)[1]

    def of_entries(self, entries: Ints) -> Floats:
        return self._evidence(self.in_semcor[entries], self.in_wordnet[entries])

    def of_uses(self) -> tuple[Floats, Ints, Bools]:
        """Rows of evidence, each use's row, and whether it is listed, were its own file never counted.

        Counted with it, the lexicon would always know the answer, and be trusted far too much.
        """
        semcor, wordnet = (self.in_semcor[self._entry] - self._in_file).clip(0), self.in_wordnet[self._entry]
        is_listed = (semcor + wordnet)[:, 1:].any(1)
        return self._evidence(semcor * is_listed[:, None], wordnet), self._pair, is_listed[self._pair]

    def _evidence(self, semcor: Floats, wordnet: Floats) -> Floats:
        """(n, n_senses, N_EVIDENCE), all 0 for a word of which nothing is known."""
        semcor, wordnet = (np.pad(counts, ((0, 1), (0, 0))) for counts in (semcor, wordnet))
        same_part = (self._part[:, None] == self._part).astype(np.float32)
        n_part, n_all = semcor @ same_part, semcor.sum(1, keepdims=True)
        has_part = wordnet @ same_part > 0
        share_of_senses = wordnet / np.maximum(wordnet @ same_part, 1)
        smoothed = (semcor + share_of_senses + _UNSEEN / same_part.sum(0)) / (n_part + has_part + _UNSEEN)
        odds_of_part = (n_part + _UNSEEN) / (n_all - n_part + _UNSEEN)
        evidence = {
            "share of its part of speech": np.log(smoothed),
            "that, where there are few uses": np.log(smoothed) / np.sqrt(1 + n_part),
            "its part of speech's share": np.log((n_part + _UNSEEN) / (n_all + 3 * _UNSEEN)),
            "odds of being left untagged": np.log(odds_of_part) * (np.arange(len(self._part)) == 0),
            "uses": np.log1p(semcor),
            "is in SemCor": semcor > 0,
            "is in WordNet": wordnet > 0,
            "share of its senses": share_of_senses,
            "its part of speech is in WordNet": has_part,
        }
        stacked = np.stack([*evidence.values()], -1, dtype=np.float32)
        return stacked[:-1] - stacked[-1]
