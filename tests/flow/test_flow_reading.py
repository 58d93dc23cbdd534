"""The ways in which producers write currents, and files that cannot be used."""

import numpy as np
import pytest
from flow.currents import LAT, LON, currents, probe, texture, write_netcdf
from support import run_cli

PLACES = [(12.5, 1.25), (19.75, -3.5), (10, 4)]


def sloping(lon, lat):
    """Linear, so that bilinear interpolation is exact."""
    return 0.05 * lon - 0.1 * lat, 0.2 - 0.02 * lon + 0.03 * lat


def changed(change):
    """The sloping field, with change(dims, values, attributes) applied to both components."""
    variables = currents(sloping)
    return {**variables, **{name: change(*variables[name]) for name in "uv"}}


def renamed(u, v, u_attributes=(), v_attributes=()):
    variables = currents(sloping)
    for old, new, attributes in (("u", u, u_attributes), ("v", v, v_attributes)):
        variables[new] = variables.pop(old)
        variables[new][2].update(attributes)
    return variables


def dated(values, attributes, field=sloping):
    variables = currents(field)
    for name in "uv":
        dims, data, units = variables[name]
        variables[name] = (f"time {dims}", np.stack([data] * len(values)), units)
    return {**variables, "time": ("time", np.array(values, float), attributes)}


def with_errors_first():
    variables = currents(sloping)
    for name, side in ("u", "east"), ("v", "north"):
        dims, data, units = variables.pop(name)
        attributes = {**units, "standard_name": f"{side}ward_sea_water_velocity"}
        variables[f"err_{name}o"] = (dims, data / 9, attributes)
        variables[f"{name}o"] = (dims, data, attributes)
    return variables


