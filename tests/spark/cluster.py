"""A real Spark master and two unequal workers, on loopback.

Run as a program with the arguments of quadrant-spark, it times the plan beside Spark's placement.
"""

import json
import os
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VENV = ROOT / ".venv-spark"
PYTHON = VENV / "bin" / "python"
LAUNCHER = Path(os.environ.get("QUADRANT_BUILD", ROOT / "build")) / "app" / "quadrant-spark"

WORKERS = {"fast": "--backend=openmp", "slow": "--backend=scalar"}

ENVIRONMENT = {
    **os.environ,
    "LC_ALL": "C.UTF-8",
    "SPARK_LOCAL_IP": "127.0.0.1",
    "PYSPARK_PYTHON": str(PYTHON),
    # Six short-lived JVMs share a few cores.
    "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def find_family(pid):
    """The process and all that descend from it. Python workers have process groups of their own."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            parents[int(stat.parent.name)] = int(stat.read_bytes().rpartition(b")")[2].split()[1])
    family = [pid]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member]
    return family


def kill_family(process):
    """As if its machine had lost power."""
    for pid in find_family(process.pid) if process.poll() is None else []:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    process.wait()


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.daemons = {}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"spark://127.0.0.1:{self.port}"

    def start_daemon(self, name, role, *arguments, **env):
        home = next(VENV.glob("lib/python*/site-packages/pyspark"))
        command = [home / "bin" / "spark-class", f"org.apache.spark.deploy.{role}"]
        env |= {"SPARK_HOME": str(home), "SPARK_LOCAL_DIRS": str(self.folder / name)}
        with (self.folder / f"{name}.log").open("w") as log:
            self.daemons[name] = subprocess.Popen(
                [*command, "--host", "127.0.0.1", "--webui-port", "0", *arguments],
                stdout=log,
                stderr=log,
                env=ENVIRONMENT | env,
            )

    def wait_for_log(self, name, text):
        log = self.folder / f"{name}.log"
        wait_until(lambda: text in log.read_text() or self.daemons[name].poll() is not None)
        assert text in log.read_text(), log.read_text()

    def start(self):
        no_rest = "-Dspark.master.rest.enabled=false"
        self.start_daemon(
            "master", "master.Master", "--port", str(self.port), SPARK_MASTER_OPTS=no_rest
        )
        self.wait_for_log("master", "New state: ALIVE")
        for name, options in WORKERS.items():
            size = ("--cores", "1", "--memory", "512m", "--work-dir", self.folder / name)
            self.start_daemon(
                name, "worker.Worker", *size, self.url, QUADRANT_SPARK_OPTIONS=options
            )
        for name in WORKERS:
            self.wait_for_log(name, "Successfully registered")

    def launch(self, *arguments):
        options = ("--master", self.url, "--executors=2", "--conf=spark.executor.memory=512m")
        return launch(*options, *arguments)


def launch(*arguments, cwd=None, by=(PYTHON, LAUNCHER), **env):
    command = [*by, "--json", *map(str, arguments)]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        cwd=cwd,
        env=ENVIRONMENT | env,
    )


def finish(launcher, status=0):
    """The report or, from a launcher that fails, its messages."""
    try:
        report, messages = launcher.communicate(timeout=300)
    finally:
        kill_family(launcher)
    assert launcher.returncode == status, messages
    return json.loads(report) if status == 0 else messages


@contextmanager
def run_cluster(folder):
    cluster = Cluster(folder)
    try:
        cluster.start()
        yield cluster
    finally:
        for daemon in cluster.daemons.values():
            kill_family(daemon)


def compare_placements(arguments, runs=3):
    placements = ["plan", "spark", "spark --partitions=8"]
    seconds = {placement: [] for placement in placements}
    with tempfile.TemporaryDirectory() as folder, run_cluster(Path(folder)) as cluster:
        for placement in runs * placements:
            options = ("-o", tempfile.mkdtemp(dir=folder), "--placement", *placement.split())
            report = finish(cluster.launch(*arguments, *options))
            seconds[placement].append(round(report["timing"]["total_ms"] / 1000, 1))
    for placement, times in seconds.items():
        print(f"--placement {placement}: {statistics.median(times)} s, the median of {times}")


if __name__ == "__main__":
    compare_placements(sys.argv[1:])
