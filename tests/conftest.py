"""Fixtures for the tests that drive the built programs."""

import os

import pytest
from support import BACKENDS, CACHE, run_cli

os.environ.setdefault("POCL_CACHE_DIR", str(CACHE / "pocl"))
os.environ["XDG_CACHE_HOME"] = str(CACHE)


@pytest.fixture(scope="session")
def unavailable():
    """The reason for each backend that cannot run here."""
    reasons = {}
    for device in run_cli("devices").json["devices"]:
        if device["index"] == 0 and not device["available"]:
            reasons[device["backend"]] = device["reason"]
    return reasons


@pytest.fixture(params=BACKENDS)
def backend(request, unavailable):
    """Runs the test on every backend, and skips visibly where there is no device."""
    if request.param in unavailable:
        pytest.skip(unavailable[request.param])
    return request.param
