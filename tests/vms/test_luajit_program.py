"""Recording LuaJIT leaves the program as it was, and the module's own functions."""

import os
import shutil
import signal

import pytest

from luajit_support import ADAPTER, executable, on_each_build, profile, write
from support import by, jitview, missing, report, run, view

WORK = "local function work() for _ = 1, 1e5 do end end "
BY_HAND = {"LUA_CPATH": f"{ADAPTER}/?.so"}


def seconds_in(name, *traces):
    return by("name", view("time", *traces))[name]["total"] / 1e9


@on_each_build
@pytest.mark.parametrize("ending, status", [
    ("", 0), ("os.exit(3)", 3), ("os.exit(4, true)", 4), ("error('no')", 1)])
def test_every_end_leaves_a_complete_trace(build, ending, status, tmp_path):
    program = write(tmp_path, WORK + f"spend(0.1, work); print(...); {ending}")
    plain = run([executable(build), program, "a b"], cwd=tmp_path, status=status)
    result = profile(tmp_path, build, program, "a b", status=status)
    assert result.stdout == plain.stdout
    own_errors = result.stderr.split("== summary ==")[0].split("stack traceback:")[0]
    assert own_errors == plain.stderr.split("stack traceback:")[0]
    views = report("exits", tmp_path / "trace.mp")
    assert views["trace"]["complete"] and views["exits"]["total"]["count"] > 0
    assert sorted(os.listdir(tmp_path)) == [program, "trace.mp"]


FFI = """local ffi = require "ffi"
    ffi.cdef "int fork(void); int wait(int *); int execlp(const char *, const char *, ...);"
"""


def test_forked_and_started_children_are_recorded(tmp_path):
    result = profile(tmp_path, "debian", write(tmp_path, WORK + FFI + """
    spend(0.1, work)
    if arg[1] then return end
    if ffi.C.fork() == 0 then spend(0.1, work); os.exit(0) end
    ffi.C.wait(nil)
    os.execute(arg[-1] .. " " .. arg[0] .. " child")
    """))
    assert "recorded 3 processes" in result.stderr
    assert seconds_in("spend", tmp_path / "trace.mp") == pytest.approx(0.3, abs=0.06)


@pytest.mark.parametrize("number, status", [(15, 128 + 15), (2, 1)], ids=["SIGTERM", "SIGINT"])
def test_a_signal_leaves_a_complete_trace(number, status, tmp_path):
    profile(tmp_path, "debian", write(tmp_path, WORK + FFI + f"""
    ffi.cdef "int raise(int);"
    spend(0.1, work); ffi.C.raise({number}); spend(5, work)
    """), status=status)
    assert report("time", tmp_path / "trace.mp")["trace"]["complete"]
    assert seconds_in("spend", tmp_path / "trace.mp") == pytest.approx(0.1, abs=0.04)


def test_the_profilers_timer_does_not_outlive_exec(tmp_path):
    result = profile(tmp_path, "debian", write(tmp_path, FFI + """
    ffi.C.execlp("sh", "sh", "-c", "i=0; while [ $i -lt 30000 ]; do i=$((i+1)); done; echo $i", nil)
    """))
    assert result.stdout == "30000\n"


@on_each_build
def test_the_programs_own_profiler_takes_over(build, tmp_path):
    result = profile(tmp_path, build, write(tmp_path, WORK + """
    spend(0.1, work)
    local samples, profiler = 0, require "jit.profile"
    profiler.start("i10", function(_, count) samples = samples + count end)
    spend(0.2, work)
    profiler.stop()
    spend(0.1, work)
    print(samples)
    """))
    assert 5 <= int(result.stdout) <= 40  # 20 by the kernel's ticks, which a shared core skews
    assert seconds_in("(lost samples)", tmp_path / "trace.mp") == pytest.approx(0.3, abs=0.06)


@pytest.mark.parametrize("init", ["greeting = 'hello'", "@init \"1\".lua"])
def test_the_users_lua_init_still_runs(init, tmp_path):
    write(tmp_path, "greeting = 'hello'", 'init "1".lua')
    result = profile(tmp_path, "debian", "-e", "print(greeting)", env={"LUA_INIT": init})
    assert result.stdout == "hello\n" and "recorded 1 process" in result.stderr


def test_luajit_that_ignores_the_environment_is_recorded(tmp_path):
    profile(tmp_path, "debian", "-j", "on", "-E", write(tmp_path, WORK + "work()"))
    assert view("code", tmp_path / "trace.mp")["total"]["compiles"] == 1


def test_another_lua_runs_unrecorded(tmp_path):
    lua = shutil.which("lua5.1") or missing("Lua 5.1")
    result = jitview("--record", "--vm", "luajit", "--", lua, "-e",
                     "print(require('jitstat').phase('x', math.abs, -1))", cwd=tmp_path,
                     status=None)
    assert result.stdout == "1\n"
    assert result.stderr.startswith("jitstat: built for LuaJIT 2.1, and this is Lua 5.1; nothing")
    result = run([lua, "-ljitstat", "-e", "print(require('jitstat').phase('x', math.abs, -1))"],
                 cwd=tmp_path, env={**BY_HAND, "JITSTAT_TRACE": "trace.mp"})
    assert result.stdout == "1\n" and result.stderr.startswith("jitstat: this is not LuaJIT 2.1")
    assert view("phases", tmp_path / "trace.mp")["total"]["count"] == 1


