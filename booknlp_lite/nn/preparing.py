"""`best` ships without its encoder. Joined with the hub's, its files make an ordinary model folder."""

import shutil
from pathlib import Path

from filelock import FileLock
from huggingface_hub import cached_assets_path, hf_hub_download
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from booknlp_lite.errors import BadModel, BadOutput
from booknlp_lite.files.atomic import replacing
from booknlp_lite.nn.hub import HUB_WEIGHTS, ROBERTA, stored_hub_weights
from booknlp_lite.nn.model import (
    MANIFEST,
    SHIPPED,
    TOKENIZER,
    WEIGHTS,
    checked_config,
    model_identity,
    read_manifest,
)
from booknlp_lite.nn.weights import in_full_precision

OWN_WEIGHTS = "adapters.safetensors"  # All but the hub's.
_LOCK = ".preparing"


def prepare(folder: str | Path | None = None) -> Path:
    """Download the encoder of `best` and write the whole model, unless that is done. Returns its folder.

    By default the folder is in the Hugging Face cache, where `--model best` finds it.
    """
    try:
        identity = model_identity("best")
        folder = Path(folder or cached_assets_path("booknlp-lite", "best", identity[1])).expanduser()
        if not _holds(folder, identity):
            _make_room(folder)
            with FileLock(folder / _LOCK):
                if not _holds(folder, identity):  # Another worker may have done it meanwhile.
                    _assemble(SHIPPED / "best", folder)
    except OSError as error:
        raise BadOutput(
            f"{error.filename or folder}: cannot be written ({error.strerror or error}). The model `best` "
            "needs 700 MB: make room, or set HF_HOME to a folder that has it."
        ) from error
    return folder


def _holds(folder: Path, identity: tuple[str, str]) -> bool:
    try:
        return model_identity(folder) == identity and bool(checked_config(folder))
    except BadModel:
        return False


def _make_room(folder: Path) -> None:
    """The lock's file stays, and marks the folder as one that may be written over."""
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()) and not (folder / _LOCK).exists():
        raise BadOutput(f"{folder}: this folder is not empty. Choose a new one, or delete it first.")
    (folder / _LOCK).touch()


def _assemble(shipped: Path, folder: Path) -> None:
    """Until every checksum is right the folder loads as no model, so stopping anywhere does no harm."""
    config, files = read_manifest(shipped)
    downloads = {name: _download(name) for name in (TOKENIZER, HUB_WEIGHTS)}
    try:
        own = in_full_precision(load_file(shipped / OWN_WEIGHTS))
        with replacing(folder / WEIGHTS) as draft:
            draft.write_bytes(save(own | stored_hub_weights(ROBERTA, downloads[HUB_WEIGHTS], config, own)))
        for name in [*files.keys() - {WEIGHTS}, "README.md", MANIFEST]:
            with replacing(folder / name) as draft:
                shutil.copyfile(downloads.get(name, shipped / name), draft)
        checked_config(folder)
    except (SafetensorError, BadModel) as error:
        raise BadModel(
            f"{downloads[HUB_WEIGHTS].parents[2]}: this download is damaged, or else {shipped} is. "
            "Delete the download and try again; if that fails, install booknlp-lite again."
        ) from error


def _download(name: str) -> Path:
    try:
        return Path(hf_hub_download(ROBERTA.repository, name, revision=ROBERTA.revision))
    except Exception as error:  # The hub client lets its HTTP libraries' errors through, and changes them.
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise BadModel(
            f"The model `best` needs {ROBERTA.repository} from huggingface.co, and the download failed "
            f"({cause}). Check the network, and that 700 MB are free under HF_HOME. Without a network, run "
            "`booknlp-lite prepare -o DIR` on another machine, copy DIR over, and use --model DIR."
        ) from error
