"""Parses a form whose fields are parted by semicolons."""

import sys

from python_multipart import QuerystringParser

ends = []
parser = QuerystringParser({"on_field_end": lambda: ends.append(1)})
parser.write(b"name=value;" * int(sys.argv[1]))
parser.finalize()
print(len(ends))
