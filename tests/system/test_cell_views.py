"""counters, gauges, ratios, histograms, exits, types, calls and inlining."""

import pytest

from producer import BYTES, MS, NANOSECONDS, OTHER, SAMPLED, Producer
from support import by, jitview, pick, view


@pytest.fixture
def trace():
    return Producer()


@pytest.fixture
def shown(trace, tmp_path):
    """Flushes some cells, and gives a view of the trace."""
    def show(name, cells, *arguments):
        return view(name, *arguments, trace.flush(trace.latest + MS, cells=cells).save(
            tmp_path / "t.mp"))
    return show


def test_counters_sum_into_groups_with_dynamic_and_static_shares(trace, shown):
    trace.cell("counter", "exit/never")
    table = shown(
        "counters", {
            trace.cell("counter", "exit/guard/type"): 60,
            trace.cell("counter", "exit/guard/shape"): 15,
            trace.cell("counter", "exit/overflow"): 25,
            trace.cell("counter", r"ccall/Integer#\/"): 300,
            trace.cell("code_sites", "exit/guard/type"): 1,
            trace.cell("code_sites", "exit/overflow"): 3})
    groups = by("name", table)
    assert pick(groups["exit"], "count share sites") == (100, 25, 4)
    assert [pick(row, "name count share static_share") for row in groups["exit"]["rows"]] == [
        ("guard", 75, 75, 25), ("overflow", 25, 25, 75), ("never", 0, 0, None)]
    assert list(by("name", groups["ccall"])) == ["Integer#/"]
    assert table["total"]["count"] == 400


def test_counter_totals_never_mix_units(trace, shown):
    table = shown("counters", {trace.cell("counter", "compile/methods"): 5,
                               trace.cell("counter", "compile/time", unit=NANOSECONDS): 7000,
                               trace.cell("counter", "code", unit=BYTES): 64})
    assert [pick(row, "name unit count share") for row in table["rows"]] == [
        ("code", "bytes", 64, 100), ("compile", "count", 5, 100),
        ("compile", "nanoseconds", 7000, 100)]
    assert pick(table["total"], "count bytes time") == (5, 64, 7000)


def test_gauges_keep_their_last_lowest_and_highest(trace, shown):
    gauge = trace.cell("gauge", "level")
    for time, reading in enumerate([4, -9, 30], 1):
        trace.flush(time * MS, cells={gauge: reading})
    assert pick(shown("gauges", {gauge: 7})["rows"][0], "last min max") == (7, -9, 30)
    assert pick(shown("gauges", {}, "--from", "3.5ms")["rows"][0], "last min max") == (7, 7, 30)


def test_ratios_take_whole_groups(trace, shown):
    trace.define(7, "in JIT", "jit", ["jit", "vm"])
    trace.define(7, "mixed", "jit", ["vm", "time"])
    trace.cell("counter", "time", unit=NANOSECONDS)
    trace.define(7, "unused", "none", ["nothing"])
    table = shown("ratios", {trace.cell("counter", "jit/a"): 2, trace.cell("counter", "jit/b"): 1,
                             trace.cell("counter", "jitter"): 99, trace.cell("counter", "vm"): 1})
    assert [pick(row, "name value part whole") for row in table["rows"]] == [
        ("in JIT", 75, 3, 4), ("mixed", None, 3, None), ("unused", None, None, None)]


def test_histograms_list_buckets_in_order(trace, shown):
    table = shown("histograms", {trace.cell("bucket", "size", 0, 10, 100): 1,
                                 trace.cell("bucket", "size", 0, 10, flags=OTHER): 1,
                                 trace.cell("bucket", "size", 0, 10, 20): 2})
    assert [pick(row, "from to count share") for row in table["rows"][0]["rows"]] == [
        (20, 30, 2, 50), (100, 110, 1, 25), ("(other)", None, 1, 25)]


def test_exits_by_reason_site_and_sampled_stack(trace, shown):
    site = trace.site(trace.method("inner"), 4, "send", 12, hits=False)
    stack = trace.stack(trace.site(trace.method("middle"), 0, line=20, hits=False),
                        trace.site(trace.method("main"), 8, hits=False))
    table = shown("exits", {trace.cell("exit", "guard", site, subject=stack, flags=SAMPLED): 10,
                            trace.cell("exit_skipped", "guard", site): 80,
                            trace.cell("exit", "guard_shape", site): 10})
    guard = table["rows"][0]
    assert pick(guard, "reason count share") == ("guard", 90, 90)
    assert pick(guard["rows"][0],
                "method bcIndex bytecode line count") == ("inner", 4, "send", 12, 90)
    assert [pick(row, "stack count sampled") for row in guard["rows"][0]["rows"]] == [
        ("(skipped)", 80, False), ("middle:20 < main@8", 10, True)]
    assert "samples" in table["notes"][0]
    assert list(by("reason", shown("exits", {}, "--reason", "guard"))) == ["guard"]
    assert list(by("reason", shown("exits", {}, "--reason", "*shape"))) == ["guard_shape"]
    assert shown("methods", {})["rows"][0]["rows"][0]["exits"] == 100


@pytest.mark.parametrize("types, other, shape", [
    (1, 0, "monomorphic"), (2, 0, "polymorphic"), (4, 0, "polymorphic"), (5, 0, "megamorphic"),
    (1, 1, "megamorphic")])
