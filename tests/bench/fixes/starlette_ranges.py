"""Parses a request for many parts of a file."""

import sys

from starlette.responses import FileResponse

count = int(sys.argv[1])
header = "bytes=" + ",".join(f"{9 * part}-{9 * part + 3}" for part in range(count))
print(len(FileResponse._parse_range_header(header, 9 * count)))
