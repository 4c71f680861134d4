"""Each kind of finding, and the near misses that must not be one."""

import pytest

from producer import MS, Producer
from support import jitview, pick, view


@pytest.fixture
def trace():
    return Producer()


@pytest.fixture
def findings(trace, tmp_path):
    return lambda: view("findings", trace.save(tmp_path / "t.mp"))["rows"]


def test_a_clean_program_has_none(trace, findings, tmp_path):
    method = trace.method("f")
    trace.flush(MS, {trace.site(method, 0): (10**6, 2), trace.site(method, 2): (0, 999)})
    trace.cycle(1, [(2 * MS, 4 * MS)], budget=2 * MS)
    assert findings() == []
    assert jitview("--print", "findings", tmp_path / "t.mp").stdout == "No findings.\n"
    jitview("--check", "findings.count == 0", tmp_path / "t.mp")


def test_slow_sites_are_ranked_by_cost_and_name_their_types(trace, findings):
    method = trace.method("area", "lib/shapes.x")
    poly, mega, fast = (trace.site(method, index, "LOAD_ATTR", 10 + index) for index in range(3))
    cells = {trace.cell("type", "", poly, 0, trace.type(name)): 20_000 for name in "AB"}
    cells.update({trace.cell("type", "", mega, 0, trace.type(name)): 100 for name in "ABCDEF"})
    trace.flush(MS, {poly: (20_000, 20_000), mega: (0, 30_000), fast: (30_000, 0)}, cells)
    first, second = findings()
    assert pick(first, "what cost") == ("low typerate, megamorphic", 30)
    assert second == {"what": "low typerate", "cost": 20,
                      "where": "shapes.x:10 in area, LOAD_ATTR at 0", "method": "area",
                      "unit": "lib/shapes.x", "line": 10, "library": False, "cause": None,
                      "kind": "jit", "advice": None, "gain": None, "source": None, "rows": [],
                      "evidence": "typerate 50.0%, 20,000 slow hits; saw A 50%, B 50%"}


def test_a_site_that_turned_slow_says_when(trace, findings):
    turning, warming = (trace.site(trace.method(name), 0) for name in ("turning", "warming"))
    for flush in range(1, 41):
        trace.flush(flush * 100 * MS, {turning: (5000, 0) if flush <= 38 else (1000, 4000),
                                       warming: (0, 5000) if flush <= 2 else (5000, 0)})
    (finding,) = findings()
    assert finding["what"] == "turned slow" and "turning" in finding["where"]
    assert finding["evidence"].startswith("typerate 100.0% until 3.80s, then 20.0%")


def test_an_exit_storm_at_a_site(trace, findings):
    stormy, calm = (trace.cell("exit", "guard", trace.site(trace.method(name), 0, hits=False))
                    for name in ("stormy", "calm"))
    trace.flush(100 * MS, cells={stormy: 10, calm: 500}).flush(200 * MS, cells={stormy: 9490})
    assert [pick(row, "what cost evidence") for row in findings()] == [
        ("exit storm", 95, "9,500 exits: guard; peak at 200ms")]


def test_an_exit_storm_from_counters_alone(trace, findings):
    trace.flush(
        MS, cells={trace.cell("counter", "exit/guard"): 5000,
                   trace.cell("counter", "x"): 10**6})
    assert [pick(row, "what where") for row in findings()] == [("exit storm", "exit/guard")]


def test_a_hot_call_that_no_tier_inlined(trace, findings):
    caller, callee = trace.method("caller"), trace.method("callee")
    never, later = trace.site(caller, 1, hits=False), trace.site(caller, 2, hits=False)
    for decision in [("too big", never, 0), ("too big", later, 0), ("hot", later, 1)]:
        trace.flush(MS, cells={trace.cell("decisions", *decision, callee): 1,
                               trace.cell("frequency", *decision, callee): 8000})
    assert [pick(row, "what cost where evidence") for row in findings()] == [
        ("not inlined", 50, "caller, LOAD at 1", "too big: 8,000 calls of callee")]


def test_slices_over_budget(trace, findings):
    trace.cycle(1, [(0, 4 * MS), (10 * MS, 20 * MS), (98 * MS, 100 * MS)], budget=3 * MS)
    (finding,) = findings()
    assert pick(finding, "what cost where") == ("slices over budget", 8, "GC slice at 10.0ms")
    assert "10.0ms of a budget of 3.00ms" in finding["evidence"]


def test_only_people_get_the_short_list(trace, findings, tmp_path):
    trace.flush(MS, {trace.site(trace.method(f"m{n}"), 0): (0, 5000 - n) for n in range(23)})
    assert len(findings()) == 23
    text = jitview("--print", "findings", tmp_path / "t.mp").stdout
    assert text.count("low typerate") == 20 and "3 more" in text
    assert "m22" in jitview("--print", "findings", "--filter", "m22", tmp_path / "t.mp").stdout


@pytest.mark.parametrize("fast, count", [(89_999, 1), (90_000, 0)])
def test_a_typerate_is_low_below_90_percent(trace, findings, fast, count):
    trace.flush(MS, {trace.site(trace.method("f"), 0): (fast, 10_000)})
    assert len(findings()) == count
