"""Values as NetCDF, read by netCDF-C and held against the CSV files; and both on many threads."""

import csv
import re
import struct
from datetime import datetime

import numpy as np
import pytest
from netcdf_reader import read_netcdf
from support import data_file, run_cli, without_library
from telemetry.downlink import entry, integer, packet, xtce
from telemetry.test_telemetry_dictionaries import DYNAMIC, FIXED, array

EPOCH = datetime(1958, 1, 1)


def table(*rows, columns="name,data_type,bit_length"):
    return "\n".join([columns, *rows, ""])


def read_columns(path):
    with open(path, newline="", encoding="utf-8") as file:
        return {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}


def get_labels(variable):
    for line in variable.attributes.get("labels", "").splitlines():
        first, last, label = re.fullmatch(r"(-?\d+)(?:\.\.(-?\d+))?: (.*)", line).groups()
        yield int(first), int(last or first), label


def assert_same_values(variables, folder):
    """Every cell of every CSV file is in the variables, and they hold nothing else."""
    by_column = {
        (int(each.attributes["apid"][0]), each.attributes["original_name"]): each
        for each in variables.values()
        if "original_name" in each.attributes
    }
    unseen = {key: ~each.is_missing for key, each in by_column.items()}
    for path in folder.glob("apid*.csv"):
        apid, columns = int(path.stem[4:]), read_columns(path)
        indices = np.array(columns.pop("packet_index"), int)
        packets, firsts, rows = np.unique(indices, return_index=True, return_inverse=True)
        samples = np.arange(len(rows)) - firsts[rows]
        assert variables[f"apid{apid}_packet_index"].values.tolist() == packets.tolist()

        for name, cells in columns.items():
            element = []
            if (apid, name) not in by_column:
                element = [int(index) for index in re.findall(r"\[(\d+)\]", name)]
                name = re.sub(r"\[\d+\]", "[]", name)
            key = (apid, name if (apid, name) in by_column else name.removesuffix(".raw"))
            variable, raw = by_column[key], by_column.get((apid, f"{name}.raw"), by_column[key])
            has_samples = variable.values.ndim > 1 + len(element)
            labels = list(get_labels(raw))
            for row, sample, cell in zip(rows, samples, cells, strict=True):
                if cell == "":
                    continue
                place = (row, *element, *[sample] * has_samples)
                value = variable.values[place].item()
                unseen[key][place] = False
                if not any(a <= raw.values[place].item() <= b and cell == c for a, b, c in labels):
                    assert type(value)(cell) == value, (name, row)
                    assert not variable.is_missing[place], (name, row)
    assert not [key for key, left in unseen.items() if left.any()]


@pytest.fixture
def export(decode_values, tmp_path):
    """Decodes bodies as packets of APID 7, and returns the variables without their prefix."""

    def run(dictionary, bodies, *options):
        apid = [] if dictionary.startswith("<") else ["--apid=7"]
        decode_values(dictionary, bodies, *apid, "-o", tmp_path / "a.nc", *options)
        variables, _ = read_netcdf(tmp_path / "a.nc")
        assert_same_values(variables, tmp_path)
        return {name.removeprefix("apid7_"): each for name, each in variables.items()}

    return run


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return run_cli("example", "telemetry", "-o", tmp_path_factory.mktemp("example")).json["files"]


@pytest.mark.parametrize("name", ["features", "idex", "imap-hit"])
def test_real_dictionaries(name, tmp_path):
    files = [data_file("telemetry", "packets", name + end) for end in (".pkts", ".xtce.xml")]
    run_cli("telemetry", *files, "--values-out", tmp_path, "-o", tmp_path / "a.nc")

    assert_same_values(read_netcdf(tmp_path / "a.nc")[0], tmp_path)


