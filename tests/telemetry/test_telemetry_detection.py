"""Links and files that are easily taken for others."""

import random
import struct

import pytest
from support import run_cli
from telemetry.downlink import MARKER, Link, housekeeping, noise, packet, with_crc

BARE = Link(length=80, marker=False)
PACKETS = housekeeping(140)


def in_turn(*streams):
    return [unit for units in zip(*streams, strict=False) for unit in units]


@pytest.mark.parametrize(
    "link",
    [
        BARE,
        Link(length=333, marker=False, insert_zone=5, ocf=True, fecf=False),
        Link(length=400, randomizer=255, interleave=2, ocf=True),
        Link("tm", 400, 9, randomizer=131071, interleave=2, is_dual=False),
    ],
    ids=["crc", "zone", "coded", "tm"],
)
def test_giving_the_frame_length_leaves_the_rest_detected(link, decode_capture):
    packets = housekeeping(600)
    found = decode_capture(link.units(packets), "--frame-length", link.length, every_way=False)

    assert found.packets == b"".join(packets)
    assert (found.alarms, found.report["warnings"]) == ({}, [])


@pytest.mark.parametrize("lead", [0, 400], ids=["from the start", "later"])
@pytest.mark.parametrize("has_ocf", [True, False])
def test_each_channel_has_its_own_ocf(has_ocf, lead, decode_capture):
    rare = Link(length=80, marker=False, ocf=has_ocf).units(PACKETS, 0)
    usual = Link(length=80, marker=False, ocf=not has_ocf).units(housekeeping(2000, 101), 1)
    pieces = usual[:lead] + in_turn(rare, usual[lead:]) + usual[lead + len(rare) :]
    found = decode_capture(pieces, every_way=False)

    assert found.counts["packets_per_apid"] == {"100": 140, "101": 2000}
    assert found.statistics("VOLTS") == (140, 28, 28)
    assert found.report["link"]["ocf_channels"] == [0 if has_ocf else 1]


def private_frames(content, count):
    rng = random.Random(0)
    zones = {
        "words": lambda: struct.pack(">36H", *(rng.randrange(60) for _ in range(36))),
        "zeros": lambda: struct.pack(">H", 14) + bytes(70),
        "noise": lambda: rng.randbytes(72),
    }
    frames = (zones[content]() for _ in range(count))
    return [BARE.frame(2, n, int.from_bytes(each[:2]), each[2:]) for n, each in enumerate(frames)]


@pytest.mark.parametrize("content", ["words", "zeros", "noise"])
def test_a_channel_without_packets_gives_none(content, decode_capture):
    units = BARE.units(PACKETS)
    found = decode_capture(in_turn(units, private_frames(content, len(units))))

    assert (found.packets, found.report["warnings"]) == (b"".join(PACKETS), [])
    assert found.counts["vcs"]["2"]["frames"] == len(units)


def test_the_channels_can_be_named_and_kept_in_a_preset(decode_capture, tmp_path):
    ours = Link(length=80, marker=False, ocf=True).units(PACKETS, 3)
    pieces = in_turn(ours, BARE.units(housekeeping(200, 101), 1))
    options = ["--packet-channels=3", "--ocf-channels=3,4", "--save-preset", tmp_path / "a.link"]

    assert decode_capture(pieces, *options).packets == b"".join(PACKETS)
    assert decode_capture(pieces, "--preset", tmp_path / "a.link").packets == b"".join(PACKETS)
    assert "list of virtual channels" in decode_capture(pieces, "--ocf-channels=a", status=2)


def test_frames_that_end_in_zeros_keep_their_packets(decode_capture):
    zones = (b"".join(PACKETS[n : n + 2]) + bytes(30) for n in range(0, 140, 2))
    found = decode_capture(BARE.frame(1, n, 0, zone) for n, zone in enumerate(zones))

    assert (found.packets, found.kinds, found.report["warnings"]) == (b"".join(PACKETS), [], [])


