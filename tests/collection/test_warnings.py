"""A book that cannot be read rightly says so, from the run to the measures and the report."""

import pytest
from typer.testing import CliRunner

from booknlp_lite import annotate, store
from booknlp_lite.cli import app
from booknlp_lite.errors import BadInput
from booknlp_lite.measures import measure_events, measure_gender, measure_networks
from booknlp_lite.readers import read_string
from booknlp_lite.report import write_report

MARKED = "“Is there a boat tonight?” asked Mrs. Hale.\n\n“Not in this wind,” said Mr. Vane.\n\n" * 3
UNMARKED = "Where is the key? asked Miss Grey.\n\nIt lies under the stone, said Mr. Bell.\n\n" * 3


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder = tmp_path_factory.mktemp("warned")
    for name, text in (("marked", MARKED), ("unmarked", UNMARKED)):
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    out = tmp_path_factory.mktemp("tables") / "out"
    done = CliRunner().invoke(
        app, ["run", str(folder), "-o", str(out), "--workers", "1"], catch_exceptions=False
    )
    return out, done.output


def test_the_table_and_the_summary_have_the_warning(ran):
    out, summary = ran
    marked, [warning] = store.Snapshot(out).books["warnings"].to_pylist()
    assert marked == []
    assert warning.startswith("Speech without marks: there are 6 speech tags")
    assert f"unmarked: {warning}" in summary


def test_measures_of_speech_leave_the_book_out_and_say_so(ran):
    out, _ = ran
    gender, networks = measure_gender(out, n_draws=1), measure_networks(out, n_draws=1)
    assert gender.books["speech"].isna().tolist() == [False, True]
    assert gender.books["characters"].notna().all()
    assert networks.books["book_id"].tolist() == ["marked"]
    for result in (gender, networks):
        assert "Left out of measures of speech, for their `books.warnings`: unmarked." in result.notes
    assert len(measure_events(out, n_draws=1).books) == 2
    with pytest.raises(BadInput, match="no book is left"):
        measure_networks(out, book_ids=["unmarked"])


def test_the_report_shows_it(ran, tmp_path):
    report = write_report(ran[0], tmp_path / "report", book_ids=["unmarked"])
    for page in (report.index, report.pages["unmarked"]):
        assert "Speech without marks" in page.read_text(encoding="utf-8")


def test_annotate_warns():
    with pytest.warns(UserWarning, match="Speech without marks"):
        annotate(text=UNMARKED)


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        (MARKED, []),
        (MARKED + "She didn\ufffdt row. " * 4, ["Garbled marks"]),
        (MARKED + f"[Footnote: {'It was a boat. ' * 200}]", ["Much left out"]),
    ],
    ids=["clean", "garbled", "left out"],
)
def test_the_readers_warn(text, starts):
    assert [warning.partition(":")[0] for warning in read_string(text, "a").warnings] == starts
