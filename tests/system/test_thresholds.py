"""Each threshold that docs/findings.md states, with a run on either side of it."""

import pytest

from made_up import MIB, Run
from producer import AT_MOST, CALLEES, GC, MS, NANOSECONDS, SAMPLED, SECOND
from support import view

CASES = []


def threshold(what, found, not_found, **fixed):
    """The decorated function makes a run from a value. It has the finding at `found` only."""
    def add(make):
        for value, expected in (found, True), (not_found, False):
            CASES.append(pytest.param(make, what, value, fixed, expected,
                                      id=f"{make.__name__}-{'-'.join(fixed)}-{value}"))
        return make
    return add


@threshold("low typerate", 1000, 999)
def slow_hits(run, slow):
    run.until(1, hits={run.line("f", hits=True): (0, slow)})


@threshold("low typerate", 2_000_000, 2_000_001)
def slow_hits_among_all(run, hits):
    run.until(1, hits={run.line("f", hits=True): (0, 2000),
                       run.line("g", hits=True): (hits - 2000, 0)})


@threshold("low typerate", 89_999, 90_000)
def typerate(run, fast):
    run.until(1, hits={run.line("f", hits=True): (fast, 10_000)})


@threshold("low typerate", 999, 1000)
@threshold("low typerate", "growth", "jit", by_kind=True)
def explained_hits(run, value, by_kind=False):
    site = run.line("f", hits=True)
    cause = run.cause("first call", kind=value if by_kind else "jit")
    run.until(1, {run.miss(site, cause): 100_000 if by_kind else value}, hits={site: (0, 100_000)})


@threshold("low typerate", 20, 19)
def time_of_a_symptom_in_a_library(run, milliseconds):
    site = run.line("f", unit="lib.x", hits=True)
    run.until(1000, run.ran(milliseconds, site), run.ran(1000 - milliseconds),
              hits={site: (0, 5000)})


def turning(run, before, after):
    site = run.line("f", hits=True)
    run.until(100, hits={site: before}).until(200, hits={site: after})


@threshold("turned slow", 9500, 9490)
def typerate_before_a_turn(run, fast):
    turning(run, (fast, 10_000 - fast), (0, 10_000))


@threshold("turned slow", 7990, 8010)
def typerate_after_a_turn(run, fast):
    turning(run, (10_000, 0), (fast, 10_000 - fast))


@threshold("turned slow", 1000, 999)
def hits_before_a_turn(run, fast):
    turning(run, (fast, 0), (0, 10_000))


@threshold("turned slow", 1000, 999)
def hits_after_a_turn(run, slow):
    turning(run, (100_000, 500), (0, slow))


@threshold("megamorphic", 1000, 999)
@threshold("megamorphic", 100, 99, flags=SAMPLED)
def types_seen(run, count, flags=0, elsewhere=0, types="ABCDE"):
    def seen(site, name):
        return run.cell("type", "", run.line(site), 0, run.type(name), flags=flags)
    run.until(1, {seen("f", name): 1 for name in types},
              {seen("f", "A"): count - len(types) + 1, seen("g", "A"): elsewhere})


@threshold("megamorphic", 2_000_000, 2_000_001)
def types_among_all(run, count):
    types_seen(run, 2000, elsewhere=count - 2000)


@threshold("megamorphic", "ABCDE", "ABCD")
def distinct_types(run, types):
    types_seen(run, 2000, types=types)


@threshold("exit storm", 1000, 999)
@threshold("exit storm", 1000, 999, counter=True)
@threshold("guard", 1000, 999, cause=True)
def exits(run, count, counter=False, cause=False, hits=0):
    if cause:
        run.cause("guard", "Keep it steady.")
    cell = run.cell("counter", "exit/guard") if counter else run.cell("exit", "guard",
                                                                      run.line("f"))
    run.until(1, {cell: count}, hits={run.line("g", hits=True): (hits, 0)})


@threshold("exit storm", 2_000_000, 2_000_001)
@threshold("exit storm", 2_000_000, 2_000_001, counter=True)
def exits_among_hits(run, hits, counter=False):
    exits(run, 2000, counter, hits=hits)


