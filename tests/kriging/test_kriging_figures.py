"""A map shows what its options ask for: colours, scale, outline and marks."""

import json

import numpy as np
import pytest
from kriging.textbook import as_text, model_options, save, scatter
from PIL import Image
from support import run_cli

EXTENT = "--extent=0,0,1000,500"
BARE = ["--no-contours", "--no-samples", "--no-fade", "--colour-map=grey"]
GROUND = (0xEE, 0xF0, 0xF3)
ROWS = scatter(60, (0, 0), (1000, 500))
# A frame of 960 units at two pixels each, inside the page's margins.
LEFT, TOP, PIXELS = 152, 92, 1.92


def draw(folder, rows, *options, name="map.png"):
    arguments = [save(folder, rows), "--planar", *model_options(), EXTENT, *options]
    run_cli("krige", *arguments, "-o", folder / name)


def read(path):
    return np.asarray(Image.open(path).convert("RGB")).astype(int)


def pick(picture, x, y):
    return picture[(TOP + (500 - y) * PIXELS).astype(int), (LEFT + x * PIXELS).astype(int)]


def grey_to_position(pixels):
    """The grey map is even in Oklab's lightness, which for a grey is the cube root of its light."""
    light = ((pixels[..., 0] / 255 + 0.055) / 1.055) ** 2.4
    return (0.91 - np.cbrt(light)) / (0.91 - 0.22)


def is_ground(pixels):
    """Its grid lines are darker, but as blue."""
    return (pixels[..., 2] - pixels[..., 0] >= 4) & (pixels[..., 0] > 190)


@pytest.mark.parametrize(
    ("options", "column", "stretch", "limits"),
    [
        ([], "prediction", lambda values: values, (20, 70)),
        (["--log-scale"], "prediction", lambda values: np.log(np.maximum(values, 1e-9)), (2, 300)),
        (["--show=quantile", "--quantiles=0.1,0.8"], "q80", lambda values: values, (0, 100)),
    ],
    ids=["even", "log", "quantile"],
)
def test_each_cell_has_the_colour_of_its_value(options, column, stretch, limits, tmp_path):
    rows = ROWS - [0, 0, ROWS[:, 2].min() + 8]
    for name in "map.png", "map.csv":
        limited = f"--limits={limits[0]},{limits[1]}"
        draw(tmp_path, rows, "--size=20x10", *BARE, limited, *options, name=name)
    cells = np.genfromtxt(tmp_path / "map.csv", delimiter=",", names=True)
    low, high = stretch(np.array(limits))

    assert cells["prediction"].min() < 0
    np.testing.assert_allclose(
        grey_to_position(pick(read(tmp_path / "map.png"), cells["x"], cells["y"])),
        np.clip((stretch(cells[column]) - low) / (high - low), 0, 1),
        atol=0.01,
    )


def test_cells_meet_the_boundary_and_leave_its_hole_empty(tmp_path):
    outer = "-200 250, 500 -100, 1200 250, 500 600, -200 250"
    hole = "410 210, 410 290, 590 290, 590 210, 410 210"
    (tmp_path / "site.csv").write_text(f'name,WKT\nsite,"POLYGON (({outer}), ({hole}))"\n')
    draw(tmp_path, ROWS, "--size=20x10", *BARE, "--mask", tmp_path / "site.csv")
    x, y = np.mgrid[3:998:7, 3:498:7]
    depth = np.minimum(
        (700 - abs(x - 500) - 2 * abs(y - 250)) / 5**0.5,
        np.maximum(abs(x - 500) - 90, abs(y - 250) - 40),
    )
    is_empty = is_ground(pick(read(tmp_path / "map.png"), x, y))

    assert is_empty[depth < -4].all()
    assert not is_empty[depth > 4].any()


