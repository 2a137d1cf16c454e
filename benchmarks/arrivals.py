"""Requests at a fixed rate, timed from when each was due, so that a stall counts in full."""

import json
import select
import socket
import time
from collections import deque
from itertools import cycle
from urllib.parse import urlsplit

import numpy as np

from benchmarks.bench import CONNECTIONS, SERVING_KEY


def _message(path, body):
    text = json.dumps(body)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {SERVING_KEY}\r\n"
    return f"{head}Content-Length: {len(text)}\r\n\r\n{text}".encode()


def latencies(url, requests, rate, seconds):
    """In milliseconds. Each reply is one small JSON object."""
    messages, count = cycle([_message(*request) for request in requests]), rate * seconds
    address = ("127.0.0.1", urlsplit(url).port)
    idle = deque(socket.create_connection(address) for _ in range(2 * CONNECTIONS))
    busy, taken, sent, start = {}, [], 0, time.perf_counter()
    while len(taken) < count:
        assert time.perf_counter() < start + 10 * seconds, "The server cannot keep up"
        while sent < count and idle and (due := start + sent / rate) <= time.perf_counter():
            connection = idle.popleft()
            connection.sendall(next(messages))
            busy[connection], sent = (due, b""), sent + 1
        wait = start + sent / rate - time.perf_counter() if idle and sent < count else 0.1
        for connection in select.select(list(busy), [], [], max(wait, 0))[0]:
            due, reply = busy.pop(connection)
            reply += connection.recv(65536)
            if not reply.rstrip().endswith(b"}"):
                busy[connection] = due, reply
                continue
            assert reply.startswith(b"HTTP/1.1 200"), reply
            assert b"fallback" not in reply
            taken.append(time.perf_counter() - due)
            idle.append(connection)
    for connection in idle:
        connection.close()
    return np.array(taken) * 1000
