"""What XTCE can make depend on other values, and the alarms that must not go unseen."""

import struct

import pytest
from support import run_cli
from telemetry.downlink import entry, integer, packet, xtce

LIMIT = '<StaticAlarmRanges><CriticalRange maxInclusive="{}"/></StaticAlarmRanges>'.format
ALARM = "<DefaultAlarm>{}</DefaultAlarm>".format
EQUALS = '<Comparison parameterRef="{}" value="{}"/>'.format
OPERAND = '<ParameterInstanceRefOperand parameterRef="{}"/>'.format


def container(name, base, criteria, *entries, abstract=False):
    return (
        f'<SequenceContainer name="{name}" abstract="{str(abstract).lower()}">'
        f"<EntryList>{''.join(entries)}</EntryList><BaseContainer containerRef='{base}'>"
        f"<RestrictionCriteria>{criteria}</RestrictionCriteria></BaseContainer></SequenceContainer>"
    )


def extended(dictionary, *containers, algorithms=""):
    end = f"{''.join(containers)}</ContainerSet><AlgorithmSet>{algorithms}</AlgorithmSet>"
    return dictionary.replace("</ContainerSet>", end)


def with_gain(types, entries, **more):
    """GAIN comes in APID 8, and the entries in APID 7."""
    dictionary = xtce({"GAIN": integer("GAIN", 8), **types}, entries)
    return extended(dictionary, container("Set", "Root", EQUALS("APID", 8), entry("GAIN")), **more)


def traffic(*items):
    counts = {7: iter(range(10**6)), 8: iter(range(10**6))}
    return [packet(apid, next(counts[apid]), bytes(body)) for apid, *body in items]


def included_if(name, condition):
    inside = f"<IncludeCondition>{condition}</IncludeCondition>"
    return f'<ParameterRefEntry parameterRef="{name}">{inside}</ParameterRefEntry>'


def test_a_context_sees_the_last_value_from_another_packet(backend, decode_capture):
    match = f"<ContextMatch>{EQUALS('GAIN', 1)}</ContextMatch>"
    calibrators = f"""<ContextCalibratorList><ContextCalibrator>{match}<Calibrator>
        <PolynomialCalibrator><Term exponent="1" coefficient="10"/></PolynomialCalibrator>
        </Calibrator></ContextCalibrator></ContextCalibratorList>"""
    alarms = f"<ContextAlarmList><ContextAlarm>{LIMIT(3)}{match}</ContextAlarm></ContextAlarmList>"
    dictionary = with_gain({"A": integer("A", 8, inside=calibrators, after=alarms)}, [entry("A")])
    pieces = traffic(*[(8, 1), (7, 5), (7, 5), (8, 0), (7, 5)] * 20)
    found = decode_capture(pieces, "--backend", backend, dictionary=dictionary)

    assert (found.statistics("A"), found.alarms) == ((60, 5, 50), {("A", "critical"): 40})
    assert found.report["warnings"] == []


def test_a_formula_sees_the_last_value_from_another_packet(backend, decode_capture):
    inside = f"""<DefaultCalibrator><MathOperationCalibrator><ThisParameterOperand/>
        {OPERAND("GAIN")}<Operator>*</Operator></MathOperationCalibrator></DefaultCalibrator>"""
    dictionary = with_gain({"A": integer("A", 8, inside=inside)}, [entry("A")])
    pieces = traffic(*(item for gain in range(1, 200) for item in ((8, gain), (7, 3))))

    found = decode_capture(pieces, "--backend", backend, dictionary=dictionary)
    assert found.statistics("A") == (199, 3, 597)


def test_a_field_has_no_place_until_what_it_depends_on_has_come(decode_capture):
    types = {name: integer(name, 8) for name in "AB"}
    dictionary = with_gain(types, [included_if("A", EQUALS("GAIN", 1)), entry("B")])
    found = decode_capture(traffic((7, 99, 28), (8, 1), (7, 99, 28)), dictionary=dictionary)

    assert found.statistics("B") == (1, 28, 28)
    assert "GAIN before it has a value" in found.report["warnings"][0]


