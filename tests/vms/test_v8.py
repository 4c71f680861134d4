"""V8's figures, against what V8 itself prints and a second reading of its log."""

import re
from collections import Counter

import pytest

from import_support import Imported
from support import TRACES, by, jitview, pick, report, run, view
from v8_support import PROGRAMS, VERSIONS, Profiled, find_node, typescript_check

pytestmark = pytest.mark.parametrize("node", VERSIONS, indirect=True, scope="module")
ORACLES = ["--trace-deopt", "--trace-gc-nvp"]


@pytest.fixture(scope="module")
def node(request):
    return find_node(request.param)


@pytest.fixture(scope="module")
def planted(node, tmp_path_factory):
    return Profiled(tmp_path_factory.mktemp("planted"), node, *ORACLES, TRACES / "planted.js")


@pytest.fixture(scope="module")
def compiler(node, tmp_path_factory):
    return Profiled(tmp_path_factory.mktemp("tsc"), node, *ORACLES, *typescript_check())


def check_counts(profiled):
    jitview("--validate", profiled.trace)
    shown = report("exits,code,gc-reasons", profiled.trace)
    assert shown["trace"]["complete"] and not any(shown["trace"]["repairs"].values())
    assert shown["exits"]["total"]["count"] == profiled.said.count("[bailout (") > 2
    made = re.findall(r"(?m)^code-creation,JS,.*[*+^]'?$", profiled.log)
    assert shown["code"]["total"]["compiles"] == len(made) > 20
    pauses = re.findall(r'gc=(?:s|mc)\b|"gc":"(?:s|mc)"', profiled.said)
    assert (shown["gc-reasons"]["total"]["count"] or 0) == len(pauses)
    return shown


def test_counts_on_planted_bugs_equal_v8s(planted):
    check_counts(planted)


def test_counts_on_the_typescript_compiler_equal_v8s(compiler):
    shown = check_counts(compiler)
    assert shown["gc-reasons"]["total"]["count"] > 3
    marked = compiler.said.count("[marking dependent code")
    made, thrown = Counter(), set()  # new code may have the address and the size of old code
    for kind, *line in (line.split(",") for line in compiler.log.split("\n")):
        if kind == "code-creation":
            made[line[3]] += 1
        elif kind == "code-deopt" and line[5] == "deopt-eager" and "OSR" not in line[7]:
            thrown.add((line[2], line[1], made[line[2]]))
    assert marked == sum(line[5] == "dependency-change" for line in compiler.lines("code-deopt"))
    assert shown["code"]["total"]["invalidations"] == marked + len(thrown)


def test_every_line_that_v8_writes_is_understood(compiler, tmp_path):
    assert Imported(tmp_path, "v8", compiler.log_path.read_bytes()).skipped == 0


def test_each_deoptimisation_is_at_the_place_that_v8_prints(compiler):
    expected = Counter()
    for line in compiler.lines("code-deopt"):
        place = re.match(r"<(.*?):(\d+):(\d+)>", line[6])
        if line[5] != "dependency-change" and place:
            expected[line[7], place[1], int(place[2]), int(place[3])] += 1
    found = Counter()
    for reason in view("exits", compiler.trace)["rows"]:
        for site in reason["rows"]:
            found[reason["reason"], site["unit"], site["line"], site["column"]] += site["count"]
    assert expected <= found and expected.total() > 0.9 * found.total()


def test_ticks_of_a_log_made_with_prof_equal_prof_process(node, tmp_path):
    run([node, "--prof", "--no-logfile-per-isolate", "-e",
         "let x = 0; for (let i = 0; i < 1e8; i++) x = (x * 31 + i) | 0"], cwd=tmp_path)
    printed = run([node, "--prof-process", "--nm=true", "v8.log"], cwd=tmp_path).stdout
    javascript = printed.split("[JavaScript]")[1].split("[C++]")[0]
    imported = Imported(tmp_path, "v8", (tmp_path / "v8.log").read_bytes())
    assert by("tier", view("tiers", imported.trace))["TurboFan"]["samples"] == sum(
        map(int, re.findall(r"(?m)^ *(\d+) .*% +JS: o?\*", javascript))) > 0
    assert f"({imported.summary.split('imported ')[1].split()[0]} ticks," in printed


