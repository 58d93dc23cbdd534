"""Under a cap on its memory, kriging from all the samples gives its result or a refusal."""

import json
import resource
import subprocess

import pytest
from kriging.textbook import model_options, save, scatter
from support import HANG_SECONDS, IS_SANITIZED, program, run_cli, without_library

GLOBAL = [*model_options(), "--nmax=0", "--backend=openmp", "--threads=2"]
CAPS = [resource.RLIMIT_DATA, resource.RLIMIT_AS]


def run_capped(kind, megabytes, *arguments):
    if IS_SANITIZED:
        pytest.skip("AddressSanitizer cannot start under a memory cap")
    return subprocess.run(
        [program("quadrant-cli"), *map(str, arguments), "--json"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(kind, (megabytes << 20, megabytes << 20)),
        timeout=HANG_SECONDS,
        check=False,
    )


@pytest.mark.parametrize("kind", CAPS, ids=["data", "address-space"])
def test_a_small_system_needs_no_room_for_openblas(kind, tmp_path):
    arguments = ["krige", save(tmp_path, scatter(400)), *GLOBAL, "--size=9x9"]
    done = run_capped(kind, 200, *arguments)

    assert done.returncode == 0, done.stderr
    expected = run_cli(*arguments).json["mean_prediction"]
    assert json.loads(done.stdout)["mean_prediction"] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("kind", CAPS, ids=["data", "address-space"])
@pytest.mark.parametrize("command", ["krige", "cross-validate"])
def test_a_large_system_is_refused_where_openblas_has_no_room(kind, command, tmp_path):
    done = run_capped(kind, 280, command, save(tmp_path, scatter(2100)), *GLOBAL)

    assert done.returncode == 1, done.stderr
    assert "MB of memory" in done.stderr


def test_without_lapack_the_result_is_the_same_and_comes_with_a_warning(tmp_path):
    arguments = ["krige", save(tmp_path, scatter(1000)), *GLOBAL, "--size=9x9"]
    fast = run_cli(*arguments).json
    slow = run_cli(*arguments, env=without_library("liblapacke", tmp_path)).json

    assert slow["mean_prediction"] == pytest.approx(fast["mean_prediction"], rel=1e-9)
    assert "factored slowly" in " ".join(slow["warnings"])
    assert "factored slowly" not in " ".join(fast["warnings"])
