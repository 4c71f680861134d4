"""Samples of Ruby, against the program's own clock."""

import os

import pytest

from ruby_support import ADAPTER, DOUBLE, SPEND, counters, executable, jitview_on, profile, write
from support import TRACES, by, jitview, report, run, view

JITS = {"--yjit": "YJIT", "--zjit": "ZJIT", "--disable-yjit": "interpreter"}


def seconds(row, column="total"):
    return row[column] / 1e9


@pytest.mark.parametrize("option", JITS)
def test_time_by_method_and_tier(option, tmp_path):
    result = profile(tmp_path, option, """
    NUMBERS = Array.new(3000) { it * 7919 % 3001 }
    def heavy = spend(0.45) { count }
    def light = spend(0.15) { NUMBERS.sort }
    heavy; light
    p [RubyVM::YJIT, RubyVM::ZJIT].flat_map { [it.enabled?, it.stats_enabled?] }
    """)
    expected = [option == "--yjit", False, option == "--zjit", False]
    assert result.stdout == f"{expected}\n".lower()
    views = report("time,tiers,summary", tmp_path / "trace.mp")
    methods, tiers = by("name", views["time"]), by("tier", views["tiers"])
    assert seconds(methods["heavy"]) == pytest.approx(0.45, abs=0.06)
    assert seconds(methods["light"]) == pytest.approx(0.15, abs=0.04)
    assert seconds(methods["count"], "self") == pytest.approx(0.45, abs=0.06)
    assert seconds(methods["Array#sort"], "self") == pytest.approx(0.15, abs=0.05)
    assert (methods["count"]["unit"], methods["count"]["line"]) == ("program.rb", 6)
    assert seconds(tiers[JITS[option]], "time") == pytest.approx(0.45, abs=0.12)
    assert seconds(tiers["C methods"], "time") == pytest.approx(0.15, abs=0.05)
    # Compiled code does not say which line it is on.
    busiest = max(methods["count"]["rows"], key=lambda row: row["self"])
    assert busiest["line"] in ((8, 9, 10) if option == "--disable-yjit" else (None,))
    figures = {row["name"]: row["value"] for row in views["summary"]["rows"]}
    assert figures["sampled_time"] + figures["recorder_time"] == pytest.approx(figures["cpu_time"],
                                                                               rel=0.15)
    assert sorted(os.listdir(tmp_path)) == ["program.rb", "trace.mp"]


def test_a_program_that_turns_yjit_on_keeps_it(tmp_path):
    result = profile(tmp_path, "-W0", "    p RubyVM::YJIT.enable; spend(0.3) { count }")
    assert result.stdout == "true\n"
    assert view("tiers", tmp_path / "trace.mp")["rows"][0]["tier"] == "YJIT"


def test_the_collectors_and_the_compilers_time_are_rubys_own(tmp_path):
    result = profile(tmp_path, "--yjit", """
    def litter = Array.new(50_000) { [] }
    def generate(n) = eval("def m#{n}(x) = #{(["(x + 1 & 7)"] * 100).join(" + ")}")
    spend(0.7) { litter }
    # Most collecting is in pauses longer than a tick: on a shared core, short ones can miss them.
    kept = Array.new(500_000) { [] }
    spend(0.6) { GC.start }
    spend(0.4) { name = generate(rand(1 << 30)); 31.times { send(name, 1) } }
    puts GC.total_time, RubyVM::YJIT.runtime_stats[:compile_time_ns]
    """)
    collecting, compiling = map(int, result.stdout.split())
    views = report("tiers,time", tmp_path / "trace.mp")
    tiers = by("tier", views["tiers"])
    assert tiers["collector"]["time"] == pytest.approx(collecting, rel=0.35) and collecting > 4e8
    # YJIT's figure is wall time, which other load stretches.
    assert 1e8 < tiers["compiler"]["time"] < compiling + 7e7
    assert seconds(by("name", views["time"])["litter"]) == pytest.approx(0.7, abs=0.15)


# Ruby threads that share native ones have no CPU clock of their own, so they use the process's.
TOGETHER = """
def used = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
def work = ((300.times { count }; Thread.pass) while used < STOP)
STOP = used + 0.24
"""


@pytest.mark.parametrize("work, env", [
    ("4.times.map { Thread.new { work(0.06) } }.each(&:join); 300.times { Thread.new {}.join }",
     {}),
    (TOGETHER + "4.times.map { Thread.new { work } }.each(&:join)", {"RUBY_MN_THREADS": 1}),
    (TOGETHER + "4.times.map { Ractor.new { work; GC.start } }.each(&:join)", {}),
    ("work(0.12); Process.wait(fork { work(0.12) })", {}),
    ("work(0.24); f = Fiber.new { loop { Fiber.yield } }; spend(0.1) { f.resume }", {}),
    ("work(0.24); spend(0.2) { 99.times { [1].each { break }; (raise 'no' rescue nil) } }", {}),
    ("work(0.24); spend(0.2) { eval('-> { [] }').call; GC.compact }", {}),
    ("def deep(n) = n == 0 ? work(0.24) : deep(n - 1); deep(3000)", {}),
    ("work(0.24)", {"RUBY_BOX": 1}),
], ids=["threads", "M:N", "ractors", "fork", "fibers", "throws", "compaction", "deep", "boxes"])
def test_no_time_is_lost_and_nothing_breaks(work, env, tmp_path):
    profile(tmp_path, "--yjit", f"def work(time) = spend(time) {{ count }}\n{work}", env=env)
    views = report("time", tmp_path / "trace.mp")
    assert views["trace"]["complete"]
    assert seconds(by("name", views["time"])["work"]) == pytest.approx(0.24, abs=0.09)