@threshold("not inlined", 1000, 999)
@threshold("too big", 1000, 999, cause=True)
def refused_calls(run, count, cause=False, inlined=0):
    if cause:
        run.cause("too big", "Split it.")
    for decision, runs in [(("too big", run.line("f"), 0), count),
                           (("hot", run.line("g"), 1), inlined)]:
        run.until(1, {run.cell("decisions", *decision, run.method("callee")): 1,
                      run.cell("frequency", *decision, run.method("callee")): runs})


@threshold("not inlined", 2_000_000, 2_000_001)
def refused_among_all_calls(run, count):
    refused_calls(run, 2000, inlined=count - 2000)


@threshold("slices over budget", 3 * MS + 1, 3 * MS)
def slice_length(run, length):
    run.cycle(1, [(0, length)], budget=3 * MS)


@threshold("a cause", 1000, 999)
def misses_of_unknown_cost(run, count, fast=0):
    site = run.line("f", hits=True)
    run.until(1, {run.miss(site, run.cause("a cause", "Cure it.")): count},
              hits={site: (fast, count)})


@threshold("a cause", 2_000_000, 2_000_001)
def misses_among_all_hits(run, hits):
    misses_of_unknown_cost(run, 2000, hits - 2000)


@threshold("a cause", 11, 9, kind="jit")
@threshold("a cause", 1001, 999, kind="growth")
@threshold("a cause", 1001, 999, kind="repeat")
def time_of_a_cause(run, milliseconds, kind):
    site = run.line("f")
    run.until(10_000, run.ran(milliseconds, site), run.ran(10_000 - milliseconds),
              {run.miss(site, run.cause("a cause", "Cure it.", kind=kind)): 5})


@threshold("recompiled again and again", 5, 4)
@threshold("recompiled again and again", 10, 9, costless=True)
def falls(run, count, costless=False, compiles=20):
    method = run.method("f")
    for turn in range(compiles):
        run.compiled(turn * MS, method, run.jit())
        if turn < count:
            run.invalidated(turn * MS, method, "guard")
    if costless:
        run.until(100, run.ran(100, run.line("f"), tier=run.jit()))


@threshold("recompiled again and again", 5, 4)
def compilations(run, count):
    for turn in range(5):
        if turn < count:
            run.compiled(turn * MS, run.method("f"), run.jit())
        else:
            run.invalidated(turn * MS, run.method("f"), "guard", tier=0)
        run.invalidated(turn * MS, run.method("f"), "guard")


STUCK = "never reached the top tier"


def given_up(run, times):
    run.compiled(0, run.method("other"), run.jit())
    for _ in range(times):
        run.aborted(0, run.method("f"), run.line("f", hits=True), "too large")


@threshold(STUCK, 3, 2)
def aborts(run, count):
    given_up(run, count)


@threshold(STUCK, 1000, 999, whole=2000)
@threshold(STUCK, 10_000, 9999, whole=10**6)
def hits_of_an_aborted_method(run, hits, whole):
    given_up(run, 1)
    run.until(1, hits={run.line("f", hits=True): (hits, 0),
                       run.line("other", hits=True): (whole - hits, 0)})


@threshold(STUCK, 100, 99, whole=10_000, aborts=1)
@threshold(STUCK, 1000, 999, whole=10_000)
@threshold(STUCK, 250, 249, whole=300)
@threshold(STUCK, 25, 24, whole=30, timed=False)
def time_below_the_top_tier(run, amount, whole, aborts=0, timed=True, at_top=0):
    given_up(run, aborts)
    spend = run.ran if timed else run.counted
    run.until(whole, spend(amount, run.line("f")), spend(whole - amount, tier=run.jit()),
              spend(at_top, run.line("f"), tier=run.jit()))


@threshold(STUCK, 99, 100)
def time_inlined_at_the_top_tier(run, milliseconds):
    time_below_the_top_tier(run, 1000, 2000, at_top=milliseconds)


def warming(run, below, step=100):
    """`below` has the part of each fortieth of the run that is below the top tier."""
    for index, part in enumerate(below, 1):
        slow = round(step * part)
        run.until(index * step, run.ran(slow), run.ran(step - slow, tier=run.jit()))


@threshold("long warm-up", 0.51, 0.49)
def share_of_warming_up(run, part):
    warming(run, [part] * 20 + [0] * 20)


