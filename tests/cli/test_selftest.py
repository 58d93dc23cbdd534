"""The kernel checker on this machine's CPU and devices, and under Oclgrind."""

import os
import re
import shutil
import subprocess

import pytest
from support import BUILD, ROOT, program, run_cli

# A workload's programs are NAME.cl and any NAME-PART.cl.
PROGRAMS = sorted((ROOT / "kernels").glob("*/**/*.cl"))
PROGRAMS.remove(ROOT / "kernels" / "lab" / "ceiling.cl")  # checked by the benchmark
WORKLOADS = sorted({path.stem.split("-")[0] for path in PROGRAMS})


@pytest.mark.parametrize("backend", ["openmp", "opencl", "cuda"], indirect=True)
@pytest.mark.parametrize("workload", WORKLOADS)
def test_kernels_agree_with_the_reference(workload, backend):
    report = run_cli("selftest", workload, "--backend", backend).json
    assert report["passed"] > 0
    assert report["failed"] == 0


@pytest.mark.parametrize("workload", WORKLOADS)
def test_every_kernel_is_clean_under_oclgrind(workload, tmp_path):
    if shutil.which("oclgrind") is None:
        pytest.skip("Oclgrind is not installed")

    log = tmp_path / "oclgrind.log"
    selftest = [
        program("quadrant-cli"),
        "selftest",
        workload,
        "--backend=opencl",
        "--for-sanitizer",
    ]
    done = subprocess.run(
        ["oclgrind", "--data-races", "--log", log, *selftest, "--verbose"],
        env={**os.environ, "G_MESSAGES_DEBUG": "Quadrant"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert "Oclgrind Simulator" in done.stdout
    assert log.read_text() == ""

    expand = ["cpp", "-P", "-D__OPENCL_VERSION__", "-Dcl_khr_fp64", "-I", ROOT / "kernels"]
    expand += ["-I", BUILD / "kernels", "-I", ROOT / "kernels" / workload]
    expanded = "".join(
        subprocess.run([*expand, path], capture_output=True, text=True, check=True).stdout
        for path in PROGRAMS
        if path.stem.split("-")[0] == workload
    )
    kernels = set(re.findall(r"__kernel\s+void\s+(\w+)", expanded))
    assert kernels
    assert kernels <= set(re.findall(r"launch (\w+)", done.stdout + done.stderr))
