import joblib
import pytest

from booknlp_lite.cores import usable_cores


@pytest.mark.parametrize(
    ("per_task", "on_node", "n_cores"), [("", "", 8), ("2", "4", 2), ("", "4", 4), ("64", "", 8)]
)
def test_a_job_keeps_to_its_quota_and_to_what_slurm_allots(monkeypatch, per_task, on_node, n_cores):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", per_task)
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", on_node)
    assert usable_cores() == n_cores
