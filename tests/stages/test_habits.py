import numpy as np

from booknlp_lite.stages.resolve.habits import Habits
from booknlp_lite.stages.state.beliefs import Beliefs


def spoken_by(speakers):
    turns = np.arange(len(speakers))
    return Beliefs.summed(len(turns), turns, np.array(speakers), np.ones(len(turns)))


def test_a_turn_fits_the_one_who_uses_its_words_even_if_it_was_given_to_another():
    turns = np.arange(200)
    speakers = turns % 2
    speakers[100] = 1
    habits = Habits(turns, turns % 2, spoken_by(speakers), prior_items=10)
    fit = habits.of(np.array([100, 101, -1]), np.tile([0, 1, -1, 7], (3, 1)))
    assert np.sign(fit).tolist() == [[1, -1, 0, 0], [-1, 1, 0, 0], [0, 0, 0, 0]]


def test_a_scene_is_no_evidence_for_itself():
    turns = np.arange(20)
    habits = Habits(turns, turns % 2, spoken_by(turns % 2), prior_items=10)
    assert not habits.of(turns, np.tile([0, 1], (20, 1))).any()


def test_speech_of_rare_words_or_of_nobody_fits_everyone_alike():
    none = np.zeros(0, int)
    for items, speakers in ((none, [0, 1]), (np.arange(2), [-1, -1])):
        assert not Habits(items, items, spoken_by(speakers), 10).of(np.arange(2), np.eye(2, dtype=int)).any()