@threshold("long warm-up", 0.39, 0.41)
def slow_share_at_the_end(run, part):
    warming(run, [1] * 25 + [part] * 15)


@threshold("long warm-up", 0.26, 0.24)
def slow_share_of_a_step(run, part):
    warming(run, [1] * 9 + [part] * 10 + [0] * 21)


@threshold("long warm-up", 13, 12)
def time_of_warming_up(run, step):
    warming(run, [1] * 20 + [0] * 20, step)


@threshold("costly", 151, 149, whole=1000)
@threshold("costly", 151, 149, whole=1000, saving=50)
@threshold("costly", 30, 29, whole=40)
def time_under_a_callee(run, milliseconds, whole, saving=0):
    run.cause("costly", "Do it once.", saving=saving, reach=AT_MOST, kind="call", callee="compile")
    run.until(whole, run.ran(milliseconds, run.library("compile"), run.line("f")),
              run.ran(whole - milliseconds))


@threshold("contended lock", 101, 99, kind="lock", whole=1000)
@threshold("contended lock", 50, 49, kind="lock", whole=100)
@threshold("queue for the VM lock", 201, 199, kind="gil", whole=1000)
@threshold("queue for the VM lock", 50, 49, kind="gil", whole=100)
@threshold("waits in a loop", 251, 249, kind="io", whole=1000)
@threshold("waits in a loop", 50, 49, kind="io", whole=100)
@threshold("waiting for a core", 400, 399, kind="core", whole=1000)
@threshold("waiting for a core", 100, 99, kind="core", whole=110)
def waiting(run, milliseconds, kind, whole, frames=0):
    run.source("app.x", text="def f():\n  for x in xs:\n    get(x)\ndef g():\n" + "  get()\n" * 3)
    inner = [run.line("g", 5 + number, first=4) for number in range(frames)]
    half = (whole - milliseconds) // 2
    run.until(whole, run.ran(half, thread="other"), run.ran(whole - milliseconds - half),
              run.waited(kind, {(run.library("get"), *inner, run.line("f", 3)): milliseconds}))


@threshold("queue for the VM lock", 201, 199)
def cpu_time_outside_the_busiest_thread(run, milliseconds):
    run.until(1000, run.ran(1000 - milliseconds, thread="main"), run.ran(milliseconds, thread="w"),
              run.waited("gil", {(run.line("f"),): 1000 - milliseconds}, thread="w"))


