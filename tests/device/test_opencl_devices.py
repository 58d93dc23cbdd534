"""The workloads on OpenCL devices that fail, lack doubles, are small or are slow."""

import numpy as np
import pytest
from device.poses import MIB, run_posed
from PIL import Image
from support import run_cli

WORKLOADS = ["kriging", "image", "telemetry", "flow", "search"]


def run_beside_the_cpu(pose, command, extension, folder, *options):
    """Checks that the posed device leaves the same file as the CPU."""
    paths = [folder / f"{name}{extension}" for name in ("cpu", "posed")]
    run_cli(*command, "--backend", "openmp", "-o", paths[0])
    outcome = run_posed(pose, *command, *options, "-o", paths[1])
    assert paths[1].read_bytes() == paths[0].read_bytes()
    return outcome


def lanes_of(outcome):
    return {lane["device"]: lane["share"] for lane in outcome.json["timing"]["lanes"]}


FAILURES = {
    "kriging": "fail=qd_kriging",
    "image": "fail=qd_filter",
    "telemetry": "fail=qd_telemetry",
    "flow": "fail=qd_flow_convolve",
    "search": "fail=qd_search",
}


@pytest.mark.parametrize("workload", WORKLOADS)
@pytest.mark.parametrize("what", ["kernel", "download"])
def test_a_command_that_fails_after_it_was_accepted_is_an_error(commands, workload, what, tmp_path):
    command, extension = commands[workload]
    # The first download is that of the known-answer run.
    pose = FAILURES[workload] if what == "kernel" else "fail=download after=1"
    output = tmp_path / f"result{extension}"
    outcome = run_posed(pose, *command, "--backend", "opencl", "-o", output, status=1)
    assert "OpenCL failed on Posed device 0" in outcome.stderr
    assert not output.exists()


@pytest.mark.parametrize("workload", WORKLOADS)
def test_the_cpu_redoes_a_command_that_failed(commands, workload, tmp_path):
    pose = f"gpu {FAILURES[workload]}"
    outcome = run_beside_the_cpu(pose, *commands[workload], tmp_path, "--backend", "hybrid")
    assert any("The CPU does the work instead" in text for text in outcome.json["warnings"])


@pytest.mark.parametrize("workload", ["image", "telemetry", "flow", "search"])
def test_a_gpu_without_doubles_takes_the_work(commands, workload, tmp_path):
    pose = "gpu no-doubles"
    outcome = run_beside_the_cpu(pose, *commands[workload], tmp_path, "--backend", "opencl")
    assert outcome.json["timing"]["device"] == "Posed device 0"
    assert outcome.json["warnings"] == []


@pytest.mark.parametrize("workload", WORKLOADS)
@pytest.mark.parametrize("backend_name", ["hybrid", "auto"])
def test_shared_work_keeps_its_answers_without_doubles(commands, workload, backend_name, tmp_path):
    options = ["--backend", backend_name, "--repeat", "1"]
    run_beside_the_cpu("gpu no-doubles", *commands[workload], tmp_path, *options)


@pytest.mark.parametrize(("op", "centre"), [("sharpen", 9), ("edge", 8)])
@pytest.mark.parametrize("exponents", [(0, 1), (-30, 30), (-149, -120), (120, 128), (-149, 128)])
def test_float_sums_without_doubles_round_as_doubles_do(op, centre, exponents, tmp_path):
    random = np.random.default_rng(1)
    shape = (120, 150)
    # Few digits bring exact ties and cancellations.
    digits = np.where(random.random(shape) < 0.5, random.uniform(-1, 1, shape), 0.5)
    values = np.ldexp(digits, random.integers(*exponents, shape)).astype(np.float32)
    values[random.random(shape) < 0.2] = 0
    Image.fromarray(values).save(tmp_path / "in.tif")

    command = ["filter", tmp_path / "in.tif", "--op", op, "-o", tmp_path / "out.raw"]
    assert run_posed("gpu no-doubles", *command, "--backend", "opencl").seen["launches"] > 0

    padded = np.pad(values.astype(float), 1, "edge")
    around = [padded[y : y + shape[0], x : x + shape[1]] for y in range(3) for x in range(3)]
    with np.errstate(over="ignore"):
        expected = (centre * around.pop(4) - sum(around)).astype(np.float32)
    assert np.array_equal(np.fromfile(tmp_path / "out.raw", "<f4").reshape(shape), expected)


