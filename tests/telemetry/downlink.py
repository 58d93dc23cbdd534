"""A transmitter for the tests, written from the standards and sharing nothing with the decoder."""

import binascii
import struct
from dataclasses import dataclass
from functools import cache, reduce
from itertools import accumulate
from operator import xor

import numpy as np

MARKER = bytes.fromhex("1ACFFC1D")
NOISE = {255: ("11111111", (0, 3, 5, 7)), 131071: ("00011100011100011", (0, 14))}
MIDDLE, FIRST, LAST, WHOLE = range(4)
SECONDARY_HEADER, TELECOMMAND = 0x800, 0x1000


def packet(apid, count, body, grouping=WHOLE):
    return struct.pack(">HHH", apid, grouping << 14 | count % 16384, len(body) - 1) + body


def with_crc(data):
    return data + struct.pack(">H", binascii.crc_hqx(data, 0xFFFF))


def checked_packet(apid, count, body, grouping=WHOLE):
    return with_crc(packet(apid, count, body + bytes(2), grouping)[:-2])


HOUSEKEEPING = """name,data_type,bit_length,critical_high
SECONDS,uint,32,
VOLTS,uint,16,32
SPARE,fill,32,
COPY,uint,32,
"""


def housekeeping(count, apid=100):
    """Packets of 20 bytes and 28 V, each with its number at both ends."""
    return [packet(apid, n, struct.pack(">IHII", n, 28, 2**31, n)) for n in range(count)]


def noise(period, size):
    seed, taps = NOISE[period]
    bits = [int(bit) for bit in seed]
    while len(bits) < 8 * size:
        bits.append(sum(bits[tap - len(seed)] for tap in taps) % 2)
    return np.packbits(bits)


def multiply(a, b):
    """In GF(256) with the polynomial 0x187."""
    product = 0
    while b:
        product ^= a * (b & 1)
        a = a << 1 ^ 0x187 * (a >> 7)
        b >>= 1
    return product


def change_basis(columns):
    return np.array(
        [reduce(xor, (c for bit, c in enumerate(columns) if x >> bit & 1), 0) for x in range(256)],
        np.uint8,
    )


FROM_WIRE = change_basis(bytes.fromhex("CC AC 79 F0 FD 2E 42 C5"))
TO_WIRE = change_basis(bytes.fromhex("7B AF 99 FA 86 EC EF 8D"))


@cache
def generator_multiples():
    powers = list(accumulate([2] * 254, multiply, initial=1))
    generator = [1]
    for j in range(112, 144):
        scaled = (multiply(each, powers[11 * j % 255]) for each in generator)
        generator = [a ^ b for a, b in zip([*generator, 0], [0, *scaled], strict=True)]
    return np.array([[multiply(x, each) for each in generator[1:]] for x in range(256)], np.uint8)


def parity(frame, interleave, is_dual):
    """Reed-Solomon (255,223) by long division, all codewords of a frame at once."""
    symbols = np.frombuffer(frame, np.uint8).reshape(-1, interleave)
    work = np.vstack([FROM_WIRE[symbols] if is_dual else symbols, np.zeros((32, interleave), "u1")])
    for i in range(len(symbols)):
        work[i + 1 : i + 33] ^= generator_multiples()[work[i]].T
    return (TO_WIRE[work[-32:]] if is_dual else work[-32:]).tobytes()


@dataclass
class Link:
    kind: str = "aos"
    length: int = 256
    scid: int = 42
    marker: bool = True
    randomizer: int | None = None
    insert_zone: int = 0
    ocf: bool = False
    fecf: bool = True
    interleave: int = 0
    is_dual: bool = True
    stamp: object = None  # makes the insert zone from a frame's count

    @property
    def zone(self):
        header = 8 + self.insert_zone if self.kind == "aos" else 6
        return self.length - header - 4 * self.ocf - 2 * self.fecf

    def frame(self, channel, count, pointer, zone):
        if self.kind == "aos":
            identifier = 1 << 14 | self.scid % 256 << 6 | channel
            header = struct.pack(">HI", identifier, count % 2**24 << 8 | self.scid >> 8 << 4)
            header += self.stamp(count) if self.stamp else b"\xee" * self.insert_zone
            header += struct.pack(">H", pointer)
        else:
            identifier = self.scid << 4 | channel << 1 | self.ocf
            header = struct.pack(">HBBH", identifier, 0, count % 256, 0x1800 | pointer)
        frame = header + zone + b"\x01\x04\x00\x07" * self.ocf
        frame += struct.pack(">H", binascii.crc_hqx(frame, 0xFFFF)) * self.fecf
        return frame + parity(frame, self.interleave, self.is_dual) if self.interleave else frame

    def units(self, packets, channel=1, first_count=0):
        """The packets and an idle one, cut into frames and coded."""
        spare = -(sum(map(len, packets)) + 7) % self.zone
        packets = [*packets, packet(2047, 0, bytes(1 + spare))]
        starts = np.cumsum([0, *map(len, packets)])
        stream = b"".join(packets)
        mask = noise(self.randomizer, self.length + 32 * self.interleave) if self.randomizer else 0
        units = []
        for index, offset in enumerate(range(0, len(stream), self.zone)):
            first = int(starts[np.searchsorted(starts, offset)]) - offset
            pointer = first if first < self.zone else 0x7FF
            zone = stream[offset : offset + self.zone]
            frame = self.frame(channel, first_count + index, pointer, zone)
            units.append(MARKER * self.marker + (np.frombuffer(frame, np.uint8) ^ mask).tobytes())
        return units


def xtce(types, entries=None):
    """A dictionary for APID 7, with a parameter for each type: `types` maps names to elements."""
    header = {"HEAD": 5, "APID": 11, "REST": 32}
    every = {name: integer(name, bits) for name, bits in header.items()} | types
    parameters = (f'<Parameter name="{name}" parameterTypeRef="{name}"/>' for name in every)
    return "\n".join(
        [
            '<SpaceSystem xmlns="http://www.omg.org/spec/XTCE/20180204" name="Test">',
            "<TelemetryMetaData><ParameterTypeSet>",
            *every.values(),
            "</ParameterTypeSet><ParameterSet>",
            *parameters,
            "</ParameterSet><ContainerSet>",
            '<SequenceContainer name="Root" abstract="true"><EntryList>',
            *map(entry, header),
            '</EntryList></SequenceContainer><SequenceContainer name="Body"><EntryList>',
            *(entries or map(entry, types)),
            '</EntryList><BaseContainer containerRef="Root"><RestrictionCriteria>',
            '<Comparison parameterRef="APID" value="7"/>',
            "</RestrictionCriteria></BaseContainer></SequenceContainer>",
            "</ContainerSet></TelemetryMetaData></SpaceSystem>",
        ]
    )


def entry(name):
    return f'<ParameterRefEntry parameterRef="{name}"/>'


def integer(name, bits, encoding="unsigned", inside="", after=""):
    return (
        f'<IntegerParameterType name="{name}">'
        f'<IntegerDataEncoding sizeInBits="{bits}" encoding="{encoding}">{inside}'
        f"</IntegerDataEncoding>{after}</IntegerParameterType>"
    )


def encapsulated(body, protocol=7):
    """An encapsulation packet: with the longest header for an odd body, else with the shortest."""
    if len(body) % 2:
        return bytes([0xE3 | protocol << 2, 0, 0, 0]) + struct.pack(">I", len(body) + 8) + body
    if len(body) < 254:
        return bytes([0xE1 | protocol << 2, len(body) + 2]) + body
    return bytes([0xE2 | protocol << 2, 0]) + struct.pack(">H", len(body) + 4) + body
