"""A file is read by range, and a pipe is held whole. Both give the same."""

import subprocess

import numpy as np
import pytest
from support import HANG_SECONDS, program


def search(*arguments, piped=None):
    done = subprocess.run(
        [program("quadrant-cli"), "search", *map(str, arguments)],
        input=piped,
        capture_output=True,
        timeout=HANG_SECONDS,
        check=True,
    )
    return [line for line in done.stdout.decode().splitlines() if "\t" in line]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16be", "gb18030"])
def test_matches_are_placed_across_reads(encoding, backend, tmp_path):
    """Lines of one character up to several reads, with matches anywhere in them."""
    random = np.random.default_rng(1)
    lines, expected = [], []
    for number, length in enumerate([*random.geometric(0.0004, 60), 700_000, 1, 300_000], 1):
        line = random.choice(list("ab天线é𝄞"), length)
        for column in sorted({*random.integers(0, length, random.integers(0, 4))}):
            line[column] = "警"
            expected.append(f"{number}:{column + 1}")
        lines.append("".join(line))
    text = "\n".join([*lines, "警"]).encode(encoding)
    expected.append(f"{len(lines) + 1}:1")
    (tmp_path / "a.log").write_bytes(text)

    options = ["--encoding", encoding, "--backend", backend]
    found = search("警", tmp_path / "a.log", *options)
    assert [line.split("\t")[1] for line in found] == expected
    assert found == search("警", "-", *options, piped=text)
    assert found == search("警", tmp_path / "a.log", "--resident", *options)
