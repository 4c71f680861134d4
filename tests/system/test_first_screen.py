"""What --profile prints when it ends, for a command that hands in a made-up trace."""

import time

import pytest

from made_up import Run
from producer import IDLE, MS, NANOSECONDS, SECOND
from support import by, jitview, view


@pytest.fixture
def run():
    return Run(start=time.time_ns())


@pytest.fixture
def screen(run, tmp_path):
    def sections():
        text = jitview("--profile", "-o", tmp_path / "out.mp", "--", "sh", "-c",
                       'cp "$0" "${JITSTAT_TRACE%/*}/100.mp"', run.save(tmp_path / "t.mp")).stderr
        parts = [part.partition(" ==\n") for part in ("\n" + text).split("\n== ")[1:]]
        return {title: " ".join(body.split()) for title, _, body in parts}
    return sections


def test_findings_and_lines_come_first_and_small_findings_are_left_out(run, screen):
    large, small = run.line("large"), run.line("small", 9)
    run.until(100_000, run.ran(2010, large), run.ran(1990, small), run.ran(96_000),
              run.cpu(100 * SECOND), {run.miss(site, run.cause(name, "Cure it.")): 5
                                      for site, name in [(large, "shown"), (small, "tiny")]})
    parts = screen()
    assert list(parts) == ["summary", "findings", "your lines", "other figures"]
    assert parts["findings"].startswith("1. About 2.01s (2.0%): shown, at app.x:2 in large")
    assert "1 finding under 2% of the run is left out" in parts["findings"]
    assert "large" in parts["your lines"] and "small" not in parts["your lines"]


@pytest.mark.parametrize("in_libraries, has_methods", [(50_100, True), (49_900, False)])
def test_a_run_that_is_mostly_in_libraries_has_their_methods_too(run, screen, in_libraries,
                                                                 has_methods):
    run.until(100_000, run.ran(in_libraries, run.library("parse"), run.line("main")),
              run.ran(100_000 - in_libraries))
    parts = screen()
    assert "main parse" in parts["your lines"]
    assert ("parse 50.1s" in parts.get("time", "")) == has_methods


def test_a_run_that_mostly_waits_leads_with_wall_time_less_idle_waits(run, screen):
    run.cause("idle worker", reach=IDLE, kind="wait", callee="take")
    run.until(100_000, run.ran(20_000, run.line("compute")),
              run.waited("io", {(run.library("read"), run.line("fetch", 7)): 80_000}),
              run.waited("lock", {(run.library("take"), run.line("worker", 9)): 300_000},
                         thread="pool"))
    parts = screen()
    assert parts["findings"].startswith("The program mostly waits")
    assert "held up for 80.0s, most of all by input and output" in parts["findings"]
    lines = parts["your lines"]
    assert "80.0s 80.0% fetch read - app.x 2 20.0s 20.0% compute" in lines and "worker" not in lines
    assert "wall time" in lines and "no work to do, are left out: 300s" in lines


def test_idle_threads_alone_leave_cpu_time_in_the_lead(run, screen):
    run.until(100_000, run.ran(100_000), run.cpu(100 * SECOND),
              run.waited("lock", {(run.library("take"),): 800_000}, thread="pool"))
    parts = screen()
    assert parts["findings"] == "No findings."
    assert "This is CPU time. Idle waits" in parts["your lines"]


def test_the_machine_is_blamed_once_before_any_finding(run, screen):
    run.until(100_000, run.ran(30_000), run.waited("core", {(run.line("other"),): 70_000}))
    text = screen()["findings"]
    assert text.startswith("The program waits for a core") and text.count("a core") == 1
    assert "mostly waits" not in text and "cores to itself" in text


def test_thin_samples_are_said_before_any_method_is_named(run, screen):
    site = run.line("checksum")
    run.until(100_000, run.ran(5000, site), run.cpu(100 * SECOND),
              {run.miss(site, run.cause("slow", "Cure it.")): 5,
               run.cell("lost_time", "in the allocator", unit=NANOSECONDS): 90 * SECOND})
    before = " ".join(screen().values()).split("checksum")[0]
    assert "Samples cover only 5.0% of the CPU time" in before and '"in the allocator"' in before


@pytest.mark.parametrize("sampled, warns", [(499, True), (500, False)])
def test_samples_are_thin_below_half_of_the_cpu_time(run, tmp_path, sampled, warns):
    run.until(1000, run.ran(sampled), run.cpu(SECOND)).save(tmp_path / "t.mp")
    for name in "findings", "time", "lines", "summary":
        assert jitview("--print", name, tmp_path / "t.mp").stdout.startswith("Samples") == warns
    summary = by("name", view("summary", tmp_path / "t.mp"))
    assert summary["unsampled_time"]["value"] == (1000 - sampled) * MS


@pytest.mark.parametrize("cpu, held_up, waits", [(400, 401, True), (400, 400, False),
                                                 (749, 5000, True), (750, 5000, False)])
def test_a_run_mostly_waits_if_that_outweighs_its_work_and_its_core_is_free(run, tmp_path, cpu,
                                                                            held_up, waits):
    run.until(1000, run.ran(cpu), run.waited("io", {(run.line("f"),): held_up}))
    notes = view("summary", run.save(tmp_path / "t.mp"))["notes"]
    assert any("mostly waits" in note for note in notes) == waits


@pytest.mark.parametrize("held_up, waits", [(500, True), (499, False)])
def test_a_run_may_wait_for_other_programs_that_keep_a_core_busy(run, tmp_path, held_up, waits):
    others = run.cell("lost_time", "processes with no trace, start-up and exit", unit=NANOSECONDS)
    run.until(1000, run.ran(100), run.cpu(SECOND), {others: 900 * MS},
              run.waited("child", {(run.line("f"),): held_up}))
    notes = view("summary", run.save(tmp_path / "t.mp"))["notes"]
    assert any("mostly waits: it was on a CPU for 100ms" in note for note in notes) == waits


def test_merged_samples_with_and_without_times_are_all_counted(tmp_path):
    timed, untimed = Run(pid=1), Run(pid=2)
    timed.until(100, timed.ran(30, timed.line("timed"))).save(tmp_path / "1.mp")
    untimed.until(100, untimed.counted(10, untimed.line("untimed"))).save(tmp_path / "2.mp")
    table = view("time", tmp_path / "1.mp", tmp_path / "2.mp")
    assert {row["name"]: row["self_share"] for row in table["rows"]} == {"timed": 75, "untimed": 25}
    assert "all are counted alike" in table["notes"][0]


def test_a_window_that_cpu_readings_miss_has_no_cpu_time(run, tmp_path):
    for second in range(1, 4):
        run.until(second * 1000, run.ran(900))
    run.until(3500, run.cpu(3 * SECOND))
    summary = view("summary", "--from", "1s", "--to", "2s", run.save(tmp_path / "t.mp"))
    assert by("name", summary)["cpu_time"]["value"] is None
    assert not any("on a CPU for" in note for note in summary["notes"])
