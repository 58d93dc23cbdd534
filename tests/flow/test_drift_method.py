"""How particles move, and FTLE, against reference tracks and closed forms."""

import json
import re

import numpy as np
import pytest
from flow.currents import currents, stacked, write_netcdf
from PIL import Image
from scipy.spatial import ConvexHull, Delaunay
from scipy.spatial.transform import Rotation
from support import data_file, run_cli

RADIUS = 6371e3
DEGREE = np.radians(RADIUS)
DAY = 86400
DAYS = {"units": "days since 2000-01-01"}
EAST, NORTH, SPEED = {"units": "degrees_east"}, {"units": "degrees_north"}, {"units": "m s-1"}


def cases(name):
    return json.loads(data_file("flow", "models", "cases.json").read_text())[name]


def vector(lon, lat):
    lon, lat = np.radians(lon), np.radians(lat)
    return np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1)


def degrees(points):
    x, y, z = np.moveaxis(points, -1, 0)
    return np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))


def metres_between(places, others):
    ends = [vector(*np.transpose(p)) for p in (places, others)]
    return RADIUS * np.linalg.norm(ends[0] - ends[1], axis=-1)


def drift(path, starts, *options):
    """The particles' places, and their reports."""
    releases = [f"--release={lon:.12g},{lat:.12g}" for lon, lat in starts]
    particles = run_cli("drift", path, *releases, *options).json["particles"]
    return np.array([[p["lon"], p["lat"]] for p in particles]), particles


def curvilinear(field, lon, lat):
    east, north = (component + 0.0 * lon for component in field(lon, lat))
    placed = SPEED | {"coordinates": "lon lat"}
    return {
        "lon": ("y x", lon, EAST),
        "lat": ("y x", lat, NORTH),
        "u": ("y x", east, placed | {"standard_name": "eastward_sea_water_velocity"}),
        "v": ("y x", north, placed | {"standard_name": "northward_sea_water_velocity"}),
    }


def mesh(field, lon, lat, triangles):
    east, north = (component + 0.0 * lon for component in field(lon, lat))
    topology = {"cf_role": "mesh_topology", "topology_dimension": np.int32(2)}
    topology |= {"node_coordinates": "lon lat", "face_node_connectivity": "faces"}
    placed = SPEED | {"mesh": "mesh", "location": "node"}
    return {
        "mesh": ("", np.int32(0), topology),
        "faces": ("face corner", np.int32(triangles), {"start_index": np.int32(0)}),
        "lon": ("node", lon, EAST),
        "lat": ("node", lat, NORTH),
        "u": ("node", east, placed),
        "v": ("node", north, placed),
    }


def patch(kind, field, lon, lat):
    """The nodes of two axes as a grid of that kind."""
    x, y = np.meshgrid(lon, lat)
    if kind == "mesh":
        cells = np.column_stack([index.ravel() for index in np.indices(x.shape)])
        return mesh(field, x.ravel(), y.ravel(), Delaunay(cells).simplices)
    if kind == "curvilinear":
        return curvilinear(field, x + 0.01 * (y - y.mean()), y)
    return currents(field, lon, lat)


def spin(axis, seconds):
    """Solid-body rotation about a vector."""

    def field(lon, lat):
        velocity = 2 * np.pi * RADIUS / seconds * np.cross(axis, vector(lon, lat))
        return [
            (velocity * way).sum(-1) for way in (vector(lon + 90, 0 * lat), vector(lon, lat + 90))
        ]

    return field


def in_time(steps, days, **more):
    return stacked(steps, time=("time", np.array(days, float), DAYS | more))


def test_agulhas_tracks_end_where_scipy_puts_them(backend):
    case = cases("agulhas_2002.nc")
    for track in case["tracks"][:: 1 if backend == "openmp" else 4]:
        when = ("--time", track["start_step"], f"--days={track['days']}", "--backend", backend)
        end, _ = drift(data_file("flow", "agulhas_2002.nc"), [track["start"]], *when)
        assert metres_between(end, [track["end"]])[0] < case["track_tolerance_m"] / 10


