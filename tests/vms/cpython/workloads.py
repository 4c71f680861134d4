"""Runs the named workloads between the marks "go" and "done"."""

import ast
import asyncio
import contextlib
import difflib
import fractions
import gc
import inspect
import json
import random
import signal
import sys
import textwrap
import threading

import jitstat

SOURCE = inspect.getsource(textwrap)


def run_difflib():
    lines = SOURCE.splitlines()[:80]
    list(difflib.ndiff(lines, [line.replace("e", "a", 1) for line in lines[::2]]))


def run_ast():
    tree = ast.parse(SOURCE)
    ast.dump(ast.fix_missing_locations(ast.NodeTransformer().visit(tree)))
    ast.unparse(tree)


def run_json():
    data = [{"n": n, "list": [n / 3, None, True, {"deep": [str(n)] * 3}]} for n in range(80)]
    decoder = json.JSONDecoder()
    decoder.scan_once = json.scanner.py_make_scanner(decoder)
    assert decoder.decode("".join(json.JSONEncoder(indent=1).iterencode(data))) == data


def run_fractions():
    for n in range(1, 150):
        value = fractions.Fraction(n, 7) ** 2 - fractions.Fraction(f"{n}/13") + n
        round(value.limit_denominator(20), 1)


class Countdown:
    def __init__(self, left):
        if left < 0:
            raise ValueError(left)
        self.left = left

    def __iter__(self):
        return self

    def __next__(self):
        self.left -= 1
        if self.left < 0:
            raise StopIteration
        return self.left

    def __bool__(self):
        return 6 // self.left > 1

    def __getitem__(self, index):
        return [self.left][index]

    @property
    def inverse(self):
        return 1 / self.left


def echo(limit):
    total = 0
    try:
        while total < limit:
            try:
                total += (yield total) or 1
            except KeyError:
                total += 2
    finally:
        total -= len(SOURCE)
    return total


def delegate(limit):
    result = yield from echo(limit)
    yield from Countdown(2)
    yield result + 1


def failing(limit):
    yield from range(limit)
    raise OSError(limit + 1)


def run_generators():
    for n in range(300):
        sum(x * 2 for x in delegate(n % 5) if x % 2)
        list(x + 1 for x in Countdown(2))
        generator = delegate(n % 4 + 3)
        next(generator)
        generator.throw(KeyError())
        generator.send(n % 2)
        generator.close()
        with contextlib.suppress(KeyError):
            echo(1).throw(KeyError())
        for x in echo(9):
            if x > n % 12:
                break
        with contextlib.suppress(OSError):
            for x in failing(n % 3):
                n += x


async def ticks(count):
    for tick in range(count):
        await asyncio.sleep(0)
        yield tick + 1
    if count == 2:
        raise LookupError(count)


@contextlib.asynccontextmanager
async def guard(log):
    try:
        yield log
    except LookupError:
        log.append(len(log))


async def consume(count):
    async with guard([]) as log:
        async for tick in ticks(count):
            log.append(tick * 2)
        log += [tick async for tick in ticks(count) if tick % 2]
    return len(log)


async def gather_and_cancel():
    for n in range(40):
        waiter = asyncio.create_task(asyncio.Event().wait())
        await asyncio.gather(*(consume(count) for count in range(4)))
        waiter.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await waiter


def run_async():
    asyncio.run(gather_and_cancel())


def risky(n):
    try:
        item = Countdown(n % 5 - 1)
        if item:
            n += item.inverse + item[n % 2]
        return n + 1
    except ZeroDivisionError:
        if n % 2:
            raise
        return n - 1
    except IndexError as error:
        raise KeyError(n + 1) from error
    finally:
        n *= 2


def run_exceptions():
    total = 0
    for n in range(500):
        try:
            with contextlib.suppress(KeyError):
                total += risky(n)
        except (ValueError, ZeroDivisionError):
            total -= 1
            continue
        try:
            if n % 3:
                raise ExceptionGroup("both", [OSError(), KeyError()][:n % 3])
        except* OSError:
            total += 1
        except* KeyError:
            total += 2


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def walk(depth):
    if depth > 0:
        for child in range(2):
            for leaf in walk(depth - 1):
                yield leaf + child
    else:
        yield depth


def dive(depth):
    return [dive(depth - 1) + 1 for _ in "x"][0] if depth else 1 // depth


def run_recursion():
    fibonacci(16)
    sum(walk(7))
    with contextlib.suppress(ZeroDivisionError):
        dive(300)


def run_threads():
    sys.setswitchinterval(1e-5)
    jobs = [run_recursion, run_generators, run_exceptions] * 2
    threads = [threading.Thread(target=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def random_block(rng, depth, in_loop):
    """Statements of every kind of control flow, whose branches follow a pseudo-random x."""
    lines = []
    for _ in range(rng.randint(1, 3)):
        test = f"x % {rng.randint(2, 5)}"
        heads = [[f"if {test}:"], [f"if {test} and x & 8 or x & 16:", "elif x & 32:", "else:"],
                 [f"for i in range({test}):"], [f"for i in Countdown({test}):", "else:"],
                 ["while (x := step(x)) % 3:"], ["try:", "except ZeroDivisionError:"],
                 ["try:", "finally:"], ["with contextlib.suppress(ZeroDivisionError):"]]
        if depth == 0 or rng.random() < 0.3:
            exits = ["return x + 1"] + ["break", "continue"] * 2 * in_loop
            lines.append(rng.choice(["x = step(x)", "x = (x * 5 + 3) % 1009", f"x += 9 // ({test})",
                                     f"x += 1 if {test} else x % 7", "yield x + 1",
                                     f"if {test} == 1: {rng.choice(exits)}"]))
            continue
        for head in rng.choice(heads):
            loops = in_loop or head.startswith(("for", "while"))
            body = random_block(rng, depth - 1, loops and head != "finally:")
            if head == "finally:":
                body = ["x += 1"]
            if head.startswith("while"):
                body = ["fuel -= 1", "if fuel < 0: break"] + body
            lines += [head] + ["    " + line for line in body]
    return lines


def step(x):
    return (x * 75 + 74) % 65537


RANDOM_FUNCTIONS = []
for seed in range(25):
    block = ["fuel = 20", "yield"] + random_block(random.Random(seed), 3, False)
    exec(f"def random_{seed}(x):\n" + textwrap.indent("\n".join(block), "    "))
    RANDOM_FUNCTIONS.append(globals()[f"random_{seed}"])


def run_random_flow():
    for function in RANDOM_FUNCTIONS:
        for x in range(130):
            with contextlib.suppress(ZeroDivisionError):
                list(function(x))


def run_long_jumps():
    scope = {}
    exec("def long(x):\n for i in range(200):\n  if i % 3:\n" + "   x = x + i\n" * 400, scope)
    scope["long"](1)


def run_signals():
    """It differs from run to run, so only an oracle in the same process can check it."""
    handled = []
    signal.signal(signal.SIGALRM, lambda *_: handled.append(1))
    signal.setitimer(signal.ITIMER_REAL, 0.0005, 0.0005)
    while len(handled) < 200:
        for x in range(20):
            step(x + 1 if x % 2 else x)
    signal.setitimer(signal.ITIMER_REAL, 0)


workloads = [globals()["run_" + name] for name in sys.argv[1:]]
gc.disable()
jitstat.mark("go")
for workload in workloads:
    workload()
jitstat.mark("done")
