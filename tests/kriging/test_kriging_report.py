"""The site report's numbers are those of the grid, and its command makes it again."""

import base64
import io
import re
import shlex
from xml.etree import ElementTree

import numpy as np
import pytest
from kriging.textbook import as_text, model_options, save, scatter
from PIL import Image
from support import run_cli

ROWS = scatter(60, (0, 0), (1000, 500))
LIMIT = round(float(np.median(ROWS[:, 2])))
SITE = 'name,WKT\nsite,"POLYGON ((0 0, 1000 0, 1000 500, 0 0))"\n'
OPTIONS = ["--planar", *model_options(), "--size=30x21", f"--threshold={LIMIT}", "--length-unit=m"]
CELL_HECTARES = 50 / (30 * 21)


def write(folder, command, *options):
    """Returns the page, the command's JSON and the cells of its CSV."""
    report = run_cli(command, *options, "-o", folder / "report.html").json
    run_cli(command, *options, "-o", folder / "cells.csv")
    cells = np.genfromtxt(folder / "cells.csv", delimiter=",", names=True)
    return ElementTree.parse(folder / "report.html").getroot(), report, cells


def numbers(text):
    return [
        float(each)
        for each in re.findall(r"-?\d[\d.]*", text.replace("−", "-").replace("\u202f", ""))
    ]


def find_rows(page, start):
    rows = ([cell.text or "" for cell in row] for row in page.iter("tr"))
    return [numbers(" ".join(row[1:])) for row in rows if row[0].startswith(start)]


def list_figures(page):
    return [image.get("alt") for image in page.iter("img")]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "site.csv").write_text(SITE)
    return folder, [save(folder, ROWS), *OPTIONS, "--mask", folder / "site.csv"]


def test_the_findings_are_those_of_the_cells(site):
    folder, options = site
    page, report, cells = write(
        folder, "krige", *options, "--cross-validate", "--units=<mm>", "--title=A & 'B'"
    )
    cells = cells[np.isfinite(cells["prediction"])]
    mean, above, area = (numbers(each.text) for each in page.iter("dd"))
    high = cells["prediction"][cells["prediction"] > LIMIT]

    assert page.find(".//h1").text == "A & 'B'"
    assert mean[0] == pytest.approx(report["mask_mean"]["prediction"], rel=1e-3)
    assert mean[1] == pytest.approx(report["mask_mean"]["variance"] ** 0.5, rel=0.05)
    assert area == pytest.approx([len(cells) * CELL_HECTARES], rel=5e-3)
    assert above[0] == pytest.approx(cells["exceedance"].sum() * CELL_HECTARES, rel=5e-3)
    assert find_rows(page, "Very likely above")[0][0] == pytest.approx(
        (cells["exceedance"] >= 0.9).sum() * CELL_HECTARES, rel=5e-3
    )
    assert find_rows(page, f"{LIMIT}\u00a0<mm>")[0][::2] == pytest.approx(
        [len(high) * CELL_HECTARES, high.mean()], rel=5e-3
    )
    assert find_rows(page, "Median")[0] == pytest.approx([np.median(ROWS[:, 2])], rel=5e-4)
    assert find_rows(page, "Standard dev")[0] == pytest.approx([ROWS[:, 2].std(ddof=1)], rel=5e-4)
    assert find_rows(page, "Root mean")[0] == pytest.approx(
        [report["cross_validation"]["rmse"]], rel=5e-3
    )
    assert set(report["notes"]) <= {each.text for each in page.iter("li")}

    for image in page.iter("img"):
        Image.open(
            io.BytesIO(base64.b64decode(image.get("src").partition("data:image/png;base64,")[2]))
        ).load()
    assert not {each.tag for each in page.iter()} & {"script", "link", "a", "mm"}

    first = (folder / "report.html").read_bytes()
    run_cli(
        *shlex.split(" ".join(each.text for each in page.iter("code")))[1:-1],
        folder / "report.html",
        "--threads=1",
    )
    assert (folder / "report.html").read_bytes() == first


def test_a_simulation_gives_the_spread_of_the_area(site):
    folder, options = site
    page, _, cells = write(folder, "simulate", *options, "--realisations=21")
    areas = [(cells[name] > LIMIT).sum() * CELL_HECTARES for name in cells.dtype.names[2:]]
    (sentence,) = (each.text for each in page.iter("li") if "P95" in each.text)

    assert numbers(re.sub(r"\(P\d+\)", "", sentence)) == pytest.approx(
        np.quantile(areas, [0.05, 0.95, 0.5]), rel=5e-3
    )
    assert {"rain: realisation 2", "rain: 5% quantile", "rain: 95% quantile"} <= set(
        list_figures(page)
    )


