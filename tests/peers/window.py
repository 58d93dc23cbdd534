"""Times the real window from outside: from a slider's handle moving to the picture changing.

The window runs on an X server of its own, whose screen is a file. The pointer drags the first
slider of the sidebar, and this program watches the screen's pixels by its own clock.
"""

import argparse
import ctypes
import itertools
import mmap
import os
import statistics
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from race import CLI
from wait import find_cases

# The input, and the places that the handle visits, from 0 at the left to 1 at the right.
SMALL_MEDIANS = (0.145, 0.24, 0.145, 0)  # 5, 7, 5, 3
LARGE_MEDIANS = (0.46, 0.665)  # 15, 31
CASES = {
    "nugget": ("us_precip.csv", (0.3, 0.45, 0.3, 0.15)),
    "median 3 to 7 of JPEG": ("photo.jpg", SMALL_MEDIANS),
    "median 3 to 7 of TIFF": ("micrograph.tif", SMALL_MEDIANS),
    "median 15 and 31 of JPEG": ("photo.jpg", LARGE_MEDIANS),
    "median 15 and 31 of TIFF": ("micrograph.tif", LARGE_MEDIANS),
}

# In pixels of a window of the default size. The picture's part lies right of the image's divider,
# and clear of any label that names the settings.
WIDTH, HEIGHT = 1400, 900
SLIDER_LEFT, SLIDER_RIGHT, TROUGH_HEIGHT = 33, 297, 4
PICTURE_LEFT, PICTURE_RIGHT, PICTURE_ROWS = 860, 1200, range(300, 540, 30)

POLL_S = 0.0004
MIN_QUIET_S = 0.2
GIVE_UP_S = 60
DRAG_S = 0.5


class Screen:
    """An X server's pixels, and its pointer."""

    def __init__(self, display: str, pixels: mmap.mmap) -> None:
        self.display, self.pixels = display, pixels
        header = struct.unpack(">20I", pixels[:80])  # of an XWD file, which has colours next
        self.start, self.stride = header[0] + 12 * header[19], header[12]
        self.x11, self.xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
        self.x11.XOpenDisplay.restype = ctypes.c_void_p
        self.connection = ctypes.c_void_p(self.x11.XOpenDisplay(display.encode()))

    def read_row(self, y: int, left: int, right: int) -> bytes:
        row = self.start + y * self.stride
        return self.pixels[row + 4 * left : row + 4 * right]

    def read_picture(self) -> list[bytes]:
        return [self.read_row(y, PICTURE_LEFT, PICTURE_RIGHT) for y in PICTURE_ROWS]

    def point_at(self, place: float, y: int) -> None:
        x = round(SLIDER_LEFT + place * (SLIDER_RIGHT - SLIDER_LEFT))
        self.xtest.XTestFakeMotionEvent(self.connection, 0, x, y, ctypes.c_ulong(0))
        self.x11.XFlush(self.connection)

    def press(self) -> None:
        self.xtest.XTestFakeButtonEvent(self.connection, 1, True, ctypes.c_ulong(0))
        self.x11.XFlush(self.connection)

    def find_slider(self) -> int | None:
        """The middle row of the first trough: a few rows of grey between white ones."""
        greys = [self.read_row(y, SLIDER_RIGHT - 9, SLIDER_RIGHT - 8)[0] for y in range(HEIGHT)]
        for y in range(1, HEIGHT - TROUGH_HEIGHT):
            above, *trough, below = greys[y - 1 : y + TROUGH_HEIGHT + 1]
            if above == below == 255 and len(set(trough)) == 1 and trough[0] < 255:
                return y + TROUGH_HEIGHT // 2
        return None


@contextmanager
def running(command: list[str], **options: object) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, text=True, **options) as process:  # type: ignore[call-overload]
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def open_screen(folder: str, has_opengl: bool) -> Iterator[Screen]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", folder]
    command += [
        "-nolisten",
        "tcp",
        "-nocursor",
        "+extension" if has_opengl else "-extension",
        "GLX",
    ]
    if "XKB_CONFIG_ROOT" in os.environ:
        command += ["-xkbdir", os.environ["XKB_CONFIG_ROOT"]]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout is not None
        display = ":" + server.stdout.readline().strip()
        with Path(folder, "Xvfb_screen0").open("rb") as file:
            yield Screen(display, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ))


@dataclass
class Move:
    """In milliseconds since the pointer moved."""

    handle: float
    first: float
    final: float


