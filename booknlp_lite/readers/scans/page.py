"""A scanned page, and what its lines look like."""

import re
from dataclasses import dataclass, field

from rapidfuzz.fuzz import ratio

from booknlp_lite.readers import headings
from booknlp_lite.readers.files import Refusal

MAX_LINES = 1_000_000

# OCR gives "CHAPTEE XXXV.", "CPIAPTER 11." and "CHAPTER SXIX."
_WORD_AND_NUMERAL = re.compile(r"\W{0,2}([A-Z]{6,8})\W{1,3}[IVXLSTYHUlin\d]\S{0,9}(?: \S{1,3})?")


@dataclass(slots=True)
class Page:
    number: int
    lines: list[str]  # Single-spaced. An empty one is a gap, and never stands first or last.
    left_out: list[tuple[str, str]] = field(default_factory=list)  # (reason, text)
    has_head: bool = False  # Whether it had a running head or a page number.
    is_labelled_front: bool = False  # By the volume's METS.
    is_whole: bool = True  # False where only a gap parts it from the one before, as a gap on a page would.
    opens_chapter: bool = False  # Under a title with no number.

    def leave_out(self, reason: str, start: int = 0, end: int | None = None) -> None:
        if text := "\n".join(self.lines[start:end]).strip():
            self.left_out.append((reason, text))
        del self.lines[start:end]
        self.lines = _trimmed(self.lines)

    def top(self, n_lines: int) -> list[str]:
        return [line for line in self.lines[: 2 * n_lines] if line][:n_lines]


def lines_of(text: str) -> list[str]:
    lines = [" ".join(line.split()) for line in text.replace("\ufeff", "").splitlines()]
    return _trimmed([line for line, before in zip(lines, ["", *lines], strict=False) if line or before])


def check_length(text: str) -> None:
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise Refusal(f"this scan is past the limit of {MAX_LINES:,} lines. Split it into volumes.")


def _trimmed(lines: list[str]) -> list[str]:
    filled = [place for place, line in enumerate(lines) if line]
    return lines[filled[0] : filled[-1] + 1] if filled else []


def is_prose(line: str) -> bool:
    return len(line) >= 20 and len(re.findall(r"\b[a-z]{2,}\b", line)) >= max(3, line.count(" ") / 2)


def is_heading(line: str) -> bool:
    """A numbered chapter, book or letter. A bare figure is more likely a page number."""
    misread = _WORD_AND_NUMERAL.fullmatch(line)
    if (misread and ratio(misread[1], "CHAPTER") >= 70) or re.fullmatch(r"[IVX]{1,6}\.?", line):
        return True
    is_named = line[:1].isupper() and not re.match(r"[IVXL]+\b|(?i:vol)", line)
    return is_named and bool(headings.NUMBERED.match(line)) and len(line) < 60 and not is_prose(line)
