"""True places and directions: nominal axes, grid files, and stored angles."""

import json
import shutil

import numpy as np
import pytest
from flow.currents import LAT, LON, currents, probe, refusal, write_netcdf
from support import data_file

SPEED = {"units": "m/s"}
ALONG_X = {**SPEED, "standard_name": "sea_water_x_velocity"}
ALONG_Y = {**SPEED, "standard_name": "sea_water_y_velocity"}
EAST, NORTH = {"units": "degrees_east"}, {"units": "degrees_north"}
TILT = np.radians(40)
X_AXIS, Y_AXIS = (np.cos(TILT), np.sin(TILT)), (-np.sin(TILT), np.cos(TILT))
ONES = np.ones((8, 10))


def place(i, j):
    """A grid on the equator whose x lies 40 degrees anticlockwise from east."""
    return 5 + (i * X_AXIS[0] + j * Y_AXIS[0]) / 50, (i * X_AXIS[1] + j * Y_AXIS[1]) / 50


def maps(names, dims="j i", shape=(8, 10), start=(0, 0)):
    lon, lat = place(*np.meshgrid(start[0] + np.arange(shape[1]), start[1] + np.arange(shape[0])))
    x, y = names.split()
    return {x: (dims, lon, EAST), y: (dims, lat, NORTH)}


def tilted(names="u v", attributes=(ALONG_X, ALONG_Y), values=(1, 0), **more):
    pair = zip(names.split(), values, attributes, strict=True)
    return maps("lon lat") | {n: ("j i", v * ONES, a) for n, v, a in pair} | more


def current_at_middle(paths, *options):
    report, found = probe(paths, place(4, 4), options=options)
    assert report["warnings"] == []
    return found[0]


def mom6_history(extra=1):
    nominal = {"long_name": "h point nominal longitude"}
    x, y = 5 + np.arange(10) / 50, np.arange(8) / 50
    first = -0.01 if extra else 0.01
    return {
        "xh": ("xh", x, EAST | nominal),
        "yh": ("yh", y, NORTH),
        "xq": ("xq", 5 + first + np.arange(10 + extra) / 50, EAST | nominal),
        "yq": ("yq", first + np.arange(8 + extra) / 50, NORTH),
        "uo": ("yh xq", np.tile(first * 50 + np.arange(10 + extra), (8, 1)) / 4, ALONG_X),
        "vo": ("yq xh", np.zeros((8 + extra, 10)), ALONG_Y),
    }


CENTRES = maps("geolon geolat", "yh xh")
FACES = maps("geolon_u geolat_u", "yh xq", (8, 11), (-0.5, 0)) | maps(
    "geolon_v geolat_v", "yq xh", (9, 10), (0, -0.5)
)


@pytest.mark.parametrize(
    ("extra", "static"),
    [(1, CENTRES | FACES), (1, CENTRES), (0, CENTRES)],
    ids=["faces too", "centres only", "faces after the centres"],
)
def test_true_places_outrank_nominal_axes(extra, static, tmp_path):
    history = write_netcdf(tmp_path / "history.nc", mom6_history(extra))
    grid = write_netcdf(tmp_path / "static.nc", static)
    both = write_netcdf(tmp_path / "both.nc", mom6_history(extra) | static)
    for paths in both, [history, grid], [grid, history]:
        np.testing.assert_allclose(current_at_middle(paths), X_AXIS, atol=1e-3)
    assert np.isnan(probe(both, (5.17, 0.01))[1]).all()


