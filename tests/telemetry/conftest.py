import csv
from dataclasses import dataclass

import pytest
from support import run_cli
from telemetry.downlink import HOUSEKEEPING, packet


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


@dataclass
class Decoded:
    report: dict
    packets: bytes

    @property
    def counts(self):
        return self.report["counts"]

    @property
    def missing_frames(self):
        return sum(channel["missing_frames"] for channel in self.counts["vcs"].values())

    @property
    def alarms(self):
        return {(each["name"], each["level"]): each["count"] for each in self.report["alarms"]}

    @property
    def kinds(self):
        return [each["kind"] for each in self.report["events"]]

    def statistics(self, name):
        (found,) = (each for each in self.report["parameters"] if each["name"] == name)
        return found["count"], found["min"], found["max"]


@pytest.fixture
def decode_capture(tmp_path):
    """Runs frames or packets with a dictionary, by default that of `housekeeping` for APID 100.

    With `every_way` it runs again in small batches on one thread, which must change nothing.
    """

    def run(pieces, *options, dictionary=None, every_way=True, status=0):
        (tmp_path / "capture").write_bytes(b"".join(pieces))
        (tmp_path / "mission.def").write_text(dictionary or HOUSEKEEPING)
        arguments = [tmp_path / "capture", "--dictionary", tmp_path / "mission.def", *options]
        arguments += ["--packets-out", tmp_path / "out", *([] if dictionary else ["--apid=100"])]
        outcome = run_cli("telemetry", *arguments, status=status)
        if status != 0:
            return outcome.stderr
        if every_way:
            other = run_cli("telemetry", *arguments, "--batch-size=97", "--threads=1").json
            for key in ("counts", "parameters", "alarms", "events", "time_axis", "notes"):
                assert other[key] == outcome.json[key], key
        return Decoded(outcome.json, (tmp_path / "out").read_bytes())

    return run
