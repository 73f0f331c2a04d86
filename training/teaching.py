"""The corpora, with the layers that they lack model-labelled by `best`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.learning.distil import tag_layers
from booknlp_lite.nn.learning.examples import UNKNOWN, Example, Pack, part_of, stored_vectors
from booknlp_lite.nn.learning.partial_labels import with_links_of
from booknlp_lite.nn.learning.scoring import vectors_of
from booknlp_lite.nn.nodes import FORMS, PRON
from booknlp_lite.nn.parallel import one_by_one
from booknlp_lite.nn.passage import Passage
from booknlp_lite.nn.predictor import Predictor, Tags
from booknlp_lite.pipeline.plan import tagging_stages
from booknlp_lite.stages.segment.chunks import Segments
from booknlp_lite.stages.stage import Chunk
from booknlp_lite.stages.state.syntax import Syntax
from booknlp_lite.stages.tagging.network import chunks_of
from training.books import matching_rows
from training.corpora import pdnc
from training.encoding import StoredVectors

_N_OFFSETS = 4  # Ways to cut a novel into passages.


class Teacher:
    def __init__(self, predictor: Predictor, litbank: Pack) -> None:
        self._predictor = predictor
        # Pronouns have an entity layer of their own, so the labels must agree with LitBank on what is one.
        balance: dict[str, float] = {}
        for example in litbank:
            assert example.mentions is not None and example.form is not None
            for (start, end, _), form in zip(example.mentions, example.form, strict=False):
                word = " ".join(example.passage.forms[start:end]).lower()
                balance[word] = balance.get(word, 0) + form[PRON] - 0.5
        self._pronouns = {word for word, total in balance.items() if total > 0}

    def completed(self, example: Example) -> Example:
        tags, mentions = self._predictor.tag(example.passage, vectors_of(self._predictor, example))
        lacking = {name: v for name, v in tag_layers(tags).items() if getattr(example, name) is None}
        if example.mentions is None:
            lacking |= {"mentions": mentions, "form": self._forms(example.passage, mentions)}
        return replace(example, vectors=None, has_every_mention=True, **lacking)

    def tagged(self, book: Segments, start: int, end: int) -> Example:
        """A stretch of a book with its vectors, and the tags and mentions that the chunk stages give it."""
        passage = book.passage(start, end)
        vectors = self._predictor.encode(passage)
        (chunk,) = self._tag([Chunk(book=book, start_token=start, passage=passage, vectors=vectors)])
        assert chunk.tags is not None and chunk.mentions is not None
        return Example(
            passage=passage,
            vectors=stored_vectors(vectors),
            mentions=chunk.mentions,
            has_every_mention=True,
            form=self._forms(passage, chunk.mentions),
            **tag_layers(chunk.tags),
        )

    def syntax_of(self, example: Example) -> Syntax:
        layers = {name: getattr(example, name) for name in ("upos", "xpos", "head", "relation")}
        return Syntax(labels=self._predictor.config.labels, **layers)

    def _tag(self, chunks: Iterable[Chunk]) -> Iterable[Chunk]:
        for stage in tagging_stages(self._predictor):
            chunks = stage.run(chunks, one_by_one)
        return chunks

    def novel(self, book: pdnc.Novel, vectors: Ints) -> Example:
        """PDNC's links go onto all the mentions that we find, as at run time.

        With only its own, the linker would take any description in narration for a speaker.
        """
        chunks = self._tag(StoredVectors(vectors).run(chunks_of(book.segments), one_by_one))
        parts, found = [], []
        for chunk in chunks:
            assert chunk.tags is not None and chunk.mentions is not None
            parts.append(chunk.tags._replace(head=chunk.tags.head + chunk.start_token))
            found.append(chunk.mentions + np.array([chunk.start_token, chunk.start_token, 0]))
        tags, mentions = Tags(*map(np.concatenate, zip(*parts, strict=True))), np.concatenate(found)
        syntax = Syntax.of(tags, self._predictor.config.labels)
        entities = pdnc_entities(book, syntax, mentions, 0, len(book.segments.tokens))
        whole = pdnc.example(book, mentions, entities)
        form = self._forms(whole.passage, mentions)
        return replace(whole, form=form, has_every_mention=True, lacks_links=True, **tag_layers(tags))

    def _forms(self, passage: Passage, mentions: Ints) -> Floats:
        form = np.zeros((len(mentions) + len(passage.quotes), len(FORMS)), np.float32)
        phrases = (" ".join(passage.forms[start:end]).lower() for start, end, _ in mentions.tolist())
        form[: len(mentions), PRON] = [phrase in self._pronouns for phrase in phrases]
        return form


def pdnc_entities(book: pdnc.Novel, syntax: Syntax, mentions: Ints, start: int, end: int) -> Ints:
    """Whom PDNC says each of our mentions means. They and the parse are of these tokens of the novel."""
    marked = np.array([(*span, who) for span, who in book.mentions.items() if who != UNKNOWN], int)
    marked = marked[(marked[:, 0] >= start) & (marked[:, 1] <= end)] - (start, start, 0)
    entities = np.full(len(mentions) + 1, UNKNOWN)  # The last takes those that we did not find.
    entities[matching_rows(syntax, mentions, marked)] = marked[:, 2]
    return entities[:-1]


class Dialogue(Sequence[Example]):
    """Passages of the tagged novels, cut when they are asked for."""

    def __init__(
        self, work: Path, folders: list[Path], teacher: Predictor | None = None, student: Path | None = None
    ) -> None:
        """They have the vectors of `best` or, with it as the `teacher`, its links.

        `student` is a folder of another encoder's vectors, to go with those links.
        """
        self._teacher = teacher
        self._parts: list[tuple[Example, Ints | None, int, int]] = []
        for folder in folders:
            vectors = np.load(work / f"encoded/{folder.name}.npy", mmap_mode="r")
            whole = replace(Pack(work / f"taught/{folder.name}.arrow")[0], vectors=vectors)
            own = np.load(student / f"{folder.name}.npy", mmap_mode="r") if student else None
            self._parts += [(whole, own, *cut) for cut in pdnc.dialogues(pdnc.novel(folder), _N_OFFSETS)]

    def __len__(self) -> int:
        return len(self._parts)

    def __getitem__(self, index: Any) -> Any:
        whole, own, start, end = self._parts[index]
        example = part_of(whole, start, end)
        if not self._teacher:
            return example
        return replace(with_links_of(self._teacher, example), vectors=None if own is None else own[start:end])
