"""A file that cannot be read is refused with the real cause, and is not called damaged."""

import fcntl
import json
import os
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from flow.currents import currents, probe, refusal, rising, write_netcdf
from support import program, run_cli


def to_netcdf4(path, *options):
    subprocess.run(["nccopy", "-4", *options, path, f"{path}4"], check=True)
    return Path(f"{path}4").replace(path)


def test_a_file_that_a_model_has_locked(tmp_path):
    first, last = (to_netcdf4(path) for path in rising(tmp_path, 2))
    with last.open("r+b") as writer:
        fcntl.flock(writer, fcntl.LOCK_EX)
        assert "2.nc: Another program has locked the file" in refusal(last)
        report, _ = probe([first, last])
        assert len(report["times"]) == 1 and "has locked" in report["warnings"][0]
        run_cli("flow", last, "--size=8x8", env={"HDF5_USE_FILE_LOCKING": "FALSE"})
    assert len(probe([first, last])[0]["times"]) == 2


def test_a_missing_library(tmp_path):
    (name,) = set(re.findall(rb"libnetcdf\.so\.\d+", Path(program("quadrant-cli")).read_bytes()))
    (tmp_path / name.decode()).write_text("not a library")
    env = {"LD_LIBRARY_PATH": str(tmp_path)}
    message = run_cli("flow", *rising(tmp_path, 1), status=1, env=env).stderr
    assert "need the netCDF library" in message and name.decode() in message
    assert "damaged" not in message


def test_a_missing_filter_plugin(tmp_path):
    """The header is made to name another filter than Deflate."""
    path = write_netcdf(tmp_path / "a.nc", currents(lambda *_: (1, 0)))
    data = bytearray(to_netcdf4(path, "-F", "u,1,5").read_bytes())
    at = re.search(rb"\x01\x00(\x01\x00|\x00\x00)\x01\x00\x05\x00\x00\x00", data).start()
    start = max(data.rfind(mark, 0, at) for mark in (b"OHDR", b"OCHK"))
    end = next(i for i in range(at, len(data)) if data[i : i + 4] == lookup3(data[start:i]))
    data[at] = 99
    data[end : end + 4] = lookup3(data[start:end])
    path.write_bytes(data)
    message = refusal(path)
    assert "HDF5 filter 99, whose plugin is not installed" in message and "damaged" not in message


def lookup3(data):
    """Jenkins's hash, which HDF5 puts after each header."""
    full = 0xFFFFFFFF

    def turn(word, bits):
        return (word << bits | word >> 32 - bits) & full

    words = [(0xDEADBEEF + len(data)) & full] * 3
    for start in range(0, len(data), 12):
        for i in range(3):
            addend = int.from_bytes(data[start + 4 * i : start + 4 * i + 4], "little")
            words[i] = words[i] + addend & full
        for i, bits in enumerate((4, 6, 8, 16, 19, 4) if start + 12 < len(data) else ()):
            a, b, c = i % 3, (i + 1) % 3, (i + 2) % 3
            words[a] = (words[a] - words[c] & full) ^ turn(words[c], bits)
            words[c] = words[c] + words[b] & full
    for i, bits in enumerate((14, 11, 25, 16, 4, 14, 24)):
        c, b = (i + 2) % 3, (i + 1) % 3
        words[c] = (words[c] ^ words[b]) - turn(words[b], bits) & full
    return words[2].to_bytes(4, "little")


def make_wells(path):
    points = [
        {
            "type": "Feature",
            "properties": {"level": i + i * i % 7},
            "geometry": {"type": "Point", "coordinates": [i % 10, i // 10, 5]},
        }
        for i in range(60)
    ]
    source = path.with_suffix(".geojson")
    source.write_text(json.dumps({"type": "FeatureCollection", "features": points}))
    subprocess.run(["ogr2ogr", path, source], check=True)
    return path


@pytest.mark.parametrize(
    ("name", "part", "kept"),
    [
        ("a.shp", "a.dbf", 0),
        ("a.shp", "a.dbf", -40),
        ("a.shp", "a.prj", -40),
        ("a.shp", "a.shx", -16),
        ("a.shp", "a.shp", -16),
        ("a.gpkg", "a.gpkg", -16),
    ],
)
def test_a_gis_file_or_its_part_that_is_cut_short(name, part, kept, tmp_path):
    path = make_wells(tmp_path / name)
    os.truncate(tmp_path / part, kept % (tmp_path / part).stat().st_size)
    message = run_cli("variogram", path, status=1).stderr
    subject = f"{part}: The file" if part == name else f"“{part}”"
    assert f"{subject} is cut short" in message or f"{part[1:]} file" in message


def test_a_geopackage_with_the_log_of_an_editor_that_crashed(tmp_path):
    path, copy = make_wells(tmp_path / "a.gpkg"), tmp_path / "b.gpkg"
    n_samples = run_cli("variogram", path).json["samples"]
    with closing(sqlite3.connect(path, isolation_level=None)) as editor:
        editor.execute("PRAGMA journal_mode=WAL")
        (layer,) = editor.execute("SELECT table_name FROM gpkg_contents").fetchone()
        editor.execute(f'DELETE FROM "{layer}" WHERE fid = 1')
        for part in ("", "-wal"):
            Path(f"{copy}{part}").write_bytes(Path(f"{path}{part}").read_bytes())
    assert run_cli("variogram", copy).json["samples"] == n_samples - 1


def test_a_geopackage_that_is_locked(tmp_path):
    path = make_wells(tmp_path / "a.gpkg")
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        message = run_cli("variogram", path, status=1, env={"SQLITE_BUSY_TIMEOUT": "1"}).stderr
    assert "has locked the file" in message
