"""What a file says about itself, and what stands beside it, reaches the copy."""

import subprocess

import numpy as np
import pytest
from image.pictures import filtered, gdal_info, noise, save, save_tiff
from PIL import Image, JpegImagePlugin, PngImagePlugin
from support import run_cli

FORMATS = ["jpg", "png", "tif"]
WORLD = "10\n0\n0\n-10\n500005\n4999995\n"
TRANSFORM = [500000, 10, 0, 5000000, 0, -10]
MAKE, COPYRIGHT, CAMERA, GPS, TAKEN = 0x010F, 0x8298, 0x8769, 0x8825, 0x9003


@pytest.mark.parametrize("first", FORMATS)
@pytest.mark.parametrize("second", FORMATS)
def test_exif_goes_through_any_formats(first, second, tmp_path):
    exif = Image.Exif()
    exif.update({MAKE: "Maker", COPYRIGHT: "A. Author", CAMERA: {TAKEN: "2024:05:01 10:00:00"}})
    exif[GPS] = {1: "N", 2: (48.0, 8.0, 0.25)}
    path = save(noise((16, 16, 3)), tmp_path / "a.jpg", exif=exif)
    run_cli("filter", path, "-o", tmp_path / f"b.{first}")
    run_cli("filter", tmp_path / f"b.{first}", "--op=median:3", "-o", tmp_path / f"c.{second}")
    with Image.open(tmp_path / f"c.{second}") as image:
        saved = image.getexif()
        assert (saved[MAKE], saved[COPYRIGHT]) == ("Maker", "A. Author")
        assert (saved.get_ifd(CAMERA), saved.get_ifd(GPS)) == (exif[CAMERA], exif[GPS])


@pytest.mark.parametrize("sampling", [0, 1, 2])
def test_a_jpeg_keeps_its_sampling_and_its_texts(sampling, tmp_path):
    xmp = b'<x tiff:Orientation="1" dc:rights="mine"/>'
    options = {"subsampling": sampling, "quality": 99, "comment": "Hello", "xmp": xmp}
    path = save(noise((16, 16, 3)), tmp_path / "a.jpg", **options)
    run_cli("filter", path, "-o", tmp_path / "b.jpg")
    saved = Image.open(tmp_path / "b.jpg")
    assert JpegImagePlugin.get_sampling(saved) == sampling
    assert saved.quantization == Image.open(path).quantization
    assert (saved.info["comment"], saved.info["xmp"]) == (b"Hello", xmp)


def test_png_text_is_kept(tmp_path):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Copyright", "© A. Author")
    chunks.add_text("Sample", "ж " * 50, zip=True)
    path = save(noise((4, 4, 1)), tmp_path / "a.png", pnginfo=chunks)
    for extension in ("png", "tif"):
        run_cli("filter", path, "--op=edge", "-o", tmp_path / f"b.{extension}")
    assert Image.open(tmp_path / "b.png").text == Image.open(path).text
    items = gdal_info(tmp_path / "b.tif")["metadata"][""]
    assert (items["TIFFTAG_COPYRIGHT"], items["Sample"]) == ("© A. Author", "ж " * 50)


def test_a_tiff_keeps_tags_that_we_do_not_know(tmp_path):
    tags = {270: "Slide 4", 315: "A. Author", 297: [2, 5], 65000: [1.5, 2.5], 65001: "text"}
    path = save_tiff(tmp_path / "a.tif", (noise((4, 4, 1)), tags), order=">")
    run_cli("filter", path, "--op=median:3", "-o", tmp_path / "b.tif")
    before, after = (Image.open(name).tag_v2 for name in (path, tmp_path / "b.tif"))
    assert [after[tag] for tag in tags] == [before[tag] for tag in tags]


@pytest.mark.parametrize(
    ("name", "world", "out"),
    [("a.tif", "a.tfw", "b.tif"), ("a.png", "a.wld", "b.jpg"), ("a.JPG", "a.JGW", "b.png")],
)
def test_a_world_file_goes_with_its_raster(name, world, out, tmp_path):
    path = save(noise((8, 8, 1)), tmp_path / name)
    (tmp_path / world).write_text(WORLD)
    assert run_cli("filter", path, "-o", tmp_path / out).json["warnings"] == []
    assert gdal_info(tmp_path / out)["geoTransform"] == TRANSFORM

    run_cli("filter", save(noise((8, 8, 1)), tmp_path / "c.png"), "-o", tmp_path / out)
    assert "geoTransform" not in gdal_info(tmp_path / out)
    assert (tmp_path / world).exists()


def test_an_auxiliary_file_gives_its_place_and_no_data_but_not_its_statistics(tmp_path):
    samples = np.uint8([[[9], [9], [0], [0], [0]]])
    options = "-a_srs EPSG:32633 -a_ullr 5e5 5e6 500050 4999990 -a_nodata 0 -co PROFILE=BASELINE"
    path, out = tmp_path / "geo.tif", tmp_path / "b.tif"
    plain = save(samples, tmp_path / "a.tif")
    subprocess.run(["gdal_translate", "-q", *options.split(), plain, path], check=True)
    before = gdal_info(path, "-stats")
    for _ in range(2):
        run_cli("filter", path, "--op=gaussian:1", "-o", out)
    after = gdal_info(out)
    assert np.array_equal(Image.open(out), samples[..., 0])
    assert (after["coordinateSystem"], after["geoTransform"]) == (
        before["coordinateSystem"],
        TRANSFORM,
    )
    assert (after["bands"][0]["noDataValue"], "mean" in after["bands"][0]) == (0, False)


def test_a_map_is_not_turned_away_from_its_place(tmp_path):
    samples = noise((4, 6, 1))
    tags = {274: [4], 33550: [10.0, 10, 0], 33922: [0.0, 0, 0, 500000, 5000000, 0]}
    path = save_tiff(tmp_path / "a.tif", (samples, tags))
    assert run_cli("filter", path, "-o", tmp_path / "b.tif").json["warnings"] == []
    assert np.array_equal(filtered(tmp_path / "b.tif", tmp_path), samples)
    assert gdal_info(tmp_path / "b.tif")["geoTransform"] == TRANSFORM
    assert Image.open(tmp_path / "b.tif").tag_v2[274] == 4


@pytest.mark.parametrize("raster_type", [1, 2])
@pytest.mark.parametrize(
    "place",
    [
        {33550: [0.5, 0.25, 0], 33922: [2.0, 1, 0, 11, 48, 0]},
        {34264: [0.5, 0.1, 0, 11, 0.2, -0.25, 0, 48, 0, 0, 0, 0, 0, 0, 0, 1]},
    ],
)
def test_a_jpeg_of_a_map_lies_where_the_map_did(place, raster_type, tmp_path):
    keys = [1, 1, 0, 3, 1024, 0, 1, 2, 1025, 0, 1, raster_type, 2048, 0, 1, 4326]
    path = save_tiff(tmp_path / "a.tif", (noise((4, 6, 1)), place | {34735: keys}))
    run_cli("filter", path, "-o", tmp_path / "b.jpg")
    before, after = gdal_info(path), gdal_info(tmp_path / "b.jpg")
    assert after["geoTransform"] == pytest.approx(before["geoTransform"], abs=1e-12)
    assert after["wgs84Extent"] == before["wgs84Extent"]
