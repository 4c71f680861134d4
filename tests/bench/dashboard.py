"""Times the dashboard from a key to its frame, on a 200x50 pseudo-terminal."""

import os
import pty
import re
import select
import subprocess
import termios
import time
from pathlib import Path

from measure import record, row
from support import JITVIEW


class Dashboard:
    def __init__(self, trace):
        self.terminal, other_end = pty.openpty()
        termios.tcsetwinsize(other_end, (50, 200))
        self.sent = time.perf_counter()
        self.process = subprocess.Popen([JITVIEW, trace], stdin=other_end, stdout=other_end,
                                        env={"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"})

    def send(self, keys):
        self.sent = time.perf_counter()
        os.write(self.terminal, keys.encode())

    def wait_for(self, text):
        """Milliseconds from the last key until the text was written."""
        output = b""
        while text.encode() not in output:
            assert select.select([self.terminal], [], [], 120)[0], f"never saw {text}"
            output += os.read(self.terminal, 1 << 16)
        return 1000 * (time.perf_counter() - self.sent)

    def frame(self, keys, patience=0.3):
        """Milliseconds until the last byte of the frame, or 0 if nothing changed."""
        self.send(keys)
        last = self.sent
        while select.select([self.terminal], [], [], patience if last == self.sent else 0.02)[0]:
            os.read(self.terminal, 1 << 16)
            last = time.perf_counter()
        return 1000 * (last - self.sent)

    def status(self, name):
        return int(
            re.search(rf"^{name}:\s*(\d+)",
                      Path(f"/proc/{self.process.pid}/status").read_text(), re.M)[1])

    def quit(self):
        self.send("q")
        self.wait_for("\x1b[?1049l")
        self.process.wait()
        return 1000 * (time.perf_counter() - self.sent)


def slowest(dashboard, keys, undo):
    """The slowest of the keys, each at its best of three passes."""
    passes = []
    for _ in range(3):
        passes.append([dashboard.frame(key) for key in keys])
        dashboard.frame(undo)
    return max(map(min, zip(*passes)))


def measure_large(trace):
    loading = Dashboard(trace)
    row("first frame, with its progress bar", loading.wait_for("%"), 100, "ms", 1)
    time.sleep(0.5)
    row("`q` while loading", loading.quit(), 100, "ms")

    dashboard = Dashboard(trace)
    dashboard.send("4")
    dashboard.wait_for("longest")
    for tab in "345":
        dashboard.frame(tab, patience=5)
    dashboard.frame("3")
    row("slowest key, scrolling methods", slowest(dashboard, "jjj  G" + "k" * 3 + "bb", "g"), 16,
        "ms", 1)
    dashboard.frame("4")
    dashboard.frame("G" + "\x1bOD" * 30)
    row("slowest key, zooming and panning down to 1 ns a column",
        slowest(dashboard, "+<>" * 26, "0"), 16, "ms", 1)
    dashboard.send("1w0.5s..\r")
    dashboard.wait_for("Computing")
    dashboard.wait_for("Findings")
    dashboard.frame("")
    dashboard.frame("3", patience=5)
    row("peak memory, with a window as well", dashboard.status("VmHWM") / 1000, 512, "MB", 1)
    wakes = dashboard.status("voluntary_ctxt_switches")
    time.sleep(2)
    row("wake-ups in 2 s when idle", dashboard.status("voluntary_ctxt_switches") - wakes, 1, "", 0)
    dashboard.quit()


def measure_window(trace):
    dashboard = Dashboard(trace)
    dashboard.wait_for("Findings")
    windows, keys = [], []
    for start in range(1, 4):
        dashboard.frame(f"w{start}ms..")
        dashboard.send("\r")
        windows.append(dashboard.wait_for("Findings"))
        dashboard.frame(f"w{start}0ms..")
        dashboard.send("\r")
        dashboard.wait_for("Computing")
        dashboard.send("?")
        keys.append(dashboard.wait_for("Keys on"))
        time.sleep(1)
        dashboard.frame("q")
    row("a new window on 10 million events", min(windows), 500, "ms", 1)
    row("a key meanwhile", min(keys), 16, "ms", 1)
    dashboard.quit()


def dashboard(folder):
    record(folder / "large.mp", 10**8, 10**6)
    measure_large(folder / "large.mp")
    record(folder / "small.mp", 10**7)
    measure_window(folder / "small.mp")
