"""Groups of tabs, measures, phases and threads, and the memory page."""

import re

import pytest

from producer import BYTES, MS, Producer, with_everything

MIB = 2**20


@pytest.fixture
def path(tmp_path):
    trace = Producer(minor=2).source("lib.x", library=True)
    handle, load, report = (trace.site(trace.method(name, line=line), 0, line=line + 1)
                            for line, name in enumerate(["handle", "load", "report"], 1))
    query, spare = (trace.site(trace.method(name, "lib.x"), 0) for name in ("query", "spare"))
    resident = trace.cell("gauge", "memory/resident", unit=BYTES)
    trace.span("request", 0, 90 * MS).span("export", 100 * MS, 900 * MS)
    trace.flush(100 * MS, cells={
        **trace.sampled({(query, handle): 30}, thread="web", phases=["request"]),
        **trace.waited("io", {(query, handle): 60}, thread="web", phases=["request"]),
        **trace.waited("lock", {(spare,): 900}, thread="pool"), resident: 40 * MIB,
        **trace.measured("allocated", {(load,): 30 * MIB}, "Row"),
        **trace.measured("live", {(load,): 30 * MIB}, "Row")})
    return trace.flush(900 * MS, cells={
        **trace.sampled({(report,): 800}, thread="batch", phases=["export"]), resident: 12 * MIB,
        **trace.measured("live", {(load,): -30 * MIB}, "Row"),
        **trace.measured("live", {(report,): 2 * MIB}, "Text")}).save(tmp_path / "t.mp")


def test_every_group_fits_80_columns_and_only_those_with_data_show(terminal, sample, tmp_path):
    terminal.open(with_everything().save(tmp_path / "all.mp"))
    terminal.sees(r"^ \[overview\]  2 findings  3 time  4 jit  5 timeline  6 memory  7 figures$")
    terminal.press("3").sees(r"growth\]? +lines  flame  stacks  time  callers  waits  threads$")
    terminal.click("7 figures").sees(r"^\[summary\] counters")
    terminal.answer(":", "jit").sees(r"^\[methods\]")


def test_a_trace_of_counts_has_no_group_for_time(terminal, sample):
    terminal.open(sample).sees(r"2 findings  3 jit  4 timeline")


def test_one_key_changes_the_measure_and_another_folds_libraries(terminal, path):
    terminal.open(path).answer(":", "flame").sees("total 830ms")
    for total in ["890ms", r"1\.79s", r"30\.0MiB", r"2\.00MiB", "830ms"]:
        terminal.press("m").sees(f"total {total}")
    terminal.answer(":", "time").sees("query")
    terminal.press("l").sees(r"handle +30\.0ms")
    terminal.loses("query")


def test_waits_have_colours_of_their_own(terminal, path):
    terminal.open("--measure", "wall", path, before="TERM=tmux-256color").answer(":", "flame")
    terminal.sees("interpreted +io +lock")
    legend = next(line for line in terminal.screen("-e").splitlines() if "interpreted" in line)
    assert len(set(re.findall(r"38;5;(\d+)m", legend.split("Own time")[1]))) == 3


def test_choosing_a_thread_or_a_phase_narrows_the_flame_graph_and_the_time_page(terminal, path):
    terminal.open(path).answer(":", "threads").press("Down").selects("web")
    terminal.press("Enter").sees(r"thread web[\s\S]*\[flame\][\s\S]*total 30\.0ms")
    terminal.press("x").sees("total 830ms")
    terminal.answer(":", "phases").selects("export")
    terminal.press("s").sees(r"phase export[\s\S]*total 800ms")
    terminal.answer(":", "time").sees("report")
    terminal.loses("query")
    terminal.answer("P", "req").sees(r"query +30\.0ms +100\.0%")


def test_choosing_a_moment_shows_what_was_live_then(terminal, path):
    terminal.open(path).answer(":", "memory").sees(r"^resident +40\.0MiB")
    terminal.sees(r"Live at 100ms.*\n +30\.0MiB +100\.0% +app\.x:3 in load +Row")
    terminal.press(*">>>>>>").sees(r"Live at 900ms.*\n +2\.00MiB +100\.0% +app\.x:4 in report")
    terminal.press("H", "Enter").sees(r"^load +app\.x:2")


def test_a_run_that_mostly_waits_opens_with_wall_time_on_every_page(terminal, tmp_path):
    trace = Producer(minor=2).source("app.x", text="def fetch():\n  work()\n  read()\n")
    work, read = (trace.site(trace.method("fetch"), line, line=line, hits=False) for line in (2, 3))
    trace.flush(1000 * MS, cells={**trace.sampled({(work,): 100}),
                                  **trace.waited("io", {(read,): 900})})
    terminal.open(trace.save(tmp_path / "t.mp")).sees(r"by wall time[^\n]*\n +90\.0% +900ms")
    terminal.press("Enter").sees(r"100ms.* work\(\)\n +900ms.* read\(\)")
    terminal.press("Escape", "m").sees(r"by CPU time[^\n]*\n *100\.0% +100ms")
