"""A frozen encoder reads each corpus once. Its vectors are stored, and all later steps read those."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from booknlp_lite.book.text import Ints
from booknlp_lite.files.atomic import replacing
from booknlp_lite.nn.learning.examples import Pack, restored_vectors, stored_vectors, write_pack
from booknlp_lite.nn.loading import load_predictor
from booknlp_lite.nn.parallel import InParallel
from booknlp_lite.stages.stage import Chunk, ChunkStage, Layer
from booknlp_lite.stages.tagging.network import chunks_of
from training.corpora import pdnc


def encode_pack(model: Path, source: Path, target: Path) -> None:
    if not target.exists():
        encode = load_predictor(model, "cpu").encode
        write_pack(target, (replace(e, vectors=stored_vectors(encode(e.passage))) for e in Pack(source)))


def encode_novel(model: Path, folder: Path, target: Path) -> None:
    """In the chunks that the pipeline cuts, so that the vectors are the ones it would make."""
    if not target.exists():
        encode, segments = load_predictor(model, "cpu").encode, pdnc.novel(folder).segments
        chunks = [stored_vectors(encode(chunk.passage)) for chunk in chunks_of(segments)]
        with replacing(target) as draft, draft.open("wb") as file:
            np.save(file, np.concatenate(chunks))


@dataclass(frozen=True)
class StoredVectors(ChunkStage):
    """Stands in for the encoder, for one book."""

    provides = frozenset({Layer.ENCODING})
    vectors: Ints

    def run(self, chunks: Iterable[Chunk], in_parallel: InParallel) -> Iterator[Chunk]:
        for chunk in chunks:
            yield replace(chunk, vectors=restored_vectors(self.vectors[chunk.start_token : chunk.end_token]))
