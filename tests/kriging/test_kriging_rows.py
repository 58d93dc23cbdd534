"""A laboratory's table: non-detects, no-data codes, stray places, and rows of several kinds."""

import numpy as np
import pytest
from kriging.textbook import as_text, ask, model_options, noted, read_samples, save, scatter, warned
from support import run_cli

ROWS = scatter(24, (500000, 5700000), (500900, 5700600))
CLEAN = np.arange(24) % 4 > 0


def write(header, *forms):
    """One line for each of `forms` at each place."""
    lines = [
        form.format(i=i, x=x, y=y, v=v, w=2 * v, near=x + 0.5)
        for i, (x, y, v) in enumerate(ROWS.tolist())
        for form in forms
    ]
    return "\n".join([header, *lines]) + "\n"


def with_non_detects(header, detected, undetected):
    lines = [
        f"W{i},{x},{y}," + (undetected if CLEAN[i] else detected).format(v=v, other=6 + i / 10)
        for i, (x, y, v) in enumerate(ROWS.tolist())
    ]
    return "\n".join([f"well,easting,northing,{header}", *lines]) + "\n"


def assert_values(samples, values):
    np.testing.assert_allclose(samples, np.column_stack([ROWS[:, :2], values]), rtol=1e-14)


@pytest.mark.parametrize(
    ("header", "detected", "undetected"),
    [
        ("benzene,pH", "{v},{other}", "<0.5,{other}"),
        ("depth,result", "{other},{v}", "{other},ND<0.5"),
        ("pH,benzene", "{other},{v}", "{other},< 0.5"),
        ("benzene", "{v} J", "0.5 U"),
        ("benzene", "{v} D", "0.5 UB"),
        ("benzene", "{v}", "ND (.5)"),
        ("benzene", "{v}", "≤ 5e-1"),
        ("sign,benzene", ",{v}", "<,0.5"),
        ("result,unit,lab_qualifier", "{v},ug/l,", "0.5,µg/L,U"),
        ("result_value,detect_flag", "{v},Y", "0.5,N"),
        ("Result,Detection limit", "{v},0.1", "n.d.,0.5"),
        ("Condition,ResultMeasureValue,DetectionLimitValue", ",{v},", "Not Detected,,0.5"),
    ],
)
def test_non_detects_are_half_their_limit(header, detected, undetected, tmp_path):
    report, samples = read_samples(tmp_path, with_non_detects(header, detected, undetected))

    assert_values(samples, np.where(CLEAN, 0.25, ROWS[:, 2]))
    assert (report["non_detects"], report["warnings"]) == (18, [])
    assert noted(report, "18 non-detects are taken as half their limit")


def test_non_detects_follow_the_decimal_comma(tmp_path):
    table = with_non_detects("As", "{v}", "<0.5").replace(",", ";").replace(".", ",")
    assert_values(read_samples(tmp_path, table)[1], np.where(CLEAN, 0.25, ROWS[:, 2]))


def test_a_column_may_keep_its_decimal_points(tmp_path):
    lines = (
        f"{x};{y};7,{i}".replace(".", ",") + f";<{2 * v}"
        for i, (x, y, v) in enumerate(ROWS.tolist())
    )
    assert_values(read_samples(tmp_path, "x;y;pH;As\n" + "\n".join(lines))[1], ROWS[:, 2])


def test_values_with_units_are_not_passed_over(tmp_path):
    assert "mg/l” in column 4" in ask(
        tmp_path, with_non_detects("As,pH", "{v} mg/l,{other}", "<1 mg/l,{other}")
    )


def test_each_analyte_has_its_own_flags(tmp_path):
    table = with_non_detects("As,As_q,Pb,Pb_q", "{v},,{v},", "0.5,<,{v},")

    assert_values(read_samples(tmp_path, table, "--value=As")[1], np.where(CLEAN, 0.25, ROWS[:, 2]))
    assert_values(read_samples(tmp_path, table, "--value=Pb")[1], ROWS[:, 2])


@pytest.mark.parametrize(("rule", "value"), [("limit", 0.5), ("zero", 0), ("skip", np.nan)])
def test_the_rule_for_non_detects_can_be_chosen(rule, value, tmp_path):
    table = with_non_detects("As", "{v}", "<0.5")
    expected = np.where(CLEAN, value, ROWS[:, 2])
    report, samples = read_samples(tmp_path, table, f"--non-detects={rule}")

    assert list(samples[:, 2]) == list(expected[~np.isnan(expected)])
    assert report["non_detects"] == 18


def test_negative_limits_are_asked_about(tmp_path):
    table = with_non_detects("Au", "{v}", "-5")

    assert "--negative-limits" in ask(tmp_path, table)
    assert_values(
        read_samples(tmp_path, table, "--negative-limits")[1], np.where(CLEAN, 2.5, ROWS[:, 2])
    )


def test_whole_degrees_of_frost_are_measurements(tmp_path):
    assert (
        read_samples(
            tmp_path,
            write("x,y,t", "{x},{y},{i}") + "".join(f"50010{i},5700100,-1\n" for i in range(4)),
        )[0]["samples"]
        == 28
    )


