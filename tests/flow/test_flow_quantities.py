"""Which pair of variables is drawn, in which units, and what the figure calls it."""

import subprocess

import numpy as np
import pytest
from flow.currents import currents, probe, refusal, stacked, write_netcdf
from PIL import Image
from support import run_cli

EASTWARD = {"standard_name": "eastward_sea_water_velocity"}
NORTHWARD = {"standard_name": "northward_sea_water_velocity"}


def uniform(tmp_path, **variables):
    """A file of variables that are each given as a value and its attributes."""
    axes = {name: each for name, each in currents(lambda *_: (0, 0)).items() if len(name) > 1}
    maps = {
        name: ("lat lon", np.full((9, 11), float(value)), {"units": "m/s", **attributes})
        for name, (value, attributes) in variables.items()
    }
    return write_netcdf(tmp_path / "a.nc", axes | maps)


def titled(value, long_name):
    return value, {"long_name": long_name}


PAIRS = {
    "under ice": {
        "uvel": titled(0.05, "ice velocity (x)"),
        "vvel": titled(0, "ice velocity (y)"),
        "uocn": titled(0.6, "ocean current (x)"),
        "vocn": titled(0.2, "ocean current (y)"),
    },
    "under wind": {
        "u": (9, {"standard_name": "eastward_wind"}),
        "v": (0, {"standard_name": "northward_wind"}),
        "water_u": (0.6, {}),
        "water_v": (0.2, {}),
    },
    "after the sea bed": {
        "u_bottom": (-0.05, EASTWARD),
        "v_bottom": (0, NORTHWARD),
        "uo": (0.6, EASTWARD),
        "vo": (0.2, NORTHWARD),
    },
    "known by its long name": {
        "u": (9, {"standard_name": "eastward_wind"}),
        "v": (0, {"standard_name": "northward_wind"}),
        "u_m2": titled(0.1, "eastward current amplitude"),
        "v_m2": titled(0.1, "northward current amplitude"),
        "uu": titled(0.6, "Eastward ocean current"),
        "vv": titled(0.2, "Northward ocean current"),
    },
    "among another pair": {
        "uo": (0.6, EASTWARD),
        "vo_detided": (-0.4, NORTHWARD),
        "vo": (0.2, NORTHWARD),
        "uo_detided": (0.1, EASTWARD),
    },
}


@pytest.mark.parametrize("variant", PAIRS)
def test_the_current_is_taken_with_its_own_partner(variant, tmp_path):
    report, found = probe(uniform(tmp_path, **PAIRS[variant]), (15, 0))
    np.testing.assert_allclose(found, [[0.6, 0.2]], rtol=1e-6)
    assert report["title"] == "Ocean currents"
    assert ["chosen over" in each for each in report["warnings"]] == [True] * (report["u"] == "uo")


def test_pairs_that_are_equally_likely_are_asked_about(tmp_path):
    path = uniform(
        tmp_path, u_a=(1, EASTWARD), v_b=(4, NORTHWARD), v_a=(2, NORTHWARD), u_b=(3, EASTWARD)
    )
    assert "--u u_a --v v_a" in refusal(path)
    np.testing.assert_allclose(probe(path, (15, 0), options=["--u=u_b"])[1], [[3, 4]])


@pytest.mark.parametrize(
    ("names", "attributes", "title"),
    [
        ("uvel vvel", {"long_name": "ice velocity (x)"}, "Sea ice drift"),
        ("u v", {"long_name": "zonal wind at 10 m"}, "Winds"),
        ("u v", {"standard_name": "sea_surface_wave_stokes_drift_x_velocity"}, "Stokes drift"),
        ("ubar vbar", {}, "Depth mean currents"),
        ("ugosa vgosa", {}, "Current anomalies"),
        ("ugos vgos", {}, "Geostrophic currents"),
        ("u v", {"long_name": "geostrophic + Ekman current"}, "Ocean currents"),
        ("uo vo", {"long_name": "Eulerian velocity (Navier-Stokes current)"}, "Ocean currents"),
        ("u v", {"long_name": "zonal velocity, wind forced run"}, "Ocean currents"),
        ("u v", {"long_name": "zonal velocity under the ice shelf"}, "Ocean currents"),
        ("u v", {"standard_name": "surface_sea_water_x_velocity_due_to_tide"}, "Tidal currents"),
        ("u v", {"long_name": "ocean current under the ice"}, "Ocean currents"),
    ],
)
def test_the_figure_names_the_quantity(names, attributes, title, tmp_path):
    u, v = names.split()
    report, _ = probe(uniform(tmp_path, **{u: (1, attributes), v: (0, {})}))
    assert (report["title"], report["quantity"], report["warnings"]) == (title, title, [])


