"""Conditional simulation: its statistics against NumPy's algebra, its summaries against its own
realisations, and what it refuses.

The seeds are fixed. A statistical bound is 4.5 standard errors, so nearly any other seed passes.
"""

import subprocess
import sys
from statistics import NormalDist

import numpy as np
import pytest
from kriging.textbook import (
    SHAPES,
    as_text,
    ellipsoid_distance,
    matern,
    model_options,
    noted,
    planar_distance,
    save,
    scatter,
    warned,
)
from netcdf_reader import read_netcdf
from support import IS_SANITIZED, program, run_cli

SIGMAS = 4.5
TUNED = "--backend=openmp"
GRID = [*model_options(), "--size=19x11", "--extent=1000,5000,1950,5550"]


def simulate(folder, content, *options):
    """The JSON report, and the CSV as a row for each place."""
    output = folder / "fields.csv"
    report = run_cli("simulate", save(folder, content), *options, "-o", output).json
    return report, np.loadtxt(output, delimiter=",", skiprows=1, ndmin=2)


def list_points(folder, places, header="x,y"):
    (folder / "points.csv").write_text(as_text(places, header))
    return f"--at={folder / 'points.csv'}"


def skewed(n):
    rows = scatter(n)
    rows[:, 2] = np.exp((rows[:, 2] - 100) / 15).round(2)
    return rows


def axes(azimuth, dip, tilt, across, upwards):
    a, d, t = np.radians([azimuth, dip, tilt])
    long = np.array([np.sin(a) * np.cos(d), np.cos(a) * np.cos(d), np.sin(d)])
    level = np.array([-np.cos(a), np.sin(a), 0])
    third = np.cross(long, level)
    turned = level * np.cos(t) + third * np.sin(t), third * np.cos(t) - level * np.sin(t)
    return np.array([long, turned[0] / across, turned[1] / upwards])


def structure(shape, psill, scale, *anisotropy):
    """A covariance function of two lists of places."""
    turn = axes(*anisotropy) if anisotropy else np.eye(3)

    def covariance(a, b):
        stretch = turn[:, : a.shape[1]].T
        r = planar_distance(a @ stretch, b @ stretch) / scale
        return psill * np.where(r > 0, SHAPES.get(shape, shape)(r), 1)

    return covariance


def assert_drawn_from(fields, mean, covariance):
    """Once whitened, the fields must be independent standard normal numbers. Unlike the covariances
    themselves, that also tests the small differences between close places."""
    n = fields.shape[1]
    white = np.linalg.solve(np.linalg.cholesky(covariance), fields - mean[:, None])
    identity = np.eye(len(white))

    assert np.abs(white.mean(axis=1)).max() < SIGMAS / n**0.5
    assert np.abs((white @ white.T / n - identity) / (1 + identity) ** 0.5).max() < SIGMAS / n**0.5
    assert abs(np.mean(white**2) - 1) < SIGMAS * (2 / white.size) ** 0.5
    assert abs(np.mean(white**4) - 3) < SIGMAS * (96 / white.size) ** 0.5
    assert abs(np.mean(white[:, 1:] * white[:, :-1])) < SIGMAS / white.size**0.5


def krige_errors(rows, places, covariance, terms, nmax=0, error=0):
    """The predictions about a mean of 0, and the covariances of their errors."""
    at, noise = rows[:, :-1], error * np.eye(len(rows))
    weights = np.zeros((len(places), len(rows)))
    for place, row in zip(places[:, None], weights, strict=True):
        near = np.argsort(planar_distance(place, at)[0])[: nmax or None]
        drift = terms(at[near])
        system = np.block(
            [
                [covariance(at[near], at[near]) + noise[np.ix_(near, near)], drift],
                [drift.T, np.zeros((drift.shape[1],) * 2)],
            ]
        )
        right = np.append(covariance(place, at[near]), terms(place))
        row[near] = np.linalg.solve(system, right)[: len(near)]
    both, errors = np.vstack([places, at]), np.hstack([np.eye(len(places)), -weights])
    spread = errors @ covariance(both, both) @ errors.T + weights @ noise @ weights.T
    return weights @ rows[:, -1], spread


def count_terms(n):
    return lambda at: np.c_[np.ones(len(at)), at[:, :2] / 1000][:, :n]


