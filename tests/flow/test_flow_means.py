"""Steps chosen by date, means over a period, and the numbers as NetCDF."""

import json

import numpy as np
import pytest
from flow.currents import LAT, LON, currents, probe, stacked, write_netcdf
from PIL import Image
from scipy.io import netcdf_file
from support import data_file, run_cli

DAYS = {"units": "days since 2020-01-01"}
MONTHS = np.array([[0.0, 31], [31, 60], [60, 91]])
PLACE = (15, 0)


def series(path, days, east=None, bounds=None, **time):
    """The eastward current of each step is a tenth of its number, unless it is given."""
    east = np.arange(len(days)) / 10 if east is None else east
    variables = stacked([currents(lambda *_, s=speed: (s, 0.1)) for speed in east])
    variables["time"] = ("time", np.array(days, float), DAYS | time)
    if bounds is not None:
        variables["time"][2]["bounds"] = "ends"
        variables["ends"] = ("time two", bounds, {})
    return write_netcdf(path / "a.nc", variables)


def mean(path, *options, place=PLACE):
    report, _ = probe(path, place, options=["--mean", *options])
    return report, report["probes"][0]


@pytest.mark.parametrize(
    ("days", "more", "steps"),
    [
        (
            np.arange(8) / 4,
            {},
            {"3": 3, "2020-01-02": 4, "2020-01-01T08:59": 1, "2020-1-1 09:01:00Z": 2}
            | {"2020-01-02T02:00+08:00": 3, "2020-01": 0},
        ),
        ([0.5, 1.5, 2.5], {}, {"2020-01-01": 0, "2020-01-03": 2}),
        ([0, 31, 60], {"bounds": MONTHS}, {"2020-01-30": 0, "2020-02": 1, "2020-03-31T23:00": 2}),
        ([31, 60, 91], {"bounds": MONTHS}, {"2020-01": 0, "2020-02-01": 1}),
        ([58, 59, 60], {"calendar": "360_day"}, {"2020-02-30": 1, "2020-03": 2}),
    ],
)
def test_a_date_chooses_its_step(days, more, steps, tmp_path):
    path = series(tmp_path, days, **more)
    for date, step in steps.items():
        report, found = probe(path, PLACE, options=["--time", date])
        assert (report["step"], found[0, 0]) == (step, pytest.approx(step / 10)), date


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--time=2020-01-04", "from 2020-01-01 to 2020-01-03"),
        ("--time=2019-12", "from 2020-01-01 to 2020-01-03"),
        ("--time=2020-02-30", "neither"),
        ("--time=2020-01-01T24:30", "neither"),
        ("--time=-1", "neither"),
        ("--time=2020", "no time step 2020"),
        ("--times=2020-01-02:2020-02", "from 2020-01-01 to 2020-01-03"),
        ("--times=2020-01-03:2020-01-01", "No time step"),
    ],
)
def test_a_date_that_is_not_in_the_series_is_refused(option, cause, tmp_path):
    assert cause in run_cli("flow", series(tmp_path, [0, 1, 2]), option, status=2).stderr


def test_undated_steps_have_no_date(tmp_path):
    path = series(tmp_path, [0, 1], units="steps")
    assert "no dates" in run_cli("flow", path, "--time=2020-01-01", status=2).stderr
    assert mean(path)[1]["east"] == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("times", "first", "count"),
    [
        ("1:3", 1, 2),
        ("2020-01-02", 4, 4),
        ("2020-01-01T06:00:2020-01-01T18:00", 1, 3),
        ("2020-01-01T06:00+06:00:2020-01-02", 0, 8),
        ("2020-01-02T12:00:", 6, 4),
        (":2020-01-01", 0, 4),
    ],
)
def test_a_period_includes_its_last_date_but_not_its_last_number(times, first, count, tmp_path):
    report, _ = mean(series(tmp_path, np.arange(10) / 4), "--times", times)
    assert (report["step"], report["steps_averaged"]) == (first, count)


def test_monthly_means_agree_with_xarray(backend):
    cases = json.loads(data_file("flow", "models", "cases.json").read_text())["agulhas_2002.nc"]
    for case in cases["monthly_means"]:
        options = ["--times", case.pop("month"), "--colour=eke", "--backend", backend]
        path = data_file("flow", "agulhas_2002.nc")
        report, found = mean(path, *options, place=(case["lon"], case["lat"]))
        assert {key: found[key] for key in case} == pytest.approx(case, abs=cases["mean_tolerance"])
        assert (found["value"], found["speed"]) == (
            found["eddy_kinetic_energy"],
            found["speed_of_mean"],
        )
    assert (report["title"], report["subtitle"]) == (
        "July 2002",
        "Ocean currents · mean of 31 steps",
    )


@pytest.mark.parametrize(
    ("days", "bounds", "weights"),
    [
        ([0, 31, 60], MONTHS, [31, 29, 31]),
        ([0, 1, 2, 3, 4, 7, 10, 13], None, [1, 1, 1, 1, 2, 3, 3, 3]),
        ([0, 1, 2, 50, 51], None, [1, 1, 1, 1, 1]),
    ],
    ids=["periods", "uneven", "a gap"],
)
def test_steps_are_weighted_by_their_length(days, bounds, weights, tmp_path):
    east = np.cos(np.arange(len(days)))
    _, found = mean(series(tmp_path, days, east, bounds))
    average = np.average(east, weights=weights)
    variance = np.average((east - average) ** 2, weights=weights)
    speed = np.average(np.hypot(east, 0.1), weights=weights)
    assert [found["east"], found["eddy_kinetic_energy"], found["mean_of_speed"]] == pytest.approx(
        [average, variance / 2, speed]
    )


