"""LuaJIT's traces, exits and samples against -jv and -jp, and the findings that they give."""

import collections
import re

import pytest

from luajit_support import ADAPTER, executable, on_each_build, profile, write
from support import TRACES, by, jitview, of_kind, pick, report, run, view

PLANTED = (TRACES / "planted.lua").read_text()
SHORTER = PLANTED.replace("(10000000)", "(4000000)").replace("(50000000)", "(20000000)")


def events(trace):
    return [(method["name"], *pick(event, "event line reason"))
            for method in view("code", trace)["rows"] for event in method["rows"]]


@on_each_build
def test_the_planted_bugs_and_their_cure(build, tmp_path):
    (tmp_path / "planted.lua").write_text(SHORTER)
    profile(tmp_path, build, "planted.lua")
    trace = tmp_path / "trace.mp"
    jitview("--validate", trace)
    views = report("findings,exits,time", trace)
    assert views["trace"]["complete"] and views["trace"]["vm"].startswith("LuaJIT 2.1")
    first, second = of_kind("jit", views["findings"])[:2]
    assert pick(first, "cause method line") == ("NYI: bytecode FNEW", "closures", 7)
    assert pick(second, "cause method line") == ("NYI: bytecode FNEW", "sometimes", 23)
    assert "loop at line 6" in first["evidence"] and "outside the hot code" in first["advice"]
    assert first["gain"] == pytest.approx(0.8 * by("name", views["time"])["closures"]["total"],
                                          rel=0.2)
    counted = collections.Counter(events(trace))
    assert counted["closures", "aborted", 7, "NYI: bytecode FNEW"] == 11
    assert counted["closures", "invalidated", 6, "blacklisted"] == 1
    assert counted["sometimes", "aborted", 23, "NYI: bytecode FNEW"] == 4
    assert counted["sometimes", "compiled", 21, "loop"] == 1
    assert counted["sometimes", "compiled", 23, "falls back to the interpreter"] == 1
    assert not [event for event in counted if event[3] == "flushed"]
    placed = by("reason", views["exits"])["counted until a side trace attaches"]
    assert [pick(row, "line count") for row in placed["rows"]] == [(23, 14), (26, 10)]

    profile(tmp_path, build, "planted.lua", "fixed")
    cured = report("findings,code,tiers", trace)
    assert of_kind("jit", cured["findings"]) == [] and cured["code"]["total"]["aborts"] == 0
    assert cured["tiers"]["rows"][0]["tier"] == "trace"


@on_each_build
@pytest.mark.parametrize("order", [["-jv=log", "-ljitstat"], ["-ljitstat", "-jv=log"]])
def test_aborts_and_traces_equal_those_of_jv_in_the_same_run(build, order, tmp_path):
    run([executable(build), *order, TRACES / "libraries.lua", 0.1], cwd=tmp_path,
        env={"JITSTAT_TRACE": "trace.mp", "LUA_CPATH": f"{ADAPTER}/?.so"})
    log = (tmp_path / "log").read_text()
    theirs = collections.Counter(
        re.sub(r"(?<=bytecode) \w+ *", "", reason)
        for reason in re.findall(r"^\[TRACE --- .*? -- (.*?)(?: at \S+)?\]$", log, re.M))
    views = report("causes,code", tmp_path / "trace.mp")
    ours = collections.Counter()
    for row in views["causes"]["rows"]:
        # A function that gets blacklisted is an invalidation, of which -jv says nothing.
        ours[re.sub(r"(?<=bytecode) \w+", "", row["cause"])] += (row["events"] or 0) - sum(
            site["events"] for site in row["rows"] if site["detail"] == "invalidations")
    assert +ours == theirs and len(theirs) > 1
    assert views["code"]["total"]["aborts"] == theirs.total()
    assert views["code"]["total"]["compiles"] == len(re.findall(r"^\[TRACE +\d", log, re.M)) > 50


@on_each_build
def test_exits_equal_the_events_that_another_handler_gets(build, tmp_path):
    result = profile(tmp_path, build, write(tmp_path, f"""
        local count = 0
        local function handler() count = count + 1 end
        require("jit.profile").stop() -- samples would upset a handler in Lua
        jit.attach(handler, "texit")
        arg = {{[0] = "", 0.05}}; dofile({str(TRACES / "libraries.lua")!r})
        jit.off(); jit.flush(); jit.attach(handler)
        print(count)
    """))
    assert view("exits", tmp_path / "trace.mp")["total"]["count"] == int(
        result.stdout.split()[1]) > 300


STATES = """
    -- Each state of the VM has a function of its own.
    local function compiled() local x = 0; for i = 1, 1e6 do x = x + i % 3 end end
    local function interpreted() local x = 0; for i = 1, 1e5 do x = x + i % 3 end end
    local text = ("a"):rep(1e5)
    local function in_c() text:gsub("a", "b") end
    jit.off(interpreted)
    spend(0.5, compiled); spend(0.3, interpreted); spend(0.2, in_c)
"""


