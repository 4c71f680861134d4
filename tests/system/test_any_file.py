"""jitview takes any file: cut, damaged, unbalanced, foreign or past a limit."""

import json
import random
import subprocess

import msgpack
import pytest

from host_support import without_sanitizers
from producer import MS, Producer, with_everything, with_hits
from support import JITVIEW, ROOT, all_views, by, jitview, pick, report, run, view


@pytest.mark.parametrize("contents, cause", [
    (None, "No such file"), (b"", "empty"), (b"hello, world\n", "not a jitstat trace"),
    (bytes(100), "not a jitstat trace"), (msgpack.packb({"a": 1}), "not a jitstat trace"),
    pytest.param(b"\xdd\xff\xff\xff\xff", "not a jitstat trace", marks=without_sanitizers),
    (msgpack.packb(["jitstat", 2, 0, 1, 1, []]), "version 2")])
def test_a_file_that_is_no_trace_gets_one_line(tmp_path, contents, cause):
    if contents is not None:
        (tmp_path / "given.mp").write_bytes(contents)
    result = jitview("given.mp", cwd=tmp_path, status=2)
    assert result.stdout == "" and result.stderr.count("\n") == 1
    assert "given.mp" in result.stderr and cause in result.stderr


def test_the_example_in_the_specification_can_be_read(tmp_path):
    example = (ROOT / "docs/format.md").read_text().split("```python\n")[1].split("```")[0]
    run(["/usr/bin/python3", "-c", example], cwd=tmp_path)
    tables = report("methods,phases", tmp_path / "trace.mp")
    assert pick(tables["methods"]["total"], "fast slow") == (90, 10)
    assert tables["phases"]["total"]["total"] == 500 and tables["trace"]["complete"]


def test_a_trace_cut_at_any_byte_shows_every_whole_event(tmp_path):
    trace = Producer()
    site = trace.site(trace.method("f"), 0)
    ends = [len(trace.flush(n * MS, {site: (10**n, 0)}).data(False)) for n in range(4)]
    data = trace.data()
    for size in range(1, len(data)):
        (tmp_path / "t.mp").write_bytes(data[:size])
        result = jitview("--print", "opcodes", "--format", "json", tmp_path / "t.mp", status=None)
        assert result.stderr.count("\n") == 1
        assert result.returncode == (2 if size < len(msgpack.packb(trace.events[0])) else 0)
        if result.returncode == 0:
            shown = json.loads(result.stdout)
            assert not shown["trace"]["complete"] and "incomplete" in result.stderr
            assert (shown["opcodes"]["total"]["count"] or 0) == sum(
                10**n for n, end in enumerate(ends) if end <= size)


@pytest.mark.parametrize("damage", [
    b"\xc1", bytes(9), b"\x91" * 99, msgpack.packb([11, 5, [99, 1]]),
    msgpack.packb([1, 9, "", 0, "", 0]),
    pytest.param(b"\xdd\x7f\xff\xff\xff", marks=without_sanitizers)])
def test_damage_is_reported_with_its_offset(tmp_path, damage):
    trace = Producer()
    good = trace.flush(MS, {trace.site(trace.method("f"), 0): (5, 0)}).data(False)
    (tmp_path / "t.mp").write_bytes(good + damage + msgpack.packb([14, MS]))
    result = jitview("--print", "opcodes", tmp_path / "t.mp")
    assert f"damaged at byte {len(good)} " in result.stderr and "100.0%" in result.stdout


def test_random_damage_never_crashes_a_view(tmp_path):
    generator, views = random.Random(1), ",".join(all_views())
    for _ in range(60):
        data = bytearray(with_everything().data())
        data[generator.randrange(30, len(data))] = generator.randrange(256)
        (tmp_path / "t.mp").write_bytes(data)
        result = jitview("--print", views, "--format", "json", tmp_path / "t.mp", status=None)
        assert result.returncode == 2 or json.loads(result.stdout)


