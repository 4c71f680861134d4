"""The causes view, and the findings that causes make."""

import random

import pytest

from producer import (CALLEES, COMPILED, COUNTED, HOOKS, LINE, METHOD, MS, NATIVE, NOT_NATIVE,
                      SECOND, UNCOMPILED, Producer)
from support import jitview, pick, view


@pytest.fixture
def trace():
    return Producer()


@pytest.fixture
def findings(trace, tmp_path):
    return lambda *options: view("findings", *options, trace.save(tmp_path / "t.mp"))


def site_in(trace, name, line=1, index=0, unit="app.x"):
    return trace.site(trace.method(name, unit), index, line=line)


def test_causes_are_listed_with_their_sites_and_beside_top10(trace, tmp_path):
    first, second = site_in(trace, "f", 3), site_in(trace, "g", 8)
    hook, none = trace.cause("a hook", "Drop it."), trace.cause("no fast form")
    trace.flush(MS, {first: (0, 300), second: (0, 100)}, {
        trace.miss(first, hook, "Proxy"): 300, trace.miss(second, none, "int % int"): 100})
    top, other = view("causes", trace.save(tmp_path / "t.mp"))["rows"]
    assert pick(top, "cause fixable slow share advice") == ("a hook", True, 300, 75, "Drop it.")
    assert pick(other, "fixable advice") == (False, None)
    assert pick(top["rows"][0], "method unit line bcIndex bytecode slow detail") == (
        "f", "app.x", 3, 0, "LOAD", 300, "Proxy")
    lines = jitview("--print", "top1", tmp_path / "t.mp").stdout.splitlines()
    assert lines[1].split() == "bcIndex bytecode count fast slow typerate line cause".split()
    assert lines[2].endswith("3  a hook")


def test_one_cause_is_one_finding_that_points_at_its_origin(trace, findings, tmp_path):
    (tmp_path / "app.x").write_text("one\n    Config.calls += 1\n")
    cause = trace.cause("class written", "Keep it elsewhere.", 25, "Each use pays")
    writer = site_in(trace, "writer", 2)
    sites = [site_in(trace, f"reader{n}", 10 + n) for n in range(13)]
    misses = {trace.miss(site, cause, "Config", writer * (site ==
                         sites[4])): 10**5 for site in sites}
    trace.flush(SECOND, dict.fromkeys(sites, (0, 10**5)), {**misses, **trace.cpu(325 * MS)})
    finding, = findings("--source-root", tmp_path)["rows"]
    assert pick(finding, "gain cost method unit line cause source") == (
        13 * 25 * 10**5, 10, "writer", "app.x", 2, "class written", "Config.calls += 1")
    assert len(finding["rows"]) == 13
    assert jitview("--print", "findings", tmp_path / "t.mp", cwd=tmp_path).stdout == """\
1. About 32.5ms (10.0%): class written, at app.x:2 in writer, LOAD at 0
       Config.calls += 1
   Config. Each use pays. Seen 1,300,000 times, at 13 sites.
   Change: Keep it elsewhere.

Gains are estimates, from counts and the usual cost of each cause.
"""


def test_a_site_with_no_cure_is_no_finding(trace, findings):
    site = site_in(trace, "f")
    trace.flush(MS, {site: (0, 10**6)}, {trace.miss(site, trace.cause("no fast form")): 10**6,
                                         **trace.sampled({(site,): 100})})
    assert findings()["total"]["count"] == 0


def test_time_outranks_counts_and_is_scaled_by_the_share_of_hits(trace, findings):
    often, costly = site_in(trace, "often"), site_in(trace, "costly")
    trace.flush(MS, {often: (0, 10**6), costly: (500, 500)}, {
        trace.miss(often, trace.cause("cheap", "a", 100)): 10**6,
        trace.miss(costly, trace.cause("dear", "b", 1, saving=80)): 500,
        **trace.sampled({(often,): 10, (costly,): 190})})
    assert [pick(row, "cause gain cost") for row in findings()["rows"]] == [
        ("dear", 76 * MS, 38), ("cheap", 10 * MS, 5)]


@pytest.mark.parametrize("reach, samples", [
    (0, 1 + 2), (LINE, 1 + 2 + 4), (METHOD, 1 + 2 + 4 + 8), (UNCOMPILED, 1),
    (HOOKS, 1 + 2 + 16 + 32), (CALLEES, 1 + 2 + 16 + 32 + 64 + 128),
    (CALLEES | NOT_NATIVE, 1 + 2 + 16 + 64 + 128)])
