"""Write a network as a model folder: one file of int8 weights, and ONNX graphs that point into it."""

import copy
import io
import json
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from booknlp_lite.nn.model import TOKENIZER, WEIGHTS, write_manifest
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.nodes import Trait
from booknlp_lite.nn.passage import ROW_TOKENS
from booknlp_lite.nn.weights import SCALE


def write_model(network: Network, tokenizer_json: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    network.save(folder / WEIGHTS)
    (folder / TOKENIZER).write_bytes(tokenizer_json.encode())
    stand_in = _with_runtime_operators(network)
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


def _with_runtime_operators(network: Network) -> Network:
    stored = network.stored_weights()
    stand_in = copy.deepcopy(network).cpu().eval()
    for name, module in list(stand_in.named_modules()):
        if isinstance(module, nn.Linear | nn.Embedding):
            levels, scale = (torch.from_numpy(stored[f"{name}.weight{end}"]) for end in ("", SCALE))
            stand_in.set_submodule(name, _Int8(module, levels, scale))
    for layer in stand_in.encoder.bert.layer:
        layer.attention.self = _FusedAttention(layer.attention.self)
    return stand_in


class _Int8(nn.Module):
    """A linear layer, or without a bias an embedding."""

    def __init__(self, module: nn.Module, levels: Tensor, scale: Tensor) -> None:
        super().__init__()
        self.weight, self.weight_scale = nn.Buffer(levels), nn.Buffer(scale)
        self.bias: Tensor | None = getattr(module, "bias", None)
        self.input_gain: Tensor | None = getattr(module, "input_gain", None)

    def forward(self, inputs: Tensor) -> Tensor:
        if self.bias is None:
            return self.weight[inputs].float() * self.weight_scale[inputs]
        inputs = inputs if self.input_gain is None else inputs * self.input_gain
        return _QuantizedProduct.apply(inputs, self.weight, self.weight_scale, self.bias)


class _QuantizedProduct(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, inputs: Tensor, levels: Tensor, scale: Tensor, bias: Tensor) -> Tensor:
        return inputs @ (levels * scale) + bias

    @staticmethod
    def symbolic(graph: Any, inputs: Any, levels: Any, scale: Any, bias: Any) -> Any:
        no_zero_point = graph.op("prim::Constant")
        no_zero_point.setType(torch._C.OptionalType.ofTensor())
        product = graph.op("com.microsoft::DynamicQuantizeMatMul", inputs, levels, scale, no_zero_point, bias)
        return product.setType(scale.type().with_sizes([None, None, levels.type().sizes()[1]]))


class _FusedAttention(nn.Module):
    """Takes no mask: on the CPU, windows are never padded."""

    def __init__(self, attention: Any) -> None:
        super().__init__()
        self.query, self.key, self.value = attention.query, attention.key, attention.value
        self.n_heads = attention.query.weight.shape[1] // attention.attention_head_size

    def forward(self, states: Tensor, *_: Any, **__: Any) -> tuple[Tensor, None]:
        return _Attention.apply(self.query(states), self.key(states), self.value(states), self.n_heads), None


class _Attention(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, n_heads: int) -> Tensor:
        return value.clone()  # Tracing needs only the shape.

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, n_heads: int) -> Any:
        output = graph.op("com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=n_heads)
        return output.setType(query.type())
