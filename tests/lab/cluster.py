"""A real Dask scheduler with two worker processes, all on loopback."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from distributed import LocalCluster


class Cluster(NamedTuple):
    address: str
    workers: list[subprocess.Popen]
    scheduler: LocalCluster


@contextmanager
def cluster(workers=2):
    """The workers have no nanny, so one that is killed stays dead."""
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with LocalCluster(n_workers=0, silence_logs=60, **loopback) as scheduler:
        command = [Path(sys.executable).with_name("dask"), "worker", scheduler.scheduler_address]
        command += [
            "--host=127.0.0.1",
            "--nthreads=1",
            "--no-nanny",
            "--no-dashboard",
            "--dashboard-address=127.0.0.1:0",
        ]
        processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(workers)]
        try:
            if workers:
                scheduler.wait_for_workers(workers, timeout=90)
            yield Cluster(scheduler.scheduler_address, processes, scheduler)
        finally:
            for process in processes:
                process.kill()
                process.wait()
