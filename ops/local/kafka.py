"""An Apache Kafka node on loopback, broker and KRaft controller in one."""

import os
import shutil
import signal
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self

from ops.local import tools
from ops.local.kafka_classes import class_options
from ops.local.kafka_jars import fetch_jars
from ops.local.ports import LOOPBACK, free_port, is_listening
from ops.local.processes import Command, run_step
from ops.local.server import Server

_HERE = Path(__file__).parent

_JVM_OPTIONS = (
    "-Xms256m",
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "-Djava.io.tmpdir=.",
    # Java looks up the machine's own name, which could otherwise become a DNS query.
    "-Djdk.net.hosts.file=hosts",
    f"-Dlog4j2.configurationFile={(_HERE / 'kafka-log4j2.properties').as_uri()}",
)

_SETTINGS = {
    "process.roles": "broker,controller",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "log.dirs": "data",
    "auto.create.topics.enable": "false",
    "offsets.topic.num.partitions": 2,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 2,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "share.coordinator.state.topic.replication.factor": 1,
    "share.coordinator.state.topic.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "log.cleaner.dedupe.buffer.size": 16 * 2**20,
    # After a crash, the broker cannot register again until its previous session has run out.
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 6000,
}


class Quorum(NamedTuple):
    """What the nodes of one cluster must agree on."""

    cluster_id: str
    controllers: dict[int, str]
    """Their addresses, by node id."""

    @classmethod
    def of(cls, nodes: int) -> Self:
        addresses = {node: f"{LOOPBACK}:{free_port()}" for node in range(1, nodes + 1)}
        return cls(uuid.uuid4().hex[:22], addresses)


class Kafka(Server):
    """Extra settings replace ours, except the three lists of listeners, which they extend."""

    name = "Kafka"
    _stop_signal = signal.SIGTERM

    def __init__(
        self,
        directory: Path,
        settings: Mapping[str, object] | None = None,
        quorum: Quorum | None = None,
        node_id: int = 1,
    ) -> None:
        """Without a quorum it is a cluster by itself."""
        super().__init__(directory, settings)
        self.node_id = node_id
        self._quorum = quorum

    @property
    def bootstrap(self) -> str:
        return f"{LOOPBACK}:{self.port}"

    def _prepare(self, port: int) -> Command:
        java_home = tools.java_home()
        options = *_JVM_OPTIONS, *class_options(java_home)
        jvm: Command = [java_home / "bin/java", *options, "-cp", fetch_jars(java_home) / "*"]
        (self.directory / "hosts").write_text(f"{LOOPBACK} localhost {os.uname().nodename}\n")
        quorum = self._quorum or Quorum.of(1)
        self._write_settings(port, quorum, "server.properties")
        if not (self.directory / "data").exists():
            self._format(jvm, port, quorum)
        return [*jvm, "kafka.Kafka", "server.properties"]

    def _is_ready(self) -> bool:
        return is_listening(self.port)  # The broker opens its port last.

    def _format(self, jvm: Command, port: int, quorum: Quorum) -> None:
        """Format aside and then rename, so that an interrupted run leaves no half."""
        draft = self.directory / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        self._write_settings(port, quorum, "format.properties", {"log.dirs": draft.name})
        arguments = "format", "--config=format.properties", f"--cluster-id={quorum.cluster_id}"
        run_step(
            [*jvm, "kafka.tools.StorageTool", *arguments],
            f"Could not create the local Kafka's data in {self.directory}.",
            cwd=self.directory,
        )
        (self.directory / "format.properties").unlink()
        draft.rename(self.directory / "data")

    def _write_settings(
        self, port: int, quorum: Quorum, name: str, forced: dict[str, str] | None = None
    ) -> None:
        controller = quorum.controllers[self.node_id]
        listeners = f"PLAINTEXT://{LOOPBACK}:{port},CONTROLLER://{controller}"
        lists = {
            "listeners": listeners,
            "advertised.listeners": listeners,
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
        }
        voters = ",".join(f"{node}@{address}" for node, address in quorum.controllers.items())
        settings = {
            **_SETTINGS,
            **lists,
            "node.id": self.node_id,
            "controller.quorum.voters": voters,
        }
        for key, value in (self._extra_settings | (forced or {})).items():
            settings[key] = f"{lists[key]},{value}" if key in lists else value
        (self.directory / name).write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
