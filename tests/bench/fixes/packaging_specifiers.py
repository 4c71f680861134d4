"""Tests N versions against one set of requirements."""

import sys

from packaging.specifiers import SpecifierSet
from packaging.version import Version

wanted = SpecifierSet(">=1.2,<40.0,!=3.5.1")
versions = [Version(f"{i % 50}.{i % 13}.{i}") for i in range(int(sys.argv[1]))]
print(sum(map(wanted.contains, versions)))
