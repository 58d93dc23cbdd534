"""Where the programs and the reference data are, and how to run the command line."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("QUADRANT_BUILD", ROOT / "build"))
CACHE = BUILD / "test-cache"
DATA = Path(os.environ.get("QUADRANT_TEST_DATA", ROOT.parent / "shared" / "data"))
BACKENDS = os.environ.get("QUADRANT_TEST_BACKENDS", "scalar,openmp,opencl,cuda").split(",")
IS_SANITIZED = "ASAN_OPTIONS" in os.environ

# After so long a program is taken to hang. Sanitizers slow the vector code many times over.
HANG_SECONDS = 1800 if IS_SANITIZED else 600


def program(name: str) -> str:
    """The built program or, where there is no build, the one on the path."""
    built = BUILD / "app" / name
    return str(built) if built.exists() else shutil.which(name) or str(built)


def _with_unique_names(members: list[tuple[str, Any]]) -> dict[str, Any]:
    assert len(dict(members)) == len(members), [name for name, _ in members]
    return dict(members)


@dataclass
class Outcome:
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout, object_pairs_hook=_with_unique_names)


def run_cli(
    *arguments: object, status: int = 0, as_json: bool = True, env: dict[str, str] | None = None
) -> Outcome:
    """Runs quadrant-cli and checks its exit status."""
    command = [program("quadrant-cli"), *map(str, arguments), *(["--json"] if as_json else [])]
    environment = {**os.environ, "LC_ALL": "C.UTF-8", "G_DEBUG": "fatal-warnings", **(env or {})}
    done = subprocess.run(
        command, capture_output=True, text=True, env=environment, timeout=HANG_SECONDS, check=False
    )
    assert done.returncode == status, f"{' '.join(command)}\n{done.stderr}"
    return Outcome(done.stdout, done.stderr)


def without_library(stem: str, folder: Path) -> dict[str, str]:
    """An environment in which the program cannot load the library `stem`, such as "libgdal"."""
    binary = Path(program("quadrant-cli")).read_bytes()
    (name,) = set(re.findall(stem.encode() + rb"\.so\.\d+", binary))
    (folder / name.decode()).write_text("not a library")
    return {"LD_LIBRARY_PATH": str(folder)}


def data_file(*parts: str) -> Path:
    """A file of the reference data. Skips the test where that is absent."""
    if not DATA.is_dir():
        pytest.skip(f"no reference data in {DATA}")
    return DATA.joinpath(*parts)


def reference_cases(workload: str, key: str, name: str) -> list[Any]:
    """The list `key` of a workload's cases.json for parametrize, each known by its field `name`."""
    path = DATA / workload / "cases.json"
    if not path.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason=f"no reference data in {DATA}"))]
    return [pytest.param(case, id=str(case[name])) for case in json.loads(path.read_text())[key]]
