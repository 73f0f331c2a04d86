"""Made-up names to swap in, so that a model learns from a project's scenes and not from its few people."""

from itertools import product

_OPENINGS = ["Ad", "Bel", "Chid", "Dar", "Esm", "Fen", "Gwel", "Har", "Ikr", "Jov", "Kel", "Lum", "Mir"]
_OPENINGS += ["Nas", "Ond", "Pav", "Quill", "Ros", "Sav", "Tam", "Uld", "Vesh", "Wren", "Yas", "Zor"]
_MIDDLES = ["", "an", "el", "ir", "om", "ush"]
_WOMENS_ENDINGS = ["a", "ia", "ie", "ine", "ette", "ika", "y", "is"]
_MENS_ENDINGS = ["o", "us", "an", "ek", "ard", "im", "ton", "i"]


def made_up_names() -> tuple[list[str], list[str]]:
    """Women's and men's."""
    women, men = (
        ["".join(parts) for parts in product(_OPENINGS, _MIDDLES, endings)]
        for endings in (_WOMENS_ENDINGS, _MENS_ENDINGS)
    )
    return women, men
