"""Files that are read and written in bands, on many threads and while they are filtered."""

import io
import json
import os
import resource
import struct
import subprocess
import zlib

import numpy as np
import pytest
from image.pictures import filtered, noise, read_pages, save
from image.test_damage import blank, chunk, scene, translate
from PIL import Image
from support import program, run_cli

THREADS = (1, 2, 3, 16)
COLOR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}


def convert(source, out, *options, threads=3, status=0):
    return run_cli("filter", source, "-o", out, "--threads", threads, *options, status=status)


def read_raw(source, samples, threads=3):
    """The file's samples, in the shape and type of `samples`."""
    convert(source, out := source.with_name("out.raw"), threads=threads)
    return np.fromfile(out, samples.dtype).reshape(samples.shape)


def filter_rows(samples, filters):
    """As a PNG stores them. The rows take the `filters` in turn."""
    stored = samples.astype(samples.dtype.newbyteorder(">")).view(np.uint8).astype(np.int16)
    padded = np.pad(stored, ((1, 0), (1, 0), (0, 0)))
    left, above, corner = padded[1:, :-1], padded[:-1, 1:], padded[:-1, :-1]
    three = np.stack([left, above, corner])
    paeth = np.choose(np.abs(left + above - corner - three).argmin(0), three)
    numbers = np.resize(filters, len(stored))
    guess = np.choose(numbers[:, None, None], [0, left, above, (left + above) // 2, paeth])
    return np.column_stack([numbers, (stored - guess).reshape(len(stored), -1)]).astype(np.uint8)


def write_png(path, samples, stream, chunk_bytes=8192, ending=b""):
    height, width, channels = samples.shape
    head = struct.pack(">IIBBxxx", width, height, 8 * samples.itemsize, COLOR_TYPES[channels])
    parts = [stream[at : at + chunk_bytes] for at in range(0, len(stream), chunk_bytes)]
    data = b"".join(chunk(b"IDAT", part) for part in parts)
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + data + ending + chunk(b"IEND", b"")
    )
    return path


@pytest.fixture(scope="module")
def picture():
    """Enough for a pipeline on three threads, and no whole number of any encoder's bands."""
    return scene(1503, 701)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", COLOR_TYPES)
def test_every_png_filter_is_undone(channels, dtype, tmp_path):
    for shape, first in [((1, 1), 4), ((7, 1), 3), ((61, 67), 2)]:
        samples = noise((*shape, channels), dtype)
        samples[30:] %= 4  # Paeth's ties
        rows = filter_rows(samples, np.roll(range(5), -first))
        path = write_png(tmp_path / "a.png", samples, zlib.compress(rows.tobytes()), 7)
        assert np.array_equal(read_raw(path, samples), samples)


@pytest.mark.parametrize(("level", "chunk_bytes"), [(0, 1 << 30), (1, 8192)])
def test_a_png_is_read_across_bands(picture, level, chunk_bytes, tmp_path):
    picture = np.tile(picture, (1, 2, 1))
    stream = zlib.compress(filter_rows(picture, [4, 2, 3]).tobytes(), level)
    comment = chunk(b"tEXt", b"Title\0Last of all")
    path = write_png(tmp_path / "a.png", picture, stream, chunk_bytes, comment)
    for threads in THREADS:
        assert np.array_equal(read_raw(path, picture, threads), picture)
    convert(path, tmp_path / "b.jpg")
    assert b"Last of all" in (tmp_path / "b.jpg").read_bytes()[:1000]


def test_surplus_rows_in_a_png_are_passed_over(picture, tmp_path):
    rows = filter_rows(picture, [4]).tobytes()
    path = write_png(tmp_path / "a.png", picture, zlib.compress(rows + bytes(5000), 1))
    convert(path, tmp_path / "b.tif")
    assert np.array_equal(read_pages(tmp_path / "b.tif")[0], picture)


@pytest.mark.parametrize(
    ("source", "out", "ops"),
    [
        ("a.jpg", "b.jpg", ["median:7"]),
        ("a.png", "b.png", ["median:3", "sharpen", "gaussian:0.7"]),
        ("a.png", "b.tif", ["gaussian:6"]),
        ("a.jpg", "b.png", []),
    ],
)
def test_the_pipeline_writes_what_whole_planes_do(picture, source, out, ops, tmp_path):
    source = save(picture, tmp_path / source, compress_level=1)
    out, options = tmp_path / out, [f"--op={op}" for op in ops]
    whole = convert(source, out, *options, "--repeat=1").json
    expected = out.read_bytes()
    for threads in THREADS:
        out.unlink()
        report = convert(source, out, *options, threads=threads).json
        assert out.read_bytes() == expected
        assert report | {"timing": None} == whole | {"timing": None}
        assert report["timing"].keys() == whole["timing"].keys()


@pytest.mark.parametrize("ops", [["gaussian:9"], ["sharpen", "median:3"], ["median:7"]])
def test_rows_so_wide_that_a_band_is_lower_than_its_halo(ops, tmp_path):
    source = save(np.tile(scene(41, 701), (1, 30, 1)), tmp_path / "a.jpg")
    options = [f"--op={op}" for op in ops]
    convert(source, tmp_path / "whole.tif", *options, "--repeat=1")
    convert(source, tmp_path / "b.tif", *options, threads=2)
    assert (tmp_path / "b.tif").read_bytes() == (tmp_path / "whole.tif").read_bytes()


def test_a_smooth_picture_is_as_small_as_zlib_makes_it(tmp_path):
    coarse = Image.fromarray(noise((13, 41, 1))[..., 0].astype(np.float32))
    samples = np.clip(coarse.resize((2001, 600), Image.Resampling.BICUBIC), 0, 255)
    samples = samples.astype(np.uint8)[..., None]
    convert(save(samples, tmp_path / "a.tif"), tmp_path / "b.png")
    plain = zlib.compress(filter_rows(samples, [2]).tobytes(), 2)
    assert (tmp_path / "b.png").stat().st_size < 1.02 * len(plain)


@pytest.mark.parametrize("subsampling", [0, 2])
def test_several_decoders_share_a_large_jpeg(picture, subsampling, tmp_path):
    path = save(np.tile(picture, (2, 3, 1)), tmp_path / "a.jpg", subsampling=subsampling)
    expected = np.asarray(Image.open(path))
    assert np.array_equal(read_raw(path, expected, 16), expected)
    convert(path, tmp_path / "b.tif", threads=16)
    assert np.array_equal(read_pages(tmp_path / "b.tif")[0], expected)

    blank(path, path.stat().st_size // 2)
    refusals = {convert(path, tmp_path / "b.jpg", threads=n, status=1).stderr for n in (1, 16)}
    assert len(refusals) == 1


@pytest.mark.parametrize(
    ("height", "width", "channels", "subsampling"),
    [(1203, 701, 3, 0), (1203, 701, 3, 1), (993, 701, 3, 2), (1, 900, 3, 2), (81, 65500, 1, 2)],
)
def test_a_jpeg_in_bands_has_the_pixels_of_one_piece(
    height, width, channels, subsampling, tmp_path
):
    samples = np.resize(scene(100, 701, channels), (height, width, channels))
    source = save(samples, tmp_path / "a.jpg", subsampling=subsampling)
    convert(source, tmp_path / "b.jpg")
    piece = io.BytesIO()
    Image.fromarray(np.asarray(Image.open(source))).save(
        piece, "JPEG", quality=95, subsampling=subsampling
    )
    assert np.array_equal(Image.open(tmp_path / "b.jpg"), Image.open(piece))
    assert (tmp_path / "b.jpg").stat().st_size < 1.01 * len(piece.getvalue())


def test_a_picture_too_tall_for_a_jpeg_is_refused(tmp_path):
    source = save(np.zeros((65501, 40, 1), np.uint8), tmp_path / "a.png")
    assert "65500 pixels" in convert(source, tmp_path / "b.jpg", status=1).stderr


@pytest.mark.parametrize(
    "options",
    [
        "COMPRESS=DEFLATE PREDICTOR=2 BLOCKYSIZE=1",
        "COMPRESS=DEFLATE PREDICTOR=2 BLOCKYSIZE=301 ENDIANNESS=BIG",
        "COMPRESS=LZW INTERLEAVE=BAND TILED=YES BLOCKXSIZE=48 BLOCKYSIZE=32",
        "COMPRESS=ZSTD PREDICTOR=2 INTERLEAVE=BAND",
        "COMPRESS=PACKBITS NBITS=11",
        "COMPRESS=NONE ENDIANNESS=BIG",
    ],
)
def test_a_tiff_is_read_and_written_on_any_threads(options, tmp_path):
    samples = scene(301, 517).astype(np.uint16)
    creation = "".join(f" -co {option}" for option in options.split())
    path = translate(samples.astype(np.uint8), tmp_path, f"-ot UInt16{creation}")
    copies = set()
    for threads in THREADS:
        convert(path, tmp_path / "c.tif", threads=threads)
        copies.add((tmp_path / "c.tif").read_bytes())
    assert len(copies) == 1
    plain = ["-ot", "Byte", "-co", "PHOTOMETRIC=RGB", tmp_path / "c.tif", tmp_path / "d.tif"]
    subprocess.run(["gdal_translate", "-q", *plain], check=True)
    assert np.array_equal(read_pages(tmp_path / "d.tif")[0], samples)


def test_every_thread_reads_a_tiff_of_jpegs_as_rgb(tmp_path):
    path = translate(scene(), tmp_path, "-co COMPRESS=JPEG -co PHOTOMETRIC=YCBCR")
    expected = np.asarray(Image.open(path).convert("RGB"))
    assert np.array_equal(read_raw(path, expected, 16), expected)


def test_the_first_damaged_block_is_the_one_named(picture, tmp_path):
    path = save(picture, tmp_path / "a.tif", compression="tiff_adobe_deflate")
    for offset in Image.open(path).tag_v2[273][11:]:
        blank(path, offset + 100, 50)
    for threads in THREADS:
        assert "block 12 is" in convert(path, tmp_path / "b.tif", threads=threads, status=1).stderr


def save_stack(planes, path, **options):
    first, *others = (Image.fromarray(plane[..., 0]) for plane in planes)
    first.save(
        path, save_all=True, append_images=others, compression="tiff_adobe_deflate", **options
    )
    return path


def test_small_planes_are_read_and_written_many_at_once(tmp_path):
    planes = noise((300, 20, 30, 1))
    path = save_stack(planes, tmp_path / "a.tif")
    expected, copies = filtered(path, tmp_path, "median:3", backend="scalar"), set()
    for threads in THREADS:
        convert(path, tmp_path / "b.tif", "--op=median:3", threads=threads)
        copies.add((tmp_path / "b.tif").read_bytes())
    assert len(copies) == 1
    assert np.array_equal(read_pages(tmp_path / "b.tif"), expected)

    with Image.open(path) as stack:
        offsets = [stack.seek(index) or stack.tag_v2[273][0] for index in (269, 271)]
    for offset in offsets:
        blank(path, offset + 100, 50)
    for threads in THREADS:
        refusal = convert(path, tmp_path / "b.tif", threads=threads, status=1).stderr
        assert "Plane 270 of 300" in refusal
    assert {(tmp_path / "b.tif").read_bytes()} == copies


def test_large_planes_of_one_strip_are_read_side_by_side(picture, tmp_path):
    planes = np.stack([np.tile(picture[..., [band]] // 64, (1, 2, 1)) for band in range(3)])
    path = save_stack(planes, tmp_path / "a.tif", strip_size=1 << 30)
    for threads in (2, 16):
        assert np.array_equal(read_raw(path, planes, threads), planes)


@pytest.mark.parametrize("damage", ["chunk", "filter", "checksum", "cut", "jpeg"])
def test_late_damage_stops_the_pipeline_as_it_does_a_whole_plane(picture, damage, tmp_path):
    rows = filter_rows(picture, [1])
    rows[900, 0] = 5 if damage == "filter" else 1
    stream = zlib.compress(rows.tobytes(), 0)
    stream = {"checksum": stream[:-4] + bytes(4), "cut": stream[:-9999]}.get(damage, stream)
    path = write_png(tmp_path / "a.png", picture, stream)
    if damage == "jpeg":
        path = save(picture, tmp_path / "a.jpg")
    if damage in ("chunk", "jpeg"):
        blank(path, path.stat().st_size * 3 // 4)

    (out := tmp_path / "old.tif").write_text("old")
    expected = convert(path, out, "--backend=scalar", status=1).stderr
    assert f"{path.name}: The" in expected
    for threads in THREADS:
        assert convert(path, out, "--op=median:3", threads=threads, status=1).stderr == expected
    assert out.read_text() == "old"
    assert convert(path, tmp_path / "no" / "b.png", status=1).stderr == expected


@pytest.mark.parametrize("name", ["b.jpg", "b.png", "b.tif"])
def test_damage_in_the_first_band_stops_every_encoder(picture, name, tmp_path):
    rows = filter_rows(picture, [0])
    rows[3, 0] = 5
    comment = chunk(b"tEXt", b"Title\0" + b"long" * 9000)
    path = write_png(tmp_path / "a.png", picture, zlib.compress(rows.tobytes(), 0), ending=comment)
    assert "bad adaptive filter" in convert(path, tmp_path / name, status=1).stderr
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("name", ["b.jpg", "b.png", "b.tif"])
def test_a_write_that_fails_halfway_leaves_the_old_file(picture, name, tmp_path):
    source = save(picture, tmp_path / "a.jpg")
    (out := tmp_path / name).write_text("old")
    done = subprocess.run(
        [program("quadrant-cli"), "filter", source, "-o", out, "--threads=3"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        check=False,
    )
    assert done.returncode == 1
    assert name.encode() in done.stderr
    assert out.read_text() == "old"


@pytest.mark.parametrize("kind", ["pipeline", "plane", "stack"])
def test_on_one_thread_the_parts_of_the_wait_fit_in_the_whole(picture, kind, tmp_path):
    path = save(picture, tmp_path / ("a.jpg" if kind == "pipeline" else "a.tif"))
    if kind == "stack":
        path = save_stack(noise((9, 200, 300, 1)), path)
    timing = convert(path, tmp_path / "b.tif", "--op=median:5", threads=1).json["timing"]
    parts = [timing[f"{part}_ms"] for part in ("read", "total", "write")]
    assert min(parts) > 0
    assert sum(parts) <= timing["wall_ms"]


def test_filtering_time_is_shared_among_the_threads_that_really_ran(picture, tmp_path):
    """OpenMP grants one of three here, and this blur is twenty times the work of encoding."""
    source = save(picture, tmp_path / "a.jpg")
    options = ["--op=gaussian:25", "--threads=3", "--json", "-o", tmp_path / "b.jpg"]
    done = subprocess.run(
        [program("quadrant-cli"), "filter", source, *options],
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        capture_output=True,
        check=True,
    )
    timing = json.loads(done.stdout)["timing"]
    assert timing["total_ms"] > timing["write_ms"]
