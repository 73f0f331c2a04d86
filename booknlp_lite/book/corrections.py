"""What a reader says of one place in a book, or of one character."""

import hashlib
import re
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import normalize

from booknlp_lite.book.schema import RELATIONS


class Kind(NamedTuple):
    """What a row of one kind holds, besides a `name`."""

    has_passage: bool = False
    has_value: bool = False


# The stage that decides a kind takes its rows from `BookCast.corrections`.
KINDS = {
    "speaker": Kind(has_passage=True),
    "addressee": Kind(has_passage=True),
    "mention": Kind(has_passage=True),
    "narrator": Kind(has_passage=True),
    **dict.fromkeys((*RELATIONS, "unrelated", "occupation"), Kind(has_value=True)),
}
NOBODY, NOT = "nobody", "not "  # In place of a name, and before one.
NO_OCCUPATION = ("none", "-")

_CUE = 8  # Letters.
_NEAR = 40  # Letters of context. No two places in a book share so many by chance.
_OPENING = 400  # Letters of a long quote. `check sample` cuts out the middle of one, after more than these.
_SEAL = "sealed:"
_WINDOW = re.compile(r"([^\W_]{1,8})/(\d{1,7})/(\d{1,7})/(\d{1,7})/([01])/([0-9a-f]{16})")


def letters_of(text: str) -> str:
    """Editions differ in case, accents, hyphens and stops, and scans read the long s as f."""
    return "".join(filter(str.isalnum, normalize("NFKD", text).casefold())).replace("f", "s")


def digest_of(letters: str) -> str:
    return hashlib.sha256(letters.encode()).hexdigest()[:16]


class Window(NamedTuple):
    """A run of letters round the marked words. It is enough to find them, and too little to read them."""

    cue: str  # Its first few.
    n_before: int
    n_marked: int
    n_after: int
    is_cut: bool  # Whether it ends within the marked words.
    digest: str

    @classmethod
    def of(cls, before: str, marked: str, after: str, *, is_cut: bool = False) -> "Window":
        whole = before + marked + after
        return cls(whole[:_CUE], len(before), len(marked), len(after), is_cut, digest_of(whole))

    @property
    def n_letters(self) -> int:
        return self.n_before + self.n_marked + self.n_after


@dataclass(frozen=True, slots=True)
class Locator:
    """Finds a quote or a phrase by the words round it."""

    text: str  # As written, with [[ ]]; or sealed.
    windows: tuple[Window, ...]  # The whole, then parts of it, since another edition may differ somewhere.

    @classmethod
    def parse(cls, text: str) -> "Locator | None":
        """None unless it has words, and one pair of [[ ]]."""
        if text.startswith(_SEAL):
            sealed = (found.groups() for found in _WINDOW.finditer(text, len(_SEAL)))
            windows = [Window(cue, int(a), int(b), int(c), cut == "1", d) for cue, a, b, c, cut, d in sealed]
            return cls(text, tuple(windows)) if windows else None
        if text.count("[[") != 1 or text.count("]]") != 1:
            return None
        before, _, rest = text.partition("[[")
        marked, is_closed, after = rest.partition("]]")
        if not (is_closed and marked.strip() and letters_of(text)):
            return None
        before, marked, after = map(letters_of, (before, marked, after))
        last, first = before[-_NEAR:], after[:_NEAR]
        parts = [Window.of(last, marked, first), Window.of(last, marked, ""), Window.of("", marked, first)]
        if len(marked) > _OPENING:
            parts.append(Window.of("", marked[:_OPENING], "", is_cut=True))
        windows = [Window.of(before, marked, after), *(part for part in parts if part.n_letters >= _NEAR)]
        return cls(text, tuple(dict.fromkeys(windows)))

    def sealed(self) -> str:
        """For a folder that may keep no wording. It parses to the same windows."""
        return _SEAL + " ".join(
            f"{w.cue}/{w.n_before}/{w.n_marked}/{w.n_after}/{w.is_cut:d}/{w.digest}" for w in self.windows
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Correction:
    """One line of a corrections file."""

    file: str = ""
    line: int = 0
    kind: str  # One of `KINDS`.
    name: str
    passage: Locator | None = None
    value: str = ""

    @property
    def place(self) -> str:
        return f"{self.file}: line {self.line}"

    @property
    def said(self) -> tuple[object, ...]:
        """All that it says, wherever it stands."""
        return self.kind, self.name, self.passage and self.passage.windows, self.value
