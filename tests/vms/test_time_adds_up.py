"""Seeded programs that mix bursts, sleeps, threads, forks and native calls. Each times its own
functions, and the profile is held to those clocks and to the kernel's."""

import random
import resource
from collections import Counter

import pytest

import cpython_support
import ruby_support
from support import by, jitview, report, sampling_error

# Each function of the program prints its name and its CPU time, by one write. It seldom reads its
# CPU clock, since on a shared core that makes it miss the kernel's ticks.
PYTHON = {"prelude": """
import os, threading, time, zlib
DATA = os.urandom(4000)
def timed(name, seconds, work):
    start = time.thread_time()
    while (spent := time.thread_time() - start) < seconds:
        due = time.monotonic() + seconds - spent
        while time.monotonic() < due: work()
    os.write(1, f"{name} {spent}\\n".encode())
def burst(seconds): timed("burst", seconds, lambda: [i * i for i in range(300)])
def stretch(seconds): timed("stretch", seconds, lambda: [i * i for i in range(300)])
def native(seconds): timed("native", seconds, lambda: zlib.compress(DATA))
def sleep(seconds): time.sleep(seconds)
def repeat(count, work): [work() for _ in range(count)]
def threads(*works):
    started = [threading.Thread(target=work) for work in works]
    [thread.start() for thread in started], [thread.join() for thread in started]
def child(work):
    if os.fork() == 0:
        work(), os._exit(0)
    os.wait()
""", "block": "lambda: [{}]", "parting": ", "}

RUBY = {"prelude": """
require "zlib"
DATA = Random.bytes(4000)
def now = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
def wall = Process.clock_gettime(Process::CLOCK_MONOTONIC)
def timed(name, seconds, start = now)
  while (left = start + seconds - now) > 0 do due = wall + left; yield while wall < due end
  $stdout.syswrite("#{name} #{now - start}\\n")
end
def burst(seconds) = timed("burst", seconds) { Array.new(900) { |i| i * i } }
def stretch(seconds) = timed("stretch", seconds) { Array.new(900) { |i| i * i } }
def native(seconds) = timed("native", seconds) { Zlib.deflate(DATA) }
def repeat(count, work) = count.times { work.() }
def threads(*works) = works.map { |work| Thread.new { work.() } }.each(&:join)
def child(work) = Process.wait(fork { work.(); exit!(0) })
""", "block": "-> {{ {} }}", "parting": "; "}


def statement(dice, language, depth, may_fork):
    def block(may_fork):
        parts = [statement(dice, language, depth + 1, may_fork) for _ in range(2)]
        return language["block"].format(language["parting"].join(parts))

    kinds = ["bursts", "stretch", "native", "sleep"]
    kind = dice.choice(kinds + ["threads", "child" if may_fork else "threads"] * (2 - depth))
    if kind == "bursts":
        turn = language["parting"].join(["burst(0.001)", f"sleep({dice.uniform(0, 0.002):.4f})"])
        return f"repeat({dice.randint(20, 60)}, {language['block'].format(turn)})"
    if kind == "threads":
        return f"threads({block(False)}, {block(False)})"
    if kind == "child":
        return f"child({block(True)})"
    return f"{kind}({dice.uniform(0.02, 0.08):.3f})"


def children_cpu_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1e9


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("vm", ["cpython", "ruby"])
def test_a_random_program(vm, seed, tmp_path):
    language, command = {"cpython": (PYTHON, [cpython_support.executable("3.14"), "-Wignore"]),
                         "ruby": (RUBY, [ruby_support.executable(), "--yjit"])}[vm]
    dice = random.Random(seed)
    body = [statement(dice, language, 0, True) for _ in range(8)]
    (tmp_path / "program").write_text(language["prelude"] + "\n".join(body) + "\n")
    before = children_cpu_time()
    result = jitview("--profile", "--", *command, "program", cwd=tmp_path)
    with_jitview = children_cpu_time() - before
    own, edges = Counter(), Counter()
    for name, seconds in map(str.split, result.stdout.splitlines()):
        own[name] += float(seconds) * 1e9
        edges[name] += 1 if name == "burst" else 2
    views = report("time,summary", tmp_path / "trace.mp")
    methods = by("name", views["time"])
    # On a busy machine, ticks miss short bursts more often. A thread may end before its samples
    # have made up for that, and the rest of its time is then shown as lost.
    lost = methods.get("(lost samples)", {"total": 0})["total"]
    for name in own:
        error = sampling_error(edges[name])
        assert own[name] - lost - error < methods[name]["total"] < own[name] + error
    assert sum(methods[name]["total"] for name in own) + lost > 0.9 * own.total()
    figures = {row["name"]: row["value"] for row in views["summary"]["rows"]}
    assert figures["sampled_time"] + figures["unsampled_time"] == figures["cpu_time"]
    assert own.total() < figures["cpu_time"] < with_jitview
    assert figures["sampled_time"] > 0.7 * own.total()