ENSEMBLES = [
    ("--model=sph --psill=400 --range=300 --nmax=0", [("sph", 400, 300)], 0, 1),
    ("--model=exp --psill=400 --range=90 --kind=simple --mean=0", [("exp", 400, 90)], 20, 0),
    ("--model=gau --psill=400 --range=150 --kind=universal", [("gau", 400, 150)], 1, 3),
    ("--kappa=0.2 --psill=400 --range=200 --nmax=7", [(matern(0.2), 400, 200)], 0, 1),
    ("--kappa=3.5 --psill=400 --range=40 --nmax=9 --kind=universal", [("mat", 400, 40)], 1, 3),
    ("--model=exp --psill=4e5 --range=3e5 --nmax=0", [("exp", 4e5, 3e5)], 0, 1),
    (
        "--structure=exp,100,30 --structure=sph,300,500,60,0.3 --error-variance=50",
        [("exp", 100, 30), ("sph", 300, 500, 60, 0, 0, 0.3, 1)],
        30,
        1,
    ),
]


@pytest.mark.parametrize(("options", "structures", "nugget", "n_terms"), ENSEMBLES)
def test_realisations_have_the_mean_and_covariance_of_kriging(
    options, structures, nugget, n_terms, tmp_path
):
    rows = scatter(18)
    steps = [[0, 0], [1, 0], [0, 3], [9, -9], [40, 20], [-90, 130], [700, 0], [1500, 900]]
    places = np.add(steps, [1400.5, 5300.5])
    error = 50 * ("error" in options)
    if error:
        places[-1] = rows[0, :2]

    def covariance(a, b):
        sums = sum(structure(*one)(a, b) for one in structures)
        return sums + nugget * (planar_distance(a, b) == 0)

    given = [*options.split(), f"--nugget={nugget}", list_points(tmp_path, places)]
    report, table = simulate(tmp_path, rows, *given, "--realisations=2000", TUNED)
    expected = krige_errors(rows, places, covariance, count_terms(n_terms), report["nmax"], error)

    assert_drawn_from(table[:, 2:], *expected)


def test_a_volume_has_the_covariance_of_its_anisotropy(tmp_path):
    rows = np.insert(scatter(18), 2, np.arange(18) * 7, axis=1)
    options = ["--z=z", "--structure=sph,400,300,30,20,10,0.6,0.25", "--nugget=0", "--nmax=8"]
    grid = ["--extent=1300,5200,20,1460,5260,60", "--size=8x2x2", "--realisations=1000"]
    _, table = simulate(tmp_path, as_text(rows, "x,y,z,grade"), *options, *grid, TUNED)
    covariance = structure("sph", 400, 300, 30, 20, 10, 0.6, 0.25)

    assert (tmp_path / "fields.csv").read_text().startswith("x,y,z,sim1,sim2,")
    assert_drawn_from(
        table[::3, 3:], *krige_errors(rows, table[::3, :3], covariance, count_terms(1), 8)
    )


@pytest.mark.parametrize("nmax", [0, 9])
def test_a_drift_and_errors_of_their_own_are_obeyed(nmax, tmp_path):
    def height(at):
        return 300 + 80 * np.sin(at[:, 0] / 170) * np.cos(at[:, 1] / 110)

    def terms(at):
        return np.c_[np.ones(len(at)), height(at)]

    rows, places = scatter(18), scatter(6)[:, :2]
    errors = np.arange(18) * 10.0
    table = as_text(np.c_[rows, height(rows), errors], "x,y,rain,height,error")
    options = ["--value=rain", "--drift=height", "--error-column=error", f"--nmax={nmax}"]
    listed = list_points(tmp_path, np.c_[places, height(places)], "x,y,height")
    model = ["--structure=exp,400,200", "--nugget=0", "--realisations=2000"]
    fields = simulate(tmp_path, table, *options, *model, listed, TUNED)[1][:, 2:]

    assert_drawn_from(
        fields, *krige_errors(rows, places, structure("exp", 400, 200), terms, nmax, errors)
    )


