"""Nested models, errors, external drift and blocks, alone and together, against NumPy."""

import itertools
from dataclasses import dataclass

import numpy as np
import pytest
from kriging.textbook import SHAPES, as_text, matern, model_options, noted, save, scatter
from support import run_cli

NESTED = (("exp", 90, 60), ("sph", 300, 500, 60, 0.4))
FOUR = (("mat", 40, 30), ("gau", 50, 200, 10, 0.7), *NESTED)
SOLID = (("exp", 90, 60, 100, -30, 5, 0.8, 0.5), ("sph", 300, 500, 30, 20, 10, 0.6, 0.25))
CURVES = SHAPES | {"mat": matern(0.8)}
COLUMNS = "x,y,z,height,slope,error,rain"


def axes(anisotropy):
    """The rows turn a lag into one that is isotropic."""
    if len(anisotropy) < 5:
        azimuth, ratio = anisotropy or (0, 1)
        anisotropy = (azimuth, 0, 0, ratio, 1)
    azimuth, dip, tilt = np.radians(anisotropy[:3])
    long = np.array([np.sin(azimuth) * np.cos(dip), np.cos(azimuth) * np.cos(dip), np.sin(dip)])
    left = np.array([-np.cos(azimuth), np.sin(azimuth), 0])
    up = np.cross(long, left)
    second, third = left * np.cos(tilt) + up * np.sin(tilt), up * np.cos(tilt) - left * np.sin(tilt)
    return np.array([long, second / anisotropy[3], third / anisotropy[4]])


@dataclass
class Setup:
    structures: tuple = NESTED[1:]
    nugget: float = 20
    error_variance: float = 0
    has_error_column: bool = False
    drift: tuple = ()
    block: tuple = ()
    block_points: tuple = ()
    is_3d: bool = False

    def options(self):
        options = ["--x=x", "--y=y", "--value=rain", f"--nugget={self.nugget}"]
        options += [f"--structure={','.join(map(str, s))}" for s in self.structures]
        options += [f"--drift={name}" for name in self.drift]
        optional = {
            "--kappa=0.8": self.structures[0][0] == "mat",
            "--z=z": self.is_3d,
            f"--error-variance={self.error_variance}": self.error_variance,
            "--error-column=error": self.has_error_column,
            f"--block={','.join(map(str, self.block))}": self.block,
            f"--block-points={'x'.join(map(str, self.block_points))}": self.block_points,
        }
        return options + [option for option, is_set in optional.items() if is_set]

    def covariance(self, a, b):
        """Without the nugget."""
        total = 0
        for shape, psill, scale, *anisotropy in self.structures:
            r = np.linalg.norm((a[:, None] - b[None]) @ axes(anisotropy).T, axis=2) / scale
            total += psill * np.where(r > 0, CURVES[shape](r), 1)
        return total

    def support(self):
        """The offsets and the weights of the points that stand for a target."""
        nodes, weights = np.polynomial.legendre.leggauss(4)
        rules = [((np.arange(n) + 0.5) / n - 0.5, np.ones(n) / n) for n in self.block_points]
        rules = rules or [(nodes / 2, weights / 2)] * len(self.block)
        offsets = list(itertools.product(*(rule[0] for rule in rules)))
        return (
            np.pad(np.multiply(offsets, self.block), [(0, 0), (0, 3 - len(rules))]),
            np.prod(list(itertools.product(*(rule[1] for rule in rules))), axis=1),
        )

    def errors(self, rows):
        return self.error_variance + self.has_error_column * rows[:, 5]

    def solve(self, rows, target, nmax):
        """The neighbours of a target that is laid out as a row, their weights, and the variance."""
        flatten = (1, 1, self.is_3d)
        distances = np.linalg.norm((rows[:, :3] - target[:3]) * flatten, axis=1)
        order = np.argsort(distances)[: nmax or None]
        near, places = rows[order], (rows[order, :3] - target[:3]) * flatten
        drift = (near - target)[:, [COLUMNS.split(",").index(name) for name in self.drift]]
        drift = drift[:, np.ptp(drift, axis=0) > 0]
        terms = np.column_stack([np.ones(len(near)), drift / np.ptp(drift, axis=0)])
        offsets, shares = self.support()
        nugget = 0 if self.block else self.nugget

        matrix = self.covariance(places, places) + np.diag(self.nugget + self.errors(near))
        matrix = np.block([[matrix, terms], [terms.T, np.zeros((terms.shape[1],) * 2)]])
        right = self.covariance(places, offsets) @ shares + nugget * (distances[order] == 0)
        right = np.append(right, np.eye(terms.shape[1])[0])
        weights = np.linalg.solve(matrix, right)
        own = shares @ self.covariance(offsets, offsets) @ shares + nugget
        return near, weights[: len(near)], own - weights @ right

    def krige(self, rows, target, nmax):
        near, weights, variance = self.solve(rows, target, nmax)
        return weights @ near[:, 6], variance


