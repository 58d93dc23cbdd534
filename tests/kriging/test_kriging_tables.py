"""Tables as people save them, and files that are no tables."""

import gzip

import numpy as np
import pytest
from kriging.textbook import (
    as_text,
    ask,
    model_options,
    noted,
    read_samples,
    run_krige,
    save,
    scatter,
)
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
    "GSLIB": "Survey 7\n3\nEast in m\nNorth, m\nRain in mm\n" + BODY.replace(",", " "),
    "GSLIB with a grid's size": "7\n4 30 1 1\nHole number\nX\nY\nrain\n"
    + numbered("{} ", range(30)).replace(",", "  "),
    "numbered, with no header": numbered("{},", range(101, 131)),
    "a height before the value": as_text(np.insert(ROWS, 2, range(90, 0, -3), 1), "X,Y,Z,Au"),
    "a height after the value": as_text(np.insert(ROWS, 3, range(90, 0, -3), 1), "x,y,rain,Elev"),
    "rows of totals": "well,x,y,rain\n"
    + numbered("W{},", range(30))
    + "Mean,-1450,5300,99\nTotal:,,,7",
    "title, comment and blank rows": "Survey 7\n\n# checked\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "no header": BODY,
    "other order": as_text(ROWS[:, ::-1], "Rain,Northing (m),Easting (m)"),
    "row numbers": as_text(np.column_stack([range(30), ROWS]), "ID,x,y,rain"),
    "R's row names": '"x" "y" "rain"\n' + numbered('"{}" ', range(90, 0, -3)).replace(",", " "),
    "R's row names, unquoted": "x,y,rain\n" + numbered("{},", range(1, 31)),
    "R's column X": "X,x,y,rain\n" + numbered("{},", range(1, 31)),
    "a year for a name": as_text(ROWS[:, [1, 0, 2]], "northing,easting,2024"),
    "a survey": as_text(np.column_stack([range(30), ROWS[:, [1, 0, 2]]]), "Point,N,E,Z"),
}


@pytest.mark.parametrize("name", VARIATIONS)
def test_variation_gives_the_clean_result(name, tmp_path):
    _, expected = run_krige(tmp_path, CLEAN, *model_options())
    report, grid = run_krige(tmp_path, VARIATIONS[name], *model_options())

    assert (report["samples"], report["rows_skipped"]) == (30, 0)
    np.testing.assert_array_equal(grid, expected)


@pytest.mark.parametrize("units", ["m,m,mm,text", "m,m,mm,"])
def test_a_row_of_units_is_not_the_header(units, tmp_path):
    table = f"x,y,rain,soil\n{units}\n" + BODY.replace("\n", ",clay\n")
    _, expected = run_krige(tmp_path, CLEAN, *model_options())
    _, grid = run_krige(tmp_path, table, "--value=rain", *model_options())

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
    rows = np.column_stack([ROWS[:, :2] + (5e5, 5e6), DEGREES])
    _, expected = run_krige(
        tmp_path, as_text(rows[:, [first, first + 1, 4]]), option, *model_options()
    )
    table = as_text(rows, f"{names},Longitude,Latitude,rain")
    np.testing.assert_array_equal(run_krige(tmp_path, table, option, *model_options())[1], expected)


@pytest.mark.parametrize(
    ("name", "encoding"), [("Осадки", "cp1251"), ("降水量", "cp932"), ("Höhe", "utf-16")]
)
def test_an_encoding_is_named_or_asked_for(name, encoding, tmp_path):
    table = f"x,y,{name}\n{BODY}".encode(encoding)
    report, _ = run_krige(tmp_path, table, f"--encoding={encoding}", *model_options())

    assert report["units"] == name
    assert "--encoding Windows-1251" in ask(tmp_path, table)


def test_a_stray_byte_is_placed(tmp_path):
    assert "Line 32 is not text in UTF-8" in ask(tmp_path, f"x,y,Höhe\n{BODY}".encode() + b"\xe9")


def test_an_extent_in_other_units_is_refused(tmp_path):
    message = run_cli("krige", save(tmp_path, CLEAN), "--extent=5.7,50.9,5.8,51", status=2).stderr
    assert "far from every sample" in message


def test_a_compressed_file_is_named(tmp_path):
    assert "compressed" in ask(tmp_path, gzip.compress(CLEAN.encode()))


def test_bad_rows_are_skipped_and_listed(tmp_path):
    _, expected = run_krige(tmp_path, CLEAN, *model_options())
    bad = "1,2,NA\n1,,3\n1,2,-9999\n1,2,lost\n1,2,3,4\n1,2,inf\n-1500.5,52"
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
    ("table", "answer", "first"),
    [
        ("x;y;v\n1,250;2,500;7\n3,750;1,125;8\n", "--decimal comma", (1.25, 2.5, 7)),
        ('x,y,v\n"1,250","2,500",7\n"3,750","1,125",8\n', "--decimal point", (1250, 2500, 7)),
        ("x;y;v\n1.250;2.500;7\n3.750;1.125;8\n", "--decimal comma", (1250, 2500, 7)),
        ("x,y,lead,zinc\n1,2,3,4\n5,6,7,8\n", "--value zinc", (1, 2, 4)),
        ("y,x,2022,2023,2024\n2,1,3,4,5\n6,5,7,8,9\n", "--value 2023", (1, 2, 4)),
        ("x,y,depth,zinc\n1,2,3,4\n5,6,7,8\n", "--value zinc", (1, 2, 4)),
        ("x,y,v\n7,1,2,3\n4,5,6,7\n", "--x 2 --y 3", (1, 2, 3)),
        (
            "1,5000,2000,7,GND\n2,5010,2030,8,GND\n3,5020,2010,9,TOP\n",
            "--x 3 --y 2",
            (2000, 5000, 7),
        ),
        ("40.1,-105.2,7\n40.3,-105.1,8\n", "--x 2 --y 1", (-105.2, 40.1, 7)),
        ("x,y,v\n25.7,27.2,7\n78.9,73.8,8\n", "--planar", (25.7, 27.2, 7)),
    ],
)
def test_a_doubt_is_a_question_that_its_answer_settles(table, answer, first, tmp_path):
    assert answer in ask(tmp_path, table)
    assert tuple(read_samples(tmp_path, table, *answer.split())[1][0]) == first


