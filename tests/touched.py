"""Finds the files that a change touches, and the areas of tests that cover them.

For `./dev check`, it prints the areas on one line, and "devices" or "cpu" on the next.
"""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORKLOAD = "(kriging|image|telemetry|flow|search)"

# The first pattern that matches the start of a path gives its areas.
AREAS = {
    r"tests/peers/|.*\.md$": "",
    r"tests/(\w+)/": r"\1",
    r"tests/charts\.py": "lab",
    r"tests/netcdf_reader\.py": "kriging telemetry",
    r"tests/touched\.py": "",
    rf"kernels/{WORKLOAD}/|compute/{WORKLOAD}/proof/": r"\1\2 cli",
    rf"(?:compute/|ui/|app/cli/qd-cli-){WORKLOAD}": r"\1",
    r"(compute/proof|kernels/lab|ui/lab)/|app/cli/qd-cli-bench": "lab",
    r"compute/sched/|app/cli/qd-cli-schedule": "sched",
    r"compute/(device|job)/": "device job races",
    r"compute/draw/": "draw lab",
    r"compute/base/files/": "reading writing",
    r"compute/base/text/|compute/formats/gis/": "kriging sched",
    r"compute/formats/netcdf/": "flow kriging telemetry",
    r"compute/formats/": "image",
    r"shaders/|ui/widgets/qd-(gl-layer|shader|snapshot)": "display gui",
    r"(ui|resources)/|app/main\.c": "gui",
    r"app/spark/": "spark",
    r"(app/help|debian)/": "install",
    r"(app|compute|kernels|tests)/|meson": "cli",
}
DEVICE_CODE = r"kernels/|(compute|tests)/(device|job)/|compute/.*device"


def git(root: Path, *arguments: str) -> list[str]:
    """The lines that it prints; none if it fails."""
    command = ["git", "-c", "core.quotePath=false", *arguments]
    return subprocess.run(command, cwd=root, capture_output=True, text=True).stdout.splitlines()


def list_files(root: Path = ROOT) -> tuple[list[str], str]:
    """Also says in words what they were compared with."""
    fork = git(root, "merge-base", "HEAD", "main")
    if fork and fork != git(root, "rev-parse", "HEAD"):
        base, description = fork[0], "the changes since this branch left main"
    elif git(root, "status", "--porcelain"):
        base, description = "HEAD", "the uncommitted changes"
    else:
        base, description = "HEAD~", "the last commit"
    changed = git(root, "diff", "--name-only", "--no-renames", base, "--")
    return changed + git(root, "ls-files", "--others", "--exclude-standard"), description


def choose_areas(files: list[str]) -> list[str]:
    areas: set[str] = set()
    for name in files:
        for pattern, template in AREAS.items():
            if match := re.match(pattern, name):
                areas.update(match.expand(template).split())
                break
    # The linters always run, on the changed files.
    return sorted(areas - {"lint"})


def needs_devices(files: list[str]) -> bool:
    return any(re.match(DEVICE_CODE, name) for name in files)


def main() -> None:
    files, description = list_files()
    areas, on_devices = " ".join(choose_areas(files)), needs_devices(files)
    print(
        f"Checking {description}. Files: {len(files)}. Areas: {areas or 'none'}. "
        f"Backends: {'all' if on_devices else 'openmp'}.",
        file=sys.stderr,
    )
    print(areas, "devices" if on_devices else "cpu", sep="\n")


if __name__ == "__main__":
    main()
