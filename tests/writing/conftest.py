import functools
import itertools
import shutil
import subprocess

import numpy as np
import pytest
from flow.currents import rising
from PIL import Image
from support import BUILD, ROOT
from writing.writers import contents, run

numbers = itertools.count()


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """A folder with a small input for each command."""
    folder = tmp_path_factory.mktemp("inputs")
    random = np.random.default_rng(1)
    # With no header, the values get a name of the program's own.
    lon, lat = random.uniform(5, 9, 80), random.uniform(45, 48, 80)
    np.savetxt(folder / "gauges.csv", np.c_[lon, lat, 2 + np.sin(lon * 3) + lat / 99], "%.4f", ",")
    Image.fromarray(random.integers(0, 255, (40, 60, 3), np.uint8)).save(folder / "photo.png")
    np.savetxt(folder / "costs.csv", random.uniform(1, 2, (20, 3)), "%.3f", ",")
    shutil.copy(ROOT / "docs" / "runs" / "h200.json", folder / "bench.json")
    run(["example", "telemetry"], folder)
    (folder / "synthetic-pass.cadu").rename(folder / "pass.cadu")
    (folder / "synthetic-pass.xtce.xml").rename(folder / "pass.xml")
    (folder / "currents").mkdir()
    rising(folder / "currents", 3)
    return folder


def new_folder(inputs):
    folder = inputs / f"run-{next(numbers)}"
    folder.mkdir()
    return folder


@pytest.fixture
def folder(inputs):
    """An empty folder beside the inputs."""
    folder = new_folder(inputs)
    yield folder
    folder.chmod(0o755)
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def written_by(inputs):
    @functools.cache
    def write(writer):
        if writer.target.endswith((".mp4", ".webm")) and not shutil.which("ffmpeg"):
            pytest.skip("no ffmpeg")
        folder = new_folder(inputs)
        run(writer.arguments(), folder)
        return contents(folder)

    return write


@pytest.fixture
def expected(writer, written_by):
    """What the writer leaves in an empty folder when all goes well."""
    assert written_by(writer)
    return written_by(writer)


@pytest.fixture
def old(folder, expected):
    """Fills the folder with older files under the writer's names."""
    for name in expected:
        (folder / name).write_text(f"the old {name}")
    return contents(folder)


@pytest.fixture(scope="session")
def foreign(tmp_path_factory):
    """An environment with Chinese words and decimal commas."""
    locales = tmp_path_factory.mktemp("locales")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", locales / "de_DE.UTF-8"], check=True)
    return {
        "LOCPATH": str(locales),
        "LC_ALL": "de_DE.UTF-8",
        "LANGUAGE": "zh_CN",
        "QUADRANT_LOCALE_DIR": str(BUILD / "po"),
    }
