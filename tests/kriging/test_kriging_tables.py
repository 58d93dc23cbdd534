"""Tables as people save them, and files that are no tables."""

import gzip

import numpy as np
import pytest
from kriging.textbook import as_text, model_options, run_krige, save, scatter
from support import run_cli

ROWS = scatter(30, (-1900, 5000), (-1000, 5600))
CLEAN = as_text(ROWS)
BODY = CLEAN.partition("\n")[2]


def reformat(cell, separator=","):
    lines = [["x", "y", "rain"], *(map(cell, row) for row in ROWS)]
    return "\n".join(separator.join(line) for line in lines)


def numbered(form, numbers):
    lines = BODY.splitlines(keepends=True)
    return "".join(form.format(n) + line for n, line in zip(numbers, lines, strict=True))


VARIATIONS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs and CRLF": CLEAN.replace(",", "\t").replace("\n", "\r\n"),
    "aligned with spaces": reformat(lambda number: f"{number:14.4f}", " "),
    "quoted with thousands": reformat(lambda number: f'"{number:,.4f}"'),
    "negatives in brackets": reformat(lambda number: f"({-number})" if number < 0 else str(number)),
    "full-width digits": CLEAN.replace("1", "\uff11"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "GBK": ("x,y,降水量\n" + BODY).encode("gbk"),
    "Latin-1": ("X,Y,Précipitation\n" + BODY).encode("latin-1"),
    "title, comment and blank rows": "Survey 7\n\n# checked\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "no header": BODY,
    "other order": as_text(ROWS[:, ::-1], "Rain,Northing (m),Easting (m)"),
    "row numbers": as_text(np.column_stack([range(30), ROWS]), "ID,x,y,rain"),
    "R's row names": '"x" "y" "rain"\n' + numbered('"{}" ', range(90, 0, -3)).replace(",", " "),
    "R's row names, unquoted": "x,y,rain\n" + numbered("{},", range(1, 31)),
    "a survey": as_text(np.column_stack([range(30), ROWS[:, [1, 0, 2]]]), "Point,N,E,Z"),
}


@pytest.mark.parametrize("name", VARIATIONS)
def test_variation_gives_the_clean_result(name, tmp_path):
    _, expected = run_krige(tmp_path, CLEAN, *model_options())
    report, grid = run_krige(tmp_path, VARIATIONS[name], *model_options())

    assert (report["samples"], report["rows_skipped"]) == (30, 0)
    np.testing.assert_array_equal(grid, expected)


DEGREES = scatter(30, (10, 49), (14, 52))


@pytest.mark.parametrize(
    "header",
    [
        "Height,ActivityLocation/LatitudeMeasure,ActivityLocation/LongitudeMeasure,LongTermMean",
        "Stationshoehe,geoBreite,geoLaenge,Niederschlag",
        "Высота,Широта,Долгота,Осадки",
    ],
)
def test_latitude_before_longitude_under_other_names(header, tmp_path):
    _, expected = run_krige(tmp_path, as_text(DEGREES, "lon,lat,rain"), *model_options())
    table = as_text(np.column_stack([ROWS[:, 0], DEGREES[:, [1, 0, 2]]]), header)
    np.testing.assert_array_equal(run_krige(tmp_path, table, *model_options())[1], expected)


@pytest.mark.parametrize(
    ("names", "option", "first"),
    [
        ("Easting,Northing", "--planar", 0),
        ("Easting,Northing", "--crs=EPSG:25832", 0),
        ("x,y", "--lonlat", 2),
        ("x,y", "--crs=EPSG:4326", 2),
    ],
)
def test_of_two_pairs_the_named_system_picks_its_own(names, option, first, tmp_path):
    rows = np.column_stack([ROWS[:, :2], DEGREES])
    _, expected = run_krige(
        tmp_path, as_text(rows[:, [first, first + 1, 4]]), option, *model_options()
    )
    table = as_text(rows, f"{names},Longitude,Latitude,rain")
    np.testing.assert_array_equal(run_krige(tmp_path, table, option, *model_options())[1], expected)


@pytest.mark.parametrize(
    ("table", "options", "warning"),
    [
        ("id,x,y\n" + numbered("{},", range(1, 31)), [], "fewer names"),
        (CLEAN + "1,2,9.96921e36\n", [], "no-data code"),
        (CLEAN + "1,2,-99.9\n", [], "no-data code"),
        (CLEAN, ["--extent=5.7,50.9,5.8,51"], "far from every sample"),
    ],
    ids=["short header", "fill value", "code", "extent"],
)
def test_a_likely_mistake_gets_a_warning(table, options, warning, tmp_path):
    report, _ = run_krige(tmp_path, table, *model_options(), *options)
    assert warning in " ".join(report["warnings"])


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (gzip.compress(CLEAN.encode()), "compressed"),
        (CLEAN.encode("utf-32"), "UTF-32"),
    ],
    ids=["gzip", "UTF-32"],
)
def test_a_form_that_is_not_read_is_named(table, cause, tmp_path):
    (tmp_path / "a.csv").write_bytes(table)
    assert cause in run_cli("krige", tmp_path / "a.csv", status=1).stderr


