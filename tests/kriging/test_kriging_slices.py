"""Levels, sections and the 3-D picture of a volume, against the block model's own table."""

import json

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from support import run_cli

MODEL = ["--model=sph", "--nugget=0", "--psill=4", "--range=60", "--nmax=12"]
VOLUME = ["--z=z", "--value=grade", "--extent=0,0,-40,130,70,0", "--size=13x7x8", *MODEL]
CENTRE = np.array([100, 20, -12])


@pytest.fixture(scope="module")
def holes(tmp_path_factory):
    """Leaning holes round one rich pod, in a shuffled table."""
    path = tmp_path_factory.mktemp("holes") / "holes.csv"
    random = np.random.default_rng(5)
    collars = np.mgrid[3:130:15, 3:70:15].reshape(2, -1).T + random.uniform(-2, 2, (45, 2))
    rows = np.array(
        [(i, x + 0.1 * d, y, -d) for i, (x, y) in enumerate(collars) for d in range(1, 40, 4)]
    )
    grades = 1 + 9 * np.exp(-np.sum((rows[:, 1:] - CENTRE) ** 2, axis=1) / 300)
    table = random.permutation(np.column_stack([rows, grades]))
    np.savetxt(path, table, "%.6g", ",", header="hole,x,y,z,grade", comments="")
    return path


def krige(holes, path, *options, command="krige"):
    run_cli(command, holes, *VOLUME, *options, "-o", path)
    return path


def read_blocks(path, column="prediction"):
    return np.genfromtxt(path, delimiter=",", names=True)[column].reshape(8, 7, 13)


def read_grid(path):
    return np.array(
        [line.split() for line in path.read_text().splitlines() if line[0] < "A"], float
    )


@pytest.fixture(scope="module")
def blocks(holes):
    return read_blocks(krige(holes, holes.with_name("blocks.csv")))


@pytest.mark.parametrize(
    ("option", "cells"),
    [
        ("--level=-12", np.s_[5]),
        ("--level=0", np.s_[7]),
        ("--level=-40", np.s_[0]),
        ("--section=0,22,130,22", np.s_[::-1, 4]),
        ("--section=500,22,-1e9,22", np.s_[::-1, 4, ::-1]),
        ("--section=95,0,95,70", np.s_[::-1, ::-1, 9]),
        ("--section=30,70,100,0", np.s_[::-1, range(7), range(3, 10)]),
    ],
)
def test_a_slice_has_the_blocks_that_it_cuts(holes, blocks, tmp_path, option, cells):
    np.testing.assert_array_equal(
        read_grid(krige(holes, tmp_path / "a.asc", option)), blocks[cells]
    )


def test_a_simulated_volume_is_cut_alike(holes, tmp_path):
    options = ["--realisations=3", "--section=0,22,130,22"]
    table = np.loadtxt(
        krige(holes, tmp_path / "a.csv", *options, command="simulate"), delimiter=",", skiprows=1
    )
    section = read_grid(krige(holes, tmp_path / "a.asc", *options, command="simulate"))
    np.testing.assert_allclose(section, table[:, 3:].mean(1).reshape(8, 7, 13)[::-1, 4], 1e-5)


def test_a_section_has_distances_and_heights_and_no_system(holes, tmp_path):
    options = ["--crs=EPSG:32632", "--section=30,22,130,22", "--contours=5"]
    lines = json.loads(krige(holes, tmp_path / "a.geojson", *options).read_text())
    points = np.concatenate([each["geometry"]["coordinates"] for each in lines["features"]])
    np.testing.assert_allclose((points.min(0) + points.max(0)) / 2, [70, -12], atol=4)

    krige(holes, tmp_path / "a.asc", *options)
    assert not (tmp_path / "a.prj").exists()
    krige(holes, tmp_path / "a.asc", options[0])
    assert (tmp_path / "a.prj").exists()


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--level=1", "heights run from -40 to 0"),
        ("--section=0,80,130,71", "misses the volume"),
        ("--section=1,1,1,1", "two different ends"),
        ("--camera=10", "BEARING,DIP"),
        ("--camera=10,-5", "dip from 0 to 90"),
        ("--camera=10,5,0", "zoom above 0"),
    ],
)
def test_a_cut_or_a_camera_that_cannot_be_is_refused(holes, tmp_path, option, message):
    result = run_cli("krige", holes, *VOLUME, option, "-o", tmp_path / "a.png", status=2)
    assert message in result.stderr


