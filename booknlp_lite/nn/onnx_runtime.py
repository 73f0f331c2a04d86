"""The int8 export on ONNX Runtime: the CPU path."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.model import PARTS, WEIGHTS
from booknlp_lite.nn.passage import Windows


class OnnxRuntime:
    """Each call uses one thread. The pipeline fills the cores with chunks, which scales better."""

    def __init__(self, folder: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It keeps a plan for every shape, and shapes seldom recur.
        self._encoder, self._tagger, self._linker = (
            onnxruntime.InferenceSession(folder / f"{part}.onnx", options, ["CPUExecutionProvider"])
            for part in PARTS
        )
        with safe_open(folder / WEIGHTS, "numpy") as weights:
            transitions, first, last = (
                weights.get_tensor(f"tagger.entities.crf.{end}transitions") for end in ("", "start_", "end_")
            )
        self.crf = (transitions, first, last)

    def encode(self, windows: Windows) -> Floats:
        """One window at a time: nothing is padded, and int8 scales depend on that window alone."""
        states = None
        for i, n in enumerate(windows.lengths):
            inputs = {"pieces": windows.pieces[i : i + 1, :n], "flags": windows.flags[i : i + 1, :n]}
            (output,) = self._encoder.run(None, inputs)
            if states is None:
                states = np.empty((*windows.flags.shape, output.shape[-1]), np.float32)
            states[i, :n] = output[0]
        assert states is not None
        return states

    def tag(self, vectors: Floats, sentences: Ints) -> list[NDArray[Any]]:
        return self._tagger.run(None, {"vectors": vectors, "sentences": sentences})

    def link(self, vectors: Floats, traits: Floats) -> list[NDArray[Any]]:
        return self._linker.run(None, {"vectors": vectors, "traits": traits})
