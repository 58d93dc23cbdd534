"""GRIB and Zarr, units as producers spell them, and files that are found beside the one given."""

import json
import shutil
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
