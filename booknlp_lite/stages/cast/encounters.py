"""What the text shows of two characters wherever they come near each other."""

import numpy as np

from booknlp_lite.book.english import NO_KIN, SPOUSE, word_set
from booknlp_lite.book.text import Floats, Ints, starts_run
from booknlp_lite.stages.state.analysis import Analysis
from booknlp_lite.stages.state.graph import REACH, probability_of
from booknlp_lite.stages.state.hearers import heard_by
from booknlp_lite.stages.state.pairs import PairTable, Votes, pair_keys
from booknlp_lite.stages.state.ranker import Features

_NEIGHBOURS = 10  # Anchors back from each.
# Kinds of encounter that are also given as a share of all of that kind.
_SHARED_OUT = (
    *("points_at", "answered_by", "perhaps_answered_by", "heard_by", "called_by"),
    *("introduced_by", "just_introduced_by", "one_paragraph", "next_subject"),
)
_DUBBING = word_set(
    """alias née nee name named nickname nicknamed surnamed christened dubbed styled known otherwise formerly
    sobriquet soubriquet appellation"""
)
_WEDDING = word_set("marry marries married marrying marriage wed wedded wedding bride engaged betrothed")


def encounters_in(book: Analysis) -> PairTable:
    nodes = np.flatnonzero(book.is_naming)
    return PairTable.summed(
        _side_by_side(book, nodes) | _in_conversation(book, nodes) | _in_turn(book, nodes) | _as_kin(book)
    )


def _side_by_side(book: Analysis, nodes: Ints) -> dict[str, Votes]:
    discourse, graph, syntax, anchor = (
        book.discourse,
        book.discourse.graph,
        book.discourse.syntax,
        book.anchor,
    )
    later = np.concatenate([nodes[step:] for step in range(1, _NEIGHBOURS + 1)])
    earlier = np.concatenate([nodes[:-step] for step in range(1, _NEIGHBOURS + 1)])
    is_near = (later - earlier <= REACH) & (anchor[later] != anchor[earlier])
    # The linker cannot see where one narrator ends and the next begins.
    is_near &= ~(discourse.is_pronoun()[later] & discourse.is_pronoun()[earlier])
    later, earlier = later[is_near], earlier[is_near]
    steps = graph.same[later, REACH - (later - earlier)]
    nearness, same = (steps > 0) / (1 + (later - earlier) / 16), probability_of(steps)
    sentence, word = discourse.segments.sentence_id[graph.start_token], discourse.head_token
    hangs_on = syntax.head[word[later]] == word[earlier]
    is_said_of = hangs_on & syntax.has_relation("appos")[word[later]]
    is_said_of |= (syntax.head[word[earlier]] == word[later]) & discourse.is_subject[earlier]
    is_argument = syntax.has_relation("nsubj", "nsubj:pass", "obj", "iobj", "obl")[word]
    share_a_verb = (syntax.head[word[later]] == syntax.head[word[earlier]]) & is_argument[later]
    in_one_sentence = sentence[later] == sentence[earlier]
    # "Call" is mostly a visit or a shout, unless it has both an object and a name for it.
    calls = discourse.tokens.among({"call", "calls", "called", "calling"})
    dubs = discourse.tokens.among(_DUBBING) | calls & (
        syntax.has_child(syntax.has_relation("xcomp")) | syntax.has_child(discourse.tokens.among({"as"}))
    )
    n_dubs = np.append(0, np.cumsum(dubs))
    is_dubbed = n_dubs[(word[later] + 7).clip(max=len(dubs))] > n_dubs[word[earlier]]
    of_a_wedding = np.bincount(discourse.segments.sentence_id, discourse.tokens.among(_WEDDING)) > 0
    weights = {
        "near": nearness,
        "linked": nearness * same,
        "surely_linked": same > 0.7,
        "apposed": is_said_of,  # "Mr. Vane, the curate".
        "partners": (share_a_verb & is_argument[earlier])
        | (hangs_on & syntax.has_relation("conj")[word[later]]),
        "one_sentence": in_one_sentence & (discourse.quote[later] == discourse.quote[earlier]),
        "dubbed": in_one_sentence & is_dubbed & (word[later] - word[earlier] < 12),
        "wed": in_one_sentence & of_a_wedding[sentence[later]],
        # A narrator mostly keeps to one name for each person, whatever others call them.
        "both_narrated": nearness * ~discourse.is_in_marks[later] * ~discourse.is_in_marks[earlier],
    }
    targets, strength = graph.pointer_node[nodes], graph.pointer[nodes] * (graph.pointer_offset[nodes] != 0)
    strength *= ~discourse.is_pronoun()[nodes, None]
    pointed = (
        anchor[nodes, None, None],
        book.who.character[targets],
        book.who.weight[targets] * strength[..., None],
    )
    return {name: (anchor[later], anchor[earlier], w) for name, w in weights.items()} | {"points_at": pointed}


