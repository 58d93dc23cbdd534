"""Reading and writing images, against Pillow and GDAL."""

import json
import struct
import subprocess
import zlib

import numpy as np
import pytest
from image.pictures import filtered, noise, save
from PIL import Image, ImageCms, ImageOps, PngImagePlugin
from support import run_cli


@pytest.mark.parametrize(
    ("name", "channels", "dtype"),
    [
        ("b.png", 2, np.uint8),
        ("b.png", 1, np.uint16),
        ("b.tif", 4, np.uint8),
        ("b.TIFF", 1, np.uint16),
        ("b.tif", 1, np.float32),
    ],
)
def test_another_program_reads_what_was_saved(name, channels, dtype, tmp_path):
    samples = noise((70, 33, channels), dtype)
    run_cli("filter", save(samples, tmp_path / "a.tif"), "-o", tmp_path / name)
    assert np.array_equal(np.atleast_3d(np.asarray(Image.open(tmp_path / name))), samples)


def test_a_saved_jpeg_is_close(tmp_path):
    ramp = np.add.outer(np.arange(100), np.arange(90)).astype(np.uint8)[..., None]
    run_cli("filter", save(ramp, tmp_path / "a.png"), "-o", tmp_path / "b.jpg")
    assert np.abs(np.asarray(Image.open(tmp_path / "b.jpg"), int) - ramp[..., 0]).max() <= 2


