"""Times whole commands, from the process's start to its end, by a clock outside it."""

import argparse
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from race import CLI

SHAPE390 = "--dictionary {shape390.csv} --apid 100"

# The command, with its inputs in braces, and its target on an H200 server in milliseconds.
CASES = {
    "krige to PNG": ("krige {bench_5000.csv} -o out.png", 150),
    "krige to CSV": ("krige {bench_5000.csv} -o out.csv", 120),
    "million to NetCDF": ("krige {million.csv} --size 4096x4096 -o out.nc", 900),
    "million cross-validated": ("cross-validate {million.csv}", 600),
    "median of JPEG": ("filter {photo.jpg} --op median:7 -o out.jpg", 200),
    "median of PNG": ("filter {micrograph.png} --op median:7 -o out.png", 500),
    "median of TIFF": ("filter {micrograph.tif} --op median:7 -o out.tif", 150),
    "packets to CSV": (f"telemetry {{102MB.pkts}} {SHAPE390} --values-out out", 600),
    "packets to NetCDF": (f"telemetry {{102MB.pkts}} {SHAPE390} -o out.nc", 300),
    "packets to statistics": (f"telemetry {{1GB.pkts}} {SHAPE390}", None),
    "ocean to PNG": ("flow {duacs_global_20190223.nc} --size 3840x1920 -o out.png", 200),
}


@dataclass
class Run:
    wall_ms: float
    cpu_ms: float
    peak_mb: float
    output_mb: float
    timing: Any


@cache
def find_input(name: str, folder: Path) -> str:
    """In a process of its own, because a command inherits the peak memory of this one."""
    script = Path(__file__).with_name("wait_inputs.py")
    path = subprocess.check_output([sys.executable, script, folder, name], text=True).strip()
    if not path:
        raise FileNotFoundError(name)
    return path


def find_cases(
    files: dict[str, list[str]], pattern: str, inputs: Path | None
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each case that matches, with the paths of its files. One that lacks a file is a skip."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = inputs or Path(scratch)
        folder.mkdir(exist_ok=True)
        for name in filter(re.compile(pattern).search, files):
            try:
                paths = {file: find_input(file, folder) for file in files[name]}
            except FileNotFoundError as missing:
                print(f"| {name} | skipped: the test data has no {missing} |")
                continue
            yield name, paths


def run_once(command: list[str], replaces: bool) -> Run:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as report:
        if replaces:
            subprocess.run(command, cwd=folder, capture_output=True, check=True)
            os.sync()
        start = time.perf_counter()
        process = subprocess.Popen([*command, "--json"], cwd=folder, stdout=report)
        _, status, usage = os.wait4(process.pid, 0)
        wall_ms = 1000 * (time.perf_counter() - start)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
        report.seek(0)
        return Run(
            wall_ms,
            1000 * (usage.ru_utime + usage.ru_stime),
            usage.ru_maxrss / 1e3,
            sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()) / 1e6,
            json.load(report)["timing"],
        )


def run_in_turns(commands: list[list[str]], runs: int, replaces: bool) -> list[Run]:
    """Each command's median run, after one that fills the caches."""
    run_once(commands[0], False)
    rounds = [[run_once(command, replaces) for command in commands] for _ in range(runs)]
    return [
        sorted(own, key=lambda run: run.wall_ms)[runs // 2] for own in zip(*rounds, strict=True)
    ]


def print_row(name: str, backend: str, run: Run, target_ms: int | None) -> None:
    parts = [f"{run.timing.get(part + '_ms', math.nan):.0f}" for part in ("read", "total", "write")]
    cells = [name, f"{backend} ({run.timing['backend']})", f"{run.wall_ms:.0f}", target_ms or ""]
    cells += [*parts, f"{run.cpu_ms:.0f}", f"{run.peak_mb:.0f}", f"{run.output_mb:.2f}"]
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the cases that match")
    parser.add_argument("--backends", default="auto,openmp", help="%(default)s")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--replace", action="store_true", help="write over an earlier output")
    parser.add_argument("--cli", default=CLI, help="the program to time")
    parser.add_argument("--inputs", type=Path, help="a folder that keeps the inputs between runs")
    options = parser.parse_args()
    backends = options.backends.split(",")

    print("| Command | Backend | Wall, ms | H200 target | Reading | Computing | Writing ", end="")
    print("| CPU, ms | Peak, MB | Output, MB |\n|---|---" + "|--:" * 8 + "|")
    files = {name: re.findall("{(.+?)}", line) for name, (line, _) in CASES.items()}
    for name, paths in find_cases(files, options.pattern, options.inputs):
        line, target_ms = CASES[name]
        words = [paths[word[1:-1]] if word[0] == "{" else word for word in line.split()]
        commands = [[options.cli, *words, "--backend", backend] for backend in backends]
        medians = run_in_turns(commands, options.runs, options.replace)
        for backend, run in zip(backends, medians, strict=True):
            print_row(name, backend, run, target_ms)


if __name__ == "__main__":
    main()
