"""Where predictions are made: volumes, listed points, and the cells inside a boundary."""

import itertools
import re

import numpy as np
import pytest
from device.poses import run_posed
from kriging.textbook import (
    NUGGET,
    PSILL,
    SHAPES,
    SILL,
    as_text,
    ellipsoid_distance,
    krige,
    model_options,
    noted,
    planar_distance,
    save,
    scatter,
    warned,
)
from support import run_cli

RANGE = 150
MODEL = [word for word in model_options("sph", RANGE) if "nmax" not in word]
IN_3D = ["--z=z", "--value=grade", *MODEL]


def drill(n_holes):
    """Rows of x, y, z and grade, twelve to a hole. Every third hole is upright."""
    random = np.random.default_rng(n_holes)
    collars = random.uniform((1000, 5000, 195), (1300, 5200, 200), (n_holes, 3))
    leans = random.normal(0, 2, (n_holes, 2)) * (np.arange(n_holes) % 3)[:, None]
    steps = np.c_[leans, np.full(n_holes, -8)]
    places = (collars[:, None] + np.arange(12)[:, None] * steps[:, None]).reshape(-1, 3)
    return np.c_[places, random.normal(100, 20, len(places))].round(3)


def cubes():
    """In no order, with unrelated values, so that a tie that goes the wrong way shows."""
    random = np.random.default_rng(3)
    places = random.permutation(list(itertools.product(range(0, 100, 20), repeat=3)))
    return np.c_[places + (1000, 5000, 100), random.normal(100, 20, len(places))]


def choose(places, at, nmax=None, per_octant=None, maxdist=np.inf):
    keys = ((places - at) ** 2).sum(axis=1)
    order = np.argsort(keys, kind="stable")
    order = order[keys[order] <= maxdist**2]
    if per_octant is None:
        return order[:nmax]
    octants = (places[order] >= at) @ (1, 2, 4)
    return np.concatenate([order[octants == octant][:per_octant] for octant in range(8)])


def krige_solid(rows, cells, nmin=1, **search):
    def covariance(a, b):
        h = planar_distance(a, b)
        return np.where(h > 0, PSILL * SHAPES["sph"](h / RANGE), PSILL + NUGGET)

    estimates = np.full((len(cells), 2), np.nan)
    for i, cell in enumerate(cells):
        near = rows[choose(rows[:, :3], cell, **search)]
        if len(near) >= nmin:
            matrix = np.pad(covariance(near[:, :3], near[:, :3]), (0, 1), constant_values=1)
            matrix[-1, -1] = 0
            right = np.append(covariance(cell[None], near[:, :3]), 1)
            weights = np.linalg.solve(matrix, right)
            estimates[i] = weights[:-1] @ near[:, 3], SILL - weights @ right
    return estimates


def predict(folder, rows, *options, command="krige", run=run_cli):
    header = "x,y,z,grade" if rows.shape[1] == 4 else "x,y,rain"
    output = folder / "result.csv"
    report = run(command, save(folder, as_text(rows, header)), *options, "-o", output).json
    return report, np.loadtxt(output, delimiter=",", skiprows=1, ndmin=2)


def write_places(path, places):
    path.write_text(as_text(places, ",".join("xyz"[: places.shape[1]])))
    return path


def assert_estimates(found, expected):
    np.testing.assert_allclose(found[:, -2], expected[:, -2], rtol=0, atol=1e-9 * SILL**0.5)
    np.testing.assert_allclose(found[:, -1], expected[:, -1], rtol=0, atol=1e-9 * SILL)


