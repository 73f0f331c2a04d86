"""Requests from many threads, run as one batch. A single chunk would leave most of a GPU idle."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import numpy as np
from numpy.typing import NDArray

from booknlp_lite.book.text import Floats, Ints
from booknlp_lite.nn.passage import Windows
from booknlp_lite.nn.predictor import Runtime

Arrays = list[NDArray[Any]]


class _Batcher:
    """Whichever thread gets the device runs all that is waiting, so no request waits for a batch to fill."""

    def __init__(self, run: Callable[..., Arrays], device: threading.Lock) -> None:
        self._run, self._device = run, device
        self._waiting: list[tuple[Arrays, Future[Arrays]]] = []

    def __call__(self, *inputs: NDArray[Any]) -> Arrays:
        answer: Future[Arrays] = Future()
        self._waiting.append((list(inputs), answer))
        with self._device:
            if not answer.done():
                self._answer([self._waiting.pop(0) for _ in range(len(self._waiting))])
        return answer.result()

    def _answer(self, requests: list[tuple[Arrays, Future[Arrays]]]) -> None:
        try:
            outputs = self._run(*map(_joined, zip(*(inputs for inputs, _ in requests), strict=True)))
        except Exception as error:
            if len(requests) == 1:
                requests[0][1].set_exception(error)
            else:  # One book's fault must not fail the others.
                for request in requests:
                    self._answer([request])
            return
        start = 0
        for inputs, answer in requests:
            answer.set_result([output[start : start + len(inputs[0])] for output in outputs])
            start += len(inputs[0])


def _joined(arrays: tuple[NDArray[Any], ...]) -> NDArray[Any]:
    """Only the linker's inputs differ in length, and it takes zeros for padding."""
    longest = max(array.shape[1] for array in arrays)
    joined = np.zeros((sum(map(len, arrays)), longest, *arrays[0].shape[2:]), arrays[0].dtype)
    start = 0
    for array in arrays:
        joined[start : start + len(array), : array.shape[1]] = array
        start += len(array)
    return joined


class BatchingRuntime:
    def __init__(self, runtime: Runtime) -> None:
        device = threading.Lock()
        self.crf = runtime.crf
        self._encode = _Batcher(lambda *arrays: [runtime.encode(_windows(*arrays))], device)
        self._tag, self._link = _Batcher(runtime.tag, device), _Batcher(runtime.link, device)

    def encode(self, windows: Windows) -> Floats:
        return self._encode(windows.pieces, windows.flags)[0]

    def tag(self, vectors: Floats, sentences: Ints) -> Arrays:
        return self._tag(vectors, sentences)

    def link(self, vectors: Floats, traits: Floats) -> Arrays:
        n, outputs = traits.shape[1], self._link(vectors, traits)
        return [*(pairs[:, :n, :n] for pairs in outputs[:3]), *(nodes[:, :n] for nodes in outputs[3:])]


def _windows(pieces: Ints, flags: Ints) -> Windows:
    return Windows(pieces, flags, (pieces[..., -1] >= 0).sum(1), np.zeros(0, int))
