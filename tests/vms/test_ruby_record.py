"""jitview --record on Ruby."""

import os
import shlex
import shutil

import pytest

from ruby_support import (DOUBLE, PLANTED_EXITS, counters, executable, exits, exits_of, jitview_on,
                          own_report, write)
from support import BUILD, JITVIEW, TRACES, report, run

PLANTED = TRACES / "planted.rb"


def record(folder, *arguments, env=None, **options):
    return jitview_on(folder, "--record", *arguments, env=env, **options)


def test_record_ruby(tmp_path):
    result = record(tmp_path, "--", executable(), PLANTED, 10_000, env={"JITSTAT_FLUSH_MS": 0})
    [advice] = result.stderr.splitlines()
    assert "jitview trace.mp" in advice
    assert os.listdir(tmp_path) == ["trace.mp"]
    assert exits(tmp_path / "trace.mp") == PLANTED_EXITS


@pytest.mark.parametrize("command, status", [
    (["-e", "p ARGV, $0; warn 'err'; exit 3", "two words"], 3),
    (["-e", "def fail = 1 / 0; fail"], 1), (["-rabsent", "-e", ""], 1)])
def test_output_and_status_are_passed_on(command, status, tmp_path):
    plain = run([executable(), *command], status=status)
    result = record(tmp_path, "--", executable(), *command, status=status)
    *errors, _ = result.stderr.splitlines(keepends=True)
    assert (result.stdout, "".join(errors)) == (plain.stdout, plain.stderr)
    assert os.listdir(tmp_path) == ["trace.mp"]


@pytest.mark.parametrize("options, env, jit", [
    ("--yjit", {}, "YJIT"), ("--jit", {}, "YJIT"), ("--enable=gems,yjit", {}, "YJIT"),
    ("--enable-yjit", {}, "YJIT"), ("", {"RUBYOPT": "--yjit"}, "YJIT"),
    ("", {"RUBY_YJIT_ENABLE": 1}, "YJIT"), ("", {"RUBY_YJIT_ENABLE": 0}, "ZJIT"),
    ("--zjit", {}, "ZJIT"), ("--disable-yjit", {}, "ZJIT")])
def test_the_jit_that_was_asked_for_is_recorded(options, env, jit, tmp_path):
    record(tmp_path, "--", executable(), *options.split(), PLANTED, 1000, env=env)
    assert report("counters", tmp_path / "trace.mp")["trace"]["vm"].endswith(jit)
    assert counters(tmp_path / "trace.mp")["compiled_iseq_count"] > 5
    assert os.listdir(tmp_path) == ["trace.mp"]


@pytest.mark.parametrize("option", ["--zjit-stats", "--yjit-stats"])
def test_a_report_that_was_asked_for_is_still_printed(option, tmp_path):
    result = record(tmp_path, "--", executable(), option, "-e",
                    DOUBLE + "300.times { double(HUGE) }")
    assert own_report(result)["side_exit_count"] == counters(tmp_path / "trace.mp")["exit"] > 0


def test_record_a_script_that_starts_several(tmp_path):
    planted = shlex.join([executable(), str(PLANTED)])
    script = write(tmp_path, f"""
        {planted} 1000 & {planted} 200
        wait
        JITSTAT_TRACE= {planted} 30
        exit 7
    """, "all.sh")
    result = record(tmp_path, "--vm", "ruby", "--", "sh", script, status=7)
    assert "recorded 2 processes" in result.stderr
    assert sorted(os.listdir(tmp_path)) == [script, "trace.mp"]
    assert exits_of("overflow", tmp_path / "trace.mp") == 1200


@pytest.mark.parametrize("env", [{}, {"RUBY_YJIT_ENABLE": 1}])
def test_a_script_may_turn_yjit_on(env, tmp_path):
    script = write(tmp_path, shlex.join([executable(), "--yjit", str(PLANTED), "1000"]), "one.sh")
    record(tmp_path, "--vm", "ruby", "--", "sh", script, env=env)
    assert report("counters", tmp_path / "trace.mp")["trace"]["vm"].endswith("YJIT")


def test_record_from_a_folder_with_a_space_in_its_name(tmp_path):
    prefix = tmp_path / "my tools"
    shutil.copytree(BUILD / "lib", prefix / "lib", symlinks=True)
    (prefix / "bin").mkdir()
    moved = shutil.copy(JITVIEW, prefix / "bin")
    run([moved, "--record", "--", executable(), PLANTED, 10_000], cwd=tmp_path,
        env={"JITSTAT_FLUSH_MS": 0})
    assert exits(tmp_path / "trace.mp") == PLANTED_EXITS