@on_each_build
def test_shares_are_those_of_jp_and_of_the_programs_clock(build, tmp_path):
    program = write(tmp_path, STATES)
    said = run([executable(build), "-jp=vi1", program], cwd=tmp_path).stdout
    theirs = {state: int(share) for share, state in re.findall(r"(\d+)% +(.*)", said)}
    profile(tmp_path, build, program)
    views = report("tiers,time,stacks", tmp_path / "trace.mp")
    tiers, functions = by("tier", views["tiers"]), by("name", views["time"])
    for tier, state, function, share in [("trace", "Compiled", "compiled", 50),
                                         ("interpreter", "Interpreted", "interpreted", 30),
                                         ("C code", "C code", "in_c", 20)]:
        assert tiers[tier]["share"] == pytest.approx(theirs[state], abs=15)
        assert functions[function]["self_share"] == pytest.approx(share, abs=5)
    [spend] = by("name", views["stacks"])["(main chunk)"]["rows"]
    assert spend["rows"][0]["name"] == "compiled"


def test_samples_without_checks_on_each_line(tmp_path):
    profile(tmp_path, "debian", write(tmp_path, """
        -- The loop is on lines 3 to 5.
        local function sum() local x = 0
          for i = 1, 1e6 do
            x = x + i % 3
          end
          return x
        end
        spend(0.2, sum)
    """), env={"JITSTAT_LUAJIT_LINES": 0})
    first = view("time", tmp_path / "trace.mp")["rows"][0]
    assert (first["name"], max(first["rows"], key=lambda row: row["self"])["line"]) == ("sum", 6)


@on_each_build
def test_a_stitch_is_named_and_its_cure_works(build, tmp_path):
    source = """
        local pair = {1, 2}
        local function sum()
          local total = 0
          for _ = 1, 1e5 do
            local a, b = %s
            total = total + a + b
          end
        end
        spend(0.3, sum)
    """
    profile(tmp_path, build, write(tmp_path, source % "unpack(pair)"))
    first = view("findings", tmp_path / "trace.mp")["rows"][0]
    assert pick(first, "cause method line") == ("stitched at unpack", "sum", 5)
    assert ("sum", "compiled", 4, "stitched at unpack") in events(tmp_path / "trace.mp")
    profile(tmp_path, build, write(tmp_path, source % "pair[1], pair[2]"))
    assert "stitched at unpack" not in by("cause", view("findings", tmp_path / "trace.mp"))


@on_each_build
def test_flushes(build, tmp_path):
    program = write(tmp_path, """
        local loops = {}
        for i = 1, 60 do loops[i] = load("for _ = 1, 300 do end") end
        spend(0.3, function() for i = 1, #loops do loops[i]() end end)
    """)
    profile(tmp_path, build, "-Omaxtrace=20", "-jv=log", program)
    views = report("findings,counters", tmp_path / "trace.mp")
    # The last is that of stopping the profiler.
    flushes = (tmp_path / "log").read_text().count("[TRACE flush]") - 1
    assert by("name", views["counters"])["flushes"]["count"] == flushes > 5
    assert "flushed" in [event[3] for event in events(tmp_path / "trace.mp")]
    assert "-Omaxtrace" in by("cause", views["findings"])["repeated flushes"]["advice"]
    profile(tmp_path, build, program)
    assert "repeated flushes" not in by("cause", view("findings", tmp_path / "trace.mp"))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_functions_are_named_from_their_source(line_end, tmp_path):
    loop = "for _ = 1, 200 do end end"
    (tmp_path / "names.lua").write_bytes(line_end.join([
        "#!/usr/bin/env luajit", "", "Ledger = {}", f"function Ledger:add() {loop}",
        f"Ledger.größe = function() {loop}", f"local t = {{ functional = function () {loop} }}",
        "Ledger:add(); Ledger.größe(); t.functional()", f";(function() {loop})()",
        f"load('local function made() {loop} made()')()"]).encode())
    profile(tmp_path, "debian", "names.lua")
    views = report("code", tmp_path / "trace.mp")
    assert {pick(row, "name line") for row in views["code"]["rows"]} == {
        ("Ledger:add", 4), ("Ledger.größe", 5), ("functional", 6), ("(anonymous)", 8), ("made", 1)}


def test_installed_modules_are_libraries(tmp_path):
    profile(tmp_path, "debian", TRACES / "libraries.lua", 0.7)
    found = of_kind("jit", view("findings", tmp_path / "trace.mp"))
    assert found and all(row["library"] == row["unit"].startswith("/usr/share") for row in found)


def test_generated_code_is_bounded(tmp_path):
    profile(tmp_path, "debian", "-Omaxtrace=5000", "-Omaxmcode=9000", write(tmp_path, """
        for i = 1, 2000 do load("for _ = 1, 200 do end return " .. i)() end
    """))
    code = view("code", tmp_path / "trace.mp")
    assert len(code["rows"]) < 1030 and code["total"]["compiles"] >= 2000
    assert by("name", code)["(generated code)"]["compiles"] >= 2000 - 1024
