"""Encodes a name that is too long, and whose letters depend on their context."""

import sys

import idna

try:
    idna.encode("\u0660" * int(sys.argv[1]))
except idna.IDNAError:
    print("refused")
