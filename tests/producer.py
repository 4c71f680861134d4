"""Writes traces with python3-msgpack, following docs/format.md alone."""

from collections import Counter
from pathlib import Path

import msgpack

MS = 10**6
SECOND = 10**9
COUNT, BYTES, NANOSECONDS = range(3)
SAMPLED, OTHER = 1, 2
YIELDING, SUSPENSION, CYCLE, SLICE, NURSERY = range(1, 6)
CELL_KINDS = ("counter code_sites typed_op gauge bucket exit exit_skipped calls osr depth type "
              "callee outer arguments dispatch value decisions runs size frequency locals "
              "cpu time samples lost_time lost_samples miss compiles code_bytes invalidations "
              "aborts waiting allocated live recorder_time trials peak asleep "
              "sized_time sized_samples sized_calls").split()
INTERPRETED, COMPILED, NATIVE, GC, COMPILER = range(5)
WAITS = "sleep io lock gil await child core other".split()
CAUSE_KINDS = "jit growth repeat call wait allocation gc".split()
CALLEES, LINE, METHOD, UNCOMPILED, HOOKS, NOT_NATIVE, COUNTED, AT_MOST, IDLE, NOT_WAITS = (
    1 << bit for bit in range(10))
COMBINE = {"code_sites": 1, "gauge": 1, "size": 1, "frequency": 1, "locals": 1, "depth": 2,
           "live": 3, "peak": 2}


