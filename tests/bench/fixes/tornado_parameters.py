"""Parses a header whose quoted parameter has many semicolons."""

import sys

from tornado.httputil import _parse_header

print(len(_parse_header('form-data; name="' + "part;" * int(sys.argv[1]) + '"')[1]["name"]))
