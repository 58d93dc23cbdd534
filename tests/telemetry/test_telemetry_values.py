"""Dictionaries, calibration, limits and the example, against Python's own arithmetic."""

import csv
import random
from xml.etree import ElementTree

import numpy as np
import pytest
from support import run_cli
from telemetry.downlink import entry, integer, xtce

BYTES = [bytes([value]) for value in range(256)]


def signed(word, bits, encoding):
    if encoding == "unsigned" or word < 1 << (bits - 1):
        return word
    if encoding == "signMagnitude":
        return (1 << (bits - 1)) - word
    return word - (1 << bits) + (encoding == "onesComplement")


@pytest.mark.parametrize(
    "encoding", ["unsigned", "twosComplement", "onesComplement", "signMagnitude"]
)
def test_integers_of_every_width_are_exact(encoding, backend, decode_values):
    widths = range(1, 65)
    size = sum(widths) // 8
    bodies = [bytes(size), b"\xff" * size, *(random.Random(i).randbytes(size) for i in range(200))]
    types = {f"W{bits}": integer(f"W{bits}", bits, encoding) for bits in widths}
    outcome, columns = decode_values(xtce(types), bodies, "--backend", backend)
    sums = {each["name"]: each["sum"] for each in outcome.json["parameters"]}

    shift = 8 * size
    for bits in widths:
        shift -= bits
        words = (int.from_bytes(body, "big") >> shift & (1 << bits) - 1 for body in bodies)
        expected = [signed(word, bits, encoding) for word in words]
        assert list(map(int, columns[f"W{bits}"])) == expected
        assert sums[f"W{bits}"] == sum(expected)


def test_a_spline_is_invalid_beyond_its_ends(backend, decode_values):
    points = {200: -4, 10: 1.5, 90: 30}
    spline = "".join(f'<SplinePoint raw="{x}" calibrated="{y}"/>' for x, y in points.items())
    inside = f"<DefaultCalibrator><SplineCalibrator>{spline}</SplineCalibrator></DefaultCalibrator>"
    _, columns = decode_values(
        xtce({"T": integer("T", 8, inside=inside)}), BYTES, "--backend", backend
    )

    expected = np.interp(range(256), [10, 90, 200], [1.5, 30, -4], left=np.nan, right=np.nan)
    found = [float(cell or "nan") for cell in columns["T"]]
    np.testing.assert_allclose(found, expected, rtol=1e-12)


def test_the_most_severe_limit_counts(decode_values):
    alarm = """<DefaultAlarm><StaticAlarmRanges><WarningRange minInclusive="10" maxExclusive="200"/>
        <CriticalRange maxInclusive="250"/></StaticAlarmRanges></DefaultAlarm>"""
    outcome, _ = decode_values(xtce({"V": integer("V", 8, after=alarm)}), BYTES)

    alarms = {each["level"]: each["count"] for each in outcome.json["alarms"]}
    assert alarms == {"warning": 10 + 51, "critical": 5}


def test_an_entry_can_have_a_place_of_its_own(decode_values):
    placed = """<ParameterRefEntry parameterRef="B"><LocationInContainerInBits
        referenceLocation="containerStart"><FixedValue>64</FixedValue>
        </LocationInContainerInBits></ParameterRefEntry>"""
    types = {name: integer(name, 8) for name in "AB"}
    _, columns = decode_values(xtce(types, [entry("A"), placed]), [b"\x01\x02\x03"])

    assert (columns["A"], columns["B"]) == (["1"], ["3"])


def test_packets_that_do_not_fit_warn_once_and_are_never_read_past_their_end(decode_values):
    types = {name: integer(name, 8) for name in "AB"}
    outcome, columns = decode_values(
        xtce(types), [b"\x01", b"\x02\x03\x04", b"\x05", b"\x06\x07\x08\x09"]
    )

    assert (columns["A"], columns["B"]) == (["1", "2", "5", "6"], ["", "3", "", "7"])
    shorter, longer = outcome.json["warnings"]
    assert "APID 7 has packets shorter" in shorter
    assert "APID 7 has packets longer" in longer


