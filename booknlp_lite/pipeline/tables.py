"""The tables of a book, but for `tokens`, from what the book stages found."""

from typing import Any

import numpy as np
import pyarrow as pa

from booknlp_lite.book.document import Document
from booknlp_lite.book.findings import with_findings
from booknlp_lite.book.place_words import RELATIONS
from booknlp_lite.book.schema import ROLES, TABLES
from booknlp_lite.book.text import Floats, Ints, covering
from booknlp_lite.book.warnings import with_warnings
from booknlp_lite.nn.nodes import FORMS
from booknlp_lite.pipeline.lives import occupation_columns, relation_columns
from booknlp_lite.pipeline.outline import Outline
from booknlp_lite.pipeline.places import places
from booknlp_lite.pipeline.speeches import Speeches
from booknlp_lite.stages.describe.roles import AGENT, PATIENT, is_negated
from booknlp_lite.stages.resolve.evidence import Occurrences
from booknlp_lite.stages.state.analysis import Analysis

Columns = dict[str, Any]
EVENT_THRESHOLD = 0.5


def book_tables(document: Document, book: Analysis, lemmas: pa.DictionaryArray) -> dict[str, pa.Table]:
    builder, outline = _Builder(document, book, lemmas), Outline(document.text, book)
    columns = {
        "characters": builder.characters() | occupation_columns(book),
        "attributes": builder.attributes(),
        "mentions": builder.mentions(),
        "quotes": builder.quotes(),
        "events": builder.events(),
        "relations": relation_columns(book),
        "sections": outline.sections(),
        "places": places(book),
        "whereabouts": builder.whereabouts(),
    }
    tables = {name: TABLES[name].rows(document.book_id, own) for name, own in columns.items()}
    tables["mentions"] = with_warnings(tables["mentions"], book.unapplied)
    about = {"point_of_view": outline.point_of_view(), "cast_doubt": outline.cast_doubt()}
    return tables | {"characters": with_findings(tables["characters"], about)}


