"""Treebanks and SemCor, from gold tokens and sentences."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from booknlp_lite.nn.config import Labels
from booknlp_lite.nn.decode import spans_of
from booknlp_lite.nn.learning.scoring import Tally
from booknlp_lite.pipeline import Pipeline
from booknlp_lite.stages.describe.roles import role_triples
from booknlp_lite.stages.state.syntax import Syntax
from training.corpora import semcor, ud
from training.corpora.gold import Split
from training.scoring.annotating import tables_of


def score_treebanks(pipeline: Pipeline, data: Path, split: Split) -> dict[str, float]:
    """LAS counts punctuation and leaves out subtypes of relations, as the CoNLL 2018 scorer does."""
    banks = {"EWT": ud.ewt(data, split), "GUM fiction": ud.gum_fiction(data, split)}
    banks |= {"LinES": ud.lines(data)} if split == "test" else {}
    tally = Tally()
    for name, sentences in banks.items():
        bank = ud.treebank(name, sentences)
        tables = tables_of(pipeline, bank.document, bank.segments)
        ours, gold = tables["tokens"], pd.DataFrame(bank.words)
        kinds = [rows.relation.str.split(":").str[0] for rows in (ours, gold)]
        tally.accuracy(f"{name} UPOS", ours.upos == gold.upos)
        tally.accuracy(f"{name} LAS", (ours["head"] == gold["head"]) & (kinds[0] == kinds[1]))
        if name == "EWT":
            tally.accuracy("EWT Penn POS", ours.xpos == gold.xpos)
            tally.accuracy("EWT lemmas", ours.lemma == gold.lemma)
            continue
        # The same people in both parses, so that only the parse is scored. LinES has no Penn tags.
        people = tables["mentions"].query("type == 'PER'")
        spans = people.start_token.to_numpy(), people.end_token.to_numpy()
        triples = []
        for rows in (ours, gold.assign(xpos=ours.xpos) if name == "LinES" else gold):
            syntax = _syntax(rows, pipeline.predictor.config.labels)
            mention_at = dict(zip(syntax.heads_of(*spans).tolist(), people.mention_id, strict=True))
            found = role_triples(bank.segments.tokens, syntax, np.isin(rows.index, list(mention_at)))
            triples.append({(mention_at[bearer], role, word) for bearer, role, word in found.tolist()})
        tally.f1(f"{name} roles", *triples)
    return tally.percentages()


def _syntax(rows: pd.DataFrame, labels: Labels) -> Syntax:
    coded = {layer: pd.factorize(rows[layer]) for layer in ("upos", "xpos", "relation")}
    return Syntax(
        labels=replace(labels, **{layer: list(names) for layer, (_, names) in coded.items()}),
        head=rows["head"].to_numpy(),
        **{layer: codes for layer, (codes, _) in coded.items()},
    )


def score_semcor(pipeline: Pipeline, data: Path, split: Split) -> dict[str, float]:
    tally = Tally()
    begins = {label: 1 + 2 * i for i, label in enumerate(semcor.supersenses(data))}
    for text in semcor.texts(data, split):
        rows = tables_of(pipeline, text.document, text.segments)["tokens"]
        tags = (rows.supersense.map(begins).fillna(0) + rows.continues_supersense).to_numpy(int)
        tally.f1("supersenses", *(set(map(tuple, spans_of(t).tolist())) for t in (tags, text.tags)))
    return tally.percentages()


def score_lemmas(pipeline: Pipeline, data: Path, split: Split) -> dict[str, float]:
    """Nouns and verbs of fiction, by our own tags. Irregular forms leave out "be", "have" and "do"."""
    tally = Tally()
    for name, words in _lemmas_in_fiction(pipeline, data, split):
        form, gold = words.word.str.lower(), words.gold.str.lower()
        is_right = words.lemma.str.lower() == gold
        is_irregular = ~np.vectorize(_is_regular)(form, gold) & ~gold.isin(["be", "have", "do"])
        kinds = {
            "verbs": words.gold_upos == "VERB",
            "nouns": words.gold_upos == "NOUN",
            "irregular forms": is_irregular,
        }
        for corpus, (kind, is_of_kind) in product((name, "all"), kinds.items()):
            tally.accuracy(f"{corpus} {kind}", is_right[is_of_kind])
        is_tagged_alike = words.upos.replace("AUX", "VERB") == words.gold_upos
        # SemCor files "years" and "stairs" under WordNet's plural entries, and "week-end" under "weekend".
        # To the treebanks, though not to SemCor, "people" is the plural of "person".
        is_convention = ((gold == form) & words.xpos.eq("NNS")) | form.eq("people")
        is_convention |= words.lemma.str.lower().str.replace("-", "") == gold.str.replace("-", "")
        causes = {
            "another part of speech": ~is_tagged_alike,
            "a convention": is_tagged_alike & is_convention,
            "the rest": is_tagged_alike & ~is_convention,
        }
        for kind, is_of_kind in kinds.items():
            for cause, is_cause in causes.items():
                tally.accuracy(f"{kind} wrong by {cause}", (is_cause & ~is_right)[is_of_kind])
    return dict(sorted(tally.percentages().items()))


def _lemmas_in_fiction(pipeline: Pipeline, data: Path, split: Split) -> Iterator[tuple[str, pd.DataFrame]]:
    """Our rows of `tokens` for the corpora's nouns and verbs, with their `gold_upos` and `gold` lemma."""
    banks = {"GUM": ud.gum_fiction(data, split)}
    banks |= {"LinES": ud.lines_fiction(data)} if split == "test" else {}
    texts = []
    for name, sentences in banks.items():
        bank = ud.treebank(name, sentences)
        lemmas = {i: (w.upos, w.lemma) for i, w in enumerate(bank.words) if w.upos in ("NOUN", "VERB")}
        texts.append((name, bank.document, bank.segments, lemmas))
    texts += [("SemCor", t.document, t.segments, t.lemmas) for t in semcor.texts(data, split) if t.is_fiction]
    for name, document, segments, lemmas in texts:
        gold = pd.DataFrame.from_dict(lemmas, orient="index", columns=["gold_upos", "gold"])
        yield name, gold.join(tables_of(pipeline, document, segments)["tokens"])


def _is_regular(form: str, lemma: str) -> bool:
    stems = (lemma, lemma.removesuffix("e"), lemma + lemma[-1], re.sub("y$", "i", lemma))
    return form == lemma or form in {stem + ending for stem in stems for ending in ("s", "es", "ed", "ing")}
