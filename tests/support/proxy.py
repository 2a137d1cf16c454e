"""A TCP proxy on loopback that can lose replies."""

import socket
import threading
from contextlib import suppress


class Proxy:
    """Stands before `port`. Use as a context manager."""

    def __init__(self, port):
        self._target = ("127.0.0.1", port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._doomed = []
        self.dropped = 0

    def drop(self, replies, *, hang_up=True):
        """Lose the next replies. Without `hang_up`, their callers are left waiting."""
        self._doomed += [hang_up] * replies

    def _accept(self):
        with suppress(OSError):
            while True:
                _in_thread(self._join, self._listener.accept()[0])

    def _join(self, caller):
        with caller, suppress(OSError), socket.create_connection(self._target) as server:
            for end in (caller, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            replies = _in_thread(self._pump, server, caller, self._doomed)
            self._pump(caller, server, [])
            replies.join()

    def _pump(self, source, sink, doomed):
        with suppress(OSError):
            while data := source.recv(65536):
                try:
                    hang_up = doomed.pop()
                except IndexError:
                    sink.sendall(data)
                    continue
                self.dropped += 1
                while not hang_up and source.recv(65536):
                    pass
                break
        for end in (source, sink):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        _in_thread(self._accept)
        return self

    def __exit__(self, *error):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()


def _in_thread(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread
