"""However a Ruby program starts and ends processes, no count is lost and it runs as it would."""

import os
import shutil

import pytest

from ruby_support import (DOUBLE, SQUARE, counters, executable, exits_of, jitview_on, profile,
                          record, write)
from support import by, jitview, missing, report, run, until, view

HELPERS = SQUARE + """
    require "rbconfig"
    RUBY = RbConfig.ruby
    def work(count) = count.times { square(BIG) }
    exit work(Integer(ARGV[0])) && 0 if ARGV[0]
"""


def run_program(folder, source, **options):
    program = write(folder, HELPERS + "    " + source)
    result = jitview_on(folder, "--record", "--", executable(), program, **options)
    assert sorted(os.listdir(folder)) == [program, "trace.mp"]
    return result


@pytest.mark.parametrize("source", [
    "work(300); exec RUBY, $0, '40'",
    "work(300); Process.exec RUBY, $0, '40'",
    "work(100); Kernel.exec('/absent') rescue work(240)",
    "work(300); Process.wait(fork { work(15); exec RUBY, $0, '25' })",
    "work(340); exit!(0)",
    "work(300); system({ 'RUBYLIB' => 'lib' }, RUBY, $0, '40', exception: true)",
    "work(300); IO.popen([RUBY, $0, '40'], &:read)",
    "work(300); IO.popen('-') { |pipe| pipe ? pipe.read : work(40) }",
    "work(300); Dir.chdir('/') { system(RUBY, File.join(__dir__, $0), '40') }",
], ids=["exec", "Process.exec", "failed exec", "fork and exec", "exit!", "own RUBYLIB", "popen",
        "popen fork", "chdir"])
def test_every_count_is_kept_and_the_trace_is_complete(source, tmp_path):
    result = run_program(tmp_path, source.replace("__dir__", repr(str(tmp_path))))
    assert "jitstat:" not in result.stderr
    assert exits_of("square", tmp_path / "trace.mp") == 340
    about = report("marks", tmp_path / "trace.mp")["trace"]
    assert about["complete"] and not any(about["repairs"].values())


def test_a_daemon_and_its_parent_each_leave_a_complete_trace(tmp_path):
    record("exits", tmp_path, write(tmp_path, HELPERS + """
    work(300)
    Process.daemon(true, true)
    work(40)
    """))  # It returns when the daemon has closed the pipes that it kept.
    until(lambda: report("marks", *tmp_path.glob("*.mp"))["trace"]["complete"])
    assert sorted(exits_of("square", trace) for trace in tmp_path.glob("*.mp")) == [40, 300]


@pytest.mark.parametrize("source", [
    "system({ 'PATH' => '/bin' }, RUBY, '-e', 'puts :child', unsetenv_others: true)",
    "Process.wait spawn({ 'RUBYOPT' => '-w' }, \"#{RUBY} -e 'puts :child'\")",
    "print IO.popen([{ 'JITSTAT_TRACE' => nil }, [RUBY, 'name'], '-e', 'puts :child'], &:read)",
    "ENV.clear; exec RUBY, '-e', 'puts :child'"], ids=["system", "spawn", "popen", "exec"])
def test_a_child_that_cannot_be_recorded_runs_and_is_named(source, tmp_path):
    result = run_program(tmp_path, source)
    assert result.stdout == "child\n"
    [warning] = [line for line in result.stderr.splitlines() if line.startswith("jitstat:")]
    assert executable() in warning and "pass RUBYOPT" in warning


def test_other_children_get_no_warning(tmp_path):
    result = run_program(tmp_path, "system('/bin/true', unsetenv_others: true); "
                                   "system({ 'JITSTAT_TRACE' => '' }, RUBY, '-e', ''); p $?.to_i")
    assert result.stdout == "0\n" and "jitstat:" not in result.stderr


def test_a_child_may_choose_the_other_jit(tmp_path):
    result = run_program(tmp_path, "system(RUBY, '--yjit', '-e', 'p RubyVM::YJIT.enabled?')")
    assert result.stdout == "true\n" and "recorded 2 processes" in result.stderr


