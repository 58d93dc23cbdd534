"""Figures are drawn and encoded in bands, which must not show in the file."""

import base64
import io
import re

import numpy as np
import pytest
from flow.currents import currents, rising, write_netcdf
from PIL import Image
from support import run_cli


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    """The fields are large enough for many threads, and have land and a gap in their heat."""
    folder = tmp_path_factory.mktemp("inputs")
    samples = run_cli("example", "kriging", "-o", folder).json["files"][0]

    def field(lon, lat):
        return np.where(np.hypot(lon - 20, lat) < 3, np.nan, np.sin(lat)), np.cos(lon)

    lon, lat = np.linspace(10, 30, 400), np.linspace(-10, 10, 300)
    x, y = np.meshgrid(lon, lat)
    plain = currents(field, lon, lat)
    plain["heat"] = ("lat lon", np.where(y > 7, np.nan, x), {"units": "K"})
    bent = {
        "lon": ("y x", x + y / 4, {"units": "degrees_east"}),
        "lat": ("y x", y + np.sin(x / 3), {"units": "degrees_north"}),
        **{name: ("y x", *plain[name][1:]) for name in "uv"},
    }
    small = ["--size=400x300", "--steps=5"]
    return {
        "kriging": ["krige", samples, "--size=160x100"],
        "plain": ["flow", write_netcdf(folder / "a.nc", plain), "--colour=heat", *small],
        "bent": ["flow", write_netcdf(folder / "b.nc", bent), "--axes=grid", *small],
    }


@pytest.mark.parametrize("name", ["kriging", "plain", "bent"])
def test_a_png_is_the_same_on_any_number_of_threads(commands, name, tmp_path):
    files = set()
    for threads in 1, 2, 3, 16:
        run_cli(*commands[name], "--backend=openmp", "--threads", threads, "-o", tmp_path / "a.png")
        files.add((tmp_path / "a.png").read_bytes())
    assert len(files) == 1
    assert Image.open(tmp_path / "a.png").mode == "RGB"


def test_an_svg_is_the_same_on_any_number_of_threads(commands, tmp_path):
    files = set()
    for threads in 1, 3:
        run_cli(
            *commands["kriging"], "--backend=openmp", "--threads", threads, "-o", tmp_path / "a.svg"
        )
        files.add((tmp_path / "a.svg").read_bytes())
    assert len(files) == 1


def read_embedded(path):
    images = re.findall(r"data:image/png;base64,([^\"]+)", path.read_text())
    return Image.open(io.BytesIO(base64.b64decode(max(images, key=len))))


def test_an_svg_holds_the_pixels_of_the_png(commands, tmp_path):
    for name in "a.png", "a.svg":
        run_cli(*commands["plain"][:2], "--size=400x300", "--texture-only", "-o", tmp_path / name)
    np.testing.assert_array_equal(read_embedded(tmp_path / "a.svg"), Image.open(tmp_path / "a.png"))


def test_faded_cells_keep_their_colour_in_an_svg(commands, tmp_path):
    """The extent reaches far beyond the samples."""
    table = np.genfromtxt(commands["kriging"][1], delimiter=",", skip_header=1, usecols=(0, 1))
    low, high = np.nanmin(table, axis=0), np.nanmax(table, axis=0)
    extent = "--extent=" + ",".join(map(str, [*(2 * low - high), *high]))
    run_cli(*commands["kriging"], extent, "-o", tmp_path / "faded.svg")
    run_cli(*commands["kriging"], extent, "--no-fade", "-o", tmp_path / "whole.svg")
    faded = np.asarray(read_embedded(tmp_path / "faded.svg")).astype(int)
    whole = np.asarray(read_embedded(tmp_path / "whole.svg").convert("RGB"))

    is_partial = (faded[..., 3] > 128) & (faded[..., 3] < 255)
    assert is_partial.sum() > 20
    assert abs(faded[..., :3] - whole)[is_partial].max() <= 3


def test_a_film_reports_its_reading_and_writing(tmp_path):
    film = ["flow", *rising(tmp_path, 6), "--size=65x41", "--times=all"]
    report = run_cli(*film, "-o", tmp_path / "frames").json
    timing, batch = report["timing"], report["batch"]

    assert batch["reading"] * timing["total_ms"] < timing["read_ms"] < timing["wall_ms"]
    assert (
        0 < 0.999 * batch["encoding"] * timing["total_ms"] < timing["write_ms"] < timing["wall_ms"]
    )
    assert run_cli(*film).json["timing"]["write_ms"] == 0
