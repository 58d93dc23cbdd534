"""Places written as angles or as WKT points."""

import numpy as np
import pytest
from kriging.textbook import as_text, model_options, run_krige, save, scatter, warned
from support import run_cli

# Both sides of the equator and of Greenwich, in steps of 9 seconds, which every form holds exactly.
ROWS = scatter(30, (-2, -1.5), (3, 2))
ROWS[:, :2] = np.round(ROWS[:, :2] * 400) / 400


def angle(form, degrees, letters):
    seconds = round(abs(degrees) * 3600)
    return form.format(
        h=letters[int(degrees < 0)],
        sign="-" * int(degrees < 0),
        d=seconds // 3600,
        m=seconds // 60 % 60,
        s=seconds % 60,
        minutes=seconds % 3600 / 60,
        degrees=seconds / 3600,
    )


def table(form, header="lat,lon,rain", separator=",", letters=("NS", "EW")):
    rows = [
        separator.join([angle(form, y, letters[0]), angle(form, x, letters[1]), str(value)])
        for x, y, value in ROWS.tolist()
    ]
    return "\n".join([header.replace(",", separator), *rows]) + "\n"


def points(form, header):
    return header + "".join("\n" + form.format(*row) for row in ROWS.tolist()) + "\n"


FORMS = {
    "decimal": table("{degrees}{h}"),
    "decimal with a degree sign": table("{sign}{degrees}°"),
    "typewriter marks": table("{d}°{m}'{s}\"{h}"),
    "as a spreadsheet quotes them": table('"{d}° {m}\' {s}.0"" {h}"'),
    "primes": table("{d}°{m:02}\u2032{s:02}\u2033{h}"),
    "signed": table("{sign}{d}°{m}'{s}''"),
    "ordinal signs": table("{d}º{minutes}'{h}"),
    "as PROJ prints them": table("{d}d{m}'{s}\"{h}", separator="\t"),
    "spaces": table("{d} {m} {s} {h}"),
    "colons": table("{d}:{m:02}:{s:02}{h}"),
    "dashes": table("{d:03}-{m:02}-{s:02}{h}"),
    "a GPS receiver's": table("{h} {d:03} {minutes:06.3f}"),
    "decimal commas": table("{d}° {minutes}' {h}", separator=";").replace(".", ","),
    "Chinese": table(
        "{h}{d}度{m}分{s}秒", "纬度,经度,雨量", letters=(["北纬", "南纬"], ["东经", "西经"])
    ),
    "no header": table("{degrees}{h}", ""),
    "unknown names": table("{d}°{minutes}'{h}", "Breite,Länge,Regen"),
    "latitudes under x": table("{degrees}{h}", "x,y,rain"),
    "hemisphere columns": table("{degrees},{h}", "lat,ns,lon,ew,rain"),
    "hemisphere columns and signs": table("{sign}{degrees},{h}", "lat,ns,lon,ew,rain"),
    "hemisphere columns and no header": table("{degrees} {h}", "", " "),
}
POINTS = {
    "GeoPandas": points("{2},POINT ({0} {1})", "rain,geometry"),
    "QGIS": points('"Point Z ({0} {1} 7)",{2}', "WKT,rain"),
    "PostGIS": points("SRID=4326;POINT({0} {1}),{2}", "geom,rain"),
}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    return run_krige(folder, as_text(ROWS, "lon,lat,rain"), *model_options())[1]


@pytest.mark.parametrize("name", FORMS)
def test_angles_give_the_result_of_signed_degrees(name, expected, tmp_path):
    report, grid = run_krige(tmp_path, FORMS[name], *model_options())

    assert (report["samples"], report["rows_skipped"]) == (30, 0)
    np.testing.assert_allclose(grid, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("GeoPandas", []),
        ("GeoPandas", ["--x=geometry", "--y=geometry"]),
        ("QGIS", []),
        ("PostGIS", ["--x=geom"]),
    ],
)
def test_points_give_the_result_of_two_columns(name, options, expected, tmp_path):
    report, grid = run_krige(tmp_path, POINTS[name], "--lonlat", *options, *model_options())

    assert (report["samples"], report["rows_skipped"]) == (30, 0)
    np.testing.assert_array_equal(grid, expected)


def test_a_column_named_beside_points_is_used(expected, tmp_path):
    section = points("POINT ({0} 9),{1},{2}", "geom,depth,rain")
    options = ["--lonlat", "--x=geom", "--y=depth", *model_options()]
    np.testing.assert_array_equal(run_krige(tmp_path, section, *options)[1], expected)


def test_doubtful_angles_are_skipped_and_listed(expected, tmp_path):
    doubtful = ["-1.5S", "1°75'N", "1.5°30'N", '1°30"N', "0042.5N", "1.5E", "1.5s", "1:30", "N1N"]
    rows = "".join(f"{latitude},1.5E,90\n" for latitude in doubtful)
    report, grid = run_krige(tmp_path, FORMS["decimal"] + rows, *model_options())

    assert report["rows_skipped"] == len(doubtful)
    assert warned(report, "lines 32, 33")
    np.testing.assert_allclose(grid, expected, rtol=1e-9, atol=1e-12)


def test_other_geometries_are_skipped_and_listed(expected, tmp_path):
    others = ["POINT EMPTY", "POINT (1)", "POINT (1 2", '"POINT (1,5 2)"', '"LINESTRING (0 0,1 1)"']
    rows = "".join(f"90,{geometry}\n" for geometry in others)
    report, grid = run_krige(tmp_path, POINTS["GeoPandas"] + rows, "--lonlat", *model_options())

    assert report["rows_skipped"] == len(others)
    np.testing.assert_array_equal(grid, expected)


def test_one_column_of_flags_is_no_hemisphere(expected, tmp_path):
    flagged = points("{0},{1},S,{2}", "lon,lat,quality,rain")
    np.testing.assert_array_equal(run_krige(tmp_path, flagged, *model_options())[1], expected)


def test_a_latitude_named_as_x_is_refused(tmp_path):
    path = save(tmp_path, FORMS["decimal"])
    assert "Line 2 has" in run_cli("krige", path, "--x=lat", "--y=lon", status=1).stderr
