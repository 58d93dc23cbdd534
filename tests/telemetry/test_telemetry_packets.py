"""Packets that must not be decoded as they stand: segments, telecommands and corrupt ones."""

import binascii
import struct
import zlib

import pytest
from support import run_cli
from telemetry.downlink import (
    FIRST,
    HOUSEKEEPING,
    LAST,
    MIDDLE,
    SECONDARY_HEADER,
    TELECOMMAND,
    Link,
    checked_packet,
    housekeeping,
    integer,
    packet,
    xtce,
)

PACKETS = housekeeping(40)
BODIES = [each[6:] for each in PACKETS]


def in_segments(make=packet, apid=100, header=b""):
    """Each body in three segments, whose counts wrap."""
    pieces = []
    for body in BODIES:
        for grouping, part in (
            (FIRST, body[:5]),
            (MIDDLE, header + body[5:9]),
            (LAST, header + body[9:]),
        ):
            pieces.append(make(apid, 16370 + len(pieces), part, grouping))
    return pieces


@pytest.mark.parametrize("wrap", [list, Link(length=80).units], ids=["packets", "frames"])
def test_segments_are_joined_and_still_exported_as_they_came(wrap, backend, decode_capture):
    found = decode_capture(wrap(in_segments()), "--backend", backend)

    assert (found.statistics("VOLTS"), found.statistics("COPY")) == ((40, 28, 28), (40, 0, 39))
    assert (found.packets, found.counts["whole_groups"]) == (b"".join(in_segments()), 40)
    assert (found.kinds, found.report["warnings"]) == ([], [])


def test_a_group_that_lacks_a_segment_gives_no_values(decode_capture):
    lost = {0, 10, 23, 119}
    found = decode_capture(each for n, each in enumerate(in_segments()) if n not in lost)

    assert (found.counts["whole_groups"], found.counts["incomplete_groups"]) == (36, 4)
    assert found.statistics("VOLTS") == (36, 28, 28)


def test_the_crcs_of_segments_are_not_part_of_their_group(decode_capture):
    assert decode_capture(in_segments(checked_packet)).statistics("COPY") == (40, 0, 39)


def test_flags_that_never_change_mean_nothing(decode_capture):
    found = decode_capture(packet(100, n, body, MIDDLE) for n, body in enumerate(BODIES))

    assert (found.statistics("VOLTS"), found.kinds) == ((40, 28, 28), [])


def test_segments_with_secondary_headers_are_asked_about(decode_capture):
    pieces = in_segments(apid=SECONDARY_HEADER | 100, header=b"TIME")
    question = decode_capture(pieces, status=1)
    assert "--segment-header" in question
    assert "--segments apart" in question

    assert decode_capture(pieces, "--segment-header=4").statistics("COPY") == (40, 0, 39)
    assert decode_capture(pieces, "--segments=apart").statistics("SECONDS")[0] == 120


def test_one_packet_with_damaged_flags_is_not_asked_about(decode_capture):
    pieces = housekeeping(40, SECONDARY_HEADER | 100)
    pieces[9] = packet(SECONDARY_HEADER | 100, 9, BODIES[9], LAST)

    assert decode_capture(pieces).statistics("VOLTS") == (39, 28, 28)


@pytest.mark.parametrize("size", [20, 100])
@pytest.mark.parametrize("fill", [b"\0", b"\x55"])
def test_fill_may_follow_the_last_packet_of_a_frame(size, fill, decode_capture):
    link, units = Link(length=80), []
    pieces = [packet(100, n, body.ljust(size - 6, b"\1")) for n, body in enumerate(BODIES)]
    for each in pieces:
        for start in range(0, size, link.zone):
            zone = each[start:][: link.zone].ljust(link.zone, fill)
            units.append(link.frame(1, len(units), 0x7FF if start else 0, zone))
    found = decode_capture(units)

    assert (found.packets, found.kinds) == (b"".join(pieces), [])


def test_a_dictionary_that_tells_segments_apart_gets_them_apart(decode_capture):
    place = (
        '<LocationInContainerInBits referenceLocation="containerStart">'
        "<FixedValue>{}</FixedValue></LocationInContainerInBits>"
    ).format
    entries = (
        f'<ParameterRefEntry parameterRef="FLAGS">{place(16)}</ParameterRefEntry>'
        f'<ParameterRefEntry parameterRef="V">{place(48)}<IncludeCondition>'
        '<Comparison parameterRef="FLAGS" value="2"/></IncludeCondition></ParameterRefEntry>'
    )
    dictionary = xtce({"FLAGS": integer("FLAGS", 2), "V": integer("V", 8)}, [entries])
    pieces = [packet(7, n, bytes([n]), (FIRST, LAST)[n % 2]) for n in range(10)]

    assert decode_capture(pieces, dictionary=dictionary).statistics("V") == (5, 1, 9)


