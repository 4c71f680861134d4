"""Writes small inputs for each fuzzer to start from, in FOLDER/NAME. Usage: seeds.py FOLDER"""

import re
import sys
from pathlib import Path

import msgpack

from small_jfr import small_jfr

LOGS = Path(__file__).resolve().parent.parent / "vms" / "logs"
SUM, LAST, MAX = range(3)

START = [["jitstat", 1, 1, 7, 10**18, ["vm"]], [10, "vm", "fast"]]
METHODS = [[1, 1, "a.x", 1, "main", 1], [1, 2, "a.x", None, "add", 9]]
SITES = METHODS + [[2, 1, 1, 0, "CALL", 2, 0], [2, 2, 2, 4, "ADD", 9, 0]]
TYPES = [[4, 1, "Int", 0, 0], [4, 2, "Box", 2, 1], [5, 1, [1, 2], 0]]
PHASES = [[9, 1, 7, "main"], [9, 2, 8, "helper"]] + [
    [8, role + 1, name, role]
    for role, name in enumerate(["work", "mutator", "wait", "cycle", "slice", "nursery"])]


def counted(cells):
    """Defines the cells, and moves each in two flushes with a mark between them."""
    steps = [number for index in range(len(cells)) for number in (1, index + 1)]
    return [[6, ref, *cell] for ref, cell in enumerate(cells, 1)] + [
        [11, 1500, steps], [13, 2000, "warm"], [11, 6000, steps]]


TRACES = {
    "hits": METHODS +
    [[2, 1, 1, 0, "ADD", 2, 1],
     [2, 2, 2, 2, "ADD", 9, 3],
     [2, 3, 0, None, "NOP", 0, 5],
     [11, 1500, [1, 90, 1, 10, 2, 5, 1, 1]],
     [13, 2000, "warm"],
     [11, 6000, [1, 1, 1, 99, 1, 7]]],
    "counters": [[7, 1, "rate", "a/b", ["a", "c"]]] +
    counted(
        [[0, SUM, 0, 0, "a/b", 0, 0, 0],
         [0, SUM, 2, 0, "c", 0, 0, 0],
         [1, LAST, 0, 0, "a/b", 0, 0, 0],
         [2, SUM, 0, 0, "add", 0, 0, 0],
         [3, LAST, 1, 0, "heap", 0, 0, 0],
         [4, SUM, 0, 0, "size", 0, 8, 16]]),
    "exits": SITES + [[3, 1, 1, 0],
                      [3, 2, 2, 1]] +
    counted(
        [[5, SUM, 0, 0, "guard", 2, 0, 2],
         [5, SUM, 0, 0, "over", 1, 0, 0],
         [6, SUM, 0, 0, "guard", 2, 0, 0]]),
    "types": SITES + TYPES +
    counted(
        [[kind, MAX if kind == 9 else SUM, 0, 1, "sig", 2, 1, 0] for kind in (7, 8, 9)] +
        [[kind, SUM, 0, 1, "v" * (kind == 15),
          1, 1, int(kind < 15)] for kind in range(10, 16)] + [[10, SUM, 0, 2, "", 1, 0, 0]]),
    "inlining": SITES +
    counted(
        [[kind, SUM if kind < 18 else LAST, 0, 0, "big", 1, 0, 2] for kind in range(16, 21)] +
        [[16, SUM, 0, 0, "hot", 1, 1, 2]]),
    "time": SITES +
    [[15, 1, "interpreter", 0],
     [15, 2, "jit", 1],
     [3, 1, 1, 0],
     [3, 2, 2, 1],
     [1, 3, "lib.x", None, "len", 0, "length"],
     [2, 3, 3, None, "", 4, 0, 2, "x"],
     [16, 1, "guard", "Cure it.", 9, "Why.", 50, 17],
     [17, "a.x", 1, 7, "", "a\nb"],
     [18, 900, 0, 2, 2],
     [18, 950, 1, 2, 2, 2, "guard"],
     [18, 990, 2, 1, 0, 1]] +
    counted(
        [[21, SUM, 2, 0, "", 0, 0, 0],
         [22, SUM, 2, 1, "", 3, 1, 2],
         [23, SUM, 0, 1, "", 3, 1, 2],
         [22, SUM, 2, 3, "", 2, 2, 1],
         [24, SUM, 2, 0, "", 0, 0, 0],
         [26, SUM, 0, 0, "detail", 2, 1, 1, "group", 5],
         [27, SUM, 0, 0, "", 2, 2, 0],
         [29, SUM, 0, 0, "guard", 2, 0, 2],
         [30, SUM, 0, 0, "big", 1, 0, 0]]),
    "phases": PHASES +
    [[12, 1, 900, [],
      [2, 0, 1, 90, [3, 1, 0, "k", "v"],
       [4, 1, 0, "n_ns", 5],
       3, 9, 1, 9, -99, -9, [8, 1, 1, 7, 0],
       [8, 0, 3, 2, 1],
       [9, 1, 1, 50],
       [2, 1]]],
     [13, 2000, "warm"],
     [12, 2, 2100, [1, 50],
      [[6, 1, 1, 1],
       [5, 1, 1, "n", 2],
       [1, 70]]],
     [12, 1, 4000, [2, 900, 1, 990],
      [[7, 1, 1],
       [0, 99, 2]]]],
    "gc": PHASES +
    [[12, 1, 900, [],
      [[6, 0, 1, 4],
       [3, 0, 1, "reason", "alloc"],
       5, 9, [4, 0, 0, "cycle", 1],
       [4, 0, 0, "budget_ns", 9],
       1, 5, -99, -99, 6, 99, [3, 0, 0, "reason", "full"],
       -50]],
     [13, 2000, "warm"],
     [12, 1, 4000, [],
      [5, 0, [4, 0, 0, "cycle", 1],
       [8, 0, 1, 40, 0],
       -99, [7, 0, 1]]]], }


