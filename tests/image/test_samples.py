"""Sample types, bands, colour tables and calibrations come through as they were stored."""

import numpy as np
import pytest
from image.pictures import (
    COLOR_MAP,
    DESCRIPTION,
    DTYPES,
    EXTRA_SAMPLES,
    NO_DATA,
    filtered,
    gdal_info,
    gdal_read,
    noise,
    save,
    save_tiff,
)
from image.reference import unrounded, with_numpy
from PIL import Image
from support import run_cli

GDAL_METADATA = 42112
CLASSES = np.random.default_rng(2).integers(0, 256, 768) * 257


@pytest.mark.parametrize("name", ["i8", "i16", "u32", "i32", "u64", "i64", "f64"])
def test_every_type_is_filtered_exactly_and_kept(name, backend, tmp_path):
    dtype, random, shape = DTYPES[name], np.random.default_rng(1), (35, 131, 1)
    if dtype.kind == "f":
        samples = 1 + random.integers(0, 1000, shape) * 2.0**-45
    else:
        limits = np.iinfo(dtype)
        samples = random.integers(limits.min, limits.max, shape, dtype, endpoint=True)
        samples[:, 60:] = limits.max - 100 + random.integers(0, 9, (35, 71, 1), dtype)
    path = save_tiff(tmp_path / "a.tif", (samples, {}), order=">")

    for op in ["median:3", "median:17", "sharpen", "edge"]:
        result = filtered(path, tmp_path, op, backend=backend)
        assert result.dtype == dtype
        assert np.array_equal(result, with_numpy(samples, op)), op
    exact = unrounded(samples, "gaussian:1", np.ones(shape))
    error = np.abs(filtered(path, tmp_path, "gaussian:1", backend=backend) - exact).max()
    assert error <= (dtype.kind != "f") / 2 + exact.max() * (1e-6 if dtype.itemsize < 4 else 1e-14)

    run_cli("filter", path, "-o", tmp_path / "b.tif")
    assert np.array_equal(gdal_read(tmp_path / "b.tif", dtype), samples)
    assert gdal_info(tmp_path / "b.tif")["bands"][0]["type"] == gdal_info(path)["bands"][0]["type"]


def test_a_blur_keeps_the_last_digit_of_64_bits(tmp_path):
    samples = np.full((9, 9, 1), 2**63 + 1, np.uint64)
    path = save_tiff(tmp_path / "a.tif", (samples, {}))
    assert np.array_equal(filtered(path, tmp_path, "gaussian:1"), samples)


@pytest.mark.parametrize(("op", "sample"), [("sobel", "f32"), ("edge", "i16"), ("sharpen", "i32")])
def test_clipping_is_reported_and_a_wider_type_avoids_it(op, sample, tmp_path):
    samples = noise((40, 200, 3))
    path = save(samples, tmp_path / "a.png")
    exact = unrounded(samples, op, np.ones(samples.shape))
    report = run_cli("filter", path, "--op", op).json
    assert report["clipped"] == pytest.approx(np.mean((exact < 0) | (exact >= 255.5)))
    assert "were clipped" in run_cli("filter", path, "--op", op, as_json=False).stdout

    result = filtered(path, tmp_path, op, options=["--sample", sample])
    assert result.dtype == DTYPES[sample]
    np.testing.assert_allclose(result, exact, rtol=1e-6)


def test_the_clipping_of_a_large_image_is_estimated_inside_a_chain(tmp_path):
    samples = np.tile(noise((40, 50, 1)), (30, 21, 1))
    path = save(samples, tmp_path / "a.tif")
    report = run_cli("filter", path, "--op=median:3", "--op=edge", "--op=median:3").json
    exact = unrounded(with_numpy(samples[:120, :150], "median:3"), "edge", np.ones((120, 150, 1)))
    assert report["clipped_is_estimate"]
    assert report["clipped"] == pytest.approx(np.mean((exact < 0) | (exact > 255)), abs=0.01)


@pytest.mark.parametrize(("channels", "colors"), [(4, 3), (6, 1), (13, 1)])
def test_every_band_is_filtered_and_none_becomes_alpha(channels, colors, backend, tmp_path):
    samples = noise((9, 11, channels), np.uint16)
    tags = {262: [2 if colors == 3 else 1], EXTRA_SAMPLES: [0] * (channels - colors)}
    path, out = save_tiff(tmp_path / "a.tif", (samples, tags)), tmp_path / "b.tif"
    run_cli("filter", path, "--op=median:3", "--backend", backend, "-o", out)
    assert np.array_equal(gdal_read(out, "u2"), with_numpy(samples, "median:3", has_alpha=False))
    assert gdal_info(out)["bands"][-1]["colorInterpretation"] == "Undefined"


def test_class_codes_keep_their_table_and_are_not_added_up_unasked(tmp_path):
    samples = noise((9, 9, 1)) % 5
    tags = {262: [3], COLOR_MAP: CLASSES, NO_DATA: "0"}
    path, out = save_tiff(tmp_path / "a.tif", (samples, tags)), tmp_path / "b.tif"
    run_cli("filter", path, "--op=median:3", "-o", out)
    assert np.array_equal(gdal_read(out, "u1"), with_numpy(samples, "median:3", samples != 0))
    for key in ("colorTable", "noDataValue"):
        assert gdal_info(out)["bands"][0][key] == gdal_info(path)["bands"][0][key]

    assert "--palette colours" in run_cli("filter", path, "--op=gaussian:1", status=1).stderr
    colors = (CLASSES >> 8).astype(np.uint8).reshape(3, 256).T[samples[..., 0]]
    result = filtered(path, tmp_path, "sharpen", options=["--palette=colours"])
    assert np.array_equal(result, with_numpy(colors, "sharpen", samples != 0))


