"""Land, gaps and flags: what each is taken for, and how it looks."""

import numpy as np
import pytest
from flow.currents import LAT, LON, currents, probe, stacked, write_netcdf
from PIL import Image
from support import run_cli

SEA = np.tile(LON < 16.5, (len(LAT), 1))
N_SEA, N_REST = SEA.sum(), (~SEA).sum()
DAYS = {"units": "days since 2000-01-01"}
WEST, EAST = (12, 0), (19, 0)


def coast(on_land, **more):
    return currents(lambda *_: (np.where(SEA, 0.3, on_land),) * 2) | more


def layer(values, **attributes):
    return ("lat lon", np.asarray(values, float), attributes)


def counts(path, *options):
    report, _ = probe(path, options=options)
    return report["wet_cells"], report["gap_cells"]


def packed(variables):
    """As NCO packs: zero falls between two of the integers."""
    for name in "uv":
        dims, values, attributes = variables[name]
        packing = {"scale_factor": 7e-5, "add_offset": 0.3}
        variables[name] = (dims, np.rint((values - 0.3) / 7e-5).astype("i2"), attributes | packing)
    return variables


LANDS = {
    "zeros": coast(0),
    "packed zeros": packed(coast(0)),
    "tmask": coast(0.1, tmask=layer(SEA)),
    "a fill of zero": coast(0.1, m=layer(SEA, standard_name="sea_binary_mask", _FillValue=0.0)),
    "a fill of one": coast(0.1, m=layer(~SEA, standard_name="land_binary_mask", _FillValue=1.0)),
    "a described mask": coast(0.1, landmask=layer(~SEA, long_name="mask (1 for land, 0 for sea)")),
    "bits": coast(0.1, mask=layer(6 - 5 * SEA, flag_masks=[1.0, 2], flag_meanings="water land")),
    "an undeclared fill": coast(-99.99),
    "a small undeclared fill": coast(-9.999),
    "the end of a short": coast(-32.767),
}


@pytest.mark.parametrize("variant", LANDS)
def test_land_is_dry(variant, tmp_path):
    path = write_netcdf(tmp_path / "a.nc", LANDS[variant])
    report, found = probe(path, WEST, EAST, options=["--series"])
    np.testing.assert_allclose(found, [[0.3, 0.3], [np.nan] * 2], rtol=1e-6)
    assert report["probes"][1]["series"] == [{"east": None, "north": None}]
    assert (report["wet_cells"], report["gap_cells"], report["scale_speed"]) == (N_SEA, 0, 0.5)
    assert report["warnings"] == []


def test_zero_is_still_water_unless_it_is_a_lasting_block(tmp_path):
    path = tmp_path / "a.nc"
    days = ("time", [0.0, 1], DAYS)
    for variables in (
        currents(lambda *_: (0, 0)),
        currents(lambda lon, lat: (lat, 0)),
        stacked([coast(0), coast(0.1)], time=days),
        coast(0, tmask=layer(np.ones_like(SEA))),
    ):
        assert counts(write_netcdf(path, variables)) == (SEA.size, 0)

    report, _ = probe(
        write_netcdf(path, stacked([currents(lambda *_: (0, 0)), coast(0)], time=days))
    )
    assert report["wet_cells"] == N_SEA
    assert "exactly zero" in report["conventions"][0]


def test_a_bare_mask_holds_at_rest_and_far_inland(tmp_path):
    sea = np.tile(LAT[:, None] < 0.5, (1, len(LON)))
    steps = [currents(lambda *_, speed=speed: (sea * speed, 0)) for speed in (0, 0.3)]
    variables = stacked(steps, time=("time", [0.0, 1], DAYS), mask=layer(sea))
    report, _ = probe(write_netcdf(tmp_path / "a.nc", variables), (15, 3.2), options=["--series"])
    assert (report["wet_cells"], report["gap_cells"]) == (sea.sum(), 0)
    assert [step["east"] for step in report["probes"][0]["series"]] == [None, None]


def test_the_sea_floor_may_be_stored_as_zero(tmp_path):
    depths = ("depth", [1.0, 50], {"units": "m"})
    variables = stacked([coast(0.1), coast(0)], "depth", depth=depths)
    path = write_netcdf(tmp_path / "a.nc", variables)
    assert [counts(path, "--level", level) for level in (0, 1)] == [(SEA.size, 0), (N_SEA, 0)]


def test_a_mask_file_masks_each_level(tmp_path):
    variables = stacked([coast(0.1)] * 2, "depth", depth=("depth", [1.0, 50], {"units": "m"}))
    mask = {"tmask": ("t z y x", np.array([[SEA | True, SEA]], "i1"), {})}
    paths = [write_netcdf(tmp_path / "a.nc", variables), write_netcdf(tmp_path / "mask.nc", mask)]
    assert [counts(paths, "--level", level) for level in (0, 1)] == [(SEA.size, 0), (N_SEA, 0)]


