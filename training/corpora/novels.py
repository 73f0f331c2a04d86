"""Unlabelled novels, for a teacher to label."""

import re
import tarfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from booknlp_lite.nn.passage import Passage
from booknlp_lite.readers import read_book
from booknlp_lite.stages.segment.chunks import segment
from training.corpora.gold import PASSAGE_TOKENS

_OPENING_TOKENS = 8000  # LitBank's dev and test excerpts lie within a book's first 5,000 words.
_PASSAGES_PER_BOOK = 64


def passages(data: Path) -> Iterator[Passage]:
    """Every copy of a book that we score on is left out, and so are PDNC's training novels.

    The rankers learn from what the student makes of those, which must be no better than on a new book.
    """
    scored = [*data.glob("pdnc/*/novel_text.txt"), *data.glob("published/sims2019/texts/*.txt")]
    seen = {phrase for path in scored for phrase in _phrases(read_book(path).document.text)}
    with TemporaryDirectory() as folder:
        with tarfile.open(data / "novels/eltec/eltec-eng-tei.tar.xz") as archive:
            archive.extractall(folder, filter="data")
        for path in [*sorted(data.glob("novels/gutenberg/*.txt")), *sorted(Path(folder).rglob("ENG*.xml"))]:
            document = read_book(path).document
            phrases = _phrases(document.text)
            if len(phrases & seen) > len(phrases) / 20:
                continue
            seen |= phrases
            segments = segment(document)
            cuts = (cut for cut in segments.cuts(PASSAGE_TOKENS) if cut[0] > _OPENING_TOKENS)
            for start, end in islice(cuts, _PASSAGES_PER_BOOK):
                if end - start <= PASSAGE_TOKENS:
                    yield segments.passage(start, end)


def _phrases(text: str) -> set[int]:
    """The words after each "which": enough to tell a copy of a book, whatever its punctuation."""
    found = re.findall(r"\bwhich((?:\W+\w+){6})", text.lower())
    return {hash(re.sub(r"\W+", " ", phrase)) for phrase in found}
