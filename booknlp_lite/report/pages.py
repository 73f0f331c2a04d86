"""From a template to a page that stands alone: its style and script are inside it, and it fetches nothing."""

import base64
import hashlib
import re
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from booknlp_lite import __version__
from booknlp_lite.files.atomic import replacing
from booknlp_lite.measures.names import name_of
from booknlp_lite.report.story import passages_link

BOOKS_FOLDER, FIGURES_FOLDER, PAGE = "pages", "figures", "index.html"
_POINTS_OF_VIEW = {"first": "first person", "third": "third person", "letters": "letters", "mixed": "mixed"}


def book_folder(book_id: str) -> str:
    """Safe in any file system or address. The hash keeps apart ids that differ only in case or marks."""
    plain = re.sub(r"[^A-Za-z0-9_]+", "-", book_id)[:60].strip("-") or "book"
    return f"{BOOKS_FOLDER}/{plain}-{hashlib.sha256(book_id.encode()).hexdigest()[:8]}"


def records(rows: pd.DataFrame) -> list[dict[Any, Any]]:
    """Rows for a template, with None for every kind of missing value."""
    return rows.astype(object).where(rows.notna(), None).to_dict("records")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.globals |= {"version": __version__, "passages_link": passages_link, "name_of": name_of}
    environment.globals["points_of_view"] = _POINTS_OF_VIEW
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.filters["thousands"] = "{:,}".format
    environment.filters["percent"] = lambda share: "–" if share is None else f"{share:.1%}"
    return environment


def write_page(path: Path, template: str, scripts: list[str], values: Mapping[str, Any]) -> None:
    """`scripts` are those that this page has and others lack."""
    assets = files(__package__) / "templates"
    names = ["address.js", "keys.js", "lists.js", *scripts]
    script = "\n".join((assets / name).read_text("utf-8") for name in names) + "start();\n"
    # The page's policy lets this one script run and no other.
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = _environment().get_template(template).stream(script=script, script_digest=digest, **values)
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(page)