def with_columns(header):
    """The rain under the name that has a star. The other columns get what their names suggest."""
    random = np.random.default_rng(2)
    known = {"x": ROWS[:, 0], "y": ROWS[:, 1], "Easting": ROWS[:, 0], "Northing": ROWS[:, 1]}
    known |= {"batch": np.full(30, 7), **dict.fromkeys(["tree", "id", "well"], range(30))}
    columns = [
        ROWS[:, 2].round()
        if name.startswith("*")
        else known.get(name, random.integers(1, 900, 30) + 0.5 * name.startswith(("Y", "p_")))
        for name in header.split(",")
    ]
    return as_text(np.column_stack(columns), header.replace("*", ""))


@pytest.mark.parametrize(
    "header",
    [
        "STATION,x,y,ELEVATION,*PRCP",
        "well,x,y,well_depth_m,*nitrate",
        "record,SAMPLEID,county_fips,x,y,hour,*Pb,qc_flag",
        "x,y,tree,batch,*Pb",
        "x,y,*precip (mm/yr),elevation",
        "x,y,*snow_depth,elev,hdop",
    ],
)
def test_one_evident_value_is_not_asked_about(header, tmp_path):
    _, samples = read_samples(tmp_path, with_columns(header))
    np.testing.assert_array_equal(samples, np.column_stack([ROWS[:, :2], ROWS[:, 2].round()]))


@pytest.mark.parametrize(
    "header",
    [
        "x,y,*trend,p_value",
        "x,y,*air_index,elev",
        "x,y,*NO,NO2",
        "x,y,elev,*pm10_day",
        "x,y,wind_east,wind_north",
    ],
)
def test_a_word_in_a_name_does_not_pick_another_column(header, tmp_path):
    assert "Which one is to be mapped" in ask(tmp_path, with_columns(header))


@pytest.mark.parametrize(
    "header", ["Easting,Northing,*Zr,Y", "Y_ppm,*Zr,Easting,Northing", "Y_ppm,*Zr,x,y"]
)
def test_yttrium_is_no_axis(header, tmp_path):
    _, samples = read_samples(tmp_path, with_columns(header), "--value=Zr")
    np.testing.assert_array_equal(samples[:, :2], ROWS[:, :2])


def test_three_columns_are_taken_in_order_whatever_their_names(tmp_path):
    rows = ROWS.round()
    np.testing.assert_array_equal(read_samples(tmp_path, as_text(rows, "line,station,nT"))[1], rows)


def test_y_is_the_value_beside_x1_and_x2(tmp_path):
    np.testing.assert_array_equal(read_samples(tmp_path, as_text(ROWS, "x1,x2,y"))[1], ROWS)


def test_row_numbers_are_not_mapped_unasked(tmp_path):
    assert "x, y and a value" in ask(tmp_path, with_columns("id,x,y"))


def test_twin_stations_of_different_elevation_are_averaged(tmp_path):
    rows = np.column_stack([ROWS, range(100, 400, 10)])
    table = as_text(np.vstack([rows, rows[0] + (0, 0, 2, 35)]), "x,y,rain,elevation")
    assert read_samples(tmp_path, table)[1][0, 2] == pytest.approx(ROWS[0, 2] + 1)


def test_a_surveyors_point_file_starts_with_the_northing(tmp_path):
    rows = scatter(30, (500000, 5700000), (500900, 5700600))
    table = "".join(f"{i},{y},{x},{z},GND\n" for i, (x, y, z) in enumerate(rows.tolist(), 1))
    report, samples = read_samples(tmp_path, table)

    np.testing.assert_array_equal(samples, rows)
    assert noted(report, "Column 3 is taken as x")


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
    assert noted(report, "coordinates are taken as") == (header == "x,y,v")
    assert not report["warnings"]


def test_latitude_may_come_first(tmp_path):
    rows = scatter(30, (5, 45), (15, 55))
    _, expected = run_krige(tmp_path, rows, *model_options(), "--lonlat")
    _, grid = run_krige(tmp_path, as_text(rows[:, [1, 0, 2]], "LAT,LON,t"), *model_options())

    np.testing.assert_array_equal(grid, expected)


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        (b"", [], "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", [], "not text"),
        ("x,y,rain\n", [], "no rows"),
        ("Dear reader,\nthis is, sadly, a letter.\nYours, truly, me\n", [], "three columns"),
        ("x,y\n1,2\n3,4\n", [], "three columns"),
        (CLEAN, ["--value=snow"], "no column “snow”. The columns are “x”, “y”, “rain”"),
        (CLEAN, ["--lonlat"], "Line 2 has longitude"),
        (CLEAN + "1,2,0\n", ["--log"], "Line 32 has the value 0"),
        (CLEAN + "1,2,1e300\n", ["--keep-codes"], "Line 32 has a number too large"),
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
