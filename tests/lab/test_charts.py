"""The Speed Lab's charts of a run that a GPU server saved show that run's numbers."""

import json
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from charts import BLUE, BROWN, GREEN, GREY, LIGHT_BLUE, ORANGE, assert_plotted, find_boxes, select
from support import ROOT, run_cli

SAVED = ROOT / "tests" / "gui" / "formats" / "version-1.json"
RUN = json.loads(SAVED.read_text())
SPAN_COLOURS = {"host": BROWN, "upload": ORANGE, "kernel": BLUE, "download": GREEN}


def rows(backend, threads=16):
    return {
        row["case"]: row
        for row in RUN["results"] + RUN["ceilings"]
        if (row["backend"], row["threads"]) == (backend, threads)
    }


def total_ms(backend, threads=16, case="frame-check"):
    return rows(backend, threads)[case]["timing"]["total_ms"]


@pytest.fixture
def draw(tmp_path):
    def run(chart, name="a.png"):
        run_cli("bench", "--from", SAVED, "--chart", chart, "-o", tmp_path / name)
        return tmp_path / name

    return run


def measure_bars(path):
    """The length of each, from the top. A whisker parts a bar, so its upper edge is measured."""
    mask = select(path, *SPAN_COLOURS.values())
    tops = sorted({box.y for box in find_boxes(mask, 4, 28)})
    return [np.ptp(np.flatnonzero(mask[top + 5, :1650])) + 1 for top in tops]


def find_rings(path, colour):
    """Their centres, from the left."""
    holes = find_boxes(~select(path, colour), 7, 7)
    return sorted(box.centre for box in holes if 11 <= box.width <= 15 and 11 <= box.height <= 15)


def test_the_ladder_has_a_bar_for_each_backend(draw):
    scalar, one_thread, all_threads, cuda = measure_bars(draw("ladder"))
    assert scalar == one_thread > cuda, "the two slowest are cut short"
    assert all_threads / cuda == pytest.approx(total_ms("openmp") / total_ms("cuda"), rel=0.02)


def test_the_switches_have_a_bar_for_each_case(draw):
    cases = ["frame-check", "frame-check/streams-1", "frame-check, pageable"]
    assert_plotted([total_ms("cuda", case=case) for case in cases], measure_bars(draw("switches")))


def test_the_sizes_have_a_line_for_each_backend(draw):
    path, data, drawn = draw("sizes"), [], []
    for colour, *rung in (LIGHT_BLUE, "openmp", 1), (BLUE, "openmp", 16), (GREEN, "cuda", 16):
        for case in "frame-check/batch-16", "frame-check/batch-4096", "frame-check":
            data.append((rows(*rung)[case]["bytes"], total_ms(*rung, case)))
        rings = find_rings(path, colour)
        x, y = np.mean(rings[1:], axis=0).astype(int)
        assert select(path, colour)[y - 2 : y + 3, x].any(), "a line joins the points"
        drawn += rings
    assert_plotted(np.log(data)[:, 0], np.array(drawn)[:, 0])
    assert_plotted(-np.log(data)[:, 1], np.array(drawn)[:, 1])


def test_the_threads_show_the_speedup(draw):
    path = draw("threads")
    (x1, y1), (x16, y16) = find_rings(path, BLUE)
    # The dashes of the ideal end at 16 threads and a speedup of 16, below the last point.
    dashes = select(path, GREY)[int(y16) : int(y1), int(x16) - 16 : int(x16)]
    y_ideal = y16 + np.flatnonzero(dashes.any(axis=1))[0]
    speedup = total_ms("openmp", 1) / total_ms("openmp")
    assert_plotted([1, 16, speedup], [-y1, -y_ideal, -y16], tolerance=5)
    assert select(path, BLUE)[int(y1 + y16) // 2, int(x1 + x16) // 2]


def test_the_roofline_has_each_roof_and_kernel_at_its_rate(draw):
    path, rates, heights = draw("ceilings"), [], []
    for backend, colour in ("openmp", BLUE), ("cuda", GREEN):
        mask = select(path, colour)
        (roof,), (dot,) = find_boxes(mask, 400, 1), find_boxes(mask, 11, 11)
        ceiling, case = rows(backend)["byte"], rows(backend)["frame-check"]
        # A frame check does two operations for each byte.
        rates += [ceiling["bytes"] / ceiling["timing"]["kernel_ms"]]
        rates += [2 * case["bytes"] / case["timing"]["kernel_ms"]]
        heights += [-roof.centre[1], -dot.centre[1]]
    assert_plotted(np.log(rates), heights, tolerance=3)


def test_the_timeline_has_a_box_for_each_span(draw):
    path, times, edges = draw("timeline"), [], []
    for kind in "upload", "kernel", "download":
        spans = [span for span in rows("cuda")["frame-check"]["timeline"] if span[0] == kind]
        boxes = sorted(find_boxes(select(path, SPAN_COLOURS[kind]), 1, 40))
        for (start, length), box in zip(sorted(span[3:] for span in spans), boxes, strict=True):
            times += [start, start + length]
            edges += [box.x, box.x + box.width]
    assert_plotted(times, edges, tolerance=3)


@pytest.mark.parametrize("chart", ["ladder", "sizes", "ceilings", "timeline"])
def test_a_chart_is_also_saved_as_svg(chart, draw):
    assert ET.parse(draw(chart, "a.svg")).getroot().tag.endswith("svg")