@pytest.mark.parametrize(
    ("mode", "shown_as", "compression"),
    [
        ("1", "L", "group4"),
        ("P", "P", "tiff_lzw"),
        ("RGB", "RGB", "packbits"),
        ("YCbCr", "RGB", "jpeg"),
        ("I", "I", "raw"),
    ],
)
def test_kinds_of_tiff(mode, shown_as, compression, tmp_path):
    path = tmp_path / "a.tif"
    Image.fromarray(noise((48, 37, 3))).convert(mode).save(path, compression=compression)
    expected = np.atleast_3d(np.asarray(Image.open(path).convert(shown_as)))
    assert np.array_equal(filtered(path, tmp_path), expected)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied(orientation, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = save(noise((5, 8, 3)), tmp_path / "a.png", exif=exif)
    assert np.array_equal(filtered(path, tmp_path), ImageOps.exif_transpose(Image.open(path)))


@pytest.mark.parametrize("extension", ["png", "jpg", "tif"])
def test_a_cut_file_is_refused(extension, tmp_path):
    path = save(noise((64, 64, 3)), tmp_path / f"cut.{extension}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    message = run_cli("filter", path, status=1).stderr
    assert f"cut.{extension}: The" in message


def test_an_absurd_size_is_refused(tmp_path):
    path = save(noise((4, 4, 3)), tmp_path / "a.png")
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", 900_000, 900_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    assert "too short for the size" in run_cli("filter", path, status=1).stderr


def test_a_save_that_would_lose_depth_leaves_the_old_file(tmp_path):
    path = save(noise((4, 4, 1), np.uint16), tmp_path / "a.png")
    old = tmp_path / "b.jpg"
    old.write_text("kept")
    assert "lose depth" in run_cli("filter", path, "-o", old, status=1).stderr
    assert old.read_text() == "kept"


def test_depth_is_reduced_when_that_is_allowed(tmp_path):
    path = save(np.array([[[-1], [0], [0.5], [2], [np.nan]]], np.float32), tmp_path / "a.tif")
    options = ("--reduce-depth", "--black", 0, "--white", 1, "-o", tmp_path / "b.png")
    assert "depth was reduced" in run_cli("filter", path, *options).stderr
    saved = Image.open(tmp_path / "b.png")
    assert np.asarray(saved).tolist() == [[1, 1, 32768, 65535, 0]]
    assert saved.info["transparency"] == 0


def test_black_and_white_stretch_an_image_that_the_format_holds(tmp_path):
    path = save(np.array([[[0], [100], [200], [999]]], np.uint16), tmp_path / "a.tif")
    options = ("--black", 0, "--white", 200, "-o", tmp_path / "b.png")
    assert "does nothing without" in run_cli("filter", path, *options).stderr
    run_cli("filter", path, "--reduce-depth", *options)
    assert np.asarray(Image.open(tmp_path / "b.png")).tolist() == [[0, 128, 255, 255]]


def test_fits_is_refused_by_name(tmp_path):
    (tmp_path / "sky.fits").write_bytes(b"SIMPLE  =                    T".ljust(2880))
    assert "FITS is not read" in run_cli("filter", tmp_path / "sky.fits", status=1).stderr


def test_a_tiff_or_jpeg_that_claims_an_absurd_size_is_refused(tmp_path):
    path = save(noise((40, 50, 1)), tmp_path / "a.tif", compression="tiff_lzw")
    data = path.read_bytes()
    for tag, side in ((256, 50), (257, 40)):
        claim = struct.pack("<HHII", tag, 4, 1, 900_000)
        data = data.replace(struct.pack("<HHII", tag, 3, 1, side), claim)
    path.write_bytes(data)
    assert "too short for the size" in run_cli("filter", path, status=1).stderr

    path = save(noise((40, 50, 1)), tmp_path / "a.jpg")
    path.write_bytes(path.read_bytes().replace(b"\x08\x00\x28\x00\x32", b"\x08\xfa\x00\xfa\x00"))
    assert "64000 × 64000" in run_cli("filter", path, status=1).stderr


@pytest.mark.parametrize("source", ["png", "jpg", "tif"])
@pytest.mark.parametrize("target", ["png", "jpg", "tif"])
def test_profile_and_resolution_survive(source, target, tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    path = save(noise((9, 9, 3)), tmp_path / f"a.{source}", icc_profile=profile, dpi=(300, 150))
    run_cli("filter", path, "--op", "sobel", "-o", tmp_path / f"b.{target}")
    info = Image.open(tmp_path / f"b.{target}").info
    assert info["icc_profile"] == profile
    assert [float(dpi) for dpi in info["dpi"]] == pytest.approx([300, 150], abs=0.02)


def test_a_turned_photo_says_that_it_is_upright(tmp_path):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x011A: 300.0, 0x011B: 150.0, 0x0128: 2})
    path = save(noise((5, 8, 3)), tmp_path / "a.jpg", exif=exif)
    run_cli("filter", path, "-o", tmp_path / "b.jpg")
    saved = Image.open(tmp_path / "b.jpg")
    assert (saved.size, saved.info["dpi"]) == ((5, 8), (150, 300))
    assert dict(saved.getexif()) == {0x0112: 1, 0x011A: 150, 0x011B: 300, 0x0128: 2}


def test_gamma_survives_in_a_png(tmp_path):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", 35000))
    path = save(noise((4, 4, 1)), tmp_path / "a.png", pnginfo=chunks)
    run_cli("filter", path, "--op", "edge", "-o", tmp_path / "b.png")
    assert Image.open(tmp_path / "b.png").info["gamma"] == 0.35


def test_a_geotiff_stays_in_place(tmp_path):
    def describe(path):
        done = subprocess.run(["gdalinfo", "-json", path], capture_output=True, check=True)
        info = json.loads(done.stdout)
        band = info["bands"][0]
        return info["coordinateSystem"], info["geoTransform"], band["noDataValue"], band["scale"]

    plain, placed = save(noise((20, 30, 1), np.uint16), tmp_path / "a.tif"), tmp_path / "geo.tif"
    options = "-a_srs EPSG:32633 -a_ullr 5e5 4e6 500300 3999800 -a_nodata 7 -a_scale 0.01"
    subprocess.run(["gdal_translate", "-q", *options.split(), plain, placed], check=True)
    run_cli("filter", placed, "--op", "median:5", "-o", tmp_path / "b.tif")
    assert describe(tmp_path / "b.tif") == describe(placed)
    assert "georeferencing" in run_cli("filter", placed, "-o", tmp_path / "b.png").stderr
    system, *others = describe(tmp_path / "b.png")
    assert ('ID["EPSG",32633]' in system["wkt"], *others) == (True, *describe(placed)[1:])


def test_white_below_black_is_refused(tmp_path):
    path = save(noise((5, 5, 1), np.uint16), tmp_path / "a.tif")
    options = ["--reduce-depth", "--black=500", "--white=100", "-o", tmp_path / "a.jpg"]
    assert "above black" in run_cli("filter", path, *options, status=2).stderr
