"""For the processes that we own, never a user's."""


def set_up_arrow() -> None:
    """Its own allocator holds on to what is freed."""
    import pyarrow as pa

    pa.set_memory_pool(pa.system_memory_pool())