def test_a_cause_claims_the_time_within_its_reach(trace, findings, reach, samples):
    site, beside, far = (site_in(trace, "f", *place) for place in [(1, 0), (1, 2), (2, 4)])
    hook, deep = site_in(trace, "hook"), site_in(trace, "deep")
    builtin = site_in(trace, "len", 0, unit="")
    trace.flush(MS, cells={
        trace.miss(site, trace.cause("c", "cure", reach=reach)): 1,
        **trace.sampled({(site,): 1, (beside,): 4, (far,): 8, (hook, site): 16,
                         (deep, hook, site): 64, (deep, site, hook, site, hook): 0}),
        **trace.sampled({(deep, hook, site, hook, site): 128}),
        **trace.sampled({(site,): 2}, trace.tier("jit", COMPILED)),
        **trace.sampled({(builtin, hook, site): 32}, trace.tier("C", NATIVE))})
    assert findings()["rows"][0]["gain"] == samples * MS


def test_hiding_a_callee_does_not_make_its_time_a_gain(trace, findings):
    site, callee = site_in(trace, "f"), site_in(trace, "g", unit="lib.x")
    trace.flush(MS, cells={trace.miss(site, trace.cause("c", "cure")): 1,
                           **trace.sampled({(site,): 10, (callee, site): 90})})
    assert findings("--hide", "lib")["rows"][0]["gain"] == 10 * MS


@pytest.mark.parametrize("seed", range(5))
def test_costs_never_add_up_to_more_than_the_run(trace, findings, seed):
    generator = random.Random(seed)
    sites = [site_in(trace, f"m{n % 3}", n, n) for n in range(1, 7)]
    cells = trace.sampled({tuple(generator.sample(sites, 3)): 9 for _ in range(20)})
    for n, site in enumerate(sites):
        reach = generator.choice([CALLEES, METHOD | CALLEES, COUNTED])
        cells[trace.miss(site, trace.cause(f"c{n}", "cure", MS, reach=reach))] = 100
    trace.flush(MS, cells=cells)
    assert 90 < sum(row["cost"] for row in findings()["rows"]) <= 100


def test_own_code_libraries_and_groups_are_apart_but_ranked_together(trace, findings, tmp_path):
    cause = trace.cause("c", "cure", 10)
    own, library = site_in(trace, "own"), site_in(trace, "theirs", unit="lib.x")
    trace.source("lib.x", library=True).flush(MS, cells={
        **trace.cpu(10 * MS), trace.miss(own, cause): 10**4, trace.miss(library, cause): 10**5,
        trace.miss(own, cause, group="Other"): 2 * 10**4})
    assert [pick(row, "method library cost") for row in findings()["rows"]] == [
        ("theirs", True, 10), ("own", False, 2), ("own", False, 1)]


def test_where_slow_paths_hold_little_it_says_so_first(trace, findings, tmp_path):
    site, match = site_in(trace, "lex"), site_in(trace, "re.match", 0, unit="")
    trace.flush(MS, {site: (0, 1000)}, {
        trace.miss(site, trace.cause("c", "cure")): 1000, **trace.sampled({(site,): 2}),
        **trace.sampled({(match, site): 98}, trace.tier("C", NATIVE))})
    assert findings()["notes"][0] == (
        "Slow paths hold little of this run: about 2.0%. The time is in re.match (98.0%) and "
        "lex (2.0%). Native code takes 98.0%.")
    assert jitview("--print", "findings", tmp_path / "t.mp").stdout.startswith("Slow paths hold")


def test_a_cause_explains_exits_and_counters_of_its_name_once(trace, findings):
    site, seldom = site_in(trace, "f"), site_in(trace, "g")
    for name in ("guard", "send/fallback", "rare"):
        trace.cause(name, f"Cure {name}.", 100)
    trace.flush(MS, cells={
        **trace.cpu(10 * MS), trace.cell("exit", "guard", site): 20_000,
        trace.cell("exit", "rare", seldom): 999, trace.cell("counter", "guard"): 20_000,
        trace.cell("counter", "send/fallback"): 30_000})
    assert [pick(row, "what gain where") for row in findings()["rows"]] == [
        ("send/fallback", 3 * MS, "sites not recorded"),
        ("guard", 2 * MS, "app.x:1 in f, LOAD at 0")]


def test_a_cause_of_unknown_cost_goes_by_its_hits(trace, findings):
    hot, cold = site_in(trace, "hot"), site_in(trace, "cold")
    trace.flush(MS, {hot: (5990, 4000), cold: (0, 10)}, {trace.miss(
        hot, trace.cause("a", "cure")): 4000, trace.miss(cold, trace.cause("b", "cure")): 10})
    assert [pick(row, "cause gain cost") for row in findings()["rows"]] == [("a", None, 40)]


@pytest.mark.parametrize("detail, start", [("the loop stays slow", "The loop stays slow."),
                                           ("theme is a property", "theme is a property."),
                                           ("a + b on lists", "a + b on lists.")])
def test_a_detail_starts_a_sentence_but_names_keep_their_case(trace, findings, detail, start):
    site, cause = site_in(trace, "f"), trace.cause("a hook", "Drop it.", 100)
    trace.flush(MS, {site: (0, 9000)}, {trace.miss(site, cause, detail): 9000})
    assert findings()["rows"][0]["evidence"].startswith(start)
