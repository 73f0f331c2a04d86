"""For the processes that we own, never a user's: set Arrow up to start quickly and stay small."""

import sys


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def set_up_arrow() -> None:
    """pyarrow imports pandas on its first `array`, to see if that is a Series: a tenth of a short run.

    It looks only once, so hide pandas for that one call. `to_pandas` looks again, and still works.
    """
    import pyarrow as pa

    pa.set_memory_pool(pa.system_memory_pool())  # Its own allocator holds on to what is freed.
    finder = _NoPandas()
    sys.meta_path.insert(0, finder)
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(finder)
