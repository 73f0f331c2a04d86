"""The headings by which front and back matter are told from the story, typed or scanned."""

import re

_DIVISION = r"(?:chapter|chap\.|book|part|volume|vol\.|letter|stave|canto|section|act)"
_NUMBER_WORD = (
    r"(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty|fifty"
    r"|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|last)"
)
NUMBERED = re.compile(
    rf"(?i:{_DIVISION}\s+(?:the\s+)?(?:\d+|[ivxlc]+|{_NUMBER_WORD})\b|{_NUMBER_WORD}\s+{_DIVISION}\W*$)"
    r"|(?:[IVXL]+|\d{1,3})(?:\.?$|[.:]?\s*[-—]|[.:]\s+\W?[A-Z])"
)
FIRST = re.compile(
    rf"(?i:{_DIVISION}\s+(?:the\s+)?(?:1|i|one|first)\b|first\s+{_DIVISION}\W*$)"
    r"|[I1](?:\.?$|[.:]?\s*[-—]|[.:]\s+\W?[A-Z])"
)
# These are often the story's own frame, so they are kept.
OPENING = re.compile(r"(?:the\s+)?(?:prologue|prelude|proem|introduct(?:ion|ory)|foreword)\b", re.IGNORECASE)
CONTENTS = re.compile(
    r"(?:table of |list of )?(?:contents|illustrations)(?: of vol.{0,20})?\W*$", re.IGNORECASE
)
PREFACE = re.compile(
    r"(?:the )?(?:\w+['’]s |biographical )?(?:preface|dedication|acknowledge?ments)"
    r"(?: (?:to|by) .{0,60})?\W*$",
    re.IGNORECASE,
)
THE_END = re.compile(r"\W*(?:THE END|The End|FINIS|Finis|END OF (?:THE \w+ )?VOL(?:UME)?\b.{0,8})[\W_]*$")


def lower_case_share(text: str) -> float:
    """Of words of four letters or more: a title capitalizes them all, and prose few."""
    words = re.findall(r"[^\W\d_]{4,}", text)
    return sum(word[0].islower() for word in words) / len(words) if words else 0.0