def test_nominal_axes_alone_ask_for_their_grid(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", mom6_history())
    assert "only nominal" in refusal(path)
    assert "--lon xq --lat yh" in refusal(path)
    _, found = probe(path, (5.08, 0.06), options=["--lon=xq", "--lat=yh"])
    np.testing.assert_allclose(found, [[1, 0]], atol=1e-6)


def test_a_grid_file_of_another_grid_is_refused(tmp_path):
    history = write_netcdf(tmp_path / "history.nc", mom6_history())
    small = write_netcdf(tmp_path / "static.nc", maps("geolon geolat", "yh xh", (6, 10)))
    assert "“static.nc” is of another size" in refusal(history, small)

    plain = write_netcdf(tmp_path / "a.nc", currents(lambda *_: (1, 0)))
    mask = {"mask": ("lat lon", np.ones((9, 11)), {"standard_name": "sea_binary_mask"})}
    mask |= {"lon": ("lon", LON, EAST), "lat": ("lat", LAT[::-1], NORTH)}
    assert "another size or region" in refusal(plain, write_netcdf(tmp_path / "mask.nc", mask))


ZONAL = {**SPEED, "long_name": "Zonal Component of Velocity"}
TURNED = {
    "cosine and sine": tilted(
        "U V", (ZONAL, SPEED), CS=("j i", X_AXIS[0] * ONES, {}), SN=("j i", X_AXIS[1] * ONES, {})
    ),
    "degrees without units": tilted(angle=("j i", 40 * ONES, {})),
    "degrees called radians": tilted(angle=("j i", 40 * ONES, {"units": "radians"})),
    "an angle from north": tilted(angle=("j i", 50 * ONES, {"units": "degrees"})),
    "a clockwise angle": tilted(angle=("j i", -TILT * ONES, {})),
    "bare coordinates": {
        name.replace("lon", "ULON").replace("lat", "ULAT"): (dims, data, {} if len(name) > 1 else a)
        for name, (dims, data, a) in tilted().items()
    },
}


@pytest.mark.parametrize("variant", TURNED)
def test_components_along_a_tilted_grid_are_turned(variant, tmp_path):
    found = current_at_middle(write_netcdf(tmp_path / "a.nc", TURNED[variant]))
    np.testing.assert_allclose(found, X_AXIS, atol=1e-3)


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        (tilted("vozocrtx vomecrty", (ZONAL, SPEED)), "does not say"),
        (tilted(angle=("j i", 0 * ONES, {})), "“angle” disagrees"),
    ],
)
def test_a_direction_that_the_file_leaves_open_is_asked_for(variables, words, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", variables)
    assert words in refusal(path)
    np.testing.assert_allclose(current_at_middle(path, "--axes=grid"), X_AXIS, atol=1e-3)
    np.testing.assert_allclose(current_at_middle(path, "--axes=earth"), [1, 0], atol=1e-6)


def test_hycom_components_are_not_turned(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", tilted("water_u water_v", (SPEED, SPEED)))
    np.testing.assert_allclose(current_at_middle(path), [1, 0], atol=1e-6)


@pytest.mark.parametrize(
    ("long_name", "expected"),
    [("i-current", X_AXIS), ("Sea Water X Velocity", X_AXIS), ("u, geographic axes", (1, 0))],
)
def test_a_long_name_tells_which_way_u_points(long_name, expected, tmp_path):
    variables = tilted(attributes=(SPEED | {"long_name": long_name}, SPEED))
    found = current_at_middle(write_netcdf(tmp_path / "a.nc", variables))
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize(("y", "sign"), [(None, -1), (np.arange(8.0), -1), (-np.arange(8.0), 1)])
def test_v_points_to_the_next_row_unless_an_axis_says_otherwise(y, sign, tmp_path):
    variables = {n: (d, data[::-1], a) for n, (d, data, a) in tilted(values=(0, 1)).items()}
    if y is not None:
        variables["j"] = ("j", y, {})
    found = current_at_middle(write_netcdf(tmp_path / "a.nc", variables))
    np.testing.assert_allclose(found, sign * np.array(Y_AXIS), atol=1e-3)


def test_coordinates_can_be_named(tmp_path):
    variables = tilted(attributes=({**ALONG_X, "coordinates": "p q"}, ALONG_Y))
    variables |= {
        new: ("j i", variables.pop(old)[1], {}) for old, new in [("lon", "p"), ("lat", "q")]
    }
    path = write_netcdf(tmp_path / "a.nc", variables)
    assert "--lon p --lat q" in refusal(path)
    np.testing.assert_allclose(current_at_middle(path, "--lon=p", "--lat=q"), X_AXIS, atol=1e-3)
    assert "no coordinate “r”" in refusal(path, "--lon=r", "--lat=q")


def test_radians_are_converted(tmp_path):
    variables = currents(lambda lon, lat: (lon / 100, lat / 100))
    axes = {
        name: (name, np.radians(variables[name][1]), {"units": "radians"})
        for name in ("lon", "lat")
    }
    _, found = probe(write_netcdf(tmp_path / "a.nc", variables | axes), (15, 2))
    np.testing.assert_allclose(found, [[0.15, 0.02]], atol=1e-6)


NEMO = "nemo_gyre_grid_U.nc + nemo_gyre_grid_V.nc + nemo_gyre_mesh_mask.nc"


@pytest.mark.parametrize(
    ("names", "n_files"), [("roms_history.nc + roms_grid.nc", 2), (NEMO, 3), (NEMO, 2)]
)
def test_model_output_reads_like_the_reference(names, n_files, tmp_path):
    case = json.loads(data_file("flow", "models/cases.json").read_text())[names]
    paths = [data_file("flow", f"models/{name}") for name in names.split(" + ")[:n_files]]
    paths = [shutil.copy(path, tmp_path) for path in paths]  # with no other file beside them
    places = [(each["lon"], each["lat"]) for each in case["probes"]]
    report, found = probe(paths, *places, options=["--time", case["probes"][0]["time"]])
    expected = np.array([[each["east"], each["north"]] for each in case["probes"]], float)
    np.testing.assert_allclose(found, expected, rtol=0, atol=case["tolerance"])
    assert report["wet_cells"] == case.get("wet_surface_cells", 1726)
    assert (report["gap_cells"], report["warnings"]) == (0, [])