@pytest.mark.parametrize("extension", ["tif", "png"])
def test_intensities_under_a_colour_table_stay_intensities(extension, tmp_path):
    samples = noise((9, 9, 1))
    tags = {262: [3], COLOR_MAP: CLASSES, DESCRIPTION: "ImageJ=1.54f\n"}
    path, out = save_tiff(tmp_path / "a.tif", (samples, tags)), tmp_path / f"b.{extension}"
    run_cli("filter", path, "--op=sharpen", "-o", out)
    assert np.array_equal(Image.open(out), with_numpy(samples, "sharpen")[..., 0])
    assert Image.open(out).getpalette() == Image.open(path).getpalette()


def test_a_png_keeps_its_table_while_its_colours_are_in_it(tmp_path):
    codes = np.zeros((9, 9), np.uint8)
    codes[:, 5:] = 1
    expected, codes[2, 2] = codes.copy(), 2
    image = Image.fromarray(codes)
    image.putpalette([9, 0, 0, 0, 200, 0, 0, 0, 90])
    image.save(tmp_path / "a.png")
    run_cli("filter", tmp_path / "a.png", "--op=median:3", "-o", tmp_path / "b.png")
    assert np.array_equal(Image.open(tmp_path / "b.png"), expected)
    assert Image.open(tmp_path / "b.png").getpalette() == image.getpalette()
    values = filtered(tmp_path / "a.png", tmp_path, options=["--palette=values"])
    assert np.array_equal(values[..., 0], codes)


def test_white_as_zero_keeps_its_numbers_and_its_look(tmp_path):
    samples = noise((9, 9, 1), np.uint16)
    path = save_tiff(tmp_path / "a.tif", (samples, {262: [0]}))
    run_cli("filter", path, "-o", tmp_path / "b.tif")
    assert np.array_equal(gdal_read(tmp_path / "b.tif", "u2"), samples)
    assert Image.open(tmp_path / "b.tif").tag_v2[262] == 0
    assert "inverted" in run_cli("filter", path, "-o", tmp_path / "b.png").stderr
    assert np.array_equal(Image.open(tmp_path / "b.png"), 65535 - samples[..., 0])


@pytest.mark.parametrize("extension", ["tif", "png"])
def test_one_bit_stays_one_bit_unless_a_filter_makes_shades(extension, tmp_path):
    samples = noise((9, 13, 1)) > 127
    path, out = save(samples, tmp_path / f"a.{extension}"), tmp_path / f"b.{extension}"
    for op, mode in [("median:3", "1"), ("sharpen", "1"), ("gaussian:1", "L")]:
        run_cli("filter", path, "--op", op, "-o", out)
        assert Image.open(out).mode == mode
        expected = with_numpy(samples * np.uint8(255), op)
        assert np.array_equal(Image.open(out).convert("L"), expected[..., 0])


def test_three_bands_of_data_fit_a_png(tmp_path):
    samples = noise((9, 9, 3))
    path = save_tiff(tmp_path / "a.tif", (samples, {EXTRA_SAMPLES: [0, 0]}))
    run_cli("filter", path, "--op=median:3", "-o", tmp_path / "b.png")
    assert np.array_equal(Image.open(tmp_path / "b.png"), with_numpy(samples, "median:3"))


def test_premultiplied_colours_stay_so(tmp_path):
    samples = noise((9, 9, 4))
    samples[..., :3] = np.minimum(samples[..., :3], samples[..., 3:])
    path = save_tiff(tmp_path / "a.tif", (samples, {262: [2], EXTRA_SAMPLES: [1]}))
    run_cli("filter", path, "-o", tmp_path / "b.tif")
    assert np.array_equal(gdal_read(tmp_path / "b.tif", "u1"), samples)
    assert Image.open(tmp_path / "b.tif").tag_v2[EXTRA_SAMPLES] == (1,)


@pytest.mark.parametrize(("op", "offset"), [("sharpen", -32768), ("sobel", 0), ("edge", 0)])
def test_a_difference_has_no_offset(op, offset, tmp_path):
    items = "".join(
        f'<Item name="{role.upper()}" sample="0" role="{role}">{value}</Item>'
        for role, value in [("offset", -32768), ("scale", 2)]
    )
    tags = {
        DESCRIPTION: "ImageJ=1.53t\ncf=0\nc0=-32768.0\nc1=2.0\nmin=31768\nmax=33768\n",
        GDAL_METADATA: f"<GDALMetadata>{items}</GDALMetadata>",
    }
    path = save_tiff(tmp_path / "a.tif", (noise((9, 9, 1), np.uint16), tags))
    run_cli("filter", path, "--op", op, "-o", tmp_path / "b.tif")
    lines = dict(line.split("=") for line in Image.open(tmp_path / "b.tif").tag_v2[270].split())
    band = gdal_info(tmp_path / "b.tif")["bands"][0]
    assert (float(lines["c0"]), float(lines["c1"]), "min" in lines) == (offset, 2, offset != 0)
    assert (band["offset"], band["scale"]) == (offset, 2)
