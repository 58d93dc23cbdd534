"""The rest of a site: heights, errors, transforms, boundaries, drift and points."""

import csv
import json
import shutil
import subprocess
from statistics import NormalDist

import numpy as np
import pytest
from kriging.textbook import (
    as_text,
    ask,
    krige,
    model_options,
    noted,
    run_krige,
    save,
    scatter,
    warned,
)
from support import run_cli

needs_gdal = pytest.mark.skipif(not shutil.which("ogr2ogr"), reason="GDAL is not installed")

WEST, SOUTH = 500000, 5000000
ROWS = scatter(40, (WEST, SOUTH), (WEST + 900, SOUTH + 600))
MODEL = model_options()
GRID = [*MODEL, f"--extent={WEST + 0.37},{SOUTH + 0.61},{WEST + 899.37},{SOUTH + 599.61}"]
UTM = "--crs=EPSG:32632"

OUTER = np.add([(50, 40), (700, -90), (950, 300), (480, 330), (400, 560)], (WEST, SOUTH))
HOLE = np.add([(200, 100), (420, 120), (330, 300)], (WEST, SOUTH))
ISLAND = np.add([(250, 150), (800, 380), (760, 590)], (WEST, SOUTH))  # overlaps both

# 50 m cells, from north to south.
HEIGHTS = np.random.default_rng(1).integers(200, 900, (12, 18)).astype(float)


def gdal(*command):
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=True
    ).stdout


def write(path, text):
    path.write_text(text)
    return path


def read_columns(folder, command, content, *options):
    """The JSON report, and each column of the CSV that holds numbers."""
    output = folder / "result.csv"
    report = run_cli(command, save(folder, content), *MODEL, *options, "-o", output).json
    return report, np.genfromtxt(output, delimiter=",", names=True, ndmin=1)


def read_kriged_values(folder, content, *options):
    """The values as they are kriged, which the weights list."""
    report = run_cli(
        "krige",
        save(folder, content),
        *MODEL[:-1],
        "--nmax=0",
        "--size=1x1",
        f"--weights-at={WEST},{SOUTH}",
        *options,
    ).json
    return report, {(w["x"], w["y"]): w["value"] for w in report["weights"]}


def with_column(name, values, rows=ROWS):
    return as_text(np.column_stack([rows, values]), f"x,y,rain,{name}")


def drill(header, sign=1):
    """Five samples down each of ten holes."""
    rows = [
        (hole, x, y, sign * 10 * step, v + step**2)
        for hole, (x, y, v) in enumerate(ROWS[:10].tolist())
        for step in range(5)
    ]
    return as_text(np.array(rows), header)


