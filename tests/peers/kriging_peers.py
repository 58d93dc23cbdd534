"""Kriging and simulation beside PyKrige and gstat, and on a GPU beside CuPy and PyTorch."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gstat
import numpy as np
from numpy.typing import NDArray
from race import ONE_THREAD, Race, has_cuda_and, median_ms, quadrant

Array = NDArray[np.float64]

SAMPLES, CLUSTERS, NEIGHBOURS = 5000, 12, 16
WEST, SOUTH, EAST, NORTH = 500000, 5000000, 628000, 5080000
WIDTH, HEIGHT = 1280, 800
NUGGET, PSILL, RANGE = 1000.0, 20000.0, 30000.0
CASE = f"Kriging, {SAMPLES} samples onto {WIDTH}×{HEIGHT}"

MODEL = f'model = vgm({PSILL}, "Sph", {RANGE}, {NUGGET}), nmax = {NEIGHBOURS}'
PLANE = [
    "--planar", "--value=value", f"--extent={WEST},{SOUTH},{EAST},{NORTH}",
    f"--nmax={NEIGHBOURS}", "--model=sph", f"--nugget={NUGGET}", f"--psill={PSILL}",
    f"--range={RANGE}",
]  # fmt: skip
REALISATIONS = 100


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
        np.abs(prediction - grid[:, -2]).max() < 1e-6 * sill**0.5
        and np.abs(variance - grid[:, -1]).max() < 1e-6 * sill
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


def save(path: Path, header: str, rows: Array) -> Path:
    np.savetxt(path, rows, delimiter=",", header=header, comments="")
    return path


def compute(command: list[object], path: Path) -> Array:
    quadrant(*command, "-o", path)
    return np.loadtxt(path, delimiter=",", skiprows=1)


def time_one_thread(command: list[object]) -> float:
    return float(quadrant(*command, *ONE_THREAD, "--repeat=5")["timing"]["total_ms"])


def find_elevation(places: Array) -> Array:
    """That of the cell of the grid that each place is in."""
    column, row = np.floor((places - (WEST, SOUTH)) / ((EAST - WEST) / WIDTH)).T
    return np.asarray(np.round(900 + 400 * np.sin(column / 37) * np.cos(row / 53) + row / 3, 1))


def race_with_drift(folder: Path, samples: Array, places: Array) -> Race:
    elevation, heights = find_elevation(samples[:, :2]), find_elevation(places)
    table = save(folder / "drift.csv", "x,y,value,elevation", np.column_stack([samples, elevation]))
    cells = save(folder / "cells.csv", "x,y,elevation", np.column_stack([places, heights]))
    header = f"ncols {WIDTH}\nnrows {HEIGHT}\nxllcorner {WEST}\nyllcorner {SOUTH}\n"
    header += f"cellsize {(EAST - WEST) / WIDTH}"
    raster = folder / "elevation.asc"
    np.savetxt(raster, heights.reshape(HEIGHT, WIDTH), "%.1f", header=header, comments="")

    command = ["krige", table, *PLANE, f"--size={WIDTH}x{HEIGHT}", f"--drift=elevation={raster}"]
    ms, results = gstat.krige(
        table, cells, f"formula = value ~ elevation, locations = ~ x + y, {MODEL}"
    )
    is_right = agrees(compute(command, folder / "ours.csv"), *results)
    return Race(f"{CASE}, with a drift", "gstat", time_one_thread(command), ms, 40, is_right)


def make_holes() -> Array:
    """400 holes of 50 samples, every other one inclined."""
    random = np.random.default_rng(1951)
    collars = np.column_stack([random.uniform(0, 1000, (400, 2)), random.uniform(245, 255, 400)])
    steps = np.column_stack([random.normal(0, 1, (400, 2)), np.full(400, -5.0)])
    steps[::2, :2] = 0
    places = (collars[:, None] + steps[:, None] * np.arange(50)[:, None]).reshape(-1, 3)
    grades = 800 + 250 * np.sin(places / (90, 140, 30)).prod(axis=1)
    return np.column_stack([places, grades + random.normal(0, 30, len(places))])


def race_in_3d(folder: Path) -> Race:
    table, cells = save(folder / "holes.csv", "x,y,z,value", make_holes()), folder / "blocks.csv"
    command = [
        "krige", table, "--planar", "--z=z", "--extent=0,0,0,1000,1000,250", "--size=100x100x50",
        "--nmax=24", f"--nugget={NUGGET}", f"--structure=sph,{PSILL},180,30,0,0,0.6,0.25",
    ]  # fmt: skip
    model = f'vgm({PSILL}, "Sph", 180, {NUGGET}, anis = c(30, 0, 0, 0.6, 0.25))'
    blocks = compute(command, cells)
    ms, results = gstat.krige(
        table, cells, f"formula = value ~ 1, locations = ~ x + y + z, model = {model}, nmax = 24"
    )
    case = "Kriging, 400 holes of 50 samples onto 100×100×50"
    return Race(case, "gstat", time_one_thread(command), ms, 10, agrees(blocks, *results))


def race_simulation(folder: Path, table: Path) -> Race:
    """The fields are other draws, so they agree if their means and spreads do."""
    options, cells = [table, *PLANE, "--size=640x400"], folder / "coarse.csv"
    compute(["krige", *options], cells)
    arguments = f"formula = value ~ 1, locations = ~ x + y, {MODEL}, nsim = {REALISATIONS}"
    ms, theirs = gstat.krige(table, cells, arguments, REALISATIONS)

    command = ["simulate", *options, f"--realisations={REALISATIONS}"]
    ours = compute(command, folder / "ours.csv")[:, 2:].T
    spread, our_spread = (fields.var(axis=0, ddof=1).mean() ** 0.5 for fields in (theirs, ours))
    gap = np.mean((ours.mean(axis=0) - theirs.mean(axis=0)) ** 2) ** 0.5
    is_right = abs(our_spread / spread - 1) < 0.05 and gap < 0.3 * spread
    case = f"{REALISATIONS} realisations, {SAMPLES} samples onto 640×400"
    return Race(case, "gstat", time_one_thread(command), ms, 20, bool(is_right))


def races(folder: Path) -> Iterator[Race]:
    samples, cells = make_samples(), folder / "grid.csv"
    table = save(folder / "samples.csv", "x,y,value", samples)
    command = ["krige", table, *PLANE, f"--size={WIDTH}x{HEIGHT}"]
    grid = compute(command, cells)

    def race(peer: str, target: float, ms: float, prediction: Array, variance: Array) -> Race:
        is_right = agrees(grid, prediction, variance)
        return Race(CASE, peer, time_one_thread(command), ms, target, is_right)

    if has_cuda_and("cupy", "torch"):
        peer_ms, *results = run_pytorch(samples, grid)
        ours_ms = quadrant(*command, "--backend=cuda", "--repeat=21")["timing"]["total_ms"]
        yield Race(f"{CASE}, GPU", "CuPy and PyTorch", ours_ms, peer_ms, 1, agrees(grid, *results))
    yield race("PyKrige", 25, *run_pykrige(samples, grid))
    if not gstat.is_installed():
        print("Skipped gstat: R or its gstat package is not installed.", file=sys.stderr)
        return

    ms, kriged = gstat.krige(table, cells, f"formula = value ~ 1, locations = ~ x + y, {MODEL}")
    yield race("gstat", 50, ms, *kriged)
    yield race_with_drift(folder, samples, grid[:, :2])
    yield race_in_3d(folder)
    yield race_simulation(folder, table)
