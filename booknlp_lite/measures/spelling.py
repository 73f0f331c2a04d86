"""One spelling for a word, so that a classifier does not learn which side of the Atlantic a book is from."""

import re

_OUR = (
    "arb|ard|arm|behavi|cand|clam|col|demean|endeav|fav|ferv|flav|harb|hon|hum|lab|neighb|od|parl|ranc|"
    "rig|rum|sav|savi|splend|succ|val|vap|vig"
)
_DOUBLED = "cance|counse|dishe?ve|fue|grove|jewe|labe|leve|marve|mode|quarre|reve|riva|shrive|signa|trave"
_RULES = [
    (re.compile(pattern), british)
    for pattern, british in (
        (rf"^((?:dis|un)?(?:{_OUR}))or(|s|ed|ing|abl[ey]|ites?|ers?|less|ful|ly|hoods?)$", r"\1our\2"),
        (r"^(.{3,}[^aeiou]i|.{3,}ly)z(e[sdr]?|ing|ations?)$", r"\1s\2"),
        (rf"^({_DOUBLED})l(ed|ing|[eo]rs?|ous)$", r"\1ll\2"),
        (r"^(cent|fib|lust|meag|sab|scept|sepulch|somb|spect|theat)er(s?)$", r"\1re\2"),
        (r"^(de|of|pre)(f?[ft]en)se(s?|less)$", r"\1\2ce\3"),
        (r"^gray(|er|ish|ness)$", r"grey\1"),
        (r"^mustache", "moustache"),
        (r"^plow", "plough"),
        (r"^(ski|wi)llful", r"\1lful"),
    )
]


def british(word: str) -> str:
    """Of a word in lower case."""
    for pattern, replacement in _RULES:
        word = pattern.sub(replacement, word)
    return word
