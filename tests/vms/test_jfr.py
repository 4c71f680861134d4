"""Flight Recorder's files, against what the JDK's own `jfr` prints of them."""

import json
import re
import subprocess
from collections import Counter

import pytest

from hotspot_support import PROGRAMS, VERSIONS, Jdk
from import_support import LOGS
from support import JITVIEW, TRACES, by, jitview, pick, report, run, view

SAMPLE = (LOGS / "sample.jfr").read_bytes()
each_jdk = pytest.mark.parametrize("jdk", VERSIONS, indirect=True, scope="module")


@pytest.fixture(scope="module")
def jdk(request, tmp_path_factory):
    found = Jdk(request.param, tmp_path_factory.mktemp("classes"))
    # Some garbage brings collections. A fifth of the rounds show the same in less time, but JDK 17
    # drops most samples of the megamorphic call, and the rest must reach three of its methods.
    rounds = "100000" if request.param == "25" else "500000"
    source = found.classes / "Planted.java"
    source.write_text((TRACES / "Planted.java").read_text().replace("500000", rounds).replace(
        "System.out", 'for (int i = 0; i < 20000; i++) "garbage".repeat(50); System.out'))
    found.compile(source, PROGRAMS / "Serve.java")
    return found


@pytest.fixture(scope="module")
def planted(jdk):
    """The views of a profile, and the events that `jfr` finds in the same file."""
    script = '"$@"; cp "${JITSTAT_TRACE%/*}"/*.jfr kept.jfr'
    jitview("--profile", "--vm", "hotspot", "--", "sh", "-c", script, "-", "java", "-Xbatch",
            "-Xmn2m", "Planted", cwd=jdk.classes, env=jdk.env)
    events = json.loads(run([
        jdk.bin / "jfr", "print", "--json", "--stack-depth", "1", "--events",
        "ExecutionSample,CPUTimeSample,GCPhasePause", "kept.jfr"],
        cwd=jdk.classes).stdout)["recording"]["events"]
    jitview("--validate", "trace.mp", cwd=jdk.classes)
    summary = run([jdk.bin / "jfr", "summary", "kept.jfr"], cwd=jdk.classes).stdout
    shown = json.loads(jitview("--print", "time,tiers,exits,code,gc,inlining,findings,summary",
                               "--format", "json", cwd=jdk.classes).stdout)
    jitview("--import", "jfr", "kept.jfr", "-o", "imported.mp", cwd=jdk.classes)
    shown["imported"] = report("time,tiers", jdk.classes / "imported.mp")
    counts = {name: int(count) for name, count in re.findall(r" jdk\.(\w+) +(\d+)", summary)}
    return shown, counts, lambda name: [e["values"] for e in events if e["type"] == f"jdk.{name}"]


@each_jdk
def test_counts_equal_jfr_summary(planted):
    shown, counts, _ = planted
    code = shown["code"]["total"]
    assert shown["trace"]["complete"] and not any(shown["trace"]["repairs"].values())
    assert shown["exits"]["total"]["count"] == counts["Deoptimization"] > 0
    assert code["compiles"] + code["aborts"] == counts["Compilation"] > 10
    assert shown["inlining"]["total"]["decisions"] == counts["CompilerInlining"] > 10
    assert len(shown["gc"]["rows"]) == counts["GarbageCollection"] > 0
    assert shown["gc"]["total"]["slices"] == counts["GCPhasePause"]


@each_jdk
def test_samples_are_at_the_lines_and_tiers_that_jfr_prints(planted):
    shown, _, events = planted
    frames = [event["stackTrace"]["frames"][0]
              for event in events("CPUTimeSample") or events("ExecutionSample")
              if not event.get("failed")]
    lines = Counter(frame["lineNumber"] for frame in frames
                    if frame["method"]["name"] == "sumAreas")
    for views in shown, shown["imported"]:
        method = by("name", views["time"])["Planted.sumAreas([LPlanted$Shape;)J"]
        assert {row["line"]: row["samples"] for row in method["rows"] if row["samples"]} == lines
    tiers = shown["imported"]["tiers"]
    assert sum(row["samples"] for row in tiers["rows"] if "lost" not in row["tier"]) == len(frames)
    assert by("tier", tiers)["C1 or C2"]["samples"] == sum(
        frame["type"] in ("JIT compiled", "Inlined") for frame in frames)


@each_jdk
def test_pauses_last_as_long_as_jfr_says(planted):
    shown, _, events = planted
    expected = sorted(float(event["duration"][2:-1]) * 1e9 for event in events("GCPhasePause"))
    found = sorted(row["total"] for cycle in shown["gc"]["rows"] for row in cycle["rows"])
    assert found == pytest.approx(expected, abs=1000)
    assert any(phase["parallel"] for cycle in shown["gc"]["rows"] for pause in cycle["rows"]
               for phase in pause.get("rows", []))


