"""Curvilinear, projected and staggered grids, and components in files of their own."""

import numpy as np
import pytest
from flow.currents import currents, probe, streak_degrees, texture, write_netcdf
from support import run_cli

EAST, NORTH = 0.3, 0.4
SPEED = {"units": "m/s"}
ALONG_X = {**SPEED, "standard_name": "sea_water_x_velocity"}
ALONG_Y = {**SPEED, "standard_name": "sea_water_y_velocity"}
LON, LAT = {"units": "degrees_east"}, {"units": "degrees_north"}


def stereographic(x, y):
    """Longitude, latitude and the angle from east to x, for kilometres from the north pole."""
    lon = np.degrees(np.arctan2(x, -y))
    return lon + 58, 90 - 2 * np.degrees(np.arctan(np.hypot(x, y) / 12742)), np.radians(-lon)


def along_grid(angle):
    cosine, sine = np.cos(angle), np.sin(angle)
    return EAST * cosine + NORTH * sine, NORTH * cosine - EAST * sine


def polar(x=None, y=None):
    """A uniform current on a polar grid, with components along that grid."""
    x = np.arange(1000.0, 2000, 25) if x is None else x
    y = np.arange(-2000.0, -1200, 25) if y is None else y
    lon, lat, angle = stereographic(*np.meshgrid(x, y))
    u, v = along_grid(angle)
    return {
        "x": ("x", x, {"units": "km", "standard_name": "projection_x_coordinate"}),
        "y": ("y", y, {"units": "km", "standard_name": "projection_y_coordinate"}),
        "lon": ("y x", lon, LON),
        "lat": ("y x", lat, LAT),
        "u": ("y x", u, ALONG_X),
        "v": ("y x", v, ALONG_Y),
    }


def transposed(variables):
    return {
        name: (" ".join(dims.split()[::-1]), np.transpose(values), attributes)
        for name, (dims, values, attributes) in variables.items()
    }


def mapped(variables, **attributes):
    """With a grid mapping in place of longitudes and latitudes."""
    kept = {name: variables[name] for name in "xy"}
    for name in "uv":
        kept[name] = (*variables[name][:2], {**variables[name][2], "grid_mapping": "crs"})
    return {**kept, "crs": ("", np.int32(0), attributes)}


def with_placeholders():
    variables = polar()
    for name in ("lon", "lat"):
        variables[name][1][:6, :6] = -1
    return variables


def with_east_and_north():
    variables = polar()
    ones = np.ones_like(variables["u"][1])
    variables["u"] = ("y x", EAST * ones, {**SPEED, "long_name": "Eastward current"})
    variables["v"] = ("y x", NORTH * ones, SPEED)
    return variables


def with_angle_in_degrees():
    variables = polar()
    del variables["x"], variables["y"]
    variables["angle"] = ("y x", 58 - variables["lon"][1], {"units": "degrees"})
    return {name: (dims, data[:, ::-1], more) for name, (dims, data, more) in variables.items()}


POLAR = {
    "plain": polar(),
    "rows descending": polar(y=np.arange(-1225.0, -2001, -25)),
    "columns descending": polar(x=np.arange(1975.0, 999, -25)),
    "x first": transposed(polar()),
    "skipped blocks": with_placeholders(),
    "already turned": with_east_and_north(),
    "stored angle": with_angle_in_degrees(),
    "grid mapping": mapped(
        polar(),
        grid_mapping_name="polar_stereographic",
        straight_vertical_longitude_from_pole=58.0,
        latitude_of_projection_origin=90.0,
        earth_radius=6371e3,
    ),
}
INSIDE = [stereographic(x, y)[:2] for x, y in [(1510, -1612), (1975, -1225), (1980, -1700)]]


@pytest.mark.parametrize("variant", POLAR)
def test_a_polar_grid_is_turned_to_east_and_north(variant, tmp_path):
    outside = stereographic(2020, -1700)[:2]
    report, found = probe(write_netcdf(tmp_path / "a.nc", POLAR[variant]), *INSIDE, outside)
    np.testing.assert_allclose(found, [[EAST, NORTH]] * 3 + [[np.nan] * 2], atol=1e-4)
    assert report["warnings"] == []
    assert report["curvilinear"]


