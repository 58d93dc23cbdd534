"""Every plane and frame is filtered and written, with its axes."""

import struct
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from image.pictures import DESCRIPTION, filtered, gdal_read, noise, read_pages, save_tiff
from PIL import Image
from scipy import ndimage
from support import data_file, program, run_cli

IMAGEJ = "ImageJ=1.54f\nimages=12\nchannels=2\nslices=3\nframes=2\nunit=um\nspacing=0.5\n"
OME = (
    '<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" '
    'UUID="urn:uuid:1"><Image ID="Image:0"><Pixels DimensionOrder="XYZTC" Type="uint16" SizeX="9" '
    'SizeY="7" SizeZ="3" SizeT="2" SizeC="2" PhysicalSizeX="0.108" PhysicalSizeXUnit="µm">'
    '<TiffData PlaneCount="12"><UUID FileName="a.tif">urn:uuid:1</UUID></TiffData>'
    "</Pixels></Image></OME>"
)
PLANES = noise((12, 7, 9, 1), np.uint16)


def median(planes):
    return ndimage.median_filter(planes, (1, 3, 3, 1), mode="nearest")


def save_stack(path, planes, description=None):
    pages = [(plane, {DESCRIPTION: None if i else description}) for i, plane in enumerate(planes)]
    return save_tiff(path, *pages)


@pytest.mark.parametrize(
    ("description", "axes", "shape"),
    [
        (IMAGEJ, "TZCYX", [2, 3, 2, 7, 9]),
        (OME, "CTZYX", [2, 2, 3, 7, 9]),
        ('{"shape": [3, 4, 7, 9], "axes": "TZYX"}', "TZYX", [3, 4, 7, 9]),
        (None, "IYX", [12, 7, 9]),
    ],
    ids=["imagej", "ome", "tifffile", "plain"],
)
def test_every_plane_comes_through_with_its_axes(description, axes, shape, backend, tmp_path):
    path, out = save_stack(tmp_path / "a.tif", PLANES, description), tmp_path / "b.tif"
    report = run_cli("filter", path, "--op=median:3", "--backend", backend, "-o", out).json
    assert [report[key] for key in ("planes", "axes", "shape", "warnings")] == [12, axes, shape, []]
    assert report["timing"]["backend"] == backend
    assert np.array_equal(read_pages(out), median(PLANES))
    assert description == OME or Image.open(out).tag_v2.get(DESCRIPTION) == description
    assert np.array_equal(filtered(out, tmp_path), median(PLANES).reshape(*shape, 1))


@pytest.mark.parametrize("order", "<>")
def test_planes_can_follow_one_directory(order, tmp_path):
    labels = {50838: np.uint32([12, 2]), 50839: b"IJIJlabl\0\0\0\1\0A"}
    path = save_tiff(tmp_path / "a.tif", (PLANES, {DESCRIPTION: IMAGEJ} | labels), order=order)
    run_cli("filter", path, "--op=median:3", "-o", tmp_path / "b.tif")
    assert np.array_equal(read_pages(tmp_path / "b.tif"), median(PLANES))
    assert Image.open(tmp_path / "b.tif").tag_v2[50839] == labels[50839]
    assert (tmp_path / "b.tif").read_bytes()[:2] == path.read_bytes()[:2]


def test_a_difference_drops_the_channels_display_ranges(tmp_path):
    header = b"IJIJ" + b"rang\0\0\0\1" + b"labl\0\0\0\1"
    blocks = {50838: np.uint32([20, 16, 2]), 50839: header + struct.pack(">2d", 5, 9) + b"\0A"}
    path = save_tiff(tmp_path / "a.tif", (PLANES, {DESCRIPTION: IMAGEJ} | blocks), order=">")
    run_cli("filter", path, "--op=sobel", "-o", tmp_path / "b.tif")
    tags = Image.open(tmp_path / "b.tif").tag_v2
    assert (tags[50838], tags[50839]) == ((12, 2), b"IJIJlabl\0\0\0\1\0A")


def test_ome_xml_tells_of_the_copy_and_not_of_its_source(tmp_path):
    path = save_stack(tmp_path / "a.tif", PLANES, OME)
    run_cli("filter", path, "--sample=f32", "-o", tmp_path / "b.ome.tif")
    text = Image.open(tmp_path / "b.ome.tif").tag_v2[DESCRIPTION].encode("latin-1")
    pixels = ElementTree.fromstring(text).find(".//{*}Pixels").attrib
    assert pixels == ElementTree.fromstring(OME).find(".//{*}Pixels").attrib | {"Type": "float"}
    assert b"a.tif" not in text


def test_one_file_of_an_ome_set_does_not_lead_to_the_unfiltered_ones(tmp_path):
    other = '<TiffData FirstC="1"><UUID FileName="c.tif">urn:uuid:2</UUID></TiffData></Pixels>'
    path = save_stack(tmp_path / "a.tif", PLANES[:6], OME.replace("</Pixels>", other))
    assert "OME set" in run_cli("filter", path, "-o", tmp_path / "b.tif").stderr
    text = Image.open(tmp_path / "b.tif").tag_v2[DESCRIPTION]
    assert "0.108" in text
    assert not text.startswith("<")


