"""LitBank: mentions, coreference, speakers and events in the openings of 100 novels."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from booknlp_lite.book.document import Document
from booknlp_lite.book.english import PRONOUNS, bare
from booknlp_lite.book.text import Floats, Ints, covering
from booknlp_lite.nn.learning.examples import UNKNOWN, Example
from booknlp_lite.nn.nodes import FORMS, GENDERS
from booknlp_lite.stages.segment.chunks import Segments, given_segments
from training.corpora.gold import Split, lay_out, one_hot, usual_gap

ENTITY_TYPES = ["PER", "FAC", "GPE", "LOC", "VEH", "ORG"]
_GAP = re.compile(r"[\s_]*")


@dataclass(frozen=True, kw_only=True)
class Excerpt:
    document: Document
    segments: Segments
    mentions: Ints  # (n, 3) start token, end token, type.
    forms: list[str]
    chains: list[int]
    events: Floats
    quotes: Ints  # (n, 3) start token, end token, the speaker's chain.

    def genders(self) -> dict[int, str]:
        """LitBank has no gender labels, so each chain takes that of most of its pronouns."""
        votes: dict[int, Counter[str]] = defaultdict(Counter)
        for (start, end, kind), chain in zip(self.mentions.tolist(), self.chains, strict=True):
            pronoun = PRONOUNS.get(bare(self.segments.tokens.word(start))) if end - start == 1 else None
            if kind == 0 and pronoun in (*GENDERS, "we"):
                votes[chain]["they" if pronoun == "we" else pronoun] += 1
        return {chain: counts.most_common(1)[0][0] for chain, counts in votes.items()}

    def part(self, start: int, end: int) -> "Excerpt":
        tokens = self.segments.tokens
        spans = np.column_stack([tokens.start_char, tokens.end_char])[start:end]
        inside = ((rows[:, 0] >= start) & (rows[:, 1] <= end) for rows in (self.mentions, self.quotes))
        mentions, quotes = map(np.flatnonzero, inside)
        return Excerpt(
            document=self.document,
            segments=given_segments(self.document, spans, self.segments.starts_sentence[start:end]),
            mentions=self.mentions[mentions] - (start, start, 0),
            forms=[self.forms[row] for row in mentions],
            chains=[self.chains[row] for row in mentions],
            events=self.events[start:end],
            quotes=self.quotes[quotes] - (start, start, 0),
        )


def names(data: Path, split: Split) -> list[str]:
    ids = (data / f"litbank/splits/coref_lrec2020/0/{split}.ids").read_text().split()
    return [name.removesuffix("_brat.tsv") for name in ids]


def excerpts(data: Path, split: Split) -> Iterator[Excerpt]:
    return (_excerpt(data, name) for name in names(data, split))


def _rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines() if line]


def _excerpt(data: Path, name: str) -> Excerpt:
    root = data / "litbank"
    lines = (root / f"coref/tsv/{name}_brat.txt").read_text(encoding="utf-8").splitlines()
    written = [line.split(" ") for line in lines]
    # The product gives no token to the marks of _italics_.
    sentences = [[word.strip("_") for word in words if word.strip("_")] for words in written]
    kept_before = np.cumsum([0, *(bool(word.strip("_")) for words in written for word in words)])
    sentence_start = np.cumsum([0, *map(len, written)])

    def span(first_sentence: str, first: str, last_sentence: str, last: str) -> tuple[int, int]:
        start = sentence_start[int(first_sentence)] + int(first)
        return kept_before[start], kept_before[sentence_start[int(last_sentence)] + int(last) + 1]

    rows = _rows(root / f"coref/tsv/{name}_brat.ann")
    chain_name = {row[1]: row[2] for row in rows if row[0] == "COREF"}
    chain_ids: dict[str, int] = {}
    mentions = {span(*row[2:6]): row for row in rows if row[0] == "MENTION"}
    mentions = {span: row for span, row in sorted(mentions.items()) if span[0] < span[1]}
    chains = [
        chain_ids.setdefault(chain_name.get(row[1], row[1]), len(chain_ids)) for row in mentions.values()
    ]
    speech = _rows(root / f"quotations/tsv/{name}_brat.ann")
    speaker = {row[1]: chain_ids.get(row[2], UNKNOWN) for row in speech if row[0] == "ATTRIB"}
    quotes = sorted((*span(*row[2:6]), speaker.get(row[1], UNKNOWN)) for row in speech if row[0] == "QUOTE")
    novel = data / f"novels/gutenberg/{name}.txt"
    document, segments = lay_out(name, _spaced(sentences, novel.read_text("utf-8") if novel.exists() else ""))
    return Excerpt(
        document=document,
        segments=segments,
        mentions=np.array([(*span, ENTITY_TYPES.index(row[7])) for span, row in mentions.items()]),
        forms=[row[8] for row in mentions.values()],
        chains=chains,
        events=_events(_rows(root / f"events/tsv/{name}_brat.tsv"), [w for s in sentences for w in s]),
        quotes=np.array(quotes, int).reshape(-1, 3),
    )


def _events(rows: list[list[str]], words: list[str]) -> Floats:
    """The event layer was tokenized apart from the coreference layer."""
    events = np.zeros(len(words), np.float32)
    theirs = [row[0].strip("_") for row in rows]
    for i, j, n in SequenceMatcher(None, theirs, words, autojunk=False).get_matching_blocks():
        events[j : j + n] = [row[1] == "EVENT" for row in rows[i : i + n]]
    return events


def _spaced(sentences: list[list[str]], novel: str) -> Iterator[list[tuple[str, str]]]:
    """LitBank drops spacing and paragraphs, which the product sees. Take them back from the whole novel."""
    novel = novel[:150_000]
    places = [match.start() for match in re.finditer(r"[^\W_]", novel)]
    letters = "".join(novel[place] for place in places)
    done, before = 0, ""
    for words in filter(None, sentences):
        wanted = re.sub(r"[\W_]", "", "".join(words))
        found = letters.find(wanted[:60], done, None if len(wanted) > 25 or not done else done + 300)
        is_found = found >= 0 and bool(wanted)
        at = 0
        if is_found:
            done, at = found + len(wanted) // 2, places[found]
            for mark in reversed(words[: next(i for i, w in enumerate(words) if re.search(r"[^\W_]", w))]):
                at = len(novel[:at].rstrip("_ \n")) - len(mark)
            at = len(novel[:at].rstrip("_ \n"))
        spaced: list[tuple[str, str]] = []
        for word in words:
            gap = usual_gap(before, word)
            if not novel and not spaced and "”" in before + word.replace("“", "”"):
                gap = "\n\n"
            if is_found:
                start = _GAP.match(novel, at).end()  # type: ignore[union-attr]
                gap = (
                    "\n\n" if novel.count("\n", at, start) > 1 else " " if novel[at:start].strip("_") else ""
                )
                nearby = novel.find(word, start, start + len(word) + (12 if word.isalnum() else 0))
                at = (nearby if nearby >= 0 else start) + len(word)
            spaced.append((gap, word))
            before = word
        yield spaced


def example(excerpt: Excerpt) -> Example:
    passage = excerpt.segments.passage(0, len(excerpt.events))
    gold = covering(excerpt.quotes, passage.quotes.sum(1) // 2)
    entities = [*excerpt.chains, *(int(excerpt.quotes[row, 2]) if row >= 0 else UNKNOWN for row in gold)]
    genders = excerpt.genders()
    return Example(
        passage=passage,
        event=excerpt.events,
        mentions=excerpt.mentions,
        has_every_mention=True,
        entity=np.array(entities),
        form=one_hot([*excerpt.forms, *[None] * len(gold)], FORMS),
        gender=one_hot([genders.get(entity) for entity in entities], GENDERS),
        is_speech=np.append(np.full(len(excerpt.chains), UNKNOWN), gold >= 0).astype(np.float32),
    )
