"""Grids of square cells."""

import numpy as np
import pytest
from kriging.textbook import krige, model_options, run_krige, save, scatter
from support import run_cli

ROWS = scatter(40, (1010, 5020), (1890, 5590))


def write_header(folder, rows, *options):
    run_cli("krige", save(folder, rows), *model_options(), *options, "-o", folder / "grid.asc")
    lines = (folder / "grid.asc").read_text().splitlines()[:5]
    return {name: float(value) for name, value in map(str.split, lines)}


def test_cells_line_up_on_multiples_of_their_side(tmp_path):
    _, grid = run_krige(tmp_path, ROWS, "--cell-size=100", *model_options())
    centres = np.array([(x, y) for y in range(5550, 5000, -100) for x in range(1050, 1900, 100)])

    np.testing.assert_allclose(grid[:, :2], centres, rtol=1e-14)
    np.testing.assert_allclose(grid[:, 2:], krige(ROWS, centres, "sph", 300), rtol=1e-8)


@pytest.mark.parametrize(
    ("extent", "cell", "expected"),
    [
        ("1015,5015,1315,5195", 30, [10, 6, 1015, 5015]),
        ("1015,5015,1320,5200", 30, [11, 7, 1015, 4990]),
        ("1000.1,5000.1,1000.4,5000.8", 0.1, [3, 7, 1000.1, 5000.1]),
        ("1000,5000,1010,5010", 500, [1, 1, 1000, 4510]),
    ],
)
def test_a_given_extent_keeps_its_north_west_corner(extent, cell, expected, tmp_path):
    header = write_header(tmp_path, ROWS, f"--extent={extent}", f"--cell-size={cell}")

    assert list(header) == ["ncols", "nrows", "xllcorner", "yllcorner", "cellsize"]
    assert list(header.values()) == pytest.approx([*expected, cell], rel=1e-11)


def test_no_row_crosses_a_pole(tmp_path):
    rows = np.vstack([scatter(40, (0, -80), (70, 80)), [(10, 89.5, 100), (10, -89.5, 100)]])
    header = write_header(tmp_path, rows, "--lonlat", "--cell-size=7")

    assert (header["nrows"], header["yllcorner"], header["cellsize"]) == (25, -85, 7)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--cell-size=0.001"], "Take larger cells"),
        (["--cell-size=1000", "--lonlat"], "size in degrees"),
        (["--cell-size=0"], "cell-size"),
    ],
)
def test_an_impossible_size_is_explained(options, cause, tmp_path):
    path = save(tmp_path, scatter(40, (5, 5), (60, 50)))
    assert cause in run_cli("krige", path, *options, status=2).stderr