class Producer:
    """Each definition returns its ref, and gives the same one when it is repeated."""

    def __init__(self, pid=100, start=1_700_000_000 * SECOND, vm="TestVM 1.0", minor=1):
        self.events = [["jitstat", 1, minor, pid, start, ["testvm", "app.x"]],
                       [10, vm, "Fast is fast, and slow is slow."]]
        self.refs = Counter()
        self.known = {}
        self.fast_cells = {}
        self.latest = 0

    def define(self, kind, *fields):
        key = repr((kind, fields))
        if key not in self.known:
            self.refs[kind] += 1
            self.known[key] = self.refs[kind]
            self.events.append([kind, self.refs[kind], *fields])
        return self.known[key]

    def method(self, name, unit="app.x", line=1, number=7):
        return self.define(1, unit, number, name, line)

    def site(self, method, index, bytecode="LOAD", line=0, hits=True, operand=""):
        key = (method, index, bytecode, line if index is None else 0)
        if key not in self.known:
            cell = self.refs[6] + 1 if hits else 0
            self.refs[6] += 2 * hits
            self.known[key] = self.define(2, method, index, bytecode, line, cell,
                                          *([0, operand] if operand else []))
            self.fast_cells[self.known[key]] = cell
        return self.known[key]

    def stack(self, *sites):
        """Callers, innermost first."""
        return self.define(3, sites[0], self.stack(*sites[1:])) if sites else 0

    def type(self, name, flags=0, inner=0):
        return self.define(4, name, flags, inner)

    def tuple(self, *names):
        return self.define(5, [self.type(name) for name in names], 0)

    def cell(self, kind, name="", owner=0, context=0, subject=0, unit=COUNT, flags=0, more=()):
        return self.define(6, CELL_KINDS.index(kind), COMBINE.get(kind, 0), unit, flags, name,
                           owner, context, subject, *more)

    def tier(self, name="interpreter", kind=INTERPRETED):
        return self.define(15, name, kind)

    def cause(self, name, advice="", cost=0, explanation="", saving=0, reach=0, kind="jit",
              callee="", callee_unit=""):
        newer = [CAUSE_KINDS.index(kind), callee, callee_unit] if kind != "jit" or callee else []
        return self.define(16, name, advice, cost, explanation, saving, reach, *newer)

    def miss(self, site, cause, detail="", origin=0, group=""):
        return self.cell("miss", detail, site, cause, origin, more=[group])

    def source(self, unit, library=False, content=None, text=""):
        """`content` is the bytes of the file, of which the trace keeps a digest."""
        digest = 0xcbf29ce484222325
        for byte in content or b"":
            digest = (digest ^ byte) * 0x100000001b3 % 2**64
        self.events.append([17, unit, int(library), digest if content else None, "", text])
        return self

    def labels(self, thread="", phases=()):
        """The last fields of a sample's cell."""
        return ["", 0, self.define(22, thread, list(phases))] if thread or phases else []

    def sampled(self, stacks, tier=None, flags=0, **labels):
        """The cells, for flush, of {sites innermost first: samples}. Each is of 1 ms."""
        cells = {}
        for sites, count in stacks.items():
            operands = (sites[0] if sites else 0, tier or self.tier(), self.stack(*sites[1:]))
            more = SAMPLED | flags, self.labels(**labels)
            cells[self.cell("time", "", *operands, NANOSECONDS, *more)] = count * MS
            cells[self.cell("samples", "", *operands, COUNT, *more)] = count
        return cells

    def measured(self, kind, stacks, detail="", tier=0, **labels):
        """The cells of {sites innermost first: amount}, for waiting, allocated or live."""
        return {self.cell(kind, detail, sites[0] if sites else 0, tier, self.stack(*sites[1:]),
                          NANOSECONDS if kind == "waiting" else BYTES, SAMPLED,
                          self.labels(**labels)): amount for sites, amount in stacks.items()}

    def waited(self, wait, stacks, detail="", **labels):
        """The same for one kind of wait, in milliseconds."""
        return self.measured("waiting", {sites: count * MS for sites, count in stacks.items()},
                             detail, self.tier(wait, 5 + WAITS.index(wait)), **labels)

    def cpu(self, nanoseconds):
        return {self.cell("cpu", unit=NANOSECONDS): nanoseconds}

    def compiled(self, time, method, tier):
        self.at(time, [18, time, 0, method, tier])
        return self.flush(time, cells={self.cell("compiles", "", method, tier): 1})

    def invalidated(self, time, method, reason, site=0, tier=0):
        self.at(time, [18, time, 1, method, tier, site, reason])
        return self.flush(time, cells={self.cell("invalidations", reason, method, 0, site): 1})

    def aborted(self, time, method, site, reason):
        self.at(time, [18, time, 2, method, 0, site, reason])
        return self.flush(time, cells={self.cell("aborts", reason, site): 1})

    def phase(self, name, role=0):
        return self.define(8, name, role)

    def thread(self, name="main"):
        return self.define(9, 100 + len(name), name)

    def at(self, time, event):
        self.latest = max(self.latest, time)
        self.events.append(event)
        return self

    def flush(self, time, hits=None, cells=None):
        """`hits` has (fast, slow) by site, and `cells` a value by cell."""
        pairs = list((cells or {}).items())
        for site, (fast, slow) in (hits or {}).items():
            pairs += [(self.fast_cells[site], fast), (self.fast_cells[site] + 1, slow)]
        items, previous = [], 0
        for cell, value in pairs:
            items += [cell - previous, value]
            previous = cell
        return self.at(time, [11, time, items])

    def steps(self, steps, thread="main", stack=()):
        """Each step is (time, phase) to begin, (time, None) to end, or (time, [kind, ...])."""
        start = now = steps[0][0]
        items = []
        for time, what in steps:
            items += ([-1 - (time - now)] if what is None else
                      [[what[0], time - now, *what[1:]]] if isinstance(what, list) else
                      [what, time - now])
            now = time
        return self.at(now, [12, self.thread(thread), start, list(stack), items])

    def span(self, name, start, end, thread="main"):
        return self.steps([(start, self.phase(name)), (end, None)], thread)

    def cycle(self, number, slices, reason="alloc", budget=0):
        """A collection whose slices are (start, end)."""
        steps = [(slices[0][0], [6, number, self.phase("gc cycle", CYCLE)]),
                 (slices[0][0], [3, number, "reason", reason])]
        for start, end in slices:
            steps += [(start, self.phase("gc slice", SLICE)), (start, [4, 0, "cycle", number]),
                      (start, [3, 0, "reason", reason]), (start, [4, 0, "budget_ns", budget]),
                      (end, None)]
        return self.steps([*steps, (slices[-1][1], [7, number])])

    def mark(self, time, name):
        return self.at(time, [13, time, name])

    def data(self, complete=True):
        events = self.events + [[14, self.latest]] * complete
        return b"".join(msgpack.packb(event, unicode_errors="surrogateescape") for event in events)

    def save(self, path, complete=True):
        Path(path).write_bytes(self.data(complete))
        return path


