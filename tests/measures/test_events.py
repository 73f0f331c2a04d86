import pytest

from booknlp_lite import store
from booknlp_lite.measures import measure_events


def test_a_group_is_the_unweighted_mean_of_its_works(shelf, values):
    shelf.counts("a", n_tokens=100, events=range(10))
    shelf.counts("b1", n_tokens=300, events=range(2), record_id="1")
    shelf.counts("b2", n_tokens=100, events=range(6), record_id="1")
    result = measure_events(shelf.out)
    assert values(result) == pytest.approx(
        {"event_ratio": (0.10 + 0.02) / 2, "event_distance": (10 + 50) / 2}
    )
    assert result.table.n_books[0] == 2 and "fewer than 10 works" in result.notes[-1]
    assert result.books.event_distance.tolist() == pytest.approx([10, 150, 100 / 6])


def test_a_work_without_events_has_a_ratio_but_no_distance(shelf):
    shelf.counts("a", n_tokens=10, events=[1])
    shelf.counts("b", n_tokens=10)
    table = measure_events(shelf.out).table
    assert table[["value", "n_books"]].values.tolist() == [[0.05, 2], [10, 1]]


def test_the_command_shows_the_difference_between_groups(shelf, cli):
    for book, n_events in enumerate([1, 1, 4, 4]):
        gender = "woman" if n_events == 4 else "man"
        shelf.counts(f"b{book}", n_tokens=10, events=range(n_events), author_gender=gender)
    shown = cli("measure", "events", shelf.out, "--by", "author_gender").stdout
    assert "woman man event_ratio 0.3000 4" in " ".join(shown.split())


@pytest.mark.parametrize("labels", [("v.2", "v.10"), ("vol. V", "vol. IX")])
@pytest.mark.parametrize("is_text_free", [False, True])
def test_narrative_time_runs_through_the_volumes_in_order(shelf, labels, is_text_free):
    store.create(shelf.out, is_text_free=is_text_free)
    shelf.counts("z", n_tokens=6, events=[3, 4], people=[0, 1, 2], record_id="1", volume=labels[0])
    shelf.counts("a", n_tokens=4, events=[1, 2, 3], people=[0], record_id="1", volume=labels[1])
    timeline = measure_events(shelf.out, n_bins=3).details["timeline"].groupby("measure")
    # The thirds of ten tokens are 0-3, 4-6 and 7-9.
    assert timeline.get_group("event_ratio").value.tolist() == pytest.approx([1 / 4, 1 / 3, 1])
    assert timeline.get_group("person_ratio").value.tolist() == pytest.approx([3 / 4, 1 / 3, 0])
    assert timeline.get_group("person_ratio").position.tolist() == pytest.approx([1 / 6, 3 / 6, 5 / 6])
