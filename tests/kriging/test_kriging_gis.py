"""GIS files in and out, checked with GDAL's own programs."""

import json
import shutil
import subprocess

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
    warned,
)
from support import run_cli, without_library

pytestmark = pytest.mark.skipif(not shutil.which("ogr2ogr"), reason="GDAL is not installed")

UTM = scatter(60, (500000, 5000000), (500900, 5000600))
DEGREES = scatter(60, (170, 50), (195, 60))
OPTIONS = [*model_options(), "--size=13x9"]


def gdal(*command):
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=True
    ).stdout


def convert(table, target, *options):
    """Makes a layer of points, or a sheet, from a table."""
    if target.suffix not in (".xlsx", ".ods"):
        options = ("-oo", "X_POSSIBLE_NAMES=x", "-oo", "Y_POSSIBLE_NAMES=y", *options)
    gdal("ogr2ogr", target, table, "-oo", "AUTODETECT_TYPE=YES", *options)
    return target


def read_grid(folder, path, *options):
    report = run_cli("krige", path, *OPTIONS, *options, "-o", folder / "other.csv").json
    return report, np.loadtxt(folder / "other.csv", delimiter=",", skiprows=1)


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson", "xlsx", "ods"])
def test_every_format_gives_the_grid_of_the_table(suffix, tmp_path):
    _, expected = run_krige(tmp_path, UTM, *OPTIONS)
    path = convert(tmp_path / "table.csv", tmp_path / f"wells.{suffix}", "-a_srs", "EPSG:32632")
    report, grid = read_grid(tmp_path, path)

    assert report["units"] == "rain"
    assert report["crs"] == (None if suffix in ("xlsx", "ods") else "WGS 84 / UTM zone 32N")
    np.testing.assert_allclose(grid, expected, rtol=1e-9)


def test_the_system_decides_between_degrees_and_metres(tmp_path):
    table = save(tmp_path, scatter(30, (0, 0), (9, 9)))
    path = convert(table, tmp_path / "site.gpkg", "-a_srs", "EPSG:4258")

    assert read_grid(tmp_path, table)[0]["coordinates"] == "planar"
    assert read_grid(tmp_path, path)[0]["coordinates"] == "lonlat"
    assert read_grid(tmp_path, table, "--crs=EPSG:4326")[0]["coordinates"] == "lonlat"
    assert "projected" in run_cli("krige", table, "--crs=EPSG:32632", "--lonlat", status=2).stderr
    assert "no known coordinate" in run_cli("krige", table, "--crs=EPSG:1", status=2).stderr


def test_layers_can_be_chosen(tmp_path):
    path = convert(save(tmp_path, UTM), tmp_path / "site.gpkg", "-nln", "wells")
    convert(save(tmp_path, UTM[:25]), path, "-update", "-nln", "springs")

    assert "--layer springs" in run_cli("krige", path, status=1).stderr
    assert read_grid(tmp_path, path, "--layer=Springs")[0]["samples"] == 25
    assert "wells, springs" in run_cli("krige", path, "--layer=lakes", status=1).stderr


def test_features_without_a_place_or_a_value_are_counted(tmp_path):
    def feature(kind, coordinates, zinc):
        geometry = kind and {"type": kind, "coordinates": coordinates}
        properties = {"name": 'a "b", c\td', "zinc": zinc}
        return {"type": "Feature", "geometry": geometry, "properties": properties}

    features = [feature("Point", [x, y], value) for x, y, value in DEGREES.tolist()]
    features += [feature(None, None, 1), feature("Point", [171, 51], None)]
    features += [feature("Polygon", [[[172, 52], [174, 52], [173, 55], [172, 52]]], 7.5)]
    path = tmp_path / "samples.json"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    report, _ = read_grid(tmp_path, path, "--weights-at=173,53")

    assert (report["samples"], report["rows_skipped"]) == (61, 2)
    assert warned(report, "centroid")
    assert report["weights"][0] == pytest.approx({"x": 173, "y": 53, "value": 7.5, "weight": 1})


