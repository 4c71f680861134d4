"""The benchmarks of libjitstat. Most are C programs that print their own rows."""

import re

from measure import row
from support import BUILD, ROOT, run

CALLS = 10**6


def rows_of(name, folder, *arguments):
    program = BUILD / f"bin/bench_recorder_{name}"
    for line in run([program, *arguments], cwd=folder).stdout.splitlines():
        work, measured, baseline, unit, most = line.split("\t")
        row(work, float(measured), float(baseline), unit, float(most))


def instructions(folder, calls):
    """Those that the three functions run, with all that they call."""
    said = run(["valgrind", "--tool=callgrind", "--toggle-collect=jitstat_define_tuple",
                "--toggle-collect=jitstat_enter_v1", "--toggle-collect=jitstat_leave",
                BUILD / "bin/bench_recorder_calls", calls], cwd=folder).stderr
    return int(re.search(r"Collected : (\d+)", said)[1])


def recorder(folder):
    for name in ("hits", "off", "phases", "size", "memory", "flush", "samples", "retire"):
        rows_of(name, folder)
    row("a call with two known types: its tuple, `jitstat_enter` and `jitstat_leave`",
        (instructions(folder, 2 * CALLS) - instructions(folder, CALLS)) / CALLS, 100,
        "instructions", 1)
    run(["cargo", "build", "--offline", "--release", "--features", "shared", "--example", "hits"],
        cwd=ROOT / "recorder/rust",
        env={"CARGO_TARGET_DIR": folder, "JITSTAT_LIB_DIR": BUILD / "lib"})
    rows_of("rust", folder, folder / "release/examples/libhits.so")
