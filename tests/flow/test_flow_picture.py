"""Fields whose picture is known without drawing it."""

import numpy as np
import pytest
from flow.currents import currents, probe, streak_degrees, texture, write_netcdf
from PIL import Image
from support import run_cli


@pytest.mark.parametrize("option", ["--passes=1", "--passes=2", "--method=fast"])
@pytest.mark.parametrize(("lat", "degrees"), [(0, 30), (45, 45), (-60, 110), (80, 75), (-70, 0)])
def test_uniform_flow_streaks_at_its_angle(lat, degrees, option, tmp_path):
    east, north = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    variables = currents(lambda *_: (east, north), lat=[lat - 2, lat, lat + 2])
    path = write_netcdf(tmp_path / "a.nc", variables)
    extent = f"--extent=14,{lat - 0.1},14.4,{lat + 0.1}"
    grey = texture(path, tmp_path, extent, "--size=256x256", option)
    expected = np.degrees(np.arctan2(north / 0.2, east / np.cos(np.radians(lat)) / 0.4))
    assert abs((streak_degrees(grey) - expected + 90) % 180 - 90) < 1


def test_a_vortex_gives_circles(backend, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda lon, lat: (-lat, lon - 15)))
    grey = texture(path, tmp_path, "--extent=13,-2,17,2", "--size=300x300", "--backend", backend)
    down, right = np.gradient(grey)
    y, x = np.mgrid[:300, :300] - 149.5
    outwards, around = (right * x + down * y, down * x - right * y) / np.hypot(x, y)
    assert np.mean(outwards**2) > 20 * np.mean(around**2)


@pytest.mark.parametrize("method", ["exact", "fast"])
def test_the_seam_of_a_global_grid_does_not_show(method, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda *_: (1, 0), np.arange(0, 360, 10)))
    grey = texture(path, tmp_path, "--extent=0,-4,360,4", "--size=400x300", "--method", method)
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
    run_cli("flow", path, "--size=600x491", "-o", tmp_path / "a.png")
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


@pytest.mark.parametrize("passes", [1, 2])
def test_the_fast_method_looks_like_the_exact_one(passes, backend, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda lon, lat: (np.cos(lat), np.sin(lon))))
    options = ("--size=400x300", "--passes", passes, "--backend", backend)
    exact, fast = (texture(path, tmp_path, *options, "--method", m) for m in ("exact", "fast"))
    assert np.corrcoef(exact.ravel(), fast.ravel())[0, 1] > 0.9
    assert fast.std() == pytest.approx(exact.std(), rel=0.1)
    crispness = [np.hypot(*np.gradient(grey)).mean() for grey in (exact, fast)]
    assert crispness[1] == pytest.approx(crispness[0], rel=0.2)


def globe(field, tmp_path, *options):
    variables = currents(field, np.arange(0, 360, 2), np.arange(-90, 91, 2))
    return texture(write_netcdf(tmp_path / "a.nc", variables), tmp_path, "--view=globe", *options)


@pytest.mark.parametrize("centre", ["0,0", "180,70", "-77,-50"])
def test_the_globe_keeps_true_angles_at_its_centre(centre, backend, tmp_path):
    options = (f"--centre={centre}", "--zoom=200", "--size=256x256", "--backend", backend)
    grey = globe(lambda *_: (1, 2), tmp_path, *options)
    assert streak_degrees(grey) == pytest.approx(np.degrees(np.arctan2(2, 1)), abs=1)


def test_the_globe_puts_land_and_currents_in_perspective(tmp_path):
    """From above the pole, an eastward current goes round in circles."""

    def field(lon, lat):
        return np.where((abs(lon - 90) < 11) & (abs(lat - 60) < 5), np.nan, 1), 0

    grey = globe(field, tmp_path, "--centre=0,90", "--zoom=1", "--size=400x400")
    y, x = np.mgrid[:400, :400] - 199.5
    is_land = (grey == 0) & (np.hypot(x, y) < 198)
    assert (x[is_land].mean(), y[is_land].mean()) == pytest.approx((100, 0), abs=1)
    assert not grey[np.hypot(x, y) > 200].any()

    down, right = np.gradient(grey)
    outwards, around = (right * x + down * y, down * x - right * y) / np.hypot(x, y)
    water = (x < 50) & (np.hypot(x, y) < 195)
    assert np.mean(outwards[water] ** 2) > 20 * np.mean(around[water] ** 2)