def test_tracks_on_a_harbour_mesh_end_where_scipy_puts_them(backend):
    case = cases("adcirc_guanabara.nc")
    starts, ends = ([t[key] for t in case["tracks_from_step_0"]] for key in ("start", "end"))
    path = data_file("flow", "models", "adcirc_guanabara.nc")
    found, _ = drift(path, starts, "--days", 1 / 48, "--backend", backend)
    assert metres_between(found, ends).max() < case["track_tolerance_m"] / 4


@pytest.mark.parametrize("kind", ["regular", "uneven", "curvilinear", "mesh"])
def test_solid_body_rotation_closes_its_circle_over_the_poles_and_across_180(kind, tmp_path):
    """The circle runs along the meridians of 0° and 180°, and those beside it cross them."""
    axis = vector(90.0, 0.0)
    field = spin(axis, 400 * DAY)
    if kind == "mesh":
        i = np.arange(12000)
        lon, lat = i * 137.50776405 % 360, np.degrees(np.arcsin((2 * i + 1) / i.size - 1))
        variables = mesh(field, lon, lat, ConvexHull(vector(lon, lat)).simplices)
    elif kind == "curvilinear":
        band = vector(*np.meshgrid(np.arange(0, 360, 2.0), np.arange(-20, 21, 2.0)))
        variables = curvilinear(field, *degrees(band[..., [0, 2, 1]]))
    else:
        lat = np.linspace(-90, 90, 91)
        lon = np.arange(0, 360, 2.0)
        if kind == "uneven":
            lon, lat = lon + 9 * np.sin(np.radians(lon)), lat + 5 * np.sin(np.radians(2 * lat))
        variables = currents(field, lon, lat)

    path = write_netcdf(tmp_path / "spin.nc", variables)
    starts = np.array([[0, 0], [180, 45], [0.01, -20], [-10, 30], [77, 90]])
    for days in (100, -400):
        turn = Rotation.from_rotvec(axis * 2 * np.pi * days / 400)
        exact = np.column_stack(degrees(turn.apply(vector(*starts.T))))
        ends, particles = drift(path, starts, f"--days={days}", "--step=43200")
        assert {p["status"] for p in particles} == {"afloat"}
        # Interpolating east and north over 2° is up to 6 parts in 10,000 off.
        assert metres_between(ends, exact).max() < 7e-4 * 2 * np.pi * RADIUS * abs(days) / 400


@pytest.mark.parametrize(("last", "status"), [(89, "afloat"), (88, "afloat"), (86, "outside")])
def test_particles_cross_a_pole_that_is_within_a_cell_of_the_last_row(last, status, tmp_path):
    lon, lat = np.arange(0, 360, 2.0), np.arange(-last, last + 1, 2.0)
    path = write_netcdf(tmp_path / "cap.nc", currents(spin(vector(90.0, 0.0), 360 * DAY), lon, lat))
    ends, particles = drift(path, [[180, 80], [0, -80]], "--days=20")
    assert [p["status"] for p in particles] == [status] * 2
    assert (metres_between(ends, [[0, 80], [180, -80]]).max() < 2000) == (status == "afloat")


@pytest.mark.parametrize("kind", ["regular", "curvilinear", "mesh"])
def test_an_eddy_in_cells_of_two_metres_keeps_its_shape(kind, tmp_path):
    steps = np.linspace(-30, 30, 31) / DEGREE
    field = spin(vector(151.3, 60.0), 600)
    path = write_netcdf(tmp_path / "pool.nc", patch(kind, field, 151.3 + 2 * steps, 60 + steps))
    starts = [[151.3, 60 + 20 / DEGREE], [151.3 - 6 / DEGREE, 60]]
    ends, _ = drift(path, starts, "--days", 1800 / DAY)
    # Places are rounded to 6 mm, in each of some thousand steps.
    assert metres_between(ends, starts).max() < 0.25


