"""Packets to frames, damaged, and back."""

import random

import numpy as np
import pytest
from support import run_cli
from telemetry.downlink import MARKER, Link, packet

LINKS = [
    Link(),
    Link(length=893, randomizer=255, insert_zone=5, ocf=True),
    Link(length=2048, randomizer=131071, fecf=False),
    Link(length=333, marker=False, insert_zone=11, fecf=False),
    Link("tm", 1115, 700, ocf=True, randomizer=255),
    Link("tm", 64, 3, marker=False),
]


def random_packets(seed, count=400, apid=9):
    rng = random.Random(seed)
    sizes = (rng.choice([1, 2, rng.randrange(1, 90), rng.randrange(1, 900)]) for _ in range(count))
    return [packet(apid, 16300 + index, rng.randbytes(size)) for index, size in enumerate(sizes)]


@pytest.fixture
def decode(tmp_path):
    def run(capture, *options):
        (tmp_path / "capture").write_bytes(capture)
        report = run_cli(
            "telemetry", tmp_path / "capture", "--packets-out", tmp_path / "out", *options
        )
        return report.json, (tmp_path / "out").read_bytes()

    return run


@pytest.mark.parametrize("link", LINKS, ids=str)
def test_a_link_is_detected_and_decoded(link, decode):
    packets = random_packets(link.length)
    report, found = decode(b"".join(link.units(packets, first_count=2**24 - 5)))

    assert found == b"".join(packets)
    assert report["counts"]["vcs"]["1"]["gaps"] == 0
    assert report["counts"]["sequence_jumps_per_apid"] == {}
    detected = [
        report["link"][key] for key in ("type", "frame_length", "scid", "randomizer", "fecf")
    ]
    assert detected == [link.kind, link.length, link.scid, link.randomizer, link.fecf]


@pytest.mark.parametrize("seed", range(3))
def test_damage_costs_only_the_packets_that_it_touches(seed, backend, decode):
    rng = random.Random(seed)
    link = Link(randomizer=255)
    packets = random_packets(seed)
    units = link.units(packets)
    dropped, spoiled = np.split(np.array(rng.sample(range(1, len(units) - 1), 10)), 2)

    bits, inverted = [], 0
    for index, unit in enumerate(units):
        unit_bits = np.unpackbits(np.frombuffer(unit, np.uint8))
        unit_bits[rng.randrange(32, len(unit_bits))] ^= index in spoiled
        if rng.random() < 0.1:
            inverted = rng.randrange(2)
            bits.append(np.zeros(rng.randrange(1, 40), np.uint8))
        if index not in dropped:
            bits.append(unit_bits ^ inverted)
    report, found = decode(np.packbits(np.concatenate(bits)).tobytes(), "--backend", backend)

    lost = {*dropped, *spoiled}
    ends = np.cumsum([len(each) for each in packets])
    whole = [
        each
        for each, end in zip(packets, ends, strict=True)
        if lost.isdisjoint(range((end - len(each)) // link.zone, (end - 1) // link.zone + 1))
    ]
    assert found == b"".join(whole)
    assert report["counts"]["crc_failed_frames"] == 5
    assert report["counts"]["vcs"]["1"]["missing_frames"] == 10


def test_a_frame_that_lost_bits_does_not_cost_the_next(decode):
    units = Link().units(random_packets(1))
    units[20] = units[20][:-3]
    counts = decode(b"".join(units))[0]["counts"]

    assert (counts["frames_read"], counts["crc_failed_frames"]) == (len(units), 1)


def test_channels_are_reassembled_apart(decode):
    packets = {channel: random_packets(5, apid=channel) for channel in (2, 3)}
    streams = [Link().units(packets[channel], channel) for channel in packets]
    report, _ = decode(b"".join(a + b for a, b in zip(*streams, strict=True)))

    assert report["counts"]["packets_per_apid"] == {"2": 400, "3": 400}
    assert report["counts"]["sequence_jumps_per_apid"] == {}


def test_the_longest_packets_survive_several_batches(backend, decode):
    packets = [packet(1, index, random.Random(index).randbytes(65536)) for index in range(70)]
    _, found = decode(b"".join(Link(length=2048).units(packets)), "--backend", backend)

    assert found == b"".join(packets)


def test_header_error_control_corrects_two_nibbles(decode):
    """The header 12 34 … 56 has the check field 94DC. Its version is not that of AOS."""
    body = packet(5, 0, bytes(16))
    frame = bytes.fromhex("1234 000001 56 94DC 0000") + body
    options = ["--frame-length", len(frame), "--frame-type", "aos", "--scid", 72, "--fhec"]
    counts = decode(MARKER + b"\x52\x35" + frame[2:], *options)[0]["counts"]

    # Left as 52 35, it would have passed for a frame of spacecraft 72.
    assert (counts["fhec_failed_frames"], counts["foreign_frames"]) == (0, 1)


def test_a_wrong_setting_is_named(decode):
    capture = b"".join(Link(fecf=False).units(random_packets(2)))
    report, found = decode(capture, "--frame-length", 256, "--fecf")

    assert found == b""
    assert "fail their CRC" in report["warnings"][0]


@pytest.mark.parametrize("tail", [bytes(100), packet(9, 400, bytes(50))[:30], b"\xff" * 9])
def test_a_cut_or_padded_packet_file_keeps_its_whole_packets(tail, decode):
    packets = b"".join(random_packets(3))
    report, found = decode(packets + tail)

    assert found == packets
    assert report["counts"]["trailing_bytes"] == len(tail)
    assert "left out" in report["warnings"][0]


def test_a_packet_prefix_is_skipped(decode):
    packets = random_packets(4)
    _, found = decode(b"".join(b"\xff" * 12 + each for each in packets), "--packet-prefix", 12)

    assert found == b"".join(packets)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "is empty"),
        (b"x,y\n1,2\n" * 100, "No CCSDS frames or packets"),
        (bytes(5000), "No CCSDS frames or packets"),
        (random.Random(0).randbytes(200_000), "No CCSDS frames or packets"),
    ],
    ids=["missing", "empty", "text", "zeros", "noise"],
)
def test_a_file_that_is_no_capture_is_refused(content, cause, tmp_path):
    path = tmp_path / "pass.cadu"
    if content is not None:
        path.write_bytes(content)
    message = run_cli("telemetry", path, status=1).stderr

    assert "pass.cadu" in message
    assert cause in message


def test_settings_that_cannot_be_are_bad_usage(tmp_path):
    (tmp_path / "capture").write_bytes(b"".join(Link().units(random_packets(0))))
    options = ["--frame-length", 257, "--rs-interleave", 4]

    assert "multiple of 4" in run_cli("telemetry", tmp_path / "capture", *options, status=2).stderr


def test_the_capture_is_never_overwritten(tmp_path):
    path = tmp_path / "capture"
    capture = b"".join(Link().units(random_packets(0)))
    path.write_bytes(capture)
    run_cli("telemetry", path, "--packets-out", path, status=1)

    assert path.read_bytes() == capture