def move(screen: Screen, y: int, place: float, quiet_s: float) -> Move:
    """The picture is final once it has stood still for `quiet_s`."""
    handle, picture = screen.read_row(y, SLIDER_LEFT, SLIDER_RIGHT), screen.read_picture()
    handle_s = None
    changes: list[float] = []
    start = time.perf_counter()
    screen.point_at(place, y)
    while True:
        time.sleep(POLL_S)
        now = time.perf_counter() - start
        if handle_s is None and screen.read_row(y, SLIDER_LEFT, SLIDER_RIGHT) != handle:
            handle_s = now
        if (shown := screen.read_picture()) != picture:
            picture = shown
            changes.append(now)
        if handle_s is not None and changes and now > changes[-1] + quiet_s:
            return Move(1000 * handle_s, 1000 * changes[0], 1000 * changes[-1])
        if now > GIVE_UP_S:
            raise TimeoutError("the picture did not follow the slider")


def drag(screen: Screen, y: int, places: tuple[float, ...]) -> float:
    """Pictures a second, while the handle goes to the next place sixty times a second."""
    picture, count, step = screen.read_picture(), 0, -1
    start = changed = time.perf_counter()
    while (now := time.perf_counter()) < start + DRAG_S:
        if step < int(60 * (now - start)):
            step += 1
            # An odd cycle, so that a window that takes every second place still sees changes.
            screen.point_at((*places, statistics.mean(places))[step % (len(places) + 1)], y)
        if (shown := screen.read_picture()) != picture:
            count += now > changed + 0.005  # one frame can reach the screen in parts
            picture, changed = shown, now
        time.sleep(POLL_S)
    return count / DRAG_S


def wait_for_slider(screen: Screen, settle_s: float) -> int:
    """The sidebar has its final layout once there is a picture."""
    deadline = time.perf_counter() + GIVE_UP_S
    while len(set(b"".join(screen.read_picture()))) < 16:
        if time.perf_counter() > deadline:
            raise TimeoutError("the window showed no picture")
        time.sleep(0.02)
    time.sleep(settle_s)
    if (y := screen.find_slider()) is None:
        raise LookupError("the sidebar has no slider")
    return y


def time_window(
    command: list[str], renderer: str, places: tuple[float, ...], options: argparse.Namespace
) -> tuple[list[Move], float]:
    with tempfile.TemporaryDirectory() as home, open_screen(home, renderer != "cairo") as screen:
        own = {f"XDG_{kind}_HOME": home for kind in ("CONFIG", "DATA", "STATE")}
        own |= {"DISPLAY": screen.display, "GDK_BACKEND": "x11", "GSK_RENDERER": renderer}
        own |= {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "GTK_A11Y": "none"}
        with running(command, env=os.environ | own):
            y = wait_for_slider(screen, options.settle)
            # A handle that is held still goes into its fine mode, so it leaves at once.
            screen.point_at(0.1, y)
            screen.press()
            time.sleep(0.05)
            # That move also shows how long a draft can stand before the final picture comes.
            quiet_s = MIN_QUIET_S + 1.5e-3 * move(screen, y, places[-1], options.settle).final
            visits = itertools.islice(itertools.cycle(places), options.moves)
            moves = [move(screen, y, place, quiet_s) for place in visits]
            return moves, drag(screen, y, places)


def print_row(labels: list[str], moves: list[Move], rate: float) -> None:
    firsts = [move.first - move.handle for move in moves]
    times = [
        statistics.median(move.handle for move in moves),
        statistics.median(firsts),
        max(firsts),
        statistics.median(move.final - move.handle for move in moves),
    ]
    print(
        "|", " | ".join([*labels, *(f"{ms:.1f}" for ms in times), f"{rate:.0f}"]), "|", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the cases that match")
    parser.add_argument("--backends", default="auto,openmp", help="%(default)s")
    parser.add_argument("--renderers", default="cairo,opengl", help="GTK's: %(default)s")
    parser.add_argument("--moves", type=int, default=12)
    parser.add_argument("--settle", type=float, default=2, help="seconds that any picture comes in")
    parser.add_argument("--window", default=CLI.removesuffix("-cli"), help="the program to time")
    parser.add_argument("--inputs", type=Path, help="a folder that keeps the inputs between runs")
    options = parser.parse_args()
    ways = list(itertools.product(options.backends.split(","), options.renderers.split(",")))

    print(
        "| Slider | Backend | Renderer | Pointer to handle, ms | Handle to first picture ", end=""
    )
    print("| At worst | To final picture | Pictures a second |\n|---|---|---" + "|--:" * 5 + "|")
    files = {name: [file] for name, (file, _) in CASES.items()}
    for name, paths in find_cases(files, options.pattern, options.inputs):
        file, places = CASES[name]
        for backend, renderer in ways:
            command = [options.window, paths[file], "--backend", backend]
            print_row([name, backend, renderer], *time_window(command, renderer, places, options))


if __name__ == "__main__":
    main()
