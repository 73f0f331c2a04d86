"""The network, defined once, in torch. The base install runs its ONNX export and never imports this."""
