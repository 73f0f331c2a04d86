"""What a labelled cast says of its people's ties and work."""

from collections.abc import Iterable

from booknlp_lite.book.occupations import trade_of

Triple = tuple[str, str, str]  # One is the other's spouse, parent, child or sibling.
_CONVERSE = {"spouse": "spouse", "sibling": "sibling", "parent": "child", "child": "parent"}


def both_ways(triples: Iterable[Triple]) -> set[Triple]:
    return {tie for a, relation, b in triples for tie in ((a, relation, b), (b, _CONVERSE[relation], a))}


def is_same_work(ours: str, labelled: str) -> bool:
    """Whether a word of the label is in our word's group. A captain may be an army or a naval officer."""
    theirs = {trade_of(word) for word in (*labelled.replace("'s", "").split(), labelled.replace(" ", "-"))}
    if "assistant" in labelled or "helper" in labelled:  # A doctor's assistant is no doctor.
        return False
    return ours == labelled or trade_of(ours) in theirs or (ours == "captain" and "soldier" in theirs)
