"""Converts times to a few zones, which it looks up by name each time."""

import datetime
import sys

from dateutil import tz

ZONES = "Europe/Paris", "America/New_York", "Asia/Tokyo"
start = datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC)
print(sum((start + datetime.timedelta(hours=n)).astimezone(tz.gettz(ZONES[n % 3])).hour
          for n in range(int(sys.argv[1]))))
