"""Projections, true shapes, arrows, the scale bar, the colour scale and the frame of a figure."""

import shutil
import subprocess

import numpy as np
import pytest
from flow.currents import currents, probe, stacked, streak_degrees, texture, write_netcdf
from PIL import Image
from scipy import ndimage
from support import run_cli

KM_PER_DEGREE = 111.2
LEFT, TOP = 62, 46  # of the map in a figure


def island(tmp_path, lon, lat, flow=(1, 2)):
    """A sea round a place, where an island is a circle of one degree of arc."""
    east = np.linspace(-4, 4, 81) / np.cos(np.radians(lat))

    def field(x, y):
        a, b = np.radians(lat), np.radians(y)
        cosine = np.sin(a) * np.sin(b) + np.cos(a) * np.cos(b) * np.cos(np.radians(x - lon))
        return np.where(cosine > np.cos(np.radians(1)), np.nan, flow[0]), flow[1]

    variables = currents(field, lon + east, lat + np.linspace(-4, 4, 81))
    return write_netcdf(tmp_path / "a.nc", variables)


def figure(path, tmp_path, *options):
    run_cli("flow", path, "--steps=2", *options, "-o", tmp_path / "figure.png")
    return np.asarray(Image.open(tmp_path / "figure.png").convert("RGB"), int)


