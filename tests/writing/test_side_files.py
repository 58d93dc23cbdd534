"""What a GIS keeps beside a raster goes when the raster is replaced."""

import json
import subprocess

import pytest
from support import run_cli


def gdal(*command):
    return subprocess.check_output(command, text=True)


@pytest.fixture
def krige(tmp_path):
    def run(level, output, status=0):
        path = tmp_path / "samples.csv"
        rows = (f"{500 * (i % 5)},{500 * (i // 5)},{level + i}" for i in range(25))
        path.write_text("\n".join(["east,north,value", *rows]))
        options = ("--size", "32x32", "--nugget", 0, "--psill", 50, "--range", 3000)
        run_cli("krige", path, *options, "-o", output, status=status)

    return run


@pytest.mark.parametrize("name", ["map.tif", "link.tif"])
def test_a_gis_sees_the_new_raster_at_every_zoom(krige, name, tmp_path):
    raster, small = tmp_path / "map.tif", tmp_path / "small.tif"
    (tmp_path / "link.tif").symlink_to(raster)
    krige(0, raster)
    gdal("gdalinfo", "-stats", raster)
    gdal("gdaladdo", "-q", "-ro", raster, "2", "4")
    assert len(list(tmp_path.glob("map.tif.*"))) == 2

    krige(1000, tmp_path / name)
    assert list(tmp_path.glob("map.tif.*")) == []
    gdal("gdal_translate", "-q", "-outsize", "8", "8", raster, small)
    assert json.loads(gdal("gdalinfo", "-json", "-mm", small))["bands"][0]["computedMin"] > 990


def test_they_stay_while_the_old_raster_does(krige, tmp_path):
    (tmp_path / "map.tif").mkdir()
    (tmp_path / "map.tif.ovr").write_text("overviews")
    krige(0, tmp_path / "map.tif", status=1)
    assert (tmp_path / "map.tif.ovr").read_text() == "overviews"
