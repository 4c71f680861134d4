"""Prints the percentage of a core that its process takes while threads or tasks do nothing.

usage: idle.py threads|tasks COUNT
"""

import asyncio
import sys
import threading
import time

SECONDS = 6


async def main(kind, count):
    for _ in range(count):
        if kind == "tasks":
            tasks.append(asyncio.create_task(asyncio.Event().wait()))
        else:
            threading.Thread(target=threading.Event().wait, daemon=True).start()
    await asyncio.sleep(2)
    start = time.process_time()
    for _ in range(10 * SECONDS):
        await asyncio.sleep(0.1)
    print(100 * (time.process_time() - start) / SECONDS)


tasks = []
asyncio.run(main(sys.argv[1], int(sys.argv[2])))