def pieces(log, boundary):
    return re.split(f"(?m)^(?={boundary})".encode(), (LOGS / log).read_bytes())


RECORDS = b"".join(b"\x1e" + record + b"\n" for record in [
    b"module,0x0,0x9000,0x9fff,/none", b"sample,0x4d0000,0x1,0x1,0x0,0x0,0x2030,0x1008",
    b"sample,0x4e0000,0x9,0x9,0x0,0x2030,0x110,0x1008", b"wait,0x4f0000,0x5,0x2,0x9001,0x1302",
    b"stall,0x4d0000,0x4f0000,0x1,0x3", b"gc,0x4d0000,0x4d1000,0x1,0x9,0x5", b"notice,Text.",
    b"usage,0x4f0000,0x9,0x1,0x1,0x1,0x1,0x1", b"heap,0x0,0x9,0x2,0x0,0xd,/app.js,area"])
PROFILE = b"""{"nodes": [{"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
    {"id": 2, "callFrame": {"functionName": "f", "url": "a.js", "lineNumber": 1, "columnNumber": 2},
     "positionTicks": [{"line": 2, "ticks": 1}]}],
    "startTime": 1, "endTime": 9, "samples": [2, 1], "timeDeltas": [1, 2]}"""


def seeds():
    traces = [b"".join(map(msgpack.packb, START + events + [[14, 9000]]))
              for events in TRACES.values()]
    opening, *tasks = pieces("comp.xml", "<task ")
    events = re.findall(rb"(?m)^<(?:hotspot_log|/?uncommon_trap|jvms|start_compile).*\n", opening)
    update, *parts = pieces("spesh.log", "Latest statistics|Specialization Plan|Received")[1:]
    v8 = (LOGS / "v8.log").read_bytes()
    absurd_array = traces[0] + b"\xdd\x10\0\0\0"
    return {"trace": traces + [trace + trace for trace in traces] + [absurd_array],
            "spidermonkey": pieces("gc.log", r"GC\(")[1:],
            "moarvm": [update + part for part in parts] + [(LOGS / "inline.log").read_bytes()],
            "jfr": [small_jfr(), small_jfr() * 2],
            "cpuprofile": [PROFILE],
            "v8": [v8, v8.replace(b"\ntick,0x110,2000", RECORDS + b"\ntick,0x110,2000"),
                   (LOGS / "v8-gc.json").read_bytes()],
            "hotspot": [opening, b"".join(events)] + [events[0] + task for task in tasks]}


for name, inputs in seeds().items():
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(inputs):
        (folder / f"seed-{number}").write_bytes(content)
