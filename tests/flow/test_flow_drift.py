"""The drift command: its releases, its files, its pictures and its messages."""

import csv
import json
import os
import shutil
import subprocess
from datetime import date, timedelta

import numpy as np
import pytest
from flow.currents import currents, stacked, write_netcdf
from PIL import Image
from scipy.io import netcdf_file
from scipy.stats import kstest
from support import IS_SANITIZED, data_file, program, run_cli

DEGREE = np.radians(6371e3)
DAY = 86400
PINK, ORANGE = (0xFF, 0x5C, 0xAD), (0xFF, 0x8A, 0x00)
TINY = ("--size=400x300", "--steps=2", "--coast=grid", "--no-arrows")


def channel(path, calendar="standard", lon=None, days=40):
    """Water that goes a degree east each day on the equator, to a coast at 17.5°E."""
    lon = np.linspace(10, 20, 11) if lon is None else lon
    step = currents(lambda x, _: (np.where(abs(x - 19) < 1.5, np.nan, DEGREE / DAY), 0), lon)
    time = ("time", [0.0, days], {"units": "days since 2000-02-01", "calendar": calendar})
    return write_netcdf(path, stacked([step, step], time=time))


@pytest.fixture
def sea(tmp_path):
    return channel(tmp_path / "sea.nc")


def rows_of(path):
    with path.open(encoding="utf-8") as table:
        return list(csv.DictReader(table))


def places_of(rows):
    return np.array([[row["lon"], row["lat"]] for row in rows], float)


def metres_between(a, b):
    (lon, lat), (lon2, lat2) = np.radians(a).T, np.radians(b).T
    chord = (
        np.sin((lat - lat2) / 2) ** 2 + np.cos(lat) * np.cos(lat2) * np.sin((lon - lon2) / 2) ** 2
    )
    return 2 * 6371e3 * np.arcsin(np.sqrt(chord))


def pixels_of(path, colour):
    """The columns of the pixels of that colour, below the key."""
    picture = np.asarray(Image.open(path).convert("RGB"), int)[170:]
    return np.nonzero(np.abs(picture - colour).max(-1) < 12)[1]


def test_saved_tracks_have_the_ends_and_lengths_of_the_reference(backend, tmp_path):
    cases = json.loads(data_file("flow", "models", "cases.json").read_text())["agulhas_2002.nc"]
    for case in cases["tracks"][:: 4 if backend == "opencl" else 1]:
        start = date(2002, 1, 1) + timedelta(case["start_step"])
        report = run_cli(
            *("drift", data_file("flow", "agulhas_2002.nc"), "--backend", backend),
            *("--release={},{}".format(*case["start"]), "--time", start, f"--days={case['days']}"),
            *("-o", tmp_path / "a.csv"),
        ).json
        rows = rows_of(tmp_path / "a.csv")
        track = places_of(rows)
        assert list(track[0]) == case["start"]
        assert list(track[-1]) == list(places_of(report["particles"])[0])
        assert metres_between(track[-1], case["end"]) < cases["track_tolerance_m"]
        length_km = metres_between(track[1:], track[:-1]).sum() / 1000
        assert length_km == pytest.approx(case["path_km"], abs=0.2)
        assert rows[-1]["time"] == report["end"] == f"{start + timedelta(case['days'])}T00:00:00"


def test_a_table_of_tracks_ends_each_where_and_when_it_stopped(sea, tmp_path):
    options = ("--release=11,0", "--release=16.25,0", "--time=2000-02-03T06:00", "--days=2.5")
    report = run_cli("drift", sea, *options, "--interval=86400", "-o", tmp_path / "a.csv").json
    rows = rows_of(tmp_path / "a.csv")
    assert [row["particle"] for row in rows] == list("0000111")
    assert [row["status"] for row in rows] == ["afloat"] * 6 + ["beached"]
    assert places_of(rows)[:, 0] == pytest.approx([11, 12, 13, 13.5, 16.25, 17.25, 17.5], abs=2e-3)
    assert [row["time"][8:16] for row in rows[:4]] == [
        "03T06:00",
        "04T06:00",
        "05T06:00",
        "05T18:00",
    ]
    assert float(rows[-1]["elapsed_s"]) == pytest.approx(1.25 * DAY, abs=200)
    assert report["counts"] == {"afloat": 1, "beached": 1, "outside": 0, "in_gap": 0}


