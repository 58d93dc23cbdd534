"""Kriging on GPUs that have no doubles, little memory or little speed."""

import numpy as np
import pytest
from device.poses import MIB, run_posed
from kriging.textbook import SILL, model_options, run_krige, save, scatter, warned

LAPTOP = "gpu integrated no-doubles"
SINGLE = ["--backend=opencl", "--precision=single"]
UTM = np.array([5e5, 5e6, 1e9])


def lattice(side, step, origin):
    """In no order, with unrelated values, so that a tie that goes the wrong way shows."""
    random = np.random.default_rng(5)
    places = random.permutation([(x, y) for y in range(side) for x in range(side)])
    return np.c_[step * places, random.normal(0, 20, side * side)] + origin


def cells_in_step(side, step, origin):
    """On the samples, and half way between them."""
    low = np.array(origin[:2]) - step / 4
    edges = ",".join(map(str, [*low, *(low + side * step)]))
    return [f"--extent={edges}", f"--size={2 * side}x{2 * side}"]


def krige_posed(pose, folder, rows, options, *choices, tolerance=1e-4):
    """Checks the grid against the CPU's."""
    _, expected = run_krige(folder, rows, *options, "--backend=openmp")
    output = folder / "posed.csv"
    outcome = run_posed(
        pose, "krige", save(folder, rows), "--size=13x9", *options, *choices, "-o", output
    )
    grid = np.loadtxt(output, delimiter=",", skiprows=1)

    np.testing.assert_allclose(grid[:, 2], expected[:, 2], rtol=0, atol=tolerance * SILL**0.5)
    np.testing.assert_allclose(grid[:, 3], expected[:, 3], rtol=0, atol=tolerance * SILL)
    return outcome


def assert_all_in_single(outcome):
    assert outcome.json["precision"] == "single"
    assert outcome.json["timing"]["backend"] == "opencl"
    assert not warned(outcome.json, "double")


@pytest.mark.parametrize(
    "options",
    [
        "--nmax=6",
        "--nmax=30 --model=mat --kappa=0.05",
        "--maxdist=0.03 --model=exp",
        "--nmax=0 --per-quadrant=2 --anisotropy=30,0.4",
    ],
)
def test_single_precision_breaks_ties_of_centimetres_as_double_does(options, tmp_path):
    given = [*model_options(scale=0.1), *options.split(), *cells_in_step(12, 0.03, UTM)]

    assert_all_in_single(krige_posed(LAPTOP, tmp_path, lattice(12, 0.03, UTM), given, *SINGLE))


@pytest.mark.parametrize("options", ["--nmax=7", "--per-quadrant=1"])
def test_single_precision_breaks_ties_on_the_globe_as_double_does(options, tmp_path):
    corner = (-10, 37, 0)
    given = [*model_options(scale=90), options, "--lonlat", *cells_in_step(12, 0.25, corner)]

    assert_all_in_single(krige_posed(LAPTOP, tmp_path, lattice(12, 0.25, corner), given, *SINGLE))


def test_quadrants_on_shared_meridians_are_those_of_the_textbook(tmp_path):
    corner = (-10, 37, 0)
    given = [lattice(12, 0.25, corner), *model_options(scale=90), "--per-quadrant=1", "--lonlat"]
    given += cells_in_step(12, 0.25, corner)
    _, expected = run_krige(tmp_path, *given, "--backend=scalar")
    _, grid = run_krige(tmp_path, *given, "--backend=openmp")

    np.testing.assert_allclose(grid, expected, rtol=0, atol=1e-9 * SILL)


def test_single_precision_tells_a_cell_on_a_sample_from_one_beside_it(tmp_path):
    rows = lattice(8, 1.0, (0, 0, 0))
    rows[::2, 0] = np.nextafter(rows[::2, 0] + 1e-20, 9)
    given = [*model_options(scale=4), "--planar", *cells_in_step(8, 1.0, (0, 0))]

    assert_all_in_single(krige_posed(LAPTOP, tmp_path, rows, given, *SINGLE))


