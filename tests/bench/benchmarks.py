"""The groups of benchmarks. Each gets an empty folder."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from cpython import CPYTHON_GROUPS
from dashboard import dashboard
from fixes import FIXES_GROUPS
from gate import compare_when_busy, compare_when_quiet, gate
from logs import hotspot, hotspot_advice, v8, v8_advice
from long_runs import long_runs
from luajit import luajit, luajit_advice
from measure import best, cost, record, row
from producer import MS, Producer
from recorder_group import recorder
from ruby import ruby, ruby_advice
from support import BUILD, JITVIEW, ROOT, TRACES, jitview, run, setting, view

EVENTS = 10**7


def build_peer(folder, *flags):
    bench = ROOT / "tests/bench"
    run(["cc", "-O2", "-DJITSTAT_DISABLE", f"-I{ROOT}/recorder/include", f"-I{bench}",
         bench / "workload.c", "-o", folder / "peer", *flags])
    return folder / "peer"


def record_with_lttng(folder):
    env = {"LTTNG_HOME": str(folder), "LTTNG_UST_ALLOW_BLOCKING": "1"}
    peer = build_peer(folder, "-DWITH_LTTNG", "-llttng-ust", "-ldl")
    daemon = subprocess.Popen(["lttng-sessiond", "--no-kernel", "--quiet"],
                              env={**os.environ, **env})
    try:
        time.sleep(2)
        assert daemon.poll() is None, "another lttng-sessiond is running"
        for command in [
                f"create bench --output {folder}/lttng",
                "enable-channel -u --blocking-timeout=inf all", "enable-event -u -c all workload:*",
                "start"]:
            run(["lttng", "--no-sessiond", *command.split()], env=env)
        nanoseconds = float(run([peer, EVENTS], env=env).stdout)
        run(["lttng", "--no-sessiond", "destroy"], env=env)
        return nanoseconds
    finally:
        daemon.terminate()
        daemon.wait()


def peers(folder):
    ours = min(record(folder / "t.mp", EVENTS) for _ in range(3))
    assert 2 * view("phases", folder / "t.mp")["total"]["count"] == EVENTS
    uftrace = float(
        run([
            "uftrace", "record", "--no-libcall", "--no-event", "-d", folder / "uftrace",
            build_peer(folder, "-pg"), EVENTS]).stdout)
    for name, theirs in [("uftrace", uftrace), ("LTTng", record_with_lttng(folder))]:
        size = sum(path.stat().st_size for path in (folder / name.lower()).rglob("*")
                   if path.is_file())
        row(f"phase begin and end, against {name}", ours, theirs, "ns")
        row(f"size of an event, against {name}", (folder / "t.mp").stat().st_size / EVENTS,
            size / EVENTS, "bytes")
    printing, report, babeltrace = best(
        partial(cost, [JITVIEW, "--print", "phases", folder / "t.mp"]),
        partial(cost, ["uftrace", "report", "--no-pager", "-d", folder / "uftrace"]),
        partial(cost, ["babeltrace2", "-o", "dummy", folder / "lttng"]), rounds=3)
    row("`--print phases`, 10 million events, against `uftrace report`", printing.seconds,
        report.seconds, "s", 0.143)
    row("the same, against babeltrace2 reading alone", printing.seconds, babeltrace.seconds, "s")


def printing(name, *traces):
    return partial(cost, [JITVIEW, "--print", name, *traces])


def viewer(folder):
    small, large = folder / "small.mp", folder / "large.mp"
    record(small, EVENTS), record(large, 10 * EVENTS)
    few, many = best(printing("phases", small), printing("phases", large), rounds=3)
    row("memory of `--print phases`, 10 million events", few.megabytes, 32, "MB", 1)
    row("the same at 100 million", many.megabytes, 32, "MB", 1)
    row("memory of `--export chrome`, 10 million events",
        cost([JITVIEW, "--export", "chrome", small]).megabytes, 32, "MB")
    record(small, 0, 10**5), record(large, 0, 10**6)
    few, many = best(printing("top10", small), printing("top10", large))
    row("`--print top10`, 1 million sites", many.seconds, 1, "s", 1)
    row("its memory", many.megabytes, 256, "MB", 1)
    row("its time, against ten times that for a tenth", many.seconds, 10 * few.seconds, "s", 1.25)
    few, many = best(*(printing("top10", *[TRACES / "cpython.mp"] * count) for count in (10, 1000)),
                     rounds=1)
    row("memory to merge 1,000 traces, against 10", many.megabytes, few.megabytes, "MB")
    row("memory of top10 as a diff of 1 million sites",
        printing("top10", "--baseline", large, large)().megabytes, 2 * 256, "MB")
    record(large, 0, 5 * 10**6)
    row("memory of top10 on 10 million cells", printing("top10", large)().megabytes, 5 * 256, "MB")
    for path, count in [(small, 20_000), (large, 200_000)]:
        trace = Producer()
        for first in range(0, count, 1000):  # one cycle of them all would be too long an event
            trace.cycle(first + 1,
                        [(3 * n * MS, (3 * n + 1) * MS) for n in range(first, first + 1000)])
        jitview("--validate", trace.save(path))
    few, many = best(*(printing("gc-pauses", "--mmu-window", "60s", path)
                       for path in (small, large)))
    row("MMU over 60 s of 200,000 slices, against ten times that for a tenth", many.seconds,
        10 * few.seconds, "s", 1.25)


def vms(folder):
    python, adapters = setting("pythons")[0], BUILD / "lib/jitstat"
    env = {"JITSTAT_TRACE": folder / "t.mp", "PYTHONPATH": adapters / "python"}
    cases = [
        ("CPython", [python], [python, "-m", "jitstat"], ["stdlib.py"], 2),
        ("CPython, `--types`", [python], [python, "-m", "jitstat", "--types"], ["stdlib.py"], None),
    ]
    for work, plain, recorded, program, most in cases:
        arguments = [TRACES / program[0], *program[1:]]
        without, with_it = best(partial(cost, [*plain, *arguments], cwd=folder),
                                partial(cost, [*recorded, *arguments], env, cwd=folder), rounds=15)
        row(f"{work}, `{' '.join(program)}`", with_it.cpu, without.cpu, "s of CPU", most)


def importers(folder):
    log, longer = folder / "log", folder / "longer"
    for vm, command, env in [
        ("moarvm", ["raku", TRACES / "small.raku"], {"MVM_SPESH_LOG": log, "MVM_SPESH_BLOCKING":
                                                     1}),
        ("hotspot", [
            "java", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", f"-XX:LogFile={log}",
            TRACES / "W.java"], {}), ]:
        run(command, env=env, cwd=folder)
        data = log.read_bytes()
        start = max(data.find(b"<compilation_log"), 0)
        end = data.rfind(b"<hotspot_log_done" if vm == "hotspot" else b"Received Logs")
        longer.write_bytes(data[:start] + data[start:end] * 10 + data[end:])
        once, tenfold = best(*(partial(cost, [JITVIEW, "--import", vm, path, "-o", folder / "t.mp"])
                               for path in (log, longer)), rounds=3)
        row(f"importing {len(data) / 1e6:.0f} MB from {vm}, against 50 MB a second", once.seconds,
            len(data) / 50e6, "s", 1)
        row("memory for a log ten times as long", tenfold.megabytes, once.megabytes, "MB", 1.25)


if __name__ == "__main__":
    groups = {group.__name__: group for group in (
        recorder, peers, viewer, dashboard, long_runs, vms, *CPYTHON_GROUPS, *FIXES_GROUPS, gate,
        compare_when_quiet, compare_when_busy,
        importers, v8,
        v8_advice, hotspot, hotspot_advice, ruby, ruby_advice, luajit, luajit_advice)}
    for name in sys.argv[1:] or groups:
        print(f"\n### {name}\n\n| work | measured | baseline | unit | ratio | at most |")
        print("|---|--:|--:|---|--:|--:|")
        with tempfile.TemporaryDirectory() as folder:
            groups[name](Path(folder))
