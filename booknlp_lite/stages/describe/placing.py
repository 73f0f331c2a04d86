"""The evidence for how a person stands to a place that is mentioned beside them."""

import numpy as np

from booknlp_lite.book import place_words as lists
from booknlp_lite.book.english import DOUBLE_MARKS, SPEECH_VERBS, word_set
from booknlp_lite.book.place_words import PLACE_TYPES, RELATIONS
from booknlp_lite.book.text import Bools, Ints
from booknlp_lite.stages.describe.clauses import Clauses
from booknlp_lite.stages.describe.place_chains import types_of
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.graph import REACH, probability_of
from booknlp_lite.stages.state.ranker import Features, Questions, prefixed

_PLACES = {
    "here": word_set("here"),
    "there": word_set("there thither where"),
    "home": word_set("home"),
    "it": word_set("it its"),
    "world": lists.WORLDS,
    "room": lists.ROOMS,
    "dwelling": lists.DWELLINGS,
    "way": lists.WAYS,
    "water": lists.WATERS,
    "settlement": lists.SETTLEMENTS | {"country"},
    "place": word_set("place places spot"),
}
_PEOPLE = {
    "i": word_set("i me my we us our"),
    "you": word_set("you your thee thou thy"),
    "he": word_set("he him his she her they them their"),
}
_AROUND = 25  # Tokens on each side, in which events show that a scene is being told.


def placing_questions(book: Analysis, clauses: Clauses, people: Ints, places: Ints) -> Questions:
    """`people` and `places` are (n, 2) token ranges, a pair to a row."""
    discourse, syntax = book.discourse, book.discourse.syntax
    head, has = syntax.head, clauses.has
    person, place = syntax.heads_of(*people.T), syntax.heads_of(*places.T)
    phrase = outer_phrase(clauses, place)
    verb, their_verb = clauses.verb_of(phrase), clauses.verb_of(person)
    preposition = clauses.kinds(clauses.child(has("case"))[phrase], lists.PREPOSITIONS)
    action = clauses.kinds(verb, lists.VERBS, of_verbs=True)
    action["be"] |= clauses.has_copula[verb]
    of_place = clauses.kinds(place, _PLACES)
    is_object = has("obj")[phrase] | (has("advmod", "obl")[phrase] & ~syntax.has_child(has("case"))[phrase])
    first = np.where(has("conj")[person], head[person], person)  # Of "Ann and Tom".
    tie = {
        "subject": clauses.subject[verb] == first,
        "as_subject": _is_one(book, person, clauses.subject[verb]),
        "object": (head[first] == verb) & has("obj", "iobj")[first],
        "oblique": (head[first] == verb) & has("obl", "obl:agent")[first],
        "modified": (head[phrase] == person) | ((people[:, 0] <= place) & (place < people[:, 1])),
        "owner": (head[person] == place) & has("nmod:poss")[person],
        "within": (places[:, 0] <= person) & (person < places[:, 1]),
        "same_clause": verb == their_verb,
        "next_clause": (head[verb] == their_verb) | (head[their_verb] == verb),
        "same_sentence": np.equal(*discourse.segments.sentence_id[[person, place]]),
    }
    is_with = tie["oblique"] & clauses.kinds(clauses.child(has("case"))[first], {"so": {"with"}})["so"]
    # "She liked the doctor from London" says nothing of where she is.
    is_of_another = has("nmod", "compound", "nmod:poss")[phrase]
    is_of_another &= ~clauses.kinds(head[phrase], {"so": lists.JOURNEYS})["so"]
    takes_part = (tie["subject"] | tie["as_subject"] | tie["object"] | is_with) & ~is_of_another | tie[
        "modified"
    ]
    doubts = clauses.doubts(verb)
    marks = np.cumsum(discourse.tokens.among(DOUBLE_MARKS), dtype=np.int32)
    events = np.append(0, np.cumsum(book.event, dtype=float))
    kind = np.full(len(head), -1, np.int8)
    kind[discourse.head_token] = discourse.graph.kind
    features: Features = {
        **prefixed("tie", tie | {"takes_part": takes_part}),
        **prefixed("preposition", preposition),
        **prefixed("verb", action),
        **prefixed("place", of_place),
        **prefixed("person", clauses.kinds(person, _PEOPLE)),
        **prefixed("doubt", doubts),
        "doubted": np.any(list(doubts.values()), 0),
        **{f"place.{name}": np.isin(kind[place], types_of(book, name)) for name in PLACE_TYPES},
        "place.named": syntax.has_upos("PROPN")[place],
        "place.plural": syntax.has_xpos("NNS")[place],
        "place.indefinite": clauses.kinds(places[:, 0], {"so": word_set("a an any some no every")})["so"],
        "place.this": clauses.kinds(places[:, 0], {"so": word_set("this these our")})["so"],
        "place.object": is_object,
        "place.subject": has("nsubj", "nsubj:pass")[phrase],
        "place.modifier": is_of_another,
        "place.edge": (phrase != place) & clauses.kinds(phrase, {"so": lists.EDGES})["so"],
        "person.named": syntax.has_upos("PROPN")[person],
        "person.subject": has("nsubj", "nsubj:pass")[first],
        "person.possessor": has("nmod:poss")[person],
        "person.speaks": clauses.kinds(their_verb, {"so": SPEECH_VERBS})["so"],
        "person.first": person < place,
        "person.event": book.event[their_verb],
        "verb.event": book.event[verb],
        "verb.past": syntax.has_xpos("VBD")[verb],
        "verb.ongoing": syntax.has_xpos("VBG")[verb],
        "events_around": (events[(place + _AROUND).clip(max=len(head))] - events[(place - _AROUND).clip(0)])
        / 3,
        "marks_between": marks[person] != marks[place],
        "gap": np.log1p(np.maximum(places[:, 0] - people[:, 1], people[:, 0] - places[:, 1]).clip(0, 10)),
    }
    cues = _cues(preposition, action, is_object, features["place.edge"], of_place["way"])
    cued = np.column_stack([cues[name] for name in RELATIONS])
    features |= {"cue.any": cued.any(1), "cue.for_them": cued.any(1) & takes_part}
    features |= {f"cue.{name}": is_so for name, is_so in cues.items()}
    features |= {
        "cued": cued,
        "cued_for_them": cued & takes_part[:, None],
        "cued_as_fact": cued & (takes_part & ~features["doubted"])[:, None],
    }
    features |= {f"is.{name}": np.broadcast_to(np.array(RELATIONS) == name, cued.shape) for name in RELATIONS}
    return Questions(np.arange(len(place)), np.broadcast_to(np.arange(len(RELATIONS)), cued.shape), features)


