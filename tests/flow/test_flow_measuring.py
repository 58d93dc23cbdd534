"""Colours, streamlines and time series of fields for which they are known."""

import csv

import numpy as np
import pytest
from flow.currents import currents, probe, rising, write_netcdf
from PIL import Image
from support import run_cli

RADIUS_KM = 6371


def test_vorticity_of_a_turning_globe(tmp_path):
    """Water that turns with angular speed w has the vorticity 2 w sin(latitude)."""
    grid = np.arange(0, 360, 2), np.arange(-80, 81, 2)
    variables = currents(lambda _, lat: (np.cos(np.radians(lat)), 0), *grid)
    path = write_netcdf(tmp_path / "a.nc", variables)
    report, _ = probe(path, (0, 30), (359, -60), options=["--colour=vorticity"])
    expected = 2 / (1000 * RADIUS_KM) * np.sin(np.radians([30, -60])) / 1e-5
    np.testing.assert_allclose([p["value"] for p in report["probes"]], expected, rtol=2e-3)
    assert report["scale"] == [-0.04, 0.04]


def test_vorticity_counts_both_components(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda lon, lat: (-lat, 2 * (lon - 15))))
    report, _ = probe(path, (15, 0), options=["--colour=vorticity"])
    expected = 3 / np.radians(1000 * RADIUS_KM) / 1e-5
    assert report["probes"][0]["value"] == pytest.approx(expected, rel=1e-3)


def test_colours_follow_another_variable(tmp_path):
    variables = currents(lambda lon, lat: (0, lon / 20))
    variables["sst"] = ("lat lon", 30 - 20 * variables["v"][1], {"units": "<degC>"})
    path = write_netcdf(tmp_path / "a.nc", variables)
    report, _ = probe(path, (12.5, 0), options=["--colour=sst"])
    assert (report["probes"][0]["value"], report["scale"]) == (17.5, [10, 20])
    assert probe(path, options=["--colour=sst", "--range=-5,40"])[0]["scale"] == [-5, 40]

    run_cli("flow", path, "--colour=sst", "--size=600x400", "-o", tmp_path / "a.png")
    grey = np.asarray(Image.open(tmp_path / "a.png").convert("L"))
    assert (np.diff([grey[100:400, x : x + 100].mean() for x in range(100, 600, 100)]) < -15).all()
    assert "sst" in run_cli("flow", path, "--colour=salt", status=2).stderr


@pytest.mark.parametrize(("units", "shown"), [("knots", "1.94 knots"), ("cm/s", "100.0 cm/s")])
def test_speeds_are_shown_in_the_chosen_units(units, shown, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda *_: (-0.6, 0.8)))
    text = run_cli("flow", path, "--size=8x8", "--probe=15,0", "--units", units, as_json=False)
    assert f"{shown} towards 323°" in text.stdout


def test_a_streamline_follows_a_parallel_over_the_seam(tmp_path):
    variables = currents(lambda *_: (1, 0), np.arange(0, 360, 5), [50, 60, 70])
    path = write_netcdf(tmp_path / "a.nc", variables)
    report, _ = probe(path, (355, 60), options=["--streamline=1000"])
    end = [355 + np.degrees(1000 / RADIUS_KM) * 2, 60]
    np.testing.assert_allclose(report["probes"][0]["streamline"][-1], end, atol=1e-4)


def test_a_streamline_stops_at_land(tmp_path):
    variables = currents(lambda lon, lat: (np.where(lon > 15, np.nan, 1), 0))
    path = write_netcdf(tmp_path / "a.nc", variables)
    wet, dry = probe(path, (12, 0), (18, 0), options=["--streamline=5000"])[0]["probes"]
    assert wet["streamline"][-1] == pytest.approx([15.5, 0], abs=0.1)
    assert dry["streamline"] == [[18, 0]]


def test_a_time_series_is_reported_and_tabled(tmp_path):
    paths = rising(tmp_path, 3)
    report, _ = probe(paths, (12.5, 1.25), (50, 0), options=["--series"])
    found = [[[s["east"], s["north"]] for s in p["series"]] for p in report["probes"]]
    np.testing.assert_allclose(found[0], [[0.1 * day, 0.125] for day in (1, 2, 3)], rtol=1e-6)
    assert found[1] == [[None, None]] * 3

    probe(paths, (12.5, 1.25), options=["-o", tmp_path / "a.csv"])
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))
    assert [row["time"][:10] for row in rows] == ["2000-01-02", "2000-01-03", "2000-01-04"]
    assert (rows[2]["east_m_s"], rows[2]["speed_m_s"]) == ("0.3", "0.325")
    assert "--probe" in run_cli("flow", *paths, "-o", tmp_path / "b.csv", status=2).stderr


def test_a_probe_off_the_grid_draws_a_warning(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda lon, lat: (lon / 20, lat / 10)))
    assert not probe(path, (15, 2), (375, -4))[0]["warnings"]
    (warning,) = probe(path, (2, 15))[0]["warnings"]
    assert "longitude 2, latitude 15 misses the grid" in warning
