"""Labels that come without offsets are found by their letters, so wrapping, marks and notes do not matter."""

import numpy as np

from booknlp_lite.book.text import Ints


def letters_in(text: str) -> tuple[str, Ints]:
    """The ASCII letters of a text, and the code point at which each stands."""
    codes = np.frombuffer(text.encode("ascii", "replace"), np.uint8)
    lower = codes | 0x20
    places = np.flatnonzero((lower >= ord("a")) & (lower <= ord("z")))
    return codes[places].tobytes().decode(), places
