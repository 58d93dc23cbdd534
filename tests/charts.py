"""Finds what a chart has drawn, by the colours of the light theme, to compare it with the data."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from scipy import ndimage

BLUE, ORANGE, GREEN = (0x1C, 0x6F, 0xC9), (0xD9, 0x73, 0x0D), (0x11, 0x92, 0x6B)
LIGHT_BLUE, BROWN, GREY = (0x3B, 0xA3, 0xD0), (0x7A, 0x6A, 0x58), (0x66, 0x6A, 0x73)

Mask = NDArray[np.bool_]


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2


def select(path: Path, *colours: tuple[int, int, int]) -> Mask:
    """The pixels that have one of the colours."""
    pixels = np.asarray(Image.open(path).convert("RGB")).astype(np.int16)
    mask = np.zeros(pixels.shape[:2], bool)
    for colour in colours:
        red, green, blue = (abs(pixels[..., i] - colour[i]) < 16 for i in range(3))
        mask |= red & green & blue
    return mask


def find_boxes(mask: Mask, width: int = 1, height: int = 1) -> list[Box]:
    """The shapes that hold a rectangle of this size, from top to bottom."""
    kept = ndimage.grey_opening(mask, size=(height, width))
    return [
        Box(columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)
        for rows, columns in ndimage.find_objects(ndimage.label(kept)[0])
    ]


def assert_plotted(values: ArrayLike, pixels: ArrayLike, tolerance: float = 2) -> None:
    """Some rising linear scale puts every value at its pixel, and spreads them over the chart."""
    slope, offset = np.polyfit(np.asarray(values, float), np.asarray(pixels, float), 1)
    fitted = slope * np.asarray(values) + offset
    assert slope > 0 and np.ptp(fitted) > 100
    assert np.abs(fitted - pixels).max() <= tolerance
