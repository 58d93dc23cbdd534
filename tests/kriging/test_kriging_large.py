"""A table that is large enough to be read in chunks, on any number of threads."""

import json
import subprocess

import numpy as np
import pytest
from kriging.textbook import model_options, save, scatter, warned
from support import program, run_cli

N = 33_000
ROWS = scatter(N, (500000, 5700000), (509000, 5706000))
HEADER = "well,date,easting,northing,result,qualifier"
THREADS = [1, 2, 3, 16]


def make_lines():
    return [
        f'"W{i}",2024-0{1 + i % 3}-15,{x},{y},{v},' for i, (x, y, v) in enumerate(ROWS.tolist())
    ]


def set_cell(lines, row, column, text):
    cells = lines[row].split(",")
    cells[column] = str(text)
    lines[row] = ",".join(cells)


def save_lines(folder, lines, header=HEADER):
    return save(folder, "\r\n".join([header, *lines]))


def read(path, threads, *options):
    """The report, and the rows of x, y and value."""
    output = path.with_name("read.csv")
    options = (*model_options()[:-1], "--nmax=1", f"--threads={threads}", *options)
    report = run_cli("cross-validate", path, *options, "--backend=openmp", "-o", output).json
    return report, np.loadtxt(output, delimiter=",", skiprows=1)[:, :3]


@pytest.mark.parametrize("threads", THREADS)
def test_every_kind_of_row_is_found_in_every_chunk(threads, tmp_path):
    lines, expected = make_lines(), ROWS.copy()
    missing, codes, strays, repeats = (np.arange(first, N, 8250) for first in (0, 8249, 50, 4000))
    for row in missing:
        set_cell(lines, row, 4, "NA")
    for row in codes:
        set_cell(lines, row, 4, -9999)
    for row in strays:
        set_cell(lines, row, 3, 570000)
    for row in repeats:
        lines[row] = lines[7]
        set_cell(lines, row, 4, ROWS[row, 2])
    expected[7, 2] = ROWS[[7, *repeats], 2].mean()
    set_cell(lines, 20_000, 4, "ND")
    set_cell(lines, 30_000, 4, 8)
    set_cell(lines, 30_000, 5, "U")
    expected[[20_000, 30_000], 2] = 4

    report, samples = read(save_lines(tmp_path, lines), threads, "--strays=skip")

    expected = np.delete(expected, np.concatenate([missing, codes, strays, repeats]), axis=0)
    np.testing.assert_allclose(samples, expected, rtol=1e-14)
    assert (report["rows_skipped"], report["duplicates_merged"]) == (12, 4)
    assert report["non_detects"] == 2
    assert warned(report, "missing values were skipped (lines 2, 8252, 16502, 24752)")
    assert warned(report, "-9999 were skipped (lines 8251, 16501, 24751, 33001)")


@pytest.mark.parametrize("threads", [1, 3])
def test_rows_are_selected(threads, tmp_path):
    _, samples = read(save_lines(tmp_path, make_lines()), threads, "--where=date=2024-02")

    np.testing.assert_array_equal(samples, ROWS[1::3])


@pytest.mark.parametrize("threads", [1, 3])
def test_the_samples_of_a_hole_are_joined(threads, tmp_path):
    tops = ROWS[: N // 3].tolist()
    lines = [
        f"H{i},{depth},{x + depth / 100},{y},{v + depth}"
        for depth in (0, 10, 20)
        for i, (x, y, v) in enumerate(tops)
    ]
    path = save_lines(tmp_path, lines, "hole,depth,easting,northing,result")

    _, samples = read(path, threads, "--repeats=last")

    np.testing.assert_allclose(samples, np.add(tops, [0, 0, 20]), rtol=1e-14)


@pytest.mark.parametrize(
    ("column", "text", "options", "message"),
    [
        (4, "1e200", ["--keep-codes"], "Line 9002 has a number too large"),
        (4, "ND", [], "Line 9002 is a non-detect"),
        (4, "0", ["--log"], "Line 9002 has the value 0"),
        (4, "999", [], "The value 999 on line 9002"),
        (3, "570000", [], "Lines 9002, 17002, 32002 have places"),
    ],
)
def test_the_first_fault_is_named(column, text, options, message, tmp_path):
    lines = make_lines()
    for row in (9000, 17_000, 32_000):
        set_cell(lines, row, column, text)

    done = run_cli("krige", save_lines(tmp_path, lines), *options, "--threads=16", status=1)

    assert message in done.stderr


def test_the_extent_the_hull_and_the_means_hold_for_any_threads(tmp_path):
    """The samples fill a triangle."""
    rows = ROWS[(ROWS[:, 0] - 500000) / 9000 + (ROWS[:, 1] - 5700000) / 6000 < 0.99]
    corners = [[500000, 5700000, 90], [509000, 5700000, 90], [500000, 5706000, 90]]
    path, output = save(tmp_path, np.insert(rows, [0, 9000, 16000], corners, 0)), tmp_path / "a.csv"
    options = [*model_options(), "--size=200x101", "--hull", "--backend=openmp", "-o", output]

    reports = [run_cli("krige", path, *options, f"--threads={n}").json for n in (1, 3)]

    grid = np.genfromtxt(output, delimiter=",", skip_header=1)
    filled = grid[~np.isnan(grid[:, 2])]
    column, row = np.meshgrid((np.arange(200) + 0.5) / 200, (np.arange(101) + 0.5) / 101)
    assert len(filled) == np.sum(column + row < 1)
    assert reports[0]["extent"] == reports[1]["extent"] == [500000, 5700000, 509000, 5706000]
    assert reports[0]["mean_prediction"] == reports[1]["mean_prediction"]
    assert reports[0]["mean_prediction"] == pytest.approx(filled[:, 2].mean(), rel=1e-12)


def test_groups_are_found_and_their_reading_is_counted(tmp_path):
    path = save_lines(tmp_path, make_lines())

    report = run_cli("krige", path, *model_options(), "--size=4x4", "--by=date").json

    assert [result["samples"] for result in report["results"]] == [N // 3] * 3
    assert 0 < report["timing"]["read_ms"] < report["timing"]["wall_ms"]


def test_groups_come_from_one_reading_and_equal_their_own_runs(tmp_path):
    path = save_lines(tmp_path, [*make_lines(), "Total,,,,7,"])
    options = [*model_options(), "--size=4x4", "--where=easting=500000..504000"]
    command = [program("quadrant-cli"), "krige", "-", *options, "--by=date", "--json"]

    piped = subprocess.run(command, input=path.read_bytes(), capture_output=True, check=True)

    results = json.loads(piped.stdout)["results"]
    assert len(results) == 3
    for result in results:
        alone = run_cli("krige", path, *options, f"--where=date={result['value']}").json
        for key in ["samples", "rows_skipped", "notes", "mean_prediction"]:
            assert result[key] == alone[key]


def test_the_computing_of_all_groups_is_counted(tmp_path):
    """The last group alone would be a sixtieth of it."""
    lines = make_lines()[:6000]
    for row in range(len(lines)):
        set_cell(lines, row, 1, 1960 + row % 60)
    options = [*model_options(), "--size=64x64", "--backend=scalar", "--by=date"]

    timing = run_cli("krige", save_lines(tmp_path, lines), *options).json["timing"]

    assert timing["total_ms"] + timing["read_ms"] < timing["wall_ms"]
    assert timing["total_ms"] > (timing["wall_ms"] - timing["read_ms"]) / 10
