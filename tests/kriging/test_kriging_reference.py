"""Kriging and variograms against gstat's answers on real data."""

import numpy as np
import pytest
from support import data_file, reference_cases, run_cli


def read_csv(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def input_options(case):
    x, y, value = case["columns"]
    options = [data_file("kriging", case["data"]), "--x", x, "--y", y, "--value", value]
    return options + [f"--{case['coordinates']}"] + (["--log"] if case["transform"] else [])


def given(case, *names):
    return [f"--{name}={case[name]}" for name in names if case[name] is not None]


def model_options(case):
    options = input_options(case)
    options += given(case, "kind", "mean", "model", "nugget", "psill", "range", "kappa")
    options += [*given(case, "maxdist", "nmin"), f"--nmax={case['nmax'] or 0}"]
    if case["anisotropy"]:
        options.append("--anisotropy={angle},{ratio}".format(**case["anisotropy"]))
    return options


def grid_options(case):
    return [
        *model_options(case),
        "--extent={},{},{},{}".format(*case["extent"]),
        "--size={}x{}".format(*case["size"]),
    ]


@pytest.mark.parametrize("case", reference_cases("kriging", "cases", "name"))
def test_grid_matches_gstat(case, backend, tmp_path):
    run_cli("krige", *grid_options(case), "--backend", backend, "-o", tmp_path / "grid.csv")

    grid = read_csv(tmp_path / "grid.csv")
    expected = read_csv(data_file("kriging", case["expected"]))
    sill = case["nugget"] + case["psill"]
    tolerance = 1e-6 if case["kind"] == "universal" else 1e-9
    for name, scale in {"x": 1, "y": 1, "prediction": sill**0.5, "variance": sill}.items():
        np.testing.assert_allclose(grid[name], expected[name], rtol=0, atol=tolerance * scale)
    assert np.isnan(grid["prediction"]).sum() == case["empty_cells"]


@pytest.mark.parametrize("case", reference_cases("kriging", "cross_validation", "name"))
def test_cross_validation_matches_gstat(case, backend):
    options = [*model_options(case), "--size=2x2", "--cross-validate", "--backend", backend]
    statistics = run_cli("krige", *options).json["cross_validation"]

    assert statistics == pytest.approx(case["statistics"], rel=1e-8)


@pytest.mark.parametrize("case", reference_cases("kriging", "cross_validation", "name"))
def test_each_left_out_sample_matches_gstat(case, tmp_path):
    run_cli("cross-validate", *model_options(case), "-o", tmp_path / "errors.csv")

    table = read_csv(tmp_path / "errors.csv")
    expected = read_csv(data_file("kriging", case["expected"]))
    sill = case["nugget"] + case["psill"]
    for name, scale in {"y": 1, "observed": 1, "prediction": sill**0.5, "variance": sill}.items():
        np.testing.assert_allclose(table[name], expected[name], rtol=0, atol=1e-9 * scale)


def variogram_options(case):
    kind = "universal" if case["detrend"] else "ordinary"
    return [*input_options(case), *given(case, "cutoff", "width", "tolerance"), "--kind", kind]


@pytest.mark.parametrize("case", reference_cases("kriging", "variograms", "name"))
def test_variogram_matches_gstat(case, backend):
    table = read_csv(data_file("kriging", case["expected"]))
    for direction in case["directions"] or [None]:
        options = variogram_options(case) + (
            [] if direction is None else ["--direction", direction]
        )
        bins = run_cli("variogram", *options, "--backend", backend).json["bins"]

        expected = table if direction is None else table[table["direction"] == direction]
        assert [entry["np"] for entry in bins] == list(expected["np"])
        for name in ("dist", "gamma"):
            np.testing.assert_allclose([entry[name] for entry in bins], expected[name], rtol=1e-9)


@pytest.mark.parametrize("case", reference_cases("kriging", "variograms", "name"))
def test_fit_is_as_good_as_gstat(case):
    best = run_cli("variogram", *variogram_options(case)).json["model"]
    assert min(best["nugget"], best["psill"], best["range"]) >= 0

    for fit in case["fits"]:
        report = run_cli("variogram", *variogram_options(case), *given(fit, "model", "kappa")).json
        assert best["sse"] <= report["model"]["sse"] <= 1.0001 * fit["gstat"]["sse"]
        assert any("no sill" in text for text in report["warnings"]) == (fit["optimum"] is None)
        if fit["optimum"]:
            assert report["model"]["sse"] == pytest.approx(fit["optimum"]["sse"], rel=1e-6)


def test_us_stations_need_no_options():
    report = run_cli("krige", data_file("kriging", "us_precip.csv"), "--size=64x40").json

    assert (report["samples"], report["duplicates_merged"]) == (9292, 15)
    assert report["coordinates"] == "lonlat"
    assert report["extent"][2] - report["extent"][0] < 180
    assert report["model"]["nugget"] < report["model"]["psill"] / 4
    assert report["model"]["range"] < 300


def test_full_grid_has_gstats_means():
    report = run_cli(
        "krige", data_file("kriging", "bench_5000.csv"), "--extent=500000,5000000,628000,5080000",
        "--nugget=1000", "--psill=20000", "--range=30000", "--backend=openmp",
    ).json  # fmt: skip

    assert report["mean_prediction"] == pytest.approx(799.83278, abs=1e-5)
    assert report["mean_variance"] == pytest.approx(2514.9445, abs=1e-4)
    assert 96203 <= report["systems"] < report["cells"] / 8
