"""Rasters as GDAL writes them: with no-data, with bands that are not alpha, and sparse."""

import subprocess

import numpy as np
import pytest
from image.pictures import filtered, gdal_info, noise, save
from image.reference import with_numpy
from PIL import Image
from scipy import ndimage
from support import run_cli

PLACE = "-a_srs EPSG:32633 -a_ullr 5e5 4e6 500300 3999800"


def geotiff(samples, tmp_path, options):
    plain, placed = save(samples, tmp_path / "plain.tif"), tmp_path / "geo.tif"
    arguments = f"{PLACE} {options}".split()
    subprocess.run(["gdal_translate", "-q", *arguments, plain, placed], check=True)
    return placed


def terrain(dtype, no_data):
    samples = (100 + noise((40, 50, 1)) // 2).astype(dtype)
    samples[:17, :20] = samples[30, 30] = no_data
    return samples


KINDS = [(np.float32, -9999), (np.float32, -3.4028234663852886e38), (np.uint16, 0), (np.uint8, 255)]


@pytest.mark.parametrize(("dtype", "no_data"), KINDS)
def test_a_median_leaves_no_data_out(dtype, no_data, backend, tmp_path):
    def lower_median(window):
        return np.nan if np.isnan(window[12]) else np.nanquantile(window, 0.5, method="lower")

    samples = terrain(dtype, no_data)
    values = np.where(samples == no_data, np.nan, samples)[..., 0]
    expected = ndimage.generic_filter(values, lower_median, 5, mode="nearest")
    path = geotiff(samples, tmp_path, f"-a_nodata {no_data}")
    result = filtered(path, tmp_path, "median:5", backend=backend)
    assert result.dtype == dtype
    assert np.array_equal(result[..., 0], np.nan_to_num(expected, nan=no_data))


@pytest.mark.parametrize(("dtype", "no_data"), KINDS)
def test_no_data_enters_no_sum_and_no_result_becomes_it(dtype, no_data, tmp_path):
    samples = terrain(dtype, no_data)
    valid = samples != no_data
    expected = with_numpy(samples, "sharpen", valid)
    if dtype != np.float32:
        assert (expected[valid] == no_data).any()
        expected[valid & (expected == no_data)] = abs(no_data - 1)
    result = filtered(geotiff(samples, tmp_path, f"-a_nodata {no_data}"), tmp_path, "sharpen")
    assert np.array_equal(result, expected)


def test_a_dark_colour_is_not_missing(tmp_path):
    samples = np.full((9, 9, 3), (0, 50, 90), np.uint8)
    samples[0, 0] = 0
    result = filtered(geotiff(samples, tmp_path, "-a_nodata 0"), tmp_path, "gaussian:0.3")
    assert np.array_equal(result, samples)


def test_the_stretch_passes_over_no_data(tmp_path):
    path = geotiff(terrain(np.float32, -9999), tmp_path, "-a_nodata -9999")
    outcome = run_cli("filter", path, "--reduce-depth", "-o", tmp_path / "a.jpg")
    assert "100 as black and 227 as white" in outcome.stderr
    assert np.asarray(Image.open(tmp_path / "a.jpg"))[:8, :8].max() == 0


@pytest.mark.parametrize(
    ("channels", "photometric"), [(2, "MINISBLACK"), (4, "MINISBLACK"), (4, "RGB")]
)
def test_a_last_band_that_is_not_alpha_is_filtered(channels, photometric, backend, tmp_path):
    samples = noise((30, 41, channels))
    options = f"-colorinterp_{channels} undefined -co ALPHA=NO -co PHOTOMETRIC={photometric}"
    path = geotiff(samples, tmp_path, options)
    expected = samples
    for side in (3, 5):
        expected = ndimage.median_filter(expected, (side, side, 1), mode="nearest")
    result = filtered(path, tmp_path, "median:3", "median:5", backend=backend)
    assert np.array_equal(result, expected)

    run_cli("filter", path, "-o", tmp_path / "b.tif")
    assert gdal_info(tmp_path / "b.tif")["bands"][-1]["colorInterpretation"] == "Undefined"
    assert "bands" in run_cli("filter", path, "-o", tmp_path / "b.png", status=1).stderr


def test_marked_alpha_is_copied(tmp_path):
    samples = noise((30, 41, 4))
    result = filtered(geotiff(samples, tmp_path, ""), tmp_path, "median:3")
    assert np.array_equal(result[..., 3], samples[..., 3])


@pytest.mark.parametrize("no_data", [None, -9999, np.nan])
@pytest.mark.parametrize("blocks", ["-co TILED=YES -co BLOCKXSIZE=16", ""])
def test_a_sparse_file_equals_the_full_one(no_data, blocks, tmp_path):
    samples = terrain(np.float32, no_data or 0)
    samples[:16] = no_data or 0
    options = f"-co SPARSE_OK=YES -co BLOCKYSIZE=16 {blocks}"
    path = geotiff(samples, tmp_path, options + (f" -a_nodata {no_data}" if no_data else ""))
    assert 0 in Image.open(path).tag_v2[325 if blocks else 279]
    assert np.array_equal(filtered(path, tmp_path), samples, equal_nan=True)


def test_overviews_of_a_replaced_file_go_with_it(tmp_path):
    arguments = [save(noise((8, 8, 1)), tmp_path / "a.tif"), "--op", "median:3", "-o"]
    output = tmp_path / "out.tif"
    assert run_cli("filter", *arguments, output).json["warnings"] == []
    subprocess.run(["gdaladdo", "-q", "-ro", output, "2"], check=True)
    assert run_cli("filter", *arguments, output).json["warnings"] == []
    assert "overviews" not in gdal_info(output)["bands"][0]
