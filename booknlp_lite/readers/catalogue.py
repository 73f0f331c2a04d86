"""Years, names and genders as catalogues and spreadsheets write them."""

import re

_YEAR = re.compile(r"(?<!\d)(?:1\d{3}|20\d\d)(?!\d)")
_THOUSANDS = re.compile(r"^([12])\W(\d{3})(?:[.,]0+)?$")  # A spreadsheet's "1,865".
_LIFE_DATES = re.compile(r"[,\s]*[(\[]?(?:\b(?:b|d|fl|ca)\. ?)?\b\d{4}\b.*|\s*\[pseud.*")
_NONFICTION = re.compile(r"\b(?:not |non-?)fiction\b", re.IGNORECASE)
_GENDERS = {
    **dict.fromkeys(("f", "w", "female", "woman", "women"), "woman"),
    **dict.fromkeys(("m", "male", "man", "men"), "man"),
    **dict.fromkeys(("o", "x", "nb", "other", "nonbinary", "mixed", "both", "fm", "mf"), "other"),
}


def year_in(date: str) -> int | None:
    """The first year of "[1865?]", "c1865" or "1871-72". Catalogues write 9999 or "18--" for unknown."""
    found = _YEAR.search(_THOUSANDS.sub(r"\1\2", date))
    return int(found[0]) if found else None


def author_in(name: str) -> str | None:
    """ "Carroll, Lewis" from "Carroll, Lewis [pseud.] (1832-1898)." """
    return re.sub(r"(?<=[a-z]{3})\.$", "", _LIFE_DATES.sub("", " ".join(name.split()))).strip(" ,") or None


def title_in(statement: str) -> str | None:
    """A library's title, less the "/ by ..." that follows it."""
    return re.split(r" / |[,;] by ", " ".join(statement.split()))[0].rstrip(" .,;:/") or None


def gender_in(label: str) -> str | None:
    return _GENDERS.get(re.sub(r"\W", "", label.lower()))


def fiction_in(labels: str) -> bool | None:
    """What genre or subject labels say. That they omit "fiction" says nothing."""
    if _NONFICTION.search(labels):
        return False
    return True if re.search(r"\b(?:fiction|novel)\b", labels, re.IGNORECASE) else None


def record_id_in(number: str) -> str | None:
    """Hathifiles pad record numbers with zeros, and the volumes' own JSON does not."""
    return number.strip().lstrip("0") or None
