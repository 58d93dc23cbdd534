"""A saved plot shows the values that the table of the same parameter has."""

import csv
from datetime import datetime

import numpy as np
from charts import BLUE, assert_plotted, select
from support import run_cli


def test_the_line_follows_the_values(tmp_path):
    capture, dictionary = run_cli("example", "telemetry", "-o", tmp_path).json["files"]
    command = ["telemetry", capture, "--dictionary", dictionary, "--plot=BATTERY_VOLTAGE"]
    for name in "a.png", "a.csv":
        run_cli(*command, "-o", tmp_path / name)
    with (tmp_path / "a.csv").open() as file:
        _, *table = csv.reader(file)
    points = sorted((datetime.fromisoformat(row[1]).timestamp(), float(row[2])) for row in table)
    seconds, volts = np.array(points).T

    # The heading's swatch is in the top tenth. Where the values are in alarm, the line is not blue.
    mask = select(tmp_path / "a.png", BLUE)
    mask = mask[len(mask) // 10 :]
    columns = np.flatnonzero(mask.any(axis=0))
    assert len(columns) > 0.75 * mask.shape[1]
    heights = np.array([-np.flatnonzero(mask[:, column]).mean() for column in columns])
    expected = np.interp(np.interp(columns, columns[[0, -1]], seconds[[0, -1]]), seconds, volts)
    is_gentle = np.convolve(np.abs(np.gradient(expected)) > 0.05, np.ones(9), "same") == 0
    assert is_gentle.mean() > 0.5
    assert_plotted(expected[is_gentle], heights[is_gentle], tolerance=6)
