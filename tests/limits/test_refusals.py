"""Past each limit of docs/limits.md comes a refusal that names it, within little memory."""

import json
import resource
import struct
import subprocess
import zlib

import numpy as np
import pytest
from flow.currents import currents, write_netcdf
from image.pictures import noise, save
from support import IS_SANITIZED, ROOT, program
from telemetry.downlink import entry, integer, packet, xtce

if IS_SANITIZED:
    pytest.skip("AddressSanitizer cannot start under a memory cap", allow_module_level=True)

MEMORY_CAP = 400 << 20
SAMPLES = "x,y,z\n0,0,1\n1,0,2\n0,1,3\n"
BYTE = {"A": integer("A", 8)}


def run_capped(*arguments, cap=MEMORY_CAP):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))

    command = [program("quadrant-cli"), *map(str, arguments), "--backend=openmp", "--threads=2"]
    return subprocess.run(
        command, capture_output=True, text=True, preexec_fn=cap_memory, timeout=120, check=False
    )


def assert_refused(cause, *arguments):
    done = run_capped(*arguments)
    assert done.returncode in (1, 2), done.stderr
    assert cause in done.stderr.replace("\u202f", "")


def write(path, text, size=None):
    """With a size, the rest is a hole that takes no disk."""
    with open(path, "w") as file:
        file.write(text)
        if size is not None:
            file.truncate(size)
    return path


def assert_dictionary_refused(cause, tmp_path, text, size=None):
    packets = tmp_path / "a.pkts"
    packets.write_bytes(b"".join(packet(7, i, bytes(8)) for i in range(20)))
    dictionary = write(tmp_path / "dictionary", text, size)
    done = run_capped("telemetry", packets, "--dictionary", dictionary, "--apid=7")
    # A layout is judged when its first packet comes, and the other APIDs are still decoded.
    assert done.returncode in (0, 1), done.stderr
    assert cause in done.stderr.replace("\u202f", "")


def test_the_size_of_a_table(tmp_path):
    assert_refused("1024 MB", "krige", write(tmp_path / "a.csv", SAMPLES * 999, 1025 << 20))


def test_the_lines_of_a_table(tmp_path):
    path = write(tmp_path / "a.csv", SAMPLES + "1\n" * 50_000_000)
    assert_refused("50000000 lines", "krige", path)


def test_the_columns_of_a_table(tmp_path):
    assert_refused("16384 columns", "krige", write(tmp_path / "a.csv", "1," * 20_000_000))


def many_samples(folder):
    rows = "".join(f"{i % 1000},{i // 1000},1\n" for i in range(800_000))
    return "krige", write(folder / "a.csv", rows)


def many_tasks(folder):
    return "schedule", write(folder / "a.csv", "1,2,3,4,5,6,7,8\n" * 600_000)


def with_dictionary(folder, text):
    (folder / "a.pkts").write_bytes(packet(7, 0, bytes(8)))
    return "telemetry", folder / "a.pkts", "--dictionary", write(folder / "dictionary", text)


def many_parameters(folder):
    return with_dictionary(folder, xtce({f"P{i}": integer(f"P{i}", 1) for i in range(60_000)}))


def many_fields(folder):
    rows = "".join(f"P{i},uint,1\n" for i in range(100_000))
    return with_dictionary(folder, f"name,data_type,bit_length\n{rows}")


@pytest.mark.parametrize("make", [many_samples, many_tasks, many_parameters, many_fields])
def test_a_file_within_the_limits_but_not_within_memory(make, tmp_path):
    arguments = make(tmp_path)
    for megabytes in range(30, 140, 20):
        done = run_capped(*arguments, cap=megabytes << 20)
        assert done.returncode == 1, done.stderr
        assert "not enough memory" in done.stderr


def test_a_stream_without_end():
    assert_refused("does not fit in memory", "krige", "/dev/zero")


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--size=32769x8", "32768"),
        ("--size=32768x32768", "does not fit"),
        ("--nmax=129", "128"),
        ("--width=1e-9", "100 bins"),
    ],
)
def test_the_settings_of_kriging(option, cause, tmp_path):
    assert_refused(cause, "krige", write(tmp_path / "a.csv", SAMPLES), option)


def test_a_global_system(tmp_path):
    path = tmp_path / "a.csv"
    np.savetxt(path, np.random.default_rng(1).random((50_000, 3)), "%.6f", ",")
    assert_refused("samples", "krige", path, "--nmax=0")


def test_the_devices_of_a_cost_matrix(tmp_path):
    path = write(tmp_path / "a.csv", ("1," * 1000 + "1\n") * 3)
    assert_refused("1000 devices", "schedule", path)


def test_the_tasks_of_a_cost_matrix(tmp_path):
    assert_refused("1000000 tasks", "schedule", write(tmp_path / "a.csv", "1,2\n" * 1_000_002))


def test_the_size_of_a_dictionary(tmp_path):
    assert_dictionary_refused("256 MB", tmp_path, xtce(BYTE) + " " * 9999, 257 << 20)


def test_nested_elements(tmp_path):
    assert_dictionary_refused("100 deep", tmp_path, '<SpaceSystem name="a">' + "<a>" * 1_000_000)


def test_the_attributes_of_an_element(tmp_path):
    attributes = " ".join(f'a{i}=""' for i in range(500_000))
    assert_dictionary_refused("100 attributes", tmp_path, f"<SpaceSystem {attributes}/>")


def test_entities_that_multiply(tmp_path):
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
    text = f'<!DOCTYPE SpaceSystem [<!ENTITY e0 "a">{entities}]><SpaceSystem name="&e12;"/>'
    assert_dictionary_refused("entities", tmp_path, text)


