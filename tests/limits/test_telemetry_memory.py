"""Odd captures are decoded in little memory, and refused where even that is not to be had."""

import json

import numpy as np
import pytest
from limits.test_refusals import run_capped
from telemetry.downlink import FIRST, MIDDLE, integer, packet, xtce

MARKER = bytes.fromhex("1ACFFC1D")
APIDS = range(2000)


def capture(folder, packets):
    (folder / "a.pkts").write_bytes(b"".join(packets))
    return ["telemetry", folder / "a.pkts", "--input=packets"]


def fields(folder, count, bits):
    rows = "".join(f"P{i},uint,{bits}\n" for i in range(count))
    (folder / "a.csv").write_text(f"name,data_type,bit_length\n{rows}")
    return ["--dictionary", folder / "a.csv", "--every-apid"]


def counts(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["counts"]


def test_nothing_but_sync_markers(tmp_path):
    (tmp_path / "a.cadu").write_bytes(MARKER * 250_000)
    options = ["--input=cadu", "--frame-length=1115", "--json"]
    done = run_capped("telemetry", tmp_path / "a.cadu", *options, cap=120 << 20)
    # Every marker that has room for a frame after it.
    assert counts(done)["frames_read"] == 250_000 - 279


def test_every_apid_in_little_memory(tmp_path):
    packets = (packet(apid, i, bytes([i]) * 60) for i in range(80) for apid in APIDS)
    done = run_capped(*capture(tmp_path, packets), "--json", cap=100 << 20)
    assert counts(done)["packets_per_apid"] == {str(apid): 80 for apid in APIDS}


def repeated_packets(folder):
    turns = [*range(12), 3, 4]
    return capture(folder, (packet(apid, i, bytes([i]) * 9) for i in turns for apid in APIDS))


def many_lengths(folder):
    return capture(folder, (packet(apid, i, bytes(1 + i)) for i in range(40) for apid in APIDS))


def many_series(folder):
    packets = (packet(apid, i, bytes(100)) for i in range(2) for apid in APIDS)
    return [*capture(folder, packets), *fields(folder, 100, 8), "--json"]


def one_wide_layout(folder):
    packets = (packet(7, i, bytes(4000 + i)) for i in range(20))
    return [*capture(folder, packets), *fields(folder, 32_000, 1)]


def many_variables(folder):
    return [*one_wide_layout(folder), "-o", folder / "a.nc"]


def open_groups(folder):
    packets = (
        packet(apid, i, bytes(2000), MIDDLE if i else FIRST) for i in range(3) for apid in APIDS
    )
    return [*capture(folder, packets), *fields(folder, 2, 8), "--segments=join"]


def timed_small_packets(folder):
    packets = (packet(i % 2000, i // 2000, b"a") for i in range(400_000))
    return [*capture(folder, packets), "--bit-rate=1000", "--split-out", folder / "split"]


def restless_alarms(folder):
    alarm = (
        '<DefaultAlarm><StaticAlarmRanges><WarningRange maxInclusive="0"/>'
        "</StaticAlarmRanges></DefaultAlarm>"
    )
    (folder / "a.xml").write_text(
        xtce({f"P{i}": integer(f"P{i}", 1, after=alarm) for i in range(256)})
    )
    packets = (packet(7, i, bytes([255 * (i % 2)]) * 32) for i in range(12_000))
    return [*capture(folder, packets), folder / "a.xml", "--json"]


def short_frames(folder):
    frames = (
        MARKER + bytes([2, 0xA0 | i % 8 * 2, i % 256, i % 256, 0x18, 0]) + packet(7, i, bytes(4))
        for i in range(150_000)
    )
    (folder / "a.cadu").write_bytes(b"".join(frames))
    return ["telemetry", folder / "a.cadu", "--frame-length=16", "--frame-type=tm"]


@pytest.mark.parametrize(
    "make",
    [
        repeated_packets,
        many_lengths,
        many_series,
        one_wide_layout,
        many_variables,
        open_groups,
        timed_small_packets,
        restless_alarms,
        short_frames,
    ],
)
def test_a_capture_under_any_cap_is_decoded_or_refused(make, tmp_path):
    arguments = make(tmp_path)
    for megabytes in (30, 45, 70, 100):
        done = run_capped(*arguments, cap=megabytes << 20)
        if done.returncode != 0:
            assert done.returncode == 1, done.stderr
            assert "not enough memory" in done.stderr


def test_rows_that_are_far_longer_than_their_packets(tmp_path):
    """One long packet gives the table 3,000 columns, which the short ones leave empty."""
    packets = [packet(7, 0, bytes(3000)), *(packet(7, i, b"\5") for i in range(1, 20_000))]
    arguments = [*capture(tmp_path, packets), *fields(tmp_path, 3000, 8)]
    done = run_capped(*arguments, "--values-out", tmp_path, cap=70 << 20)
    assert done.returncode == 0, done.stderr
    rows = (tmp_path / "apid7.csv").read_text().splitlines()[2:]
    assert [row.split(",", 1)[0] for row in rows] == [str(i) for i in range(1, 20_000)]
    assert {row.count(",") for row in rows} == {rows[0].count(",")}
    assert all(row.rstrip(",").endswith(",5") for row in rows)


def test_netcdf_far_larger_than_the_memory_and_the_capture(tmp_path):
    packets = [packet(7, 0, bytes(3000)), *(packet(7, i, b"\5") for i in range(1, 40_000))]
    arguments = [*capture(tmp_path, packets), *fields(tmp_path, 3000, 8)]
    done = run_capped(*arguments, "-o", tmp_path / "a.nc", cap=80 << 20)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "a.nc").stat().st_size > 3000 * 40_000
    (tmp_path / "a.nc").unlink()


def test_a_plot_of_time_that_goes_back_and_forth(tmp_path):
    """A late extreme still sets the scale, and more packets make no more lines."""
    dictionary = tmp_path / "a.csv"
    dictionary.write_text("name,data_type,bit_length\nSHCOARSE,uint,32\nVOLTS,uint,16\n")
    sizes = []
    for count in (150_000, 450_000):
        records = np.zeros(count, ">u2,>u2,>u2,>u4,>u2")
        records["f0"], records["f2"], records["f4"] = 0x807, 5, 100
        records["f1"] = 0xC000 | np.arange(count) % 16384
        records["f3"] = 1000 + np.arange(count) % 2 * 5000 + np.arange(count) // 2 % 1000
        records["f4"][-1] = 60_000
        arguments = [*capture(tmp_path, [records.tobytes()]), dictionary, "--apid=7"]
        done = run_capped(
            *arguments, "--time-axis=packets", "--plot=VOLTS", "-o", tmp_path / "a.svg"
        )
        assert done.returncode == 0, done.stderr
        sizes.append((tmp_path / "a.svg").stat().st_size)
    assert sizes[1] < 1.1 * sizes[0]
