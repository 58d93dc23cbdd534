"""The schedule command, and the simulation of the published set-up."""

import csv

import numpy as np
import pytest
from support import run_cli

POLICIES = ["even", "fifo", "lpt", "lst"]
RATES = np.tile([1.88, 3.49, 8.23], 3)


@pytest.fixture
def schedule(tmp_path):
    def run(costs, *options, **keywords):
        path = tmp_path / "costs.csv"
        if isinstance(costs, str | bytes):
            path.write_bytes(costs.encode() if isinstance(costs, str) else costs)
        else:
            np.savetxt(path, costs, delimiter=",")
        return run_cli("schedule", path, *options, **keywords)

    return run


@pytest.mark.parametrize("policy", ["even", "fifo", "lpt"])
def test_grahams_example_defeats_the_greedy_policies(schedule, policy):
    found = schedule("3,3\n3,3\n2,2\n2,2\n2,2\n", "--policy", policy).json
    assert (found["assignment"], found["makespan"]) == ([0, 1, 0, 1, 0], 7)
    assert found["lower_bound"] == pytest.approx(6)
    assert found["policies"]["lst"] == 6


def test_the_policies_differ_on_unequal_devices(schedule):
    assert schedule("1,4\n" * 7).json["policies"] == {"even": 12, "fifo": 8, "lpt": 6, "lst": 6}


def test_a_task_is_not_split_over_devices_where_it_would_miss_the_deadline(schedule):
    assert schedule("10,10,10\n").json["lower_bound"] == 10
    # With the slow devices allowed, the plain linear program would give 2.14.
    assert schedule("1,5,5\n" * 3).json["lower_bound"] == pytest.approx(3)


def test_related_devices_are_bounded_by_all_the_work_over_all_the_speed(schedule):
    sizes = np.random.default_rng(1).uniform(1, 50, (2000, 1))
    found = schedule(sizes / RATES).json
    assert found["lower_bound"] == pytest.approx(sizes.sum() / RATES.sum(), rel=1e-9)


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("noise", [0, 0.1, 0.9])
def test_two_thousand_tasks(schedule, policy, noise):
    random = np.random.default_rng(2)
    costs = (
        random.uniform(1, 50, (2000, 1)) / RATES * (1 + noise * random.uniform(-1, 1, (2000, 9)))
    )
    costs[:, 1:][random.random((2000, 8)) < 0.2] = np.inf
    found = schedule(costs, "--policy", policy).json
    loads = np.bincount(found["assignment"], costs[np.arange(2000), found["assignment"]], 9)
    assert found["loads"] == pytest.approx(loads)
    assert found["makespan"] == pytest.approx(loads.max())
    assert found["lower_bound"] <= found["policies"]["lst"] <= found["policies"]["lpt"]
    assert found["policies"]["lst"] <= 1.005 * found["lower_bound"]


@pytest.mark.parametrize(
    "text",
    [
        "inf,inf,1.5\n2,3,4\n4,2.5,1\n",
        "\ufeffInf,INF,1.5\r\n2,3,4\r\n\r\n4,2.5,1",
        ",inf,inf,,1.5\n,2,3,,4\n,4,2.5,,1\n",
        "inf;inf;1,5\n2;3;4\n4;2,5;1\n",
        "sep=;\ninf;inf;1,5\n2;3;4\n4;2,5;1\n",
        "Infinity\t∞\t1.5\n2\t3\t4\n4\t2.5\t1\n",
        '# seconds\n"inf", "inf", 15e-1,\n2, 3, 4,\n4, 2.5, 1,\n',
        "Costs\ncpu,gpu 0,gpu 1\ninf,inf,1.5\n2,3,4\n4,2.5,1\n",
        "task,cpu,a,b\n7,inf,inf,1.5\n8,2,3,4\n9,4,2.5,1\n",
        ",cpu,a,b\n0,inf,inf,1.5\n1,2,3,4\n2,4,2.5,1\n",
        '"" "cpu" "a" "b"\n"1" Inf Inf 1.5\n"2" 2 3 4\n"3" 4 2.5 1\n',
        "blur,inf,inf,1.5\nmap,2,3,4\nplot,4,2.5,1\n",
        "task,a,b,c\nblur,inf,inf,1.5\nmap,2,3,4\nsum,4,2.5,1\nTotal,6,5.5,6.5\n",
        "耗时\r处理器,显卡甲,显卡乙\rinf,inf,1.5\r2,3,4\r,,\r4,2.5,1",
    ],
)
def test_spellings_of_one_table(schedule, text):
    found = schedule(text).json
    assert (found["assignment"][:2], found["makespan"]) == ([2, 0], 2.5)