def outer_phrase(clauses: Clauses, place: Ints) -> Ints:
    """The head of what the preposition governs: "door" in "to the door of the inn"."""
    head = clauses.syntax.head
    is_listed = clauses.has("conj", "appos")[place] & ~clauses.syntax.has_child(clauses.has("case"))[place]
    place = np.where(is_listed & ~clauses.has_copula[place], head[place], place)
    is_part = clauses.kinds(head[place], {"so": lists.EDGES | lists.INSIDES})["so"]
    return np.where(is_part & clauses.has("nmod", "compound")[place], head[place], place)


def _is_one(book: Analysis, one: Ints, other: Ints) -> Bools:
    """Whether the linker takes the mentions with these heads for one person: "*she* went to *her* room"."""
    discourse = book.discourse
    node_at = np.full(len(discourse.tokens) + 1, -1, np.int32)
    node_at[discourse.head_token[discourse.is_person]] = np.flatnonzero(discourse.is_person)
    earlier, later = np.sort([node_at[one], node_at[other]], 0)
    is_scored = (earlier >= 0) & (earlier < later) & (later - earlier <= REACH)
    steps = discourse.graph.same[later[is_scored], (earlier - later)[is_scored]]
    is_scored[is_scored] = probability_of(steps) > 0.5
    return is_scored


def _cues(
    preposition: dict[str, Bools], verb: dict[str, Bools], is_object: Bools, is_edge: Bools, is_way: Bools
) -> dict[str, Bools]:
    """What the preposition and verb would say of whoever does the verb."""

    def after(*names: str) -> Bools:
        return np.any([preposition[name] for name in names], 0)

    def does(*names: str) -> Bools:
        return np.any([verb[name] for name in names], 0)

    moves = does("go", "come", "return", "start", "walk", "bring", "pass", "approach")
    is_at = after("in", "at", "on", "into") | (is_object & does("enter", "stay", "be"))
    return {
        "in": (is_at & ~is_edge & ~does("see")) | (after("along") & (is_way | does("walk", "see"))),
        "near": after("near")
        | (is_edge & ~after("from"))
        | does("approach")
        | (does("see") & ~after("in", "along")),
        "to": (moves & (after("to", "toward", "for", "into") | (is_object & ~does("pass"))))
        | after("toward"),
        "from": after("from") | (is_object & does("leave")),
        "through": after("through") | (is_object & does("pass")) | (after("along") & moves),
    }
