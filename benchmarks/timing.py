"""How the benchmarks measure time. Within a process it is in CPU seconds, which other work disturbs least."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from harness.adapters.subprocess_program import ONE_THREAD


def interleaved(sides: dict[str, Callable[[], object]], turns: int, warmed: bool = False) -> dict[str, float]:
    """Each side's median. If `warmed`, an untimed call comes before each timed one."""
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(turns):
        for name, side in sides.items():
            if warmed:
                side()
            started = time.process_time()
            side()
            seconds[name].append(time.process_time() - started)
    return {name: statistics.median(each) for name, each in seconds.items()}


def python_seconds(folder: Path, *arguments: object, **environment: str) -> float:
    """Of a fresh Python with its libraries on one thread, by the clock."""
    line, started = [sys.executable, *map(str, arguments)], time.perf_counter()
    done = subprocess.run(line, cwd=folder, env=os.environ | ONE_THREAD | environment, capture_output=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(line)} failed:\n{(done.stdout + done.stderr).decode()}")
    return time.perf_counter() - started


def header(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n" + "|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