def find_island(is_dry):
    """The rows and columns of the dry patch in the middle."""
    patches, _ = ndimage.label(is_dry)
    middle = patches[is_dry.shape[0] // 2, is_dry.shape[1] // 2]
    assert middle > 0
    return np.nonzero(patches == middle)


@pytest.mark.parametrize(
    ("options", "turn"),
    [
        (["--projection=mercator", "--extent=39.8,69.93,40.2,70.067"], 0),
        (["--projection=stereographic", "--centre=40,70", "--zoom=400", "--meridian=10"], 30),
        (["--view=polar", "--centre=40,-70", "--zoom=400", "--meridian=-60"], -100),
    ],
    ids=["Mercator", "north", "south"],
)
def test_conformal_maps_keep_angles(options, turn, backend, tmp_path):
    variables = currents(lambda *_: (1, 2), np.arange(0, 360, 10), np.arange(-90, 91, 10))
    path = write_netcdf(tmp_path / "a.nc", variables)
    grey = texture(path, tmp_path, *options, "--size=192x192", "--backend", backend)
    expected = np.degrees(np.arctan2(2, 1)) + turn
    assert abs((streak_degrees(grey) - expected + 90) % 180 - 90) < 1


@pytest.mark.skipif(shutil.which("gdaltransform") is None, reason="no gdaltransform")
@pytest.mark.parametrize(
    ("lon", "lat", "options"),
    [
        (181, 55, ["--projection=mercator"]),
        (25, 75, ["--projection=polar"]),
        (179, -65, ["--projection=polar-stereographic", "--meridian=100"]),
    ],
)
def test_proj_finds_an_island_where_it_is(lon, lat, options, tmp_path):
    out = tmp_path / "a.tif"
    path = island(tmp_path, lon, lat)
    run_cli("flow", path, *options, "--size=300x200", "--steps=2", "--texture-only", "-o", out)
    rows, columns = find_island(np.asarray(Image.open(out)) == 0)
    pixels = "".join(f"{x + 0.5} {y + 0.5}\n" for x, y in zip(columns, rows, strict=True))
    command = ["gdaltransform", "-t_srs", "EPSG:4326", "-output_xy", out]
    places = subprocess.run(command, input=pixels, capture_output=True, text=True, check=True)
    x, y = np.radians(np.array(places.stdout.split(), float).reshape(-1, 2).T)
    a = np.radians(lat)
    cosine = np.sin(a) * np.sin(y) + np.cos(a) * np.cos(y) * np.cos(x - np.radians(lon))
    assert np.degrees(np.arccos(cosine.min())) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("projection", ["map", "mercator", "polar", "globe"])
@pytest.mark.parametrize(("width", "height"), [(250, 700), (700, 200)])
def test_an_island_is_round_at_any_size(projection, width, height, tmp_path):
    options = (f"--projection={projection}", f"--size={width}x{height}", "--colour-map=ember")
    pixels = figure(island(tmp_path, -30, 60), tmp_path, *options, "--no-arrows", "--max-speed=200")
    rows, columns = find_island(pixels[TOP:, LEFT:][:height, :width].min(axis=2) > 170)
    assert rows.std() == pytest.approx(columns.std(), rel=0.03)
    assert 0.8 < 16 * rows.std() / min(width, height) <= 1.01


@pytest.mark.parametrize("projection", ["map", "mercator", "polar", "globe"])
def test_the_scale_bar_measures_the_island(projection, tmp_path):
    options = (f"--projection={projection}", "--size=500x500", "--colour-map=ember")
    path = island(tmp_path, -30, 60)
    pixels = figure(path, tmp_path, *options, "--no-arrows", "--max-speed=200")
    rows, _ = find_island(pixels[TOP:, LEFT:][:500, :500].min(axis=2) > 170)
    km_per_pixel = KM_PER_DEGREE / np.sqrt(len(rows) / np.pi)
    edge = pixels[TOP + 500 + 34, : LEFT + 500].max(axis=1) < 150
    assert np.argmin(edge[::-1]) * km_per_pixel == pytest.approx(200, rel=0.03)
    assert figure(path, tmp_path, *options, "--no-scale-bar")[TOP + 534, LEFT + 499].min() == 255


@pytest.mark.parametrize(
    ("flow", "options", "degrees"),
    [((1, 0), [], 0), ((-1, -1), ["--view=mercator"], -135), ((0, 1), ["--meridian=-120"], 180)],
)
def test_arrows_point_downstream_and_keep_off_land(flow, options, degrees, tmp_path):
    path = island(tmp_path, -30, 60, flow)
    options = (*options, "--size=400x400", "--colour-map=ember", "--max-speed=200")
    plain = figure(path, tmp_path, *options, "--no-arrows")[TOP:, LEFT:][:400, :400].min(axis=2)
    marked = figure(path, tmp_path, *options)[TOP:, LEFT:][:400, :400].min(axis=2)
    land = ndimage.binary_erosion(plain > 170, iterations=2)
    assert land.any() and np.array_equal(marked[land], plain[land])

    arrows, count = ndimage.label(marked - plain > 40, np.ones((3, 3)))
    assert count > 50
    heavier = 0j
    for box in ndimage.find_objects(arrows):
        ink = (marked - plain)[box].clip(0)
        row, column = ndimage.center_of_mass(ink) - (np.array(ink.shape) - 1) / 2
        heavier += complex(column, -row)
    assert abs(np.angle(heavier * np.exp(-1j * np.radians(degrees)), deg=True)) < 15


@pytest.mark.parametrize("size", ["--size=360x400", "--frame-size=530x560"])
def test_a_map_ends_at_the_poles(size, tmp_path):
    variables = currents(lambda *_: (1, 0), np.arange(5, 360, 10), np.arange(-85, 90, 10))
    path = write_netcdf(tmp_path / "a.nc", variables)
    pixels = figure(path, tmp_path, size, "--coast=grid", "--no-arrows", "--max-speed=9")
    patches, _ = ndimage.label(pixels.min(axis=2) < 255)
    largest = np.bincount(patches.ravel())[1:].argmax()
    rows, _ = ndimage.find_objects(patches)[largest]
    sea = np.count_nonzero(pixels[(rows.start + rows.stop) // 2 + 9, :430].min(axis=1) < 100)
    assert rows.stop - rows.start == pytest.approx(sea / 2, abs=12)


def slow_corner(tmp_path):
    """A tenth as fast in the west, a tenth as fast at depth, and twice as fast on the next day."""

    def day(speed):
        levels = [
            currents(lambda lon, _, s=speed * share: (np.where(lon < 15, s / 10, s), 0))
            for share in (1, 0.1)
        ]
        return stacked(levels, "depth", depth=("depth", [0.0, 1000], {"units": "m"}))

    time = ("time", [0.0, 1], {"units": "days since 2020-01-01"})
    return write_netcdf(tmp_path / "a.nc", stacked([day(0.95), day(1.9)], time=time))


@pytest.mark.parametrize(
    ("options", "top"),
    [
        (["--extent=10,-2,14,2", "--level=1"], 2),
        (["--scale=view"], 1),
        (["--scale=view", "--extent=10,-2,14,2"], 0.1),
        (["--scale=view", "--centre=12,0", "--zoom=40", "--level=1"], 0.01),
        (["--scale=view", "--extent=10,-2,14,2", "--times=all"], 0.2),
        (["--scale=view", "--max-speed=3"], 3),
    ],
)
def test_the_scale_can_follow_the_view_and_the_depth(options, top, tmp_path):
    report, _ = probe(slow_corner(tmp_path), options=options)
    assert report["scale"] == pytest.approx([0, top])


def test_a_title_leaves_the_date_in_the_subtitle(tmp_path):
    report, _ = probe(slow_corner(tmp_path), options=["--title=<b>Cape</b>"])
    assert (report["title"], report["subtitle"][:10]) == ("<b>Cape</b>", "2020-01-01")


@pytest.mark.parametrize("size", [(1921, 1079), (333, 777), (200, 160)])
def test_a_frame_has_exactly_its_size(size, tmp_path):
    frame = "--frame-size={}x{}".format(*size)
    run_cli("flow", slow_corner(tmp_path), frame, "--steps=1", "--frames=1", "-o", tmp_path / "f")
    still = figure(tmp_path / "a.nc", tmp_path, frame, "--steps=1", "--time=1")
    assert still.shape[1::-1] == size
    assert np.array_equal(still, Image.open(tmp_path / "f" / "frame-00001.png").convert("RGB"))


@pytest.mark.skipif(shutil.which("ffprobe") is None, reason="no ffmpeg")
def test_a_video_has_exactly_its_frame_size(tmp_path):
    path, out = slow_corner(tmp_path), tmp_path / "a.mp4"
    run_cli("flow", path, "--frame-size=320x180", "--steps=2", "-o", out)
    command = ["ffprobe", "-show_entries", "stream=width,height", "-of", "csv=p=0", out]
    assert subprocess.run(command, capture_output=True, check=True).stdout.strip() == b"320,180"
    assert "even" in run_cli("flow", path, "--frame-size=321x180", "-o", out, status=2).stderr


def test_a_flat_grid_takes_its_extent_in_metres(tmp_path):
    x, y = np.arange(500e3, 510e3, 100), np.arange(6000e3, 6008e3, 100)
    variables = currents(lambda x, y: (np.where(x > 504.95e3, np.nan, 1), 0), x, y)
    variables["lon"] = ("lon", x, {"units": "m", "standard_name": "projection_x_coordinate"})
    variables["lat"] = ("lat", y, {"units": "m", "standard_name": "projection_y_coordinate"})
    path = write_netcdf(tmp_path / "a.nc", variables)
    grey = texture(path, tmp_path, "--extent=501950,6001000,505950,6003000", "--size=200x100")
    assert np.mean(grey > 0) == pytest.approx(0.75, abs=0.01)
    assert "flat map" in run_cli("flow", path, "--projection=polar", status=2).stderr
    assert "misses" in run_cli("flow", path, "--extent=1,50,2,51", status=2).stderr
