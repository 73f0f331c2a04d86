"""The models know only English, and would fill the tables with nonsense for anything else."""

import re

from booknlp_lite.readers.files import Refusal

_WORD = re.compile(r"[^\W\d_]+")
# Words that are common in English and rare in any neighbouring language: so not "a", "in", "was" or "is".
_ENGLISH = frozenset(
    _WORD.findall(
        "the and that it with his you not she they this but from have which were their would there been "
        "what when who him said them could your are into then out up about if or our one its very how "
        "upon than some any did does has should shall these those where why yes thou thee thy he her had of"
    )
)
_FOREIGN = frozenset(
    _WORD.findall(
        "le les des du et est une dans qui que pas pour sur avec elle je vous nous il au ce ne se la de "
        "un der das und ist nicht ein eine ich sie zu mit sich auf dem er es von auch aber el los las y "
        "en por con una del su para como pero lo che di non della per gli si è e não uma um com os da ele "
        "ela het een van niet zijn ik dat op te hij och att det som på jag og ikke han hun är nie się w z "
        "że na ja ei oli hän az és egy hogy nem ve bir bu și în cu ad cum sed ut quod quae sunt esse "
        "atque "
    )
)
_SAMPLE_CHARS, _N_SAMPLES = 2_000, 20
_ENOUGH_WORDS = 60  # Below this, English can do without its common words; a list or a title does.
_LEAST_ENGLISH_SHARE = 0.06  # English novels have about 0.25, and other languages under 0.01.


def require_english(text: str) -> None:
    """Judge by samples from the whole text, so that a French epigraph or an English preface cannot decide."""
    step = max(_SAMPLE_CHARS, len(text) // _N_SAMPLES)
    sample = " ".join(text[start : start + _SAMPLE_CHARS] for start in range(0, len(text), step))
    words = _WORD.findall(sample.lower())
    if not words and not _WORD.search(text):
        raise Refusal("there are no words in this; it is empty. Pass a file that holds the book's text.")
    n_english = sum(word in _ENGLISH for word in words)
    foreign = [word for word in words if word in _FOREIGN]
    n_other_script = sum(len(word) for word in words if word[0] > "\u036f" and not "ﬀ" <= word[0] <= "ﬆ")
    if (
        n_other_script > sum(map(len, words)) / 2
        or (len(set(foreign)) >= 4 and len(foreign) > 2 * n_english)
        or (len(words) >= _ENOUGH_WORDS and n_english < _LEAST_ENGLISH_SHARE * len(words) and _varied(words))
    ):
        raise Refusal(
            "this is not English prose, and the models know no other language. Pass an English translation."
        )


def _varied(words: list[str]) -> bool:
    """A refrain of a few words, however long it goes on, is no more evidence than a short passage."""
    return len(set(words)) >= _ENOUGH_WORDS / 2
