"""Runs programs on the real Ruby, in each way that the adapter supports."""

import collections
import functools
import re
import textwrap

import pytest

from support import BUILD, jitview, missing, pick, run, setting, view

ADAPTER = BUILD / "lib" / "jitstat" / "ruby"
VERSIONS = ["3.3", "3.4", "4.0"]

on_every_ruby = pytest.mark.parametrize("version", VERSIONS)

# Each makes Ruby print its own report on stderr, for the tests to compare with.
MODES = {"zjit": ["--zjit-stats"], "exits": ["--zjit-stats", "--zjit-trace-exits"],
         "yjit": ["--yjit-stats"], "yjit sites": ["--yjit-stats"], "interpreter": []}
PRELOADED = ("exits", "yjit sites")

PLANTED_EXITS = {("sum", 0, "getinstancevariable", 14, "guard_shape_failure"): 10_000,
                 ("overflow", 10, "opt_mult", 9, "fixnum_mult_overflow"): 10_000,
                 ("late_poly", 2, "opt_send_without_block", 7, "guard_type_failure"): 5_000}

# After this, each call of square(BIG) leaves ZJIT's code once.
SQUARE = """
    def square(x) = x * x
    BIG = 1 << 60
    100.times { square(2) }
"""

# After this, each call of double(HUGE) leaves either JIT's code once.
DOUBLE = """
    def double(x) = x + x
    HUGE = (1 << 62) - 1
    100.times { double(2) }
"""

# spend(seconds) { } runs the block again and again for that much CPU time. Like the helpers
# for CPython, it seldom reads the CPU clock.
SPEND = """
    def now = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
    def spend(seconds)
      stop = now + seconds
      while (left = stop - now) > 0 do due = wall + left; yield while wall < due end
    end
    def count
      i = x = 0
      while i < 20_000
        x = (x + i) & 0xffff
        i += 1
      end
    end
    def wall = Process.clock_gettime(Process::CLOCK_MONOTONIC)
"""


@functools.cache
def version_of(ruby):
    return run([ruby, "--version"]).stdout.split()[1][:3]


def executable(version="4.0"):
    found = [path for path in setting("ruby") if version_of(path) == version]
    return found[0] if found and ADAPTER.is_dir() else missing(f"Ruby {version}")


def profile(folder, option, source, *flags, version="4.0", **options):
    """Gives the program `spend` and `count`, and writes trace.mp in `folder`."""
    program = write(folder, textwrap.dedent(SPEND) + textwrap.dedent(source))
    return jitview_on(folder, "--profile", *flags, "--", executable(version), "--disable-gems",
                      option, program, **options)


def record(mode, folder, *arguments, env=None, **options):
    """Runs in `folder`, and writes trace.mp there."""
    preload = {"LD_PRELOAD": ADAPTER / "jitstat.so"} if mode in PRELOADED else {}
    env = {"JITSTAT_TRACE": folder / "trace.mp", "RUBYLIB": ADAPTER, **preload, **(env or {})}
    return run([executable(), "--disable-gems", *MODES[mode], "-rjitstat", *arguments], cwd=folder,
               env=env, **options)


def jitview_on(folder, *arguments, env=None, **options):
    return jitview(*arguments, cwd=folder, env={"TMPDIR": folder, **(env or {})}, **options)


def write(folder, source, name="program.rb"):
    (folder / name).write_text(textwrap.dedent(source).lstrip("\n"))
    return name


def own_report(result):
    """The whole numbers that Ruby printed at exit, by name."""
    lines = re.findall(r"^ *(\w+): +([\d,]+)(?: |$)", result.stderr, re.MULTILINE)
    return {name: int(number.replace(",", "")) for name, number in lines}


def counters(trace, *options):
    """Every counter and group, by path."""
    def below(parent, prefix):
        for row in parent.get("rows", []):
            yield prefix + row["name"], row["count"]
            yield from below(row, prefix + row["name"] + "/")
    return dict(below(view("counters", trace, *options), ""))


def exits(trace, *options):
    counts = collections.Counter()
    for reason in view("exits", trace, *options)["rows"]:
        for row in reason["rows"]:
            counts[*pick(row, "method bcIndex bytecode line"), reason["reason"]] += row["count"]
    return +counts


def exits_of(method, trace, *options):
    return sum(count for place, count in exits(trace, *options).items()
               if place[0] == method and "interrupt" not in place[-1])