def test_netcdf_holds_cf_trajectories_in_the_calendar_of_the_currents(tmp_path):
    (tmp_path / "at.csv").write_text("name,lon,lat\nÆrø,11,0\nB,16.25,0\n", encoding="utf-8")
    sea = channel(tmp_path / "sea.nc", "360_day")
    options = ("--releases", tmp_path / "at.csv", "--time=2000-02-29", "--days=3")
    report = run_cli("drift", sea, *options, "--interval=86400", "-o", tmp_path / "a.nc").json
    assert report["end"] == "2000-03-02T00:00:00"
    with netcdf_file(tmp_path / "a.nc", mmap=False) as file:
        assert (file.Conventions, file.featureType) == (b"CF-1.8", b"trajectory")
        time, lon, status = (file.variables[name] for name in ("time", "lon", "status"))
        assert file.variables["trajectory"].cf_role == b"trajectory_id"
        assert (time.units, time.calendar) == (b"seconds since 2000-02-29T00:00:00", b"360_day")
        assert list(time[:]) == [0, DAY, 2 * DAY, 3 * DAY]
        assert lon.dimensions == ("trajectory", "time")
        assert np.allclose(lon[:], [[11, 12, 13, 14], [16.25, 17.25, 17.5, 17.5]], atol=2e-3)
        assert status[:].tolist() == [[0, 0, 0, 0], [0, 0, 1, 1]]
        assert status.flag_meanings.split()[:2] == [b"afloat", b"beached"]
        assert file.variables["release"][:].tobytes() == "Ærø".encode() + b"B\0\0\0\0"


@pytest.mark.parametrize(("start", "days", "end"), [(179, 2, -179), (181, 2, 183), (-179, -2, 179)])
def test_longitudes_keep_their_range_and_geojson_is_cut_at_180(start, days, end, tmp_path):
    sea = channel(tmp_path / "sea.nc", lon=np.arange(-178.0, 182, 4))
    options = (f"--release={start},0", "--time=2000-02-10", f"--days={days}", "--interval=50000")
    report = run_cli("drift", sea, *options, "-o", tmp_path / "a.geojson").json
    assert report["particles"][0]["lon"] == pytest.approx(end, abs=1e-4)
    (feature,) = json.loads((tmp_path / "a.geojson").read_text())["features"]
    line = feature["geometry"]["coordinates"]
    if start == 181:
        assert (feature["geometry"]["type"], line[0], len(line)) == ("LineString", [-179, 0], 5)
    else:
        assert feature["geometry"]["type"] == "MultiLineString"
        assert [line[0][-1][0], line[1][0][0]] == [90 * days, -90 * days]


def test_many_bands_give_the_same_files_on_any_threads(sea, tmp_path):
    options = ("--release=16,0", "--count=13001", "--radius=90", "--days=1", "--interval=14400")
    for threads, name in ((1, "a.csv"), (3, "b.csv"), (2, "c.nc")):
        report = run_cli("drift", sea, *options, f"--threads={threads}", "-o", tmp_path / name).json
    assert "particles" not in report and report["released"] == 13001
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    ends = places_of({row["particle"]: row for row in rows_of(tmp_path / "a.csv")}.values())
    with netcdf_file(tmp_path / "c.nc", mmap=False) as file:
        assert np.array_equal(file.variables["lon"][:, -1], ends[:, 0])
        assert (file.variables["status"][:, -1] == 1).sum() == report["counts"]["beached"] > 0


def test_a_cloud_is_even_over_the_wet_part_of_its_disc_and_follows_its_seed(sea):
    def cloud(lon, seed):
        options = (f"--release={lon},0", "--count=3000", "--radius=100", f"--seed={seed}")
        return places_of(run_cli("drift", sea, *options, "--days=0").json["particles"])

    whole, cut = cloud(13, 1), cloud(17.4999, 1)
    assert np.array_equal(whole, cloud(13, 1)) and not np.allclose(whole, cloud(13, 2))
    for places, lon, angle in ((whole, 13, np.pi), (cut, 17.4999, np.pi / 2)):
        assert kstest((metres_between(places, [lon, 0]) / 1e5) ** 2, "uniform").pvalue > 0.001
        bearings = np.arctan2(places[:, 1], lon - places[:, 0])
        assert kstest(bearings / angle, "uniform", (-1, 2)).pvalue > 0.001


