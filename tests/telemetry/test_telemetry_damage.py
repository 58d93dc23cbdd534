"""Seeded properties: packets go to frames, are damaged, and come back unless they were hit."""

import random
from collections import Counter

import numpy as np
import pytest
from support import run_cli
from telemetry.downlink import Link, packet


def draw_link(rng):
    interleave = rng.choice([0, 0, 1, 2, 5, 8])
    kind = rng.choice(["aos", "tm"])
    return Link(
        kind,
        length=interleave * rng.randrange(100, 224) or rng.randrange(64, 2049),
        scid=rng.randrange(1, 256),
        randomizer=rng.choice([None, 255, 131071]),
        insert_zone=rng.choice([0, 3]) * (kind == "aos"),
        ocf=rng.random() < 0.5,
        fecf=interleave == 0 or rng.random() < 0.5,
        interleave=interleave,
    )


def draw_packets(rng, apid, total_bytes):
    packets = []
    while total_bytes > 0:
        size = rng.choice(
            [1, 2, rng.randrange(1, 90), rng.randrange(1, 90), rng.randrange(1, 3000)]
        )
        packets.append(packet(apid, 16300 + len(packets), rng.randbytes(size)))
        total_bytes -= size + 6
    return packets


def untouched(packets, zone, lost):
    ends = np.cumsum([len(each) for each in packets])
    return [
        each
        for each, end in zip(packets, ends, strict=True)
        if lost.isdisjoint(range((end - len(each)) // zone, (end - 1) // zone + 1))
    ]


def add_errors(rng, unit, link, count):
    """Changes `count` symbols of one codeword."""
    depth = max(link.interleave, 1)
    places = range(4 + rng.randrange(depth), len(unit), depth)
    for place in rng.sample(places, count):
        unit[place] ^= rng.randrange(1, 256)


class Channel:
    """A noisy way down, which keeps account of what it did."""

    def __init__(self, rng, link):
        self.rng, self.link = rng, link
        self.bits, self.n_bits, self.inverted = [], 0, 0
        self.done = Counter()
        self.spoiled_offsets = []

    def add_bits(self, bits):
        self.bits.append(bits)
        self.n_bits += len(bits)

    def carry(self, unit, is_spared):
        """Returns whether the frame can still be read."""
        fate = self.rng.choices(["drop", "spoil", "dent", "slip", "pass"], [1, 1, 3, 2, 20])[0]
        fate = "pass" if is_spared else fate
        unit = np.frombuffer(unit, np.uint8).copy()
        if fate == "spoil":
            add_errors(self.rng, unit, self.link, 17 if self.link.interleave else 1)
            self.spoiled_offsets.append(self.n_bits // 8)
        elif fate == "dent" and self.link.interleave:
            count = self.rng.randrange(1, 17)
            add_errors(self.rng, unit, self.link, count)
            self.done["symbols"] += count
        elif fate == "slip":
            length = self.rng.randrange(1, 4000)
            self.inverted = self.rng.randrange(2)
            self.done["skipped"] += length // 8
            self.add_bits(np.zeros(length, np.uint8))
        if fate != "drop":
            self.add_bits(np.unpackbits(unit) ^ self.inverted)
            self.done["frames"] += 1
        self.done[fate] += 1
        return fate not in ("drop", "spoil")


@pytest.mark.parametrize("seed", range(12))
def test_damage_to_frames_costs_only_the_packets_that_it_touches(seed, backend, tmp_path):
    rng = random.Random(seed)
    link = draw_link(rng)
    packets = {vc: draw_packets(rng, vc, 70 * link.zone) for vc in (1, 2)}
    units = {vc: link.units(packets[vc], vc, first_count=2**24 - 30) for vc in packets}
    order = [vc for vc in units for _ in units[vc]]
    rng.shuffle(order)

    channel, sent, lost = Channel(rng, link), Counter(), {vc: set() for vc in units}
    for vc in order:
        is_at_an_end = sent[vc] in (0, len(units[vc]) - 1)
        if not channel.carry(units[vc][sent[vc]], is_at_an_end):
            lost[vc].add(sent[vc])
        sent[vc] += 1
    cut = np.frombuffer(units[1][0][: rng.randrange(link.length)], np.uint8)
    channel.add_bits(np.unpackbits(cut) ^ channel.inverted)
    (tmp_path / "capture").write_bytes(np.packbits(np.concatenate(channel.bits)).tobytes())

    options = ["--batch-size", rng.choice([999, 20_000, 10**7]), "--split-out", tmp_path]
    report = run_cli("telemetry", tmp_path / "capture", "--backend", backend, *options).json
    counts, done = report["counts"], channel.done

    for vc in packets:
        expected = untouched(packets[vc], link.zone, lost[vc])
        assert (tmp_path / f"apid{vc}.pkts").read_bytes() == b"".join(expected)
        assert counts["vcs"][str(vc)]["missing_frames"] == len(lost[vc])
    assert counts["frames_read"] == done["frames"]
    assert counts["rs_failed_frames"] + counts["crc_failed_frames"] == done["spoil"]
    assert counts["rs_corrected_symbols"] == done["symbols"]
    assert (counts["sync_losses"], counts["skipped_bytes"]) == (done["slip"], done["skipped"])
    assert counts["trailing_bytes"] == len(cut)

    failures = [each for each in report["events"] if each["kind"].endswith("_failed")]
    assert sum(each["count"] for each in failures) == done["spoil"]
    assert {each["file_offset"] for each in failures} <= set(channel.spoiled_offsets)


@pytest.mark.parametrize("seed", range(12))
def test_damage_to_a_packet_file_costs_only_the_packets_that_it_touches(seed, tmp_path):
    rng = random.Random(seed)
    prefix = rng.choice([0, 0, 12])
    pieces, whole = [rng.randbytes(rng.randrange(30))], []
    for index in range(600):
        each = packet(0x800 | 5 + (index % 9 > 6), index, rng.randbytes(rng.randrange(20, 200, 2)))
        fate = rng.choice(["cut", "head", "noise", "zeros"]) if index % 40 == 20 else None
        if fate == "cut":
            # By an odd number: one that swallowed others exactly would pass for whole.
            each = each[: rng.randrange(7, len(each), 2)]
        elif fate == "head":
            each = b"\xff" + each[1:]
        else:
            whole.append(each)
        pieces.append(b"\xff" * prefix + each)
        pieces.append({"noise": rng.randbytes(300), "zeros": bytes(500)}.get(fate, b""))
    capture = b"".join(pieces)
    (tmp_path / "capture").write_bytes(capture)

    options = ["--input", "packets", "--packet-prefix", prefix, "--packets-out", tmp_path / "out"]
    batch = ["--batch-size", rng.choice([100, 5000, 10**7])]
    report = run_cli("telemetry", tmp_path / "capture", *options, *batch).json
    counts = report["counts"]

    assert (tmp_path / "out").read_bytes() == b"".join(whole)
    kept = counts["packet_bytes"] + prefix * counts["packets"]
    assert kept + counts["skipped_bytes"] + counts["trailing_bytes"] == len(capture)
    assert "damaged" in report["warnings"][0]
