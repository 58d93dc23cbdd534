"""Prints the time and peak memory of whole commands at a usual size and at ten times that.

Run from the top folder as: PYTHONPATH=tests .venv/bin/python tests/limits/growth.py
"""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from flow.currents import currents, write_netcdf
from PIL import Image
from support import program, run_cli
from telemetry.downlink import integer, packet, xtce

RANDOM = np.random.default_rng(1)


def numbers(folder, rows, columns):
    np.savetxt(folder / "a.csv", 1 + RANDOM.random((rows, columns)), "%.7f", ",")
    return folder / "a.csv"


def example(folder, name, scale):
    return run_cli("example", name, "--scale", scale, "-o", folder).json["files"]


def described(folder, size, dictionary):
    (folder / "a.pkts").write_bytes(b"".join(packet(7, i, bytes(size)) for i in range(20)))
    (folder / "dictionary").write_text(dictionary)
    return ["telemetry", folder / "a.pkts", "--dictionary", folder / "dictionary", "--apid=7"]


def samples(folder, n):
    return ["krige", numbers(folder, n, 3)]


def columns(folder, n):
    return ["krige", numbers(folder, 2000, n), "--x=1", "--y=2", "--value=3", "--size=64x40"]


def related_tasks(folder, n):
    random = np.random.default_rng(1)
    costs = np.outer(random.uniform(1, 10, n), random.uniform(1, 5, 9))
    np.savetxt(folder / "costs.csv", costs, "%.6f", ",")
    return ["schedule", folder / "costs.csv"]


def tasks(folder, n):
    return ["schedule", numbers(folder, n, 9)]


def xtce_parameters(folder, n):
    return described(folder, n // 8, xtce({f"P{i}": integer(f"P{i}", 1) for i in range(n)}))


def csv_fields(folder, n):
    rows = "".join(f"P{i},uint,1\n" for i in range(n))
    return described(folder, n // 8, f"name,data_type,bit_length\n{rows}")


def capture(folder, scale):
    frames, dictionary = example(folder, "telemetry", scale)
    return ["telemetry", frames, "--dictionary", dictionary]


def pixels(folder, n):
    side = round(n**0.5)
    Image.fromarray(RANDOM.integers(0, 256, (side, side), np.uint8)).save(folder / "a.tif")
    return ["filter", folder / "a.tif", "--op=median:7"]


def text(folder, scale):
    return ["search", "watchdog", *example(folder, "search", scale)]


def eddies(lon, lat):
    return np.sin(lat), np.cos(lon)


def cells(folder, n):
    side = round((n / 2) ** 0.5)
    axes = np.linspace(0, 100, 2 * side), np.linspace(-25, 25, side)
    return ["flow", write_netcdf(folder / "a.nc", currents(eddies, *axes)), "--size=1280x640"]


def steps(folder, n):
    variables = currents(eddies, np.linspace(0, 20, 80), np.linspace(-5, 5, 40))
    for name in "uv":
        dims, values, units = variables[name]
        variables[name] = (f"time {dims}", np.repeat(values[None], n, 0), units)
    variables["time"] = ("time", np.arange(n, dtype=float), {"units": "days since 2000-01-01"})
    path = write_netcdf(folder / "a.nc", variables)
    return ["flow", path, "--size=160x80", "--times=all", "--texture-only"]


CASES = [
    ("{:,} samples", samples, 100_000),
    ("2,000 samples in {:,} columns", columns, 100),
    ("{:,} tasks on 9 devices", tasks, 2000),
    ("{:,} tasks of a size times a speed", related_tasks, 10_000),
    ("{:,} XTCE parameters", xtce_parameters, 10_000),
    ("{:,} CSV fields", csv_fields, 10_000),
    ("The example capture × {:,}", capture, 100),
    ("{:,} pixels", pixels, 16_000_000),
    ("The example text × {:,}", text, 6),
    ("{:,} cells of currents", cells, 1_000_000),
    ("{:,} time steps", steps, 365),
]


def measure(arguments):
    """The median seconds of three runs, and the peak in MB."""
    command = [program("quadrant-cli"), *map(str, arguments), "--backend=openmp"]
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        done = subprocess.run(["time", "-f%M", *command], capture_output=True, check=True)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), int(done.stderr.split()[-1]) / 1000


def main():
    print("| Usual input | Time | At ten times | Memory | At ten times |\n|---|--:|--:|--:|--:|")
    for title, make, usual in CASES:
        figures = []
        for size in (usual, 10 * usual):
            with tempfile.TemporaryDirectory() as folder:
                figures.append(measure(make(Path(folder), size)))
        (time_1, memory_1), (time_10, memory_10) = figures
        times = f"{time_1:.2f} s | {time_10:.2f} s"
        print(
            f"| {title.format(usual)} | {times} | {memory_1:.0f} MB | {memory_10:.0f} MB |",
            flush=True,
        )


if __name__ == "__main__":
    main()
