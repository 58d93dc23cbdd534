"""Locating places and pixels in meshes and curvilinear grids, and drawing their cells."""

import numpy as np
import pytest
from flow.currents import currents, probe, refusal, streak_degrees, texture, write_netcdf
from PIL import Image
from scipy.spatial import ConvexHull, Delaunay
from support import run_cli

EAST, NORTH, SPEED = {"units": "degrees_east"}, {"units": "degrees_north"}, {"units": "m/s"}
RADIUS = 6371e3


def mesh(tmp_path, lon, lat, faces, u, v, place="node", **scalars):
    topology = {"cf_role": "mesh_topology", "topology_dimension": np.int32(2)}
    topology |= {"node_coordinates": "lon lat", "face_node_connectivity": "corners"}
    located = {"mesh": "mesh", "location": place}
    ones = np.ones(len(lon if place == "node" else faces))
    variables = {
        "mesh": ("", np.int32(0), topology),
        "lon": ("node", np.array(lon, float), EAST),
        "lat": ("node", np.array(lat, float), NORTH),
        "corners": ("face corner", np.array(faces, "i4"), {"start_index": np.int32(0)}),
        "u": (place, u * ones, SPEED | located),
        "v": (place, v * ones, SPEED | located),
    }
    variables |= {
        name: (place, values, located | {"units": "1"}) for name, values in scalars.items()
    }
    return write_netcdf(tmp_path / "mesh.nc", variables)


def curvilinear(path, lon, lat, u, v):
    grid = {"lon": (lon, EAST), "lat": (lat, NORTH), "u": (u, SPEED), "v": (v, SPEED)}
    return write_netcdf(path, {name: ("y x", *parts) for name, parts in grid.items()})


def vectors(lon, lat):
    lon, lat = np.radians(lon), np.radians(lat)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1)


def degrees(points):
    x, y, z = points.T
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def east_and_north(points):
    east = vectors(degrees(points)[0] + 90, np.zeros(len(points)))
    return east, np.cross(points, east)


def turning(points, axis):
    """East and north of water that turns about the axis."""
    return [np.sum(np.cross(axis, points) * way, axis=1) for way in east_and_north(points)]


def squares(x, y):
    """The nodes and the four-cornered faces of a lattice."""
    n = len(x)
    firsts = [i for i in range(n * (len(y) - 1)) if i % n < n - 1]
    lon, lat = (part.ravel() for part in np.meshgrid(x, y))
    return lon, lat, np.add.outer(firsts, [0, 1, n + 1, n])


@pytest.mark.parametrize("centre", [(20, 55), (180, -10), (0, 90)], ids=str)
def test_an_uneven_mesh_with_an_island_is_linear_where_scipy_finds_a_triangle(centre, tmp_path):
    """Great circles are straight in the gnomonic plane. Sides are from 5 m to 50 km long."""
    rng = np.random.default_rng(1)
    spiral = 10 ** rng.uniform(-5.7, -1.7, 1800) * np.exp(2j * np.pi * rng.random(1800))
    plane = np.column_stack([spiral.real, spiral.imag])
    middle = vectors(*np.array([centre], float).T)
    points = middle + plane @ np.vstack(east_and_north(middle))
    lengths = np.linalg.norm(points, axis=1)
    points /= lengths[:, None]

    found = Delaunay(plane[:1500])
    is_kept = np.abs(spiral[found.simplices].mean(axis=1) - 1e-3) > 6e-4
    faces = found.simplices[is_kept]
    faces[::3] = faces[::3, ::-1]
    heights = rng.random(1500)
    flow = turning(points, [0.6, 0.5, 0.2])
    path = mesh(tmp_path, *degrees(points[:1500]), faces, *np.array(flow)[:, :1500], salt=heights)

    places = np.vstack([points[1500:], points[found.convex_hull[:, 0]]])
    report, probed = probe(path, *np.transpose(degrees(places)), options=["--colour=salt"])
    holders = found.find_simplex(plane[1500:])
    is_inside = (holders >= 0) & is_kept[holders]
    assert 5 < np.sum(~is_inside) < 60
    np.testing.assert_array_equal(~np.isnan(probed[:300, 0]), is_inside)
    np.testing.assert_allclose(
        probed[:300][is_inside], np.transpose(flow)[1500:][is_inside], atol=1e-3
    )

    corners = found.simplices[holders]
    weights = np.linalg.solve(points[corners].transpose(0, 2, 1), points[1500:, :, None])[..., 0]
    linear = np.sum(weights * heights[corners], axis=1) / weights.sum(axis=1)
    values = np.array([p["value"] for p in report["probes"]], float)
    np.testing.assert_allclose(values[:300][is_inside], linear[is_inside], atol=5e-3)
    np.testing.assert_allclose(values[300:], heights[found.convex_hull[:, 0]], atol=1e-4)


