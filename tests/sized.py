"""Made-up traces of --scale."""

from producer import COUNT, MS, NANOSECONDS, SAMPLED, Producer

SIZES = 1000, 2000, 4000
STANDARD = 3


def power(exponent, samples=4000):
    """A count at each size, which is `samples` at the largest."""
    return [samples * (size / SIZES[-1]) ** exponent for size in SIZES]


def scaled(path, stacks, calls=None, sizes=SIZES, cause=None):
    """`stacks` has samples at each size, by names from the innermost; `calls` is alike. `cause` is
    the method, kind and advice of one that the VM saw."""
    trace = Producer(minor=2).source("lib.x", library=True)
    trace.events.append([17, "std.x", STANDARD])
    cells = {}

    def method(name):
        unit = {"lib": "lib.x", "std": "std.x", "c": ""}.get(name, "app.x")
        return trace.method(name, unit, 2 if name == "<lambda>" else 1)

    def site(name):
        return trace.site(method(name), 0, line=2, hits=False)

    for names, counts in stacks.items():
        sites = [site(name) for name in names.split()]
        cells.update(trace.sampled({tuple(sites): round(counts[-1])}))
        for size, count in zip(sizes, counts):
            operands = str(size), sites[0], 0, trace.stack(*sites[1:])
            cells[trace.cell("sized_time", *operands, NANOSECONDS, SAMPLED)] = round(count * MS)
            cells[trace.cell("sized_samples", *operands, COUNT, SAMPLED)] = round(count)
    for name, counts in (calls or {}).items():
        for size, count in zip(sizes, counts):
            cells[trace.cell("sized_calls", str(size), method(name))] = round(count)
    if cause:
        cells[trace.miss(site(cause[0]), trace.cause("seen", cause[2], kind=cause[1]))] = 5
    return trace.flush(9000 * MS, cells=cells).save(path)
