"""Counts a program's instructions with CPython's own INSTRUCTION events.

oracle.py OUTPUT PROGRAM [ARGUMENT...] counts between the program's marks "go" and "done".
"""

import collections
import dis
import json
import opcode
import runpy
import sys

import jitstat

TOOL = 2
monitoring = sys.monitoring
counts = collections.defaultdict(list)
codes = {}
not_sites = {"RESUME", "JUMP_BACKWARD", "LOAD_CONST", "LOAD_FAST", "STORE_FAST"}
if sys.version_info < (3, 14):
    not_sites.add("FOR_ITER")
counting = False
real_mark = jitstat.mark


def on_instruction(code, offset):
    if counting:
        codes[id(code)] = code
        counts[id(code), offset].append(None)  # unlike +=, no other thread can come between


def mark(name):
    global counting
    counting = name == "go"
    real_mark(name)


def sites():
    for code in codes.values():
        for instruction in dis.get_instructions(code):
            count = len(counts.get((id(code), instruction.offset), ()))
            is_site = instruction.opname in opcode._specializations.keys() - not_sites
            if count and is_site and code.co_filename != __file__:
                yield (code.co_filename, code.co_qualname, code.co_firstlineno, instruction.offset,
                       instruction.opname, instruction.positions.lineno or 0, count)


output, *sys.argv = sys.argv[1:]
jitstat.mark = mark
monitoring.use_tool_id(TOOL, "oracle")
monitoring.register_callback(TOOL, monitoring.events.INSTRUCTION, on_instruction)
monitoring.set_events(TOOL, monitoring.events.INSTRUCTION)
runpy.run_path(sys.argv[0], run_name="__main__")
monitoring.set_events(TOOL, 0)
with open(output, "w") as file:
    json.dump(list(sites()), file)