def sure_speakers(book: Analysis) -> tuple[Ints, Floats]:
    """For each turn whose own paragraph says who speaks, who and how surely. The last three are nobody."""
    discourse = book.discourse
    quotes, source = discourse.quotes, discourse.tag[discourse.quotes]
    pointed = discourse.graph.pointer_node[quotes, 0]
    is_beside = (discourse.paragraph[pointed] == discourse.paragraph[quotes]) & (pointed != quotes)
    source = np.where((source < 0) & is_beside, quotes, source)
    speakers = book.who.pooled(source, discourse.turn[quotes], discourse.n_turns + 2)
    return speakers.character[:, 0], speakers.weight[:, 0].clip(max=1)


def _in_conversation(book: Analysis, nodes: Ints) -> dict[str, Votes]:
    discourse, anchor, who = book.discourse, book.anchor, book.who
    speaker, sure = sure_speakers(book)
    exchange, turns = np.append(discourse.exchange, [-1] * 3), np.arange(discourse.n_turns)
    spoken = nodes[discourse.quote[nodes] >= 0]
    called, told_of = spoken[discourse.is_vocative[spoken]], spoken[~discourse.is_vocative[spoken]]
    turn = discourse.turn[called, None]
    beside = turn + np.array([-1, 1])
    is_answer = (exchange[beside] == exchange[turn]) & (speaker[beside] != speaker[turn])
    likely = np.append(discourse.turn_edges[0], [-1] * 2)[beside]
    heard = heard_by(discourse.graph, who)
    is_named = np.zeros(len(speaker), bool)
    is_named[
        discourse.turn[discourse.quotes[np.append(anchor, -1)[discourse.tag[discourse.quotes]] >= 0]]
    ] = True

    def turns_apart(gap: int, counts: Floats) -> Votes:
        weight = counts[turns] * counts[turns + gap] * (exchange[turns] == exchange[turns + gap])
        return speaker[turns], speaker[turns + gap], weight

    def said_by(names: Ints, counts: Floats) -> Votes:
        return anchor[names], speaker[discourse.turn[names]], counts[discourse.turn[names]]

    narrating = np.flatnonzero((anchor >= 0) & discourse.is_pronoun("i"))
    narrated = nodes[~discourse.is_in_marks[nodes] & ~discourse.is_pronoun()[nodes]]
    last_i = np.append(narrating, -2 * REACH)[np.searchsorted(narrating, narrated) - 1]
    quote = discourse.quote[called]
    return {
        # One is called out, and the other speaks just before or after: "Miss Vane!" Ann turned.
        "answered_by": (anchor[called, None], speaker[beside], sure[beside] * is_answer),
        "perhaps_answered_by": (
            anchor[called, None],
            who.character[likely, 0],
            who.weight[likely, 0] * is_answer,
        ),
        "heard_by": (anchor[called, None], heard.character[quote], heard.weight[quote]),
        # People seldom name themselves.
        "called_by": said_by(called, sure),
        "named_by": said_by(told_of, sure),
        "named_by_name": said_by(spoken, sure * is_named),
        "narrated_by": (anchor[narrated], anchor[last_i.clip(min=0)], narrated - last_i < REACH),
        "alternate": turns_apart(1, sure),
        "alternate_by_name": turns_apart(1, sure * is_named),
        "resume": turns_apart(2, sure),  # One takes up the other's side of a conversation.
    }