@pytest.mark.parametrize(
    ("name", "encoding", "line"),
    [("显卡", "gbk", 2), ("Durée", "cp1252", 2), ("Гпу", "cp1251", 2), ("gpu", "utf-16", 1)],
)
def test_an_encoding_is_asked_for_and_never_guessed(schedule, name, encoding, line):
    data = f"# seconds\rcpu,{name}\n2,3\n4,2.5\n".encode(encoding)
    question = schedule(data, status=1).stderr
    assert f"costs.csv: Line {line} is not text in UTF-8" in question
    assert "--encoding Windows-1252" in question
    assert name in schedule(data, "--encoding", encoding, as_json=False).stdout


def test_an_unknown_encoding_is_bad_usage(schedule):
    assert "not a known encoding" in schedule("1,2\n", "--encoding", "runes", status=2).stderr


@pytest.mark.parametrize(
    ("heading", "labels", "names"),
    [
        ("task_id,cpu,gpu", "1, 2, 3,", "cpu gpu"),
        ("frame,cpu,gpu", "1, 2, 3,", "cpu gpu"),
        ("JobID,cpu,gpu", "9, 4, 7,", "cpu gpu"),
        ("Task no.,cpu,gpu", "9, 4, 7,", "cpu gpu"),
        ("Job,cpu,gpu", "9, 4, 7,", "cpu gpu"),
        ("scene_id,cpu,gpu", "9, 4, 7,", "cpu gpu"),
        (",id,task,cpu,gpu", "0,7,a, 1,8,b, 2,9,c,", "cpu gpu"),
        ("scene,cpu,gpu", "a, b, c,", "cpu gpu"),
        ("job,3090,4090", "a, b, c,", "3090 4090"),
        ("Costs\njob,cpu,4090", "a, b, c,", "cpu 4090"),
        ("task,3090ti,4090ti", "a, b, c,", "3090ti 4090ti"),
        ("task,0,1", "0, 1, 2,", "0 1"),
        ("task,1,2", "a, b, c,", "1 2"),
        (",0,1", "0, 1, 2,", "0 1"),
    ],
)
def test_headings_and_labels_are_not_costs(schedule, heading, labels, names):
    rows = map(str.__add__, labels.split(), ["50,30", "45,40", "70,20"])
    text = "\n".join([heading, *rows])
    found = schedule(text).json
    assert (found["assignment"], found["loads"], found["warnings"]) == ([1, 0, 1], [45, 50], [])
    table = schedule(text, as_json=False).stdout.split("Name\n")[1].splitlines()
    assert [line.split()[-1] for line in table[:2]] == names.split()


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("a,b,c\n0,1,2\n5,6,7\n", (2, 3)),
        ("slow,fast\n3,1\n5,2\n9,4\n", (3, 2)),
        ("cpu,gpu\n1,5\n2,6\n3,7\n", (3, 2)),
        ("1,5\n2,6\n3,7\n", (3, 2)),
        ("blur,1,2\nmap,3,4\nsum,2,2\n", (3, 2)),
        ("index,5,3\nmap,6,4\n", (2, 2)),
        ("job1,1,2\njob2,3,4\n", (2, 2)),
        ("task,cpu,gpu\nindex,1,2\nmap,3,4\n", (2, 2)),
    ],
)
def test_costs_that_look_like_labels_are_kept(schedule, text, shape):
    found = schedule(text).json
    assert (len(found["assignment"]), len(found["loads"]), found["warnings"]) == (*shape, [])


