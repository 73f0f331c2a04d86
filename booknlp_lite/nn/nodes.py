"""The linker's input. A node is a mention or a quote; a quote stands for its speaker."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from booknlp_lite.book.english import AFTER_A_HEAD, PRONOUNS, TITLES, bare
from booknlp_lite.book.text import Floats, Ints, covering
from booknlp_lite.nn.passage import Passage

PERSON = 0  # PER is the first of every model's entity types.
QUOTE = -1
FORMS = ("PROP", "NOM", "PRON")
PROP, NOM, PRON = range(3)
GENDERS = ("she", "he", "they")
POINTER, SAME, ADDRESSEE = range(3)  # What the linker says of each pair of nodes.


class Trait(IntEnum):
    """Columns from which the linker works out how two nodes stand to each other."""

    KIND = 0  # 0 at padding, 1 for a quote, 2 for a person, 3 for another mention.
    START = 1
    END = 2
    SENTENCE = 3
    PARAGRAPH = 4
    QUOTE = 5  # -1 in narration.
    TURN = 6  # How many paragraphs so far hold a quote.
    HEAD_WORD = 7
    NAME_WORD = 8
    WORDING = 9


class Nodes(NamedTuple):
    """In reading order, outer before inner."""

    source: Ints  # (n_nodes,) each one's row in the mentions followed by the passage's quotes.
    tokens: Ints  # (n_nodes, 3) first token, head and last token.
    traits: Floats  # (n_nodes, len(Trait))


def nodes_of(passage: Passage, mentions: Ints) -> Nodes:
    """`mentions` is (n_mentions, 3): start token, end token and entity type."""
    quotes = passage.quotes
    spans = np.concatenate([mentions, np.column_stack([quotes, np.full(len(quotes), QUOTE)])]).astype(int)
    source = np.lexsort((spans[:, 2], -spans[:, 1], spans[:, 0]))
    start, end, kind = spans[source].T
    ids: dict[object, int] = {}
    heads, words = [], []
    for i, (first, stop, is_quote) in enumerate(
        zip(start.tolist(), end.tolist(), kind == QUOTE, strict=True)
    ):
        keys: tuple[object, ...] = (i, i, i)
        head = min(1, stop - first - 1)
        if not is_quote:
            head, keys = _head_and_keys(passage.forms[first:stop])
        heads.append(first + head)
        words.append([ids.setdefault(key, len(ids)) for key in keys])
    paragraph = passage.paragraph_id[start]
    traits = np.column_stack(
        [
            np.select([kind == QUOTE, kind == PERSON], [1, 2], 3),
            start,
            end,
            passage.sentence_id[start],
            paragraph,
            covering(quotes, start),
            np.searchsorted(np.unique(passage.paragraph_id[quotes[:, 0]]), paragraph, side="right"),
            np.array(words).reshape(-1, 3),
        ]
    )
    return Nodes(source, np.column_stack([start, np.array(heads, int), end - 1]), traits.astype(np.float32))


def head_of(forms: list[str]) -> int:
    """A noun phrase's head, by rule: corpora with coreference have no parses to train on."""
    head = next((i - 1 for i in range(1, len(forms)) if forms[i].lower() in AFTER_A_HEAD), len(forms) - 1)
    return head - 1 if head and not forms[head][0].isalnum() else head


def _head_and_keys(forms: list[str]) -> tuple[int, tuple[str, str, str]]:
    head = head_of(forms)
    head_word = forms[head].lower()
    if len(forms) == 1:
        return 0, (PRONOUNS.get(head_word, head_word),) * 3
    names = (f for f in forms[: head + 1] if f[0].isupper() and f.lower() not in PRONOUNS)
    name = next((f for f in map(bare, names) if f not in TITLES and f not in ("the", "a", "an")), head_word)
    return head, (head_word, name, " ".join(forms).lower())