def test_collections_are_on_the_logs_clock(compiler, tmp_path):
    """A recording's clock starts with its command, so the logs are imported again without that."""
    jitview("--import", "v8", compiler.log_path, *compiler.trace.parent.glob("gc-*.json"),
            "-o", tmp_path / "trace.mp")
    spans = view("spans", "--filter", "minor gc", tmp_path / "trace.mp")["rows"]
    logged, clock = re.findall(r"(\d+),0x\w+,\d+, jitstat:start.*\n.*start,/\*.* (\d+)\*/",
                               compiler.log)[-1]
    pauses = [(start - (int(clock) - int(logged)) * 1000, end - start)
              for start, end, is_major, *_ in compiler.records("gc") if not is_major]
    starts = sorted(span["start"] for span in spans)[-len(pauses):]  # Node's own start has more
    assert len(starts) == len(pauses) > 2
    assert min(abs(start - own) for start, (own, _) in zip(starts, pauses)) < 20e6
    phases = by("name", view("phases", compiler.trace))["minor gc"]
    assert any(name.startswith("SCAVENGER") for name in by("name", phases))


def planted_troubles(trace):
    shown = report("exits,types,findings", trace)
    exits = {(reason["reason"], *pick(site, "method line column count"))
             for reason in shown["exits"]["rows"] for site in reason["rows"]
             if site["method"] in ("getX", "scale", "peek")}
    [area] = by("name", shown["types"])["area"]["rows"]
    return exits, area, shown["findings"]["rows"]


def test_the_planted_bugs_are_found_and_the_costliest_comes_first(planted):
    exits, area, findings = planted_troubles(planted.trace)
    assert exits == {("wrong map", "getX", 24, 12, 1), ("overflow", "scale", 27, 12, 1),
                     ("out of bounds", "peek", 30, 14, 1)}
    assert pick(area, "line column shape") == (6, 12, "megamorphic")
    assert set(by("name", area)) == {f"{{tag{n}, width}}" for n in range(6)}
    assert pick(findings[0], "cause method line") == ("megamorphic access", "area", 6)
    assert "only some have `tag" in findings[0]["evidence"] and findings[0]["advice"]
    assert not {"getX", "scale", "peek"} & {finding["method"] for finding in findings}
    assert view("time", planted.trace)["rows"][0]["name"] == "area"
    callers = by("name", view("inlining", planted.trace))
    assert {row["callee"] for row in callers["sumAreas"]["rows"]} == {"area"}
    history = by("name", view("code", planted.trace))["getX"]["rows"]
    assert ("invalidated", "wrong map", 24) in [pick(row, "event reason line") for row in history]


def test_the_cure_has_none_of_them(node, tmp_path):
    jitview("--profile", "--", node, TRACES / "planted.js", "fixed", cwd=tmp_path)
    exits, area, findings = planted_troubles(tmp_path / "trace.mp")
    assert (exits, area["shape"]) == (set(), "monomorphic")
    assert "megamorphic access" not in {finding["cause"] for finding in findings}


def test_no_fast_or_slow_count_is_invented(planted):
    summary = by("name", view("summary", planted.trace))
    assert (summary["hits"]["value"], summary["slow"]["value"]) == (None, None)
    assert summary["cpu_time"]["value"] > 0


@pytest.mark.parametrize("program, finding, method, line", [
    ("deletes.js", "dictionary by delete", "finish", 5),
    ("deopt_loop.js", "recompiled again and again", "price", 6)])
def test_a_trouble_is_a_finding_with_advice_until_it_is_cured(node, tmp_path, program, finding,
                                                              method, line):
    def findings(*arguments):
        jitview("--profile", "--", node, PROGRAMS / program, *arguments, cwd=tmp_path)
        return [row for row in view("findings", tmp_path / "trace.mp")["rows"]
                if row["what"] == finding and row["method"] == method]

    [found] = findings()
    assert found["line"] == line and found["advice"]
    assert findings("fixed") == []


@pytest.mark.parametrize("how", ["--profile", "--record"])
def test_shapes_are_named_by_their_properties(node, tmp_path, how):
    script = """class Point { constructor() { this.x = 1; this.größe = 2; } }
        const read = (o) => o.id, one = (o) => o.x;
        for (let i = 0; i < 99; i++) {
          read({id: 1, qty: 2}); read({qty: 1, id: 2}); read([1.5]); one(new Point()); }"""
    jitview(how, "--", node, "-e", script, cwd=tmp_path)
    methods = by("name", view("types", tmp_path / "trace.mp"))
    seen = {name: (site["shape"], set(by("name", site)))
            for name in ("read", "one") for site in methods[name]["rows"]}
    assert seen == {"read": ("polymorphic", {"{id, qty}", "{qty, id}", "Array of numbers"}),
                    "one": ("monomorphic", {"Point {x, größe}"})}
