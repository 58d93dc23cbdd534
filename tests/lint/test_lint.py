"""The linters, and the rules about layers and translations that no compiler checks."""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import BUILD, ROOT
from touched import list_files

TOOLS = Path(sys.executable).parent
FOLDERS = ["app", "compute", "kernels", "tests", "ui"]
CLANG_TIDY = shutil.which("clang-tidy-22") or "clang-tidy"


def sources(*patterns, folders=FOLDERS):
    found = (
        p for folder in folders for pattern in patterns for p in (ROOT / folder).rglob(pattern)
    )
    return sorted(str(path.relative_to(ROOT)) for path in found)


def keep_touched(files):
    """Under `./dev check`, only the changed files and the C file of each changed header."""
    if "QUADRANT_LINT_TOUCHED" not in os.environ:
        return files
    touched = list_files()[0]
    kept = [name for name in files if name in touched or name.removesuffix("c") + "h" in touched]
    return kept or pytest.skip("no C file was changed")


def complaints(*command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    return "" if done.returncode == 0 else f"{done.stdout}{done.stderr}exit {done.returncode}\n"


def check(*command):
    found = complaints(*command)
    assert not found, found


def test_clang_format():
    files = keep_touched(sources("*.c", "*.h", "*.cl"))
    check(TOOLS / "clang-format", "--dry-run", "--Werror", *files)


def test_clang_tidy(tmp_path, monkeypatch):
    # The analyzer walks a large heap, and is faster with it in huge pages.
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x4000000")

    # A SIMD file is compiled once per CPU level. Its last entry has the widest code.
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    by_file = {(BUILD / entry["file"]).resolve(): entry for entry in entries}
    (tmp_path / "compile_commands.json").write_text(json.dumps(list(by_file.values())))
    files = keep_touched([name for name in sources("*.c") if ROOT / name in by_file])
    assert files

    # Only one version of clang at a time can have its own copy of these, so GCC lends them.
    for header in ("omp.h", "sanitizer"):
        path = subprocess.check_output(["gcc", f"-print-file-name=include/{header}"], text=True)
        (tmp_path / header).symlink_to(path.strip())
    command = [CLANG_TIDY, "--quiet", "-p", tmp_path, f"--extra-arg=-idirafter{tmp_path}"]

    def tidy(name):
        return complaints(*command, name)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = "".join(pool.map(tidy, files))
    assert not found, found


def test_generated_headers_are_made_before_their_users():
    # An undeclared one fails only in the odd clean build, when the compiler gets there first.
    check("ninja", "-C", BUILD, "-t", "missingdeps")


def test_kernels_that_must_agree_to_the_bit_fuse_nothing():
    # GCC can pair an addition with a subtraction and fuse both, whatever -ffp-contract says.
    for library in BUILD.glob("kernels/lib*-contract-off.a.p/*.o"):
        code = subprocess.check_output(["objdump", "-d", library], text=True)
        assert not re.search(r"\bvfn?m(add|sub)", code), library


def test_ruff():
    check(TOOLS / "ruff", "check")
    check(TOOLS / "ruff", "format", "--check")


def test_mypy():
    tests = re.compile(r"^tests/(conftest|(?!peers/).*/)")
    check(TOOLS / "mypy", *(name for name in sources("*.py") if not tests.search(name)))


def test_shellcheck():
    check("shellcheck", "dev", ".ci/run", *sources("*.sh"))


def test_every_file_with_messages_is_listed_for_translators():
    marked = re.compile(r'\b(_|N_|C_|qd_ngettext) ?\(\s*"|translatable="yes"')
    files = sources("*.c", "*.h", "*.ui", folders=["app", "compute", "ui"])
    with_messages = [name for name in files if marked.search((ROOT / name).read_text())]
    assert (ROOT / "po" / "POTFILES").read_text().split() == with_messages


def test_messages_can_be_extracted(tmp_path):
    keywords = ["_", "N_", "C_:1c,2", "qd_ngettext:1,2"]
    template = tmp_path / "quadrant.pot"
    check(
        "xgettext",
        "--from-code=UTF-8",
        "--files-from=po/POTFILES",
        *(f"--keyword={keyword}" for keyword in keywords),
        f"--output={template}",
    )
    assert 'msgid "Synthetic example"' in template.read_text()
