"""The far side of a `Worker`: load the model once, then annotate each book that arrives.

Standard input brings a pickled job and then tasks; standard output takes back pickled (kind, value) pairs.
"""

import os
import pickle
import signal
import threading
import traceback
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, BinaryIO

from booknlp_lite.collection.models import ModelLoader
from booknlp_lite.collection.startup import set_up_arrow, spare_pandas
from booknlp_lite.collection.stopping import ENDING_SIGNALS
from booknlp_lite.errors import BadModel, BadOutput, BookNLPError

if TYPE_CHECKING:
    from booknlp_lite.collection.tasks import Task


def serve() -> None:
    for number in (signal.SIGINT, *ENDING_SIGNALS):  # They reach us too, but the coordinator deals with them.
        signal.signal(number, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not land among the replies.
    requests: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(os.fdopen(os.dup(0), "rb"), requests), daemon=True).start()

    def reply(kind: str, value: object = None) -> None:
        try:
            replies.write(pickle.dumps((kind, value)))
            replies.flush()
        except OSError:
            os._exit(1)

    job, threads = requests.get()
    set_up_arrow()
    if isinstance(job.loader, ModelLoader):  # A user's own stages may hand Arrow a Series.
        spare_pandas()
    try:
        annotator = job.load(threads)
        reply("ready")
        while task := requests.get():
            try:
                n_words = task.write(job, *task.read(), annotator, lambda *done: reply("progress", done))
            except (BadModel, BadOutput):
                raise
            except Exception as error:
                reply("failed", _cause(task, error))
            else:
                reply("done", n_words)
    except BookNLPError as error:
        reply("fatal", error)


def _listen(pipe: BinaryIO, requests: SimpleQueue[Any]) -> None:
    try:
        while True:
            requests.put(pickle.load(pipe))
    except EOFError:
        pass  # The coordinator has finished or was killed. A book half written is never seen.
    except Exception:
        traceback.print_exc()
    os._exit(1)


def _cause(task: "Task", error: Exception) -> str:
    if isinstance(error, BookNLPError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"{task.path}: memory ran out. Run again with fewer --workers."
    place = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"{task.path}: {type(error).__name__}: {error} ({Path(place.filename).name}, line {place.lineno}). "
        "This is a fault in booknlp-lite; please report it."
    )


if __name__ == "__main__":
    serve()
