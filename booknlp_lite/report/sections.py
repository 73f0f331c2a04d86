"""The stretches in which a book is read: its chapters, each with a label of its own."""

import re
from collections import Counter
from itertools import pairwise
from typing import Any

from booknlp_lite.figures import label

_SECTION_TOKENS = 12_000  # A longer chapter, or a book without headings, is shown in parts.
_HEADING_TOKENS = 20
_CHAPTER = re.compile(r"(?i:chap(?:ter)?|letter|scene)\b|(?:[IVXLC]+|\d+)(?:\.|$)")
_DIVISION = re.compile(r"(?i:vol(?:ume)?|book|part|act)\.? (?i:the )?[A-Z0-9]\w*")


def sections(words: list[str], paragraphs: list[int], chapters: list[int]) -> list[dict[str, Any]]:
    """Each has its `start` and `end` token, and a `title` from its chapter's first paragraph."""
    ends = dict(pairwise([*sorted({*paragraphs, *chapters}), len(words)]))

    def opening(start: int) -> str:
        return label("".join(words[start : min(ends[start], start + _HEADING_TOKENS)]), 48)

    titles = {start: opening(start) for start in chapters}
    for start in chapters:  # A volume's heading opens its first chapter, whose own heading comes next.
        division, following = _DIVISION.match(titles[start]), ends[start]
        if division and following in ends and following not in titles and _CHAPTER.match(opening(following)):
            titles[start] = f"{division[0]}, {opening(following)}"
    titles = dict(zip(chapters, _distinct(list(titles.values())), strict=True))
    found: list[dict[str, Any]] = []
    title, part = "", 1
    for start, end in ends.items():
        if start in titles:
            title, part = titles[start], 1
            found.append({"start": start, "title": title})
        elif start - found[-1]["start"] >= _SECTION_TOKENS:
            part += 1
            found.append({"start": start, "title": f"{title} (part {part})"})
        found[-1]["end"] = end
    return found


def _distinct(headings: list[str]) -> list[str]:
    """Where each volume has its Chapter I, name the volume, or else say which Chapter I this is."""
    if len(set(headings)) == len(headings):
        return headings
    titles, division = [], ""
    for heading in headings:
        if opened := _DIVISION.match(heading):
            division = opened[0]
        titles.append(f"{division}, {heading}" if division and not opened else heading)
    totals, seen = Counter(titles), Counter[str]()
    for index, title in enumerate(titles):
        seen[title] += 1
        if totals[title] > 1:
            titles[index] = f"{title} ({seen[title]} of {totals[title]})"
    return titles
