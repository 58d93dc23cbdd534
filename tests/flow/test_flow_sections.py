"""Transport across sections, against the reference cases, quadrature and closed forms."""

import csv
import json

import numpy as np
import pytest
from flow.currents import LAT, LON, currents, stacked, write_netcdf
from PIL import Image
from scipy.interpolate import RegularGridInterpolator
from support import data_file, run_cli

RADIUS = 6371e3
DEGREE = np.radians(RADIUS)
SPEED, METRES = {"units": "m s-1"}, {"units": "m"}
EAST, NORTH = {"units": "degrees_east"}, {"units": "degrees_north"}
NEMO = ["nemo_gyre_grid_U.nc", "nemo_gyre_grid_V.nc", "nemo_gyre_mesh_mask.nc"]
NORTHWARD = (15, -1, 15, 1)


def measure(paths, *lines, options=()):
    paths = paths if isinstance(paths, list) else [paths]
    sections = ["--section=" + ",".join(map(str, line)) for line in lines]
    report = run_cli("flow", *paths, "--size=8x8", *sections, *options).json
    return report, report["sections"]


def vector(lon, lat):
    lon, lat = np.radians(lon), np.radians(lat)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1)


def degrees(points):
    x, y, z = np.moveaxis(points, -1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def components(velocity, lon, lat):
    east = vector(lon + 90, 0 * lat)
    return (velocity * east).sum(-1), (velocity * np.cross(vector(lon, lat), east)).sum(-1)


def cases(name):
    return json.loads(data_file("flow", "models", "cases.json").read_text())[name]["sections"]


def test_the_agulhas_current(backend):
    for case in cases("agulhas_2002.nc"):
        options = ["--time", case["time"], "--backend", backend]
        path = data_file("flow", "agulhas_2002.nc")
        report, (found,) = measure(path, case["from"] + case["to"], options=options)
        assert found["m2_per_s"] == pytest.approx(case["m2_per_s_to_the_right"], rel=0.005)
        assert found["length_km"] == pytest.approx(case["length_km"], abs=0.01)
        assert (found["from"], found["to"]) == (case["from"], case["to"])
        assert (found["sverdrups"], report["warnings"]) == (None, [])


@pytest.mark.parametrize("given", [NEMO, NEMO[:2], NEMO[:1]], ids=["all", "U and V", "U alone"])
def test_nemo_counts_its_own_faces(given):
    expected = cases(" + ".join(NEMO))
    paths = [data_file("flow", "models", name) for name in given]
    report, found = measure(paths, *(case["from_corner"] + case["to_corner"] for case in expected))
    assert [section["sverdrups"] for section in found] == pytest.approx(
        [case["sverdrups_towards_plus_x"] for case in expected], abs=2e-5
    )
    assert report["warnings"] == []


def test_the_layers_of_roms_add_up_to_its_depth_mean():
    path, line = data_file("flow", "nordic4km_roms_packed.nc"), (14.0, 67.1, 13.2, 67.45)
    _, (layers,) = measure(path, line)
    _, (whole,) = measure(path, line, options=["--u=ubar", "--v=vbar"])
    assert abs(whole["sverdrups"]) > 0.1
    assert layers["sverdrups"] == pytest.approx(whole["sverdrups"], abs=2e-4)


def test_a_rough_field_is_integrated_exactly(tmp_path):
    noise = np.random.default_rng(1).uniform(-1, 1, (2, len(LAT), len(LON)))
    path = write_netcdf(tmp_path / "a.nc", currents(lambda *_: noise))
    a, b = vector(10.3, -3.1), vector(19.2, 2.7)
    right = np.cross(b, a) / np.linalg.norm(np.cross(b, a))
    angles = (np.arange(20000)[:, None] + 0.5) / 20000 * np.arccos(a @ b)
    lon, lat = degrees(np.cos(angles) * a + np.sin(angles) * np.cross(a, right))
    across = sum(
        RegularGridInterpolator((LAT, LON), values)((lat, lon)) * share
        for values, share in zip(noise, components(right, lon, lat), strict=True)
    )
    _, (found,) = measure(path, (10.3, -3.1, 19.2, 2.7))
    assert found["m2_per_s"] == pytest.approx(across.mean() * np.arccos(a @ b) * RADIUS, abs=1)


def rotation(kind, lon, lat, axis):
    """Solid-body rotation on a grid of that kind, which lies round the place."""
    middle, east = vector(lon, lat), vector(lon + 90, 0)
    i, j = np.meshgrid(*[np.linspace(-0.1, 0.1, 41)] * 2)
    points = middle + (i + j / 3)[..., None] * east + j[..., None] * np.cross(middle, east)

    def field(x, y):
        return components(np.cross(axis, vector(x, y)), x, y)

    if kind == "regular":
        return currents(field, np.arange(0, 360.0), np.arange(-89.5, 90))
    x, y = degrees(points)
    dims, places = "y x", {"lon": ("y x", x, EAST), "lat": ("y x", y, NORTH)}
    if kind != "curvilinear":
        corner = np.arange(41 * 41, dtype="i4").reshape(41, 41)[:-1, :-1].reshape(-1, 1)
        faces = np.concatenate([corner + [0, 1, 42], corner + [0, 42, 41]]).astype("i4")
        mesh = {"cf_role": "mesh_topology", "topology_dimension": np.int32(2)}
        mesh |= {"node_coordinates": "lon lat", "face_node_connectivity": "faces"}
        places = {"lon": ("node", x.ravel(), EAST), "lat": ("node", y.ravel(), NORTH)}
        places |= {"mesh": ("", np.int32(0), mesh), "faces": ("face three", faces, {})}
        points = points.reshape(-1, 3)
        dims, (x, y) = kind, degrees(points if kind == "node" else points[faces].mean(1))
    return places | {
        name: (dims, values, SPEED | {"standard_name": f"{way}ward_sea_water_velocity"})
        for name, way, values in zip("uv", ("east", "north"), field(x, y), strict=True)
    }


@pytest.mark.parametrize("kind", ["regular", "curvilinear", "node", "face"])
@pytest.mark.parametrize(
    ("middle", "line"), [((180, 40), (177, 37, -176, 42)), ((0, 89), (10, 87, 150, 88))]
)
def test_solid_body_rotation_on_every_kind_of_grid(kind, middle, line, tmp_path):
    axis = vector(100, 40)
    path = write_netcdf(tmp_path / "a.nc", rotation(kind, *middle, axis))
    report, (found,) = measure(path, line)
    expected = RADIUS * axis @ (vector(*line[2:]) - vector(*line[:2]))
    # A current that is constant on each face is only of the first order.
    assert found["m2_per_s"] == pytest.approx(expected, rel=1e-2 if kind == "face" else 1e-3)
    assert (found["outside_km"], report["warnings"]) == (0, [])


@pytest.mark.parametrize("order", [1, -1], ids=["northward rows", "southward rows"])
def test_a_staggered_grid_conserves_what_its_model_does(order, tmp_path):
    stream = np.random.default_rng(2).uniform(-3e4, 3e4, (len(LAT), len(LON)))
    x, y = (LON[1:] + LON[:-1]) / 2, (LAT[1:] + LAT[:-1]) / 2
    u, v = np.diff(stream, axis=0) / 9e4, -np.diff(stream, axis=1) / 8e4
    variables = {"xq": ("xq", LON, EAST), "xh": ("xh", x, EAST)}
    variables |= {"yq": ("yq", LAT[::order], NORTH), "yh": ("yh", y[::order], NORTH)}
    variables |= {"u": ("yh xq", u[::order], SPEED), "dyCu": ("yh xq", 0 * u + 9e4, METRES)}
    variables |= {"v": ("yq xh", v[::order], SPEED), "dxCv": ("yq xh", 0 * v + 8e4, METRES)}
    ring = [(11.3, -2.6), (18.9, -1.2), (14.4, 3.3)]
    legs = [ring[i - 1] + ring[i] for i in range(3)]
    _, (across, *sides) = measure(
        write_netcdf(tmp_path / "a.nc", variables), (12, -3, 17, 2), *legs
    )
    assert across["m2_per_s"] == pytest.approx(stream[6, 7] - stream[1, 2], rel=1e-5)
    assert min(abs(side["m2_per_s"]) for side in sides) > 1000
    assert sum(side["m2_per_s"] for side in sides) == pytest.approx(0, abs=10)


def test_a_face_is_as_thick_as_its_open_part(tmp_path):
    x, y = LON[:-1] + 0.5, LAT[:-1] + 0.5
    variables = {"xq": ("xq", LON, EAST), "xh": ("xh", x, EAST), "level": DEPTHS}
    variables |= {"yq": ("yq", LAT, NORTH), "yh": ("yh", y, NORTH)}
    variables["drF"] = ("level", [10.0, 10, 20, 40], METRES)
    variables["u"] = ("level yh xq", np.full((4, 8, 11), 0.5), SPEED)
    variables["v"] = ("level yq xh", np.full((4, 9, 10), 0.2), SPEED)
    open_part = np.multiply.outer([1, 1, 1, 0.25], np.ones((8, 11)))
    variables["hFacW"] = ("level yh xq", open_part, {})
    _, (found,) = measure(write_netcdf(tmp_path / "a.nc", variables), (15.3, -1.2, 15.3, 0.8))
    assert found["sverdrups"] == pytest.approx(50 * DEGREE / 1e6, rel=1e-3)


def terrain(name, **more):
    terms = {"formula_terms": "sigma: level s: level C: C eta: top depth: floor depth_c: hc"}
    level = ("level", [-0.125, -0.375, -0.625, -0.875], {"standard_name": name} | terms)
    top, floor = (("lat lon", np.full((9, 11), metres), METRES) for metres in (2.0, 100.0))
    return {"level": level, "top": top, "floor": floor, "hc": ("", 20.0, {})} | more


DEPTHS = ("level", [5.0, 15, 30, 60], METRES | {"positive": "down"})
CURVE = {"C": ("level", [-0.05, -0.2, -0.45, -0.8], {})}
CURVE["Cs_w"] = ("w", [0, -0.1, -0.3, -0.6, -1], {})
STRETCHED = np.array([0.1, 0.2, 0.3, 0.4])
LAYERS = {
    "halfway": ({"level": DEPTHS}, [10, 12.5, 22.5, 30]),
    "bounds": (
        {
            "level": (*DEPTHS[:2], DEPTHS[2] | {"bounds": "ends"}),
            "ends": ("level two", [[0.0, 10], [10, 20], [20, 40], [40, 80]], {}),
        },
        [10, 10, 20, 40],
    ),
    "cut by the floor": (
        {"level": DEPTHS, "h": ("lat lon", np.full((9, 11), 62.0), METRES)},
        [10, 12.5, 22.5, 17],
    ),
    "thkcello": (
        {"level": DEPTHS, "thkcello": ("level lat lon", np.full((4, 9, 11), 7.0), METRES)},
        [7] * 4,
    ),
    "heights of levels": (
        {"zcor": ("level lat lon", np.multiply.outer([1.0, -9, -29, -59], np.ones((9, 11))), {})},
        [5, 15, 25, 15],
    ),
    "sigma": (terrain("ocean_sigma_coordinate"), [25.5] * 4),
    "s, form 1": (terrain("ocean_s_coordinate_g1", **CURVE), 1.02 * (5 + 80 * STRETCHED)),
    "s, form 2": (terrain("ocean_s_coordinate_g2", **CURVE), 102 * (5 + 100 * STRETCHED) / 120),
}


@pytest.mark.parametrize("kind", LAYERS)
def test_layers_are_as_thick_as_the_file_says(kind, tmp_path):
    more, thickness = LAYERS[kind]
    east = [1, 0.5, -0.2, 0.1]
    variables = stacked([currents(lambda *_, s=s: (s, 0.3)) for s in east], "level", **more)
    path = write_netcdf(tmp_path / "a.nc", variables)
    report, (found,) = measure(path, NORTHWARD, options=["--level=1"])
    assert found["sverdrups"] == pytest.approx(np.dot(east, thickness) * 2 * DEGREE / 1e6, rel=1e-5)
    assert (found["m2_per_s"], found["deepest_m"]) == pytest.approx((DEGREE, sum(thickness)))
    is_told = kind in ("bounds", "thkcello")
    assert any("halfway" in note for note in report["conventions"]) != is_told


def test_a_depth_mean_current_fills_the_water(tmp_path):
    plain = currents(lambda *_: (0.5, 0))
    variables = {{"u": "ubar", "v": "vbar"}.get(name, name): plain[name] for name in plain}
    variables |= {"h": terrain("")["floor"], "zeta": terrain("")["top"]}
    _, (found,) = measure(write_netcdf(tmp_path / "a.nc", variables), NORTHWARD)
    assert found["sverdrups"] == pytest.approx(102 * DEGREE / 1e6)


def channel(layers=None):
    """As D-Flow FM has it: 1 km each way, with water from 1 m above the datum to 9 m below."""
    y, x = np.mgrid[0:1001:250, 0:1001:250].reshape(2, -1).astype(float)
    corner = np.arange(25, dtype="i4").reshape(5, 5)[:-1, :-1].reshape(-1, 1)
    mesh = {"cf_role": "mesh_topology", "topology_dimension": np.int32(2)}
    mesh |= {"node_coordinates": "x y", "face_node_connectivity": "faces"}
    variables = {"mesh2d": ("", np.int32(0), mesh)}
    variables["faces"] = ("face four", (corner + [0, 1, 6, 5]).astype("i4"), {})
    variables["mesh2d_waterdepth"] = ("face", np.full(16, 10.0), METRES)
    variables["mesh2d_s1"] = ("face", np.ones(16), {"standard_name": "sea_surface_height"})
    dims, east = ("face mesh2d_nLayers", [1.0, 2, 3]) if layers else ("face", 1.0)
    for axis, places, speed in (("x", x, east), ("y", y, 0 * np.array(east))):
        variables[axis] = (
            "node",
            places,
            METRES | {"standard_name": f"projection_{axis}_coordinate"},
        )
        named = SPEED | {"standard_name": f"sea_water_{axis}_velocity"}
        variables[f"mesh2d_uc{axis}"] = (dims, [speed] * 16, named)
    if layers:
        name, edges, about = layers
        variables[f"mesh2d_layer_{name}"] = (
            "mesh2d_nLayers",
            np.convolve(edges, [0.5] * 2, "valid"),
            about,
        )
        variables[f"mesh2d_interface_{name}"] = ("mesh2d_nInterfaces", edges, about)
    return variables


@pytest.mark.parametrize(
    ("layers", "m2_per_s"),
    [
        (None, 10),
        (("sigma", [-1, -0.5, -0.2, 0], {"standard_name": "ocean_sigma_coordinate"}), 17),
        (("z", [-12.0, -4, -1, 3], METRES | {"standard_name": "altitude", "positive": "up"}), 17),
    ],
)
def test_the_water_of_a_channel_from_bank_to_bank(layers, m2_per_s, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", channel(layers))
    report, (found,) = measure(path, (400, -100, 400, 1100))
    assert (found["sverdrups"], found["outside_km"]) == pytest.approx((m2_per_s / 1000, 0.2), 1e-3)
    assert report["warnings"] == []


def test_a_line_through_the_open_side_of_a_mesh_draws_a_warning(tmp_path):
    report, _ = measure(write_netcdf(tmp_path / "a.nc", channel()), (400, 400, 1200, 600))
    assert "off the grid" in report["warnings"][0]


def test_land_is_nothing_and_gaps_and_the_outside_are_reported(tmp_path):
    variables = currents(lambda _, lat: (np.where(lat == 2, np.nan, 1), 0))
    water = np.outer(LAT > -3, LON > 0).astype("i1")
    variables["mask"] = ("lat lon", water, {"standard_name": "sea_binary_mask"})
    path = write_netcdf(tmp_path / "a.nc", variables)
    report, (found, gap) = measure(path, (15.2, -4, 15.2, 6), (12, 2, 13, 2))
    lengths = [found[key] * 1000 / DEGREE for key in ("land_km", "gap_km", "outside_km")]
    assert [found["m2_per_s"] / DEGREE, *lengths] == pytest.approx([6, 1.5, 1, 1.5], rel=1e-5)
    assert gap["m2_per_s"] is None
    assert len(report["warnings"]) == 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [("1,2,3", "LON,LAT,LON,LAT"), ("15,0,15,0", "the same"), ("50,0,51,0", "misses the grid")],
)
def test_a_line_that_cannot_be_measured_is_refused(line, cause, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda *_: (1, 0)))
    assert cause in run_cli("flow", path, "--section", line, status=2).stderr


