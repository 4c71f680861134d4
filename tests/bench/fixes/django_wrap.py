"""Wraps one line of N words."""

import sys

from django.utils.text import wrap

print(len(wrap("word " * int(sys.argv[1]), 20).split()))
