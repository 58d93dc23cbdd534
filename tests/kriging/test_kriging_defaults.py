"""What the plain command chooses, and what it tells of."""

import numpy as np
import pytest
from kriging.textbook import (
    NUGGET,
    PSILL,
    as_text,
    ellipsoid_distance,
    krige,
    noted,
    planar_distance,
    run_krige,
    save,
    scatter,
    solve,
    warned,
)
from PIL import Image
from scipy.ndimage import binary_erosion
from support import run_cli

MODEL = [f"--nugget={NUGGET}", f"--psill={PSILL}", "--range=300"]


def field(x, y):
    return 50 + 20 * np.sin(x / 130) + 15 * np.cos(y / 110)


def survey(turn=0):
    """Five lines 100 m apart, sampled every 2 m, and turned by so many degrees."""
    random = np.random.default_rng(3)
    across, along = (axis.ravel() for axis in np.mgrid[0:401:100, 0:401:2])
    places = (across + random.normal(0, 0.2, len(across)) + 1j * along) * np.exp(
        1j * np.radians(turn)
    )
    values = field(places.real, places.imag) + random.normal(0, 0.5, len(across))
    return np.column_stack([places.real, places.imag, values]).round(3)


def test_a_small_set_is_kriged_from_all_its_samples(backend, tmp_path):
    rows = scatter(60)
    report, grid = run_krige(tmp_path, rows, *MODEL, f"--backend={backend}")

    np.testing.assert_allclose(grid[:, 2:], krige(rows, grid[:, :2], "sph", 300, 0), rtol=1e-9)
    assert noted(report, "all the samples")


def test_a_small_set_of_two_climates_is_kriged_from_the_nearest(tmp_path):
    rows = scatter(80, (0, 0), (4000, 1000))
    rows[:, 2] += 2000 * (rows[:, 0] > 2000)
    report, grid = run_krige(tmp_path, rows, *MODEL)

    np.testing.assert_allclose(grid[:, 2:], krige(rows, grid[:, :2], "sph", 300), rtol=1e-9)
    assert (report["nmax"], run_krige(tmp_path, rows, *MODEL, "--nmax=0")[0]["nmax"]) == (16, 0)


def test_a_hot_spot_above_the_colour_scale_has_contours(tmp_path):
    rows = scatter(150, (0, 0), (1000, 1000))
    rows[0] = (500, 500, 9000)
    pictures = []
    for options in ([], ["--no-contours"]):
        options += ["--nugget=0", "--psill=1", "--range=200", "--limits=0,300", "--no-samples"]
        run_cli("krige", save(tmp_path, rows), "--size=200x200", *options, "-o", tmp_path / "a.png")
        pictures.append(np.array(Image.open(tmp_path / "a.png").convert("RGB")).astype(int))
    lined, plain = pictures
    is_top = (plain == (255, 241, 155)).all(axis=2)
    inside = binary_erosion(is_top, iterations=8)

    assert (lined != plain).any(axis=2)[inside].sum() > 200


def test_a_hot_spot_that_lifts_the_map_sets_its_scale(tmp_path):
    rows = scatter(150, (0, 0), (1000, 1000))
    rows[0] = (500, 500, 30000)
    options = ["--nugget=0", "--psill=1", "--range=60", "--nmax=0", "--size=200x200"]
    run_cli("krige", save(tmp_path, rows), *options, "-o", tmp_path / "a.png")
    picture = np.array(Image.open(tmp_path / "a.png").convert("RGB"))

    assert np.mean(picture[..., 1] < 60) > 0.5


def test_scattered_samples_are_kriged_from_the_nearest(tmp_path):
    rows = scatter(400)
    _, grid = run_krige(tmp_path, rows, *MODEL)
    np.testing.assert_allclose(grid[:, 2:], krige(rows, grid[:, :2], "sph", 300), rtol=1e-9)


def test_a_small_set_with_twin_samples_still_gets_a_map(tmp_path):
    rows = scatter(30)
    rows[1] = rows[0] + (1e-9, 1e-9, 0)
    report, grid = run_krige(
        tmp_path, rows, "--model=exp", "--nugget=0", "--psill=1", "--range=1e6"
    )

    assert report["nmax"] == 16
    assert np.isfinite(grid).all()


@pytest.mark.parametrize("turn", [0, 8, 45])
def test_survey_lines_give_a_surface_without_terraces(turn, tmp_path):
    report, grid = run_krige(tmp_path, survey(turn), "--cell-size=5", "--hull")
    surface = grid[:, 2].reshape(report["size"][::-1])

    assert np.nanmean((grid[:, 2] - field(*grid[:, :2].T)) ** 2) ** 0.5 < 1.2
    assert max(np.nanmax(abs(np.diff(surface, axis=axis))) for axis in (0, 1)) < 4


def krige_by_quadrant(rows, cell, count, distance):
    order = np.argsort(distance(cell[None], rows[:, :2])[0], kind="stable")
    quadrants = (rows[order, :2] >= cell) @ (1, 2)
    near = rows[np.concatenate([order[quadrants == quadrant][:count] for quadrant in range(4)])]
    weights, variance = solve(near, cell, "sph", 300, distance)
    return weights @ near[:, 2], variance