def test_a_current_too_slow_for_one_step_still_adds_up(tmp_path):
    path = write_netcdf(tmp_path / "slow.nc", currents(lambda *_: (0.001, 0.0004)))
    end, _ = drift(path, [[15, 0]], "--days=0.5", "--step=1")
    assert (end[0] - [15, 0]) * DEGREE == pytest.approx([43.2, 17.28], abs=0.1)


def eastwards(tmp_path, speeds, days, **bounds):
    steps = [currents(lambda *_, u=u: (u, 0)) for u in speeds]
    variables = in_time(steps, days, **({"bounds": "span"} if bounds else {}))
    if bounds:
        variables["span"] = ("time two", np.array(bounds["span"], float), {})
    return write_netcdf(tmp_path / "east.nc", variables)


@pytest.mark.parametrize("step", [3600, 5000, 777.7])
@pytest.mark.parametrize(("start", "days"), [(0, 3.9), (0.25, 2.3), (3.5, -3.5)])
def test_currents_are_linear_between_uneven_times(start, days, step, tmp_path):
    times, speeds = [0, 1, 1.75, 3, 4], [0.1, 0.9, -0.3, 0.5, 0.2]
    date = np.datetime64("2000-01-01") + np.timedelta64(round(start * DAY), "s")
    path = eastwards(tmp_path, speeds, times)
    end, _ = drift(path, [[14, 0]], f"--time={date}", f"--days={days}", f"--step={step}")
    t = np.linspace(start, start + days, 100001)
    gone = np.interp((t[1:] + t[:-1]) / 2, times, speeds).mean() * days * DAY
    assert (end[0, 0] - 14) * DEGREE == pytest.approx(gone, abs=0.1 if step == 3600 else 30)


def test_a_given_step_is_obeyed_even_across_several_fields(tmp_path):
    """One step is Simpson's rule, which sees only the first, the middle and the last field."""
    path = eastwards(tmp_path, [0.1, 0.9, 0.2, 0.9, 0.3], range(5))
    end, _ = drift(path, [[14, 0]], "--days=4", f"--step={4 * DAY}")
    assert (end[0, 0] - 14) * DEGREE == pytest.approx(0.2 * 4 * DAY, abs=1)


def test_means_hold_at_the_middle_of_their_periods(tmp_path):
    path = eastwards(tmp_path, [0.2, 0.4], [0, 1], span=[[0, 1], [1, 4]])
    end, _ = drift(path, [[14, 0]], "--days=2")
    assert (end[0, 0] - 14) * DEGREE == pytest.approx(0.3 * 2 * DAY, abs=0.1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--time=6", "--days=3.5"], "past the last time step, 2000-01-14. There are 2 days"),
        (["--time=2", "--days=-2.1"], "past the first time step, 2000-01-01. There are 2 days"),
        (["--time=1", "--days=9"], "gap in time at 2000-01-05. There are 3 days"),
        (["--time=6", "--days=-2"], "gap in time at 2000-01-11. There are 1 days"),
    ],
)
def test_a_drift_that_the_series_cannot_carry_is_refused_with_its_days(options, words, tmp_path):
    path = eastwards(tmp_path, [0.1] * 9, [0, 1, 2, 3, 4, 10, 11, 12, 13])
    assert words in run_cli("drift", path, "--release=14,0", *options, status=1).stderr
    assert words in run_cli("flow", path, "--colour=ftle", *options, status=1).stderr


def test_a_drift_stops_short_of_a_damaged_step(tmp_path):
    data = bytearray(data_file("flow", "agulhas_2002.nc").read_bytes())
    data[700_000:700_400] = bytes(400)
    (tmp_path / "damaged.nc").write_bytes(data)
    command = ("drift", tmp_path / "damaged.nc", "--release=28,-37", "--time=100")
    message = run_cli(*command, "--days=200", status=1).stderr
    days = re.search(r"is damaged.* There are (\d+) days up to it", message)[1]
    run_cli(*command, "--days", days)
    run_cli(*command, "--days", f"{days}.1", status=1)


