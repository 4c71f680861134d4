"""phases, spans, marks, the timeline and the GC views."""

import re

import pytest

from producer import MS, NURSERY, SLICE, SUSPENSION, YIELDING, Producer, with_everything
from support import by, jitview, pick, report, view


@pytest.fixture
def trace():
    return Producer()


@pytest.fixture
def saved(trace, tmp_path):
    return lambda: trace.save(tmp_path / "t.mp")


def paths(parent, columns="count total self", above=""):
    found = {}
    for row in parent.get("rows", []):
        found[above + row["name"]] = pick(row, columns)
        found.update(paths(row, columns, above + row["name"] + "/"))
    return found


def test_a_phase_is_a_node_under_each_parent_and_one_row_when_flat(trace, saved):
    a, b, c = map(trace.phase, "abc")
    trace.steps([(0, a), (10, c), (30, None), (40, c), (45, None), (100, None),
                 (100, b), (110, c), (111, c), (113, None), (117, None), (150, None)])
    assert paths(view("phases", saved())) == {
        "a": (1, 100, 75), "a/c": (2, 25, 25), "b": (1, 50, 43), "b/c": (1, 7, 5), "b/c/c":
        (1, 2, 2)}
    flat = view("phases-flat", saved())
    assert pick(by("name", flat)["c"], "count total self max") == (4, 32, 32, 20)
    assert pick(flat["total"], "count total self") == (6, 150, 150)


def test_suspended_time_is_charged_to_no_one_twice(trace, saved):
    mutator, gc, work = trace.phase("mutator", YIELDING), trace.phase("gc"), trace.phase("work")
    trace.steps([(0, mutator), (10, gc), (20, trace.phase("", SUSPENSION)), (22, work), (25, None),
                 (30, None), (40, None), (100, None)])
    assert paths(view("phases", saved())) == {
        "mutator": (1, 70, 70), "gc": (1, 20, 20), "work": (1, 3, 3)}


def test_lengths_and_parallel_time_count_but_are_not_drawn(trace, saved):
    sweep, zone = trace.phase("sweep"), trace.phase("zone")
    trace.steps([(0, trace.phase("gc")), (1, [8, sweep, 40, 0]), (1, [8, zone, 15, 1]),
                 (2, [9, sweep, 500]), (100, None)])
    assert paths(view("phases", saved()), "total self parallel") == {
        "gc": (100, 60, None), "gc/sweep": (40, 25, 500), "gc/sweep/zone": (15, 15, None)}
    assert [list(by("name", lane)) for lane in view("timeline", saved())["rows"]] == [["gc"]]


def test_the_longest_spans_have_their_attributes(trace, saved):
    for n in range(1, 151):
        trace.steps([(n * MS, trace.phase("compile")), (n * MS, [3, 0, "method", f"m{n}"]),
                     (n * MS, [4, 0, "total", 5]), (n * MS, [4, 0, "rows", 6]), (n * MS + n, None)])
    rows = view("spans", saved())["rows"]
    assert [row["total"] for row in rows] == list(range(150, 50, -1))
    assert pick(rows[0], "start method vm_total vm_rows") == (150 * MS, "m150", 5, 6)


def test_the_timeline_has_a_lane_for_each_thread_and_depth(tmp_path):
    path = with_everything().save(tmp_path / "t.mp")
    lanes = {pick(lane, "thread depth"): [pick(row, "name start total") for row in lane["rows"]]
             for lane in view("timeline", path)["rows"]}
    assert lanes["compiler", 0] == [("compile", 12 * MS, 8 * MS)]
    assert lanes["compiler", 1] == [("parse", 13 * MS, MS)]
    assert lanes["GC cycles", 0] == [("gc cycle", 30 * MS, 11 * MS)]
    assert len(lanes["GC pauses", 0]) == 2
    text = jitview("--print", "timeline", path).stdout
    assert re.search(r"^compiler +0 \.{21}A{15}\.{36}$", text, re.M) and "A  compile" in text


def test_a_long_timeline_is_summarised_but_keeps_its_totals_and_its_spike(trace, saved):
    tick = trace.phase("tick")
    for batch in range(60):
        trace.steps([(batch * MS + n * 500, None if n % 2 else tick) for n in range(2000)])
    trace.span("spike", 60 * MS, 61 * MS)
    lane = view("timeline", saved())["rows"][0]
    assert len(lane["rows"]) < 20_000
    assert pick(lane, "count total") == (60_001, 31 * MS)
    assert pick(lane["rows"][-1], "name count total") == ("spike", 1, MS)


def test_marks_bound_a_window_exactly(trace, saved):
    site = trace.site(trace.method("f"), 0)
    trace.flush(9, {site: (1, 0)}).mark(10, "warm").flush(19, {site: (20, 0)}).mark(20, "done")
    trace.flush(30, {site: (300, 0)})
    counts = [view("methods", *window, saved())["total"]["count"] for window in (
        ["--to", "warm"], ["--from", "warm", "--to", "done"], ["--from", "done"])]
    assert counts == [1, 20, 300]
    assert [pick(row, "name time") for row in view("marks", saved())["rows"]] == [
        ("warm", 10), ("done", 20)]
    assert "the marks are warm, done" in jitview("--from", "hot", saved(), status=2).stderr


