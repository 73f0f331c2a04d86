import copy

import pandas as pd

from booknlp_lite.book.document import Document
from booknlp_lite.book.text import Ints
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.stages.network import GivenMentions, Link
from booknlp_lite.stages.segment.chunks import Segments


def tables_of(
    pipeline: Pipeline, document: Document, segments: Segments | None = None, mentions: Ints | None = None
) -> dict[str, pd.DataFrame]:
    """From raw text, or from gold tokens, or from gold tokens and mentions."""
    if mentions is not None:
        pipeline = copy.copy(pipeline)
        at = next(i for i, stage in enumerate(pipeline.stages) if isinstance(stage, Link))
        pipeline.stages = [*pipeline.stages[:at], GivenMentions(mentions), *pipeline.stages[at:]]
    return {name: rows.to_pandas() for name, rows in pipeline.tables(document, segments=segments).items()}