@pytest.mark.parametrize("days", [0.1, 1])
def test_beaching_lists_the_beached_in_each_format_even_if_there_are_none(days, sea, tmp_path):
    options = ("--release=16.5,0", "--count=50", "--radius=50", f"--days={days}", "--save=beaching")
    for name in ("a.csv", "a.nc", "a.geojson"):
        particles = run_cli("drift", sea, *options, "-o", tmp_path / name).json["particles"]
    numbers = [i for i, p in enumerate(particles) if p["status"] == "beached"]
    ends = [[particles[i]["lon"], particles[i]["lat"]] for i in numbers]
    assert bool(numbers) == (days == 1)
    assert [int(row["particle"]) for row in rows_of(tmp_path / "a.csv")] == numbers
    features = json.loads((tmp_path / "a.geojson").read_text())["features"]
    assert [feature["geometry"]["coordinates"] for feature in features] == ends
    subprocess.run(["ncdump", tmp_path / "a.nc"], check=True, capture_output=True)
    with netcdf_file(tmp_path / "a.nc", mmap=False) as file:
        assert list(file.variables["particle"][:]) == numbers
        assert list(file.variables["lat"][:]) == [lat for _, lat in ends]
        assert list(file.variables["time"][:]) == [particles[i]["elapsed_s"] for i in numbers]


def test_density_is_the_histogram_of_those_afloat(sea, tmp_path):
    options = ("--release=16,2", "--count=2000", "--radius=90", "--days=1", "--save=density")
    for name in ("a.csv", "a.nc", "a.geojson"):
        report = run_cli("drift", sea, *options, "--cell=0.25", "-o", tmp_path / name).json
    afloat = places_of(p for p in report["particles"] if p["status"] == "afloat")
    with netcdf_file(tmp_path / "a.nc", mmap=False) as file:
        lon, lat, counts, per_km2 = (
            file.variables[n][:] for n in ("lon", "lat", "particles", "per_km2")
        )
    edges = [np.append(axis - 0.125, axis[-1] + 0.125) for axis in (lat, lon)]
    assert np.array_equal(counts, np.histogram2d(*afloat.T[::-1], edges)[0])
    assert counts.sum() == len(afloat) < 2000
    km2 = (DEGREE / 4000) ** 2 * np.cos(np.radians(lat))[:, None]
    assert np.allclose(per_km2, counts / km2, rtol=1e-5)
    rows = rows_of(tmp_path / "a.csv")
    assert [int(row["particles"]) for row in rows] == list(counts[counts > 0])
    features = json.loads((tmp_path / "a.geojson").read_text())["features"]
    assert [f["geometry"]["coordinates"] for f in features] == places_of(rows).tolist()


POINTS = [
    {"type": "Feature", "properties": {}, "geometry": {"type": "Point", "coordinates": place}}
    for place in ([11.5, -1.25], [12, 2])
]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Site;Latitude (°N);Longitude (°E)\r\nKöln;-1,25;11,5\r\nB;2;12\r\n", "windows-1252"),
        ("\ufeffSpill sites\n\nid\tlon\tlat\n1\t11°30′E\t1°15′S\n2\t12°E\t2°N\n", "utf-8"),
        ("latitude,longitude\ndegrees_north,degrees_east\n-1.25,11.5\n2,12\n", "utf-8"),
        ("11.5 -1.25\n12 2\n", "utf-8"),
        ("lat,ns,lon,ew\n1.25,S,11.5,E\n2,N,12,E\n", "utf-8"),
        (json.dumps({"type": "FeatureCollection", "features": POINTS}), "utf-8"),
    ],
    ids=["spreadsheet", "angles", "erddap", "bare", "hemispheres", "geojson"],
)
def test_releases_are_read_as_people_save_them(text, encoding, sea, tmp_path):
    table = tmp_path / ("at.geojson" if text[0] == "{" else "at.txt")
    table.write_bytes(text.encode(encoding))
    options = ("--release=13,0", "--releases", table, "--encoding", encoding, "--days=0")
    ends = places_of(run_cli("drift", sea, *options).json["particles"])
    assert np.allclose(ends, [[13, 0], [11.5, -1.25], [12, 2]], atol=1e-6)


def test_the_time_of_a_table_is_obeyed_and_the_days_end_with_the_series(sea, tmp_path):
    (tmp_path / "at.csv").write_text(
        "lon,lat,date,time\n11,0,8.3.2000,12:00\n12,0,8.3.2000,12:00\n"
    )
    report = run_cli("drift", sea, "--releases", tmp_path / "at.csv").json
    assert (report["start"], report["days"]) == ("2000-03-08T12:00:00", 3.5)
    said = run_cli("drift", sea, "--releases", tmp_path / "at.csv", "--time=0", status=1).stderr
    assert "not the one in the table" in said


