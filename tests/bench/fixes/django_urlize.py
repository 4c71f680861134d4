"""Makes links in a text that has many brackets round one address."""

import sys

from django.conf import settings
from django.utils.html import urlize

settings.configure()
count = int(sys.argv[1])
print(len(urlize("(" * count + "www.example.com" + ")" * count)))
