"""A second reader of traces, written from docs/format.md on python3-msgpack, for tests to compare
jitview and the recorder with. It holds everything in memory and repairs nothing."""

from collections import Counter, namedtuple
from pathlib import Path

import msgpack

(METHOD, SITE, STACK, TYPE, TUPLE, CELL, RATIO, PHASE, THREAD, DESCRIPTION, COUNTS, SPANS, MARK,
 END) = range(1, 15)
TIER, LABELS = 15, 22
SUM, LAST, MAX, BALANCE = range(4)
COUNTER, TYPED_OP, GAUGE = 0, 2, 3

Cell = namedtuple("Cell", "kind combine unit flags name owner context subject group cost labels",
                  defaults=("", 0, 0))
Span = namedtuple("Span", "thread path start end")


class Trace:
    """One process's trace. `defined[KIND][ref]` holds the fields of a definition after its ref."""

    def __init__(self, path):
        data = Path(path).read_bytes()
        unpacker = msgpack.Unpacker(unicode_errors="replace", max_buffer_size=len(data) + 4096)
        unpacker.feed(data)
        self.events, whole = [], 0
        for event in unpacker:
            self.events.append(event)
            whole = unpacker.tell()
        self.cut = whole < len(data)
        self.complete = self.events[-1][0] == END and not self.cut
        name, major, _, self.pid, self.start, self.command = self.events[0][:6]
        assert (name, major) == ("jitstat", 1)
        self.defined = {kind: {} for kind in [*range(METHOD, THREAD + 1), TIER, LABELS]}
        self.cells = {}  # by ref; None for a site's two
        self.values = Counter()
        self.marks = []
        self.spans = []  # those that have ended
        self.begun = Counter()  # by path, such as "gc/mark"
        for kind, *fields in self.events[1:]:
            if kind in self.defined:
                self._define(kind, *fields)
            elif kind == COUNTS:
                self._count(fields[1])
            elif kind == SPANS:
                self._step(*fields[:4])
            elif kind == MARK:
                self.marks.append(fields[1])

    def _define(self, kind, ref, *fields):
        if kind == CELL:
            assert ref == len(self.cells) + 1
            self.cells[ref] = Cell(*fields[:11])
        else:
            assert ref == len(self.defined[kind]) + 1 or kind == THREAD
        if kind == SITE and fields[4]:
            assert fields[4] == len(self.cells) + 1
            self.cells.update({fields[4]: None, fields[4] + 1: None})
        self.defined[kind][ref] = fields

    def _count(self, items):
        ref = 0
        for step, value in zip(items[::2], items[1::2]):
            ref += step
            combine = self.cells[ref].combine if self.cells[ref] else SUM
            self.values[ref] = {SUM: self.values[ref] + value, LAST: value,
                                BALANCE: self.values[ref] + value,
                                MAX: max(self.values[ref], value)}[combine]

    def _step(self, thread, time, open_spans, steps):
        assert thread in self.defined[THREAD]
        stack = list(zip(open_spans[::2], open_spans[1::2]))

        def path():
            return "/".join(self.defined[PHASE][phase][0] for phase, _ in stack)

        def end_down_to(depth):
            while len(stack) > depth:
                self.spans.append(Span(thread, path(), stack[-1][1], time))
                stack.pop()

        steps = iter(steps)
        for step in steps:
            if isinstance(step, list):
                time += step[1]
                if step[0] == 0:
                    depths = [depth for depth, (phase, _) in enumerate(stack) if phase == step[2]]
                    end_down_to(max(depths, default=len(stack)))
                elif step[0] == 1:
                    end_down_to(0)
            elif step < 0:
                time += -1 - step
                end_down_to(len(stack) - 1)
            else:
                time += next(steps)
                stack.append((step, time))
                self.begun[path()] += 1

    def named(self, kind=COUNTER):
        """The values of one kind of cell, by name."""
        found = Counter()
        for ref, cell in self.cells.items():
            if cell and cell.kind == kind:
                found[cell.name] += self.values[ref]
        return dict(found)

    def hits(self):
        """(fast, slow) by (method name or None, bcIndex, bytecode), for sites that were hit."""
        found = {}
        for method, index, bytecode, _, cell, *_ in self.defined[SITE].values():
            fast, slow = self.values[cell], self.values[cell + 1]
            if cell and fast + slow:
                key = (self.defined[METHOD][method][2] if method else None, index, bytecode)
                before = found.get(key, (0, 0))
                found[key] = (before[0] + fast, before[1] + slow)
        return found
