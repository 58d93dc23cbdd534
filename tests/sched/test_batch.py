"""flow --times: every lane and policy gives the same frames, and a batch resumes."""

import os
import subprocess
import time

import pytest
from flow.currents import rising
from support import program, run_cli

SMALL = ("--size=64x48", "--steps=8", "--texture-only")


def read_frames(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def identities(folder):
    """What changes when a frame is written again."""
    return {p.name: (p.stat().st_ino, p.stat().st_mtime_ns) for p in folder.glob("*.png")}


@pytest.fixture(scope="module")
def days(tmp_path_factory):
    return rising(tmp_path_factory.mktemp("days"), 12)


@pytest.fixture(scope="module")
def expected(days, tmp_path_factory):
    """Each step drawn by a command of its own."""
    folder = tmp_path_factory.mktemp("singles")
    for step in range(len(days)):
        run_cli("flow", *days, *SMALL, "--time", step, "-o", folder / f"frame-{step:05}.png")
    frames = read_frames(folder)
    assert len(set(frames.values())) == len(days)
    return frames


@pytest.fixture
def batch(days, tmp_path):
    def run(*options, times="all", **keywords):
        return run_cli(
            "flow", *days, *SMALL, "--times", times, "-o", tmp_path, *options, **keywords
        )

    return run


def test_every_backend_gives_the_same_frames(backend, batch, expected, tmp_path):
    report = batch("--backend", backend).json
    assert (report["frames"], report["timing"]["backend"]) == (12, backend)
    assert read_frames(tmp_path) == expected


@pytest.mark.parametrize("policy", ["even", "fifo", "lpt", "lst"])
def test_every_policy_gives_the_same_frames(policy, batch, expected, unavailable, tmp_path):
    if {"opencl", "cuda"} <= set(unavailable):
        pytest.skip("no device to share the work with")
    report = batch("--backend=hybrid", "--policy", policy).json
    lanes = report["batch"]["lanes"]
    assert read_frames(tmp_path) == expected
    assert len(lanes) == len(report["timing"]["lanes"]) >= 2
    assert sum(lane["planned"] for lane in lanes) == sum(lane["frames"] for lane in lanes) == 12
    assert report["batch"]["lower_bound"] <= report["batch"]["policies"][policy] * (1 + 1e-9)
    if policy == "even":
        assert lanes[-1]["frames"] == 12 // len(lanes)


@pytest.mark.parametrize("name", ["a.svg", "a.tif"])
def test_figures_can_be_written_on_many_threads(name, days, tmp_path):
    command = ("flow", *days, "--size=64x48", "--threads=4")
    try:
        run_cli(*command, "--time=7", "-o", tmp_path / name)
    except AssertionError as failure:
        if "GDAL" not in str(failure):
            raise
        pytest.skip("no GDAL")
    assert run_cli(*command, "--times=all", "-o", tmp_path / name).json["frames"] == 12
    assert len(list(tmp_path.glob("a-*"))) == 12
    assert run_cli(*command, "--times=all", "-o", tmp_path / name).json["frames_resumed"] == 12


def test_a_killed_batch_resumes(days, tmp_path):
    command = ["flow", *days, "--size=300x200", "--substeps=6", "--times=all", "--backend=openmp"]
    folder = tmp_path / "killed"
    with subprocess.Popen(
        [program("quadrant-cli"), *command, "--threads=1", "-o", folder],
        env={**os.environ, "LC_ALL": "C.UTF-8"},
    ) as child:
        while len(identities(folder)) < 5:
            assert child.poll() is None
            time.sleep(0.002)
        child.kill()

    before = identities(folder)
    assert len(before) < 67
    report = run_cli(*command, "-o", folder).json
    assert (report["frames"], report["frames_resumed"]) == (67, len(before))
    assert before.items() <= identities(folder).items()

    run_cli(*command, "-o", tmp_path / "whole")
    assert read_frames(folder).items() >= read_frames(tmp_path / "whole").items()


def test_missing_and_cut_frames_are_redone_and_scraps_removed(batch, expected, tmp_path):
    batch()
    (tmp_path / "frame-00002.png").unlink()
    (tmp_path / "frame-00003.png").write_bytes(b"")
    (tmp_path / "frame-00004.png").write_bytes(expected["frame-00004.png"][:-20])
    (tmp_path / "frame-00005.png.Xy12zQ").write_bytes(expected["frame-00005.png"][:100])
    kept = {"frame-00006.png.backup": expected["frame-00006.png"], "notes.txt": b"mine"}
    for name, contents in kept.items():
        (tmp_path / name).write_bytes(contents)

    assert batch("--policy=fifo", "--backend=scalar").json["frames_resumed"] == 9
    assert read_frames(tmp_path) == expected | kept


def test_a_longer_batch_keeps_a_shorter_one(batch, expected, tmp_path):
    batch(times="3:6")
    assert batch().json["frames_resumed"] == 3
    assert batch(times="0:2").json["frames_resumed"] == 2
    assert read_frames(tmp_path) == expected


@pytest.mark.parametrize("option", ["--steps=20", "--size=32x32", "--passes=1", "--substeps=2"])
def test_frames_of_other_settings_are_replaced_or_refused(option, batch, expected, tmp_path):
    batch(option, times="0:6")
    before = identities(tmp_path)
    message = batch(times="0:3", status=1).stderr
    assert f"other settings ({option[2:].split('=')[0]})" in message
    assert identities(tmp_path) == before

    report = batch().json
    assert report["frames_resumed"] == 0
    assert "are replaced" in report["warnings"][0]
    assert read_frames(tmp_path) == expected


def test_a_changed_input_is_another_setting(tmp_path):
    paths = rising(tmp_path, 3)
    command = ("flow", *paths, *SMALL, "-o", tmp_path / "frames")
    run_cli(*command)
    os.utime(paths[1], (1e9, 1e9))
    report = run_cli(*command).json
    assert report["frames_resumed"] == 0
    assert "(inputs)" in report["warnings"][0]


def test_frames_without_a_record_are_not_trusted(batch, expected, tmp_path):
    (tmp_path / "frame-00001.png").write_bytes(expected["frame-00007.png"])
    assert "other settings (unknown)" in batch(times="5:8", status=1).stderr
    batch()
    assert read_frames(tmp_path) == expected


def test_a_bad_setting_costs_no_frames(batch, expected, tmp_path):
    batch()
    batch("--level=3", status=2)
    batch("--steps=9", "--backend=opencl", "--device=200", status=1)
    assert read_frames(tmp_path) == expected


def test_parts_make_up_the_whole(batch, expected, tmp_path):
    assert batch("--frames=0:3,7,7").json["frames"] == 4
    prepared = batch("--prepare").json["batch"]
    assert prepared["pending"] == [3, 4, 5, 6, 8, 9, 10, 11]
    assert prepared["lanes"][0]["frame_seconds"] > 0
    assert batch("--prepare", "--frames=4,12:6").json["batch"]["pending"] == [4, 11, 10, 9, 8, 6]

    assert "other settings" in batch("--frames=0:12", "--steps=9", status=1).stderr
    batch("--frames=12:0")
    assert read_frames(tmp_path) == expected


@pytest.mark.parametrize("frames", ["12", "0:13", "-1", "a", "1,,2", "1:", "1:2:3"])
def test_bad_frames_are_usage_errors(frames, batch):
    assert "within 0:12" in batch(f"--frames={frames}", status=2).stderr


def test_without_output_the_batch_is_only_timed(days):
    report = run_cli("flow", *days, *SMALL, "--times=all", "--repeat=3").json
    assert (report["frames"], report["timing"]["runs"]) == (12, 3)
