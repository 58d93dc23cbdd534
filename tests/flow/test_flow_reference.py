"""The flow command on real files, against netCDF4-python's and cftime's answers."""

import numpy as np
import pytest
from flow.currents import probe, texture
from support import data_file, reference_cases, run_cli

TOLERANCE = 1e-4
MISSING = {"hycom_u_only": "no northward", "radar_point_list": "493 scattered", "cmems": "1 × 1"}


def tolerate(case):
    """The reference allows more where components were rotated."""
    return 0.002 if "u_grid" in case["slices"][0]["nodes"][0] else TOLERANCE


@pytest.mark.parametrize("case", reference_cases("flow", "cases", "file"))
def test_reads_like_the_reference(case, backend):
    path = data_file("flow", case["file"])
    tolerance = tolerate(case)
    for part in case["slices"]:
        places = [(node["lon"], node["lat"]) for node in part["nodes"]]
        options = ["--backend", backend, "--time", part["time_index"] or 0]
        if part["level_index"] is not None:
            options += ["--level", part["level_index"]]
        report, found = probe(path, *places, options=options)
        expected = np.array([[node["east"], node["north"]] for node in part["nodes"]], float)
        np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)
        assert report["wet_cells"] == part["wet_cells"]
        assert report["max_speed"] == pytest.approx(part["max_speed"], abs=TOLERANCE)

    times = report["times"]
    assert (report["u"], report["v"]) == (case["u"], case["v"])
    assert report["rotated"] == (tolerance > TOLERANCE)
    if case["time"] is None:
        assert times == [None]
        return
    assert len(times) == case["time_count"]
    if isinstance(case["times"], dict):
        times = {"first": times[0], "second": times[1], "last": times[-1]}
    assert times == case["times"]


@pytest.mark.parametrize("case", reference_cases("flow", "not_plottable", "file"))
def test_says_what_a_file_lacks(case):
    (words,) = (words for name, words in MISSING.items() if name in case["file"])
    assert words in run_cli("flow", data_file("flow", case["file"]), status=1).stderr


@pytest.mark.parametrize("case", reference_cases("flow", "streamlines", "start"))
def test_streaks_leave_each_streamline_start_with_the_current(case, tmp_path):
    """Brightness changes less towards the current's bearing than 20 degrees to either side."""
    path, (lon, lat) = data_file("flow", case["file"]), case["start"]
    east, north = probe(path, (lon, lat))[1][0]
    extent = f"--extent={lon - 0.01},{lat - 0.01},{lon + 0.01},{lat + 0.01}"
    down, right = np.gradient(texture(path, tmp_path, extent, "--size=200x200"))
    angle = np.arctan2(north, east / np.cos(np.radians(lat))) + np.radians([0, -20, 20])
    change = [np.mean((right * np.cos(a) - down * np.sin(a)) ** 2) for a in angle]
    assert change[0] < min(change[1:])


@pytest.mark.parametrize("case", reference_cases("flow", "streamlines", "start"))
def test_streamlines_end_where_the_reference_does(case):
    options = ["--time", case["time_index"], "--streamline", case["length_km"]]
    report, _ = probe(data_file("flow", case["file"]), case["start"], options=options)
    lon, lat = np.subtract(report["probes"][0]["streamline"][-1], case["end"])
    east = ((lon + 180) % 360 - 180) * np.cos(np.radians(case["end"][1]))
    assert 111.2 * np.hypot(east, lat) < 0.05


@pytest.mark.parametrize("case", reference_cases("flow", "cases", "file"))
def test_time_series_pass_through_the_reference(case):
    level = case["slices"][0]["level_index"]
    for part in (part for part in case["slices"] if part["level_index"] == level):
        places = [(node["lon"], node["lat"]) for node in part["nodes"]]
        report, _ = probe(data_file("flow", case["file"]), *places, options=["--series"])
        found = [list(p["series"][part["time_index"] or 0].values()) for p in report["probes"]]
        expected = np.array([[node["east"], node["north"]] for node in part["nodes"]], float)
        np.testing.assert_allclose(np.array(found, float), expected, rtol=0, atol=tolerate(case))


def test_flagged_currents_can_be_kept():
    report, _ = probe(data_file("flow", "rottnest_hf_radar.nc"), options=["--keep-flagged"])
    assert (report["wet_cells"], report["max_speed"]) == (924, pytest.approx(1.54396, abs=1e-4))


def test_daily_files_are_one_series_in_order_of_time():
    days = sorted(data_file("flow", "agulhas_daily").iterdir(), reverse=True)
    report, found = probe(days, (28.125, -33.625), options=["--time=2"])
    assert report["times"] == [f"2002-01-0{day}T00:00:00" for day in (1, 2, 3)]
    np.testing.assert_allclose(found, [[-0.9009, -0.6339]], rtol=0, atol=TOLERANCE)


def test_rearranged_files_give_one_picture(tmp_path):
    first, second = (
        texture(data_file("flow", name), tmp_path, "--extent=-180,-70,180,70", "--size=500x200")
        for name in ("rearranged_lon20_420_lat_desc.nc", "rearranged_lon_major.nc")
    )
    assert np.corrcoef(first.ravel(), second.ravel())[0, 1] > 0.999


def test_every_backend_draws_the_agulhas_alike(backend, tmp_path):
    path, size = data_file("flow", "agulhas_2002.nc"), "--size=480x300"
    expected = texture(path, tmp_path, size, "--backend=scalar")
    assert expected.std() > 30
    np.testing.assert_array_equal(texture(path, tmp_path, size, "--backend", backend), expected)


def test_a_cut_netcdf4_file_is_refused(tmp_path):
    path = tmp_path / "cut.nc"
    path.write_bytes(data_file("flow", "agulhas_2002.nc").read_bytes()[:1_000_000])
    assert "cut.nc: The file is damaged or cut short" in run_cli("flow", path, status=1).stderr


def test_a_damaged_step_is_named_and_spares_the_others(tmp_path):
    data = bytearray(data_file("flow", "agulhas_2002.nc").read_bytes())
    data[700_000:700_400] = bytes(400)
    path = tmp_path / "damaged.nc"
    path.write_bytes(data)
    message = run_cli("flow", path, "--time=224", status=1).stderr
    assert "damaged.nc: 2002-08-13: The file is damaged" in message
    assert probe(path, options=["--time=364"])[0]["wet_cells"] == 2552

    report, _ = probe(path, options=["--times=all", "-o", tmp_path / "frames"])
    assert report["frames"] + report["steps_skipped"] == 365
    assert len(list((tmp_path / "frames").glob("frame-*"))) == report["frames"] > 200
    assert not (tmp_path / "frames" / "frame-00224.png").exists()
    assert any("2002-08-13" in warning and "skipped" in warning for warning in report["warnings"])
