"""The coast on maps in longitude and latitude."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import run_cli


@pytest.mark.skipif(not Path("/usr/share/gmt-gshhg").is_dir(), reason="no gmt-gshhg-low")
def test_land_lies_under_the_cells_and_a_line_over_them(tmp_path):
    """Madagascar, with samples over its southern half."""
    places = np.random.default_rng(1).uniform((42, -26), (50, -20), (200, 2))
    rows = "".join(f"{x},{y},{x + y}\n" for x, y in places)
    (tmp_path / "a.csv").write_text("lon,lat,rain\n" + rows)
    command = "krige", tmp_path / "a.csv", "--extent=40,-27,56,-11", "--size=64x64"

    def draw(*options, **keywords):
        run_cli(*command, *options, "-o", tmp_path / "a.png", **keywords)
        return np.asarray(Image.open(tmp_path / "a.png").convert("RGB"), int)[:1750]

    pixels, plain = draw(), draw("--no-coast")
    differs = (pixels != plain).any(axis=2)
    on_cells = np.ptp(plain, axis=2) > 60
    assert 0.001 < differs[900:][on_cells[900:]].mean() < 0.05
    assert 0.1 < differs[100:700, 150:1700].mean() < 0.2

    bare = draw(env={"QUADRANT_GSHHG_DIR": str(tmp_path)})
    np.testing.assert_array_equal(bare, plain)

    run_cli(*command, "-o", tmp_path / "a.svg")
    assert (tmp_path / "a.svg").stat().st_size < 1e6