def test_the_transport_over_time_and_its_plot(tmp_path):
    time = ("time", [0.0, 1, 2], {"units": "days since 2020-01-01"})
    variables = stacked([currents(lambda *_, s=s: (s, 0)) for s in (0.5, -1, 2)], time=time)
    path = write_netcdf(tmp_path / "a.nc", variables)
    _, (found,) = measure(path, NORTHWARD, options=["--mean", "--series", "-o", tmp_path / "a.csv"])
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert found["m2_per_s"] == pytest.approx(DEGREE)
    for steps in (rows, found["series"]):
        values = [float(step["m2_per_s"]) / DEGREE for step in steps]
        assert values == pytest.approx([1, -2, 4], rel=1e-5)

    # Under the map the area to the right is red, and that to the left blue.
    measure(path, NORTHWARD, options=["--times=0:2", "-o", f"{tmp_path}/frames/"])
    frames = sorted((tmp_path / "frames").glob("*.png"))
    plots = [np.asarray(Image.open(frame).convert("RGB"), float)[-300:] for frame in frames]
    assert [np.sign(np.round(np.mean(plot[..., 0] - plot[..., 2]) / 10)) for plot in plots] == [
        1,
        -1,
    ]


def test_a_staggered_globe_has_no_seam(tmp_path):
    xq, yq = np.arange(0, 360.0, 2), np.arange(-80, 81.0, 2)
    xh, yh, axis = xq + 1, yq[1:] - 1, vector(100, 40)
    variables = {"xq": ("xq", xq, EAST), "xh": ("xh", xh, EAST)}
    variables |= {"yq": ("yq", yq, NORTH), "yh": ("yh", yh, NORTH)}
    for c, (name, dims, x, y) in enumerate([("u", "yh xq", xq, yh), ("v", "yq xh", xh, yq)]):
        x, y = np.meshgrid(x, y)
        variables[name] = (dims, components(np.cross(axis, vector(x, y)), x, y)[c], SPEED)
    lines = [(171.3, 37.2, -166, 42.5), (-20.5, -30.3, 15.1, 5.7)]
    report, found = measure(write_netcdf(tmp_path / "a.nc", variables), *lines)
    expected = [RADIUS * axis @ (vector(*line[2:]) - vector(*line[:2])) for line in lines]
    assert [section["m2_per_s"] for section in found] == pytest.approx(expected, rel=2e-3)
    assert report["warnings"] == []