def with_hits(path, methods, **options):
    """A trace from {method name: {bcIndex: (fast, slow)}}."""
    trace = Producer(**options)
    hits = {trace.site(trace.method(name), index): pair
            for name, sites in methods.items() for index, pair in sites.items()}
    return trace.flush(MS, hits).save(path)


def with_counts(name=lambda text: text, minor=1):
    """Fills every view that needs no samples or causes. Every name in it goes through `name`."""
    trace = Producer(vm=name("TestVM 1.0"), minor=minor)
    visit = trace.method(name("visit"), name("walk.x"), 3)
    leaf = trace.method(name("leaf"), name("walk.x"), 9)
    site = trace.site(visit, 6, name("LOAD_ATTR"), 4)
    call = trace.site(visit, 8, name("CALL"), 5)
    steady = trace.site(leaf, 2, name("ADD"), 10)
    trace.define(7, name("in the JIT"), "insn/jit", ["insn"])
    arguments = trace.tuple(name("Node"))
    trace.flush(10 * MS, {site: (1000, 9000), call: (5000, 0), steady: (20000, 0)}, {
        trace.cell("counter", "insn/jit"): 75, trace.cell("counter", "insn/" + name("vm")): 25,
        trace.cell("typed_op", name("ADD_INT")): 20000,
        trace.cell("gauge", name("code"), unit=BYTES): 4096,
        trace.cell("bucket", name("sizes"), context=8, subject=16): 3,
        trace.cell("exit", name("guard"), site, subject=trace.stack(call)): 2000,
        trace.cell("calls", name("1 positional"), visit, arguments): 5000,
        trace.cell("type", "", site, arguments, trace.type(name("Circle"))): 6000,
        trace.cell("type", "", site, arguments, trace.type(name("Square"))): 4000,
        trace.cell("decisions", name("too big"), call, 0, leaf): 1})
    trace.mark(11 * MS, name("warm"))
    trace.steps([(12 * MS, trace.phase(name("compile"))), (12 * MS, [3, 0, name("of"), name("f")]),
                 (13 * MS, trace.phase(name("parse"))), (14 * MS, None), (20 * MS, None)],
                name("compiler"))
    return trace.cycle(1, [(30 * MS, 35 * MS), (40 * MS, 41 * MS)], name("alloc"), 3 * MS)


def with_everything(name=lambda text: text):
    """Fills every view."""
    trace = with_counts(name, minor=2)
    leaf = 2
    site, call, steady = 1, 2, 3
    interpreter, jit = trace.tier(name("interpreter")), trace.tier(name("jit"), COMPILED)
    cause = trace.cause(name("several classes"), name("Use one class."), 10, name("Two alternate."))
    trace.compiled(41 * MS, leaf, jit).invalidated(41 * MS, leaf, name("guard"), steady)
    return trace.flush(41 * MS, cells={
        **trace.cpu(40 * MS), trace.miss(site, cause, name("Circle, Square")): 9000,
        **trace.sampled({(site,): 20, (steady, call): 6}, interpreter),
        **trace.sampled({(steady, call): 14}, jit, thread=name("main"), phases=[name("compile")]),
        **{trace.cell(kind, str(size), site, unit=unit): size * each for size in (10, 20, 40)
           for kind, unit, each in [("sized_time", NANOSECONDS, MS), ("sized_samples", COUNT, 1)]},
        **trace.waited("io", {(call,): 1}, name("a file")),
        **trace.measured("allocated", {(site,): 4096}, name("Circle")),
        **trace.measured("live", {(site,): 1024}, name("Circle"))})
