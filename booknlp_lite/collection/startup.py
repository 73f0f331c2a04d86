"""For the processes that we own, never a user's."""

import atexit
import gc
import sys


def set_up_arrow() -> None:
    import pyarrow as pa

    pa.set_memory_pool(pa.system_memory_pool())  # Its own allocator holds on to what is freed.


def spare_the_collector() -> None:
    """Imports make most of our objects, and none is garbage. Python would go through them again and again."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)


def spare_pandas() -> None:
    """Arrow imports pandas to see whether its first array is a Series, which costs 0.2 s and 40 MB.

    If that fails it does not ask again, until something needs pandas, such as `to_pandas`.
    """
    import pyarrow as pa

    sys.meta_path.insert(0, refusal := _NoPandas())
    try:
        pa.array([])
    finally:
        sys.meta_path.remove(refusal)


class _NoPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ImportError(name)
