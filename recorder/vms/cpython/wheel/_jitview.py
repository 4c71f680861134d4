"""The command `jitview` of an installation by pip. It becomes the real program."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and so would jitview and every program that it records.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "prefix", "bin", "jitview")
    os.execv(program, ["jitview", *sys.argv[1:]])
