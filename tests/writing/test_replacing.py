"""Whatever happens to a writer, the old file or the new one is there, whole and alone."""

import os
import re
import signal
import stat
import subprocess
import threading
import zlib

import pytest
from telemetry.downlink import packet
from writing.writers import (
    FILTER,
    FRAMES,
    KRIGE,
    TELEMETRY,
    WRITERS,
    contents,
    each,
    faults,
    run,
    without_privilege,
)

FILES = [writer for writer in WRITERS if not writer.is_folder]
SEEKING = [writer for writer in FILES if writer.target.endswith((".tif", ".mp4"))]
TABLE = [*KRIGE.split(), "-o"]


def undated(data):
    """A PDF has the time when it was made, and a WebM file a random identifier."""
    if data.startswith(b"%PDF") and b"/ObjStm" in data:
        # cairo 1.18 compresses the date, which shifts the offsets in the last stream.
        streams = re.findall(rb"stream\r?\n(.*?)endstream", data, re.DOTALL)[:-1]
        data = b"".join(zlib.decompressobj().decompress(s) if s[:1] == b"x" else s for s in streams)
        assert data
    return len(data) if data.startswith(b"\x1aE\xdf\xa3") else re.sub(rb"\(D:[^)]*", b"", data)


def has_nameless_files(folder):
    try:
        os.close(os.open(folder, os.O_TMPFILE | os.O_RDWR))
    except OSError:
        return False
    return True


@each(WRITERS)
def test_a_disk_that_fills_at_the_last_bytes(writer, folder, expected, old):
    limit = max(map(len, expected.values())) - 10
    message = run(writer.arguments(), folder, 1, before=["prlimit", f"--fsize={limit}"]).message
    assert "File too large" in message
    assert any(name in message for name in old)
    assert contents(folder) == old


@each(WRITERS)
def test_a_read_only_folder(writer, folder, old):
    folder.chmod(0o555)
    message = run(writer.arguments(), folder, 1, before=without_privilege()).message
    assert "folder is read-only" in message
    assert any(name in message for name in old)
    assert contents(folder) == old


@each(WRITERS)
def test_a_kill_midway(writer, folder, old):
    run(writer.arguments(), folder, -signal.SIGKILL, faults(FAULT_SIGNAL="9"))
    left = contents(folder)
    assert left == old if has_nameless_files(folder) else old.items() <= left.items()


@each(WRITERS)
def test_a_linked_file_is_replaced_and_keeps_its_permissions(writer, folder, expected, old):
    real = folder / "real"
    real.mkdir()
    for name in old:
        (folder / name).rename(real / name).chmod(0o640)
        (folder / name).symlink_to(f"real/{name}")

    run(writer.arguments(), folder, env=faults(FAULT_NO_TMPFILE="1"))
    assert contents(real).keys() == contents(folder).keys() == expected.keys()
    for name, data in contents(real).items():
        assert undated(data) == undated(expected[name])
        assert (folder / name).is_symlink()
        assert stat.S_IMODE((real / name).stat().st_mode) == 0o640


@each(writer for writer in WRITERS if writer.inputs)
def test_no_input_is_overwritten(writer, folder, expected):
    output = folder / min(expected)
    for name in writer.inputs:
        source = folder / name / "2.nc" if (folder / name).is_dir() else folder / name
        before = source.read_bytes()
        output.symlink_to(source)
        assert "is an input" in run(writer.arguments(), folder, 1).message
        assert source.read_bytes() == before
        output.unlink()


@each(FILES)
def test_standard_output_gets_the_file_alone(writer, folder, expected):
    done = run(writer.arguments("-" + os.path.splitext(writer.target)[1]), folder)
    assert undated(done.stdout) == undated(expected[writer.target])
    assert done.message
    assert not contents(folder)


@each(SEEKING)
def test_a_named_pipe_takes_even_a_format_that_seeks(writer, folder, expected):
    pipe, received = folder / writer.target, []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    run(writer.arguments(), folder)
    reader.join()
    assert received == [expected[writer.target]]
    assert pipe.is_fifo()


