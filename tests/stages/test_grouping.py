from types import SimpleNamespace

import numpy as np
import pytest

from booknlp_lite.stages.cast.grouping import Gathering
from booknlp_lite.stages.cast.groups import N_CANDIDATES
from booknlp_lite.stages.cast.stories import find_stories, within_stories
from booknlp_lite.stages.state.names import Name, Names
from booknlp_lite.stages.state.ranker import Questions


def gathered(count, odds_of):
    """Every group is a candidate of every other, and `odds_of` judges their sets of members."""

    def questions(group, changed):
        n = group.max() + 1
        others = [[j for j in range(n) if j != i] + [-1] * (N_CANDIDATES + 1 - n) for i in range(n)]
        return Questions(np.arange(n), np.array(others), {})

    def judge(asked):
        members = [{*np.flatnonzero(gathering.group == g)} for g in [*asked.rows, -1]]
        return np.array([[odds_of(members[i], members[j]) for j in asked.candidates[i]] for i in asked.rows])

    gathering = Gathering(SimpleNamespace(count=np.array(count, float), questions=questions))
    gathering.run(judge)
    return gathering


def test_a_shared_name_joins_its_likelier_bearer_and_does_not_join_the_two():
    """Tom, Tom Vane and Tom Finch."""
    gathering = gathered([50, 20, 20], lambda a, b: -5.0 if {1, 2} <= a | b else 3.0 + (2 in a | b))
    assert gathering.group.tolist() == [0, 1, 0]


def test_a_join_can_make_the_next_one_plain():
    """Miss Vane is not Ann, until Ann is Ann Vane."""
    gathering = gathered([50, 5, 20], lambda a, b: 4.0 if a | b in ({0, 1}, {0, 1, 2}) else -2.0)
    assert gathering.group.tolist() == [0, 0, 0]


@pytest.mark.parametrize(("odds", "is_doubted"), [(6.0, False), (0.3, True), (-0.3, True), (-6.0, False)])
def test_a_close_call_leaves_doubt_whichever_way_it_goes(odds, is_doubted):
    assert ((gathered([50, 40], lambda a, b: odds).risks[0] > 0.3) == is_doubted).all()


def book_of(*chapters):
    words = [word for chapter in chapters for word in chapter.split() * 10]
    names = sorted(set(words))
    chapter = np.repeat(np.arange(len(chapters)), [10 * len(chapter.split()) for chapter in chapters])
    of_node = np.array([names.index(word) for word in words])
    return Names(names=[Name("", (word,)) for word in names], spellings=names, of_node=of_node), chapter


def test_a_collection_has_two_marys_and_one_detective():
    casts = ["aa ab ac ad ae af ", "ba bb bc bd be bf ", "ca cb cc cd ce cf "]
    names, chapter = book_of(
        f"{casts[0] * 3} mary stroud", f"{casts[1] * 3} stroud", f"{casts[2] * 3} mary stroud"
    )
    story = find_stories(names, chapter, 3)
    assert story.tolist() == [0, 1, 2]
    words = [name.words[0] for name in within_stories(names, story[chapter], ()).names]
    assert (words.count("mary"), words.count("stroud")) == (2, 1)
    assert [
        name.story for name in within_stories(names, story[chapter], ()).names if name.words == ("ba",)
    ] == [1]


def test_a_story_may_have_several_chapters():
    names, chapter = book_of("aa ab", "ab aa", "ba bb", "ca cb", "cb cc", "cc ca")
    assert find_stories(names, chapter, 6).tolist() == [0, 0, 1, 2, 2, 2]


def test_a_novel_whose_people_come_and_go_is_one_story():
    names, chapter = book_of("aa ab ac", "ab ac ad", "aa ad ae", "ae af ab", "af aa ac")
    assert not find_stories(names, chapter, 5).any()
