"""Variograms in 3-D, of residuals and as maps, and the models that are fitted to them."""

import numpy as np
import pytest
from kriging.textbook import SHAPES, as_text, ellipsoid_distance, noted, save, scatter
from scipy.optimize import least_squares
from support import run_cli


def wave_field(places, ranges, seed=5):
    """Of variance 1, with an exponential covariance of these `ranges` along the axes."""
    random = np.random.default_rng(seed)
    waves = random.normal(size=(len(ranges), 400)) / abs(random.normal(size=400))
    return np.cos(places / ranges @ waves + random.uniform(0, 7, 400)).sum(axis=1) / np.sqrt(200)


def drill(inclination=0, ranges=(60, 60, 6)):
    """Sixty holes of 31 samples, 2 m apart, with a nugget of 0.2."""
    random = np.random.default_rng(8)
    collars = random.uniform((0, 0, 95), (400, 300, 105), (60, 1, 3))
    tilt = np.radians(inclination)
    steps = np.outer(2 * np.arange(31), (np.sin(tilt), 0, -np.cos(tilt)))
    places = (collars + steps).reshape(-1, 3)
    values = wave_field(places, ranges) + random.normal(0, 0.2**0.5, len(places))
    return np.column_stack([places, values])


def save_holes(folder, rows):
    return save(folder, as_text(rows, "x,y,z,grade")), "--z=z"


def pair_up(places, values):
    """The lag, the distance and the semivariance of every pair."""
    i, j = np.triu_indices(len(places), 1)
    lags = places[j] - places[i]
    return lags, np.linalg.norm(lags, axis=1), (values[j] - values[i]) ** 2 / 2


def get_bins(report):
    return np.array([(each["np"], each["dist"], each["gamma"]) for each in report["bins"]])


def assert_binned(report, distances, gammas):
    near = distances <= report["cutoff"]
    index = np.ceil(distances[near] / report["width"]).astype(int)
    sums = np.array([np.bincount(index, each) for each in (None, distances[near], gammas[near])]).T
    sums = sums[sums[:, 0] > 0]
    sums[:, 1:] /= sums[:, :1]
    np.testing.assert_allclose(get_bins(report), sums, rtol=1e-9)


def test_variograms_of_holes_match_numpy(backend, tmp_path):
    rows = drill()[:401]
    report = run_cli("variogram", *save_holes(tmp_path, rows), f"--backend={backend}").json
    lags, distances, gammas = pair_up(rows[:, :3], rows[:, 3])
    dips = np.degrees(np.arcsin(np.minimum(abs(lags[:, 2]) / distances, 1)))

    assert report["cutoff"] == pytest.approx(0.33333 * np.linalg.norm(np.ptp(rows[:, :3], axis=0)))
    assert_binned(report, distances, gammas)
    level = (dips <= 22.5) & (abs(lags[:, 2]) <= 1)
    assert_binned(report["horizontal"], distances[level], gammas[level])
    assert_binned(report["vertical"], distances[dips >= 75], gammas[dips >= 75])
    assert report["vertical"]["bins"][0]["dist"] == pytest.approx(2)


@pytest.mark.parametrize("dip", [35, -35])
def test_a_direction_may_have_a_dip(dip, backend, tmp_path):
    rows = drill()[::5]
    options = ["--direction=70", f"--dip={dip}", f"--backend={backend}"]
    report = run_cli("variogram", *save_holes(tmp_path, rows), *options).json
    lags, distances, gammas = pair_up(rows[:, :3], rows[:, 3])
    turns = (np.degrees(np.arctan2(lags[:, 0], lags[:, 1])) - 70 + 90) % 360 - 90
    dips = np.degrees(np.arcsin(np.clip(lags[:, 2] / distances, -1, 1)))
    ahead = (abs(turns) <= 22.5) & (abs(dips - dip) <= 22.5)
    behind = (abs(turns - 180) <= 22.5) & (abs(dips + dip) <= 22.5)

    assert_binned(report, distances[ahead | behind], gammas[ahead | behind])


