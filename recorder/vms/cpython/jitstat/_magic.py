"""The cell magic %%jitstat, for IPython and Jupyter."""

import argparse
import html
import shlex
import sys
from typing import Any

from ._answer import Session

FRAME = ('<iframe title="jitstat" sandbox="allow-scripts" srcdoc="%s" '
         'style="width: 100%%; height: 40em; border: 0; resize: vertical"></iframe>')


def parse(line: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="%%%%jitstat", description="Profiles this cell.")
    parser.add_argument("-o", "--output", metavar="TRACE", help="keep the trace in this file")
    parser.add_argument("--allocations", action="store_true", help="also sample who allocates")
    return parser.parse_args(shlex.split(line))


def register(shell: Any) -> None:
    def jitstat(line: str, cell: str) -> None:
        """Runs the cell, and shows its findings and flame graph: %%jitstat [-o TRACE]"""
        try:
            options = parse(line)
        except SystemExit:  # argparse has said why
            return
        session = Session(options.output, options.allocations)
        try:
            result = shell.run_cell(cell)
        finally:
            text, page = session.finish(with_page=True)
        if text:
            shell.display_pub.publish({"text/plain": text, "text/html": FRAME % html.escape(page)})
        else:
            print("jitstat: this process is being recorded already", file=sys.stderr)
        if not result.success:
            raise CellFailed

    shell.register_magic_function(jitstat, "cell")


class CellFailed(Exception):
    """Stops "Run all". The cell's own traceback has been shown, so IPython prints none for this."""

    def _render_traceback_(self) -> "list[str]":
        return []
