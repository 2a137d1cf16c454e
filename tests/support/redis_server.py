"""A real redis-server on a loopback port."""

import signal
import subprocess

import redis

from tests.support.programs import free_port, require, wait_until


class RedisServer:
    """Keyword options are Redis's own, with _ for -. Use as a context manager."""

    def __init__(self, folder, **options):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.options = {
            "port": self.port,
            "bind": "127.0.0.1",
            "dir": folder,
            "save": "",
            "logfile": "redis.log",
        }
        self.options |= {name.replace("_", "-"): value for name, value in options.items()}
        self.client = redis.Redis.from_url(self.url)
        self.process = None

    def command(self):
        flags = [str(part) for name, value in self.options.items() for part in (f"--{name}", value)]
        return [require("redis-server", "valkey-server"), *flags]

    def start(self):
        self.process = subprocess.Popen(self.command())
        wait_until(self._answers, "Redis answers")
        return self

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "redis.log").read_text()
        try:
            return self.client.ping()
        except redis.AuthenticationError:
            return True
        except redis.RedisError:
            return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    __enter__ = start

    def __exit__(self, *error):
        self.kill()
        self.client.close()