def test_undated_steps_and_a_wild_step_are_refused(tmp_path):
    plain = currents(lambda *_: (1, 0))
    undated = write_netcdf(tmp_path / "undated.nc", stacked([plain, plain]))
    assert "no dates" in run_cli("drift", undated, "--release=14,0", "--days=1", status=1).stderr
    steady = write_netcdf(tmp_path / "steady.nc", plain)
    wild = ("--release=14,0", "--days=900", "--step=1e7")
    assert "too far" in run_cli("drift", steady, *wild, status=2).stderr


@pytest.mark.parametrize("kind", ["regular", "curvilinear"])
@pytest.mark.parametrize("step", [3600, 9 * DAY])
def test_nothing_slips_through_a_diagonal_chain_of_land(kind, step, tmp_path):
    variables = patch(kind, lambda *_: (0.5, -0.5), np.linspace(10, 20, 11), np.linspace(-4, 4, 9))
    variables["u"][1][np.arange(9), np.arange(9) + 1] = np.nan
    path = write_netcdf(tmp_path / "chain.nc", variables)
    starts = [[13.9 + offset, 1.1] for offset in np.linspace(-1, 1, 41)]
    ends, particles = drift(path, starts, "--days=9", f"--step={step}")
    assert {p["status"] for p in particles} == {"beached"}

    # The shore is where the nearest node changes, and the water reaches it at its own speed.
    columns = ends[:, 0] - (0.01 * ends[:, 1] if kind == "curvilinear" else 0)
    assert np.minimum(abs(columns % 1 - 0.5), abs(ends[:, 1] % 1 - 0.5)).max() < 1e-3
    assert (ends[:, 1] > columns - 15 - 1e-3).all()
    seconds = [p["elapsed_s"] for p in particles]
    assert seconds == pytest.approx(metres_between(starts, ends) / np.hypot(0.5, 0.5), rel=0.01)


def test_a_mesh_beaches_on_an_island_and_lets_go_at_its_open_side(tmp_path):
    variables = patch("mesh", lambda *_: (1, 0), np.linspace(10, 11, 11), np.linspace(0, 1, 11))
    dims, faces, attributes = variables["faces"]
    lon, lat = (variables[name][1][faces].mean(1) for name in ("lon", "lat"))
    is_island = (abs(lon - 10.55) < 0.05) & (abs(lat - 0.5) < 0.1)
    variables["faces"] = (dims, faces[~is_island], attributes)
    path = write_netcdf(tmp_path / "island.nc", variables)
    ends, particles = drift(path, [[10.13, 0.47], [10.13, 0.83]], "--days=2", "--step=40000")
    assert [p["status"] for p in particles] == ["beached", "outside"]
    assert ends[:, 0] == pytest.approx([10.5, 11], abs=1e-4)


def test_land_gaps_and_the_edge_are_told_apart_and_land_does_not_slow_the_water(tmp_path):
    steps = [currents(lambda *_: (1, 0)) for _ in range(3)]
    for number, step in enumerate(steps):
        step["u"][1][6, 5:] = np.nan
        step["u"][1][2, 5] = np.nan if number > 0 else 1
    path = write_netcdf(tmp_path / "three.nc", in_time(steps, [0, 10, 20]))
    ends, particles = drift(path, [[10, 2], [10, -2], [10, 1.4]], "--days=20")
    assert [p["status"] for p in particles] == ["beached", "in_gap", "outside"]
    assert ends[:, 0] == pytest.approx([14.5, 14.5, 20.5], abs=1e-4)
    assert particles[2]["elapsed_s"] == pytest.approx(10.5 * DEGREE * np.cos(np.radians(1.4)), 1e-5)


