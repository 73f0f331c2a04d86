"""Passages from the middles of novels, encoded and tagged by `best`, with whatever links are labelled.

LitBank has only openings, and PDNC only speech. These have the narration in which pronouns go astray.
"""

from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from booknlp_lite.book.text import Ints
from booknlp_lite.nn.learning.examples import OUTSIDER, UNKNOWN, Example, Pack, write_pack
from booknlp_lite.nn.loading import load_predictor
from booknlp_lite.nn.nodes import GENDERS, PERSON
from booknlp_lite.nn.passage import Passage
from booknlp_lite.stages.segment.chunks import Segments, segment
from training.corpora import labelled, litbank, pdnc
from training.corpora.gold import one_hot
from training.encoding import encode_pack
from training.steps import on_each_core
from training.teaching import Teacher, pdnc_entities

MARKED, UNMARKED, DIALOGUE = "marked", "unmarked", "dialogue"  # A folder of packs each, one to a novel.
_CONTEXT_TOKENS = 450  # Before a marked passage, whose first pronouns point there.
_TOKENS = 1800
_N_UNMARKED, _N_DIALOGUES = 14, 20  # Passages of each novel.
_HELD_OUT_TOKENS = 6000  # Of a book whose opening LitBank scores.
_NOT_SINGULAR = frozenset({"we", "us", "our", "ourselves", "they", "them", "their", "themselves", "it"})


def pack_middles(data: Path, work: Path, model: Path) -> None:
    (work / "encoded").mkdir(exist_ok=True)
    jobs = [partial(encode_pack, model, work / "pack/litbank.arrow", work / "encoded/litbank.arrow")]
    jobs += [
        partial(pack_novel, data, work, model, cast, _N_UNMARKED) for cast in labelled.casts(data, "train")
    ]
    jobs += [
        partial(pack_dialogue, work, model, folder, _N_DIALOGUES) for folder in pdnc.folders(data, "train")
    ]
    on_each_core(jobs)


def pack_novel(data: Path, work: Path, model: Path, cast: labelled.Label, n_unmarked: int) -> None:
    """The marked passages, and `n_unmarked` more in which only names are labelled."""
    paths = [work / f"{kind}/{cast['book_id']}.arrow" for kind in (MARKED, UNMARKED)]
    if all(path.exists() for path in paths):
        return
    segments = segment(labelled.document_of(data, cast))
    book = labelled.novel(cast, labelled.passages(data, "train", cast["book_id"]), segments)
    is_scored = cast["book_id"] in litbank.names(data, "dev") + litbank.names(data, "test")
    first = _HELD_OUT_TOKENS * is_scored
    marked = [_widened(segments, start, end) for start, end in book.passages]
    is_marked = book.is_in_passage
    others = [cut for cut in segments.cuts(_TOKENS) if not is_marked[slice(*cut)].any()]
    teacher = _teacher(model, work)
    for path, cuts in zip(paths, (marked, _some(others, n_unmarked)), strict=True):
        if cuts and not path.exists():
            path.parent.mkdir(exist_ok=True)
            write_pack(path, (_example(teacher, book, *cut) for cut in cuts if cut[0] >= first))


def pack_dialogue(work: Path, model: Path, folder: Path, n_passages: int) -> None:
    """Of a PDNC novel, whose speakers were labelled by people."""
    if not (path := work / f"{DIALOGUE}/{folder.name}.arrow").exists():
        path.parent.mkdir(exist_ok=True)
        book, teacher = pdnc.novel(folder), _teacher(model, work)
        cuts = [cut for cut in pdnc.dialogues(book, 1) if cut[0] >= _HELD_OUT_TOKENS]
        write_pack(path, (_dialogue(teacher, book, *cut) for cut in _some(cuts, n_passages)))


@lru_cache(maxsize=1)  # Each process loads `best` once, for all its novels.
def _teacher(model: Path, work: Path) -> Teacher:
    return Teacher(load_predictor(model, "cpu"), Pack(work / "pack/litbank.arrow"))


def _some(cuts: list[tuple[int, int]], n: int) -> list[tuple[int, int]]:
    return [cuts[i] for i in np.random.default_rng(0).permutation(len(cuts))[:n]]


def _widened(segments: Segments, start: int, end: int) -> tuple[int, int]:
    """To whole sentences, and back to the start of a paragraph if one is near."""
    near = slice(max(0, start - _CONTEXT_TOKENS), max(1, start - _CONTEXT_TOKENS // 2))
    opens = segments.tokens.starts_paragraph[near] * 2 + segments.starts_sentence[near]
    return near.start + int(opens.argmax()), end + int(np.append(segments.starts_sentence[end:], 1).argmax())


def _example(teacher: Teacher, book: labelled.Novel, start: int, end: int) -> Example:
    example = teacher.tagged(book.segments, start, end)
    assert example.mentions is not None
    entity = labelled.entities_of(book, example.mentions + np.array([start, start, 0]))
    quotes, n = book.segments.quotes_within(start, end), len(entity)
    entity = np.append(_with_outsiders(entity, example.passage, example.mentions), book.speakers[quotes])
    addressees = np.full((len(entity), 4), UNKNOWN)
    addressees[n:, 0] = book.addressees[quotes].clip(min=UNKNOWN)
    return replace(
        example,
        entity=entity,
        addressees=addressees,
        gender=one_hot([book.gender_of(who) for who in entity.tolist()], GENDERS),
        is_speech=np.append(np.full(n, UNKNOWN), book.is_speech[quotes]).astype(np.float32),
    )


def _dialogue(teacher: Teacher, book: pdnc.Novel, start: int, end: int) -> Example:
    example = teacher.tagged(book.segments, start, end)
    assert example.mentions is not None
    entity = pdnc_entities(book, teacher.syntax_of(example), example.mentions, start, end)
    layers = pdnc.link_layers(book, entity, book.segments.quotes_within(start, end))
    return replace(example, lacks_links=True, **layers)


def _with_outsiders(entity: Ints, passage: Passage, mentions: Ints) -> Ints:
    """A place or a "they" is none of the cast, or else nothing would keep a "he" from pointing at it."""
    is_plural = np.array([passage.forms[start].lower() in _NOT_SINGULAR for start in mentions[:, 0]], bool)
    is_outside = (mentions[:, 2] != PERSON) | (is_plural & (mentions[:, 1] - mentions[:, 0] == 1))
    return np.where((entity == UNKNOWN) & is_outside, OUTSIDER, entity)
