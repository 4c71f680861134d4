"""methods, topN, opcodes and typedops, with the options that every table has."""

import re

import pytest

from producer import MS, Producer, with_everything, with_hits
from support import all_views, by, jitview, pick, report, view

MOST = 2**64 - 1


@pytest.fixture
def twelve(tmp_path):
    methods = {f"m{n}": {2: (n * 90_000, n * 10_000), 0: (50, 0)} for n in range(1, 13)}
    return with_hits(tmp_path / "t.mp", methods)


def names(table):
    return [row["name"] for row in table["rows"]]


def test_top10_is_ten_tables_with_the_promised_columns(twelve):
    tables = jitview("--print", "top10", twelve).stdout.split("\n\n")
    assert len(tables) == 11
    assert [line.split() for line in tables[0].splitlines()] == [
        "1. m12 id 7 app.x:1".split(),
        "bcIndex bytecode count fast slow typerate".split(),
        "2 LOAD 1200000 1080000 120000 90.0%".split(),
        "total 1200050 1080050 120000 90.0%".split(),
        "1 site below --min-count 10000 hidden".split()]
    assert tables[9].startswith("10. m3 ")


def test_without_a_terminal_the_dashboard_prints_top10(twelve):
    assert jitview(twelve).stdout == jitview("--print", "top10", twelve).stdout


def test_the_default_trace_is_the_variable_and_then_trace_mp(twelve, tmp_path):
    with_hits(tmp_path / "trace.mp", {"local": {0: (1, 0)}})
    assert "1. local" in jitview(cwd=tmp_path).stdout
    assert "1. m12" in jitview(cwd=tmp_path, env={"JITSTAT_TRACE": twelve}).stdout


def test_topn_is_the_first_n_methods_with_their_own_total(twelve):
    both = report("methods,top3", twelve)
    assert both["top3"]["rows"] == both["methods"]["rows"][:3]
    assert both["top3"]["total"]["count"] == 33 * 100_000 + 150
    assert both["methods"]["total"]["count"] == 78 * 100_000 + 600
    assert [site["bcIndex"] for site in both["top3"]["rows"][0]["rows"]] == [0, 2]


@pytest.mark.parametrize("fast, slow, typerate", [
    (1594, 6828, 18.9), (999_999, 1, 99.9), (5, 0, 100.0), (0, 5, 0.0), (2, 1, 66.6), (0, 0, None),
    (MOST - 1, 1, 99.9)])
def test_typerate_rounds_down(tmp_path, fast, slow, typerate):
    trace = with_hits(tmp_path / "t.mp", {"f": {0: (fast, slow)}, "g": {0: (0, 1)}})
    assert pick(by("name", view("methods", trace))["f"],
                "count typerate") == (fast + slow, typerate)


def test_ties_go_by_name(tmp_path):
    trace = with_hits(tmp_path / "t.mp", {name: {0: (5, 0)} for name in "cabfed"})
    assert names(view("top2", trace)) == ["a", "b"]


def test_counts_are_exact_to_64_bits_and_sums_saturate(tmp_path):
    trace = with_hits(tmp_path / "t.mp", {"f": {0: (MOST, 0), 2: (MOST - 1, 0)}})
    method = view("methods", trace)["rows"][0]
    assert [site["count"] for site in method["rows"]] == [MOST, MOST - 1]
    assert method["count"] == view("opcodes", trace, trace)["total"]["count"] == MOST
    assert str(MOST - 1) in jitview(trace).stdout


def test_the_default_min_count_follows_the_hottest_site(tmp_path):
    trace = with_hits(tmp_path / "t.mp", {"f": {0: (1000, 0), 2: (10, 0), 4: (9, 0)}})
    text = jitview(trace).stdout
    assert re.findall(r"^ +(\d+)  LOAD", text, re.M) == ["0", "2"]
    assert "1 site below --min-count 10 hidden" in text and " 1019 " in text
    assert "hidden" not in jitview("--min-count", "0", trace).stdout
    assert len(view("methods", trace)["rows"][0]["rows"]) == 3
    method = view("methods", "--min-count", "11", trace)["rows"][0]
    assert (len(method["rows"]), method["hidden_sites"], method["count"]) == (1, 2, 1019)


def test_sort_orders_every_level_that_has_the_column(tmp_path):
    trace = with_hits(tmp_path / "t.mp", {"hot": {0: (900, 1), 2: (900, 3)}, "slow": {0: (0, 50)}})
    table = view("methods", "--sort", "slow", trace)
    assert names(table) == ["slow", "hot"]
    assert [site["bcIndex"] for site in table["rows"][1]["rows"]] == [2, 0]
    assert names(view("top1", "--sort", "typerate:asc", trace)) == ["slow"]
    assert names(view("methods", "--sort", "NAME:desc", trace)) == ["slow", "hot"]
    assert "typerate" in jitview("--sort", "speed", trace, status=2).stderr


