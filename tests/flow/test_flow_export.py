"""GeoTIFF, numbered frames and video."""

import json
import os
import select
import shutil
import subprocess

import numpy as np
import pytest
from flow.currents import currents, rising, texture, write_netcdf
from PIL import Image
from support import program, run_cli

SMALL = ("--size=65x41", "--steps=12")
needs_ffmpeg = pytest.mark.skipif(shutil.which("ffprobe") is None, reason="no ffmpeg")


def names(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def save_geotiff(path, out, *options):
    try:
        run_cli("flow", path, *options, "-o", out)
    except AssertionError as failure:
        if "GDAL" not in str(failure):
            raise
        pytest.skip("no GDAL")
    return Image.open(out)


def test_a_geotiff_records_its_conventions(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda lon, lat: (lon < 15, 0)))
    save_geotiff(path, tmp_path / "a.tif", *SMALL)
    assert (
        b"Ocean currents. Blocks that are always exactly zero" in (tmp_path / "a.tif").read_bytes()
    )


def test_a_geotiff_is_the_map_in_its_place(tmp_path):
    variables = currents(lambda lon, lat: (1, lat), np.linspace(300, 310, 11))
    path = write_netcdf(tmp_path / "a.nc", variables)
    options = ("--extent=302,-2,314,4", "--size=120x30")
    image = save_geotiff(path, tmp_path / "a.tif", *options)
    assert image.tag_v2[33550][:2] == pytest.approx((0.1, 0.2))
    assert image.tag_v2[33922][3:5] == (-58, 4)
    assert 4326 in image.tag_v2[34735]
    alpha = np.asarray(image)[..., 3]
    assert (alpha[:, :85].min(), alpha[:, 85:].max()) == (255, 0)

    grey = save_geotiff(path, tmp_path / "b.tif", *options, "--texture-only")
    np.testing.assert_array_equal(grey, texture(path, tmp_path, *options))


def test_a_geotiff_of_the_globe_is_orthographic(tmp_path):
    grid = np.arange(0, 360, 10), np.arange(-90, 91, 10)
    path = write_netcdf(tmp_path / "a.nc", currents(lambda *_: (1, 0), *grid))
    image = save_geotiff(path, tmp_path / "a.tif", "--centre=30,-40", "--zoom=1", "--size=100x100")
    assert image.tag_v2[33922][3:5] == (-6371e3, 6371e3)
    assert {30, -40} <= set(image.tag_v2[34736])
    assert np.mean(np.asarray(image)[..., 3] == 255) == pytest.approx(np.pi / 4, abs=0.01)


def test_numbered_frames_are_the_single_pictures(backend, tmp_path):
    paths, folder = rising(tmp_path, 4), tmp_path / "new" / "frames"
    report = run_cli("flow", *paths, *SMALL, "--times=1:3", "--backend", backend, "-o", folder).json
    assert (report["frames"], names(folder)) == (2, ["frame-00001.png", "frame-00002.png"])
    run_cli("flow", *paths, *SMALL, "--time=2", "-o", tmp_path / "one.png")
    assert (folder / "frame-00002.png").read_bytes() == (tmp_path / "one.png").read_bytes()


def test_frames_between_steps_blend_the_currents(tmp_path):
    """The current rises evenly, so halfway from the first day to the third it is the second's."""
    first, second, third = rising(tmp_path, 3)
    options = (*SMALL, "--texture-only")
    run_cli("flow", first, third, *options, "--times=all", "--substeps=2", "-o", tmp_path / "a.png")
    frames = [np.asarray(Image.open(path).convert("L")) for path in sorted(tmp_path.glob("a-*"))]
    expected = texture(second, tmp_path, *SMALL)
    likeness = [np.corrcoef(frame.ravel(), expected.ravel())[0, 1] for frame in frames]
    assert len(frames) == 3
    assert likeness[1] > 0.999 > 0.9 > likeness[0]


def test_a_damaged_file_of_a_series_is_reported_and_skipped(tmp_path):
    paths = rising(tmp_path, 3)
    paths[0].write_bytes(paths[0].read_bytes()[:-100])
    report = run_cli("flow", *paths, *SMALL, "--times=all", "-o", tmp_path / "frames").json
    assert (report["frames"], len(report["times"])) == (2, 2)
    assert "1.nc: The file is cut short" in report["warnings"][0]


@pytest.mark.parametrize("times", ["3", "2:2", "0:4", "-1:2", "a:b", "0:1:2", ""])
def test_bad_times_are_usage_errors(times, tmp_path):
    paths = rising(tmp_path, 3)
    run_cli("flow", *paths, f"--times={times}", "-o", tmp_path / "frames", status=2)
    assert not (tmp_path / "frames").exists()


