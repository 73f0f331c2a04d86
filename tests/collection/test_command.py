from typer.testing import CliRunner

from booknlp_lite.cli import app
from booknlp_lite.store.schema import PART_TABLES
from tests.collection.stand_in import story


def test_the_summary_has_the_cast_attention_events_and_the_folder(tmp_path, out, start):
    text = "Anna walked to the mill and Anna waited by it, so Anna called to him, but Tom stayed in the barn."
    (tmp_path / "[bold]mill.txt").write_text(text)
    stdout, stderr = start("run", tmp_path / "[bold]mill.txt", "-o", out).communicate()
    assert "[bold]mill: 21 words" in stdout and "Anna" in stdout and not stderr
    assert "women 75%, men 25%" in stdout and "Events per token: 16.7%" in stdout and str(out) in stdout


def test_failures_set_the_exit_status_and_compaction_reports_its_files(shelf, out, start):
    (shelf / "bug.txt").write_text(story("bug") + "BUG")
    process = start("run", shelf, "-o", out, "--workers", 1)
    stdout, stderr = process.communicate()
    assert process.returncode == 1 and "1 book failed" in stderr and "Annotated 4 books" in stdout
    assert (
        f"{4 * len(PART_TABLES)} files are now {len(PART_TABLES)}" in start("compact", out).communicate()[0]
    )


def test_the_summary_names_the_five_most_doubtful_casts_of_this_run(tmp_path, out, in_process):
    def summary(folder, **doubts):
        (tmp_path / folder).mkdir()
        for name, doubt in doubts.items():
            (tmp_path / folder / f"{name}.txt").write_text(f"{story(name)} She had a doubt of {doubt} or so.")
        done = CliRunner().invoke(app, ["run", str(tmp_path / folder), "-o", str(out)])
        assert done.exit_code == 0, done.output
        return done.output

    doubted = summary("first", a=0.6, b=0.9, c=0.2, d=0.7, e=0.55, f=0.8, g=0.65)
    assert "The main cast may be wrong in b, f, d, g, a (see books.cast_doubt)." in doubted
    assert f"`booknlp-lite export cast {out} -o cast.csv`" in doubted
    assert "may be wrong" not in summary("second", h=0.5, i=0.1)