def test_filter_keeps_matches_with_what_is_above_and_below_them(tmp_path):
    trace = with_everything().save(tmp_path / "t.mp")
    by_site = view("methods", "--filter", "load_*", trace)
    assert [(row["name"], len(row["rows"])) for row in by_site["rows"]] == [("visit", 1)]
    assert by_site["total"] == view("methods", trace)["total"]
    assert len(view("methods", "--filter", "VIS", trace)["rows"][0]["rows"]) == 2
    assert "No row" in jitview("--print", "methods", "--filter", "zzz", trace).stdout


def test_opcodes_add_up_sites_and_hits_with_no_method(tmp_path):
    trace = Producer()
    trace.site(0, None, "NEVER")
    trace.flush(MS, {trace.site(trace.method("f"), 0, "ADD"): (7, 1),
                     trace.site(trace.method("g"), 4, "ADD"): (3, 0),
                     trace.site(0, None, "ADD"): (0, 9), trace.site(0, None, "JUMP"): (1, 0)})
    table = view("opcodes", trace.save(tmp_path / "t.mp"))
    assert [pick(row, "bytecode fast slow typerate") for row in table["rows"]] == [
        ("ADD", 10, 10, 50.0), ("JUMP", 1, 0, 100.0), ("NEVER", 0, 0, None)]
    assert table["total"] == {"count": 21, "fast": 11, "slow": 10, "typerate": 52.3}


def test_typed_ops_have_shares(tmp_path):
    trace = Producer()
    trace.flush(MS, cells={trace.cell("typed_op", "int"): 1, trace.cell("typed_op", "str"): 3})
    assert view("typedops", trace.save(tmp_path / "t.mp"))["rows"] == [
        {"name": "str", "count": 3, "share": 75}, {"name": "int", "count": 1, "share": 25}]


def test_with_no_hits_methods_rank_by_exits_and_then_calls(tmp_path):
    trace = Producer()
    exiting = trace.site(trace.method("exits"), 0, hits=False)
    trace.flush(MS, cells={trace.cell("exit", "guard", exiting): 1,
                           trace.cell("calls", "", trace.method("busy")): 900,
                           trace.cell("calls", "", trace.method("also")): 5})
    path = trace.save(tmp_path / "t.mp")
    assert [pick(row, "name count fast slow typerate exits calls")
            for row in view("top10", path)["rows"]] == [
        ("exits", None, None, None, None, 1, 0), ("busy", None, None, None, None, 0, 900),
        ("also", None, None, None, None, 0, 5)]
    assert re.search(r"typerate +exits +calls\n +total( +-){4} +0 +900", jitview(path).stdout)


def test_a_method_is_stale_after_ten_flushes_without_it(tmp_path):
    trace = Producer()
    sites = [trace.site(trace.method(name), 0) for name in ("ten", "nine", "live")]
    for flush in range(1, 12):
        trace.flush(flush * MS, {site: (1, 0) for site in sites[min(flush - 1, 2):]})
    rows = view("methods", trace.save(tmp_path / "t.mp"))["rows"]
    assert {row["name"]: row["stale"]
            for row in rows} == {"ten": True, "nine": False, "live": False}


def test_an_empty_view_names_those_that_have_data(twelve):
    assert jitview("--print", "exits", twelve).stdout == (
        "This trace has no data for exits. It fills topN, methods, opcodes.\n")


def test_the_sample_fills_every_view(tmp_path):
    tables = report(",".join(all_views()), with_everything().save(tmp_path / "t.mp"))
    assert [name for name in all_views() if not tables[name]["rows"]] == []


@pytest.mark.parametrize("arguments, cause", [
    (["--print", "top0"], "the views are findings, causes, source"),
    (["--print", ""], "no view"), (["--format", "xml"], "json, csv"), (["--colour"], "--help"),
    (["--min-count", "-1"], "whole number"), (["--depth", "0"], "from 1"),
    (["--from", "soon"], "no marks"), (["--from", "2s", "--to", "1s"], "comes before"),
    (["--mmu-window", "20"], "such as 10ms"), (["--follow"], "needs a terminal"),
    (["--export", "chrome", "--filter", "x"], "not for --export, but for the dashboard"),
    (["--import", "moarvm", "--to", "1s"], "not for"),
    (["--print", "gc", "--export", "chrome"], "only one"), (["--export", "svg"], "chrome")])
def test_wrong_usage_is_one_line_and_status_2(twelve, arguments, cause):
    result = jitview(*arguments, twelve, status=2)
    assert result.stdout == "" and result.stderr.count("\n") == 1 and cause in result.stderr