@pytest.mark.parametrize("start", range(8))
def test_a_face_that_is_not_convex_leaves_its_notch_to_its_neighbour(start, tmp_path):
    lon, lat = np.array([[0, 3, 3, 2, 2, 1, 1, 0], [0, 0, 3, 3, 1, 1, 3, 3]]) / 100
    horseshoe = np.roll(np.arange(8), start)[:: 1 if start % 2 else -1]
    faces = [horseshoe, [3, 4, 5, 6, -1, -1, -1, -1]]
    path = mesh(tmp_path, lon, lat, faces, np.array([1, 2]), 0, "face")
    x, y = (part.ravel() for part in np.meshgrid(*[np.arange(0.25, 3, 0.5)] * 2))
    _, found = probe(path, *zip(x / 100, y / 100, strict=True))
    np.testing.assert_array_equal(found[:, 0], 1 + ((abs(x - 1.5) < 0.5) & (y > 1)))


@pytest.mark.parametrize("place", ["node", "face"])
def test_a_mesh_of_the_whole_globe_has_no_seam_and_the_true_vorticity(place, tmp_path):
    index = np.arange(4000)
    points = vectors(index * 137.50776 % 360, np.degrees(np.arcsin(index / 1999.5 - 1)))
    faces = ConvexHull(points).simplices
    sites = points if place == "node" else vectors(*degrees(points[faces].sum(axis=1)))
    axis = np.array([0.8, 0, 0.6])
    path = mesh(tmp_path, *degrees(points), faces, *turning(sites, axis), place)

    places = np.array([(30, 89.5), (-100, -89), (180, 0), (0, 45), (-179.9, 70), (90, 82)])
    report, found = probe(path, *places, options=["--colour=vorticity"])
    wanted = vectors(*places.T)
    np.testing.assert_allclose(found.T, turning(wanted, axis), atol=0.04)
    spins = np.array([p["value"] for p in report["probes"]]) * 1e-5 * RADIUS
    np.testing.assert_allclose(spins, 2 * wanted @ axis, atol=0.12)
    assert texture(path, tmp_path, "--size=200x100").all()
    polar = ["--projection=polar", "--centre=0,90", "--meridian=0", "--zoom=20", "--size=128x128"]
    assert streak_degrees(texture(path, tmp_path, *polar)) == pytest.approx(0, abs=3)


def test_a_river_far_thinner_than_a_pixel_is_unbroken(tmp_path):
    lon, lat, faces = squares(np.linspace(0, 1, 301), [0, 1e-5])
    path = mesh(tmp_path, lon, lat + 0.1 * np.sin(9 * lon), faces, 1, 0)
    is_wet = texture(path, tmp_path, "--extent=0,-0.25,1,0.25", "--size=100x50") > 0
    assert 1 <= is_wet.sum(axis=0).min() <= is_wet.sum(axis=0).max() <= 4


@pytest.mark.parametrize("kind", ["mesh", "curvilinear"])
def test_a_zoom_shows_cells_of_metres_in_an_ocean(kind, tmp_path):
    steps = np.concatenate([-np.geomspace(5, 2e-5, 20), np.geomspace(2e-5, 5, 20)])
    x, y, faces = squares(steps, steps)
    lon, lat, v = 100 + x + y / 10, y, 1.0 * (np.hypot(x, y) < 1e-3)
    path = mesh(tmp_path, lon, lat, faces, 1, v)
    if kind == "curvilinear":
        path = curvilinear(path, *np.reshape([lon, lat, 1 + 0 * v, v], (4, 40, 40)))
    extent = "--extent=99.9998,-0.0002,100.0002,0.0002"
    grey = texture(path, tmp_path, extent, "--size=128x128", "--axes=earth")
    assert streak_degrees(grey) == pytest.approx(45, abs=2)


