"""Which books are the volumes of one work, by their metadata."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

_NUMERALS = {"i": 1, "v": 5, "x": 10, "l": 50}
_MOST_VOLUMES = 10  # The longest novels came out in seven to nine.
# A library gives an author's collected works one record, whatever each volume holds.
_COLLECTED = re.compile(
    r"\b(novels|romances|novelists|collected)\b"
    r"|(^|^the |['’]s? |\b(complete|select|selected|whole|miscellaneous|prose|choice|and) )(works|writings)\b"
)
_NUMBERING = re.compile(
    r"\b(v|vols?|volumes?|pts?|parts?|c|cop|copy|no|bk|book|tome?|t|ser|[ivxl]+)\b|[\W\d_]"
)


class Volume(NamedTuple):
    """What the metadata says of a book's place in a set."""

    record_id: str | None
    volume: str | None
    title: str | None
    author: str | None


def volume_sets(volumes: Iterable[Volume]) -> list[list[int]]:
    """Books, by position, that share a catalogue record, or have a volume number and one title and author."""
    books = list(volumes)
    sets: dict[Hashable, list[int]] = defaultdict(list)
    for index, book in enumerate(books):
        if book.record_id:
            # Hathifiles pad the number; volumes' JSON does not.
            sets[book.record_id.lstrip("0")].append(index)
        elif book.volume and book.title and book.author:
            sets[_plain(book.title), _plain(book.author)].append(index)
    shared = (members for members in sets.values() if len(members) > 1)
    return [work for members in shared for work in _works_in(members, books) if len(work) > 1]


def _works_in(members: list[int], books: Sequence[Volume]) -> Iterator[list[int]]:
    """A set is one work, unless its volumes have titles of their own or it is a collected edition."""
    titles = {member: _main_title(books[member].title or "") for member in members}
    if len(set(titles.values()) - {""}) <= 1:
        titles = dict.fromkeys(members, "")
    by_title = defaultdict(list)
    for member in members:
        by_title[titles[member]].append(member)
    for titled in by_title.values():
        numbers = {volume_number(books[member].volume or "")[:1] for member in titled}
        names = {member: _NUMBERING.sub("", (books[member].volume or "").casefold()) for member in titled}
        is_collected = any(
            _COLLECTED.search(_before_subtitle(books[member].title or "")) for member in titled
        )
        if not is_collected and len(numbers) <= _MOST_VOLUMES:
            yield titled
            continue
        by_name = defaultdict(list)  # A label may name the work: "v.3 Emma, pt.1".
        for member in titled:
            by_name[names[member]].append(member)
        if len(by_name.keys() - {""}) > 1:
            yield from (work for name, work in by_name.items() if name)


def _before_subtitle(title: str) -> str:
    return re.split(r"[:;(\[]|, (?:or|an?|in|by)\b|\. (?:an?|in|by)\b", title.casefold())[0]


def _main_title(title: str) -> str:
    return _plain(re.sub(r"^(the|an?) |\bvol(ume)?\b.*|\W(\d{1,2}|[ivx]+)\W*$", "", _before_subtitle(title)))


def _plain(name: str) -> str:
    return re.sub(r"\b(v|vol|volume|part|pt|book)\b\.?\s*(\d+|[ivx]+)\b.*|\W", "", name.casefold())


def volume_number(label: str) -> tuple[int, ...]:
    """(2,) from "v.2 1886", "Vol. II" or "v.2 c.3" (a third copy); (2, 1) from "v.2 pt.1"."""
    label = re.sub(r"\b(c|cop|copy)\b\.?\s*\d+|\bv(?=\.?\s*(\d|[ivxl]+\b))(?![ivxl])", " ", label.lower())
    return tuple(
        int(number) if number.isdigit() else _roman(number)
        for number in re.findall(r"(?<!\d)(?<!\d{4}[-/])\d{1,3}(?!\d)|\b[ivxl]+\b", label)
    )


def _roman(numeral: str) -> int:
    values = [_NUMERALS[letter] for letter in numeral]
    return sum(
        -value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True)
    )
