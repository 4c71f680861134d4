"""Parses many headers of one name."""

import sys

from tornado.httputil import HTTPHeaders

lines = (f"X-Forwarded-For: 10.0.0.{hop % 250}\r\n" for hop in range(int(sys.argv[1])))
print(len(HTTPHeaders.parse("".join(lines)).get_list("X-Forwarded-For")))
