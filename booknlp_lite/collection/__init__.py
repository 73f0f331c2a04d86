"""Run many books into one folder of tables: on this machine's cores, in shards, or on a Dask cluster."""

from booknlp_lite.collection.progress import Progress
from booknlp_lite.collection.running import RunResult, run

__all__ = ["Progress", "RunResult", "run"]
