"""A small log in V8's grammar, whose every figure can be worked out by eye."""

import re

import pytest

from import_support import LOGS, Imported, log_text
from producer import MS
from support import by, jitview, pick, report, view

LOG = log_text("v8.log")


@pytest.fixture
def clean(tmp_path):
    imported = Imported(tmp_path, "v8", LOG)
    assert imported.skipped == 0
    jitview("--validate", imported.trace)
    return imported


def test_a_builtin_with_no_frame_is_charged_to_the_function_that_it_hides(clean):
    shown = report("time,tiers,counters", clean.trace)
    area = shown["time"]["rows"][0]
    assert pick(area, "name samples self") == ("area", 4, 4 * 10**6)
    assert by("name", shown["time"])["f, and\nmore"]["total"] == 4 * 10**6
    assert {row["tier"]: row["samples"] for row in shown["tiers"]["rows"]} == {
        "builtins": 2, "TurboFan": 1, "interpreter": 1, "GC": 1, "regexp": 1}
    assert shown["counters"]["total"]["count"] == 1


def test_work_in_step_with_the_ticks_takes_no_time_from_the_work_after_it(tmp_path):
    """Every tick hits `area`, which has half of its core. Then f has a whole one."""
    records, cpu = "", 0
    for tick, (address, used) in enumerate([(0, 0)] + 48 * [(0x1100, 2 * MS)]
                                           + 48 * [(0x1200, 4 * MS)]):
        cpu += used
        fields = (6 + 4 * tick) * MS, cpu, 4 * tick * MS, 0, 0, address
        records += f"\x1esample,{','.join(map(hex, fields))}\n"
    log = re.sub("(?m)^tick,.*\n", "", LOG).replace("code-move", records + "code-move", 1)
    time = by("name", view("time", Imported(tmp_path, "v8", log).trace))
    assert [time[name]["self"] for name in ("area", "f, and\nmore")] == [96 * MS, 192 * MS]


def test_a_deoptimisation_is_in_the_function_that_was_inlined(clean):
    [site] = by("reason", view("exits", clean.trace))["wrong map"]["rows"]
    assert pick(site, "method line column") == ("area", 2, 12)
    assert by("name", view("code", clean.trace))["f, and\nmore"]["invalidations"] == 1


def test_shapes_follow_transitions_moves_and_details(clean):
    [site] = by("name", view("types", clean.trace))["area"]["rows"]
    assert set(by("name", site)) == {"Box {w}", "Box {[s], w}", "{w}", "Box (dictionary)",
                                     "(not described)"}


def test_collections_go_on_the_logs_clock_in_either_order(tmp_path):
    for files in ["v8.log", "v8-gc.json"], ["v8-gc.json", "v8.log"]:
        jitview("--import", "v8", *files, "-o", tmp_path / "t.mp", cwd=LOGS)
        shown = report("spans", tmp_path / "t.mp")
        spans = {row["name"]: pick(row, "start total") for row in shown["spans"]["rows"]}
        assert len(shown["trace"]["processes"]) == 1
        assert (spans["minor gc"], spans["ROOTS"]) == ((4_500_000, 700_000), (4_700_000, 100_000))


@pytest.mark.parametrize("change", [
    lambda log: log.replace("\n", "\r\n"),
    lambda log: "\ufeff" + log.rstrip("\n"),
    lambda log: log.replace("\n", " \n\n"),
    lambda log: log.replace(",~\n", ",~,new\n").replace(",w,,\n", ",w,,,new\n"),
    lambda log: log.replace(",900,0x2000", ",900,new,0x2000").replace("wrong map", "wrong map,7"),
], ids=["crlf", "byte order mark", "spacing", "columns at the end", "columns within"])
def test_line_ends_and_new_columns_change_nothing(tmp_path, clean, change):
    imported = Imported(tmp_path, "v8", change(LOG))
    assert (imported.bytes, imported.skipped) == (clean.bytes, 0)


def test_unknown_lines_are_counted(tmp_path, clean):
    imported = Imported(tmp_path, "v8", "title\n" + LOG.replace("\ntick", "\nnovelty,1\ntick"))
    assert (imported.bytes, imported.skipped) == (clean.bytes, 1 + LOG.count("\ntick"))


def test_a_log_that_is_cut_keeps_what_came_before(tmp_path):
    imported = Imported(tmp_path, "v8", LOG[:LOG.index("tick,0x204") + 14])
    assert "3 ticks" in imported.summary and "1 line skipped; incomplete" in imported.summary


def test_another_file_is_refused(tmp_path):
    result = jitview("--import", "v8", LOGS / "gc.log", "-o", tmp_path / "t.mp", status=2)
    assert "gc.log: it is not a V8 log" in result.stderr
