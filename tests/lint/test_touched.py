"""What `./dev check` chooses to check."""

import subprocess

import pytest
from support import ROOT
from touched import choose_areas, git, list_files, needs_devices


@pytest.mark.parametrize(
    ("name", "areas", "on_devices"),
    [
        ("compute/kriging/solve/qd-cholesky.c", "kriging", False),
        ("app/cli/qd-cli-flow-batch.c", "flow", False),
        ("kernels/image/image.cl", "cli image", True),
        ("compute/job/qd-job.c", "device job races", True),
        ("compute/base/qd-base.h", "cli", False),
        ("ui/widgets/qd-canvas.c", "gui", False),
        ("tests/sched/test-plan.c", "sched", False),
        ("tests/lint/test_lint.py", "", False),
        ("docs/flow.md", "", False),
    ],
)
def test_a_file_brings_in_its_areas(name, areas, on_devices):
    assert (choose_areas([name]), needs_devices([name])) == (areas.split(), on_devices)


def test_every_source_has_areas_that_exist():
    for name in git(ROOT, "ls-files", "app", "compute", "kernels", "resources", "shaders", "ui"):
        areas = choose_areas([name])
        assert areas and all((ROOT / "tests" / area).is_dir() for area in areas), name


def test_a_change_is_the_branch_or_the_uncommitted_work_or_the_last_commit(tmp_path):
    def run(*arguments):
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.invalid"]
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, check=True)

    def commit(name):
        (tmp_path / name).write_text(name)
        run("add", name)
        run("commit", "--no-gpg-sign", "-m", name)

    run("init", "--initial-branch=main")
    commit("a")
    commit("b")
    assert list_files(tmp_path) == (["b"], "the last commit")

    (tmp_path / "a").write_text("changed")
    (tmp_path / "new").touch()
    assert list_files(tmp_path) == (["a", "new"], "the uncommitted changes")

    run("switch", "--create", "topic")
    commit("c")
    commit("d")
    assert list_files(tmp_path)[0] == ["a", "c", "d", "new"]
