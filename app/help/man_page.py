#!/usr/bin/env python3
"""Writes a program's manual page from its --help: man_page.py PROGRAM VERSION OUTPUT."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

SUMMARIES = {
    "quadrant": "kriging, image filters, spacecraft telemetry and ocean currents in a window",
    "quadrant-cli": "kriging, image filters, spacecraft telemetry and ocean currents in a shell",
    "quadrant-spark": "render a film of ocean currents on a Spark cluster",
}

Row = tuple[str, str]


@dataclass
class Help:
    usage: str = ""
    paragraphs: list[str] = field(default_factory=list)
    commands: list[Row] = field(default_factory=list)
    options: list[Row] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)


def parse_rows(table: str) -> list[Row]:
    """A row starts at an indent of two. Deeper lines continue it."""
    rows = (re.split(r"\s{2,}", row.strip()) for row in re.split(r"\n(?=  \S)", table))
    return [(term, " ".join(words)) for term, *words in rows if term]


def read_help(*command: str) -> Help:
    """Understands the layouts of GOption and of argparse."""
    english = {**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": "en", "COLUMNS": "200"}
    text = subprocess.check_output([*command, "--help"], env=english, encoding="utf-8")
    found = Help()
    for block in text.strip().split("\n\n"):
        heading, _, body = block.partition(":")
        if heading.lower() == "usage":
            found.usage = " ".join(body.split())
        elif heading == "Commands":
            found.commands = parse_rows(body)
        elif re.fullmatch(r"(\w+ )?[Oo]ptions", heading):
            found.options += parse_rows(body)
        elif heading in ("Example", "Examples"):
            found.examples = [line.strip() for line in body.strip().splitlines()]
        else:
            found.paragraphs.append(" ".join(block.split()))
    return found


def escape(text: str) -> str:
    """Plain ASCII that roff cannot take for a request, and whose options can be pasted."""
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("…", "...")
    text = text.replace("'", r"\(aq").replace("|", r"|\:")
    return r"\&" + "".join(c if c.isascii() else rf"\[u{ord(c):04X}]" for c in text)


def format_rows(rows: list[Row]) -> Iterator[str]:
    for term, meaning in rows:
        yield from (".TP", rf"\fB{escape(term)}\fR", escape(meaning))


def format_paragraphs(paragraphs: list[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        yield from (".PP", escape(paragraph))


def format_commands(commands: dict[str, Help], common: list[Row]) -> Iterator[str]:
    for name, command in commands.items():
        yield from (f".SS {name}", rf"\fB{escape(command.usage)}\fR")
        yield from format_paragraphs(command.paragraphs)
        yield from format_rows([row for row in command.options if row not in common])
        yield from format_paragraphs([f"Example: {line}" for line in command.examples])


def format_page(program: Path, version: str) -> Iterator[str]:
    main = read_help(str(program))
    commands = {name: read_help(str(program), name) for name, _ in main.commands}
    first, *others = list(commands.values()) or [main]
    common = [row for row in first.options if all(row in other.options for other in others)]

    yield f'.TH {program.name.upper()} 1 "" "Quadrant {version}" "User Commands"'
    yield from (".nh", ".ad l")
    yield from (".SH NAME", rf"{program.name} \- {SUMMARIES[program.name]}")
    yield from (".SH SYNOPSIS", escape(main.usage))
    if main.paragraphs:
        yield ".SH DESCRIPTION"
        yield from format_rows(main.commands)
        yield from format_paragraphs(main.paragraphs)
    yield ".SH OPTIONS"
    yield from format_rows(common)
    if commands:
        yield ".SH COMMANDS"
        yield from format_commands(commands, common)
    if main.examples:
        yield ".SH EXAMPLES"
        yield from format_paragraphs(main.examples)
    yield '.SH "SEE ALSO"'
    yield ", ".join(rf"\fB{name}\fR(1)" for name in SUMMARIES if name != program.name)


if __name__ == "__main__":
    path, version, output = sys.argv[1:]
    Path(output).write_text("\n".join(format_page(Path(path).absolute(), version)) + "\n")
