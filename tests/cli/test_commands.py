"""What every command has in common."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

import pytest
from flow.currents import rising
from PIL import Image
from support import ROOT, program, run_cli

COMMANDS = {"kriging": "krige", "image": "filter", "telemetry": "telemetry", "flow": "flow"}


@pytest.fixture(scope="module", params=COMMANDS)
def workload(request):
    return request.param


@pytest.fixture(scope="module")
def example(workload, tmp_path_factory):
    """The command line that runs the workload's example."""
    files = run_cli("example", workload, "-o", tmp_path_factory.mktemp(workload)).json["files"]
    options = {"image": ["--op", "median:3"], "telemetry": ["--dictionary", files[-1]]}
    return [COMMANDS[workload], files[0], *options.get(workload, ["--size", "320x200"])]


def test_the_whole_wait_is_reported(example, tmp_path):
    start = time.perf_counter()
    timing = run_cli(*example, "-o", tmp_path / "out.png").json["timing"]
    outside_ms = 1000 * (time.perf_counter() - start)

    for part in ("read_ms", "total_ms", "write_ms"):
        assert 0 < timing[part] < timing["wall_ms"] < outside_ms
    assert run_cli(*example).json["timing"]["write_ms"] == 0
    assert re.search(
        r"^Whole command: .+ \(reading .+, computing .+, writing .+\)$",
        run_cli(*example, as_json=False).stdout,
        re.MULTILINE,
    )


def test_planning_reports_its_files(tmp_path):
    (tmp_path / "costs.csv").write_text("1,2\n3,1\n")
    timing = run_cli("schedule", tmp_path / "costs.csv", "-o", tmp_path / "plan.csv").json["timing"]

    assert min(timing["read_ms"], timing["write_ms"]) > 0
    assert timing["read_ms"] + timing["total_ms"] + timing["write_ms"] < timing["wall_ms"]


def test_timing_names_the_backend_and_its_phases(example, backend):
    timing = run_cli(*example, "--backend", backend, "--repeat", 2).json["timing"]
    on_device = backend in ("opencl", "cuda")
    assert timing["backend"] == backend
    assert timing["device"] == timing["lanes"][0]["device"]
    assert timing["total_ms"] > 0
    assert timing["kernel_ms"] > 0
    assert (timing["upload_ms"] > 0) == (timing["download_ms"] > 0) == on_device
    assert sum(lane["share"] for lane in timing["lanes"]) == pytest.approx(1)


def test_an_example_is_seeded_and_says_that_it_is_synthetic(workload, tmp_path):
    def write(folder, scale):
        report = run_cli("example", workload, "-o", tmp_path / folder, "--scale", scale).json
        return b"".join(Path(name).read_bytes() for name in report["files"])

    first = write("a", 1)
    assert write("b", 1) == first
    assert b"synthetic" in first.lower()
    assert len(write("c", 4)) > 2 * len(first)


def test_an_example_makes_a_picture(example, tmp_path):
    run_cli(*example, "-o", tmp_path / "out.png")
    assert len(Image.open(tmp_path / "out.png").convert("RGB").getcolors(1 << 24)) > 100


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"", "is empty"), (b"\xff\x01\x00\xfe\xfd" * 999, "bad.dat")],
    ids=["missing", "empty", "wrong"],
)
def test_a_bad_file_is_named_with_the_cause(workload, content, cause, tmp_path):
    path = tmp_path / "bad.dat"
    if content is not None:
        path.write_bytes(content)
    outcome = run_cli(COMMANDS[workload], path, status=1)
    assert "bad.dat" in outcome.stderr
    assert cause in outcome.stderr
    assert outcome.stdout == ""


def test_a_named_backend_never_falls_back(example, tmp_path):
    no_drivers = {"OCL_ICD_VENDORS": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    for backend in ("opencl", "cuda", "hybrid"):
        outcome = run_cli(*example, "--backend", backend, status=1, env=no_drivers)
        assert "backend is not available" in outcome.stderr
    assert run_cli(*example, env=no_drivers).json["timing"]["backend"] == "openmp"


def test_devices_gives_the_reason_for_each_missing_backend(tmp_path):
    no_drivers = {"OCL_ICD_VENDORS": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    devices = {d["backend"]: d for d in run_cli("devices", env=no_drivers).json["devices"]}
    assert {name: d["available"] for name, d in devices.items()} == {
        "scalar": True,
        "openmp": True,
        "opencl": False,
        "cuda": False,
    }
    assert "OpenCL" in devices["opencl"]["reason"]
    assert "NVIDIA" in devices["cuda"]["reason"] or "nvcc" in devices["cuda"]["reason"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["melt"], "not a command"),
        (["filter"], "needs FILE"),
        (["filter", "a.png", "b.png"], "too many"),
        (["filter", "a.png", "--colour"], "--colour"),
        (["filter", "a.png", "--backend", "metal"], "not one of auto|scalar"),
        (["filter", "a.png", "--threads", "0"], "from 1 to"),
        (["filter", "a.png", "-o", "a.docx"], ".png .tif"),
        (["krige", "a.csv", "--size", "big"], "such as 1280x800"),
        (["krige", "a.csv", "--extent=-1,2,-3,4"], "minimum below"),
        (["example", "soup"], "not one of"),
        (["bench", "soup"], "not one of kriging|image"),
        (["example", "flow", "-o", ""], "-o: the name is empty"),
        (["--threads=2", "devices"], "command goes before"),
        (["devices", "-o", "a.csv"], ".json"),
        (["flow", "-"], "standard input"),
    ],
)
def test_bad_usage_is_status_2(arguments, cause):
    assert cause in run_cli(*arguments, status=2).stderr


