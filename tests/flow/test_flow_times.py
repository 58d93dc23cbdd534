"""Valid times, periods, gaps in time, and the order of undated files."""

import itertools
import shutil

import numpy as np
import pytest
from flow.currents import currents, probe, stacked, write_netcdf
from support import run_cli

HOURS, DAYS = {"units": "hours since 2020-01-01"}, {"units": "days since 2020-01-01"}
START = {**HOURS, "standard_name": "forecast_reference_time"}
TINY = ("--size=8x8", "--steps=2")


def eastward(*speeds, dim="time", **axes):
    return stacked([currents(lambda *_, s=speed: (s, 0.1)) for speed in speeds], dim, **axes)


@pytest.mark.parametrize(
    "axes",
    [
        {"valid_time": ("step", [72.0, 78], {**HOURS, "standard_name": "time"})},
        {"step": ("step", [72.0, 78], {"units": "hours", "standard_name": "forecast_period"})},
    ],
    ids=["valid time", "lead time"],
)
def test_a_forecast_is_dated_by_its_valid_time(axes, tmp_path):
    variables = eastward(1, 1, dim="step", time=("", 0.0, START), **axes)
    report, _ = probe(write_netcdf(tmp_path / "a.nc", variables))
    assert report["times"] == ["2020-01-04T00:00:00", "2020-01-04T06:00:00"]


def test_a_scalar_valid_time_outranks_the_start(tmp_path):
    valid = ("", 72.0, {**HOURS, "standard_name": "time"})
    variables = currents(lambda *_: (1, 0)) | {"time": ("", 0.0, START), "valid": valid}
    assert probe(write_netcdf(tmp_path / "a.nc", variables))[0]["title"] == "2020-01-04"


@pytest.mark.parametrize(
    ("stamp", "bounds", "kind", "title", "time"),
    [
        (31, [0, 31], "bounds", "January 2020", "2020-01-16T12:00:00"),
        (0, [0, 366], "bounds", "Year 2020", "2020-01-01T00:00:00"),
        (2.5, [0, 5], "bounds", "2020-01-01 – 2020-01-05", "2020-01-03T12:00:00"),
        (1, [0, 1], "bounds", "2020-01-01", "2020-01-01T12:00:00"),
        (
            0.25,
            [0, 0.25],
            "bounds",
            "2020-01-01 00:00 – 2020-01-01 06:00 UTC",
            "2020-01-01T03:00:00",
        ),
        (15, [0, 762], "climatology", "January, 2020–2022", "2020-01-16T00:00:00"),
    ],
)
def test_a_mean_is_titled_with_its_period(stamp, bounds, kind, title, time, tmp_path):
    variables = eastward(1, time=("time", [float(stamp)], {**DAYS, kind: "ends"}))
    variables["ends"] = ("time two", np.array([bounds], float), {})
    variables["u"][2]["cell_methods"] = "time: mean"
    report, _ = probe(write_netcdf(tmp_path / "a.nc", variables))
    assert (report["title"], report["times"]) == (title, [time])
    assert report["periods"][0][0] == "2020-01-01T00:00:00"


def test_a_calendar_may_be_spelt_otherwise(tmp_path):
    units = {"units": "days since 0001-01-01", "calendar": "gregorian_proleptic"}
    variables = eastward(1, time=("time", [737424.0], units))
    assert probe(write_netcdf(tmp_path / "a.nc", variables))[0]["title"] == "2020-01-01"


def film(days, tmp_path, *options):
    speeds = [(-1) ** step for step in range(len(days))]
    variables = eastward(*speeds, time=("time", np.array(days, float), DAYS))
    path, folder = write_netcdf(tmp_path / "a.nc", variables), tmp_path / "frames"
    options = (*TINY, "--substeps=2", "--times=all", *options)
    report = run_cli("flow", path, *options, "-o", folder).json
    return report, [frame.read_bytes() for frame in sorted(folder.glob("frame-*"))]


