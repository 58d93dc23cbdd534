"""Real captures and dictionaries against the answers of other decoders, on every backend."""

import csv
import hashlib
from collections import defaultdict

import pytest
from support import data_file, reference_cases, run_cli

FRAME_CASES = reference_cases("telemetry", "frame_cases", "id")
PACKET_CASES = reference_cases("telemetry", "packet_cases", "id")


def read_rows(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def link_options(framing):
    options = ["--input", "cadu" if framing["asm"] else "frames", "--frame-type", framing["type"]]
    for key in ("frame_length", "scid", "randomizer", "rs_interleave", "insert_zone"):
        if framing[key]:
            options += ["--" + key.replace("_", "-"), framing[key]]
    return options + [f"--{key}" for key in ("fhec", "ocf", "fecf") if framing[key] is True]


@pytest.mark.parametrize("batch", [[], ["--batch-size", 3001]], ids=["whole", "small"])
@pytest.mark.parametrize("case", FRAME_CASES)
def test_frames_give_the_expected_packets(case, batch, backend, tmp_path):
    packets = tmp_path / "packets"
    capture = data_file("telemetry", case["file"])
    options = [*link_options(case["framing"]), "--backend", backend, "--packets-out", packets]
    counts = run_cli("telemetry", capture, *options, *batch).json["counts"]

    counts["packets_sha256"] = hashlib.sha256(packets.read_bytes()).hexdigest()
    assert {key: counts[key] for key in case["expected"]} == case["expected"]


@pytest.mark.parametrize("case", FRAME_CASES)
def test_link_settings_are_detected(case):
    assert (
        run_cli("telemetry", data_file("telemetry", case["file"])).json["link"] == case["framing"]
    )


def decode(case, dictionary, *options):
    apid = ["--apid", case["apid"]] if "apid" in case else []
    files = [
        data_file("telemetry", case["file"]),
        "--dictionary",
        data_file("telemetry", dictionary),
    ]
    return run_cli("telemetry", *files, *apid, *options).json


def number(text):
    return int(text) if text.lstrip("-").isdigit() else float(text)


def close_to(value):
    return value if isinstance(value, int) else pytest.approx(value, rel=1e-12)


def apid_of(table):
    return int(table.split("apid")[1].split("-")[0].removesuffix(".csv"))


def check_statistics(report, path):
    """The answers have a table for each layout, and the report one entry for each APID."""
    found = {(entry["apid"], entry["name"]): entry for entry in report["parameters"]}
    expected = defaultdict(list)
    for row in read_rows(path):
        expected[apid_of(row["table"]), row["parameter"]].append(row)

    for key, rows in expected.items():
        for column, merge in (("count", sum), ("min", min), ("max", max), ("sum", sum)):
            assert found[key][column] == close_to(merge(number(row[column]) for row in rows)), key


def cell_matches(cell, expected, is_calibrated):
    if expected.startswith("sha256:"):
        data = bytes.fromhex(cell)
        return expected == f"sha256:{hashlib.sha256(data).hexdigest()}:{len(data)}"
    if cell == expected:
        return True
    return number(cell) == (close_to(number(expected)) if is_calibrated else number(expected))


def check_rows(folder, path):
    found = {
        row["packet_index"]: row for row in read_rows(folder / f"apid{apid_of(path.name)}.csv")
    }
    for row in read_rows(path):
        for name, expected in row.items():
            cell = found[row["packet_index"]][name]
            assert cell_matches(cell, expected, f"{name}.raw" in row), (name, cell, expected)


@pytest.mark.parametrize("batch", [[], ["--batch-size", 1001]], ids=["whole", "small"])
@pytest.mark.parametrize("case", PACKET_CASES)
def test_packets_give_the_expected_values(case, batch, backend, tmp_path):
    expected = case["expected"]
    dictionary = case.get("xtce") or case["csv_definition"]
    report = decode(case, dictionary, "--backend", backend, "--values-out", tmp_path, *batch)

    for key in expected.keys() & {"packets", "packets_per_apid", "values"}:
        assert report["counts"][key] == expected[key]
    check_statistics(report, data_file("telemetry", expected["stats"]))
    for rows in expected["rows"]:
        check_rows(tmp_path, data_file("telemetry", rows))
    if "xtce" in case:
        longer = [warning.split()[1] for warning in report["warnings"] if "longer" in warning]
        assert sorted(longer) == sorted(expected["longer_than_definition_per_apid"])
        assert len(report["warnings"]) == len(longer)


@pytest.mark.parametrize("spelling", ["jpss1", "jpss1-default-ns", "jpss1-inheritance"])
def test_a_capture_runs_from_bits_to_values_with_no_settings(spelling):
    capture = data_file("telemetry", "frames", "jpss1-898.cadu")
    dictionary = data_file("telemetry", "packets", f"{spelling}.xtce.xml")
    report = run_cli("telemetry", dictionary, capture).json

    assert report["warnings"] == []
    check_statistics(report, data_file("telemetry", "expected", "jpss1-stats.csv"))


def test_tianwen2_is_timed_by_its_insert_zone():
    capture = data_file("telemetry", "frames", "tianwen2.aos")
    axis = run_cli("telemetry", capture).json["time_axis"]

    assert axis["source"] == "frames"
    assert axis["start"] == int.from_bytes(capture.read_bytes()[6:12], "little") / 65536


def test_stereo_a_is_timed_by_its_secondary_header():
    capture = data_file("telemetry", "frames", "stereo-a.tm")
    axis = run_cli("telemetry", capture).json["time_axis"]

    assert axis["start"] == int.from_bytes(capture.read_bytes()[7:13]) / 65536
