"""Unstructured meshes: real ones, a small one in each model's dialect, and broken ones."""

import json
import subprocess

import numpy as np
import pytest
from flow.currents import probe, refusal, write_netcdf
from support import data_file, run_cli

EAST, NORTH = {"units": "degrees_east"}, {"units": "degrees_north"}
SPEED, METRES = {"units": "m s-1"}, {"units": "m"}
HOURS = ("time", [0.0, 3600], {"units": "seconds since 2020-03-01"})
DATES = ["2020-03-01T00:00:00", "2020-03-01T01:00:00"]

# Five by four nodes. TRIANGLES halves every square, and MIXED only those of the first row.
COLUMN, ROW = (index.ravel() for index in np.meshgrid(np.arange(5.0), np.arange(4.0)))
LON, LAT = 10 + COLUMN / 100, 50 + ROW / 100
SQUARES = np.array([[i, i + 1, i + 6, i + 5] for i in range(14) if i % 5 < 4], "i4")
TRIANGLES = SQUARES[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
MIXED = np.vstack([np.pad(TRIANGLES[:8], [(0, 0), (0, 1)], constant_values=-1), SQUARES[4:]])


def on_faces(values, faces=TRIANGLES):
    return np.array([values[face[face >= 0]].mean() for face in faces])


def centres(faces=TRIANGLES):
    return list(zip(on_faces(LON, faces), on_faces(LAT, faces), strict=True))


# Linear, so a face's centre has the same current whether nodes or faces hold it.
U, V = 0.1 + COLUMN / 10, ROW / 20 - 0.3


def expected(faces=TRIANGLES):
    return np.column_stack([on_faces(U, faces), on_faces(V, faces)])


def counted_from_one(faces, fill=-1):
    return np.where(faces < 0, fill, faces + 1).astype("i4")


def twice(values):
    """Two steps, of which the first is the one that tests look at."""
    return np.array([values, np.asarray(values) / 2])


def layers(values, axis, surface):
    """Three levels, with slower water below the first (0) or the last (-1)."""
    levels = [values, values / 3, values / 5]
    return np.stack(levels if surface == 0 else levels[::-1], axis)


def ugrid(faces=TRIANGLES, place="node", table=None, **attributes):
    mesh = {"cf_role": "mesh_topology", "topology_dimension": np.int32(2)}
    mesh |= {"node_coordinates": "east north", "face_node_connectivity": "corners"}
    u, v = (U, V) if place == "node" else expected(faces).T
    located = SPEED | {"mesh": "mesh", "location": place}
    return {
        "mesh": ("", np.int32(0), mesh),
        "east": ("node", LON, EAST),
        "north": ("node", LAT, NORTH),
        "corners": ("face corner", faces if table is None else table, attributes),
        "time": HOURS,
        "u": (f"time {place}", twice(u), located),
        "v": (f"time {place}", twice(v), located),
    }


def transposed_ugrid():
    """Its topology is text, which names the latitudes first."""
    variables = ugrid(MIXED)
    mesh = variables["mesh"][2] | {"face_dimension": "face", "node_coordinates": "north east"}
    table = np.where(MIXED < 0, np.nan, MIXED).T
    return variables | {"mesh": ("", np.bytes_("m"), mesh), "corners": ("corner face", table, {})}


def fvcom(surface=0):
    u, v = expected().T
    sigmas = -layers(np.ones(20), 0, -1 - surface) * 0.9
    return {
        "x": ("node", 0 * LON, METRES),
        "y": ("node", 0 * LAT, METRES),
        "lon": ("node", LON + 360, EAST),
        "lat": ("node", LAT, NORTH),
        "nv": ("three nele", counted_from_one(TRIANGLES).T, {}),
        "siglay": ("siglay node", sigmas, {"positive": "up"}),
        "time": (
            "time",
            np.array([58909, 58909 + 1 / 24], "f4"),
            {"units": "days since 1858-11-17"},
        ),
        "Itime2": ("time", np.array([0, 3600000], "i4"), {"units": "msec since 00:00:00"}),
        "ua": ("time nele", twice(u / 2), SPEED | {"long_name": "Vertically Averaged x-velocity"}),
        "va": ("time nele", twice(v / 2), SPEED | {"long_name": "Vertically Averaged y-velocity"}),
        "u": ("time siglay nele", twice(layers(u, 0, surface)), SPEED),
        "v": ("time siglay nele", twice(layers(v, 0, surface)), SPEED),
    }


NODE, FACE, LEVEL = "nSCHISM_hgrid_node", "nSCHISM_hgrid_face", "nSCHISM_vgrid_layers"
SCHISM = {"i23d": np.int32(2)}


def schism_mesh(start=0):
    return {
        "SCHISM_hgrid_node_x": (NODE, LON, {"units": "degree_E"}),
        "SCHISM_hgrid_node_y": (NODE, LAT, {"units": "degree_N"}),
        "SCHISM_hgrid_face_nodes": (f"{FACE} four", counted_from_one(MIXED), {}),
        "time": ("time", [start + 0.0, start + 3600], {"base_date": " 2020 2 29 16.00 8.00"}),
    }


def schism():
    both = np.column_stack([U, V])
    return schism_mesh() | {
        "dahv": (f"time {NODE} two", twice(both / 2), SCHISM),
        "hvel": (f"time {NODE} {LEVEL} two", twice(layers(both, 1, -1)), SCHISM),
    }


def selfe():
    return {
        "lon": ("node", LON, EAST),
        "lat": ("node", LAT, NORTH),
        "ele": ("nface nele", counted_from_one(TRIANGLES).T, {}),
        "time": HOURS,
        "u": ("time nv node", twice(layers(U, 0, -1)), SPEED),
        "v": ("time nv node", twice(layers(V, 0, -1)), SPEED),
    }


def adcirc():
    dry = SPEED | {"_FillValue": -99999.0, "long_name": "vertically averaged e/w velocity"}
    return {
        "x": ("node", LON, EAST),
        "y": ("node", LAT, NORTH),
        "element": ("nele nvertex", counted_from_one(TRIANGLES), {}),
        "time": ("time", HOURS[1], {"units": "seconds since 2020-03-01 00:00:00    ! NCDATE"}),
        "u-vel": ("time node", twice(U), dry),
        "v-vel": ("time node", twice(V), dry),
    }


def along(axis):
    return SPEED | {"standard_name": f"sea_water_{axis}_velocity"}


def dflow():
    """Layers, their mean, and a network of channels with currents of the same standard names."""
    variables = ugrid(MIXED, "face", counted_from_one(MIXED, -999), start_index=np.int32(1))
    variables["mesh1d"] = ("", np.int32(0), {"topology_dimension": np.int32(1)})
    sigma = {"standard_name": "ocean_sigma_coordinate"}
    variables["mesh2d_layer_sigma"] = ("mesh2d_nLayers", [-0.8, -0.5, -0.2], sigma)
    for old, axis in ("ux", "vy"):
        values, mean = variables.pop(old)[1], {"long_name": "depth-averaged velocity"}
        variables |= {
            f"mesh1d_uc{axis}": ("time n1d", np.ones((2, 20)), along(axis) | {"mesh": "mesh1d"}),
            f"mesh2d_uc{axis}a": ("time face", values / 2, along(axis) | mean),
            f"mesh2d_uc{axis}": ("time face mesh2d_nLayers", layers(values, 2, -1), along(axis)),
        }
    return variables


def named(table, x, y, u, v, *, units=(EAST, NORTH), scale=1.0):
    """Currents on faces that have another dimension than the table's, which is padded with 0."""
    return {
        x: ("node", LON * scale, units[0]),
        y: ("node", LAT * scale, units[1]),
        table: ("cell corner", counted_from_one(MIXED, 0), {}),
        "time": HOURS,
        u: ("time flow", twice(expected(MIXED)[:, 0]), SPEED),
        v: ("time flow", twice(expected(MIXED)[:, 1]), SPEED),
    }


def icon():
    return {
        "vlon": ("vertex", np.radians(LON), {"units": "radian"}),
        "vlat": ("vertex", np.radians(LAT), {"units": "radian"}),
        "vertex_of_cell": ("nv cell", counted_from_one(TRIANGLES).T, {}),
        "time": ("time", [20200301, 20200301 + 1 / 24], {"units": "day as %Y%m%d.%f"}),
        "u": ("time ncells", twice(expected()[:, 0]), SPEED),
        "v": ("time ncells", twice(expected()[:, 1]), SPEED),
    }


def bounds():
    """A triangle repeats its last corner."""
    variables = {name: ugrid(MIXED, "face")[name][:2] + (SPEED,) for name in "uv"} | {"time": HOURS}
    corners = np.where(MIXED < 0, MIXED[:, 2:3], MIXED)
    for name, values, standard in (("clon", LON, "longitude"), ("clat", LAT, "latitude")):
        attributes = {"units": "radian", "standard_name": standard, "bounds": f"{name}_bnds"}
        variables[name] = ("face", np.radians(on_faces(values, MIXED)), attributes)
        variables[f"{name}_bnds"] = ("face corner", np.radians(values[corners]), {})
    return variables


def joined_by_xarray():
    variables = fvcom()
    for name in ("nv", "lon", "lat"):
        dims, values, attributes = variables[name]
        variables[name] = (f"time {dims}", [values, values], attributes)
    return variables


MPAS = "verticesOnCell lonVertex latVertex velocityZonal velocityMeridional"
DIALECTS = {
    "UGRID on nodes": (ugrid(), TRIANGLES),
    "UGRID on faces": (ugrid(MIXED, "face", _FillValue=np.int32(-1)), MIXED),
    "UGRID transposed": (transposed_ugrid(), MIXED),
    "UGRID silently from 1": (ugrid(table=counted_from_one(TRIANGLES)), TRIANGLES),
    "FVCOM": (fvcom(), TRIANGLES),
    "FVCOM upside down": (fvcom(-1), TRIANGLES),
    "FVCOM joined": (joined_by_xarray(), TRIANGLES),
    "SCHISM": (schism(), MIXED),
    "SELFE": (selfe(), TRIANGLES),
    "ADCIRC": (adcirc(), TRIANGLES),
    "D-Flow": (dflow(), MIXED),
    "old D-Flow": (named("NetElemNode", "NetNode_x", "NetNode_y", "ucx", "ucy"), MIXED),
    "TUFLOW": (named("cell_node", "node_X", "node_Y", "V_x", "V_y"), MIXED),
    "MPAS": (named(*MPAS.split(), units=({}, {}), scale=np.pi / 180), MIXED),
    "ICON": (icon(), TRIANGLES),
    "Thalassa": (named("triface_nodes", "lon", "lat", "uvel_surface", "vvel_surface"), MIXED),
    "cell bounds": (bounds(), MIXED),
}


@pytest.fixture
def write(tmp_path):
    return lambda variables, name="a.nc": write_netcdf(tmp_path / name, variables)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_gives_its_surface_currents_and_dates(dialect, write):
    variables, faces = DIALECTS[dialect]
    report, found = probe(write(variables), *centres(faces))
    np.testing.assert_allclose(found, expected(faces), atol=1e-4)
    assert report["times"] == DATES
    assert not report["warnings"]
    assert ("Depth mean" in report["quantity"]) == (dialect == "ADCIRC")


def cartesian_fvcom():
    return fvcom() | {
        "x": ("node", 500e3 + 100 * COLUMN, METRES),
        "y": ("node", 100 * ROW, METRES),
        "lon": ("node", 0 * LON, EAST),
        "lat": ("node", 0 * LAT, NORTH),
    }


@pytest.mark.parametrize("system", ["none", "init=WGS84", "proj=latlong", "init=epsg:32633"])
def test_fvcom_is_flat_unless_its_projection_can_be_used(system, tmp_path):
    variables = cartesian_fvcom()
    variables["u"] = (*variables["u"][:2], SPEED | {"standard_name": "eastward_sea_water_velocity"})
    path = write_netcdf(tmp_path / "a.nc", variables, CoordinateProjection=system)
    place = (15.0006, 0.0003) if "epsg" in system else (500066, 33)
    np.testing.assert_allclose(probe(path, place)[1], expected()[:1], atol=1e-6)
    np.testing.assert_allclose(probe(path, (500066, 133))[1], expected()[8:9], atol=1e-6)


def test_nodes_in_metres_that_are_called_degrees_are_asked_about(write):
    path = write(
        ugrid() | {"east": ("node", 100 * COLUMN, EAST), "north": ("node", 100 * ROW, NORTH)}
    )
    assert "beyond the poles" in refusal(path)
    np.testing.assert_allclose(probe(path, (100, 200))[1], [[0.2, -0.2]], atol=1e-6)


def test_currents_without_their_mesh_ask_for_it(write):
    variables = {name: icon()[name] for name in ("time", "u", "v")}
    assert "Open the file that has the mesh" in refusal(write(variables))


def test_steady_currents_with_unknown_names_are_offered(write):
    variables = ugrid(cf_role="face_node_connectivity")
    variables["mesh"][2]["node_coordinates"] = "node_lon node_lat"
    variables |= {"node_lon": ("node", LON, {}), "node_lat": ("node", LAT, {})}
    for name, values in (("u", U), ("v", V)):
        variables[f"flow_{name}"] = ("node", values, variables.pop(name)[2])
    path = write(variables)
    assert "The file has: flow_u, flow_v." in refusal(path)
    _, found = probe(path, *centres(), options=["--u=flow_u"])
    np.testing.assert_allclose(found, expected(), atol=1e-4)


def test_tuflow_says_which_cells_are_dry(write):
    wet = np.full((2, len(MIXED)), -1, "i4")
    wet[:, 0] = 0
    status = ("time flow", wet, {"long_name": "Cell wet/dry status"})
    path = write(DIALECTS["TUFLOW"][0] | {"stat": status})
    assert probe(path)[0]["wet_cells"] == len(MIXED) - 1


def case(name):
    return data_file(f"flow/models/{name}"), json.loads(
        data_file("flow/models/cases.json").read_text()
    )[name]


@pytest.mark.parametrize("name", ["fvcom_san_francisco.nc", "adcirc_guanabara.nc"])
def test_real_meshes_have_their_currents_times_and_holes(name):
    path, answers = case(name)
    holes = answers["outside_mesh_but_inside_hull"]
    for time, level in {(p["time"], p.get("level", 0)) for p in answers["probes"]}:
        probes = [p for p in answers["probes"] if (p["time"], p.get("level", 0)) == (time, level)]
        options = [f"--time={time}"] + [f"--level={level}"] * (level != 0)
        report, found = probe(
            path, *[(p["lon"], p["lat"]) for p in probes], *holes, options=options
        )
        right = [(p["east"], p["north"]) for p in probes] + [(np.nan, np.nan)] * len(holes)
        np.testing.assert_allclose(found, right, atol=answers["tolerance"])
        assert not report["warnings"]
    times = answers.get("times") or answers["times_text"]
    assert report["times"] == [time[:19].replace(" ", "T") for time in times]


def test_polygons_in_metres_are_probed_in_metres_or_turned_to_north():
    path, answers = case("dflow_polygons.nc")
    places = np.array([(p["x_m"], p["y_m"]) for p in answers["probes"]])
    right = np.array([(p["x_velocity"], p["y_velocity"]) for p in answers["probes"]])
    _, found = probe(path, *places, options=["--time=2"])
    np.testing.assert_allclose(found, right, atol=answers["tolerance"])

    text = "".join(f"{x + step} {y}\n" for x, y in places for step in (0, 1))
    command = ["gdaltransform", "-s_srs", "EPSG:28992", "-t_srs", "EPSG:4326", "-output_xy"]
    output = subprocess.check_output(command, input=text, text=True)
    here, beside = np.array(output.split(), float).reshape(-1, 2, 2).transpose(1, 0, 2)
    east, north = (beside - here).T
    turned = right @ [1, 1j] * np.exp(1j * np.arctan2(north, east * np.cos(np.radians(here[:, 1]))))
    report, found = probe(path, *here, options=["--time=2"])
    assert report["rotated"]
    np.testing.assert_allclose(found @ [1, 1j], turned, atol=5e-4)


def test_metres_serve_where_the_degrees_are_all_zero(write):
    variables = fvcom() | {"lon": ("node", 0 * LON, EAST), "lat": ("node", 0 * LAT, NORTH)}
    variables |= {"x": ("node", 500 * COLUMN, METRES), "y": ("node", 500 * ROW, METRES)}
    _, found = probe(
        write(variables), *zip(on_faces(500 * COLUMN), on_faces(500 * ROW), strict=True)
    )
    np.testing.assert_allclose(found, expected(), atol=1e-6)


def test_degrees_come_before_metres_for_currents_that_point_east(write):
    variables = ugrid() | {"x": ("node", 700 * COLUMN, METRES), "y": ("node", 1100 * ROW, METRES)}
    variables["mesh"][2]["node_coordinates"] = "x y east north"
    variables["u"][2]["long_name"] = "eastward current"
    np.testing.assert_allclose(probe(write(variables), *centres())[1], expected(), atol=1e-4)


def test_nodes_without_units_are_asked_about(write):
    path = write(adcirc() | {"x": ("node", LON, {}), "y": ("node", LAT, {})})
    question = refusal(path)
    assert "--flat" in question
    assert "--lon x --lat y" in question
    _, found = probe(path, *centres(), options=["--lon=x", "--lat=y"])
    np.testing.assert_allclose(found, expected(), atol=1e-4)


FIRST_TWO = np.array([np.arange(24) < 2, np.zeros(24)])
DRYING = {
    "wet faces": fvcom() | {"wet_cells": ("time nele", 1 - FIRST_TWO, {})},
    "wet nodes": fvcom()
    | {"wet_nodes": ("time node", [np.maximum(COLUMN, ROW) > 1, np.ones(20)], {})},
    "depth": fvcom() | {"waterdepth": ("time nele", 0.2 - 0.2 * FIRST_TWO, METRES)},
    "missing": fvcom()
    | {"u": ("time siglay nele", np.where(FIRST_TWO[:, None], np.nan, fvcom()["u"][1]), SPEED)},
}


@pytest.mark.parametrize("way", DRYING)
def test_faces_fall_dry_and_flood_again(way, write):
    path = write(DRYING[way])
    report, found = probe(path, *centres())
    assert (report["wet_cells"], report["gap_cells"]) == (22, 0)
    np.testing.assert_allclose(
        found, np.where(FIRST_TWO[0, :, None], np.nan, expected()), atol=1e-6
    )
    np.testing.assert_allclose(
        probe(path, *centres(), options=["--time=1"])[1], expected() / 2, atol=1e-6
    )


def test_adcirc_is_dry_where_its_other_file_has_no_elevation(write):
    elevations = {name: adcirc()[name] for name in ("x", "y", "element", "time")}
    heights = [np.where(COLUMN == 0, -99999, ROW), ROW]
    elevations["zeta"] = ("time node", heights, METRES | {"_FillValue": -99999.0})
    paths = [write(elevations, "fort.63.nc"), write(adcirc(), "fort.64.nc")]
    report, _ = probe(paths, (LON[7], LAT[7]), options=["--colour=zeta"])
    assert (report["wet_cells"], report["probes"][0]["value"]) == (16, pytest.approx(1, abs=1e-3))


def test_contours_of_unequal_cells_make_a_flat_mesh(write):
    """As 3Di writes them: the corners of two small cells lie on the side of a large one."""
    x = np.array([[0.0, 200, 200, 0], [200, 300, 300, 200], [200, 300, 300, 200]])
    y = np.array([[0.0, 0, 200, 200], [0, 0, 100, 100], [100, 100, 200, 200]])
    variables = {"time": HOURS}
    for axis, corners in (("x", x), ("y", y)):
        variables[f"Mesh2DFace_{axis}cc"] = ("cell", corners.mean(1), METRES)
        variables[f"Mesh2DContour_{axis}"] = ("cell corner", corners, METRES)
        variables[f"Mesh2D_uc{axis}"] = ("time cell", twice(corners.mean(1) / 1000), SPEED)
    _, found = probe(write(variables), (199, 120), (201, 99), (201, 101))
    np.testing.assert_allclose(found, [[0.1, 0.1], [0.25, 0.05], [0.25, 0.15]], atol=1e-6)


def test_still_water_on_a_mesh_is_not_land(write):
    variables = ugrid(place="face")
    for name in "uv":
        variables[name][1][:, :20] = 0
    assert probe(write(variables))[0]["wet_cells"] == 24


def test_colours_come_from_either_kind_of_place(write):
    path = write(fvcom() | {"h": ("node", 7 * COLUMN + ROW, METRES)})
    report, _ = probe(path, *centres(), options=["--colour=h"])
    values = [each["value"] for each in report["probes"]]
    np.testing.assert_allclose(values, on_faces(7 * COLUMN + ROW), rtol=1e-6)
    assert ", ua, va, u, v, h." in run_cli("flow", path, "--colour=salt", status=2).stderr

    path = write(ugrid() | {"bed": ("face", np.arange(24.0), METRES)})
    report, _ = probe(path, (LON[6], LAT[6]), options=["--colour=bed"])
    touching = np.flatnonzero((TRIANGLES == 6).any(1))
    assert report["probes"][0]["value"] == pytest.approx(touching.mean(), abs=0.01)


def test_schism_keeps_mesh_components_and_dry_faces_in_files_of_their_own(write, tmp_path):
    for number in (1, 2):
        mesh = schism_mesh(7200 * (number - 1))
        dry = np.zeros((2, 16))
        dry[1, :2] = number == 2
        flat = {"dryFlagElement": (f"time {FACE}", dry, SCHISM)}
        for axis, values in (("X", U * number), ("Y", V * number)):
            flat[f"depthAverageVel{axis}"] = (f"time {NODE}", twice(values / 2), SCHISM)
            deep = (f"time {NODE} {LEVEL}", twice(layers(values, 1, -1)), SCHISM)
            name = f"horizontalVel{axis}"
            write({"time": mesh["time"], name: deep}, f"{name}_{number}.nc")
        write(mesh | flat, f"out2d_{number}.nc")

    report, found = probe(tmp_path, *centres(MIXED), options=["--time=2"])
    np.testing.assert_allclose(found, 2 * expected(MIXED), atol=2e-4)
    assert (report["u"], len(report["times"]), report["wet_cells"]) == ("horizontalVelX", 4, 20)
    assert not report["warnings"]
    for patterns in (["out2d*", "horizontal*"], ["horizontalVelY*"]):
        paths = [path for pattern in patterns for path in sorted(tmp_path.glob(pattern))]
        report, _ = probe(paths, options=["--time=3"])
        assert (report["u"], report["wet_cells"]) == ("horizontalVelX", 19)
    assert probe(tmp_path / "out2d_1.nc")[0]["quantity"] == "Depth mean currents"


def test_a_mesh_file_must_be_given_and_must_match(write):
    variables = ugrid(place="face")
    mesh = {name: variables.pop(name) for name in ("mesh", "east", "north", "corners")}
    path = write(variables)
    assert "Open the file that has the mesh" in refusal(path)
    _, found = probe([write(mesh, "grid.nc"), path], *centres())
    np.testing.assert_allclose(found, expected(), atol=1e-6)

    other = write(mesh | {"corners": ("face corner", TRIANGLES[:-1], {})}, "other.nc")
    assert "“other.nc” does not match" in refusal(path, other)
    moved = write(variables | {"east": ("node", LON + 1, EAST)}, "moved.nc")
    assert "“east” differs" in refusal(moved, path.with_name("grid.nc"))


def test_files_on_one_mesh_are_a_series_and_others_are_not(write):
    later = ugrid() | {"time": ("time", [7200.0, 10800], HOURS[2])}
    paths = [write(later, "b.nc"), write(ugrid())]
    table = paths[0].with_name("probe.csv")
    probe(paths, centres()[9], options=["-o", table])
    series = np.genfromtxt(table, delimiter=",", skip_header=1)[:, 4:6]
    np.testing.assert_allclose(series, np.outer([1, 0.5, 1, 0.5], expected()[9]), atol=1e-4)
    assert "grid differs" in refusal(
        *paths, write(later | {"east": ("node", LON + 1, EAST)}, "c.nc")
    )


def spoilt(corner, value):
    table = TRIANGLES.astype(float)
    table[7, corner] = value
    return ugrid(table=table)


def on(place, **attributes):
    return ugrid() | {
        name: (f"time {place}", np.ones((2, 43)), SPEED | attributes) for name in "uv"
    }


FAULTS = {
    "beyond the nodes": (spoilt(1, 20), "face 7 of “corners” has node 20, but"),
    "negative": (spoilt(0, -4), "face 7 of “corners” has node -4, but"),
    "fractional": (spoilt(2, 3.5), "face 7 of “corners” has node 3.5, but"),
    "two corners": (spoilt(2, np.nan), "face 7 of “corners” has fewer than three"),
    "one corner twice": (
        spoilt(2, TRIANGLES[7, 0]),
        "face 7 of “corners” has the same corner twice",
    ),
    "no place": (
        ugrid() | {"east": ("node", np.where(COLUMN == 4, np.nan, LON), EAST)},
        "face 6 of “corners” has a corner without",
    ),
    "really from 0": (ugrid(start_index=np.int32(1)), "counts nodes from 1, but face 0 has node 0"),
    "really from 1": (
        ugrid(table=counted_from_one(TRIANGLES), start_index=np.int32(0)),
        "counts nodes from 0, but face 22 has node 20",
    ),
    "nowhere": (ugrid() | {"north": ("node", 0 * LAT, NORTH)}, "do not place the nodes"),
    "on edges": (on("edge", location="edge"), "lies on the edges"),
    "on other cells": (on("cells3d"), "neither for each node"),
    "classes": (on("edge", flag_meanings="below_0.1 0.1_to_1"), "classes"),
    "apart": (ugrid() | {"v": ugrid(place="face")["v"]}, "different places"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_what_cannot_be_drawn_is_refused_with_its_cause(fault, write):
    variables, cause = FAULTS[fault]
    assert cause in refusal(write(variables))
