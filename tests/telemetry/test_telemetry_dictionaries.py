"""The parts of XTCE and of the CSV dictionary that real files seldom have, against Python."""

import csv
import math
import re
import struct
from datetime import datetime

import numpy as np
import pytest
from support import data_file, run_cli
from telemetry.downlink import entry, integer, packet, xtce

BYTES = [bytes([value]) for value in range(256)]
FIXED = "<FixedValue>{}</FixedValue>".format
DYNAMIC = (
    '<DynamicValue><ParameterInstanceRef parameterRef="{}"/>'
    '<LinearAdjustment slope="{}" intercept="{}"/></DynamicValue>'
).format


def numbers(cells):
    return [float(cell or "nan") for cell in cells]


def math_calibrator(postfix):
    def step(word):
        if word == "x":
            return "<ThisParameterOperand/>"
        if word.isupper():
            return f'<ParameterInstanceRefOperand parameterRef="{word}"/>'
        tag = "ValueOperand" if re.fullmatch(r"[\d.e-]*\d", word) else "Operator"
        return f"<{tag}>{word}</{tag}>"

    steps = "".join(map(step, postfix.split()))
    return (
        "<DefaultCalibrator><MathOperationCalibrator>"
        f"{steps}</MathOperationCalibrator></DefaultCalibrator>"
    )


