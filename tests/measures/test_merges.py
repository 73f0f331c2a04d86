import pandas as pd

from booknlp_lite.measures.merges import likely_merges


def merges(cast, mentions=(), speakers=()):
    """Each of `cast` is a name and a gender; a mention is a character and the quote that it stands in."""
    characters = pd.DataFrame(
        [(i, name, [name], gender, False, 100 - i) for i, (name, gender) in enumerate(cast)],
        columns=["character_id", "name", "aliases", "gender", "is_alluded", "n_mentions"],
    )
    named = pd.DataFrame(mentions, columns=["character_id", "quote_id"]).assign(form="PROP", confidence=0.9)
    found = likely_merges(characters, named, pd.DataFrame({"speaker_id": speakers}, dtype=float))
    return [(cast[a][0], cast[b][0]) for a, b in found[["character_id", "other_id"]].to_numpy()]


def test_a_short_name_belongs_to_its_full_form_and_never_to_the_other_gender():
    found = merges([("Ann Vane", "she"), ("Mr. Finch", "he"), ("Thomas Vane", "he"), ("Tom", "he")])
    assert found[0] == ("Tom", "Thomas Vane")
    assert not any("Ann Vane" in pair for pair in found)


def test_a_pet_name_belongs_to_whoever_answers_to_it():
    cast = [("Ann", "she"), ("Bess", "she"), ("Puss", "she")]
    assert merges(cast, [(2, 0), (2, 3)], [0, 0, 1, 0, 1])[0] == ("Puss", "Bess")
    assert merges(cast, [(2, 0), (2, 3)], [1, 1, 0, 1, 0])[0] == ("Puss", "Ann")


def test_a_book_with_one_character_or_none_has_no_merges():
    assert merges([("Ann", "she")]) == merges([]) == []