def test_the_example_has_its_dates_units_limits_and_states(example, tmp_path):
    options = ["--values-out", tmp_path / "a.nc", "--plot=MODE", "-o", tmp_path / "a.csv"]
    run_cli("telemetry", *example, *options, env=without_library("libnetcdf", tmp_path))
    variables, _ = read_netcdf(tmp_path / "a.nc")
    time, volts, mode = (variables[f"apid100_{n}"] for n in ("time", "BATTERY_VOLTAGE", "MODE"))
    columns = read_columns(tmp_path / "a.csv")

    assert time.attributes["units"] == "seconds since 1958-01-01 00:00:00"
    dates = [(datetime.fromisoformat(cell) - EPOCH).total_seconds() for cell in columns["time"]]
    np.testing.assert_allclose(time.values, dates, rtol=0, atol=1e-6)
    assert (volts.attributes["units"], volts.attributes["long_name"]) == ("V", "Battery voltage")
    assert volts.attributes["coordinates"] == "apid100_time"
    assert volts.attributes["limits_critical"].tolist() == [26, np.inf]
    flags, meanings = mode.attributes["flag_values"], mode.attributes["flag_meanings"].split()
    assert flags.dtype == mode.values.dtype
    assert [meanings[flags.tolist().index(value)] for value in mode.values] == columns["100/MODE"]


def test_plot_chooses_for_output_alone(example, tmp_path):
    options = ["--plot=MODE,LATITUDE", "-o", tmp_path / "a.nc", "--values-out", tmp_path / "b.nc"]
    run_cli("telemetry", *example, *options)
    chosen, every = (read_netcdf(tmp_path / name)[0] for name in ("a.nc", "b.nc"))

    names = {each.attributes.get("original_name") for each in chosen.values()}
    assert names - {None, "LATITUDE.raw"} == {"MODE", "LATITUDE"}
    assert "apid300_NOTICE" in every
    for name, variable in chosen.items():
        np.testing.assert_array_equal(variable.values, every[name].values)


def test_a_folder_with_such_a_name_still_gets_tables(example, tmp_path):
    (tmp_path / "old.nc").mkdir()
    run_cli("telemetry", *example, "--values-out", tmp_path / "old.nc")

    assert (tmp_path / "old.nc" / "apid100.csv").exists()


def test_integers_take_the_narrowest_type_that_hides_none_of_them(export):
    extremes = {
        (0, 127): "i1",
        (-126, 127): "i1",
        (-127, 0): "i2",
        (0, 254): "u1",
        (0, 255): "i2",
        (0, 65534): "u2",
        (0, 65535): "i4",
        (-32768, 0): "i4",
        (0, 2**32 - 2): "u4",
        (0, 2**32 - 1): "i8",
        (-(2**63), 2**63 - 1): "i8",
        (0, 2**64 - 1): "u8",
    }
    rows = [f"P{i},{'int' if low < 0 else 'uint'},64" for i, (low, _) in enumerate(extremes)]
    bodies = [b"".join((pair[n] % 2**64).to_bytes(8, "big") for pair in extremes) for n in (0, 1)]
    variables = export(table(*rows), bodies)

    for i, (pair, kind) in enumerate(extremes.items()):
        variable = variables[f"P{i}"]
        assert (variable.values.dtype, tuple(variable.values.tolist())) == (kind, pair)
        assert "_FillValue" not in variable.attributes


def test_absent_values_are_never_taken_for_values(export):
    dictionary = table("A,uint,8", "B,uint,8", "F,float,32", "W,uint,64", "S,str,16")
    whole = struct.pack(">BBfQ2s", 1, 255, 0.1, 2**64 - 1, b"\xff\xfe")
    variables = export(dictionary, [whole, b"\2", whole[:2] + b"\x7f\xc0\0\0" + bytes(8)])

    assert variables["B"].is_missing.tolist() == [False, True, False]
    assert variables["B"].attributes["_FillValue"].tolist() == [-32767]
    assert variables["F"].values.dtype == "f4"
    assert variables["F"].is_missing.tolist() == [False, True, True]
    assert variables["S"].values.tolist() == ["\ufffd\ufffd", "", ""]
    # With a _FillValue, xarray would round it to a double.
    assert "_FillValue" not in variables["W"].attributes
    assert variables["W"].attributes["ancillary_variables"] == "apid7_W_present"
    assert variables["W_present"].values.tolist() == [1, 0, 1]


