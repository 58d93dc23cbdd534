"""No-data, masked and transparent pixels neither spread nor bleed, and no others join them."""

import subprocess

import numpy as np
import pytest
from image.pictures import NO_DATA, filtered, gdal_info, gdal_read, noise, save, save_tiff
from image.reference import with_numpy
from PIL import Image
from support import run_cli

OPS = ["median:3", "median:19", "gaussian:2", "sharpen", "sobel"]


def holes(height=70, width=300):
    """Wide enough for tiles with no gap, with some and with nothing else."""
    valid = np.ones((height, width, 1), bool)
    valid[:45, :140] = valid[60, 125] = valid[-1, :3] = False
    return valid


def assert_close(result, expected, op):
    """The kernels' sums are in floats, which can round the other way."""
    slack = 0 if "median" in op or op == "sharpen" else 1 if result.dtype.kind != "f" else 1e-3
    np.testing.assert_allclose(result.astype(float), expected.astype(float), rtol=0, atol=slack)


@pytest.mark.parametrize(
    ("dtype", "no_data"), [("i2", -32768), ("f4", np.nan), ("f8", -9999), ("i4", -(2**31))]
)
def test_no_data_stays_where_it_is(dtype, no_data, backend, tmp_path):
    valid = holes()
    samples = np.where(valid, noise(valid.shape).astype(dtype) - 50, no_data).astype(dtype)
    path = save_tiff(tmp_path / "a.tif", (samples, {NO_DATA: str(no_data)}))
    for op in OPS:
        result = filtered(path, tmp_path, op, backend=backend)
        assert_close(result, with_numpy(samples, op, valid), op)


def test_level_ground_stays_level_round_a_void(tmp_path):
    samples = np.full((32, 32, 1), 500, np.float32)
    samples[16, 16] = -9999
    path = save_tiff(tmp_path / "a.tif", (samples, {NO_DATA: "-9999"}))
    assert np.array_equal(filtered(path, tmp_path, "gaussian:2", "sharpen"), samples)


def test_colours_are_weighted_by_their_alpha(backend, tmp_path):
    samples = noise((70, 300, 4))
    samples[:, 150:, 3] = 255
    samples[..., 3:] *= holes()
    path = save(samples, tmp_path / "a.png")
    for op in OPS:
        assert_close(filtered(path, tmp_path, op, backend=backend), with_numpy(samples, op), op)


@pytest.mark.parametrize("internal", ["YES", "NO"])
def test_a_mask_is_obeyed_and_kept(internal, tmp_path):
    valid = holes()
    samples = np.where(valid, [200, 200, 200, 255], 0).astype(np.uint8)
    options = f"-b 1 -b 2 -b 3 -mask 4 --config GDAL_TIFF_INTERNAL_MASK {internal}".split()
    path, out = tmp_path / "masked.tif", tmp_path / "out.tif"
    subprocess.run(
        ["gdal_translate", "-q", *options, save(samples, tmp_path / "a.png"), path], check=True
    )

    report = run_cli("filter", path, "--op=gaussian:2", "-o", out).json
    bands = ["-b", "1", "-b", "2", "-b", "3", "-b", "mask"]
    assert (report["planes"], report["has_missing"], report["warnings"]) == (1, True, [])
    assert np.array_equal(gdal_read(out, "u1", *bands), samples)
    assert "missing pixels left out" in Image.open(out).tag_v2[11]

    run_cli("filter", path, "--op=median:5", "-o", tmp_path / "out.png")
    assert np.array_equal(Image.open(tmp_path / "out.png"), samples)
    assert "missing" in run_cli("filter", path, "-o", tmp_path / "out.jpg", status=1).stderr


@pytest.mark.parametrize("dtype", ["u2", "i2", "f4"])
def test_no_result_becomes_a_no_data_value_that_no_pixel_held(dtype, tmp_path):
    samples = np.full((9, 9, 1), 100, dtype)
    samples[4, 4] = 900
    path = save_tiff(tmp_path / "a.tif", (samples, {NO_DATA: "0"}))
    run_cli("filter", path, "--op=sobel", "-o", tmp_path / "b.tif")
    assert gdal_info(tmp_path / "b.tif")["bands"][0]["noDataValue"] == 0
    assert (gdal_read(tmp_path / "b.tif", "u1", "-b", "mask", "-ot", "Byte") == 255).all()


def test_each_band_of_data_has_its_own_voids(tmp_path):
    samples = 1 + noise((20, 20, 3), np.uint16) // 2
    samples[5:9, 5:9, 1] = 0
    path = save_tiff(tmp_path / "a.tif", (samples, {NO_DATA: "0", 338: [0, 0]}))
    expected = with_numpy(samples, "median:5", samples != 0)
    assert np.array_equal(filtered(path, tmp_path, "median:5"), expected)


def test_voids_stay_void_in_another_type(tmp_path):
    samples = np.array([[[-9999], [np.nan], [7.5], [300]]], np.float32)
    path = save_tiff(tmp_path / "a.tif", (samples, {NO_DATA: "-9999"}))
    report = run_cli("filter", path, "--sample=u8", "-o", tmp_path / "b.tif").json
    assert gdal_read(tmp_path / "b.tif", "u1").ravel().tolist() == [255, 255, 8, 254]
    assert gdal_info(tmp_path / "b.tif")["bands"][0]["noDataValue"] == 255
    assert report["clipped"] == 0.5