@pytest.fixture
def collections(trace, saved):
    trace.cycle(1, [(100 * MS, 110 * MS), (115 * MS, 120 * MS)], "alloc", budget=6 * MS)
    nursery = trace.phase("nursery", NURSERY)
    trace.steps([(200 * MS, nursery), (200 * MS, [3, 0, "reason", "full"]), (202 * MS, None)])
    trace.steps([(300 * MS, [6, 2, trace.phase("gc cycle", 3)]), (300 * MS, [3, 2, "kind", "full"]),
                 (300 * MS, [4, 2, "heap_bytes", 4096]), (300 * MS, trace.phase("gc slice", SLICE)),
                 (300 * MS, [4, 0, "cycle", 2]), (300 * MS, [3, 0, "reason", "api"]),
                 (301 * MS, nursery), (302 * MS, None), (302 * MS, trace.phase("mark")),
                 (304 * MS, None), (304 * MS, None), (304 * MS, [7, 2])])
    trace.flush(1000 * MS)
    return saved()


def test_gc_has_cycles_slices_and_phases(collections):
    table = view("gc", "--mmu-window", "100ms", collections)
    first, second = table["rows"]
    assert pick(first, "cycle reason start slices total max_pause mmu20 mmu50 mmu100") == (
        1, "alloc", 100 * MS, 2, 15 * MS, 10 * MS, 25, 70, 85)
    assert [pick(row, "slice start total budget") for row in first["rows"]] == [
        (1, 100 * MS, 10 * MS, 6 * MS), (2, 115 * MS, 5 * MS, 6 * MS)]
    assert pick(second, "kind heap_bytes") == ("full", 4096)
    assert paths(second["rows"][0], "total") == {"mark": (2 * MS,), "nursery": (MS,)}
    assert pick(table["total"],
                "cycles slices total max_pause mmu20") == (2, 3, 19 * MS, 10 * MS, 25)


def test_depth_and_min_duration_narrow_the_report(collections):
    assert [row["rows"] for row in view("gc", "--depth", "1", collections)["rows"]] == [[], []]
    table = view("gc", "--min-duration", "6ms", collections)
    assert [[row["slice"] for row in cycle["rows"]] for cycle in table["rows"]] == [[1]]
    assert table["total"]["slices"] == 3


def test_reasons_and_pauses_count_no_moment_twice(collections):
    both = report("gc-reasons,gc-pauses", collections)
    assert [pick(row, "reason kind count total") for row in both["gc-reasons"]["rows"]] == [
        ("alloc", "slice", 2, 15 * MS), ("api", "slice", 1, 4 * MS), ("full", "nursery", 1, 2 * MS),
        ("(no reason)", "nursery", 1, MS)]
    assert both["gc-reasons"]["total"]["total"] == 21 * MS
    assert [pick(row, "pause count") for row in both["gc-pauses"]["rows"]] == [
        ("2ms to 5ms", 2), ("5ms to 10ms", 1), ("10ms to 20ms", 1)]
    total = both["gc-pauses"]["total"]
    assert pick(total, "count max_pause over_budget gc_time mutator_time gc_share") == (
        4, 10 * MS, 1, 21 * MS, 979 * MS, 2.1)
    assert total["p50"] == pytest.approx(4 * MS, rel=0.01)


def test_a_window_gives_no_figure_that_it_cannot_know(trace, saved):
    trace.steps([(0, trace.phase("gc")), (0, [8, trace.phase("sweep"), 40, 0]), (100, None)])
    trace.cycle(1, [(100 * MS, 140 * MS)])
    assert paths(view("phases", "--to", "30ns", saved()), "total self") == {
        "gc": (30, None), "gc/sweep": (40, 40)}
    assert view("phases-flat", "--from", "30ns", saved())["total"]["self"] is None
    pauses = view("gc-pauses", "--from", "105ms", "--to", "135ms", saved())
    assert pick(pauses["total"], "mmu20 mmu50") == (0, None)


def test_overlapping_spans_get_lanes_up_to_a_limit_that_is_owned_up_to(trace, saved):
    task = trace.phase("task")
    trace.steps([(n, [6, n, task]) for n in range(1, 1031)]
                + [(2000, [7, n]) for n in range(1, 1031)])
    table = view("timeline", saved())
    assert len(table["rows"]) == 1024 and table["notes"][0].startswith("6 spans")


def test_percentiles_leave_out_suspended_time(trace, saved):
    work, pause = trace.phase("work"), trace.phase("", SUSPENSION)
    for start in (0, 1000, 2000):
        trace.steps([(start, work), (start + 10, pause), (start + 510, None), (start + 520, None)])
    assert paths(view("phases", saved()), "p50 p99 max") == {"work": (20, 20, 20)}


@pytest.mark.parametrize("pattern", ["small", "helper", "needle"])
def test_spans_are_filtered_before_the_longest_are_chosen(trace, saved, pattern):
    for n in range(150):
        trace.span("big", n * 2000, n * 2000 + 1000)
    trace.steps([(0, trace.phase("small")), (0, [3, 0, "of", "needle"]), (5, None)], "helper")
    assert [row["name"] for row in view("spans", "--filter", pattern, saved())["rows"]] == ["small"]
