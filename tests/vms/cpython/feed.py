"""An aiohttp server whose handler asks PostgreSQL a slow question.

usage: feed.py DESCRIPTOR       of a listening socket. FEED_FAULT=block plants a blocking call
"""

import asyncio
import concurrent.futures
import os
import socket
import sys

import psycopg
from aiohttp import web

CONNECTIONS = 8
free = [psycopg.connect(autocommit=True) for _ in range(CONNECTIONS)]


def look_up(number):
    connection = free.pop()
    row = connection.execute("SELECT %s, pg_sleep(0.02)", [number]).fetchone()
    free.append(connection)
    return row[0]


async def item(request):
    number = int(request.match_info["number"])
    if os.environ.get("FEED_FAULT") == "block":
        return web.json_response(look_up(number))
    return web.json_response(await asyncio.to_thread(look_up, number))


async def health(request):
    return web.json_response({})


async def make_application():
    asyncio.get_running_loop().set_default_executor(
        concurrent.futures.ThreadPoolExecutor(CONNECTIONS))
    application = web.Application()
    application.add_routes([web.get("/items/{number}", item), web.get("/health", health)])
    return application


web.run_app(make_application(), sock=socket.socket(fileno=int(sys.argv[1])), print=None)
