"""Packets to frames, damaged, and back."""

import random
import struct
import subprocess

import pytest
from support import program, run_cli
from telemetry.downlink import MARKER, Link, encapsulated, packet

LINKS = [
    Link(),
    Link(length=893, randomizer=255, insert_zone=5, ocf=True),
    Link(length=2048, randomizer=131071, fecf=False),
    Link(length=333, marker=False, insert_zone=11, fecf=False),
    Link("tm", 1115, 700, ocf=True, randomizer=255),
    Link("tm", 64, 3, marker=False),
    Link(length=1115, randomizer=255, interleave=5, fecf=False),
    Link("tm", 400, 9, interleave=2, is_dual=False),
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


def test_a_frame_of_padding_is_not_taken_for_a_codeword(decode):
    packets = [packet(7, index, bytes(range(1, 46))) for index in range(10)]
    _, found = decode(b"".join(Link("tm", 80, randomizer=255).units(packets)))
    assert found == b"".join(packets)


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
    assert report["link"]["rs_interleave"] == link.interleave
    assert detected == [link.kind, link.length, link.scid, link.randomizer, link.fecf]


@pytest.mark.parametrize(
    ("step", "text"),
    [
        (301, "Channel 1: 300 frames missing"),
        (0, "Channel 1: the count was reset or repeated"),
        (-900, "Channel 1: the count was reset or repeated"),
    ],
)
def test_a_frame_count_that_steps_back_is_not_told_as_a_loss(step, text, decode):
    first = Link().units(random_packets(1), first_count=1000)
    second = Link().units(random_packets(2), first_count=1000 + len(first) - 1 + step)
    report, _ = decode(b"".join(first + second))

    assert [event["text"] for event in report["events"] if event["kind"] == "gap"] == [text]
    assert report["counts"]["vcs"]["1"]["missing_frames"] == max(step - 1, 0)


@pytest.mark.parametrize("is_blank", [False, True], ids=["noise", "zeros"])
@pytest.mark.parametrize(
    ("link", "gap"),
    [
        (Link(length=892, randomizer=255, interleave=4, fecf=False), 4),
        (Link(length=400, interleave=2), 4),
        (Link("tm", 400, 9, interleave=2, is_dual=False), 67),
        (Link(), 2),
        (Link("tm", 2048, randomizer=255), 256),
    ],
    ids=str,
)
def test_bytes_between_frames_are_skipped(link, gap, is_blank, decode, tmp_path):
    rng = random.Random(gap)
    packets = random_packets(gap, 100)
    units = link.units(packets)
    capture = b"".join(unit + (bytes(gap) if is_blank else rng.randbytes(gap)) for unit in units)
    report, found = decode(capture, "--save-preset", tmp_path / "a.link")

    assert found == b"".join(packets)
    detected = [
        report["link"][key] for key in ("frame_length", "rs_interleave", "fecf", "frame_gap")
    ]
    assert detected == [link.length, link.interleave, link.fecf, gap]
    assert (report["warnings"], report["events"]) == ([], [])
    assert report["counts"]["skipped_bytes"] == gap * len(units)
    again, _ = decode(capture, "--preset", tmp_path / "a.link", "--batch-size", 1001)
    assert again["counts"] == report["counts"]


def test_bytes_between_frames_are_found_when_no_codeword_is_clean(decode):
    rng = random.Random(0)
    packets = random_packets(0, 100)
    units = Link(length=200, randomizer=255, interleave=1, fecf=False).units(packets)
    units = [bytearray(unit + rng.randbytes(21)) for unit in units]
    for unit in units:
        for place in rng.sample(range(4, 236), 12):
            unit[place] ^= 0x5A

    assert decode(b"".join(units))[1] == b"".join(packets)


def test_bytes_between_frames_that_nothing_proves_give_a_warning(decode):
    packets = [packet(9, n, random.Random(n).randbytes(3000)) for n in range(8)]
    report, _ = decode(b"".join(unit + b"\xaa" * 9 for unit in Link(fecf=False).units(packets)))

    assert "Check the frame length" in report["warnings"][0]


@pytest.mark.parametrize(
    ("link", "size"),
    [
        (Link(length=892, fecf=False), 1),
        (Link(length=892, fecf=False), 4000),
        (Link(length=128, ocf=True), 500),
        (Link(length=512, insert_zone=6, stamp=lambda _: bytes(6)), 10),
        (Link(length=512, insert_zone=6), 2000),
    ],
    ids=range(5),
)
def test_packets_full_of_zeros_do_not_mislead_the_detection(link, size, decode):
    packets = [packet(9, n, bytes(size)) for n in range(max(30, 30000 // (size + 6)))]
    assert decode(b"".join(link.units(packets)))[1] == b"".join(packets)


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


def test_encapsulation_packets_share_a_channel_with_space_packets(decode, tmp_path):
    rng = random.Random(6)
    spaced = random_packets(6)
    wrapped = [encapsulated(rng.randbytes(rng.choice([1, 8, 251, 700]))) for _ in spaced]
    idle = [rng.choice([b"\xe0", encapsulated(bytes(40), protocol=0)]) for _ in spaced]
    mixed = [each for group in zip(spaced, wrapped, idle, strict=True) for each in group]
    report, found = decode(b"".join(Link().units(mixed)), "--split-out", tmp_path / "split")

    assert found == (tmp_path / "split" / "apid9.pkts").read_bytes() == b"".join(spaced)
    assert (tmp_path / "split" / "encapsulated.pkts").read_bytes() == b"".join(wrapped)
    assert report["counts"]["encapsulation_packets"] == len(wrapped)
    assert report["counts"]["discarded_packets"] == 0


def test_a_capture_can_come_through_a_pipe(tmp_path):
    packets = random_packets(7)
    command = [program("quadrant-cli"), "telemetry", "-", "--packets-out", tmp_path / "out"]
    subprocess.run(command, input=b"".join(Link().units(packets)), capture_output=True, check=True)

    assert (tmp_path / "out").read_bytes() == b"".join(packets)


STAMPS = {
    "cds": (lambda n: struct.pack(">HI", 24000, 500 * n), 24000 * 86400, "1958-01-01"),
    "cuc": (lambda n: ((10**9 + 60000 << 16) + (n << 15)).to_bytes(6, "big"), 10**9 + 60000, None),
    "cuc-le": (lambda n: ((10**8 << 16) + (n << 15)).to_bytes(6, "little"), 10**8, None),
}


@pytest.mark.parametrize("code", STAMPS)
def test_packets_with_no_time_take_that_of_their_frames(code, decode):
    stamp, start, epoch = STAMPS[code]
    units = Link(insert_zone=6, stamp=stamp).units([packet(3, n, bytes(54)) for n in range(400)])
    axis = decode(b"".join(units))[0]["time_axis"]

    assert axis == {"source": "frames", "epoch": epoch, "start": start, "end": start + 99 / 2}


def test_a_bit_rate_gives_a_time_where_there_is_none(decode):
    capture = b"".join(packet(3, n, bytes(94)) for n in range(11))

    assert decode(capture)[0]["time_axis"]["source"] == "index"
    assert decode(capture, "--bit-rate", 400)[0]["time_axis"]["end"] == 20


def test_a_preset_brings_back_its_settings_unless_they_are_given(decode, tmp_path):
    capture = b"".join(LINKS[1].units(random_packets(8)))
    preset = tmp_path / "mission.link"
    saved = decode(capture, "--scid", 5, "--crc", "off", "--save-preset", preset)[0]["link"]

    assert (saved["scid"], saved["fecf"], saved["insert_zone"]) == (5, False, 5)
    assert decode(capture, "--preset", preset)[0]["link"] == saved
    _, found = decode(capture, "--preset", preset, "--scid", 42, "--fecf")
    assert found == b"".join(random_packets(8))
    run_cli("telemetry", tmp_path / "capture", preset, "--packets-out", preset, status=1)
    assert preset.read_text().startswith("[Quadrant link]")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("frame-length=9", "not a preset"),
        ("[Quadrant link]\nformat=2", "newer"),
        ("[Quadrant link]\nformat=1\nvalues-out=x", "values-out"),
        ("[Quadrant link]\nformat=1\nframe-length=many", "frame-length"),
    ],
)
def test_a_wrong_preset_is_refused(text, cause, tmp_path):
    (tmp_path / "capture").write_bytes(packet(1, 0, b"x"))
    (tmp_path / "a.link").write_text(text)
    outcome = run_cli("telemetry", tmp_path / "capture", "--preset", tmp_path / "a.link", status=1)

    assert "a.link" in outcome.stderr
    assert cause in outcome.stderr
