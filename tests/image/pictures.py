"""Making pictures, and getting them back from the filter command."""

import numpy as np
from PIL import Image
from support import run_cli

DTYPES = {"u8": np.uint8, "u16": np.uint16, "f32": np.float32}


def filtered(path, tmp_path, *ops, backend="openmp"):
    out = tmp_path / "out.raw"
    options = [f"--op={op}" for op in ops]
    report = run_cli("filter", path, *options, "--backend", backend, "-o", out).json
    shape = (report["height"], report["width"], report["channels"])
    return np.fromfile(out, DTYPES[report["sample"]]).reshape(shape)


def noise(shape, dtype=np.uint8):
    top = 256 if dtype == np.uint8 else 65536
    return np.random.default_rng(1).integers(0, top, shape).astype(dtype)


def save(samples, path, **options):
    Image.fromarray(samples[..., 0] if samples.shape[2] == 1 else samples).save(path, **options)
    return path