def test_only_the_blocks_in_doubt_go_to_the_cpu(tmp_path):
    rows = lattice(20, 50.0, UTM)
    rows = np.vstack([rows, rows[rows[:, :2].sum(1).argmin()] + (1e-4, 0, 5)])
    given = [*model_options("exp", 100), "--nugget=0", f"--psill={SILL}", "--size=96x96"]
    report = krige_posed(LAPTOP, tmp_path, rows, given, *SINGLE).json

    assert report["precision"] == "single"
    assert warned(report, "In parts of the grid")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--model=gau --nugget=0.05 --precision=single", "so small a nugget"),
        ("--nmax=0 --precision=single", "all the samples"),
        ("--kind=universal --precision=single", "drift"),
        ("--nmax=0", "cannot compute in double precision"),
    ],
)
def test_what_needs_doubles_stays_on_the_cpu(options, reason, tmp_path):
    given = [*model_options(), *options.split()]
    outcome = krige_posed(LAPTOP, tmp_path, scatter(150), given, "--backend=opencl", tolerance=0)

    assert outcome.json["precision"] == "double"
    assert outcome.json["timing"]["backend"] == "openmp"
    assert warned(outcome.json, reason)


def test_a_named_device_without_doubles_is_offered_single_precision(tmp_path):
    path = save(tmp_path, scatter(300))
    message = run_posed(LAPTOP, "krige", path, "--backend=opencl", status=1).stderr

    assert "cannot compute in double precision" in message
    assert "--precision single" in message.replace("=", " ")


@pytest.mark.parametrize("choice", ["auto", "hybrid"])
def test_the_default_stays_double_beside_a_device_without_doubles(choice, tmp_path):
    outcome = krige_posed(
        LAPTOP, tmp_path, scatter(300), model_options(), f"--backend={choice}", tolerance=0
    )

    assert outcome.json["precision"] == "double"


def test_hybrid_shares_single_precision_with_a_device_without_doubles(tmp_path):
    given = [*model_options(), "--size=160x128"]
    choices = ["--backend=hybrid", "--precision=single", "--repeat=2"]
    outcome = krige_posed("no-doubles", tmp_path, scatter(300), given, *choices)

    assert outcome.json["precision"] == "single"


@pytest.mark.parametrize("command", ["variogram", "cross-validate"])
def test_commands_without_a_grid_need_no_doubles_on_the_device(command, tmp_path):
    path = save(tmp_path, scatter(300))
    reports = [run_posed(LAPTOP, command, path, f"--backend={b}") for b in ("opencl", "openmp")]

    assert reports[0].json["model"] == reports[1].json["model"]


@pytest.mark.parametrize(
    ("n", "options"),
    [
        (900, "--nmax=64 --size=50x40"),
        (300, "--size=700x40"),
        (300, "--size=700x40 --precision=single"),
        (600, "--nmax=0 --size=40x20"),
    ],
)
def test_work_is_cut_to_the_largest_buffer(n, options, tmp_path):
    given = [*model_options(), *options.split()]
    tolerance = 1e-4 if "single" in options else 1e-9
    outcome = krige_posed(
        "gpu memory=8 buffer=1" + " no-doubles" * ("single" in options),
        tmp_path,
        scatter(n),
        given,
        "--backend=opencl",
        tolerance=tolerance,
    )

    assert outcome.json["timing"]["backend"] == "opencl"
    assert not warned(outcome.json, "CPU")
    assert outcome.seen["largest_buffer"] <= MIB


def test_samples_too_many_for_the_device_stay_on_the_cpu(tmp_path):
    outcome = krige_posed(
        "gpu memory=2", tmp_path, scatter(30000), model_options(), "--backend=opencl", tolerance=0
    )

    assert warned(outcome.json, "too much for")
