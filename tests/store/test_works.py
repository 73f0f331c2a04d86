import random
import textwrap
from itertools import cycle

import pytest

from booknlp_lite import store
from booknlp_lite.store.volumes import Volume, volume_sets


def works(out):
    """Each book's work, starred if the book is a duplicate."""
    books = store.Snapshot(out).books.to_pylist()
    return {book["book_id"]: book["work_id"] + "*" * book["is_duplicate"] for book in books}


def misread(text, seed):
    draw = random.Random(seed)
    return "".join("c" if draw.random() < 0.005 else letter for letter in text)


def test_reprints_and_scans_are_one_work_and_the_earliest_stands_for_it(out, write, prose):
    write("a", prose(1), year=1900)
    write("b", textwrap.fill(misread(prose(1), 1).upper(), 30, break_long_words=True), year=1850)
    write("c", prose(9, 200) + misread(prose(1), 2))
    write("d", prose(2))
    assert works(out) == {"a": "b*", "b": "b", "c": "b*", "d": "d"}
    store.settle(out, metadata={"a": {"year": 1840}})
    assert works(out) == {"a": "a", "b": "a*", "c": "a*", "d": "d"}


def test_a_quoted_passage_or_a_shared_formula_makes_no_duplicate(out, write, prose):
    write("a", prose(1))
    write("b", prose(1, 400) + prose(2))
    write("c", prose(3, 40) + prose(4, 20))
    write("d", prose(3, 40) + prose(5, 20))
    assert works(out) == {book_id: book_id for book_id in "abcd"}


def test_volumes_are_one_work_but_no_duplicates(out, write, prose):
    write("a1", prose(1), record_id="4678", volume="v.1")
    write("a2", prose(2), record_id="000004678", volume="v.2")
    write("b1", prose(3), title="Destiny, Vol. I", author="Ferrier", volume="1")
    write("b2", prose(4), title="Destiny. Vol. II", author="Ferrier", volume="2")
    write("c", prose(5), title="Destiny", author="Ferrier")
    assert works(out) == {"a1": "a1", "a2": "a1", "b1": "b1", "b2": "b1", "c": "c"}


@pytest.mark.parametrize(
    ("titles", "labels", "sets"),
    [
        (["The works of Ann Vane"], ["v.1", "v.2", "v.3"], []),
        (["Novels and tales"], ["v.1", "v.2"], []),
        (["Vane's complete works"], ["v.1", "v.2"], []),
        (["Tales of the river"], [f"v.{n}" for n in range(30)], []),
        (["Waverley novels"], ["v.1 Oars, pt.1", "v.2 Oars, pt.2", "v.3 The Bell"], [[0, 1]]),
        (["Oars", "Oars: a tale", "The Bell"], ["v.1", "v.2", "v.3"], [[0, 1]]),
        (["Oars I", "Oars. Volume the second", None], ["1", "2", "3"], [[0, 1, 2]]),
        (["The iron works; a novel"], ["v.1", "v.2"], [[0, 1]]),
        (["Oars; by the author of several novels"], [f"v.{n}" for n in range(9)], [list(range(9))]),
    ],
)
def test_only_the_volumes_of_one_work_are_a_set(titles, labels, sets):
    assert (
        volume_sets(Volume("7", label, title, "Vane") for label, title in zip(labels, cycle(titles))) == sets
    )


def test_an_edition_in_other_volumes_counts_once(out, write, prose):
    text = prose(1, 12_000)
    for edition, n_volumes in (("a", 2), ("b", 3)):
        size = len(text) // n_volumes
        for n in range(n_volumes):
            write(
                f"{edition}{n}", misread(text[n * size :][:size], edition), record_id=edition, volume=str(n)
            )
    assert works(out) == {"a0": "a0", "a1": "a0", "b0": "a0*", "b1": "a0*", "b2": "a0*"}
    write("whole", text)
    assert set(works(out).values()) == {"whole", "whole*"}


def test_many_copies_leave_one(out, write, prose):
    for number in range(8):
        write(f"copy{number}", prose(1, 60))
    assert list(works(out).values()) == ["copy0"] + ["copy0*"] * 7
