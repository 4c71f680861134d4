"""Settles a day's payments against its orders: python3 orders.py [ORDERS].

It is fast enough for the hundred orders of a test, and docs/tutorial.md finds out why it is not for
a day's.
"""

import random
import sys
from dataclasses import dataclass


@dataclass
class Order:
    number: str
    due: int


def make_day(count: int) -> tuple[list[Order], list[str]]:
    chance = random.Random(1)
    orders = [Order(f"A{serial:06}", chance.randrange(100, 9000)) for serial in range(count)]
    payments = [f"{order.number},{chance.choice([order.due] * 9 + [0])}" for order in orders]
    chance.shuffle(payments)
    return orders, payments


def find(orders: list[Order], number: str) -> Order:
    return next(order for order in orders if order.number == number)


def settle(orders: list[Order], payments: list[str]) -> int:
    for payment in payments:
        number, amount = payment.split(",")
        find(orders, number).due -= int(amount)
    return sum(order.due for order in orders)


if __name__ == "__main__":
    print("still due:", settle(*make_day(int(sys.argv[1]) if len(sys.argv) > 1 else 8000)))
