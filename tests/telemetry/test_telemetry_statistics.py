"""Statistics and limits as the kernels reduce them, against a model that takes single values."""

from collections import Counter, defaultdict

import numpy as np
import pytest
from support import run_cli
from telemetry.downlink import Link, entry, integer, packet, xtce

MAX_LOGGED = 10_000
HALF_MORE = """<DefaultCalibrator><PolynomialCalibrator><Term coefficient="1.5" exponent="1"/>
    </PolynomialCalibrator></DefaultCalibrator>"""
PLUS_NOISE = """<DefaultCalibrator><MathOperationCalibrator><ThisParameterOperand/>
    <ParameterInstanceRefOperand parameterRef="NOISE"/><Operator>+</Operator>
    </MathOperationCalibrator></DefaultCalibrator>"""

# Each parameter's minViolations and calibrator. TWICE has two samples in a packet.
PARAMETERS = {
    "NOISE": (1, ""),
    "PATIENT": (3, ""),
    "SLOW": (30, ""),
    "STUCK": (2, ""),
    "LATE": (1, ""),
    "SCALED": (2, HALF_MORE),
    "SUM": (1, PLUS_NOISE),
    "TWICE": (4, ""),
}
FIELDS = [*PARAMETERS, "TWICE"]


def limits(min_violations):
    return f"""<DefaultAlarm minViolations="{min_violations}"><StaticAlarmRanges>
        <WarningRange maxInclusive="99"/><CriticalRange maxInclusive="199"/>
        </StaticAlarmRanges></DefaultAlarm>"""


def for_every_apid(dictionary):
    return dictionary.replace('value="7"/>', 'value="7" comparisonOperator="&gt;="/>')


