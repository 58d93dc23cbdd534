"""Many neighbours, which cells solve together in patches, and cross-validation on every lane."""

from functools import partial

import numpy as np
import pytest
from device.poses import MIB, run_posed
from kriging.textbook import (
    SILL,
    ellipsoid_distance,
    krige,
    model_options,
    run_krige,
    save,
    scatter,
    warned,
)
from support import run_cli

# So small that the cells have nearly the same neighbours.
FINE_CELLS = ["--extent=1400,5250,1490,5310", "--size=19x10"]


def assert_estimates(found, expected):
    np.testing.assert_allclose(found[:, -2], expected[:, -2], rtol=0, atol=1e-9 * SILL**0.5)
    np.testing.assert_allclose(found[:, -1], expected[:, -1], rtol=0, atol=1e-9 * SILL)


@pytest.mark.parametrize(
    ("nmax", "model", "kind"),
    [
        (33, "gau", "ordinary"),
        (48, "mat", "universal"),
        (65, "exp", "ordinary"),
        (100, "sph", "universal"),
        (128, "sph", "ordinary"),
    ],
)
def test_patches_match_numpy(nmax, model, kind, backend, tmp_path):
    rows = scatter(400)
    options = [*model_options(model, 120), f"--nmax={nmax}", f"--kind={kind}", *FINE_CELLS]
    _, grid = run_krige(tmp_path, rows, *options, f"--backend={backend}")

    drift = 3 if kind == "universal" else 1
    assert_estimates(grid[::3], krige(rows, grid[::3, :2], model, 120, nmax, drift=drift))


def test_patches_with_a_drift_have_no_seam_on_the_globe(backend, tmp_path):
    rows = scatter(200, (160, 40), (205, 75))
    wrapped = rows - np.outer(rows[:, 0] > 180, (360, 0, 0))
    options = ["--lonlat", "--kind=universal", "--nmax=40", "--extent=177,55,183,59"]
    _, grid = run_krige(
        tmp_path, wrapped, *model_options("exp", 800), *options, f"--backend={backend}"
    )

    assert_estimates(grid, krige(rows, grid[:, :2], "exp", 800, 40, ellipsoid_distance, 3))


@pytest.mark.parametrize("backend", ["opencl", "cuda"], indirect=True)
def test_patches_save_systems_and_change_nothing(backend, tmp_path):
    options = [scatter(400), *model_options(), "--nmax=40", *FINE_CELLS, f"--backend={backend}"]
    shared, grid = run_krige(tmp_path, *options)
    alone, expected = run_krige(tmp_path, *options, "--no-sharing")

    assert 8 * shared["systems"] < alone["systems"] == alone["cells"]
    assert_estimates(grid, expected)


@pytest.mark.parametrize(
    ("n", "command"),
    [
        (40, "krige --size=331x199"),
        (400, "krige --size=97x65 --nmax=40"),
        (400, "krige --size=97x65 --per-quadrant=3"),
        (40000, "cross-validate"),
    ],
)
def test_the_threads_leave_no_trace(n, command, tmp_path):
    name, *options = command.split()
    path, output = save(tmp_path, scatter(n)), tmp_path / "out.csv"
    given = [name, path, *model_options(), *options, "--backend=openmp", "-o", output]
    results = []
    for threads in (1, 3, 16):
        report = run_cli(*given, f"--threads={threads}").json
        results.append((output.read_bytes(), {**report, "timing": None}))

    assert results[0] == results[1] == results[2]


def validate(run, folder, rows, *options):
    """The outcome, and the table of samples with their predictions and variances."""
    output = folder / "errors.csv"
    outcome = run("cross-validate", save(folder, rows), *model_options(), *options, "-o", output)
    return outcome, np.loadtxt(output, delimiter=",", skiprows=1)


def test_scores_are_those_of_the_table(tmp_path):
    rows = scatter(40000) + (0, 0, 1e7)
    outcome, table = validate(run_cli, tmp_path, rows, "--maxdist=4", "--backend=openmp")
    scores = outcome.json["cross_validation"]

    errors = table[:, 2] - table[:, 3]
    assert warned(outcome.json, f"leaves out {len(rows) - len(table)} samples")
    assert scores["n"] == len(table)
    assert scores["rmse"] == pytest.approx(np.mean(errors**2) ** 0.5, rel=1e-12)
    assert scores["mean_z2"] == pytest.approx(np.mean(errors**2 / table[:, 4]), rel=1e-12)
    assert scores["correlation"] == pytest.approx(np.corrcoef(table[:, 2:4].T)[0, 1], rel=1e-12)


@pytest.mark.parametrize("backend", ["openmp", "opencl", "cuda", "hybrid"], indirect=True)
@pytest.mark.parametrize(
    "options", ["--nmax=16", "--nmax=33 --kind=universal", "--per-quadrant=2 --maxdist=25"]
)
def test_every_lane_validates_as_the_textbook_does(options, backend, tmp_path):
    given = [tmp_path, scatter(2500), *options.split()]
    _, expected = validate(run_cli, *given, "--backend=scalar")
    outcome, table = validate(run_cli, *given, f"--backend={backend}")

    np.testing.assert_array_equal(table[:, :3], expected[:, :3])
    assert_estimates(table, expected)
    assert backend == "hybrid" or outcome.json["timing"]["backend"] == backend
    assert outcome.json["timing"]["kernel_ms"] > 0


@pytest.mark.parametrize(("n", "nmax"), [(5000, 16), (1500, 60)])
def test_validation_is_cut_to_the_largest_buffer(n, nmax, tmp_path):
    given = [tmp_path, scatter(n), f"--nmax={nmax}"]
    _, expected = validate(run_cli, *given, "--backend=openmp")
    run = partial(run_posed, "gpu memory=8 buffer=1")
    outcome, table = validate(run, *given, "--backend=opencl")

    assert_estimates(table, expected)
    assert not warned(outcome.json, "CPU")
    assert outcome.seen["largest_buffer"] <= MIB


def test_the_cpu_redoes_a_validation_that_a_device_fails(tmp_path):
    given = [tmp_path, scatter(20000)]
    _, expected = validate(run_cli, *given, "--backend=openmp")
    outcome, table = validate(partial(run_posed, "gpu fail=predict"), *given, "--backend=hybrid")

    np.testing.assert_array_equal(table, expected)
    assert warned(outcome.json, "The CPU does the work instead")
