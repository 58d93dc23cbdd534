#!/usr/bin/env python3
"""Renders the numbered frames of "quadrant-cli flow" on a Spark cluster.

Every other option goes to "quadrant-cli flow". The inputs and the output must have the same paths
on all machines.
"""

# This is one file so that Spark sends its functions by value: executors need only quadrant-cli.
# Its syntax is that of Python 3.6, which clusters still have, so that they get the message below.

import sys

if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit(
        f"quadrant-spark: This needs Python 3.10 or later, but {sys.executable} is "
        f"{sys.version_info[0]}.{sys.version_info[1]}. Under spark-submit, set PYSPARK_PYTHON."
    )

import argparse
import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

# Without --executors, the cluster is taken to be complete when none has joined for this long.
SETTLE_SECONDS = 3

# Executors are idle when their partitions come, so only a lost one's partition waits this long.
LOCALITY_WAIT = "10s"

# Keeps a list of frames well within the length of one argument.
MOST_SPARE_FRAMES = 4000


class Failure(Exception):
    """Ends the program with a message."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


def printable(text: str) -> str:
    """Text from files and from other machines must not command the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: rf"\x{ord(match[0]):02x}", text)


def print_error(message: str) -> None:
    print(printable(message), file=sys.stderr)


def run_cli(command: Sequence[str], **how: Any) -> Any:
    try:
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", errors="replace", check=False, **how
        )
    except OSError as error:
        raise Failure(f"Cannot run {command[0]}: {error.strerror}.") from error
    if done.returncode != 0:
        message = done.stderr.strip() or f"{command[0]} ended with status {done.returncode}."
        raise Failure(message, 2 if done.returncode == 2 else 1)
    return json.loads(done.stdout)


def format_frames(frames: Sequence[int]) -> str:
    """As --frames takes them: runs that count up or down become A:B."""
    items = []
    first = 0
    while first < len(frames):
        last = first
        step = -1 if frames[first + 1 : first + 2] == [frames[first] - 1] else 1
        while last + 1 < len(frames) and frames[last + 1] == frames[last] + step:
            last += 1
        start, end = frames[first], frames[last]
        run = f"{start}:{end + 1}" if step > 0 else f"{start + 1}:{end}"
        items.append(str(start) if start == end else run)
        first = last + 1
    return ",".join(items)


def is_language(variable: str) -> bool:
    return variable.startswith(("LANG", "LC_"))


@dataclass
class Film:
    """The flow command, which the driver and every executor run."""

    cli: str
    arguments: list[str]
    directory: str
    language: dict[str, str]
    marker: str = ""  # a file of the driver's in the output folder

    def build_command(self, cli: str, *options: str) -> list[str]:
        """Later options win, so these go last."""
        end = self.arguments.index("--") if "--" in self.arguments else len(self.arguments)
        return [cli, "flow", *self.arguments[:end], "--json", *options, *self.arguments[end:]]

    def prepare(self, *options: str) -> Any:
        return run_cli(self.build_command(self.cli, "--prepare", "--backend=openmp", *options))

    def render(self, frames: Sequence[int], threads: int) -> Any:
        """On an executor: the one native call of a partition."""
        from pyspark import TaskContext

        if not os.path.exists(self.marker):
            raise Failure(f"It does not see the driver's folder {os.path.dirname(self.marker)}.")

        env = {name: value for name, value in os.environ.items() if not is_language(name)}
        env |= self.language | {"OMP_NUM_THREADS": str(threads)}
        task = TaskContext.get()
        if task is not None and "gpu" in task.resources():
            env.setdefault("CUDA_VISIBLE_DEVICES", ",".join(task.resources()["gpu"].addresses))

        cli = env.get("QUADRANT_CLI") or shutil.which(self.cli) or "quadrant-cli"
        options = [
            *shlex.split(env.get("QUADRANT_SPARK_OPTIONS", "")),
            f"--frames={format_frames(frames)}",
        ]
        directory = self.directory if os.path.isdir(self.directory) else None
        return run_cli(self.build_command(cli, *options), env=env, cwd=directory)


@dataclass
class Outcome:
    """What a partition sends back. Were a failure raised, Spark would retry in the same place."""

    place: str
    report: Any = None
    problem: str = ""

    def count_drawn(self) -> int:
        return int(self.report["frames"] - self.report["frames_resumed"])


def run_partition(film: Film, cores: dict[str, int], order: str) -> Outcome:
    """Spark silently moves a partition whose executor is gone, so this looks where it is."""
    from pyspark import SparkFiles

    frames, threads = json.loads(order)
    place = f"{socket.gethostname()}:{SparkFiles.getRootDirectory()}:{os.getcwd()}"
    try:
        return Outcome(place, film.render(frames, cores.get(place, threads)))
    except Failure as failure:
        return Outcome(place, problem=str(failure))


