"""Works the image pane with xdotool. Run on a display as: by_hand.py QUADRANT NOISY_IMAGE"""

import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np
from PIL import ImageGrab

CANVAS = (345, 130, 1335, 680)
DIVIDER = (840, 420)


def xdotool(*arguments: object) -> str:
    command = ["xdotool", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=60).stdout


def roughness() -> float:
    """How much neighbouring pixels of the canvas differ, which is mostly the noise on show."""
    grey = np.asarray(ImageGrab.grab(CANVAS).convert("L"), dtype=float)
    return float(np.abs(np.diff(grey)).mean())


def wait_for(what: str, holds: Callable[[float], bool]) -> float:
    """Returns the roughness once it is steady and as wanted."""
    last = -1.0
    for _ in range(300):
        now = roughness()
        if now == last and holds(now):
            return now
        last = now
        time.sleep(0.2)
    raise AssertionError(f"{what}: the roughness stayed at {last}")


def main(quadrant: str, image: str) -> None:
    with subprocess.Popen([quadrant, image]) as process:
        try:
            window = xdotool("search", "--sync", "--onlyvisible", "--name", "^Quadrant$").split()[0]
            xdotool("windowfocus", "--sync", window)
            half = wait_for("opening", lambda value: value > 5)

            xdotool("mousemove", *DIVIDER, "sleep", 0.2, "mousedown", 1, "sleep", 0.2)
            xdotool("mousemove", 1000, 420, "sleep", 0.2, "mousemove", 1300, 420, "sleep", 0.2)
            xdotool("mouseup", 1, "mousemove", 700, 400)
            whole = wait_for("dragging the divider", lambda value: value > 1.5 * half)

            xdotool("click", "--repeat", 8, 4)
            wait_for("zooming with the wheel", lambda value: value < 0.5 * whole)

            xdotool("key", "0")
            wait_for("fitting with a key", lambda value: value == whole)

            xdotool("key", "ctrl+q")
            assert process.wait(timeout=60) == 0
        finally:
            process.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
