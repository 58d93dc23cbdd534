"""Grids in metres: CF's grid mappings, other names of a system, and flat maps."""

import numpy as np
import pytest
from flow.currents import currents, probe, refusal, write_netcdf
from support import run_cli

ALONG_X = {"units": "m/s", "standard_name": "sea_water_x_velocity"}
ALONG_Y = {"units": "m/s", "standard_name": "sea_water_y_velocity"}
STEPS = np.arange(-4, 5) * 100.0


def projected(names, x, y, units, **mapping):
    """u grows along x and v along y, from 1 m/s along x in the middle."""
    a, b = names.split()
    i, j = np.meshgrid(np.arange(-4, 5) / 10, np.arange(-4, 5) / 10)
    return {
        a: (a, x, {"units": units}),
        b: (b, y, {"units": units}),
        "crs": ("", np.int32(0), mapping),
        "u": (f"{b} {a}", 1 + i, {**ALONG_X, "grid_mapping": "crs"}),
        "v": (f"{b} {a}", j, {**ALONG_Y, "grid_mapping": "crs"}),
    }


def test_a_rotated_pole_outranks_the_names_of_its_axes(tmp_path):
    axis = np.arange(-4.0, 5)
    pole = {"grid_north_pole_latitude": 37.5, "grid_north_pole_longitude": 177.5}
    variables = projected(
        "lon lat", axis, axis, "degrees", grid_mapping_name="rotated_latitude_longitude", **pole
    )
    _, found = probe(write_netcdf(tmp_path / "a.nc", variables), (-2.5, 52.5))
    np.testing.assert_allclose(found, [[1, 0]], atol=1e-4)


def mapping(name, meridian, latitude=None, **more):
    central = name in ("albers_conical_equal_area", "lambert_conformal_conic")
    key = "longitude_of_central_meridian" if central else "longitude_of_projection_origin"
    origin = {} if latitude is None else {"latitude_of_projection_origin": float(latitude)}
    return {"grid_mapping_name": name, key: float(meridian), **origin, **more}


ALBERS = {"standard_parallel": [50, 58.5], "false_easting": 1e6}
SPHERE = {"standard_parallel": 63.3, "earth_radius": 6371e3}
OBLIQUE = {"azimuth_of_central_line": 40.0, "scale_factor_at_projection_origin": 0.9999}

# By pyproj's CRS.from_cf: where x = 200 km, y = 500 km lies, and which way x points there.
SYSTEMS = [
    (
        mapping("albers_conical_equal_area", -126, 45, **ALBERS),
        -136.953014,
        48.9581656,
        0.9879,
        0.1549,
    ),
    (mapping("azimuthal_equidistant", 179, -20), -179.1381438, -15.4730694, 0.9999, 0.0104),
    (
        mapping("lambert_conformal_conic", 15, 63.3, **SPHERE),
        19.7345546,
        67.7255933,
        0.9973,
        -0.0738,
    ),
    (mapping("mercator", 110, standard_parallel=20.0), 111.9111856, 4.8044493, 1, 0),
    (mapping("oblique_mercator", -133, 57, **OBLIQUE), -124.716878, 59.0220179, 0.6801, -0.7332),
    (
        mapping("polar_stereographic", 0, -90, standard_parallel=-71.0),
        21.8014095,
        -85.0466408,
        0.9285,
        0.3714,
    ),
    (
        {"grid_mapping_name": "Unknown projected", "epsg": np.int32(28992)},
        6.049692,
        52.4858638,
        1,
        -0.0092,
    ),
    ({"proj4": "+proj=utm +zone=33 +datum=WGS84"}, 12.2966242, 4.5185156, 1, 0.0037),
    (
        mapping(
            "transverse_mercator", 15, 0, scale_factor_at_central_meridian=0.9996, false_easting=5e5
        ),
        12.2966242,
        4.5185156,
        1,
        0.0037,
    ),
]


@pytest.mark.parametrize("system", SYSTEMS, ids=lambda system: next(iter(system[0].values())))
def test_a_system_places_and_turns_the_currents(system, tmp_path):
    variables = projected("x y", 200e3 + STEPS, 500e3 + STEPS, "m", **system[0])
    _, found = probe(write_netcdf(tmp_path / "a.nc", variables), system[1:3])
    np.testing.assert_allclose(found, [system[3:]], atol=3e-4)


