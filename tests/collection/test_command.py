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