def test_the_globe_has_the_covariance_of_its_distances(tmp_path):
    rows = scatter(18, (175, 55), (185, 65))
    grid = ["--extent=179,59,182,61", "--size=4x3", "--realisations=2000"]
    options = ["--lonlat", "--model=exp", "--nugget=0", "--psill=400", "--range=150"]
    _, table = simulate(tmp_path, rows, *options, *grid, TUNED)

    def covariance(a, b):
        return 400 * np.exp(-ellipsoid_distance(a, b) / 150)

    assert_drawn_from(table[:, 2:], *krige_errors(rows, table[:, :2], covariance, count_terms(1)))


@pytest.mark.parametrize(
    ("options", "shape"),
    [
        ("--model=sph --range=20", ("sph", 1, 20)),
        ("--model=exp --range=200", ("exp", 1, 200)),
        ("--model=gau --range=3", ("gau", 1, 3)),
        ("--kappa=0.25 --range=30 --anisotropy=35,0.4", (matern(0.25), 1, 30, 35, 0, 0, 0.4, 1)),
    ],
)
def test_each_realisation_has_the_variogram_and_no_stripes(options, shape, tmp_path):
    """A step of one cell is mostly the shortest waves, so too few of them show there first."""
    side, far = 160, np.array([[-900, -900, 0], [1000, 1000, 0], [-900, 1000, 0]])
    grid = [f"--extent=0,0,{side},{side}", f"--size={side}x{side}", "--realisations=3", "--planar"]
    model = [*options.split(), "--nugget=0", "--psill=1", "--kind=simple", "--mean=0"]
    _, table = simulate(tmp_path, far, *model, *grid, TUNED)

    for field in table[:, 2:].T.reshape(-1, side, side):
        for east, south in [(1, 0), (0, 1), (1, 1), (3, 0), (2, 3)]:
            steps = field[south:, east:] - field[: side - south, : side - east]
            expected = 1 - structure(*shape)(np.zeros((1, 2)), np.array([[east, -south]]))[0, 0]

            assert np.mean(steps**2) / 2 == pytest.approx(expected, rel=0.15)
        for axis in 0, 1:
            power = np.abs(np.fft.rfft2(np.diff(field, axis=axis))) ** 2

            assert power.max() < 0.03 * power.sum()


@pytest.mark.parametrize("neighbours", ["--nmax=0", "--nmax=13"])
def test_a_seed_gives_the_same_fields_on_every_backend(backend, neighbours, tmp_path):
    options = [*GRID, neighbours, "--kind=universal", "--realisations=3", "--seed=7"]
    _, expected = simulate(tmp_path, scatter(40), *options, TUNED, "--threads=1")
    _, table = simulate(tmp_path, scatter(40), *options, f"--backend={backend}")

    np.testing.assert_allclose(table, expected, rtol=0, atol=0 if backend == "openmp" else 1e-8)


def test_a_fitted_model_gives_the_same_fields_on_every_backend(backend, tmp_path):
    options = ["--size=9x7", "--realisations=3", "--model=exp"]
    _, expected = simulate(tmp_path, skewed(150), *options, "--backend=scalar")
    _, table = simulate(tmp_path, skewed(150), *options, f"--backend={backend}")

    np.testing.assert_allclose(table, expected, rtol=0, atol=1e-6 * expected[:, 2:].std())


def test_a_value_depends_only_on_the_seed_the_realisation_and_the_place(tmp_path):
    def draw(*options):
        return simulate(tmp_path, scatter(40), *options, TUNED)[1]

    whole = draw(*GRID, "--realisations=35")
    part = draw(*GRID, "--extent=1100,5100,1600,5550", "--size=10x9", "--realisations=2")
    listed = draw(*model_options(), list_points(tmp_path, whole[::-1, :2]), "--realisations=17")
    shared = whole.reshape(11, 19, -1)[:9, 2:12, :4].reshape(-1, 4)

    np.testing.assert_allclose(part, shared, rtol=0, atol=1e-8)
    np.testing.assert_allclose(listed[::-1], whole[:, :19], rtol=0, atol=1e-8)
    np.testing.assert_allclose(draw(*GRID, "--show-realisation=34")[:, 2], whole[:, 35], atol=1e-8)
    assert not np.isin(draw(*GRID, "--realisations=2", "--seed=2")[:, 2:], whole).any()


