"""CPU workers feeding one GPU: the coordinator holds the network, and they send it their chunks.

They talk over a Unix socket or a Windows named pipe, never a port, and must know the run's key.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from booknlp_lite.collection.models import Annotator, Loader, ModelLoader
from booknlp_lite.nn.devices import chosen_device
from booknlp_lite.nn.loading import load_runtime, model_folder
from booknlp_lite.nn.model import model_identity
from booknlp_lite.nn.predictor import Runtime

_BACKLOG = 256  # Every worker connects at once.


@contextmanager
def shared(loader: Loader) -> Iterator[Loader]:
    """For the workers of one machine. On a GPU they all feed one copy of the network."""
    if not isinstance(loader, ModelLoader):
        yield loader
        return
    folder, device = model_folder(loader.model), chosen_device(loader.device)
    if device == "cpu":
        yield ModelLoader(folder, device)
        return

    with serving(folder, load_runtime(folder, device)) as served:
        yield served


@contextmanager
def serving(model: str | Path, runtime: Runtime) -> Iterator[Loader]:
    """Gives a loader whose pipelines, in any process of this machine, use `runtime`."""
    key, is_over = os.urandom(32), threading.Event()
    with Listener(backlog=_BACKLOG, authkey=key) as listener:

        def accept() -> None:
            while not is_over.is_set():
                with suppress(OSError, EOFError, AuthenticationError):  # A worker died while connecting.
                    threading.Thread(target=_answer, args=(listener.accept(), runtime), daemon=True).start()

        accepting = threading.Thread(target=accept, daemon=True)
        accepting.start()
        try:
            yield _ServedModel(model, listener.address, key)
        finally:
            is_over.set()
            Client(listener.address).close()  # Closing a listener does not wake its `accept`.
            accepting.join()


def _answer(connection: Connection, runtime: Runtime) -> None:
    with connection, suppress(OSError, EOFError):
        while True:
            method, arguments = connection.recv()
            try:
                reply = runtime.crf if method == "crf" else getattr(runtime, method)(*arguments)
            except Exception as error:  # As a plain error, so that the worker need not import torch.
                reply = RuntimeError(f"on the GPU: {error}")
            connection.send(reply)


@dataclass(frozen=True)
class _ServedModel:
    model: str | Path
    address: Any
    key: bytes

    def identity(self) -> tuple[str, str]:
        return model_identity(self.model)

    def load(self, threads: int) -> Annotator:
        from booknlp_lite.pipeline import Pipeline

        return Pipeline(self.model, threads=threads, device=_ServedRuntime(self))


class _ServedRuntime:
    def __init__(self, served: _ServedModel) -> None:
        self._served = served
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        self.crf = self._ask("crf")

    def __getattr__(self, method: str) -> Any:
        return partial(self._ask, method)

    def _ask(self, method: str, *arguments: Any) -> Any:
        try:
            connection = self._idle.get_nowait()
        except Empty:
            connection = Client(self._served.address, authkey=self._served.key)
        connection.send((method, arguments))
        reply = connection.recv()
        self._idle.put(connection)
        if isinstance(reply, Exception):
            raise reply
        return reply