def test_a_sheet_may_have_a_title(tmp_path):
    # GDAL leaves out a header of these names.
    table = save(
        tmp_path, "Field1,Field2,Field3\nSurvey of 2024,,\n" + as_text(UTM, "Easting,Northing,Zinc")
    )
    gdal("ogr2ogr", tmp_path / "survey.xlsx", table)
    report, _ = read_grid(tmp_path, tmp_path / "survey.xlsx")

    assert (report["samples"], report["units"]) == (60, "Zinc")


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson", "xlsx"])
def test_a_cut_file_is_an_error(suffix, tmp_path):
    path = convert(save(tmp_path, UTM), tmp_path / f"wells.{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])

    cause = "cut short" if suffix == "gpkg" else "damaged"
    assert f"wells.{suffix}: The file is {cause}" in run_cli("krige", path, status=1).stderr


def test_without_gdal_only_gis_formats_fail(tmp_path):
    absent = without_library("libgdal", tmp_path)
    command = ["krige", save(tmp_path, DEGREES), *OPTIONS, "--lonlat", "-o"]
    for name in ("grid.asc", "grid.nc"):
        run_cli(*command, tmp_path / name, env=absent)

    assert "GDAL library" in run_cli(*command, tmp_path / "grid.tif", status=1, env=absent).stderr
    assert not (tmp_path / "grid.tif").exists()


@pytest.mark.parametrize("suffix", ["tif", "nc", "asc"])
@pytest.mark.parametrize(
    ("rows", "options", "system"),
    [
        (UTM, ["--crs=EPSG:32632"], "+proj=utm +zone=32 +datum=WGS84"),
        (DEGREES, ["--lonlat", "--log", "--back-transform", "--psill=1"], "+proj=longlat"),
        (UTM, ["--hull"], None),
    ],
)
def test_gdal_reads_a_grid_back_in_its_place(suffix, rows, options, system, tmp_path):
    options = [*OPTIONS, "--nugget=0.1", "--threshold=100", *options]
    _, expected = run_krige(tmp_path, rows, *options)
    path = tmp_path / f"surface.{suffix}"
    run_cli("krige", tmp_path / "table.csv", *options, "-o", path)

    for band, name in enumerate(
        ["prediction", "variance", "exceedance"][: 1 + 2 * (suffix != "asc")]
    ):
        source = f'NETCDF:"{path}":{name}' if suffix == "nc" else path
        choice = ["-b", band + 1] if suffix == "tif" else []
        gdal("gdal_translate", *choice, source, tmp_path / "cells.xyz")
        cells = np.loadtxt(tmp_path / "cells.xyz")
        cells[cells[:, 2] == -9999, 2] = np.nan
        np.testing.assert_allclose(cells[:, :2], expected[:, :2], rtol=1e-12)
        np.testing.assert_allclose(cells[:, 2], expected[:, 2 + band], rtol=1e-6, atol=1e-30)

    found = json.loads(gdal("gdalinfo", "-json", "-proj4", source)).get("coordinateSystem", {})
    assert system in found["proj4"] if system else not found.get("wkt")


def test_an_esri_grid_leaves_a_shapefiles_system_alone(tmp_path):
    path = convert(save(tmp_path, UTM), tmp_path / "wells.shp", "-a_srs", "EPSG:32632")
    before = (tmp_path / "wells.prj").read_text()
    command = ["krige", path, *OPTIONS, "-o", tmp_path / "wells.asc"]

    assert "Choose another name" in run_cli(*command, "--to-crs=EPSG:32633", status=1).stderr
    assert not run_cli(*command).json["warnings"]
    assert (tmp_path / "wells.prj").read_text() == before


def read_lines(path, *options):
    """The level and the points of each line, in UTM."""
    text = gdal("ogr2ogr", "-f", "GeoJSON", "/vsistdout/", path, "-t_srs", "EPSG:32632", *options)
    return [
        (feature["properties"]["level"], np.array(feature["geometry"]["coordinates"]))
        for feature in json.loads(text)["features"]
    ]


@pytest.mark.parametrize("suffix", ["gpkg", "geojson"])
def test_contours_match_gdals(suffix, tmp_path):
    options = [*model_options(), "--size=90x60", "--crs=EPSG:32632", "--hull", "--interval=10"]
    for name in ("surface.tif", f"lines.{suffix}"):
        run_cli("krige", save(tmp_path, UTM), *options, "-o", tmp_path / name)
    gdal("gdal_contour", "-a", "level", "-i", 10, tmp_path / "surface.tif", tmp_path / "gdal.gpkg")
    ours, theirs = read_lines(tmp_path / f"lines.{suffix}"), read_lines(tmp_path / "gdal.gpkg")

    assert {level for level, _ in ours} == {level for level, _ in theirs}
    assert len(ours) == pytest.approx(len(theirs), rel=0.1)
    assert any((points[0] == points[-1]).all() for _, points in ours)
    for level, points in ours:
        others = np.vstack([line for other, line in theirs if other == level])
        assert np.linalg.norm(points[:, None] - others, axis=2).min(axis=1).max() < 0.02
        assert np.linalg.norm(np.diff(points, axis=0), axis=1).max() < 15


def transform(rows, source, target):
    places = "".join(f"{x} {y}\n" for x, y in rows[:, :2].tolist())
    command = ["gdaltransform", "-s_srs", source, "-t_srs", target, "-output_xy"]
    text = subprocess.run(command, input=places, capture_output=True, text=True, check=True).stdout
    return np.column_stack([np.loadtxt(text.splitlines()), rows[:, 2]])


@pytest.mark.parametrize("header", ["lon,lat,rain", "x,y,rain"])
def test_degrees_are_converted_and_never_relabelled(header, tmp_path):
    rows = scatter(30, (9, 51), (9.5, 51.3))
    report, samples = read_samples(tmp_path, as_text(rows, header), "--to-crs=EPSG:25832")

    assert "--to-crs EPSG:25832" in ask(tmp_path, as_text(rows, header), "--crs=EPSG:25832")
    np.testing.assert_allclose(
        samples, transform(rows, "EPSG:4326", "EPSG:25832"), atol=1e-3, rtol=0
    )
    assert (report["coordinates"], report["crs"]) == ("planar", "ETRS89 / UTM zone 32N")


def test_the_srid_of_points_is_their_system(tmp_path):
    table = "geom,lead\n" + "".join(f"SRID=25832;POINT({x} {y}),{v}\n" for x, y, v in UTM.tolist())

    assert read_samples(tmp_path, table)[0]["crs"] == "ETRS89 / UTM zone 32N"
    assert "zone 32N”, not in" in ask(tmp_path, table, "--crs=EPSG:25833")
    assert "Line 62 has SRID 25833" in ask(tmp_path, table + "SRID=25833;POINT(500001 5000001),9\n")


def test_a_layers_own_system_cannot_be_contradicted(tmp_path):
    path = convert(save(tmp_path, UTM), tmp_path / "wells.shp", "-a_srs", "EPSG:32632")
    message = run_cli("krige", path, "--crs=EPSG:32633", status=1).stderr

    assert "“WGS 84 / UTM zone 32N”, not in “WGS 84 / UTM zone 33N”" in message
    np.testing.assert_allclose(read_samples(tmp_path, path, "--crs=EPSG:32632")[1], UTM)


def test_grads_from_paris_become_degrees_from_greenwich(tmp_path):
    rows = scatter(30, (0, 53), (1, 54))
    report, samples = read_samples(
        tmp_path, convert(save(tmp_path, rows), tmp_path / "a.gpkg", "-a_srs", "EPSG:4807")
    )

    np.testing.assert_allclose(samples[:, :2], 0.9 * rows[:, :2] + (2.33723, 0), atol=2e-3)
    assert noted(report, "converted from NTF (Paris)")


@pytest.mark.parametrize(
    ("kind", "form"),
    [("POINTZM", "POINT ZM ({} {} {} 7)"), ("MULTIPOINTZ", "MULTIPOINT Z (({} {} {}))")],
)
@pytest.mark.parametrize("suffix", ["gpkg", "shp"])
def test_the_heights_of_points_are_read(kind, form, suffix, tmp_path):
    table = save(
        tmp_path, "WKT,name\n" + "".join(f"{form.format(*row)},a\n" for row in UTM.tolist())
    )
    gdal("ogr2ogr", tmp_path / f"a.{suffix}", table, "-nlt", kind, "-select", "name")
    np.testing.assert_allclose(
        read_samples(tmp_path, tmp_path / f"a.{suffix}", "--value=z")[1], UTM
    )


def test_a_geopackage_keeps_its_other_layers(tmp_path):
    path = convert(save(tmp_path, UTM), tmp_path / "project.gpkg", "-nln", "wells")
    before = gdal("ogrinfo", "-q", path, "wells")
    command = ["krige", tmp_path / "table.csv", *OPTIONS, "--crs=EPSG:32632", "-o", path]
    for interval in (7, 10):
        run_cli(*command, f"--interval={interval}")

    assert gdal("ogrinfo", "-q", path, "wells") == before
    assert {level % 10 for level, _ in read_lines(path, "contours")} == {0}
    (tmp_path / "project.gpkg-wal").write_text("changes")
    assert "has it open" in run_cli(*command, status=1).stderr


@pytest.mark.parametrize(
    ("suffix", "reader"), [("tif", "gdalinfo"), ("nc", "gdalinfo"), ("gpkg", "ogrinfo -al -so")]
)
def test_the_metadata_records_the_conventions(suffix, reader, tmp_path):
    path = save(tmp_path, as_text(UTM) + "500100,5000100,<2\n")
    run_cli("krige", path, *OPTIONS, "-o", tmp_path / f"a.{suffix}")
    assert "1 non-detect is taken as half its limit." in gdal(
        *reader.split(), tmp_path / f"a.{suffix}"
    )


def test_a_system_shows_that_the_axes_are_swapped(tmp_path):
    table = as_text(UTM[:, [1, 0, 2]])

    assert "--x y --y x" in ask(tmp_path, table, "--crs=EPSG:25832")
    assert not read_samples(tmp_path, table, "--crs=EPSG:25832", "--x=y", "--y=x")[0]["warnings"]


def test_samples_far_outside_the_area_of_their_system_are_asked_about(tmp_path):
    question = ask(tmp_path, scatter(30), "--crs=EPSG:25832")
    report, _ = read_samples(tmp_path, scatter(30), "--crs=EPSG:25832", "--planar")

    assert "far outside the area" in question
    assert "--planar" in question
    assert "32N" in report["crs"]
    assert warned(report, "far outside the area")


def test_a_shapefile_without_a_code_page_is_asked_about(tmp_path):
    table = save(tmp_path, as_text(UTM, "x,y,Цинк"))
    path = convert(table, tmp_path / "a.shp", "-lco", "ENCODING=CP1251")
    (tmp_path / "a.cpg").unlink()

    assert "--encoding Windows-1251" in run_cli("krige", path, status=1).stderr
    assert read_grid(tmp_path, path, "--encoding=Windows-1251")[0]["units"] == "Цинк"
