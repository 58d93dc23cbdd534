"""Retakes the manual's screenshots, from the synthetic examples: update.py [PATH/TO/quadrant]

The timing strips are real, so run it on an idle machine.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
PANES = ["kriging.jpg", "image.jpg", "telemetry.png", "flow.jpg"]
ARGUMENTS = {name: ["--pane", Path(name).stem] for name in [*PANES, "search.png"]}
ARGUMENTS["lab.png"] = [str(ROOT / "docs/runs/h200.json")]
GAP = 12


def take(quadrant: str, arguments: list[str]) -> Image.Image:
    with tempfile.NamedTemporaryFile(suffix=".png") as file:
        command = [quadrant, *arguments, "--screenshot", file.name]
        subprocess.run([ROOT / "tests/gui/with-display.sh", *command], check=True)
        return Image.open(file.name).convert("RGB")


def save(image: Image.Image, name: str, quality: int = 75) -> None:
    small = image.quantize(256, kmeans=1) if name.endswith(".png") else image
    small.save(HERE / name, optimize=True, quality=quality)


def main(quadrant: str = str(ROOT / "build/app/quadrant")) -> None:
    shots = {name: take(quadrant, arguments) for name, arguments in ARGUMENTS.items()}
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
