"""Stand-ins for torch's layers that trace to ONNX Runtime's quickest operators.

ONNX Runtime's fused attention and its fused residual with LayerNorm are slower at our sizes.
"""

import copy
from typing import Any

import torch
from torch import Tensor, nn

from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.weights import LINEAR_LEVELS, SCALE


def with_runtime_operators(network: Network) -> Network:
    """A copy for tracing alone: some of its parts give only the right shape."""
    stored = network.stored_weights()
    stand_in = copy.deepcopy(network).cpu().eval()
    for name, module in list(stand_in.named_modules()):
        if isinstance(module, nn.Linear | nn.Embedding):
            levels, scale = (torch.from_numpy(stored[f"{name}.weight{end}"]) for end in ("", SCALE))
            stand_in.set_submodule(name, _Int8(module, levels, scale))
    for layer in stand_in.encoder.bert.layer:
        layer.attention.self = _WindowAttention(layer.attention.self)
    entities = stand_in.tagger.entities
    entities.lstms = nn.ModuleList(map(_Int8BiLstm, entities.lstms))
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
        """Quantizing is a node of its own, so that layers which read the same input share it."""
        steps, step, zero = graph.op("DynamicQuantizeLinear", inputs, outputs=3)
        product = graph.op(
            "com.microsoft::MatMulIntegerToFloat", steps, levels, step, scale, zero, _left_out(graph), bias
        )
        return product.setType(scale.type().with_sizes([None, None, levels.type().sizes()[1]]))


class _WindowAttention(nn.Module):
    """For one window. It takes no mask: on the CPU, windows are never padded."""

    def __init__(self, attention: Any) -> None:
        super().__init__()
        self.query, self.key, self.value = attention.query, attention.key, attention.value
        self.head_width = attention.attention_head_size
        self.width = attention.query.weight.shape[1]

    def forward(self, states: Tensor, *_: Any, **__: Any) -> tuple[Tensor, None]:
        by_head = (-1, self.width // self.head_width, self.head_width)
        query, key, value = (part(states).reshape(by_head) for part in (self.query, self.key, self.value))
        return _Attention.apply(query, key, value, self.head_width**-0.5).reshape(1, -1, self.width), None


class _Attention(torch.autograd.Function):
    """The inputs and the output are (slot, head, width of a head)."""

    @staticmethod
    def forward(_: Any, query: Tensor, key: Tensor, value: Tensor, scale: float) -> Tensor:
        return value.clone()

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, scale: float) -> Any:
        product = "com.microsoft::FusedMatMul"  # `transBatch` reads each head where it lies, with no copy.
        scores = graph.op(product, query, key, transBatchA_i=1, transBatchB_i=1, transB_i=1, alpha_f=scale)
        mixed = graph.op(product, graph.op("Softmax", scores), value, transBatchB_i=1)
        return graph.op("Transpose", mixed, perm_i=[1, 0, 2]).setType(value.type())


class _Int8BiLstm(nn.Module):
    """Its weights are stored as floats. The runtime works out their levels once, when it loads the graph."""

    def __init__(self, lstm: Any) -> None:
        super().__init__()
        self.hidden_size: int = lstm.hidden_size
        for name, parameter in lstm.named_parameters():
            self.register_parameter(name, parameter)

    def forward(self, inputs: Tensor) -> tuple[Tensor]:
        bias = torch.cat([self._both_ways("bias_ih"), self._both_ways("bias_hh")], 1)
        weights = (*self._quantized("weight_ih"), *self._quantized("weight_hh"))
        outputs = _QuantizedLstm.apply(self.hidden_size, inputs.transpose(0, 1), bias, *weights)
        return (outputs.permute(2, 0, 1, 3).flatten(2),)

    def _both_ways(self, name: str) -> Tensor:
        """With the gates in ONNX's order: input, output, forget and cell."""
        both = torch.stack([self.get_parameter(f"{name}_l0{way}") for way in ("", "_reverse")])
        input_gate, forget, cell, output = both.chunk(4, 1)
        return torch.cat([input_gate, output, forget, cell], 1)

    def _quantized(self, name: str) -> tuple[Tensor, Tensor, Tensor]:
        """Levels, scales and zero points."""
        weight = self._both_ways(name).transpose(1, 2)
        scale = weight.abs().amax(1).clamp(min=1e-8) / LINEAR_LEVELS
        return (weight / scale[:, None]).round().to(torch.int8), scale, (0 * scale).to(torch.int8)


class _QuantizedLstm(torch.autograd.Function):
    """From (cell, row, width) to (cell, way, row, width / 2)."""

    @staticmethod
    def forward(_: Any, size: int, inputs: Tensor, *__: Tensor) -> Tensor:
        return inputs.unflatten(2, (2, size)).transpose(1, 2).clone()

    @staticmethod
    def symbolic(graph: Any, size: int, inputs: Any, bias: Any, *weights: Any) -> Any:
        across, along = weights[:3], weights[3:]
        output = graph.op(
            "com.microsoft::DynamicQuantizeLSTM",
            *(inputs, across[0], along[0], bias, *[_left_out(graph)] * 4, *across[1:], *along[1:]),
            hidden_size_i=size,
            direction_s="bidirectional",
        )
        return output.setType(inputs.type().with_sizes([None, 2, None, size]))


def _left_out(graph: Any) -> Any:
    """In place of an optional input."""
    return graph.op("prim::Constant").setType(torch._C.OptionalType.ofTensor())