@dataclass
class Executor:
    id: str
    host: str
    cores: int
    place: str = ""  # tells it from the others inside a task
    devices: list[str] = field(default_factory=list)
    frame_seconds: float | None = None
    planned: int = 0
    frames: int = 0


def parse_host(address: str) -> str:
    """An executor that has only just joined has no port yet."""
    return re.sub(r"^(\[.*\]|[^:]*):\d+$", r"\1", address)


def share_spare(shares: Sequence[list[int]], thief: int) -> list[int]:
    """The other executors' last frames, in an order in which two idle ones seldom meet.

    A frame that exists when its turn comes is skipped, so an idle executor takes over work.
    """
    spare: list[tuple[float, int]] = []
    for victim, frames in enumerate(shares):
        if victim != thief:
            mine = frames[::-1][(thief - victim) % len(shares) - 1 :: len(shares) - 1]
            spare += [(i / len(mine), frame) for i, frame in enumerate(mine)]
    return [frame for _, frame in sorted(spare)[:MOST_SPARE_FRAMES]]


class Cluster:
    def __init__(self, film: Film, policy: str) -> None:
        self.context: Any = None
        self.film = film
        self.policy = policy
        self.executors: list[Executor] = []
        self.usable: list[Executor] = []
        self.warnings: list[str] = []
        self.plan: dict[str, float] = {}

    def warn(self, *messages: str) -> None:
        for message in messages:
            if message not in self.warnings:
                self.warnings.append(message)
                print_error(f"Warning: {message}")

    def list_executors(self) -> list[Executor]:
        """PySpark has no public way to list executors, or to ask for one."""
        summaries = self.context._jsc.sc().statusStore().executorList(True)
        found = (summaries.apply(i) for i in range(summaries.size()))
        return [
            Executor(each.id(), parse_host(each.hostPort()), each.totalCores())
            for each in found
            if each.totalCores() > 0
        ]

    def wait_for_executors(self, wanted: int | None, seconds: float) -> None:
        start = changed = time.monotonic()
        while True:
            found, now = self.list_executors(), time.monotonic()
            if {each.id for each in found} != {each.id for each in self.executors}:
                self.executors, changed = sorted(found, key=lambda each: each.id), now
            is_complete = (
                len(found) >= wanted if wanted else found and now > changed + SETTLE_SECONDS
            )
            if is_complete or now > start + seconds:
                break
            time.sleep(0.1)

        if not found:
            raise Failure(f"No executor joined within {seconds:g} s. Has the cluster free workers?")
        if wanted and len(found) < wanted:
            self.warn(f"Only {len(found)} of {wanted} executors joined within {seconds:g} s.")
        self.usable = list(self.executors)

    def run(self, orders: Any) -> list[Outcome]:
        cores = {each.place: each.cores for each in self.executors}
        outcomes: list[Outcome] = orders.map(partial(run_partition, self.film, cores)).collect()
        for outcome in outcomes:
            self.warn(*(outcome.report["warnings"] if outcome.report else []))
        return outcomes

    def run_placed(self, shares: Iterable[tuple[Executor, list[int]]]) -> list[Outcome]:
        from pyspark import RDD
        from pyspark.serializers import UTF8Deserializer

        jvm = self.context._jvm
        partitions = [
            jvm.scala.Tuple2(
                json.dumps([frames, each.cores]),
                jvm.PythonUtils.toSeq([f"executor_{each.host}_{each.id}"]),
            )
            for each, frames in shares
        ]
        placed = self.context._jsc.sc().makeRDD(
            jvm.PythonUtils.toSeq(partitions), jvm.scala.reflect.ClassTag.AnyRef()
        )
        return self.run(RDD(placed.toJavaRDD(), self.context, UTF8Deserializer()))

    def drop(self, executor: Executor, reason: str) -> None:
        if executor in self.usable:
            self.usable.remove(executor)
            self.warn(f"Executor {executor.id} on {executor.host} is left out. {reason}")

    def probe(self, pending: list[int]) -> None:
        """Each executor draws a few of the frames, which times its reading and encoding too."""
        counts = [2 * each.cores + 2 for each in self.usable]
        shares = list(zip(self.usable, split_frames(pending, counts), strict=True))
        shares = [(each, frames) for each, frames in shares if frames]
        for (each, _), outcome in zip(shares, self.run_placed(shares), strict=True):
            if outcome.problem or any(outcome.place == other.place for other in self.executors):
                self.drop(each, outcome.problem or "Its probe ran elsewhere.")
                continue
            lanes = outcome.report["batch"]["lanes"]
            each.place = outcome.place
            each.devices = [lane["device"] for lane in lanes]
            each.frames = outcome.count_drawn()
            each.frame_seconds = (
                outcome.report["timing"]["total_ms"] / 1000 / each.frames
                if each.frames
                else min(lane["frame_seconds"] for lane in lanes)
            )

    def make_plan(self, team: list[Executor], pending: list[int]) -> list[list[int]]:
        """Frames cost alike, so each executor gets as many as planned, but in one run."""
        costs = (",".join(repr(each.frame_seconds) for each in team) + "\n") * len(pending)
        plan = run_cli(
            [self.film.cli, "schedule", "-", "--json", "--policy", self.policy], input=costs
        )
        self.plan = self.plan or {name: plan[name] for name in ("makespan", "lower_bound")}
        counts = Counter(plan["assignment"])
        return split_frames(pending, [counts[index] for index in range(len(team))])

    def render_planned(self, pending: list[int]) -> bool:
        """Returns whether every partition came through."""
        team = [each for each in self.usable if each.place]
        shares = self.make_plan(team, pending)
        orders = []
        for index, (each, frames) in enumerate(zip(team, shares, strict=True)):
            each.planned += len(frames)
            spare = share_spare(shares, index) if self.policy in ("lpt", "lst") else []
            if frames:
                orders.append((each, frames + spare))

        outcomes = self.run_placed(orders)
        for (intended, _), outcome in zip(orders, outcomes, strict=True):
            host = next((each for each in self.executors if each.place == outcome.place), intended)
            if outcome.place != intended.place:
                self.drop(intended, "It was lost, and its partition ran elsewhere.")
            if outcome.problem:
                self.drop(host, outcome.problem)
            else:
                host.frames += outcome.count_drawn()
        return not any(outcome.problem for outcome in outcomes)

    def render(self, pending: list[int]) -> None:
        """Every further round has measured an executor more, or has one fewer."""
        frames = f"--frames={min(pending)}:{max(pending) + 1}"
        while pending:
            if not self.usable:
                raise Failure("No executor is left. The finished frames are kept for the next run.")
            if not any(each.place for each in self.usable):
                self.probe(pending)
            elif self.render_planned(pending):
                return
            pending = self.film.prepare(frames)["batch"]["pending"]

    def render_unplanned(self, pending: list[int], partitions: int | None) -> None:
        """As Spark would by itself: equal partitions, each on whichever core falls free."""
        n = min(partitions or sum(each.cores for each in self.executors), len(pending))
        shares = split_frames(pending, [(len(pending) + index) // n for index in range(n)])
        orders = self.context.parallelize([json.dumps([frames, 1]) for frames in shares], n)
        for outcome in self.run(orders):
            if outcome.problem:
                raise Failure(outcome.problem)


def split_frames(frames: list[int], counts: Iterable[int]) -> list[list[int]]:
    shares, first = [], 0
    for count in counts:
        shares.append(frames[first : first + count])
        first += count
    return shares


def is_submitted() -> bool:
    """Whether spark-submit, or the options that PySpark passes to it, chose the master."""
    return "PYSPARK_GATEWAY_PORT" in os.environ or bool(
        re.search(r"--master|spark\.master", os.environ.get("PYSPARK_SUBMIT_ARGS", ""))
    )


def start_spark(master: str | None, settings: list[str]) -> Any:
    try:
        from pyspark import SparkConf, SparkContext
    except ImportError as error:
        raise Failure(
            "This needs PySpark and Java 17. Install them, or run it as: ./dev spark"
        ) from error

    chosen = {} if master is None else {"spark.master": master}
    chosen.update(setting.partition("=")[::2] for setting in settings)
    if is_submitted():
        # Until it has reached the JVM, a SparkConf does not hold what was submitted.
        SparkContext._ensure_initialized()
    else:
        chosen.setdefault("spark.master", f"local[{len(os.sched_getaffinity(0))}]")
        chosen.setdefault("spark.app.name", "Quadrant flow")

    conf = SparkConf().set("spark.dynamicAllocation.enabled", "false")
    conf.setIfMissing("spark.locality.wait", LOCALITY_WAIT)
    conf.setIfMissing("spark.ui.enabled", "false")
    conf.setIfMissing("spark.ui.showConsoleProgress", "false")
    conf.setIfMissing("spark.log.level", "ERROR")
    conf.setAll(list(chosen.items()))
    if conf.get("spark.master", "").startswith("local"):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    return SparkContext(conf=conf)


def make_marker(output: Path) -> Any:
    folder = output if output.is_dir() else output.parent
    # tempfile would drop ".." as text, which after a symbolic link is another folder.
    if ".." in folder.parts:
        folder = folder.resolve()
    try:
        return tempfile.NamedTemporaryFile(prefix=".quadrant-spark-", dir=folder)
    except OSError as error:
        raise Failure(f"Cannot write “{folder}”: {error.strerror}.") from error


def render_on_spark(cluster: Cluster, pending: list[int], options: argparse.Namespace) -> float:
    """Returns the seconds from when the executors are there to the last frame."""
    with ExitStack() as stack:
        cluster.film.marker = stack.enter_context(make_marker(Path(options.output).absolute())).name
        cluster.context = stack.enter_context(start_spark(options.master, options.conf))
        cluster.wait_for_executors(
            1 if cluster.context._jsc.sc().isLocal() else options.executors, options.wait
        )
        start = time.monotonic()
        if options.placement == "plan":
            cluster.render(pending)
        else:
            cluster.render_unplanned(pending, options.partitions)
        return time.monotonic() - start


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        prog="quadrant-spark",
        usage="%(prog)s FILE… -o FOLDER [OPTION…]",
        description=__doc__,
        epilog="Example: quadrant-spark /nfs/2002.nc -o /nfs/frames --master spark://head:7077",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="FOLDER", help="where the frames go")
    add("--master", metavar="URL", help="the cluster (spark-submit's, or else local[N])")
    add("--conf", action="append", default=[], metavar="NAME=VALUE", help="a setting of Spark's")
    add("--executors", type=positive, metavar="N", help="start when this many have joined")
    add(
        "--wait", type=positive, default=120, metavar="SECONDS", help="for executors, at most (120)"
    )
    add("--policy", choices=["even", "fifo", "lpt", "lst"], default="lst", help="(lst)")
    add(
        "--placement",
        choices=["plan", "spark"],
        default="plan",
        help="spark leaves it to Spark (plan)",
    )
    add("--partitions", type=positive, metavar="N", help="for --placement spark (one to a core)")
    add("--json", action="store_true", help="print one JSON object")
    return parser.parse_known_args()


def find_cli() -> str:
    beside = Path(__file__).resolve().with_name("quadrant-cli")
    return os.environ.get("QUADRANT_CLI") or (str(beside) if beside.exists() else "quadrant-cli")


def render(options: argparse.Namespace, flow_arguments: list[str]) -> dict[str, Any]:
    start = time.monotonic()
    arguments = [f"--output={options.output}", f"--policy={options.policy}", *flow_arguments]
    language = {name: value for name, value in os.environ.items() if is_language(name)}
    film = Film(find_cli(), arguments, os.getcwd(), language)
    cluster = Cluster(film, options.policy)

    before = after = film.prepare()
    cluster.warn(*before["warnings"])
    seconds = 0.0
    pending = before["batch"]["pending"]
    if pending:
        seconds = render_on_spark(cluster, pending, options)
        # A part fails if an input has changed meanwhile, where the whole would replace the frames.
        film.prepare(f"--frames={pending[0]}")
        after = film.prepare()

    return {
        "frames": after["frames_resumed"],
        "frames_resumed": before["frames_resumed"],
        "frames_skipped": len(after["batch"]["pending"]),
        "executors": [asdict(each) for each in cluster.executors],
        **cluster.plan,
        "warnings": cluster.warnings,
        "timing": {
            "setup_ms": 1000 * (time.monotonic() - start - seconds),
            "total_ms": 1000 * seconds,
        },
    }


def describe(report: dict[str, Any]) -> Iterator[str]:
    yield "Frames: {frames}; found finished: {frames_resumed}; skipped: {frames_skipped}".format(
        **report
    )
    for each in report["executors"]:
        if each["devices"]:
            yield "Executor {id} on {host}: ".format(**each) + " + ".join(each["devices"])
            yield "  {frame_seconds:.3g} s each; planned {planned}, done {frames}".format(**each)
    timing = report["timing"]
    yield f"{timing['total_ms'] / 1000:.1f} s; set-up {timing['setup_ms'] / 1000:.1f} s apart"


def show(text: str) -> None:
    """Not by print(), whose failure would come only at exit."""
    if sys.stdout is None:
        raise Failure("Cannot write to standard output: it is closed.")
    try:
        with open(1, "w", closefd=False, errors="replace") as stdout:
            stdout.write(printable(text) + "\n")
    except OSError as error:
        raise Failure(f"Cannot write to standard output: {error.strerror}.") from error


def explain(trace: str) -> str:
    """A worker with another Python says so deep inside a Java stack trace."""
    versions = re.search(r"Python in worker has different version.*", trace)
    return versions[0] if versions else " ".join(trace.splitlines()[:2])


def main() -> int:
    options, flow_arguments = parse_options()
    # Leaving by an exception stops Spark and removes the marker.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        report = render(options, flow_arguments)
        show(json.dumps(report) if options.json else "\n".join(describe(report)))
    except Failure as failure:
        print_error(f"quadrant-spark: {failure}")
        return failure.status
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if type(error).__module__.partition(".")[0] not in ("pyspark", "py4j"):
            raise
        print_error(f"quadrant-spark: Spark failed. {explain(str(error))}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