def test_channels_that_take_turns_are_not_one_long_frame(decode_capture):
    link = Link(length=220, marker=False, fecf=False)
    streams = [link.units(housekeeping(800, 100 + n), n, 500 * n) for n in range(4)]
    found = decode_capture(in_turn(*streams), every_way=False)

    assert (found.report["link"]["frame_length"], found.counts["packets"]) == (220, 3200)


@pytest.mark.parametrize("link", [BARE, Link("tm", 78, marker=False)], ids=["aos", "tm"])
def test_frames_are_found_when_every_other_one_is_lost(link, decode_capture):
    found = decode_capture(link.units(PACKETS)[:40:2])

    assert (found.counts["frames_read"], found.missing_frames) == (20, 19)


def test_packets_are_found_after_a_file_header(decode_capture):
    found = decode_capture([b"cFE1" + bytes(60) + b"/ram/hk001.tlm".ljust(76, b"\0"), *PACKETS])

    assert (found.packets, found.report["warnings"]) == (b"".join(PACKETS), [])
    assert found.report["link"]["file_header"] == 140


def test_packets_are_found_after_a_prefix_each(decode_capture):
    found = decode_capture(
        struct.pack(">Q", 2**62 + n * 999) + each for n, each in enumerate(PACKETS)
    )

    assert (found.packets, found.report["link"]["packet_prefix"]) == (b"".join(PACKETS), 8)


@pytest.mark.parametrize("options", [[], ["--scid=298"], ["--scid=42"]], ids=str)
def test_an_aos_spacecraft_has_ten_bits(options, decode_capture):
    found = decode_capture(Link(length=80, scid=298).units(PACKETS), *options, every_way=False)

    assert (found.report["link"]["scid"], found.packets) == (298, b"".join(PACKETS))


@pytest.mark.parametrize("wrapping", ["bare", "marked", "randomized"])
def test_uslp_is_refused_by_name(wrapping, decode_capture):
    header = struct.Struct(">IHBBBH").pack
    frames = [with_crc(header(0xC12340A4, 31, 1, n, 0, 0) + PACKETS[n][:19]) for n in range(40)]
    if wrapping == "randomized":
        frames = [
            bytes(a ^ b for a, b in zip(each, noise(255, 32), strict=True)) for each in frames
        ]

    assert "USLP" in decode_capture((MARKER * (wrapping != "bare") + f for f in frames), status=1)


@pytest.mark.parametrize("options", [[], ["--input=packets"]], ids=str)
def test_a_packet_version_that_does_not_exist_is_named(options, decode_capture):
    pieces = [bytes([0x20 | each[0]]) + each[1:] for each in PACKETS]

    assert "version bits are 001" in decode_capture(pieces, *options, status=1)


def test_a_network_capture_is_refused_by_name(decode_capture):
    assert "pcap" in decode_capture([bytes.fromhex("D4C3B2A1") + bytes(20), *PACKETS], status=1)


def test_a_second_capture_is_refused(tmp_path):
    for name in "ab":
        (tmp_path / name).write_bytes(b"".join(PACKETS))

    assert "one capture" in run_cli("telemetry", tmp_path / "a", tmp_path / "b", status=1).stderr


@pytest.mark.parametrize(
    ("first_byte", "step", "options", "span"),
    [
        (0x34, 1, [], 59),
        (0x2E, 0.3, [], 17.7),
        (0x34, 0.3, [], None),
        (0x34, 0.3, ["--frame-time-offset=1"], 17.7),
    ],
    ids=["whole seconds", "preamble", "in doubt", "named"],
)
def test_a_frame_time_may_start_after_another_byte(first_byte, step, options, span, tmp_path):
    def stamp(n):
        return bytes([first_byte]) + round((10**9 + n * step) * 65536).to_bytes(6)

    link = Link(length=87, insert_zone=7, stamp=stamp)
    units = link.units([packet(3, n, bytes(29)) for n in range(120)])
    (tmp_path / "a").write_bytes(b"".join(units[:60]))
    report = run_cli("telemetry", tmp_path / "a", *options).json
    axis = report["time_axis"]

    if span is None:
        assert axis["source"] == "index"
        assert "at which byte" in report["notes"][0]
    else:
        assert axis["end"] - axis["start"] == pytest.approx(span, abs=1e-4)