def test_an_older_ruby_runs_unrecorded(tmp_path):
    older = shutil.which("ruby3.1") or missing("Ruby 3.1")
    source = "require 'jitstat'; puts Jitstat.phase('work') { 'ran' }"
    result = run_program(tmp_path, f"system({older!r}, '-e', {source!r}, exception: true)")
    assert result.stdout == "ran\n"
    assert result.stderr.splitlines()[:-1] == [
        "jitstat: this is Ruby 3.1, and jitstat needs 3.3, 3.4 or 4.0; nothing is recorded"]


def test_boxes(tmp_path):
    result = run_program(tmp_path, "require 'jitstat'; Jitstat.mark('go'); work(300); "
                                   "Process.wait(fork { work(40); exit!(0) })", env={"RUBY_BOX": 1})
    assert "jitstat:" not in result.stderr
    views = report("marks", tmp_path / "trace.mp")
    assert views["trace"]["complete"] and views["marks"]["rows"][0]["name"] == "go"
    assert exits_of("square", tmp_path / "trace.mp") == 340


ENABLES_YJIT = f"RubyVM::YJIT.enable {DOUBLE} 300.times {{ double(HUGE) }}; p RubyVM::YJIT.enabled?"


def test_the_default_of_zjit_says_when_it_defeats_yjit(tmp_path):
    result = run_program(tmp_path, ENABLES_YJIT)
    assert result.stdout == "false\n"
    assert "jitview --record turned ZJIT on" in result.stderr
    assert "RUBY_YJIT_ENABLE=1" in result.stderr


@pytest.mark.parametrize("env", [{"RUBY_YJIT_ENABLE": 1}, {"RUBYOPT": "--yjit-disable"}])
def test_the_remedy_records_yjit(env, tmp_path):
    result = run_program(tmp_path, ENABLES_YJIT, env=env)
    assert result.stdout == "true\n" and "jitstat:" not in result.stderr
    assert counters(tmp_path / "trace.mp")["opt_plus_overflow"] == 300
    assert exits_of("double", tmp_path / "trace.mp") == 300


def test_yjits_own_tracing_of_exits_still_works(tmp_path):
    arguments = ["--yjit-trace-exits", "-e", DOUBLE + "300.times { double(HUGE) }\n"
                 "puts RubyVM::YJIT.exit_locations[:frames].map { _2[:name] }.grep(/double/)"]
    plain = run([executable(), *arguments], cwd=tmp_path)
    result = jitview_on(tmp_path, "--record", "--", executable(), *arguments)
    assert result.stdout == plain.stdout == "Object#double\n"
    assert exits_of("double", tmp_path / "trace.mp") == 300


def test_a_child_that_is_forked_while_the_loader_is_locked_does_not_hang(tmp_path):
    program = write(tmp_path, """
    require "fiddle"
    libc = Fiddle::Handle::DEFAULT
    walk = Fiddle::Function.new(libc["dl_iterate_phdr"], [:voidp, :voidp], :int)
    2.times { Thread.new { loop { walk.call(libc["sched_yield"], nil) } } }
    10.times { sleep 0.005; Process.wait(fork { i = 0; i += 1 while i < 2_000_000; exit!(0) }) }
    """)
    jitview_on(tmp_path, "--profile", "--", executable(), program, timeout=60)


def test_the_program_gets_its_own_signals_and_none_of_ours(tmp_path):
    result = profile(tmp_path, "--yjit", """
    spend(0.05) { count }
    got = []
    p %w[URG PROF].map { |name| trap(name) { got << name } }
    def trapped = spend(0.2) { count }
    trapped
    Process.kill("URG", $$); sleep 0.01 while got.empty?
    p got
    """)
    assert result.stdout == '["SYSTEM_DEFAULT", "SYSTEM_DEFAULT"]\n["URG"]\n'
    assert by("name", view("time", tmp_path / "trace.mp"))["trapped"]["total"] > 1.5e8


def test_exec_in_the_middle_of_a_collection_gives_no_warning(tmp_path):
    program = write(tmp_path, """
    require "rbconfig"
    100_000.times { Object.new }
    GC.start(immediate_sweep: false)
    $stdout.syswrite(GC.latest_gc_info(:state))
    exec RbConfig.ruby, "-e", "1"
    """)
    assert jitview_on(tmp_path, "--profile", "--", executable(), program).stdout == "sweeping"
    assert jitview("--print", "gc", tmp_path / "trace.mp").stderr == ""