def test_telecommands_are_kept_apart(decode_capture, tmp_path):
    commands = [packet(TELECOMMAND | apid, 0, b"\xcc" * 14) for apid in (100, 5)]
    found = decode_capture([*PACKETS[:9], *commands, *PACKETS[9:]], "--split-out", tmp_path)

    assert (found.packets, found.statistics("VOLTS")) == (b"".join(PACKETS), (40, 28, 28))
    assert (found.counts["telecommand_packets"], found.kinds) == (2, [])
    assert (tmp_path / "telecommands.pkts").read_bytes() == b"".join(commands)


def test_an_apid_that_only_has_the_type_bit_set_is_still_decoded(decode_capture):
    found = decode_capture(housekeeping(40, TELECOMMAND | 100))

    assert found.statistics("VOLTS") == (40, 28, 28)
    assert "telecommands" in found.report["notes"][0]


def corrupted(pieces, index):
    spoilt = bytearray(pieces[index])
    spoilt[10] ^= 0x80
    return [*pieces[:index], bytes(spoilt), *pieces[index + 1 :]]


@pytest.mark.parametrize("index", [0, 13])
def test_a_packet_that_fails_a_crc_which_the_others_prove_gives_no_values(index, decode_capture):
    pieces = corrupted([checked_packet(100, n, body) for n, body in enumerate(BODIES)], index)
    found = decode_capture(pieces)

    assert (found.statistics("VOLTS"), found.counts["crc_failed_packets"]) == ((39, 28, 28), 1)
    assert [(e["kind"], e["packet_index"]) for e in found.report["events"]] == [
        ("packet_crc_failed", index)
    ]
    assert decode_capture(pieces, "--packet-crc=off").statistics("VOLTS") == (40, 28, 32796)


def test_a_kind_of_packet_without_a_crc_is_not_rejected(decode_capture):
    pieces = [(checked_packet if n % 5 else packet)(100, n, body) for n, body in enumerate(BODIES)]

    assert decode_capture(pieces).statistics("VOLTS") == (40, 28, 28)
    assert decode_capture(pieces, "--packet-crc=on").counts["crc_failed_packets"] == 8


CRC_32 = """<CRC width="32" reflectData="true" reflectRemainder="true"><Polynomial>04C11DB7
    </Polynomial><InitRemainder>FFFFFFFF</InitRemainder><FinalXOR>FFFFFFFF</FinalXOR></CRC>"""
TERMS = "".join(f'<Term coefficient="1" exponent="{n}"/>' for n in (16, 12, 5, 0))


@pytest.mark.parametrize("where", ["type", "container"])
@pytest.mark.parametrize(
    ("declaration", "size", "function"),
    [
        (CRC_32, 4, zlib.crc32),
        (f"<CRC><Polynomial>{TERMS}</Polynomial></CRC>", 2, lambda b: binascii.crc_hqx(b, 0xFFFF)),
    ],
    ids=["32", "16"],
)
def test_a_crc_that_the_dictionary_declares_is_checked(
    declaration, size, function, where, decode_capture
):
    check = f"<ErrorDetectCorrect>{declaration}</ErrorDetectCorrect>"
    types = {"V": integer("V", 64), "C": integer("C", 8 * size, inside=check * (where == "type"))}
    dictionary = xtce(types)
    if where == "container":
        dictionary = dictionary.replace(
            '"Body">', f'"Body"><BinaryEncoding>{check}</BinaryEncoding>'
        )
    starts = (packet(7, n, struct.pack(">Q", 28) + bytes(size))[:-size] for n in range(2))
    pieces = corrupted([each + function(each).to_bytes(size) for each in starts], 1)
    found = decode_capture(pieces, dictionary=dictionary)

    assert (found.statistics("V"), found.counts["crc_failed_packets"]) == ((1, 28, 28), 1)


def test_a_csv_dictionary_without_an_apid_goes_by_the_length_or_asks(decode_capture):
    others = [packet(5, n, b"\xcc" * 30) for n in range(9)]
    found = decode_capture(PACKETS + others, dictionary=HOUSEKEEPING)
    assert (found.statistics("VOLTS"), found.report["warnings"]) == ((40, 28, 28), [])

    pieces = PACKETS + others + housekeeping(9, 101)
    question = decode_capture(pieces, dictionary=HOUSEKEEPING, status=1)
    assert all(answer in question for answer in ("--apid 100", "--apid 101", "--every-apid"))
    assert "--apid 5" not in question
    found = decode_capture(pieces, "--every-apid", dictionary=HOUSEKEEPING)
    assert {each["apid"] for each in found.report["parameters"]} == {5, 100, 101}


def test_files_of_an_earlier_run_go_and_the_users_own_stay(tmp_path):
    (tmp_path / "hk.csv").write_text(HOUSEKEEPING)
    folder = tmp_path / "folder"
    for pieces in (PACKETS + housekeeping(9, 101), PACKETS):
        (tmp_path / "a").write_bytes(b"".join(pieces))
        options = ["--every-apid", "--values-out", folder, "--split-out", folder]
        run_cli("telemetry", tmp_path / "a", tmp_path / "hk.csv", *options)
        (folder / "apid5.csv").write_text(HOUSEKEEPING)

    assert {each.name for each in folder.iterdir()} == {"apid100.csv", "apid100.pkts", "apid5.csv"}