SEARCHES = {
    "few": (["--nmax=7"], {"nmax": 7}),
    "radius": (["--nmax=24", "--maxdist=40", "--nmin=3"], {"nmax": 24, "maxdist": 40, "nmin": 3}),
    "patches": (["--nmax=57"], {"nmax": 57}),
    "octants": (["--per-quadrant=2", "--maxdist=90"], {"per_octant": 2, "maxdist": 90}),
    "all": (["--nmax=0"], {}),
}


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(
    "extent", ["990,4990,100,1310,5210,200", "1100,5100,150,1120,5108,160"], ids=["coarse", "fine"]
)
def test_a_volume_matches_numpy(search, extent, backend, tmp_path):
    rows, (options, rule) = drill(9), SEARCHES[search]
    grid = [f"--extent={extent}", "--size=35x13x3"]
    _, cells = predict(tmp_path, rows, *IN_3D, *options, *grid, f"--backend={backend}")

    assert len(cells) == 35 * 13 * 3
    assert_estimates(cells[::23], krige_solid(rows, cells[::23, :3], **rule))


@pytest.mark.parametrize("search", ["few", "radius", "octants"])
def test_ties_in_a_volume_go_to_the_earlier_row(search, backend, tmp_path):
    rows, (options, rule) = cubes(), SEARCHES[search]
    grid = ["--extent=995,4995,95,1085,5085,125", "--cell-size=10", "--cell-height=10"]
    report, cells = predict(tmp_path, rows, *IN_3D, *options, *grid, f"--backend={backend}")

    assert_estimates(cells, krige_solid(rows, cells[:, :3], **rule))
    assert warned(report, "centred on samples")


@pytest.mark.parametrize("search", SEARCHES)
def test_points_in_a_volume_keep_their_order(search, backend, tmp_path):
    rows, (options, rule) = drill(9), SEARCHES[search]
    places = np.random.default_rng(1).uniform((990, 4990, 100), (1310, 5210, 200), (1100, 3))
    places[::50] = rows[:22, :3]
    places[1] = places[75]
    at = write_places(tmp_path / "at.csv", places)
    _, found = predict(tmp_path, rows, *IN_3D, *options, "--at", at, f"--backend={backend}")

    np.testing.assert_array_equal(found[:, :3], places)
    assert_estimates(found[::25], krige_solid(rows, places[::25], **rule))
    np.testing.assert_allclose(found[1], found[75], rtol=1e-12)


@pytest.mark.parametrize("nmax", [16, 0])
def test_points_on_the_globe_have_no_seam(nmax, backend, tmp_path):
    rows, places = scatter(90, (160, 40), (205, 75)), scatter(37, (170, 50), (190, 60))[:, :2]
    at = write_places(tmp_path / "at.csv", places - np.outer(places[:, 0] > 180, (360, 0)))
    options = [*model_options("exp", 800), f"--nmax={nmax}", "--lonlat", "--at", at]
    _, found = predict(tmp_path, rows, *options, f"--backend={backend}")

    assert_estimates(found, krige(rows, places, "exp", 800, nmax, ellipsoid_distance))


def test_drill_holes_are_searched_by_octant(backend, tmp_path):
    rows = drill(20)
    report, found = predict(
        tmp_path, rows, *IN_3D, f"--backend={backend}", command="cross-validate"
    )

    assert (report["nmax"], report["per_quadrant"]) == (24, 3)
    assert noted(report, "each octant")
    for i in range(0, len(rows), 17):
        others = np.delete(rows, i, axis=0)
        assert_estimates(found[i : i + 1], krige_solid(others, rows[i : i + 1, :3], per_octant=3))


def test_the_default_octants_leave_no_cell_short_of_the_fewest_neighbours(tmp_path):
    rows = drill(20)
    grid = ["--extent=950,4950,90,1350,5250,220", "--size=9x7x5"]
    _, cells = predict(tmp_path, rows, *IN_3D, *grid, "--maxdist=70", "--nmin=6")
    counts = (planar_distance(cells[:, :3], rows[:, :3]) <= 70).sum(axis=1)

    np.testing.assert_array_equal(np.isnan(cells[:, 3]), counts < 6)
    assert_estimates(cells, krige_solid(rows, cells[:, :3], 6, per_octant=6, maxdist=70))


