"""A deterministic workload of standard-library code: python3 stdlib.py [SCALE]."""

import ast
import contextlib
import difflib
import fractions
import inspect
import io
import json
import pprint
import sys
import textwrap
import tokenize
import zlib
from collections.abc import Callable

try:
    from jitstat import mark, phase
except ImportError:
    def mark(name: str) -> None:
        pass

    phase = contextlib.nullcontext  # type: ignore[assignment,misc]

SOURCE = inspect.getsource(textwrap) + inspect.getsource(fractions)


def compare_texts() -> object:
    old = SOURCE.splitlines()
    new = [line.replace("self", "this") if number % 3 else line for number, line in enumerate(old)]
    return list(difflib.ndiff(old, new))


def rewrite_syntax() -> object:
    with phase("parse"):
        tree = ast.parse(SOURCE)
    with phase("walk"):
        names = sorted(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
    with phase("unparse"):
        return names, ast.unparse(tree)


def format_data() -> object:
    tokens = tokenize.generate_tokens(io.StringIO(SOURCE).readline)
    records = [{"kind": token.type, "text": token.string, "at": token.start} for token in tokens]
    with phase("json"):
        encoded = "".join(json.JSONEncoder(indent=1).iterencode(records[:3000]))
    with phase("pprint"):
        return pprint.pformat(json.loads(encoded)[:1000])


def add_fractions() -> object:
    return [sum(fractions.Fraction(top, bottom) for bottom in range(1, 40)) for top in range(200)]


def wrap_text() -> object:
    return [textwrap.fill(SOURCE, width) for width in (40, 72)]


JOBS: dict[str, Callable[[], object]] = {
    "difflib": compare_texts,
    "ast": rewrite_syntax,
    "format": format_data,
    "fractions": add_fractions,
    "textwrap": wrap_text,
}


def main(scale: float) -> None:
    checksum = 0
    mark("imported")
    for number in range(max(1, round(8 * scale))):
        for name, job in JOBS.items():
            with phase(name):
                checksum = zlib.crc32(repr(job()).encode(), checksum)
        if number == 0:
            mark("warm")
    print(f"checksum {checksum:08x}")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 1)
