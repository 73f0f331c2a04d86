"""Write a network as a model folder: one file of int8 weights, and ONNX graphs that point into it."""

import io
import json
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from booknlp_lite.nn.model import SENSES, TOKENIZER, WEIGHTS, write_manifest
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.modules.operators import with_runtime_operators
from booknlp_lite.nn.nodes import Trait
from booknlp_lite.nn.passage import ROW_TOKENS
from booknlp_lite.nn.senses import Senses


def write_model(network: Network, tokenizer_json: str, folder: Path, senses: Senses | None = None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SENSES).unlink(missing_ok=True)  # They were fitted on another network's vectors.
    if senses:
        senses.save(folder / SENSES)
    network.save(folder / WEIGHTS)
    (folder / TOKENIZER).write_bytes(tokenizer_json.encode())
    stand_in = with_runtime_operators(network)
    width, n_pieces = network.config.vector_width, len(network.encoder.piece_gains)
    samples = {
        "encoder": {"pieces": torch.ones(1, 9, n_pieces).long(), "flags": torch.ones(1, 9).long()},
        "tagger": {
            "vectors": torch.ones(2, ROW_TOKENS, width),
            "sentences": torch.ones(2, ROW_TOKENS).long(),
        },
        "linker": {"vectors": torch.ones(1, 7, 3 * width), "traits": torch.ones(1, 7, len(Trait))},
    }
    for part, inputs in samples.items():
        graph = _trace(stand_in.get_submodule(part), inputs, varying_axis=0 if part == "tagger" else 1)
        _point_at_weights(graph, part, folder / WEIGHTS)
        (folder / f"{part}.onnx").write_bytes(graph.SerializeToString())
    write_manifest(folder, network.config)


def _trace(module: nn.Module, inputs: dict[str, Tensor], varying_axis: int) -> onnx.ModelProto:
    file = io.BytesIO()
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but the newer one takes a minute and unrolls each LSTM.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            file,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=20,
            do_constant_folding=False,  # Folding would rename weights. The runtime folds when it loads.
            input_names=list(inputs),
            dynamic_axes={name: {varying_axis: "n"} for name in inputs},
        )
    return onnx.load_from_string(file.getvalue())


def _point_at_weights(model: onnx.ModelProto, part: str, weights: Path) -> None:
    with weights.open("rb") as file:  # Safetensors: the header's length, the header, then the data.
        header_size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(header_size))
    for tensor in model.graph.initializer:
        start, end = header[f"{part}.{tensor.name}"]["data_offsets"]
        onnx.external_data_helper.set_external_data(
            tensor, weights.name, 8 + header_size + start, end - start
        )
        tensor.ClearField("raw_data")