@pytest.mark.parametrize("place", ["node", "face"])
def test_the_picture_is_dry_where_a_probe_finds_no_current(place, tmp_path):
    lon, lat, faces = squares(np.arange(6.0) / 10, np.arange(6.0) / 10)
    u = (
        np.where(lon > 0.35, np.nan, 1)
        if place == "node"
        else np.where(faces[:, 0] == 14, np.nan, 1)
    )
    path = mesh(tmp_path, lon, lat, faces, u, 0.3, place)
    is_wet = texture(path, tmp_path, "--size=100x100") > 0
    x, y = (part.ravel() for part in np.meshgrid(*[np.arange(3, 100, 10)] * 2))
    _, found = probe(path, *zip((x + 0.5) / 200, (99.5 - y) / 200, strict=True))
    np.testing.assert_array_equal(is_wet[y, x], found[:, 0] == 1)
    assert np.mean(is_wet) == pytest.approx(0.71 if place == "node" else 0.968, abs=0.004)


@pytest.mark.parametrize("place", ["node", "face"])
def test_water_without_a_value_is_grey_and_leaves_its_neighbours_theirs(place, tmp_path):
    lon, lat, faces = squares(np.arange(6.0) / 10, np.arange(6.0) / 10)
    salt = np.where((lon if place == "node" else lon[faces[:, 0]]) > 0.25, np.nan, 35)
    path = mesh(tmp_path, lon, lat, faces, 0.3, 0.2, place, salt=salt)
    pictures = []
    for value in ("salt", "u"):
        scale = "--range=30,40" if value == "salt" else "--range=0,0.6"
        options = [f"--colour={value}", scale, "--size=100x100", "--coast=grid"]
        run_cli("flow", path, *options, "-o", tmp_path / "a.tif")
        pictures.append(np.asarray(Image.open(tmp_path / "a.tif").convert("RGB"), int)[5:-5])
    edge = 50 if place == "node" else 60
    np.testing.assert_allclose(pictures[0][:, 5 : edge - 1], pictures[1][:, 5 : edge - 1], atol=4)
    assert np.ptp(pictures[0][:, edge + 1 : -5], axis=2).max() < 25


def test_a_curvilinear_cell_is_bilinear_whatever_its_shape(tmp_path):
    """The columns fan out, and the current is u = 2 - y / 1°, v = x / 1°."""

    def place(i, j):
        return i * (1 + j / 2) / 100, j / 100 + i / 400

    i, j = np.meshgrid(np.arange(5.0), np.arange(5.0))
    lon, lat = place(i, j)
    variables = {"lon": ("y x", lon, EAST), "lat": ("y x", lat, NORTH), "z": ("y x", i * j, {})}
    variables |= {"u": ("y x", 2 - lat, SPEED), "v": ("y x", lon, SPEED)}
    path = write_netcdf(tmp_path / "a.nc", variables)
    at = np.random.default_rng(2).uniform(0, 4, (2, 30))
    curl = 2e5 / np.radians(RADIUS)
    for colour, wanted in (("z", at[0] * at[1]), ("vorticity", curl)):
        options = ["--axes=earth", f"--colour={colour}"]
        report, _ = probe(path, *np.transpose(place(*at)), options=options)
        np.testing.assert_allclose([p["value"] for p in report["probes"]], wanted, atol=1e-3)


def fates(path, places, days):
    releases = [f"--release={lon},{lat}" for lon, lat in places]
    return run_cli("drift", path, "--axes=earth", *releases, f"--days={days}").json["counts"]


def test_particles_cross_the_fold_of_a_tripolar_grid_that_repeats_no_row(tmp_path):
    """Murray's bipolar cap, as in MOM. The last row lies half a cell from the fold."""
    turn, up = np.meshgrid(np.radians(np.arange(-177, 180, 6)), np.arange(0.5, 8) / 8)
    across = np.arctanh(np.tan(np.pi / 4 - abs(turn) / 2))
    plane = np.tan(np.radians(15)) * np.tanh(across + 1j * np.pi / 4 * (1 - up) * np.sign(turn))
    lon, lat = np.degrees(np.angle(plane)), 90 - 2 * np.degrees(np.arctan(abs(plane)))
    flow = np.reshape(turning(vectors(lon.ravel(), lat.ravel()), [1, 0, 0]), (2, *lon.shape))
    path = curvilinear(tmp_path / "a.nc", lon, lat, *flow)
    starts = np.column_stack([np.linspace(-0.3, 0.3, 41), np.full(41, 0.05), np.ones(41)])
    assert fates(path, np.transpose(degrees(starts)), 8)["afloat"] == 41