def test_without_luajits_own_modules_only_marks_are_recorded(tmp_path):
    result = profile(tmp_path, "debian", "-e", "require('jitstat').mark('here')",
                     env={"LUA_PATH": "absent/?.lua"})
    assert result.stderr.startswith("jitstat: module 'jit.vmdef' not found; only marks")
    assert view("marks", tmp_path / "trace.mp")["rows"][0]["name"] == "here"


@on_each_build
def test_marks_and_phases(build, tmp_path):
    result = run([executable(build), "-ljitstat", write(tmp_path, WORK + """
    local jitstat = require "jitstat"
    spend(0.1, work)
    jitstat.mark("warm")
    print(jitstat.phase("outer", function(...)
      print(select(2, pcall(jitstat.phase, "inner", error, {code = 7})).code)
      spend(0.2, work)
      return ...
    end, 1, nil, 3))
    local first = coroutine.wrap(function() jitstat.phase("first", coroutine.yield) end)
    local second = coroutine.wrap(function() jitstat.phase("second", coroutine.yield) end)
    first(); second(); first(); second()
    """)], cwd=tmp_path, env={**BY_HAND, "JITSTAT_TRACE": "trace.mp"})
    assert (result.stdout, result.stderr) == ("7\n1\tnil\t3\n", "")
    trace = tmp_path / "trace.mp"
    views = report("phases", trace)
    phases = by("name", views["phases"])
    assert [phases[name]["count"] for name in ["outer", "first", "second"]] == [1, 1, 1]
    assert list(by("name", phases["outer"])) == ["inner"]
    assert not any(views["trace"]["repairs"].values())
    assert seconds_in("spend", trace, "--from", "warm") == pytest.approx(0.2, abs=0.04)


@on_each_build
def test_start_and_stop(build, tmp_path):
    result = run([executable(build), write(tmp_path, WORK + """
    local jitstat = require "jitstat"
    local function unrecorded() spend(0.05, work) end
    local function first() spend(0.15, work) end
    local function second() spend(0.15, work) end
    jitstat.stop(); jitstat.phase("off", unrecorded)
    print(jitstat.start("first.mp"))
    print(jitstat.start("other.mp"))
    first()
    jitstat.stop()
    unrecorded()
    print(jitstat.start("absent/second.mp"))
    jitstat.start("second.mp")
    second()
    """)], cwd=tmp_path, env=BY_HAND)
    assert result.stdout == ("true\nnil\tother.mp: Operation already in progress\t114\n"
                             "nil\tabsent/second.mp: No such file or directory\t2\n")
    assert sorted(os.listdir(tmp_path)) == ["first.mp", "program.lua", "second.mp"]
    for name in "first", "second":
        views = report("time,code", tmp_path / f"{name}.mp")
        assert views["trace"]["complete"] and "unrecorded" not in by("name", views["time"])
        assert seconds_in(name, tmp_path / f"{name}.mp") == pytest.approx(0.15, abs=0.04)
        assert by("name", views["code"])["spend"]["compiles"] > 0
        assert views["code"]["total"]["invalidations"] == 0


@on_each_build
def test_the_programs_own_profiling_timer_still_ends_it(build, tmp_path):
    program = write(tmp_path, """
    local ffi = require "ffi"
    ffi.cdef "int setitimer(int, long *, void *);"
    ffi.C.setitimer(2, ffi.new("long[4]", 0, 0, 0, 100000), nil)
    spend(1, os.clock)
    """)
    profile(tmp_path, build, program, status=128 + signal.SIGPROF)


@on_each_build
def test_a_finalizers_time_is_not_given_to_the_code_after_it(build, tmp_path):
    profile(tmp_path, build, write(tmp_path, WORK + """
    local function finalize() spend(0.02, work) end
    local function bystander() spend(0.002, work) end
    for _ = 1, 20 do
      getmetatable(newproxy(true)).__gc = finalize
      collectgarbage()
      bystander()
    end
    """))
    rows = view("time", tmp_path / "trace.mp")["rows"]
    assert sum(row["total_share"] for row in rows if "finalize" in row["name"]) > 60


def test_on_a_shared_core_the_machine_is_blamed(tmp_path):
    program = write(tmp_path, "spend(0.3, function() for _ = 1, 1e5 do end end)")
    on_one_core = f"taskset -c {min(os.sched_getaffinity(0))} {executable()} {program}"
    said = jitview("--profile", "--vm", "luajit", "--", "sh", "-c",
                   f"{on_one_core} & {on_one_core} & {on_one_core}; wait", cwd=tmp_path).stderr
    assert by("kind", view("waits", tmp_path / "trace.mp"))["core"]["time"] > 1e9
    assert "waits for a core" in said