@pytest.mark.parametrize(("initial", "expected"), [(1, ["2"]), (0, ["1"])])
def test_a_condition_sees_a_constant(initial, expected, decode_values):
    types = {"K": '<IntegerParameterType name="K"/>', "A": integer("A", 8), "B": integer("B", 8)}
    dictionary = xtce(types, [included_if("A", EQUALS("K", 1)), entry("B")])
    dictionary = dictionary.replace('Ref="K"/>', f'Ref="K" initialValue="{initial}"/>', 1)
    outcome, columns = decode_values(dictionary, [b"\1\2"[: 1 + initial]])

    assert (columns["B"], outcome.json["warnings"]) == (expected, [])


def test_a_context_may_come_later_in_the_packet(decode_capture):
    match = f"<ContextMatch>{EQUALS('MODE', 1)}</ContextMatch>"
    alarms = f"<ContextAlarmList><ContextAlarm>{LIMIT(3)}{match}</ContextAlarm></ContextAlarmList>"
    dictionary = xtce({"A": integer("A", 8, after=alarms), "MODE": integer("MODE", 8)})
    found = decode_capture(traffic((7, 9, 1), (7, 9, 0), (7, 0, 0)), dictionary=dictionary)

    assert [each["packet_index"] for each in found.report["events"]] == [0]


def test_every_group_without_criteria_is_entered(decode_capture):
    dictionary = extended(
        xtce({name: integer(name, 8) for name in "ABC"}, [entry("A")]),
        container("Platform", "Root", "", entry("C"), abstract=True),
        container("Payload", "Root", "", abstract=True),
        container("Camera", "Payload", EQUALS("APID", 8), entry("B")),
    )
    found = decode_capture(traffic((7, 1), (8, 7), (8, 7)), dictionary=dictionary)

    assert (found.statistics("B"), found.report["warnings"]) == ((2, 7, 7), [])
    assert "C" not in {each["name"] for each in found.report["parameters"]}


def test_every_child_that_matches_is_read(decode_capture):
    types = {"K": integer("K", 8), "V": integer("V", 8, after=ALARM(LIMIT(32)))}
    dictionary = extended(
        xtce(types, [entry("K")]),
        container(
            "Any", "Body", '<Comparison parameterRef="K" comparisonOperator="!=" value="0"/>'
        ),
        container("Power", "Body", EQUALS("K", 3), entry("V")),
        container("Same", "Body", EQUALS("K", 3), entry("V")),
    )
    found = decode_capture(traffic((7, 3, 45), (7, 2), (7, 3, 45)), dictionary=dictionary)

    assert (found.statistics("V"), found.alarms) == ((2, 45, 45), {("V", "critical"): 2})


def test_every_sample_of_a_parameter_in_a_packet_counts(backend, decode_values):
    types = {"N": integer("N", 8), "V": integer("V", 8, after=ALARM(LIMIT(32)))}
    bodies = [bytes([1, 28, 45, 29]), bytes([2, 27, 28, 30])]
    outcome, columns = decode_values(xtce(types, map(entry, "NVVV")), bodies, "--backend", backend)

    assert columns["V"] == ["28", "45", "29", "27", "28", "30"]
    assert (columns["packet_index"], columns["N"]) == (list("000111"), ["1", "", "", "2", "", ""])
    assert outcome.json["parameters"][-1]["count"] == 6
    assert [each["value"] for each in outcome.json["events"]] == [45]


def test_a_wide_boolean_is_true_for_all_but_zero(backend, decode_values):
    flag = '<BooleanParameterType name="B"><IntegerDataEncoding/></BooleanParameterType>'
    outcome, columns = decode_values(
        xtce({"B": flag}), [b"\0", b"\1", b"\5", b"\xff"], "--backend", backend
    )

    assert columns["B"] == ["False", "True", "True", "True"]
    assert columns["B.raw"] == ["0", "1", "5", "255"]
    assert [each["sum"] for each in outcome.json["parameters"][-2:]] == [3, 261]


