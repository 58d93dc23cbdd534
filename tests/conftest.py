"""Fixtures for the tests that drive the built programs."""

import os
from collections import defaultdict
from functools import cache

import pytest
from support import BACKENDS, CACHE, run_cli

os.environ.setdefault("POCL_CACHE_DIR", str(CACHE / "pocl"))
os.environ["XDG_CACHE_HOME"] = str(CACHE)


@cache
def find_unavailable():
    """The reason for each backend that cannot run here."""
    devices = run_cli("devices").json["devices"]
    return {d["backend"]: d["reason"] for d in devices if d["index"] == 0 and not d["available"]}


@pytest.fixture
def unavailable():
    return find_unavailable()


@pytest.fixture(params=BACKENDS)
def backend(request):
    """Runs the test on every backend that is here."""
    return request.param


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Leaves out the cases for each absent backend, except one that shows as a skip."""
    kept, absent = [], defaultdict(list)
    for item in items:
        name = item.callspec.params.get("backend") if hasattr(item, "callspec") else None
        is_absent = name in ("opencl", "cuda") and name in find_unavailable()
        (absent[name] if is_absent else kept).append(item)
    for name, cases in absent.items():
        reason = f"{len(cases)} cases on {name}: {find_unavailable()[name]}"
        cases[0].add_marker(pytest.mark.skip(reason=reason))
        kept.append(cases[0])
    items[:] = kept
