"""The torch modules as a runtime: for a GPU, and for scoring a network while it trains."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.modules.network import Network
from booknlp_lite.nn.passage import Windows


class TorchRuntime:
    def __init__(self, network: Network) -> None:
        self._network = network.eval()
        self._device = next(network.parameters()).device
        self._most_rows: dict[torch.nn.Module, int] = {}
        if self._device.type == "cuda":
            torch.backends.cuda.enable_cudnn_sdp(False)  # It plans anew for each batch size.
        crf = network.tagger.entities.crf
        transitions, first, last = (
            scores.detach().cpu().numpy()
            for scores in (crf.transitions, crf.start_transitions, crf.end_transitions)
        )
        self.crf = (transitions, first, last)

    def encode(self, windows: Windows) -> Floats:
        return self._run(self._network.encoder, windows.pieces, windows.flags)[0]

    def tag(self, vectors: Floats, sentences: Ints) -> list[NDArray[Any]]:
        return self._run(self._network.tagger, vectors, sentences)

    def link(self, vectors: Floats, traits: Floats) -> list[NDArray[Any]]:
        return self._run(self._network.linker, vectors, traits)

    def _run(self, module: torch.nn.Module, *inputs: NDArray[Any]) -> list[NDArray[Any]]:
        """In as few passes as memory allows. What did not fit once is not tried again."""
        n = len(inputs[0])
        while True:
            step = min(n, self._most_rows.get(module, n))
            try:
                parts = [self._pass(module, *(a[i : i + step] for a in inputs)) for i in range(0, n, step)]
                return [np.concatenate(outputs) for outputs in zip(*parts, strict=True)]
            except torch.OutOfMemoryError:
                if step == 1:
                    raise
                self._most_rows[module] = step // 2

    def _pass(self, module: torch.nn.Module, *inputs: NDArray[Any]) -> list[NDArray[Any]]:
        halves = torch.autocast("cuda", torch.float16, enabled=self._device.type == "cuda")
        with torch.inference_mode(), halves:
            outputs = module(*(torch.from_numpy(array).to(self._device) for array in inputs))
        outputs = outputs if isinstance(outputs, tuple) else (outputs,)
        return [(out.float() if out.is_floating_point() else out).cpu().numpy() for out in outputs]
