"""Front and back matter, by what publishers call it in a heading or a list of contents."""

import re

_FRONT = (
    r"(?:front )?cover(?: page| image)?|(?:half[- ]?)?title[- ]?page|half[- ]?title|imprint|frontispiece"
    r"|copyright(?: page| notice| information)?|(?:table of )?contents|list of (?:illustrations|maps)"
    r"|dedication|preface|epigraph|front ?matter|tags|(?:content|trigger) warnings?|cast of characters"
    r"|dramatis person(?:ae|æ)"
)
_BACK = (
    r"(?:explanatory |textual |end ?|foot ?)?notes|glossary|index|bibliography|further reading|colophon"
    r"|credits|back ?(?:matter|ads?|cover)|permissions"
)
# No novelist would give these to a chapter.
_PUBLISHERS = (
    r"(?:(?:advance|more|critical) )?(?:praise|acclaim) for .+|acknowledge?ments?"
    r"|(?:a note )?(?:about|on|meet) the (?:authors?|translator|illustrator|publisher|type|text)"
    r"|(?:also|other (?:books|titles|works|novels)|more(?: books)?|books|novels|titles) by .+"
    r"|(?:also )?by the same author|also available.*|about this book"
    r"|(?:author|translator|editor|publisher)['’]?s['’]? notes?|a note from the (?:author|publisher)"
    r"|(?:a )?read(?:ing group|er['’]?s['’]?) guide|discussion questions|questions for discussion"
    r"|(?:read on for|keep reading for|an excerpt from|a preview of|sneak pe[ae]k)\b.*|newsletter.*"
)
PUBLISHERS = re.compile(rf"(?:{_PUBLISHERS})\W*$", re.IGNORECASE)
_ANY = re.compile(rf"(?:{_FRONT}|{_BACK}|{_PUBLISHERS}|praise|also by)\W*$", re.IGNORECASE)
COPYRIGHT = re.compile(
    r"(?<!\w)©|\(c\) \d{4}|^copyright\b.{0,60}\d{4}|all rights reserved|\bISBN\b|moral rights? of"
    r"|^posted originally on|^(?:rating|fandoms?|summary|(?:additional )?tags|pairings?):"
    r"|is a work of fiction|no part of this (?:book|publication)|first published (?:in|by)\b.{0,80}\d{4}",
    re.IGNORECASE,
)


def names_matter(label: str) -> bool:
    """Near a book's beginning or end. In the middle, a chapter can be called "Dedication"."""
    return _ANY.match(label) is not None
