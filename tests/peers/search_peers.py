"""A rare word in 500 MB beside ripgrep, lines numbered, with and without each one's start-up."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from race import CLI, ONE_THREAD, Race, in_turns, median_ms, quadrant


def output(*command: str) -> list[str]:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def start_ms(program: str) -> float:
    return median_ms(partial(output, program, "--version"), 3)


def races(folder: Path) -> Iterator[Race]:
    (log,) = quadrant("example", "search", "--scale", 30, "-o", folder)["files"]
    ours = partial(output, CLI, "search", "watchdog", log, *ONE_THREAD)
    theirs = partial(output, "rg", "-j1", "-F", "--line-number", "watchdog", log)

    our_lines = [row.split("\t")[1].split(":")[0] for row in ours() if "\t" in row]
    agrees = our_lines == [row.split(":")[0] for row in theirs()]
    peer = output("rg", "--version")[0]
    ours_ms, peer_ms = in_turns(partial(median_ms, ours, 3), partial(median_ms, theirs, 3), 9)
    yield Race("search, 503 MB, whole command", peer, ours_ms, peer_ms, 1, agrees)

    our_start_ms, peer_start_ms = in_turns(partial(start_ms, CLI), partial(start_ms, "rg"), 9)
    ours_ms, peer_ms = ours_ms - our_start_ms, peer_ms - peer_start_ms
    yield Race("search, 503 MB, start-up apart", peer, ours_ms, peer_ms, 1, agrees)
