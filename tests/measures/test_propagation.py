import pandas as pd
import pytest

from booknlp_lite.measures import measure_propagation

CAST = {"Ada": "she", "Ben": "he", "Cora": "she", "Dan": "he", "Eve": "she", "Finn": "he", "I": "unknown"}
PASSIVE = {"Finn": "nsubj:pass", "Eve": "obl", "by": ("case", "Eve")}
PARSES = (
    ("Eve married Finn", "married", "marry", {"Eve": "nsubj", "Finn": "obj"}),
    ("Finn was married by Eve", "married", "marry", PASSIVE),
    ("Eve never married Finn", "married", "marry", {"Eve": "nsubj", "Finn": "obj", "never": "advmod"}),
    ("Eve greeted Finn", "greeted", "greet", {"Eve": "nsubj", "Finn": "obj"}),
    ("I married Finn", "married", "marry", {"I": "nsubj", "Finn": "obj"}),
    ("Finn is dead", "dead", "dead", {"Finn": "nsubj"}),
    ("says", "says", "say", {}),
    ("told", "told", "tell", {}),
)
LATER = "Days passed. Weeks passed. Months passed. Years passed."


def scenes(shelf, *paragraphs):
    shelf.story("a", f"\n\n{LATER}\n\n".join(paragraphs), cast=CAST, parses=PARSES)
    return measure_propagation(shelf.out, n_draws=1)


@pytest.mark.parametrize(
    ("first", "second", "news"),
    [
        ("Eve married Finn,", "“Eve married Finn,” Cora warned Dan.", ["Eve marry Finn"]),
        ("Eve married Finn,", "“Finn was married by Eve,” Cora warned Dan.", ["Eve marry Finn"]),
        ("Finn is dead,", "“Finn is dead,” Cora warned Dan.", ["Finn dead"]),
        ("Eve married Finn,", "“Eve never married Finn,” Cora warned Dan.", []),
        ("Eve married Finn,", "“Eve married Finn?” Cora asked Dan.", []),
        ("Eve married Finn,", "“Eve married Finn,” Cora warned Ben and Ada.", []),  # They were there.
        ("Eve married Finn,", "“Eve married Finn,” Ada warned Dan.", []),  # It was her own news.
        ("Eve married Finn,", "“Eve married Finn,” Dan warned Eve.", []),  # He was not seen to hear it.
        ("Eve greeted Finn,", "“Eve greeted Finn,” Cora warned Dan.", []),
        ("I married Finn,", "“I married Finn,” Cora warned Dan.", []),
    ],
)
def test_implicit(shelf, first, second, news):
    assert scenes(shelf, f"“{first}” Ada warned Cora and Ben.", second).details["cases"].news.tolist() == news


@pytest.mark.parametrize(
    ("scene", "news"),
    [
        ("“Eve says it rains,” Ben warned Dan.", ["Eve says"]),
        ("“Eve told me so,” Ben warned Dan.", ["Eve told me"]),
        ("“Eve told stories,” Ben warned Dan.", []),
        ("“Eve says it rains?” Ben asked Dan.", []),
        ("“Ben says it rains,” Ben warned Dan.", []),
        ("“I told me so,” Ben warned Dan.", []),
        ("“Eve says it rains,” Ben warned Eve.", []),
        ("“Well,” Ben warned Dan. Eve says it rains.", []),
    ],
)
def test_explicit(shelf, scene, news):
    assert scenes(shelf, scene).details["cases"].news.tolist() == news


def test_the_propagator_is_set_against_a_listener_who_kept_quiet(shelf, values, cli, tmp_path):
    # Cora joins the triangle Ada-Ben-Cora to Dan: of her three contacts, one pair know each other.
    result = scenes(
        shelf,
        "“Eve married Finn,” Ada warned Cora. \n\n“Well,” Ben answered.",
        "“Eve married Finn,” Cora warned Dan.\n\n“Eve married Finn,” Cora repeated.",
    )
    expected = {"implicit_per_book": 1, "explicit_per_book": 0, "implicit_women": 1, "quotes_women": 3 / 4}
    expected |= {"implicit_per_1000_quotes_women": 1000 / 3, "implicit_per_1000_quotes_men": 0}
    expected |= {"efficiency_propagators": 7 / 9, "efficiency_controls": 1 / 2, "efficiency_gap": 5 / 18}
    expected |= {"betweenness_gap": 2 / 3, "betweenness_women": 2 / 3, "betweenness_men": float("nan")}
    assert {name: values(result)[name] for name in expected} == pytest.approx(expected, nan_ok=True)
    cli("measure", "propagation", shelf.out, "--cases", tmp_path / "cases.csv")
    columns = ["source", "propagator", "told_ids", "control_id", "heard_quote_id", "quote_id"]
    assert pd.read_csv(tmp_path / "cases.csv")[columns].values.tolist() == [["Ada", "Cora", "[3]", 1, 0, 2]]


def test_a_propagator_counts_once_in_a_book_and_no_control_serves_twice(shelf, values):
    result = scenes(
        shelf,
        "“Eve married Finn,” Ada warned Cora and Eve. \n\n“Finn is dead,” Ada added.\n\n“Well,” Ben "
        "answered.",
        "“Eve married Finn,” Cora warned Dan.",
        "“Finn is dead,” Cora warned Dan.",
        "“Finn is dead,” Eve warned Dan.",
    )
    cases = result.details["cases"].astype({"control_id": float}).fillna(-1)
    assert cases[["propagator", "control_id"]].values.tolist() == [["Cora", 1], ["Cora", -1], ["Eve", -1]]
    counts = result.books.loc[0, ["implicit", "pairs", "n_implicit_propagators"]]
    assert counts.tolist() == [3, 1, 2] and values(result)["implicit_propagators_women"] == 1