@pytest.mark.parametrize(("side", "sign"), [("to", 1), ("from", -1)])
def test_a_speed_and_a_direction_are_a_current(side, sign, tmp_path):
    direction = {"units": "degree", "standard_name": f"sea_water_velocity_{side}_direction"}
    path = uniform(tmp_path, s=(0.5, {"standard_name": "sea_water_speed"}), d=(120, direction))
    expected = sign * 0.5 * np.array([[np.sqrt(3) / 2, -0.5]])
    np.testing.assert_allclose(probe(path, (15, 0))[1], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("value", "attributes"),
    [
        (2.2 * 86.4, {"units": "km day-1"}),
        (2.2 * 3.6, {"units": "km/h"}),
        (220, {"units": "cm s**-1"}),
        (2.2, {"units": "ms-1"}),
        (2.2, {"units": "meters per second"}),
        (220, {"units": "", "long_name": "zonal current (cm/s)"}),
    ],
    ids=str,
)
def test_units_of_speed(value, attributes, tmp_path):
    report, found = probe(uniform(tmp_path, u=(value, attributes), v=(0, attributes)), (15, 0))
    np.testing.assert_allclose(found, [[2.2, 0]], rtol=1e-6)
    assert report["warnings"] == []


@pytest.mark.parametrize(("units", "value"), [("", 20), ("", 120), ("m/s", 70)])
def test_speeds_too_high_for_their_units_are_asked_about(units, value, tmp_path):
    path = uniform(tmp_path, u=(value, {"units": units}), v=(0, {"units": units}))
    assert "--file-units cm/s" in refusal(path)
    assert probe(path, options=["--file-units=cm/s"])[0]["max_speed"] == pytest.approx(value / 100)


def test_sea_water_at_the_speed_of_a_gale_is_asked_about(tmp_path):
    assert "--file-units cm/s" in refusal(uniform(tmp_path, u=(25, EASTWARD), v=(0, NORTHWARD)))


LAYERS = [currents(lambda *_, speed=speed: (speed, 0)) for speed in (0.125, 0.25, 0.5)]


def test_a_sigma_coordinate_tells_the_surface(tmp_path):
    sigma = ("sigma", [-0.9, -0.5, -0.1], {"standard_name": "ocean_sigma_coordinate"})
    path = write_netcdf(tmp_path / "a.nc", stacked(LAYERS, "sigma", sigma=sigma))
    report, _ = probe(path)
    assert (report["subtitle"], report["max_speed"]) == ("Level 2 (surface)", 0.5)
    assert probe(path, options=["--level=0"])[0]["subtitle"].startswith("Level 0 (σ")


@pytest.mark.parametrize(
    ("dim", "option", "subtitle"),
    [("layer", "--level", "Level 2"), ("realization", "--member", "realization 2")],
)
def test_bare_layers_and_members_are_asked_about(dim, option, subtitle, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", stacked(LAYERS, dim))
    assert f"{option} 2" in refusal(path)
    report, _ = probe(path, options=[option, 2])
    assert (report["subtitle"], report["max_speed"], report["warnings"]) == (subtitle, 0.5, [])


def test_numbered_layers_are_asked_about_unless_the_file_tells_the_surface(tmp_path):
    path, numbers = tmp_path / "a.nc", ("layer", [1.0, 2, 3], {"axis": "Z"})
    assert "--level 2" in refusal(write_netcdf(path, stacked(LAYERS, "layer", layer=numbers)))

    heights = ("layer", [-50.0, -20, -2], {"units": "m", "positive": "up"})
    report, _ = probe(write_netcdf(path, stacked(LAYERS, "layer", layer=numbers, Z=heights)))
    assert (report["subtitle"], report["max_speed"]) == ("2 m", 0.5)


def test_a_clipped_scale_shows_the_real_extreme(tmp_path):
    def corner(top):
        path = uniform(tmp_path, u=(0.6, {}), v=(0.8, {}))
        options = ["--size=200x100", "--max-speed", top, "-o", tmp_path / "a.png"]
        assert run_cli("flow", path, *options).json["extremes"] == [None, pytest.approx(1)]
        return np.asarray(Image.open(tmp_path / "a.png").convert("L"))[44:60, -76:-45]

    assert corner(0.5).min() < 200
    assert corner(2).min() == 255


def test_a_file_cut_within_the_spare_room_of_its_header_is_refused(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", LAYERS[2], spare=1024)
    assert probe(path)[0]["max_speed"] == 0.5
    path.write_bytes(path.read_bytes()[:-256])
    assert "cut short" in refusal(path)


@pytest.mark.parametrize("kind", ["classic", "64-bit offset", "cdf5"])
def test_a_file_cut_in_its_last_record_is_refused(kind, tmp_path):
    text = """netcdf a { dimensions: lon = 3; lat = 3; time = UNLIMITED;
        variables: float lon(lon), lat(lat); short u(time, lat, lon); float v(time, lat, lon);
        v:units = "m/s"; data: lon = 0, 1, 2; lat = 0, 1, 2; u = ONES; v = ONES; }"""
    path = tmp_path / "a.nc"
    text = text.replace("ONES", ", ".join(["1"] * 27))
    subprocess.run(["ncgen", "-k", kind, "-o", path], input=text, text=True, check=True)
    assert len(probe(path)[0]["times"]) == 3
    path.write_bytes(path.read_bytes()[:-1])
    assert "cut short" in refusal(path)