def test_a_polar_grid_streaks_at_the_true_angle(tmp_path):
    lon, lat = INSIDE[0]
    extent = f"--extent={lon - 1},{lat - 0.3},{lon + 1},{lat + 0.3}"
    grey = texture(write_netcdf(tmp_path / "a.nc", polar()), tmp_path, extent, "--size=256x256")
    expected = np.degrees(np.arctan2(NORTH / 0.6, EAST / np.cos(np.radians(lat)) / 2))
    assert streak_degrees(grey) == pytest.approx(expected, abs=1)


def test_an_unstated_direction_is_asked_for(tmp_path):
    variables = with_east_and_north()
    variables["u"] = (*variables["u"][:2], SPEED)
    path = write_netcdf(tmp_path / "a.nc", variables)
    assert "--axes earth" in run_cli("flow", path, status=1).stderr
    report, found = probe(path, INSIDE[0], options=["--axes=earth"])
    np.testing.assert_allclose(found, [[EAST, NORTH]], atol=1e-6)
    assert report["warnings"] == []


def test_a_grid_over_the_pole_has_no_hole(tmp_path):
    """The current runs along x, which from above is a straight line through the pole."""
    variables = polar(np.arange(-990.0, 1000, 20), np.arange(-990.0, 1000, 20))
    variables["u"][1][:], variables["v"][1][:] = 1, 0
    path = write_netcdf(tmp_path / "a.nc", variables)
    grey = texture(path, tmp_path, "--view=globe", "--centre=88,90", "--zoom=10", "--size=256x256")
    assert grey.all()
    assert streak_degrees(grey) == pytest.approx(150, abs=1)
    _, found = probe(path, (148, 85), (180, 85), (-180, 85))
    np.testing.assert_allclose(found[0], [0, -1], atol=1e-3)
    np.testing.assert_allclose(found[1], found[2], atol=1e-6)


def test_the_ellipsoid_of_a_grid_mapping_is_honoured(tmp_path):
    """gdaltransform puts 75°S 120°E at these metres of EPSG:3031."""
    x, y = np.array([1419227.916, -819391.619])[:, None] + np.arange(-5e4, 6e4, 1e4)
    u = 1 + np.add(*np.meshgrid((x - x[5]) / 1e4, (y - y[5]) / 3e4))
    variables = {"x": ("x", x, {"units": "m"}), "y": ("y", y, {"units": "m"})}
    variables |= {"u": ("y x", u, ALONG_X), "v": ("y x", 0 * u, ALONG_Y)}
    variables = mapped(
        variables,
        grid_mapping_name="polar_stereographic",
        latitude_of_projection_origin=-90.0,
        standard_parallel=-71.0,
    )
    _, found = probe(write_netcdf(tmp_path / "a.nc", variables), (120, -75))
    np.testing.assert_allclose(found, [[-0.5, 0.866]], atol=1e-3)


def test_a_rotated_pole(tmp_path):
    """The grid's origin lies opposite its pole, and there its x points east."""
    x, y = np.linspace(-5, 5, 11), np.linspace(-4, 4, 9)
    u, v = np.meshgrid(x + 6, y)
    variables = {
        "x": ("x", x, {"units": "degrees", "standard_name": "grid_longitude"}),
        "y": ("y", y, {"units": "degrees", "standard_name": "grid_latitude"}),
        "u": ("y x", u, ALONG_X),
        "v": ("y x", v, ALONG_Y),
    }
    variables = mapped(
        variables,
        grid_mapping_name="rotated_latitude_longitude",
        grid_north_pole_longitude=-162.0,
        grid_north_pole_latitude=39.25,
    )
    _, found = probe(write_netcdf(tmp_path / "a.nc", variables), (18, 52.75), (21, 50.75))
    np.testing.assert_allclose(found[0], [6, 2], atol=1e-4)
    assert np.hypot(*found[1]) == pytest.approx(7.9, abs=0.05)


def test_maps_of_a_plain_grid_are_that_grid(tmp_path):
    variables = currents(lambda lon, lat: (lon, lat))
    lon, lat = np.meshgrid(variables["lon"][1], variables["lat"][1])
    variables |= {"lon": ("lat lon", lon, LON), "lat": ("lat lon", lat, LAT)}
    report, found = probe(write_netcdf(tmp_path / "a.nc", variables), (12.5, 1.25))
    np.testing.assert_allclose(found, [[12.5, 1.25]])
    assert (report["curvilinear"], report["warnings"]) == (False, [])