@pytest.mark.parametrize(
    ("table", "start", "unused"),
    [
        ("11 0 2000-03-08 12:00\n12 0 2000-03-08 12:00\n", "2000-03-08T12", 0),
        ("lon,lat,start\n11,0,8.3.2000\n", "2000-03-08T00", 0),
        ("event,lon,lat\nSpill,11,0\nWreck,12,0\n", "2000-02-01T00", 0),
        ("lon,lat,country,count,radius_km,depth\n11,0,NO,9,5,20\n", "2000-02-01T00", 3),
    ],
)
def test_other_columns_are_obeyed_or_named_if_they_matter(table, start, unused, sea, tmp_path):
    (tmp_path / "at.txt").write_text(table)
    report = run_cli("drift", sea, "--releases", tmp_path / "at.txt", "--days=0").json
    assert (report["start"][:13], len(report["warnings"])) == (start, unused)


def test_a_drift_of_no_days_has_one_time(sea, tmp_path):
    for name in ("a.csv", "a.nc", "a.geojson"):
        run_cli("drift", sea, "--release=11,1", "--days=0", "-o", tmp_path / name)
    assert places_of(rows_of(tmp_path / "a.csv")).tolist() == [[11, 1]]
    with netcdf_file(tmp_path / "a.nc", mmap=False) as file:
        assert list(file.variables["time"][:]) == [0]
    (feature,) = json.loads((tmp_path / "a.geojson").read_text())["features"]
    assert feature["geometry"] == {"type": "Point", "coordinates": [11, 1]}


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("name,lon,lat\nA,11,0\nInland,19,1\nC,19,2\n", ["19,1 (“Inland”) is on land", "2 of 3"]),
        ("lon,lat\n11,0\n1,12\n", ["1,12 (line 3) is outside the grid", "swapped"]),
        ("lon,lat\n11,0\n12,\n", ["at.csv", "Line 3"]),
        ("a,b\n11,0\n", ["“lon”"]),
        ("lon,lat,end_lon,end_lat\n11,0,12,0\n", ["one column named “lon”"]),
        ("lon,lat,time\n11,0,2000-02-01\n12,0,2000-02-02\n", ["start at once", "2000-02-02"]),
        ("lon,lat,date\n11,0,02/03/2000\n", ["not clearly a date"]),
    ],
)
def test_a_table_that_cannot_be_released_is_refused_with_its_cause(table, words, sea, tmp_path):
    (tmp_path / "at.csv").write_text(table)
    said = run_cli("drift", sea, "--releases", tmp_path / "at.csv", status=1).stderr
    assert all(word in said for word in words), said


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--days=1", "--release"),
        ("--release=11", "not LON,LAT"),
        ("--release=11,0 --save=density -o {}/a.png", ".csv .nc .geojson"),
        ("--release=11,0 --days=20 --interval=1 -o {}/a.csv", "million"),
        (
            "--release=11,0 --count=9 --radius=99 --days=1 --save=density --cell=1e-5 -o {}/a.nc",
            "cells",
        ),
        ("--release=11,0 --save=density --cell=500 -o {}/a.csv", "in degrees"),
        ("--release=11,0 --texture-only", "Unknown option"),
    ],
)
def test_options_that_cannot_work_are_refused(options, words, sea, tmp_path):
    assert words in run_cli("drift", sea, *options.format(tmp_path).split(), status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["sea.nc"]


def test_drift_and_flow_share_the_options_that_suit_both():
    drift, flow = (run_cli(name, "--help", as_json=False).stdout for name in ("drift", "flow"))
    assert all(option in drift and option in flow for option in ("--u=", "--policy="))
    assert "--cell=" in drift and "--cell=" not in flow


def test_options_that_do_nothing_are_named(sea):
    options = ("--projection=map", "--zoom=2", "--cell=1", "--interval=60", "--count=2")
    assert len(run_cli("drift", sea, "--release=11,0", *options).json["warnings"]) == 4


def test_the_table_of_releases_is_not_written_over(sea, tmp_path):
    table = tmp_path / "at.csv"
    table.write_text("lon,lat\n11,0\n")
    assert "at.csv" in run_cli("drift", sea, "--releases", table, "-o", table, status=1).stderr
    assert table.read_text() == "lon,lat\n11,0\n"


@pytest.mark.parametrize("count", [1, 500])
def test_a_figure_shows_the_afloat_and_the_beached_where_they_are(count, sea, tmp_path):
    options = ("--release=11,-1", "--release=16.5,-1", f"--count={count}", "--radius=1", "--days=2")
    run_cli("drift", sea, *options, *TINY, "--extent=10,-3,18,3", "-o", tmp_path / "a.png")
    afloat, beached = (pixels_of(tmp_path / "a.png", colour) for colour in (PINK, ORANGE))
    assert np.median(beached) - np.median(afloat) == pytest.approx(50 * (17.5 - 13), abs=3)


def test_the_key_keeps_off_the_cloud_and_the_coast(sea, tmp_path):
    """The cloud is in the north-west, and the coast runs down the east."""
    options = ("--release=10.5,2.5", "--count=300", "--radius=20", "--days=0.1", *TINY[1:])
    options += ("--size=640x480", "--extent=10,-3,18,3", "--colour-map=tide")
    run_cli("drift", sea, *options, "-o", tmp_path / "a.png")
    picture = np.asarray(Image.open(tmp_path / "a.png").convert("RGB"), int)
    rows, columns = np.nonzero((picture.max(-1) < 50) & (picture.min(-1) > 15))
    assert np.median(rows) > 400 and np.median(columns) < 250


def test_a_drift_near_a_pole_is_drawn_on_a_polar_map(tmp_path):
    globe = currents(lambda *_: (0.1, 0), np.arange(0, 360, 2.0), np.arange(-89, 90, 2.0))
    options = (write_netcdf(tmp_path / "globe.nc", globe), "--release=0,-85", *TINY)
    run_cli("drift", *options, "-o", tmp_path / "a.png")
    run_cli("drift", *options, "--projection=polar", "-o", tmp_path / "b.png")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()


def test_a_film_is_paced_by_date_and_resumes_only_the_same_drift(sea, tmp_path):
    options = ("--release=15,-1", "--days=-3", "--interval=86400", *TINY, "--extent=10,-3,18,3")
    run_cli("drift", sea, *options, "--time=2000-02-09", "-o", tmp_path / "film")
    frames = sorted((tmp_path / "film").glob("*.png"))
    columns = [np.median(pixels_of(frame, PINK)) for frame in frames]
    assert np.diff(columns) == pytest.approx([-50] * 3, abs=1.5)
    (warning,) = run_cli("drift", sea, *options, "--time=1", "-o", tmp_path / "film").json[
        "warnings"
    ]
    assert "(time)" in warning


def test_a_film_over_ftle_has_its_frames_up_to_the_end_of_the_series(tmp_path):
    options = ("--release=28,-36", "--time=363", "--days=1", "--interval=86400", "--colour=ftle")
    options += ("--size=40x30", "-o", tmp_path / "film")
    report = run_cli("drift", data_file("flow", "agulhas_2002.nc"), *options).json
    assert report["warnings"] == [] and len(list((tmp_path / "film").glob("*.png"))) == 2


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="no ffmpeg")
def test_a_video_has_a_frame_for_each_interval(sea, tmp_path):
    options = (
        "--release=11,0",
        "--days=1",
        "--interval=43200",
        "--frame-size=640x360",
        "--steps=2",
    )
    run_cli("drift", sea, *options, "-o", tmp_path / "a.mp4")
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        tmp_path / "a.mp4",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "gray",
        "-",
    ]
    assert len(subprocess.run(command, capture_output=True, check=True).stdout) == 3 * 640 * 360


