"""Line integral convolution beside rLIC, and beside a plain CUDA kernel where CuPy is installed.

The programs have different noise, so they agree if their streaks lie the same way.
Drift runs beside Parcels, and agrees if nine particles in ten end within 200 m.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from race import ONE_THREAD, Race, has_cuda_and, median_ms, quadrant
from scipy.io import netcdf_file
from wait_inputs import DATA

STEPS = 30
COLUMNS, ROWS = 240, 135
CELL_DEGREES = 0.01  # so near the equator, cos(latitude) leaves the directions alone
MAX_MISFIT_DEGREES = 3

PLAIN_KERNEL = """
__device__ float2 direction (const float2 *field, int width, int height, float x, float y)
{
  int i = min (max ((int) x, 0), width - 2), j = min (max ((int) y, 0), height - 2);
  float s = x - i, t = y - j;
  const float2 *p = field + j * width + i;
  float2 a = p[0], b = p[1], c = p[width], d = p[width + 1];
  float u = (1 - t) * (a.x + s * (b.x - a.x)) + t * (c.x + s * (d.x - c.x));
  float v = (1 - t) * (a.y + s * (b.y - a.y)) + t * (c.y + s * (d.y - c.y));
  float scale = rsqrtf (u * u + v * v + 1e-20f);
  return make_float2 (u * scale, v * scale);
}

