"""One job for each cause, shaped like application code, and three that have no cure.

usage: ailments.py [--times] [--scale N] [--only NAME,...] [all | NAME...]

A job takes `cured` and gives the same result either way. NAME runs that job cured.
"""

import collections
import copy
import dataclasses
import enum
import functools
import sys
import time
import types
import zlib

JOBS = {}
WORDS = [f"word{i * 7919 % 500}" for i in range(1000)]
NUMBERS = [i * 37 % 1000 / 8 for i in range(1000)]


def job(cause, rounds):
    """`cause` is None for a job that no change can speed up."""
    def register(function):
        JOBS[function.__name__] = (function, cause, rounds)
        return function
    return register


class Event:
    def __init__(self, size):
        self.size = size
        self.seen = 0


def tally(events):
    total = 0
    for event in events:
        event.seen += 1
        total += event.size
    return total


@job("several classes", 1200)
def mixed_events(cured, rounds):
    kinds = [type(name, (Event,), {}) for name in ("Click", "Key", "Scroll", "Drag", "Drop")]
    events = [kinds[0 if cured else i % 5](i % 9) for i in range(1000)]
    return sum(tally(events) for _ in range(rounds))


def add_one(x): return x + 1
def add_two(x): return x + 2
def add_three(x): return x + 3
def add_four(x): return x + 4


@job("several functions", 2500)
def pipeline(cured, rounds):
    steps = [add_one, add_two, add_three, add_four] * 250
    if cured:
        steps.sort(key=id)
    value = 0
    for _ in range(rounds):
        for step in steps:
            value = step(value)
    return value


class Entity:
    made = 0


class Particle(Entity):
    def __init__(self):
        self.mass = 2

    def weight(self):
        return self.mass * 9


def count_on_class():
    Entity.made += 1


def count_in_list(made=[0]):
    made[0] += 1


@job("class attribute written", 400)
def instance_counter(cured, rounds):
    count, particle, total = count_in_list if cured else count_on_class, Particle(), 0
    for _ in range(1000 * rounds):
        count()
        total += particle.weight()
    return total


@dataclasses.dataclass
class Account:
    balance: int
    rate: int


@job("instance dict made", 2500)
def copied_accounts(cured, rounds):
    model = Account(0, 1)
    accounts = [Account(0, 1) if cured else copy.copy(model) for _ in range(1000)]
    for _ in range(rounds):
        for account in accounts:
            account.balance += account.rate
    return accounts[0].balance


FIELDS = [f"field{i}" for i in range(40)]


class Form:
    def __init__(self):
        for name in FIELDS:
            setattr(self, name, 1)

    def check(self):
        return 1


class SlottedForm:
    __slots__ = FIELDS
    __init__ = Form.__init__
    check = Form.check


@job("too many attributes", 1800)
def wide_form(cured, rounds):
    form, total = SlottedForm() if cured else Form(), 0
    for _ in range(1000 * rounds):
        total += form.field35 + form.check()
    return total


class Plain:
    def __init__(self):
        self.level = 3


class Proxy:
    def __init__(self):
        self._target = Plain()

    def __getattr__(self, name):
        return getattr(self._target, name)


@job("__getattr__", 800)
def proxied(cured, rounds):
    settings = Plain() if cured else Proxy()
    return sum(sum([settings.level for _ in WORDS]) for _ in range(rounds))


class Audited(Plain):
    def __getattribute__(self, name):
        return object.__getattribute__(self, name)


@job("__getattribute__", 900)
def audited(cured, rounds):
    record, total = Plain() if cured else Audited(), 0
    for _ in range(1000 * rounds):
        total += record.level
    return total


class Checked:
    def __setattr__(self, name, value):
        if value is None:
            raise ValueError(name)
        super().__setattr__(name, value)


@job("__setattr__", 600)
def validated(cured, rounds):
    model = Plain() if cured else Checked()
    for _ in range(rounds):
        for number in NUMBERS:
            model.level = number
    return model.level


