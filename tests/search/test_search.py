"""The search command, against ripgrep's answers and against Python's own search."""

import csv
import gzip
import random
import subprocess

import pytest
from support import program, reference_cases, run_cli

BLOCK = 16384


def search(tmp_path, data, pattern, *options, status=0):
    path = tmp_path / "text"
    path.write_bytes(data)
    return run_cli("search", pattern, path, *options, status=status)


def with_python(text, pattern, encoding, mark):
    matches, line, column, offset, done = [], 1, 1, len(mark), 0
    start = text.find(pattern)
    while start >= 0:
        passed = text[done:start]
        line += passed.count("\n")
        column = len(passed) - passed.rfind("\n") if "\n" in passed else column + len(passed)
        offset += len(passed.encode(encoding))
        matches.append({"line": line, "column": column, "file_offset": offset})
        done, start = start, text.find(pattern, start + len(pattern))
    return matches


@pytest.mark.parametrize("case", reference_cases("image", "text", "name"))
def test_finds_what_ripgrep_finds(case, backend, tmp_path):
    data, keys = bytes.fromhex(case["bytes_hex"]), ("line", "column", "file_offset")
    options = ("--encoding", case["encoding"], "--backend", backend)
    report = search(tmp_path, data, case["pattern"], *options).json
    assert report["matches"] == [{key: match[key] for key in keys} for match in case["matches"]]
    counted = search(tmp_path, data, case["pattern"], *options, "--count").json
    assert report["count"] == counted["count"] == len(case["matches"])
    assert "matches" not in counted


@pytest.mark.parametrize(
    ("encoding", "mark", "name"),
    [
        ("utf-8", b"", "UTF-8"),
        ("utf-8", b"\xef\xbb\xbf", "UTF-8"),
        ("utf-16-le", b"\xff\xfe", "UTF-16LE"),
        ("utf-16-be", b"\xfe\xff", "UTF-16BE"),
        ("gb18030", b"", "GBK"),
    ],
)
@pytest.mark.parametrize("line_feeds", [0, 0.0001, 0.3], ids=["one-line", "long", "short"])
def test_equals_python_across_blocks(encoding, mark, name, line_feeds, backend, tmp_path):
    # 兄 is the end of 中 and the start of 值 in GBK, and ੁ has a line feed's byte in UTF-16.
    letters, weights = "a中值兄😀ੁ\n", [2, 6, 6, 1, 0.2, 0.2, line_feeds]
    text = "".join(random.Random(1).choices(letters, weights, k=5 * BLOCK))
    options = ("--backend", backend, *(("--encoding", "gbk") if name == "GBK" else ()))
    for pattern in ("aa", "兄", "😀a😀"):
        data = mark + text.encode(encoding)
        report = search(tmp_path, data, pattern, *options).json
        assert report["encoding"] == name
        assert report["matches"] == with_python(text, pattern, encoding, mark)


@pytest.mark.parametrize("resident", [(), ("--resident",)])
def test_matches_on_the_borders_of_chunks(resident, backend, tmp_path):
    text = bytearray(b"." * (33 << 20))
    for border in (BLOCK, 4 << 20, 32 << 20):
        text[border - 4 : border + 5] = "é\nababab".encode()
    report = search(tmp_path, text, "aba", "--backend", backend, *resident).json
    assert report["matches"] == with_python(text.decode(), "aba", "utf-8", b"")
    assert report["count"] == 3


def test_the_listing_gives_ordinal_place_and_line(tmp_path):
    path = tmp_path / "text"
    path.write_bytes("one\r\n中值 x \x1b[0m x\r\n".encode("gbk"))
    lines = run_cli("search", "x", path, "--encoding", "gbk", as_json=False).stdout.splitlines()
    assert lines[:3] == ["1\t2:4\t中值 x  [0m x", "2\t2:11\t中值 x  [0m x", "2 matches"]


def test_reads_a_pipe():
    command = [program("quadrant-cli"), "search", "--", "-b", "-"]
    done = subprocess.run(command, input=b"a\n a-b", capture_output=True, check=True)
    assert done.stdout.startswith(b"1\t2:3\t a-b\n")


def test_the_table_has_every_match_and_no_formula(tmp_path):
    report = search(tmp_path, b"=1+x\n" * 3, "x", "--count", "-o", tmp_path / "out.csv").json
    rows = list(csv.DictReader((tmp_path / "out.csv").open()))
    assert report["count"] == len(rows) == 3
    assert list(rows[2].values()) == ["3", "3", "4", "13", "'=1+x"]


def test_repeated_runs_list_each_match_once(tmp_path):
    assert len(search(tmp_path, b"x x", "x", "--repeat", 3).json["matches"]) == 2


def test_a_pattern_that_the_encoding_cannot_hold_is_not_found(tmp_path):
    report = search(
        tmp_path, "café au lait".encode("latin-1"), "中", "--encoding", "windows-1252"
    ).json
    assert report["count"] == 0
    assert "Windows-1252 text cannot hold" in report["warnings"][-1]


@pytest.mark.parametrize(
    ("pattern", "options", "cause"),
    [
        ("", (), "not empty"),
        ("x" * 5000, (), "at most"),
        ("x", ("--encoding", "runes"), "known encoding"),
    ],
    ids=["empty", "long", "encoding"],
)
def test_bad_usage(pattern, options, cause, tmp_path):
    outcome = search(tmp_path, b"x", pattern, *options, status=2)
    assert cause in outcome.stderr
    assert outcome.stdout == ""


@pytest.mark.parametrize(
    ("encoding", "text", "pattern"),
    [
        ("cp1251", "Миру мир,\nвойне не мир; мир", "мир"),
        ("cp1252", "Café,\nthé et café", "é"),
        ("koi8-r", "Миру мир,\nвойне не мир; мир", "мир"),
        # In Shift JIS and Big5, ア and 乙 end in the byte of A; ｱ is one byte.
        ("shift_jis", "ｱアA東京\nアアA A", "A"),
        ("big5", "乙A\n乙乙A A", "A"),
        # In EUC-JP, 丂 has three bytes, and the middle of いい has the bytes of い.
        ("euc-jp", "丂いいいい\n亜い", "いい"),
    ],
)
def test_any_encoding_can_be_named(encoding, text, pattern, tmp_path):
    data = text.encode(encoding)
    report = search(tmp_path, data, pattern, "--encoding", encoding).json
    assert report["matches"] == with_python(text, pattern, encoding, b"")
    counted = search(tmp_path, data, pattern, "--encoding", encoding, "--count").json
    assert counted["count"] == text.count(pattern)


def test_an_encoding_is_not_guessed(tmp_path):
    data = "Berlin\nMünchen\n".encode("cp1252")
    report = search(tmp_path, data, "München").json
    assert (report["count"], report["encoding"]) == (0, "UTF-8")
    assert "not text in UTF-8" in report["warnings"][0]
    assert search(tmp_path, data, "Berlin").json["warnings"] == []


def test_what_cannot_be_searched_is_refused(tmp_path):
    assert "compressed" in search(tmp_path, gzip.compress(b"word"), "word", status=1).stderr
    assert "UTF-32" in search(tmp_path, "word".encode("utf-32"), "word", status=1).stderr
    shifting = search(tmp_path, b"word", "word", "--encoding", "iso-2022-jp", status=1)
    assert "ISO-2022-JP cannot be searched" in shifting.stderr
