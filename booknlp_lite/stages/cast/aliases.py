"""Names and descriptions as a user types them."""

import re
from functools import cached_property

from booknlp_lite.book.document import Document
from booknlp_lite.book.english import AFTER_A_HEAD, PRONOUNS, TITLES, bare, word_set
from booknlp_lite.book.text import Tokens
from booknlp_lite.stages.cast.runs import is_capitalized
from booknlp_lite.stages.segment.tokens import tokenize
from booknlp_lite.stages.state.names import OPENERS, PARTICLES, Name, parse_name

_NOT_IN_NAMES = word_set("the a an 's") | PRONOUNS.keys()


class Spelling:
    """A book's words, to read what a user typed by."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens

    @cached_property
    def words(self) -> set[str]:
        return set(map(bare, self._tokens.spellings))

    @cached_property
    def _capitalized(self) -> set[str]:
        return self.words - set(self._tokens.spellings)

    def lacks(self, alias: str) -> list[str]:
        return [word for word in words_of(alias) if word.isalpha() and bare(word) not in self.words]

    def name_in(self, alias: str) -> Name | None:
        """Typed in haste, "holmes" is a name where the book never has it in lower case."""

        def as_in_the_book(word: re.Match[str]) -> str:
            return word[0].title() if word[0] in self._capitalized else word[0]

        return name_in(re.sub(r"(?<![\w'’-])\w+", as_in_the_book, alias))


def as_description(alias: str) -> str:
    """As `description_of` would give it."""
    return " ".join(words_of(alias)).lower().replace("’", "'").replace(" 's", "'s")


def words_of(alias: str) -> list[str]:
    tokens = tokenize(Document(book_id="", text=alias))
    return tokens.words(0, len(tokens))


def _is_initial(words: list[str], place: int) -> bool:
    """The A of "Mrs. A" or "A. J. Vane", and not of "A Stranger"."""
    return words[place] == "A." or (words[place] == "A" and (place > 0 or len(words) == 1))


def name_in(alias: str) -> Name | None:
    """The name at the head of a phrase that someone typed: "my poor Miss Harrow, of Saltby"."""
    words = words_of(alias)
    end = next(
        (
            i
            for i in range(1, len(words))
            if words[i].lower() in AFTER_A_HEAD and not (words[i] == "of" and bare(words[i - 1]) in TITLES)
        ),
        len(words),
    )
    start = end = end - (end > 0 and bare(words[end - 1]) == "'s")
    while start and (bare(word := words[start - 1]) not in _NOT_IN_NAMES or _is_initial(words, start - 1)):
        joins = start < end and (word in PARTICLES or word in TITLES or word == "of")
        if not (is_capitalized(word) or joins):
            break
        start -= 1
        if bare(word) in OPENERS and start < end - 1 and bare(words[start - 1]) not in TITLES:
            break
    return parse_name(words[start:end])
