"""A job for each kind of advice on CPython, and the same job changed as the advice words it.

usage: cures.py [JOB [cured]]       prints the job's nanoseconds, or lists the jobs

No estimate was fitted to these. Each mixes its fault with some other work.
"""

import asyncio
import bisect
import collections
import concurrent.futures
import copy
import enum
import gc
import importlib.metadata
import inspect
import json
import re
import sqlite3
import sys
import threading
import time

JOBS = {}


def job(cause, clock=time.process_time_ns, needs=None):
    def register(function):
        JOBS[function.__name__] = function, cause, clock, needs
        return function
    return register


def label(number):
    return f"{number * 7919 % 1_000_003:x}".upper().zfill(8)


@job("search of a growing list")
def visitors(cured):
    seen, ordered = set() if cured else [], []
    for number in range(9000):
        name = label(number)
        if name not in seen:
            seen.add(name) if cured else seen.append(name)
            ordered.append(name.lower())


@job("front of a long list")
def backlog(cured):
    tickets = (collections.deque if cured else list)(range(110_000))
    while tickets:
        label(tickets.popleft() if cured else tickets.pop(0))


@job("text that is copied to grow")
def packets(cured):
    stream, pieces = b"", []
    for number in range(40_000):
        if cured:
            pieces.append(label(number).encode())
        else:
            stream += label(number).encode()
    return stream + b"".join(pieces)


@job("collection that is copied to grow")
def journal(cured):
    entries = []
    for number in range(18_000):
        if cured:
            entries.append(label(number))
        else:
            entries = entries + [label(number)]


@job("the rest is copied")
def records(cured):
    data, position = b"0123456789abcdef" * 50_000, 0
    while position < len(data):
        int(data[position:position + 16], 16)
        if cured:
            position += 16
        else:
            data = data[16:]


@job("sorted again as it grows")
def league(cured):
    scores = []
    for number in range(7000):
        if cured:
            bisect.insort(scores, label(number))
        else:
            scores.append(label(number))
            scores.sort()


@job("search from the start")
def line_numbers(cured):
    text, line, last = "one two three\n" * 9000, 0, 0
    for word in re.finditer(r"\w+", text):
        if cured:
            line, last = line + text.count("\n", last, word.start()), word.start()
        else:
            line = text.count("\n", 0, word.start())


@job("loop whose work grows")
def customers(cured):
    known, names = [], set()
    for number in range(5000):
        name = label(number)
        if name in names if cured else any(one["name"] == name for one in known):
            continue
        known.append({"name": name})
        names.add(name)


@job("search of a long list")
def refunds(cured):
    sales = [{"code": label(number)} for number in range(6000)]
    by_code = {sale["code"]: sale for sale in sales} if cured else {}
    for code in sorted(sale["code"] for sale in sales):
        sale = by_code[code] if cured else next(one for one in sales if one["code"] == code)
        sale["refunded"] = True


def balance(entries):
    total = 0
    for entry in entries:
        total += entry
    return total


@job("function whose work grows")
def ledger(cured):
    entries, total = [], 0
    for number in range(6000):
        entries.append(number % 9)
        total = total + entries[-1] if cured else balance(entries)


def rates(text):
    return {line[:3]: float(line[4:]) for line in text.splitlines()}


@job("function called again")
def prices(cured):
    text = "\n".join(f"{number:03} {number / 7}" for number in range(100))
    kept = rates(text)
    for number in range(25_000):
        json.dumps([label(number), (kept if cured else rates(text))["042"] * number])


@job("call made again")
def settings(cured):
    text = json.dumps({label(number): number for number in range(100)})
    kept = json.loads(text)
    for number in range(35_000):
        (kept if cured else json.loads(text)).get(label(number))


@job("regular expression compiled again")
def filters(cured):
    sources = [rf"{label(number)}\d+[a-f]*" for number in range(600)]
    patterns = [re.compile(source) for source in sources]
    for number in range(18_000):
        pattern = patterns[number % 600] if cured else re.compile(sources[number % 600])
        pattern.search(label(number))


@job("template compiled again", needs="jinja2")
def letters(cured):
    make, text = sys.modules["jinja2"].Template, "{% for n in names %}Dear {{ n }}{% endfor %}"
    kept = make(text)
    for number in range(1500):
        (kept if cured else make(text)).render(names=[label(number)] * 20)


@job("package metadata read again", needs="jinja2")
def banners(cured):
    kept = importlib.metadata.version("jinja2")
    for number in range(1500):
        label(number) + (kept if cured else importlib.metadata.version("jinja2"))


@job("signature inspected again")
def dispatch(cured):
    kept = inspect.signature(label)
    for number in range(80_000):
        label(*(kept if cured else inspect.signature(label)).bind(number).args)


@job("deepcopy in a loop")
def variants(cured):
    base = {"size": 0, "parts": [{"name": label(number)} for number in range(20)]}
    for number in range(14_000):
        base = dict(base) if cured else copy.deepcopy(base)
        base["size"] = number


@job("exception in a hot loop")
def stock(cured):
    counts, missing = {}, 0
    for number in range(3_000_000):
        if cured:
            missing += counts.get(number) is None
            continue
        try:
            counts[number]
        except KeyError:
            missing += 1


