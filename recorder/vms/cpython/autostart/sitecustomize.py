"""Records every Python that starts with this folder on PYTHONPATH and JITSTAT_TRACE set."""

import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))


def run_hidden_sitecustomize() -> None:
    """Imports the module that this one hides, which then keeps the name."""
    ours = [(place, entry) for place, entry in enumerate(sys.path)
            if os.path.abspath(entry) == FOLDER]
    for place, _ in reversed(ours):
        del sys.path[place]
    this_module = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this_module)
        for place, entry in ours:
            sys.path.insert(place, entry)


def is_run_by_jitstat() -> bool:
    """Whether the command is `-m jitstat`, which starts by itself once it has read --types."""
    command = getattr(sys, "orig_argv", [])
    if sys.argv[:1] != ["-m"] or len(command) < len(sys.argv):
        return False
    module = command[-len(sys.argv)]
    return bool((module.partition("m")[2] if module.startswith("-") else module) == "jitstat")


def start() -> None:
    sys.path.insert(0, os.path.dirname(FOLDER))
    try:
        import jitstat
    finally:
        del sys.path[0]
    if jitstat._obstacle():
        sys.stderr.write(jitstat._obstacle() + "\n")
    else:
        from jitstat import _native
        _native.follow()


try:
    run_hidden_sitecustomize()
finally:
    if os.environ.get("JITSTAT_TRACE") and not is_run_by_jitstat():
        start()