@pytest.mark.parametrize(
    "command",
    [*COMMANDS.values(), "variogram", "search", "bench", "example", "devices", "selftest"],
)
def test_help_has_an_example(command):
    assert f"Example:\n  quadrant-cli {command} " in run_cli(command, "--help").stdout


def test_help_is_a_command_too_and_lists_the_formats():
    assert "Commands:" in run_cli("help", as_json=False).stdout
    assert ".tif .tiff .nc .asc" in run_cli("help", "krige", as_json=False).stdout


@pytest.mark.parametrize("command", ["devices", "selftest", "example image", "schedule -"])
def test_a_named_backend_is_needed_even_where_it_has_no_work(command, tmp_path):
    no_drivers = {"OCL_ICD_VENDORS": str(tmp_path)}
    output = ["-o", tmp_path / "out"] if command.startswith("example") else []
    outcome = run_cli(*command.split(), *output, "--backend=opencl", status=1, env=no_drivers)
    assert "backend is not available" in outcome.stderr


def test_a_command_with_no_other_result_saves_its_report(tmp_path):
    printed = run_cli("devices", "-o", tmp_path / "devices.json").json
    assert json.loads((tmp_path / "devices.json").read_text()) == printed


@pytest.mark.parametrize("options", ["--time=2", "--times=2", "--times=2:3"])
def test_a_film_can_be_of_one_step(options, tmp_path):
    days = rising(tmp_path, 4)
    run_cli("flow", *days, "--size=8x8", options, "-o", tmp_path / "frames")
    assert [path.name for path in tmp_path.glob("frames/*.png")] == ["frame-00002.png"]


@pytest.mark.parametrize("options", ["--series", "--streamline=9", "--time=1 --times=all"])
def test_an_option_that_does_nothing_says_so(options, tmp_path):
    (warning,) = run_cli("flow", *rising(tmp_path, 2), "--size=8x8", *options.split()).json[
        "warnings"
    ]
    assert f"{options.split('=')[0]} does nothing" in warning


def test_a_misspelt_parameter_brings_suggestions(tmp_path):
    files = run_cli("example", "telemetry", "-o", tmp_path).json["files"]
    outcome = run_cli("telemetry", *files, "--plot=temp", "-o", tmp_path / "a.png", status=1)
    assert "but it has PANEL_TEMP, BATTERY_TEMP." in outcome.stderr
    assert "--apid does nothing" in run_cli("telemetry", files[0], "--apid=100").stderr


def test_a_saved_benchmark_can_be_narrowed():
    saved = ("bench", "--from", ROOT / "docs" / "runs" / "h200.json")
    results = run_cli(*saved, "search", "--case=1000 lines").json["results"]
    assert {(row["workload"], row["case"]) for row in results} == {("search", "1000 lines")}
    assert "no such case" in run_cli(*saved, "--case=soup", status=1).stderr


def test_the_backend_picks_a_saved_timeline(tmp_path):
    saved = ("bench", "--from", ROOT / "docs" / "runs" / "h200.json", "--chart=timeline")
    figures = set()
    for backend in ("openmp", "cuda", "hybrid"):
        run_cli(*saved, "--subject=parameters", "--backend", backend, "-o", tmp_path / "a.png")
        figures.add((tmp_path / "a.png").read_bytes())
    assert len(figures) == 3


def test_a_figure_without_a_font_fails_and_says_so(tmp_path):
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    no_fonts = {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    (tmp_path / "a.csv").write_text("x,y,zinc\n0,0,1\n1,0,2\n0,1,4\n1,1,3\n2,1,5\n")
    krige = ["krige", tmp_path / "a.csv", "--nugget=0", "--psill=1", "--range=2", "--size=30x20"]

    for figure in (tmp_path / "a.png", tmp_path / "a.svg"):
        said = run_cli(*krige, "-o", figure, env=no_fonts, status=1).stderr
        assert "No font is installed" in said and "Pango" not in said
        assert not figure.exists()
    run_cli(*krige, "-o", tmp_path / "a.asc", env=no_fonts)


def test_a_failed_write_names_the_cause(example, tmp_path):
    (tmp_path / "full.png").symlink_to("/dev/full")
    assert "No space left" in run_cli(*example, "-o", tmp_path / "full.png", status=1).stderr
    assert "No such file" in run_cli(*example, "-o", tmp_path / "no" / "a.png", status=1).stderr


def test_odd_file_names_stay_valid_json(tmp_path):
    folder = os.fsencode(tmp_path) + b'/q"\\\x1f\xff'
    command = [program("quadrant-cli"), "example", "image", "--json", "-o", folder]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert 'q"\\\x1f\ufffd' in report["files"][0]