@each_jdk
def test_the_planted_bugs_are_found_and_the_costliest_comes_first(jdk, planted):
    shown, _, _ = planted
    exits = {(reason["reason"], *pick(site, "method line bcIndex count"))
             for reason in shown["exits"]["rows"] for site in reason["rows"]}
    assert {("unstable_if", "Planted.clamp(I)I", 17, 1, 1),
            ("null_check", "Planted.length(Ljava/lang/String;)I", 22, 1, 1)} <= exits
    first = shown["findings"]["rows"][0]
    assert pick(first, "cause unit line") == ("megamorphic call", "Planted", 13)
    text = jitview("--print", "findings", cwd=jdk.classes).stdout
    assert "Planted.sumAreas(Planted$Shape[])" in text and "total += s.area();" in text


@each_jdk
def test_the_cure_has_no_megamorphic_call_and_the_program_is_unchanged(jdk, tmp_path):
    command = [jdk.bin / "java", "-cp", jdk.classes, "Planted", "fixed"]
    result = jitview("--profile", "--", *command, cwd=tmp_path, env={"TMPDIR": tmp_path})
    assert result.stdout == run(command).stdout and result.stderr.startswith("== summary ==")
    assert [path.name for path in tmp_path.iterdir()] == ["trace.mp"]
    assert "Planted" not in {row["unit"] for row in view("findings", tmp_path / "trace.mp")["rows"]
                             if row["cause"] == "megamorphic call"}


@each_jdk
def test_attaching_twice_sees_a_running_frame_and_leaves_no_recording(jdk, tmp_path):
    with subprocess.Popen([jdk.bin / "java", "-cp", jdk.classes, "Serve"], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdout.readline()
        jitview("--attach", server.pid, "--duration", "1s", "-o", tmp_path / "a.mp")
        with subprocess.Popen([JITVIEW, "--attach", str(server.pid), "-o", tmp_path / "b.mp"],
                              stderr=subprocess.PIPE, text=True) as attached:
            assert "until Ctrl-C" in attached.stderr.readline()
            attached.terminate()
            attached.stderr.read()
        left = run([jdk.bin / "jcmd", server.pid, "JFR.check"]).stdout
        assert server.communicate("\n")[0] == ""
    assert (attached.returncode, server.returncode) == (0, 0) and "No available recordings" in left
    assert "Serve.spin()V" in by("name", view("time", tmp_path / "a.mp"))
    assert report("marks", tmp_path / "b.mp")["trace"]["complete"]


def test_a_jvm_that_refuses_attachment_is_left_running(tmp_path):
    jdk = Jdk("system", tmp_path)
    jdk.compile(PROGRAMS / "Serve.java")
    with subprocess.Popen([jdk.bin / "java", "-XX:+DisableAttachMechanism", "Serve"], cwd=tmp_path,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdout.readline()
        said = jitview("--attach", server.pid, cwd=tmp_path, status=2).stderr
    assert "--profile instead" in said and server.returncode == 0


def imported(folder, data, status=0):
    (folder / "in.jfr").write_bytes(data)
    return jitview("--import", "jfr", "in.jfr", "-o", "t.mp", cwd=folder, status=status).stderr


def samples(folder):
    shown = report("tiers", folder / "t.mp")
    return shown["tiers"]["total"]["samples"] or 0, shown["trace"]


def test_a_file_that_is_cut_keeps_what_came_before(tmp_path):
    assert "0 damaged records" in imported(tmp_path, SAMPLE)
    whole, _ = samples(tmp_path)
    totals = []
    described = int.from_bytes(SAMPLE[24:32], "big") + 97_000  # past the record of metadata
    for size in range(described, len(SAMPLE), (len(SAMPLE) - described) // 3):
        assert "cut short" in imported(tmp_path, SAMPLE[:size])
        total, trace = samples(tmp_path)
        assert not trace["complete"]
        totals.append(total)
    assert totals == sorted(totals) and 0 < totals[0] < totals[-1] <= whole
    assert "cut off or damaged before" in imported(tmp_path, SAMPLE[:5000], status=2)
    assert "not a Flight Recorder file" in imported(tmp_path, b"<xml>" * 99, status=2)


def test_damage_is_counted(tmp_path):
    damaged = SAMPLE[:-3000] + b"\xff" * 100 + SAMPLE[-2900:]
    assert re.search("[1-9] damaged records? skipped; incomplete", imported(tmp_path, damaged))
    assert samples(tmp_path)[0] > 0


def test_joined_files_are_two_processes(tmp_path):
    imported(tmp_path, SAMPLE)
    once, _ = samples(tmp_path)
    assert "from 2 processes" in imported(tmp_path, SAMPLE + SAMPLE)
    assert samples(tmp_path)[0] == 2 * once


def test_events_are_read_by_the_files_own_metadata(tmp_path):
    def swap(data, old, new):  # the metadata spells each letter as one byte
        assert data.count(old) == 1
        return data.replace(old, new)

    imported(tmp_path, SAMPLE)
    before = report("tiers,code", tmp_path / "t.mp")
    imported(tmp_path, swap(SAMPLE, b"jdk.ExecutionSample", b"jdk.SomethingUnseen"))
    after = report("tiers,code", tmp_path / "t.mp")
    assert before["tiers"]["rows"] and not after["tiers"]["rows"]
    assert after["code"]["total"] == before["code"]["total"]
