"""Traces with totals in them, and --compact. Whatever is leapt over or added up, the figures are
those of a full replay, which printing `phases` brings about."""

import random
import shutil

import msgpack
import pytest

from producer import MS, NURSERY, SECOND, SUSPENSION, YIELDING, Producer, with_everything
from support import BUILD, TRACES, by, jitview, pick, report, run, view

CELL_VIEWS = "methods,top3,opcodes,exits,gauges,calls,counters,time,code,marks,summary"
INDEX = b"\x99\x15\xadjitstat index"


def long_run(seed, flushes=900, start=SECOND):
    """Code, marks and compilations come throughout. Some methods go stale and some come late."""
    generator, trace, sites = random.Random(seed), Producer(pid=seed, start=start), []
    jit = trace.tier("jit", 1)
    for flush in range(1, flushes + 1):
        time = flush * 10 * MS
        if flush < 120 or flush % 50 == 0:
            sites.append(trace.site(trace.method(f"m{len(sites) % 40}.{flush // 300}"), len(sites)))
        moving = [site for site in sites if site % 7 or generator.random() < 0.01]
        cells = {trace.cell("gauge", f"level{flush % 97}"): generator.randint(-99, 99),
                 trace.cell("depth", "", 1): generator.randrange(10**6),
                 trace.cell("exit", "guard", generator.choice(sites)): 3,
                 trace.cell("counter", "huge"): 2**62, **trace.cpu(MS),
                 **trace.sampled({(generator.choice(sites),): 1})}
        trace.flush(time, {site: (generator.randrange(2**40), 2**20) for site in moving}, cells)
        if flush % 100 == 0:
            trace.compiled(time, 1, jit).mark(time + 1, f"at{flush}")
    return trace


def compacted(path, every, *options, **more):
    return path.with_suffix(".out"), jitview("--compact", "--every", every, *options, path, "-o",
                                             path.with_suffix(".out"), **more).stderr


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    """Two processes that overlap in time. Compacting this finely only adds the totals."""
    path = tmp_path_factory.mktemp("long") / "t.mp"
    path.write_bytes(long_run(1).data() + long_run(2, 700, 2 * SECOND).data())
    out, _ = compacted(path, "1ns")
    assert out.read_bytes().count(INDEX) >= 8
    return path, out


def figures(*arguments, views=CELL_VIEWS):
    tables = report(views, *arguments)
    return {name: tables[name] for name in ["trace", *CELL_VIEWS.split(",")]}


def windows():
    generator = random.Random(5)
    times = [sorted(generator.randrange(9500) for _ in "ab") for _ in range(6)]
    return [[], ["--from", "at500"], ["--to", "at600"], ["--from", "at300", "--to", "at400"],
            ["--to", "500ms"], *(["--from", f"{a}ms", "--to", f"{b}ms"] for a, b in times)]


@pytest.mark.parametrize("window", windows(), ids=" ".join)
def test_leaping_gives_the_figures_of_a_full_replay(indexed, window):
    plain, with_totals = indexed
    assert figures(*window, with_totals) == figures(*window, plain)


@pytest.mark.parametrize("part", [0.3, 0.45, 0.7, 0.999])
def test_every_prefix_benefits_and_is_right(indexed, tmp_path, part):
    data = indexed[1].read_bytes()
    for size in (int(len(data) * part), data.rfind(INDEX, 0, int(len(data) * part)) + 20):
        (tmp_path / "t.mp").write_bytes(data[:size])
        assert figures(tmp_path / "t.mp") == figures(tmp_path / "t.mp",
                                                     views=CELL_VIEWS + ",phases")


