# Parse a quoted cookie with N escaped characters.
import sys

from tornado.httputil import parse_cookie

N = int(sys.argv[1])
print(len(parse_cookie('note="' + '\\"x' * N + '"')["note"]))