def test_the_row_names_of_r_are_no_axis(tmp_path):
    table = as_text(np.column_stack([np.arange(40) * 3 // 2 + 1, ROWS]), "X,x,y,rain")
    _, grid = run_krige(tmp_path, table, *GRID, "--value=rain")

    np.testing.assert_array_equal(grid, run_krige(tmp_path, ROWS, *GRID)[1])


def test_holes_are_offered_in_three_dimensions(tmp_path):
    holes = drill("hole,x,y,z,grade", -1)
    report, _ = read_columns(tmp_path, "cross-validate", holes + holes.split("\n")[2], "--z=z")

    assert "--z z" in ask(tmp_path, holes)
    assert "three columns" in ask(tmp_path, holes, "--z=z", "--error-column=grade")
    assert (report["samples"], report["duplicates_merged"]) == (50, 1)


def test_the_height_of_a_collar_is_not_offered(tmp_path):
    assert "--z depth" in ask(tmp_path, drill("z,x,y,depth,grade"), "--value=grade")


def test_a_point_in_wkt_has_its_height(tmp_path):
    holes = drill("hole,x,y,z,v", -1)
    rows = (line.split(",") for line in holes.splitlines()[1:])
    points = "WKT,v\n" + "".join(f"POINT Z ({x} {y} {z}),{v}\n" for _, x, y, z, v in rows)
    _, expected = read_columns(tmp_path, "cross-validate", holes, "--z=z")

    assert (
        read_columns(tmp_path, "cross-validate", points, "--z=WKT")[1].tolist() == expected.tolist()
    )


@pytest.mark.parametrize(("name", "sign"), [("depth", 1), ("Depth (m)", -1), ("from", 1)])
def test_depths_point_downwards(name, sign, tmp_path):
    _, expected = read_columns(
        tmp_path, "krige", drill("hole,x,y,z,v", -1), "--z=4", "--size=3x3x4"
    )
    report, volume = read_columns(
        tmp_path, "krige", drill(f"hole,x,y,{name},v", sign), "--z=4", "--size=3x3x4"
    )

    assert noted(report, "is taken as a depth") == (sign > 0)
    assert volume.tolist() == expected.tolist()
    assert volume["z"].max() < 0


def test_a_code_for_values_can_be_a_height(tmp_path):
    options = ["--z=z", "--nodata=0", "--nodata=-10"]
    report, _ = read_columns(tmp_path, "cross-validate", drill("hole,x,y,z,v", -1), *options)

    assert report["samples"] == 50


def test_a_code_is_no_drift(tmp_path):
    table = with_column("h", [-999, 0, *range(38)])
    report, _ = read_columns(tmp_path, "cross-validate", table, "--drift=h", "--nodata=0")

    assert report["samples"] == 39


def test_depths_are_not_mixed_with_heights(tmp_path):
    holes = drill("hole,x,y,depth,v")
    extent = f"--extent={WEST},{SOUTH},0,{WEST + 900},{SOUTH + 600},40"
    points = write(tmp_path / "points.csv", f"x,y,z\n{WEST},{SOUTH},25\n")

    assert "call that column “depth”" in ask(tmp_path, holes, "--z=depth", "--at", points)
    assert (
        "from -40 to 0"
        in run_cli("krige", save(tmp_path, holes), "--z=depth", extent, status=2).stderr
    )


def test_heights_over_degrees_are_offered_their_zone(tmp_path):
    rows = np.column_stack([scatter(9, (-70.9, -33.9), (-70.1, -33.1)), np.arange(9)])

    assert "--to-crs EPSG:32719" in ask(tmp_path, as_text(rows, "lon,lat,cu,z"), "--z=z")


@pytest.mark.parametrize("cell", ["-1", "", "n/a", "low"])
def test_every_sample_needs_its_error(cell, tmp_path):
    table = with_column("var", np.full(40, 2.5)) + f"{WEST},{SOUTH},90,{cell}\n"

    assert f"Line 42 has “{cell}”" in ask(tmp_path, table, "--error-column=var")


def test_a_standard_deviation_is_squared(tmp_path):
    errors = np.arange(40) / 4
    report, grid = run_krige(tmp_path, with_column("rain_sd", errors), *GRID, "--error-column=4")
    _, expected = run_krige(tmp_path, with_column("sd_sq", errors**2), *GRID, "--error-column=4")

    assert noted(report, "standard deviation")
    np.testing.assert_array_equal(grid, expected)


def test_repeats_weigh_by_their_errors(tmp_path):
    x, y, value = ROWS[0]
    table = with_column("var", np.full(40, 3.0)) + f"{x},{y},{value + 8},1\n"
    merged = np.column_stack([ROWS, np.full(40, 3.0)])
    merged[0, 2:] = value + 6, 0.75
    options = [*GRID, "--error-column=var"]

    np.testing.assert_allclose(
        run_krige(tmp_path, table, *options)[1],
        run_krige(tmp_path, as_text(merged, "x,y,rain,var"), *options)[1],
        rtol=1e-12,
    )
    assert "errors of the transformed" in ask(tmp_path, table, "--error-column=var", "--log")


def test_the_mean_of_repeats_has_less_of_a_common_error(tmp_path):
    rows = np.vstack([ROWS[:9], ROWS[[0, 0, 7]] + (0, 0, 8), ROWS[9:], ROWS[20] - (0, 0, 5)])
    column = as_text(np.column_stack([rows, np.full(len(rows), 30)]), "x,y,rain,var")

    np.testing.assert_allclose(
        run_krige(tmp_path, rows, *GRID, "--error-variance=30", "--leave-out=4")[1],
        run_krige(tmp_path, column, *GRID, "--error-column=var", "--leave-out=4")[1],
        rtol=1e-12,
    )


def test_normal_scores_share_the_ranks_of_ties(tmp_path):
    rows = scatter(999, (WEST, SOUTH), (WEST + 900, SOUTH + 600))
    rows[::2, 2] = rows[::2, 2].round()
    ranks = [(rows[:, 2] < v).sum() + (rows[:, 2] == v).sum() / 2 for v in rows[:, 2]]
    _, scores = read_kriged_values(tmp_path, rows, "--normal-scores")

    np.testing.assert_allclose(
        [scores[x, y] for x, y, _ in rows],
        [NormalDist().inv_cdf(rank / 999) for rank in ranks],
        rtol=0,
        atol=2e-15,
    )


def test_an_indicator_leaves_out_what_could_be_on_either_side(tmp_path):
    cells = {"<0.8": 0, "<1": None, ">0.8": 1, ">0.5": None, "0.8": 0, "0.81": 1, "ND": None}
    table = "x,y,Cd\n" + "".join(
        f"{x},{y},{c}\n" for (x, y, _), c in zip(ROWS, cells, strict=False)
    )
    report, values = read_kriged_values(tmp_path, table, "--indicator=0.8", "--detection-limit=2")

    assert [values.get((x, y)) for x, y, _ in ROWS[:7]] == list(cells.values())
    assert report["units"] == "Cd (indicator above 0.8)"
    assert noted(report, "3 results that could be on either side")
    assert "both sides of its limit" in ask(tmp_path, ROWS, "--indicator=500")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--log", "--normal-scores"], "only one of these"),
        (["--indicator=99", "--log"], "only one of these"),
        (["--value=rain", "--z=rain"], "cannot also be z"),
        (["--z=x", "--x=x"], "another column"),
        (["--drift=h"] * 3, "at most 2"),
        (["--drift=h="], "COLUMN=RASTER"),
        (["--drift=dem.tif"], "COLUMN=RASTER"),
        (["--drift=h"], "Give a raster"),
        (["--leave-out=first"], "not the number of a line"),
    ],
)
def test_settings_that_cannot_work_are_refused(options, words, tmp_path):
    table = save(tmp_path, with_column("h", np.arange(40) ** 2))

    assert words in run_cli("krige", table, "--value=rain", *options, status=2).stderr


def test_a_sample_is_left_out_with_its_repeats(tmp_path):
    table = "A title\n" + as_text(np.vstack([ROWS, ROWS[3]]))
    report, grid = run_krige(tmp_path, table, *GRID, "--leave-out=6", "--leave-out=3")

    assert noted(report, "lines 3, 6 are left out")
    np.testing.assert_array_equal(grid, run_krige(tmp_path, np.delete(ROWS, [0, 3], 0), *GRID)[1])
    assert warned(run_krige(tmp_path, ROWS, *GRID, "--leave-out=99")[0], "hold no sample")


def contains(ring, places):
    """By the angle that the ring turns through, seen from each place."""
    rays = (ring @ [1, 1j])[None] - (places @ [1, 1j])[:, None]
    return abs(np.angle(np.roll(rays, 1, axis=1) / rays).sum(axis=1)) > np.pi


def spell(*rings, z=""):
    closed = (", ".join(f"{x} {y}{z}" for x, y in [*ring, ring[0]]) for ring in rings)
    return "(" + ", ".join(f"({ring})" for ring in closed) + ")"


POLYGONS = f'kind,WKT\nPolygon,"POLYGON {spell(OUTER, HOLE)}"\nPolygon,"POLYGON {spell(ISLAND)}"\n'


def assert_masked(folder, path, *options, island=True):
    _, grid = run_krige(folder, ROWS, *GRID, "--size=37x23", "--mask", path, *options)
    cells = grid[:, :2]
    inside = contains(OUTER, cells) & ~contains(HOLE, cells) | island & contains(ISLAND, cells)

    np.testing.assert_array_equal(~np.isnan(grid[:, 2]), inside)


@pytest.mark.parametrize(
    "text",
    [POLYGONS, f"multipolygon z({spell(OUTER, HOLE, z=' 7')},\n{spell(ISLAND[::-1], z=' 7')})"],
    ids=["table", "text"],
)
def test_polygons_are_joined_and_keep_their_holes(text, tmp_path):
    assert_masked(tmp_path, write(tmp_path / "site.csv", text))


def test_a_table_of_corners_is_a_boundary(tmp_path):
    corners = np.vstack([OUTER, OUTER[0], HOLE])[:, ::-1]

    assert_masked(
        tmp_path, write(tmp_path / "site.csv", as_text(corners, "Northing,Easting")), island=False
    )


def test_a_boundary_with_very_many_corners(tmp_path):
    angles = np.linspace(0, 2 * np.pi, 50000, endpoint=False)[:, None]
    centre = ROWS[0, :2] + 20
    ring = centre + 9 * np.hstack([np.cos(angles), np.sin(angles)])
    path = write(tmp_path / "pond.wkt", f"POLYGON {spell(ring)}")
    report, grid = run_krige(tmp_path, ROWS, *MODEL, "--size=5x401", "--mask", path)

    assert warned(report, "No sample lies inside")
    np.testing.assert_array_equal(~np.isnan(grid[:, 2]), np.hypot(*(grid[:, :2] - centre).T) < 9)


def test_a_boundary_crosses_the_date_line(tmp_path):
    path = write(tmp_path / "site.wkt", "POLYGON ((175 52, -170 52, -170 58, 175 58, 175 52))")
    rows = as_text(scatter(30, (170, 50), (195, 60)), "lon,lat,rain")
    _, grid = run_krige(tmp_path, rows, *MODEL, "--mask", path, "--extent=-190,50,-165,60")
    lon, lat = grid[:, 0] % 360, grid[:, 1]

    np.testing.assert_array_equal(
        ~np.isnan(grid[:, 2]), (abs(lon - 182.5) < 7.5) & (abs(lat - 55) < 3)
    )


@needs_gdal
@pytest.mark.parametrize(
    ("suffix", "system"),
    [("gpkg", 3035), ("shp", 32632), ("geojson", 4326), ("kml", 4326), ("csv", 4326)],
)
def test_a_layer_is_converted_to_the_samples(suffix, system, tmp_path):
    path = tmp_path / f"layer.{suffix}"
    source = write(tmp_path / "site.csv", POLYGONS)
    wkt = ["-lco", "GEOMETRY=AS_WKT"] if suffix == "csv" else []
    systems = ["-s_srs", "EPSG:32632", "-t_srs", f"EPSG:{system}"]
    gdal("ogr2ogr", path, source, "-select", "kind", *systems, *wkt)

    assert_masked(tmp_path, path, UTM)


@needs_gdal
def test_one_geopackage_holds_the_whole_site(tmp_path):
    path = tmp_path / "site.gpkg"
    points = ["-oo", "X_POSSIBLE_NAMES=x", "-oo", "Y_POSSIBLE_NAMES=y"]
    gdal("ogr2ogr", path, save(tmp_path, ROWS), *points)
    gdal("ogr2ogr", "-update", path, write(tmp_path / "lease.csv", POLYGONS))
    gdal("ogr2ogr", "-update", path, write(tmp_path / "parcel.csv", POLYGONS))

    assert "--mask-layer parcel" in ask(tmp_path, ROWS, "--mask", path)
    assert "no polygon" in ask(tmp_path, ROWS, "--mask", path, "--mask-layer=table")
    assert_masked(tmp_path, path, "--mask-layer=parcel")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("POLYGON ((9 45, 9.1 45, 9.1 45.2, 9 45))", "look like degrees"),
        (f"POLYGON {spell(OUTER[:, ::-1])}", "swapped"),
        (f"POLYGON {spell(OUTER + 1100)}", "misses the samples"),
        (f"POLYGON {spell((OUTER - OUTER[0]) / 999 + OUTER[0])}", "No cell has its centre"),
        (POLYGONS[:-30], "Polygon 2 is cut short"),
        ("POLYGON ((1 1, 2 2, 1 1))", "three corners"),
        (f"LINESTRING {spell(OUTER)[1:-1]}", "no polygon"),
        (as_text(ROWS), "no polygon"),
        ("CURVEPOLYGON (CIRCULARSTRING (0 0, 2 0, 0 0))\n" + POLYGONS, "curved"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_boundary_names_its_fault(text, words, tmp_path):
    path = write(tmp_path / "site.csv", text)
    message = ask(tmp_path, ROWS, *GRID, "--size=13x9", "--mask", path)

    assert words in message
    assert "site.csv" in message


def test_degrees_are_no_part_of_a_site_round_its_origin(tmp_path):
    path = write(tmp_path / "site.wkt", "POLYGON ((6 45, 10 45, 9 47, 6 45))")

    assert "look like degrees" in ask(
        tmp_path, scatter(9, (-9000, -9000), (9000, 9000)), "--mask", path
    )


def find_heights(places):
    return HEIGHTS[
        ((SOUTH + 600 - places[:, 1]) // 50).astype(int), (places[:, 0] - WEST).astype(int) // 50
    ]


def write_grid(folder, cells=HEIGHTS, corner=f"xllcorner {WEST}\nyllcorner {SOUTH}"):
    header = (
        f"ncols {cells.shape[1]}\nnrows {len(cells)}\n{corner}\ncellsize 50\nNODATA_value -9999\n"
    )
    return write(
        folder / "dem.asc", header + "\n".join(" ".join(map(str, r)) for r in cells) + "\n"
    )


# Kriging with a drift gives back exactly what is linear in it.
LINEAR = np.column_stack([ROWS[:, :2], 3 * find_heights(ROWS) + 7])


def assert_follows(folder, path, *options, table=LINEAR):
    report, grid = run_krige(folder, table, *GRID, "--size=37x23", f"--drift=h={path}", *options)

    np.testing.assert_allclose(grid[:, 2], 3 * find_heights(grid) + 7, rtol=1e-9)
    return report


def test_the_raster_gives_the_drift_that_the_table_lacks(tmp_path):
    path = write_grid(tmp_path)
    table = with_column("h", np.where(np.arange(40) < 2, np.nan, find_heights(ROWS)), LINEAR)

    assert noted(assert_follows(tmp_path, path), "at 40 samples")
    assert noted(assert_follows(tmp_path, path, table=table), "at 2 samples")


def test_a_grid_is_read_as_programs_write_it(tmp_path):
    path = write_grid(tmp_path, corner=f"YLLCENTER\t{SOUTH + 25}\nXLLCENTER\t{WEST + 25}")
    text = path.read_text().replace("cellsize 50", "dx 50.0\ndy 5e1").replace(".", ",")
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", " \r\n").encode())

    assert_follows(tmp_path, path)


@needs_gdal
@pytest.mark.parametrize("suffix", ["tif", "nc"])
def test_a_packed_raster_is_unpacked(suffix, tmp_path):
    path = tmp_path / f"dem.{suffix}"
    packing = ["-ot", "Int16", "-a_scale", 0.5, "-a_offset", 100, "-a_srs", "EPSG:32632"]
    cells = np.pad(2 * (HEIGHTS - 100), ((0, 0), (0, 3)), constant_values=-9999)
    gdal("gdal_translate", write_grid(tmp_path, cells), path, *packing)
    wider = f"--extent={WEST},{SOUTH},{WEST + 1050},{SOUTH + 600}"

    assert_follows(tmp_path, path, UTM)
    assert "holes" in ask(tmp_path, LINEAR, *MODEL, wider, "--size=21x9", f"--drift=h={path}")
    assert "--to-crs EPSG:32632" in ask(tmp_path, LINEAR, "--crs=EPSG:32633", f"--drift=h={path}")


@needs_gdal
@pytest.mark.parametrize(("suffix", "words"), [("tif", "band 1 of h.tif"), ("nc", "in h.nc")])
def test_a_kriged_grid_can_be_a_drift(suffix, words, tmp_path):
    path = tmp_path / f"h.{suffix}"
    _, heights = run_krige(tmp_path, ROWS, *GRID)
    run_cli("krige", tmp_path / "table.csv", *GRID, "--size=13x9", "-o", path)
    rows = np.column_stack([heights[::4, :2], 2 * heights[::4, 2]])
    report, grid = run_krige(tmp_path, rows, *GRID, f"--drift=prediction={path}")

    assert noted(report, words)
    np.testing.assert_allclose(grid[:, 2], 2 * heights[:, 2], rtol=1e-9)


def test_gaps_in_the_raster_are_asked_about_unless_they_are_masked(tmp_path):
    cells = HEIGHTS.copy()
    cells[0, 0] = -9999
    drift = f"--drift=h={write_grid(tmp_path, cells)}"
    options = [*GRID, "--size=18x12", drift]
    report, grid = run_krige(tmp_path, LINEAR, *options, "--empty-gaps")
    wider = f"--extent={WEST},{SOUTH},{WEST + 1200},{SOUTH + 600}"

    assert "a hole, with no data, under 1 cell" in ask(tmp_path, LINEAR, *options)
    assert "beyond the raster" in ask(tmp_path, LINEAR, *options, wider)
    assert warned(report, "has no data")
    assert np.flatnonzero(np.isnan(grid[:, 2])).tolist() == [0]
    run_krige(tmp_path, LINEAR, *options, "--mask", write(tmp_path / "site.csv", POLYGONS))


def test_a_cell_that_is_partly_on_the_raster_has_the_nearest_drift(tmp_path):
    corners = np.add([(0.01, 0.01), (899.99, 599.9)], (WEST, SOUTH))
    places = np.vstack([ROWS[:, :2], corners])
    table = np.column_stack([places, 3 * find_heights(places) + 7])
    options = [*MODEL, f"--drift=h={write_grid(tmp_path)}"]
    report, grid = run_krige(tmp_path, table, *options, "--cell-size=70")
    plain = run_cli("krige", save(tmp_path, table), *options).json
    nearest = grid[:, :2].clip(*corners)

    assert abs(grid[:, :2] - nearest).max() > 1
    np.testing.assert_allclose(grid[:, 2], 3 * find_heights(nearest) + 7, rtol=1e-9)
    assert plain["extent"][2] - 450 / plain["size"][0] > WEST + 900
    assert report["warnings"] == plain["warnings"] == []


def test_a_whole_cell_beyond_the_raster_is_asked_about(tmp_path):
    wider = f"--extent={WEST},{SOUTH},{WEST + 950},{SOUTH + 600}"
    drift = f"--drift=h={write_grid(tmp_path)}"

    assert "beyond the raster" in ask(tmp_path, LINEAR, *MODEL, wider, "--size=19x12", drift)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("nrows 12", "nrows 13", "cut short"),
        ("nrows 12", "nrows 11", "more numbers"),
        ("ncols 18", "ncols 2000000000", "cut short"),
        ("cellsize 50", "cellsize 0", "sound numbers"),
        (".0", "m", "Line 7 of the grid has text"),
        (f"{WEST}\nyllcorner {SOUTH}\ncellsize 50", "9\nyllcorner 45\ncellsize 0.1", "degrees"),
        (f"xllcorner {WEST}", f"xllcorner {WEST + 400}", "does not reach"),
    ],
)
def test_a_bad_raster_names_its_fault(old, new, words, tmp_path):
    path = write(tmp_path / "bad.asc", write_grid(tmp_path).read_text().replace(old, new))
    message = ask(tmp_path, LINEAR, f"--drift=h={path}")

    assert words in message
    assert "bad.asc" in message


def test_a_drift_must_vary_and_agree_with_its_raster(tmp_path):
    drift = f"--drift=h={write_grid(tmp_path)}"
    feet = with_column("h", find_heights(ROWS) / 0.3048)

    assert "other units" in ask(tmp_path, feet, drift)
    assert "follows from" in ask(tmp_path, feet, drift.replace("=h=", "=m="), "--drift=h")
    assert "at every sample" in ask(tmp_path, with_column("h", np.ones(40)), "--drift=h")


def test_a_drift_can_follow_the_height(tmp_path):
    rows = np.array([(x, y, d, 5 + 2 * d) for x, y, _ in ROWS[:9] for d in range(0, 40, 10)])
    options = ["--z=depth", "--drift=depth", "--size=3x2x5"]
    _, volume = read_columns(tmp_path, "krige", as_text(rows, "x,y,depth,v"), *options)

    np.testing.assert_allclose(volume["prediction"], 5 - 2 * volume["z"], rtol=1e-9)


PLACES = scatter(7, (WEST, SOUTH), (WEST + 900, SOUTH + 600))[[0, 1, 2, 1, 3, 4, 5]]


def test_points_keep_their_order_and_are_compared_with_what_was_measured(tmp_path):
    cells = ["90", "<8", "", "-9999", "101,5", "lost", "120"]
    path = tmp_path / "points.csv"
    with path.open("w") as file:
        rows = [(f"P{i}", y, x, cells[i]) for i, (x, y, _) in enumerate(PLACES.tolist())]
        header = [("Name", "North", "East", "Rain"), ("", "m", "m", "mm")]
        csv.writer(file, delimiter=";").writerows(header + rows)
    report, points = read_columns(tmp_path, "krige", ROWS, "--at", path)
    expected = krige(ROWS, PLACES[:, :2], "sph", 300)[:, 0]

    np.testing.assert_array_equal(np.column_stack([points["x"], points["y"]]), PLACES[:, :2])
    np.testing.assert_allclose(points["prediction"], expected, rtol=1e-9)
    assert report["warnings"] == []
    assert report["validation"]["n"] == 4
    assert report["validation"]["mean_error"] == pytest.approx(
        np.mean([90, 4, 101.5, 120] - expected[[0, 1, 4, 6]])
    )


@pytest.mark.parametrize(
    ("name", "chosen", "n_measured"),
    [("year", 2023, 3), ("year", 2020, 0), ("horizon", 2020, 0), ("lot", 2023, 3), ("lot", 1, 7)],
)
def test_points_are_compared_under_the_samples_conditions(name, chosen, n_measured, tmp_path):
    table = with_column(name, np.full(40, chosen))
    cells = [2023, 2024, 2023, 2024, 2024, 2023, 2024]
    path = write(tmp_path / "points.csv", with_column(name, cells, PLACES))
    options = ["--value=rain", "--at", path, f"--where={name}={chosen}"]
    report, points = read_columns(tmp_path, "krige", table, *options)

    assert (len(points), report.get("validation", {"n": 0})["n"]) == (7, n_measured)


def test_points_have_their_drift_from_a_column_or_the_raster(tmp_path):
    table = with_column("h", find_heights(ROWS), LINEAR)
    own = write(tmp_path / "own.csv", with_column("h", np.arange(7), PLACES))
    bare = write(tmp_path / "bare.csv", as_text(PLACES[:, :2], "x,y"))
    drift = f"--drift=h={write_grid(tmp_path)}"

    for options, heights in [
        (["--at", own, "--drift=h"], np.arange(7)),
        (["--at", bare, drift], find_heights(PLACES)),
    ]:
        _, points = read_columns(tmp_path, "krige", table, *options)
        np.testing.assert_allclose(points["prediction"], 3 * heights + 7, rtol=1e-9)
    assert "“h” at the points" in ask(tmp_path, table, "--at", bare, "--drift=h")


@needs_gdal
@pytest.mark.parametrize("form", ["degrees", "metres", "layer"])
def test_points_are_converted_with_the_samples(form, tmp_path):
    def to_degrees(rows):
        path = write(tmp_path / "utm.csv", as_text(rows))
        axes = ["-oo", "X_POSSIBLE_NAMES=x", "-oo", "Y_POSSIBLE_NAMES=y"]
        systems = ["-s_srs", "EPSG:32632", "-t_srs", "EPSG:4326"]
        text = gdal("ogr2ogr", "-f", "GeoJSON", "/vsistdout/", path, *axes, *systems)
        places = [feature["geometry"]["coordinates"] for feature in json.loads(text)["features"]]
        return text, as_text(np.column_stack([places, rows[:, 2]]), "lon,lat,rain")

    layer, degrees = to_degrees(PLACES)
    text = {"degrees": degrees, "metres": as_text(PLACES), "layer": layer}[form]
    options = ["--at", write(tmp_path / "points", text), "--to-crs=EPSG:32632"]
    _, points = read_columns(tmp_path, "krige", to_degrees(ROWS)[1], *options)

    np.testing.assert_allclose(points["y"], PLACES[:, 1], rtol=0, atol=1e-3)
    np.testing.assert_allclose(points["x"], PLACES[:, 0], rtol=0, atol=1e-3)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (as_text(PLACES) + f",{SOUTH},3\n", [], "Line 9 has no place"),
        (as_text(PLACES, "y,x,rain"), [], "swapped"),
        ("lon,lat\n9.001,45.154\n9.002,45.155\n", [], "--crs"),
        (as_text(PLACES), ["--z=h"], "need a column “h”"),
        ("name\nwell\nspring\n", [], "plainly x and y"),
    ],
    ids=["blank", "swapped", "degrees", "flat", "names"],
)
def test_bad_points_name_their_fault(text, options, words, tmp_path):
    path = write(tmp_path / "points.csv", text)
    message = ask(tmp_path, with_column("h", np.arange(40)), "--at", path, *options)

    assert words in message
    assert "points.csv" in message


@pytest.mark.parametrize("option", ["--mask=", "--at=", "--drift=h="])
def test_no_output_replaces_a_file_of_the_site(option, tmp_path):
    path = (
        write_grid(tmp_path)
        if "drift" in option
        else write(tmp_path / "site.csv", as_text(OUTER, "x,y"))
    )
    before = path.read_bytes()

    assert path.name in ask(tmp_path, ROWS, *MODEL, f"{option}{path}", "-o", path)
    assert path.read_bytes() == before
