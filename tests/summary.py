"""Adds up JUnit result files and Meson's logs into the last line of a test run."""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "skipped" if case.find("skipped") is not None else "passed"


def outcomes(path: Path) -> Iterator[str]:
    """A C test that aborts or hangs is missing from the JUnit file, and stands only in the log."""
    if path.suffix == ".xml":
        yield from map(outcome, ElementTree.parse(path).iter("testcase"))
    else:
        for line in path.read_text().splitlines():
            if json.loads(line)["result"] not in ("OK", "SKIP"):
                yield "failed"


def main(paths: list[str]) -> int:
    counts = Counter(found for path in paths for found in outcomes(Path(path)))
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if counts["failed"] or not counts["passed"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
