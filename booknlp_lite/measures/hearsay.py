"""Find where a character passes on what they have heard, by the rules of Sims and Bamman (2020)."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from booknlp_lite.measures.book_tables import BookTables
from booknlp_lite.measures.conversations import find_conversations

# The study's four topics of news: love, violence, the law, and life and death.
TOPICS = (
    "love", "marry", "hate",
    "hurt", "wound", "strike", "hit", "beat", "shoot", "kill", "murder", "slay",
    "capture", "arrest", "escape", "innocent", "guilty",
    "alive", "sick", "ill", "die", "dead",
)  # fmt: skip
# A reporting verb, and the words of which one must follow it, if any.
_REPORTING = {
    "say": (), "declare": (), "tell": ("me",), "claim": ("to", "that"),
    "suggest": ("that",), "mention": ("that",),
}  # fmt: skip
_SPEAKER_AND_HEARER = frozenset(
    {"i", "me", "myself", "we", "us", "ourselves", "you", "yourself", "yourselves", "thou", "thee", "ye"}
)
_NEGATIONS = frozenset({"not", "n't", "n’t", "never", "no"})


class Triple(NamedTuple):
    """A slot holds a `character_id`, the lemma of anything else, or None."""

    subject: int | str | None
    verb: str
    object: int | str | None
    is_negated: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Passing:
    """News goes from the source, through the propagator, to those told."""

    kind: str  # "implicit": they repeat what they were seen to hear. "explicit": they name their source.
    source_id: int
    propagator_id: int
    told_ids: tuple[int, ...]
    quote_id: int  # Where it is passed on.
    news: str
    heard_quote_id: int | None = None
    also_heard_ids: tuple[int, ...] = ()  # The propagator's fellow listeners, from whom a control is drawn.


def find_passings(book: BookTables) -> list[Passing]:
    """In reading order. `book` needs its parse."""
    talk = _Talk(book)
    return sorted([*talk.implicit(), *talk.explicit()], key=lambda passing: passing.quote_id)


class _Talk:
    def __init__(self, book: BookTables) -> None:
        tokens = book.tokens
        self.word = tokens["word"].str.lower().to_numpy(object)
        self.lemma = tokens["lemma"].str.lower().to_numpy(object)
        self.relation = tokens["relation"].to_numpy(object)
        self.head, self.sentence = tokens["head"].to_numpy(), tokens["sentence_id"].to_numpy()
        self.speakers = book.quotes["speaker_id"].fillna(-1).astype(int).tolist()
        self.present = [c.participants for c in find_conversations(book) for _ in c.quote_ids]
        self.names = dict(zip(book.characters["character_id"], book.characters["name"], strict=True))

        self.quote = np.full(len(tokens), -1)  # Only quotes with a speaker: news needs someone to tell it.
        for said in book.quotes.dropna(subset="speaker_id").itertuples():
            self.quote[said.start_token : said.end_token] = said.quote_id
        self.is_stated = (self.quote >= 0) & ~np.isin(self.sentence, self.sentence[self.word == "?"])
        self.topical = np.flatnonzero(tokens["lemma"].str.lower().isin(TOPICS) & self.is_stated).tolist()

        people = book.mentions.dropna(subset="character_id").astype({"character_id": int})
        self.headed_by = dict(zip(people["head_token"], people["character_id"], strict=True))
        # Of the mentions that end together the longest comes first: in "the aunt of Jane said", the aunt.
        self.mentions = people.drop_duplicates("end_token")

    def implicit(self) -> Iterator[Passing]:
        tellings: dict[Triple, dict[int, None]] = defaultdict(dict)
        for token in self.topical:
            if triple := self._triple(token):
                tellings[triple][int(self.quote[token])] = None
        for triple, quotes in tellings.items():
            first_met: dict[int, int] = {}  # The quote in which each character first said or heard it.
            done = set()
            for quote in quotes:
                teller = self.speakers[quote]
                heard = first_met.get(teller, quote)
                told = self.present[quote] - self.present[heard]
                if told and self.speakers[heard] != teller and teller not in done:
                    done.add(teller)
                    yield Passing(
                        kind="implicit",
                        source_id=self.speakers[heard],
                        propagator_id=teller,
                        told_ids=tuple(sorted(told)),
                        quote_id=quote,
                        news=self._wording(triple),
                        heard_quote_id=heard,
                        also_heard_ids=tuple(sorted(self.present[heard] - {teller, self.speakers[heard]})),
                    )
                for person in self.present[quote]:
                    first_met.setdefault(person, quote)

    def explicit(self) -> Iterator[Passing]:
        done = set()
        for mention in self.mentions[self.mentions["end_token"] < len(self.word)].itertuples():
            verb, source = mention.end_token, mention.character_id
            if self.lemma[verb] not in _REPORTING or not self.is_stated[verb]:
                continue
            quote, sequels = int(self.quote[verb]), _REPORTING[self.lemma[verb]]
            phrase = self.word[verb : verb + (2 if sequels else 1)]
            teller = self.speakers[quote]
            told = self.present[quote] - {teller, source}
            if (
                (not sequels or phrase[-1] in sequels)
                and self.quote[mention.start_token] == quote
                and self.word[mention.head_token] not in _SPEAKER_AND_HEARER
                and source != teller
                and told
                and (quote, source) not in done
            ):
                done.add((quote, source))
                yield Passing(
                    kind="explicit",
                    source_id=source,
                    propagator_id=teller,
                    told_ids=tuple(sorted(told)),
                    quote_id=quote,
                    news=" ".join([self.names[source], *phrase]),
                )

    def _dependents(self, token: int) -> list[int]:
        start, end = self.sentence.searchsorted([self.sentence[token], self.sentence[token] + 1])
        return [d for d in (start + np.flatnonzero(self.head[start:end] == token)).tolist() if d != token]

    def _triple(self, token: int) -> Triple | None:
        dependents = self._dependents(token)
        by_relation = {self.relation[d]: d for d in reversed(dependents)}
        if "nsubj:pass" in by_relation:
            agents = (d for d in dependents if self._is_by_phrase(d))
            slots = [next(agents, None), by_relation["nsubj:pass"]]
        else:
            slots = [by_relation.get("nsubj"), by_relation.get("obj")]
        if any(slot is not None and self.word[slot] in _SPEAKER_AND_HEARER for slot in slots):
            return None
        subject, thing = (None if s is None else self.headed_by.get(s, self.lemma[s]) for s in slots)
        if subject == thing or not any(slot in self.headed_by for slot in slots):
            return None
        return Triple(subject, self.lemma[token], thing, any(self.word[d] in _NEGATIONS for d in dependents))

    def _is_by_phrase(self, token: int) -> bool:
        return self.relation[token].startswith("obl") and "by" in self.word[self._dependents(token)]

    def _wording(self, triple: Triple) -> str:
        subject, thing = (self.names.get(slot, slot) for slot in (triple.subject, triple.object))
        return " ".join(filter(None, [subject or "someone", "not" * triple.is_negated, triple.verb, thing]))