@pytest.mark.parametrize("word", ["BDL", "T"])
def test_a_non_detect_without_a_limit_is_asked_about(word, tmp_path):
    table = with_non_detects("As,pH", "{v},{other}", word + ",{other}")

    assert "Line 3 is a non-detect" in ask(tmp_path, table)
    assert_values(
        read_samples(tmp_path, table, "--detection-limit=4")[1], np.where(CLEAN, 2, ROWS[:, 2])
    )


def test_much_text_among_the_values_is_asked_about(tmp_path):
    table = with_non_detects("As,pH", "{v},{other}", "clean,{other}")

    assert "18 rows have text for a value, such as “clean”" in ask(tmp_path, table)
    np.testing.assert_array_equal(read_samples(tmp_path, table, "--skip-text")[1], ROWS[~CLEAN])


def test_a_clean_well_is_unlikely_to_exceed(tmp_path):
    x, y, _ = ROWS[1]
    options = [f"--extent={x - 1},{y - 1},{x + 1.01},{y + 1}", "--size=1x1", "--threshold=5"]
    path = save(tmp_path, with_non_detects("As", "{v}", "<0.5"))
    report = run_cli("krige", path, *model_options(), "--nugget=0", *options).json

    assert report["mean_prediction"] == pytest.approx(0.25, abs=0.05)
    assert report["mean_exceedance"] < 1e-6


def with_extra(*values):
    return as_text(ROWS) + "".join(f"{500400 + i},5700300,{v}\n" for i, v in enumerate(values))


@pytest.mark.parametrize(
    "codes",
    [[-9999], [9999], [1e31], [-99.9], [-999.25], [-9999, -7777], [-3.4028235e38, 99999.99]],
)
def test_no_data_codes_are_no_data(codes, tmp_path):
    report, samples = read_samples(tmp_path, with_extra(*codes))

    np.testing.assert_array_equal(samples, ROWS)
    assert warned(report, "no-data code")


def test_every_named_code_is_skipped(tmp_path):
    samples = read_samples(tmp_path, with_extra(-1, 0), "--nodata=-1", "--nodata=0")[1]
    np.testing.assert_array_equal(samples, ROWS)


@pytest.mark.parametrize("values", [[999], [-1], [-4000, -999, -999, -999]])
def test_a_code_that_could_have_been_measured_is_asked_about(values, tmp_path):
    assert f"The value {values[-1]} on line" in ask(tmp_path, with_extra(*values))
    assert list(read_samples(tmp_path, with_extra(*values), "--keep-codes")[1][24:, 2]) == values


@pytest.mark.parametrize("values", [[999, 1839], [2400], [-999, -4000], [99, 99.9]])
def test_a_value_among_its_like_is_no_code(values, tmp_path):
    assert list(read_samples(tmp_path, with_extra(*values))[1][24:, 2]) == values


@pytest.mark.parametrize("place", ["0,0", "5700300,500400", "50040,5700300"])
def test_a_stray_place_is_named(place, tmp_path):
    table = as_text(ROWS) + f"{place},90\n"

    assert f"Line 26 has the place {place.replace(',', ', ')}" in ask(tmp_path, table)
    np.testing.assert_array_equal(read_samples(tmp_path, table, "--strays=skip")[1], ROWS)


def test_a_far_sample_does_not_change_the_fit(tmp_path):
    near = run_cli("variogram", save(tmp_path, ROWS)).json
    far = run_cli("variogram", save(tmp_path, as_text(ROWS) + "0,0,90\n"), "--strays=keep").json

    assert (far["samples"], far["bins"], far["model"]) == (25, near["bins"], near["model"])


def test_the_date_line_makes_no_strays(tmp_path):
    rows = np.vstack([scatter(40, (178, -18), (179.9, -17)), (-179.8, -17.5, 90)])
    assert read_samples(tmp_path, as_text(rows, "lon,lat,rain"))[0]["samples"] == 41


DATES = write("well,x,y,date,nitrate", "W{i},{x},{y},2015-06-01,{v}", "W{i},{x},{y},2024-06-01,{w}")


@pytest.mark.parametrize(
    ("table", "condition"),
    [
        (DATES, "date=2024-06-01"),
        (write("x,y,taken,v", "{x},{y},1.6.2015,{v}", "{x},{y},1.6.2024,{w}"), "taken=1.6.2024"),
        (write("x,y,analyte,result", "{x},{y},As,{v}", "{x},{y},Cl,{w}"), "analyte=Cl"),
        (write("x,y,result,unit", "{x},{y},{v},ug/l", "{x},{y},{w},mg/l"), "unit=mg/l"),
        (write("x,y,z,cu", "{x},{y},100,{v}", "{x},{y},90,{w}"), "z=90"),
        (write("x,y,aquifer,v", "{x},{y},upper,{v}", "{x},{y},lower,{w}"), "aquifer=lower"),
        (
            write("well,x,y,year,v", "W{i},{near},{y},2015,{v}", "W{i},{x},{y},2024,{w}"),
            "year=2024",
        ),
        (write("hole,x,y,z,cu", "{i},{near},{y},100,{v}", "{i},{x},{y},90,{w}"), "z=90"),
    ],
    ids=lambda value: value.partition("\n")[0],
)
def test_rows_of_several_kinds_are_not_averaged_unasked(table, condition, tmp_path):
    report, samples = read_samples(tmp_path, table, f"--where={condition}")

    assert f"--where {condition}" in ask(tmp_path, table)
    assert_values(samples, 2 * ROWS[:, 2])
    assert noted(report, condition.replace("=", " = "))


