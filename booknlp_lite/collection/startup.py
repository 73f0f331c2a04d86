"""For the processes that we own, never a user's: start without libraries that a run has no use for."""

import sys


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def keep_arrow_from_pandas() -> None:
    """pyarrow imports pandas on its first `array`, to see if that is a Series: a tenth of a short run.

    It looks only once, so hide pandas for that one call. `to_pandas` looks again, and still works.
    """
    import pyarrow as pa

    finder = _NoPandas()
    sys.meta_path.insert(0, finder)
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(finder)
