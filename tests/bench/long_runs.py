"""Long traces: how soon they open, in how much memory, and how far they compact."""

import subprocess
import time
from functools import partial

from dashboard import Dashboard, slowest
from measure import cost, row
from support import BUILD, JITVIEW, jitview, run


def written(path, kind, count):
    with open(path, "wb") as trace:
        run([BUILD / "bin/bench_long_trace", kind, count], stdout=trace)
    return path


def milliseconds(*arguments):
    start = time.perf_counter()
    subprocess.run([JITVIEW, *arguments], stdout=subprocess.DEVNULL, check=True)
    return 1000 * (time.perf_counter() - start)


def overview(trace):
    dashboard = Dashboard(trace)
    taken = dashboard.wait_for("Hottest")
    dashboard.quit()
    return taken


def dashboard_memory(trace):
    dashboard = Dashboard(trace)
    dashboard.wait_for("Findings")
    megabytes = dashboard.status("VmHWM") / 1000
    dashboard.quit()
    return megabytes


def opening(folder):
    short = written(folder / "short.mp", "flushes", 360)
    hour = written(folder / "hour.mp", "flushes", 36_000)
    top10 = partial(milliseconds, "--print", "top10")
    for work, job in [("`--print top10`", top10),
                      ("a window of 1 s, by time", partial(top10, "--from", "30s", "--to", "31s")),
                      ("a window of 1 s, by marks", partial(top10, "--from", "from", "--to", "to")),
                      ("the dashboard's overview", overview)]:
        row(f"{work}, of an hour against 36 s",
            *(min(job(trace) for _ in range(7)) for trace in (hour, short)), "ms", 3)
    jitview("--compact", "--every", "60s", hour, "-o", short)
    row("an hour at `--every 60s`, against a twentieth of its size", short.stat().st_size / 1e6,
        hour.stat().st_size / 20e6, "MB", 1)
    hour.unlink()


def memory(folder):
    for work, kind, count, options in [
            ("a day of 30 collections a second", "collections", 30 * 86400,
             ["--check", "gc.max_pause <= 10ms"]),
            ("a million short threads", "threads", 10**6, ["--print", "timeline"]),
            ("5 million spans that do not nest", "unnested", 5 * 10**6, ["--print", "timeline"])]:
        trace = written(folder / "t.mp", kind, count)
        row(f"memory for {work}: `{' '.join(options)}`", cost([JITVIEW, *options, trace]).megabytes,
            150, "MB", 1)
        row("the same in the dashboard", dashboard_memory(trace), 150, "MB", 1)


def flame(folder):
    dashboard = Dashboard(written(folder / "t.mp", "stacks", 10**6))
    dashboard.wait_for("Where the time goes")
    dashboard.send(":flame\r")
    row("opening the flame graph of 1 million stacks", dashboard.wait_for("Own time"), 1000, "ms")
    keys = [*"jjj+jj+", "\x1bOC", *"--0cIjj+jjH0I", "/method_77\r", *"nn0"]
    row("its slowest key", slowest(dashboard, keys, "g"), 16, "ms", 1)
    dashboard.quit()


def long_runs(folder):
    opening(folder)
    memory(folder)
    flame(folder)
