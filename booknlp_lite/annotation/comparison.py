"""Two annotations of one text, mark by mark. The key is taken to be right."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from booknlp_lite.annotation.chains import Span, recall_shares
from booknlp_lite.annotation.counterparts import answer_to, counterparts
from booknlp_lite.annotation.phrases import gender_shown
from booknlp_lite.annotation.record import (
    ADDRESSEES,
    COREFERENCE,
    ENTITIES,
    EVENTS,
    LAYERS,
    SPEAKERS,
    SYNTAX,
    Annotated,
    Mark,
    Mention,
    Quote,
    Word,
)

_CONTEXT_CHARS = 45


class Count(NamedTuple):
    """One mark's part in recall and precision. An accuracy adds to both."""

    layer: str
    metric: str
    start_char: int
    recalled: float = 0
    wanted: float = 0
    correct: float = 0
    found: float = 0
    type: str | None = None
    gender: str | None = None


class Mistake(NamedTuple):
    document: str
    layer: str
    error: str
    expected: str
    found: str
    context: str  # With the mark in [[ ]].
    place: str  # The key's file and line, if it has the mark.


class Comparison:
    """`counts` and `mistakes` for the key's layers."""

    def __init__(self, key: Annotated, response: Annotated) -> None:
        self.key, self._response = key, response
        self.counts: list[Count] = []
        self.mistakes: list[Mistake] = []
        self._gender_at, self._gender_of = _genders(key)
        steps = {
            ENTITIES: self._entities,
            COREFERENCE: self._coreference,
            EVENTS: self._events,
            SPEAKERS: self._speakers,
            ADDRESSEES: self._addressees,
            SYNTAX: self._syntax,
        }
        for layer in LAYERS:
            if layer in key.layers:
                steps[layer]()

    def _note(self, layer: str, error: str, mark: Mark, expected: str | None, found: str | None) -> None:
        text, (start, end) = self.key.text, mark.span
        inside = text[start:end] if end - start < 90 else f"{text[start : start + 40]}…{text[end - 40 : end]}"
        context = (
            f"{text[max(0, start - _CONTEXT_CHARS) : start]}[[{inside}]]{text[end : end + _CONTEXT_CHARS]}"
        )
        context = " ".join(context.split())
        self.mistakes.append(
            Mistake(self.key.name, layer, error, expected or "", found or "", context, mark.place)
        )

    def _judged(self, wanted: dict[Span, Mention]) -> list[Mention]:
        """The response's mentions, but for kinds that the key's annotators were not looking for."""
        key = self.key
        return [
            m for m in self._response.mentions if m.span in wanted or key.would_mark(key.wording(m), m.type)
        ]

    def _entities(self) -> None:
        wanted = {m.span: m for m in self.key.mentions if m.type}
        found = {m.span: m for m in self._judged(wanted) if m.type}
        for span, m in wanted.items():
            answer = found[span].type if span in found else None
            gender = self._gender_at.get(span)
            self.counts.append(Count(ENTITIES, "", span[0], answer == m.type, 1, type=m.type, gender=gender))
            if answer != m.type:
                self._note(ENTITIES, "wrong type" if answer else "missed", m, m.type, answer)
        for span, m in found.items():
            is_right = span in wanted and wanted[span].type == m.type
            self.counts.append(Count(ENTITIES, "", span[0], correct=is_right, found=1, type=m.type))
            if span not in wanted:
                self._note(ENTITIES, "spurious", m, None, m.type)

    def _events(self) -> None:
        wanted, found = ({e.start_char: e for e in side.events} for side in (self.key, self._response))
        for start, event in sorted((found | wanted).items()):
            is_wanted, is_found = start in wanted, start in found
            is_right = is_wanted and is_found
            self.counts.append(Count(EVENTS, "", start, is_right, is_wanted, is_right, is_found))
            if not is_right:
                self._note(EVENTS, "missed" if is_wanted else "spurious", event, None, None)

    def _coreference(self) -> None:
        wanted = {m.span: m for m in self.key.mentions if m.entity}
        answers = self._judged(wanted) if all(m.type for m in wanted.values()) else self._response.mentions
        found = {m.span: m for m in answers if m.entity}
        if 1 not in Counter(m.entity for m in wanted.values()).values():  # As in OntoNotes.
            size = Counter(m.entity for m in found.values())
            found = {span: m for span, m in found.items() if size[m.entity] > 1}
        key, response = ({span: m.entity for span, m in side.items()} for side in (wanted, found))
        for sides, names in (
            ((key, response), ("recalled", "wanted")),
            ((response, key), ("correct", "found")),
        ):
            for metric, span, *share in recall_shares(*sides):
                kind, gender = (wanted.get(span) or found[span]).type, self._gender_at.get(span)
                parts = dict(zip(names, share, strict=True))
                self.counts.append(Count(COREFERENCE, metric, span[0], **parts, type=kind, gender=gender))
        last_wanted: dict[str | None, Mention] = {}
        last_found: dict[str | None, Mention] = {}
        for span, m in wanted.items():
            if span in found:
                right, given = last_wanted.get(m.entity), last_found.get(response[span])
                if (given and given.entity) != (right and right.entity):
                    wordings = (self.key.wording(x) if x else "(no antecedent)" for x in (right, given))
                    self._note(COREFERENCE, "wrong link" if given else "missed link", m, *wordings)
                last_wanted[m.entity] = last_found[response[span]] = m

    def _speakers(self) -> None:
        self._attributions(SPEAKERS, "speaker", lambda quote: (quote.speaker,) if quote.speaker else ())

    def _addressees(self) -> None:
        self._attributions(ADDRESSEES, "addressee", lambda quote: quote.addressees)

    def _attributions(self, layer: str, role: str, people_of: Callable[[Quote], tuple[str, ...]]) -> None:
        """Right where the first whom the response names is any of the key's."""
        counterpart = counterparts(self.key, self._response)
        names = [_names(side) for side in (self.key, self._response)]
        for quote in filter(people_of, self.key.quotes):
            wanted, answer = people_of(quote), answer_to(quote, self._response)
            given = next(iter(people_of(answer)), None) if answer else None
            is_right = given is not None and given in map(counterpart.get, wanted)
            gender = self._gender_of.get(wanted[0]) if len(wanted) == 1 else None
            self.counts.append(Count(layer, "", quote.start_char, is_right, 1, is_right, 1, gender=gender))
            if not is_right:
                error = f"wrong {role}" if given else f"no {role}" if answer else "missed quote"
                expected = "; ".join(names[0].get(who, who) for who in wanted)
                self._note(layer, error, quote, expected, names[1].get(given))

    def _syntax(self) -> None:
        found = {word.span: word for word in self._response.words}
        for word in self.key.words:
            answer = found.get(word.span) or Word(start_char=0, end_char=0)
            wanted, given = _syntax_labels(word), _syntax_labels(answer)
            for metric, label in wanted.items():
                if label is not None:
                    is_right = label == given[metric]
                    self.counts.append(Count(SYNTAX, metric, word.start_char, is_right, 1, is_right, 1))
            if wanted["LAS"] not in (None, given["LAS"]):
                self._note(SYNTAX, "wrong arc", word, self._arc(word), self._arc(answer))
            if word.upos not in (None, answer.upos):
                self._note(SYNTAX, "wrong part of speech", word, word.upos, answer.upos)

    def _arc(self, word: Word) -> str:
        if word.head_char is None or word.head_char == word.start_char:
            return word.relation or ""
        words = self.key.words
        head = words[bisect_right(words, word.head_char, key=lambda w: w.start_char) - 1]
        return f"{word.relation} of {self.key.wording(head)}"