class Column:
    def __get__(self, row, owner):
        return row.cells[0]


class Row:
    level = Column()

    def __init__(self):
        self.cells = [3]


@job("Python descriptor", 1200)
def mapped_rows(cured, rounds):
    row, total = Plain() if cured else Row(), 0
    for _ in range(1000 * rounds):
        total += row.level
    return total


class Wrapped:
    def __init__(self):
        self._level = 3

    @property
    def level(self):
        return self._level

    @level.setter
    def level(self, value):
        self._level = value


@job("property", 2000)
def getter(cured, rounds):
    gauge, total = Plain() if cured else Wrapped(), 0
    for _ in range(1000 * rounds):
        total += gauge.level * gauge.level
    return total


@job("property setter", 1500)
def setter(cured, rounds):
    gauge = Plain() if cured else Wrapped()
    for _ in range(rounds):
        for number in NUMBERS:
            gauge.level = number
    return gauge.level


class Suit(enum.Enum):
    CLUBS = 1
    HEARTS = 2


class Card:
    def __init__(self, value):
        self.value = value


@job("Enum.value", 700)
def scoring(cured, rounds):
    hand = [Card(suit.value) if cured else suit for suit in Suit] * 500
    return sum(sum([card.value for card in hand]) for _ in range(rounds))


CLUBS, HEARTS = Suit


@job("Enum member", 2500)
def matching(cured, rounds):
    hand, found = list(Suit) * 500, 0
    for _ in range(rounds):
        if cured:
            for suit in hand:
                found += suit is HEARTS or suit is CLUBS
        else:
            for suit in hand:
                found += suit is Suit.HEARTS or suit is Suit.CLUBS
    return found


class Defaulted:
    level = 0


@job("class default", 3000)
def defaults(cured, rounds):
    state = Plain() if cured else Defaulted()
    for _ in range(rounds):
        for number in NUMBERS:
            state.level = number
    return state.level


class Lazy:
    @functools.cached_property
    def level(self):
        return 3


@job("cached_property", 2000)
def lazily(cured, rounds):
    shape, total = Plain() if cured else Lazy(), 0
    for _ in range(1000 * rounds):
        total += shape.level * shape.level
    return total


@job("SimpleNamespace", 1500)
def namespace(cured, rounds):
    state = Plain() if cured else types.SimpleNamespace(level=3)
    for _ in range(1000 * rounds):
        state.level = 7 - state.level
    return state.level


class Static:
    @staticmethod
    def clamp(x):
        return x


class Bound:
    def clamp(self, x):
        return x


@job("classmethod or staticmethod", 2500)
def helpers(cured, rounds):
    tools = Bound() if cured else Static()
    for _ in range(rounds):
        for number in NUMBERS:
            last = tools.clamp(number)
    return last


@job("module with __getattr__", 2000)
def deprecating_module(cured, rounds):
    library, total = types.ModuleType("library"), 0
    library.level = 3
    if not cured:
        library.__getattr__ = print
    for _ in range(1000 * rounds):
        total += library.level * library.level
    return total


SCRIPT = compile("""
LOW, HIGH = 10, 90
def clip(x): return LOW if x < LOW else HIGH if x > HIGH else x
def run(cured, rounds):
    global current
    total = 0
    for i in range(1000 * rounds):
        current = i & 127
        total += clip(current)
        if not cured:
            del current
    return total
""", "<script>", "exec")


@job("globals added and deleted", 700)
def scratch_global(cured, rounds):
    scope = {"__name__": "script"}
    exec(SCRIPT, scope)
    return scope["run"](cured, rounds)


@job("float compared with int", 3500)
def thresholds(cured, rounds):
    limit = 60.0 if cured else 60
    return sum(len([x for x in NUMBERS if x < limit]) for _ in range(rounds))


