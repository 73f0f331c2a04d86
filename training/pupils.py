"""The books that the rankers learn from. Each is read once, and its reading is kept."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path

from booknlp_lite.book.document import Document
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.stages.segment.chunks import Segments
from booknlp_lite.stages.state.analysis import Analysis
from training.books import LitBankTruth, NodeLabels, NovelTruth, PdncTruth, Truth
from training.corpora import labelled, litbank, pdnc
from training.corpora.given_names import unfamiliar_names
from training.lessons import LabelledBook
from training.readings import load_reading, save_reading
from training.scoring.names import renamed

_PAGE_TOKENS, _PAGES_EACH = 150, 4
_NOVEL_WEIGHT = 2.0  # Against PDNC and LitBank, which `fast` has learned.
_LARGEST_BYTES = 1_200_000  # A longer novel has no more labels, and takes longer.


def is_kept_from_fast(place: int) -> bool:
    """Of the labelled training novels. The rankers must see the linker err, as it will on a new book."""
    return place % 5 == 0


@dataclass
class Pupil:
    """A training book, as far as the stages fitted so far have taken it."""

    book: Analysis
    truth: Truth
    weight: float = 1.0
    labels: NodeLabels | None = None  # Once the first stage has settled what the nodes are.

    @property
    def labelled(self) -> LabelledBook:
        self.labels = self.labels or self.truth.of_nodes(self.book)
        return LabelledBook(self.book, self.labels)


def pupils_of(data: Path, folder: Path, fast: Path) -> Iterator[Pupil]:
    """A novel's labelled passages are only those that `fast` has not learned."""
    pipeline = cache(Pipeline)

    def reading(book_id: str, document: Callable[[], Document], segments: Segments | None = None) -> Analysis:
        if not (path := folder / f"{book_id}.npz").exists():
            save_reading(path, read := document(), pipeline(fast).read(read, segments=segments))
        return load_reading(path).book

    for place, cast in enumerate(labelled.casts(data, "train")):
        book_id, is_unseen = cast["book_id"], is_kept_from_fast(place)
        if not is_unseen and labelled.path_of(data, cast).stat().st_size > _LARGEST_BYTES:
            continue
        book = reading(book_id, partial(labelled.document_of, data, cast))
        passages = labelled.own_passages(book_id) + labelled.passages(data, "train", book_id) * is_unseen
        yield Pupil(book, NovelTruth(labelled.novel(cast, passages, book.discourse.segments)), _NOVEL_WEIGHT)
    for novel_folder in pdnc.folders(data, "train"):
        book = reading(novel_folder.name, partial(pdnc.document_of, novel_folder))
        yield Pupil(book, PdncTruth(pdnc.novel(novel_folder, book.discourse.segments)))
    women, men = unfamiliar_names(data)
    for whole in litbank.excerpts(data, "train"):
        # Users give single pages too, where nobody has been named often, and books with unusual names.
        pages = (whole.part(*cut) for cut in whole.segments.cuts(_PAGE_TOKENS))
        document, segments = renamed(whole, 0, women + men)
        versions = [whole, *islice((page for page in pages if len(page.quotes)), _PAGES_EACH)]
        for i, excerpt in [*enumerate(versions), (-1, replace(whole, document=document, segments=segments))]:
            name = f"litbank/{whole.document.book_id}-{i}"
            book = reading(name, partial(replace, excerpt.document), excerpt.segments)
            yield Pupil(book, LitBankTruth(excerpt))
