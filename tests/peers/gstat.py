"""Runs and times R's gstat."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SCRIPT = """
suppressMessages(library(gstat))
files <- commandArgs(TRUE)
samples <- read.csv(files[1])
cells <- read.csv(files[2])
seconds <- system.time(
  grid <- krige(data = samples, newdata = cells, debug.level = 0, {arguments})
)[["elapsed"]]
writeBin(c(seconds, unlist(grid[grep("^(var1|sim)", names(grid))], use.names = FALSE)), files[3])
"""


def is_installed() -> bool:
    probe = ["Rscript", "-e", "library(gstat)"]
    return bool(shutil.which("Rscript")) and (
        subprocess.run(probe, capture_output=True, check=False).returncode == 0
    )


def krige(
    table: Path, cells: Path, arguments: str, n: int = 2
) -> tuple[float, NDArray[np.float64]]:
    """The milliseconds, and `n` rows: the predictions and variances, or the realisations."""
    script, output = table.with_name("krige.R"), table.with_name("gstat.bin")
    script.write_text(SCRIPT.format(arguments=arguments))
    subprocess.run(["Rscript", script, table, cells, output], check=True)
    numbers = np.fromfile(output)
    return 1000 * numbers[0], numbers[1:].reshape(n, -1)
