"""A researcher does everyday things in a random order, and we keep our own account of what should result."""

import random
import shutil

import pyarrow.parquet as pq
import pytest

from booknlp_lite import store
from booknlp_lite.collection import run
from tests.collection.stand_in import story


class Researcher:
    def __init__(self, home, seed):
        self.home, self.draw, self.out = home, random.Random(seed), home / "out"
        self.shelf, self.model, self.n_steps = home / "shelf", "fast", 0
        self.shelf.mkdir()
        self.finished, self.casts, self.cells = (
            {},
            {},
            {},
        )  # Texts by id; names by id; values by id and column.
        self.add()

    def run(self, on_progress=None, **options):
        run(self.shelf, self.out, on_progress=on_progress, **options)
        self.finished |= {path.stem: path.read_text() for path in self.shelf.iterdir()}

    def some_book(self):
        return self.draw.choice(sorted(self.shelf.iterdir()))

    def file(self, text):
        path = self.home / f"file{self.draw.randrange(2)}.csv"  # Sometimes the name of an earlier one.
        path.write_text(text)
        return path

    def add(self, shelf=None):
        ((shelf or self.shelf) / f"book{self.n_steps}.txt").write_text(story(self.draw.random()))
        if not shelf:
            self.run()

    def edit_and_move(self):
        path = self.some_book()
        path.write_text(path.read_text() + "Tom left.")
        self.shelf = shutil.move(self.shelf, self.home / f"shelf{self.n_steps}")
        self.run()

    def correct(self):
        book_id = self.some_book().stem
        self.casts[book_id] = f"Name{self.n_steps}"
        self.run(cast=self.file(f"book_id,name\n{book_id},{self.casts[book_id]}"))

    def describe(self):
        later = f"book{self.n_steps + self.draw.randint(1, 3)}"
        ids, name = (self.some_book().stem, later), self.draw.choice(["year", "rank"])
        self.cells |= {(book_id, name): 1800 + self.n_steps for book_id in ids}
        self.run(metadata=self.file(f"id,{name}\n" + "".join(f"{i},{1800 + self.n_steps}\n" for i in ids)))

    def change_model_and_stop(self):
        def stop(progress):
            if progress.n_done:
                raise KeyboardInterrupt

        self.model = {"fast": "best", "best": "fast"}[self.model]
        with pytest.raises(KeyboardInterrupt):
            self.run(stop, model=self.model)
        self.run()

    def remove(self):
        if len(list(self.shelf.iterdir())) > 1:
            path = self.some_book()
            store.remove(self.out, path.stem)
            path.unlink()
            del self.finished[path.stem]

    def compact(self):
        store.compact(self.out)

    def lose(self):
        lost = self.out / self.draw.choice(
            ["_ledger", "_ledger/ledger.parquet", "books", "_work", "booknlp-lite.json"]
        )
        shutil.rmtree(lost) if lost.is_dir() else lost.unlink()
        assert store.Snapshot(self.out).books["book_id"].to_pylist() == sorted(self.finished)
        self.draw.choice([self.run, self.compact])()

    def truncate(self):
        folder = self.draw.choice(["tokens", "characters", "part-lists", "books", "_ledger", "failures"])
        path = self.draw.choice(sorted((self.out / folder).iterdir()))
        path.write_bytes(path.read_bytes()[:-30])
        self.run()

    def copy_another_folder_over(self):
        shelf, out = self.home / f"other{self.n_steps}", self.home / f"out{self.n_steps}"
        shelf.mkdir()
        self.add(shelf)
        run(shelf, out, model=self.model)
        shutil.copytree(out, self.out, dirs_exist_ok=True)
        store.compact(self.out)
        shutil.copytree(shelf, self.shelf, dirs_exist_ok=True)
        assert len(store.finished(self.out)) == len(self.finished) + 1
        self.run()

    def edit_and_copy_a_backup_over(self):
        backup = shutil.copytree(self.out, self.home / f"backup{self.n_steps}")
        self.draw.choice([self.edit_and_move, self.correct, self.describe, self.compact])()
        shutil.copytree(backup, self.out, dirs_exist_ok=True)
        self.draw.choice([self.run, self.compact])()

    def check(self):
        """As another program would read the folders."""
        books = pq.read_table(self.out / "books").to_pylist()
        assert [book["book_id"] for book in books] == sorted(self.finished)
        texts = pq.read_table(self.out / "texts").to_pylist()
        assert sorted((row["book_id"], row["text"]) for row in texts) == sorted(self.finished.items())
        assert len(pq.read_table(self.out / "tokens")) == sum(book["n_tokens"] for book in books)
        for row in pq.read_table(self.out / "characters").to_pylist():
            assert row["aliases"] == ([self.casts[row["book_id"]]] if row["book_id"] in self.casts else [])
        for book in books:
            assert (book["model_hash"], book["is_duplicate"]) == (self.model, False)
            for name in ("year", "rank"):
                assert book.get(name) == self.cells.get((book["book_id"], name))
        assert store.Snapshot(self.out).unfinished() == ([], [])


STEPS = (
    *("add", "add", "edit_and_move", "correct", "describe", "describe", "change_model_and_stop", "remove"),
    *("compact", "lose", "truncate", "copy_another_folder_over", "edit_and_copy_a_backup_over"),
)


@pytest.mark.parametrize("seed", [0, 1, 6])
def test_no_book_correction_or_row_is_lost_and_none_counts_twice(tmp_path, in_process, seed):
    researcher = Researcher(tmp_path, seed)
    for step in researcher.draw.sample(STEPS * 2, 2 * len(STEPS)):
        print(step)
        researcher.n_steps += 1
        getattr(researcher, step)()
        researcher.check()