def test_the_groups_of_by_share_one_scale(tmp_path):
    lines = [
        f"{x},{y},{date},{value + rise}"
        for date, rise in (("2024-01-01", 0), ("2024-02-01", 60))
        for x, y, value in ROWS.tolist()
    ]
    table = "\n".join(["x,y,date,rain", *lines])
    values, positions = [], []
    for name in "{}.png", "{}.csv":
        draw(tmp_path, table, "--by=date", "--size=20x10", *BARE, name=name)
    for date in "2024-01-01", "2024-02-01":
        cells = np.genfromtxt(tmp_path / f"{date}.csv", delimiter=",", names=True)
        values += list(cells["prediction"])
        positions += list(
            grey_to_position(pick(read(tmp_path / f"{date}.png"), cells["x"], cells["y"]))
        )

    assert np.corrcoef(values, positions)[0, 1] > 0.999


def test_each_analyte_has_a_scale_of_its_own(tmp_path):
    lines = [
        f"{x},{y},{name},{value * factor}"
        for name, factor in (("arsenic", 1), ("chloride", 1000))
        for x, y, value in ROWS.tolist()
    ]
    table = "\n".join(["x,y,analyte,result", *lines])
    draw(tmp_path, table, "--by=analyte", "--size=20x10", name="{}.png")
    draw(tmp_path, table, "--where=analyte=arsenic", "--size=20x10")

    assert np.array_equal(read(tmp_path / "arsenic.png"), read(tmp_path / "map.png"))


def test_listed_points_have_the_colour_of_their_prediction(tmp_path):
    # With these corners and their margin of 3%, the map is twice as wide as it is high.
    places = np.array([[0, 0], [1000, 470], [300, 200], [700, 300]])
    (tmp_path / "points.csv").write_text(as_text(places, "x,y"))
    arguments = [
        save(tmp_path, scatter(60, (9, 9), (990, 460))),
        *model_options(),
        "--planar",
        *BARE,
    ]
    for name in "map.png", "map.csv":
        run_cli(
            "krige",
            *arguments,
            "--limits=0,150",
            "--at",
            tmp_path / "points.csv",
            "-o",
            tmp_path / name,
        )
    predictions = np.genfromtxt(tmp_path / "map.csv", delimiter=",", names=True)["prediction"]
    picture, (x, y) = read(tmp_path / "map.png"), (places.T + 30) / 1.06

    np.testing.assert_allclose(grey_to_position(pick(picture, x, y)), predictions / 150, atol=0.01)
    assert is_ground(pick(picture, x + 20, y)).all()


def test_the_scale_bar_is_true_and_needs_a_unit(tmp_path):
    def measure(*options, header="x,y,rain"):
        draw(tmp_path, as_text(ROWS, header), "--size=4x2", *BARE, *options)
        return np.flatnonzero(read(tmp_path / "map.png")[TOP + 2 * (480 + 34), 1700:, 0] < 160)

    assert np.ptp(measure("--length-unit=m")) == pytest.approx(200 * PIXELS, abs=20)
    assert len(measure("--length-unit=m", "--no-scale-bar")) == 0
    assert len(measure()) == 0
    assert len(measure(header="East (km),North (km),rain")) > 0
    assert len(measure(header="East (km),North (m),rain")) == 0


def test_a_contour_file_has_the_listed_levels(tmp_path):
    levels = np.quantile(ROWS[:, 2], [0.7, 0.3, 0.4]).round(2).tolist()
    listed = ",".join(map(str, [*levels, levels[0], 1e9]))
    draw(tmp_path, ROWS, "--size=40x20", f"--contours={listed}", name="lines.geojson")
    features = json.loads((tmp_path / "lines.geojson").read_text())["features"]

    assert {each["properties"]["level"] for each in features} == set(levels)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--log-scale", "--limits=0,10"], "must be above 0"),
        (["--log-scale", "--log"], "logarithms already"),
        (["--contours=1,2", "--interval=1"], "either listed levels or an interval"),
        (["--indicator=100", "--show=quantile"], "no quantiles"),
        (["--crs=EPSG:28992", "--length-unit=ft"], "has its own"),
    ],
)
def test_settings_that_cannot_be_drawn_are_refused(options, cause, tmp_path):
    arguments = [save(tmp_path, ROWS), "--planar", *model_options(), "--size=8x4", *options]

    assert cause in run_cli("krige", *arguments, "-o", tmp_path / "a.png", status=2).stderr
    assert not (tmp_path / "a.png").exists()
