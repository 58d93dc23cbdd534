"""quadrant-spark fails as cleanly as the command line. With no frame to draw, it needs no Spark."""

import subprocess
import sys

import pytest
from support import ROOT, program
from writing.writers import FRAMES, contents, run, without_privilege


def launch(folder, *arguments, before=()):
    command = [*before, sys.executable, ROOT / "app/spark/quadrant_spark.py", *arguments]
    env = {"QUADRANT_CLI": program("quadrant-cli"), "LC_ALL": "C.UTF-8", "PATH": "/usr/bin:/bin"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 1, done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_a_full_or_closed_standard_output_is_an_error(redirection, folder):
    run([*FRAMES, "."], folder)
    shell = ["sh", "-c", f'exec "$@" {redirection}', "sh"]
    assert "Cannot write to standard output" in launch(folder, *FRAMES[1:], ".", before=shell)


def test_a_read_only_folder(folder):
    run([*FRAMES, ".", "--frames=0"], folder)
    old = contents(folder)
    folder.chmod(0o555)
    assert "Permission denied" in launch(folder, *FRAMES[1:], ".", before=without_privilege())
    assert contents(folder) == old


def test_a_warning_cannot_command_the_terminal(folder):
    (folder / "\x1b[2J.nc").write_text("not currents")
    shell = ["sh", "-c", 'exec "$@" >&-', "sh"]
    arguments = ["\x1b[2J.nc", *FRAMES[1:], "frames"]
    run(["flow", *arguments], folder)
    message = launch(folder, *arguments, before=shell)
    assert r"Warning: \x1b[2J.nc" in message
    assert "\x1b" not in message
