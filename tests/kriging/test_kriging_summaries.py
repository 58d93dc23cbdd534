"""What is derived from a surface: the mean over a boundary, quantiles, and validation at points."""

import numpy as np
import pytest
from kriging.textbook import (
    NUGGET,
    PSILL,
    SHAPES,
    as_text,
    ellipsoid_distance,
    krige,
    model_options,
    planar_distance,
    run_krige,
    save,
    scatter,
    solve,
)
from scipy import stats
from support import run_cli

EXTENT = "--extent=1000,5000,1900,5600"
CORNERS = [(1050, 5040), (1850, 5100), (1700, 5570), (1150, 5450)]
SCORES = ["--normal-scores", "--model=sph", "--nugget=0.1", "--psill=0.9", "--range=300"]


def save_boundary(folder, corners=CORNERS):
    ring = ", ".join(f"{x} {y}" for x, y in [*corners, corners[0]])
    path = folder / "boundary.csv"
    path.write_text(f'WKT\n"POLYGON (({ring}))"\n')
    return path


def average_weights(rows, cells, shares, distance):
    weights = np.zeros(len(rows))
    for cell, share in zip(cells, shares, strict=True):
        near = np.argsort(distance(cell[None], rows[:, :2])[0], kind="stable")[:16]
        weights[near] += share * solve(rows[near], cell, "sph", 300, distance)[0]
    return weights


def block_mean(rows, cells, shares, distance=planar_distance):
    """The mean and its error variance, from all the pairs of samples and cells."""
    weights = average_weights(rows, cells, shares, distance)
    places, terms = np.vstack([rows[:, :2], cells]), np.append(weights, -shares)
    structured = sum(
        terms[part] @ SHAPES["sph"](distance(places[part], places) / 300) @ terms
        for part in np.array_split(np.arange(len(places)), 40)
    )
    return weights @ rows[:, 2], PSILL * structured + NUGGET * weights @ weights


def run_masked(folder, rows, *options, corners=CORNERS):
    report, grid = run_krige(folder, rows, "--mask", save_boundary(folder, corners), *options)
    return report["mask_mean"], grid[~np.isnan(grid[:, 2])]


# The larger set is summed in parts, which is no longer exact.
@pytest.mark.parametrize(("n", "size", "tolerance"), [(60, "30x20", 1e-8), (1100, "75x50", 0.03)])
def test_the_mean_over_a_boundary_is_that_of_one_block(n, size, tolerance, tmp_path):
    rows = scatter(n)
    mean, cells = run_masked(tmp_path, rows, *model_options(), EXTENT, "--size", size)

    prediction, variance = block_mean(rows, cells[:, :2], np.full(len(cells), 1 / len(cells)))
    assert mean["cells"] == len(cells)
    assert mean["area"] == pytest.approx(len(cells) * (900 / int(size[:2])) ** 2)
    assert mean["prediction"] == pytest.approx(prediction, rel=1e-10)
    assert mean["variance"] == pytest.approx(variance, rel=tolerance)


@pytest.mark.parametrize("nmax", [0, 16])
def test_a_fine_grid_gives_the_mean_of_a_coarse_one(nmax, tmp_path):
    options = [*model_options(), f"--nmax={nmax}", EXTENT]
    exact, _ = run_masked(tmp_path, scatter(60), *options, "--size=120x80")
    fine, _ = run_masked(tmp_path, scatter(60), *options, "--size=360x240")

    assert fine["prediction"] == pytest.approx(exact["prediction"], rel=1e-3)
    assert fine["variance"] == pytest.approx(exact["variance"], rel=0.03)


def test_cells_on_the_globe_count_by_their_area(tmp_path):
    rows = scatter(60, (0, 55), (20, 75))
    options = [*model_options(), "--lonlat", "--extent=0,55,20,75", "--size=20x20"]
    mean, cells = run_masked(tmp_path, rows, *options, corners=[(1, 56), (19, 57), (9, 74.4)])

    # The area element of WGS 84, by Gauss's rule over each cell's degree of latitude.
    steps, shares = np.polynomial.legendre.leggauss(3)
    angles, squared = np.radians(cells[:, 1:2] + steps / 2), 0.00669437999014
    elements = (1 - squared) * np.cos(angles) / (1 - squared * np.sin(angles) ** 2) ** 2
    areas = np.radians(6378.137) ** 2 * elements @ shares / 2
    prediction, variance = block_mean(rows, cells[:, :2], areas / areas.sum(), ellipsoid_distance)
    assert [mean["prediction"], mean["variance"]] == pytest.approx([prediction, variance])
    assert mean["area"] == pytest.approx(areas.sum())