@pytest.mark.skipif(IS_SANITIZED, reason="AddressSanitizer keeps freed memory")
def test_memory_does_not_grow_with_the_days(tmp_path):
    step = currents(lambda *_: (0.001, 0))
    time = ("time", np.arange(200.0), {"units": "days since 2000-01-01"})
    sea = write_netcdf(tmp_path / "sea.nc", stacked([step] * 200, time=time))

    def peak_megabytes(days):
        command = [program("quadrant-cli"), "drift", sea, "--release=15,0", "--count=20000"]
        command += [f"--days={days}", "--step=86400", "--interval=86400", "--backend=openmp"]
        command += ["--radius=9", "--threads=2", "-o", tmp_path / "a.nc"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
            _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        return usage.ru_maxrss / 1024

    assert peak_megabytes(7) + 8 > peak_megabytes(199)
    assert (tmp_path / "a.nc").stat().st_size > 64e6


def test_a_flat_grid_keeps_to_its_metres(tmp_path):
    options = (data_file("flow", "models", "dflow_polygons.nc"), "--release=625,761")
    (end,) = run_cli("drift", *options, "-o", tmp_path / "a.csv").json["particles"]
    first, *_, last = rows_of(tmp_path / "a.csv")
    assert (first["x"], first["y"], float(last["x"])) == ("625", "761", end["x"])
    assert 0 < end["x"] - 625 < 2 * end["elapsed_s"]
    assert "has none" in run_cli("drift", *options, "-o", tmp_path / "a.geojson", status=2).stderr

    (tmp_path / "at.csv").write_text("x,y\n625,761\n")
    options = (options[0], "--releases", tmp_path / "at.csv")
    assert "--flat" in run_cli("drift", *options, status=1).stderr
    assert run_cli("drift", *options, "--flat").json["particles"] == [end]
