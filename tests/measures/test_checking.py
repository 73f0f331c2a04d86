import pandas as pd
import pytest
from scipy.stats import binomtest

from booknlp_lite.errors import BadInput
from booknlp_lite.measures import sample_attributions, save_sample, score_verdicts
from booknlp_lite.measures.checking import wilson_interval


@pytest.fixture(scope="module")
def out(module_shelf):
    module_shelf.story("short", "=It was late.", "“Go\nhome,” Ada called.")
    module_shelf.story("long", *(f"“Number {i},” said Ben." for i in range(200)))
    return module_shelf.out


@pytest.mark.parametrize(
    ("kind", "claim", "passage"),
    [
        ("speakers", "is spoken by Ada", "[[“Go home,”]] Ada called"),
        ("mentions", "refers to Ada", "“Go home,” [[Ada]] called"),
        ("attributes", "is done by Ada", "“Go home,” Ada [[called]]"),
        ("events", "really happens", "“Go home,” Ada [[called]]"),
    ],
)
def test_a_claim_is_shown_in_context(out, kind, claim, passage):
    sheet = sample_attributions(out, kind, book_ids=["short"])
    assert sheet[["claim", "passage"]].values.tolist() == [[claim, f"…=It was late. ¶ {passage}.…"]]


def test_the_sample_is_seeded_and_spread_over_the_rows(out):
    sheet = sample_attributions(out, size=40)
    assert sheet.equals(sample_attributions(out, size=60).head(40))
    assert set(sheet.start_char) != set(sample_attributions(out, size=40, seed=1).start_char)
    assert sheet.passage.is_unique
    numbers = sheet.passage.str.extract(r"\[\[“Number (\d+)")[0].dropna().astype(int)
    assert 10 < (numbers < 100).sum() < 30


@pytest.mark.parametrize(("n_right", "n"), [(0, 5), (8, 10), (100, 100), (81, 263)])
def test_wilson_interval(n_right, n):
    expected = binomtest(n_right, n).proportion_ci(method="wilson")
    assert wilson_interval(n_right, n) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("name", ["filled.csv", "filled.xlsx"])
def test_from_sample_to_accuracy(out, cli, tmp_path, name):
    blank, filled = tmp_path / "blank.csv", tmp_path / name
    cli("check", "sample", out, "-n", 12, "-o", blank)
    with pytest.raises(BadInput, match="no row has a verdict"):
        score_verdicts(blank)
    sheet = pd.read_csv(blank).assign(verdict=["y"] * 5 + [" Yes", "TRUE", "1", "n", "wrong", "?", ""])
    if filled.suffix == ".csv":
        sheet.to_csv(filled, sep=";", index=False, encoding="cp1252")
    else:
        sheet.to_excel(filled, index=False)
    last_line = cli("check", "score", filled).stdout.splitlines()[-1]
    assert last_line.split() == ["speakers", "accuracy", "0.8000", "0.4902", "0.9433", "10", "1", "1"]


def test_verdicts_are_never_overwritten(out, tmp_path):
    path = tmp_path / "sheet.csv"
    path.write_text("hours of work")
    with pytest.raises(BadInput, match="may hold verdicts"):
        save_sample(sample_attributions(out), path)
    assert path.read_text() == "hours of work"


@pytest.mark.parametrize(
    ("content", "message"),
    [("verdict,kind\ny,events\nx,events\n", "line 3: 'x' is not a verdict"), ("a,b\n", "no `verdict`")],
)
def test_a_bad_sheet_is_explained(tmp_path, content, message):
    (tmp_path / "sheet.csv").write_text(content)
    with pytest.raises(BadInput, match=message):
        score_verdicts(tmp_path / "sheet.csv")