def test_analytes_do_not_mix_at_different_places_either(tmp_path):
    assert "--where analyte=Cl" in ask(
        tmp_path, with_non_detects("analyte,result", "As,{v}", "Cl,{v}")
    )


def test_a_district_is_no_drill_hole(tmp_path):
    table = write("site,x,y,v,elevation", "North,{x},{y},{v},{i}000")
    np.testing.assert_array_equal(read_samples(tmp_path, table)[1], ROWS)


def test_field_duplicates_with_their_own_names_are_averaged(tmp_path):
    table = write("sample,x,y,v", "S{i},{x},{y},{v}", "S{i}-DUP,{x},{y},{w}")
    assert_values(read_samples(tmp_path, table)[1], 1.5 * ROWS[:, 2])


@pytest.mark.parametrize(
    ("options", "factor"),
    [
        ("--repeats=mean", 1.5),
        ("--repeats=max", 2),
        ("--repeats=first", 1),
        ("--repeats=last", 2),
        ("--where=DATE=2015", 1),
        ("--where=date=2020..2030", 2),
        ("--where=date=2015 --where=date=2024-06 --repeats=mean", 1.5),
    ],
)
def test_the_user_says_what_stands_for_a_place(options, factor, tmp_path):
    assert_values(read_samples(tmp_path, DATES, *options.split())[1], factor * ROWS[:, 2])


@pytest.mark.parametrize(
    "form",
    ["01/06/{}", "6/1/{}", "1.6.{}", "{}/06/01 10:30", "1 Jun {}", '"June 1, {}"', "01-JUN-{}"],
)
def test_a_date_is_found_however_the_table_spells_it(form, tmp_path):
    table = DATES.replace("2015-06-01", form.format(2015)).replace("2024-06-01", form.format(2024))
    assert_values(read_samples(tmp_path, table, "--where=date=2024-06-01")[1], 2 * ROWS[:, 2])


def test_a_spreadsheets_count_of_days_is_a_date(tmp_path):
    table = DATES.replace("2015-06-01", "42156").replace("2024-06-01", "45444")
    assert_values(read_samples(tmp_path, table, "--where=date=2024-06-01")[1], 2 * ROWS[:, 2])


def test_dates_with_two_readings_are_not_guessed(tmp_path):
    table = DATES.replace("2015-06-01", "06/01/2024").replace("2024-06-01", "01/06/2024")
    assert "day or the month first" in ask(tmp_path, table, "--where=date=2024-06-01")


def test_a_condition_that_no_row_meets_lists_the_values(tmp_path):
    assert "“2015-06-01”, “2024-06-01”" in ask(tmp_path, DATES, "--where=date=1999")


def test_each_value_of_a_column_gets_its_own_file(tmp_path):
    table = DATES.replace("2024-06-01", "../6/2024") + "A,1,1,once,5\nB,9,9,once,6\n"
    command = ["cross-validate", save(tmp_path, table), "--by=date", "-o"]
    results = run_cli(*command, tmp_path / "{}.csv", status=1).json["results"]

    assert [result.get("samples") for result in results] == [24, 24, None]
    assert "a fit needs" in results[2]["error"]
    for name, factor in {"2015-06-01": 1, "_.-6-2024": 2}.items():
        assert_values(
            np.loadtxt(tmp_path / f"{name}.csv", delimiter=",", skiprows=1)[:, :3],
            factor * ROWS[:, 2],
        )
    assert "needs {}" in run_cli(*command, tmp_path / "all.csv", status=2).stderr


def test_an_offset_lets_dry_gauges_have_logarithms(tmp_path):
    table = with_extra(0)
    options = ["--log", "--log-offset=1", *model_options(), "--psill=1", "--nugget=0", "--size=1x1"]
    on_gauge = [*options, "--back-transform", "--extent=500399,5700299,500401,5700301"]

    assert "--log-offset 1" in ask(tmp_path, table, "--log")
    _, samples = read_samples(tmp_path, table, "--log", "--log-offset=1")
    np.testing.assert_allclose(samples[:, 2], np.log1p([*ROWS[:, 2], 0]))
    assert run_cli("krige", tmp_path / "table.csv", *options).json["units"] == "ln(rain + 1)"
    report = run_cli("krige", tmp_path / "table.csv", *on_gauge).json
    assert report["mean_prediction"] == pytest.approx(0, abs=1e-9)
