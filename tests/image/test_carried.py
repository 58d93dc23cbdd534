"""What GDAL, ImageJ and Photoshop store in their own ways."""

import subprocess

import numpy as np
import pytest
from image.pictures import (
    COLOR_MAP,
    DESCRIPTION,
    gdal_info,
    gdal_read,
    noise,
    read_pages,
    save,
    save_tiff,
)
from PIL import Image, IptcImagePlugin
from scipy import ndimage
from support import run_cli

PLACE = "-a_srs EPSG:32633 -a_ullr 5e5 4e6 500300 3999800"
IPTC = 33723


def translate(source, target, options):
    subprocess.run(
        ["gdal_translate", "-q", *f"{PLACE} {options}".split(), source, target], check=True
    )
    return target


def test_a_map_in_a_png_keeps_its_classes(tmp_path):
    codes = noise((20, 24)) % 5
    image = Image.fromarray(codes)
    image.putpalette(noise(15).tobytes())
    image.save(tmp_path / "plain.tif")
    path, out = translate(tmp_path / "plain.tif", tmp_path / "map.png", ""), tmp_path / "out.png"
    run_cli("filter", path, "--op", "median:3", "-o", out)
    with Image.open(path) as source, Image.open(out) as result:
        assert result.getpalette() == source.getpalette()
        assert np.array_equal(result, ndimage.median_filter(codes, 3, mode="nearest"))


@pytest.mark.parametrize("name", ["out.png", "out.tif"])
@pytest.mark.parametrize(("channels", "dtype"), [(1, np.uint16), (3, np.uint8)])
def test_a_map_in_a_png_keeps_its_no_data_value(name, channels, dtype, tmp_path):
    samples = np.full((20, 24, channels), 200, dtype)
    samples[:9, :9] = 7
    path = translate(save(samples, tmp_path / "plain.tif"), tmp_path / "map.png", "-a_nodata 7")
    run_cli("filter", path, "--op", "gaussian:2", "-o", tmp_path / name)
    assert [band["noDataValue"] for band in gdal_info(tmp_path / name)["bands"]] == [7] * channels
    assert np.array_equal(gdal_read(tmp_path / name, dtype), samples)


def orthophoto(tmp_path):
    samples = np.full((32, 43, 4), (200, 200, 200, 255), np.uint8)
    samples[:16, :16] = 0
    return samples, save(samples, tmp_path / "plain.tif")


@pytest.mark.parametrize("name", ["out.jpg", "out.tif"])
def test_the_mask_after_a_jpeg_is_honoured_and_kept(name, tmp_path):
    samples, plain = orthophoto(tmp_path)
    path, out = translate(plain, tmp_path / "map.jpg", "-b 1 -b 2 -b 3 -mask 4"), tmp_path / name
    run_cli("filter", path, "--op", "gaussian:2", "-o", out)
    assert np.array_equal(gdal_read(out, np.uint8, "-b", "mask")[..., 0], samples[..., 3])
    assert np.array_equal(gdal_read(out, np.uint8), samples[..., :3])


def test_a_map_stays_opaque_as_floats(tmp_path):
    samples, plain = orthophoto(tmp_path)
    out = tmp_path / "out.tif"
    run_cli("filter", translate(plain, tmp_path / "map.tif", ""), "--sample", "f32", "-o", out)
    assert np.array_equal(gdal_read(out, np.float32), samples)


@pytest.mark.parametrize("order", "<>")
def test_a_deep_imagej_stack_keeps_its_colour_table(order, tmp_path):
    planes, table = noise((3, 9, 8, 1), np.uint16), noise(768, np.uint16).tolist()
    labels = {50838: np.uint32([4]), 50839: b"IJIJ"}
    tags = {COLOR_MAP: table, DESCRIPTION: "ImageJ=1.54f\nimages=3\nslices=3\n"} | labels
    path = save_tiff(tmp_path / "in.tif", *((plane, tags) for plane in planes), order=order)
    run_cli("filter", path, "-o", tmp_path / "out.tif")
    with Image.open(tmp_path / "out.tif") as result:
        for page in range(3):
            result.seek(page)
            assert list(result.tag_v2[COLOR_MAP]) == table
    assert np.array_equal(read_pages(tmp_path / "out.tif"), planes)


def test_an_instruments_tags_are_kept_whole(tmp_path):
    path = save_tiff(tmp_path / "in.tif", (noise((4, 4, 1)), {4876: [3.5], 65000: "first\0second"}))
    run_cli("filter", path, "-o", tmp_path / "out.tif")
    with Image.open(tmp_path / "out.tif") as result:
        assert (result.tag_v2[4876], result.tag_v2[65000]) == (3.5, "first\0second")


@pytest.mark.parametrize("order", "<>")
def test_iptc_goes_from_tiff_to_jpeg_and_back(order, tmp_path):
    record = b"\x1c\x02\x74\0\x07(c) Ada"
    longs = np.frombuffer(record, order + "u4").astype(np.uint32)
    path = save_tiff(tmp_path / "in.tif", (noise((8, 8, 1)), {IPTC: longs}), order=order)
    run_cli("filter", path, "-o", tmp_path / "out.jpg")
    with Image.open(tmp_path / "out.jpg") as result:
        assert IptcImagePlugin.getiptcinfo(result) == {(2, 116): b"(c) Ada"}
    run_cli("filter", tmp_path / "out.jpg", "-o", tmp_path / "out.tif")
    assert record in (tmp_path / "out.tif").read_bytes()


def test_several_series_of_one_page_each_are_refused(tmp_path):
    page = noise((3, 8, 8, 1)), {DESCRIPTION: '{"shape": [3, 8, 8], "truncated": true}'}
    path = save_tiff(tmp_path / "in.tif", page, page, page)
    assert "volume in one page" in run_cli("filter", path, status=1).stderr


def test_the_rpcs_beside_a_scene_are_copied(tmp_path):
    names = [
        f"{name}_{kind}"
        for kind in ("OFF", "SCALE")
        for name in ("LINE", "SAMP", "LAT", "LONG", "HEIGHT")
    ]
    names += [
        f"{name}_COEFF_{i + 1}"
        for name in ("LINE_NUM", "LINE_DEN", "SAMP_NUM", "SAMP_DEN")
        for i in range(20)
    ]
    (tmp_path / "scene_RPC.TXT").write_text(
        "".join(f"{name}: {i}\n" for i, name in enumerate(names))
    )
    path = save(noise((8, 8, 1)), tmp_path / "scene.tif")
    run_cli("filter", path, "--op", "sharpen", "-o", tmp_path / "out.tif")
    assert gdal_info(tmp_path / "out.tif")["metadata"]["RPC"] == gdal_info(path)["metadata"]["RPC"]

    run_cli("filter", save(noise((8, 8, 1)), tmp_path / "other.tif"), "-o", tmp_path / "out.tif")
    assert "RPC" not in gdal_info(tmp_path / "out.tif").get("metadata", {})
