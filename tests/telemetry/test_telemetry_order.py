"""Frames and packets that come twice, late, or not at all."""

import random
import struct

import pytest
from telemetry.downlink import Link, checked_packet, housekeeping, packet, with_crc

AOS, BARE, TM = Link(length=80), Link(length=80, marker=False), Link("tm", 78, marker=False)
UNCHECKED = Link(length=78, marker=False, fecf=False)
PACKETS = housekeeping(140)


def patched(frame, place, value):
    """A bare frame with one byte changed and its CRC made good."""
    return with_crc(frame[:place] + bytes([value % 256]) + frame[place + 1 : -2])


@pytest.mark.parametrize("link", [AOS, BARE, TM, UNCHECKED], ids=["cadu", "aos", "tm", "no-crc"])
def test_frames_that_each_come_twice_are_decoded_once(link, decode_capture):
    units = link.units(PACKETS)
    found = decode_capture(unit for unit in units for _ in range(2))

    assert found.packets == b"".join(PACKETS)
    assert (found.missing_frames, found.counts["duplicate_frames"]) == (0, len(units))
    assert found.report["link"]["frame_length"] == link.length
    assert found.kinds == ["duplicate_frames"]


@pytest.mark.parametrize("overlap", [10, 200, 256, 700])
@pytest.mark.parametrize("link", [BARE, TM], ids=["aos", "tm"])
def test_recordings_that_overlap_lose_and_repeat_nothing(link, overlap, decode_capture):
    packets = housekeeping(3500)
    units = link.units(packets, first_count=2**24 - 500)
    found = decode_capture(units[:800] + units[800 - overlap :], every_way=overlap == 700)

    assert found.packets == b"".join(packets)
    assert found.counts["duplicate_frames"] + found.counts["duplicate_packets"] >= overlap
    assert found.missing_frames == 0


def test_an_earlier_recording_may_follow_a_later_one(decode_capture):
    units = BARE.units(housekeeping(700))
    found = decode_capture(units[80:140] + units)
    assert (found.missing_frames, found.counts["duplicate_frames"]) == (0, 60)

    found = decode_capture(PACKETS[50:90] + PACKETS)
    assert found.counts["packets"] == 140
    assert found.kinds == ["sequence_reset", "duplicate_packets"]


def test_duplicates_can_be_kept(decode_capture):
    found = decode_capture(PACKETS[:90] + PACKETS[50:])
    assert (found.packets, found.counts["duplicate_packets"]) == (b"".join(PACKETS), 40)
    assert found.counts["sequence_jumps_per_apid"] == {}

    kept = decode_capture(PACKETS[:90] + PACKETS[50:], "--keep-duplicates")
    assert (kept.statistics("VOLTS")[0], kept.counts["duplicate_packets"]) == (180, 40)


@pytest.mark.parametrize(
    "counts",
    [[5] * 50, [*range(16384), *range(40), *range(45, 90)]],
    ids=["stuck", "wrapped"],
)
def test_equal_packets_are_data_if_the_count_is_stuck_or_has_wrapped(counts, decode_capture):
    packets = [packet(100, count, PACKETS[0][6:]) for count in counts]
    found = decode_capture(packets, every_way=False)

    assert (found.counts["packets"], found.counts["duplicate_packets"]) == (len(counts), 0)


def test_a_count_that_starts_again_with_other_data_is_a_reset(decode_capture):
    later = [packet(100, n, each[6:]) for n, each in enumerate(PACKETS[70:])]
    found = decode_capture(PACKETS[:70] + later)

    assert (found.counts["packets"], found.kinds) == (140, ["sequence_reset"])


def test_a_late_packet_is_counted_as_late(decode_capture):
    found = decode_capture([*PACKETS[:9], *PACKETS[10:14], PACKETS[9], *PACKETS[14:]])

    assert (found.counts["packets"], found.counts["reordered_packets"]) == (140, 1)
    assert found.kinds == ["sequence_jump", "reordered_packets"]


@pytest.mark.parametrize("first", [0, 10, 39])
@pytest.mark.parametrize("link", [BARE, TM], ids=["aos", "tm"])
def test_frames_that_changed_places_are_put_back(link, first, decode_capture):
    units = link.units(PACKETS)
    units[first : first + 2] = units[first + 1], units[first]
    found = decode_capture(units)

    assert found.packets == b"".join(PACKETS)
    assert (found.missing_frames, found.counts["reordered_frames"]) == (0, 1)


