"""The bench command: its rows and its files."""

import csv
import json
import os
from pathlib import Path

import pytest
from charts import BLUE, BROWN, GREEN, ORANGE, find_boxes, select
from support import IS_SANITIZED, ROOT, run_cli

SAVED = ROOT / "tests" / "gui" / "formats" / "version-1.json"


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    if IS_SANITIZED:
        pytest.skip("a whole benchmark run takes minutes under the sanitizers")
    folder = tmp_path_factory.mktemp("bench")
    path, cache = folder / "run.json", {"XDG_CACHE_HOME": str(folder)}
    return run_cli("bench", "--quick", "-o", path, env=cache).json, path


def test_a_quick_run_covers_every_workload_and_all_agree(quick):
    rows = quick[0]["results"]
    names = {"kriging", "image", "search", "telemetry", "flow", "schedule"}
    assert {row["workload"] for row in rows} == names
    for row in rows + quick[0]["ceilings"]:
        timing = row["timing"]
        assert timing["total_ms"] > 0
        assert row["agrees"] or timing["estimated"] or row["simulated"], row["case"]


@pytest.mark.parametrize(
    "subject",
    ["kriging", "sharpen", "median3", "median7", "search", "frames", "parameters", "lic"],
)
def test_every_subject_has_its_ladder_and_its_ceiling(subject, quick, tmp_path):
    for chart in ("ladder", "ceilings", "timeline"):
        options = ("--subject", subject, "--chart", chart, "-o", tmp_path / "a.png")
        run_cli("bench", "--from", quick[1], *options)
        drawn = select(tmp_path / "a.png", BLUE, ORANGE, GREEN, BROWN)
        # An empty chart has under 2,000 pixels of these colours.
        assert drawn.sum() > 3000, chart


def test_a_roof_far_below_the_kernel_is_drawn(tmp_path):
    run = json.loads(SAVED.read_text())
    for row in run["ceilings"]:
        if row["case"] == "byte":
            row["timing"]["kernel_ms"] *= 1e5
    (tmp_path / "run.json").write_text(json.dumps(run))
    options = ("--subject", "frames", "--chart", "ceilings", "-o", tmp_path / "a.png")
    run_cli("bench", "--from", tmp_path / "run.json", *options)
    drawn = select(tmp_path / "a.png", BLUE)
    (roof,), (dot,) = find_boxes(drawn, 400, 1), find_boxes(drawn, 11, 11)
    assert dot.y < roof.y


def test_a_saved_run_reads_back_whole(quick, tmp_path):
    run_cli("bench", "--from", quick[1], "-o", tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(quick[1].read_text())


def test_a_timeline_accounts_for_the_device(backend, tmp_path):
    case = ("--quick", "--case", "frame-check", "--backend", backend)
    run_cli("bench", "telemetry", *case, "-o", tmp_path / "a.json")
    row = json.loads((tmp_path / "a.json").read_text())["results"][-1]
    kinds = {span[0] for span in row.get("timeline", [])} - {"host"}
    expected = {"scalar": set(), "openmp": {"kernel"}}
    assert kinds == expected.get(backend, {"upload", "kernel", "download"})


def test_the_trace_has_streams_that_overlap(tmp_path):
    run_cli("bench", "--from", SAVED, "-o", tmp_path / "a.trace")
    events = json.loads((tmp_path / "a.trace").read_text())["traceEvents"]
    names = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    spans = [e for e in events if e["ph"] == "X" and "stream" in names[e["tid"]]]
    assert "NVIDIA H200, stream 2" in names.values()
    assert sum(e["dur"] for e in spans) > max(e["ts"] + e["dur"] for e in spans)


def test_a_saved_runs_text_stays_text(tmp_path):
    path = tmp_path / "odd.json"
    path.write_text(SAVED.read_text().replace("NVIDIA H200", "=1+<b>"))
    run_cli("bench", "--from", path, "-o", tmp_path / "a.csv")
    assert "'=1+<b>" in {row["device"] for row in csv.DictReader((tmp_path / "a.csv").open())}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (('"version": 1', '"version": 2'), "newer Quadrant"),
        (('"total_ms"', '"other"'), "Result 1 lacks"),
        (("]}", ""), "odd.json"),
        (("quadrant-benchmark", "soup"), "not a file in the format"),
    ],
)
def test_a_bad_saved_run_is_refused(change, cause, tmp_path):
    path = tmp_path / "odd.json"
    path.write_text(SAVED.read_text().replace(*change))
    assert cause in run_cli("bench", "--from", path, status=1).stderr


def test_a_one_off_job_leaves_the_gpu_drivers_alone(tmp_path):
    (image,) = run_cli("example", "image", "-o", tmp_path).json["files"]
    log = tmp_path / "loaded"
    run_cli(
        "filter", image, "--op", "sobel", env={"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(log)}
    )
    loaded = "".join(Path(tmp_path, n).read_text() for n in os.listdir(tmp_path) if "loaded" in n)
    assert "libpng" in loaded
    assert not any(name in loaded for name in ("libcuda", "libOpenCL", "libgdal", "libnetcdf"))


@pytest.mark.parametrize("backend", ["hybrid"], indirect=True)
def test_the_hybrid_can_be_measured_alone(backend):
    case = ("--quick", "--case", "frame-check", "--backend", backend)
    (row,) = run_cli("bench", "telemetry", *case).json["results"]
    assert (row["backend"], row["agrees"]) == (backend, True)
