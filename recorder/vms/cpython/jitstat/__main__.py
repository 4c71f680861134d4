"""python3 -m jitstat: runs a program, and records it if JITSTAT_TRACE is set.

It imports nothing that Python has not loaded already, so the program's imports stay its own.
"""

import os
import sys

from . import _obstacle

USAGE = "usage: python3 -m jitstat [--types] (SCRIPT | -m MODULE | -c COMMAND | -) [ARGUMENT...]"
HELP = """
Runs a Python program. With JITSTAT_TRACE=FILE it also records the program, for jitview.
JITSTAT_MODE=profile samples its time instead of counting exactly.

  --types   also record receiver types and calls; the same as JITSTAT_TYPES=1"""


class UsageError(Exception):
    pass


def parse(words: "list[str]") -> "tuple[str, str, list[str]]":
    """Gives the option that names the program ("" for a script), its value, and sys.argv."""
    if not words or words == ["--"]:
        raise UsageError("no program to run")
    first, *rest = words
    if first == "--":
        return "", rest[0], rest
    if first == "-" or not first.startswith("-"):
        return "", first, words
    option, value = first[:2], first[2:]
    if option not in ("-m", "-c"):
        raise UsageError("unknown option %s; Python's own go before -m jitstat" % first)
    if not value and not rest:
        raise UsageError("%s needs a value" % option)
    return option, value or rest.pop(0), [option] + rest


def replace_main_module() -> None:
    """Undoes what -m did to __main__ and to the path."""
    used = vars(sys.modules["__main__"])
    fresh = type(sys)("__main__")
    vars(fresh)["__loader__"] = vars(sys)["__loader__"]
    if "__annotations__" in used:
        fresh.__annotations__ = {}
    vars(fresh)["__builtins__"] = used["__builtins__"]
    sys.modules["__main__"] = fresh
    if not sys.flags.safe_path:
        del sys.path[0]


def run(option: str, value: str, argv: "list[str]", with_types: bool) -> None:
    from . import _native

    sys.argv = argv
    replace_main_module()
    script = None
    if not option and value != "-":
        script = os.path.join(os.getcwd(), "" if value == "." else value).rstrip("/")
    _native.run(script, value if option == "-m" else None,
                value + "\n" if option == "-c" else None, with_types or None)


def main(words: "list[str]") -> int:
    with_types = False
    while words[:1] == ["--types"]:
        with_types, words = True, words[1:]
    if words[:1] in (["-h"], ["--help"]):
        print(USAGE, HELP, sep="\n")
        return 0
    if _obstacle():
        print(_obstacle(), file=sys.stderr)
        return 2
    try:
        option, value, argv = parse(words)
    except UsageError as error:
        print("jitstat: %s" % error, USAGE, sep="\n", file=sys.stderr)
        return 2
    run(option, value, argv, with_types)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