def faces(name, half, shape, dims="y x"):
    """One component of the uniform current, `half` cells along its own axis from the centres."""
    c = "uv".index(name[0])
    i, j = np.meshgrid(np.arange(shape[1]) + half * (1 - c), np.arange(shape[0]) + half * c)
    lon, lat, angle = stereographic(1000 + 25 * i, -2000 + 25 * j)
    attributes = {**SPEED, "coordinates": f"lon_{name} lat_{name}"}
    return {
        f"lon_{name}": (dims, lon, LON),
        f"lat_{name}": (dims, lat, LAT),
        name: (dims, along_grid(angle)[c], attributes),
    }


@pytest.mark.parametrize(
    ("half", "u_shape", "v_shape", "cells"),
    [
        (0.5, (30, 40), (30, 40), 39 * 29),
        (-0.5, (30, 40), (30, 40), 39 * 29),
        (0.5, (30, 39), (29, 40), 38 * 28),
        (-0.5, (30, 41), (31, 40), 40 * 30),
    ],
    ids=["faces after", "faces before", "inner faces", "all faces"],
)
def test_staggered_faces_are_brought_to_the_centres(half, u_shape, v_shape, cells, tmp_path):
    variables = faces("u", half, u_shape, "yu xu") | faces("v", half, v_shape, "yv xv")
    variables["u"][1][16, 20] += 0.2
    path = write_netcdf(tmp_path / "a.nc", variables)
    first = 20 if half > 0 else 19
    places = [stereographic(1000 + 25 * i, -1600)[:2] for i in range(first - 1, first + 3)]
    report, found = probe(path, *places)
    np.testing.assert_allclose(np.hypot(*(found - [EAST, NORTH]).T), [0, 0.1, 0.1, 0], atol=2e-4)
    assert (report["wet_cells"], report["staggered"], report["warnings"]) == (cells, True, [])


def test_roms_shuts_the_faces_against_land(tmp_path):
    lon, lat = np.meshgrid(np.arange(8.0), np.arange(6.0))
    mask = np.ones((6, 8))
    mask[2, 4] = 0
    levels = np.array([0.1, 0.5, 1])[:, None, None]
    variables = {
        "lon_rho": ("eta_rho xi_rho", lon, {}),
        "lat_rho": ("eta_rho xi_rho", lat, {}),
        "mask_rho": ("eta_rho xi_rho", mask, {}),
        "u": ("s_rho eta_rho xi_u", levels * np.ones((6, 7)), SPEED),
        "v": ("s_rho eta_v xi_rho", levels * np.ones((5, 8)), SPEED),
    }
    report, found = probe(write_netcdf(tmp_path / "a.nc", variables), (3, 2), (4, 3), (4, 2))
    np.testing.assert_allclose(found, [[0.5, 1], [1, 0.5], [np.nan] * 2])
    assert (report["wet_cells"], report["level"], report["warnings"]) == (6 * 4 - 1, 2, [])


def test_a_global_staggered_grid_keeps_its_seam(tmp_path):
    x, y = np.arange(0.0, 360, 10), np.arange(-40.0, 50, 10)
    variables = {
        "xh": ("xh", x, LON),
        "xq": ("xq", x + 5, LON),
        "yh": ("yh", y, LAT),
        "yq": ("yq", y + 5, LAT),
        "uo": ("yh xq", np.tile(np.arange(36.0), (9, 1)), SPEED),
        "vo": ("yq xh", np.tile(y + 5, (36, 1)).T, SPEED),
    }
    _, found = probe(write_netcdf(tmp_path / "a.nc", variables), (0, 10), (355, 20))
    np.testing.assert_allclose(found, [[17.5, 10], [26, 20]])


def day_of(name, day, tmp_path):
    variables = faces(name, 0.5, (30, 40))
    dims, values, attributes = variables[name]
    variables[name] = (f"time {dims}", values[None] * day, attributes)
    variables["time"] = ("time", [float(day)], {"units": "days since 2000-01-01"})
    return write_netcdf(tmp_path / f"{name}{10 - day}.nc", variables)


def test_components_in_separate_files_are_paired_by_time(tmp_path):
    paths = [day_of(*part, tmp_path) for part in [("v", 3), ("u", 1), ("u", 2), ("v", 1), ("u", 3)]]
    report, found = probe(paths, INSIDE[0], options=["--time=1"])
    assert report["times"] == ["2000-01-02T00:00:00", "2000-01-04T00:00:00"]
    np.testing.assert_allclose(found, [[3 * EAST, 3 * NORTH]], atol=3e-4)
    (warning,) = report["warnings"]
    assert warning.startswith("u8.nc: There is an eastward current")
    assert "same times" in run_cli("flow", *paths[:2], status=1).stderr
