"""Fields whose picture is known without drawing it."""

import numpy as np
import pytest
from flow.currents import currents, probe, texture, write_netcdf
from PIL import Image
from support import run_cli


def streak_degrees(grey):
    """The direction in which a texture changes least, anticlockwise from east, modulo 180."""
    window = np.outer(np.hanning(grey.shape[0]), np.hanning(grey.shape[1]))
    power = np.abs(np.fft.fft2((grey - grey.mean()) * window)) ** 2
    waves = np.fft.fftfreq(grey.shape[1]) - 1j * np.fft.fftfreq(grey.shape[0])[:, None]
    return np.degrees(np.angle(-np.sum(power * waves**2 * (np.abs(waves) < 0.25)))) / 2 % 180


@pytest.mark.parametrize("passes", [1, 2])
@pytest.mark.parametrize(("lat", "degrees"), [(0, 30), (45, 45), (-60, 110), (80, 75), (-70, 0)])
def test_uniform_flow_streaks_at_its_angle(lat, degrees, passes, tmp_path):
    east, north = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    variables = currents(lambda *_: (east, north), lat=[lat - 2, lat, lat + 2])
    path = write_netcdf(tmp_path / "a.nc", variables)
    extent = f"--extent=14,{lat - 0.1},14.4,{lat + 0.1}"
    grey = texture(path, tmp_path, extent, "--size=256x256", "--passes", passes)
    expected = np.degrees(np.arctan2(north / 0.2, east / np.cos(np.radians(lat)) / 0.4))
    assert abs((streak_degrees(grey) - expected + 90) % 180 - 90) < 1


def test_a_vortex_gives_circles(backend, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda lon, lat: (-lat, lon - 15)))
    grey = texture(path, tmp_path, "--extent=13,-2,17,2", "--size=300x300", "--backend", backend)
    down, right = np.gradient(grey)
    y, x = np.mgrid[:300, :300] - 149.5
    outwards, around = (right * x + down * y, down * x - right * y) / np.hypot(x, y)
    assert np.mean(outwards**2) > 20 * np.mean(around**2)


def test_the_seam_of_a_global_grid_does_not_show(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda *_: (1, 0), np.arange(0, 360, 10)))
    grey = texture(path, tmp_path, "--extent=0,-4,360,4", "--size=400x300")
    assert np.corrcoef(grey[:, 0], grey[:, -1])[0, 1] > 0.98


def test_land_is_flat_and_leaves_no_blotches(tmp_path):
    variables = currents(lambda lon, lat: (np.where(lon > 15, np.nan, 1), 0))
    path = write_netcdf(tmp_path / "a.nc", variables)
    grey = texture(path, tmp_path, "--extent=10,-4,20,4", "--size=200x2000", "--passes=1")
    assert grey.shape == (2000, 200)
    assert not grey[:, 111:].any()
    assert grey[:, :109].all()
    assert grey[:, 108].mean() == pytest.approx(128, abs=5)
    assert grey[:, 108].std() == pytest.approx(grey[:, 50].std(), rel=0.15)


def test_longer_streaks_reach_further(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda *_: (1, 0)))

    def likeness(steps):
        grey = texture(path, tmp_path, "--size=400x200", "--steps", steps)
        return np.corrcoef(grey[:, :-20].ravel(), grey[:, 20:].ravel())[0, 1]

    assert likeness(5) < 0.1
    assert likeness(60) > 0.8


def test_faster_water_is_lighter(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda lon, lat: (0, (lon - 10) / 10)))
    run_cli("flow", path, "--size=600x400", "-o", tmp_path / "a.png")
    grey = np.asarray(Image.open(tmp_path / "a.png").convert("L"))
    strips = [grey[100:400, x : x + 100].mean() for x in range(100, 600, 100)]
    assert (np.diff(strips) > 15).all()


@pytest.mark.parametrize(("name", "start"), [("a.svg", b"<?xml"), ("a.pdf", b"%PDF")])
def test_vector_figures(name, start, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda *_: (1, 1)))
    run_cli("flow", path, "--size=200x100", "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_the_example_is_seeded_marked_and_alive(tmp_path):
    first, second = (run_cli("example", "flow", "-o", tmp_path / name).json for name in "ab")
    with open(first["files"][0], "rb") as one, open(second["files"][0], "rb") as other:
        data = one.read()
        assert data == other.read()
    assert b"Synthetic example" in data

    places = [(-30, lat) for lat in range(30, 41)]
    report, early = probe(first["files"], *places)
    _, late = probe(first["files"], *places, options=["--time=16"])
    assert len(report["times"]) == 48
    assert 1 < report["max_speed"] < 3
    assert np.abs(early - late).max() > 0.5


def test_the_texture_moves_with_a_panned_map(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda lon, lat: (-lat, lon - 15)))
    before = texture(path, tmp_path, "--extent=12,-2,16,2", "--size=256x256")
    after = texture(path, tmp_path, "--extent=12.5,-1.75,16.5,2.25", "--size=256x256")
    np.testing.assert_array_equal(before[50:180, 82:200], after[66:196, 50:168])
