"""What the reader in a book's page shows. Places are token ids, so no offset has to suit JavaScript."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from booknlp_lite.figures import label
from booknlp_lite.report.story import DOUBTFUL_BELOW, Story

_SECTION_TOKENS = 12_000  # A longer chapter, or a book without headings, is shown in parts.
_HEADING_TOKENS = 20


def reader_data(story: Story, counted_as: Mapping[int, str]) -> dict[str, Any] | None:
    """`counted_as` is the gender of each character who counts towards attention. None without the text."""
    tokens, text = story.tables.tokens, story.text
    if text is None or tokens.empty:
        return None
    gaps = zip(tokens["end_char"].tolist(), [*tokens["start_char"].tolist()[1:], len(text)], strict=True)
    spaces = (" " if text[start:end].strip("_") else "" for start, end in gaps)
    words = [word + space for word, space in zip(tokens["word"].tolist(), spaces, strict=True)]
    paragraphs = _starts(tokens["paragraph_id"])
    cast, mentions, quotes = story.tables.characters, story.tables.mentions, story.tables.quotes
    # A word is as surely someone's as the mention through which it is theirs.
    attributes = story.attributes.merge(mentions[["mention_id", "confidence"]], "left", "mention_id")
    return {
        "words": words,
        "paragraphs": paragraphs,
        "sections": _sections(words, paragraphs, _starts(tokens["chapter_id"])),
        "doubtful_below": DOUBTFUL_BELOW,
        "cast": [{"name": name, "counted_as": counted_as.get(i)} for i, name in enumerate(cast["name"])],
        "layers": {
            "mentions": _layer(mentions.dropna(subset="character_id"), ["character_id"], "confidence"),
            "quotes": _layer(quotes, ["speaker_id"], "confidence", "n_words"),
            "events": _layer(story.events, ["agent_id", "patient_id"]),
            "attributes": _layer(attributes, ["character_id"], "confidence", "role", "lemma", "is_negated"),
            "conversations": {
                "start": [scene.start_token for scene in story.scenes],
                "end": [scene.end_token for scene in story.scenes],
                "who": [sorted(scene.present) for scene in story.scenes],
            },
        },
    }


def _starts(ids: pd.Series) -> list[int]:
    return np.flatnonzero(ids.diff() != 0).tolist()


def _sections(words: list[str], paragraphs: list[int], chapters: list[int]) -> list[dict[str, Any]]:
    """Each is named by its chapter's first paragraph, which is the heading where there is one."""
    sections: list[dict[str, Any]] = []
    chapter_starts, heading, part = set(chapters), "", 1
    for start, end in pairwise([*paragraphs, len(words)]):
        if start in chapter_starts:
            heading, part = label("".join(words[start : min(end, start + _HEADING_TOKENS)]), 48), 1
            sections.append({"start": start, "title": heading})
        elif start - sections[-1]["start"] >= _SECTION_TOKENS:
            part += 1
            sections.append({"start": start, "title": f"{heading} (part {part})"})
        sections[-1]["end"] = end
    return sections


def _layer(rows: pd.DataFrame, who: list[str], *others: str) -> dict[str, list[Any]]:
    is_word = "token_id" in rows
    people = rows[who].fillna(-1).astype(int).to_numpy().tolist()
    layer = {
        "start": (rows["token_id"] if is_word else rows["start_token"]).tolist(),
        "end": (rows["token_id"] + 1 if is_word else rows["end_token"]).tolist(),
        "who": [[person for person in dict.fromkeys(row) if person >= 0] for row in people],
        **{name: rows[name].tolist() for name in others},
    }
    if "confidence" in layer:
        # Rounded down, so that nothing doubtful is rounded into being sure.
        layer["confidence"] = [None if pd.isna(p) else int(p * 100 + 1e-4) / 100 for p in layer["confidence"]]
    return layer