def make_rows(n, low=(1000, 5000), high=(1900, 5600)):
    """The heights lie far from 0, and the slopes are tiny."""
    flat, (z, height, slope, error) = scatter(n, low, high), np.random.default_rng(1).random((4, n))
    extras = [(200 * z).round(3), 1e9 + (500 * height).round(), 1e-12 * slope, (80 * error).round()]
    return np.column_stack([flat[:, :2], *extras, flat[:, 2] + 20 * height])


def read(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def assert_estimates(table, expected):
    sill = 410
    np.testing.assert_allclose(table["prediction"], expected[:, 0], rtol=0, atol=1e-9 * sill**0.5)
    np.testing.assert_allclose(table["variance"], expected[:, 1], rtol=0, atol=1e-9 * sill)


def check_at_points(setup, rows, targets, nmax, backend, folder):
    points, output = folder / "points.csv", folder / "out.csv"
    points.write_text(as_text(targets[:, :5], "x,y,z,height,slope"))
    options = [f"--at={points}", f"--nmax={nmax}", f"--backend={backend}", "-o", output]
    report = run_cli("krige", save(folder, as_text(rows, COLUMNS)), *setup.options(), *options).json

    assert_estimates(read(output), np.array([setup.krige(rows, row, nmax) for row in targets]))
    return report


# Few neighbours, many, patches, and all.
@pytest.mark.parametrize("nmax", [7, 19, 61, 0])
@pytest.mark.parametrize(
    "setup",
    [
        Setup(nugget=0, error_variance=9, has_error_column=True, drift=("height", "slope")),
        Setup(NESTED, drift=("height",), block=(80, 50)),
        Setup(SOLID, error_variance=9, block=(80, 50, 9), block_points=(3, 1, 2), is_3d=True),
    ],
    ids=["errors and drift", "nested blocks", "volume"],
)
def test_points_match_numpy(setup, nmax, backend, tmp_path):
    rows = make_rows(83)
    targets = np.vstack([make_rows(21, (1400, 5300), (1440, 5340)), rows[:3]])
    check_at_points(setup, rows, targets, nmax, backend, tmp_path)


def test_four_structures_match_numpy(backend, tmp_path):
    check_at_points(Setup(FOUR), make_rows(40), make_rows(9), 16, backend, tmp_path)


@pytest.mark.parametrize("nmax", [12, 36])
def test_a_drift_is_followed_only_where_it_varies(nmax, backend, tmp_path):
    rows, targets = make_rows(150), make_rows(40, (1000, 5250), (1900, 5260))
    rows[rows[:, 0] < 1400, 3] = 1e9
    rows[rows[:, 0] > 1500, 4] = 0.5e-12
    setup = Setup(drift=("height", "slope"))

    assert noted(
        check_at_points(setup, rows, targets, nmax, backend, tmp_path), "drift is left out"
    )


@pytest.mark.parametrize("nmax", [9, 61, 0])
def test_validation_adds_the_error_to_z_but_not_to_the_variance(nmax, backend, tmp_path):
    setup = Setup(SOLID, error_variance=9, has_error_column=True, drift=("height",), is_3d=True)
    rows, output = make_rows(67), tmp_path / "out.csv"
    options = [*setup.options(), f"--nmax={nmax}", f"--backend={backend}", "-o", output]
    report = run_cli("cross-validate", save(tmp_path, as_text(rows, COLUMNS)), *options).json
    expected = np.array([setup.krige(np.delete(rows, i, 0), rows[i], nmax) for i in range(67)])
    z = (rows[:, 6] - expected[:, 0]) / np.sqrt(expected[:, 1] + setup.errors(rows))

    assert_estimates(read(output), expected)
    assert report["cross_validation"]["mean_z2"] == pytest.approx(np.mean(z**2), rel=1e-9)


def save_raster(folder):
    """Heights in 3 x 2 cells of 300 m."""
    path = folder / "height.asc"
    header = "ncols 3\nnrows 2\nxllcorner 1000\nyllcorner 5000\ncellsize 300\n"
    path.write_text(header + "10 250 420\n300 80 190\n")
    return path, lambda x, y: [[300, 80, 190], [10, 250, 420]][y > 5300][int(x - 1000) // 300]


@pytest.mark.parametrize("nmax", [16, 0])
def test_a_grid_and_its_weights_take_the_block_and_the_raster(nmax, backend, tmp_path):
    setup = Setup(NESTED, has_error_column=True, drift=("height",), block=(80, 50))
    rows, output, (raster, height) = make_rows(50), tmp_path / "out.csv", save_raster(tmp_path)
    rows[:, 3] = [height(x, y) + x % 7 for x, y in rows[:, :2].tolist()]
    options = [o.replace("=height", f"=height={raster}") for o in setup.options()]
    options += ["--extent=1000,5000,1900,5600", "--size=35x2", "--weights-at=1301,5310"]
    options += [f"--nmax={nmax}", f"--backend={backend}", "-o", output]
    report = run_cli("krige", save(tmp_path, as_text(rows, COLUMNS)), *options).json

    def place(x, y):
        return np.array([x, y, 0, height(x, float(y)), 0, 0, 0])

    grid = read(output)
    assert noted(report, "block of 80×50, from 4×4 Gauss points")
    assert_estimates(grid, np.array([setup.krige(rows, place(c[0], c[1]), nmax) for c in grid]))
    near, weights, _ = setup.solve(rows, place(1301, 5310), nmax)
    assert {w["x"]: w["weight"] for w in report["weights"]} == pytest.approx(
        dict(zip(near[:, 0], weights, strict=True)), abs=1e-9
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--block=5,5,5"], "only two sides"),
        (["--block=5,5", "--z=z"], "needs three sides"),
        (["--block-points=2x2"], "not the sides"),
        (["--block=5,5", "--block-points=2x2x2"], "given along 3"),
        (["--block=5,5,5", "--block-points=13x13x13", "--z=z"], "at most 2048 points"),
        (["--block=5,5", "--log", "--back-transform"], "cannot be turned back"),
        (["--block=5,5", "--log", "--threshold=100"], "cannot be turned back"),
        (["--block=5,5", "--normal-scores"], "cannot be turned back"),
        (["--kind=universal", "--z=z"], "heights as an external drift"),
        (["--kind=universal", "--z=z", "--drift=z"], "simple or universal"),
        (["--kind=simple", "--z=z", "--drift=z"], "simple or universal"),
    ],
)
def test_what_has_no_meaning_is_refused(options, words, tmp_path):
    table = save(tmp_path, as_text(make_rows(20), COLUMNS))
    columns = ["--x=x", "--y=y", "--value=rain"]

    assert words in run_cli("krige", table, *columns, *model_options(), *options, status=2).stderr


def test_a_block_on_the_globe_is_refused(tmp_path):
    table = save(tmp_path, scatter(20, (5, 40), (9, 45)))
    options = [*model_options(), "--lonlat", "--block=1,1"]

    assert "projected" in run_cli("krige", table, *options, status=2).stderr
