"""Prints the path of a benchmark's input: wait_inputs.py FOLDER NAME

Large inputs are made in FOLDER on first use, from a fixed seed. Real files come from the test data,
and nothing is printed for one that this machine lacks.
"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from race import ROOT

DATA = Path(os.environ.get("QUADRANT_TEST_DATA", ROOT.parent / "shared" / "data"))
REAL_FILES = {
    "bench_5000.csv": "kriging",
    "us_precip.csv": "kriging",
    "shape390.csv": "telemetry/packets",
    "shape390.pkts": "telemetry/packets",
    "duacs_global_20190223.nc": "flow",
}
WIDTH, HEIGHT = 6000, 4000
PACKET_BYTES = 390
TIFF_DEFLATE = 8


def write_samples(path: Path) -> None:
    """A million, of which seven in ten lie in clusters."""
    random = np.random.default_rng(2015)
    count, clustered = 1_000_000, 700_000
    unit = random.random((count, 2))
    centres = random.uniform(0.2, 0.8, (12, 2))
    unit[:clustered] = random.choice(centres, clustered) + random.normal(0, 0.04, (clustered, 2))
    random.shuffle(unit)
    values = 800 + 250 * np.sin(14 * unit[:, 0]) * np.cos(9 * unit[:, 1])
    table = np.column_stack([unit * 1e5 + (5e5, 5e6), values + random.normal(0, 30, count)])
    np.savetxt(path, table, "%.3f", ",", header="x,y,value", comments="")


def make_scene(channels: int) -> Any:
    """From 0 to 1, with detail at every scale as a photograph has, and a sensor's noise."""
    random = np.random.default_rng(24)
    scene = np.zeros((2, 3, channels), np.float32)
    for shrink in (1000, 250, 50, 10, 4):
        size = (WIDTH // shrink, HEIGHT // shrink)
        scene = cv2.resize(scene, size, interpolation=cv2.INTER_CUBIC).reshape(*size[::-1], -1)
        scene += 0.008 * shrink**0.4 * random.standard_normal(scene.shape, np.float32)
    scene = cv2.resize(scene, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
    return np.clip(0.5 + scene + 0.01 * random.standard_normal(scene.shape, np.float32), 0, 1)


def write_photo(path: Path) -> None:
    cv2.imwrite(str(path), (255 * make_scene(3)).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 92])


def write_micrograph(path: Path) -> None:
    """Twelve bits in sixteen, as scientific cameras give."""
    options = [cv2.IMWRITE_TIFF_COMPRESSION, TIFF_DEFLATE] if path.suffix == ".tif" else []
    cv2.imwrite(str(path), (4095 * make_scene(1)).astype(np.uint16), options)


def write_packets(count: int, path: Path) -> None:
    """Repeats the packets of shape390, and counts on so that none is a duplicate."""
    packets = np.fromfile(find("shape390.pkts", path.parent), np.uint8).reshape(-1, PACKET_BYTES)
    packets = np.resize(packets, (count, PACKET_BYTES))
    unsegmented = 0xC000
    counts = (unsegmented | np.arange(count) % 0x4000).astype(">u2")
    packets[:, 2:4] = counts.view(np.uint8).reshape(-1, 2)
    packets[:, 6:10] = np.arange(count, dtype=">u4").view(np.uint8).reshape(-1, 4)
    packets.tofile(path)


MADE_FILES: dict[str, Callable[[Path], None]] = {
    "million.csv": write_samples,
    "photo.jpg": write_photo,
    "micrograph.png": write_micrograph,
    "micrograph.tif": write_micrograph,
    "102MB.pkts": partial(write_packets, 262_144),
    "1GB.pkts": partial(write_packets, 2_621_440),
}


def find(name: str, folder: Path) -> Path:
    """Raises FileNotFoundError for a real file that this machine lacks."""
    if name in REAL_FILES:
        return (DATA / REAL_FILES[name] / name).resolve(strict=True)
    if not (folder / name).exists():
        MADE_FILES[name](folder / name)
    return folder / name


if __name__ == "__main__":
    with suppress(FileNotFoundError):
        print(find(sys.argv[2], Path(sys.argv[1]).resolve()))