def _syntax_labels(word: Word) -> dict[str, Hashable]:
    """LAS leaves out subtypes of relations, as the CoNLL 2018 scorer does."""
    arc = (word.head_char, word.relation.partition(":")[0]) if word.relation else None
    return {"LAS": arc, "UAS": word.head_char, "UPOS": word.upos, "XPOS": word.xpos, "lemmas": word.lemma}


def _genders(document: Annotated) -> tuple[dict[Span, str], dict[Hashable, str]]:
    """Of each person's mentions, and of each entity: what most of the chain's pronouns and titles show."""
    people = {m: m.entity or m.span for m in document.mentions if m.type in ("PER", None)}
    votes: dict[Hashable, Counter[str]] = defaultdict(Counter)
    for mention, entity in people.items():
        if gender := gender_shown(document.wording(mention)):
            votes[entity][gender] += 1
    of_entity = {entity: counts.most_common(1)[0][0] for entity, counts in votes.items()}
    return {m.span: of_entity[entity] for m, entity in people.items() if entity in of_entity}, of_entity


def _names(document: Annotated) -> dict[str | None, str]:
    """Each entity's first name, else its first mention."""
    ranked = sorted((m for m in document.mentions if m.entity), key=lambda m: m.form != "PROP")
    return {m.entity: document.wording(m) for m in reversed(ranked)}
