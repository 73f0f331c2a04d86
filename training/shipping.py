"""The inverse of `booknlp_lite.nn.preparing`: a whole `best` model, less what the hub supplies."""

import shutil
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file, save

from booknlp_lite.nn.hub import HUB_WEIGHTS, ROBERTA, stored_hub_weights
from booknlp_lite.nn.model import MANIFEST, TOKENIZER, WEIGHTS, read_manifest, write_manifest
from booknlp_lite.nn.preparing import OWN_WEIGHTS
from booknlp_lite.nn.weights import in_full_precision


def without_encoder(whole: Path, shipped: Path) -> None:
    config, files = read_manifest(whole)
    weights = load_file(whole / WEIGHTS)
    download = Path(hf_hub_download(ROBERTA.repository, HUB_WEIGHTS, revision=ROBERTA.revision))
    from_hub = stored_hub_weights(ROBERTA, download, config, weights)
    # The LSTMs are not in int8, and in full precision they would be nearly half of the package.
    own = {k: v.astype(np.float16) if ".lstms." in k else v for k, v in weights.items() if k not in from_hub}
    # Storing and loading moves a scale's last bit, and the checksum must be that of a user's copy.
    (whole / WEIGHTS).write_bytes(save(in_full_precision(own) | from_hub))
    write_manifest(whole, config)
    shipped.mkdir(parents=True, exist_ok=True)
    (shipped / OWN_WEIGHTS).write_bytes(save(own))
    for name in {*files, MANIFEST} - {WEIGHTS, TOKENIZER}:
        shutil.copyfile(whole / name, shipped / name)