def test_a_state_without_a_label_has_the_default_level(decode_capture):
    mode = """<EnumeratedParameterType name="M"><IntegerDataEncoding/><EnumerationList>
        <Enumeration value="4" label="ON"/><Enumeration value="1" label="OFF"/></EnumerationList>
        <DefaultAlarm defaultAlarmLevel="critical"><EnumerationAlarmList>
        <EnumerationAlarm enumerationLabel="ON" alarmLevel="normal"/>
        <EnumerationAlarm enumerationLabel="OFF" alarmLevel="watch"/>
        </EnumerationAlarmList></DefaultAlarm></EnumeratedParameterType>"""
    found = decode_capture(traffic(*((7, n) for n in range(8))), dictionary=xtce({"M": mode}))

    assert found.alarms == {("M", "critical"): 6, ("M", "watch"): 1}


@pytest.mark.parametrize(
    ("attributes", "indices"),
    [
        ('changeType="changePerSample"', [2, 4]),
        ('changeType="changePerSecond"', [2]),
        ('changeType="changePerSample" changeBasis="percentageChange"', [2, 4]),
    ],
    ids=["sample", "second", "percentage"],
)
def test_a_change_alarm(attributes, indices, backend, decode_capture):
    ranges = '<CriticalRange minInclusive="-5" maxInclusive="5"/>'
    alarm = ALARM(f"<ChangeAlarmRanges {attributes}>{ranges}</ChangeAlarmRanges>")
    dictionary = xtce({"TIME": integer("TIME", 32), "T": integer("T", 8, after=alarm)})
    samples = [(0, 20), (1, 21), (2, 50), (3, 50), (13, 20)]
    pieces = [packet(7, n, struct.pack(">IB", *each)) for n, each in enumerate(samples)]
    found = decode_capture(pieces, "--backend", backend, dictionary=dictionary)

    assert [each["packet_index"] for each in found.report["events"]] == indices


def test_a_condition_alarm(decode_capture):
    conditions = (
        f"<WarningAlarm>{EQUALS('B', 1)}</WarningAlarm><SevereAlarm>{EQUALS('B', 2)}</SevereAlarm>"
    )
    alarm = ALARM(f"<AlarmConditions>{conditions}</AlarmConditions>")
    dictionary = xtce({"A": integer("A", 8, after=alarm), "B": integer("B", 8)})
    found = decode_capture(traffic(*((7, 0, n) for n in (0, 1, 1, 2, 3))), dictionary=dictionary)

    assert found.alarms == {("A", "warning"): 2, ("A", "severe"): 1}


def test_algorithms_give_values_that_have_limits(backend, decode_capture):
    def product(output, a, b):
        return f"""<MathAlgorithm name="{output}"><MathOperation outputParameterRef="{output}">
            {OPERAND(a)}{OPERAND(b)}<Operator>*</Operator><TriggerSet>
            <OnParameterUpdateTrigger parameterRef="{a}"/></TriggerSet>
            </MathOperation></MathAlgorithm>"""

    types = {
        "A": integer("A", 8),
        "W": f'<FloatParameterType name="W">{ALARM(LIMIT(100))}</FloatParameterType>',
        "SQUARE": '<FloatParameterType name="SQUARE"/>',
    }
    algorithms = product("SQUARE", "W", "W") + product("W", "A", "GAIN")
    dictionary = with_gain(types, [entry("A")], algorithms=algorithms)
    pieces = traffic((7, 9), (8, 28), (7, 2), (7, 5))
    found = decode_capture(pieces, "--backend", backend, dictionary=dictionary)

    assert (found.statistics("W"), found.statistics("SQUARE")) == ((2, 56, 140), (2, 56**2, 140**2))
    assert (found.alarms, found.report["warnings"]) == ({("W", "critical"): 1}, [])


