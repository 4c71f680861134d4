"""Merging traces loses no finding, doubles none and swells no gain."""

import itertools

import pytest

from made_up import Run, gains
from producer import GC, MS, SECOND
from support import TRACES, pick, view
from test_thresholds import CASES


def places(*traces):
    return [pick(row, "what method") for row in view("findings", *traces)["rows"]]


@pytest.mark.parametrize("make, what, value, fixed, _",
                         [case for case in CASES if case.values[-1]])
def test_merging_loses_no_finding_and_doubles_none(tmp_path, make, what, value, fixed, _):
    runs = [Run(pid=number, start=number * 100 * SECOND) for number in (1, 2, 3)]
    for run in runs[:2]:
        make(run, value, **fixed)
    runs[2].until(90_000, runs[2].ran(90_000, runs[2].line("long"), tier=runs[2].jit()),
                  hits={runs[2].line("long", hits=True): (10**10, 0)})
    paths = [run.save(tmp_path / f"{number}.mp") for number, run in enumerate(runs)]
    (alone,) = [place for place in places(paths[0]) if place[0] == what]
    assert [place for place in places(*paths) if place[0] == what] == [alone]


def test_a_finding_that_only_some_traces_show_has_their_gain(tmp_path):
    paths = []
    for number, collecting in enumerate([300, 200, 0, 0, 0]):
        run = Run(pid=number)
        run.until(1000, run.ran(collecting, tier=run.tier("gc", GC)), run.ran(1000 - collecting))
        paths.append(run.save(tmp_path / f"{number}.mp"))
    (finding,) = view("findings", *paths)["rows"]
    assert pick(finding, "gain cost") == (500 * MS, 10)
    assert finding["evidence"].startswith(f"In {paths[0]}: Collecting garbage took 300ms.")


def test_a_longer_trace_does_not_swell_the_gain_of_a_wait(tmp_path):
    short, long = Run(pid=1), Run(pid=2)
    for number in range(4):
        short.until(1000, short.ran(250, thread=f"w{number}"),
                    short.waited("lock", {(short.line("f"),): 750}, thread=f"w{number}"))
    long.until(20_000, long.ran(20_000))
    assert gains(view("findings", short.save(tmp_path / "1.mp"),
                      long.save(tmp_path / "2.mp"))["rows"]) == [("contended lock", 750)]


def test_a_finding_of_one_trace_keeps_its_line_where_sites_have_no_index(tmp_path):
    hot, other = Run(pid=1), Run(pid=2)
    for run, slow_line, hits in (hot, 5, 1000), (other, 0, 10**9):
        run.until(1, hits={run.site(run.method("f"), None, line=line):
                           (0, hits) if line == slow_line else (hits, 0) for line in (4, 5, 6)})
    rows = view("findings", hot.save(tmp_path / "1.mp"), other.save(tmp_path / "2.mp"))["rows"]
    assert [pick(row, "what line") for row in rows] == [("low typerate", 5)]


def test_a_finding_of_one_trace_keeps_its_method_among_namesakes(tmp_path):
    hot, other = Run(pid=1), Run(pid=2)
    other.until(1, hits={other.line(*namesake, hits=True): (10**9, 0) for namesake in [
        ("g", 21, "app.x", 20), ("f", 21, "other.x", 20), ("f", 21, "app.x", 10),
        ("f", 21, "app.x", 21)]})
    hot.until(1, hits={hot.line("f", 21, "app.x", 20, hits=True): (0, 1000)})
    [row] = view("findings", other.save(tmp_path / "1.mp"), hot.save(tmp_path / "2.mp"))["rows"]
    [alone] = view("findings", tmp_path / "2.mp")["rows"]
    assert pick(row, "what where unit method") == pick(alone, "what where unit method")


def test_merging_the_sample_traces_loses_no_kind_of_finding():
    alone = {path: {what for what, _ in places(path)} for path in TRACES.glob("*.mp")}
    for first, second in itertools.combinations(sorted(alone), 2):
        assert alone[first] | alone[second] <= {what for what, _ in places(first, second)}


def test_any_number_of_traces_keep_a_recompiled_method(tmp_path):
    for number in range(20):
        run = Run(pid=number)
        for turn in range(20):
            run.compiled(turn, run.method("f"), run.jit()).invalidated(turn, run.method("f"), "x")
        with open(tmp_path / "all.mp", "ab") as file:
            file.write(run.data())
    assert places(tmp_path / "all.mp") == [("recompiled again and again", "f")]
