"""quadrant-spark on a real cluster gives the frames of a local run."""

import ast
import importlib.util
import ipaddress
import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from spark.cluster import (
    PYTHON,
    VENV,
    find_family,
    finish,
    kill_family,
    launch,
    run_cluster,
    wait_until,
)
from support import DATA, ROOT, program, run_cli

SOURCE = ROOT / "app/spark/quadrant_spark.py"
SMALL = ("--size=160x100", "--times=all")
needs_spark = pytest.mark.skipif(not PYTHON.exists(), reason="no PySpark: ./dev test installs it")


def read_frames(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.png")}


@pytest.fixture(scope="module")
def year(tmp_path_factory):
    """The Agulhas year or, without the reference data, as many frames of the example."""
    if DATA.is_dir():
        return (DATA / "flow" / "agulhas_2002.nc", *SMALL)
    files = run_cli("example", "flow", "-o", tmp_path_factory.mktemp("example")).json["files"]
    steps = len(run_cli("flow", *files, "--size=8x8").json["times"])
    return (*files, *SMALL, f"--substeps={365 // steps}")


@pytest.fixture(scope="module")
def expected(year, tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    run_cli("flow", *year, "--backend=openmp", "-o", folder)
    frames = read_frames(folder)
    assert len(set(frames.values())) > 300
    return frames


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with run_cluster(tmp_path_factory.mktemp("cluster")) as running:
        yield running


def list_listening(processes):
    """The addresses on which these processes and their descendants accept connections."""
    sockets = set()
    for pid in (pid for process in processes for pid in find_family(process.pid)):
        with suppress(OSError):
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with suppress(OSError):
                    sockets.add(str(descriptor.readlink()))

    for table in Path("/proc/net").glob("tcp*"):
        for row in map(str.split, table.read_text().splitlines()[1:]):
            if row[3] == "0A" and f"socket:[{row[9]}]" in sockets:
                raw = bytes.fromhex(row[1].partition(":")[0])
                address = ipaddress.ip_address(
                    b"".join(raw[i : i + 4][::-1] for i in range(0, len(raw), 4))
                )
                yield getattr(address, "ipv4_mapped", None) or address


@needs_spark
def test_two_unequal_workers_give_the_frames_of_a_local_run(cluster, year, expected, tmp_path):
    launcher = cluster.launch(*year, "-o", tmp_path)
    wait_until(lambda: any(tmp_path.glob("*.png")) or launcher.poll() is not None)
    addresses = list(list_listening([launcher, *cluster.daemons.values()]))
    report = finish(launcher)
    assert addresses and all(address.is_loopback for address in addresses)

    assert read_frames(tmp_path) == expected
    assert (report["frames"], report["warnings"]) == (len(expected), [])
    fast, slow = sorted(report["executors"], key=lambda each: "plain C" in each["devices"][0])
    assert "plain C" in slow["devices"][0] and "plain C" not in fast["devices"][0]
    assert fast["planned"] * fast["frame_seconds"] == pytest.approx(
        slow["planned"] * slow["frame_seconds"],
        abs=max(fast["frame_seconds"], slow["frame_seconds"]),
    )
    assert fast["frames"] > 4 and slow["frames"] > 4
    assert fast["frames"] + slow["frames"] >= len(expected)


@needs_spark
def test_killing_a_worker_midway_loses_no_frame(cluster, year, expected, tmp_path):
    """Even shares are not stolen, so the lost frames are redone by Spark's retry."""
    launcher = cluster.launch(*year, "--policy=even", "-o", tmp_path)
    wait_until(lambda: len(list(tmp_path.glob("*.png"))) > 100 or launcher.poll() is not None)
    kill_family(cluster.daemons["slow"])
    report = finish(launcher)

    assert read_frames(tmp_path) == expected
    assert len(report["warnings"]) == 1
    assert "its partition ran elsewhere" in report["warnings"][0]


@needs_spark
def test_local_is_the_default_and_resumes(year, expected, tmp_path):
    output = ("-o", "my frames/")
    run_cli("flow", *year, "--frames=0:20", "-o", tmp_path / "my frames")
    for name in sorted(expected)[40:]:
        (tmp_path / "my frames" / name).write_bytes(expected[name])

    report = finish(launch(*year, *output, cwd=tmp_path))
    assert (report["frames_resumed"], report["executors"][0]["frames"]) == (len(expected) - 20, 20)
    assert read_frames(tmp_path / "my frames") == expected
    assert finish(launch(*year, *output, cwd=tmp_path))["executors"] == []


@needs_spark
def test_the_submitted_master_is_used(year, expected, tmp_path):
    """The output's path also has ".." after a symbolic link."""
    home = next(VENV.glob("lib/python*/site-packages/pyspark"))
    (tmp_path / "real" / "inner").mkdir(parents=True)
    (tmp_path / "link").symlink_to("real/inner")
    submitted = launch(
        *year,
        "--times=0:1",
        "--output=link/../frames",
        cwd=tmp_path,
        by=(home / "bin" / "spark-submit", "--master", "local[97]", SOURCE),
        SPARK_HOME=str(home),
        QUADRANT_CLI=str(program("quadrant-cli")),
    )
    output, _ = submitted.communicate(timeout=300)
    (executor,) = json.loads(output.splitlines()[-1])["executors"]
    assert (executor["cores"], bool(executor["host"])) == (97, True)
    first = min(expected)
    assert read_frames(tmp_path / "real" / "frames") == {first: expected[first]}


@needs_spark
def test_an_executor_that_fails_says_why(year, tmp_path):
    absent = "--backend=opencl --device=200"
    messages = finish(launch(*year, "-o", tmp_path, QUADRANT_SPARK_OPTIONS=absent), 1)
    assert "is left out" in messages and "OpenCL backend is not available" in messages
    assert "No executor is left" in messages


@needs_spark
def test_mistakes_are_found_before_spark_starts(year, tmp_path):
    assert "No such file" in finish(launch(tmp_path / "absent.nc", "-o", tmp_path), 1)
    assert "--stpes" in finish(launch(*year, "--stpes=3", "-o", tmp_path), 2)
    assert "to a folder" in finish(launch(*year, "-o", tmp_path / "a.mp4"), 2)
    assert "Cannot run" in finish(
        launch(*year, "-o", tmp_path, QUADRANT_CLI=str(tmp_path / "no")), 1
    )


@pytest.fixture(scope="module")
def launcher():
    spec = importlib.util.spec_from_file_location("launcher", SOURCE)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_an_old_python_gets_a_plain_message():
    ast.parse(SOURCE.read_text(), feature_version=(3, 7))
    pose = "import runpy, sys; sys.version_info = (3, 9, 2); runpy.run_path(sys.argv[1])"
    done = subprocess.run(
        [sys.executable, "-c", pose, SOURCE], capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "needs Python 3.10 or later" in done.stderr


@pytest.mark.parametrize("host", ["node7", "10.0.0.7", "[fe80::7]"])
def test_a_host_is_known_with_or_without_its_port(host, launcher):
    assert launcher.parse_host(host) == launcher.parse_host(f"{host}:4040") == host


def test_frames_are_spelt_in_runs(launcher):
    assert launcher.format_frames([3, 4, 5, 9, 20, 19, 18, 1, 0]) == "3:6,9,21:18,2:0"


def test_each_spare_frame_has_one_thief_and_the_last_go_first(launcher):
    shares = launcher.split_frames(list(range(30)), [10, 0, 15, 5])
    spare = [launcher.share_spare(shares, thief) for thief in range(4)]
    assert sorted(sum(spare, [])) == list(range(30))
    assert not any(set(mine) & set(theirs) for mine, theirs in zip(shares, spare, strict=True))
    assert launcher.share_spare([[0, 1], [2, 3, 4]], 0) == [4, 3, 2]
