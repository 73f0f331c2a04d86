import os


def usable_cores() -> int:
    """A container's quota or a batch system gives a job fewer than the machine has."""
    from joblib import cpu_count

    # Slurm binds a job to its cores only where the site has set it up to.
    allotted = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE", "")
    return min(cpu_count(), max(int(allotted), 1)) if allotted.isdecimal() else cpu_count()