def test_a_block_model_gives_the_volume_above_cut_offs(tmp_path):
    rows = np.column_stack([ROWS[:, :2], np.arange(60) % 7 * 10, ROWS[:, 2]])
    box = ["--z=z", "--extent=0,0,0,1000,500,60", "--size=10x5x3", f"--contours={LIMIT}"]
    page, _, cells = write(
        tmp_path,
        "krige",
        save(tmp_path, as_text(rows, "x,y,z,grade")),
        "--planar",
        *model_options(),
        *box,
    )
    high = cells["prediction"][cells["prediction"] > LIMIT]

    assert [each.text for each in page.iter("dd")][-1] == "30\u202f000\u202f000\u00a0units³"
    assert find_rows(page, f"{LIMIT}")[0][::2] == pytest.approx(
        [len(high) * 200_000, high.mean()], rel=5e-3
    )
    assert sum("level" in each and "prediction" in each for each in list_figures(page)) >= 3


def test_listed_points_are_validated_beside_a_grid(tmp_path):
    (tmp_path / "points.csv").write_text(as_text(ROWS[45:]))
    page, _, cells = write(
        tmp_path,
        "krige",
        save(tmp_path, ROWS[:45]),
        "--planar",
        *model_options(),
        "--at",
        tmp_path / "points.csv",
    )
    errors = ROWS[45:, 2] - cells["prediction"]

    assert find_rows(page, "Places compared") == [[45], [15]]
    assert find_rows(page, "Root mean")[1] == pytest.approx([np.sqrt((errors**2).mean())], rel=5e-3)
    assert list_figures(page).count("rain: prediction") == 2


def test_values_that_differ_little_keep_their_digits(tmp_path):
    rows = np.column_stack([ROWS[:, :2], 1234 + ROWS[:, 2] / 100])
    model = ["--model=sph", "--nugget=0", "--psill=0.01", "--range=300"]
    page, _, cells = write(
        tmp_path, "krige", save(tmp_path, rows), "--planar", *model, "--size=30x21", "--no-fade"
    )
    (sentence,) = (each.text for each in page.iter("li") if "run from" in each.text)
    predictions = cells["prediction"]

    assert numbers(page.find(".//dd").text)[0] == pytest.approx(predictions.mean(), abs=1e-3)
    assert numbers(sentence.rstrip(".")) == pytest.approx(
        [predictions.min(), predictions.max()], abs=0.01
    )
    assert find_rows(page, "Maximum")[0] == pytest.approx([rows[:, 2].max()], abs=0.01)


def test_the_method_is_stated_and_logarithms_are_mapped_in_the_tables_units(tmp_path):
    rows = np.column_stack([ROWS[:, :2], np.exp(ROWS[:, 2] / 50)])
    options = ["--planar", "--log", "--kind=simple", "--mean=1.5", "--length-unit=m"]
    grid = ["--extent=0,0,1000,500", "--size=20x25"]
    page, _, _ = write(tmp_path, "krige", save(tmp_path, rows), *options, *grid)

    assert list_figures(page)[0] == "rain: back-transformed median"
    assert {
        "Simple kriging is applied to ln(rain).",
        "The mean is taken as known, at 1.5.",
        "The grid has 20 × 25 cells of 50 × 20 m.",
    } <= {each.text for each in page.iter("li")}


def test_a_group_has_the_report_that_its_command_gives(tmp_path):
    lines = [
        f"{x},{y},{date},{value + rise}"
        for date, rise in (("2024-01-01", 0), ("2024-02-01", 60))
        for x, y, value in ROWS.tolist()
    ]
    table = save(tmp_path, "\n".join(["x,y,date,rain", "5,5,2024-01-01,", *lines]))
    options = ["--planar", *model_options(), "--size=20x10", "--by=date"]
    (warning,) = run_cli("krige", table, *options, "-o", tmp_path / "{}.html").json["warnings"]
    first, second = (ElementTree.parse(tmp_path / f"2024-0{n}-01.html") for n in (1, 2))
    command = shlex.split(" ".join(each.text for each in second.iter("code")))
    run_cli(*command[1:-1], tmp_path / "again.html")

    assert warning in {each.text for each in first.iter("li")}
    assert (tmp_path / "again.html").read_bytes() == (tmp_path / "2024-02-01.html").read_bytes()
