"""Local kriging beside PyKrige and gstat, and on a GPU beside CuPy's tree with PyTorch's solver."""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from race import ONE_THREAD, Race, has_cuda_and, median_ms, quadrant

Array = NDArray[np.float64]

SAMPLES, CLUSTERS, NEIGHBOURS = 5000, 12, 16
WEST, SOUTH, EAST, NORTH = 500000, 5000000, 628000, 5080000
WIDTH, HEIGHT = 1280, 800
NUGGET, PSILL, RANGE = 1000.0, 20000.0, 30000.0
CASE = f"Kriging, {SAMPLES} samples onto {WIDTH}×{HEIGHT}"

GSTAT = f"""
suppressMessages(library(gstat))
files <- commandArgs(TRUE)
samples <- read.csv(files[1])
cells <- read.csv(files[2])[c("x", "y")]
model <- vgm({PSILL}, "Sph", {RANGE}, {NUGGET})
seconds <- system.time(
  grid <- krige(value ~ 1, ~ x + y, samples, cells, model, nmax = {NEIGHBOURS}, debug.level = 0)
)[["elapsed"]]
writeBin(c(seconds, grid$var1.pred, grid$var1.var), files[3])
"""


def make_samples() -> Array:
    """Seven in ten lie in clusters."""
    random = np.random.default_rng(2015)
    unit = random.random((SAMPLES, 2))
    centres = random.uniform(0.1, 0.9, (CLUSTERS, 2))
    n = SAMPLES * 7 // 10
    unit[:n] = centres[np.arange(n) % CLUSTERS] + random.normal(0, (0.03, 0.048), (n, 2))
    values = 800 + 250 * np.sin(14 * unit[:, 0]) * np.cos(9 * unit[:, 1])
    places = unit * (EAST - WEST, NORTH - SOUTH) + (WEST, SOUTH)
    return np.column_stack([places, values + random.normal(0, 30, SAMPLES)])


def agrees(grid: Array, prediction: Array, variance: Array) -> bool:
    sill = NUGGET + PSILL
    return bool(
        np.abs(prediction - grid[:, 2]).max() < 1e-6 * sill**0.5
        and np.abs(variance - grid[:, 3]).max() < 1e-6 * sill
    )


def run_pykrige(samples: Array, grid: Array) -> tuple[float, Array, Array]:
    """Its C backend. The constructor's own variogram is not timed."""
    from pykrige.ok import OrdinaryKriging

    model = {"nugget": NUGGET, "psill": PSILL, "range": RANGE}
    kriging = OrdinaryKriging(*samples.T, variogram_model="spherical", variogram_parameters=model)
    x, y = grid[:, :2].T.copy()
    start = time.perf_counter()
    prediction, variance = kriging.execute("points", x, y, backend="C", n_closest_points=NEIGHBOURS)
    return 1000 * (time.perf_counter() - start), prediction, variance


def has_gstat() -> bool:
    probe = ["Rscript", "-e", "library(gstat)"]
    return bool(shutil.which("Rscript")) and (
        subprocess.run(probe, capture_output=True, check=False).returncode == 0
    )


def run_gstat(table: Path, cells: Path) -> tuple[float, Array, Array]:
    script, output = table.with_name("krige.R"), table.with_name("gstat.bin")
    script.write_text(GSTAT)
    subprocess.run(["Rscript", script, table, cells, output], check=True)
    numbers = np.fromfile(output)
    prediction, variance = numbers[1:].reshape(2, -1)
    return 1000 * numbers[0], prediction, variance


def run_pytorch(samples: Array, grid: Array) -> tuple[float, Array, Array]:
    """A batched solve for every cell, from host memory to host memory."""
    import cupy
    import torch
    from cupyx.scipy.spatial import KDTree

    def covariance(distance: Any) -> Any:
        h = (distance / RANGE).clamp(max=1)
        return PSILL * (1 - 1.5 * h + 0.5 * h**3) + NUGGET * (distance == 0)

    places = grid[:, :2].copy()
    results: list[Array] = []

    def work() -> None:
        known = cupy.asarray(samples)
        found = KDTree(known[:, :2].copy()).query(cupy.asarray(places), NEIGHBOURS)
        distances, indices, table = (torch.as_tensor(a, device="cuda") for a in (*found, known))
        x, y, values = table[indices].unbind(-1)
        matrix = x.new_ones((len(places), NEIGHBOURS + 1, NEIGHBOURS + 1))
        matrix[:, -1, -1] = 0
        apart = torch.hypot(x[:, None] - x[..., None], y[:, None] - y[..., None])
        matrix[:, :-1, :-1] = covariance(apart)
        right = torch.nn.functional.pad(covariance(distances), (0, 1), value=1)
        weights = torch.linalg.solve(matrix, right)
        prediction, explained = (weights[:, :-1] * values).sum(1), (weights * right).sum(1)
        results[:] = prediction.cpu().numpy(), (NUGGET + PSILL - explained).cpu().numpy()

    return median_ms(work), results[0], results[1]


def races(folder: Path) -> Iterator[Race]:
    samples, table, cells = make_samples(), folder / "samples.csv", folder / "grid.csv"
    np.savetxt(table, samples, delimiter=",", header="x,y,value", comments="")
    command = [
        "krige", table, "--planar", f"--extent={WEST},{SOUTH},{EAST},{NORTH}",
        f"--size={WIDTH}x{HEIGHT}", f"--nmax={NEIGHBOURS}", "--model=sph", f"--nugget={NUGGET}",
        f"--psill={PSILL}", f"--range={RANGE}",
    ]  # fmt: skip
    quadrant(*command, "-o", cells)
    grid = np.loadtxt(cells, delimiter=",", skiprows=1)

    def race(peer: str, target: float, ms: float, prediction: Array, variance: Array) -> Race:
        ours = quadrant(*command, *ONE_THREAD, "--repeat=5")["timing"]["total_ms"]
        return Race(CASE, peer, ours, ms, target, agrees(grid, prediction, variance))

    if has_cuda_and("cupy", "torch"):
        peer_ms, *results = run_pytorch(samples, grid)
        ours_ms = quadrant(*command, "--backend=cuda", "--repeat=21")["timing"]["total_ms"]
        yield Race(f"{CASE}, GPU", "CuPy and PyTorch", ours_ms, peer_ms, 1, agrees(grid, *results))
    yield race("PyKrige", 25, *run_pykrige(samples, grid))
    if has_gstat():
        yield race("gstat", 50, *run_gstat(table, cells))
    else:
        print("Skipped gstat: R or its gstat package is not installed.", file=sys.stderr)
