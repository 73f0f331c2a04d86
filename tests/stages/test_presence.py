import numpy as np

from booknlp_lite.stages.cast.presence import Presence

KINDS = [kind + scope for kind in ("used", "called", "acts", "speaks") for scope in ("", ".near", ".scene")]


def presence_of(**moments):
    """For each kind, each character's moments as the bits of a number. Every scope is the moment itself."""
    marks = {kind: np.array(moments[kind.partition(".")[0]], np.uint64)[:, None] for kind in KINDS}
    return Presence(marks, np.bitwise_count(marks["used"]) * np.ones((1, 16), np.float32))


# Esther acts early and Maud late. "Essie" is called early, and never acts.
ESTHER, MAUD, ESSIE = range(3)
BOOK = presence_of(
    used=[0x00FF, 0xFF00, 0x000F],
    called=[0, 0xF000, 0x000F],
    acts=[0x00FF, 0xFF00, 0],
    speaks=[0x0F, 0xF000, 0],
)


def test_a_name_that_is_only_called_looks_for_whoever_is_on_stage():
    assert BOOK.own_features()["called_off_stage"].tolist() == [0, 0, np.float32(0.8)]
    one, others, shares = BOOK.companions(np.ones(3))
    row = one[:, 0].tolist().index(ESSIE)
    assert others[row][shares[row] > 0].tolist() == [ESTHER]
    features = BOOK.features(np.array([[ESSIE]]), np.array([[ESTHER, MAUD]]))
    assert features["one.called_near_speech"].tolist() == [[np.float32(0.8), 0]]


def test_joined_names_are_wherever_either_was():
    joined = BOOK.renumbered(np.array([0, 1, 0]))
    assert joined.marks["called"][:, 0].tolist() == [0x000F, 0xF000]
    assert not joined.own_features()["called_off_stage"].any()
