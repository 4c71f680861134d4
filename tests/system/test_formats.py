"""Names stay text in every format."""

import csv
import io
import json
import re
import shutil
import unicodedata

import pytest

from producer import with_everything, with_hits
from support import all_views, jitview, missing, run, view

AWKWARD = ["\x1b[31mred\x07", "two\nlines\r\t", "bad\udcff\udcc0bytes", "c1\x9b\x7f", "漢字かな",
           "e\u0301e\u0301", "\u202eright", 'a,"b";c', "=cmd|' /C calc'!A0", "+1", "-1", "@SUM(A1)",
           "<b>&amp;</b>", "a|b\\|c", "*x* __init__ `y` [z](u) ~~s~~", "www.a.org http://a.org"]


def width(text):
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text)


@pytest.fixture
def awkward(tmp_path):
    return with_hits(tmp_path / "t.mp", {name: {0: (5, 5)} for name in AWKWARD})


@pytest.mark.parametrize("arguments", [
    *(["--print", "ALL", "--format", form] for form in ("text", "json", "csv", "markdown")),
    ["--export", "chrome"], ["--export", "folded"], ["--check", "methods[*].count < 0"],
    ["--from", "nowhere"]])
def test_no_control_character_is_ever_written(tmp_path, arguments):
    path = with_everything(lambda name: name + "".join(AWKWARD[:7])).save(tmp_path / "t.mp")
    arguments = [",".join(all_views()) if word == "ALL" else word for word in arguments]
    result = jitview(*arguments, path, status=None, text=False)
    text = (result.stdout + result.stderr).decode()
    assert "red" in text and not re.search("[\0-\t\v-\x1f\x7f-\x9f]", text)
    if {"json", "chrome"} & set(arguments):
        json.loads(text)


def test_text_columns_stay_aligned(awkward):
    lines = jitview("--print", "methods", "--depth", "1", awkward).stdout.splitlines()[1:]
    assert len(lines) == len(AWKWARD) + 1
    assert len({width(line[:line.index("50.0%")]) for line in lines}) == 1


def test_json_gives_names_back(awkward):
    expected = {re.sub("[\udc80-\udcff]", "\ufffd", name) for name in AWKWARD}
    assert {row["name"] for row in view("methods", awkward)["rows"]} == expected


def test_output_does_not_depend_on_the_locale(tmp_path):
    if not shutil.which("localedef"):
        missing("localedef")
    run(["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de"])
    german = {"LOCPATH": tmp_path, "LC_ALL": "de"}
    assert run(["/usr/bin/printf", "%.1f", "1"], env=german).stdout == "1,0"
    path = with_everything(lambda name: name + "ü").save(tmp_path / "t.mp")
    for form in ("text", "json"):
        arguments = ["--print", ",".join(all_views()), "--format", form, "--from", "0.5ms", path]
        assert jitview(*arguments, env=german).stdout == jitview(*arguments, env={"LC_ALL":
                                                                                  "C"}).stdout


def test_csv_has_a_line_for_each_row_with_its_level_and_parents(tmp_path):
    path = with_everything().save(tmp_path / "t.mp")
    rows = list(
        csv.DictReader(io.StringIO(jitview("--print", "types", "--format", "csv", path).stdout)))
    assert [[row[key] for key in "level parent1 parent2 name bcIndex count share".split()]
            for row in rows] == [["0", "", "", "visit", "", "10000", ""],
                                 ["1", "visit", "", "", "6", "10000", ""],
                                 ["2", "visit", "6", "Circle", "", "6000", "60.0"],
                                 ["2", "visit", "6", "Square", "", "4000", "40.0"]]


def test_several_views_are_one_csv(tmp_path):
    path = with_everything().save(tmp_path / "t.mp")
    text = jitview("--print", ",".join(all_views()), "--format", "csv", path).stdout
    assert len({len(fields) for fields in csv.reader(io.StringIO(text))}) == 1
    rows = list(csv.DictReader(io.StringIO(text)))
    assert {row["view"] for row in rows} == set(all_views())
    assert [row["mmu20"] for row in rows if row["level"] == "total"] == ["70.0"]


def test_a_name_in_csv_is_no_formula_and_no_broken_row(awkward):
    text = jitview("--print", "methods", "--format", "csv", awkward).stdout
    rows = list(csv.reader(io.StringIO(text)))
    assert len(rows) == text.count("\n") == 1 + 2 * len(AWKWARD)
    fields = {field for row in rows for field in row}
    assert not any(field.startswith(tuple("=+-@")) for field in fields)
    assert {'a,"b";c', "'@SUM(A1)"} <= fields


def test_a_name_in_markdown_renders_as_itself(awkward):
    if not shutil.which("cmark-gfm"):
        missing("cmark-gfm")
    text = jitview("--print", "methods,top20", "--format", "markdown", "--check",
                   "methods[*].count < 0", awkward, status=1).stdout
    page = run(["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"],
               input=text).stdout
    assert set(re.findall(r"<(\w+)", page)) <= set(
        "h3 h4 table thead tbody tr th td p ul li".split())
    cells = re.findall(r"<tr>\n<td[^>]*>(.*)</td>", page)
    for name in AWKWARD[7:]:
        escaped = name.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        assert escaped.replace('"', "&quot;").replace("@", "@\u200b") in cells


def test_output_goes_to_a_file_but_never_over_a_trace(awkward, tmp_path):
    jitview("--print", "opcodes", "-o", tmp_path / "out.txt", awkward)
    assert (tmp_path / "out.txt").read_text() == jitview("--print", "opcodes", awkward).stdout
    before = awkward.read_bytes()
    jitview("--export", "chrome", awkward, "-o", awkward, status=2)
    assert awkward.read_bytes() == before
