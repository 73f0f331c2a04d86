"""BookNLP's interface: `from booknlp_lite.booknlp import BookNLP` is the only line a script must change.

Argument names and messages on stdout follow BookNLP's, and not this project's habits.
"""

import argparse
import os
import sys
import time
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import booknlp_lite
from booknlp_lite.api import annotate, load_pipeline
from booknlp_lite.errors import BadInput, BookNLPError
from booknlp_lite.interop.booknlp_format import GENDER_CATEGORIES
from booknlp_lite.interop.writer import Options, write_files

ALL_STEPS = "entity,quote,supersense,event,coref"

_MODELS = {"small": "fast", "big": "best", "fast": "fast", "best": "best"}
_OWN_WEIGHTS = "BookNLP's weights do not load here. Run `booknlp-lite train`, and give its folder as `model`."
_REFUSED = {
    "entity_model_path": _OWN_WEIGHTS,
    "coref_model_path": _OWN_WEIGHTS,
    "quote_attribution_model_path": _OWN_WEIGHTS,
    "referential_gender_hyperparameterFile": "the gender priors cannot be replaced or turned off. "
    "Remove it; a cast file can set any character's gender.",
}
_KNOWN = {"pipeline", "model", "model_path", "spacy_model", "pronominalCorefOnly", "referential_gender_cats"}


class BookNLP:
    """Checks the settings and loads the model once, for any number of calls to `process`."""

    def __init__(self, language: str, model_params: Mapping[str, Any]) -> None:
        if language != "en":
            raise BadInput(f"`language` is {language!r}, but only English is supported. Pass 'en'.")
        _check_keys(model_params)
        self._options = Options(
            steps=frozenset(step.strip() for step in str(model_params["pipeline"]).split(",")),
            gender_categories=model_params.get("referential_gender_cats", GENDER_CATEGORIES),
            pronouns_only=bool(model_params.get("pronominalCorefOnly")),
        )
        self._pipeline = load_pipeline(_model(model_params))

    def process(
        self, inputFile: str | os.PathLike[str], outputFolder: str | os.PathLike[str], idd: object
    ) -> None:
        """Annotate one file, and write `<idd>.tokens` and the rest in `outputFolder`."""
        started, path = time.perf_counter(), Path(inputFile)
        if _is_blank(path):  # Scripts that loop over a folder count on this not being an error.
            print(f"Input file is empty: {path}")
            return
        book = annotate(path, model=self._pipeline)
        write_files(book.tables, book.text, Path(outputFolder), str(idd), self._options, source=path)
        elapsed_s, n_tokens = time.perf_counter() - started, book.tables["tokens"].num_rows
        print(f"--- TOTAL (excl. startup): {elapsed_s:.3f} seconds ---, {n_tokens} words")


def _check_keys(params: Mapping[str, Any]) -> None:
    for key, example in (("pipeline", ALL_STEPS), ("model", "small")):
        if key not in params:
            raise BadInput(f"`model_params` has no `{key}`. Add {key!r}: {example!r}.")
    for key in params:
        if key in _REFUSED:
            raise BadInput(f"`{key}` cannot be honoured: {_REFUSED[key]}")
        if key not in _KNOWN:
            warnings.warn(f"`{key}` is not a BookNLP setting, and is ignored.", stacklevel=3)
    if params.get("spacy_model", "en_core_web_sm") != "en_core_web_sm":
        raise BadInput(
            "`spacy_model` cannot be honoured: tags and parses come from booknlp-lite's own model, "
            "with en_core_web_sm's labels. Remove it."
        )


def _model(params: Mapping[str, Any]) -> str | Path:
    name = str(params["model"])
    if name == "custom":
        raise BadInput(f"`model` 'custom' cannot be honoured: {_OWN_WEIGHTS}")
    if name not in _MODELS and not os.path.isdir(name):
        raise BadInput(f"`model` is {name!r}. Choose 'small', 'big' or the folder of a model you trained.")
    # It says where models are kept, and only the big one is not in the package.
    if _MODELS.get(name) == "best" and "model_path" in params:
        return booknlp_lite.prepare(Path(params["model_path"], "booknlp-lite-best"))
    return _MODELS.get(name) or Path(name)


def _is_blank(path: Path) -> bool:
    return (
        path.is_file() and path.stat().st_size < 1024 and not path.read_bytes().strip(b" \t\r\n\xef\xbb\xbf")
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m booknlp_lite.booknlp", description="Annotate one book.")
    parser.add_argument("-l", "--language", required=True, help="en")
    parser.add_argument("-i", "--inputFile", required=True, help="the book")
    parser.add_argument("-o", "--outputFolder", required=True, help="where to write BookNLP's six files")
    parser.add_argument("--id", required=True, help="their name, less the extension")
    given = parser.parse_args()
    try:
        booknlp = BookNLP(given.language, {"pipeline": ALL_STEPS, "model": "small"})
        booknlp.process(given.inputFile, given.outputFolder, given.id)
    except BookNLPError as error:
        sys.exit(f"booknlp-lite: {error}")


if __name__ == "__main__":
    main()
