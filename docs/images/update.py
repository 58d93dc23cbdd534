"""Retakes the manual's screenshots, from the synthetic examples: update.py [PATH/TO/quadrant]

The timing strips are real, so run it on an idle machine.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PANES = ["kriging.jpg", "image.jpg", "telemetry.png", "flow.jpg"]
ARGUMENTS = {name: ["--pane", Path(name).stem] for name in [*PANES[:-1], "search.png"]}
ARGUMENTS["lab.png"] = [str(ROOT / "docs/runs/h200.json")]
GAP = 12

# Two clouds, sixteen days after their release.
CLOUDS = {"tool": "drift", "release": "-44.6,32.6 -33.4,33.6", "radius": 45}
DRIFT = {"files": [], "settings": {"time": "16"}, "view": CLOUDS}


def take(quadrant: str, arguments: list[str]) -> Image.Image:
    with tempfile.NamedTemporaryFile(suffix=".png") as file:
        command = [quadrant, *arguments, "--screenshot", file.name]
        subprocess.run([ROOT / "tests/gui/with-display.sh", *command], check=True)
        return Image.open(file.name).convert("RGB")


def take_drift(quadrant: str) -> Image.Image:
    workspace = {"format": "quadrant-workspace", "version": 2, "shown": "flow"}
    with tempfile.NamedTemporaryFile("w", suffix=".quadrant") as file:
        json.dump({**workspace, "panes": {"flow": DRIFT}}, file)
        file.flush()
        return take(quadrant, [file.name])


def draw_block_model(quadrant: str) -> Image.Image:
    """Lines of leaning holes through a dipping lens and a small pod."""
    random = np.random.default_rng(2)
    collars = np.mgrid[20:400:60, 50:300:55].reshape(2, -1).T + random.normal(0, 6, (35, 2))
    hole, depth = np.repeat(np.arange(35), 35), np.tile(np.arange(2, 140, 4), 35)
    x, y, z = collars[hole, 0], collars[hole, 1] - 0.25 * depth, -depth
    lens = ((x - 160) / 120) ** 2 + ((y - 150) / 85) ** 2 + ((z + 20 + 0.25 * x) / 24) ** 2
    pod = ((x - 330) / 45) ** 2 + ((y - 90) / 45) ** 2 + ((z + 40) / 22) ** 2
    copper = 0.3 + 2.4 * np.exp(-lens) + 2 * np.exp(-pod) + random.normal(0, 0.04, len(x))
    with tempfile.TemporaryDirectory() as folder:
        table, picture = Path(folder, "holes.csv"), Path(folder, "holes.png")
        rows = np.column_stack([hole, x, y, z, copper])
        np.savetxt(table, rows, "%.5g", ",", header="hole,x,y,z,Cu", comments="")
        options = ["--z=z", "--in-3d", "--threshold=1.3", "--level=-85", "--units=%"]
        options += ["--title=A synthetic copper deposit", "-o", str(picture)]
        subprocess.run([f"{quadrant}-cli", "krige", table, *options], check=True)
        return Image.open(picture).convert("RGB").reduce(2)


def draw_drift(quadrant: str) -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([f"{quadrant}-cli", "example", "flow", "-o", folder], check=True)
        currents, picture = next(Path(folder).glob("*.nc")), Path(folder, "cloud.png")
        options = ["--release=-43,33.9", "--count=20000", "--radius=50", "--diffusivity=50"]
        options += ["--days=20", "--size=1100x620", "-o", str(picture)]
        subprocess.run([f"{quadrant}-cli", "drift", currents, *options], check=True)
        return Image.open(picture).convert("RGB")


def save(image: Image.Image, name: str, quality: int = 75) -> None:
    small = image.quantize(256, kmeans=1) if name.endswith(".png") else image
    small.save(HERE / name, optimize=True, quality=quality)


def main(quadrant: str = str(ROOT / "build/app/quadrant")) -> None:
    shots = {name: take(quadrant, arguments) for name, arguments in ARGUMENTS.items()}
    shots["flow.jpg"] = take_drift(quadrant)
    shots["kriging-3d.jpg"] = draw_block_model(quadrant)
    shots["drift.jpg"] = draw_drift(quadrant)
    for name, shot in shots.items():
        save(shot, name)

    width, height = (side * 3 // 5 for side in shots[PANES[0]].size)
    montage = Image.new("RGB", (2 * width + GAP, 2 * height + GAP), "#9a9996")
    for i, name in enumerate(PANES):
        corner = (i % 2 * (width + GAP), i // 2 * (height + GAP))
        montage.paste(shots[name].resize((width, height), Image.Resampling.LANCZOS), corner)
    save(montage, "panes.jpg", quality=66)


if __name__ == "__main__":
    main(*sys.argv[1:])