@pytest.mark.parametrize(
    ("pose", "workload", "chosen"),
    [
        ("gpu integrated units=96;gpu units=16", "image", 1),
        ("gpu units=16;gpu units=60;gpu units=20", "image", 1),
        ("gpu units=60 no-doubles;gpu integrated", "image", 0),
        ("gpu units=60 no-doubles;gpu integrated", "kriging", 1),
    ],
)
def test_the_best_capable_device_is_chosen(commands, pose, workload, chosen):
    timing = run_posed(pose, *commands[workload][0], "--backend", "opencl").json["timing"]
    assert timing["device"] == f"Posed device {chosen}"


def test_a_broken_device_is_named(commands):
    broken, command = "gpu units=99 fail=download", commands["image"][0]
    report = run_posed(f"{broken};gpu integrated", *command, "--backend", "opencl").json
    assert report["timing"]["device"] == "Posed device 1"
    assert "failed on Posed device 0" in report["warnings"][0]
    refusal = run_posed(broken, *command, "--backend", "hybrid", status=1)
    assert "failed on Posed device 0" in refusal.stderr


def test_auto_passes_over_a_gpu_without_doubles_for_one_that_has_them(commands):
    command = [*commands["kriging"][0], "--size", "200x200", "--threads", "1", "--repeat", "1"]
    outcome = run_posed("gpu units=60 no-doubles;gpu integrated", *command)
    assert outcome.seen["launches"] > 0
    assert outcome.json["warnings"] == []


def test_work_is_cut_to_a_small_device(commands, tmp_path):
    wide = np.random.default_rng(1).integers(0, 65536, (120, 3000), np.uint16)
    Image.fromarray(wide).save(tmp_path / "wide.png")
    for command, extension in [
        (["filter", tmp_path / "wide.png", "--op", "median:9"], ".raw"),
        ([*commands["flow"][0], "--size", "500x1200"], ".png"),
        commands["search"],
        commands["telemetry"],
    ]:
        pose, options = "gpu memory=8 buffer=2", ["--backend", "opencl"]
        outcome = run_beside_the_cpu(pose, command, extension, tmp_path, *options)
        assert outcome.json["timing"]["backend"] == "opencl"
        assert outcome.json["warnings"] == []
        assert outcome.seen["largest_buffer"] <= 2 * MIB
        assert outcome.seen["most_pinned"] <= 2 * MIB


@pytest.mark.parametrize("pose", ["gpu buffer=0.01", "gpu group=64"])
def test_work_that_cannot_be_cut_to_fit_is_done_by_the_cpu(commands, pose, tmp_path):
    outcome = run_beside_the_cpu(pose, *commands["flow"], tmp_path, "--backend", "opencl")
    assert outcome.json["timing"]["backend"] == "openmp"
    assert "Posed device 0" in outcome.json["warnings"][0]


def test_a_slow_gpu_gets_short_launches_and_auto_leaves_it(commands):
    """In one piece, each of this grid's launches would take four seconds."""
    command = [*commands["kriging"][0], "--size", "250x800", "--threads", "1", "--repeat", "1"]
    outcome = run_posed("gpu slow=20000", *command)
    assert 0 < outcome.seen["first_launch_ms"] < 200
    assert outcome.seen["longest_launch_ms"] < 1000
    assert lanes_of(outcome).get("Posed device 0", 0) < 0.5


def test_the_checks_and_the_benchmark_skip_what_needs_doubles():
    checks = run_posed("gpu no-doubles", "selftest", "telemetry", "--backend", "opencl").json
    assert checks["failed"] == 0
    assert checks["passed"] > 0
    assert checks["skipped"] > 0

    bench = ["bench", "telemetry", "--quick", "--backend", "opencl", "--repeat", "1"]
    report = run_posed("gpu no-doubles", *bench, "--case", "@(frame-check|parameters)").json
    assert [row["case"] for row in report["results"]] == ["frame-check"]
    assert "do not suit the OpenCL device" in report["warnings"][0]