@pytest.mark.parametrize("inclination", [0, 35])
def test_the_plain_model_of_holes_has_both_ranges(inclination, tmp_path):
    options = save_holes(tmp_path, drill(inclination))
    model = run_cli("variogram", *options, "--model=exp").json["model"]
    (structure,) = model["structures"]

    assert structure["anisotropy"][:4] == [0, 0, 0, 1]
    assert structure["range"] == pytest.approx(60, rel=0.3)
    assert structure["range"] * structure["anisotropy"][4] == pytest.approx(6, rel=0.3)
    assert (model["nugget"], structure["psill"]) == pytest.approx((0.2, 1), abs=0.15)
    automatic = run_cli("cross-validate", *options).json["model"]["structures"][0]
    assert 0.05 < automatic["anisotropy"][4] < 0.2


def test_a_longer_vertical_range_becomes_the_long_axis(tmp_path):
    rows = drill(ranges=(15, 15, 60))
    rows[:, :2] /= 3
    model = run_cli("variogram", *save_holes(tmp_path, rows), "--model=exp").json["model"]
    _, dip, _, second, third = model["structures"][0]["anisotropy"]

    assert dip == 90
    assert second == third < 0.3


@pytest.mark.parametrize("options", [["--kind=universal"], ["--drift=z"]])
def test_a_trend_in_holes_is_taken_out(options, tmp_path):
    rows = drill()[::5]
    rows[:, 3] += rows[:, :3] @ (0.01, -0.02, 0.1)
    terms = np.column_stack([np.ones(len(rows)), rows[:, 2 * ("--drift=z" in options) : 3]])
    residuals = rows[:, 3] - terms @ np.linalg.lstsq(terms, rows[:, 3], rcond=None)[0]
    report = run_cli("variogram", *save_holes(tmp_path, rows), *options).json

    assert_binned(report, *pair_up(rows[:, :3], residuals)[1:])


def test_two_drift_variables_are_taken_out(tmp_path):
    rows = np.column_stack([scatter(131), np.random.default_rng(1).normal(900, 50, (131, 2))])
    rows[:, 2] += rows[:, 3:] @ (0.3, -0.2)
    terms = np.column_stack([np.ones(131), rows[:, 3:]])
    residuals = rows[:, 2] - terms @ np.linalg.lstsq(terms, rows[:, 2], rcond=None)[0]
    path = save(tmp_path, as_text(rows, "x,y,rain,a,b"))
    report = run_cli("variogram", path, "--value=rain", "--drift=a", "--drift=b").json

    assert_binned(report, *pair_up(rows[:, :2], residuals)[1:])


def test_the_variogram_map_matches_numpy(backend, tmp_path):
    rows, output = scatter(67), tmp_path / "map.csv"
    options = ["--map", "--cutoff=830", "--width=70", f"--backend={backend}", "-o", output]
    report = run_cli("variogram", save(tmp_path, rows), *options).json
    lags, _, gammas = pair_up(rows[:, :2], rows[:, 2])
    lags, edges = np.vstack([lags, -lags]), 70 * (np.arange(24) - 11.5)
    counts, sums = (
        np.histogram2d(-lags[:, 1], lags[:, 0], edges, weights=each)[0].ravel()
        for each in (None, np.tile(gammas, 2))
    )
    south, east = 70 * np.mgrid[-11:12, -11:12].reshape(2, -1)
    expected = np.column_stack([east, -south, counts, sums / np.where(counts > 0, counts, np.nan)])

    assert output.read_text().startswith("dx,dy,np,gamma\n")
    np.testing.assert_allclose(np.loadtxt(output, delimiter=",", skiprows=1), expected, rtol=1e-9)
    assert [each["np"] for each in report["map"]] == list(counts)


def test_a_variogram_map_on_the_globe_is_in_kilometres(tmp_path):
    places = np.array([(179.5, 60), (-179.5, 60), (180, 60.9)])
    path = save(tmp_path, as_text(np.column_stack([places, (1, 3, 9)]), "lon,lat,v"))
    cells = run_cli("variogram", path, "--map", "--cutoff=120", "--width=2").json["map"]
    found = {each["gamma"]: (each["dx"], each["dy"]) for each in cells[::-1] if each["np"]}
    distances = ellipsoid_distance(places, places)

    assert found[2] == pytest.approx((-distances[0, 1], 0), abs=1)
    assert found[32][0] > 0
    assert np.hypot(*found[32]) == pytest.approx(distances[0, 2], abs=1.5)


@pytest.fixture(scope="module")
def two_scales(tmp_path_factory):
    rows = scatter(900, (0, 0), (1000, 1000))
    rows[:, 2] = wave_field(rows[:, :2], (12, 12)) + wave_field(rows[:, :2], (150, 150), 6)
    rows[:, 2] += np.random.default_rng(2).normal(0, 0.7, 900)
    return save(tmp_path_factory.mktemp("scales"), rows)


