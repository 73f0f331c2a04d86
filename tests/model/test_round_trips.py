"""From the tables to a sheet, and back."""

import shutil

import pandas as pd
import pytest

from booknlp_lite import read_table, run
from booknlp_lite.export.cast import export_cast
from booknlp_lite.export.corrections import export_corrections
from booknlp_lite.measures import measure_events, sample_attributions, save_sample
from booknlp_lite.readers import SAMPLE


@pytest.fixture(scope="module")
def annotated(tmp_path_factory):
    return run([SAMPLE], tmp_path_factory.mktemp("sample") / "out").out


@pytest.fixture
def out(annotated, tmp_path):
    return shutil.copytree(annotated, tmp_path / "out")


def exported(export, out, path):
    export(out, path)
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_an_exported_row_has_what_is_needed_to_judge_it(out, tmp_path):
    sheet, mentions = exported(export_cast, out, tmp_path / "cast.csv"), read_table(out, "mentions")
    n_uses = mentions.text.str.endswith("Margaret").sum()
    [row] = sheet[sheet.aliases.str.contains("Margaret")].itertuples()
    assert f"Margaret: {n_uses} (in chapter" in row.uses
    assert row.passage.count("[[") == 1


def test_a_cast_in_force_is_exported_as_it_was_given_whatever_its_names(out, tmp_path):
    name = '=Meg; "the heiress", Jr.'
    given = {"book_id": SAMPLE.stem, "name": name, "aliases": "Margaret", "gender": "they", "chapters": "0-9"}
    pd.DataFrame([given]).to_csv(tmp_path / "given.csv")
    run(out=out, cast=tmp_path / "given.csv")
    before, sheet = read_table(out, "characters"), exported(export_cast, out, tmp_path / "cast.csv")
    assert ("'" + name, "Margaret", "they", "0 to 9") in zip(
        sheet.name, sheet.aliases, sheet.gender, sheet.chapters, strict=True
    )
    run(out=out, cast=tmp_path / "cast.csv")
    after = read_table(out, "characters")
    assert name in set(after.name) and set(zip(after.name, after.gender, strict=True)) == set(
        zip(before.name, before.gender, strict=True)
    )
    assert not len(read_table(out, "books").unapplied[0])


def test_a_check_sheet_corrects_the_tables_until_it_is_withdrawn(out, tmp_path):
    before, sample = read_table(out, "quotes"), sample_attributions(out, "speakers", size=3)
    sample["verdict"], sample.loc[0, "name"] = ["n", "n", "y"], "nobody"
    save_sample(sample, tmp_path / "judged.csv")
    assert measure_events(out).provenance["corrected_books"] == {}

    run(out=out, corrections=tmp_path / "judged.csv")
    after, wrong = read_table(out, "quotes"), before.start_char.isin(sample.start_char[:2])
    assert after.is_corrected.tolist() == wrong.tolist()
    result = measure_events(out)
    assert result.provenance["corrected_books"] == {SAMPLE.stem: {"n_cast_rows": 0, "n_corrections": 2}}
    assert "Corrected with a cast file or corrections: 1 of 1 book" in result.methods

    in_force = exported(export_corrections, out, tmp_path / "all.csv")
    assert (in_force.line.tolist(), in_force.name[0]) == (["2", "3"], "nobody")
    assert after.speaker_id[before.start_char == sample.start_char[0]].isna().all()
    run(out=out, withdraw=tmp_path / "all.csv")
    pd.testing.assert_frame_equal(read_table(out, "quotes"), before)


def test_every_run_reports_a_correction_that_had_no_effect(out, tmp_path, caplog):
    (path := tmp_path / "fixes.csv").write_text(
        f"book_id,passage,kind,name\n{SAMPLE.stem},[[Zounds]],speaker,Tom\n"
    )
    for result in (run(out=out, corrections=path), run([SAMPLE], out)):
        assert [note.split(". Copy")[0] for note in result.unapplied] == [
            f"{path}: line 2: the passage is not in this book"
        ]
    assert caplog.text.count("line 2: the passage") == 2
