"""Under any memory cap, an export gives its result or a refusal, and never aborts or hangs."""

import itertools
import resource
import subprocess

import pytest
from flow.currents import rising
from image.pictures import noise, save
from support import HANG_SECONDS, IS_SANITIZED, program

FLOW = "flow 1.nc 2.nc 3.nc --steps=2"


def run_capped(command, folder, limit, megabytes, threads=2):
    return subprocess.run(
        [program("quadrant-cli"), *command.split(), "--backend=openmp", f"--threads={threads}"],
        cwd=folder,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(limit, (megabytes << 20, megabytes << 20)),
        timeout=HANG_SECONDS,
        check=False,
    )


@pytest.mark.skipif(IS_SANITIZED, reason="AddressSanitizer cannot start under a memory cap")
@pytest.mark.parametrize(
    ("command", "output"),
    [
        (f"{FLOW} --size=1000x1000 -o a.png", "a.png"),
        (f"{FLOW} --size=1000x1000 -o a.svg", "a.svg"),
        (f"{FLOW} --size=600x600 -o a.tif", "a.tif"),
        (f"{FLOW} --size=400x400 --times=all -o frames", "frames/frame-00002.png"),
        ("filter photo.tif --op=sharpen -o a.png", "a.png"),
    ],
    ids=["figure", "drawing", "geotiff", "frames", "filter"],
)
def test_each_cap_gives_a_refusal_until_one_gives_the_result(command, output, tmp_path):
    rising(tmp_path, 3)
    save(noise((1200, 1200, 3)), tmp_path / "photo.tif")
    for megabytes in itertools.count(12, 6):
        done = run_capped(command, tmp_path, resource.RLIMIT_DATA, megabytes)
        if done.returncode == 0:
            break
        assert done.returncode == 1, done.stderr
        assert "not enough memory" in done.stderr
        assert megabytes < 200 and not (tmp_path / output).exists()
    assert megabytes > 12 and (tmp_path / output).stat().st_size > 100_000


@pytest.mark.skipif(IS_SANITIZED, reason="AddressSanitizer cannot start under a memory cap")
@pytest.mark.parametrize("threads", [1, 2])
def test_a_film_that_would_not_fit_is_refused_before_its_first_frame(threads, tmp_path):
    rising(tmp_path, 3)
    command = f"{FLOW} --size=400x400 --times=all --substeps=4 -o frames"
    for megabytes in range(30, 200, 2):
        done = run_capped(command, tmp_path, resource.RLIMIT_DATA, megabytes, threads)
        if done.returncode == 0:
            break
        assert "not enough memory" in done.stderr
        assert not list(tmp_path.glob("frames/*.png"))
    assert megabytes > 30 and len(list(tmp_path.glob("frames/*.png"))) == 9


@pytest.mark.skipif(IS_SANITIZED, reason="AddressSanitizer cannot start under a memory cap")
@pytest.mark.parametrize(
    ("limit", "megabytes"), [(resource.RLIMIT_DATA, 150), (resource.RLIMIT_AS, 500)]
)
def test_a_video_is_refused_where_ffmpeg_would_spin(limit, megabytes, tmp_path):
    rising(tmp_path, 3)
    done = run_capped(f"{FLOW} --size=64x64 --times=all -o a.mp4", tmp_path, limit, megabytes)
    assert done.returncode == 1
    assert "not enough memory" in done.stderr