def test_a_back_transformed_mean_is_in_the_units_of_the_table(tmp_path):
    rows = scatter(60)
    options = [*model_options(), "--nugget=0.002", "--psill=0.04", "--log", "--back-transform"]
    mean, cells = run_masked(tmp_path, rows, *options, EXTENT)

    prediction, variance = block_mean(rows, cells[:, :2], np.full(len(cells), 1 / len(cells)))
    scale = 1e-4 * rows[:, 2].var() / np.log(rows[:, 2]).var()
    assert [mean["prediction"], mean["variance"]] == pytest.approx([prediction, variance * scale])


def test_a_simulated_mean_has_the_variance_of_the_realisations(tmp_path):
    options = [*model_options(), EXTENT, "--size=13x9", "--mask", save_boundary(tmp_path)]
    output = tmp_path / "fields.csv"
    mean = run_cli("simulate", save(tmp_path, scatter(60)), *options, "-o", output).json[
        "mask_mean"
    ]

    means = np.nanmean(np.loadtxt(output, delimiter=",", skiprows=1)[:, 2:], axis=0)
    assert [mean["prediction"], mean["variance"]] == pytest.approx(
        [means.mean(), means.var(ddof=1)]
    )


def test_quantiles_of_logarithms_are_in_the_units_of_the_table(tmp_path):
    options = [*model_options(), "--nugget=0.002", "--psill=0.04", "--log", "--threshold=110"]
    _, grid = run_krige(tmp_path, scatter(40), *options, "--quantiles=0.025,0.9")

    heading = (tmp_path / "grid.csv").read_text().splitlines()[0]
    cells = stats.lognorm(np.sqrt(grid[:, 3]), scale=np.exp(grid[:, 2]))
    assert heading == "x,y,prediction,variance,exceedance,q2.5,q90"
    np.testing.assert_allclose(grid[:, 4:].T, [cells.sf(110), cells.ppf(0.025), cells.ppf(0.9)])


def test_normal_scores_come_back_with_their_moments(tmp_path):
    rows = scatter(80)
    rows[:, 2] = np.exp(rows[:, 2] / 25).round(4)
    _, kriged = run_krige(tmp_path, rows, *SCORES, "--threshold=60")
    _, back = run_krige(tmp_path, rows, *SCORES, "--back-transform", "--estimate=mean")

    values, scores = np.sort(rows[:, 2]), stats.norm.ppf((np.arange(80) + 0.5) / 80)
    errors = stats.norm.ppf((np.arange(20000) + 0.5) / 20000)
    draws = np.interp(kriged[:, 2:3] + np.sqrt(kriged[:, 3:4]) * errors, scores, values)
    np.testing.assert_allclose(kriged[:, 4], (draws > 60).mean(axis=1), atol=1e-4)
    np.testing.assert_allclose(back[:, 2], draws.mean(axis=1), rtol=0.005)
    np.testing.assert_allclose(back[:, 3], draws.var(axis=1), rtol=0.02)


def test_an_indicators_exceedance_is_a_probability(tmp_path):
    options = ["--indicator=100", "--model=gau", "--nugget=0.01", "--psill=0.25", "--range=200"]
    _, grid = run_krige(tmp_path, scatter(60), *options, "--threshold=100")

    assert grid[:, 2].min() < 0 < 1 < grid[:, 2].max()
    np.testing.assert_array_equal(grid[:, 4], grid[:, 2].clip(0, 1))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--indicator=100", "--threshold=90"], "cannot be 90"),
        (["--indicator=100", "--quantiles=0.5"], "no quantiles"),
        (["--quantiles=5,95"], "between 0 and 1"),
        (["--quantiles=0.5,0.5"], "different"),
        (["--block=10"], "two or three sides"),
        (["--block=10,10", "--block-points=2.5x2"], "4x4"),
        (["--extent=0,0,5,1,1,5"], "ZMIN"),
    ],
)
def test_contradictions_are_refused(options, words, tmp_path):
    assert words in run_cli("krige", save(tmp_path, scatter(40)), *options, status=2).stderr


def test_listed_points_are_validated_where_they_were_measured(tmp_path):
    rows, measured, points = scatter(50), scatter(21), tmp_path / "points.csv"
    points.write_text(as_text(measured) + "1500,5300,\n")
    report = run_cli("krige", save(tmp_path, rows), *model_options(), "--at", points).json

    prediction, variance = krige(rows, measured[:, :2], "sph", 300).T
    errors = measured[:, 2] - prediction
    assert (report["points"], report["validation"]["n"]) == (22, 21)
    assert report["validation"]["mean_error"] == pytest.approx(errors.mean())
    assert report["validation"]["mean_z2"] == pytest.approx(np.mean(errors**2 / variance))
