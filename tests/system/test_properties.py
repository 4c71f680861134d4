"""Seeded random traces, against a naive model of them."""

import math
import random
from collections import Counter, defaultdict

import pytest

from producer import MS, Producer
from support import pick, report

END = 200 * MS


def add_hits(generator, trace):
    """Returns (time, method, bcIndex, fast, slow) for everything flushed."""
    log = []
    for time in sorted(generator.sample(range(END), 30)):
        hits = {}
        for _ in range(generator.randrange(8)):
            key = (f"m{generator.randrange(6)}", generator.randrange(5))
            hits[key] = (generator.getrandbits(generator.choice([3, 20,
                                                                 50])), generator.randrange(99))
        trace.flush(time, {trace.site(trace.method(name), index): pair
                           for (name, index), pair in hits.items()})
        log += [(time, *key, *pair) for key, pair in hits.items()]
    return log


def add_spans(generator, trace, thread):
    """Returns (path, start, end) for every span. Batches break at random."""
    spans, stack, steps, opened = [], [], [], []
    times = sorted(generator.choices(range(END), k=600))
    while times or stack:
        time = times.pop(0) if times else END
        if stack and (not times or len(stack) > 4 or generator.random() < 0.5):
            spans.append((tuple(name for name, _ in stack), stack.pop()[1], time))
            steps.append((time, None))
        else:
            stack.append((generator.choice("abc"), time))
            steps.append((time, trace.phase(stack[-1][0])))
        if generator.random() < 0.05 or not (times or stack):
            trace.steps(steps, thread, opened)
            steps = []
            opened = [item for name, start in stack for item in (trace.phase(name), start)]
    return spans


def flatten(parent, above=()):
    for row in parent.get("rows", []):
        yield above + (row["name"],), row
        yield from flatten(row, above + (row["name"],))


def check_hits(table, log, start, end):
    fast, slow = Counter(), Counter()
    for time, name, index, some_fast, some_slow in log:
        if start <= time < end:
            fast[name, index] += some_fast
            slow[name, index] += some_slow
    for method in table["rows"]:
        for site in method["rows"]:
            key = (method["name"], site["bcIndex"])
            count = fast[key] + slow[key]
            assert pick(site, "count fast slow typerate") == (
                count, fast[key], slow[key], fast[key] * 1000 // count / 10 if count else None)
        assert method["count"] == sum(site["count"] for site in method["rows"])
    order = [(-row["count"], row["name"]) for row in table["rows"]]
    assert order == sorted(order)
    assert pick(table["total"], "fast slow") == (sum(fast.values()), sum(slow.values()))


def check_phases(table, spans, start, end):
    totals, lengths = Counter(), defaultdict(list)
    for path, begun, ended in spans:
        totals[path] += max(0, min(ended, end) - max(begun, start))
        if start <= begun < end:
            lengths[path].append(ended - begun)
    rows = dict(flatten(table))
    assert set(rows) >= set(+totals) | set(lengths)
    for path, row in rows.items():
        inner = sum(total for other, total in totals.items() if other[:-1] == path)
        own = sorted(lengths[path])
        assert pick(row, "count total self max") == (
            len(own), totals[path], totals[path] - inner, max(own, default=None))
        for percent in (50, 99) if own else ():
            exact = own[math.ceil(len(own) * percent / 100) - 1]
            assert row[f"p{percent}"] == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("seed", range(20))
def test_every_window_matches_and_so_adjacent_ones_add_up(tmp_path, seed):
    generator = random.Random(seed)
    trace = Producer()
    log = add_hits(generator, trace)
    spans = [span for thread in ("one", "other") for span in add_spans(generator, trace, thread)]
    path = trace.save(tmp_path / "t.mp")
    edges = [0, *sorted([generator.choice(log)[0], generator.choice(spans)[1]]), END + 1]
    for start, end in [(0, END + 1), *zip(edges, edges[1:])]:
        tables = report("methods,phases,timeline", "--from", f"{start}ns", "--to", f"{end}ns", path)
        check_hits(tables["methods"], log, start, end)
        check_phases(tables["phases"], spans, start, end)
        assert (tables["timeline"]["total"]["count"] or 0) == sum(
            start <= begun < end for _, begun, _ in spans)


@pytest.mark.parametrize("seed", range(20))
def test_mmu_equals_that_of_trying_every_window(tmp_path, seed):
    generator = random.Random(seed)
    edges = sorted(generator.sample(range(400), 2 * generator.randrange(1, 40)))
    slices = list(zip(edges[::2], edges[1::2]))
    paused = {moment for start, end in slices for moment in range(start, end)}
    width = generator.randrange(51, 500)
    trace = Producer().cycle(1, [(start * MS, end * MS) for start, end in slices])
    tables = report("gc,gc-pauses", "--mmu-window", f"{width}ms", trace.save(tmp_path / "t.mp"))
    for size in (20, 50, width):
        worst = max(len(paused.intersection(range(at, at + size))) for at in range(-size, 400))
        for row in (tables["gc"]["rows"][0], tables["gc-pauses"]["total"]):
            assert row[f"mmu{size}"] == pytest.approx(100 * (size - worst) / size)
