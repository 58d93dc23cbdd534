"""Kriging written straight from its formulas in NumPy, and the small tables that tests share."""

import math
from pathlib import Path

import numpy as np
from support import run_cli

NUGGET, PSILL = 20.0, 400.0
SILL = NUGGET + PSILL
SHAPES = {
    "sph": lambda r: np.where(r < 1, 1 - 1.5 * r + 0.5 * r**3, 0),
    "exp": lambda r: np.exp(-r),
    "gau": lambda r: np.exp(-(r**2)),
    "mat": lambda r: (1 + r + 0.4 * r**2 + r**3 / 15) * np.exp(-r),  # kappa 3.5
}


def planar_distance(a, b):
    return np.linalg.norm(a[:, None] - b[None], axis=2)


def ellipsoid_distance(a, b):
    """Andoyer's formula on WGS84, in km."""
    (lon1, lat1), (lon2, lat2) = np.radians(a).T[:, :, None], np.radians(b).T[:, None]
    mid, half, turn = (np.sin(x / 2) ** 2 for x in (lat1 + lat2, lat1 - lat2, lon1 - lon2))
    s = half * (1 - turn) + (1 - mid) * turn
    c = (1 - half) * (1 - turn) + mid * turn
    with np.errstate(invalid="ignore", divide="ignore"):
        omega = np.arctan(np.sqrt(s / c))
        r = np.sqrt(s * c) / omega
        bulge = (3 * r - 1) / (2 * c) * mid * (1 - half) - (3 * r + 1) / (2 * s) * (1 - mid) * half
    return np.where(s > 0, 2 * omega * 6378.137 * (1 + bulge / 298.257223563), 0)


def matern(kappa):
    """From the integral that defines the Bessel function K."""
    t = (np.arange(400) + 0.5) / 20

    def shape(r):
        bessel = np.exp(-np.multiply.outer(r, np.cosh(t))) @ np.cosh(kappa * t) / 20
        return 2 ** (1 - kappa) / math.gamma(kappa) * r**kappa * bessel

    return shape


def solve(near, cell, model, scale, distance=planar_distance, drift=1):
    """The weights of `near` at `cell`, and the variance. `drift` is 1 or, for a plane, 3 terms."""

    def covariance(a, b):
        h = distance(a, b)
        return np.where(h > 0, PSILL * SHAPES.get(model, model)(h / scale), SILL)

    terms = np.column_stack([np.ones(len(near)), near[:, :2] - cell])[:, :drift]
    matrix = np.block(
        [[covariance(near[:, :2], near[:, :2]), terms], [terms.T, np.zeros((drift, drift))]]
    )
    right = np.append(covariance(cell[None], near[:, :2]), [1, 0, 0][:drift])
    weights = np.linalg.solve(matrix, right)
    return weights[:-drift], SILL - weights @ right


def krige(rows, cells, model, scale, nmax=16, distance=planar_distance, drift=1):
    """The prediction and variance at each cell. An `nmax` of 0 takes all the rows."""
    estimates = []
    for cell in cells:
        near = rows[np.argsort(distance(cell[None], rows[:, :2])[0], kind="stable")[: nmax or None]]
        weights, variance = solve(near, cell, model, scale, distance, drift)
        estimates.append((weights @ near[:, 2], variance))
    return np.array(estimates)


def scatter(n, low=(1000, 5000), high=(1900, 5600)):
    """Rows of x, y and a value that varies smoothly, with noise."""
    random = np.random.default_rng(n)
    unit = random.random((n, 2))
    values = 100 + 30 * np.sin(9 * unit[:, 0]) * np.cos(7 * unit[:, 1]) + random.normal(0, 4, n)
    return np.column_stack([low + unit * np.subtract(high, low), values]).round(4)


def as_text(rows, header="x,y,rain"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows.tolist())]) + "\n"


def save(folder, content):
    path = folder / "table.csv"
    content = as_text(content) if isinstance(content, np.ndarray) else content
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def model_options(model="sph", scale=300):
    kappa = ["--kappa=3.5"] if model == "mat" else []
    return [
        f"--model={model}",
        f"--nugget={NUGGET}",
        f"--psill={PSILL}",
        f"--range={scale}",
        "--nmax=16",
        *kappa,
    ]


def run_krige(folder, content, *options):
    """The JSON report, and the grid as rows of x, y, prediction and variance."""
    output = folder / "grid.csv"
    report = run_cli("krige", save(folder, content), "--size=13x9", *options, "-o", output).json
    return report, np.loadtxt(output, delimiter=",", skiprows=1, ndmin=2)


def warned(report, words):
    return any(words in warning for warning in report["warnings"])


def noted(report, words):
    return any(words in note for note in report["notes"])


def ask(folder, content, *options):
    """The question or the refusal that a table gets."""
    return run_cli("krige", save(folder, content), *options, status=1).stderr


def read_samples(folder, content, *options):
    """The JSON report, and the rows of x, y and value that a table or a file was read as."""
    path, output = (
        content if isinstance(content, Path) else save(folder, content),
        folder / "read.csv",
    )
    report = run_cli("cross-validate", path, *model_options(), *options, "-o", output).json
    return report, np.loadtxt(output, delimiter=",", skiprows=1, ndmin=2)[:, :3]