@pytest.mark.parametrize("options", [model_options(), ["--log"], ["--nmax=9"]])
def test_a_place_on_a_sample_has_its_very_value(options, tmp_path):
    rows = skewed(60)
    limit = rows[0, 2]
    given = [*options, list_points(tmp_path, rows[:, :2]), f"--threshold={limit}"]
    report, table = simulate(tmp_path, rows, *given, "--realisations=3", TUNED)

    assert (table[:, 2:] == rows[:, 2:]).all()
    assert report["size_above"]["realisations"] == [np.sum(rows[:, 2] > limit)] * 3


def test_skewed_values_keep_their_histogram_by_default(tmp_path):
    """The samples cover the site evenly, so their histogram is the site's."""
    places = np.indices((20, 15)).reshape(2, -1).T * 40 + 1020.0
    scores = np.sin(places[:, 0] / 50) * np.cos(places[:, 1] / 60)
    scores += np.random.default_rng(1).normal(0, 0.3, len(places))
    rows = np.c_[places, np.exp(2 * scores)].round(2)
    grid = ["--extent=1000,1000,1800,1600", "--size=32x24", "--realisations=20"]
    report, table = simulate(tmp_path, rows, *grid, TUNED)
    levels = np.arange(0.05, 1, 0.05)
    shares = [np.mean(table[:, 2:] <= value) for value in np.quantile(rows[:, 2], levels)]

    assert noted(report, "normal scores")
    assert report["nmax"] == 0
    assert rows[:, 2].min() <= table[:, 2:].min() < table[:, 2:].max() <= rows[:, 2].max()
    np.testing.assert_allclose(shares, levels, atol=0.03)


@pytest.mark.parametrize("system", ["--planar", "--lonlat", "--z=z"])
def test_a_hot_spot_that_is_sampled_densely_counts_by_its_area(system, tmp_path):
    """Half of the samples are in a hot spot, which has a hundredth of the site."""
    random = np.random.default_rng(3)
    site = np.indices((10, 10)).reshape(2, -1).T + 0.5
    places = np.r_[site, random.uniform(4.6, 5.4, (100, 2))]
    rows = np.c_[
        places, np.arange(200) % 2 / 100, np.r_[random.random(100), 5 + random.random(100)]
    ]
    table = as_text(rows, "x,y,z,v")
    far = list_points(tmp_path, np.array([[11, 11, 0]]), "x,y,z")
    model = ["--model=sph", "--range=1", "--kind=simple", "--value=v", system]
    options = [*model, far, "--realisations=400", TUNED]
    report, usual = simulate(tmp_path, table, *options)
    ranked_report, ranked = simulate(tmp_path, table, *options, "--normal-scores")
    named = simulate(tmp_path, table, *options, "--normal-scores", "--decluster")[1]

    assert noted(report, "declustering")
    assert not noted(ranked_report, "declustering")
    assert np.mean(usual[0, 3:] > 3) < 0.12
    assert np.mean(ranked[0, 3:] > 3) == pytest.approx(0.5, abs=0.12)
    assert (named == usual).all()


@pytest.mark.parametrize(
    ("command", "has_trend", "model", "is_estimated"),
    [
        ("krige", False, [], False),
        ("krige", True, [], True),
        ("cross-validate", True, [], True),
        ("krige", True, ["--mean=0"], False),
        ("simulate", True, model_options(), False),
    ],
)
def test_scores_have_a_mean_of_0_unless_a_fit_finds_no_sill(
    command, has_trend, model, is_estimated, tmp_path
):
    rows = scatter(200)
    rows[:, 2] = np.random.default_rng(1).normal(0, 20, 200) + has_trend * rows[:, 0]
    grid = [] if command == "cross-validate" else ["--size=3x2"]
    report = run_cli(command, save(tmp_path, rows), "--normal-scores", *model, *grid, TUNED).json

    assert bool(noted(report, "mean of the scores is estimated")) == is_estimated


def test_values_that_are_simulated_as_they_are_may_turn_negative(tmp_path):
    options = ["--no-scores", "--size=30x20", "--realisations=5", TUNED]
    report, table = simulate(tmp_path, skewed(60), *options)
    raised, floored = simulate(tmp_path, skewed(60), *options, "--floor=0")

    assert warned(report, "are negative")
    assert not warned(raised, "are negative")
    assert table.min() < 0
    assert (floored == np.maximum(table, 0)).all()


