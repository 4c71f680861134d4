"""Renders a paragraph of brackets that are never closed."""

import sys

import mistune

print(len(mistune.html("[a " * int(sys.argv[1]))))