class _Builder:
    def __init__(self, document: Document, book: Analysis, lemmas: pa.DictionaryArray) -> None:
        self._text, self._book, self._lemmas = document.text, book, lemmas
        self._discourse = discourse = book.discourse
        self._graph, self._tokens, self._who = discourse.graph, discourse.tokens, book.who.best
        self._mentions = np.flatnonzero(self._graph.kind >= 0)
        self._mention_id = np.full(len(self._graph) + 1, -1)
        self._mention_id[self._mentions] = np.arange(len(self._mentions))
        self._speeches = Speeches.of(book)
        self._n_words = np.diff(self._tokens.words_before[self._speeches.spans])[:, 0]
        self._events = np.flatnonzero(book.event >= EVENT_THRESHOLD)

    def characters(self) -> Columns:
        cast, roles, speakers = self._book.cast, self._book.roles, self._speeches.speaker

        def count(characters: Ints, weights: Ints | None = None) -> Ints:
            return np.bincount(characters + 1, weights, len(cast) + 1)[1:].astype(int)

        agent, patient = self._of_events(AGENT), self._of_events(PATIENT)
        return {
            "character_id": np.arange(len(cast)),
            **{
                key: [getattr(c, key) for c in cast]
                for key in ("name", "aliases", "gender", "is_narrator", "is_named", "is_alluded")
            },
            "is_corrected": [c.is_given for c in cast],
            "n_mentions": count(self._who[self._mentions]),
            **{f"n_{role}": count(self._who[roles.node[roles.role == i]]) for i, role in enumerate(ROLES)},
            "n_quotes": count(speakers),
            "n_spoken_words": count(speakers, self._n_words),
            "n_events": count(agent) + count(patient[patient != agent]),
        }

    def attributes(self) -> Columns:
        token, role, node = self._book.roles
        return self._words(token) | {
            "character_id": self._who[node],
            "role": pa.array(ROLES).take(role),
            "mention_id": self._mention_id[node],
            "is_negated": is_negated(self._tokens, self._discourse.syntax)[token],
        }

    def mentions(self) -> Columns:
        nodes = self._mentions
        return self._spans(
            self._discourse.spans[nodes], self._who[nodes], self._book.who.confidence[nodes]
        ) | {
            "mention_id": np.arange(len(nodes)),
            "head_token": self._discourse.head_token[nodes],
            "type": pa.array(self._discourse.syntax.labels.entity).take(self._graph.kind[nodes]),
            "form": pa.array(FORMS).take(self._graph.form[nodes]),
            "entity_id": self._book.entity[nodes],
            "character_id": _or_null(self._who[nodes]),
            "is_corrected": self._book.pins.is_corrected(nodes),
            "quote_id": _or_null(covering(self._speeches.spans, self._graph.start_token[nodes])),
        }

    def quotes(self) -> Columns:
        discourse, speeches, nodes = self._discourse, self._speeches, self._speeches.node
        narrated = self._mentions[discourse.quote[self._mentions] < 0]
        speaker, tag = speeches.speaker, discourse.tag[nodes]
        nearest = Occurrences(narrated, self._who[narrated]).last_node(nodes, speaker)
        mention = np.where((tag >= 0) & (speaker >= 0) & (self._who[tag] == speaker), tag, nearest)
        return self._spans(speeches.spans, speaker, speeches.confidence) | {
            "quote_id": np.arange(len(nodes)),
            "n_words": self._n_words,
            "speaker_id": _or_null(speaker),
            "is_corrected": speeches.is_corrected,
            "speaker_mention_id": _or_null(self._mention_id[mention]),
            "addressee_ids": [
                [c for c in row if c >= 0] for row in self._book.addressees.character[nodes].tolist()
            ],
        }

    def events(self) -> Columns:
        position = self._events / max(1, len(self._tokens))
        return self._words(self._events) | {
            "agent_id": _or_null(self._of_events(AGENT)),
            "patient_id": _or_null(self._of_events(PATIENT)),
            "position": position.astype(np.float32),
            "confidence": self._book.event[self._events],
        }

    def whereabouts(self) -> Columns:
        person, place, relation, confidence = self._book.whereabouts
        token = self._discourse.head_token[place]
        return {
            "character_id": self._who[person],
            "entity_id": self._book.entity[place],
            "relation": pa.array(RELATIONS).take(relation),
            "token_id": token,
            "mention_id": self._mention_id[place],
            "confidence": confidence.astype(np.float32),
            "quote_id": _or_null(covering(self._speeches.spans, token)),
        }

    def _of_events(self, role: int) -> Ints:
        """For each event, the first character who has this role in it, or -1."""
        roles, first = self._book.roles, np.full(len(self._tokens), -1)
        first[roles.token[roles.role == role][::-1]] = self._who[roles.node[roles.role == role]][::-1]
        return first[self._events]

    def _words(self, tokens: Ints) -> Columns:
        return {
            "token_id": tokens,
            "word": pa.array(self._tokens.spellings, pa.string()).take(self._tokens.spelling_id[tokens]),
            "lemma": self._lemmas.take(tokens),
            "quote_id": _or_null(covering(self._speeches.spans, tokens)),
        }

    def _spans(self, spans: Ints, who: Ints, confidence: Floats) -> Columns:
        start, end = spans.T
        start_char, end_char = self._tokens.start_char[start], self._tokens.end_char[end - 1]
        return {
            "start_char": start_char,
            "end_char": end_char,
            "start_token": start,
            "end_token": end,
            "text": [self._text[a:b] for a, b in zip(start_char.tolist(), end_char.tolist(), strict=True)],
            "confidence": _or_null(np.where(who >= 0, confidence, -1)),
        }


def _or_null(values: Ints | Floats) -> pa.Array:
    return pa.array(values, mask=values < 0)
