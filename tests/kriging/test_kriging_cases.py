"""The further methods against gstat's answers: sites, nested models, volumes and simulation."""

import json
import shutil

import numpy as np
import pytest
from support import DATA, run_cli

FOLDER = DATA / "kriging" / "methods"
REALISATIONS = 4000


def cases(task):
    if not FOLDER.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason=f"no reference data in {DATA}"))]
    listed = json.loads((FOLDER / "cases.json").read_text())["cases"]
    return [pytest.param(case, id=case["name"]) for case in listed if case["task"] == task]


def read_csv(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def join(numbers, separator=","):
    return separator.join(map(str, numbers))


def sample_options(case):
    options = [FOLDER / case["data"], "--planar", "--value", case.get("scores_of", case["value"])]
    if case["data"] == "holes.csv":
        options += ["--z", "z"]
    if "scores_of" in case:
        options.append("--normal-scores")
    for column in case.get("drift") or []:
        raster = case.get("drift_raster")
        options += ["--drift", f"{column}={FOLDER / raster}" if raster else column]
    return options


def model_options(case):
    model = case["model"]
    options = [f"--nugget={model['nugget']}"]
    for part in model["structures"]:
        numbers = [part["psill"], part["range"], *(part["anisotropy"] or [])]
        options.append(f"--structure={part['type']},{join(numbers)}")
    if case.get("mean") is not None:
        options.append("--kind=simple")
    named = {
        "error-variance": model["error_variance"] or None,
        "error-column": case.get("error_column"),
        "indicator": case.get("indicator_above"),
        "mean": case.get("mean"),
        "maxdist": case.get("maxdist"),
        "per-quadrant": case.get("per_quadrant"),
        "nmax": None if case.get("per_quadrant") else case["nmax"] or 0,
    }
    return options + [f"--{name}={value}" for name, value in named.items() if value is not None]


def target_options(case):
    if case.get("points"):
        return ["--at", FOLDER / case["points"]]
    options = [
        f"--extent={join(case['grid']['extent'])}",
        "--size",
        join(case["grid"]["size"], "x"),
    ]
    if case.get("mask"):
        options += ["--mask", FOLDER / case["mask"]]
    if case.get("block"):
        options += ["--block", join(case["block"])]
        if case["block_points"] != "gauss4":
            options += ["--block-points", join(case["block_points"], "x")]
    return options


def all_options(case):
    return [*sample_options(case), *model_options(case), *target_options(case)]


def get_sill(case):
    return case["model"]["nugget"] + sum(part["psill"] for part in case["model"]["structures"])


def assert_matches(path, case, tolerance):
    ours, expected = read_csv(path), read_csv(FOLDER / case["expected"])
    sill = get_sill(case)
    assert ours.dtype.names == expected.dtype.names
    for name in expected.dtype.names:
        scale = sill if name == "variance" else sill**0.5
        np.testing.assert_allclose(
            ours[name], expected[name], rtol=1e-15, atol=tolerance * scale, err_msg=name
        )


@pytest.mark.parametrize("case", cases("krige"))
def test_predictions_match_gstat(case, backend, tmp_path):
    run_cli("krige", *all_options(case), "--backend", backend, "-o", tmp_path / "ours.csv")

    assert_matches(tmp_path / "ours.csv", case, 1e-6 if case["block"] else 1e-9)


@pytest.mark.skipif(not shutil.which("ogr2ogr"), reason="GDAL is not installed")
@pytest.mark.parametrize("case", [c for c in cases("krige") if c.id in (None, "reprojected_n16")])
def test_reprojected_samples_give_the_same_grid(case, backend, tmp_path):
    source = [FOLDER / case["source"], "--crs", case["source_crs"], "--to-crs", case["target_crs"]]
    options = [*source, *model_options(case), *target_options(case), "--backend", backend]
    run_cli("krige", *options, "-o", tmp_path / "ours.csv")

    assert_matches(tmp_path / "ours.csv", case, 1e-6)


@pytest.mark.parametrize("case", cases("polygon_mean"))
def test_the_mean_over_a_polygon_matches_gstat(case, backend):
    mean = run_cli("krige", *all_options(case), "--backend", backend).json["mask_mean"]

    expected, sill = read_csv(FOLDER / case["expected"]), get_sill(case)
    assert mean["cells"] == expected["cells"]
    assert mean["prediction"] == pytest.approx(expected["prediction"], abs=1e-6 * sill**0.5)
    assert mean["variance"] == pytest.approx(expected["variance"], abs=1e-6 * sill)


@pytest.mark.parametrize("case", cases("leave_one_out"))
def test_leaving_one_out_matches_gstat(case, backend, tmp_path):
    options = [*sample_options(case), *model_options(case), "--backend", backend]
    run_cli("cross-validate", *options, "-o", tmp_path / "ours.csv")

    assert_matches(tmp_path / "ours.csv", case, 1e-9)


@pytest.mark.parametrize("case", cases("variogram") + cases("variogram_map"))
def test_variograms_match_gstat(case, backend, tmp_path):
    options = [*sample_options(case), "--cutoff", case["cutoff"], "--width", case["width"]]
    options += ["--map"] if case["task"] == "variogram_map" else []
    run_cli("variogram", *options, "--backend", backend, "-o", tmp_path / "ours.csv")

    ours, expected = read_csv(tmp_path / "ours.csv"), read_csv(FOLDER / case["expected"])
    assert ours.dtype.names == expected.dtype.names
    for name in expected.dtype.names:
        np.testing.assert_allclose(ours[name], expected[name], rtol=1e-9, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("case", cases("simulate"))
def test_realisations_have_the_conditional_covariance(case, backend, tmp_path):
    options = [*all_options(case), "--realisations", REALISATIONS, "--backend", backend]
    run_cli("simulate", *options, "-o", tmp_path / "ours.csv")

    fields = np.loadtxt(tmp_path / "ours.csv", delimiter=",", skiprows=1)[:, 2:]
    expected = np.loadtxt(FOLDER / case["expected"], delimiter=",", skiprows=1)
    mean, covariance = expected[:, 2], expected[:, 3:]
    variance = covariance.diagonal()
    # Four standard errors of the estimates from so many normal draws.
    mean_bound = 4 * np.sqrt(variance / REALISATIONS)
    bound = 4 * np.sqrt((np.outer(variance, variance) + covariance**2) / REALISATIONS)
    assert (np.abs(fields.mean(axis=1) - mean) <= mean_bound + 1e-9).all()
    assert (np.abs(np.cov(fields) - covariance) <= bound + 1e-9).all()
