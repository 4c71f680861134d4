"""Summarises a web server's log: python3 report.py [LINES].

It is written as such scripts often are, and docs/tutorial.md makes it faster.
"""

import enum
import random
import re
import sys
from collections.abc import Iterator

LINE = re.compile(r"(\S+) (\S+) (\S+) (\d+) ([\d.]+)")


class Verb(enum.Enum):
    GET = "read"
    POST = "write"


class Settings:
    def __init__(self, **values: float) -> None:
        self._values = values

    def __getattr__(self, name: str) -> float:
        return self._values[name]


class Request:
    parsed = 0

    def __init__(self, client: str, verb: str, path: str, status: str, seconds: str) -> None:
        Request.parsed += 1
        self.client = client
        self.verb = Verb[verb]
        self.path = path
        self.status = int(status)
        self.seconds = float(seconds)

    def score(self, settings: Settings) -> float:
        """1 for a quick answer, a half for a bearable one, and 0 otherwise."""
        if self.status >= 500 or self.seconds > settings.bearable:
            return 0.0
        return 1.0 if self.seconds <= settings.quick else 0.5


def make_log(count: int) -> list[str]:
    chance = random.Random(1)
    lines = [f"10.0.{chance.randrange(4)}.{chance.randrange(250)} {chance.choice(['GET', 'POST'])} "
             f"/shop/{chance.randrange(30)} {chance.choice([200] * 9 + [500])} "
             f"{chance.expovariate(4):.3f}" for _ in range(2000)]
    return chance.choices(lines, k=count)


def parse(log: list[str]) -> Iterator[Request]:
    for line in log:
        if match := LINE.match(line):
            yield Request(*match.groups())


def summarise(log: list[str], settings: Settings) -> dict[tuple[str, str], float]:
    crawlers = [f"10.0.3.{host}" for host in range(60)]
    scores: dict[tuple[str, str], float] = {}
    for request in parse(log):
        if request.client in crawlers:
            continue
        key = request.path, request.verb.value
        scores[key] = scores.get(key, 0.0) + request.score(settings)
    return scores


def main(count: int) -> None:
    scores = summarise(make_log(count), Settings(quick=0.2, bearable=0.8))
    for path, kind in sorted(scores, key=scores.__getitem__)[:3]:
        print(f"{path} ({kind}) scores {scores[path, kind]} in {Request.parsed} requests")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 600_000)
