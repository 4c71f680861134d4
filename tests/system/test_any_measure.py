"""Every measure and label, against a model that keeps each sample as a plain record."""

import gzip
import random
from collections import Counter, namedtuple

import pytest

from made_up import Run
from producer import MS, WAITS
from support import by, jitview, pick, report, view

Sample = namedtuple("Sample", "time kind wait frames thread phases amount")
KINDS = {"cpu": ["time"], "wall": ["time", "waiting"], "allocated": ["allocated"], "live": ["live"]}
NAMES = [f"{unit}.{letter}" for unit in ("app", "lib") for letter in "abc"]


def random_run(path, seed):
    """Frames are (name, line), innermost first. The outermost is always the user's."""
    chance, run, samples = random.Random(seed), Run(pid=seed), []
    for time in range(1, 161):
        frames = tuple((chance.choice(names), chance.randint(1, 3))
                       for names in [NAMES] * chance.randint(0, 4) + [NAMES[:3]])
        sample = Sample(time * MS, chance.choice(["time", "waiting", "allocated", "live"]),
                        chance.choice(WAITS), frames, chance.choice(["main", "web-1", "web-2"]),
                        chance.choice([(), ("request",), ("request", "db"), ("job", "db")]),
                        chance.randint(1, 9) * MS)
        held = [old for old in samples if old.kind == "live" and old.amount > 0
                and old._replace(time=0, amount=-old.amount) not in
                [other._replace(time=0) for other in samples]]
        if held and chance.random() < 0.1:
            freed = chance.choice(held)
            sample = freed._replace(time=time * MS, amount=-freed.amount)
        stack = tuple(run.line(name, line, name[:3] + ".x") for name, line in sample.frames)
        labels = {"thread": sample.thread, "phases": sample.phases}
        run.until(time, run.ran(sample.amount // MS, *stack, **labels) if sample.kind == "time" else
                  run.waited(sample.wait, {stack: sample.amount // MS}, **labels)
                  if sample.kind == "waiting" else
                  run.measured(sample.kind, {stack: sample.amount}, **labels))
        samples.append(sample)
    run.save(path)
    return samples


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    made = {folder / f"{seed}.mp": random_run(folder / f"{seed}.mp", seed) for seed in (1, 2)}
    for path in made:
        jitview("--compact", "--every", "20ms", path, "-o", path.with_suffix(".small"))
    return made


SELECTIONS = {
    "": lambda sample: True,
    "--phase db": lambda sample: "db" in sample.phases,
    "--thread web-*": lambda sample: sample.thread != "main",
    "--phase request --thread main":
        lambda sample: "request" in sample.phases and sample.thread == "main",
    "--from 40ms --to 120ms":
        lambda sample: (sample.kind == "live" or sample.time >= 40 * MS) and sample.time < 120 * MS,
}


def chosen(runs, selection="", measure=None):
    return [sample for samples in runs.values() for sample in samples
            if SELECTIONS[selection](sample) and (not measure or sample.kind in KINDS[measure])]


def sums(samples, keys):
    """The amounts by key. `keys` gives those of a sample, and it counts once for each."""
    totals = Counter()
    for sample in samples:
        totals.update(dict.fromkeys(keys(sample), sample.amount))
    return dict(+totals)


def names(sample):
    return tuple(name for name, _ in sample.frames)


def own(sample):
    return tuple(frame for frame in sample.frames if frame[0].startswith("app"))


def starts(path):
    return [path[:length + 1] for length in range(len(path))]


def figures(parent, column, key="name", above=()):
    """The column's figures that are not 0, by the path of keys down to each row."""
    found = {}
    for row in parent.get("rows", []):
        path = (*above, row.get(key, row.get("line")))
        found.update({path: row[column]} if row.get(column) else {})
        found.update(figures(row, column, key, path))
    return found


@pytest.mark.parametrize("suffix", [".mp", ".small"])
@pytest.mark.parametrize("selection", SELECTIONS)
@pytest.mark.parametrize("measure", KINDS)
def test_the_views_of_any_measure(runs, measure, selection, suffix):
    samples = chosen(runs, selection, measure)
    tables = report("time,stacks,callers,lines,source", "--measure", measure, *selection.split(),
                    *(path.with_suffix(suffix) for path in runs))
    assert figures(tables["time"], "self") == sums(samples, lambda s: starts(s.frames[0]))
    assert figures(tables["time"], "total") == sums(samples, lambda s: zip(names(s)))
    assert figures(tables["stacks"], "total") == sums(samples, lambda s: starts(names(s)[::-1]))
    assert figures(tables["stacks"], "self") == sums(samples, lambda s: [names(s)[::-1]])
    assert figures(tables["callers"], "total") == sums(samples, lambda s: starts(names(s)))
    assert figures(tables["source"], "self", "unit") == sums(
        samples, lambda s: starts((s.frames[0][0][:3] + ".x", s.frames[0][1])))
    lines = {pick(row, "method line"): row for row in tables["lines"]["rows"]}
    assert {line: row["total"] for line, row in lines.items()} == sums(samples, own)
    assert {line: row["direct"] for line, row in lines.items() if row["direct"]} == sums(
        samples, lambda s: own(s)[:1])
    whole = sum(sample.amount for sample in samples)
    assert [row["total_share"] for row in lines.values()] == pytest.approx(
        sorted((100 * total / whole for total in sums(samples, own).values()), reverse=True))


@pytest.mark.parametrize("selection", SELECTIONS)
def test_waits_threads_allocations_and_the_summary(runs, selection):
    def of(kind):
        return [sample for sample in chosen(runs, selection) if sample.kind == kind]
    tables = report("waits,threads,allocations,summary", *selection.split(), *runs)
    assert figures(tables["threads"], "cpu") == sums(of("time"), lambda s: [(s.thread,)])
    assert figures(tables["threads"], "waiting") == sums(of("waiting"), lambda s: [(s.thread,)])
    kinds = by("kind", tables["waits"])
    assert {kind: row["time"] for kind, row in kinds.items()} == sums(
        of("waiting"), lambda s: [s.wait])
    assert sum(row["share"] for row in kinds.values()) == pytest.approx(100)
    assert {(kind, *pick(line, "method line")): line["time"] for kind, row in kinds.items()
            for line in row["rows"]} == sums(of("waiting"), lambda s: [(s.wait, *own(s)[0])])
    summary = by("name", tables["summary"])
    for kind in "allocated", "live":
        assert figures(tables["allocations"], kind) == sums(of(kind), lambda s: starts(s.frames[0]))
    for row, kind in ("waiting_time", "waiting"), ("allocated", "allocated"), ("live", "live"):
        assert summary[row]["value"] == sum(sample.amount for sample in of(kind))


def test_views_have_the_columns_that_scripts_rely_on(runs):
    for name, levels in {
            "lines": ["unit line method text total total_share"], "threads": ["name cpu waiting"],
            "waits": ["kind time share", "method unit line time"],
            "allocations": ["name unit line allocated live share", "line allocated live"]}.items():
        row = view(name, *runs)
        for columns in map(str.split, levels):
            row = row["rows"][0]
            assert next(iter(row)) == columns[0] and set(columns) <= set(row)
    assert {"unsampled_time", "waiting_time", "peak_memory", "allocated"} <= set(
        by("name", view("summary", *runs)))


@pytest.mark.parametrize("measure", KINDS)
def test_folding_gives_a_librarys_weight_to_its_caller(runs, measure):
    stacks = view("stacks", "--measure", measure, "--fold-libraries", *runs)
    assert figures(stacks, "self") == sums(
        chosen(runs, measure=measure), lambda s: [tuple(name for name, _ in own(s)[::-1])])


@pytest.mark.parametrize("selection", ["", "--phase db"])
@pytest.mark.parametrize("measure", KINDS)
def test_a_diff_has_both_runs(runs, measure, selection):
    old, new = runs
    diff = view("stacks", "--measure", measure, *selection.split(), "--baseline", old, new)
    for column, path in ("total_old", old), ("total", new):
        assert figures(diff, column) == sums(chosen({path: runs[path]}, selection, measure),
                                             lambda s: starts(names(s)[::-1]))


@pytest.mark.parametrize("children, window, live", [
    ([(0, 899)], [], 1), ([(0, 901)], [], 11), ([(0, 950), (960, 990)], [], 101),
    ([(0, 950), (940, 990)], [], 111), ([(0, 500)], ["--to", "400ms"], 11),
    ([(0, 500)], ["--to", "600ms"], 1), ([(0, 500)], ["--from", "600ms"], 1),
    ([(0, 500), (530, 990)], ["--to", "520ms"], 11)])
def test_what_an_ended_process_held_is_not_live(tmp_path, children, window, live):
    """Process n holds 10^n bytes."""
    with open(tmp_path / "t.mp", "wb") as file:
        for number, (start, end) in enumerate([(0, 1000), *children]):
            run = Run(pid=number + 1, start=(1000 + start) * MS)
            run.until(1, run.bytes("live", 10**number, run.line("f"))).until(end - start)
            file.write(run.data())
    assert view("allocations", *window, tmp_path / "t.mp")["total"]["live"] == live


def test_a_diff_of_waits_has_its_figures_before_the_source(runs):
    old, new = runs
    heading = jitview("--print", "waits", "--baseline", old, new).stdout.split("\n")[0].split()
    assert heading.index("status") < heading.index("time_change") < heading.index("unit")


@pytest.mark.parametrize("figure", ["allocated", "peak_memory"])
@pytest.mark.parametrize("size, status", [(1100, 0), (1101, 1)])
def test_a_check_holds_memory_to_a_baseline(tmp_path, figure, size, status):
    for name, amount in ("old", 1000), ("new", size):
        run = Run()
        run.until(1, run.bytes("allocated", amount, run.line("f")), run.peak(amount))
        run.save(tmp_path / name)
    jitview("--check", f"summary[{figure}].value_ratio <= 1.1", "--baseline", tmp_path / "old",
            tmp_path / "new", status=status)


@pytest.mark.parametrize("selection", ["", "--thread web-*"])
@pytest.mark.parametrize("measure", KINDS)
def test_folded_stacks(runs, measure, selection):
    lines = jitview("--export", "folded", "--measure", measure, *selection.split(), *runs).stdout
    assert {stack: int(amount) for stack, amount in map(str.split, lines.splitlines())} == sums(
        chosen(runs, selection, measure), lambda s: [";".join(names(s)[::-1])])


def varints(data):
    number = shift = 0
    for byte in data:
        number |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            yield number
            number = shift = 0


def message(data):
    """A protocol buffer's numbers and byte strings, as a list for each field."""
    fields, stream = {}, iter(data)
    for key in varints(stream):
        value = next(varints(stream))
        fields.setdefault(key >> 3, []).append(
            bytes(next(stream) for _ in range(value)) if key & 7 else value)
    return fields


@pytest.mark.parametrize("folding", [[], ["--fold-libraries"]])
def test_pprof_has_every_measure_under_its_usual_name_with_labels(runs, tmp_path, folding):
    jitview("--export", "pprof", "--measure", "live", *folding, *runs, "-o", tmp_path / "p.gz")
    profile = message(gzip.decompress((tmp_path / "p.gz").read_bytes()))
    texts = [text.decode() for text in profile[6]]
    types = [(texts[type[1][0]], texts[type[2][0]]) for type in map(message, profile[1])]
    assert types[:4] == [("cpu", "nanoseconds"), ("wall", "nanoseconds"), ("alloc_space", "bytes"),
                         ("inuse_space", "bytes")]
    assert texts[profile[14][0]] == "inuse_space"
    functions = {each[1][0]: texts[each[2][0]] for each in map(message, profile[5])}
    frames = {each[1][0]: (functions[line[1][0]], line[2][0])
              for each in map(message, profile[4]) for line in map(message, each[4])}
    found = [Counter() for _ in types]
    for sample in map(message, profile[2]):
        labels = [(texts[label[1][0]], texts[label[2][0]]) for label in map(message, sample[3])]
        key = (tuple(frames[location] for location in varints(sample[1][0])),
               dict(labels)["thread"], tuple(text for name, text in labels if name == "phase"))
        for totals, value in zip(found, varints(sample[2][0])):
            totals[key] += value
    for measure, totals in zip(KINDS, found):
        assert +totals == sums(chosen(runs, measure=measure),
                               lambda s: [(own(s) if folding else s.frames, s.thread, s.phases)])
