import pandas as pd
import pytest

from training.corpora.lives import is_same_work
from training.scoring.lives import massey_verdicts


@pytest.mark.parametrize(
    ("ours", "labelled", "is_same"),
    [
        ("vicar", "clergyman", True),
        ("captain", "army officer", True),
        ("mill-owner", "mill owner", True),
        ("doctor", "doctor's assistant", False),
        ("cook", "butler", False),
        ("cook", "", False),
    ],
)
def test_synonyms_are_the_same_work(ours, labelled, is_same):
    assert is_same_work(ours, labelled) == is_same


def test_each_of_masseys_ties_counts_once_under_any_name():
    people = {"Ann Vane": ["Ann", "Mrs. Vane"], "Tom Vane": ["Tom"], "Ned Vane": ["Ned"]}
    label = {"characters": [{"name": name, "aliases": aliases} for name, aliases in people.items()]}
    rows = pd.DataFrame(
        [
            ("Mrs. Vane", "husband/wife", "Tom"),
            ("Tom Vane", "husband/wife", "Ann"),
            ("Ned", "child", "Ann"),
            ("Vane", "parent", "Ned"),
        ],
        columns=["character_1", "fine_category", "character_2"],
    )
    ours = {("Ann Vane", "spouse", "Tom Vane"), ("Tom Vane", "spouse", "Ann Vane")}
    assert list(massey_verdicts(rows, label, ours)) == [(True, True), (True, False), (False, False)]
