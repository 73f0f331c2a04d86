"""What the reader in a book's page shows. Places are token ids, so no offset has to suit JavaScript."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from booknlp_lite.report.family import evidence_of
from booknlp_lite.report.sections import sections
from booknlp_lite.report.story import DOUBTFUL_BELOW, Scene, Story


def reader_data(story: Story, counted_as: Mapping[int, str]) -> dict[str, Any] | None:
    """`counted_as` has the gender of each who counts in the shares, narrators too. None without the text."""
    tokens, text = story.tables.tokens, story.text
    if text is None or tokens.empty:
        return None
    gaps = zip(tokens["end_char"].tolist(), [*tokens["start_char"].tolist()[1:], len(text)], strict=True)
    spaces = (" " if text[start:end].strip("_") else "" for start, end in gaps)
    words = [word + space for word, space in zip(tokens["word"].tolist(), spaces, strict=True)]
    paragraphs = _starts(tokens["paragraph_id"])
    cast, mentions, quotes = (
        story.annotations.characters,
        story.annotations.mentions,
        story.annotations.quotes,
    )
    ties, work = evidence_of(story)
    mentions = mentions[mentions["character_id"].notna() | mentions["type"].eq("PER")]
    listed = set(story.tables.characters["character_id"])
    people = [
        {
            "name": name,
            "counted_as": counted_as.get(who),
            "is_narrator": is_narrator,
            "is_listed": who in listed,
        }
        for who, name, is_narrator in cast[["character_id", "name", "is_narrator"]].itertuples(index=False)
    ]
    return {
        "words": words,
        "paragraphs": paragraphs,
        "sections": [
            section | {"chapter": int(tokens["chapter_id"].iat[section["start"]])}
            for section in sections(words, paragraphs, _starts(tokens["chapter_id"]))
        ],
        "doubtful_below": DOUBTFUL_BELOW,
        "cast": people,
        "places": dict(story.whereabouts[["entity_id", "name"]].astype(str).itertuples(index=False)),
        "corrected": {
            kind: rows["is_corrected"].eq(True).to_numpy().nonzero()[0].tolist()
            for kind, rows in (("mentions", mentions), ("quotes", quotes))
        },
        "layers": {
            "mentions": _layer(mentions, ["character_id"], "confidence"),
            "quotes": _layer(quotes, ["speaker_id"], "confidence", "n_words")
            | {"to": [ids.tolist() for ids in quotes["addressee_ids"]]},
            "events": _layer(story.events, ["agent_id", "patient_id"]),
            "attributes": _layer(
                story.attributes, ["character_id"], "confidence", "role", "lemma", "is_negated"
            ),
            "ties": _layer(ties, ["character_id", "other_id"], "confidence"),
            "occupations": _layer(work, ["character_id"], "confidence"),
            "whereabouts": _layer(story.whereabouts, ["character_id"], "confidence", "relation")
            | {"location": story.whereabouts["entity_id"].astype(str).tolist()},
            "conversations": _scenes(story.scenes),
            "exchanges": _scenes(story.exchanges) | {"n_replies": [e.n_replies for e in story.exchanges]},
        },
    }


def _starts(ids: pd.Series) -> list[int]:
    return np.flatnonzero(ids.diff() != 0).tolist()


def _scenes(scenes: list[Scene]) -> dict[str, list[Any]]:
    return {
        "start": [scene.start_token for scene in scenes],
        "end": [scene.end_token for scene in scenes],
        "who": [sorted(scene.present) for scene in scenes],
    }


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
