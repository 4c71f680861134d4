"""--scale and --compare on real VMs."""

import json
import shutil

import pytest

from support import TRACES, by, jitview, missing, setting, view

QUADRATIC_JS = """
function same(a, b) { return a === b; }
function rank(names, name) { return names.findIndex(other => same(other, name)); }
const names = Array.from({ length: Number(process.argv[2]) }, (_, i) => i + 0.5);
let sum = 0;
for (const name of names) sum += rank(names, name);
"""


@pytest.fixture
def python():
    return (setting("pythons") or missing("python"))[0]


def test_scale_blames_the_search_and_counts_its_calls(python, tmp_path):
    said = jitview("--scale", "8000,500,2000", "-o", tmp_path / "t.mp", "--", python,
                   TRACES / "orders.py", "{}")
    assert said.stdout.count("still due") == 3 and "size 500 (1 of 3)" in said.stderr
    first = view("findings", tmp_path / "t.mp")["rows"][0]
    assert (first["kind"], first["method"], first["line"]) == ("growth", "find", 27)
    find = by("name", view("growth", tmp_path / "t.mp"))["find"]
    assert find["calls_exponent"] == 1 and find["exponent"] > 1.5
    assert [(row["size"], row["calls"]) for row in find["rows"][:2]] == [(500, 500), (2000, 2000)]
    assert by("name", view("time", tmp_path / "t.mp"))["find"]["total"] == find["total"]


def test_scale_counts_calls_on_node(tmp_path):
    node = shutil.which("node") or missing("node")
    (tmp_path / "rank.js").write_text(QUADRATIC_JS)
    jitview("--scale", "1000,4000,16000", "--", node, "rank.js", "{}", cwd=tmp_path)
    rank = by("name", view("growth", tmp_path / "trace.mp"))["rank"]
    assert [row["calls"] for row in rank["rows"][:2]] == [1000, 4000]


def test_a_size_that_fails_is_left_out_and_a_file_has_its_length_as_size(python, tmp_path):
    for name, length in ("a", 10), ("b", 40), ("c", 160):
        (tmp_path / name).write_text("x" * length)
    said = jitview("--scale", "a,b,c", "--", python, "-c", "sum(range(2**21)); exit('{}' == 'c')",
                   cwd=tmp_path, status=1).stderr
    assert "size c is left out: the command ended with status 1" in said
    assert [row["size"] for row in view("growth", tmp_path / "trace.mp")["rows"][0]["rows"]] == [
        10, 40]


@pytest.mark.parametrize("sizes, word, message", [
    ("10", "{}", "give two sizes or more"), ("10,1e1", "{}", "have the same size"),
    ("10,ten", "{}", "'ten' is neither a number nor a file"), ("0,10", "{}", "is not above 0"),
    ("10,20", "10", "the command has no {}"),
    (",".join(map(str, range(1, 18))), "{}", "at most 16 sizes")])
def test_bad_sizes_are_refused_before_any_run(tmp_path, sizes, word, message):
    assert message in jitview("--scale", sizes, "--", "touch", word, cwd=tmp_path, status=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_compare_names_the_changed_method_and_the_finding_that_went(python, tmp_path):
    for side, kind in ("old", "list"), ("new", "set"):
        (tmp_path / side).mkdir()
        (tmp_path / side / "app.py").write_text(
            "\n" * len(kind) + "def count(known):\n"
            "    found = 0\n"
            "    for number in range(60_000):\n"
            "        found += number in known\n"
            "    return found\n"
            f"print(count({kind}(range(500))))\n")
    said = jitview("--compare", "--format", "json", "--report", "r.html", f"{python} old/app.py",
                   f"{python} new/app.py", cwd=tmp_path).stdout
    result = json.loads(said)["comparison"]
    first = result["rows"][0]
    assert (result["verdict"], result["same_output"]) == ("faster", True)
    saved = result["cpu_time"]["old"] - result["cpu_time"]["new"]
    assert first["name"] == "count" and saved / 2 < -first["change"] < saved * 2
    assert [row["name"] for row in result["rows"]].count("count") == 1
    assert "app.py:8 in count" in result["findings_that_went"][0]
    assert "NEW is faster" in (tmp_path / "r.html").read_text()
