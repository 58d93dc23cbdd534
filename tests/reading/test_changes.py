"""Whatever happens to an input while it is in use, the result is that of one whole version of it,
or an error that names it. With QUADRANT_TEST_MOMENTS=N each change is tried at N moments."""

import functools
import json
import os
import shutil
import subprocess
from dataclasses import dataclass

import pytest
from reading.readers import READERS
from support import BUILD, HANG_SECONDS, program

# For the shell. $new is the file's second edition, and $size that of its first.
CHANGES = {
    "shrinks": "truncate -s $((size / 2)) $file",
    "is emptied": ": > $file",
    "vanishes": "rm $file",
    "is replaced": "cp $new next; mv next $file",
    "is rewritten": "cat $new > $file",
    "is wiped in the middle": "dd if=/dev/zero of=$file bs=$((size / 3)) seek=1 count=1"
    " conv=notrunc status=none",
    "becomes a hole": ": > $file; truncate -s $size $file",
    "is rotated under its writer": ": > $file; truncate -s $size $file; echo more >> $file",
    "grows": "cat $new >> $file",
}
GIVES_ANOTHER_FILE = ("is replaced", "is rewritten", "grows")


@dataclass
class Outcome:
    status: int
    message: str
    result: object


def without_times(node):
    if not isinstance(node, dict):
        return [without_times(item) for item in node] if isinstance(node, list) else node
    return {
        key: without_times(value)
        for key, value in node.items()
        if key != "timing" and not key.endswith("_ms")
    }


class Runner:
    """Runs one reader, each time on a fresh copy of its inputs."""

    def __init__(self, reader, editions, folder):
        self.reader, self.first, self.folder = reader, editions[0], folder
        size = (self.first / reader.file).stat().st_size
        self.variables = f"file={reader.file} size={size} new='{editions[1] / reader.file}'; "

    def run(self, before=None, **variables):
        inputs, outputs = self.folder / "in", self.folder / "out"
        for folder in (inputs, outputs):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(self.first, inputs, copy_function=self.copy)
        outputs.mkdir()
        if before is not None:
            subprocess.run(["sh", "-ec", self.variables + before], cwd=inputs, check=True)

        library = BUILD / "tests" / "reading" / "libchanges.so"
        if not library.exists():
            pytest.skip(f"{library} is not built")
        done = subprocess.run(
            [program("quadrant-cli"), *self.reader.command.split(), "--json", "--backend=openmp"],
            cwd=inputs,
            env={
                **os.environ,
                "LC_ALL": "C.UTF-8",
                "OMP_NUM_THREADS": "1",
                "G_DEBUG": "fatal-warnings",
                "LD_PRELOAD": str(library),
                "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
                "CHANGE_FILE": self.reader.file,
                **variables,
            },
            capture_output=True,
            text=True,
            timeout=HANG_SECONDS,
            check=False,
        )
        written = {path.name: path.read_bytes() for path in outputs.iterdir()}
        report = without_times(json.loads(done.stdout)) if done.returncode == 0 else None
        return Outcome(done.returncode, done.stderr, (report, written))

    def copy(self, source, target):
        if os.path.basename(source) != self.reader.file:
            os.link(source, target)
            return
        shutil.copyfile(source, target)
        # Long ago, so that a change shows however coarse the file system's clock is.
        os.utime(target, (1e9, 1e9))

    def run_with(self, change, moment):
        return self.run(CHANGE_MOMENT=str(moment), CHANGE_COMMAND=self.variables + CHANGES[change])


@pytest.fixture(scope="session")
def editions_of(tmp_path_factory):
    @functools.cache
    def make_both(make):
        folders = [tmp_path_factory.mktemp("edition") for _ in range(2)]
        for edition, folder in enumerate(folders, 1):
            make(folder, edition)
        return folders

    return make_both


def choose_moments(n_moments, n_chosen, turn):
    """Evenly spread. Each change has its own turn, so that together they try many more."""
    shift = (turn * 4 % len(CHANGES) + 0.5) / len(CHANGES)
    return sorted({int((i + shift) * n_moments / n_chosen) for i in range(n_chosen)})


@pytest.mark.parametrize("reader", READERS, ids=str)
def test_an_input_that_changes_gives_a_whole_result_or_an_error(reader, editions_of, tmp_path):
    runner = Runner(reader, editions_of(reader.make), tmp_path)
    intact = runner.run(CHANGE_LOG=str(tmp_path / "log"))
    assert intact.status == 0, intact.message
    moments = (tmp_path / "log").read_text()
    mappings = [moment for moment, letter in enumerate(moments) if letter == "m"]
    assert reader.command.startswith("search") or not mappings, "The file is mapped unguarded."

    n_chosen = int(os.environ.get("QUADRANT_TEST_MOMENTS", 1 if reader.is_slow else 2))
    wrong, n_errors = [], 0
    for turn, change in enumerate(CHANGES):
        for moment in choose_moments(len(moments), n_chosen, turn) + mappings[:1]:
            outcome = runner.run_with(change, moment)
            if outcome.status == 0:
                # The changed file's own result is right too, if the change made another sound
                # file, came before the first read, or is warned of.
                is_right = outcome.result == intact.result or (
                    (change in GIVES_ANOTHER_FILE or moment == 0 or reader.file in outcome.message)
                    and outcome.result == runner.run(before=CHANGES[change]).result
                )
            else:
                n_errors += 1
                is_right = outcome.status == 1 and reader.file in outcome.message
                # A log or a capture that is open does not need its name, and may grow.
                if reader.may_grow and change in ("vanishes", "is replaced", "grows"):
                    is_right = False
            if not is_right:
                wrong.append(
                    f"{change} at {moment} of {len(moments)}: {outcome.status} {outcome.message}"
                )
    assert not wrong, "\n".join(wrong)
    assert n_errors > 0
