"""The source's dependencies point one way."""

import graphlib
import re

from support import ROOT


def test_no_files_include_each_other_in_a_circle():
    """A source file and the header of its name count as one."""
    uses = {}
    for top in "format", "recorder", "viewer":
        for path in (ROOT / top).rglob("*.[ch]"):
            unit = path.with_suffix("")
            for name in re.findall(r'#include "(.*\.h)"', path.read_text()):
                found = [folder / name for folder in path.parents if (folder / name).is_file()]
                uses.setdefault(unit, set()).update({one.with_suffix("") for one in found[:1]})
                uses[unit].discard(unit)
    assert ROOT / "format/decoder" in uses[ROOT / "format/reader"]
    graphlib.TopologicalSorter(uses).prepare()  # it raises an error that names a circle
