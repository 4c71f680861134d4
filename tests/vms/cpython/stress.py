"""Keeps CPython's frames and code objects in turmoil, to be run under jitview --profile.

usage: stress.py SECONDS        It checks every result as it goes
"""

import asyncio
import gc
import os
import sys
import threading
import time
import warnings
import zlib


def through_c(depth):
    return sum(map(through_c, [depth - 1])) + 1 if depth else 0


def dive(depth):
    return dive(depth - 1) + 1 if depth else 0


def entries_from_c():
    return all(through_c(depth % 40) == depth % 40 for depth in range(300))


def chunks_of_stack():
    return all(dive(depth) == depth for depth in range(0, 2500, 97))


def relay(depth):
    if depth:
        yield from relay(depth - 1)
    yield depth


def generators():
    for _ in range(40):
        abandoned = relay(10)
        next(abandoned)
        abandoned.close()
    return all(sum(relay(20)) == 210 for _ in range(40))


def fail(depth):
    try:
        return fail(depth - 1) if depth else 1 / 0
    finally:
        depth = None


def exceptions():
    caught = 0
    for depth in range(60):
        try:
            fail(depth)
        except ZeroDivisionError:
            caught += 1
    return caught == 60


def dying_code():
    number = time.monotonic_ns() % 10 ** 6
    scope = {}
    exec(compile(f"""
class Käfer{number}:
    def __init__(self): self.legs = 6
    def __getattr__(self, name): return 1
    def __len__(self): return 1
def count(*bugs, **more): return sum(bug.legs + bug.wings for bug in bugs if bug)
result = sum(count(*[Käfer{number}()] * 5) for _ in range(300))
""", f"<bug {number}>", "exec"), scope)
    return scope.pop("result") == 10500


class Cycle:
    def __init__(self):
        self.itself = self

    def __del__(self):
        dive(5)


def collections():
    for _ in range(300):
        Cycle()
    return gc.collect(0) >= 0


def tasks():
    async def leaf(number):
        await asyncio.sleep(0)
        return number

    async def root():
        return sum(await asyncio.gather(*map(leaf, range(30))))
    return asyncio.run(root()) == 435


def short_threads():
    results = []
    thread = threading.Thread(target=lambda: results.append(through_c(30)))
    thread.start()
    thread.join()
    return results == [30]


def without_the_gil():
    data = bytes(range(256)) * 200
    return zlib.decompress(zlib.compress(data)) == data


def forks():
    child = os.fork()
    if child == 0:
        os._exit(dive(100) != 100 or not generators())
    return os.waitpid(child, 0)[1] == 0


JOBS = [entries_from_c, chunks_of_stack, generators, exceptions, dying_code, collections, tasks,
        short_threads, without_the_gil]


def work(end, wrong, may_fork):
    rounds = 0
    while time.monotonic() < end:
        for job in JOBS + [forks] * (may_fork and rounds % 50 == 0):
            try:
                assert job()
            except Exception as error:
                wrong.append(f"{job.__name__}: {error!r}")
        rounds += 1


def main(seconds):
    warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
    sys.setrecursionlimit(10_000)
    sys.setswitchinterval(0.0005)
    wrong = []
    end = time.monotonic() + seconds
    threads = [threading.Thread(target=work, args=(end, wrong, False)) for _ in range(2)]
    for thread in threads:
        thread.start()
    work(end, wrong, True)
    for thread in threads:
        thread.join()
    if wrong:
        sys.exit(f"wrong results: {sorted(set(wrong))}")
    print("every result was right")


if __name__ == "__main__":
    main(float(sys.argv[1]))