@threshold("queue for the VM lock", 201, 199)
def cpu_time_of_the_thread_that_queues(run, milliseconds):
    """It starts workers one after another, and queues while each begins."""
    run.until(1000, run.ran(milliseconds), run.waited("gil", {(run.line("f"),): 500}),
              *(run.ran((1000 - milliseconds) // 4, thread=name) for name in "abcd"))


@threshold("waits in a loop", 2, 3)
def lines_between_a_loop_and_its_wait(run, frames):
    waiting(run, 900, "io", 1000, frames)


@threshold("waits in a loop", 2000, 2001)
def stacks_that_share_a_wait(run, count):
    """A stack with less than a two-thousandth of the run is passed over."""
    run.source("app.x", text="def f():\n  for x in xs:\n    get(x)\n")
    run.until(count, run.waited("io", {(run.library(f"get{number}"), run.line("f", 3)): 1
                                       for number in range(count)}))


@threshold("throttled by its cgroup", 200, 199, whole=1000)
@threshold("throttled by its cgroup", 100, 99, whole=110)
def throttled(run, milliseconds, whole):
    run.until(whole, {run.cell("counter", "cgroup/throttled", unit=NANOSECONDS): milliseconds * MS})


@threshold("collector", 150, 149, whole=1000)
@threshold("collector", 50, 49, whole=100)
@threshold("collector", 25, 24, whole=30, timed=False)
def samples_of_the_collector(run, amount, whole, timed=True):
    spend = run.ran if timed else run.counted
    run.until(whole, spend(amount, tier=run.tier("gc", GC)), spend(whole - amount))


@threshold("collector", 150, 149)
def pauses(run, milliseconds):
    run.cycle(1, [(0, milliseconds * MS)]).until(1000, run.ran(1000))


@threshold("collector", 51, 49)
def collecting_that_no_other_finding_claims(run, milliseconds):
    site, collector = run.line("f"), run.tier("gc", GC)
    run.until(1000, run.ran(500, site, tier=collector), run.ran(milliseconds, tier=collector),
              run.ran(500 - milliseconds),
              {run.miss(site, run.cause("again", "Keep it.", reach=CALLEES, kind="repeat")): 5})


@threshold("heavy allocation", 10**9, 10**9 - 1)
def bytes_a_second(run, amount):
    run.until(1000, run.ran(100), run.cpu(SECOND), run.bytes("allocated", amount, run.line("f")))


def growing(run, gains, step=1000, work=None):
    """A line gains so many bytes in each flush, while all do so much work."""
    for index, gain in enumerate(gains):
        run.until((index + 1) * step, run.bytes("live", gain, run.line("f")),
                  run.bytes("allocated", work[index] if work else MIB, run.line("other")))


GROWING = "growing memory"


@threshold(GROWING, MIB // 2, MIB // 2 - 1)
def bytes_of_growth(run, gain):
    growing(run, [gain] * 5)


@threshold(GROWING, 126, 124)
def time_of_growth(run, step):
    growing(run, [MIB] * 5, step)


@threshold(GROWING, 3, 2)
def flushes_of_growth(run, count):
    growing(run, [9 * MIB] * count)


@threshold(GROWING, 121, 119, quarter=1)
@threshold(GROWING, 121, 119, quarter=4)
def growth_in_the_weakest_quarter(run, gain, quarter):
    gains = [1, 300, 300, 400 - gain]
    gains.insert(quarter, gain)
    growing(run, [gain * MIB for gain in gains])


@threshold(GROWING, 361, 359)
def growth_in_a_flush_with_three_quarters_of_the_work(run, gain):
    growing(run, [MIB, (1000 - gain) * MIB, gain * MIB], work=[1, 250, 750])


@threshold(GROWING, 100, 101)
def work_after_the_growth(run, amount):
    growing(run, [MIB] * 5 + [0], work=[1, 225, 225, 225, 225, amount])


@threshold(GROWING, 1000, 999)
def work_during_the_growth(run, amount):
    growing(run, [0] * 9 + [MIB] * 5, work=[100] * 10 + [250, 250, 250, amount - 750])


@threshold(GROWING, 18, 20)
def time_before_the_growth(run, flushes):
    growing(run, [0] * flushes + [MIB] * 21, work=[1000] * flushes + [1] * 21)


@threshold("peak memory", 8 * MIB, 8 * MIB - 1)
@threshold("peak memory", 25 * MIB, 25 * MIB - 1, whole=100 * MIB)
def bytes_at_the_peak(run, amount, whole=1, freed=None, at=200):
    site = run.line("f")
    run.until(100, run.bytes("live", amount, site))
    run.until(at, run.bytes("live", -(freed or amount), site)).until(1000, run.peak(whole))


@threshold("peak memory", 50 * MIB, 50 * MIB - 1)
def freed_after_the_peak(run, amount):
    bytes_at_the_peak(run, 100 * MIB, freed=amount)


@threshold("peak memory", 599, 601)
def time_at_the_peak(run, until):
    bytes_at_the_peak(run, 100 * MIB, at=until)


@threshold("peak memory", 11 * MIB, 10 * MIB)
def fall_that_ends_a_peak(run, amount):
    site = run.line("f")
    run.until(100, run.bytes("live", 100 * MIB, site)).until(200, run.bytes("live", -amount, site))
    run.until(1000, run.bytes("live", amount - 100 * MIB, site))


@pytest.mark.parametrize("make, what, value, fixed, expected", CASES)
def test_a_finding_starts_at_its_threshold(tmp_path, make, what, value, fixed, expected):
    """It does so too in a window that starts long after the trace does."""
    run = Run(start=101 * SECOND)
    make(run, value, **fixed)
    (tmp_path / "late.mp").write_bytes(Run(pid=1, start=SECOND).data() + run.data())
    for arguments in [run.save(tmp_path / "t.mp")], ["--from", "100s", tmp_path / "late.mp"]:
        found = [row["what"] for row in view("findings", *arguments)["rows"]]
        assert found.count(what) == expected, (found, arguments)