def test_diffusion_has_its_variance_and_depends_on_the_seed_alone(tmp_path):
    lat = np.linspace(50, 70, 9)
    path = write_netcdf(tmp_path / "still.nc", currents(lambda *_: (0, 1e-6), lat=lat))
    cloud = ("--count=4001", "--diffusivity=100", "--days=0.3")
    ends, _ = drift(path, [[15, 60]], *cloud)
    spread = (ends - [15, 60]) * [DEGREE / 2, DEGREE] / np.sqrt(2 * 100 * 0.3 * DAY)
    assert np.cov(spread.T) == pytest.approx(np.eye(2), abs=0.07)
    assert abs(spread.mean(0)).max() < 0.05
    assert (spread**4).mean() == pytest.approx(3, abs=0.3)

    looks = ("--threads=1", "--interval=1234", "-o", tmp_path / "tracks.nc")
    assert (drift(path, [[15, 60]], *cloud, *looks)[0] == ends).all()
    assert (drift(path, [[15, 60]], *cloud, "--seed=7")[0] != ends).any(1).all()


def ftle(path, places, *options):
    probes = [f"--probe={lon},{lat}" for lon, lat in places]
    report = run_cli("flow", path, "--colour=ftle", "--size=24x20", *probes, *options).json
    return report, np.array([p["value"] for p in report["probes"]], float)


def test_agulhas_ftle_is_that_of_the_reference(backend):
    case = cases("agulhas_2002.nc")
    for point in case["ftle"][:: 1 if backend == "openmp" else 4]:
        options = ("--time", point["start_step"], "--range=0,1", "--backend", backend)
        report, values = ftle(data_file("flow", "agulhas_2002.nc"), [point["at"]], *options)
        assert report["days"] == point["days"]
        assert values[0] == pytest.approx(point["per_day"], abs=case["ftle_tolerance_per_day"] / 5)


def saddle(lon, lat):
    """Stretches by 0.2 a day along one diagonal, and shrinks by 0.3 along the other."""
    x, y = (lon + 180) % 360 - 180 - 15, lat - 60
    return np.array([-0.05 * x / 2 + 0.25 * y, 0.25 * x / 2 - 0.05 * y]) * DEGREE / DAY


@pytest.mark.parametrize(
    ("kind", "projection"),
    [("regular", "map"), ("regular", "globe"), ("curvilinear", "mercator"), ("mesh", "polar")],
)
def test_ftle_of_a_saddle_is_its_strain_at_every_pixel(kind, projection, tmp_path):
    steps = np.linspace(-0.4, 0.4, 9)
    path = write_netcdf(tmp_path / "saddle.nc", patch(kind, saddle, 15 + 2 * steps, 60 + steps))
    view = ("--projection", projection, "--extent=14.98,59.99,15.02,60.01")
    for days, rate in ((2, 0.2), (-2, 0.3)):
        report, values = ftle(path, [[15, 60], [15.79, 60.39]], *view, f"--days={days}")
        assert [values[0], *report["extremes"]] == pytest.approx([rate] * 3, abs=0.005)
        assert rate <= report["scale"][1] < 1.4 * rate
        assert np.isnan(values[1]) == (days > 0)


def test_ftle_is_grey_where_the_drift_leaves_and_films_leave_out_the_last_steps(tmp_path):
    path = eastwards(tmp_path, [1.0] * 5, range(5))
    options = ("--days=2", "--size=110x90", "--range=-1,1", "--no-arrows")
    done = run_cli("flow", path, "--colour=ftle", *options, "-o", f"{tmp_path}/frames/")
    assert done.json["frames"] == 3
    assert "left out" in done.stderr

    pixels = np.asarray(Image.open(tmp_path / "frames" / "frame-00002.png").convert("RGB"), int)
    is_red = pixels[..., 0] > pixels[..., 1] + 80
    row = is_red[np.argmax(is_red.sum(1))]
    first = np.argmax(row)
    reach = 110 * (1 - 2 * DAY / DEGREE / 11)
    assert row[first : first + 110].sum() == pytest.approx(reach, abs=3)
    assert np.ptp(pixels[np.argmax(is_red.sum(1)), first + 103]) < 20
