"""Universal Dependencies treebanks: parts of speech, lemmas and trees."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import conllu
import numpy as np

from booknlp_lite.book.document import Document
from booknlp_lite.nn.config import Labels
from booknlp_lite.nn.learning.examples import UNKNOWN, Example
from booknlp_lite.nn.lemmas import script_of
from booknlp_lite.nn.passage import form_of
from booknlp_lite.stages.segment.chunks import Segments
from training.corpora.gold import PASSAGE_TOKENS, Split, lay_out

NON_COMMERCIAL_GENRES = ("fiction", "essay", "letter", "podcast", "whow")


@dataclass(frozen=True, kw_only=True)
class Word:
    gap: str
    form: str
    lemma: str
    upos: str
    xpos: str
    head: int  # From the start of the sentence; a root's is its own.
    relation: str

    @property
    def script(self) -> str:
        return script_of(form_of(self.form), form_of(self.lemma))


@dataclass(frozen=True)
class Treebank:
    document: Document
    segments: Segments
    words: list[Word]  # Heads count from the start of the treebank.


def ewt(data: Path, split: Split) -> list[list[Word]]:
    return list(_sentences(data / f"ud/ewt/en_ewt-ud-{split}.conllu"))


def gum_training(data: Path) -> list[list[Word]]:
    files = sorted((data / "ud/gum/train").glob("*.conllu"))
    return [
        s for file in files if file.name.split("_")[1] not in NON_COMMERCIAL_GENRES for s in _sentences(file)
    ]


def gum_fiction(data: Path, split: Split) -> list[list[Word]]:
    """None of it is trained on, so GUM's own training documents serve as more dev data."""
    files = [data / f"ud/gum/en_gum-ud-{split}.conllu"]
    if split == "dev":
        files += sorted((data / "ud/gum/train").glob("GUM_fiction_*.conllu"))
    return [sentence for file in files for sentence in _sentences(file, "GUM_fiction")]


def lines(data: Path) -> list[list[Word]]:
    return list(_sentences(data / "ud/lines/en_lines-ud-test.conllu"))


def lines_fiction(data: Path) -> list[list[Word]]:
    """Without the software manual (1), the memoir (3) and the parliamentary debates (5)."""
    novels = tuple(f"en_lines-ud-test-doc{number}-" for number in (2, 4, 6, 7, 8, 9))
    return list(_sentences(data / "ud/lines/en_lines-ud-test.conllu", novels))


def _sentences(path: Path, id_prefix: str | tuple[str, ...] = "") -> Iterator[list[Word]]:
    raw = dict.fromkeys(("feats", "deps"), lambda line, i: None)
    with path.open(encoding="utf-8") as file:
        for sentence in conllu.parse_incr(file, field_parsers=raw):
            if not sentence.metadata["sent_id"].startswith(id_prefix):
                continue
            gap = "\n\n" if any(key.startswith(("newpar", "newdoc")) for key in sentence.metadata) else " "
            words: list[Word] = []
            glued: set[int] = set()
            for token in sentence:
                first, joint, last = (
                    token["id"] if isinstance(token["id"], tuple) else (token["id"], "", token["id"])
                )
                if joint == ".":
                    continue
                glued.update(range(first, last + ((token["misc"] or {}).get("SpaceAfter") == "No")))
                if not joint:
                    words.append(
                        Word(
                            gap=gap,
                            form=token["form"],
                            lemma=token["lemma"],
                            upos=token["upos"],
                            xpos=token["xpos"] or "",
                            head=(token["head"] or first) - 1,
                            relation=token["deprel"],
                        )
                    )
                    gap = "" if first in glued else " "
            yield words


def with_compounds_joined(sentences: list[list[Word]]) -> list[list[Word]]:
    """The treebanks split "good-humoured" and the product does not, so training shows both."""
    coin = random.Random(0)
    return [_joined(words) if coin.random() < 0.6 else words for words in sentences]


def _joined(words: list[Word]) -> list[Word]:
    for i in range(len(words) - 2):
        parts = left, hyphen, right = words[i : i + 3]
        tops = [w for j, w in enumerate(parts, i) if w.head == j or not i <= w.head < i + 3]
        if hyphen.form == "-" and not hyphen.gap + right.gap and left.form[-1].isalpha() and len(tops) == 1:
            lemma = (left.form if tops[0].upos == "PROPN" else left.form.lower()) + "-" + right.lemma
            whole = replace(tops[0], gap=left.gap, form=f"{left.form}-{right.form}", lemma=lemma)
            rest = [*words[:i], whole, *words[i + 3 :]]
            return _joined([replace(w, head=w.head if w.head < i else max(i, w.head - 2)) for w in rest])
    return words


def treebank(name: str, sentences: list[list[Word]]) -> Treebank:
    words: list[Word] = []
    for sentence in sentences:
        offset = len(words)
        words += [replace(word, head=word.head + offset) for word in sentence]
    return Treebank(*lay_out(name, ([(w.gap, w.form) for w in s] for s in sentences)), words)


def examples(bank: Treebank, labels: Labels, n_tokens: int = PASSAGE_TOKENS) -> Iterator[Example]:
    layers = {}
    for name, field in {"upos": "upos", "xpos": "xpos", "lemma": "script", "relation": "relation"}.items():
        index = {label: i for i, label in enumerate(getattr(labels, name))}
        layers[name] = np.array([index.get(getattr(word, field), UNKNOWN) for word in bank.words], np.int16)
    heads = np.array([word.head for word in bank.words])
    for start, end in bank.segments.cuts(n_tokens):
        head = heads[start:end] - start
        yield Example(
            passage=bank.segments.passage(start, end),
            head=np.where((head >= 0) & (head < end - start), head, UNKNOWN).astype(np.int16),
            **{name: values[start:end] for name, values in layers.items()},  # type: ignore[arg-type]
        )