def test_a_second_station_fills_the_gaps_of_the_first(decode_capture):
    units = BARE.units(housekeeping(1000))
    found = decode_capture(units[:50] + units[60:200] + units[20:])

    assert (found.missing_frames, found.counts["duplicate_frames"]) == (0, 170)
    assert found.counts["reordered_frames"] == 10


@pytest.mark.parametrize("seed", range(4))
def test_any_mixture_of_copies_swaps_and_losses_is_accounted_for(seed, backend, decode_capture):
    rng = random.Random(seed)
    link = [AOS, TM][seed % 2]
    units = link.units(housekeeping(1200), first_count=2**24 - 100)
    lost = set(rng.sample(range(10, len(units) - 10), 12))
    kept = [n for n in range(len(units)) if n not in lost]
    sent = kept + rng.sample(kept, 50)
    sent.sort(key=lambda n: n + rng.uniform(0, 3))
    found = decode_capture((units[n] for n in sent), "--backend", backend)

    assert found.packets == decode_capture((units[n] for n in kept), every_way=False).packets
    assert (found.missing_frames, found.counts["duplicate_frames"]) == (12, 50)


@pytest.mark.parametrize("place", [2, 3], ids=["far", "near"])
def test_one_wrong_frame_count_is_no_loss(place, decode_capture):
    units = BARE.units(PACKETS, first_count=2**22)
    units[20] = patched(units[20], place, units[20][place] ^ 0x40 if place == 2 else 1)
    found = decode_capture(units)

    assert found.missing_frames == 0
    assert "wrong_count" in found.kinds
    assert "gap" not in found.kinds


def test_a_gap_in_tm_frames_is_a_lower_bound(decode_capture):
    units = TM.units(housekeeping(1300))
    (gap, _) = decode_capture(units[:21] + units[321:]).report["events"]

    assert (gap["text"], gap["at_least"]) == ("Channel 1: at least 44 frames missing", True)


def test_a_packet_across_a_whole_wrap_of_the_tm_count_gives_no_values(decode_capture):
    units = TM.units(housekeeping(1100))
    found = decode_capture(units[:21] + units[277:])

    sums = {each["name"]: each["sum"] for each in found.report["parameters"]}
    assert sums["SECONDS"] == sums["COPY"] == sum(range(73)) + sum(range(970, 1100))
    assert found.counts["spliced_packets"] == 1


@pytest.mark.parametrize(
    ("make", "counts"),
    [
        (packet, [*range(73), *range(273, 400)]),
        (packet, [*range(12000, 12073), *range(127)]),
        (checked_packet, [*range(73), *range(970, 1097)]),
    ],
    ids=["lost-on-board", "reset", "crc-passes"],
)
def test_other_jumps_do_not_put_the_packet_before_them_in_doubt(make, counts, decode_capture):
    bodies = (each[6:] for each in housekeeping(200))
    found = decode_capture(
        TM.units([make(100, *each) for each in zip(counts, bodies, strict=True)])
    )

    assert found.statistics("COPY") == (200, 0, 199)


def test_equal_packets_a_wrap_of_a_short_count_apart_are_data(decode_capture):
    found = decode_capture(packet(100, n % 256, PACKETS[0][6:]) for n in range(600))

    assert found.statistics("VOLTS") == (600, 28, 28)


def test_the_master_count_stands_in_for_a_channel_count_that_never_moves(decode_capture):
    units = [patched(patched(unit, 2, n), 3, 0) for n, unit in enumerate(TM.units(PACKETS))]
    found = decode_capture(units)
    assert (found.packets, found.missing_frames) == (b"".join(PACKETS), 0)
    assert "never moves" in found.report["warnings"][0]

    # Two frames hold seven packets exactly, so the pointers would not show this loss.
    found = decode_capture(units[:21] + units[23:])
    assert (found.packets, found.missing_frames) == (b"".join(PACKETS[:73] + PACKETS[81:]), 2)


def test_a_packet_that_ends_before_the_next_pointer_is_dropped(decode_capture):
    packets = list(PACKETS)
    units = BARE.units(packets)
    units[0] = with_crc(units[0][:72] + struct.pack(">H", 11) + units[0][74:-2])
    found = decode_capture(units)

    assert found.packets == b"".join(packets[:3] + packets[4:])
    assert found.kinds == ["broken_packet", "sequence_jump"]
