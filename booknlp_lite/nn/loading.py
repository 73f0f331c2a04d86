"""Finding a model's folder, and choosing a runtime for it."""

from pathlib import Path

from booknlp_lite.nn.devices import chosen_device
from booknlp_lite.nn.model import (
    SENSES,
    SHIPPED,
    SHIPPED_NAMES,
    TOKENIZER,
    WEIGHTS,
    checked_config,
    read_manifest,
)
from booknlp_lite.nn.predictor import Predictor, Runtime
from booknlp_lite.nn.senses import Senses


def model_folder(model: str | Path) -> Path:
    """The first use of `best` downloads its encoder."""
    if model == "best":
        from booknlp_lite.nn.preparing import prepare

        return prepare()
    return SHIPPED / model if model in SHIPPED_NAMES else Path(model)


def load_predictor(model: str | Path, device: str | Runtime) -> Predictor:
    """`device` may be a runtime that already holds the model."""
    folder = model_folder(model)
    config = checked_config(folder)
    runtime = load_runtime(folder, chosen_device(device)) if isinstance(device, str) else device
    senses = Senses.load(folder / SENSES) if SENSES in read_manifest(folder)[1] else None
    return Predictor(config, (folder / TOKENIZER).read_text(encoding="utf-8"), runtime, senses)


def load_runtime(folder: Path, device: str) -> Runtime:
    if device == "cpu":
        from booknlp_lite.nn.onnx_runtime import OnnxRuntime

        return OnnxRuntime(folder)
    from booknlp_lite.nn.batching import BatchingRuntime
    from booknlp_lite.nn.modules.network import Network
    from booknlp_lite.nn.torch_runtime import TorchRuntime

    return BatchingRuntime(TorchRuntime(Network(checked_config(folder)).load(folder / WEIGHTS).to(device)))