@pytest.mark.parametrize(("options", "count"), [([], 4), (["--per-quadrant=7"], 7)])
@pytest.mark.parametrize("on_globe", [False, True])
def test_quadrants_match_numpy(options, count, on_globe, backend, tmp_path):
    rows = survey(8) * (0.002, 0.002, 1) + (179.7, 50, 0) if on_globe else survey(8)
    options = [*options, "--lonlat" if on_globe else "--planar", f"--backend={backend}"]
    _, grid = run_krige(tmp_path, rows, *MODEL, *options)

    distance = ellipsoid_distance if on_globe else planar_distance
    expected = [krige_by_quadrant(rows, cell, count, distance) for cell in grid[:, :2]]
    np.testing.assert_allclose(grid[:, 2:], expected, rtol=1e-8)


def test_validation_by_quadrant_leaves_each_sample_out(tmp_path):
    rows, output = scatter(40), tmp_path / "errors.csv"
    run_cli("cross-validate", save(tmp_path, rows), *MODEL, "--per-quadrant=2", "-o", output)

    expected = [
        krige_by_quadrant(np.delete(rows, i, 0), rows[i, :2], 2, planar_distance) for i in range(40)
    ]
    np.testing.assert_allclose(np.loadtxt(output, delimiter=",", skiprows=1)[:, 3:], expected)


def test_nothing_fades_between_survey_lines(tmp_path):
    pictures = []
    for options in ([], ["--no-fade"]):
        run_cli(
            "krige", save(tmp_path, survey()), "--size=100x100", *options, "-o", tmp_path / "a.png"
        )
        pictures.append(np.array(Image.open(tmp_path / "a.png")))
    np.testing.assert_array_equal(*pictures)


def test_one_field_duplicate_does_not_decide_the_fit(tmp_path):
    rows = scatter(40, (0, 0), (300, 300))
    rows[:, 2] = field(*rows[:, :2].T)
    alone = run_cli("cross-validate", save(tmp_path, rows)).json
    twin = rows[np.argmin(np.hypot(*(rows[:, :2] - 150).T))] * (1, 1, 1.1) + (0.1, 0, 0)
    report = run_cli("cross-validate", save(tmp_path, np.vstack([rows, twin]))).json

    assert report["model"]["nugget"] < twin[2] ** 2 / 2000
    assert report["cross_validation"]["rmse"] < alone["cross_validation"]["rmse"] + 2


@pytest.mark.parametrize(
    "extent", [[], ["--extent=1000,5000,1900,5070"], ["--extent=1000,5000,1070.3,5600"]]
)
def test_the_default_cells_are_square(extent, tmp_path):
    rows = scatter(20, (1000, 5000), (1900, 5100))
    report = run_cli("krige", save(tmp_path, rows), *MODEL, *extent, "-o", tmp_path / "a.asc").json
    header = dict(line.split() for line in (tmp_path / "a.asc").read_text().splitlines()[:5])
    west, south, east, north = report["extent"]

    assert (east - west) / int(header["ncols"]) == pytest.approx(float(header["cellsize"]))
    assert (north - south) / int(header["nrows"]) == pytest.approx(float(header["cellsize"]))
    assert 1150 < int(header["ncols"]) <= 1280 or 720 < int(header["nrows"]) <= 800
    if extent == ["--extent=1000,5000,1900,5070"]:
        assert report["extent"] == [1000, 5000, 1900, 5070]


def test_a_cell_larger_than_the_site_is_refused_with_its_unit(tmp_path):
    path = save(tmp_path, as_text(scatter(30, (9, 51), (9.02, 51.01)), "lon,lat,ph"))
    assert "in degrees" in run_cli("krige", path, "--cell-size=10", status=2).stderr


def test_negative_cells_are_told_of_and_can_be_raised(tmp_path):
    rows = scatter(40)
    rows[:, 2] = np.maximum(rows[:, 2] - 110, 0.05)
    options = [rows, *MODEL, "--nugget=0", "--range=900"]
    report, free = run_krige(tmp_path, *options)
    floored, grid = run_krige(tmp_path, *options, "--floor=0")

    assert warned(report, f"About {100 * np.mean(free[:, 2] < 0):.2g}% of the cells are negative")
    assert list(grid[:, 2]) == list(np.maximum(free[:, 2], 0))
    assert noted(floored, "below 0 are raised")
    assert not floored["warnings"]


def test_cells_on_samples_under_a_nugget_are_explained(tmp_path):
    rows = np.array(
        [(x, y, 50 + (7 * x + 13 * y) % 11) for x in range(5, 99, 20) for y in range(5, 99, 20)]
    )

    assert warned(run_krige(tmp_path, rows, *MODEL, "--cell-size=10")[0], "centred on samples")
    assert not run_krige(tmp_path, rows, *MODEL, "--cell-size=10", "--extent=1,1,99,99")[0][
        "warnings"
    ]


def test_the_example_gives_no_warning(tmp_path):
    (path,) = run_cli("example", "kriging", "-o", tmp_path).json["files"]
    assert run_cli("krige", path, "--size=64x40").json["warnings"] == []


@pytest.mark.parametrize(
    ("command", "last", "next_one"),
    [
        ("variogram", "--mean=", "--nmax="),
        ("cross-validate", "--maxdist=", "--extent="),
        ("krige", "--no-scale-bar ", "--realisations="),
    ],
)
def test_each_command_has_only_its_own_options(command, last, next_one):
    options = run_cli(command, "--help", as_json=False).stdout

    assert last in options
    assert next_one not in options