def test_a_forked_child_is_sampled_from_its_start(tmp_path):
    profile(tmp_path, "--yjit", """
    def child = spend(0.009) { count }
    20.times { Process.wait(fork { child }) }
    """)
    assert seconds(by("name", view("time", tmp_path / "trace.mp"))["child"]) > 0.07


def test_c_methods_of_extensions_and_singletons_have_names(tmp_path):
    profile(tmp_path, "--yjit", """
    require "zlib"
    text = Random.new(1).bytes(100_000)
    spend(0.2) { Zlib.deflate(text) }
    """)
    assert view("time", tmp_path / "trace.mp")["rows"][0]["name"] == "Zlib.deflate"


def test_the_standard_library_and_gems_are_libraries(tmp_path):
    (tmp_path / "gems/rack-3.1.8").mkdir(parents=True)
    (tmp_path / "gems/mine").mkdir()
    for gem in "rack-3.1.8", "mine":
        write(tmp_path / "gems" / gem, "spend(0.1) { i = 0; i += 1 while i < 9999 }", "it.rb")
    profile(tmp_path, "--disable-yjit", """
    %w[rack-3.1.8 mine].each { require "./gems/#{it}/it" }
    require "pp"
    Jitstat.profile { spend(0.2) { PP.pp([[1]] * 50, +"") } } # our own jitstat.rb is on the stack
    """)
    own = {row["unit"] for row in view("lines", tmp_path / "trace.mp")["rows"]}
    assert {os.path.relpath(tmp_path / unit, tmp_path) for unit in own} == {
        "program.rb", "gems/mine/it.rb"}
    others = {row["unit"] or "" for row in view("time", tmp_path / "trace.mp")["rows"]} - own
    assert {"it.rb", "prettyprint.rb"} <= set(map(os.path.basename, others))


@pytest.mark.parametrize("preload", ["", ADAPTER / "jitstat.so"], ids=["plain", "preloaded"])
def test_start_and_stop(preload, tmp_path):
    program = write(tmp_path, SPEND + DOUBLE + """
    def unrecorded = spend(0.05) { count; double(HUGE) }
    def first = spend(0.2) { count }
    def second = spend(0.2) { count }
    Jitstat.stop
    unrecorded
    p Jitstat.start("first.mp")
    p((Jitstat.start("other.mp") rescue $!.class))
    first; 100.times { double(HUGE) }; GC.start
    Jitstat.stop
    unrecorded; GC.start
    p((Jitstat.start("absent/second.mp") rescue $!.class))
    Jitstat.start("second.mp")
    Jitstat.phase("work") { second }; 200.times { double(HUGE) }
    """)
    result = run([executable(), "--yjit-stats=quiet", "-I", ADAPTER, "-rjitstat", program],
                 cwd=tmp_path, env={"LD_PRELOAD": preload})
    assert (result.stdout, result.stderr) == ("true\nErrno::EALREADY\nErrno::ENOENT\n", "")
    assert sorted(os.listdir(tmp_path)) == ["first.mp", "program.rb", "second.mp"]
    for name, overflows in ("first", 100), ("second", 200):
        views = report("time,gc,exits", tmp_path / f"{name}.mp")
        methods = by("name", views["time"])
        assert views["trace"]["complete"] and "unrecorded" not in methods
        assert seconds(methods[name]) == pytest.approx(0.2, abs=0.04)
        assert [row["reason"] for row in views["gc"]["rows"]].count("method") == (name == "first")
        assert counters(tmp_path / f"{name}.mp")["opt_plus_overflow"] == overflows
        if preload:
            assert by("reason", views["exits"])["opt_plus_overflow"]["count"] == overflows


def test_code_that_dies_keeps_its_counts_in_a_bounded_trace(tmp_path):
    jitview_on(tmp_path, "--record", "--", executable(), "--disable-gems",
               "--yjit-call-threshold=1", "-e", """
        HUGE = (1 << 62) - 1
        6000.times do |n|
          add = RubyVM::InstructionSequence.compile("->(x) { x + x }", "generated#{n}.rb").eval
          add.(1); add.(HUGE)
          GC.start if n % 300 == 0
        end""")
    views = report("exits,methods", tmp_path / "trace.mp")
    assert by("reason", views["exits"])["opt_plus_overflow"]["count"] == 6000
    assert by("name", views["methods"])["(short-lived code)"]["exits"] > 1000


def test_a_real_program_spends_its_time_in_the_standard_library(tmp_path):
    jitview_on(tmp_path, "--profile", "--", executable(), "--yjit", TRACES / "stdlib.rb", 0.5)
    methods = by("name", view("time", tmp_path / "trace.mp"))
    assert methods["report"]["total_share"] > 15
    assert not [name for name in methods if "(unknown)" in name]
    jitview("--validate", tmp_path / "trace.mp")