def test_arrays_and_samples_are_dimensions(backend, export):
    types = {
        "N": integer("N", 8),
        "V": integer("V", 8),
        "PAIR": '<AggregateParameterType name="PAIR"><MemberList><Member name="n" typeRef="N"/>'
        '<Member name="m" typeRef="M"/></MemberList></AggregateParameterType>',
        "M": array("M", "N", FIXED(1), FIXED(2)),
        "LIST": array("LIST", "PAIR", DYNAMIC("N", 1, -1)),
    }
    bodies = [bytes([n, *range(10, 12 + 7 * n)]) for n in (1, 0, 3)]
    variables = export(
        xtce(types, map(entry, ["N", "V", "LIST", "V"])), bodies, "--backend", backend
    )

    assert variables["V"].dimensions[1:] == ["apid7_V_sample"]
    assert variables["V"].values.tolist() == [[10, 18], [10, 11], [10, 32]]
    assert variables["LIST_m"].values.shape == (3, 3, 2, 3)
    assert variables["LIST_m"].values[2, 1].tolist() == [[19, 20, 21], [22, 23, 24]]
    assert variables["LIST_m"].dimensions[:2] == variables["LIST_n"].dimensions
    assert variables["LIST_n"].is_missing.sum(axis=1).tolist() == [2, 3, 0]


def test_names_are_safe_and_distinct_and_units_spoil_no_reader(export):
    names = ["a b", "a/b", "a_b", "packet index", "Ток", "e\u0301", "雨" * 99, "雨" * 100]
    rows = (f"{name},uint,8,ms since boot" for name in names)
    variables = export(table(*rows, columns="name,data_type,bit_length,unit"), [bytes(range(8))])
    by_original = {each.attributes.get("original_name"): name for name, each in variables.items()}

    expected = ["a_b", "a_b_2", "a_b_3", "packet_index_2", "Ток", "é", "雨" * 66, "雨" * 66 + "_2"]
    assert [by_original[name] for name in names] == expected
    assert "units" not in variables["a_b"].attributes
    assert variables["a_b"].attributes["dictionary_units"] == "ms since boot"


def test_states_keep_their_labels(export):
    states = """<Enumeration value="0" label="Safe mode"/><Enumeration value="300" label="n/a"/>
        <Enumeration value="2" maxValue="200" label="ON"/>"""
    kind = f"""<EnumeratedParameterType name="S"><IntegerDataEncoding sizeInBits="16"/>
        <EnumerationList>{states}</EnumerationList></EnumeratedParameterType>"""
    state = export(xtce({"S": kind}), [bytes([0, value]) for value in (0, 1, 3)])["S"]
    flags = zip(
        state.attributes["flag_values"], state.attributes["flag_meanings"].split(), strict=True
    )

    assert dict(flags) == {0: "Safe_mode", 2: "ON", 3: "ON", 300: "n_a"}
    assert sorted(get_labels(state)) == [(0, 0, "Safe mode"), (2, 200, "ON"), (300, 300, "n/a")]


def test_the_time_claims_no_more_than_is_known(export):
    assert "time" not in export(table("V,uint,8"), [b"\1", b"\2"])

    seconds = [*range(1000, 1100), 2**31, *range(1101, 1200)]
    time = export(table("SECONDS,uint,32"), [struct.pack(">I", n) for n in seconds])["time"]
    assert (time.attributes["units"], np.flatnonzero(time.is_missing).tolist()) == ("s", [100])

    kind = """<AbsoluteTimeParameterType name="T"><Encoding><IntegerDataEncoding sizeInBits="32"/>
        </Encoding><ReferenceTime><Epoch>GPS</Epoch></ReferenceTime></AbsoluteTimeParameterType>"""
    variables = export(xtce({"T": kind}), [struct.pack(">I", n) for n in range(3)])
    start = (datetime(1980, 1, 6) - EPOCH).total_seconds()
    assert variables["time"].values.tolist() == [start, start + 1, start + 2]
    assert variables["time"].attributes["time_scale"] == "GPS"
    assert variables["T"].attributes["epoch"] == "1980-01-06 00:00:00 GPS"


