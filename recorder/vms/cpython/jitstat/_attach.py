"""What `jitview --attach` runs inside another process: a copy of this file, and a call of attach().

It leaves nothing in sys.path or sys.modules, and prints nothing.
"""

import os
import sys


def load_adapter(adapter: str) -> object:
    if "jitstat._native" in sys.modules:
        return sys.modules["jitstat._native"]
    bootstrap = sys.modules["_frozen_importlib"]
    external = sys.modules["_frozen_importlib_external"]
    path = os.path.join(adapter, "jitstat", "_native" + external.EXTENSION_SUFFIXES[0])
    if not os.access(path, os.R_OK):
        raise RuntimeError("it finds no adapter for Python %d.%d at %s; install jitstat for that "
                           "Python, where its user can read it" % (*sys.version_info[:2], path))
    return bootstrap.module_from_spec(external.spec_from_file_location("jitstat._native", path))


def attach(script: bytes, adapter: bytes, folder: bytes, name: bytes, allocations: bool) -> None:
    """Leaves a file named "NAME.answer", which is empty or says what went wrong."""
    try:
        os.unlink(script)
        if not os.path.exists(folder + b"/lease"):  # jitview has given up waiting
            return
        try:
            start = getattr(load_adapter(os.fsdecode(adapter)), "start")
            start(folder + b"/%p.mp", True, False, allocations, folder + b"/lease")
            problem = ""
        except Exception as error:
            problem = str(error) or repr(error)
        stem = b"%s/%s" % (folder, name)
        with open(stem + b".draft", "wb") as answer:
            answer.write(problem.encode(errors="backslashreplace"))
        os.rename(stem + b".draft", stem + b".answer")
    except OSError:
        pass