@pytest.mark.parametrize("bits", [8, 24], ids=["table", "host"])
def test_a_math_calibrator_is_invalid_where_it_is_undefined(bits, backend, decode_values):
    inside = math_calibrator("x 2 / ln dup 3 ^ swap 0.5 * + 1/x 273.15 -")
    raws = range(-5, 120)
    bodies = [raw.to_bytes(bits // 8, "big", signed=True) for raw in raws]
    types = {"T": integer("T", bits, "twosComplement", inside)}
    _, columns = decode_values(xtce(types), bodies, "--backend", backend)

    logs = [math.log(raw / 2) if raw > 0 else math.nan for raw in raws]
    expected = [1 / (x**3 + x / 2) - 273.15 if x else math.nan for x in logs]
    expected[raws.index(0)] = -273.15
    np.testing.assert_allclose(numbers(columns["T"]), expected, rtol=1e-13)


def test_a_math_calibrator_can_use_an_earlier_parameter(backend, decode_values):
    types = {
        "GAIN": integer("GAIN", 8, inside=math_calibrator("x 10 /")),
        "V": integer("V", 8, inside=math_calibrator("x GAIN *")),
    }
    _, columns = decode_values(xtce(types), [b"\x05\x08", b"\x14\x03"], "--backend", backend)

    assert columns["V"] == ["4", "6"]


def test_decimal_digits(backend, decode_values):
    types = {"A": integer("A", 16, "packedBCD"), "B": integer("B", 24, "BCD")}
    _, columns = decode_values(xtce(types), [bytes.fromhex("9071 010203")], "--backend", backend)

    assert (columns["A"], columns["B"]) == (["9071"], ["123"])


def array(name, element, *ends):
    dimensions = "".join(
        f"<Dimension><StartingIndex>{FIXED(0)}</StartingIndex><EndingIndex>{end}</EndingIndex>"
        "</Dimension>"
        for end in ends
    )
    return (
        f'<ArrayParameterType name="{name}" arrayTypeRef="{element}">'
        f"<DimensionList>{dimensions}</DimensionList></ArrayParameterType>"
    )


def test_arrays_and_aggregates_become_their_parts(decode_values):
    types = {
        "N": integer("N", 8),
        "PAIR": '<AggregateParameterType name="PAIR"><MemberList><Member name="n" typeRef="N"/>'
        '<Member name="m" typeRef="M"/></MemberList></AggregateParameterType>',
        "M": array("M", "N", FIXED(1), FIXED(0)),
        "LIST": array("LIST", "N", DYNAMIC("PAIR.n", 1, -1)),
    }
    entries = map(entry, ["PAIR", "LIST", "N"])
    outcome, columns = decode_values(xtce(types, entries), [b"\0\1\2\3", b"\2\4\5\6\7\x08"])

    assert outcome.json["warnings"] == []
    assert (columns["PAIR.m[0][0]"], columns["PAIR.m[1][0]"]) == (["1", "4"], ["2", "5"])
    assert (columns["LIST[0]"], columns["LIST[1]"]) == (["", "6"], ["", "7"])
    assert columns["N"] == ["3", "8"]


def test_entries_can_repeat_be_left_out_and_count_from_the_end(decode_values):
    def entry_with(name, inside):
        return f'<ParameterRefEntry parameterRef="{name}">{inside}</ParameterRefEntry>'

    repeat = f"<Count>{DYNAMIC('N', 1, 0)}</Count><Offset>{FIXED(8)}</Offset>"
    location = f'<LocationInContainerInBits referenceLocation="containerEnd">{FIXED(8)}'
    entries = [
        entry("N"),
        entry_with(
            "A", '<IncludeCondition><Comparison parameterRef="N" value="1"/></IncludeCondition>'
        ),
        entry_with("B", f"<RepeatEntry>{repeat}</RepeatEntry>"),
        entry_with("Z", location + "</LocationInContainerInBits>"),
    ]
    types = {name: integer(name, 8) for name in "NABZ"}
    _, columns = decode_values(xtce(types, entries), [b"\1\2\3\0\0\4", b"\2\5\0\6\7"])

    found = [columns[name] for name in ("A", "B[0]", "B[1]", "Z")]
    assert found == [["2", ""], ["3", "5"], ["", "6"], ["4", "7"]]


@pytest.mark.parametrize("size", [FIXED(24), DYNAMIC("A", 8, 16)], ids=["fixed", "dynamic"])
def test_an_included_container_takes_its_stated_size(size, decode_values):
    types = {name: integer(name, 8) for name in "AB"}
    part = (
        f'<SequenceContainer name="Part"><BinaryEncoding><SizeInBits>{size}</SizeInBits>'
        f"</BinaryEncoding><EntryList>{entry('A')}</EntryList></SequenceContainer></ContainerSet>"
    )
    dictionary = xtce(types, ['<ContainerRefEntry containerRef="Part"/>', entry("B")])
    outcome, columns = decode_values(dictionary.replace("</ContainerSet>", part), [b"\1\2\3\4"])

    assert (columns["A"], columns["B"], outcome.json["warnings"]) == (["1"], ["4"], [])


def test_texts_can_end_at_a_mark_or_state_their_length(decode_values):
    def text(name, size):
        encoding = f"<StringDataEncoding><SizeInBits>{size}</SizeInBits></StringDataEncoding>"
        return f'<StringParameterType name="{name}">{encoding}</StringParameterType>'

    types = {
        "A": text("A", "<TerminationChar>3B</TerminationChar>"),
        "B": text("B", '<LeadingSize sizeInBitsOfSizeTag="8"/>'),
        "C": text("C", f"<Fixed>{FIXED(24)}</Fixed><TerminationChar>3B</TerminationChar>"),
    }
    _, columns = decode_values(xtce(types), [b"ab;\x01cd;x", b";\x03efghij"])

    assert [columns[name] for name in "ABC"] == [["ab", ""], ["c", "efg"], ["d", "hij"]]


def test_systems_inside_systems_refer_to_one_another(decode_values):
    inner = """<SpaceSystem name="Payload"><TelemetryMetaData><ParameterTypeSet>
        <IntegerParameterType name="Wide" baseType="../A"/></ParameterTypeSet><ParameterSet>
        <Parameter name="A" parameterTypeRef="Wide"/></ParameterSet><ContainerSet>
        <SequenceContainer name="More"><EntryList><ParameterRefEntry parameterRef="A"/></EntryList>
        <BaseContainer containerRef="/Test/Body"/></SequenceContainer>
        </ContainerSet></TelemetryMetaData></SpaceSystem></SpaceSystem>"""
    dictionary = xtce({"A": integer("A", 16)}).replace("</SpaceSystem>", inner)
    _, columns = decode_values(dictionary, [b"\0\1\1\0"])

    assert (columns["A"], columns["/Test/Payload/A"]) == (["1"], ["256"])


@pytest.mark.parametrize(
    ("epoch", "start"),
    [
        ("TAI", datetime(1958, 1, 1)),
        ("UNIX", datetime(1970, 1, 1)),
        ("GPS", datetime(1980, 1, 6)),
        ("J2000", datetime(2000, 1, 1, 12)),
        ("2010-03-04", datetime(2010, 3, 4)),
        ("2019-12-31T16:00:00Z", datetime(2019, 12, 31, 16)),
    ],
)
def test_time_types_give_the_axis(epoch, start, decode_values):
    def time(name, bits, scale, reference):
        return (
            f'<AbsoluteTimeParameterType name="{name}"><Encoding {scale}>'
            f'<IntegerDataEncoding sizeInBits="{bits}"/></Encoding>'
            f"<ReferenceTime>{reference}</ReferenceTime></AbsoluteTimeParameterType>"
        )

    types = {
        "N": integer("N", 8),
        "A": time("A", 32, 'units="minutes" offset="1"', f"<Epoch>{epoch}</Epoch>"),
        "B": time("B", 8, 'scale="0.25"', '<OffsetFrom parameterRef="A"/>'),
    }
    bodies = [struct.pack(">BIB", 0, minutes, 2) for minutes in range(10)]
    axis = decode_values(xtce(types), bodies)[0].json["time_axis"]

    first = (start - datetime(1958, 1, 1)).total_seconds() + 60.5
    assert axis == {"source": "packets", "epoch": "1958-01-01", "start": first, "end": first + 540}


def alarm_counts(outcome):
    return {each["level"]: each["count"] for each in outcome.json["alarms"]}


@pytest.mark.parametrize("batch", [10, 10**6])
def test_an_alarm_can_wait_for_several_violations(batch, decode_values):
    alarm = """<DefaultAlarm minViolations="3"><StaticAlarmRanges><WarningRange maxInclusive="5"/>
        </StaticAlarmRanges></DefaultAlarm>"""
    bodies = [bytes([value]) for value in (9, 9, 0, 9, 9, 9, 9, 0, 9, 0, 9, 9, 9)]
    types = {"V": integer("V", 8, after=alarm)}
    outcome, _ = decode_values(xtce(types), bodies, "--batch-size", batch)

    assert alarm_counts(outcome) == {"warning": 3}
    found = [(each["packet_index"], each["count"]) for each in outcome.json["events"]]
    assert found == [(5, 2), (12, 1)]


def test_alarms_by_context_by_state_inside_a_range_and_beyond_the_valid(decode_values):
    alarms = """<ValidRange maxInclusive="249"/><DefaultAlarm><StaticAlarmRanges rangeForm="inside">
        <WatchRange minInclusive="10" maxExclusive="20"/></StaticAlarmRanges></DefaultAlarm>
        <ContextAlarmList><ContextAlarm><StaticAlarmRanges><SevereRange minInclusive="3"/>
        </StaticAlarmRanges><ContextMatch><Comparison parameterRef="MODE" value="ON"/>
        </ContextMatch></ContextAlarm></ContextAlarmList>"""
    mode = """<EnumeratedParameterType name="MODE"><IntegerDataEncoding/><EnumerationList>
        <Enumeration value="0" label="OFF"/><Enumeration value="1" label="ON"/></EnumerationList>
        <DefaultAlarm><EnumerationAlarmList><EnumerationAlarm alarmLevel="distress"
        enumerationLabel="ON"/></EnumerationAlarmList></DefaultAlarm></EnumeratedParameterType>"""
    types = {"MODE": mode, "V": integer("V", 8, after=alarms)}
    outcome, _ = decode_values(xtce(types), [mode + each for mode in BYTES[:2] for each in BYTES])

    assert alarm_counts(outcome) == {"distress": 256, "watch": 10, "severe": 3, "invalid": 12}


def test_a_full_log_still_counts_every_violation(decode_values):
    table = "name,data_type,bit_length,warning_high,critical_high\nV,uint,8,0,1\n"
    outcome, _ = decode_values(table, [b"\0", b"\1"] * 12_000 + [b"\2"], "--apid", 7)

    assert alarm_counts(outcome) == {"warning": 12_000, "critical": 1}
    assert len(outcome.json["events"]) + outcome.json["unlogged_events"] == 12_001
    assert outcome.json["events"][-1]["level"] == "critical"


def thermistor(x):
    if x == 0:
        return math.nan
    log = math.log(1e4 * x / (256 - x))
    return 1 / (1.129e-3 + 2.341e-4 * log + 8.77e-8 * log**3) - 273.15


@pytest.mark.parametrize(
    ("calibration", "function"),
    [
        ("poly(1, 2, 0.5)", lambda x: 1 + 2 * x + x * x / 2),
        ("spline(255:1, 0:52)", lambda x: 52 - x / 5),
        ("steps(0:7; 100:8; 255:9)", lambda x: 7 + (x >= 100) + (x == 255)),
        ("thermistor(10000, 1.129e-3, 2.341e-4, 8.77e-8)", thermistor),
        ("-x^2 / 4 - 3 - 1e-1*sqrt(x)", lambda x: -(x**2) / 4 - 3 - 0.1 * math.sqrt(x)),
        ("if(x > 4 && x <= 9, 2^-x, max(x, 99))", lambda x: 2**-x if 4 < x <= 9 else max(x, 99)),
    ],
    ids=lambda value: value[:5] if isinstance(value, str) else "",
)
def test_csv_calibrations(calibration, function, backend, decode_values):
    table = f'name,data_type,bit_length,unit,calibration\nV,uint,8,°C,"{calibration}"\n'
    _, columns = decode_values(table, BYTES, "--backend", backend)

    np.testing.assert_allclose(numbers(columns["V"]), list(map(function, range(256))), rtol=1e-12)


@pytest.mark.parametrize(
    ("calibration", "value"),
    [
        ("1,5 0,25", 2.5),
        ("poly(1,5; -0,25)", 0.5),
        ("poly(1,5,2)", 53),
        ("poly(1.5,2, 1)", 25.5),
        ("spline(0:1,5; 8:2,5)", 2),
        ("spline(0 : 1,8 : 2)", 1.5),
        ("spline(0,1; 8,2)", 1.5),
        ("min(1,5) + max(x, 2)", 5),
    ],
)
def test_commas_in_a_calibration(calibration, value, decode_values):
    table = f'name;data_type;bit_length;calibration\nV;uint;8;"{calibration}"\n'
    assert numbers(decode_values(table, [b"\4"])[1]["V"]) == [value]


def test_a_missions_own_formulas_are_read_as_they_are(decode_values):
    with open(data_file("telemetry", "packets", "cygnss-lz-conversions.csv")) as file:
        formulas = sorted({row["formula"] for row in csv.DictReader(file)})
    rows = (f'F{i},uint,16,48,"{formula}"\n' for i, formula in enumerate(formulas))
    table = "name,data_type,bit_length,bit_offset,formula\n" + "".join(rows)
    _, columns = decode_values(table, [struct.pack(">H", 2000)])

    names = {
        "x": 2000,
        "ln": lambda x: math.log(x) if x > 0 else math.nan,
        "iif": lambda test, a, b: a if test else b,
    }
    words = {".gt.": ">", ".lt.": "<", ".and.": " and ", "^": "**"}
    for i, formula in enumerate(formulas):
        in_python = re.sub(r"\.[a-z]+\.|\^", lambda match: words[match[0]], formula.lower())
        if "x" not in in_python:
            terms = (f"{each} * x**{power}" for power, each in enumerate(in_python.split()))
            in_python = " + ".join(terms)
        np.testing.assert_allclose(numbers(columns[f"F{i}"]), eval(in_python, names), rtol=1e-12)


def test_csv_arrays_states_and_byte_order(decode_values):
    table = """name,data_type,bit_length,states,byte_order
        N,uint,8,0=NONE; 2=TWO,
        GRID,"int(2, 1)",4,,
        SOME,uint(N),8,,
        REST,uint(expand),8,,
        LAST,uint,16,,little"""
    _, columns = decode_values(table, [b"\2\x1f\3\4\5\6\1\2", b"\0\0\7\0\1"])

    assert (columns["N"], columns["GRID[1][0]"]) == (["TWO", "NONE"], ["-1", "0"])
    assert (columns["SOME[1]"], columns["LAST"]) == (["4", ""], ["513", "256"])
    assert (columns["REST[0]"], columns["REST[1]"]) == (["5", "7"], ["6", ""])


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("calibration", "2 * (x", "not complete"),
        ("calibration", "2 * y", "“y”"),
        ("calibration", "(" * 500 + "x", "formula"),
        ("calibration", "spline(1:2)", "two points"),
        ("calibration", "thermistor(1 2)", "fixed resistor"),
        ("calibration", '"poly(1,5, 0,25)"', "begin decimals"),
        ("calibration", '"1,5 0.25"', "begin decimals"),
        ("calibration", '"0,05"', "begin decimals"),
        ("states", "ON", "not a state"),
        ("warning_low", "cold", "cold"),
        ("warning_low", "#REF!", "#REF!"),
        ("display", "octal", "octal"),
    ],
    ids=lambda value: value[:12],
)
def test_a_wrong_csv_cell_is_named_with_its_line(column, cell, cause, decode_values):
    table = f"name,data_type,bit_length,{column}\nA,uint,8,\nB,uint,8,{cell}\n"
    message = decode_values(table, BYTES, status=1)[0].stderr

    assert "Line 3" in message
    assert cause in message


def test_rows_of_units_and_totals_are_no_fields(decode_values):
    table = "Name;Data Type;Bit Length\n;;bits\nA;uint;8\nTOTAL;uint;8\nTotal;;16\n"
    outcome, columns = decode_values(table, [b"\1\2"])

    assert (columns["A"], columns["TOTAL"], outcome.json["warnings"]) == (["1"], ["2"], [])


def test_a_dictionary_of_another_spacecraft_is_named(tmp_path):
    (tmp_path / "a.xml").write_text(xtce({"A": integer("A", 8)}))
    (tmp_path / "a.pkts").write_bytes(b"".join(packet(8, i, b"\1") for i in range(20)))
    arguments = ["--dictionary", tmp_path / "a.xml", "--values-out", tmp_path / "values"]
    outcome = run_cli("telemetry", tmp_path / "a.pkts", *arguments)
    assert "The dictionary gives no values for this capture." in outcome.json["warnings"]
