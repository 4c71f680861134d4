"""Forks, loads libraries and starts threads for a long time under the profiler. Run it by hand.

usage: cpython_soak.py JITVIEW [MINUTES]     20 by default; run it with the Python to be tried

It fails if a round hangs, a process crashes, a result is wrong or the trace is not valid.
"""

import _ctypes
import os
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "vms/cpython"))
import stress  # noqa: E402

LIBRARIES = "libexpat.so.1", "libncursesw.so.6", "libjson-c.so.5"
LONGEST_ROUND = 60
PAUSE = 0.4


def load_libraries():
    for name in LIBRARIES:
        _ctypes.dlclose(_ctypes.dlopen(name, os.RTLD_NOW))
    return True


def fork_and_load():
    child = os.fork()
    if child == 0:
        os._exit(not (load_libraries() and stress.generators() and stress.short_threads()))
    return os.waitpid(child, 0)[1] == 0


def churn(seconds):
    """Prints the resident megabytes after each round."""
    warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
    sys.setrecursionlimit(10_000)
    end, rounds = time.monotonic() + seconds, 0
    while time.monotonic() < end:
        results = []
        jobs = load_libraries, stress.JOBS[rounds % len(stress.JOBS)], stress.dying_code
        threads = [threading.Thread(target=lambda job=job: results.append(job())) for job in jobs]
        for thread in threads:
            thread.start()
        results.append(stress.forks())
        for thread in threads:
            thread.join()
        # A child may load libraries only if no thread of its parent held the loader's lock.
        results.append(fork_and_load())
        assert results == [True] * 5, results
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        print(pages * os.sysconf("SC_PAGESIZE") / 1e6, flush=True)
        rounds += 1
        time.sleep(PAUSE)
    print("end", flush=True)


def soak(jitview, minutes, trace):
    command = [jitview, "--profile", "--allocations", "-o", trace, "--", sys.executable, __file__,
               "churn", str(60 * minutes)]
    memory = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0,
                          start_new_session=True) as process:
        while select.select([process.stdout], [], [], LONGEST_ROUND)[0]:
            line = process.stdout.readline()
            if line in (b"", b"end\n"):
                break
            memory.append(float(line))
        else:
            os.killpg(process.pid, signal.SIGKILL)
            sys.exit(f"round {len(memory) + 1} hung")
        process.wait(10 * LONGEST_ROUND)  # jitview has thousands of traces to join
    if process.returncode != 0:
        sys.exit(f"status {process.returncode} in round {len(memory) + 1}")
    subprocess.run([jitview, "--validate", trace], check=True)
    print(f"{len(memory):,} rounds; {memory[len(memory) // 10]:.1f} MB after a tenth of them and "
          f"{memory[-1]:.1f} MB at the end; trace {os.path.getsize(trace) / 1e6:.1f} MB")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    elif sys.argv[1] == "churn":
        churn(float(sys.argv[2]))
    else:
        with tempfile.TemporaryDirectory() as folder:
            soak(sys.argv[1], float((sys.argv + [20])[2]), folder + "/trace.mp")
