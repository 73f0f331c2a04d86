"""Closed lists of English words, in lower case and without full stops."""

from functools import cache
from pathlib import Path

WORD_LIST = Path(__file__).with_name("common_words.txt")  # From scripts/list_common_words.py.


@cache
def common_words() -> frozenset[str]:
    return word_set(WORD_LIST.read_text(encoding="utf-8"))


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


PRONOUNS = {
    form: forms.split()[0]
    for forms in (
        "i me my mine myself",
        "you your yours yourself thou thee thy thine thyself ye yer yo ya",
        "he him his himself hisself 'im",
        "she her hers herself",
        "we us our ours ourselves",
        "they them their theirs themselves 'em",
    )
    for form in forms.split()
}  # Each form's subject case.

WOMENS_TITLES = word_set(
    """mrs miss ms mistress missus missis madam madame mme mademoiselle mlle mdlle lady dame aunt auntie
    aunty mother sister queen princess duchess countess baroness marchioness marquise viscountess empress
    widow granny grandma grandmother grandmamma mamma mama mammy frau fraulein fräulein signora signorina
    senora señora senorita señorita donna doña goody comtesse mis ma'am"""
)
MENS_TITLES = word_set(
    """mr mister master sir lord uncle father brother king prince duke count baron earl marquis marquess
    viscount emperor squire grandpa grandfather papa daddy monsieur m mons herr signor senor señor don
    comte abbé abbe friar parson massa marse mars"""
)
RANKS = word_set(
    """dr doctor captain capt cap'n colonel col major general gen lieutenant lieut lt sergeant sgt corporal
    admiral commodore professor prof reverend rev judge justice inspector constable detective superintendent
    governor senator president mayor bishop archdeacon dean deacon canon cardinal cousin nurse farmer
    hon honourable saint st elder alderman"""
)
TITLES = WOMENS_TITLES | MENS_TITLES | RANKS

WOMENS_WORDS = WOMENS_TITLES | word_set(
    "woman girl lass lassie maid maiden wife daughter niece missy mum ma milady ladyship mem"
)
MENS_WORDS = (MENS_TITLES - {"m", "mars"}) | word_set(
    "man boy lad laddie fellow chap gentleman husband son nephew pa dad sonny lordship sah"
)

NO_KIN, PARENT, CHILD, SPOUSE, SIBLING, AUNT, NIECE = range(7)
KIN = {
    word: relation
    for relation, words in {
        PARENT: "mother father mamma mama papa ma pa mum dad daddy mammy",
        CHILD: "son daughter",
        SPOUSE: "wife husband",
        SIBLING: "sister brother",
        AUNT: "aunt uncle auntie aunty",
        NIECE: "niece nephew",
    }.items()
    for word in words.split()
}

ABBREVIATIONS = word_set(
    """mr mrs ms dr st messrs mme mlle mdlle mons capt col gen rev prof lt lieut sgt hon esq jr sr mt
    viz etc vs vol"""
)

SPEECH_VERBS = word_set(
    """said says say asked asks cried cries replied replies answered answers exclaimed returned continued
    added whispered murmured muttered shouted called observed remarked inquired enquired demanded rejoined
    repeated retorted resumed responded began declared protested suggested explained insisted urged sighed
    laughed gasped stammered faltered screamed roared growled snapped interrupted interposed pursued
    persisted ejaculated pleaded sobbed groaned yelled queried agreed admitted announced assented quoth
    told spoke echoed commented concluded"""
)

# The word before the first of these is a noun phrase's head: "the *man* in black", "a *girl* who sang".
AFTER_A_HEAD = word_set(
    """of in on at with without from for to by about near who whom whose which that where when as than
    like under over behind before after among between upon within , ; : ( — i he she we they you"""
)

DOUBLE_MARKS = frozenset({*'"“”«»„‟「」〝〞〟＂❝❞″', "``", "''"})
SINGLE_MARKS = frozenset("'‘’`‚‛‹›『』´")
# As English books use them. Other printers turn some the other way round.
OPENING_MARKS = frozenset({*"“«„‟「〝❝‘`‚‛‹『", "``"})
CLOSING_MARKS = frozenset("”»」〞〟❞’›』´")


def bare(word: str) -> str:
    """A word as these lists hold it."""
    return word.lower().rstrip(".").replace("’", "'") or word


def is_dash(word: str) -> bool:
    return word[0] in "—―–" or word.startswith("--")
