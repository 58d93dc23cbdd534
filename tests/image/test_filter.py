"""The filter command, against OpenCV's hashes and against NumPy."""

import hashlib
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps
from support import data_file, reference_cases, run_cli

OPS = {"median3": "median:3", "sharpen": "sharpen", "edge": "edge"}
DTYPES = {"u8": np.uint8, "u16": np.uint16, "f32": np.float32}


def filtered(path, tmp_path, *ops, backend="openmp"):
    out = tmp_path / "out.raw"
    options = [f"--op={op}" for op in ops]
    report = run_cli("filter", path, *options, "--backend", backend, "-o", out).json
    shape = (report["height"], report["width"], report["channels"])
    return np.fromfile(out, DTYPES[report["sample"]]).reshape(shape)


def sha256(samples):
    return hashlib.sha256(samples.tobytes()).hexdigest()


def with_numpy(samples, op):
    padded = np.pad(samples.astype(np.float64), ((1, 1), (1, 1), (0, 0)), mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), axis=(0, 1))
    if op == "median:3":
        result = np.median(windows, axis=(3, 4))
    else:
        result = {"edge": 9, "sharpen": 10}[op] * windows[..., 1, 1] - windows.sum(axis=(3, 4))
    if samples.dtype != np.float32:
        result = result.clip(0, np.iinfo(samples.dtype).max)
    if samples.shape[2] in (2, 4):
        result[..., -1] = samples[..., -1]
    return result.astype(samples.dtype)


def noise(shape, dtype=np.uint8):
    top = 256 if dtype == np.uint8 else 65536
    return np.random.default_rng(1).integers(0, top, shape).astype(dtype)


def save(samples, path, **options):
    Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples).save(path, **options)
    return path


@pytest.mark.parametrize("case", reference_cases("image", "images", "file"))
def test_decodes_like_the_reference(case, tmp_path):
    samples = filtered(data_file("image", case["file"]), tmp_path)
    assert samples.shape == (case["height"], case["width"], case["channels"])
    assert sha256(samples) == case["decoded_sha256"]


@pytest.mark.parametrize("case", reference_cases("image", "images", "file"))
def test_filters_like_the_reference(case, backend, tmp_path):
    for key, op in OPS.items():
        samples = filtered(data_file("image", case["file"]), tmp_path, op, backend=backend)
        assert sha256(samples) == case["expected"][key]["sha256"], op


@pytest.mark.parametrize(
    ("name", "channels", "dtype"),
    [("a.png", 4, np.uint8), ("a.png", 1, np.uint16), ("a.tif", 1, np.float32)],
)
def test_a_chain_equals_numpy(name, channels, dtype, backend, tmp_path):
    expected = noise((131, 77, channels), dtype)
    path = save(expected, tmp_path / name)
    for op in OPS.values():
        expected = with_numpy(expected, op)
    assert np.array_equal(filtered(path, tmp_path, *OPS.values(), backend=backend), expected)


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
        ("P", "RGB", "tiff_lzw"),
        ("RGB", "RGB", "packbits"),
        ("YCbCr", "RGB", "jpeg"),
        ("I", "F", "raw"),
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


@pytest.mark.parametrize(("op", "cause"), [("median:4", "even window"), ("blur", "no filter")])
def test_a_wrong_filter_is_bad_usage(op, cause, tmp_path):
    path = save(noise((4, 4, 1)), tmp_path / "a.png")
    assert cause in run_cli("filter", path, "--op", op, status=2).stderr


def test_a_save_that_would_lose_depth_leaves_the_old_file(tmp_path):
    path = save(noise((4, 4, 1), np.uint16), tmp_path / "a.png")
    old = tmp_path / "b.jpg"
    old.write_text("kept")
    assert "lose depth" in run_cli("filter", path, "-o", old, status=1).stderr
    assert old.read_text() == "kept"
