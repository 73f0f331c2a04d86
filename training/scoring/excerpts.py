"""LitBank: mentions, events, coreference, and how far their errors move women's share of attention."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from scorch.scores import conll2012

from booknlp_lite.nn.learning.scoring import Tally
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.stages.describe.roles import role_triples
from training.corpora import litbank
from training.corpora.gold import Split
from training.scoring.annotating import tables_of

Chains = list[set[tuple[str, int, int]]]


def score_litbank(pipeline: Pipeline, data: Path, split: Split) -> dict[str, float]:
    tally = Tally()
    chains: dict[str, Chains] = defaultdict(list)
    attention: Counter[tuple[str, str]] = Counter()
    for excerpt in litbank.excerpts(data, split):
        name = excerpt.document.book_id
        own = tables_of(pipeline, excerpt.document, excerpt.segments)
        given = tables_of(pipeline, excerpt.document, excerpt.segments, excerpt.mentions)
        _score_mentions(tally, excerpt, own["mentions"])
        tally.f1(
            "events", {(t,) for t in own["events"].token_id}, {(t,) for t in np.flatnonzero(excerpt.events)}
        )
        chains["gold"] += chains_of(name, zip(*excerpt.mentions.T[:2], excerpt.chains, strict=True))
        for setting, tables in (("own", own), ("given", given)):
            rows = tables["mentions"][["start_token", "end_token", "entity_id"]]
            chains[setting] += chains_of(name, rows.itertuples(index=False))
        for c in own["characters"].itertuples():
            attention["own", c.gender] += c.n_agent + c.n_patient + c.n_poss + c.n_mod
        attention.update(("gold", gender) for gender in _gold_attention(pipeline, excerpt))
    figures = tally.percentages()
    share = {
        s: 100 * attention[s, "she"] / (attention[s, "she"] + attention[s, "he"]) for s in ("own", "gold")
    }
    return figures | {
        "gap in recall": abs(figures["recall of women"] - figures["recall of men"]),
        "coreference, gold mentions": 100 * conll2012(chains["gold"], chains["given"]),
        "coreference, own mentions": 100 * conll2012(chains["gold"], chains["own"]),
        "women's share, ours": share["own"],
        "women's share, gold chains": share["gold"],
    }


def _score_mentions(tally: Tally, excerpt: litbank.Excerpt, rows: pd.DataFrame) -> None:
    found = dict(zip(zip(rows.start_token, rows.end_token, rows.type, strict=True), rows.form, strict=True))
    spans = [(start, end, litbank.ENTITY_TYPES[kind]) for start, end, kind in excerpt.mentions.tolist()]
    wanted = dict(zip(spans, excerpt.forms, strict=True))
    tally.f1("mentions", set(found), set(wanted))
    phrases = [{span for span, form in forms.items() if form != "PRON"} for forms in (found, wanted)]
    tally.f1("mentions without pronouns", *phrases)
    genders = excerpt.genders()
    for label, gender in (("women", "she"), ("men", "he")):
        theirs = (
            span for span, chain in zip(spans, excerpt.chains, strict=True) if genders.get(chain) == gender
        )
        tally.accuracy(f"recall of {label}", (span in found for span in theirs))


def chains_of(name: str, mentions: Iterable[tuple[int, int, int]]) -> Chains:
    chains = defaultdict(set)
    for start, end, entity in mentions:
        chains[entity].add((name, int(start), int(end)))
    return list(chains.values())


def _gold_attention(pipeline: Pipeline, excerpt: litbank.Excerpt) -> list[str]:
    """A gender for each characterizing word, by gold chains. LitBank has no parse, so it is ours."""
    discourse = pipeline.read(excerpt.document, segments=excerpt.segments).discourse
    genders = excerpt.genders()
    heads = discourse.syntax.heads_of(excerpt.mentions[:, 0], excerpt.mentions[:, 1]).tolist()
    gender_at = {
        h: genders[c] for h, c in zip(heads, excerpt.chains, strict=True) if genders.get(c) in ("she", "he")
    }
    is_wanted = np.isin(np.arange(len(discourse.tokens)), list(gender_at))
    return [
        gender_at[bearer]
        for bearer in role_triples(discourse.tokens, discourse.syntax, is_wanted)[:, 0].tolist()
    ]