@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1.csv", "to.csv"])
def test_standard_output_is_appended_to(name, folder):
    (folder / "to.csv").symlink_to("/dev/stdout")
    (folder / "log").write_text("before\n")
    with open(folder / "log", "a") as log:
        run([*TABLE, name], folder, stdout=log)
    lines = (folder / "log").read_text().splitlines()
    assert lines[:2] == ["before", "x,y,prediction,variance,exceedance"]
    assert len(lines) == 2 + 24 * 16


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interruption_removes_unfinished_files_that_have_names(number, folder):
    env = faults(FAULT_SIGNAL=str(int(number)), FAULT_NO_TMPFILE="1")
    restored = ["env", "--default-signal"]
    run([*TELEMETRY.split(), "--values-out", "."], folder, -number, env, restored)
    assert not contents(folder)


def test_a_failure_removes_unfinished_files_that_have_names(folder):
    limit = ["prlimit", "--fsize=999"]
    run([*TABLE, "out.asc"], folder, 1, faults(FAULT_NO_TMPFILE="1"), limit)
    assert not contents(folder)


@pytest.mark.parametrize("fault", ["full", "read-only", "kill"])
def test_frames_survive_and_resume(fault, folder):
    run([*FRAMES, "."], folder)
    whole = contents(folder)
    (folder / "frame-00001.png").unlink()
    old = contents(folder)

    if fault == "full":
        done = run([*FRAMES, "."], folder, 1, before=["prlimit", "--fsize=99"])
        assert "frame-00001.png”: File too large" in done.message
    elif fault == "read-only":
        folder.chmod(0o555)
        done = run([*FRAMES, "."], folder, 1, before=without_privilege())
        assert "frame-00001.png”: Permission denied" in done.message
        folder.chmod(0o755)
    else:
        run([*FRAMES, "."], folder, -9, faults(FAULT_SIGNAL="9", FAULT_NO_TMPFILE="1"))
    assert old.items() <= contents(folder).items()

    run([*FRAMES, "."], folder)
    assert contents(folder) == whole


def test_a_write_protected_file_is_not_replaced(folder):
    (folder / "out.csv").write_text("old")
    (folder / "out.csv").chmod(0o444)
    done = run([*TABLE, "out.csv"], folder, 1, before=without_privilege())
    assert "“out.csv”: Permission denied" in done.message
    assert contents(folder) == {"out.csv": b"old"}


def test_the_umask_is_for_new_files_alone(folder):
    (folder / "out.prj").touch()
    (folder / "out.prj").chmod(0o666)
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(folder / "out.prj", *owner)
    run([*TABLE, "out.asc"], folder, umask=0o027)
    grid, projection = (folder / "out.asc").stat(), (folder / "out.prj").stat()
    assert (stat.S_IMODE(grid.st_mode), stat.S_IMODE(projection.st_mode)) == (0o640, 0o666)
    assert (projection.st_uid, projection.st_gid) == owner


def test_a_link_to_no_file_yet_is_written_through(folder):
    (folder / "latest.csv").symlink_to("monday.csv")
    run([*TABLE, "latest.csv"], folder)
    assert (folder / "latest.csv").is_symlink()
    assert (folder / "monday.csv").read_text().startswith("x,y,")


@pytest.mark.parametrize("name", ["a" * 251 + ".csv", "雨" * 83 + ".csv", "\udcff %s\n.csv"])
def test_any_name_that_the_system_takes_can_be_written(name, folder):
    run([*TABLE, name], folder)
    assert list(contents(folder)) == [name]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent/out.csv", "No such file"),
        ("folder.csv", "Is a directory"),
        ("loop.csv", "Too many levels"),
        ("a" * 252 + ".csv", "File name too long"),
        ("/dev/fd/5", "Bad file descriptor"),
    ],
)
def test_a_bad_name_is_refused_before_the_work(name, cause, folder):
    (folder / "folder.csv").mkdir()
    (folder / "loop.csv").symlink_to("loop.csv")
    assert cause in run([*TABLE, name, "--size=8000x8000", "--nmax=128"], folder, 1).message