def test_the_depth_of_one_hole_counts_as_its_size(tmp_path):
    rows = drill(1)
    west, south = rows[0, :2] + 20
    beside = f"--extent={west},{south},{west + 1},{south + 1}"
    _, cells = predict(tmp_path, rows, *IN_3D, beside, "--cell-size=5", "--cell-height=20")

    assert_estimates(cells, krige_solid(rows, cells[:, :3]))


@pytest.mark.parametrize("nmax", [8, 0])
@pytest.mark.parametrize("target", ["point", "cell"])
def test_an_empty_result_names_the_hull(target, nmax, tmp_path):
    at = write_places(tmp_path / "at.csv", np.array([[990, 4990], [1910, 5300]]))
    where = [f"--at={at}"] if target == "point" else ["--extent=900,4900,990,4990", "--size=3x3"]
    report, found = predict(tmp_path, scatter(30), *MODEL, *where, "--hull", f"--nmax={nmax}")

    assert np.isnan(found[:, 2:]).all()
    assert warned(report, f"No {target} lies inside the samples’ hull")


def test_a_raster_s_gaps_neither_stop_the_fading_nor_pass_for_a_search_radius(tmp_path):
    rows = scatter(60)
    table = save(tmp_path, as_text(np.c_[rows, rows[:, 0] // 1500], "x,y,rain,height"))
    raster = tmp_path / "height.asc"
    head = "ncols 3\nnrows 1\nxllcorner 0\nyllcorner 4500\ncellsize 1500\nNODATA_value -9\n"
    raster.write_text(head + "0 1 -9\n")
    options = [*MODEL, "--value=rain", f"--drift=height={raster}", "--empty-gaps", "--size=40x20"]

    pictures = []
    for choice in ([], ["--no-fade"]):
        picture = tmp_path / "a.png"
        run_cli("krige", table, *options, "--extent=0,4500,4000,6000", *choice, "-o", picture)
        pictures.append(picture.read_bytes())
    assert pictures[0] != pictures[1]

    report = run_cli("krige", table, *options, "--extent=3100,5000,3500,5200").json
    assert warned(report, "has no data")
    assert not warned(report, "search radius")


def test_the_hull_empties_points_and_every_level(tmp_path):
    options = [*IN_3D, "--nmax=8", "--hull"]
    grid = ["--extent=900,4900,100,1200,5200,180", "--size=70x65x3"]
    _, cells = predict(tmp_path, cubes(), *options, *grid)
    at = write_places(tmp_path / "at.csv", cells[::7, :3])
    _, points = predict(tmp_path, cubes(), *options, "--at", at)

    is_inside = np.all((cells[:, :2] >= (1000, 5000)) & (cells[:, :2] <= (1080, 5080)), axis=1)
    np.testing.assert_array_equal(np.isnan(cells[:, 3:]), np.c_[~is_inside, ~is_inside])
    assert_estimates(points, cells[::7])


def check_masked_blocks(tmp_path, *choices, run=run_cli):
    rows, options = (
        scatter(300),
        [*model_options(), "--nmax=3", "--size=163x130", "--extent=1000,5000,1900,5600"],
    )
    wedge = write_places(
        tmp_path / "wedge.csv", np.array([(1000, 5000), (1900, 5450), (1750, 5600)])
    )
    whole, expected = predict(tmp_path, rows, *options, *choices, run=run)
    masked, found = predict(tmp_path, rows, *options, "--mask", wedge, *choices, run=run)

    x, y = (expected[:, :2] - (1000, 5000)).T
    is_inside = (y > x / 2) & (y < 0.8 * x) & (x + y < 1350)
    expected[~is_inside, 2:] = np.nan
    assert_estimates(found, expected)
    return masked["systems"] / whole["systems"]


def test_blocks_outside_a_boundary_cost_nothing(backend, tmp_path):
    share = check_masked_blocks(tmp_path, f"--backend={backend}")

    assert share < 0.8


@pytest.mark.parametrize("choice", ["--backend=opencl", "--backend=hybrid"])
def test_masked_blocks_leave_gaps_in_a_small_device_s_batches(choice, tmp_path):
    check_masked_blocks(
        tmp_path, choice, run=lambda *words: run_posed("gpu memory=8 buffer=1", *words)
    )


@pytest.mark.parametrize(
    ("options", "size", "low", "sides"),
    [
        (["--size=4x2x5"], (4, 2, 5), (1000, 5000, 100), (20, 40, 16)),
        (["--cell-size=30", "--cell-height=7"], (3, 4, 12), (990, 4980, 98), (30, 30, 7)),
        (["--block=25,40,15"], (4, 2, 6), (1000, 5000, 90), (25, 40, 15)),
        (["--block=5,5,5", "--size=2x2x2"], (2, 2, 2), (1000, 5000, 100), (40, 40, 40)),
        (
            ["--extent=1000,5000,1040,5020", "--size=2x2x4"],
            (2, 2, 4),
            (1000, 5000, 100),
            (20, 10, 20),
        ),
        (
            ["--extent=1000,5000,101,1040,5020,110", "--cell-size=20", "--cell-height=4"],
            (2, 1, 3),
            (1000, 5000, 101),
            (20, 20, 4),
        ),
    ],
)
def test_the_cells_of_a_volume(options, size, low, sides, tmp_path):
    _, cells = predict(tmp_path, cubes(), *IN_3D, "--nmax=2", *options)

    for axis in range(3):
        centres = low[axis] + (np.arange(size[axis]) + 0.5) * sides[axis]
        np.testing.assert_allclose(np.unique(cells[:, axis]), centres)
    assert len(cells) == np.prod(size)


def test_a_volume_has_round_cells_by_default(tmp_path):
    table = save(tmp_path, as_text(drill(9), "x,y,z,grade"))
    grid = run_cli("krige", table, *IN_3D, "--nmax=1").json
    low, high = np.reshape(grid["extent"], (2, 3))
    sides = (high - low) / grid["size"]

    assert 150_000 < np.prod(grid["size"]) < 600_000
    assert set(sides) <= {2, 2.5, 4, 5}
    assert not np.any(low % sides)
    assert np.all((low <= drill(9)[:, :3]) & (drill(9)[:, :3] <= high))


@pytest.mark.parametrize(
    ("is_3d", "option", "words"),
    [
        (False, "--size=3x3x3", "the samples have two"),
        (False, "--extent=1000,5000,0,1900,5600,9", "the samples have two"),
        (False, "--cell-height=2", "the samples have two"),
        (True, "--per-quadrant=17", "eight octants"),
        (True, "--cell-height=1e-4", "800000 levels"),
        (True, "--extent=1000,5000,-180,1080,5080,-100", "Heights count upwards"),
        (True, "--extent=1000,5000,0,1080,5080,1e17", "too large"),
    ],
)
def test_a_grid_that_cannot_be_is_refused(is_3d, option, words, tmp_path):
    table = save(tmp_path, as_text(cubes(), "x,y,z,grade") if is_3d else scatter(30))

    assert words in run_cli("krige", table, *(IN_3D if is_3d else MODEL), option, status=2).stderr


def test_points_take_no_grid(tmp_path):
    table = save(tmp_path, scatter(30))

    assert (
        "one or the other" in run_cli("krige", table, "--at", table, "--size=3x3", status=2).stderr
    )


@pytest.mark.parametrize("size", ["32768x32768x32768", "32768x32768x3"])
def test_too_large_a_volume_is_refused_with_a_size_that_fits(size, tmp_path):
    table = save(tmp_path, as_text(cubes(), "x,y,z,grade"))
    message = run_cli("krige", table, *IN_3D, f"--size={size}", status=1).stderr
    asked, offered = (np.array(sides, float) for sides in re.findall(r"(\d+)×(\d+)×(\d+)", message))

    assert np.all((offered >= 1) & (offered <= asked))
    assert 1e6 < offered.prod() < 2**31