def test_the_weak_mean_of_a_tide_has_a_scale_of_its_own(tmp_path):
    report, found = mean(series(tmp_path, [0, 1], [2, -2]))
    assert found["speed"] <= report["scale"][1] * 1.001 < 2 * found["speed"]


def test_a_cell_is_averaged_over_the_times_that_it_has(tmp_path):
    report, found = mean(series(tmp_path, [0, 1, 2, 3], [0.2, np.nan, 0.6, 0.7]))
    assert (found["east"], found["coverage"]) == pytest.approx((0.5, 0.75))
    assert "part of the period" in report["warnings"][0]


def test_a_mean_has_vorticity_and_variables_and_is_a_still(tmp_path):
    variables = stacked([currents(lambda x, y, s=s: (s * y / 10, 0)) for s in (1, 3)])
    variables["time"] = ("time", [0.0, 1], DAYS)
    variables["temp"] = ("time lat lon", np.add.outer([10.0, 20], np.add.outer(LAT, 0 * LON)), {})
    path = write_netcdf(tmp_path / "a.nc", variables)
    assert mean(path, "--colour=temp")[1]["value"] == pytest.approx(15)
    _, found = mean(path, "--colour=vorticity", "--times=0:2", "-o", tmp_path / "x.png")
    assert found["value"] == pytest.approx(-0.2 / 111195 / 1e-5, rel=1e-3)
    assert Image.open(tmp_path / "x.png").width > 8
    assert "--mean" in run_cli("flow", path, "--colour=eke", status=1).stderr


@pytest.mark.parametrize(
    ("name", "place", "options"),
    [
        ("agulhas_2002.nc", (28.2, -33.7), ["--mean", "--times=2002-01"]),
        ("arctic20_polar_depths.nc", (10, 70), ["--time=1", "--level=2"]),
        ("models/fvcom_san_francisco.nc", (-122.45723, 37.860789), ["--mean", "--colour=temp"]),
        ("models/adcirc_guanabara.nc", (-43.142956, -22.922302), ["--times=all"]),
        ("models/dflow_polygons.nc", (625.58, 696.07), ["--time=2"]),
    ],
)
def test_the_numbers_open_again_as_they_were(name, place, options, tmp_path):
    out = tmp_path / "out.nc"
    report, found = probe(data_file("flow", name), place, options=[*options, "-o", out])
    again, found_again = probe(out, place)
    assert np.isfinite(found).all()
    np.testing.assert_allclose(found_again, found, atol=1e-6)
    for key in ("title", "quantity", "wet_cells", "gap_cells", "warnings"):
        assert again[key] == report[key]


def test_netcdf_has_the_period_the_statistics_and_the_transports(tmp_path):
    path, out = series(tmp_path, [0, 1, 2, 3], calendar="noleap"), tmp_path / "out.nc"
    report, found = mean(path, "--times=1:4", "--section=15,-1,15,1", "--series", "-o", out)
    (section,) = report["sections"]
    with netcdf_file(out, mmap=False) as file:
        stored = file.variables
        assert (stored["time"].units, stored["time"].calendar, stored["east"].cell_methods) == (
            b"seconds since 2020-01-01T00:00:00",
            b"noleap",
            b"time: mean",
        )
        assert (stored["time_bounds"][:] / 86400).tolist() == [[1, 4]]
        np.testing.assert_array_equal(stored["lat"][:], LAT)
        for name in ("east", "north", "speed", "mean_of_speed", "eddy_kinetic_energy"):
            np.testing.assert_allclose(stored[name][:], np.full((1, 9, 11), found[name]), 1e-6)
        np.testing.assert_allclose(stored["section_m2_per_s"][:], [[section["m2_per_s"]]], 1e-6)

    options = ["--times=2020-01-03:", "--section=15,-1,15,1", "--extent=12,0,14,2", "-o", out]
    assert "--extent does nothing" in probe(path, options=options)[0]["warnings"][0]
    steps = [step["m2_per_s"] for step in section["series"][2:]]
    with netcdf_file(out, mmap=False) as file:
        np.testing.assert_allclose(file.variables["east"][:, 0, 0], [0.2, 0.3], 1e-6)
        np.testing.assert_allclose(file.variables["section_m2_per_s"][:], [steps], 1e-6)


def test_netcdf_has_ftle_at_the_nodes(tmp_path):
    strain = currents(lambda lon, lat: ((lon - 15) / 10, -lat / 10))
    options = ["--colour=ftle", "--days=1", "-o", tmp_path / "out.nc"]
    probe(write_netcdf(tmp_path / "a.nc", strain), options=options)
    with netcdf_file(tmp_path / "out.nc", mmap=False) as file:
        assert file.variables["ftle"][0, 4, 5] == pytest.approx(8640 / 111195, abs=1e-3)
