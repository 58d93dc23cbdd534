"""Runs the command line on OpenCL devices that pose as others: see opencl-double.c."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import BUILD, Outcome, run_cli

DOUBLE = BUILD / "tests" / "device" / "libopencl-double.so"
MIB = 1 << 20


@dataclass
class PosedOutcome(Outcome):
    seen: dict[str, int]
    """What the program asked of the devices."""


def run_posed(pose: str, *arguments: object, status: int = 0, as_json: bool = True) -> PosedOutcome:
    """Like run_cli. The posed devices are the only ones, since CUDA's are hidden."""
    if not DOUBLE.exists():
        pytest.skip("this build has no OpenCL")
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "seen.json"
        env = {
            "LD_PRELOAD": str(DOUBLE),
            "POSE": pose,
            "POSE_REPORT": str(report),
            "CUDA_VISIBLE_DEVICES": "",
        }
        outcome = run_cli(*arguments, status=status, as_json=as_json, env=env)
        seen = json.loads(report.read_text()) if report.exists() else {}
    return PosedOutcome(outcome.stdout, outcome.stderr, seen)
