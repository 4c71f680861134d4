"""Renders a page that defines many links."""

import sys

import mistune

links = range(int(sys.argv[1]))
print(len(mistune.html("".join(f"[r{n}]: /page/{n}\n" for n in links) + "\n[r1]\n")))
