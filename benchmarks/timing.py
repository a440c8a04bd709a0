"""What every benchmark shares."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path


def seconds(work: Callable[[], object], repeats: int = 3, warm: bool = True) -> float:
    """The median wall time of `work`, after one untimed call if `warm`."""
    if warm:
        work()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def command_seconds(*arguments: object, repeats: int = 1) -> float:
    """The wall time of a whole `cvd` command in a new process, imports included."""
    command = [str(Path(sys.executable).with_name("cvd")), *map(str, arguments)]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats, warm=False)


def result(feature: str, interface: str, given: int | str, taken: float, **more: object) -> dict:
    """One line of a table. A number for `given` counts rows. `more` is `peer`, `peer_seconds` or `note`."""
    described = f"{given:,} rows" if isinstance(given, int) else given
    return {"feature": feature, "interface": interface, "input": described, "seconds": taken, **more}