def describe_video(path):
    command = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", path]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["streams"][0]


@needs_ffmpeg
@pytest.mark.parametrize("name", ["a.mp4", "-b; $(c): %d.webm"])
def test_a_video_has_a_frame_to_each_step(name, tmp_path):
    paths = rising(tmp_path, 3)
    run_cli("flow", *paths, *SMALL, "--times=all", "--fps=10", "-o", tmp_path / name)
    stream = describe_video(tmp_path / name)
    assert (stream["nb_read_frames"], stream["r_frame_rate"]) == ("3", "10/1")
    assert names(tmp_path) == sorted([name, "1.nc", "2.nc", "3.nc"])


@needs_ffmpeg
def test_a_video_of_one_step_flows_downstream(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda *_: (-1, 0)))
    run_cli("flow", path, "--size=300x100", "--fps=8", "-o", tmp_path / "a.mp4")
    stream = describe_video(tmp_path / "a.mp4")
    command = ["ffmpeg", "-i", tmp_path / "a.mp4", "-f", "rawvideo", "-pix_fmt", "gray", "-"]
    raw = subprocess.run(command, check=True, capture_output=True).stdout
    frames = np.frombuffer(raw, "u1").reshape(32, stream["height"], stream["width"]).astype(float)
    before, after = frames[:2, 50:140, 80:340]
    misfit = [np.abs(np.roll(before, shift, 1) - after).mean() for shift in range(-8, 9)]
    assert np.argmin(misfit) - 8 < 0


@needs_ffmpeg
@pytest.mark.parametrize(
    ("name", "codec", "encoder"), [("a.mp4", "h264", "libx264"), ("a.webm", "vp9", "libvpx-vp9")]
)
def test_a_video_has_the_codec_that_browsers_play_or_is_refused(name, codec, encoder, tmp_path):
    command = ("flow", *rising(tmp_path, 2), *SMALL, "-o", tmp_path / name)
    run_cli(*command)
    assert describe_video(tmp_path / name)["codec_name"] == codec

    # An ffmpeg that was built without the encoder, and would choose another if it were left to.
    (tmp_path / name).unlink()
    (tmp_path / "ffmpeg").write_text(
        f"""#!/bin/sh
        case "$*" in
          *-encoders*) echo ' V..... mpeg4 MPEG-4 part 2';;
          *{encoder}*) echo "Unrecognized option 'crf'." >&2; exit 1;;
          *) exec {shutil.which("ffmpeg")} "$@";;
        esac"""
    )
    (tmp_path / "ffmpeg").chmod(0o755)
    message = run_cli(*command, status=1, env={"PATH": str(tmp_path)}).stderr
    assert f"encoder {encoder}, which this ffmpeg lacks" in message
    assert not (tmp_path / name).exists()


def test_a_stuck_encoder_ends_with_the_program(tmp_path):
    os.mkfifo(tmp_path / "alive")
    (tmp_path / "ffmpeg").write_text(f"#!/bin/sh\nexec {shutil.which('sleep')} 60 > alive\n")
    (tmp_path / "ffmpeg").chmod(0o755)
    command = [program("quadrant-cli"), "flow", *rising(tmp_path, 2), *SMALL, "-o", "a.mp4"]
    env = os.environ | {"PATH": str(tmp_path)}
    with subprocess.Popen(command, cwd=tmp_path, env=env) as film, open(tmp_path / "alive") as pipe:
        film.kill()
        assert select.select([pipe], [], [], 30)[0], "the encoder still holds the pipe open"


def test_a_missing_or_failing_encoder_is_explained_and_spares_the_old_file(tmp_path):
    paths, tools, out = rising(tmp_path, 2), tmp_path / "tools", tmp_path / "a.mp4"
    tools.mkdir()
    out.write_text("old")
    command = ("flow", *paths, "--size=600x400", "--steps=2", "-o", out)
    env = {"PATH": str(tools), "TMPDIR": str(tools)}
    assert "needs the program ffmpeg" in run_cli(*command, status=1, env=env).stderr

    (tools / "ffmpeg").write_text("#!/bin/sh\necho 'No such encoder' >&2\nexit 1\n")
    (tools / "ffmpeg").chmod(0o755)
    assert "No such encoder" in run_cli(*command, status=1, env=env).stderr
    assert (out.read_text(), names(tools)) == ("old", ["ffmpeg"])
    assert names(tmp_path) == ["1.nc", "2.nc", "a.mp4", "tools"]