MATH = "<DefaultCalibrator><MathOperationCalibrator/></DefaultCalibrator>"
REPEATED = '<ParameterRefEntry parameterRef="A"><RepeatEntry/></ParameterRefEntry>'


@pytest.mark.parametrize(
    ("dictionary", "word"),
    [
        (xtce({"A": integer("A", 8, inside=MATH)}), "MathOperationCalibrator"),
        (xtce({"A": integer("A", 8, "grayCode")}), "grayCode"),
        (xtce({"A": integer("A", "eight")}), "eight"),
        (xtce({"A": '<MatrixParameterType name="A"/>'}), "MatrixParameterType"),
        (xtce({"A": integer("A", 8)}, [REPEATED]), "RepeatEntry"),
        (xtce({}, [entry("NOWHERE")]), "NOWHERE"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_what_is_unsupported_is_named_with_its_line_and_gives_no_values(
    dictionary, word, decode_values
):
    line = dictionary[: dictionary.index(word)].count("\n") + 1
    report = decode_values(dictionary, BYTES)[0].json

    assert report["parameters"] == []
    assert f"mission.def, line {line}: " in report["warnings"][0]
    assert word in report["warnings"][0]


def test_a_container_that_includes_itself_is_reported(decode_values):
    loop = '<ContainerRefEntry containerRef="Root"/>'
    dictionary = xtce({"A": integer("A", 8)}).replace(entry("REST"), loop)

    assert "without end" in decode_values(dictionary, BYTES)[0].json["warnings"][0]


@pytest.mark.parametrize(
    ("dictionary", "cause"),
    [
        (xtce({})[:500], "broken at line"),
        ("<html/>", "not XTCE"),
        ("<SpaceSystem/>", "no telemetry packets"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>' + xtce({}), "entities"),
        ("x,y\n1,2\n", "not a dictionary"),
        ("name,data_type,bit_length\nA,uint,8\nB,uint(four),8\n", "Line 3"),
    ],
    ids=["cut", "html", "bare", "entity", "table", "array"],
)
def test_a_wrong_dictionary_is_refused(dictionary, cause, decode_values):
    message = decode_values(dictionary, BYTES, status=1)[0].stderr

    assert "mission.def" in message
    assert cause in message


@pytest.mark.parametrize(
    ("declared", "encoding", "name"),
    [
        ("UTF-8", "utf-8-sig", "Tür"),
        ("UTF-16", "utf-16", "Tür"),
        ("windows-1252", "cp1252", "Tür"),
        ("windows-1251", "cp1251", "Ток"),
        ("Shift_JIS", "shift_jis", "電圧"),
    ],
)
def test_xtce_is_read_in_the_encoding_that_it_declares(declared, encoding, name, decode_values):
    text = f'<?xml version="1.0" encoding="{declared}"?>\r\n' + xtce({name: integer(name, 8)})

    assert decode_values(text.encode(encoding), [b"\x2a"])[1][name] == ["42"]


def test_blank_lines_may_come_before_the_declaration(decode_values):
    text = '\r\n<?xml version="1.0"?>' + xtce({"A": integer("A", 8)})

    assert decode_values(text, [b"\x2a"])[1]["A"] == ["42"]


@pytest.mark.parametrize("declared", ["UTF-8", "Shift_JIS", "no-such-thing"])
def test_xtce_that_is_not_in_its_declared_encoding_is_refused(declared, decode_values):
    text = f'<?xml version="1.0" encoding="{declared}"?>' + xtce({"Tÿr": integer("Tÿr", 8)})
    message = decode_values(text.encode("cp1252"), BYTES, status=1)[0].stderr

    assert "mission.def: The XML is broken" in message
    assert len(message.splitlines()) == 1


def test_a_csv_dictionary_is_utf8_unless_another_encoding_is_named(decode_values):
    table = "name,data_type,bit_length\nТок,uint,8\n".encode("cp1251")

    assert "--encoding" in decode_values(table, [b"\x2a"], status=1)[0].stderr
    assert decode_values(table, [b"\x2a"], "--encoding", "windows-1251")[1]["Ток"] == ["42"]


def test_a_csv_dictionary_applies_to_its_apid_alone(decode_values):
    table = "name, data_type, bit_length\nA, int, 4\nSPARE, fill, 4\nB, float, 32\n"
    bodies = [b"\xe0\x3f\xc0\x00\x00"]

    assert decode_values(table, bodies, "--apid", 8)[1] == {}
    columns = decode_values(table, bodies, "--apid", 7)[1]
    assert (columns["A"], columns["B"]) == (["-2"], ["1.5"])


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return run_cli("example", "telemetry", "-o", tmp_path_factory.mktemp("example")).json["files"]


def test_the_example_tells_its_story(example, backend, tmp_path):
    report = run_cli("telemetry", *example, "--backend", backend, "--values-out", tmp_path).json
    ranges = {each["name"]: (each["min"], each["max"]) for each in report["parameters"]}

    assert report["warnings"] == []
    assert report["counts"]["crc_failed_frames"] == 3
    assert report["counts"]["vcs"]["1"]["missing_frames"] == 4
    assert ranges["SUNLIGHT"] == (0, 1)
    assert {each["level"] for each in report["alarms"]} == {"warning", "critical"}
    assert "SYNTHETIC" in (tmp_path / "apid300.csv").read_text()


def test_the_picture_follows_the_chosen_parameters(example, tmp_path):
    for name in ("MODE", "200/LATITUDE,MODE"):
        run_cli("telemetry", *example, "--plot", name, "-o", tmp_path / f"{len(name)}.png")

    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 2
    failure = run_cli("telemetry", *example, "--plot", "NOPE", "-o", tmp_path / "x.png", status=1)
    assert "NOPE" in failure.stderr


def test_a_plus_overlays_plots(example, tmp_path):
    heights = []
    for plots in ("MODE,LATITUDE,PANEL_TEMP", "MODE+LATITUDE+PANEL_TEMP"):
        run_cli("telemetry", *example, "--plot", plots, "-o", tmp_path / "x.png")
        heights.append(int.from_bytes((tmp_path / "x.png").read_bytes()[20:24], "big"))

    assert heights[0] > heights[1]


def test_a_table_has_the_chosen_values_with_their_times(example, tmp_path):
    report = run_cli("telemetry", *example, "--plot", "MODE,LATITUDE", "-o", tmp_path / "x.csv")
    rows = list(csv.DictReader((tmp_path / "x.csv").read_text().splitlines()))
    per_apid = report.json["counts"]["packets_per_apid"]

    assert len(rows) == per_apid["100"] + per_apid["200"]
    assert (rows[2]["time"], rows[2]["100/MODE"]) == ("2025-03-20T00:00:05.000000", "STANDBY")
    assert (rows[2]["200/LATITUDE"], rows[3]["100/MODE"]) == ("", "")


def test_the_report_lists_every_event_and_keeps_names_as_text(decode_values, tmp_path):
    table = "name,data_type,bit_length,critical_high\n<b>&V,uint,8,200\n"
    outcome, _ = decode_values(table, BYTES, "--apid", 7, "-o", tmp_path / "pass.html")
    page = ElementTree.fromstring((tmp_path / "pass.html").read_text())
    cells = [cell.text for cell in page.iter("td")]

    assert [each["text"] for each in outcome.json["events"]] == [
        "Critical: <b>&V from 201, 55 values"
    ]
    assert {"Critical: <b>&V from 201, 55 values", "<b>&V", "127.5"} <= set(cells)
    assert page.find(".//img").get("src").startswith("data:image/png;base64,iVBOR")


def test_the_benchmark_agrees_with_itself_and_sweeps_the_streams(backend):
    pattern = "*/streams-*" if backend in ("opencl", "cuda") else "*-co[dn]*"
    options = ["--quick", "--repeat", 1, "--backend", backend, "--case", pattern]
    rows = run_cli("bench", "telemetry", *options).json["results"]

    assert len({row["case"] for row in rows}) == (10 if "streams" in pattern else 2)
    assert all(row["agrees"] is not False for row in rows)
