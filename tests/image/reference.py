"""The filters in NumPy and SciPy, with the rule for missing pixels."""

import numpy as np
from scipy import ndimage

SOBEL = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])


def windows_of(samples, size):
    padded = np.pad(samples, [(size // 2,) * 2] * 2 + [(0, 0)], mode="edge")
    return np.lib.stride_tricks.sliding_window_view(padded, (size, size), axis=(0, 1))


def lower_median(samples, valid, size):
    """In the samples' own type, so that no digit is lost."""
    windows = windows_of(samples, size).reshape(*samples.shape, -1)
    counted = windows_of(valid, size).reshape(windows.shape)
    top = np.inf if samples.dtype.kind == "f" else np.iinfo(samples.dtype).max
    middle = np.maximum(counted.sum(axis=-1, keepdims=True) - 1, 0) // 2
    return np.take_along_axis(np.sort(np.where(counted, windows, top)), middle, -1)[..., 0]


def unrounded(samples, op, weights):
    """A sum, in Python's own integers for 64-bit ones and otherwise in doubles."""
    name, _, size = op.partition(":")
    if name == "gaussian":
        sigma = (float(size), float(size), 0)
        total = ndimage.gaussian_filter(weights, sigma, mode="nearest")
        weighted = np.where(weights > 0, samples, 0) * weights
        return ndimage.gaussian_filter(weighted, sigma, mode="nearest") / np.maximum(total, 1e-300)

    values = samples.astype(object if samples.dtype in (np.int64, np.uint64) else float)
    windows = np.where(windows_of(weights > 0, 3), windows_of(values, 3), values[..., None, None])
    if name == "sobel":
        return np.hypot(*((windows * k).sum(axis=(3, 4)).astype(float) for k in (SOBEL, SOBEL.T)))
    return {"edge": 9, "sharpen": 10}[name] * values - windows.sum(axis=(3, 4))


def with_numpy(samples, op, weights=1.0, has_alpha=None):
    """`weights` is 0 for missing pixels. NaN and alpha are found in the samples."""
    weights = weights * (samples == samples).astype(float)
    if has_alpha is None:
        has_alpha = samples.shape[2] in (2, 4)
    if has_alpha:
        weights = weights * samples[..., -1:]

    if op.startswith("median"):
        result = lower_median(samples, weights > 0, int(op.partition(":")[2]))
    else:
        result = unrounded(samples, op, weights)
        if samples.dtype.kind != "f":
            limits = np.iinfo(samples.dtype)
            result = result if result.dtype == object else np.floor(result + 0.5)
            result = result.clip(limits.min, limits.max)
    result = np.where(weights > 0, result, samples).astype(samples.dtype)
    if has_alpha:
        result[..., -1] = samples[..., -1]
    return result