def test_a_nested_fit_is_as_good_as_scipy(two_scales):
    report = run_cli("variogram", two_scales, "--structure=Exp", "--structure=sph,auto,").json
    pairs, distances, gammas = get_bins(report).T

    def misfit(p):
        curves = 1 - SHAPES["exp"](distances / p[2]), 1 - SHAPES["sph"](distances / p[4])
        return (p[0] + p[1] * curves[0] + p[3] * curves[1] - gammas) * pairs**0.5 / distances

    first, second = report["model"]["structures"]
    ours = [report["model"]["nugget"], *(s[k] for s in (first, second) for k in ("psill", "range"))]
    starts = (0.5, 1, 15, 1, 400), (0.5, 1, 200, 1, 50)
    best = min(2 * least_squares(misfit, start, bounds=(0, 9000)).cost for start in starts)
    assert report["model"]["sse"] == pytest.approx((misfit(ours) ** 2).sum())
    assert report["model"]["sse"] < 1.02 * best


def test_what_is_given_of_a_structure_is_kept(two_scales):
    options = ["--structure=EXP,1.5,20", "--structure=mat,,100,30,0.5", "--kappa=1.5"]
    model = run_cli("variogram", two_scales, *options).json["model"]
    first, second = model["structures"]

    assert (first["psill"], first["range"], second["range"]) == (1.5, 20, 100)
    assert (second["anisotropy"], model["kappa"]) == ([30, 0.5], 1.5)
    assert second["psill"] > 0


def test_an_error_variance_comes_out_of_the_nugget(two_scales):
    plain = run_cli("variogram", two_scales, "--model=exp").json["model"]
    model = run_cli("variogram", two_scales, "--model=exp", "--error-variance=0.3").json["model"]

    assert model["nugget"] == pytest.approx(plain["nugget"] - 0.3, rel=1e-5)
    assert model["range"] == pytest.approx(plain["range"], rel=1e-5)
    assert "leaves nothing" in run_cli("krige", two_scales, "--error-variance=9", status=1).stderr


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--structure=lin,1,2"], "a type of sph"),
        (["--structure=sph,-1,2"], "partial sill of the structure"),
        (["--structure=sph,1,0"], "range of the structure"),
        (["--structure=sph,1,2,30"], "not ANGLE,RATIO"),
        (["--structure=sph,1,2,30,1.5"], "at most 1"),
        (["--structure=sph,1,2,30,-0.5"], "above 0"),
        (["--structure=sph,1,2,30,0,0,1,0.5"], "three dimensions"),
        (["--structure=sph"] * 5, "at most 4"),
        (["--structure=sph", "--range=3"], "whole model"),
        (["--structure=sph", "--kappa=2"], "Only the Matérn"),
        (["--structure=sph,0,2", "--structure=exp,0,9", "--nugget=0"], "cannot both be 0"),
        (["--dip=30"], "three dimensions"),
        (["--map", "--direction=30"], "all directions"),
        (["--map", "--cutoff=500", "--width=1"], "at most 100"),
    ],
)
def test_what_is_not_valid_is_refused(options, words, two_scales):
    assert words in run_cli("variogram", two_scales, *options, status=2).stderr


@pytest.mark.parametrize("stretch", [1, 6])
def test_anisotropy_is_fitted_where_it_helps(stretch, tmp_path):
    rows = scatter(300, (0, 0), (1000, 1000))
    axes = np.array([(np.sqrt(3) / 2, -0.5), (0.5, np.sqrt(3) / 2)])
    rows[:, 2] = wave_field(rows[:, :2] @ axes, (100 * stretch, 100))
    report = run_cli("cross-validate", save(tmp_path, rows)).json
    plain = run_cli("cross-validate", save(tmp_path, rows), "--anisotropy=0,1").json
    errors = [each["cross_validation"]["rmse"] for each in (report, plain)]

    assert noted(report, "anisotropy") == (stretch > 1)
    assert not noted(plain, "anisotropy")
    assert not report["warnings"]
    if stretch == 1:
        assert report["model"] == plain["model"]
    else:
        angle, ratio = report["model"]["structures"][0]["anisotropy"]
        assert abs(angle - 60) <= 10
        assert ratio <= 0.35
        assert errors[0] < 0.92 * errors[1]
