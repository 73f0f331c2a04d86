from importlib.util import find_spec
from shutil import which

from booknlp_lite.errors import BadInput, require_extra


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
