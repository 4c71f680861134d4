"""Pushes N keys through a cache with random replacement that holds half of them."""

import sys

import cachetools

count = int(sys.argv[1])
cache = cachetools.RRCache(count // 2)
for key in range(count):
    cache[key] = key
print(len(cache))
