"""Text from files stays text, wherever it is written."""

import csv
import html
import io
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from flow.currents import currents, write_netcdf
from PIL import Image
from telemetry.downlink import packet
from writing.writers import contents, run

MARKUP = "<b>&amp;</svg><script>%s%n"
TEXT = f"=1+{MARKUP}\x1b[2J\x9b2J../../up"
STEM = f"{TEXT.replace('/', '')}\udcff"
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", '=T("a,b")']

COMMANDS = {
    "krige": ([f"{STEM}.csv", "--size=24x16"], ".svg .csv .html"),
    "variogram": ([f"{STEM}.csv"], ".svg"),
    "cross-validate": ([f"{STEM}.csv"], ".svg"),
    "search": (["=", f"{STEM}.csv"], ".csv"),
    "telemetry": ([f"{STEM}.pkts", f"--dictionary={STEM}.def", "--apid=7"], ".svg .csv .html"),
    "flow": ([f"{STEM}.nc", "--size=48x32", f"--u={TEXT}", "--v=v", f"--colour={TEXT}2"], ".svg"),
    "bench": ([f"--from={STEM}.json"], ".svg .csv .json .trace"),
}


def table(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def cells(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.fixture
def hostile(folder, inputs):
    """Inputs that have TEXT for their name, and wherever else they can hold words."""
    gauges = (inputs / "gauges.csv").read_text()
    (folder / f"{STEM}.csv").write_text(table([["lon", "lat", TEXT]]) + gauges)

    fields = [["name", "data_type", "bit_length", "unit", "states", "warning_high"]]
    fields += [[TEXT, "uint", 8, TEXT, "", 3], [f"{TEXT}2", "uint", 8, "", "0==A1; 1=\x1b[2J", ""]]
    (folder / f"{STEM}.def").write_text(table(fields))
    packets = (packet(7, i, bytes([i, i % 2])) for i in range(20))
    (folder / f"{STEM}.pkts").write_bytes(b"".join(packets))

    variables = currents(lambda lon, lat: (lon / 20, lat / 10))
    variables[TEXT] = variables.pop("u")
    variables[f"{TEXT}2"] = (*variables["v"][:2], {"units": TEXT, "long_name": TEXT})
    write_netcdf(folder / f"{STEM}.nc", variables)

    saved = json.loads((inputs / "bench.json").read_text())
    saved["date"] = saved["machine"]["cpu"] = saved["results"][-1]["case"] = TEXT
    (folder / f"{STEM}.json").write_text(json.dumps(saved))
    return folder


def assert_no_formulas(path):
    for row in cells(path):
        for cell in row:
            if cell.startswith(("=", "+", "-", "@", "\t", "\r")):
                float(cell)


@pytest.mark.parametrize("command", COMMANDS)
def test_what_is_printed_cannot_command_a_terminal(command, hostile):
    arguments = [command, *COMMANDS[command][0]]
    as_text, as_json = run(arguments, hostile), run([*arguments, "--json"], hostile)
    assert MARKUP in as_text.stdout.decode()
    assert not CONTROL.search(as_text.stdout.decode() + as_text.message)
    assert not CONTROL.search(as_json.stdout.decode() + as_json.message)
    report = json.dumps(json.loads(as_json.stdout))
    assert command in ("search", "variogram", "cross-validate") or json.dumps(TEXT)[1:-1] in report


@pytest.mark.parametrize("command", ["krige", "filter", "telemetry", "flow", "schedule", STEM])
def test_nor_can_an_error(command, folder):
    (folder / STEM).write_text(TEXT)
    message = run([command, STEM], folder, 2 if command == STEM else 1).message
    assert r"\x1b[2J" in message
    assert not CONTROL.search(message)


@pytest.mark.parametrize(
    ("command", "extension"),
    [(command, each) for command, (_, formats) in COMMANDS.items() for each in formats.split()],
)
def test_files_take_it_for_text(command, extension, hostile):
    out = hostile / f"out{extension}"
    run([command, *COMMANDS[command][0], "-o", out], hostile, env={"G_DEBUG": "fatal-warnings"})
    if extension == ".csv":
        assert_no_formulas(out)
    elif extension == ".svg":
        tags = {element.tag.rpartition("}")[2] for element in ElementTree.parse(out).iter()}
        assert "path" in tags
        assert not tags & {"b", "script"}
    elif extension == ".html":
        assert not re.search("<(b|script)>", out.read_text())
        assert html.escape(MARKUP) in out.read_text()
    else:
        assert json.dumps(TEXT)[1:-1] in json.dumps(json.loads(out.read_text()))


def test_a_figure_draws_markup_and_does_not_obey_it(folder, inputs):
    def draw(name):
        (folder / "a.csv").write_text(f"x,y,{name}\n" + (inputs / "gauges.csv").read_text())
        run(["variogram", "a.csv", "-o", "a.png"], folder)
        return np.asarray(Image.open(folder / "a.png"))

    plain = draw("rain")
    assert np.array_equal(draw("rain"), plain)
    assert not np.array_equal(draw("<span>rain</span>"), plain)


def test_exported_files_are_never_named_by_an_input(hostile):
    before = set(contents(hostile))
    folders = ["--values-out", "a/b", "--split-out", "a/b"]
    run(["telemetry", *COMMANDS["telemetry"][0], *folders], hostile)
    found = {str(path.relative_to(hostile)) for path in hostile.rglob("*")}
    assert found - before == {"a", "a/b", "a/b/apid7.csv", "a/b/apid7.pkts"}
    assert cells(hostile / "a/b/apid7.csv")[0][1] == f"'{TEXT}"
    assert_no_formulas(hostile / "a/b/apid7.csv")


def test_frames_take_any_name(hostile):
    frames = ["flow", "../currents", "--size=8x8", "--times=all", "--json", "-o", f"{STEM}.png"]
    reports = [json.loads(run(frames, hostile).stdout) for _ in range(2)]
    assert [report["frames_resumed"] for report in reports] == [0, 3]


def test_formulas_get_an_apostrophe_and_numbers_do_not(folder):
    texts = [*FORMULAS, "\t=A1", "\r=A1", "-1.5e3", "+2", "a=b", "two\nlines"]
    (folder / "def").write_text("name,data_type,bit_length\nNOTE,str,96\nLOW,int,8\n")
    bodies = (text.encode().ljust(12, b"\0") + b"\xfb" for text in texts)
    (folder / "pkts").write_bytes(b"".join(packet(7, i, body) for i, body in enumerate(bodies)))
    run(["telemetry", "pkts", "--dictionary=def", "--apid=7", "--values-out=."], folder)
    rows = cells(folder / "apid7.csv")[1:]
    assert [row[1] for row in rows] == [f"'{text}" for text in texts[:7]] + texts[7:]
    assert {row[2] for row in rows} == {"-5"}
