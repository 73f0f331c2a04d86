"""How every figure looks and is saved: fit for a paper, and readable without colour vision."""

import io
import math
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from booknlp_lite.errors import BadInput
from booknlp_lite.files.atomic import replacing

# Okabe and Ito's palette. Colour is never the only cue: each series also has its own marker.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#222222", "#CC79A7", "#E69F00", "#56B4E9", "#8C8C8C")
MARKERS = "os^DvPX<>*p"  # Eleven against eight colours, so that 88 series differ.
DASHES = ("-", "--", ":", "-.")
WIDTH_IN = 7.0  # A journal's text width.
BAND_KEY = (
    "Bands are 95% intervals. Numbers count the works at a point; a hollow one has too few for an interval."
)
_CAPTION_CHARS, _MOST_NUMBERED = 140, 24
_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "savefig.dpi": 300,
    "svg.fonttype": "none",  # Words stay words, for editors and screen readers.
    "svg.hashsalt": "booknlp-lite",  # The same figure gives the same file.
    "text.parse_math": False,  # A name may hold dollar signs.
    "text.usetex": False,
}


@contextmanager
def styled() -> Iterator[None]:
    """Wraps, or decorates, whatever draws or saves. The caller's own settings are left as they were."""
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The SVG's viewer has more fonts than we do.
        yield


def new_figure(height_in: float) -> Figure:
    return Figure((WIDTH_IN, height_in), layout="constrained")


def label(text: object, width: int = 28) -> str:
    """One short line of users' text, without the control characters that XML forbids."""
    line = " ".join("".join(c if c.isprintable() else " " for c in str(text)).split())
    return line if len(line) <= width else f"{line[: width - 1]}…"


def series_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def draw_band(axes: Axes, rows: pd.DataFrame, x: str, name: str, index: int) -> None:
    """A line through `value`, in a band from `low` to `high`. A point with no interval is hollow.

    The line's label has the range of `n_books`. Where it varies, each point has its own beside it.
    """
    at, value, low, high = (rows[column].to_numpy(float) for column in (x, "value", "low", "high"))
    style, text = series_style(index), label(name)
    axes.fill_between(at, low, high, color=style["color"], alpha=0.15, linewidth=0)
    axes.vlines(at, low, high, color=style["color"], alpha=0.4, linewidth=0.7)  # A lone point has no band.
    if "n_books" in rows and len(valued := rows.dropna(subset="value")):
        text += f" (n = {count_range(valued['n_books'])})"
        if valued["n_books"].nunique() > 1:
            look = {"textcoords": "offset points", "ha": "center", "size": 5.5, "color": style["color"]}
            step = math.ceil(len(valued) / _MOST_NUMBERED)  # More would overprint.
            for *point, n in valued[[x, "value", "n_books"]].to_numpy(float)[::step]:
                axes.annotate(f"{n:,.0f}", point, (0, -9 if index % 2 else 4), **look)
    axes.plot(at, value, label=text, linestyle=DASHES[index % len(DASHES)], **style)
    bare = np.isnan(low)
    axes.plot(at[bare], value[bare], linestyle="", markerfacecolor="white", **style)


def count_range(counts: pd.Series) -> str:
    return "–".join(f"{n:,}" for n in sorted({int(counts.min()), int(counts.max())}))


def draw_dots(axes: Axes, x: pd.Series, y: pd.Series, *, color: str, marker: str, name: str = "") -> None:
    """A small mark for each book, the fainter the more there are."""
    alpha = float(np.clip(6 / np.sqrt(len(x) + 1), 0.03, 0.6))
    # Rasterized, or a large collection's dots would make an SVG of many megabytes.
    look = {"color": color, "marker": marker, "alpha": alpha, "rasterized": len(x) > 2_000}
    axes.scatter(x.to_numpy(float), y.to_numpy(float), 7, linewidths=0, label=name, **look)  # type: ignore[arg-type]


def add_caption(figure: Figure, text: str) -> None:
    """Beneath the figure and inside its file, so that it goes wherever the figure goes."""
    lines = textwrap.fill(label(text, 2_000), _CAPTION_CHARS)
    figure.supxlabel(lines, x=0.01, ha="left", size=6.5, color="0.25")


def year_axis(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(axis="x", useOffset=False)


def narrative_axis(axes: Axes) -> None:
    axes.set(xlim=(0, 1), xlabel="Narrative time")
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def check_figure_path(path: str | Path) -> Path:
    if Path(path).suffix.lower() not in (".svg", ".png", ".pdf"):
        raise BadInput(f"{path}: cannot tell the figure's format. End the name in .svg, .png or .pdf.")
    return Path(path)


@styled()
def save_figure(figure: Figure, path: str | Path) -> bytes:
    """Write in the format that the suffix names, and return what was written."""
    path, drawn = check_figure_path(path), io.BytesIO()
    kind = path.suffix[1:].lower()
    figure.savefig(drawn, format=kind, metadata={"Date": None} if kind == "svg" else None)
    figure.set_layout_engine("none")  # Laying out costs as much as drawing, and holds for every format.
    with replacing(path) as draft:
        draft.write_bytes(drawn.getvalue())
    return drawn.getvalue()


class Published(NamedTuple):
    inline: str  # SVG for a page to hold, where its links work.
    files: dict[str, bytes]  # By suffix.


def publish(figure: Figure, folder: Path, name: str) -> Published:
    """Save as SVG and PNG."""
    files = {kind: save_figure(figure, folder / f"{name}.{kind}") for kind in ("svg", "png")}
    svg = files["svg"].decode()
    svg = re.sub(r"<metadata>.*?</metadata>", "", svg[svg.index("<svg") :], count=1, flags=re.DOTALL)
    # Ids must differ between the figures of one page. Matplotlib escapes `<` and `>` in text.
    return Published(re.sub(r"<[^>]*>", lambda tag: _within_page(tag[0], name), svg), files)


def _within_page(tag: str, name: str) -> str:
    if tag.startswith("<a "):
        return tag.replace(' target="_blank"', "")
    return re.sub(r'( id="|href="#|url\(#)', rf"\1{name}-", tag)
