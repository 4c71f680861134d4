"""Runs threads on a free-threaded CPython, with an adapter that was built with ThreadSanitizer, and
fails on a race between two accesses of ours.

Usage: find_races.py BUILD PYTHON

CPython is not built with the sanitizer, which so cannot see its locks. And a sampler reads other
threads' frames on purpose. So a report in which CPython made either access is left out.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = """
import asyncio, gc, sys, threading, time, jitstat
shared, lock, end = jitstat.phase("request"), threading.Lock(), time.monotonic() + 4
async def task():
    with jitstat.phase("task"): await asyncio.sleep(0.002)
def serve():
    for turn in range(20):
        with shared, jitstat.phase(f"kind {turn}"):
            exec(f"def fleeting{turn}(): return [[i] for i in range(9999)]\\nfleeting{turn}()", {})
        with lock: time.sleep(0.001)
    asyncio.run(task()), gc.collect()
while time.monotonic() < end:
    threads = [threading.Thread(target=serve) for _ in range(4)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
print("with the GIL" if sys._is_gil_enabled() else "done")
"""


def is_ours(report):
    """Whether the innermost frame of each access, outside the sanitizer, is in our libraries."""
    accesses = [part for part in report.split("\n\n") if re.search(r" of size \d+ at ", part)]
    libraries = [re.findall(r"\((?!libtsan)(\S+)\+0x\w+\)", access)[:1] for access in accesses]
    return len(libraries) == 2 and all(
        names and names[0].startswith(("_native", "libjitstat")) for names in libraries)


def main(build, python):
    with tempfile.TemporaryDirectory() as folder:
        result = subprocess.run([python, "-c", PROGRAM], text=True, capture_output=True, env={
            **os.environ, "JITSTAT_TRACE": f"{folder}/trace.mp", "JITSTAT_MODE": "profile",
            "JITSTAT_ALLOCATIONS": "1", "TSAN_OPTIONS": "exitcode=0 handle_segv=0",
            "LD_PRELOAD": subprocess.getoutput("cc -print-file-name=libtsan.so"),
            "PYTHONPATH": str(Path(build, "lib/jitstat/python/autostart").resolve())}, timeout=300)
        assert result.stdout == "done\n" and os.listdir(folder), result.stderr
    races = list(filter(is_ours, result.stderr.split("=" * 18)))
    print(*races, f"{len(races)} races in the adapter and the recorder", sep="\n")
    return bool(races)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
