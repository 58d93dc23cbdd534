"""Telemetry beside ccsdspy, libfec and a byte table, one thread each."""

import ctypes
import ctypes.util
import importlib
import io
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from race import ONE_THREAD, Race, median_ms, quadrant

WIDTHS = (1, 8, 12, 1, 7, 16, 3, 1, 10, 5, 12, 2, 1, 8, 4, 16, 7, 1, 10, 6)
N_FIELDS = 467
PACKET_BYTES = 390
INTERLEAVE = 4


def race_parameters(folder: Path) -> Race:
    """Quadrant also reads the file and works out the statistics; ccsdspy only extracts."""
    ccsdspy = importlib.import_module("ccsdspy")
    logging.getLogger("ccsdspy").setLevel(logging.ERROR)
    count = 100_000
    widths = [WIDTHS[i % len(WIDTHS)] for i in range(N_FIELDS)]
    widths[-1] += 8 * (PACKET_BYTES - 6) - sum(widths)
    rows = (f"F{i},{'int' if i % 9 == 4 else 'uint'},{bits}\n" for i, bits in enumerate(widths))
    (folder / "fields.csv").write_text("name,data_type,bit_length\n" + "".join(rows))

    packets = np.random.default_rng(0).integers(0, 256, (count, PACKET_BYTES), np.uint8)
    headers = packets[:, :6].view(">u2")
    headers[:] = 100, 0xC000, PACKET_BYTES - 7
    headers[:, 1] |= (np.arange(count) % 16384).astype(np.uint16)
    data = packets.tobytes()
    (folder / "packets").write_bytes(data)

    definition = ccsdspy.FixedLength.from_file(str(folder / "fields.csv"))
    files = folder / "packets", folder / "fields.csv"
    ours = quadrant("telemetry", *files, "--apid", 100, *ONE_THREAD, "--repeat", 5)
    peer_ms = median_ms(lambda: definition.load(io.BytesIO(data)), runs=3)
    expected = {
        name: [int(values.min()), int(values.max()), int(values.sum(dtype=np.int64))]
        for name, values in definition.load(io.BytesIO(data)).items()
    }
    found = {each["name"]: [each["min"], each["max"], each["sum"]] for each in ours["parameters"]}
    case = "467 parameters, 39 MB, file to statistics"
    return Race(case, "ccsdspy", ours["timing"]["total_ms"], peer_ms, 3, found == expected)


def bench(case: str) -> dict[str, Any]:
    """The rows of one case on 16 MB: the scalar reference, and the tuned code on one thread."""
    rows = quadrant("bench", "telemetry", "--quick", "--case", case, "--threads", 1)["results"]
    return {row["backend"]: row for row in rows}


def race_reed_solomon(folder: Path) -> Race:
    """Both are timed on clean codewords, and must then correct the same errors."""
    fec = ctypes.CDLL(ctypes.util.find_library("fec"))
    count = 15625
    words = np.random.default_rng(0).integers(0, 256, (count * INTERLEAVE, 255), np.uint8)
    pointers = [ctypes.c_void_p(word.ctypes.data) for word in words]
    for word, pointer in zip(words, pointers, strict=True):
        fec.encode_rs_ccsds(pointer, ctypes.c_void_p(word[223:].ctypes.data), 0)

    def decode() -> int:
        return sum(fec.decode_rs_ccsds(pointer, None, 0, 0) for pointer in pointers)

    ours = bench("reed-solomon")["openmp"]
    peer_ms = median_ms(decode, runs=3)

    words[::97, 5] ^= 0x21
    frames = words.reshape(count, INTERLEAVE, 255).transpose(0, 2, 1)
    marker = bytes.fromhex("1ACFFC1D")
    (folder / "coded").write_bytes(b"".join(marker + frame.tobytes() for frame in frames))
    options = "--frame-length", 892, "--rs-interleave", INTERLEAVE
    corrected = quadrant("telemetry", folder / "coded", *options)["counts"]["rs_corrected_symbols"]
    agrees = ours["agrees"] and corrected == decode()
    case = "Reed-Solomon, 16 MB of clean frames"
    return Race(case, "libfec", ours["timing"]["total_ms"], peer_ms, 40, agrees)


def race_frame_check() -> Race:
    rows = bench("frame-check")
    ours_ms, table_ms = (rows[backend]["timing"]["total_ms"] for backend in ("openmp", "scalar"))
    agrees = rows["openmp"]["agrees"] and rows["scalar"]["agrees"]
    return Race("CRC and header, 16 MB of frames", "byte table", ours_ms, table_ms, 20, agrees)


def races(folder: Path) -> Iterator[Race]:
    yield race_parameters(folder)
    yield race_reed_solomon(folder)
    yield race_frame_check()
