"""A Flight Recorder file of under 2 kB with one of each event that jitview reads. A real one has
100 kB of metadata, in which a fuzzer's changes would be lost."""

import struct
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "vms"))
from jfr_writer import chunk  # noqa: E402

SPAN = "startTime:long duration:long gcId:int name:java.lang.String"
TYPES = {
    "boolean": "", "int": "", "long": "", "float": "", "java.lang.String": "",
    "Symbol": "string:java.lang.String", "Class": "name:Symbol*",
    "Method": "type:Class* name:Symbol* descriptor:Symbol*",
    "Frame": "method:Method* lineNumber:int bytecodeIndex:int type:Symbol*",
    "Stack": "truncated:boolean frames:Frame[",
    "jdk.ExecutionSample": "startTime:long stackTrace:Stack*",
    "jdk.Compilation": "startTime:long compileId:int method:Method* compileLevel:int "
                       "succeded:boolean",
    "jdk.CompilerInlining": "caller:Method* callee:Method* bci:int message:java.lang.String",
    "jdk.Deoptimization": "stackTrace:Stack* compileId:int method:Method* bci:int reason:Symbol*",
    "jdk.GarbageCollection": SPAN, "jdk.GCPhasePause": SPAN, "jdk.GCPhasePauseLevel1": SPAN,
    "jdk.GCPhaseParallel": SPAN, "jdk.CPUInformation": "hwThreads:int",
    "jdk.CPULoad": "startTime:long jvmUser:float",
    "jdk.JavaMonitorEnter": "startTime:long duration:long stackTrace:Stack* monitorClass:Class*",
    "jdk.ObjectAllocationSample": "startTime:long stackTrace:Stack* objectClass:Class* weight:long",
    "jdk.JVMInformation": "pid:long jvmVersion:java.lang.String"}


def small_jfr():
    symbols = ["p/K$$Lambda$1+0x12", "f", "([ILp/K;)V", "Inlined", "JIT compiled", "null_check"]
    pools = {"Symbol": [[symbol] for symbol in symbols], "Class": [[1]],
             "Method": [[1, 2, 3], [1, 6, 3]], "Stack": [[0, 2, 1, 10, 3, 4, 2, 20, 7, 5]]}
    events = [("JVMInformation", 7, "A VM (17) b"), ("CPUInformation", 2),
              ("CPULoad", 1, struct.pack(">f", 0.5)), ("CPULoad", 90, struct.pack(">f", 0.5)),
              ("Compilation", 5, 1, 1, 4, 1), ("Compilation", 6, 2, 2, 3, 0),
              ("CompilerInlining", 1, 2, 3, "no static binding"), ("ExecutionSample", 9, 1),
              ("Deoptimization", 1, 1, 1, 3, 6), ("GarbageCollection", 10, 50, 1, "Old"),
              ("GarbageCollection", 30, 9, 2, "Young"), ("GCPhasePause", 11, 9, 1, "GC Pause"),
              ("GCPhasePause", 31, 7, 2, "Remark"), ("GCPhasePauseLevel1", 12, 3, 1, "Mark"),
              ("GCPhaseParallel", 13, 1, 1, "Copy")]
    events += [("JavaMonitorEnter", 20, 9, 1, 1), ("ObjectAllocationSample", 21, 1, 1, 99)]
    return chunk(TYPES, pools, [(f"jdk.{name}", *values) for name, *values in events])
