"""The views of sampled time, against a model that keeps every sample as a list of names."""

import random
from collections import Counter

import pytest

from producer import (COMPILED, GC, MS, NANOSECONDS, NATIVE, OTHER, SAMPLED, SECOND, Producer,
                      with_hits)
from support import by, jitview, pick, report, view

NAMES = [f"{unit}.{letter}" for unit in ("app", "lib") for letter in "abc"]
TIERS = {"interpreter": 0, "jit": COMPILED, "C": NATIVE, "gc": GC}


def site_of(trace, name, line):
    return trace.site(trace.method(name, f"/src/{name[:3]}/code.x"), 2 * line, line=line)


def random_run(path, seed):
    """Returns its samples: (time, tier, [(name, line), innermost first], how many)."""
    generator, trace, samples = random.Random(seed), Producer(pid=seed), []
    for flush in range(1, 41):
        frames = [(generator.choice(NAMES), generator.randint(1, 3))
                  for _ in range(generator.randint(1, 6))]
        tier, count = generator.choice(list(TIERS)), generator.randint(1, 9)
        stack = tuple(site_of(trace, *frame) for frame in frames)
        trace.flush(flush * MS, cells=trace.sampled({stack: count}, trace.tier(tier, TIERS[tier])))
        samples.append((flush * MS, tier, frames, count))
    trace.save(path)
    return samples


def paths_of(parent, column, above=()):
    paths = {}
    for row in parent.get("rows", []):
        paths[(*above, row["name"])] = row[column]
        paths.update(paths_of(row, column, (*above, row["name"])))
    return {path: value for path, value in paths.items() if value}


@pytest.mark.parametrize("options, is_shown, start", [
    ([], lambda name: True, 0),
    (["--from", "20.5ms"], lambda name: True, 20.5 * MS),
    (["--hide", "lib/*"], lambda name: name.startswith("app"), 0),
    (["--only", "/lib/", "--only", "nothing"], lambda name: name.startswith("lib"), 0)])
