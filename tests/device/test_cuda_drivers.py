"""What is said of an NVIDIA driver that is too old, or that has given up: see cuda-double.c."""

import pytest
from support import BUILD, run_cli

FOLDER = BUILD / "tests" / "device"


def run_on_driver(version, *arguments, status=0):
    if not (FOLDER / "libcuda.so.1").exists():
        pytest.skip("this build has no CUDA")
    env = {"LD_LIBRARY_PATH": str(FOLDER), "POSE_CUDA_VERSION": str(version)}
    return run_cli(*arguments, status=status, env=env)


def test_an_old_driver_is_named_beside_the_one_that_is_needed(commands):
    devices = run_on_driver(10020, "devices").json["devices"]
    (card,) = [device for device in devices if device["backend"] == "cuda"]
    assert not card["available"]
    assert "This build is for CUDA 1" in card["reason"]
    assert "the NVIDIA driver is for CUDA 10.2" in card["reason"]

    refusal = run_on_driver(10020, *commands["image"][0], "--backend", "cuda", status=1)
    assert card["reason"] in refusal.stderr


def test_an_error_that_lasts_switches_the_card_off(commands, tmp_path):
    command, _ = commands["image"]
    run_cli(*command, "--backend", "openmp", "-o", tmp_path / "cpu.raw")
    report = run_on_driver(99000, *command, "--backend", "hybrid", "-o", tmp_path / "off.raw").json
    assert (tmp_path / "off.raw").read_bytes() == (tmp_path / "cpu.raw").read_bytes()
    (warning,) = report["warnings"]
    assert "timed out" in warning
    assert "switched off until Quadrant is started again" in warning
