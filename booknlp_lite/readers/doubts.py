"""Signs that a book was not read as it was written."""

import re
from collections.abc import Sequence
from statistics import mode

from booknlp_lite.readers.files import MISDECODED, Refusal
from booknlp_lite.readers.reading import Omission

_GARBLED = re.compile(
    rf"{MISDECODED.pattern}|\ufffd|&(?:quot|apos|[lr][sd]quo|mdash|#\d{{2,4}}|#x\w{{2,4}});"
)
_USUAL_SLIPS = 3  # Good editions have a few.
_MOST_LEFT_OUT = 0.25
# These are told by a sure sign, and can outweigh a short story.
_SURELY_NOT_STORY = ("licence", "running head", "page number", "markup", "navigation")


def require_clear_marks(text: str) -> None:
    garbled = _GARBLED.findall(text)
    n_clear = sum(map(text.count, '"“”‘'))
    if len(garbled) > max(_USUAL_SLIPS, n_clear, len(text) / 2_000):
        raise Refusal(
            f"its quotation marks and dashes are garbled, as {mode(garbled)}, "
            "so no speech would be found. Get a clean copy, or mend it and save it as UTF-8."
        )


def reading_warnings(text: str, omissions: Sequence[Omission]) -> list[str]:
    """`text` is the work's."""
    warnings = []
    if (n_garbled := len(_GARBLED.findall(text))) > max(_USUAL_SLIPS, len(text) / 20_000):
        warnings.append(
            f"Garbled marks: {n_garbled:,} marks or letters were spoiled by a change of encoding."
        )
    n_left_out = sum(len(o.text) for o in omissions if o.reason not in _SURELY_NOT_STORY)
    if (share := n_left_out / max(1, n_left_out + len(text))) > _MOST_LEFT_OUT and n_left_out > 2_000:
        warnings.append(
            f"Much left out: {share:.0%} of the text was set aside. `extract --left-out` shows it."
        )
    return warnings
