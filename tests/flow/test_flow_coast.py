"""The true coast under and over the currents, and when a map does without it."""

from pathlib import Path

import numpy as np
import pytest
from flow.currents import currents, write_netcdf
from PIL import Image
from support import data_file, run_cli

GSHHG = Path("/usr/share/gmt-gshhg")
needs_gshhg = pytest.mark.skipif(not GSHHG.is_dir(), reason="no gmt-gshhg-low")

LEFT, TOP, SIDE = 62, 46, 400  # of the map in a figure
LAND, SHALLOWS, OUTSIDE = (0xE2, 0xDC, 0xCD), (0xB7, 0xC9, 0xDC), (0xF0, 0xF3, 0xF7)


def draw(path, tmp_path, west, south, span, *options, **keywords):
    """The report, and the map of a square on the equator without the graticule's lines."""
    extent = f"--extent={west},{south},{west + span},{south + span}"
    fixed = f"--size={SIDE}x{SIDE}", "--steps=2", "--no-arrows", "--max-speed=9"
    out = tmp_path / "a.png"
    report = run_cli("flow", path, extent, *fixed, *options, "-o", out, **keywords).json
    return report, np.asarray(Image.open(out).convert("RGB"), int)[TOP:, LEFT:][:SIDE, :SIDE]


def colour_at(pixels, x, y):
    """At these parts of the way to the east and to the north."""
    row, column = int((1 - y) * SIDE), int(x * SIDE)
    return tuple(np.median(pixels[row - 2 : row + 3, column - 2 : column + 3], axis=(0, 1)))


def gabon(tmp_path):
    """Wet to 8.1°E, so 130 km short of the shore, and over the island of São Tomé."""
    lon, lat = np.arange(5.05, 11, 0.1), np.arange(-1.95, 2, 0.1)
    variables = currents(lambda x, _: (np.where(x < 8.1, 0.2, np.nan), 0), lon, lat)
    return write_netcdf(tmp_path / "a.nc", variables)


@needs_gshhg
def test_land_shallows_and_the_outside_have_their_own_looks(tmp_path):
    report, pixels = draw(gabon(tmp_path), tmp_path, 4, -4, 8)
    assert report["coast"] == "gshhg"
    assert colour_at(pixels, 0.8, 0.45) == colour_at(pixels, 0.95, 0.1) == LAND
    assert colour_at(pixels, 0.57, 0.6) == SHALLOWS
    assert colour_at(pixels, 0.2, 0.1) == OUTSIDE

    # With threads to spare, the coast is made during the convolution.
    np.testing.assert_array_equal(
        draw(gabon(tmp_path), tmp_path, 4, -4, 8, "--threads=4")[1], pixels
    )


@needs_gshhg
def test_the_coast_hides_no_wet_cell(tmp_path):
    _, pixels = draw(gabon(tmp_path), tmp_path, 6.3, -0.1, 0.6)
    _, plain = draw(gabon(tmp_path), tmp_path, 6.3, -0.1, 0.6, "--coast=grid")
    assert np.median(plain[..., 0]) < 60  # slow water

    # The island is 30 by 45 km, and only a line round it differs.
    rows, columns = np.nonzero((pixels != plain).any(axis=2))
    assert np.ptp(columns) * 0.6 / SIDE == pytest.approx(0.3, abs=0.02)
    assert np.ptp(rows) * 0.6 / SIDE == pytest.approx(0.41, abs=0.03)
    assert len(rows) < 5 * np.pi * np.ptp(rows)
    assert np.abs(pixels - plain).max() > 100