def read_pixels(path):
    return np.asarray(Image.open(path).convert("RGB")).astype(int)


def find_colours(pixels):
    """Those left of the colour bar."""
    return np.ptp(pixels[:, :-220], axis=2) > 30


def test_levels_share_one_colour_scale(holes, tmp_path):
    """The pod is near the top. On a scale of its own, the poor bottom level would be yellow too."""
    yellows = []
    for level in -12, -38:
        pixels = read_pixels(krige(holes, tmp_path / "a.png", f"--level={level}", "--no-samples"))
        yellows.append((find_colours(pixels) & (pixels[:, :-220, 0] > 200)).sum())
    assert yellows[0] > 1000
    assert yellows[1] == 0


@pytest.mark.parametrize(("bearing", "axis", "sign"), [(0, 2, 1), (180, 2, -1), (90, 1, 1)])
def test_the_solid_is_the_outline_of_the_blocks_above(holes, blocks, tmp_path, bearing, axis, sign):
    """From the side the level is edge-on, and what has colour is the blocks' silhouette."""
    options = [f"--camera={bearing},0", "--threshold=3", "--no-samples", "--exaggeration=2"]
    solid = find_colours(read_pixels(krige(holes, tmp_path / "a.png", *options)))
    solid = solid[ndimage.find_objects(solid.astype(int))[0]]
    expected = (blocks > 3).any(axis=3 - axis)[::-1, ::sign]
    expected = expected[ndimage.find_objects(expected.astype(int))[0]]

    rows, columns = (
        ((np.arange(n) + 0.5) * side / n).astype(int)
        for n, side in zip(expected.shape, solid.shape, strict=True)
    )
    np.testing.assert_array_equal(solid[np.ix_(rows, columns)], expected)
    assert solid.shape[0] / solid.shape[1] == pytest.approx(len(rows) / len(columns), rel=0.02)


def test_holes_are_strung_in_order_and_threads_change_nothing(holes, tmp_path):
    """Seen from the south, the five holes of each line hide each other or stand close together."""
    options = ["--camera=0,0", "--no-blocks", "--backend=openmp"]
    one, three = (
        read_pixels(krige(holes, tmp_path / "a.png", *options, f"--threads={n}")) for n in (1, 3)
    )
    np.testing.assert_array_equal(one, three)
    assert ndimage.label(ndimage.binary_dilation(find_colours(one), np.ones((1, 41))))[1] == 9


@pytest.mark.parametrize("layer", ["deviation", "exceedance", "devices", "quantile"])
def test_every_layer_can_be_cut_and_turned(holes, tmp_path, layer):
    options = [f"--show={layer}", "--section=0,0,130,70", "--in-3d", "--no-samples"]
    assert find_colours(read_pixels(krige(holes, tmp_path / "a.png", *options))).mean() > 0.15


def test_a_relief_rises_where_the_values_do(holes, tmp_path):
    options = ["--value=grade", "--where=z=-13..-13", "--size=65x35", "--no-fade", *MODEL]
    for name in "a.png", "a.svg", "a.pdf":
        run_cli("krige", holes, *options, "--camera=0,4", "-o", tmp_path / name)
    rows, columns = np.nonzero(find_colours(read_pixels(tmp_path / "a.png")))
    summit = (columns[rows.argmin()] - columns.min()) / np.ptp(columns)
    assert summit == pytest.approx(CENTRE[0] / 127, abs=0.08)
    assert "<image" in (tmp_path / "a.svg").read_text()
    assert b"/Image" in (tmp_path / "a.pdf").read_bytes()
