"""Damage that a decoder only warns of is refused, and harmless oddities are not."""

import io
import struct
import subprocess
import zlib

import numpy as np
import pytest
from image.pictures import filtered, noise, save
from PIL import Image
from support import run_cli


def scene(height=300, width=400, channels=3):
    y, x = np.mgrid[:height, :width]
    waves = 100 + 60 * np.sin(x / 9) * np.cos(y / 13)
    return (waves[..., None] + noise((height, width, channels)) // 5).astype(np.uint8)


def blank(path, start, size=4096):
    data = bytearray(path.read_bytes())
    data[start : start + size] = bytes(size)
    path.write_bytes(data)


def assert_refused(path):
    out = path.with_name("out.tif")
    assert f"{path.name}: The" in run_cli("filter", path, "-o", out, status=1).stderr
    assert not out.exists()


def translate(samples, folder, options):
    path = folder / "b.tif"
    source = save(samples, folder / "a.tif")
    subprocess.run(["gdal_translate", "-q", *options.split(), source, path], check=True)
    return path


def last_block(path):
    tags = Image.open(path).tag_v2
    offsets, sizes = (tags[324], tags[325]) if 324 in tags else (tags[273], tags[279])
    return offsets[-1], sizes[-1]


@pytest.mark.parametrize(
    "options", [{}, {"optimize": True}, {"progressive": True}, {"restart_marker_rows": 4}], ids=str
)
@pytest.mark.parametrize("quality", [75, 100])
def test_a_jpeg_with_a_blank_block_is_refused(options, quality, tmp_path):
    path = save(scene(), tmp_path / "a.jpg", quality=quality, **options)
    whole = path.read_bytes()
    for start in (len(whole) // 3, len(whole) - 4098, len(whole) - 4096):
        path.write_bytes(whole)
        blank(path, start)
        assert_refused(path)


@pytest.mark.parametrize(
    ("marker", "extra"),
    [(b"\xff\xdb", b"junk" * 9), (b"\xff\xd9", b"\x12\x34\x56"), (b"\xff\xd9", bytes(3000))],
    ids=["header", "stray", "padding"],
)
def test_extra_bytes_that_cameras_write_are_passed_over(marker, extra, tmp_path):
    path = save(scene(), tmp_path / "a.jpg")
    expected = filtered(path, tmp_path)
    path.write_bytes(path.read_bytes().replace(marker, extra + marker, 1) + b"trailer")
    assert np.array_equal(filtered(path, tmp_path), expected)


def test_padding_before_every_restart_marker_is_passed_over(tmp_path):
    path = save(scene(), tmp_path / "a.jpg", restart_marker_blocks=2)
    expected = filtered(path, tmp_path)
    head, start, scan = path.read_bytes().partition(b"\xff\xda")
    for code in range(0xD0, 0xD8):
        scan = scan.replace(bytes([0xFF, code]), bytes([0, 0, 0xFF, code]))
    path.write_bytes(head + start + scan)
    assert np.array_equal(filtered(path, tmp_path), expected)


@pytest.mark.parametrize("layout", ["BLOCKYSIZE=160", "TILED=YES"])
@pytest.mark.parametrize("compression", ["JPEG", "DEFLATE", "LZW", "PACKBITS"])
def test_a_tiff_with_a_blank_block_is_refused(compression, layout, tmp_path):
    # The last block hangs over the foot of the image, where PackBits has nothing to check.
    height = 512 if (compression, layout) == ("PACKBITS", "TILED=YES") else 440
    path = translate(scene(height, 512), tmp_path, f"-co COMPRESS={compression} -co {layout}")
    assert np.abs(filtered(path, tmp_path) - np.asarray(Image.open(path), int)).max() == 0
    offset, size = last_block(path)
    blank(path, offset + size // 8)
    assert_refused(path)


def test_a_fax_with_bad_codes_is_refused(tmp_path):
    path = tmp_path / "a.tif"
    Image.fromarray(scene()).convert("1").save(path, compression="group4")
    offset, size = last_block(path)
    blank(path, offset + size // 2, 64)
    assert_refused(path)


def test_a_deflated_strip_that_holds_too_much_is_refused(tmp_path):
    path = save(scene(64, 64, 1), tmp_path / "a.tif", compression="tiff_adobe_deflate")
    offset, _ = last_block(path)
    data, flood = bytearray(path.read_bytes()), zlib.compress(bytes(3 * 64 * 64))
    data[offset : offset + len(flood)] = flood
    path.write_bytes(data)
    assert_refused(path)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("Byte", "PREDICTOR=2"),
        ("UInt16", "PREDICTOR=2 ENDIANNESS=BIG TILED=YES"),
        ("Int32", "PREDICTOR=2 INTERLEAVE=BAND"),
        ("Float32", "PREDICTOR=3"),
        ("Float64", "PREDICTOR=3 TILED=YES"),
        ("Float64", "ENDIANNESS=BIG"),
    ],
)
def test_deflate_gives_the_samples_under_every_predictor(kind, options, tmp_path):
    samples = scene(45, 37)
    creation = "".join(f" -co {option}" for option in options.split())
    path = translate(samples, tmp_path, f"-ot {kind} -co COMPRESS=DEFLATE{creation}")
    run_cli("filter", path, "-o", tmp_path / "out.raw")
    read = np.fromfile(tmp_path / "out.raw", {"Byte": "u1"}.get(kind, kind.lower()))
    assert np.array_equal(read, samples.ravel())


def chunk(name, data, error=0):
    check = zlib.crc32(name + data) ^ error
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", check)


def write_png(path, *chunks):
    head = io.BytesIO()
    Image.new("L", (4, 1)).save(head, "PNG")
    path.write_bytes(head.getvalue()[:33] + b"".join(chunks) + chunk(b"IEND", b""))
    return path


ROW = zlib.compress(bytes([0, 1, 2, 3, 4]))


@pytest.mark.parametrize(
    "chunks",
    [
        [chunk(b"IDAT", ROW, 1)],
        [chunk(b"IDAT", ROW[:-4] + bytes(4))],
        [chunk(b"IDAT", ROW[:-4]), chunk(b"IDAT", bytes(4))],
        [chunk(b"tRNS", b"\0\1", 1), chunk(b"IDAT", ROW)],
    ],
    ids=["chunk", "samples", "samples later", "transparency"],
)
def test_a_png_that_fails_a_checksum_is_refused(chunks, tmp_path):
    assert_refused(write_png(tmp_path / "a.png", *chunks))


def test_a_damaged_comment_costs_only_itself(tmp_path):
    path = write_png(tmp_path / "a.png", chunk(b"tEXt", b"a\0b", 1), chunk(b"IDAT", ROW + b"x"))
    assert "is left out" in run_cli("filter", path, "-o", tmp_path / "b.png").stderr
    assert np.asarray(Image.open(tmp_path / "b.png")).tolist() == [[1, 2, 3, 4]]