def spoiled(path, out):
    """A copy with a byte that is no msgpack, in a flush before the first totals."""
    data = bytearray(path.read_bytes())
    unpacker = msgpack.Unpacker()
    unpacker.feed(data[:data.find(INDEX)])
    ends = [unpacker.tell() for event in unpacker if event[0] == 11]
    data[ends[len(ends) // 2] - 9:ends[len(ends) // 2]] = b"\xc1" * 9
    out.write_bytes(data)
    return out


def test_the_flushes_before_the_totals_are_not_read(indexed, tmp_path):
    path = spoiled(indexed[1], tmp_path / "t.mp")
    assert view("opcodes", path) == view("opcodes", indexed[0])
    assert "damaged" in jitview("--print", "phases", path).stderr


def test_the_recorder_writes_totals_that_are_true(tmp_path):
    run([BUILD / "bin/bench_workload", 4 * 10**6, 3000], env={"JITSTAT_TRACE": tmp_path / "t.mp"})
    assert INDEX in (tmp_path / "t.mp").read_bytes()
    assert figures(tmp_path / "t.mp") == figures(tmp_path / "t.mp", views=CELL_VIEWS + ",phases")
    jitview("--validate", tmp_path / "t.mp")


def test_an_index_that_is_wrong_or_only_a_name_is_not_followed(indexed, tmp_path):
    data = indexed[1].read_bytes()
    unpacker = msgpack.Unpacker()
    unpacker.feed(data[data.rfind(INDEX):])
    index = next(unpacker)
    for tail in (msgpack.packb([13, 1, msgpack.packb(index)]),
                 msgpack.packb([21, index[1], len(data), SECOND, 10**12, 5, 7, 0, [3, 900]])):
        (tmp_path / "t.mp").write_bytes(data + tail)
        assert view("opcodes", tmp_path / "t.mp") == view("opcodes", indexed[0])


def without(table, *columns):
    return {key: [without(row, *columns) for row in value] if key == "rows" else
            without(value, *columns) if isinstance(value, dict) else value
            for key, value in table.items() if key not in columns}


@pytest.mark.parametrize("window", [[], ["--from", "at300", "--to", "at700"], ["--from", "4s"]])
def test_coarse_flushes_keep_counts_and_marks(indexed, tmp_path, window):
    out, said = compacted(tmp_path / shutil.copy(indexed[0], tmp_path), "2s")
    assert "1,600 flushes became" in said and "dropped: when counts" in said
    assert out.stat().st_size < indexed[0].stat().st_size / 20
    assert without(figures(*window, out), "stale", "last") == without(
        figures(*window, indexed[0]), "stale", "last")


def busy_threads(seed):
    generator, trace = random.Random(seed), Producer()
    phases = [trace.phase(name) for name in "abcd"] * 50
    phases += [trace.phase("callback", YIELDING), trace.phase("", SUSPENSION),
               trace.phase("minor", NURSERY)]
    for thread in ("main", "helper"):
        time, steps, depth = 0, [(0, trace.phase("outermost"))], 0
        for _ in range(30_000):
            time += generator.choice([1, 900, 50_000]) + 30 * MS * (generator.random() < 0.001)
            begins = depth == 0 or (depth < 4 and generator.random() < 0.5)
            steps.append((time, generator.choice(phases) if begins else None))
            depth += 1 if begins else -1
        trace.steps(steps + [(time, None)] * (depth + 1), thread)
    return trace.mark(333 * MS, "warm")


@pytest.mark.parametrize("window", [[], ["--from", "warm"], ["--to", "1s"]])
def test_summed_spans_keep_each_phases_count_total_and_longest(tmp_path, window):
    path = busy_threads(3).save(tmp_path / "t.mp")
    out, said = compacted(path, "1s")
    before, after = (report("phases,phases-flat,gc-pauses", *window, each) for each in (path, out))
    assert "short spans" in said and after["phases-flat"]["rows"][1]["p50"] is None
    for name in ("phases", "phases-flat"):
        assert without(after[name], "p50", "p99") == without(before[name], "p50", "p99")
    assert after["gc-pauses"] == before["gc-pauses"]
    jitview("--validate", out)


@pytest.mark.parametrize("name", ["hotspot", "ruby", "spidermonkey", "moarvm"])
def test_a_real_recording_compacts(tmp_path, name):
    out, _ = compacted(tmp_path / shutil.copy(TRACES / f"{name}.mp", tmp_path), "60s")
    views = "methods,exits,types,inlining,counters,gc,marks,phases"
    assert without(report(views, out), "stale", "p50", "p99", "notes") == without(
        report(views, TRACES / f"{name}.mp"), "stale", "p50", "p99", "notes")


def test_its_input_is_replaced_only_by_a_better_file(indexed, tmp_path):
    path = tmp_path / "t.mp"
    whole = indexed[0].read_bytes()
    for data, why in [
        (with_everything().data()[: -3],
         "incomplete"),
        (whole + b"\xc1", "would lose"),
        (whole + msgpack.packb([77]),
         "newer jitview"),
        (b"text", "not a jitstat"),
        (Producer().data(),
         "no smaller")]:
        path.write_bytes(data)
        assert why in jitview("--compact", path, "-o", path, status=2).stderr
        assert path.read_bytes() == data
    path.write_bytes(whole)
    jitview("--compact", path, "-o", path)
    assert path.stat().st_size < len(whole) and view("opcodes", path) == view("opcodes", indexed[0])


def test_collections_past_those_that_are_kept_have_exact_totals(tmp_path):
    generator, trace = random.Random(1), Producer()
    nursery = trace.phase("minor", NURSERY)
    for number in range(1, 25_001):
        start = number * 30 * MS
        trace.cycle(
            number, [(start, start + generator.randrange(1, 9 * MS))],
            f"r{number % 3}", 8 * MS)
    for first in range(0, 80_000, 1000):
        trace.steps([step for n in range(first, first + 1000) for step in [
            (n * 9 * MS, nursery), (n * 9 * MS + generator.randrange(3 * MS), None)]], "helper")
    path = trace.save(tmp_path / "t.mp")
    options = ["--mmu-window", "7s", "--min-duration", "1s", path]
    views = "gc-pauses,gc-reasons,findings"
    everything = report(views + ",gc", *options)
    assert {**report(views, *options), "gc": everything["gc"]} == everything
    checks = [f"--check=gc.{column} == {everything['gc']['total'][column]}"
              for column in ("cycles", "slices", "total", "max_pause")]
    jitview(*checks, path)
    assert everything["gc"]["total"]["cycles"] == 25_000


def test_threads_and_unnested_spans_past_those_that_are_kept_still_count(tmp_path):
    trace = Producer()
    work, wait = trace.phase("work"), trace.phase("wait")
    for n in range(1, 12_001):
        trace.steps(
            [(n * 100, work),
             (n * 100 + 30 + n % 200 * (n > 11_800),
              None),
             (n * 100 + 300, [1])],
            f"worker{n}")
    for first in range(1, 60_001, 1000):
        trace.steps([step for n in range(first, first + 1000)
                     for step in [(n * 20, [6, n, wait]), (n * 20 + 7, [7, n])]], "waiter")
    tables = report("phases,spans,timeline", trace.save(tmp_path / "t.mp"))
    phases = by("name", tables["phases"])
    assert pick(phases["work"], "count total") == (12_000, 12_000 * 30 + sum(range(200)))
    assert pick(phases["wait"], "count total") == (60_000, 60_000 * 7)
    assert pick(tables["spans"]["rows"][0], "thread total") == ("worker11999", 229)
    lanes = tables["timeline"]["rows"]
    assert tables["timeline"]["total"]["count"] == 12_000 and len(lanes) < 10_010
    assert sum(lane["count"] for lane in lanes if "unnested" in lane["thread"]) == 60_000