@needs_gshhg
def test_the_edge_of_a_fine_model_is_the_coast(tmp_path):
    """On the equator GSHHG has São Tomé's islet Rolas from 6.511°E to 6.532°E. In this model of
    100 m cells it is a square, which lies further east."""

    def field(x, y):
        return np.where((abs(x - 6.527) < 0.01) & (abs(y + 0.003) < 0.01), np.nan, 0.2), 0

    variables = currents(field, np.arange(6.4895, 6.57, 0.001), np.arange(-0.0395, 0.04, 0.001))
    path = write_netcdf(tmp_path / "a.nc", variables)
    _, pixels = draw(path, tmp_path, 6.507, -0.023, 0.04)
    _, plain = draw(path, tmp_path, 6.507, -0.023, 0.04, "--coast=grid")
    square = slice(115, 285)
    assert (pixels[square, square, 0] > pixels[square, square, 2]).all()  # only land is warm
    pixels[95:305, 95:305] = plain[95:305, 95:305]
    np.testing.assert_array_equal(pixels, plain)


def test_without_the_package_the_coast_is_the_grids_own(tmp_path):
    environment = {"QUADRANT_GSHHG_DIR": str(tmp_path)}
    report, pixels = draw(gabon(tmp_path), tmp_path, 4, -4, 8, env=environment)
    assert report["coast"] == "grid"
    assert "gmt-gshhg-low" in report["conventions"][0]
    assert colour_at(pixels, 0.8, 0.45) == colour_at(pixels, 0.57, 0.6) != OUTSIDE
    assert colour_at(pixels, 0.95, 0.1) == OUTSIDE

    refused = run_cli("flow", gabon(tmp_path), "--coast=gshhg", env=environment, status=1)
    assert "gmt-gshhg-low" in refused.stderr


@needs_gshhg
@pytest.mark.parametrize("damage", ["cut", "foreign", "too coarse"])
def test_a_damaged_coastline_file_is_named(damage, tmp_path):
    path, whole = gabon(tmp_path), (GSHHG / "binned_GSHHS_c.nc").read_bytes()
    content = {"cut": whole[:70000], "foreign": path.read_bytes(), "too coarse": whole}[damage]
    (tmp_path / "binned_GSHHS_i.nc").write_bytes(content)
    environment = {"QUADRANT_GSHHG_DIR": str(tmp_path)}
    assert "binned_GSHHS_i.nc" in run_cli("flow", path, env=environment, status=1).stderr


@needs_gshhg
def test_a_model_that_does_not_fit_the_earth_gets_no_coast(tmp_path):
    def coast(*arguments):
        report = run_cli("flow", *arguments, "--size=8x8").json
        assert any("today’s land" in each for each in report["conventions"]) == (
            report["coast"] == "grid"
        )
        return report["coast"]

    congo = write_netcdf(tmp_path / "congo.nc", currents(lambda *_: (1, 1)))
    assert coast(congo) == "grid"
    assert coast(congo, "--coast=gshhg") == "gshhg"

    # The Atlantic, with Africa under water and a continent where there is none.
    lon, lat = np.arange(-50, 30, 2), np.arange(-30, 30, 2)
    past = currents(lambda x, _: (np.where(abs(x + 20) < 5, np.nan, 1), 0), lon, lat)
    assert coast(write_netcdf(tmp_path / "past.nc", past)) == "grid"
    gyre = [data_file("flow", "models", f"nemo_gyre_{part}.nc") for part in ("grid_U", "mesh_mask")]
    assert coast(*gyre) == "grid"
    assert coast(data_file("flow", "nordic4km_roms_packed.nc")) == "gshhg"


@needs_gshhg
def test_the_sea_beyond_a_mesh_is_not_filled_in(tmp_path):
    """Raccoon Strait goes on past the open boundary of Richardson Bay, towards Angel Island."""
    path, out = data_file("flow", "models", "fvcom_san_francisco.nc"), tmp_path / "a.png"
    options = "--extent=-122.5,37.84,-122.44,37.8874", f"--size={SIDE}x{SIDE}", "--steps=2"
    run_cli("flow", path, *options, "-o", out)
    pixels = np.asarray(Image.open(out).convert("RGB"), int)[TOP:, LEFT:]
    assert colour_at(pixels, 0.79, 0.45) == colour_at(pixels, 0.72, 0.27) == OUTSIDE
    assert colour_at(pixels, 0.1, 0.15) == LAND