@pytest.mark.parametrize("description", [IMAGEJ, OME, None], ids=["imagej", "ome", "cut"])
def test_missing_planes_are_asked_about(description, tmp_path):
    path = save_stack(tmp_path / "a.tif", PLANES[: 5 if description else 6], description)
    if description is None:
        path.write_bytes(path.read_bytes()[:-50])
    message = run_cli("filter", path, status=1).stderr
    assert ("12 planes, but the file holds 5" if description else "after page 5") in message
    run_cli("filter", path, "--pages-only", "-o", tmp_path / "b.tif")
    assert np.array_equal(filtered(tmp_path / "b.tif", tmp_path), PLANES[:5])


def test_overviews_are_not_planes_and_unequal_pages_are(tmp_path):
    large, small = noise((8, 8, 1)), noise((4, 4, 1), np.uint16)
    path = save_tiff(tmp_path / "a.tif", (large, {}), (large[::2, ::2], {254: [1]}), (small, {}))
    assert run_cli("filter", path, "-o", tmp_path / "b.tif").json["planes"] == 2
    with Image.open(tmp_path / "b.tif") as saved:
        saved.seek(1)
        assert np.array_equal(saved, small[..., 0])
    assert "differ" in run_cli("filter", path, "-o", tmp_path / "b.raw", status=1).stderr


@pytest.mark.parametrize("extension", ["png", "jpg"])
def test_a_format_of_one_picture_refuses_a_stack(extension, tmp_path):
    path, out = save_stack(tmp_path / "a.tif", noise((2, 4, 4, 1))), tmp_path / f"b.{extension}"
    assert "stack of 2 planes" in run_cli("filter", path, "-o", out, status=1).stderr
    assert not out.exists()


def test_one_stretch_serves_all_planes(tmp_path):
    planes = np.uint16([0, 100, 100, 510]).reshape(2, 1, 2, 1)
    options = ["--reduce-depth", "--black=0"]
    result = filtered(save_stack(tmp_path / "a.tif", planes), tmp_path, options=options)
    assert result.ravel().tolist() == [0, 50, 50, 255]


@pytest.mark.parametrize("disposal", [0, 1, 2])
@pytest.mark.parametrize("has_still", [False, True])
def test_an_animation_stays_one(disposal, has_still, tmp_path):
    frames = np.repeat(noise((1, 9, 11, 4)) | np.uint8([0, 0, 0, 255]), 4, axis=0)
    for i in range(1, 4):
        frames[i, i : i + 4, 2:7, :3] = 60 * i
    first, *others = map(Image.fromarray, frames)
    path, out = tmp_path / "a.png", tmp_path / "b.png"
    options = {"disposal": [0, 0, disposal, 0], "blend": 1, "default_image": has_still, "loop": 3}
    first.save(path, save_all=True, append_images=others, duration=[10, 20, 30, 40], **options)
    assert np.array_equal(filtered(path, tmp_path), read_pages(path))

    run_cli("filter", path, "--op=median:3", "-o", out)
    assert np.array_equal(read_pages(out), filtered(path, tmp_path, "median:3"))
    with Image.open(path) as before, Image.open(out) as after:
        before.seek(2)
        after.seek(2)
        assert (after.info["duration"], after.info["loop"]) == (before.info["duration"], 3)


def test_both_views_of_a_stereo_jpeg_are_read(tmp_path):
    left, right = map(Image.fromarray, noise((2, 16, 16, 3)))
    left.save(tmp_path / "a.mpo", save_all=True, append_images=[right])
    assert np.array_equal(filtered(tmp_path / "a.mpo", tmp_path), read_pages(tmp_path / "a.mpo"))


def test_a_long_stack_takes_the_memory_of_a_short_one(tmp_path):
    def peak_kb(n_planes):
        description = f"ImageJ=1.54f\nimages={n_planes}\nframes={n_planes}\n"
        path = save_tiff(tmp_path / "a.tif", (noise((256, 256, 1)), {DESCRIPTION: description}))
        with path.open("r+b") as file:
            file.truncate((n_planes + 1) << 16)
        script = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        command = [program("quadrant-cli"), "filter", path, "--op=median:3", "--backend=openmp"]
        done = subprocess.run(
            [sys.executable, "-c", script, *command, "-o", tmp_path / "b.tif"],
            capture_output=True,
            check=True,
        )
        assert Image.open(tmp_path / "b.tif").n_frames == n_planes
        return int(done.stdout.split()[-1])

    if b"libasan" in Path(program("quadrant-cli")).read_bytes():
        pytest.skip("AddressSanitizer holds on to freed memory")
    assert peak_kb(1000) < peak_kb(10) + 16_000


@pytest.mark.parametrize(
    ("name", "axes"),
    [("beads_zstack.tif", "ZYX"), ("nuclei_time.ome.tif", "TYX"), ("landcover_palette.tif", "YX")],
)
def test_real_stacks_come_through_whole(name, axes, tmp_path):
    path = data_file("image", "stacks", name)
    report = run_cli("filter", path, "--op=median:3", "-o", tmp_path / "b.tif").json
    assert (report["axes"], report["warnings"]) == (axes, [])
    assert np.array_equal(read_pages(tmp_path / "b.tif"), median(read_pages(path)))


def test_real_bands_come_through_whole(tmp_path):
    (path := tmp_path / "a.tif").symlink_to(data_file("image", "stacks", "landsat_6band.tif"))
    run_cli("filter", path, "--op=median:3", "-o", tmp_path / "b.tif")
    assert np.array_equal(
        gdal_read(tmp_path / "b.tif", "u1"), median(gdal_read(path, "u1")[None])[0]
    )
