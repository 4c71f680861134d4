"""Made-up runs with exact samples, for the tests of findings."""

from producer import BYTES, COMPILED, MS, Producer

MIB = 2**20


def gains(rows):
    return [(row["what"], round(row["gain"] / MS)) for row in rows]


class Run(Producer):
    """app.x is the user's, and lib.x a library."""

    def __init__(self, **options):
        super().__init__(**{"minor": 2, **options})
        self.source("lib.x", library=True)

    def line(self, name, line=2, unit="app.x", first=1, hits=False):
        return self.site(self.method(name, unit, first), line, line=line, hits=hits)

    def library(self, name):
        return self.line(name, unit="lib.x")

    def jit(self):
        self.tier()
        return self.tier("jit", COMPILED)

    def ran(self, milliseconds, *sites, tier=None, **labels):
        """The cells of CPU time at a stack, innermost first, or else in some other code."""
        return self.sampled({sites or (self.line("other"),): milliseconds}, tier, **labels)

    def counted(self, samples, *sites, tier=None):
        """The same for a VM whose samples have no time."""
        return {self.cell("samples", "", sites[0] if sites else self.line("other"),
                          tier or self.tier(), self.stack(*sites[1:])): samples}

    def bytes(self, kind, amount, *sites, detail=""):
        return self.measured(kind, {sites: amount}, detail)

    def peak(self, amount):
        return {self.cell("peak", unit=BYTES): amount}

    def until(self, milliseconds, *cells, hits=None):
        """One flush, of several sets of cells."""
        return self.flush(round(milliseconds * MS), hits,
                          {cell: value for some in cells for cell, value in some.items()})