def test_a_valid_range_may_be_of_the_raw_value(decode_capture):
    inside = """<DefaultCalibrator><PolynomialCalibrator><Term exponent="1" coefficient="10"/>
        </PolynomialCalibrator></DefaultCalibrator>"""
    after = '<ValidRange validRangeAppliesToCalibrated="false" maxInclusive="5"/>'
    dictionary = xtce({"A": integer("A", 8, inside=inside, after=after)})
    found = decode_capture(traffic((7, 4), (7, 5), (7, 6)), dictionary=dictionary)

    assert found.alarms == {("A", "invalid"): 1}


@pytest.mark.parametrize(
    ("row", "code", "values", "statistics"),
    [
        ('V,uint,16,"spline(0:-40, 4000:80)",', "H", [2000, 4095, 4095, 3900], (2, 20, 77)),
        ("V,float,32,,", "f", [1, float("nan"), float("nan"), 70], (2, 1, 70)),
        ("V,uint,8,,255=NO_SENSOR", "B", [20, 255, 255, 70], (2, 20, 70)),
    ],
    ids=["saturated", "nan", "code"],
)
def test_a_sample_without_a_value_is_reported(
    row, code, values, statistics, backend, decode_capture
):
    table = f"name,data_type,bit_length,calibration,states,Critical High\n{row},60\n"
    pieces = [packet(7, n, struct.pack(f">{code}", value)) for n, value in enumerate(values)]
    found = decode_capture(pieces, "--backend", backend, dictionary=table)

    assert found.alarms == {("V", "critical"): 1, ("V", "invalid"): 2}
    assert found.statistics("V") == statistics
    assert found.report["events"][0]["text"] == "Invalid: V has no value in 2 samples"


def test_limits_among_states_are_limits_on_the_states(decode_capture):
    table = "name,data_type,bit_length,states,critical_high\nM,uint,8,0=OFF; 1=ON; 2=FAULT,1\n"

    assert decode_capture(traffic((7, 1), (7, 2)), dictionary=table).alarms == {
        ("M", "critical"): 1
    }


def test_several_dictionaries_are_read_as_one_unless_they_disagree(tmp_path):
    second = xtce({"B": integer("B", 8)})
    third = f"""<SpaceSystem name="More"><TelemetryMetaData><ParameterSet>
        <Parameter name="C" parameterTypeRef="/Test/A"/></ParameterSet><ContainerSet>
        {container("Last", "/Test/Body", "", entry("C"))}</ContainerSet>
        </TelemetryMetaData></SpaceSystem>"""
    files = {
        "more.xml": third,
        "a.xml": xtce({"A": integer("A", 8)}),
        "b.xml": second.replace('value="7"', 'value="8"'),
        "rival.xml": second,
    }
    (tmp_path / "capture").write_bytes(b"".join(traffic((7, 1, 3), (8, 2))))
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    options = [f"--dictionary={tmp_path / name}" for name in files]

    report = run_cli("telemetry", tmp_path / "capture", *options[:3]).json
    sums = {each["name"]: each["sum"] for each in report["parameters"]}
    assert ([sums[name] for name in "ABC"], report["warnings"]) == ([1, 2, 3], [])
    message = run_cli("telemetry", tmp_path / "capture", *options, status=1).stderr
    assert "a.xml and rival.xml both describe the packets of APID 7" in message


def test_containers_that_nothing_tells_apart_are_asked_about(decode_capture):
    alone = "".join(
        f'<SequenceContainer name="Only{name}"><EntryList>{entry("H")}{entry(name)}</EntryList>'
        "</SequenceContainer>"
        for name in "AB"
    )
    dictionary = xtce({"H": integer("H", 48), "A": integer("A", 8), "B": integer("B", 8)})
    start, end = dictionary.index("<SequenceContainer"), dictionary.index("</ContainerSet>")
    dictionary = dictionary[:start] + alone + dictionary[end:]

    assert "--container OnlyB" in decode_capture(traffic((7, 4)), dictionary=dictionary, status=1)
    found = decode_capture(traffic((7, 4)), "--container=OnlyB", dictionary=dictionary)
    assert found.statistics("B") == (1, 4, 4)