extern "C" __global__ void
convolve (const float2 *field, const float *noise, float *out, int width, int height, int steps)
{
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i >= width || j >= height)
    return;
  float total = steps + 1, sum = total * noise[j * width + i];
  for (float sense = -1; sense < 2; sense += 2)
    {
      float x = i, y = j;
      for (int weight = steps; weight > 0; weight--)
        {
          float2 d = direction (field, width, height, x, y);
          d = direction (field, width, height, x + sense * d.x / 2, y + sense * d.y / 2);
          x += sense * d.x;
          y += sense * d.y;
          if (x < 0 || y < 0 || x > width - 1 || y > height - 1)
            break;
          sum += weight * noise[(int) (y + 0.5f) * width + (int) (x + 0.5f)];
          total += weight;
        }
    }
  out[j * width + i] = sum / total;
}
"""


def eddies(width: int, height: int) -> tuple[Any, Any]:
    """East and north at the centres of so many cells, rows from the south."""
    i, j = np.meshgrid(
        (np.arange(width) + 0.5) * COLUMNS / width, (np.arange(height) + 0.5) * ROWS / height
    )
    x, y = i / 9 + 0.7 * np.sin(j / 23), j / 8 + 0.7 * np.sin(i / 31)
    return np.float32(np.sin(x) * np.cos(y) + 0.2), np.float32(-np.cos(x) * np.sin(y))


def write_currents(path: Path) -> None:
    with netcdf_file(path, "w") as file:
        for name, count in (("lat", ROWS), ("lon", COLUMNS)):
            file.createDimension(name, count)
            file.createVariable(name, "d", (name,))[:] = CELL_DEGREES * np.arange(count)
        for name, values in zip("uv", eddies(COLUMNS, ROWS), strict=True):
            variable = file.createVariable(name, "f", ("lat", "lon"))
            variable[:], variable.units = values, "m/s"


def lie_alike(one: Any, other: Any) -> bool:
    """Compares the directions of the two structure tensors."""

    def tensor(grey: Any) -> Any:
        down, right = np.gradient(cv2.GaussianBlur(np.float32(grey), (0, 0), 1))
        square = (right + 1j * down) ** 2
        real, imaginary = (cv2.blur(np.float32(x), (15, 15)) for x in (square.real, square.imag))
        return real + 1j * imaginary

    misfit = np.degrees(np.abs(np.angle(tensor(one) * np.conj(tensor(other))))) / 2
    return bool(np.median(misfit) < MAX_MISFIT_DEGREES)


def ours(path: Path, width: int, height: int, *options: object) -> tuple[Any, Any]:
    """The timing of one pass, and its texture with rows from the south."""
    out = path.with_suffix(".png")
    picture = (f"--size={width}x{height}", f"--steps={STEPS}", "--passes=1", "--texture-only")
    report = quadrant("flow", path, *picture, "--repeat=5", *options, "-o", out)
    return report["timing"], np.flipud(cv2.imread(str(out), cv2.IMREAD_GRAYSCALE))


def make_noise(width: int, height: int) -> Any:
    return np.random.default_rng(1).random((height, width), np.float32)


def race_rlic(path: Path) -> Iterator[Race]:
    import rlic

    noise, (u, v) = make_noise(1920, 1080), eddies(1920, 1080)
    window = np.float32(STEPS + 1 - np.abs(np.arange(-STEPS, STEPS + 1)))
    pictures = []
    peer_ms = median_ms(lambda: pictures.append(rlic.convolve(noise, u, v, kernel=window)), 3)
    for method, target in (("exact", 1.5), ("fast", 4)):
        timing, grey = ours(path, 1920, 1080, "--method", method, *ONE_THREAD)
        case = f"LIC {method}, 1920x1080"
        yield Race(case, "rLIC", timing["total_ms"], peer_ms, target, lie_alike(grey, pictures[0]))


def race_plain_kernel(path: Path, width: int, height: int) -> Race:
    """Both are timed by the device's clock, with the data resident."""
    import cupy

    kernel = cupy.RawKernel(PLAIN_KERNEL, "convolve")
    field = cupy.asarray(np.dstack(eddies(width, height)))
    noise = cupy.asarray(make_noise(width, height))
    out = cupy.empty_like(noise)
    times = []
    for _ in range(11):
        start, end = cupy.cuda.Event(), cupy.cuda.Event()
        start.record()
        kernel((-(-width // 16), -(-height // 16)), (16, 16), (field, noise, out, *sizes(out)))
        end.record()
        end.synchronize()
        times.append(cupy.cuda.get_elapsed_time(start, end))

    timing, grey = ours(path, width, height, "--backend=cuda")
    case, agrees = f"LIC exact, {width}x{height}, resident", lie_alike(grey, out.get())
    return Race(case, "plain CUDA", timing["kernel_ms"], float(np.median(times)), 1.5, agrees)


def sizes(picture: Any) -> list[Any]:
    return [np.int32(n) for n in (picture.shape[1], picture.shape[0], STEPS)]


def race_parcels(folder: Path) -> Race:
    """Both take 100,000 particles for ten days, by RK4 at one hour, and write nothing meanwhile."""
    import parcels
    import xarray

    path = DATA / "flow" / "agulhas_2002.nc"
    starts = np.random.default_rng(1).uniform([23, -37.5], [29, -35], (100_000, 2))
    table, saved = folder / "starts.csv", folder / "tracks.nc"
    np.savetxt(table, starts, "%.8f", ",", header="lon,lat", comments="")
    drift = ("drift", path, "--releases", table, "--days=10", "--step=3600", *ONE_THREAD)
    timing = quadrant(*drift, "--repeat=3")["timing"]
    quadrant(*drift, "--interval=864000", "-o", saved)
    with xarray.open_dataset(saved) as tracks:
        ends = np.column_stack([tracks.lon[:, -1], tracks.lat[:, -1]])

    # Its degree is 60 nautical miles.
    fields = xarray.open_dataset(path).isel(time=slice(12))[["u", "v"]].fillna(0)
    fields *= 1852 * 60 / np.radians(6371e3)
    axes = {name: name for name in ("lon", "lat", "time")}
    sea = parcels.FieldSet.from_xarray_dataset(fields, {"U": "u", "V": "v"}, axes)
    cloud = parcels.ParticleSet(sea, parcels.JITParticle, *starts.T, lonlatdepth_dtype=np.float64)
    kernels = [parcels.AdvectionRK4, drop_lost]
    cloud.execute(kernels, runtime=3600, dt=3600, verbose_progress=False)  # compiles them
    start = time.perf_counter()
    cloud.execute(kernels, runtime=239 * 3600, dt=3600, verbose_progress=False)
    peer_ms = 1000 * (time.perf_counter() - start) * 240 / 239

    # Its lon and lat lag a step behind.
    gaps = np.column_stack([cloud.lon_nextloop, cloud.lat_nextloop]) - ends[cloud.id]
    metres = np.hypot(gaps[:, 0] * np.cos(np.radians(cloud.lat)), gaps[:, 1]) * np.radians(6371e3)
    agrees = bool(np.quantile(metres, 0.9) < 200)
    return Race("Drift, 100,000 particles", "Parcels", timing["total_ms"], peer_ms, 8, agrees)


def drop_lost(particle, fieldset, time):  # type: ignore[no-untyped-def]
    if particle.state >= 50:
        particle.delete()


def races(folder: Path) -> Iterator[Race]:
    path = folder / "eddies.nc"
    write_currents(path)
    if has_cuda_and("cupy"):
        yield race_plain_kernel(path, 1920, 1080)
        yield race_plain_kernel(path, 3840, 2160)
    yield from race_rlic(path)
    if DATA.is_dir():
        yield race_parcels(folder)
