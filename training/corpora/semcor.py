"""SemCor 3.0: the WordNet supersense of each noun and verb."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from booknlp_lite.book.document import Document
from booknlp_lite.book.text import Ints
from booknlp_lite.nn.learning.examples import Example
from booknlp_lite.stages.segment.chunks import Segments
from training.corpora.gold import PASSAGE_TOKENS, Split, lay_out, usual_gap

_ELEMENT = re.compile(r"<(p|s) |<(?:wf|punc)([^>]*)>([^<]+)<")
_SENSE = re.compile(r"lexsn=\"?[12]:(\d\d)")
_LEMMA = re.compile(r"\bpos=(NN|VB)[A-Z]* lemma=(\S+)")
_NAME = re.compile(r"\bpn=(person|location|group)")


@dataclass(frozen=True)
class SensedText:
    document: Document
    segments: Segments
    tags: Ints
    lemmas: dict[int, tuple[str, str]]  # Token: UPOS and lemma, for common nouns and verbs of one word.

    @property
    def is_fiction(self) -> bool:
        return self.document.book_id.removeprefix("br-")[0] in "klmnpr"


def lexnames(data: Path) -> dict[str, str]:
    return dict(line.split()[:2] for line in (data / "semcor/lexnames.tsv").read_text().splitlines())


def supersenses(data: Path) -> list[str]:
    return sorted(name for name in lexnames(data).values() if name.startswith(("noun.", "verb.")))


def texts(data: Path, split: Split) -> Iterator[SensedText]:
    names, labels = lexnames(data), supersenses(data)
    for file in sorted((data / "semcor").glob("brown[12]/tagfiles/br-*")):
        if {"5": "dev", "0": "test"}.get(file.name[-1], "train") != split:
            continue
        sentences: list[list[tuple[str, str]]] = []
        tags: list[int] = []
        lemmas, before = {}, "\n"
        for division, attributes, written in _ELEMENT.findall(file.read_text(encoding="latin-1")):
            if division == "p":
                before = "\n"
            elif division == "s":
                sentences.append([])
            # SemCor files every proper name under noun.Tops, and gives its class apart.
            name, sense = _NAME.search(attributes), _SENSE.search(attributes)
            label = f"noun.{name[1]}" if name else names[sense[1]] if sense else None
            # `rdf` marks a word filed under another's entry, as a name is under "person".
            lemma = _LEMMA.search(attributes)
            if lemma and "rdf=" not in attributes and "_" not in written + lemma[2]:
                lemmas[len(tags)] = ("NOUN" if lemma[1] == "NN" else "VERB", lemma[2])
            for i, word in enumerate(written.replace("_", " ").split()):
                sentences[-1].append(("\n\n" if before == "\n" else usual_gap(before, word), word))
                tags.append(1 + 2 * labels.index(label) + (i > 0) if label in labels else 0)
                before = word
        yield SensedText(*lay_out(file.name, sentences), np.array(tags, np.int16), lemmas)


def examples(data: Path, split: Split, n_tokens: int = PASSAGE_TOKENS) -> Iterator[Example]:
    for text in texts(data, split):
        for start, end in text.segments.cuts(n_tokens):
            yield Example(passage=text.segments.passage(start, end), supersense=text.tags[start:end])
