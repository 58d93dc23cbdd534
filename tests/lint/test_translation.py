"""Every catalogue is complete and well formed, and changes what people read but not the JSON."""

import re
import subprocess

import pytest
from support import BUILD, ROOT, run_cli

PO = ROOT / "po"
LANGUAGES = re.sub(r"#.*", "", (PO / "LINGUAS").read_text()).split()
ENGLISH = {"LANGUAGE": "en"}


def check(*command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """The messages, extracted with the options that the build uses."""
    path = tmp_path_factory.mktemp("po") / "quadrant.pot"
    options = re.findall(r"'(--.+)'", (PO / "meson.build").read_text())
    check("xgettext", "--files-from=po/POTFILES", f"--output={path}", *options)
    return path


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    return run_cli("example", "kriging", "-o", folder, as_json=False).stdout.splitlines()[0]


@pytest.fixture(scope="module")
def chinese(tmp_path_factory):
    """Since glibc 2.39, LANGUAGE has no effect in C.UTF-8, so this makes a real locale."""
    folder = tmp_path_factory.mktemp("locales")
    check("localedef", "-i", "en_GB", "-f", "UTF-8", folder / "en_GB.UTF-8")
    return {
        "LOCPATH": str(folder),
        "LC_ALL": "en_GB.UTF-8",
        "LANGUAGE": "zh_CN",
        "QUADRANT_LOCALE_DIR": str(BUILD / "po"),
    }


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_message_is_translated(language, template):
    # msgcmp fails on a message that is missing, empty or fuzzy.
    check("msgcmp", "--no-fuzzy-matching", PO / f"{language}.po", template)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_catalogue_is_well_formed(language, tmp_path):
    catalogue = PO / f"{language}.po"
    check("msgfmt", "--check", f"--output-file={tmp_path / 'quadrant.mo'}", catalogue)
    assert "\n#: " not in catalogue.read_text(), "it has source references"


def test_the_command_line_speaks_chinese(samples, chinese):
    assert "偏基台值" in run_cli("variogram", samples, as_json=False, env=chinese).stdout
    assert (
        "无法读取"
        in run_cli("variogram", "absent.csv", as_json=False, status=1, env=chinese).stderr
    )


def test_json_is_the_same_in_chinese(samples, chinese):
    # So small a cutoff draws a warning, which puts a sentence into the JSON.
    english, chinese = (
        run_cli("variogram", samples, "--cutoff", 10, "--backend", "scalar", env=env).json
        for env in (ENGLISH, chinese)
    )
    del english["timing"], chinese["timing"]
    assert english["warnings"]
    assert chinese == english
