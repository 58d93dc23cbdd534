"""What `meson install` leaves, used from a folder outside the checkout and the build."""

import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from support import BUILD, HANG_SECONDS, ROOT

APP_ID = "app.quadrant.Quadrant"
PROGRAMS = ["quadrant", "quadrant-cli", "quadrant-spark"]


def introspect(name):
    return json.loads((BUILD / "meson-info" / f"intro-{name}.json").read_text())


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    root = tmp_path_factory.mktemp("installed")
    install = ["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", root]
    subprocess.run(install, check=True)
    options = {option["name"]: option["value"] for option in introspect("buildoptions")}
    return root / options["prefix"].lstrip("/")


@pytest.fixture
def run(prefix, tmp_path):
    """Runs a command in an empty folder, with the installed programs first on the path."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("QUADRANT_")}
    env |= {"PATH": f"{prefix / 'bin'}:{env['PATH']}", "LC_ALL": "C.UTF-8", "LANGUAGE": "en"}

    def run(*command, status=0):
        done = subprocess.run(
            command,
            cwd=tmp_path,
            env=env,
            capture_output=True,
            text=True,
            timeout=HANG_SECONDS,
            check=False,
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.mark.parametrize("pane", ["kriging", "image", "telemetry", "flow"])
def test_each_pane_shows_its_example(run, pane, tmp_path):
    with_display = ROOT / "tests" / "gui" / "with-display.sh"
    run(with_display, "quadrant", "--pane", pane, "--backend", "openmp", "--screenshot", "pane.png")
    canvas = np.asarray(Image.open(tmp_path / "pane.png").convert("RGB"))[100:-120, 400:-150]
    assert len(np.unique(canvas.reshape(-1, 3), axis=0)) > 100


def test_gdal_is_loaded(run):
    (table,) = json.loads(run("quadrant-cli", "example", "kriging", "-o", ".", "--json"))["files"]
    run("quadrant-cli", "krige", table, "--backend", "openmp", "--size", "40x30", "-o", "map.tif")
    raster = json.loads(run("gdalinfo", "-json", "map.tif"))
    assert (raster["driverShortName"], raster["size"]) == ("GTiff", [40, 30])


def test_the_command_line_starts_without_gtk_or_gdal(run, prefix):
    libraries = run("ldd", prefix / "bin" / "quadrant-cli")
    assert "libglib" in libraries
    assert not re.search(
        "libgtk|libadwaita|libgdal|libnetcdf|lapack|blas|libcuda|libOpenCL", libraries
    )


def test_the_desktop_file_is_valid_and_has_its_icon(run, prefix):
    entry = prefix / "share" / "applications" / f"{APP_ID}.desktop"
    assert run("desktop-file-validate", entry) == ""
    icon = re.search("^Icon=(.*)", entry.read_text(), re.M)[1]
    assert (prefix / "share/icons/hicolor/scalable/apps" / f"{icon}.svg").exists()


def test_the_appstream_data_is_valid(run, prefix):
    metainfo = prefix / "share" / "metainfo" / f"{APP_ID}.metainfo.xml"
    report = run("appstreamcli", "validate", "--no-net", "--no-color", metainfo, status=None)
    problems = re.findall(r"^[EW]: \S+ (\S+)", report, re.M)
    # The project has no home page.
    assert problems == ["url-homepage-missing"] or "was successful" in report, report


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_manual_page_has_every_option(run, prefix, name):
    page = prefix / "share" / "man" / "man1" / f"{name}.1"
    assert run("groff", "-man", "-Tutf8", "-ww", "-z", page) == ""

    text = run(name, "--help")
    for command in re.findall(r"^  ([a-z]+)  ", text, re.M):
        text += run(name, command, "--help")
    option = re.compile(r"--[a-z][a-z-]*")
    shown = run("groff", "-man", "-Tutf8", "-P-cbou", "-rLL=500n", page)
    assert set(option.findall(shown)) == set(option.findall(text)) != set()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("quadrant-cli kr", "krige"),
        ("quadrant-cli krige --nug", "--nugget"),
        ("quadrant-cli krige --out", "--output"),
        ("quadrant-cli krige --kind ", "ordinary simple universal"),
        ("quadrant-cli krige --kind =", "ordinary simple universal"),
        ("quadrant-cli krige --kind = s", "simple"),
        ("quadrant-cli krige --log --nug", "--nugget"),
        ("quadrant-cli krige -o ", ""),
        ("quadrant-cli krige ", ""),
        ("quadrant-cli example te", "telemetry"),
        ("quadrant --backend open", "openmp opencl"),
        ("quadrant-spark --placement ", "plan spark"),
        ("quadrant-spark --out", "--output"),
    ],
)
def test_completion(run, prefix, line, expected):
    """An empty answer leaves the word to Bash, which offers file names."""
    words = line.split(" ")
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _quadrant "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}" """
    completion = prefix / "share" / "bash-completion" / "completions" / words[0]
    assert run("bash", "-c", script, completion, *words).strip() == expected


def test_every_installed_file_is_in_one_debian_package(prefix):
    packaged = [
        path
        for listing in (ROOT / "debian").glob("*.install")
        for pattern in listing.read_text().split()
        for match in prefix.glob(pattern.removeprefix("usr/"))
        for path in [match, *match.rglob("*")]
        if path.is_file()
    ]
    assert sorted(packaged) == sorted(path for path in prefix.rglob("*") if path.is_file())


def test_the_debian_packages_have_the_version_of_the_programs():
    version = introspect("projectinfo")["version"]
    assert (ROOT / "debian" / "changelog").read_text().startswith(f"quadrant ({version})")


@pytest.mark.parametrize("nvcc", ["no-such-program", "false"], ids=["missing", "broken"])
def test_the_debian_packages_configure_without_a_working_nvcc(nvcc, tmp_path):
    if shutil.which("dh_auto_configure") is None:
        pytest.skip("debhelper is not installed")
    for path in ROOT.iterdir():
        if path.name == "debian":
            shutil.copytree(path, tmp_path / path.name)
        elif not path.name.startswith(("build", ".")):
            (tmp_path / path.name).symlink_to(path)
    (tmp_path / "hidden.ini").write_text(f"[binaries]\nnvcc = '{nvcc}'\n")

    env = {**os.environ, "MESON_OPTIONS": f"--native-file={tmp_path / 'hidden.ini'}"}
    done = subprocess.run(
        ["debian/rules", "override_dh_auto_configure"],
        cwd=tmp_path,
        env=env,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    (config,) = tmp_path.glob("obj-*/config.h")
    built = dict(re.findall(r"QD_HAVE_(\w+) (\d)", config.read_text()))
    assert built == {"CUDA": "0", "OPENCL": "1", "NETCDF": "1"}
