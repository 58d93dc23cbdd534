"""Volumes in each format, and what the files record."""

import json
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from kriging.textbook import as_text, model_options, save, scatter
from netcdf_reader import read_netcdf
from support import run_cli

SHAPE = (4, 5, 7)
MODEL = "--nugget 20 --structure sph,400,300"


@pytest.fixture
def write_volume(tmp_path):
    rows = scatter(40)
    table = as_text(np.insert(rows, 2, np.arange(40) * 7 % 40, axis=1), "x,y,z,grade")
    command = ["krige", save(tmp_path, table), "--z=z", *model_options(), "--units=g/t"]
    command += ["--extent=1000,5000,-8,1700,5500,40", "--size=7x5x4", "--threshold=110"]

    def write(name):
        run_cli(*command, "-o", tmp_path / name)
        return tmp_path / name

    return write


@pytest.fixture
def columns(write_volume):
    """Those of the CSV file, with the rows of each level from south to north."""
    table = np.genfromtxt(write_volume("a.csv"), delimiter=",", names=True)
    return {name: table[name].reshape(SHAPE)[:, ::-1] for name in table.dtype.names}


def test_netcdf_has_a_volume_on_three_axes(write_volume, columns):
    variables, attributes = read_netcdf(write_volume("a.nc"))

    axes = np.meshgrid(*(variables[name].values for name in "zyx"), indexing="ij")
    np.testing.assert_array_equal(axes, [columns[name] for name in "zyx"])
    for name in ("prediction", "variance", "exceedance"):
        np.testing.assert_array_equal(variables[name].values, columns[name])
    assert variables["z"].attributes["positive"] == "up"
    assert variables["prediction"].attributes["units"] == "g/t"
    assert "units" not in variables["exceedance"].attributes
    assert attributes["variogram_model"] == MODEL
    assert "range 300" in attributes["comment"]


def read_cells(data, offset):
    return np.frombuffer(data, ">f8", np.prod(SHAPE), offset).reshape(SHAPE)


def test_legacy_vtk_has_the_cells_of_a_volume(write_volume, columns):
    data = write_volume("a.vtk").read_bytes()

    assert b"DIMENSIONS 8 6 5\nORIGIN 1000 5000 -8\nSPACING 100 100 12\nCELL_DATA 140\n" in data
    assert MODEL.encode() in data.split(b"\n")[1]
    for name in ("prediction", "variance", "exceedance"):
        start = re.search(
            name.encode() + rb" (double 1\nLOOKUP_TABLE default|1 140 double)\n", data
        )
        np.testing.assert_array_equal(read_cells(data, start.end()), columns[name])


def test_xml_vtk_has_the_cells_of_a_volume(write_volume, columns):
    head, data = write_volume("a.vti").read_bytes().split(b'<AppendedData encoding="raw">\n_')

    image = ElementTree.fromstring(head + b"</VTKFile>")[0]
    assert (image.get("WholeExtent"), image.get("Spacing")) == ("0 7 0 5 0 4", "100 100 12")
    assert len(list(image.iter("DataArray"))) == 3
    for array in image.iter("DataArray"):
        offset = int(array.get("offset"))
        assert int.from_bytes(data[offset : offset + 8]) == 140 * 8
        np.testing.assert_array_equal(read_cells(data, offset + 8), columns[array.get("Name")])


@pytest.mark.skipif(not shutil.which("gdalinfo"), reason="GDAL's programs are not installed")
def test_a_geotiff_has_a_band_for_each_level(write_volume, columns):
    command = ["gdalinfo", "-json", "-mm", write_volume("a.tif")]
    bands = json.loads(subprocess.check_output(command))["bands"]

    assert len(bands) == 12
    assert bands[5]["description"] == "grade: variance · z = 10"
    assert bands[5]["computedMax"] == pytest.approx(columns["variance"][1].max(), abs=1e-3)


@pytest.mark.parametrize("name", ["a.nc", "a.asc", "a.vtk"])
def test_points_are_no_grid(name, tmp_path):
    table = save(tmp_path, scatter(40))
    outcome = run_cli("krige", table, "--at", table, "-o", tmp_path / name, status=1)

    assert "needs a grid" in outcome.stderr
    assert not (tmp_path / name).exists()
