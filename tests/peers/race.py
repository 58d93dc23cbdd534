"""What every side-by-side benchmark uses: timing a peer, timing Quadrant, and one row of result."""

import importlib.util
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILT = Path(os.environ.get("QUADRANT_BUILD", ROOT / "build")) / "app" / "quadrant-cli"
CLI = str(BUILT) if BUILT.exists() else "quadrant-cli"
ONE_THREAD = ("--backend", "openmp", "--threads", "1")


@dataclass
class Race:
    """The same input through Quadrant and a peer."""

    case: str
    peer: str
    ours_ms: float
    peer_ms: float
    target: float  # how many times faster Quadrant is meant to be
    agrees: bool


def quadrant(*arguments: object) -> Any:
    """Runs quadrant-cli and returns its JSON."""
    command = [CLI, *map(str, arguments), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)}\n{done.stderr}")
    return json.loads(done.stdout)


def has_cuda_and(*modules: str) -> bool:
    """Whether there is a GPU to race on, and the peer's modules for it."""
    if not all(importlib.util.find_spec(name) for name in modules):
        return False
    return any(d["backend"] == "cuda" and d["available"] for d in quadrant("devices")["devices"])


def median_ms(work: Callable[[], object], runs: int = 5) -> float:
    """One warm-up, then the median of `runs`: what `quadrant-cli --repeat` does."""
    work()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def in_turns(ours: Callable[[], float], theirs: Callable[[], float], turns: int) -> list[float]:
    """The median of each one's times. Taking turns puts both under the same load."""
    rounds = [(ours(), theirs()) for _ in range(turns)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]
