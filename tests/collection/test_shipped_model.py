import subprocess
import sys

from booknlp_lite import store
from booknlp_lite.collection import run
from booknlp_lite.readers import SAMPLE


def test_the_first_command_is_light_and_a_worker_gives_the_same_tables(tmp_path, out):
    command = [sys.executable, "-X", "importtime", "-m", "booknlp_lite", "run", "-o", out]
    done = subprocess.run(command, capture_output=True, text=True, cwd=SAMPLE.parents[3], check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"duckdb", "dask", "scipy", "sklearn", "torch"}

    here = store.Snapshot(out)
    assert here.table("characters")["name"][0].as_py() in done.stdout
    run(SAMPLE, tmp_path / "apart", workers=1, timeout_s=600)
    apart = store.Snapshot(tmp_path / "apart")
    assert [name for name in store.ALL_TABLES if here.table(name) != apart.table(name)] == []
