"""GRIB and Zarr, units as producers spell them, and files that are found beside the one given."""

import json
import shutil
import struct
import zlib

import numpy as np
import pytest
from flow.currents import currents, probe, refusal, write_netcdf
from support import data_file


def sloping(lon, lat):
    return lon / 100, lat / 100


@pytest.mark.parametrize("name", ["agulhas_3days.grib2", "agulhas_3days.zarr"])
def test_grib_and_zarr_read_like_their_original(name):
    cases = json.loads(data_file("flow", "models/cases.json").read_text())
    case = cases["agulhas_3days.grib2, agulhas_3days.zarr"]
    places = [(each["lon"], each["lat"]) for each in case["probes"]]
    report, _ = probe(data_file("flow", f"models/{name}"), *places, options=["--series"])
    assert [time[:10] for time in report["times"]] == case["times"]
    for each, found in zip(case["probes"], report["probes"], strict=True):
        expected = {key: each[key] for key in ("east", "north")}
        assert found["series"][each["time"]] == pytest.approx(expected, abs=case["tolerance"])


def write_zarr(path, variables):
    """Deflated chunks of two rows, with Zarr's default fill value."""
    path.mkdir()
    (path / ".zgroup").write_text('{"zarr_format": 2}')
    for name, (dims, values, attributes) in variables.items():
        (path / name).mkdir()
        header = {
            "zarr_format": 2,
            "shape": values.shape,
            "chunks": (2, *values.shape[1:]),
            "dtype": "<f8",
            "compressor": {"id": "zlib", "level": 1},
            "fill_value": 0,
            "filters": None,
            "order": "C",
        }
        (path / name / ".zarray").write_text(json.dumps(header))
        (path / name / ".zattrs").write_text(
            json.dumps(attributes | {"_ARRAY_DIMENSIONS": dims.split()})
        )
        for i in range(0, len(values), 2):
            chunk = np.resize(values[i : i + 2], header["chunks"]).tobytes()
            (path / name / (str(i // 2) + ".0" * (values.ndim - 1))).write_bytes(
                zlib.compress(chunk)
            )
    return path


def test_a_zarr_store_keeps_its_zeros_and_shows_its_damage(tmp_path):
    store = write_zarr(tmp_path / "currents", currents(sloping))
    report, found = probe(store, (15, 0), (12.5, 2.5))
    np.testing.assert_allclose(found, [[0.15, 0], [0.125, 0.025]], atol=1e-7)
    assert report["wet_cells"] == 99

    (store / "v" / "2.0").write_bytes(b"not deflated")
    assert "Zarr store is damaged" in refusal(store)


def polar_grib(edition, component, flags):
    """A message of 4 × 4 cells of 20 km from 60°N 10°E, with y along 20°W. u is 1 and v is 0."""

    def section(*parts):
        body = b"".join(parts)
        size = 3 if edition == 1 else 4
        return (size + len(body)).to_bytes(size, "big") + body

    def three(*numbers):
        return b"".join(number.to_bytes(3, "big") for number in numbers)

    values = bytes([1 - component] * 16)
    if edition == 1:
        product = [2, 7, 0, 255, 128, 49 + component, 160, 0, 0, 20, 3, 1, 0, 0, 1]
        body = section(bytes(product), bytes(6), bytes([21, 0, 0, 0]))
        body += section(
            bytes([0, 255, 5, 0, 4, 0, 4]) + three(60000, 10000) + bytes([flags]),
            three(340000, 20000, 20000) + bytes([0, 64, 0, 0, 0, 0]),
        )
        body += section(bytes([8, 0, 0, 0, 0, 0, 0, 8]), values, bytes(1))
        return b"GRIB" + three(len(body) + 12) + b"\1" + body + b"7777"

    body = section(struct.pack(">BHHBBBH7B", 1, 7, 0, 2, 0, 1, 2020, 3, 1, 0, 0, 0, 0, 1))
    body += section(
        struct.pack(">BBI2xHB15x", 3, 0, 16, 20, 6),
        struct.pack(">4IB", 4, 4, 60_000_000, 10_000_000, flags),
        struct.pack(">4IBB", 60_000_000, 340_000_000, 20_000_000, 20_000_000, 0, 64),
    )
    body += section(struct.pack(">B4xBB6xB4xB5xB5x", 4, 1, 2 + component, 1, 160, 255))
    body += section(struct.pack(">BI10xBx", 5, 16, 8)) + section(b"\6\xff")
    body += section(b"\7", values)
    return b"GRIB" + struct.pack(">2xBBQ", 10, 2, len(body) + 20) + body + b"7777"


@pytest.mark.parametrize("edition", [1, 2])
def test_a_projected_grib_says_which_way_its_components_point(edition, tmp_path):
    path = tmp_path / "a.grb"
    for flags, degrees in ((0, 0), (8, -30.6)):
        path.write_bytes(polar_grib(edition, 0, flags) + polar_grib(edition, 1, flags))
        along = np.radians(degrees)
        found = probe(path, (10.6, 60.1))[1]
        np.testing.assert_allclose(found, [[np.cos(along), np.sin(along)]], atol=1e-3)

    path.write_bytes(polar_grib(edition, 0, 0) + polar_grib(edition, 1, 8))
    assert "--axes" in refusal(path)


def test_a_grib_file_that_is_cut_short_is_refused(tmp_path):
    whole = data_file("flow", "models/agulhas_3days.grib2").read_bytes()
    (tmp_path / "a.grb2").write_bytes(whole[:-2000])
    assert "GRIB file is damaged" in refusal(tmp_path / "a.grb2")


@pytest.mark.parametrize(
    ("units", "size"),
    [("mile/h", 0.44704), ("0.01 m s-1", 0.01), ("nmi/hrs", 1852 / 3600), ("CM S^{-1}", 0.01)],
)
def test_units_are_those_of_udunits(units, size, tmp_path):
    variables = currents(sloping)
    for name in "uv":
        variables[name][2]["units"] = units
    _, found = probe(write_netcdf(tmp_path / "a.nc", variables), (15, 2))
    np.testing.assert_allclose(found, [[0.15 * size, 0.02 * size]], rtol=1e-6)


def test_a_pace_is_no_speed(tmp_path):
    variables = currents(sloping)
    variables["u"][2]["units"] = "s/m"
    assert "“s/m”" in refusal(write_netcdf(tmp_path / "a.nc", variables))


def test_degrees_east_may_have_a_space(tmp_path):
    plain = currents(sloping)
    variables = {name: ("φ λ", *plain[name][1:]) for name in "uv"}
    variables["λ"] = ("λ", plain["lon"][1], {"units": "degrees east"})
    variables["φ"] = ("φ", plain["lat"][1], {"units": "degrees north"})
    _, found = probe(write_netcdf(tmp_path / "a.nc", variables), (15, 2))
    np.testing.assert_allclose(found, [[0.15, 0.02]], atol=1e-7)


def test_listed_coordinates_need_no_units(tmp_path):
    variables = currents(sloping)
    lon, lat = np.meshgrid(variables.pop("lon")[1], variables.pop("lat")[1])
    for name in "uv":
        variables[name] = (
            "j i",
            variables[name][1],
            {"units": "m/s", "coordinates": "CellLat CellLon"},
        )
    variables |= {"CellLon": ("j i", lon, {}), "CellLat": ("j i", lat, {})}
    _, found = probe(write_netcdf(tmp_path / "a.nc", variables), (15, 2))
    np.testing.assert_allclose(found, [[0.15, 0.02]], atol=1e-7)


@pytest.mark.parametrize("names", ["run_u_uo.nc run_v_vo.nc", "eastward.nc northward.nc"])
def test_the_other_component_is_found_by_its_name(names, tmp_path):
    variables = currents(sloping)
    u, v = (tmp_path / name for name in names.split())
    write_netcdf(u, {key: value for key, value in variables.items() if key != "v"})
    write_netcdf(
        tmp_path / "another_run_v.nc", {key: variables[key] for key in ("lon", "lat", "v")}
    )
    assert "no northward one" in refusal(u)

    (tmp_path / "another_run_v.nc").rename(v)
    for given, other in ((u, v), (v, u)):
        report, found = probe(given, (15, 2))
        np.testing.assert_allclose(found, [[0.15, 0.02]], atol=1e-7)
        assert f"“{other.name}” was found" in report["conventions"][0]


def test_a_grid_file_is_found_if_it_is_the_only_one_that_fits(tmp_path):
    history = shutil.copy(data_file("flow", "models/roms_history.nc"), tmp_path)
    shutil.copy(data_file("flow", "models/nemo_gyre_mesh_mask.nc"), tmp_path)
    assert "grid file" in refusal(history)

    shutil.copy(data_file("flow", "models/roms_grid.nc"), tmp_path)
    report, _ = probe(history)
    assert (report["wet_cells"], report["warnings"]) == (1726, [])
    assert "“roms_grid.nc” was found" in report["conventions"][0]

    shutil.copy(tmp_path / "roms_grid.nc", tmp_path / "older_grid.nc")
    assert "grid file" in refusal(history)
