"""Data files and JSON are the same in every locale. Figures and pages follow it."""

import json

import pytest
from writing.writers import FLOW, FRAMES, WRITERS, contents, each, run

DATA = [w for w in WRITERS if not w.is_for_people and not w.target.endswith(".webm")]
PAGES = [w for w in WRITERS if w.is_for_people and not w.target.endswith(".pdf")]


def untimed(value):
    if isinstance(value, list):
        return [untimed(item) for item in value]
    if isinstance(value, dict):
        return {key: untimed(item) for key, item in value.items() if not key.endswith("_ms")}
    return value


@each(DATA)
def test_data_is_the_same(writer, folder, expected, foreign):
    run(writer.arguments(), folder, env=foreign)
    assert contents(folder) == expected


@each(PAGES)
def test_what_people_read_follows_the_locale_unless_a_script_asks(
    writer, folder, expected, foreign
):
    run(writer.arguments(), folder, env=foreign)
    assert contents(folder) != expected
    run([*writer.arguments(), "--json"], folder, env=foreign)
    assert contents(folder) == expected


@each({w.command.split()[0]: w for w in WRITERS if not w.is_for_people}.values())
def test_json_is_the_same(writer, folder, foreign):
    command = FLOW.split() if writer.command.startswith("flow") else writer.arguments()
    here, there = (run([*command, "--json"], folder, env=env).stdout for env in ({}, foreign))
    assert untimed(json.loads(there)) == untimed(json.loads(here))


def test_bare_frames_and_their_record_are_the_same(folder, foreign):
    run([*FRAMES, "here"], folder)
    run([*FRAMES, "there"], folder, env=foreign)
    assert contents(folder / "there") == contents(folder / "here")


@pytest.mark.parametrize(
    "command",
    [
        "bench search --quick --case=1000?lines --repeat=1 --backend=openmp -o out.json",
        "devices -o out.json",
    ],
)
def test_a_saved_report_names_devices_alike(command, folder, foreign):
    def save(env):
        run(command.split(), folder, env={"OCL_ICD_VENDORS": str(folder), **env})
        return untimed(json.loads((folder / "out.json").read_text()))

    assert save(foreign) == save({})
