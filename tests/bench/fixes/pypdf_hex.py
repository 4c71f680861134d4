"""Decodes a long stream of hexadecimal digits."""

import sys

from pypdf.filters import ASCIIHexDecode

print(len(ASCIIHexDecode.decode(b"4a" * int(sys.argv[1]) + b">")))
