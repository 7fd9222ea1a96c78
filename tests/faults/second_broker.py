"""A second broker for a running local Kafka, so that a partition can lose its only replica."""

import shutil
import signal

import psutil

from ops.local.ports import LOOPBACK, is_listening
from ops.local.server import Server

NODE_ID = 2


def _properties(path):
    return dict(line.split("=", 1) for line in path.read_text().splitlines() if "=" in line)


def _write(path, properties):
    path.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))


class SecondBroker(Server):
    name = "second broker"
    _stop_signal = signal.SIGTERM

    def __init__(self, directory, first):
        super().__init__(directory)
        self._first = first

    def _prepare(self, port):
        theirs, data = self._first.directory, self.directory / "data"
        shutil.copy(theirs / "hosts", self.directory)
        if not data.exists():
            data.mkdir()
            cluster = _properties(theirs / "data/meta.properties")["cluster.id"]
            _write(
                data / "meta.properties", {"version": 1, "cluster.id": cluster, "node.id": NODE_ID}
            )
        listener = f"PLAINTEXT://{LOOPBACK}:{port}"
        own = {"process.roles": "broker", "node.id": NODE_ID}
        own |= {"listeners": listener, "advertised.listeners": listener}
        _write(
            self.directory / "server.properties", _properties(theirs / "server.properties") | own
        )
        return psutil.Process(self._first.pid).cmdline()

    def _is_ready(self):
        return is_listening(self.port)
