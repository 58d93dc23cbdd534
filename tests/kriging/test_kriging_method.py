"""Kriging against NumPy, degenerate data, and the files that it writes."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from kriging.textbook import (
    SHAPES,
    SILL,
    ellipsoid_distance,
    krige,
    matern,
    model_options,
    planar_distance,
    run_krige,
    save,
    scatter,
    warned,
)
from support import run_cli

LATTICE = np.array([(x, y, (7 * x + 13 * y) % 10) for y in range(6) for x in range(6)], float)


def assert_estimates(grid, expected):
    np.testing.assert_allclose(grid[:, 2], expected[:, 0], rtol=0, atol=1e-9 * SILL**0.5)
    np.testing.assert_allclose(grid[:, 3], expected[:, 1], rtol=0, atol=1e-9 * SILL)


@pytest.mark.parametrize(("model", "nmax"), list(zip(SHAPES, (16, 1, 7, 40), strict=True)))
def test_plane_matches_numpy(model, nmax, backend, tmp_path):
    rows = scatter(150)
    options = [*model_options(model, 120), f"--nmax={nmax}", f"--backend={backend}"]
    _, grid = run_krige(tmp_path, rows, *options)

    assert_estimates(grid, krige(rows, grid[:, :2], model, 120, nmax))


@pytest.mark.parametrize("kappa", [0.3, 1, 7.25])
def test_matern_of_any_order_matches_numpy(kappa, backend, tmp_path):
    rows = scatter(60)
    options = [*model_options("mat", 40), f"--kappa={kappa}", f"--backend={backend}"]
    _, grid = run_krige(tmp_path, rows, *options)

    assert_estimates(grid, krige(rows, grid[:, :2], matern(kappa), 40))


@pytest.mark.parametrize(("n", "kind"), [(17, "ordinary"), (150, "universal"), (601, "ordinary")])
def test_global_kriging_matches_numpy(n, kind, backend, tmp_path):
    rows = scatter(n)
    options = ["--nmax=0", f"--kind={kind}", "--size=5x3", f"--backend={backend}"]
    report, grid = run_krige(tmp_path, rows, *model_options(), *options)

    assert report["systems"] == 1
    drift = 3 if kind == "universal" else 1
    assert_estimates(grid, krige(rows, grid[:, :2], "sph", 300, 0, drift=drift))


@pytest.mark.parametrize("nmax", [16, 0])
def test_drift_on_the_globe_has_no_seam(nmax, backend, tmp_path):
    rows = scatter(120, (160, 40), (205, 75))
    wrapped = rows - np.outer(rows[:, 0] > 180, (360, 0, 0))
    options = ["--lonlat", "--kind=universal", f"--nmax={nmax}", f"--backend={backend}"]
    _, grid = run_krige(tmp_path, wrapped, *model_options("exp", 800), *options)

    assert_estimates(grid, krige(rows, grid[:, :2], "exp", 800, nmax, ellipsoid_distance, 3))


def as_kilometres(rows):
    """A small site at 11° E, 60° N, where a degree is 55.80 km wide and 111.41 km high."""
    return (rows - (11, 60, 0)) * (55.80, 111.41, 1)


def test_anisotropy_on_the_globe_matches_a_local_plane(backend, tmp_path):
    rows = scatter(80, (10.99, 59.995), (11.01, 60.005))
    options = [*model_options("exp", 0.5), "--anisotropy=35,0.3", "--nmax=0"]
    _, plane = run_krige(tmp_path, as_kilometres(rows), "--planar", *options)
    _, globe = run_krige(tmp_path, rows, "--lonlat", *options, f"--backend={backend}")

    np.testing.assert_allclose(globe[:, 2:], plane[:, 2:], rtol=0.003)


def test_directions_on_the_globe_are_bearings(backend, tmp_path):
    rows = scatter(150, (10.99, 59.995), (11.01, 60.005))
    options = ["--direction=35", "--cutoff=1", "--width=0.25", f"--backend={backend}"]
    plane = run_cli("variogram", save(tmp_path, as_kilometres(rows)), "--planar", *options).json
    globe = run_cli("variogram", save(tmp_path, rows), "--lonlat", *options).json

    pairs = [[entry["np"] for entry in report["bins"]] for report in (globe, plane)]
    assert pairs[0] == pytest.approx(pairs[1], rel=0.01)


def test_globe_has_no_seam(backend, tmp_path):
    rows = scatter(120, (160, 40), (205, 75))
    wrapped = rows - np.outer(rows[:, 0] > 180, (360, 0, 0))
    options = ["--lonlat", *model_options("exp", 800), f"--backend={backend}"]
    report, grid = run_krige(tmp_path, wrapped, *options)

    assert report["extent"][::2] == pytest.approx([rows[:, 0].min(), rows[:, 0].max()])
    assert_estimates(grid, krige(rows, grid[:, :2], "exp", 800, distance=ellipsoid_distance))


def test_neighbours_are_right_from_anywhere_on_earth(backend, tmp_path):
    rows = scatter(400, (-10, 30), (20, 50))
    options = ["--lonlat", "--extent=-180,-90,180,90", "--size=24x12", f"--backend={backend}"]
    _, grid = run_krige(tmp_path, rows, *model_options("exp", 5000), *options)

    assert_estimates(grid, krige(rows, grid[:, :2], "exp", 5000, distance=ellipsoid_distance))


def test_ties_go_to_the_earlier_row_and_samples_are_honoured(backend, tmp_path):
    options = ["--extent=-0.25,-0.25,5.25,5.25", "--size=11x11", "--nmax=3", f"--backend={backend}"]
    _, grid = run_krige(tmp_path, LATTICE, *model_options("sph", 4), *options)

    assert_estimates(grid, krige(LATTICE, grid[:, :2], "sph", 4, 3))
    assert grid[:, 3].min() >= 0


def test_universal_kriging_reproduces_a_plane(backend, tmp_path):
    rows = scatter(60)
    rows[:, 2] = rows[:, :2] @ (0.5, -0.25)
    _, grid = run_krige(
        tmp_path, rows, *model_options(), "--kind=universal", f"--backend={backend}"
    )

    np.testing.assert_allclose(grid[:, 2], grid[:, :2] @ (0.5, -0.25), rtol=0, atol=1e-8)


def test_variogram_matches_numpy(backend, tmp_path):
    rows = scatter(203)
    options = ["--cutoff=400", "--width=50", f"--backend={backend}", "-o", tmp_path / "bins.csv"]
    run_cli("variogram", save(tmp_path, rows), *options)

    first, second = np.triu_indices(len(rows), 1)
    distances = planar_distance(rows[:, :2], rows[:, :2])[first, second]
    halves = (rows[first, 2] - rows[second, 2]) ** 2 / 2
    bins = [np.ceil(distances / 50) == number for number in range(1, 9)]
    expected = [(pairs.sum(), distances[pairs].mean(), halves[pairs].mean()) for pairs in bins]
    np.testing.assert_allclose(
        np.loadtxt(tmp_path / "bins.csv", delimiter=",", skiprows=1), expected, rtol=1e-12
    )


def test_pairs_on_the_edge_of_a_bin_belong_to_the_lower_one(backend, tmp_path):
    """In doubles, 49 times its inverse is less than 1."""
    rows = scatter(63)
    rows[:, :2] = 49 * np.indices((9, 7)).reshape(2, -1).T
    options = ["--planar", "--cutoff=245", "--width=49", f"--backend={backend}"]
    bins = run_cli("variogram", save(tmp_path, rows), *options).json["bins"]

    distances = planar_distance(rows[:, :2], rows[:, :2])[np.triu_indices(len(rows), 1)]
    assert [b["np"] for b in bins] == [np.sum(np.ceil(distances / 49) == n) for n in range(1, 6)]


def test_no_pair_within_the_cutoff_is_lost_on_the_globe(backend, tmp_path):
    """Along a meridian at the equator, a distance is shortest for its angle."""
    rows = scatter(300, (10, -1), (10.001, 1))
    options = ["--lonlat", "--cutoff=30", "--width=10", f"--backend={backend}"]
    bins = run_cli("variogram", save(tmp_path, rows), *options).json["bins"]

    places = np.unique(rows[:, :2], axis=0)
    distances = ellipsoid_distance(places, places)[np.triu_indices(len(places), 1)]
    assert [b["np"] for b in bins] == [np.sum(np.ceil(distances / 10) == n) for n in (1, 2, 3)]


def test_fit_keeps_what_is_given(tmp_path):
    path = save(tmp_path, scatter(200))
    free = run_cli("variogram", path, "--model=sph").json["model"]
    for name, value in {"nugget": 50, "psill": 100, "range": 90}.items():
        held = run_cli("variogram", path, "--model=sph", f"--{name}={value}").json["model"]
        assert held[name] == value
        assert held["sse"] > free["sse"]


def test_example_is_seeded_and_gives_back_its_variogram(tmp_path):
    first, second = (
        Path(run_cli("example", "kriging", "-o", tmp_path / name).json["files"][0]) for name in "ab"
    )
    model = run_cli("variogram", first, "--model=exp").json["model"]

    assert first.read_text() == second.read_text()
    assert first.read_text().startswith("# Synthetic")
    assert (model["psill"], model["range"]) == pytest.approx((62500, 25), rel=0.35)


def test_many_points_are_sampled_for_the_variogram(tmp_path):
    report = run_cli("variogram", save(tmp_path, scatter(21000)), "--cutoff=2000").json

    assert warned(report, "seeded random sample")
    assert sum(entry["np"] for entry in report["bins"]) == 20000 * 19999 // 2


def test_equal_values_give_a_flat_surface(backend, tmp_path):
    report, grid = run_krige(
        tmp_path, scatter(40) * (1, 1, 0) + (0, 0, 0.3), f"--backend={backend}"
    )

    assert warned(report, "flat")
    np.testing.assert_allclose(grid[:, 2:], [(0.3, 0)] * len(grid), rtol=0, atol=1e-12)


def test_samples_on_a_line_fall_back_to_ordinary_kriging(backend, tmp_path):
    rows = scatter(40) * (1, 0, 1)
    _, grid = run_krige(
        tmp_path, rows, *model_options(), "--kind=universal", f"--backend={backend}"
    )

    assert np.ptp(grid[:, 1]) > 0
    assert_estimates(grid, krige(rows, grid[:, :2], "sph", 300))


def test_two_samples_need_a_given_model(tmp_path):
    rows = scatter(2)
    assert "give the nugget" in run_cli("krige", save(tmp_path, rows), status=1).stderr

    _, grid = run_krige(tmp_path, rows, *model_options(), "--nmax=0")
    assert_estimates(grid, krige(rows, grid[:, :2], "sph", 300))


def test_a_surface_that_swings_wildly_says_so(tmp_path):
    options = [scatter(200), "--model=gau", "--psill=400", "--extent=0,4000,3000,7000"]

    assert warned(run_krige(tmp_path, *options, "--range=900", "--nugget=0.05")[0], "far beyond")
    assert not warned(run_krige(tmp_path, *options, "--range=90", "--nugget=20")[0], "far beyond")


@pytest.mark.parametrize("model", ["gau", "mat"])
def test_a_model_that_is_not_valid_on_the_globe_is_refused(model, tmp_path):
    """Over a region, the same model is solved."""
    options = ["--lonlat", *model_options(model, 12_000), "--nugget=0.1"]
    world, region = scatter(30, (-170, -80), (170, 80)), scatter(30, (0, 40), (20, 50))

    def least_eigenvalue(rows):
        distances = ellipsoid_distance(rows[:16, :2], rows[:16, :2])
        return np.linalg.eigvalsh(400 * SHAPES[model](distances / 12_000)).min() + 0.1

    assert least_eigenvalue(world) < 0 < least_eigenvalue(region)
    assert "has no solution" in run_cli("krige", save(tmp_path, world), *options, status=1).stderr
    assert np.all(abs(run_krige(tmp_path, region, *options)[1][:, 2] - 100) < 50)

    validate = ["cross-validate", *options]
    assert "has no solution" in run_cli(*validate, save(tmp_path, world), status=1).stderr
    assert run_cli(*validate, save(tmp_path, region)).json["cross_validation"]["n"] == 30


def test_gaussian_model_gets_a_nugget(tmp_path):
    options = ["--model=gau", "--nugget=0", "--psill=400", "--range=2000"]
    report, grid = run_krige(tmp_path, scatter(200), *options)

    assert warned(report, "nugget was raised")
    assert 0 < grid[:, 2].min() < grid[:, 2].max() < 200


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--nmin=17 --nmax=16", "at least 17 neighbours"),
        ("--mean=3", "Only simple kriging"),
        ("--nmax=8 --per-quadrant=4", "more than 8 in all"),
        ("--limits=5,1", "lower one first"),
        ("--nodata=none", "not a number"),
        ("--where=rain", "not COLUMN=VALUE"),
        ("--back-transform", "without --log"),
        ("--weights-at=3", "not a place"),
        ("--lonlat --weights-at=45,100", "longitude first"),
        ("--layer=wells", "no layers"),
        ("--model=sph --kappa=1.5", "Only the Matérn"),
        ("--nugget=0 --psill=0", "cannot both be 0"),
        ("--planar --anisotropy=30,2", "ANGLE,RATIO"),
        ("--width=0.001", "at most 100 bins"),
        ("--lonlat --planar", "both lon/lat and planar"),
        ("--lonlat --extent=0,0,10,95", "latitudes end"),
    ],
)
def test_wrong_options_are_explained(options, words, tmp_path):
    path = save(tmp_path, scatter(150, (10, 40), (19, 49)))
    assert words in run_cli("krige", path, *options.split(), status=2).stderr


@pytest.mark.parametrize(
    ("size", "cell"), [("9x6", {"cellsize": 100}), ("9x3", {"dx": 100, "dy": 200})]
)
def test_esri_grid_holds_the_predictions(size, cell, tmp_path):
    options = [*model_options(), "--extent=1000,5000,1900,5600", f"--size={size}", "--maxdist=60"]
    _, grid = run_krige(tmp_path, scatter(50), *options)
    run_cli("krige", tmp_path / "table.csv", *options, "-o", tmp_path / "grid.asc")

    lines = [line.split() for line in (tmp_path / "grid.asc").read_text().splitlines()]
    header = {line[0]: float(line[1]) for line in lines if len(line) == 2}
    cells = np.array([line for line in lines if len(line) == 9], float)
    assert header == {
        "ncols": 9,
        "nrows": len(cells),
        "xllcorner": 1000,
        "yllcorner": 5000,
        "NODATA_value": -9999,
        **cell,
    }
    assert np.isnan(grid[:, 2]).any()
    assert list(cells.flat) == list(np.nan_to_num(grid[:, 2], nan=-9999))


@pytest.mark.parametrize("command", [["krige", "--size=80x50"], ["variogram"]])
@pytest.mark.parametrize(
    ("suffix", "magic"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_figures_follow_the_model(command, suffix, magic, tmp_path):
    pictures = []
    for scale in (30, 300):
        output = tmp_path / f"{scale}.{suffix}"
        run_cli(*command, save(tmp_path, scatter(80)), f"--range={scale}", "-o", output)
        pictures.append(output.read_bytes())

    assert all(picture.startswith(magic) for picture in pictures)
    assert pictures[0] != pictures[1]


@pytest.mark.parametrize("backend", ["opencl", "cuda"], indirect=True)
def test_grid_larger_than_a_device_takes_at_once(backend, tmp_path):
    options = ["krige", save(tmp_path, scatter(20000)), *model_options(), "--size=2100x1030"]
    expected, report = (run_cli(*options, f"--backend={name}").json for name in ("openmp", backend))

    for name in ("mean_prediction", "mean_variance"):
        assert report[name] == pytest.approx(expected[name], rel=1e-12)


@pytest.mark.parametrize("backend", ["opencl", "cuda"], indirect=True)
def test_sharing_saves_systems_and_changes_nothing(backend, tmp_path):
    options = [scatter(40), *model_options(), "--size=70x50", f"--backend={backend}"]
    shared, grid = run_krige(tmp_path, *options)
    alone, expected = run_krige(tmp_path, *options, "--no-sharing")

    assert 4 * shared["systems"] < alone["systems"] == alone["cells"]
    assert_estimates(grid, expected[:, 2:])


@pytest.mark.parametrize("backend", ["hybrid"], indirect=True)
@pytest.mark.parametrize("split", ["density", "rows"])
@pytest.mark.parametrize("threads", [1, 8])
def test_hybrid_puts_every_block_in_its_place(split, threads, backend, tmp_path):
    options = [scatter(900), *model_options(), "--size=333x250"]
    _, expected = run_krige(tmp_path, *options, "--backend=openmp")
    sharing = [f"--backend={backend}", f"--split={split}", f"--threads={threads}", "--repeat=2"]
    _, grid = run_krige(tmp_path, *options, *sharing)

    assert_estimates(grid, expected[:, 2:])


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--nmax=16", None),
        ("--nmax=40 --kappa=0.8 --model=mat --range=100", None),
        ("--model=gau --nugget=0.05", "so small a nugget"),
        ("--nmax=0", "all the samples"),
        ("--kind=universal", "drift"),
    ],
)
def test_single_precision_holds_or_says_why(options, reason, backend, tmp_path):
    rows = scatter(300) + np.array([5e5, 5e6, 1e4])
    given = [rows, *model_options(), *options.split(), f"--backend={backend}"]
    _, expected = run_krige(tmp_path, *given)
    report, grid = run_krige(tmp_path, *given, "--precision=single")

    if backend in ("scalar", "openmp"):
        reason = "CPU worked in double"
    assert report["precision"] == ("double" if reason else "single")
    assert reason is None or warned(report, reason)
    assert (grid == expected).all() or reason is None
    assert (abs(grid - expected)[:, 2:] < (1e-4 * SILL**0.5, 1e-4 * SILL)).all()


def test_a_global_system_too_large_is_refused(tmp_path):
    path = save(tmp_path, scatter(50000))
    message = run_cli("krige", path, "--nmax=0", status=1).stderr

    assert "This computer can take" in message


def test_a_grid_too_large_for_memory_is_refused(tmp_path):
    if os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") > 60e9:
        pytest.skip("this machine could hold the largest grid")
    message = run_cli("krige", save(tmp_path, scatter(9)), "--size=32768x32768", status=1).stderr

    assert re.search(r"does not fit.* \d+×\d+ would", message)


def test_singular_global_system_is_explained(tmp_path):
    rows = scatter(30)
    rows[1, :2] = rows[0, :2] + 1e-9
    options = ["--model=exp", "--nugget=0", "--psill=1", "--range=1e6", "--nmax=0"]

    assert "Give it a nugget" in run_cli("krige", save(tmp_path, rows), *options, status=1).stderr


def test_all_within_a_radius_says_when_they_are_too_many(tmp_path):
    rows, options = scatter(400), [*model_options(), "--nmax=0"]

    assert not warned(run_krige(tmp_path, rows, *options, "--maxdist=80")[0], "more than 128")
    assert warned(run_krige(tmp_path, rows, *options, "--maxdist=400")[0], "more than 128")


def test_wide_bins_give_way_to_a_close_up(tmp_path):
    rows = scatter(15000, (0, 0), (2000, 2000))
    x, y = rows[:, :2].T
    rows[:, 2] = 30 * np.sin(x / 15) * np.cos(y / 13) + x / 20
    path = save(tmp_path, rows)
    usual = run_cli("variogram", path).json
    wide = run_cli("cross-validate", path, f"--cutoff={usual['cutoff']}").json
    close = run_cli("cross-validate", path).json

    assert warned(close, "too wide")
    assert wide["model"].pop("structures")[0] == pytest.approx(usual["model"].pop("structures")[0])
    assert wide["model"] == pytest.approx(usual["model"])
    assert close["cross_validation"]["rmse"] < 0.7 * wide["cross_validation"]["rmse"]
