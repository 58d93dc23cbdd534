"""Which fields are a packet's time, and when that is the axis."""

import csv
import struct

import pytest

RISING = list(range(1000, 1100))


@pytest.fixture
def decode_times(decode_values, tmp_path):
    """Returns the outcome, and the times that a table of values gets."""

    def run(seconds, *options, names=("SECONDS", "SPARE"), **how):
        table = "name,data_type,bit_length\n{},uint,32\n{},uint,32\nV,uint,8\n".format(*names)
        bodies = [struct.pack(">IIB", second, 500, 1) for second in seconds]
        options = ["--apid=7", "--plot=V", "-o", tmp_path / "a.csv", *options]
        outcome, _ = decode_values(table, bodies, *options, **how)
        with open(tmp_path / "a.csv", newline="") as file:
            return outcome, [float(row["time"]) for row in csv.DictReader(file)]

    return run


@pytest.mark.parametrize(
    ("names", "fraction"),
    [
        (("sec", "msec"), 0.5),
        (("TIME_S", "TIME_US"), 5e-4),
        (("tv_sec", "tv_nsec"), 5e-7),
        (("Timestamp", "TimestampMs"), 0.5),
        (("SECONDS", "MILLISECONDS"), 0.5),
        (("COARSE", "FINE_US"), 5e-4),
        (("COARSE", "FINE"), 500 / 2**32),
        (("TIME", "EXPOSURE_MS"), 0),
        (("TIME", "TIME_STATUS"), 0),
    ],
    ids=str,
)
def test_the_fraction_of_a_second_goes_by_its_name(names, fraction, decode_times):
    _, times = decode_times(RISING, names=names)
    assert times == pytest.approx([second + fraction for second in RISING], abs=1e-10, rel=0)


@pytest.mark.parametrize(
    ("seconds", "flaw"),
    [
        (RISING + [second + 6000 for second in RISING], "jumps"),
        ([*RISING, 2**30, *RISING[-1:]], "jumps"),
        (RISING * 2, "out of order"),
    ],
    ids=["two passes", "one bit", "playback"],
)
def test_times_that_make_a_poor_axis_are_still_exported(seconds, flaw, decode_times):
    outcome, times = decode_times(seconds)
    axis = outcome.json["time_axis"]
    assert (times, axis["source"], axis["spacecraft_time_unfit"]) == (seconds, "index", True)
    assert flaw in decode_times(seconds, as_json=False)[0].stdout

    axis = decode_times(seconds, "--time-axis=packets")[0].json["time_axis"]
    assert axis == {"source": "packets", "epoch": None, "start": 1000, "end": max(seconds)}


def test_another_axis_can_be_chosen_if_it_is_there(decode_times):
    outcome, times = decode_times(RISING, "--time-axis=index")
    assert (outcome.json["time_axis"]["source"], times) == ("index", RISING)

    report = decode_times(RISING, "--time-axis=frames")[0].json
    assert report["time_axis"]["source"] == "packets"
    assert "is missing" in report["warnings"][0]