def make_rows(count):
    random = np.random.default_rng(18)
    rows = random.integers(0, 256, (count, len(FIELDS)), np.uint8)
    is_high = np.repeat(random.random(count) < 0.5, random.integers(1, 700, count))[:count]
    rows[:, 2] = np.where(is_high, 100 + rows[:, 2] // 2, 0)
    rows[:, 3] = 150
    # These come when the log is full, and only the first of each level is in it.
    rows[:, 4] = 0
    rows[[-9000, -8999, -5000, -2000, -1], 4] = 120, 120, 130, 250, 251
    return random.integers(7, 9, count).tolist(), rows.tolist()


def follow_alarms(apids, rows):
    """Returns the counts, the logged events and the number of the others."""
    counts, sums, log, n_unlogged = Counter(), Counter(), [], 0
    streaks, events = Counter(), defaultdict(dict)
    for index, (apid, row) in enumerate(zip(apids, rows, strict=True)):
        for name, raw in zip(FIELDS, row, strict=True):
            value = {"SCALED": 1.5 * raw, "SUM": raw + row[0]}.get(name, raw)
            level = "critical" if value > 199 else "warning" if value > 99 else None
            key = apid, name
            sums[key] += value
            streaks[key] = streaks[key] + 1 if level else 0
            if not level:
                events[key].clear()
            if streaks[key] < PARAMETERS[name][0]:
                continue
            if level not in events[key]:
                events[key][level] = [index, name, level, value, 0]
                if len(log) < MAX_LOGGED or counts[*key, level] == 0:
                    log.append(events[key][level])
                else:
                    n_unlogged += 1
            events[key][level][-1] += 1
            counts[*key, level] += 1
    return counts, sums, log, n_unlogged


@pytest.fixture(scope="module")
def restless(tmp_path_factory):
    """APID 7 has one layout. APID 8 has two, which share each parameter's streak."""
    folder = tmp_path_factory.mktemp("restless")
    apids, rows = make_rows(24_000)
    sent = Counter()
    with open(folder / "a.pkts", "wb") as file:
        for apid, row in zip(apids, rows, strict=True):
            sent[apid] += 1
            file.write(packet(apid, sent[apid], bytes(row) + bytes(apid == 8 and row[1] % 2)))
    types = {
        name: integer(name, 8, inside=calibrator, after=limits(min_violations))
        for name, (min_violations, calibrator) in PARAMETERS.items()
    }
    (folder / "a.xml").write_text(for_every_apid(xtce(types, [*map(entry, FIELDS)])))
    return ["telemetry", folder / "a.pkts", folder / "a.xml"], follow_alarms(apids, rows)


@pytest.mark.parametrize("options", [["--threads=3"], ["--batch-size=700", "--threads=1"]])
def test_alarms_are_those_of_a_value_at_a_time(options, backend, restless):
    command, (counts, sums, log, n_unlogged) = restless
    report = run_cli(*command, "--backend", backend, *options).json
    keys = ["packet_index", "name", "level", "value", "count"]
    found_sums = {(each["apid"], each["name"]): each["sum"] for each in report["parameters"]}

    assert {(a["apid"], a["name"], a["level"]): a["count"] for a in report["alarms"]} == counts
    assert [[each[key] for key in keys] for each in report["events"]] == log
    assert report["unlogged_events"] == n_unlogged > MAX_LOGGED
    assert {key: found_sums[key] for key in sums} == sums


LONG_COUNT = 60_000
LONG_TYPES = {
    "SHCOARSE": integer("SHCOARSE", 32),
    "ODD": integer("ODD", 13, "twosComplement"),
    "RARE": integer("RARE", 11, after=limits(1).replace('"99"', '"2045"').replace("199", "2046")),
    "THIRDS": integer("THIRDS", 8, inside=HALF_MORE.replace("1.5", "0.333"), after=limits(2)),
}


def make_long_packets():
    """Some 36 MB, well past where steps get longer. Each body holds a decoy of a header."""
    bodies = np.random.default_rng(1).integers(0, 256, (LONG_COUNT, 700), np.uint8)
    bodies[:, :4] = np.arange(LONG_COUNT, dtype=">u4").view(np.uint8).reshape(-1, 4)
    bodies[::2, 8:71] = np.frombuffer(packet(7, 0, b"a") * 9, np.uint8)
    return [
        packet(7 + i % 3, i // 3, body[: 500 + 100 * (i % 3)].tobytes())
        for i, body in enumerate(bodies)
    ]


def damaged(packets):
    for index in range(20_000, LONG_COUNT, 1777):
        packets[index] = packets[index][:-99] if index % 2 else packets[index] + b"\xff" * 5000
    return packets


LONG_CAPTURES = {
    "clean": (lambda packets: packets, []),
    "damaged": (damaged, []),
    "prefixed": (lambda packets: [b"\1" * 9 + each for each in packets], ["--packet-prefix=9"]),
    "repeats": (lambda packets: packets[:45_000] + packets[44_000:], []),
    "frames": (lambda packets: Link(length=2000).units(packets), []),
}


@pytest.fixture(scope="module", params=LONG_CAPTURES)
def long_capture(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    change, options = LONG_CAPTURES[request.param]
    (folder / "a.bin").write_bytes(b"".join(change(make_long_packets())))
    (folder / "a.xml").write_text(for_every_apid(xtce(LONG_TYPES)))
    command = ["telemetry", folder / "a.bin", folder / "a.xml", *options]
    yield command, findings(*command, "--backend=openmp", "--threads=1")
    (folder / "a.bin").unlink()


def findings(*command):
    report = run_cli(*command).json
    return {key: report[key] for key in ("counts", "parameters", "alarms", "events", "time_axis")}


def test_long_steps_change_only_the_rounding_of_sums(long_capture):
    command, long = long_capture
    short = findings(*command, "--backend=openmp", "--threads=2", "--batch-size=1000000")
    for each in short["parameters"]:
        if each["name"] == "THIRDS":
            each["sum"] = pytest.approx(each["sum"], rel=1e-13)

    assert long == short
    assert long["counts"]["packets"] > 0.999 * LONG_COUNT
    assert long["alarms"]


def test_a_long_capture_gives_the_same_bits_everywhere(backend, long_capture):
    command, expected = long_capture
    assert findings(*command, "--backend", backend, "--threads=16") == expected


@pytest.mark.parametrize("long_capture", ["clean"], indirect=True)
def test_reading_the_capture_is_counted(long_capture):
    """The bound is far beyond what one core can copy, and so holds on any machine."""
    command, _ = long_capture
    timing = run_cli(*command, "--backend=openmp", "--threads=1", "--repeat=9").json["timing"]
    most_bytes_per_ms = 100e6

    assert 9 * command[1].stat().st_size / most_bytes_per_ms < timing["read_ms"] < timing["wall_ms"]


def test_a_count_that_only_seemed_to_step_back_loses_no_statistics(decode_capture):
    """The first pass gives up its statistics at the repeat, and the count then turns out stuck."""
    counts = [*range(40), 39, *[40] * 2000]
    packets = [packet(7, count, bytes([index % 251])) for index, count in enumerate(counts)]
    decoded = decode_capture(packets, dictionary=xtce({"V": integer("V", 8)}))

    assert decoded.statistics("V") == (len(counts), 0, 250)
