"""The same work, in a shape that is awkward for a profiler. It prints its seconds of CPU time.

usage: awkward.py long|crowded      one function of 2,000 lines, or beside 3,000 idle threads
"""

import sys
import threading
import time


def wait(depth):
    return wait(depth - 1) if depth else threading.Event().wait()


lines = 2000 if sys.argv[1] == "long" else 1
scope = {}
exec("def work(o):\n x = 0\n" + " x += abs(o.real)\n" * lines + " return x", scope)
for _ in range(3000 if sys.argv[1] == "crowded" else 0):
    threading.Thread(target=wait, args=[50], daemon=True).start()
start = time.process_time()
for _ in range(10_000_000 // lines):
    scope["work"](1)
print(time.process_time() - start)