VARIANTS = {
    "plain": currents(sloping),
    "descending": currents(sloping, LON[::-1], LAT[::-1]),
    "uneven": currents(sloping, [10, 10.1, 13, 19, 20], [-4, -3.9, 2, 4]),
    "a turn on": {**currents(sloping), "lon": ("lon", LON + 360, {})},
    "longitude first": changed(lambda dims, data, units: ("lon lat", data.T, units)),
    "cm/s": changed(lambda dims, data, _: (dims, data * 100, {"units": "centimeter/s"})),
    "knots": changed(lambda dims, data, _: (dims, data * 3600 / 1852, {"Unit": "knots"})),
    "packed": changed(
        lambda dims, data, units: (
            dims,
            np.rint((data - 0.5) / -0.01).astype("i2"),
            {**units, "scale_factor": -0.01, "add_offset": 0.5},
        )
    ),
    "unsigned": changed(
        lambda dims, data, units: (
            dims,
            np.rint((data + 0.5) / 0.01).astype("u1").view("i1"),
            {**units, "scale_factor": 0.01, "add_offset": -0.5, "_Unsigned": "true"},
        )
    ),
    "errors first": with_errors_first(),
    "usual names": renamed("UVEL", "VVEL"),
    "standard names": renamed(
        "a",
        "b",
        {"standard_name": "eastward_sea_water_velocity"},
        {"standard_name": "northward_sea_water_velocity"},
    ),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variations_give_the_same_currents(variant, tmp_path):
    report, found = probe(write_netcdf(tmp_path / "a.nc", VARIANTS[variant]), *PLACES)
    np.testing.assert_allclose(found, [sloping(*place) for place in PLACES], atol=1e-6)
    assert (report["warnings"], report["times"]) == ([], [None])


@pytest.mark.parametrize(
    ("value", "attributes"),
    [
        (np.nan, {}),
        (np.inf, {}),
        (9.96921e36, {}),
        (1e20, {}),
        (99, {"_FillValue": np.float32(99)}),
        (-99.9, {"missing_value": [-99.9, 77.0]}),
        (6, {"valid_range": [-5.0, 5.0]}),
        (-6, {"valid_min": -5.0}),
    ],
)
def test_a_missing_component_makes_its_cell_dry(value, attributes, tmp_path):
    variables = currents(lambda lon, lat: (0.5, 0))
    north = variables["v"][1].astype("f4")
    north[4, 5] = value
    variables["v"] = ("lat lon", north, {"units": "m/s", **attributes})
    report, found = probe(write_netcdf(tmp_path / "a.nc", variables), (15, 0), (15.6, 0), (30, 0))
    assert (report["wet_cells"], report["max_speed"]) == (98, 0.5)
    np.testing.assert_allclose(found, [[np.nan] * 2, [0.5, 0], [np.nan] * 2])


def test_masks_and_quality_flags_are_honoured(tmp_path):
    variables = currents(sloping)
    flags, sea = np.ones((2, 9, 11), "i1")
    flags[0, :3], sea[:, -1] = [2, 4, 4], 0
    meanings = {"flag_values": np.int8([1, 2, 4]), "flag_meanings": "good probably_good bad_data"}
    variables["u"][2]["ancillary_variables"] = "qc"
    variables["qc"] = ("lat lon", flags, meanings)
    variables["sea"] = ("lat lon", sea, {"standard_name": "sea_binary_mask"})
    report, _ = probe(write_netcdf(tmp_path / "a.nc", variables))
    assert report["wet_cells"] == 99 - 2 - 9
    assert "quality flags" in report["warnings"][0]


@pytest.mark.parametrize(
    "lon",
    [np.arange(0, 360, 10), np.arange(-180, 181, 10), np.arange(20, 420, 10), [0, 10, 340, 350]],
    ids=["0 to 350", "both ends", "overlapping", "a region in two pieces"],
)
def test_interpolates_over_the_seam(lon, tmp_path):
    variables = currents(lambda lon, lat: (np.sin(np.radians(lon)), 0), lon)
    _, found = probe(write_netcdf(tmp_path / "a.nc", variables), (-2.5, 0), (357.5, 0))
    np.testing.assert_allclose(found[:, 0], -np.sin(np.radians(10)) / 4, atol=1e-6)


def test_the_surface_is_the_default_level(tmp_path):
    variables = changed(lambda dims, data, units: (f"z {dims}", [data / 4, data / 2, data], units))
    variables["z"] = ("z", [-100.0, -10.0, -1.0], {"units": "m", "positive": "up"})
    path = write_netcdf(tmp_path / "a.nc", variables)
    report, surface = probe(path, (15, 0))
    assert report["level"] == 2
    np.testing.assert_allclose(surface, [sloping(15, 0)], atol=1e-6)
    np.testing.assert_allclose(probe(path, (15, 0), options=["--level=0"])[1], surface / 4)


@pytest.mark.parametrize(
    ("units", "calendar", "value", "expected"),
    [
        ("days since 0001-01-01 00:00:00", "standard", 736372.5, "2017-02-11T12:00:00"),
        ("days since 0001-01-01 00:00:00", "proleptic_gregorian", 736372.5, "2017-02-13T12:00:00"),
        ("days since 0001-01-01 00:00:00", "noleap", 736372.5, "2018-06-17T12:00:00"),
        ("days since 0001-01-01 00:00:00", "360_day", 736372.5, "2046-06-23T12:00:00"),
        ("seconds since 1900-01-01 00:00:00", "365_day", 3721248000, "2018-01-01T00:00:00"),
        ("days since 1990-1-1", "julian", 10645, "2019-02-23T00:00:00"),
        ("hours since 2021-05-04T12:00:00+00:00", "proleptic_gregorian", 3, "2021-05-04T15:00:00"),
        ("days since 1950-01-01 00:00:00 UTC", "gregorian", 24472.5, "2017-01-01T12:00:00"),
        ("days since 1582-10-04", "GREGORIAN", 1, "1582-10-15T00:00:00"),
        ("days since 2001-02-28", "all_leap", 1, "2001-02-29T00:00:00"),
        ("minutes since 1992-10-8 15:15:42.4 -6:00", "standard", -30, "1992-10-08T20:45:42"),
        ("hours since 2000-01-01T00:00Z", "standard", -1e-5, "2000-01-01T00:00:00"),
        ("months since 1960-01-01", "360_day", 13.5, "1961-02-16T00:00:00"),
        ("months since 1960-01-01", "360", 13.5, "1961-02-16T00:00:00"),
        ("common_years since 0001-01-01", "noleap", 2.2, "0003-03-15T00:00:00"),
        ("months since 1960-01-01", "standard", 13.5, None),
        ("second", "standard", 5, None),
        ("days since 2000-01-01", "lunar", 5, None),
    ],
)
def test_calendars(units, calendar, value, expected, tmp_path):
    variables = dated([value], {"units": units, "calendar": calendar})
    report, _ = probe(write_netcdf(tmp_path / "a.nc", variables))
    assert report["times"] == [expected]
    assert len(report["warnings"]) == (expected is None)


def test_a_series_is_sorted_and_keeps_one_colour_scale(tmp_path):
    def day(number, speed):
        variables = dated([number], {"units": "days since 2000-01-01"}, lambda *_: (speed, 0))
        return write_netcdf(tmp_path / f"{number}.nc", variables)

    paths = [day(5, 0.25), day(1, 1.75)]
    reports = [probe(paths, options=["--time", time])[0] for time in (0, 1)]
    assert [report["max_speed"] for report in reports] == [1.75, 0.25]
    assert [report["scale_speed"] for report in reports] == [2, 2]
    assert probe(tmp_path)[0]["times"] == reports[0]["times"]

    other = write_netcdf(tmp_path / "other.nc", currents(sloping, LON + 1))
    assert "other.nc: Its grid differs" in run_cli("flow", *paths, other, status=1).stderr


def at_depth(path, depth, days=(0,), units="m", keep="uv", speed=0.5):
    variables = dated(days, {"units": "days since 2000-01-01"}, lambda *_: (speed, 0))
    for name in "uv":
        dims, data, attributes = variables.pop(name)
        if name in keep and np.ndim(depth) == 0:
            variables[name] = (dims, data, attributes)
        elif name in keep:
            variables[name] = ("time depth lat lon", np.stack([data] * len(depth), 1), attributes)
    if depth is not None:
        variables["depth"] = ("depth" * np.ndim(depth), np.array(depth, float), {"units": units})
    return write_netcdf(path, variables)


@pytest.mark.parametrize(
    ("upper", "lower"), [([0.5], [1000]), (0.5, 1000), ([0, 0.5], [0, 1000])], ids=str
)
def test_differing_depths_are_refused(upper, lower, tmp_path):
    a, b = tmp_path / "a.nc", tmp_path / "b.nc"
    halves = at_depth(a, upper, keep="u"), at_depth(b, lower, keep="v")
    assert "“u” is at 0.5 m but “v” is at 1000 m" in run_cli("flow", *halves, status=1).stderr
    days = at_depth(a, upper), at_depth(b, lower, [1])
    assert "b.nc: Its currents are at 1000 m" in run_cli("flow", *days, status=1).stderr


@pytest.mark.parametrize(
    ("depth", "units", "warnings"), [([0.49], "m", 0), (-49.4, "cm", 0), (None, "", 1)]
)
def test_one_depth_written_differently_is_one_series(depth, units, warnings, tmp_path):
    paths = [at_depth(tmp_path / "a.nc", [0.494]), at_depth(tmp_path / "b.nc", depth, [1], units)]
    report, _ = probe(paths)
    assert (len(report["times"]), len(report["warnings"])) == (2, warnings)


def figure(path):
    run_cli("flow", path, "--size=400x40", "-o", path.with_suffix(".png"))
    return path.with_suffix(".png").read_bytes()


def test_a_single_depth_is_named(tmp_path):
    path = at_depth(tmp_path / "a.nc", [1000])
    assert "at 1000 m" in run_cli("flow", path, "--size=8x8", as_json=False).stdout
    assert figure(path) == figure(at_depth(tmp_path / "b.nc", [1000, 2000]))


def test_winds_are_not_titled_currents(tmp_path):
    named = [("long_name", "wind-driven current"), ("standard_name", "eastward_wind")]
    plain = figure(write_netcdf(tmp_path / "a.nc", currents(sloping)))
    others = [figure(write_netcdf(tmp_path / "a.nc", renamed("u", "v", [each]))) for each in named]
    assert [other == plain for other in others] == [True, False]


def test_an_extent_may_cross_the_date_line_in_either_spelling(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", {**currents(sloping), "lon": ("lon", LON + 165, {})})
    east, west = (texture(path, tmp_path, f"--extent=176,-3,{end},3") for end in (184, -176))
    assert east.all()
    np.testing.assert_array_equal(east, west)


def test_the_height_of_another_variable_is_not_the_depth(tmp_path):
    variables = currents(sloping)
    variables["height"] = ("", 10.0, {"units": "m"})
    variables["gust"] = (*variables["u"][:2], {"coordinates": "height"})
    path = write_netcdf(tmp_path / "a.nc", variables)
    assert "at 10 m" not in run_cli("flow", path, "--size=8x8", as_json=False).stdout


@pytest.mark.parametrize(
    ("name", "values", "attributes", "surface"),
    [
        ("k", [1, 2, 3], {"positive": "up"}, 2),
        ("k", [3, 2, 1], {"positive": "up", "units": "1"}, 0),
        ("k", [1, 2, 3], {"positive": "down"}, 0),
        ("sigma", [0.1, 0.5, 0.9], {"positive": "up"}, 2),
        ("s_rho", [0, 1, 2], {}, 2),
        ("z", [1, 10, 50], {"units": "m", "standard_name": "height_above_sea_floor"}, 2),
        ("depth", [1, 10, 50], {"units": "m", "positive": "up"}, 0),
    ],
)
def test_levels_may_count_from_the_floor(name, values, attributes, surface, tmp_path):
    variables = changed(lambda dims, data, units: (f"{name} {dims}", [data] * 3, units))
    variables[name] = (name, np.array(values, float), attributes)
    assert probe(write_netcdf(tmp_path / "a.nc", variables))[0]["level"] == surface


def test_the_newer_of_overlapping_forecasts_is_kept(tmp_path):
    old = at_depth(tmp_path / "old.nc", None, [0, 1, 2], speed=0.25)
    new = at_depth(tmp_path / "new.nc", None, [1, 2, 3], speed=0.5)
    for paths in [old, new], [new, old]:
        report, _ = probe(paths, (15, 0), options=["--series"])
        assert report["times"] == [f"2000-01-0{day}T00:00:00" for day in (1, 2, 3, 4)]
        assert [step["east"] for step in report["probes"][0]["series"]] == [0.25, 0.5, 0.5, 0.5]
        (warning,) = report["warnings"]
        assert "overlap in time, first at 2000-01-02" in warning


def test_units_and_calendar_can_be_overridden(tmp_path):
    variables = dated([59], {"units": "days since 2001-01-01"})
    for name in "uv":
        variables[name][2].clear()
    path = write_netcdf(tmp_path / "a.nc", variables)
    assert "m/s are assumed" in probe(path)[0]["conventions"][0]
    report, found = probe(path, (15, 0), options=["--file-units=cm/s", "--calendar=360_day"])
    np.testing.assert_allclose(100 * found, [sloping(15, 0)], atol=1e-6)
    assert (report["times"], report["warnings"]) == (["2001-02-30T00:00:00"], [])


def test_components_can_be_named(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", renamed("zonal", "meridional"))
    assert "zonal, meridional" in run_cli("flow", path, status=1).stderr
    _, found = probe(path, (15, 0), options=["--u=zonal", "--v=meridional"])
    np.testing.assert_allclose(found, [sloping(15, 0)], atol=1e-6)


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        (renamed("u", "w"), "no northward"),
        (changed(lambda dims, data, _: (dims, data, {"units": "degC"})), "degC"),
        (currents(sloping, LON, LAT * 100), "beyond the poles"),
        (currents(sloping, [10]), "1 × 9"),
        ({**currents(sloping), "v": ("lat2 lon", np.ones((8, 11)), {})}, "staggered"),
        (changed(lambda _, data, units: ("y x", data, units)), "no longitudes and latitudes"),
        (changed(lambda _, data, units: ("a b lat lon", [[data] * 2] * 2, units)), "besides"),
    ],
)
def test_unusable_contents_are_explained(variables, words, tmp_path):
    message = run_cli("flow", write_netcdf(tmp_path / "a.nc", variables), status=1).stderr
    assert "a.nc" in message
    assert words in message


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: b"", "empty"),
        (lambda data: b"lon,lat,u,v\n" * 50, "not a NetCDF file"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: data[:200], "cut short"),
    ],
)
def test_spoilt_files_are_explained(spoil, words, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(sloping))
    path.write_bytes(spoil(path.read_bytes()))
    assert words in run_cli("flow", path, status=1).stderr


def test_missing_files_and_folders_are_explained(tmp_path):
    assert "No such file" in run_cli("flow", tmp_path / "absent.nc", status=1).stderr
    assert "folder" in run_cli("flow", tmp_path, status=1).stderr


def test_a_path_that_looks_like_a_url_is_a_path(tmp_path, monkeypatch):
    (tmp_path / "file:").mkdir()
    write_netcdf(tmp_path / "file:" / "a.nc#mode=zarr", currents(sloping))
    monkeypatch.chdir(tmp_path)
    assert probe("file:///a.nc#mode=zarr")[0]["wet_cells"] == 99


@pytest.mark.parametrize(
    "option",
    [
        "--time=1",
        "--level=1",
        "--probe=15",
        "--steps=0",
        "--method=slow",
        "--calendar=lunar",
        "--file-units=furlongs",
        "--centre=0,91",
        "--extent=0,0,1e6,1e6",
    ],
)
def test_bad_options_are_usage_errors(option, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(sloping))
    assert "--help" in run_cli("flow", path, option, status=2).stderr
