"""HotSpot's time, waits and allocations, against a program's own counters and made-up files."""

import os
import struct
import subprocess

import pytest

from hotspot_support import PROGRAMS, VERSIONS, Jdk
from jfr_writer import MS, Recording
from support import JITVIEW, by, jitview, pick, report, run, until, view


@pytest.fixture(scope="module", params=VERSIONS)
def timed(request, tmp_path_factory):
    jdk = Jdk(request.param, tmp_path_factory.mktemp("timed"))
    jdk.compile(PROGRAMS / "Timed.java")
    said = jitview("--profile", "--allocations", "--", jdk.bin / "java", "Timed", cwd=jdk.classes)
    used = {name: int(amount) for name, amount in map(str.split, said.stdout.splitlines())}
    return used, report("time,summary,waits,allocations,threads,findings,counters",
                        jdk.classes / "trace.mp")


def test_a_method_gets_no_more_than_its_cpu_time_and_the_rest_is_named(timed):
    used, shown = timed
    summary = by("name", shown["summary"])
    parts = {row["name"]: row["value"] for row in summary["unsampled_time"]["rows"]}
    computed = by("name", shown["time"])["Timed.compute()V"]["total"]
    lost = sum(value for name, value in parts.items() if name.startswith("lost: Java threads"))
    doubt = 4 * (used["compute"] * 5 * MS) ** 0.5  # four deviations of a count of samples
    assert used["compute"] - lost - doubt < computed < used["compute"] + doubt
    assert summary["sampled_time"]["value"] + sum(parts.values()) == pytest.approx(
        summary["cpu_time"]["value"], rel=0.02)
    assert summary["recorder_time"]["value"] > 0 and "main" in by("name", shown["threads"])
    assert not [row for row in shown["time"]["rows"]
                if (row["unit"] or "").startswith("jdk.jfr.internal.s")]


@pytest.mark.parametrize("kind, name", [("sleep", "nap"), ("lock", "queue"), ("io", "receive")])
def test_each_wait_has_its_kind_and_its_length(timed, kind, name):
    used, shown = timed
    [row] = [row for row in by("kind", shown["waits"])[kind]["rows"]
             if row["method"].startswith(f"Timed.{name}(")]
    assert 0.6 * used[name] < row["time"] <= used[name]  # a busy machine delays its end
    assert kind != "lock" or row["detail"] == "a java.lang.Object, held by keeper *"


def test_a_pools_idle_worker_is_not_waiting_on_a_lock(timed):
    keeper = by("name", timed[1]["threads"])["keeper 7"]
    assert keeper["idle"] > 600 * MS


def test_allocations_agree_with_the_threads_own_count(timed):
    used, shown = timed
    methods = by("name", shown["allocations"])
    for name, of in ("tenth", "long[]"), ("most", "int[]"):
        [line] = methods[f"Timed.{name}()V"]["rows"]
        assert line["allocated"] == pytest.approx(used[name], rel=0.15)
        assert line["type"] == of


def test_exceptions_are_counted_and_blamed_on_the_users_line(timed):
    _, shown = timed
    assert 200_000 <= by("name", shown["counters"])["exceptions"]["count"] < 201_000
    found = by("what", shown["findings"])["exceptions in a hot loop"]
    assert pick(found, "kind line") == ("call", 38) and found["method"].startswith("Timed.parse(")


@pytest.mark.parametrize("version, mode, what, method", [
    ("system", "arrays", "arrays made again and again", "Hidden.handle(I)I"),
    ("25", "lock", "contended lock", "Hidden.audit()V")])
def test_time_that_samples_miss_leads_to_its_method(tmp_path, version, mode, what, method):
    jdk = Jdk(version, tmp_path)
    jdk.compile(PROGRAMS / "Hidden.java")
    jitview("--profile", "--", jdk.bin / "java", "-Xmx128m", "Hidden", mode, cwd=tmp_path)
    found = view("findings", tmp_path / "trace.mp")["rows"]
    assert pick(found[0], "what method at_most") == (what, method, True)
    assert "never reached the top tier" not in [finding["what"] for finding in found]


def test_waiting_for_a_signal_is_no_contended_lock(tmp_path):
    jdk = Jdk("system", tmp_path)
    jdk.compile(PROGRAMS / "Signals.java")
    jitview("--profile", "--", jdk.bin / "java", "Signals", cwd=tmp_path)
    shown = report("findings,waits", tmp_path / "trace.mp")
    assert by("kind", shown["waits"])["lock"]["time"] > 500 * MS
    assert "contended lock" not in by("what", shown["findings"])


