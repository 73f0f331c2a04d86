import shutil

import pyarrow.parquet as pq
import pytest

from booknlp_lite import store
from booknlp_lite.store import bundles
from tests.store.test_tables import names

CASTS = [f"{book_id} {name}" for book_id in "abcde" for name in ("Anna", "Tom")]


def bundled(out):
    return sorted(sorted({*pq.read_table(path)["book_id"].to_pylist()}) for path in paths(out))


def paths(out):
    return list(out.joinpath("_ledger").glob("characters-*"))


@pytest.fixture(autouse=True)
def five_books(out, write, monkeypatch):
    monkeypatch.setattr(bundles, "BUNDLE_BOOKS", 2)
    for book_id in "abcde":
        write(book_id)
    store.settle(out)


def test_a_query_opens_bundles_in_place_of_their_books(out):
    assert bundled(out) == [["a", "b"], ["c", "d"]]
    assert names(out) == CASTS
    [(view,)] = (
        store.connect(out).sql("SELECT sql FROM duckdb_views WHERE view_name = 'characters'").fetchall()
    )
    assert view.count(".parquet") == 3


def test_a_book_that_is_redone_is_never_read_from_its_bundle(out, write):
    write("b", "Clara walked.")
    expected = [*CASTS[:2], "b Clara", *CASTS[4:]]
    assert names(out) == expected
    store.settle(out)
    assert names(out) == expected


def test_removing_and_compacting_leave_no_copy(out):
    store.remove(out, "a")
    assert bundled(out) == [["b", "e"], ["c", "d"]]
    store.compact(out)
    assert not paths(out)
    assert names(out) == CASTS[2:]


def test_a_bundle_that_is_cut_short_or_repeated_changes_nothing(out):
    cut, repeated = paths(out)
    cut.write_bytes(cut.read_bytes()[:100])
    shutil.copy(repeated, repeated.with_name(f"characters-{'0' * 16}.parquet"))
    assert names(out) == CASTS
    store.settle(out)
    assert bundled(out) == [["a", "b"], ["c", "d"]]
