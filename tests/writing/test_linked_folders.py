"""After a symbolic link, ".." is the parent of the link's target, as it is for the shell."""

import json
import subprocess

import pytest
from writing.writers import WRITERS, contents, each, run


@pytest.fixture
def link(folder, tmp_path):
    (tmp_path / "link").symlink_to(folder)
    return tmp_path / "link"


@each(writer for writer in WRITERS if writer.command.startswith(("flow", "filter", "schedule")))
def test_inputs_and_outputs_are_found_through_the_link(writer, folder, link, expected):
    target = f"../{folder.name}/{writer.target}"
    run(writer.arguments(target), link, env={"PWD": str(link)})
    assert contents(folder).keys() == expected.keys()
    assert [path.name for path in link.parent.iterdir()] == ["link"]


@pytest.mark.parametrize("name", ["wells.gpkg", "wells.shp"])
def test_gdal_reads_the_file_that_the_shell_means(name, folder, link):
    (folder / "inner").mkdir()
    link.unlink()
    link.symlink_to(folder / "inner")
    for place, count in ((folder, 60), (link.parent, 80)):
        rows = "".join(f"{i % 10},{i // 10},{i + i * i % 7}\n" for i in range(count))
        (place / "wells.csv").write_text(f"x,y,level\n{rows}")
        options = "-oo X_POSSIBLE_NAMES=x -oo Y_POSSIBLE_NAMES=y -oo KEEP_GEOM_COLUMNS=NO"
        subprocess.run(["ogr2ogr", name, "wells.csv", *options.split()], cwd=place, check=True)

    for path, start in ((f"../{name}", link), (f"link/../{name}", link.parent)):
        done = run(["krige", path, "--size=4x4", "--json"], start, env={"PWD": str(start)})
        assert json.loads(done.stdout)["samples"] == 60
