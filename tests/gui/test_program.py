"""The window as a program: its options, and real key and pointer events from the X server."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import CACHE, HANG_SECONDS, data_file, program, run_cli

WITH_DISPLAY = Path(__file__).with_name("with-display.sh")
ENVIRONMENT = {**os.environ, "XDG_CACHE_HOME": str(CACHE), "G_DEBUG": "fatal-criticals"}

REAL_FILES = {
    "kriging": ["us_precip.csv"],
    "image": ["photos/camera_noisy.png"],
    "telemetry": ["frames/jpss1-898.cadu", "packets/jpss1.xtce.xml"],
    "flow": ["agulhas_2002.nc"],
}


def on_display(*command, status=0, **env):
    done = subprocess.run(
        [WITH_DISPLAY, *command],
        env={**ENVIRONMENT, **env},
        capture_output=True,
        text=True,
        timeout=HANG_SECONDS,
        check=False,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def assert_shows_a_picture(path):
    canvas = np.asarray(Image.open(path).convert("RGB"))[100:-120, 400:-150]
    assert len(np.unique(canvas.reshape(-1, 3), axis=0)) > 100


@pytest.mark.parametrize("pane", REAL_FILES)
def test_real_files_open_in_their_pane(pane, tmp_path):
    files = [data_file(pane, name) for name in REAL_FILES[pane]]
    on_display(program("quadrant"), *files, "--screenshot", tmp_path / "window.png")
    assert_shows_a_picture(tmp_path / "window.png")


def test_the_opengl_renderer_shows_the_example(tmp_path):
    arguments = ["--pane", "flow", "--screenshot", tmp_path / "window.png"]
    on_display(program("quadrant"), *arguments, QUADRANT_TEST_RENDERER="gl")
    assert_shows_a_picture(tmp_path / "window.png")


def test_a_backend_that_is_not_there_is_an_error(tmp_path):
    arguments = ["--backend", "cuda", "--screenshot", tmp_path / "window.png"]
    output = on_display(program("quadrant"), *arguments, status=1, CUDA_VISIBLE_DEVICES="")
    assert "The CUDA backend is not available." in output


def test_options_outrank_a_workspace(tmp_path):
    workspace = tmp_path / "work.quadrant"
    panes = {"image": {"files": ["missing.png"]}, "telemetry": {"backend": "openmp"}}
    saved = {"format": "quadrant-workspace", "version": 1, "shown": "image", "panes": panes}
    workspace.write_text(json.dumps(saved))
    options = ["--pane", "telemetry", "--backend", "cuda", "--screenshot", tmp_path / "window.png"]
    output = on_display(program("quadrant"), workspace, *options, status=1, CUDA_VISIBLE_DEVICES="")
    assert "The CUDA backend is not available." in output


def test_a_screenshot_does_not_replace_an_input(tmp_path):
    image = tmp_path / "image.png"
    Image.new("L", (8, 8)).save(image)
    assert "is an input" in on_display(program("quadrant"), image, "--screenshot", image, status=1)
    assert Image.open(image).size == (8, 8)


def test_no_display_is_an_error():
    headless = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "XDG_RUNTIME_DIR")}
    done = subprocess.run([program("quadrant")], env=headless, capture_output=True, check=False)
    assert done.returncode == 1
    assert b"no display" in done.stderr


def test_pointer_and_keys(tmp_path):
    (example,) = run_cli("example", "image", "-o", tmp_path).json["files"]
    on_display(sys.executable, Path(__file__).with_name("by_hand.py"), program("quadrant"), example)