@pytest.mark.parametrize("transform", ["--log", "--normal-scores"])
def test_a_transform_is_undone_value_by_value(transform, tmp_path):
    rows, given = skewed(60), skewed(60)
    values, first, counts = np.unique(rows[:, 2], return_inverse=True, return_counts=True)
    scores = [NormalDist().inv_cdf(p) for p in (np.cumsum(counts) - counts / 2) / len(rows)]
    given[:, 2] = np.log(rows[:, 2]) if transform == "--log" else np.take(scores, first)
    options = [*GRID, "--nugget=0.2", "--psill=2", "--kind=simple", "--mean=0", "--realisations=5"]
    plain = simulate(tmp_path, given, *options, TUNED)[1][:, 2:]
    expected = np.exp(plain) if transform == "--log" else np.interp(plain, scores, values)

    np.testing.assert_allclose(
        simulate(tmp_path, rows, *options, transform, TUNED)[1][:, 2:], expected, rtol=1e-9
    )


def test_summaries_are_those_of_the_realisations(backend, tmp_path):
    (tmp_path / "site.csv").write_text("x,y\n1000,5000\n1900,5100\n1300,5550\n")
    site = [*GRID, f"--mask={tmp_path / 'site.csv'}"]
    options = [*site, "--threshold=105", "--realisations=37", "--quantiles=0.05,0.5,0.9"]
    table = save(tmp_path, scatter(20))
    run_cli("krige", table, *site, "-o", tmp_path / "kriged.csv")
    deviation = np.loadtxt(tmp_path / "kriged.csv", delimiter=",", skiprows=1)[:, 3] ** 0.5
    inside = ~np.isnan(deviation)
    fields = simulate(tmp_path, scatter(20), *options, TUNED)[1][:, 2:]
    output = tmp_path / "summary.nc"
    report = run_cli("simulate", table, *options, f"--backend={backend}", "-o", output).json
    areas, sizes = 2500 * np.sum(fields > 105, axis=0), report["size_above"]

    def read(name):
        cells = read_netcdf(output)[0][name].values[::-1].ravel()
        assert (np.isnan(cells) == ~inside).all()
        return cells[inside]

    assert np.isnan(fields[~inside]).all()
    fields = fields[inside]
    np.testing.assert_allclose(read("mean"), fields.mean(axis=1), rtol=1e-9)
    np.testing.assert_allclose(read("variance"), fields.var(axis=1, ddof=1), rtol=1e-8)
    np.testing.assert_allclose(read("exceedance"), np.mean(fields > 105, axis=1))
    for percent in 5, 50, 90:
        misses = (read(f"q{percent}") - np.percentile(fields, percent, axis=1)) / deviation[inside]
        assert np.abs(misses).max() < 1e-4
    assert sizes["realisations"] == pytest.approx(areas)
    assert [sizes[name] for name in ("mean", "p5", "p50", "p95")] == pytest.approx(
        [areas.mean(), *np.percentile(areas, [5, 50, 95])]
    )
    assert report["mask_mean"]["prediction"] == pytest.approx(fields.mean())
    assert report["mask_mean"]["variance"] == pytest.approx(fields.mean(axis=0).var(ddof=1))


@pytest.mark.parametrize(
    ("n", "most", "usual"),
    [(1, 1e-4, 1e-4), (20, 1e-4, 1e-4), (256, 1e-4, 1e-4), (257, 0.04, 0.01), (1000, 0.04, 0.01)],
)
def test_quantiles_of_skewed_values_are_those_of_numpy(n, most, usual, tmp_path):
    """The bounds are a bin and a quarter of one, for logarithms with a deviation of 1."""
    model = ["--log", "--nugget=0.2", "--psill=0.8", "--kind=simple", "--mean=0"]
    options = [*GRID, *model, "--quantiles=0.01,0.25,0.5,0.95", f"--realisations={n}", TUNED]
    fields = simulate(tmp_path, skewed(20), *options)[1][:, 2:]
    run_cli("simulate", tmp_path / "table.csv", *options, "-o", tmp_path / "summary.nc")
    layers = read_netcdf(tmp_path / "summary.nc")[0]

    for percent in 1, 25, 50, 95:
        found = layers[f"q{percent}"].values[::-1].ravel()
        misses = np.abs(np.log(found / np.percentile(fields, percent, axis=1)))

        assert misses.max() < most
        assert misses.mean() < usual