def test_axes_in_kilometres_are_scaled_to_the_system(tmp_path):
    variables = projected("x y", 200 + STEPS / 1e3, 500 + STEPS / 1e3, "km", epsg_code="EPSG:32633")
    path = write_netcdf(tmp_path / "a.nc", variables)
    np.testing.assert_allclose(probe(path, (12.2966242, 4.5185156))[1], [[1, 0.0037]], atol=3e-4)

    report, found = probe(path, (200100, 499800))
    np.testing.assert_allclose(found, [[1.1, -0.2]], atol=1e-6)
    assert (report["probes"][0]["x"], report["probes"][0]["y"]) == pytest.approx((200100, 499800))


@pytest.mark.parametrize(
    ("system", "cause"),
    [
        (mapping("lambert_conformal_conic", 15), "“lambert_conformal_conic”"),
        (mapping("butterfly", 15), "“butterfly”"),
        ({"epsg": np.int32(99999)}, "“EPSG:99999”"),
    ],
)
def test_a_system_that_cannot_be_used_is_named(system, cause, tmp_path):
    assert cause in refusal(
        write_netcdf(tmp_path / "a.nc", projected("x y", STEPS, STEPS, "m", **system))
    )


def turning(x, y):
    """Solid-body rotation with a vorticity of 2e-5 / s."""
    return -1e-5 * y, 1e-5 * x


def test_a_flat_grid_keeps_its_metres(tmp_path):
    x, y = np.linspace(-90e3, 60e3, 16), np.linspace(70e3, -30e3, 11)
    variables = currents(turning, x, y)
    variables |= {
        "lon": ("lon", x / 1e3, {"units": "km"}),
        "lat": ("lat", y / 1e3, {"units": "km"}),
    }
    path = write_netcdf(tmp_path / "a.nc", variables)
    report, found = probe(path, (20e3, 15), options=["--colour=vorticity", "--streamline=62.83185"])
    np.testing.assert_allclose(found, [turning(20e3, 15)], atol=1e-6)
    assert report["probes"][0]["value"] == pytest.approx(2, rel=1e-4)
    np.testing.assert_allclose(report["probes"][0]["streamline"][-1], [-20e3, -15], atol=2)

    run_cli("flow", path, "--size=8x8", "--probe=20000,15", "-o", tmp_path / "a.csv")
    header, row = (tmp_path / "a.csv").read_text().splitlines()
    assert header.startswith("step,time,x,y,")
    assert [float(cell) for cell in row.split(",")[2:4]] == pytest.approx([20e3, 15])


def test_a_flat_staggered_grid_with_maps_of_metres(tmp_path):
    variables = {}
    for c, name in enumerate("uv"):
        x, y = np.meshgrid((np.arange(9 + c) + 0.5 - c / 2) * 1e3, (np.arange(8 - c) + c / 2) * 1e3)
        dims = f"eta_{name} xi_{name}"
        variables |= {
            f"x_{name}": (dims, x, {"units": "meter"}),
            f"y_{name}": (dims, y, {"units": "meter"}),
            name: (dims, turning(x, y)[c], {"units": "meter second-1"}),
        }
    _, found = probe(write_netcdf(tmp_path / "a.nc", variables), (4200, 3100))
    np.testing.assert_allclose(found, [turning(4200, 3100)], atol=1e-6)


