"""Which fields are a packet's time, and when that is the axis."""

import csv
import math
import struct

import pytest
from telemetry.downlink import integer, xtce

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
            return outcome, [float(row["time"] or "nan") for row in csv.DictReader(file)]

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
        (RISING * 2, "out of order"),
    ],
    ids=["two passes", "playback"],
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


@pytest.mark.parametrize(
    ("coarse", "fine", "start", "span"),
    [
        ("UPTIME_MS,ms,", "V,,", 1, 0.099),
        ("UPTIME_MS,,", "V,,", 1, 0.099),
        ("OBT_TICKS,s,x/1000", "V,,", 1, 0.099),
        ("OBT,min,", "V,,", 60000, 5940),
        ("OBT,GPS seconds,", "V,,", 1000, 99),
        ("OBT,ms since boot,", "V,,", 1, 0.099),
        ("SHCOARSE,s,", "SHFINE,s,x*0.00002", 1000.9, 99),
        ("SHCOARSE,dn,", "SHFINE,20 us,", 1000.9, 99),
        ("OBT_TICKS,,", "V,,", None, None),
        ("ALTIMETER,m,", "V,,", None, None),
        ("ALTIMETER,,", "V,,", None, None),
        ("TIME,m,", "V,,", None, None),
    ],
)
def test_the_time_follows_its_unit_and_calibration(coarse, fine, start, span, decode_values):
    table = f"name,unit,calibration,data_type,bit_length\n{coarse},uint,32\n{fine},uint,16\n"
    bodies = [struct.pack(">IH", each, 45000) for each in RISING]
    axis = decode_values(table, bodies)[0].json["time_axis"]

    if start is None:
        assert axis["source"] == "index"
    else:
        assert (axis["start"], axis["end"]) == pytest.approx((start, start + span), abs=1e-9)


@pytest.mark.parametrize("batch", [50, 10**6])
@pytest.mark.parametrize(
    ("index", "stamp"), [(20, 2**24 + 1020), (20, 3), (20, 1095), (0, 0), (0, 2**31), (99, 2**30)]
)
def test_one_bad_stamp_is_marked_and_leaves_the_axis(index, stamp, batch, decode_times):
    seconds = [*RISING[:index], stamp, *RISING[index + 1 :]]
    outcome, times = decode_times(seconds, "--batch-size", batch)
    axis, (event,) = outcome.json["time_axis"], outcome.json["events"]
    others = RISING[:index] + RISING[index + 1 :]

    assert (axis["source"], axis["start"], axis["end"]) == ("packets", others[0], others[-1])
    assert (event["kind"], event["packet_index"]) == ("stray_time", index)
    assert math.isnan(times.pop(index))
    assert times == others


@pytest.mark.parametrize(
    "seconds",
    [
        [*RISING[:90], 1005, *RISING[90:]],
        [1000 + 900 * n for n in range(30)],
        [9000 + n // 60 if n % 60 == 30 else 1000 + n for n in range(300)],
    ],
    ids=["playback", "slow", "live-amid-playback"],
)
def test_stamps_that_can_be_right_are_left_alone(seconds, decode_times):
    outcome, times = decode_times(seconds)

    assert (times, outcome.json["events"]) == (seconds, [])


def test_a_calendar_time_names_its_scale(decode_values, tmp_path):
    types = {
        "T": """<AbsoluteTimeParameterType name="T"><Encoding><IntegerDataEncoding sizeInBits="32"/>
            </Encoding><ReferenceTime><Epoch>GPS</Epoch></ReferenceTime></AbsoluteTimeParameterType>""",
        "V": integer("V", 8, after='<ValidRange maxInclusive="1"/>'),
    }
    bodies = [struct.pack(">IB", 1_400_000_000 + n, n) for n in range(3)]
    options = ["--plot=V", "-o", tmp_path / "a.csv"]

    assert decode_values(xtce(types), bodies, *options)[0].json["time_scale"] == "GPS"
    assert "2024-05-17T16:53:22.000000,2,GPS" in (tmp_path / "a.csv").read_text()
    assert "2024-05-17 16:53:22 GPS" in decode_values(xtce(types), bodies, as_json=False)[0].stdout


def test_ticks_are_seconds_only_if_the_user_says_so(decode_times):
    names = ("SC_TICK", "SPARE")
    outcome, times = decode_times(RISING, names=names, as_json=False)
    assert "ticks of an unstated length" in outcome.stdout
    assert all(map(math.isnan, times))

    assert decode_times(RISING, "--time-axis=packets", names=names)[1] == RISING


@pytest.mark.parametrize("n_late", [1, 5])
def test_the_axis_does_not_depend_on_the_batch_size(n_late, decode_times):
    seconds = [*RISING[:90], *range(1001, 1001 + n_late), *RISING[90:]]
    sources = {
        decode_times(seconds, "--batch-size", size)[0].json["time_axis"]["source"]
        for size in (20, 400, 700, 10**6)
    }

    assert sources == {"packets" if n_late == 1 else "index"}
