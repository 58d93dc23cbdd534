import numpy as np
import pytest
from PIL import Image
from support import run_cli


@pytest.fixture(scope="session")
def commands(tmp_path_factory):
    """For each workload, a command on a small input, and the extension of an exact output."""
    folder = tmp_path_factory.mktemp("inputs")

    def example(workload):
        return run_cli("example", workload, "-o", folder).json["files"]

    random = np.random.default_rng(16)
    Image.fromarray(random.integers(0, 65536, (300, 400), np.uint16)).save(folder / "noise.png")
    capture, dictionary = example("telemetry")
    return {
        "kriging": (["krige", *example("kriging"), "--size", "64x48"], ".csv"),
        "image": (["filter", folder / "noise.png", "--op", "median:5"], ".raw"),
        "telemetry": (["telemetry", capture, "--dictionary", dictionary], ".csv"),
        "flow": (["flow", *example("flow"), "--size", "100x520"], ".png"),
        "search": (["search", "watchdog", *example("search")], ".csv"),
    }