@pytest.mark.parametrize(
    ("text", "makespan"),
    [("1\n2\n3.5\n", 6.5), ("0,0\n0,0\n", 0), ("7", 7), ("1e-300,1e90\n1e90,1e-300\n", 1e-300)],
)
def test_degenerate_tables(schedule, text, makespan):
    found = schedule(text).json
    assert found["makespan"] == makespan
    assert found["lower_bound"] == pytest.approx(makespan)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("cpu,gpu\n", "There are no costs"),
        ("1,2\ninf,inf\n", "Task 1, on line 2, can run on no device"),
        ("inf,inf\n1,2\n", "Task 0, on line 1, can run on no device"),
        ("1,2\n3\n4,5\n", "Line 2 has no cost in column 2"),
        ("1,2\n3,4,5\n", "Line 1 has no cost in column 3"),
        ("1,2\n3,-4\n", "Line 2, column 2: “-4” is not a time"),
        ("nan,nan\n3,4\n", "Line 1, column 1: “nan” is not a time"),
        ("1,slow\n3,4\n", "Line 1, column 2: “slow” is not a time"),
        ("1,2,3\n3,,4\n", "Line 2 has no cost in column 2"),
        ("1,2\n#DIV/0!,4\n", "Line 2, column 1: “#DIV/0!” is not a time"),
        ("#REF!,#REF!\n3,4\n", "Line 1, column 1: “#REF!” is not a time"),
        (">60,>60\n3,4\n", "Line 1, column 1: “>60” is not a time"),
        ("cpu,a,b\n1,,2\n3,,4\n", "Line 2 has no cost in column 2"),
        ("1.200;300\n4.500;1.100\n", "“1.200” on line 1 could have decimals or thousands"),
        ('3,"1,200"\n4,5\n', "“1,200” on line 1 could have decimals or thousands"),
        ("task,cpu,gpu\na,12s,3s\nb,3,4\n", "Line 2, column 2: “12s” is not a time"),
        ("task,cpu,gpu\na,slow,slow\nb,3,4\n", "Line 2, column 2: “slow” is not a time"),
        ("task,cpu,gpu\na,,\nb,3,4\n", "Line 2 has no cost in column 2"),
        ("task,cpu,gpu\n,ms,ms\nb,3,4\n", "Line 2"),
        ("a,NA,NA\nb,3,4\n", "Line 1, column 2: “NA” is not a time"),
        ("a,1m30s,slow\nb,3,4\n", "Line 1, column 2: “1m30s” is not a time"),
        ("cpu,gpu\ntimeout,OOM\n3,4\n", "Line 2, column 1: “timeout” is not a time"),
        (",1,2\n3,4,5\n", "Line 1 has no cost in column 1"),
        ("orbit,cpu,gpu\n1,5,3\n2,6,4\n3,7,2\n", "“orbit” could hold"),
        ("orbit,cpu,gpu\n11,5,3\n14,6,4\n", "“orbit” could hold"),
        ("orbit,a,b\n11,5,3\n14,6,4\n20,1,1\n21,4,2\n30,2,7\n", "“orbit” could hold"),
        ("Scene no.,cpu,gpu\n9,5,3\n4,6,4\n7,1,1\n", "“Scene no.” could hold"),
        ("cpu,gpu\n1,50,30\n2,45,40\n", "Column 3 has no name in the header on line 1"),
        ("cpu,gpu\na,50,30\nb,45,40\n", "Column 3 has no name in the header on line 1"),
        ("task,cpu,gpu\n,s,s\n1,50,30\n", "may have one header row"),
        ("host,one,two\ntask,cpu,gpu\na,50,30\n", "may have one header row"),
        (",cpu,gpu\ntask,,\n1,50,30\n", "Line 2 has no cost in column 2"),
        ("model,3090ti,4090ti\na,50,30\n", "a column headed “task”"),
        (",3090,4090\na,50,30\n", "Line 1 has no cost in column 1"),
        ("0,1,2\n5,6,7\n", "Line 1 could be a task or the devices’ names"),
        ("1e308,1e308\n", "is not a time"),
    ],
)
def test_bad_tables(schedule, text, message):
    assert message in schedule(text, status=1).stderr


def test_the_plan_as_a_table(schedule, tmp_path):
    text = schedule("1,9\n9,2\n0.5,9\n", "-o", tmp_path / "plan.csv", as_json=False).stdout
    assert "* lst" in text
    with (tmp_path / "plan.csv").open() as file:
        assert list(csv.reader(file)) == [
            ["task", "device", "start", "end"],
            ["0", "0", "0", "1"],
            ["1", "1", "0", "2"],
            ["2", "0", "1", "1.5"],
        ]
    assert "is an input" in schedule("1\n", "-o", tmp_path / "costs.csv", status=1).stderr
    schedule("1\n", "--policy", "best", status=2)


@pytest.mark.parametrize("fields", [1000, 2000])
def test_the_published_set_up(fields):
    results = run_cli("bench", "schedule", "--case", f"simulation {fields}x*").json["results"]
    assert all(row["simulated"] for row in results)
    rows = {row["case"].removeprefix(f"simulation {fields}x"): row for row in results}
    for devices in 3, 6, 9:
        ours = rows[f"{devices} lst"]
        assert len(ours["timing"]["lanes"]) == devices
        assert sum(lane["share"] for lane in ours["timing"]["lanes"]) == pytest.approx(1)
        assert ours["figures"]["occupancy"] > 0.99
        assert 0.99 < ours["figures"]["over_fifo"] <= 1
        assert rows[f"{devices} lst laggard fixed"]["figures"]["over_fifo"] == pytest.approx(
            1.2, abs=0.02
        )
        assert rows[f"{devices} lst laggard"]["figures"]["occupancy"] > 0.99
    assert 0.82 <= rows["9 lst"]["figures"]["over_partitions"] <= 0.86
