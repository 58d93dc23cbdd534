"""The filters, against OpenCV's hashes and against NumPy and SciPy."""

import hashlib

import numpy as np
import pytest
from image.pictures import filtered, noise, save
from image.reference import with_numpy
from scipy import ndimage
from support import data_file, reference_cases, run_cli

DEPTHS = [np.uint8, np.uint16, np.float32]


def sha256(samples):
    return hashlib.sha256(samples.tobytes()).hexdigest()


@pytest.mark.parametrize("case", reference_cases("image", "images", "file"))
def test_decodes_like_the_reference(case, tmp_path):
    samples = filtered(data_file("image", case["file"]), tmp_path)
    assert samples.shape == (case["height"], case["width"], case["channels"])
    assert sha256(samples) == case["decoded_sha256"]


@pytest.mark.parametrize("case", reference_cases("image", "images", "file"))
def test_filters_like_the_reference(case, backend, tmp_path):
    """OpenCV lets transparent pixels bleed and NaN spread, so there the reference is NumPy."""
    path = data_file("image", case["file"])
    source = filtered(path, tmp_path)
    is_clear = case["channels"] in (2, 4) and (source[..., -1] == 0).any()
    for key, expected in case["expected"].items():
        op = key.replace("median", "median:")
        samples = filtered(path, tmp_path, op, backend=backend)
        if is_clear or (np.isnan(source).any() and "median" not in op):
            assert np.array_equal(samples, with_numpy(source, op), equal_nan=True), op
        else:
            assert sha256(samples) == expected["sha256"], op


@pytest.mark.parametrize(
    ("name", "channels", "dtype"),
    [("a.png", 4, np.uint8), ("a.png", 1, np.uint16), ("a.tif", 1, np.float32)],
)
def test_a_chain_equals_numpy(name, channels, dtype, backend, tmp_path):
    chain = ["median:3", "sharpen", "median:9", "edge"]
    expected = noise((131, 37, channels), dtype)
    path = save(expected, tmp_path / name)
    for op in chain:
        expected = with_numpy(expected, op)
    assert np.array_equal(filtered(path, tmp_path, *chain, backend=backend), expected)


@pytest.mark.parametrize("dtype", DEPTHS)
@pytest.mark.parametrize("size", [1, 5, 21, 101])
def test_medians_of_any_size_equal_numpy(size, dtype, backend, tmp_path):
    samples = noise((19, 141, 1), dtype)
    if dtype == np.float32:
        samples[:, 20:31] = samples[::3, 100::2] = np.nan
    result = filtered(
        save(samples, tmp_path / "a.tif"), tmp_path, f"median:{size}", backend=backend
    )
    assert np.array_equal(result, with_numpy(samples, f"median:{size}"), equal_nan=True)


@pytest.mark.parametrize("dtype", DEPTHS)
@pytest.mark.parametrize("op", ["gaussian:0.6", "gaussian:3", "gaussian:25", "sobel"])
def test_gaussian_and_sobel_equal_scipy(op, dtype, backend, tmp_path):
    """SciPy in double is met to a millionth of the greatest value, before rounding to the depth."""
    samples = noise((61, 150, 1), dtype) // 5
    plane = samples[..., 0].astype(np.float64)
    if op == "sobel":
        exact = np.hypot(*(ndimage.sobel(plane, axis, mode="nearest") for axis in (0, 1)))
    else:
        exact = ndimage.gaussian_filter(plane, float(op.split(":")[1]), mode="nearest")
    result = filtered(save(samples, tmp_path / "a.tif"), tmp_path, op, backend=backend)[..., 0]
    rounding = 0 if dtype == np.float32 else 0.5
    assert np.abs(result - exact).max() <= rounding + 1e-6 * exact.max()


def test_noise_is_seeded_and_the_psnr_is_right(tmp_path):
    clean = np.add.outer(np.arange(100), np.arange(120)).astype(np.uint8)[..., None] + 9
    path = save(clean, tmp_path / "a.png")

    def run(*options):
        report = run_cli("filter", path, "--noise", 20, *options, "-o", tmp_path / "b.raw").json
        return report, np.fromfile(tmp_path / "b.raw", np.uint8).reshape(clean.shape)

    def psnr(samples):
        return 10 * np.log10(255**2 / np.mean((samples - clean.astype(float)) ** 2))

    (_, noisy), (report, cleaned) = run(), run("--op", "median:3")
    assert set(noisy[noisy != clean]) == {0, 255}
    assert np.mean(noisy != clean) == pytest.approx(0.2, abs=0.015)
    assert not np.array_equal(run("--seed", 2)[1], noisy)
    assert np.array_equal(cleaned, with_numpy(noisy, "median:3"))
    assert report["psnr_before"] == pytest.approx(psnr(noisy))
    assert report["psnr_after"] == pytest.approx(psnr(cleaned))


@pytest.mark.parametrize(
    ("op", "cause"),
    [
        ("median:4", "even window"),
        ("median:103", "from 1 to 101"),
        ("median", "odd window"),
        ("gaussian:0", "needs a sigma"),
        ("sobel:3", "no size"),
        ("blur", "no filter"),
    ],
)
def test_a_wrong_filter_is_bad_usage_before_any_file_is_read(op, cause):
    assert cause in run_cli("filter", "missing.png", "--op", op, status=2).stderr
