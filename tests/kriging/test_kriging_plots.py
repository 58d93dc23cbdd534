"""The variogram and the cross-validation plot show the numbers of their reports."""

import numpy as np
import pytest
from charts import BLUE, ORANGE, assert_plotted, find_boxes, select
from PIL import Image
from support import run_cli


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    return run_cli("example", "kriging", "-o", tmp_path_factory.mktemp("example")).json["files"][0]


def test_the_variogram_has_a_dot_for_each_bin_and_the_curve_of_the_model(samples, tmp_path):
    report = run_cli("variogram", samples, "--model=exp", "-o", tmp_path / "a.png").json
    distances, gammas = np.array([(each["dist"], each["gamma"]) for each in report["bins"]]).T
    dots = find_boxes(select(tmp_path / "a.png", BLUE), 5, 5)
    x, y = np.array(sorted(dot.centre for dot in dots)).T
    assert_plotted(distances, x)
    assert_plotted(gammas, -y)

    model, between = report["model"], (distances[:-1] + distances[1:]) / 2
    curve = model["nugget"] + model["psill"] * (1 - np.exp(-between / model["range"]))
    columns = np.polyval(np.polyfit(distances, x, 1), between).astype(int)
    rows = np.polyval(np.polyfit(gammas, y, 1), curve).astype(int)
    mask = select(tmp_path / "a.png", ORANGE)
    assert all(mask[i - 2 : i + 3, j].any() for i, j in zip(rows, columns, strict=True))


def test_cross_validation_has_a_dot_for_each_sample(samples, tmp_path):
    for name in "a.png", "a.csv":
        run_cli("cross-validate", samples, "-o", tmp_path / name)
    table = np.genfromtxt(tmp_path / "a.csv", delimiter=",", names=True)
    # The dots are translucent, so they are told by being bluer than they are red.
    pixels = np.asarray(Image.open(tmp_path / "a.png").convert("RGB")).astype(int)
    is_dot = pixels[..., 2] - pixels[..., 0] > 40
    rows, columns = np.nonzero(is_dot)

    def to_pixels(values, inked):
        """The outermost dots give the scale, less their radius."""
        return np.interp(values, [values.min(), values.max()], [inked.min() + 2, inked.max() - 2])

    x = to_pixels(table["observed"], columns).round().astype(int)
    y = to_pixels(-table["prediction"], rows).round().astype(int)
    is_covered = is_dot | select(tmp_path / "a.png", ORANGE)
    assert is_covered[y, x].mean() > 0.95
    assert is_dot[rows.min() : rows.max(), columns.min() : columns.max()].mean() < 0.25
