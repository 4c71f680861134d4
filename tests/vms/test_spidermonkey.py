"""MOZ_GCTIMER logs, against the figures that SpiderMonkey itself prints."""

import re

import pytest

from import_support import Imported, log_text, run_vm
from support import by, report, view

BETWEEN_SLICES = ("All Minor GCs", "Minor GCs to Evict Nursery", "Trace Heap")
SAMPLE = log_text("gc.log")


def record(folder, *arguments):
    run_vm(folder, "js102", *arguments, env={"MOZ_GCTIMER": "gc.log"})
    log = (folder / "gc.log").read_text()
    imported = Imported(folder, "spidermonkey", log)
    assert imported.skipped == 0
    return log, imported.trace


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    return record(tmp_path_factory.mktemp("js"), "--gc-param=sliceTimeBudgetMS=3", "gcwork.js")


def cycles_in(log):
    return log.split("GC(T+")[1:]


def slices_in(cycle):
    return cycle.split("---- Totals")[0].split("---- Slice")[1:]


def nanoseconds(text, label):
    return round(float(re.search(re.escape(label) + r" ([\d.]+)ms", text)[1]) * 1e6)


def printed_phases(text):
    """Nanoseconds by path. "Other" is its parent's own time."""
    found, path = {}, ()
    for indent, name, time in re.findall(r"(?m)^ {6}( *)(.+): ([\d.]+)ms$", text):
        path = path[:len(indent) // 2] + (name,)
        if name != "Other":
            found[path] = round(float(time) * 1e6)
    return found


def shown_phases(parent, path=()):
    found = {}
    for row in parent.get("rows", []):
        found[path + (row["name"],)] = row["total"]
        found.update(shown_phases(row, path + (row["name"],)))
    return found


def test_every_cycle_has_the_slices_pause_and_mmu_that_the_vm_printed(fresh):
    log, trace = fresh
    rows = view("gc", trace)["rows"]
    assert len(rows) == len(cycles_in(log)) >= 4 and max(row["slices"] for row in rows) > 2
    for row, cycle in zip(rows, cycles_in(log)):
        assert row["slices"] == len(slices_in(cycle))
        assert row["max_pause"] == nanoseconds(cycle, "Max Pause:")
        # The VM rounds an MMU to 0.1%, and each slice's start and length to 1 us.
        rounding = 1000 * (row["slices"] + 1)
        assert row["total"] == pytest.approx(nanoseconds(cycle, "Total Time:"), abs=rounding)
        printed = re.search(r"MMU 20ms:([\d.]+)%; 50ms:([\d.]+)%", cycle).groups()
        for window, mmu in zip((20, 50), printed):
            slack = 0.05 + 100 * rounding / (window * 1e6)
            assert row[f"mmu{window}"] == pytest.approx(float(mmu), abs=slack)


def test_the_printed_summaries_do_not_reach_the_trace(fresh, tmp_path):
    log, trace = fresh
    wrong, changes = re.subn(r"(MMU 20ms:|50ms:|Max Pause: |Total Time: )[\d.]+", r"\g<1>77.7", log)
    assert changes == 4 * len(cycles_in(log))
    assert Imported(tmp_path, "spidermonkey", wrong).bytes == trace.read_bytes()


def test_every_slice_has_its_reason_states_and_phase_tree(fresh):
    log, trace = fresh
    for row, cycle in zip(view("gc", trace)["rows"], cycles_in(log)):
        for shown, text in zip(row["rows"], slices_in(cycle), strict=True):
            assert f"Reason: {shown['reason']}\n" in text
            assert f"State: {shown['first_state']} -> {shown['last_state']}\n" in text
            assert f"Page Faults: {shown['page_faults']}\n" in text
            assert shown["total"] == nanoseconds(text, "Pause:")
            assert shown_phases(shown) == {path: time for path, time in printed_phases(text).items()
                                           if path[0] not in BETWEEN_SLICES}


def test_reasons_and_pauses_add_up_to_the_slices(fresh):
    log, trace = fresh
    slices = [text for cycle in cycles_in(log) for text in slices_in(cycle)]
    shown = report("gc-reasons,gc-pauses", trace)
    for row in shown["gc-reasons"]["rows"]:
        pauses = [nanoseconds(s, "Pause:") for s in slices if f"Reason: {row['reason']}\n" in s]
        assert (row["count"], row["total"]) == (len(pauses), sum(pauses))
        assert row["max_pause"] == max(pauses)
    budgets = re.findall(r"Pause: ([\d.]+)ms of +(\d+)ms budget", log)
    total = shown["gc-pauses"]["total"]
    assert shown["gc-reasons"]["total"]["count"] == total["count"] == len(slices)
    assert total["over_budget"] == sum(float(pause) > int(budget) for pause, budget in budgets)


def test_work_between_slices_is_charged_to_no_slice(tmp_path):
    log, trace = record(tmp_path, "-e", """
        const live = Array.from({length: 100000}, () => ({}));
        for (startgc(1); gcstate() != "NotActive"; gcslice(20000)) {
            for (let i = 0; i < 50000; i++) live[i] = {i};
        }
        new Debugger().findObjects();
        gc();""")
    for cycle in view("gc", trace)["rows"]:
        for row in cycle["rows"]:
            phases = [phase["total"] for phase in row["rows"]]
            assert sum(phases) <= row["total"] + 1000 * len(phases)
    totals = [printed_phases(cycle.split("---- Totals")[1]) for cycle in cycles_in(log)]
    shown = shown_phases(view("phases", trace))
    assert shown.keys() >= {("All Minor GCs",), ("Trace Heap",)}
    for name in BETWEEN_SLICES:
        assert shown.get((name,), 0) == sum(total.get((name,), 0) for total in totals)


def test_a_workers_cycles_belong_to_the_same_process(tmp_path):
    work = "const live = Array.from({length: 100000}, () => ({})); for (let i of 'abcde') gc();"
    log, trace = record(tmp_path, "-e", f"evalInWorker(`{work}`); {work}")
    shown = report("gc", trace)
    assert len(shown["trace"]["processes"]) == 1
    assert sorted(row["max_pause"] for row in shown["gc"]["rows"]) == sorted(
        nanoseconds(cycle, "Max Pause:") for cycle in cycles_in(log))


@pytest.mark.parametrize("cycles, processes", [
    ([(0.5, "API"), (0.48, "API"), (0.6, "DESTROY_RUNTIME"), (0.58, "API")], 1),
    ([(0.5, "DESTROY_RUNTIME"), (0.48, "API")], 2),
    ([(0.5, "API"), (0.1, "API")], 2),
], ids=["threads that print late", "a run after a shutdown", "a run after a crash"])
def test_a_step_back_in_time_is_another_thread_or_another_run(tmp_path, cycles, processes):
    log = "".join(f"GC(T+{start}s) ====\n  Reason: {reason}\n  ---- Slice 0 ----\n"
                  "    Pause: 1.000ms of unlimited budget (@ 0.000ms)\n"
                  for start, reason in cycles)
    shown = report("gc", Imported(tmp_path, "spidermonkey", log).trace)
    assert len(shown["trace"]["processes"]) == processes
    assert sorted(row["start"] for row in shown["gc"]["rows"]) == sorted(
        round(start * 1e9) for start, _ in cycles)


def test_a_cycle_keeps_every_field(tmp_path):
    first, _, aborted, last = view("gc", Imported(tmp_path, "spidermonkey", SAMPLE).trace)["rows"]
    assert first.items() >= dict(
        kind="Normal", reason="DEBUG_GC", start=112_000_000, zones_collected=2, zones_total=2,
        zones_swept=0, compartments_collected=1, compartments_total=1, minor_collections=3,
        minor_collections_ns=1_978_000, store_buffer_overflows=0, scc_total_ns=3_894_000,
        scc_max_ns=3_831_000, heap_bytes=round(1.160 * 2**20), chunks_made=5, chunks_destroyed=0,
        arenas_relocated=0).items()
    assert first["rows"][2].items() >= dict(
        start=112_631_000, budget=None, budget_text="work(15000)", page_faults=1,
        minor_collections_after_ns=1_006_000).items()
    assert first["rows"][3].items() >= dict(budget=5_000_000,
                                            trigger_bytes=round(1.910 * 2**20)).items()
    assert aborted["nonincremental_reason"] == "AbortRequested"
    assert [row.get("reset_reason") for row in aborted["rows"]] == [None, "AbortRequested"]
    assert last.items() >= dict(kind="Shutdown", compartments_swept=1, chunks_made=0,
                                chunks_destroyed=6).items()


def test_an_unknown_phase_is_kept_and_an_unknown_field_skipped(tmp_path):
    log = SAMPLE.replace("Decommit:", "Give Back: Pages:")
    log = log.replace("  HeapSize:", "  Zeal: 3\n  HeapSize:", 1)
    log = log.replace("    Page Faults:", "    Helpers: 2\n    Page Faults:", 1)
    imported = Imported(tmp_path, "spidermonkey", log)
    last = view("gc", imported.trace)["rows"][-1]
    assert imported.skipped == 2
    assert by("name", last["rows"][0])["Give Back: Pages"]["total"] == 1_506_000


def test_phases_whose_parent_is_lost_do_not_take_its_place(tmp_path):
    imported = Imported(tmp_path, "spidermonkey", SAMPLE.replace("Major GC: 0.071ms", "Maj", 1))
    second = view("gc", imported.trace)["rows"][0]["rows"][1]
    assert (by("name", second).keys(), imported.skipped) == ({"Prepare For Collection", "Mark"}, 3)


def test_a_cycle_may_start_on_the_programs_unfinished_line(tmp_path):
    clean = Imported(tmp_path, "spidermonkey", SAMPLE).bytes
    assert Imported(tmp_path, "spidermonkey", SAMPLE.replace("GC(T", "50%...GC(T")).bytes == clean


def test_a_decimal_comma_is_read(tmp_path):
    clean = Imported(tmp_path, "spidermonkey", SAMPLE).bytes
    assert Imported(tmp_path, "spidermonkey", SAMPLE.replace(".", ",")).bytes == clean


def test_a_cycle_that_is_cut_keeps_its_whole_slices_and_says_so(tmp_path):
    imported = Imported(tmp_path, "spidermonkey", SAMPLE[:SAMPLE.index("28ms of work(15000)")])
    [cycle] = view("gc", imported.trace)["rows"]
    assert (cycle["slices"], cycle["total"], cycle["cut_short"]) == (2, 440_000, "yes")


def test_the_budgets_that_firefox_writes_are_read(tmp_path):
    trace = Imported(tmp_path, "spidermonkey", log_text("budgets.log")).trace
    [cycle] = view("gc", trace)["rows"]
    assert [row["budget"] for row in cycle["rows"]] == [5e6, 6.5e6, 10e6, 5e6]
    assert view("gc-pauses", trace)["total"]["over_budget"] == 3