@job("array that is copied to grow", needs="numpy")
def readings(cured):
    numpy, pieces = sys.modules["numpy"], []
    series = piece = numpy.ones(8)
    for _ in range(12_000):
        if cured:
            pieces.append(piece * 2)
        else:
            series = numpy.append(series, piece * 2)
    numpy.concatenate([series, *pieces])


def frame(rows):
    return sys.modules["pandas"].DataFrame({"price": range(rows), "count": 2})


@job("concat in a loop", needs="pandas")
def pile(cured):
    concat, piece = sys.modules["pandas"].concat, frame(50)
    whole, pieces = piece, []
    for _ in range(3000):
        if cured:
            pieces.append(piece)
        else:
            whole = concat([whole, piece])
    concat([whole, *pieces])


@job("iterrows", needs="pandas")
def turnover(cured):
    table = frame(40_000)
    if cured:
        return sum([row.price for row in table.itertuples()])
    return sum([row["price"] for _, row in table.iterrows()])


@job("apply by row", needs="pandas")
def amounts(cured):
    table = frame(120_000)
    if cured:
        return table["price"] * table["count"]
    return table.apply(lambda row: row["price"] * row["count"], axis=1)


@job("collector")
def catalogue(cured):
    if cured:
        gc.set_threshold(100_000)
    catalogue.items = [{"tags": [[], []], "size": [number]} for number in range(400_000)]
    if cured:
        gc.freeze()


@job("query in a loop")
def shelves(cured):
    base = sqlite3.connect(":memory:")
    base.execute("CREATE TABLE books (shelf, title)")
    base.executemany("INSERT INTO books VALUES (?, ?)", [(n, label(n)) for n in range(5000)])
    if cured:
        return dict(base.execute("SELECT shelf, title FROM books"))
    return {shelf: base.execute("SELECT title FROM books WHERE shelf = ?", [shelf]).fetchall()
            for shelf in range(5000)}


@job("blocking call in an event loop", time.monotonic_ns)
def handlers(cured):
    async def handle():
        await asyncio.sleep(0)
        await asyncio.sleep(0.03) if cured else time.sleep(0.03)

    async def serve():
        await asyncio.gather(*(handle() for _ in range(30)))
    asyncio.run(serve())


def fetch(number):
    time.sleep(0.03)
    return label(number)


@job("waits in a loop", time.monotonic_ns)
def downloads(cured):
    if cured:
        with concurrent.futures.ThreadPoolExecutor(10) as pool:
            return list(pool.map(fetch, range(30)))
    pages = []
    for number in range(30):
        pages.append(fetch(number))


@job("contended lock", time.monotonic_ns)
def uploads(cured):
    lock, done = threading.Lock(), []

    def upload(number):
        page = cured and fetch(number)
        with lock:
            done.append(page or fetch(number))
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        list(pool.map(upload, range(32)))


class State(enum.Enum):
    OPEN = 1
    SHUT = 2


class Options:
    def __init__(self, **values):
        self.values = values

    def __getattr__(self, name):
        return self.values[name]


@job("__getattr__")
def shipping(cured):
    options, total = Options(rate=3, floor=40), 0
    rate, floor = options.rate, options.floor
    for weight in range(2_000_000):
        if cured:
            total += max(weight % 50 * rate, floor)
        else:
            total += max(weight % 50 * options.rate, options.floor)


@job("Enum.value")
def histogram(cured):
    doors, counts = [state.value if cured else state for state in State] * 500, [0, 0, 0]
    for _ in range(3000):
        for door in doors:
            counts[door if cured else door.value] += 1


@job("search of a list")
def moderation(cured):
    banned, kept = (set if cured else list)(map(label, range(60))), 0
    for number in range(500_000):
        kept += label(number) not in banned


@job("x ** 2")
def distances(cured):
    points, near = [(n % 13 / 3, n % 7 / 3) for n in range(1000)], 0
    for _ in range(3000):
        for x, y in points:
            near += (x * x + y * y if cured else x ** 2 + y ** 2) < 4.0


def counted(function, cured):
    def plain(number):
        counted.calls += 1
        return function(number)

    def starred(*arguments, **keywords):
        counted.calls += 1
        return function(*arguments, **keywords)
    counted.calls = 0
    return plain if cured else starred


@job("*args and **kwargs passed on")
def metered(cured):
    name = counted(label, cured)
    for number in range(1_200_000):
        name(number)


@job("Counter update")
def votes(cured):
    names = [label(number % 40) for number in range(1000)]
    tally = (dict if cured else collections.Counter)(dict.fromkeys(names, 0))
    for _ in range(4000):
        for name in names:
            tally[name] += len(name) & 1


if __name__ == "__main__" and len(sys.argv) == 1:
    print(json.dumps({name: [cause, needs] for name, (_, cause, _, needs) in JOBS.items()}))
elif __name__ == "__main__":
    work, _, timer, library = JOBS[sys.argv[1]]
    library and __import__(library)
    start = timer()
    work("cured" in sys.argv)
    print(timer() - start)
