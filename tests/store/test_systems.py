"""File systems and systems that behave otherwise than this one."""

import errno
import os
from pathlib import Path

import pytest

from booknlp_lite import store
from booknlp_lite.errors import BadOutput
from booknlp_lite.files import atomic
from booknlp_lite.store import locks


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_without_flock_a_killed_job_does_not_block_the_next(out, write, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    monkeypatch.setattr(locks, "LEASE_S", 0.3)
    write("a")
    lease = out / "_work" / "settle.lease"
    with locks.locked(out / "_work" / "settle"):
        assert locks.is_held(out / "_work" / "settle")
        left = lease.read_text().replace(os.uname().nodename, "another-machine")
    lease.write_text(left)
    assert "another-machine" in left and store.compact(out).n_books == 1


def test_a_table_that_a_reader_holds_open_is_not_called_a_full_disk(out, write, monkeypatch):
    def replace(draft, path):
        if path.name == "books.parquet":
            raise PermissionError(errno.EACCES, "Access is denied")  # As Windows does.
        os.replace(draft, path)

    write("a")
    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(atomic, "_PAUSES_S", (0,))
    with pytest.raises(BadOutput, match=r"books\.parquet.*Close any program"):
        store.settle(out)
    assert len(store.read_table(out, "books")) == 1


def test_duckdb_spills_outside_the_current_folder(out, write, tmp_path, monkeypatch):
    write("a")
    monkeypatch.chdir(tmp_path)
    [(folder,)] = store.connect(out).sql("SELECT current_setting('temp_directory')").fetchall()
    assert Path(folder).parent.is_dir() and not Path(folder).resolve().is_relative_to(tmp_path)