def test_a_killed_attach_stops_its_recording_which_has_a_limit_too(tmp_path):
    jdk = Jdk("system", tmp_path)
    jdk.compile(PROGRAMS / "Serve.java")
    with subprocess.Popen([jdk.bin / "java", "Serve", "idle"], cwd=tmp_path, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as server:
        server.stdout.readline()
        with subprocess.Popen([JITVIEW, "--attach", str(server.pid)], cwd=tmp_path, text=True,
                              stderr=subprocess.PIPE, env={"TMPDIR": tmp_path}) as attached:
            assert "until Ctrl-C" in attached.stderr.readline()
            assert "duration=1h" in run([jdk.bin / "jcmd", server.pid, "JFR.check"]).stdout
            attached.kill()
        until(lambda: not any(name.startswith("jitview-") for name in os.listdir(tmp_path)))
        assert "No available recordings" in run([jdk.bin / "jcmd", server.pid, "JFR.check"]).stdout


def imported(folder, recording, views, *clocks):
    (folder / "in.jfr").write_bytes(recording.bytes())
    jitview("--import", "jfr", "in.jfr", *clocks, "-o", "t.mp", cwd=folder)
    jitview("--validate", folder / "t.mp")
    return report(views, folder / "t.mp")


@pytest.mark.parametrize("event", ["jdk.ExecutionSample", "profiler.WallClockSample"])
def test_async_profilers_samples_of_sleeping_threads_are_waits(tmp_path, event):
    recording = Recording()
    for tick in range(100):
        recording.sample(event, tick * 10 * MS, asleep=tick % 10 != 0)
    shown = imported(tmp_path, recording, "time,waits")
    assert [pick(row, "name self") for row in shown["time"]["rows"]] == [("App.work()V", 100 * MS)]
    assert shown["waits"]["total"]["time"] == 900 * MS
    sleeper = view("time", "--measure", "wall", tmp_path / "t.mp")["rows"][0]
    assert pick(sleeper, "name unit") == ("clock_nanosleep", "libc.so.6")


def test_samples_of_cpu_time_weigh_their_period_and_failed_ones_are_lost(tmp_path):
    recording = Recording()
    for tick, (period, failed) in enumerate([(10, False), (30, False), (20, True)]):
        recording.cpu_sample(tick * 50 * MS, period * MS, failed)
    recording.sample("jdk.ExecutionSample", 0)
    recording.event("jdk.CPUInformation", 0, 1)
    for time_of_load in 0, 120 * MS:
        recording.event("jdk.CPULoad", time_of_load, struct.pack(">ff", 0.5, 0))
    shown = imported(tmp_path, recording, "time,summary")
    assert pick(by("name", shown["time"])["App.work()V"], "self samples") == (40 * MS, 2)
    assert [pick(row, "name value")
            for row in by("name", shown["summary"])["unsampled_time"]["rows"]
            ] == [("lost: stacks that the JVM could not walk", 20 * MS)]


def reading(name=b"", at=0, thread=0, used=0, waited=0):
    return struct.pack("16s4Q", name, Recording.START + at * MS, thread, used * MS, waited * MS)


def test_a_first_reading_that_comes_late_is_still_of_the_start(tmp_path):
    recording = Recording()
    recording.sample("jdk.ExecutionSample", MS)
    (tmp_path / "1.clocks").write_bytes(
        reading(b"jitview's clocks") + reading(b"C2 CompilerThre", 0, 8, 300)
        + reading(b"main", 0, 7, 400) + reading(at=30, used=700))
    summary = by("name", imported(tmp_path, recording, "summary", "1.clocks")["summary"])
    assert [summary[name]["value"] for name in ("sampled_time", "recorder_time")] == [
        5 * MS, 695 * MS]


def test_load_is_scaled_by_the_cpus_that_are_online(tmp_path):
    recording = Recording()
    recording.event("jdk.CPUInformation", 0, 16)
    for second, jiffies in enumerate([0, 79, 81, 77, 83]):  # of the 200 that two CPUs go through
        recording.event("jdk.CPULoad", second * 1000 * MS, struct.pack(">ff", jiffies / 200, 0))
    summary = by("name", imported(tmp_path, recording, "summary")["summary"])
    assert summary["cpu_time"]["value"] == pytest.approx(3200 * MS, rel=1e-6)


@pytest.mark.parametrize("cpu, queued, samples, sampled, lost", [
    (100, 0, 20, 100, 0), (50, 50, 20, 50, 0), (100, 0, 2, 10, 90), (10, 0, 20, 30, 0)],
    ids=["all seen", "half of it waiting for a core", "most dropped", "more than the thread used"])
def test_samples_are_weighed_by_their_threads_clock(tmp_path, cpu, queued, samples, sampled, lost):
    recording = Recording()
    for tick in range(samples):
        recording.sample("jdk.ExecutionSample", (1 + 5 * tick) * MS)
    (tmp_path / "1.clocks").write_bytes(
        reading(b"jitview's clocks") + reading(used=700) + reading(b"main", 0, 7, cpu, queued)
        + reading(b"GC Thread#0", 0, 8, 30) + reading(b"JFR Recorder Th", 0, 9, 3)
        + reading(at=100, used=cpu + 33))
    shown = imported(tmp_path, recording, "time,summary", "1.clocks")
    methods, summary = by("name", shown["time"]), by("name", shown["summary"])
    assert methods["App.work()V"]["self"] == pytest.approx(sampled * MS, abs=100)
    assert methods["(GC threads)"]["self"] == 30 * MS
    assert summary["cpu_time"]["value"] == (733 + cpu) * MS
    assert summary["recorder_time"]["value"] == 703 * MS
    assert sum(row["value"] for row in summary["unsampled_time"]["rows"]
               if row["name"].startswith("lost")) == pytest.approx(lost * MS, abs=100)
