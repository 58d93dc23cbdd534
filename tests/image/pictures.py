"""Making pictures, and getting them back from the filter command."""

import json
import struct
import subprocess

import numpy as np
from PIL import Image
from support import run_cli

DTYPES = {f"{kind}{8 * size}": np.dtype(f"{kind}{size}") for kind in "ui" for size in (1, 2, 4, 8)}
DTYPES |= {"f32": np.dtype("f4"), "f64": np.dtype("f8")}
DESCRIPTION, COLOR_MAP, EXTRA_SAMPLES, NO_DATA = 270, 320, 338, 42113


def filtered(path, tmp_path, *ops, backend="openmp", options=()):
    """Rows, columns and channels; for a stack, its own axes come first."""
    out = tmp_path / "out.raw"
    options = [*options, *(f"--op={op}" for op in ops)]
    report = run_cli("filter", path, *options, "--backend", backend, "-o", out).json
    shape = report["shape"] + [1] * (report["channels"] == 1)
    return np.fromfile(out, DTYPES[report["sample"]]).reshape(shape)


def noise(shape, dtype=np.uint8):
    top = 256 if dtype == np.uint8 else 65536
    return np.random.default_rng(1).integers(0, top, shape).astype(dtype)


def save(samples, path, **options):
    Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples).save(path, **options)
    return path


def save_tiff(path, *pages, order="<"):
    """Each page is (samples, tags), uncompressed. A tag is text, bytes, or a list of shorts or of
    floats; None leaves out a usual one. Of four dimensions, the first is planes that share one
    directory."""
    data = bytearray(b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 0)
    link = 4
    for samples, tags in pages:
        height, width, channels = samples.shape[-3:]
        size = samples.dtype.itemsize
        fields = {
            256: [width],
            257: [height],
            258: [8 * size] * channels,
            262: [1],
            273: np.uint32([len(data)]),
            277: [channels],
            279: np.uint32([height * width * channels * size]),
            339: [" uif".index(samples.dtype.kind)] * channels,
        } | tags
        data += samples.astype(samples.dtype.newbyteorder(order)).tobytes()
        entries = []
        for tag, value in sorted(
            (tag, value) for tag, value in fields.items() if value is not None
        ):
            if isinstance(value, str):
                kind, array = 2, np.frombuffer(value.encode() + b"\0", "u1")
            elif isinstance(value, bytes):
                kind, array = 1, np.frombuffer(value, "u1")
            else:
                kind, code = {"uint32": (4, "u4"), "float64": (12, "f8")}.get(
                    np.asarray(value).dtype.name, (3, "u2")
                )
                array = np.asarray(value).astype(order + code)
            stored = array.tobytes().ljust(4, b"\0")
            if len(stored) > 4:
                data += bytes(len(data) % 2) + stored
                stored = struct.pack(order + "I", len(data) - len(stored))
            entries.append(struct.pack(order + "HHI", tag, kind, array.size) + stored)
        data += bytes(len(data) % 2)
        data[link : link + 4] = struct.pack(order + "I", len(data))
        data += struct.pack(order + "H", len(entries)) + b"".join(entries) + bytes(4)
        link = len(data) - 4
    path.write_bytes(data)
    return path


def read_pages(path):
    with Image.open(path) as image:
        return np.stack(
            [image.seek(i) or np.atleast_3d(np.asarray(image)) for i in range(image.n_frames)]
        )


def gdal_info(path, *options):
    done = subprocess.run(["gdalinfo", "-json", *options, path], capture_output=True, check=True)
    return json.loads(done.stdout)


def gdal_read(path, dtype, *options):
    """Rows, columns and bands, as GDAL reads them."""
    plain = path.with_name("by-gdal.tif")
    # A mask inside the file would follow the samples.
    layout = ["-co", "PROFILE=BASELINE", "--config", "GDAL_TIFF_INTERNAL_MASK", "NO"]
    subprocess.run(["gdal_translate", "-q", *layout, *options, path, plain], check=True)
    width, height = (info := gdal_info(plain))["size"]
    size = width * height * len(info["bands"]) * np.dtype(dtype).itemsize
    return np.frombuffer(plain.read_bytes()[-size:], dtype).reshape(height, width, -1)
