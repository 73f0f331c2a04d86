"""Where any reader knows the people of a short passage to be."""

import pytest

OPENING = "Miss Harrow lived at Oakley Park. Mr. Vane was born in London, and he loved London."


def placed(book):
    return {(row.character.name, row.relation, row.place.name) for row in book.whereabouts}


def test_a_houses_names_are_joined_but_not_a_town_and_its_street(annotate):
    book = annotate(
        OPENING,
        "The gardens at Oakley were large, and she was happy at Oakley. Everyone called at the Park.",
        "Mr. Vane had studied in Oxford. He had a shop in Oxford Street.",
    )
    assert {place.name: set(place.aliases) for place in book.places if place.is_named} == {
        "Oakley": {"Oakley", "Oakley Park", "the Park"},
        **{name: {name} for name in ("London", "Oxford", "Oxford Street")},
    }
    house = book.place("Oakley Park")
    assert [place.name for place in book.places if place.is_building and place.is_named] == ["Oakley"]
    assert house.n_mentions == len(house.mentions) == 4
    assert book.tables["tokens"]["word"][house.token_id].as_py() == "Oakley"
    assert {("Miss Harrow", "in", "Oakley"), ("Mr. Vane", "in", "London")} <= placed(book)


@pytest.mark.parametrize(
    ("sentence", "relation"),
    [
        ("Miss Harrow stayed in London for a month.", "in"),
        ("Miss Harrow set out for London.", "to"),
        ("Miss Harrow had just come from London.", "from"),
        ("Miss Harrow left London in the spring.", "from"),
        ("Miss Harrow passed through London.", "through"),
        ("Miss Harrow did not stay in London.", None),
        ("Miss Harrow had never been in London.", None),
        ("Miss Harrow wished to live in London.", None),
        ("Miss Harrow dreamed that she was in London.", None),
        ("If Miss Harrow lived in London, all would be well.", None),
        ("Miss Harrow might be in London.", None),
        ("Was Miss Harrow in London?", None),
        ("Perhaps Miss Harrow was in London.", None),
        ("Miss Harrow talked about London.", None),
        ("Miss Harrow liked the doctor from London.", None),
    ],
)
def test_only_what_is_stated_places_anyone(annotate, sentence, relation):
    book = annotate(OPENING, sentence)
    rows = [row for row in book.character("Miss Harrow").whereabouts if row.place.name == "London"]
    assert [row.relation for row in rows] == [relation] * bool(relation)
    for row in rows:
        assert row.mention.text == "London" and row.mention.start_char > len(OPENING)
        assert row.token_id == row.mention.start_token and 0 < row.confidence < 1


def test_a_room_is_known_by_its_owner_and_must_recur(annotate):
    book = annotate(
        "Miss Harrow went into her bedroom. Mr. Vane sat in his bedroom and wrote. He had passed a barn.",
        "In the morning Mr. Vane left his bedroom. Miss Harrow stayed in her bedroom.",
    )
    assert {(p.name, p.n_mentions, p.is_building) for p in book.places} == {
        ("Miss Harrow’s bedroom", 2, True),
        ("Mr. Vane’s bedroom", 2, True),
    }
    assert ("Mr. Vane", "from", "Mr. Vane’s bedroom") in placed(book)


def test_a_headings_capitals_make_no_name(annotate):
    book = annotate("THE KEY TO THE GARDEN", "Miss Harrow sat in the garden. She loved the garden.")
    assert [(place.name, place.is_named) for place in book.places] == [("the garden", False)]


@pytest.mark.parametrize(
    ("text", "n_places"), [("Miss Harrow laughed at Mr. Vane.", 0), ("It rained in London.", 1), ("Rain.", 0)]
)
def test_a_book_may_place_no_one(annotate, text, n_places):
    book = annotate(text)
    assert (len(book.places), len(book.whereabouts)) == (n_places, 0)
