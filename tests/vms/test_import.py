"""What every importer does with a log that is untidy, cut short or wrong."""

import os
import re
import resource

import pytest

from import_support import LOGS, Imported, log_text
from support import JITVIEW, TRACES, jitview, report, run

SAMPLES = {"spidermonkey": "gc.log", "moarvm": "spesh.log", "hotspot": "comp.xml"}
TOTALS = {"spidermonkey": ("gc", "slices"), "moarvm": ("calls", "hits"),
          "hotspot": ("inlining", "decisions")}
pytestmark = pytest.mark.parametrize("vm", SAMPLES)


@pytest.fixture
def log(vm):
    return log_text(SAMPLES[vm])


@pytest.fixture
def clean(tmp_path, vm, log):
    imported = Imported(tmp_path, vm, log)
    assert imported.skipped == 0
    jitview("--validate", imported.trace)
    return imported


def total_and_trace(vm, trace):
    view, column = TOTALS[vm]
    shown = report(view, trace)
    return shown[view]["total"][column], shown["trace"]


@pytest.mark.parametrize("change", [
    lambda log: log.replace("\n", "\r\n"),
    lambda log: log.replace("\n", " \n\n"),
    lambda log: "\ufeff" + log,
    lambda log: log.rstrip("\n"),
    lambda log: log.replace("\n", "\r"),
], ids=["crlf", "spacing", "byte order mark", "no last newline", "cr"])
def test_the_way_lines_end_changes_nothing(tmp_path, vm, log, clean, change):
    imported = Imported(tmp_path, vm, change(log))
    assert (imported.bytes, imported.skipped) == (clean.bytes, 0)


@pytest.mark.parametrize("noise", [b"result: 17711", b"a < b && c", b"<b>bold", b"\xff\x00\x1b[1m",
                                   b"x" * 300_000],
                         ids=["words", "operators", "a tag", "binary", "a long line"])
def test_a_programs_output_is_skipped_and_counted(tmp_path, vm, log, clean, noise):
    lines = log.encode().splitlines()
    first = lines.index(b"<tty>") + 1 if vm == "hotspot" else 0
    places = range(first, len(lines), 97 if len(noise) > 1000 else 1)
    for place in reversed(places):
        lines.insert(place, noise)
    imported = Imported(tmp_path, vm, b"\n".join(lines))
    assert (imported.bytes, imported.skipped) == (clean.bytes, len(places))


def test_a_log_cut_short_keeps_what_came_before(tmp_path, vm, log, clean):
    whole, trace = total_and_trace(vm, clean.trace)
    assert trace["complete"]
    totals = []
    for sixteenths in range(2, 15):
        imported = Imported(tmp_path, vm, log.encode()[:len(log) * sixteenths // 16])
        total, trace = total_and_trace(vm, imported.trace)
        assert "incomplete: a log is cut short" in imported.summary
        assert not trace["complete"] and not any(trace["repairs"].values())
        totals.append(total or 0)
    assert totals == sorted(totals) and totals[0] < totals[-1] <= whole


def test_two_runs_are_two_processes_in_one_log_or_in_two(tmp_path, vm, log, clean):
    once, _ = total_and_trace(vm, clean.trace)
    for logs in [log, log], [log + log]:
        imported = Imported(tmp_path, vm, *logs)
        total, trace = total_and_trace(vm, imported.trace)
        assert "from 2 processes" in imported.summary
        assert (total, len(trace["processes"]), trace["complete"]) == (2 * once, 2, True)


def test_it_reads_a_pipe_and_writes_to_one(vm, log, clean):
    result = jitview("--import", vm, "-", "-o", "-", input=log.encode(), text=False)
    assert result.stdout == clean.bytes


def test_a_wrong_file_is_refused_by_name_and_the_old_output_stays(tmp_path, vm):
    output, empty = tmp_path / "old.mp", tmp_path / "empty.log"
    output.write_text("old")
    empty.touch()
    others = [LOGS / name for other, name in SAMPLES.items() if other != vm]
    for wrong in others + [empty, TRACES / "hotspot.mp", TRACES / "W.java", tmp_path / "no", LOGS]:
        for logs in [wrong], [LOGS / SAMPLES[vm], wrong]:
            result = jitview("--import", vm, *logs, "-o", output, status=2)
            assert re.fullmatch(f"jitview: {re.escape(str(wrong))}: .+\n", result.stderr)
    assert output.read_text() == "old"
    assert sorted(os.listdir(tmp_path)) == ["empty.log", "old.mp"]


def test_a_failed_write_leaves_the_old_output(tmp_path, vm):
    output = tmp_path / "old.mp"
    output.write_text("old")
    result = jitview("--import", vm, LOGS / SAMPLES[vm], "-o", output, status=2,
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)))
    assert re.fullmatch(f"jitview: {re.escape(str(output))}: .*File too large\n", result.stderr)
    assert (os.listdir(tmp_path), output.read_text()) == (["old.mp"], "old")


def test_the_log_is_never_the_output(tmp_path, vm, log):
    (tmp_path / "log").write_text(log)
    (tmp_path / "link").symlink_to("log")
    result = jitview("--import", vm, "log", "-o", "link", cwd=tmp_path, status=2)
    assert "also a log to import" in result.stderr
    assert (tmp_path / "log").read_text() == log


def test_an_unwritable_output_is_refused_before_the_log_is_read(tmp_path, vm):
    endless, held_open = os.pipe()
    result = run([JITVIEW, "--import", vm, "-", "-o", "no/t.mp"], cwd=tmp_path, stdin=endless,
                 status=2, timeout=60)
    os.close(endless)
    os.close(held_open)
    assert result.stderr == "jitview: no/t.mp: No such file or directory\n"


def compress(tool, text):
    return run([tool, "-c"], input=text.encode(), text=False).stdout


@pytest.mark.parametrize("tool", ["gzip", "zstd", "xz"])
def test_a_compressed_log_gives_the_same_trace(tmp_path, vm, log, clean, tool):
    packed = compress(tool, log)
    assert Imported(tmp_path, vm, packed).bytes == clean.bytes
    assert jitview("--import", vm, "-", "-o", "-", input=packed, text=False).stdout == clean.bytes


def test_a_compressed_log_that_is_cut_short_says_so(tmp_path, vm, log):
    packed = compress("gzip", log * 20)
    assert "cut short or damaged" in Imported(tmp_path, vm, packed[:-50]).summary
    result = jitview("--import", vm, "-", "-o", tmp_path / "t", input=packed[:40], text=False,
                     status=2)
    assert b"cut short or damaged" in result.stderr