@job("x ** 2", 1500)
def variance(cured, rounds):
    if cured:
        return sum(sum([x * x for x in NUMBERS]) for _ in range(rounds))
    return sum(sum([x ** 2 for x in NUMBERS]) for _ in range(rounds))


class Queue:
    def __init__(self):
        self.items = [1]

    def __len__(self):
        return len(self.items)


@job("truth by __len__ or __bool__", 1500)
def polling(cured, rounds):
    queue, busy = [1] if cured else Queue(), 0
    for _ in range(1000 * rounds):
        if queue:
            busy += 1
    return busy


@job("search of a list", 250)
def stop_words(cured, rounds):
    stop = (set if cured else list)(f"word{i}" for i in range(0, 500, 12))
    return sum(len([word for word in WORDS if word not in stop]) for _ in range(rounds))


@job("Counter update", 1000)
def frequencies(cured, rounds):
    counts = (dict if cured else collections.Counter)(dict.fromkeys(WORDS, 0))
    for _ in range(rounds):
        for word in WORDS:
            counts[word] += 1
    return counts["word0"]


Point = collections.namedtuple("Point", "x y")


@job("namedtuple unpacked", 2500)
def unpacking(cured, rounds):
    points, total = [(i % 7, 1) if cured else Point(i % 7, 1) for i in range(1000)], 0
    for _ in range(rounds):
        for x, y in points:
            total += x
    return total


@dataclasses.dataclass(slots=True)
class SlottedPoint:
    x: int
    y: int


@job("namedtuple field", 2500)
def fields(cured, rounds):
    points, total = [(SlottedPoint if cured else Point)(i % 7, 1) for i in range(1000)], 0
    for _ in range(rounds):
        for point in points:
            total += point.x * point.y
    return total


def logged(function):
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)
    return wrapper


def logged_plainly(function):
    def wrapper(x):
        return function(x)
    return wrapper


@job("*args and **kwargs passed on", 700)
def decorated(cured, rounds):
    step, value = (logged_plainly if cured else logged)(add_one), 0
    for _ in range(1000 * rounds):
        value = step(value)
    return value


def styled(text, **options): return text
def styled_plainly(text, bold=False, size=0): return text


@job("**kwargs parameter", 1000)
def options(cured, rounds):
    style = styled_plainly if cured else styled
    for _ in range(rounds):
        for word in WORDS:
            last = style(word, bold=True, size=2)
    return last


def scaled(x, factor):
    def times(y):
        return y * factor
    return times(x)


def times(y, factor): return y * factor
def scaled_plainly(x, factor): return times(x, factor)


@job("closure made", 900)
def nested_helper(cured, rounds):
    scale = scaled_plainly if cured else scaled
    return sum(sum([scale(x, 2.0) for x in NUMBERS]) for _ in range(rounds))


@job(None, 1000)
def halving(cured, rounds):
    return sum(sum([i // 2 % 7 for i, _ in enumerate(WORDS)]) for _ in range(rounds))


@job(None, 1500)
def vowels(cured, rounds):
    return sum(len([word for word in WORDS if word[-1] in "0248"]) for _ in range(rounds))


@job(None, 300)
def checksums(cured, rounds):
    data = " ".join(WORDS).encode() * 4
    return sum(len(zlib.compress(data)) for _ in range(rounds))


def value_of(option, words, default):
    return words[words.index(option) + 1] if option in words else default


def main(words):
    only = value_of("--only", words, None)
    cures = [word for word in words if word != only] if only else words
    for name in only.split(",") if only else JOBS:
        function, _, rounds = JOBS[name]
        rounds = max(1, round(rounds * float(value_of("--scale", words, 1))))
        start = time.thread_time()
        result = function(name in cures or "all" in cures, rounds)
        spent = time.thread_time() - start
        print(name, result, *["%.1f" % (spent * 1000)] * ("--times" in words))


if __name__ == "__main__":
    main(sys.argv[1:])