def test_land_without_coordinates_has_the_coast_that_it_would_have_with_them(tmp_path):
    i, j = np.meshgrid(np.arange(20.0), np.arange(20.0))
    lon, lat = (i + j / 3 + i * i / 50) / 50, (j - i / 4) / 50
    gaps = np.where(np.hypot(i - 9, j - 10) < 6.5, 0, np.nan)
    places = np.random.default_rng(4).uniform([0.05, -0.05], [0.55, 0.35], (300, 2))
    found = []
    for unknown in (0, gaps):
        path = curvilinear(tmp_path / "a.nc", lon + unknown, lat + unknown, gaps + i / 20, gaps)
        found.append(probe(path, *places, options=["--axes=earth"])[1])
    assert 80 < np.isnan(found[0][:, 0]).sum() < 220
    np.testing.assert_allclose(found[1], found[0], atol=1e-4)
    assert fates(path, zip(lon[6:15, 9], lat[6:15, 9], strict=True), 2)["beached"] == 9


def test_a_flat_grid_is_not_taken_for_another_of_its_shape(tmp_path):
    i, j = np.meshgrid(np.arange(5.0), np.arange(5.0))
    paths = []
    for day in (1, 2):
        x, y = 100 * i + 30 * j + 5000 * day, 100 * j - 30 * i
        axis = {
            name: {"units": "m", "standard_name": f"projection_{name}_coordinate"} for name in "xy"
        }
        current = ("time j i", np.ones((1, 5, 5)), SPEED | {"coordinates": "x y"})
        variables = {
            "x": ("j i", x, axis["x"]),
            "y": ("j i", y, axis["y"]),
            "u": current,
            "v": current,
        }
        variables["time"] = ("time", [float(day)], {"units": "days since 2000-01-01"})
        paths.append(write_netcdf(tmp_path / f"{day}.nc", variables))
    assert probe(paths[0], (5200, 200), options=["--axes=earth"])[1].tolist() == [[1, 1]]
    assert "grid" in refusal(*paths, "--axes=earth", "--time=1")


def test_faces_on_the_wrong_nodes_are_refused(tmp_path):
    lon, lat, faces = squares(np.arange(6.0), np.arange(6.0))
    assert "tangled" in refusal(mesh(tmp_path, lon, lat, faces[:, [0, 1, 3, 2]], 1, 0))
    order = np.random.default_rng(3).permutation(36)
    assert "tangled" in refusal(mesh(tmp_path, lon[order], lat[order], faces[:, :3], 1, 0))
    assert "no area" in refusal(mesh(tmp_path, lon % 2, lon % 2, faces, 1, 0))


def sides(path, tmp_path, *options):
    """How much --mesh changes each pixel of the map."""
    pictures = []
    for more in ([], ["--mesh"]):
        run_cli("flow", path, "--size=120x120", *options, *more, "-o", tmp_path / "a.tif")
        pictures.append(np.asarray(Image.open(tmp_path / "a.tif").convert("L"), float))
    return np.abs(pictures[1] - pictures[0])


@pytest.mark.parametrize("kind", ["regular", "curvilinear", "mesh"])
def test_the_mesh_is_drawn_on_the_sides_of_cells_that_are_large_enough(kind, tmp_path):
    nodes = np.arange(-4.5, 5) / 10
    variables = currents(lambda *_: (0.3, 0.2), nodes, nodes)
    if kind == "curvilinear":
        lon, lat = np.meshgrid(nodes, nodes)
        lon[0, 0] -= 0.04
        variables |= {"lon": ("lat lon", lon, EAST), "lat": ("lat lon", lat, NORTH)}
    path = write_netcdf(tmp_path / "a.nc", variables)
    if kind == "mesh":
        path = mesh(tmp_path, *squares(nodes + 0.05, nodes + 0.05), 0.3, 0.2)

    options = ["--axes=earth", "--max-speed=2", "--coast=grid"]
    is_drawn = sides(path, tmp_path, *options, "--extent=-0.15,-0.15,0.15,0.15") > 0
    is_side = np.isin(np.arange(120) % 40, [19, 20])
    np.testing.assert_array_equal(is_drawn, is_side | is_side[:, None])
    assert not sides(path, tmp_path, *options, "--extent=-3,-3,3,3").any()
    assert "texture" in run_cli("flow", path, *options, "--mesh", "--texture-only", status=2).stderr


def test_the_colour_scale_of_a_mesh_allows_for_its_large_faces(tmp_path):
    """Under a hundredth of the nodes cover most of the map, and have all the fast water."""
    lon, lat, faces = squares([*np.linspace(0, 0.1, 400), 1, 2], [0, 1])
    report, _ = probe(mesh(tmp_path, lon, lat, faces, np.where(lon > 0.5, 0.95, 0.1), 0))
    assert report["scale"] == [0, 1]
