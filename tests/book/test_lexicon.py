import pytest

from booknlp_lite.book.lexicon import look_up

VERBS = """stared:VBD:stare starred:VBD:star cared:VBD:care dined:VBD:dine hoped:VBD:hope hopped:VBD:hop
    drew:VBD:draw shook:VBD:shake wore:VBD:wear wept:VBD:weep lay:VBD:lie lay:VB:lay laid:VBD:lay
    found:VBD:find founded:VBD:found wound:VBD:wind wound:VB:wound rent:VBD:rend dying:VBG:die
    travelled:VBD:travel hath:VBZ:have spake:VBD:speak loveth:VBZ:love knowest:VBP:know lov'd:VBD:love
    runnin':VBG:run half-opened:VBD:half-open enchained:VBN:enchain bespake:VBD:bespeak
    overcome:VBN:overcome reread:VBD:reread outdrew:VBD:outdraw retied:VBD:retie begat:VBD:beget"""
NOUNS = """leaves:NNS:leaf lives:NNS:life teeth:NNS:tooth rose:NN:rose saw:NN:saw means:NN:means
    colours:NNS:colour jury-men:NNS:jury-man spattering:NN:spattering lawmen:NNS:lawman
    sisters-in-law:NNS:sister-in-law passers-by:NNS:passer-by oxen:NNS:ox"""


@pytest.mark.parametrize(("upos", "words"), [("VERB", VERBS), ("NOUN", NOUNS)])
def test_a_word_gets_the_lemma_of_its_part_of_speech(upos, words):
    cases = [case.split(":") for case in words.split()]
    assert [[form, xpos, look_up(form, upos, xpos)] for form, xpos, _ in cases] == cases


@pytest.mark.parametrize(
    "word",
    [
        ("would", "AUX", "MD"),
        ("new", "ADJ", "NNP"),
        ("zzz", "VERB", "VB"),
        ("gimbled", "VERB", "VBD"),
        ("rivers", "PROPN", "NNP"),
        ("'s", "AUX", "VBZ"),
        ("-", "NOUN", "NN"),
    ],
)
def test_the_rest_is_left_to_the_tagger(word):
    assert look_up(*word) is None