def test_a_sites_shape(trace, shown, types, other, shape):
    site = trace.site(trace.method("f"), 0)
    cells = {trace.cell("type", "", site, 0, trace.type(f"T{n}")): 5 for n in range(types)}
    table = shown("types", {**cells, trace.cell("type", "", site, flags=OTHER): other})
    assert pick(table["rows"][0]["rows"][0], "shape count") == (shape, 5 * types + other)


def test_types_for_all_tuples_or_one(trace, shown):
    site = trace.site(trace.method("f"), 0)
    ints, strings = trace.tuple("Int"), trace.tuple("Str")
    box = trace.type("Scalar", 2, trace.type("Any", 1))
    callee = trace.method("g")
    table = shown(
        "types", {
            trace.cell("type", "", site, ints, box): 5,
            trace.cell("type", "", site, strings, box): 1,
            trace.cell("type", "", site, strings, trace.type("Str")): 2,
            trace.cell("callee", "", site, ints, callee): 9,
            trace.cell("outer", "", site, ints, callee): 4,
            trace.cell("arguments", "", site, ints, strings): 9,
            trace.cell("dispatch", "", site, ints, 3): 7,
            trace.cell("value", "42", site, ints): 1})
    assert [
        pick(row, "kind name count share outer")
        for row in table["rows"][0]["rows"][0]["rows"]] == [
            ("type", "RW Scalar of Any (type object)", 6, 75, None), ("type", "Str", 2, 25, None),
            ("callee", "g", 9, 100, 4), ("dispatch", "3", 7, 100, None),
            ("value", "42", 1, 100, None), ("arguments", "(Str)", 9, 100, None)]
    narrowed = shown("types", {}, "--tuple", "(Int)")["rows"][0]["rows"][0]
    assert pick(narrowed, "shape count") == ("monomorphic", 5)
    assert shown("methods", {})["rows"][0]["rows"][0]["types"].endswith("75%, Str 25%")


def test_calls_add_upward_and_say_when_they_are_samples(trace, shown, tmp_path):
    method = trace.method("f")
    ints, strings = trace.tuple("Int", "Int"), trace.tuple("Str", "Int")
    table = shown(
        "calls", {
            trace.cell("calls", "two", method, ints, flags=SAMPLED): 8,
            trace.cell("osr", "two", method, ints): 1,
            trace.cell("depth", "two", method, ints): 3,
            trace.cell("calls", "two", method, strings): 2,
            trace.cell("depth", "two", method, strings): 9,
            trace.cell("calls", "", method): 5})
    columns = "name hits osr_hits max_depth"
    row = table["rows"][0]
    assert pick(row, columns + " sampled") == ("f", 15, 1, 9, True)
    assert [pick(child, columns) for child in row["rows"]] == [
        ("two", 10, 1, 9), ("(no signature)", 5, 0, None)]
    assert [pick(child, columns) for child in row["rows"][0]["rows"]] == [
        ("(Int, Int)", 8, 1, 3), ("(Str, Int)", 2, 0, 9)]
    assert "samples, not executions" in jitview("--print", "calls", tmp_path / "t.mp").stdout


def test_inlining_by_caller_and_by_reason(trace, shown):
    caller = trace.method("caller")
    refused = ("too big", trace.site(caller, 9), 0, trace.method("big"))
    table = shown("inlining", {
        trace.cell("decisions", *refused): 3, trace.cell("size", *refused): 400,
        trace.cell("frequency", *refused): 70, trace.cell("locals", *refused): 6,
        trace.cell("runs", *refused): 5000,
        trace.cell("decisions", "hot", trace.site(caller, 2), 1, trace.method("small")): 1})
    assert pick(table["rows"][0], "name decisions refused") == ("caller", 4, 3)
    assert [pick(row, "callee bcIndex inlined reason size frequency locals runs")
            for row in table["rows"][0]["rows"]] == [
        ("small", 2, True, "hot", None, None, None, None),
        ("big", 9, False, "too big", 400, 70, 6, 5000)]
    assert [pick(row, "reason inlined decisions share")
            for row in shown("inlining-reasons", {})["rows"]] == [
        ("too big", False, 3, 75), ("hot", True, 1, 25)]
    assert [site["inlining"] for site in by("name", shown("methods", {}))["caller"]["rows"]] == [
        "inlined small", "not big: too big"]


def test_a_merged_gauge_is_the_latest_reading_in_either_order_of_files(tmp_path):
    for name, start, time, reading in [("late", 5, 1, 7), ("early", 1, 3, 9)]:
        trace = Producer(start=start * 10**9)
        trace.flush(time * MS, cells={trace.cell("gauge", "level"): reading}).save(tmp_path / name)
    for order in (["late", "early"], ["early", "late"]):
        row, = view("gauges", *(tmp_path / name for name in order))["rows"]
        assert pick(row, "last min max") == (7, 7, 9)


def test_text_hides_counters_of_zero_and_says_how_many(trace, tmp_path):
    cells = {trace.cell("counter", f"exit/{name}"): count
             for name, count in [("seen", 2), ("never", 0), ("nor", 0)]}
    path = trace.flush(MS, cells=cells).save(tmp_path / "t.mp")
    text = jitview("--print", "counters", path).stdout
    assert "seen" in text and "never" not in text and "2 rows of zero hidden" in text
    assert len(view("counters", path)["rows"][0]["rows"]) == 3
