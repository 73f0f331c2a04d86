"""Which books a measure counts, how they are grouped, and what is resampled."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypedDict, Unpack

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from booknlp_lite import __version__
from booknlp_lite.errors import BadInput, BadOutput
from booknlp_lite.measures.bootstrap import ESTIMATE, Bootstrap, Ratios, mean_of
from booknlp_lite.measures.intervals import FEWEST_UNITS
from booknlp_lite.measures.methods import Recipe, counted, write_methods
from booknlp_lite.measures.result import Result
from booknlp_lite.measures.sql import quoting_hint
from booknlp_lite.store import Snapshot
from booknlp_lite.store.schema import PART_TABLES

_NULLABLE = {pa.int32(): pd.Int64Dtype(), pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
_ABOUT = ["book_id", "work_id", "title", "author", "year", "author_gender"]
_MODEL = ["model", "model_hash"]
_MAX_DRAWS = 1_000_000

# A work is dated by its earliest copy or volume, and what one of them says of the author holds for all.
_BOOKS_AS_WORKS = """
    SELECT * REPLACE (
        min(year) OVER work AS year,
        coalesce(author, min(author) OVER work) AS author,
        coalesce(author_gender, min(author_gender) OVER work) AS author_gender
    )
    FROM books WINDOW work AS (PARTITION BY work_id)
