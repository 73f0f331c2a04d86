"""The shipped model through each way in, and the examples in the docs."""

import json
import re
from pathlib import Path

import pytest

from booknlp_lite import annotate, api, read_table, run
from booknlp_lite.booknlp import ALL_STEPS, BookNLP
from booknlp_lite.errors import BadInput
from booknlp_lite.interop import spacy_component  # noqa: F401  An install's entry point imports it.
from booknlp_lite.interop.importer import import_booknlp
from booknlp_lite.interop.writer import export_booknlp
from booknlp_lite.measures import measure_events, measure_gender
from booknlp_lite.readers import SAMPLE

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return run(SAMPLE, tmp_path_factory.mktemp("sample") / "out").out


def test_annotate_gives_the_tables_that_run_writes(out):
    assert annotate(SAMPLE).tables == api.load_book(out, SAMPLE.stem).tables


def test_the_model_is_loaded_once():
    assert api.load_pipeline() is api.load_pipeline("fast")


def test_a_cast_file_without_the_book_is_refused(tmp_path):
    (tmp_path / "cast.csv").write_bytes(b"book_id,name,gender\nferry,Tom Finch,they\n")
    with pytest.raises(BadInput, match="only for ferry"):
        annotate(SAMPLE, cast=tmp_path / "cast.csv")
    book = annotate(SAMPLE, cast=tmp_path / "cast.csv", book_id="ferry")
    assert book.character("Tom Finch").gender == "they"


def test_process_and_export_agree_and_their_files_can_be_measured(out, tmp_path):
    BookNLP("en", {"pipeline": ALL_STEPS, "model": "small"}).process(SAMPLE, tmp_path / "a", SAMPLE.stem)
    export_booknlp(out, tmp_path / "b")
    processed, exported = ({p.name: p.read_bytes() for p in (tmp_path / f).glob("[!.]*")} for f in "ab")
    assert len(processed) == 6 and processed == exported

    assert import_booknlp(tmp_path / "a", tmp_path / "back").n_imported == 1
    counts = ["n_tokens", "n_words", "n_events"]
    assert read_table(tmp_path / "back", "books")[counts].equals(read_table(out, "books")[counts])
    assert measure_events(tmp_path / "back").table.equals(measure_events(out).table)
    assert len(measure_gender(tmp_path / "back").table)


def test_the_tutorial_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for cell in json.loads((DOCS / "tutorial.ipynb").read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert "[Mr. Crowther]" in capsys.readouterr().out
    assert "Margaret" in names["book"]._repr_html_()


def test_the_python_page_runs(capsys):
    names = {}
    for example in re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text("utf-8"), re.DOTALL):
        exec(example, names)
    assert "('“You have missed the coach,”', 'Miss Harrow'" in capsys.readouterr().out
