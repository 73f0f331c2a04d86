"""Ties of kin and occupations, from the shipped model."""

import csv
import warnings

import pytest

HOUSEHOLD = (
    "Mr. Vane, the curate, lived at the mill with his wife, Mrs. Vane. "
    "Their daughter, Clara Vane, kept the hens.",
    "“Where is your brother, Clara?” said Mrs. Vane.",
    "“He is in the yard, mamma,” said Clara.",
    "Clara went out, and found her brother Tom at the gate. Tom was talking to Dr. Oakley and Hugh Garland.",
    "“Good morning, father,” said Clara to Mr. Vane.",
    "“Good morning,” said Mr. Vane. Mrs. Vane gave her husband his hat, and kissed her son Tom.",
    "Hugh Garland was a blacksmith. Hugh bowed to Mrs. Vane, and Dr. Oakley rode away.",
)


def ties(book):
    return {(tie.character.name, tie.relation, tie.other.name) for tie in book.relations}


def kin(book, name, relation):
    return {relative.name for relative in book.character(name).kin(relation)}


def word_at(book, token_id):
    return book.tables["tokens"]["word"][token_id].as_py()


@pytest.fixture(scope="module")
def household(annotate):
    return annotate(*HOUSEHOLD)


def test_a_household_is_found_whole(household):
    clara, tom = household.character("Clara"), household.character("Tom")
    assert kin(household, "Mr. Vane", "spouse") == {"Mrs. Vane"}
    assert kin(household, "Clara", "parent") == kin(household, "Tom", "parent") == {"Mr. Vane", "Mrs. Vane"}
    assert (clara.kin("sibling"), tom.kin("sibling")) == ([tom], [clara])
    assert not household.character("Hugh").relations and not household.character("Dr. Oakley").relations


def test_a_tie_points_to_its_evidence(household):
    [wedded] = [tie for tie in household.character("Mr. Vane").relations if tie.relation == "spouse"]
    assert word_at(household, wedded.token_id) in ("wife", "husband")
    assert 0.5 < wedded.confidence <= 1 and not wedded.is_corrected


def test_occupations_come_from_appositions_titles_and_predicates(household):
    people = [household.character(name) for name in ("Mr. Vane", "Dr. Oakley", "Hugh", "Clara")]
    assert [person.occupation for person in people] == ["curate", "doctor", "blacksmith", None]
    assert [word_at(household, p.occupation_token_id) for p in people[:3]] == ["curate", "Dr.", "blacksmith"]


MEETING = "Ann Harrow met Hugh Garland at the gate. Hugh bowed, and Ann smiled."


@pytest.mark.parametrize(
    ("sentence", "is_fact"),
    [
        ("Hugh was Ann's brother.", True),
        ("Hugh married Ann in the spring.", True),
        ("Hugh was not Ann's brother.", False),
        ("Ann wished that Hugh were her brother.", False),
        ("People supposed that Hugh was Ann's brother.", False),
        ("Hugh hoped to marry Ann in the spring.", False),
        ("If Hugh married Ann, they would be poor.", False),
        ("“Will you be my wife, Ann?” said Hugh.", False),
    ],
)
def test_what_is_wished_denied_or_supposed_is_no_tie(annotate, sentence, is_fact):
    assert bool(annotate(MEETING, sentence).relations) == is_fact


@pytest.mark.parametrize(
    ("sentence", "occupation"),
    [
        ("Hugh was a sailor.", "sailor"),
        ("Hugh became a sailor.", "sailor"),
        ("Hugh was never a sailor.", None),
        ("Hugh wanted to be a sailor.", None),
        ("Hugh swore like a sailor.", None),
        ("Hugh nodded to Mr. Smith and Miss Cook.", None),
    ],
)
def test_what_is_wished_or_denied_is_no_occupation(annotate, sentence, occupation):
    assert {c.occupation for c in annotate(MEETING, sentence).characters} == {occupation, None}


@pytest.mark.parametrize("text", ["It rained all day.", "Ann walked home.", "Mother was a nurse."])
def test_a_book_without_families_has_an_empty_table(annotate, text):
    assert annotate(text).to_pandas("relations").shape == (0, 7)


@pytest.fixture
def corrected(annotate, tmp_path):
    def annotate_household(*rows, header=("book_id", "name", "kind", "value")):
        with (path := tmp_path / "fixes.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *(("text", *row) for row in rows)])
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always")
            book = annotate(*HOUSEHOLD, corrections=path)
        return book, [str(note.message).replace(f"text: {path}: ", "") for note in notes]

    return annotate_household


def test_corrections_set_and_remove_ties_and_occupations(corrected):
    book, notes = corrected(
        ("Hugh", "child", "Dr. Oakley"),
        ("Mr. Vane", "unrelated", "Mrs. Vane"),
        ("Clara", "occupation", "hen-wife"),
        ("Mr. Vane", "occupation", "None"),
    )
    [tie] = book.character("Dr. Oakley").relations
    assert (tie.relation, tie.other, tie.confidence) == ("parent", book.character("Hugh"), 1)
    assert (tie.is_corrected, tie.token_id, notes) == (True, None, [])
    assert not kin(book, "Mr. Vane", "spouse")
    assert (book.character("Clara").occupation, book.character("Mr. Vane").occupation) == ("hen-wife", None)


def test_a_corrected_tie_displaces_its_rival_and_brings_what_follows(corrected):
    book, _ = corrected(("Dr. Oakley", "parent", "Clara"), ("Dr. Oakley", "parent", "Hugh"))
    assert "Mr. Vane" not in kin(book, "Clara", "parent")
    assert book.character("Hugh") in book.character("Clara").kin("sibling")


def test_a_correction_about_nobody_is_reported(corrected, household):
    book, notes = corrected(
        ("Zed", "spouse", "Clara"), ("Hugh", "sibling", "Hugh Garland"), ("Zed", "occupation", "cook")
    )
    assert sorted(note[:7] for note in notes) == ["line 2:", "line 3:", "line 4:"]
    assert ties(book) == ties(household)