def test_bad_rows_are_skipped_and_listed(tmp_path):
    _, expected = run_krige(tmp_path, CLEAN, *model_options())
    bad = "1,2,NA\n1,,3\n1,2,-9999\n1,2,trace\n1,2,3,4\n1,2,inf\n-1500.5,52"
    report, grid = run_krige(tmp_path, CLEAN + bad, *model_options(), "--nodata=-9999", "--planar")

    assert report["rows_skipped"] == 7
    assert "lines 32, 33, 34, 37, 38" in report["warnings"][0]
    assert "lines 35, 36" in report["warnings"][1]
    np.testing.assert_array_equal(grid, expected)


def test_a_spreadsheets_error_is_no_comment(tmp_path):
    report, _ = run_krige(tmp_path, CLEAN + "#N/A,2,3\n#1,2,3\n", *model_options())
    assert (report["samples"], report["rows_skipped"]) == (30, 1)


def test_rows_at_one_place_are_averaged(tmp_path):
    _, expected = run_krige(tmp_path, ROWS, *model_options())
    shift = np.array([0, 0, 8])
    report, grid = run_krige(tmp_path, np.vstack([ROWS + shift, ROWS - shift]), *model_options())

    assert (report["samples"], report["duplicates_merged"]) == (30, 30)
    np.testing.assert_allclose(grid, expected, rtol=1e-12)


def test_two_names_of_one_place_on_the_globe_are_merged(tmp_path):
    table = "lon,lat,t\n-170.1,5,1\n189.9,5,2\n0,90,3\n77,90,4\n180,0,5\n-180,0,6\n"
    assert run_krige(tmp_path, table, *model_options())[0]["samples"] == 3


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (CLEAN + "1,2,-9999\n", "line 32 looks like a no-data code"),
        ("x;y;v\n1,250;2,500;7\n3,750;1,125;8\n", "was read as 1.25."),
        ('x,y,v\n"1,250","2,500",7\n"3,750","1,125",8\n', "was read as 1250."),
        ("x;y;v\n1.250;2.500;7\n3.750;1.125;8\n", "was read as 1.25."),
        ("x,y,lead,zinc\n1,2,3,4\n5,6,7,8\n", "“x”, “y” and “lead” were taken"),
    ],
)
def test_doubts_are_voiced(table, words, tmp_path):
    assert words in " ".join(run_krige(tmp_path, table, *model_options())[0]["warnings"])


@pytest.mark.parametrize(
    ("header", "low", "high", "expected"),
    [
        ("x,y,v", (-120, 30), (-70, 48), "lonlat"),
        ("x,y,v", (-180, -80), (180, 80), "lonlat"),
        ("Longitude,Latitude,v", (0, 0), (4, 3), "lonlat"),
        ("x,y,v", (0, 0), (60, 40), "planar"),
        ("x,y,v", (2, 3), (6, 5), "planar"),
        ("x_km,y_km,v", (100, 30), (140, 48), "planar"),
    ],
)
def test_coordinates_are_guessed(header, low, high, expected, tmp_path):
    report, _ = run_krige(tmp_path, as_text(scatter(60, low, high), header), *model_options())

    assert report["coordinates"] == expected
    assert "coordinates were taken as" in report["warnings"][0]


def test_latitude_may_come_first(tmp_path):
    rows = scatter(30, (5, 45), (15, 55))
    _, expected = run_krige(tmp_path, rows, *model_options(), "--lonlat")
    _, grid = run_krige(tmp_path, as_text(rows[:, [1, 0, 2]], "LAT,LON,t"), *model_options())

    np.testing.assert_array_equal(grid, expected)


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (b"", [], "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", [], "binary data"),
        ("x,y,rain\n", [], "no rows"),
        ("Dear reader,\nthis is, sadly, a letter.\nYours, truly, me\n", [], "three columns"),
        ("x,y\n1,2\n3,4\n", [], "three columns"),
        (CLEAN, ["--value=snow"], "no column “snow”. The columns are “x”, “y”, “rain”"),
        (CLEAN, ["--lonlat"], "Line 2 has longitude"),
        (CLEAN + "1,2,0\n", ["--log"], "Line 32 has the value 0"),
        (CLEAN + "1,2,1e300\n", [], "Line 32 has a number too large"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_unusable_file_is_named_with_the_cause(content, options, words, tmp_path):
    message = run_cli("krige", save(tmp_path, content), *options, status=1).stderr
    assert "table.csv" in message
    assert words in message


def test_missing_file_is_named(tmp_path):
    assert "absent.csv" in run_cli("krige", tmp_path / "absent.csv", status=1).stderr


def test_places_that_differ_only_by_rounding_are_merged(tmp_path):
    table = f"x,y,t\n0.3,0,1\n{0.1 + 0.2},-0.0,2\n0.3000001,0,3\n"
    assert run_krige(tmp_path, table, *model_options())[0]["samples"] == 2