def test_what_a_later_minor_version_adds_is_skipped(tmp_path):
    trace = with_everything()
    before = report("methods,phases", trace.save(tmp_path / "old.mp"))
    trace.events[0][2] = 9
    trace.events = [event + ["more", [1]] for event in trace.events]
    trace.events.insert(3, [99, {"new": "kind"}])
    assert report("methods,phases", trace.save(tmp_path / "new.mp")) == before


def test_unbalanced_phases_are_repaired_counted_and_reported(tmp_path):
    trace = Producer()
    a, b, c = map(trace.phase, "abc")
    trace.steps([(0, None), (10, a), (20, b), (30, [0, a]), (40, [0, b])])
    trace.steps([(35, c), (38, None), (50, c), (60, b), (70, None)]).flush(100)
    result = jitview("--print", "phases", "--format", "json", trace.save(tmp_path / "t.mp"))
    shown = json.loads(result.stdout)
    assert shown["trace"]["repairs"] == {"no_begin": 2, "no_end": 2, "clock": 1, "too_deep": 0}
    assert {name: pick(row, "count total")
            for name, row in by("name", shown["phases"]).items()} == {"a": (1, 20), "c": (2, 50)}
    assert result.stderr.count("\n") == 1 and "2 ends with no begin" in result.stderr


def test_a_trace_may_be_piped(tmp_path):
    path = with_everything().save(tmp_path / "t.mp")
    piped = jitview("--from", "warm", "--print", "phases", "-", input=path.read_bytes(), text=False)
    assert piped.stdout.decode() == jitview("--from", "warm", "--print", "phases", path).stdout


def test_a_reader_that_leaves_is_silent_and_a_full_disk_is_not(tmp_path):
    path = with_hits(tmp_path / "t.mp", {f"m{n}": {0: (1, 0)} for n in range(5000)})
    for ignore in ("", "trap '' PIPE;"):
        result = run(["sh", "-c", f'{ignore} "$0" --print methods "$1" | head -1', JITVIEW, path])
        assert result.stderr == "" and result.stdout.count("\n") == 1
    for arguments in (["--print", "opcodes"], ["--export", "chrome"], ["--version"]):
        with open("/dev/full", "w") as full:
            assert "No space left" in jitview(*arguments, path, stdout=full, status=2).stderr


def test_the_stated_limits_hold(tmp_path):
    trace = Producer()
    name = "n" * 65536
    for thread in range(10_000):
        trace.span(name, 0, 5, f"t{thread}")
    deep = trace.phase("deep")
    trace.steps([(0, deep)] * 4096 + [(9, None)] * 4096)
    path = trace.save(tmp_path / "t.mp")
    flat = by("name", view("phases-flat", path))
    assert (flat[name]["count"], flat["deep"]["count"], flat["deep"]["total"]) == (10_000, 4096, 9)
    for form in ("text", "json", "markdown"):
        jitview("--print", "phases,timeline", "--format", form, path, stdout=subprocess.DEVNULL)


def test_past_a_limit_the_refusal_names_it(tmp_path):
    deep = Producer()
    deep.steps([(0, deep.phase("deep"))] * 4097)
    assert "4096" in jitview(deep.save(tmp_path / "t.mp"), status=2).stderr
    long = Producer()
    long.method("n" * 65537)
    assert "limit" in jitview(long.save(tmp_path / "t.mp"), status=2).stderr


@without_sanitizers
def test_running_out_of_memory_is_one_line(tmp_path):
    trace = Producer()
    trace.events += [[1, n, "u", n, f"{n:0>2000}", 1] for n in range(1, 40_000)]
    path = trace.save(tmp_path / "t.mp")
    result = run(["sh", "-c", 'ulimit -v 50000; exec "$0" "$1"', JITVIEW, path], status=2)
    assert result.stderr.count("\n") == 1 and "out of memory" in result.stderr
