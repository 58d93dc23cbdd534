"""Grids and tables that are written in bands, on any number of threads."""

import numpy as np
import pytest
from kriging.textbook import model_options, save, scatter
from netcdf_reader import read_netcdf
from support import run_cli

THREADS = [1, 2, 3, 16]


# A band of the CSV file has 2,560 cells, one of the grid 12,800, and one of NetCDF 64,000 or fewer.
@pytest.mark.parametrize("threads", THREADS)
@pytest.mark.parametrize(("width", "height"), [(2561, 1), (1, 2560), (331, 199)])
def test_the_formats_hold_the_same_grid(width, height, threads, tmp_path):
    command = ["krige", save(tmp_path, scatter(40)), *model_options(), "--threshold=150", "--hull"]
    command += [f"--size={width}x{height}", "--backend=openmp", f"--threads={threads}"]
    table, grid, netcdf = (tmp_path / name for name in ("a.csv", "a.asc", "a.nc"))
    for path in (table, grid, netcdf):
        run_cli(*command, "-o", path)
    columns = np.loadtxt(table, delimiter=",", skiprows=1).T.reshape(5, height, width)
    variables, _ = read_netcdf(netcdf)

    x, y = np.meshgrid(variables["x"].values, variables["y"].values)
    bands = [variables[name].values for name in ("prediction", "variance", "exceedance")]
    np.testing.assert_array_equal(np.flip([x, y, *bands], axis=1), columns)
    lines = [line.split() for line in grid.read_text().splitlines() if not line[0].isalpha()]
    np.testing.assert_array_equal(np.array(lines, float), np.nan_to_num(columns[2], nan=-9999))


def test_a_long_cross_validation_keeps_the_order_of_its_samples(tmp_path):
    rows = scatter(6000)
    command = ["cross-validate", save(tmp_path, rows), *model_options(), "--backend=openmp"]
    path, versions = tmp_path / "a.csv", set()
    for threads in THREADS:
        run_cli(*command, f"--threads={threads}", "-o", path)
        versions.add(path.read_bytes())

    assert len(versions) == 1
    np.testing.assert_array_equal(np.loadtxt(path, delimiter=",", skiprows=1)[:, :3], rows)