def test_axes_without_units_are_asked_about(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", projected("x y", STEPS, STEPS, ""))
    assert "--flat" in refusal(path)
    np.testing.assert_allclose(probe(path, (0, 50), options=["--flat"])[1], [[1, 0.05]], atol=1e-6)


def test_axes_without_units_may_be_degrees(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", projected("x y", STEPS / 100, STEPS / 100, ""))
    assert "--lon x --lat y" in refusal(path)
    np.testing.assert_allclose(probe(path, (1, 2), options=["--lon=x", "--lat=y"])[1], [[1.1, 0.2]])


@pytest.mark.parametrize("is_map", [False, True])
def test_metres_that_are_called_degrees_are_asked_about(is_map, tmp_path):
    variables = currents(turning, STEPS + 400, STEPS + 400)
    if is_map:
        for name, values in zip(("lon", "lat"), np.meshgrid(STEPS + 400, STEPS + 400), strict=True):
            variables[f"nav_{name}"] = ("lat lon", values, variables.pop(name)[2])
    path = write_netcdf(tmp_path / "a.nc", variables)
    assert "beyond the poles" in refusal(path)
    np.testing.assert_allclose(probe(path, (250, 130))[1], [turning(250, 130)], atol=1e-8)


def test_northings_may_be_the_last_dimension(tmp_path):
    variables = projected("easting northing", STEPS, STEPS, "m")
    for name in "uv":
        variables[name] = ("easting northing", variables[name][1].T, variables[name][2])
    _, found = probe(write_netcdf(tmp_path / "a.nc", variables), (100, 300))
    np.testing.assert_allclose(found, [[1.1, 0.3]], atol=1e-6)


def test_a_vertical_slice_is_no_flat_map(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", projected("x depth", STEPS, STEPS, "m"))
    assert "no longitudes and latitudes" in refusal(path)


@pytest.mark.parametrize("form", ["one file", "grid file", "zero degrees"])
def test_flat_roms_needs_only_its_centres(form, tmp_path):
    x, y = np.meshgrid(np.arange(9) * 1e3, np.arange(8) * 1e3)
    rho, metres = "eta_rho xi_rho", {"units": "meter"}
    grid = {
        "x_rho": (rho, x, metres),
        "y_rho": (rho, y, metres),
        "mask_rho": (rho, 1.0 * (x > 2e3), {}),
    }
    if form == "zero degrees":
        grid |= {"lon_rho": (rho, 0 * x, {}), "lat_rho": (rho, 0 * x, {})}
    history = {
        "u": ("eta_u xi_u", turning(x, y)[0][:, 1:], {"units": "m/s"}),
        "v": ("eta_v xi_v", turning(x, y)[1][1:], {"units": "m/s"}),
        "zeta": (rho, x / 1e4, metres),
    }
    files = [history, grid] if form == "grid file" else [history | grid]
    paths = [write_netcdf(tmp_path / f"{i}.nc", each) for i, each in enumerate(files)]
    report, found = probe(paths, (5200, 3100), (1000, 3100), options=["--colour=zeta"])
    np.testing.assert_allclose(found, [turning(5200, 3100), [np.nan, np.nan]], atol=1e-6)
    assert report["probes"][0]["value"] == pytest.approx(0.52)


def test_flat_is_obeyed_or_refused(tmp_path):
    variables = projected("x y", STEPS, STEPS, "m")
    lon, lat = np.meshgrid(10 + STEPS / 1e5, STEPS / 1e5)
    variables |= {"lon": ("y x", lon, {}), "lat": ("y x", lat, {})}
    _, found = probe(write_netcdf(tmp_path / "a.nc", variables), (0, 50), options=["--flat"])
    np.testing.assert_allclose(found, [[1, 0.05]], atol=1e-6)

    variables["u"][2]["standard_name"] = "eastward_sea_water_velocity"
    assert "true east" in refusal(write_netcdf(tmp_path / "a.nc", variables), "--flat")
    path = write_netcdf(tmp_path / "a.nc", currents(turning))
    assert "no flat map" in refusal(path, "--flat")


def test_a_series_shares_only_the_same_projected_places(tmp_path):
    def write(day, east):
        variables = projected("x y", east + STEPS, 500e3 + STEPS, "m", epsg_code="EPSG:32633")
        variables["time"] = ("", float(day), {"units": "days since 2000-01-01"})
        return write_netcdf(tmp_path / f"{day}.nc", variables)

    paths = [write(1, 200e3), write(2, 200e3)]
    _, found = probe(paths, (12.2966242, 4.5185156), options=["--time=1"])
    np.testing.assert_allclose(found, [[1, 0.0037]], atol=3e-4)
    assert "grid differs" in refusal(*paths, write(3, 201e3))
