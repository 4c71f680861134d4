"""Pushes N keys through a cache that drops the least used and holds half of them."""

import sys

import cachetools

count = int(sys.argv[1])
cache = cachetools.LFUCache(count // 2)
for key in range(count):
    cache[key] = key
print(len(cache))
