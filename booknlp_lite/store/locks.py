"""Locks that a killed process lets go of."""

import errno
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, SoftFileLease, Timeout

_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
LEASE_S = 60.0
_ABANDONED_S = 900  # By a file's time, so with room for machines' clocks to differ.


@contextmanager
def locked(stem: Path) -> Iterator[None]:
    """The system's lock. Where the file system has none, a lease that lapses unless its holder renews it."""
    with ExitStack() as held:
        try:
            held.enter_context(_system_lock(stem))
        except OSError as error:
            if error.errno not in _NO_FLOCK:
                raise
            held.enter_context(SoftFileLease(f"{stem}.lease", lease_duration=LEASE_S))
        yield


def is_held(stem: Path) -> bool:
    try:
        with _system_lock(stem).acquire(blocking=False):
            return False
    except Timeout:
        return True
    except OSError as error:
        if error.errno not in _NO_FLOCK:
            raise
    with suppress(FileNotFoundError):
        return time.time() - Path(f"{stem}.lease").stat().st_mtime < _ABANDONED_S
    return False


def drop(stem: Path) -> None:
    """For a lock that is never used again."""
    for suffix in ("lock", "lease"):
        with suppress(OSError):  # Windows keeps a file that another process is just trying to lock.
            Path(f"{stem}.{suffix}").unlink()


def _system_lock(stem: Path) -> FileLock:
    # filelock's own fallback is a marker file, which a job killed on another machine leaves for ever.
    return FileLock(f"{stem}.lock", fallback_to_soft=False)