def test_every_figure_is_that_of_the_naive_model(tmp_path, options, is_shown, start):
    samples = random_run(tmp_path / "1.mp", 1) + random_run(tmp_path / "2.mp", 2)
    own, total, lines, tiers, down, ends, up = (Counter() for _ in range(7))
    for _, tier, frames, count in (sample for sample in samples if sample[0] >= start):
        frames = [frame for frame in frames if is_shown(frame[0])]
        names = [name for name, _ in frames] or ["(hidden)"]
        own[names[0]] += count * MS
        tiers[tier] += count * MS
        ends[tuple(names[::-1])] += count * MS
        lines.update({frame: count * MS for frame in frames[:1]})
        total.update({name: count * MS for name in names})
        down.update({tuple(names[::-1][:n + 1]): count * MS for n in range(len(names))})
        up.update({tuple(names[:n + 1]): count * MS for n in range(len(names))})
    tables = report("time,stacks,callers,tiers,methods", *options, *tmp_path.glob("*.mp"))
    whole, methods = sum(own.values()), tables["time"]["rows"]
    assert {row["name"]: pick(row, "self total samples") for row in methods} == {
        name: (own[name], total[name], own[name] // MS) for name in total}
    assert [row["self"] for row in methods] == sorted((own[name] for name in total), reverse=True)
    assert all(row["total_share"] == pytest.approx(100 * row["total"] / whole) for row in methods)
    assert {(row["name"], line["line"]): line["self"]
            for row in methods for line in row["rows"]} == lines
    assert paths_of(
        tables["stacks"],
        "total") == down and paths_of(
        tables["stacks"],
        "self") == ends
    assert paths_of(tables["callers"], "total") == up
    assert {row["tier"]: row["time"] for row in tables["tiers"]["rows"]} == tiers
    assert {row["name"]: row["self"] for row in tables["methods"]["rows"]} == {
        name: own[name] for name in NAMES if is_shown(name)}
    assert tables["time"]["total"]["self"] == tables["stacks"]["total"]["total"] == whole


@pytest.fixture
def trace():
    return Producer()


def test_cut_stacks_and_lost_samples_are_marked_and_keep_the_total(trace, tmp_path):
    leaf, caller = site_of(trace, "app.a", 1), site_of(trace, "app.b", 1)
    trace.flush(MS, cells={**trace.sampled({(leaf, caller): 5, (): 1}),
                           **trace.sampled({(leaf,): 3}, flags=OTHER),
                           trace.cell("lost_time", unit=NANOSECONDS): MS,
                           trace.cell("lost_samples"): 1})
    tables = report("stacks,summary,tiers", trace.save(tmp_path / "t.mp"))
    assert paths_of(tables["stacks"], "self") == {
        ("app.b", "app.a"): 5 * MS, ("(stack cut)", "app.a"): 3 * MS, ("(no method)",): MS,
        ("(lost samples)",): MS}
    assert tables["stacks"]["notes"] == ["Times are from 9 samples; 1 more were lost."]
    assert by("name", tables["summary"])["lost_samples"]["value"] == 1
    assert tables["tiers"]["total"]["time"] == 10 * MS


def test_a_stack_past_the_deepest_tree_is_marked_as_cut(trace, tmp_path):
    site, stack = site_of(trace, "app.a", 1), 0
    for _ in range(10_000):
        stack = trace.define(3, site, stack)
    trace.flush(MS, cells={trace.cell("time", "", site, 0, stack, NANOSECONDS, SAMPLED): MS})
    rows = by("name", view("time", trace.save(tmp_path / "t.mp")))
    assert pick(rows["app.a"], "self total") == (MS, MS) and rows["(stack cut)"]["total"] == MS


def test_samples_with_no_time_give_shares_and_say_why(trace, tmp_path):
    cells = {trace.cell("samples", "", site_of(trace, name, 1), flags=SAMPLED): count
             for name, count in [("app.a", 1), ("app.b", 3)]}
    table = view("time", trace.flush(MS, cells={**cells, **trace.cpu(2 * SECOND)})
                 .save(tmp_path / "t.mp"))
    assert [pick(row, "name self total self_share samples") for row in table["rows"]] == [
        ("app.b", None, None, 75, 3), ("app.a", None, None, 25, 1)]
    assert "not times" in table["notes"][0] and "2.00s of CPU" in table["notes"][0]


def test_the_summary_has_both_clocks_and_the_time_on_slow_paths(trace, tmp_path):
    slow, fast = site_of(trace, "app.a", 1), site_of(trace, "app.a", 2)
    trace.flush(SECOND, {slow: (100, 300), fast: (600, 0)},
                {**trace.cpu(100 * MS), **trace.sampled({(slow,): 40, (fast,): 60})})
    table = view("summary", trace.save(tmp_path / "t.mp"))
    figures = {row["name"]: row["value"] for row in table["rows"]}
    assert pick(figures, "wall_time cpu_time hits slow slow_path_time") == (
        SECOND, 100 * MS, 1000, 300, 30 * MS)
    assert "mostly waits" in table["notes"][0]
    jitview("--check", "summary[cpu_time].value <= 100ms", "--check", "time[app.a].self_share > 99",
            tmp_path / "t.mp")
    assert view("counters", tmp_path / "t.mp")["rows"] == []


def test_a_trace_with_no_samples_says_how_to_get_them(tmp_path):
    path = with_hits(tmp_path / "t.mp", {"f": {0: (1, 1)}})
    for name in ("summary", "time", "stacks", "callers", "tiers"):
        assert "jitview --profile" in jitview("--print", name, path).stdout
    assert by("name", view("summary", path))["cpu_time"]["value"] is None


def test_hits_that_are_samples_are_labelled(trace, tmp_path):
    trace.events[1].append(SAMPLED)
    tables = report("methods,opcodes", trace.flush(MS, {site_of(trace, "app.a", 1): (5, 5)})
                    .save(tmp_path / "t.mp"))
    assert tables["trace"]["sampled_hits"] and tables["methods"]["rows"][0]["sampled"]
    assert "not scaled up" in tables["opcodes"]["notes"][0]


def test_folded_stacks_are_time(trace, tmp_path):
    leaf, caller = site_of(trace, "app.a", 1), site_of(trace, "app.b", 1)
    trace.flush(MS, cells=trace.sampled({(leaf, caller): 5, (caller,): 2})).save(tmp_path / "t.mp")
    assert jitview("--export", "folded", tmp_path / "t.mp").stdout == (
        "app.b 2000000\napp.b;app.a 5000000\n")


def test_hiding_a_unit_takes_its_counts_out_of_every_view(trace, tmp_path):
    own, other = site_of(trace, "app.a", 1), site_of(trace, "lib.a", 1)
    exits = {trace.cell("exit", "guard", own, subject=trace.stack(other, own)): 2,
             trace.cell("exit", "guard", other): 5}
    path = trace.flush(MS, {own: (10, 1), other: (200, 9000)}, exits).save(tmp_path / "t.mp")
    tables = report("opcodes,exits,findings", "--hide", "lib", path)
    assert tables["opcodes"]["total"]["count"] == 11 and tables["findings"]["rows"] == []
    assert tables["exits"]["rows"][0]["rows"][0]["rows"][0]["stack"] == "app.a:1"
    assert tables["exits"]["total"]["count"] == 2
    result = jitview("--only", "typo", "--check", "findings.count == 0", path, status=1)
    assert "leave no unit" in result.stderr


def test_text_hides_small_rows_and_says_how_many(trace, tmp_path):
    stacks = {(site_of(trace, "app.a", 1),): 999, (site_of(trace, "app.b", 1),): 1}
    path = trace.flush(MS, cells=trace.sampled(stacks)).save(tmp_path / "t.mp")
    text = jitview("--print", "time", path).stdout
    assert "app.b" not in text and "1 row below 0.5% hidden" in text
    for option in (["--min-count", 0], ["--filter", "app.b"]):
        assert "app.b" in jitview("--print", "time", *option, path).stdout


def test_people_read_labels_and_programs_get_names(trace, tmp_path):
    method = trace.define(
        1, "Ledger", None, "Ledger.parse(Ljava/lang/String;)V", 0, "parse(String)")
    trace.flush(MS, cells=trace.sampled({(trace.site(method, 0),): 1})).save(tmp_path / "t.mp")
    text = jitview("--print", "time,top1", "--check", "time[*Ljava*].samples == 1",
                   tmp_path / "t.mp").stdout
    assert text.count("parse(String)") == 2 and text.count("Ljava") == 1
    assert "Ljava" in view("time", tmp_path / "t.mp")["rows"][0]["name"]
