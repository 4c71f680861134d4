"""A Flight Recorder file of under 2 kB with one of each event that jitview reads. A real one has
100 kB of metadata, in which a fuzzer's changes would be lost."""

import struct

# A field's type is a constant after "*", and an array after "[".
SPAN = "startTime:long duration:long gcId:int name:java.lang.String"
TYPES = {
    "boolean": "", "int": "", "long": "", "float": "", "java.lang.String": "",
    "Symbol": "string:java.lang.String", "Class": "name:*Symbol",
    "Method": "type:*Class name:*Symbol descriptor:*Symbol",
    "Frame": "method:*Method lineNumber:int bytecodeIndex:int type:*Symbol",
    "Stack": "truncated:boolean frames:[Frame",
    "jdk.ExecutionSample": "startTime:long stackTrace:*Stack",
    "jdk.Compilation": "startTime:long compileId:int method:*Method compileLevel:int "
                       "succeded:boolean",
    "jdk.CompilerInlining": "caller:*Method callee:*Method bci:int message:java.lang.String",
    "jdk.Deoptimization": "stackTrace:*Stack compileId:int method:*Method bci:int reason:*Symbol",
    "jdk.GarbageCollection": SPAN, "jdk.GCPhasePause": SPAN, "jdk.GCPhasePauseLevel1": SPAN,
    "jdk.GCPhaseParallel": SPAN, "jdk.CPUInformation": "hwThreads:int",
    "jdk.CPULoad": "startTime:long jvmUser:float",
    "jdk.JVMInformation": "pid:long jvmVersion:java.lang.String"}
IDS = {name: number for number, name in enumerate(TYPES, 2)}


def pack(*values):
    out = b""
    for value in values:
        if isinstance(value, str):
            value = b"\3" + pack(len(value)) + value.encode()
        while isinstance(value, int) and value > 127:
            out, value = out + bytes([value & 127 | 128]), value >> 7
        out += value if isinstance(value, bytes) else bytes([value])
    return out


def record(*values):
    size = len(pack(*values)) + 2
    return bytes([size & 127 | 128, size >> 7]) + pack(*values)


def metadata():
    words = {}

    def element(name, attributes, children=()):
        places = [words.setdefault(word, len(words))
                  for word in [name, *(word for pair in attributes.items() for word in pair)]]
        return pack(places[0], len(attributes), *places[1:], len(children), *children)

    def field(name, kind):
        extra = {"*": {"constantPool": "true"}, "[": {"dimension": "1"}}.get(kind[0], {})
        return element("field", {"name": name, "class": str(IDS[kind.lstrip("*[")]), **extra})

    tree = element("root", {}, [
        element("class", {"name": name, "id": str(IDS[name])},
                [field(*text.split(":")) for text in fields.split()])
        for name, fields in TYPES.items()])
    return record(0, 0, 0, 1, len(words), *words, tree)


def small_jfr():
    symbols = ["p/K$$Lambda$1+0x12", "f", "([ILp/K;)V", "Inlined", "JIT compiled", "null_check"]
    pools = record(1, 0, 0, 0, 0, 4, IDS["Symbol"], len(symbols),
                   *(pack(*pair) for pair in enumerate(symbols, 1)), IDS["Class"], 1, 1, 1,
                   IDS["Method"], 2, 1, 1, 2, 3, 2, 1, 6, 3,
                   IDS["Stack"], 1, 1, 0, 2, 1, 10, 3, 4, 2, 20, 7, 5)
    events = [("JVMInformation", 7, "A VM (17) b"), ("CPUInformation", 2),
              ("CPULoad", 1, struct.pack(">f", 0.5)), ("CPULoad", 90, struct.pack(">f", 0.5)),
              ("Compilation", 5, 1, 1, 4, 1), ("Compilation", 6, 2, 2, 3, 0),
              ("CompilerInlining", 1, 2, 3, "no static binding"), ("ExecutionSample", 9, 1),
              ("Deoptimization", 1, 1, 1, 3, 6), ("GarbageCollection", 10, 50, 1, "Old"),
              ("GarbageCollection", 30, 9, 2, "Young"), ("GCPhasePause", 11, 9, 1, "GC Pause"),
              ("GCPhasePause", 31, 7, 2, "Remark"), ("GCPhasePauseLevel1", 12, 3, 1, "Mark"),
              ("GCPhaseParallel", 13, 1, 1, "Copy")]
    body = metadata() + pools + b"".join(record(IDS[f"jdk.{name}"], *rest)
                                         for name, *rest in events)
    return b"FLR\0" + struct.pack(">HH7QI", 2, 1, 68 + len(body), 0, 0, 10**18, 100, 0, 10**9,
                                  1) + body
