"""Choosing a runtime for a model."""

from importlib.util import find_spec
from pathlib import Path
from shutil import which

from booknlp_lite.errors import BadInput, require_extra
from booknlp_lite.nn.model import TOKENIZER, WEIGHTS, checked_config, model_folder
from booknlp_lite.nn.predictor import Predictor, Runtime


def load_predictor(model: str | Path, device: str) -> Predictor:
    folder = model_folder(model)
    config = checked_config(folder)
    runtime: Runtime
    if chosen_device(device) == "cuda":
        from booknlp_lite.nn.modules.network import Network
        from booknlp_lite.nn.torch_runtime import TorchRuntime

        runtime = TorchRuntime(Network(config).load(folder / WEIGHTS).cuda())
    else:
        from booknlp_lite.nn.onnx_runtime import OnnxRuntime

        runtime = OnnxRuntime(folder)
    return Predictor(config, (folder / TOKENIZER).read_text(encoding="utf-8"), runtime)


def chosen_device(device: str) -> str:
    """ "cpu" or "cuda". Importing torch takes seconds, so "auto" asks it only where NVIDIA's driver is."""
    if device not in ("auto", "cpu", "cuda"):
        raise BadInput(f"There is no device {device!r}. Choose auto, cpu or cuda.")
    if device == "cpu" or (device == "auto" and not (find_spec("torchcrf") and which("nvidia-smi"))):
        return "cpu"
    require_extra("torch", "A GPU", "torch", "transformers", "torchcrf")
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        raise BadInput(
            "torch finds no GPU on this machine. Install a CUDA build of torch, or use --device cpu."
        )
    return "cuda" if torch.cuda.is_available() else "cpu"