@pytest.mark.parametrize("spelling", ["./a.png", "../{}/a.png", "hard.png", "-"])
def test_an_input_is_known_under_any_name(spelling, folder):
    photo = (folder / FILTER.split()[1]).read_bytes()
    (folder / "a.png").write_bytes(photo)
    (folder / "hard.png").hardlink_to(folder / "a.png")
    with open(folder / "a.png") as stdin:
        done = run(["filter", spelling.format(folder.name), "-o", "a.png"], folder, 1, stdin=stdin)
    assert "is an input" in done.message
    assert (folder / "a.png").read_bytes() == photo


def test_a_projection_file_that_is_an_input_stays(folder):
    run([*TABLE, "out.asc"], folder)
    text = (folder / "out.prj").read_text() + "\n"
    (folder / "out.prj").write_text(text)
    run([*TABLE, "out.asc", "--crs", "out.prj"], folder)
    assert (folder / "out.prj").read_text() == text

    run(["krige", "../gauges.csv", "--planar", "--size=8x8", "-o", "out.asc"], folder)
    assert not (folder / "out.prj").exists()


def test_the_parts_of_a_shapefile_are_inputs(folder):
    columns = ["-oo", "X_POSSIBLE_NAMES=field_1", "-oo", "Y_POSSIBLE_NAMES=field_2"]
    convert = ["ogr2ogr", "-a_srs", "EPSG:4326", *columns, "a.shp", "../gauges.csv"]
    subprocess.run(convert, cwd=folder, check=True)
    parts = contents(folder)
    (folder / "out.csv").symlink_to("a.dbf")
    krige = ["krige", "a.shp", "--value=field_3", "--size=8x8", "-o"]
    assert "is an input" in run([*krige, "out.csv"], folder, 1).message
    run([*krige, "a.asc"], folder)
    assert parts.items() < contents(folder).items()


@pytest.mark.parametrize(
    "options",
    [
        "-o a.pkts --packets-out a.pkts",
        "--packets-out a --save-preset ./a",
        "--packets-out link --save-preset a",
        "--values-out . -o apid100.csv",
        "--split-out . --packets-out apid100.pkts",
        "--packets-out - --save-preset /dev/stdout",
        "--packets-out - --json",
    ],
)
def test_outputs_that_would_meet_are_refused(options, folder):
    (folder / "link").symlink_to("a")
    done = run([*TELEMETRY.split(), *options.split()], folder, 2)
    assert re.search("Two outputs|--json prints too", done.message)
    assert (os.listdir(folder), done.stdout) == (["link"], b"")


def test_an_output_may_go_into_the_new_folder_of_another(folder):
    run([*TELEMETRY.split(), "--values-out", "new", "-o", "new/plotted.csv"], folder)
    assert len(contents(folder / "new")) == 4


def test_every_apid_gets_a_file_under_the_usual_limit_of_open_files(folder):
    (folder / "all").write_bytes(b"".join(packet(apid, 0, b"x") for apid in range(2047)))
    split = ["telemetry", "all", "--input=packets", "--split-out", "parts"]
    run(split, folder, before=["prlimit", "--nofile=1024:4096"])
    assert len(contents(folder / "parts")) == 2047


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "--version",
        "krige --help",
        KRIGE,
        f"{KRIGE} --json",
        "search 0 ../gauges.csv",
        "search 0 ../gauges.csv --json",
        "bench --from ../bench.json",
        f"{FILTER} -o -",
    ],
)
def test_a_full_or_closed_standard_output_is_an_error(command, redirection, folder):
    done = run(command.split(), folder, 1, before=["sh", "-c", f'exec "$@" {redirection}', "sh"])
    assert "Cannot write" in done.message
    assert ("No space left" if "full" in redirection else "Bad file descriptor") in done.message


def test_a_closed_standard_error_spoils_no_file(folder):
    closed = ["sh", "-c", 'exec "$@" 2>&-', "sh"]
    run(["krige", "../gauges.csv", "--size=8x8", "-o", "out.csv"], folder, before=closed)
    assert len((folder / "out.csv").read_text().splitlines()) == 1 + 8 * 8