"""


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    """The options that every measure takes."""

    by: str | Sequence[str] = ()  # Columns of `books`, `decade` or `period`; a list, or joined by commas.
    where: str | None = None  # An SQL condition on those columns.
    book_ids: Sequence[str] | None = None
    period: int = 20  # Years in a `period`, which is named by its first.
    resample: str = "works"  # Or "authors".
    n_draws: int = 10_000
    seed: int = 0
    pool_models: bool = False
    alluded: bool = False  # Whether to keep the characters who are only alluded to.

    def __post_init__(self) -> None:
        if self.resample not in ("works", "authors"):
            raise BadInput(f"Cannot resample {self.resample!r}. Choose works or authors.")
        if not 1 <= self.n_draws <= _MAX_DRAWS:
            raise BadInput(f"The number of draws must be from 1 to {_MAX_DRAWS:,}, not {self.n_draws}.")
        if self.period < 1 or self.seed < 0:
            raise BadInput("The period must be at least one year, and the seed must not be negative.")


class BookOptions(TypedDict, total=False):
    """The fields of `Scope` but for `by`, as keyword arguments."""

    where: str | None
    book_ids: Sequence[str] | None
    period: int
    resample: str
    n_draws: int
    seed: int
    pool_models: bool
    alluded: bool


class ScopeOptions(BookOptions, total=False):
    by: str | Sequence[str]


class Selection:
    """The books in a `Scope`, each text once.

    books:  their rows of the `books` table, with `decade` and `period`, by `book_id`
    groups: the grouping columns, a row per group, in order
    works:  a row per work in a group, with `group` (its row in `groups`), `year`, and numbers for its
            `author`, the `unit` that is resampled, and the `source` that no finding may rest on alone:
            its author, or itself in a group by one author, or -1 in a group of one work
    sql:    the `tables`, any that `where` names, and `chosen` (book_id, i_book, i_work, i_group, i_source),
            from the frames above
    origins: what provenance should say of the books
    """

    def __init__(
        self,
        out: str | Path,
        *,
        of_speech: bool = False,
        tables: Container[str] = PART_TABLES,
        **options: Unpack[ScopeOptions],
    ) -> None:
        self.scope = scope = Scope(**options)
        self.snapshot = Snapshot(out)
        self.sql = self.snapshot.connect(
            [t for t in PART_TABLES if t in tables or t in (scope.where or "").lower()]
        )
        self.notes: list[str] = []
        self._omissions: list[str] = []  # The notes that belong in a paragraph of methods.
        books = self._filtered()
        if of_speech and not len(books := books[~self.leave_out_of_speech(books)]):
            raise BadInput(f"{self.snapshot.out}: no book is left to measure. {self.notes[-1]}")
        self.books = books = self._once_each(books)
        self.by = self._grouping()
        self._check_models()
        self.origins: dict[str, Any] = {"code_hashes": self._checked_code(), **self._unfinished()}
        self.origins |= self._corrected()

        keys = [books[column] for column in self.by] or [np.zeros(len(books))]
        self.group_of_book = books.groupby(keys, dropna=False).ngroup().to_numpy()
        self.work_of_book = books.groupby([self.group_of_book, books["work_id"]]).ngroup().to_numpy()
        self.groups = _firsts(books[self.by], self.group_of_book)
        work = books.groupby("work_id").ngroup()
        name = books["author"].str.casefold().str.replace(r"[\s.,]+", " ", regex=True).str.strip()
        author = name.groupby(name).ngroup().fillna(-1 - work)  # Nameless authors are all different.
        unit = author if scope.resample == "authors" else work
        works = pd.DataFrame({"group": self.group_of_book, "author": author, "unit": unit}).astype(int)
        self.works = works = _firsts(works.assign(year=books["year"]), self.work_of_book)
        peers = works.groupby("group")["author"]
        source = peers.rank("dense").where(peers.transform("nunique") > 1, peers.cumcount())
        works["source"] = source.where(peers.transform("size") > 1, -1).astype(int)
        rows = {"i_book": books.index, "i_work": self.work_of_book, "i_group": self.group_of_book}
        rows["i_source"] = works["source"].to_numpy()[self.work_of_book]
        self.sql.from_df(books[["book_id"]].assign(**rows)).create("chosen")
        self._omissions = list(self.notes)

    def leave_out_of_speech(self, books: pd.DataFrame) -> np.ndarray:
        """Which of these have warnings, and so may lack much of their speech. A note says so."""
        is_warned = np.array(
            [warnings is not None and len(warnings) > 0 for warnings in books["warnings"]], bool
        )
        if n_warned := int(is_warned.sum()):
            some = _some(books["book_id"][is_warned][:3].tolist(), n_warned, ", ")
            self.omit(f"Left out of measures of speech, for their `books.warnings`: {some}.")
        return is_warned

    def leave_out_alluded(self) -> None:
        """From `characters` in `sql`, unless the scope keeps them. A note says how many."""
        if self.scope.alluded:
            return
        [(n_alluded,)] = self.sql.sql(
            "SELECT count(*) FROM characters SEMI JOIN chosen USING (book_id) WHERE is_alluded"
        ).fetchall()
        self.sql.execute("CREATE TEMP VIEW characters AS FROM memory.characters WHERE is_alluded IS NOT TRUE")
        self.origins["n_alluded_left_out"] = n_alluded
        if n_alluded:
            self.omit(
                "Left out as only alluded to, like a Shakespeare or a saint: "
                f"{counted(n_alluded, 'character')}."
            )

    def omit(self, note: str) -> None:
        """Say what is left out, in the notes and in the paragraph of methods."""
        self.notes.append(note)
        self._omissions.append(note)

    def by_work(self, counts: pd.DataFrame) -> pd.DataFrame:
        """Add up each work's volumes: a row per book becomes a row per work."""
        return counts.groupby(self.work_of_book).sum()

    def pooled(self, parts: pd.DataFrame, ratios: Ratios) -> Bootstrap:
        """Ratios of sums, from a row per work."""
        scope = self.scope
        return Bootstrap(self.groups, self.works, parts, ratios, n_draws=scope.n_draws, seed=scope.seed)

    def averaged(self, values: pd.DataFrame) -> Bootstrap:
        """Each column's mean, from a row per work. NaN is no value."""
        return self.pooled(*mean_of(values))

    def labelled(self, rows: pd.DataFrame) -> pd.DataFrame:
        """`rows` with the grouping columns in place of `i_group`."""
        labels = self.groups.iloc[rows["i_group"].to_numpy(int)].reset_index(drop=True)
        labels = labels.rename(columns={name: f"book_{name}" for name in rows.columns})  # A sheet's "rank".
        return labels.join(rows.drop(columns="i_group").reset_index(drop=True))

    def describe(self, group: int) -> str:
        label = self.groups.iloc[[group]].astype("string").fillna("unknown").iloc[0]
        return ", ".join(f"{column} {value}" for column, value in label.items()) or "these books"

    def result(
        self,
        measure: str,
        bootstrap: Bootstrap,
        per_book: pd.DataFrame,
        *,
        recipe: Recipe,
        why_empty: str,
        settings: Mapping[str, Any],
        details: Mapping[str, pd.DataFrame],
    ) -> Result:
        table = bootstrap.table()
        notes = [*self.notes, *self._gaps(table, why_empty)]
        models = self.books.groupby([*_MODEL, "product_version"]).size().reset_index(name="n_books")
        provenance = {
            "format_version": 1,
            "measure": measure,
            "product_version": __version__,
            "tables": str(self.snapshot.out),
            "models": models.to_dict("records"),
            "n_books": len(self.books),
            "n_works": self.books["work_id"].nunique(),
            **self.origins,
            "settings": asdict(self.scope) | {"by": self.by, **settings},
            "notes": notes,
        }
        provenance["methods"] = methods = write_methods(recipe, provenance, self._omissions)
        table.attrs["provenance"] = provenance
        about = self.books[list(dict.fromkeys([*_ABOUT, *self.by]))]
        return Result(
            table=table,
            books=about.join(per_book.drop(columns=about.columns, errors="ignore")),
            details=details,
            provenance=provenance,
            notes=tuple(notes),
            methods=methods,
            bootstrap=bootstrap,
            recipe=recipe,
        )

    def _gaps(self, table: pd.DataFrame, why_empty: str) -> list[str]:
        notes = []
        is_empty = table["value"].isna().to_numpy()
        if is_empty.any():
            groups = np.flatnonzero(is_empty.reshape(len(self.groups), -1).any(axis=1))
            places = _some([self.describe(group) for group in groups[:3]], len(groups), "; ")
            measures = list(table["measure"][is_empty].unique())
            notes.append(f"No value of {_some(measures[:3], len(measures), ', ')} for {places}: {why_empty}.")
        return notes + self.on_intervals(table)

    def on_intervals(self, table: pd.DataFrame) -> list[str]:
        """A note, if some value in this tidy table has no interval."""
        if not (table["low"].isna() & table["value"].notna()).any():
            return []
        units = self.scope.resample
        return [
            "A value has no interval where one would not hold its 95%: it rests on fewer than "
            f"{FEWEST_UNITS} {units}, or on a few that outweigh the rest, or the {units} all agree."
        ]

    def _filtered(self) -> pd.DataFrame:
        scope, out = self.scope, self.snapshot.out
        if not len(self.snapshot.books):
            raise BadOutput(f"{out}: no book is finished. Annotate some with `booknlp-lite run`.")
        rows = self.sql.sql(_BOOKS_AS_WORKS)
        for name, years in (("decade", 10), ("period", int(scope.period))):
            if name not in map(str.casefold, rows.columns):  # The user's own column outranks ours.
                rows = rows.project(f"*, (floor(year / {years}) * {years})::INTEGER AS {name}")
        # Checked first, since `year-born` might run, as one column less another.
        if hint := quoting_hint(scope.where or "", rows.columns):
            raise BadInput(f"Cannot filter by `{scope.where}`. {hint}")
        try:
            kept = rows.filter(scope.where) if scope.where else rows
            books = kept.order("book_id").to_arrow_table().to_pandas(types_mapper=_NULLABLE.get)
        except duckdb.Error as error:
            raise BadInput(
                f"Cannot filter by `{scope.where}`: {str(error).splitlines()[0]}\nWrite SQL, with text in "
                f"single quotes: author_gender = 'woman'. The columns are: {', '.join(rows.columns)}."
            ) from error
        if scope.book_ids is not None:
            wanted = self.snapshot.table("books", book_ids=scope.book_ids, columns=["book_id"])
            books = books[books["book_id"].isin(wanted["book_id"].to_pylist())]
        conditions = [f"`{scope.where}`"] * bool(scope.where) + ["the list of ids"] * (
            scope.book_ids is not None
        )
        asked = " and ".join(conditions)
        if books.empty:
            raise BadInput(f"{out}: no book matches {asked}. `booknlp-lite query` shows what `books` holds.")
        if n_others := len(self.snapshot.books) - len(books):
            self.notes.append(
                f"Left out as not matching {asked}: {n_others:,} of {len(self.snapshot.books):,} books."
            )
        return books

    def _once_each(self, books: pd.DataFrame) -> pd.DataFrame:
        keep = ~books["is_duplicate"].astype(bool)
        # The filter may have taken a work's usual copy and left others. The longest then stands for it.
        orphans = books[~books["work_id"].isin(books["work_id"][keep])]
        keep.loc[orphans.groupby("work_id")["n_words"].idxmax()] = True
        if n_copies := int((~keep).sum()):
            self.notes.append(f"Left out as copies of other books: {n_copies:,} of {len(books):,}.")
        return books[keep].reset_index(drop=True)

    def _grouping(self) -> list[str]:
        asked = self.scope.by.split(",") if isinstance(self.scope.by, str) else self.scope.by
        known = {column.casefold(): column for column in self.books.columns}
        by = []
        for name in filter(None, map(str.strip, asked)):
            column = known.get(name.casefold())
            if column is None:
                raise BadInput(
                    f"{self.snapshot.out}: the books have no column `{name}`. They have: "
                    f"{', '.join(known.values())}. Add your own with `booknlp-lite run --metadata`."
                )
            if column in ("warnings", "unapplied"):
                raise BadInput(
                    f"`{column}` is a list, which cannot group books. Filter by len({column}) instead."
                )
            if column in ESTIMATE:
                raise BadInput(f"Results have a `{column}` column of their own. Rename it in your sheet.")
            n_unknown = int(self.books[column].isna().sum())
            if n_unknown == len(self.books):
                raise BadInput(
                    f"{self.snapshot.out}: `{column}` is empty for every one of these books. "
                    "Supply it in a sheet, with `booknlp-lite run --metadata`."
                )
            if n_unknown:
                self.notes.append(f"Books with no `{column}` are grouped apart: {n_unknown:,}.")
            by.append(column)
        return list(dict.fromkeys(by))

    def _check_models(self) -> None:
        models = self.books[_MODEL].drop_duplicates("model_hash")
        is_kept_apart = "model_hash" in self.by or ("model" in self.by and models["model"].is_unique)
        if len(models) > 1 and not is_kept_apart:
            names = ", ".join(f"{name} ({digest[:12]})" for name, digest in models.to_numpy())
            if not self.scope.pool_models:
                raise BadInput(
                    f"{self.snapshot.out}: these books were annotated by different models: {names}. Their "
                    "differences could pass for a historical trend. Run the books again with one model, "
                    "keep them apart with --by model_hash, choose one with --where, or pass --pool-models."
                )
            self.notes.append(f"Books annotated by different models are pooled: {names}.")
        if len(versions := sorted(self.books["product_version"].unique())) > 1:
            self.notes.append(f"The books were annotated by different releases: {', '.join(versions)}.")

    def _checked_code(self) -> list[str]:
        """Books from before code was recorded, and imported ones, count as having one code: `unrecorded`."""
        books = self.books.assign(code=self.books["code_hash"].fillna("unrecorded"))
        codes = sorted(books["code"].unique())
        goes_with_model = {"model", "model_hash"} & {*self.by} and books.groupby("model_hash")[
            "code"
        ].nunique().max() == 1
        if len(codes) > 1 and "code_hash" not in self.by and not goes_with_model:
            if not self.scope.pool_models:
                raise BadInput(
                    f"{self.snapshot.out}: these books were annotated by different versions of our code: "
                    f"{', '.join(codes)}. Their differences could pass for a historical trend. Run the "
                    "books again, keep them apart with --by code_hash, or pass --pool-models."
                )
            self.notes.append(f"Books annotated by different code are pooled: {', '.join(codes)}.")
        return codes

    def _corrected(self) -> dict[str, Any]:
        """Corrected books are more accurate than the rest, which could pass for a difference between them."""
        counts = self.books.set_index("book_id")[["n_cast_rows", "n_corrections"]]
        known = counts.dropna().astype(int)
        corrected = known[known.any(axis=1)]
        if len(corrected):
            some = _some(corrected.index[:3].tolist(), len(corrected), ", ")
            self.notes.append(
                f"Corrected with a cast file or corrections: {len(corrected):,} of "
                f"{counted(len(counts), 'book')} ({some})."
            )
        return {
            "corrected_books": corrected.to_dict("index"),
            "n_books_uncorrected": len(known) - len(corrected),
            "n_books_corrections_unrecorded": len(counts) - len(known),  # Format 1 does not say.
        }

    def _unfinished(self) -> dict[str, int]:
        """Over the whole folder, since a book that is not in the tables cannot be filtered."""
        missing, outdated = self.snapshot.unfinished()
        for ids, what in (
            (missing, "Books missing from the tables, as they failed or their run has not finished"),
            (
                outdated,
                "Books that are there in an earlier version, as redoing them failed or has not finished",
            ),
        ):
            if ids:
                self.notes.append(f"{what}: {len(ids):,} ({_some(ids[:3], len(ids), ', ')}).")
        return {"n_books_missing": len(missing), "n_books_outdated": len(outdated)}


def _firsts(rows: pd.DataFrame, numbers: np.ndarray) -> pd.DataFrame:
    """Row i is the first of `rows` that has the number i."""
    return rows.iloc[np.unique(numbers, return_index=True)[1]].reset_index(drop=True)


def _some(first_few: Sequence[str], total: int, separator: str) -> str:
    rest = total - len(first_few)
    return separator.join(first_few) + (f" and {rest:,} more" if rest else "")