@pytest.mark.parametrize(
    "flags",
    [
        layer(np.where(SEA, 1, 5), flag_masks=[1.0, 2, 4], flag_meanings="good suspect bad"),
        layer(
            np.where(SEA, 5, 7), flag_masks=[3.0, 3], flag_values=[1.0, 3], flag_meanings="ok bad"
        ),
        layer(np.where(SEA, 1, 4), flag_values="1b, 4b", flag_meanings="good_data bad_data"),
        layer(np.where(SEA, 0, 1), flag_values=[0.0, 1], flag_meanings="not_rejected not_valid"),
    ],
    ids=["bits", "a field of bits", "values as text", "negations"],
)
def test_flagged_currents_are_gaps(flags, tmp_path):
    variables = coast(4, check=flags)
    variables["u"][2]["ancillary_variables"] = "check"
    path = write_netcdf(tmp_path / "a.nc", variables)
    report, _ = probe(path)
    assert (report["wet_cells"], report["gap_cells"], report["flagged_cells"]) == (
        N_SEA,
        N_REST,
        N_REST,
    )
    assert counts(path, "--keep-flagged") == (SEA.size, 0)


def test_an_aggregate_flag_needs_no_link_to_the_currents(tmp_path):
    meanings = {"flag_values": [1.0, 4], "flag_meanings": "pass fail"}
    flags = layer(np.where(SEA, 1, 4), standard_name="aggregate_quality_flag", **meanings)
    assert counts(write_netcdf(tmp_path / "a.nc", coast(4, primary=flags))) == (N_SEA, N_REST)


def test_missing_currents_over_water_are_gaps(tmp_path):
    path = tmp_path / "a.nc"
    shore = np.tile(LON < 19.5, (len(LAT), 1))
    for mask in {"tmask": layer(shore)}, {"mask": layer(~shore)}:
        assert counts(write_netcdf(path, coast(np.nan, **mask))) == (N_SEA, N_REST - len(LAT))

    later = stacked([coast(np.nan), coast(0.1)], time=("time", [0.0, 1], DAYS))
    assert counts(write_netcdf(path, later)) == (N_SEA, N_REST)
    assert counts(write_netcdf(path, coast(np.nan), source="HF radar")) == (N_SEA, N_REST)


def test_a_missing_face_between_wet_cells_is_not_zero(tmp_path):
    lon, lat = np.meshgrid(np.arange(8.0), np.arange(6.0))
    u = np.ones((6, 7))
    u[2, 3] = np.nan
    variables = {
        "lon_rho": ("eta_rho xi_rho", lon, {}),
        "lat_rho": ("eta_rho xi_rho", lat, {}),
        "mask_rho": ("eta_rho xi_rho", np.ones((6, 8)), {}),
        "u": ("eta_rho xi_u", u, {"units": "m/s"}),
        "v": ("eta_v xi_rho", np.ones((5, 8)), {"units": "m/s"}),
    }
    assert counts(write_netcdf(tmp_path / "a.nc", variables)) == (6 * 4 - 2, 2)


def patches(variables, tmp_path, *options):
    """The figure's pixels well inside the west and the east of the grid."""
    path, out = write_netcdf(tmp_path / "a.nc", variables), tmp_path / "a.png"
    run_cli("flow", path, "--size=330x270", *options, "-o", out)
    pixels = np.asarray(Image.open(out).convert("RGB"), float)
    return pixels[190:230, 90:130], pixels[190:230, 310:345]


def test_a_gap_does_not_look_like_land(tmp_path, backend):
    option = f"--backend={backend}"
    sea, land = patches(coast(np.nan), tmp_path, option)
    same_sea, gap = patches(coast(np.nan, tmask=layer(SEA | True)), tmp_path, option)
    np.testing.assert_array_equal(sea, same_sea)
    assert np.abs(gap - land).min(axis=(0, 1)).max() > 5
    assert gap[..., 0].std() > 10


def test_without_a_mask_missing_data_is_not_drawn_as_land(tmp_path, backend):
    def shore(variables):
        path, out = write_netcdf(tmp_path / "a.nc", variables), tmp_path / "a.png"
        options = "--size=330x270", "--max-speed=10", f"--backend={backend}", "-o", out
        report = run_cli("flow", path, "--coast=grid", *options).json
        return report["conventions"], np.asarray(Image.open(out).convert("RGB"), int)[200, 250:330]

    (note,), unknown = shore(coast(np.nan))
    notes, land = shore(coast(np.nan, tmask=layer(SEA)))
    assert "land or has no data" in note
    assert notes == []

    # Slow water is blue. Land and its dark coastline are warm.
    assert land[land[:, 0] > land[:, 2], 0].min() < 180
    assert (unknown[:, 0] < unknown[:, 2]).all()


def test_water_without_a_colour_keeps_its_current(tmp_path):
    ice = np.where(SEA, np.nan, LON / 100)
    variables = coast(0.3, ice=layer(ice))
    path = write_netcdf(tmp_path / "ice.nc", variables)
    report, found = probe(path, WEST, (16.6, 0), options=["--colour=ice"])
    np.testing.assert_allclose(found, [[0.3, 0.3]] * 2, rtol=1e-6)
    assert [each["value"] for each in report["probes"]] == [None, pytest.approx(0.17)]
    assert report["extremes"] == pytest.approx([0.17, 0.2])
    assert report["warnings"] == []

    grey, coloured = patches(variables, tmp_path, "--colour=ice")
    assert np.ptp(grey, axis=2).max() < 20 < np.ptp(coloured, axis=2).mean()
    assert grey[..., 0].std() > 10
