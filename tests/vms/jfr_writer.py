"""Writes small Flight Recorder files."""

import struct

MS = 10**6

# Each type's fields. A * marks a constant and a [ an array.
SAMPLE = "startTime:long sampledThread:Thread* stackTrace:StackTrace* state:State*"
TYPES = {
    "long": "", "int": "", "boolean": "", "float": "", "java.lang.String": "",
    "Class": "name:java.lang.String", "State": "name:java.lang.String",
    "Thread": "javaName:java.lang.String osThreadId:long",
    "Method": "type:Class name:java.lang.String descriptor:java.lang.String",
    "Frame": "method:Method* lineNumber:int bytecodeIndex:int type:java.lang.String",
    "StackTrace": "truncated:boolean frames:Frame[",
    "jdk.ExecutionSample": SAMPLE, "profiler.WallClockSample": SAMPLE,
    "jdk.CPUTimeSample": "startTime:long stackTrace:StackTrace* eventThread:Thread* failed:boolean "
                         "samplingPeriod:long",
    "jdk.CPUInformation": "startTime:long hwThreads:int",
    "jdk.CPULoad": "startTime:long jvmUser:float jvmSystem:float"}
POOLS = {
    "Thread": [["main", 7]], "State": [["STATE_RUNNABLE"], ["STATE_SLEEPING"]],
    "Method": [["App", "work", "()V"], ["libc.so.6", "clock_nanosleep", "()L;"],
               ["App", "rest", "()V"]],
    "StackTrace": [[0, 1, 1, 3, 0, "JIT compiled"], [0, 2, 2, 0, 0, "Native", 3, 7, 0, "Inlined"]]}


def ids_of(types):
    return {name: number for number, name in enumerate(types, 2)}


def packed(*values):
    out = b""
    for value in values:
        if isinstance(value, str):
            value = b"\3" + packed(len(value)) + value.encode()
        while isinstance(value, int) and value >= 128:
            out, value = out + bytes([value & 127 | 128]), value >> 7
        out += value if isinstance(value, bytes) else bytes([value])
    return out


def record(*values):
    body = packed(*values)
    return bytes([len(body) + 2 & 127 | 128, len(body) + 2 >> 7]) + body


def metadata(types):
    words, ids = {}, ids_of(types)

    def element(tag, children=(), **attributes):
        texts = [tag, *(str(text) for pair in attributes.items() for text in pair)]
        first, *rest = [words.setdefault(text, len(words)) for text in texts]
        return packed(first, len(attributes), *rest, len(children), *children)

    def field(name, of):
        marks = {"*": {"constantPool": "true"}, "[": {"dimension": 1}}.get(of[-1], {})
        return element("field", name=name, **{"class": ids[of.rstrip("*[")]}, **marks)

    tree = element("root", [
        element("class", [field(*spec.split(":")) for spec in fields.split()], name=name,
                id=ids[name]) for name, fields in types.items()])
    return record(0, 0, 0, 1, len(words), *words, tree)


def chunk(types, pools, events):
    """`events` are a type's name and then its values. A pool's rows are numbered from 1."""
    ids = ids_of(types)
    constants = [packed(ids[name], len(rows), *(packed(n, *row) for n, row in enumerate(rows, 1)))
                 for name, rows in pools.items()]
    body = (metadata(types) + b"".join(record(ids[name], *values) for name, *values in events)
            + record(1, 0, 0, 0, 1, len(constants), *constants))
    return b"FLR\0" + struct.pack(">HH7qi", 2, 1, 68 + len(body), 0, 68, Recording.START, 10**9, 0,
                                  10**9, 1) + body


class Recording:
    """A file with one thread and two stacks."""

    START = 17 * 10**17

    def __init__(self):
        self.events = []

    def event(self, name, *values):
        self.events.append((name, *values))

    def sample(self, name, time, asleep=False):
        self.event(name, time, 1, 1 + asleep, 1 + asleep)

    def cpu_sample(self, time, period, failed):
        self.event("jdk.CPUTimeSample", time, int(not failed), 1, failed, period)

    def bytes(self):
        return chunk(TYPES, POOLS, self.events)