def test_alarm_ranges_that_multiply(tmp_path):
    """Each of a thousand contexts gives a level to each of 1,001 states."""
    states = "".join(f'<Enumeration value="{i}" label="S{i}"/>' for i in range(1001))
    context = """<ContextAlarm defaultAlarmLevel="warning"><EnumerationAlarmList/>
        <ContextMatch><Comparison parameterRef="APID" value="7"/></ContextMatch></ContextAlarm>"""
    mode = f"""<EnumeratedParameterType name="MODE"><IntegerDataEncoding sizeInBits="16"/>
        <EnumerationList>{states}</EnumerationList>
        <ContextAlarmList>{context * 1000}</ContextAlarmList></EnumeratedParameterType>"""
    assert_dictionary_refused("1000000 alarm ranges", tmp_path, xtce({"MODE": mode}))


def test_the_size_of_a_preset(tmp_path):
    packets = tmp_path / "a.pkts"
    packets.write_bytes(packet(7, 0, bytes(8)))
    preset = write(tmp_path / "a.preset", "#\n" * (1 << 20))
    assert_refused("1 MB", "telemetry", packets, "--preset", preset)


def test_a_name(tmp_path):
    name = "A" * 513
    assert_dictionary_refused("512 bytes", tmp_path, xtce({name: integer(name, 8)}))


def containers(depth, fan):
    """A dictionary in which each container includes the next, `fan` times."""
    include = '<ContainerRefEntry containerRef="C{}"/>'.format
    bodies = [include(i + 1) * fan for i in range(depth)] + [""]
    chain = "".join(
        f'<SequenceContainer name="C{i}"><EntryList>{body}</EntryList></SequenceContainer>'
        for i, body in enumerate(bodies)
    )
    text = xtce(BYTE, [entry("A"), include(0)])
    return text.replace("</ContainerSet>", f"{chain}</ContainerSet>")


def test_nested_containers(tmp_path):
    assert_dictionary_refused("64 deep", tmp_path, containers(20_000, 1))


def test_containers_that_multiply(tmp_path):
    assert_dictionary_refused("a million fields", tmp_path, containers(30, 10))


@pytest.mark.parametrize(
    "formula", ["(" * 100_000 + "x" + ")" * 100_000, "x" + "+x" * 100_000], ids=["deep", "long"]
)
def test_a_formula(formula, tmp_path):
    text = f"name,data_type,bit_length,calibration\nA,uint,8,{formula}\n"
    assert_dictionary_refused("1000 terms", tmp_path, text)


def test_an_array_in_a_csv_dictionary(tmp_path):
    text = 'name,data_type,bit_length\nA,"uint(100000,100000)",8\n'
    assert_dictionary_refused("shorter than their definition", tmp_path, text)


def test_the_side_of_an_image(tmp_path):
    path = save(noise((4, 4, 1)), tmp_path / "a.png")
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", 1_000_001, 1)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data + bytes(100_000))
    assert_refused("1000000", "filter", path)


def test_the_scans_of_a_jpeg(tmp_path):
    path = save(noise((64, 64, 1)), tmp_path / "a.jpg", progressive=True)
    data = path.read_bytes()
    first = data.index(b"\xff\xda")
    second = data.index(b"\xff\xc4", first)
    path.write_bytes(data[:first] + data[first:second] * 501 + data[second:])
    assert_refused("500 scans", "filter", path)


def test_an_image_larger_than_memory(tmp_path):
    path = save(np.zeros((15_000, 15_000, 1), np.uint8), tmp_path / "a.png", compress_level=1)
    assert_refused("not enough memory", "filter", path, "--op=median:3")


@pytest.mark.parametrize(("columns", "rows"), [(10_000_001, 2), (40_000, 40_000)])
def test_a_netcdf_grid(columns, rows, tmp_path):
    """In NetCDF-4, values that were never written take no room."""
    text = f"""netcdf a {{ dimensions: lon = {columns}; lat = {rows};
        variables: float lon(lon); float lat(lat); float u(lat, lon); float v(lat, lon);
        lon:units = "degrees_east"; lat:units = "degrees_north"; }}"""
    subprocess.run(["ncgen", "-4", "-o", tmp_path / "a.nc"], input=text, text=True, check=True)
    assert_refused("too large", "flow", tmp_path / "a.nc")


def test_a_picture_larger_than_memory(tmp_path):
    path = write_netcdf(tmp_path / "a.nc", currents(lambda lon, lat: (lon / 20, lat / 10)))
    assert_refused("not enough memory", "flow", path, "--size=16384x16384")


def test_a_saved_run(tmp_path):
    head = json.dumps({"format": "quadrant-benchmark", "version": 1})[:-1] + ', "results": '
    assert_refused("32 deep", "bench", "--from", write(tmp_path / "a.json", head + "[" * 1_000_000))
    assert_refused("32 MB", "bench", "--from", write(tmp_path / "a.json", head, 33 << 20))


def test_the_results_of_a_saved_run(tmp_path):
    run = json.loads((ROOT / "tests" / "gui" / "formats" / "version-1.json").read_text())
    path = write(tmp_path / "a.json", json.dumps(run | {"results": [{}] * 20_001}))
    assert_refused("20000 results", "bench", "--from", path)


def test_json_that_is_all_brackets(tmp_path):
    head = json.dumps({"format": "quadrant-benchmark", "version": 1})[:-1] + ', "results": ['
    path = write(tmp_path / "a.json", head + "{}," * 10_000_000 + "{}]}")
    assert_refused("1000000 values", "bench", "--from", path)
