"""Cross-validation, weights, exceedance and back-transformed units."""

import math

import numpy as np
import pytest
from kriging.textbook import (
    NUGGET,
    PSILL,
    SHAPES,
    SILL,
    krige,
    model_options,
    planar_distance,
    run_krige,
    save,
    scatter,
    solve,
    warned,
)
from support import run_cli

LOG_MODEL = ["--log", "--nugget=0.01", "--psill=0.2", "--range=300", "--nmax=16"]


@pytest.mark.parametrize("nmax", [7, 128, 0])
@pytest.mark.parametrize(("kind", "drift"), [("ordinary", 1), ("universal", 3)])
def test_validation_leaves_each_sample_out(nmax, kind, drift, tmp_path):
    rows, output = scatter(135), tmp_path / "errors.csv"
    options = [*model_options(), f"--nmax={nmax}", f"--kind={kind}", "-o", output]
    report = run_cli("cross-validate", save(tmp_path, rows), *options).json

    expected = np.vstack(
        [
            krige(np.delete(rows, i, 0), rows[i : i + 1, :2], "sph", 300, nmax, drift=drift)
            for i in range(len(rows))
        ]
    )
    table = np.loadtxt(output, delimiter=",", skiprows=1)
    np.testing.assert_allclose(table, np.hstack([rows, expected]), rtol=1e-9)
    errors = rows[:, 2] - expected[:, 0]
    assert report["cross_validation"]["mean_z2"] == pytest.approx(
        np.mean(errors**2 / expected[:, 1])
    )


def test_validation_counts_samples_without_neighbours(tmp_path):
    rows = np.vstack([scatter(40), (9000, 9000, 1)])
    report = run_cli("cross-validate", save(tmp_path, rows), *model_options(), "--maxdist=500").json

    assert report["cross_validation"]["n"] == 40
    assert warned(report, "leaves out 1 sample")


@pytest.mark.parametrize("nmax", [9, 0])
@pytest.mark.parametrize(("kind", "drift"), [("ordinary", 1), ("universal", 3)])
def test_weights_match_numpy(nmax, kind, drift, tmp_path):
    options = [*model_options(), f"--nmax={nmax}", f"--kind={kind}", "--weights-at=1400,5300"]
    entries = run_krige(tmp_path, scatter(60), *options)[0]["weights"]

    near = np.array([(entry["x"], entry["y"], entry["value"]) for entry in entries])
    expected, _ = solve(near, np.array([1400, 5300]), "sph", 300, drift=drift)
    assert len(entries) == (nmax or 60)
    np.testing.assert_allclose([entry["weight"] for entry in entries], expected, atol=1e-12)


@pytest.mark.parametrize(("options", "level"), [(model_options(), 110), (LOG_MODEL, math.log(110))])
def test_exceedance_is_the_normal_tail(options, level, tmp_path):
    report, grid = run_krige(tmp_path, scatter(50), *options, "--threshold=110")

    expected = [
        math.erfc((level - mean) / (2 * spread) ** 0.5) / 2 for mean, spread in grid[:, 2:4]
    ]
    np.testing.assert_allclose(grid[:, 4], expected, atol=1e-14)
    assert report["mean_exceedance"] == pytest.approx(np.mean(expected))


def test_back_transform_is_lognormal_and_says_so(tmp_path):
    plain, logs = run_krige(tmp_path, scatter(50), *LOG_MODEL)
    report, grid = run_krige(tmp_path, scatter(50), *LOG_MODEL, "--back-transform")

    mean, variance = logs[:, 2:].T
    np.testing.assert_allclose(grid[:, 2], np.exp(mean))
    np.testing.assert_allclose(grid[:, 3], (np.exp(variance) - 1) * np.exp(2 * mean + variance))
    assert (plain["units"], plain["back_transform"]) == ("ln(rain)", None)
    assert (report["units"], report["back_transform"]) == ("rain", "median")


@pytest.mark.parametrize(("nmax", "kind"), [(7, "ordinary"), (0, "ordinary"), (20, "universal")])
def test_the_lognormal_mean_is_unbiased(nmax, kind, backend, tmp_path):
    """exp(w·y) has the expectation exp(m + wCw / 2), and the field has exp(m + sill / 2)."""
    rows = scatter(50)
    options = [*LOG_MODEL, f"--nugget={NUGGET / 1000}", f"--psill={PSILL / 1000}", f"--nmax={nmax}"]
    options += ["--back-transform", "--estimate=mean", f"--kind={kind}", f"--backend={backend}"]
    report, grid = run_krige(tmp_path, rows, *options)

    expected = []
    for cell in grid[:, :2]:
        near = rows[np.argsort(planar_distance(cell[None], rows[:, :2])[0])[: nmax or None]]
        weights, _ = solve(near, cell, "sph", 300, drift=3 if kind == "universal" else 1)
        lags = planar_distance(near[:, :2], near[:, :2]) / 300
        spread = weights @ (PSILL * SHAPES["sph"](lags) + NUGGET * np.eye(len(near))) @ weights
        expected.append(np.exp(weights @ np.log(near[:, 2]) + (SILL - spread) / 2000))
    np.testing.assert_allclose(grid[:, 2], expected, rtol=1e-9)
    assert report["back_transform"] == "mean"


def test_a_lognormal_mean_far_beyond_the_samples_says_so(tmp_path):
    options = [scatter(50), *LOG_MODEL, "--back-transform", "--estimate=mean"]

    assert warned(run_krige(tmp_path, *options, "--psill=9")[0], "far beyond the highest sample")
    assert not run_krige(tmp_path, *options, "--psill=0.05")[0]["warnings"]


@pytest.mark.parametrize(("centre", "coordinates"), [(0, "--planar"), (180, "--lonlat")])
def test_hull_empties_the_cells_outside(centre, coordinates, tmp_path):
    corners = np.array([(-10, 0, 1), (0, 10, 2), (10, 0, 3), (0, -10, 4)], float)
    rows = np.vstack([corners, scatter(30, (-4, -4), (4, 4))])
    rows[:, 0] = (rows[:, 0] + centre + 180) % 360 - 180
    _, grid = run_krige(tmp_path, rows, *model_options(), coordinates, "--hull")

    outside = abs((grid[:, 0] - centre + 180) % 360 - 180) + abs(grid[:, 1]) > 10
    assert list(np.isnan(grid[:, 2])) == list(np.isnan(grid[:, 3])) == list(outside)


def test_every_setting_of_a_figure_shows(tmp_path):
    path, output = save(tmp_path, scatter(80)), tmp_path / "figure.svg"
    settings = [
        "--show=prediction", "--show=deviation", "--show=exceedance", "--show=devices", "--hull",
        "--no-contours", "--interval=3", "--no-samples", "--weights-at=1400,5300",
        "--limits=0,500", "--floor=100",
    ]  # fmt: skip
    pictures = set()
    for setting in settings:
        run_cli("krige", path, *model_options(), "--size=90x60", setting, "-o", output)
        pictures.add(output.read_bytes())
    run_cli("cross-validate", path, "-o", output)

    assert len(pictures | {output.read_bytes()}) == len(settings) + 1