def test_a_capture_without_values_gives_an_empty_file(decode_values, tmp_path):
    decode_values(table("V,uint,8"), [b"\1", b"\2"], "--apid=8", "-o", tmp_path / "a.nc")
    variables, attributes = read_netcdf(tmp_path / "a.nc")

    assert (variables, attributes["capture"]) == ({}, "packets")


def write_mixed_capture(folder):
    """Packets of APID 8 have no stamp, and often take the time of one in an earlier batch. One has
    a text that makes all their rows wide, so that the slabs are written more than once."""
    packets, times = [], {7: [], 8: []}
    for index in range(6000):
        apid = 7 if index % 1000 < 500 and index % 3 == 0 else 8
        body = struct.pack(">Ih", 1000 + index, -index) + bytes(900 * (apid == 8))
        body += b"x" * 2500 * (index == 4001)
        packets.append(packet(apid, len(times[apid]), body))
        times[apid].append(1000 + index if apid == 7 else times[7][-1])
    (folder / "a.pkts").write_bytes(b"".join(packets))

    types = {name: integer(name, 32) for name in ("SECONDS", "N")}
    types["V"] = integer("V", 16, "twosComplement")
    types["NOTE"] = f"""<StringParameterType name="NOTE"><StringDataEncoding><SizeInBits><Fixed>
        {FIXED(8 * 2500)}</Fixed></SizeInBits></StringDataEncoding></StringParameterType>"""
    other = f"""<SequenceContainer name="Other"><EntryList>{entry("N")}{entry("V")}
        <ParameterRefEntry parameterRef="NOTE"><LocationInContainerInBits>{FIXED(8 * 900)}
        </LocationInContainerInBits></ParameterRefEntry></EntryList>
        <BaseContainer containerRef="Root"><RestrictionCriteria>
        <Comparison parameterRef="APID" value="8"/></RestrictionCriteria></BaseContainer>
        </SequenceContainer></ContainerSet>"""
    dictionary = xtce(types, map(entry, ["SECONDS", "V"])).replace("</ContainerSet>", other)
    (folder / "a.xml").write_text(dictionary)
    return times


def test_many_batches_and_steps_on_any_number_of_threads(tmp_path):
    times = write_mixed_capture(tmp_path)
    files = []
    for threads in (1, 2, 3, 16):
        out = tmp_path / str(threads)
        options = ["--values-out", out, "--plot=8/V,7/V", "-o", out / "plots.csv"]
        arguments = ["telemetry", tmp_path / "a.pkts", tmp_path / "a.xml", "--threads", threads]
        run_cli(*arguments, *options)
        run_cli(*arguments, "-o", out / "a.nc")
        files.append({path.name: hash(path.read_bytes()) for path in out.iterdir()})
        assert files[-1] == files[0]
    variables, _ = read_netcdf(out / "a.nc")
    plots = read_columns(out / "plots.csv")

    assert_same_values(variables, out)
    assert {apid: variables[f"apid{apid}_time"].values.tolist() for apid in times} == times
    for apid in times:
        cells = zip(plots["time"], plots[f"{apid}/V"], strict=True)
        assert [int(time) for time, value in cells if value] == times[apid]


@pytest.mark.parametrize("threads", [1, 3])
def test_rows_too_long_for_one_text_keep_their_own_values(threads, decode_values):
    label = "L" * 600
    dictionary = table(
        f"S,uint,1,0={label};1={label}", "V,uint,15,", columns="name,data_type,bit_length,states"
    )
    bodies = [struct.pack(">H", n) for n in range(20_000)]
    _, columns = decode_values(dictionary, bodies, "--apid=7", "--threads", threads)

    assert columns["V"] == [str(n) for n in range(20_000)]
    assert set(columns["S"]) == {label}


@pytest.mark.parametrize("option", ["--values-out", "--split-out", "--packets-out"])
def test_every_output_counts_as_writing(option, example, tmp_path):
    timing = run_cli("telemetry", *example, option, tmp_path / "out").json["timing"]

    assert 0 < timing["write_ms"] < timing["wall_ms"] - timing["total_ms"]
