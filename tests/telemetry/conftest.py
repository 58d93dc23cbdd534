import csv

import pytest
from support import run_cli
from telemetry.downlink import packet


@pytest.fixture
def decode_values(tmp_path):
    """Runs the bodies as packets of APID 7. Returns the outcome and the exported columns."""

    def run(dictionary, bodies, *options, **how):
        packets = (packet(7, index, body) for index, body in enumerate(bodies))
        files = [tmp_path / "packets", "--dictionary", tmp_path / "mission.def"]
        files[0].write_bytes(b"".join(packets))
        files[2].write_bytes(dictionary if isinstance(dictionary, bytes) else dictionary.encode())
        outcome = run_cli("telemetry", *files, "--values-out", tmp_path, *options, **how)
        if not (tmp_path / "apid7.csv").exists():
            return outcome, {}
        with open(tmp_path / "apid7.csv", newline="", encoding="utf-8") as file:
            return outcome, {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}

    return run
