"""What --export writes. tests/delivery gives it to real consumers."""

import json

from producer import MS, Producer, with_counts, with_everything
from support import jitview, pick


def chrome(*arguments):
    return json.loads(jitview("--export", "chrome", *arguments).stdout)["traceEvents"]


def test_chrome_has_spans_marks_counters_and_names(tmp_path):
    events = chrome(with_everything().save(tmp_path / "t.mp"))
    named = {(event["ph"], event["name"]): event for event in events}
    assert pick(named["X", "compile"], "ts dur args") == (12_000, 8000, {"of": "f"})
    assert (named["b", "gc cycle"]["ts"], named["e", "gc cycle"]["ts"]) == (30_000, 41_000)
    assert named["i", "warm"]["ts"] == 11_000
    assert named["C", "code"]["args"] == {"value": 4096}
    threads = {
        event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    assert threads[named["X", "parse"]["tid"]] == "compiler"


def test_chrome_counters_run_up_in_each_process_and_spans_are_clipped(tmp_path):
    trace = Producer().span("long", 0, 10 * MS + 1)
    for time in (1, 2, 3):
        trace.flush(time * MS, cells={trace.cell("counter", "calls"): 5})
    path = trace.save(tmp_path / "t.mp")
    events = chrome("--from", "2ms", path, path)
    assert [(event["pid"], event["args"]["value"]) for event in events if event["ph"] == "C"] == [
        (1, 5), (1, 10), (2, 5), (2, 10)]
    assert {pick(event, "ts dur") for event in events if event["ph"] == "X"} == {(2000, 8000.001)}


def test_folded_gives_exits_or_phases(tmp_path):
    path = with_counts().save(tmp_path / "t.mp")
    assert jitview("--export", "folded", path).stdout == "visit:5;visit:4;guard 2000\n"
    assert sorted(jitview("--export", "folded", "--stacks", "phases",
                          path).stdout.splitlines()) == [
                              "compile 7000000", "compile;parse 1000000", "gc slice 6000000"]


def test_a_name_is_one_folded_frame(tmp_path):
    path = Producer().span("a;b 12", 0, 5).save(tmp_path / "t.mp")
    assert jitview("--export", "folded", path).stdout == "a\\x3bb_12 5\n"


def test_a_failed_export_leaves_the_old_file(tmp_path):
    (tmp_path / "out").write_text("old")
    empty = Producer().save(tmp_path / "t.mp")
    assert "no exits" in jitview("--export", "folded", empty, "-o", tmp_path / "out",
                                 status=2).stderr
    assert (tmp_path / "out").read_text() == "old"
