"""The shape of the product's code: no cycle among its files, and one type for each name."""

import re
import subprocess
from collections import defaultdict
from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from json import loads

import pytest
from support import BUILD, ROOT

FOLDERS = ["app", "compute", "kernels", "ui"]


@cache
def sources():
    paths = (path for folder in FOLDERS for path in (ROOT / folder).rglob("*.[ch]"))
    return {path: path.read_text() for path in paths}


def unit(path):
    """A C file and the header of the same name count as one."""
    return str(path.relative_to(ROOT).with_suffix(""))


def list_includes():
    """A private header may build on its public one."""
    by_name = {path.name: path for path in sources()}
    for path, text in sources().items():
        for name in re.findall(r'^#\s*include "(.+)"', text, re.MULTILINE):
            if name in by_name and unit(path) != unit(by_name[name]) + "-private":
                yield unit(path), unit(by_name[name])


def list_calls():
    """By the symbols of the object files, since a shared header would hide who calls whom."""
    definer, uses = {}, []
    for entry in loads((BUILD / "compile_commands.json").read_text()):
        path = (BUILD / entry["file"]).resolve()
        if path in sources() and not entry["output"].startswith("tests/"):
            listed = subprocess.check_output(["nm", "-gP", BUILD / entry["output"]], text=True)
            for symbol, kind in re.findall(r"^(qd_\w+) (\w)", listed, re.MULTILINE):
                if kind == "U":
                    uses.append((unit(path), symbol))
                else:
                    definer[symbol] = unit(path)
    return [(user, definer[symbol]) for user, symbol in uses if symbol in definer]


def find_cycles(edges):
    needs, cycles = defaultdict(set), []
    for user, used in edges:
        if user != used:
            needs[user].add(used)
    while True:
        try:
            TopologicalSorter(needs).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            cycles.append(" > ".join(cycle))
            for user, used in pairwise(cycle):
                needs[user].discard(used)
        else:
            return cycles


@pytest.mark.parametrize(
    ("edges", "count"), [(["ab", "bc", "ac", "cc"], 0), (["ab", "bc", "ca", "de", "ed"], 2)]
)
def test_the_search_finds_cycles(edges, count):
    assert len(find_cycles(edges)) == count


@pytest.mark.parametrize("list_edges", [list_includes, list_calls])
def test_no_files_depend_on_each_other(list_edges):
    cycles = find_cycles(list_edges())
    assert not cycles, "\n".join(cycles)


def test_no_name_means_two_types():
    # An opaque type is defined where its struct is, not by "typedef struct _QdJob QdJob".
    definition = r"^(?:\} |struct _|typedef (?!struct _)[^{\n]*?\b)(Qd\w+)(?:;|$|\) \()"
    homes = defaultdict(set)
    for path, text in sources().items():
        for name in re.findall(definition, text, re.MULTILINE):
            homes[name].add(unit(path))
    twice = [f"{name}: {sorted(units)}" for name, units in homes.items() if len(units) > 1]
    assert not twice, "\n".join(twice)
