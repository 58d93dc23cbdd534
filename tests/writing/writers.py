"""Every writer of the command line, and ways to run one."""

import os
import shutil
import subprocess
from dataclasses import dataclass

import pytest
from support import BUILD, HANG_SECONDS, program

KRIGE = "krige ../gauges.csv --lonlat --size 24x16 --threshold 2.5"
VARIOGRAM = "variogram ../gauges.csv --lonlat"
VALIDATE = "cross-validate ../gauges.csv --lonlat"
FILTER = "filter ../photo.png --op sharpen"
TELEMETRY = "telemetry ../pass.cadu --dictionary ../pass.xml"
FLOW = "flow ../currents --size 48x32 --probe 12.5,1.5"
BENCH = "bench --from ../bench.json"
FIGURES = ".png .svg .pdf"


@dataclass(frozen=True)
class Writer:
    command: str  # run in an empty folder beside the inputs; ends in the option that names `target`
    target: str
    is_for_people: bool = False
    is_folder: bool = False

    def arguments(self, target=None):
        return [*self.command.split(), target or self.target, "--backend=openmp"]

    @property
    def inputs(self):
        return [word for word in self.command.split() if word.startswith("../")]

    def __str__(self):
        words = self.command.split()
        return " ".join([*words[: 1 if self.inputs else 2], words[-1], self.target])


def formats(command, data="", for_people=""):
    return [
        Writer(f"{command} -o", f"out{extension}", is_for_people)
        for extensions, is_for_people in ((data, False), (for_people, True))
        for extension in extensions.split()
    ]


WRITERS = [
    *formats(KRIGE, ".csv .asc .tif .nc .geojson .gpkg", f"{FIGURES} .html"),
    *formats(VARIOGRAM, ".csv", ".svg"),
    *formats(VALIDATE, ".csv", ".pdf"),
    *formats(FILTER, ".png .jpg .tif .raw"),
    *formats("search 0 ../gauges.csv", ".csv"),
    *formats(TELEMETRY, ".csv .nc .pkts", ".svg .html"),
    Writer(f"{TELEMETRY} --packets-out", "out.bin"),
    Writer(f"{TELEMETRY} --save-preset", "out.link"),
    Writer(f"{TELEMETRY} --values-out", ".", is_folder=True),
    Writer(f"{TELEMETRY} --split-out", ".", is_folder=True),
    *formats(FLOW, ".tif .csv", ".png .svg"),
    *formats(f"{FLOW} --texture-only", ".mp4 .webm"),
    *formats("schedule ../costs.csv", ".csv"),
    *formats(BENCH, ".csv .json .trace", ".pdf"),
    *(
        Writer(f"example {name} -o", ".", is_folder=True)
        for name in ("kriging", "image", "telemetry", "flow", "search")
    ),
]

FRAMES = f"{FLOW} --texture-only --times all --backend=openmp -o".split()


def each(writers):
    return pytest.mark.parametrize("writer", list(writers), ids=str)


def run(arguments, folder, status=0, env=None, before=(), **streams):
    """Runs quadrant-cli in the folder, under the programs `before`, and checks its status."""
    done = subprocess.run(
        [*before, program("quadrant-cli"), *arguments],
        cwd=folder,
        env={**os.environ, "LC_ALL": "C.UTF-8", "OMP_NUM_THREADS": "1", **(env or {})},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
        timeout=HANG_SECONDS,
        check=False,
    )
    done.message = done.stderr.decode()
    assert done.returncode == status, done.message
    return done


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if not path.is_dir()}


def faults(**variables):
    """The environment that loads faults.c."""
    library = BUILD / "tests" / "writing" / "libfaults.so"
    if not library.exists():
        pytest.skip(f"{library} is not built")
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": sanitizer, **variables}


def without_privilege():
    """What to run a program under, so that permissions bind it even as root."""
    if os.geteuid() != 0:
        return []
    command = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    if not shutil.which("setpriv") or subprocess.run([*command, "true"], check=False).returncode:
        pytest.skip("root cannot give up its right to write anywhere")
    return command