@pytest.mark.parametrize(
    ("days", "numbers", "held"),
    [
        ([0, 1, 2, 32], [0, 2, 4, 64], [2]),
        ([0, 1, 3, 4], [0, 2, 6, 8], [1]),
        ([0, 1, 2, 3, 6, 9, 12], [0, 2, 4, 6, 12, 18, 24], []),
        ([0, 31, 60, 91], [0, 2, 4, 6], []),
        ([0, 3, 5, 8], [0, 6, 10, 16], []),
    ],
    ids=["a month", "a lost day", "a slower pace", "months", "no common step"],
)
def test_a_film_is_paced_by_date_and_blends_over_no_gap(days, numbers, held, tmp_path):
    report, frames = film(days, tmp_path, "--texture-only")
    assert len(frames) == numbers[-1] + 1
    runs = [frames[first:end] for first, end in itertools.pairwise(numbers)]
    assert [step for step, run in enumerate(runs) if len(set(run)) == 1] == held
    assert len(report["warnings"]) == len(held)

    run_cli(
        "flow", tmp_path / "a.nc", *TINY, "--texture-only", "--time=3", "-o", tmp_path / "a.png"
    )
    assert (tmp_path / "a.png").read_bytes() == frames[numbers[3]]


def test_a_folder_without_substeps_numbers_its_pictures_by_step(tmp_path):
    report, _ = film([0, 1, 3, 33], tmp_path, "--substeps=1")
    names = sorted(path.name for path in (tmp_path / "frames").glob("frame-*"))
    assert (names, report["warnings"]) == ([f"frame-0000{step}.png" for step in range(4)], [])


@pytest.mark.skipif(shutil.which("ffmpeg") is None, reason="no ffmpeg")
def test_a_video_is_paced_by_date_without_substeps(tmp_path):
    variables = eastward(1, 1, 1, time=("time", [0.0, 1, 4], DAYS))
    path = write_netcdf(tmp_path / "a.nc", variables)
    assert run_cli("flow", path, *TINY, "-o", tmp_path / "a.mp4").json["frames"] == 5


def test_part_of_an_uneven_film_keeps_its_numbers(tmp_path):
    report, frames = film([0, 1, 3, 4], tmp_path, "--times=2:4", "--frames=7")
    assert [path.name for path in (tmp_path / "frames").glob("frame-*")] == ["frame-00007.png"]
    report, whole = film([0, 1, 3, 4], tmp_path, "--times=2:4")
    assert (report["frames"], whole[1]) == (3, frames[0])


def test_a_blended_frame_has_its_own_date(tmp_path):
    """The steps are alike, so only the lettering can differ."""
    variables = eastward(1, 1, time=("time", [0.0, 1], DAYS))
    path = write_netcdf(tmp_path / "a.nc", variables)
    run_cli("flow", path, "--size=8x8", "--substeps=4", "--times=all", "-o", tmp_path / "frames")
    assert len({frame.read_bytes() for frame in (tmp_path / "frames").glob("frame-*")}) == 5


@pytest.mark.parametrize("counts", [lambda n: n * 86400.0, lambda n: 0.0], ids=["times", "names"])
def test_undated_files_are_in_order(counts, tmp_path):
    for n in 1, 2, 10:
        variables = eastward(n / 8, time=("time", [counts(n)], {"units": "second"}))
        write_netcdf(tmp_path / f"his_{n if counts(n) == 0 else 20 - n}.nc", variables)
    report, _ = probe(tmp_path, (15, 0), options=["--series"])
    assert [step["east"] for step in report["probes"][0]["series"]] == [0.125, 0.25, 1.25]


def test_months_are_time_steps(tmp_path):
    months = np.arange(1.0, 13)
    variables = eastward(*months / 8, dim="month", month=("month", months, {}))
    report, found = probe(write_netcdf(tmp_path / "a.nc", variables), (15, 0), options=["--time=2"])
    assert (len(report["times"]), report["title"], report["warnings"]) == (12, "March", [])
    assert found[0, 0] == 3 / 8


@pytest.mark.parametrize("n_hours", [88, 237, 473])
def test_the_scale_does_not_alias_the_tide(n_hours, tmp_path):
    hours = np.arange(float(n_hours))
    variables = eastward(*1.5 * np.sin(2 * np.pi * hours / 12.42), time=("time", hours, HOURS))
    assert probe(write_netcdf(tmp_path / "a.nc", variables))[0]["scale_speed"] == 1.6


def test_earlier_frames_of_the_same_film_stay_and_are_mentioned(tmp_path):
    path = write_netcdf(
        tmp_path / "a.nc", eastward(1, 2, 3, 4, time=("time", np.arange(4.0), DAYS))
    )
    command = ("flow", path, "--size=8x8", "--texture-only", "-o", tmp_path / "frames")
    assert run_cli(*command, "--times=0:2").json["warnings"] == []
    (warning,) = run_cli(*command, "--times=3:4").json["warnings"]
    assert warning.startswith("2 frames of other steps of the same film")
    assert len(list((tmp_path / "frames").glob("frame-*"))) == 3