def test_the_whole_globe_has_the_area_of_the_ellipsoid(tmp_path):
    grid = ["--lonlat", "--extent=-180,-90,180,90", "--size=5x7", "--realisations=1"]
    rows = scatter(20, (-170, -80), (170, 80))
    report, _ = simulate(tmp_path, rows, *model_options(), *grid, "--threshold=-1e9", TUNED)

    assert report["size_above"]["mean"] == pytest.approx(510_065_621.7, rel=1e-9)


@pytest.mark.parametrize("rows", [scatter(1), scatter(30) * [1, 1, 0] + [0, 0, 7]])
def test_samples_of_one_value_give_that_value_as_normal_scores(rows, tmp_path):
    _, table = simulate(tmp_path, rows, *GRID, "--normal-scores", "--realisations=2", TUNED)

    assert (table[:, 2:] == rows[0, 2]).all()


def test_each_group_of_rows_gets_its_own_normal_scores(tmp_path):
    rows = np.r_[np.c_[skewed(50), np.full(50, 2023)], np.c_[skewed(60), np.full(60, 2024)]]
    table = save(tmp_path, as_text(rows, "x,y,value,year"))
    report = run_cli("simulate", table, "--by=year", "--size=5x3", "--realisations=2", TUNED).json

    assert [noted(result, "normal scores") for result in report["results"]] == [True, True]


def test_a_raster_can_hold_one_realisation(tmp_path):
    _, table = simulate(tmp_path, scatter(20), *GRID, "--realisations=3", TUNED)
    output = tmp_path / "one.asc"
    run_cli("simulate", tmp_path / "table.csv", *GRID, "--show-realisation=3", TUNED, "-o", output)

    np.testing.assert_allclose(np.loadtxt(output, skiprows=6).ravel(), table[:, 4], atol=1e-8)


def test_a_large_table_is_written_in_bands(tmp_path):
    """It has just over the two million values that are held at a time."""
    options = [*GRID, "--size=150x141", TUNED]
    output = tmp_path / "all.csv"
    _, last = simulate(tmp_path, scatter(5), *options, "--show-realisation=100")
    run_cli("simulate", tmp_path / "table.csv", *options, "-o", output)

    np.testing.assert_allclose(
        np.loadtxt(output, delimiter=",", skiprows=1, usecols=(0, 1, 101)), last, rtol=0, atol=1e-8
    )


@pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer holds on to freed memory")
def test_memory_does_not_grow_with_the_realisations(tmp_path):
    def peak_kb(n):
        script = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        command = [program("quadrant-cli"), "simulate", save(tmp_path, scatter(200)), *GRID, TUNED]
        options = ["--size=96x32", "--threshold=100", f"--realisations={n}"]
        return int(
            subprocess.check_output([sys.executable, "-c", script, *command, *options]).split()[-1]
        )

    # Their values would take 25 MB, their waves 33 MB, and their values at the samples 1.6 MB.
    assert peak_kb(1000) < peak_kb(16) + 1500


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("--indicator=100", 2, "An indicator cannot be simulated"),
        ("--block=10,10", 2, "Blocks cannot be simulated"),
        ("--precision=single", 2, "needs double precision"),
        ("--normal-scores --no-scores", 2, "both asked for and ruled out"),
        ("--realisations=5 --show-realisation=6", 2, "no realisation 6 among 5"),
        ("--show-realisation=1 --show=deviation", 2, "no standard deviation"),
        ("--log --decluster", 2, "Only normal scores can be declustered"),
        ("--realisations=0", 2, "realisations"),
        ("--lonlat --model=exp --nugget=0 --psill=400 --range=9000", 1, "--to-crs"),
    ],
)
def test_what_cannot_be_simulated_is_refused(options, status, words, tmp_path):
    table = save(tmp_path, scatter(30, (-170, -80), (170, 80)))
    system = [] if "lonlat" in options else ["--planar"]
    outcome = run_cli("simulate", table, "--size=5x3", *system, *options.split(), status=status)

    assert words in outcome.stderr