def _in_turn(book: Analysis, nodes: Ints) -> dict[str, Votes]:
    """Who comes before each use of a name, where a second name for one person would."""
    discourse, anchor, names = book.discourse, book.anchor, book.names
    subjects = nodes[discourse.is_subject[nodes] & ~discourse.is_in_marks[nodes]]
    earlier, later = subjects[:-1], subjects[1:]
    has_speech = np.isin(discourse.paragraph[later], discourse.paragraph[discourse.quotes])
    is_beside = discourse.paragraph[later] == discourse.paragraph[earlier]
    is_beside &= np.diff(discourse.segments.sentence_id[discourse.graph.start_token[subjects]]) > 0
    # "The Major" is the Major last named, and "Burns" the last Burns.
    named = nodes[names.of_node[nodes] >= 0]
    words = [(name.words[:1], name.words[-1:], (name.title,)) for name in names.names]
    ids: dict[tuple[str, ...], int] = {}
    word = np.array([[ids.setdefault(w, len(ids)) for w in own] for own in words], int).reshape(-1, 3)
    size = np.array([len(name.words) + bool(name.title) for name in names.names], int)[names.of_node[named]]
    has_words = np.array([bool(name.words) for name in names.names], bool)[names.of_node[named]]
    own = word[names.of_node[named]]
    short, fuller = np.flatnonzero(size <= 1 + has_words), np.flatnonzero(size >= 2)
    keys = np.unique(pair_keys(own[fuller], named[fuller, None]))
    wanted = pair_keys(np.where(has_words, own[:, 1], own[:, 2])[short], named[short])
    found = np.append(keys, -1)[np.searchsorted(keys, wanted) - 1]
    introducer = np.where(found >> 32 == wanted >> 32, found & 0xFFFFFFFF, -1)
    is_first = starts_run(introducer)
    return {
        "one_paragraph": (anchor[later], anchor[earlier], is_beside & has_speech),
        "next_subject": (anchor[later], anchor[earlier], is_beside & ~has_speech),
        "introduced_by": (anchor[named[short]], np.append(anchor, -1)[introducer], np.ones(1)),
        "just_introduced_by": (
            anchor[named[short]],
            np.append(anchor, -1)[introducer],
            is_first & (named[short] - introducer < 40),
        ),
    }


def _as_kin(book: Analysis) -> dict[str, Votes]:
    discourse, who = book.discourse, book.who
    relatives = np.flatnonzero((discourse.relation != NO_KIN) & (discourse.possessor >= 0))
    owners, is_spouse = discourse.possessor[relatives], discourse.relation[relatives] == SPOUSE
    one, other = (
        np.stack([who.best[relatives], who.best[owners]]),
        np.stack([who.best[owners], who.best[relatives]]),
    )
    sure = who.confidence[relatives] * who.confidence[owners]
    return {"spouse": (one, other, sure * is_spouse), "blood": (one, other, sure * ~is_spouse)}


def encounter_features(table: PairTable, one: Ints, other: Ints, count: Floats) -> Features:
    """`one` is (n, 1), and `other` (n, n_candidates)."""
    there, back = table.of(one, other), table.of(other, one)
    both = {name: there[name] + back[name] for name in table.names}
    fewer = np.minimum(count[one], count[other])
    same = (both["linked"] + 0.05) / (both["near"] + 0.5)
    apart = both["called_by"] + both["named_by"] + both["alternate"] + both["one_sentence"]
    surely_apart = (
        both["named_by_name"] + both["alternate_by_name"] + both["partners"] + both["spouse"] + both["blood"]
    )
    features = {
        **{f"log.{name}": np.log1p(total) for name, total in both.items()},
        "log.surely_apart": np.log1p(surely_apart),
        "same": same,
        "same.odds": np.log(same / (1 - same)),
        "surely_linked.share": (both["surely_linked"] / (fewer + 1)).clip(max=2),
        "one_sentence.share": (both["one_sentence"] / (fewer + 1)).clip(max=1),
        "one_sentence.rate": np.log((both["one_sentence"] + 0.3) / (both["near"] + 6)),
        "partners.rate": both["partners"] / (both["partners"] + 0.1 * both["near"] + 1),
        "surely_apart.rate": np.log((surely_apart + 0.3) / (both["near"] + 6)),
        "apart.rate": apart / (both["near"] + apart + 2),
        "answers.against_apart": both["answered_by"] / (both["answered_by"] + 2 * apart + 2),
        "resume.against_alternate": both["resume"] / (both["resume"] + 2 * both["alternate"] + 1),
    }
    for side, who, totals in (("one", one, there), ("other", other, back)):
        for name in _SHARED_OUT:
            with_anyone = np.bincount(table.one, table[name], len(count))
            features[f"{side}.{name}.share"] = totals[name] / (with_anyone[who] + 1)
        for name in ("points_at", "heard_by", "narrated_by", "introduced_by"):
            features[f"{side}.{name}.rate"] = (totals[name] / (count[who] + 2)).clip(max=1)
    return features
