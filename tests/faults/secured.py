"""A real Postgres and Kafka with TLS, SASL and ACLs, beside their usual open ports."""

import hashlib
import os
import secrets
import shutil
import socket
import struct
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import trustme
from aiokafka.protocol.types import CompactBytes, CompactString, String
from cryptography.hazmat.primitives import serialization

from ops.local.ports import LOOPBACK, free_port
from ops.local.stack import LocalStack, throwaway_stack

USER = "chessboard"
PASSWORD = secrets.token_hex(12)

_CREATE_ACLS, _ALTER_SCRAM = 30, 51
_RESOURCES = {"topic": 2, "group": 3}
_OPERATIONS = {"Read": 3, "Write": 4}
_LITERAL = _ALLOW = 3
_DENY = 2
_ITERATIONS = 4096


@dataclass
class Secured:
    stack: LocalStack
    files: Path
    ports: dict

    def kafka(self, protocol, mechanism="PLAIN"):
        """The settings that sign in as USER."""
        settings = {
            "kafka_bootstrap": f"{LOOPBACK}:{self.ports[protocol]}",
            "kafka_security_protocol": protocol,
            "kafka_ssl_cafile": self.files / "ca.pem",
        }
        if protocol == "SSL":
            return settings | {
                "kafka_ssl_certfile": self.files / "client.crt",
                "kafka_ssl_keyfile": self.files / "client.key",
            }
        return settings | {
            "kafka_sasl_mechanism": mechanism,
            "kafka_sasl_username": USER,
            "kafka_sasl_password": PASSWORD,
        }

    def deny(self, acls):
        self.grant(acls, _DENY)

    def grant(self, acls, permission=_ALLOW):
        """Allow USER each (operation, kind of resource, name)."""
        text = String("utf-8").encode
        body = struct.pack(">i", len(acls))
        for operation, kind, name in acls:
            body += bytes([_RESOURCES[kind]]) + text(name) + bytes([_LITERAL])
            body += text(f"User:{USER}") + text("*") + bytes([_OPERATIONS[operation], permission])
        self._request(_CREATE_ACLS, 1, body)

    def add_scram_passwords(self):
        for mechanism, digest in ((1, "sha256"), (2, "sha512")):
            salt = secrets.token_bytes(16)
            salted = hashlib.pbkdf2_hmac(digest, PASSWORD.encode(), salt, _ITERATIONS)
            entry = CompactString("utf-8").encode(USER) + struct.pack(">bi", mechanism, _ITERATIONS)
            entry += CompactBytes.encode(salt) + CompactBytes.encode(salted)
            # No header tags, no deletions, one entry; then no tags on the entry or the request.
            self._request(_ALTER_SCRAM, 0, b"\0\1\2" + entry + b"\0\0")

    def _request(self, api, version, body):
        """aiokafka's admin client has neither call, and Kafka's own tools take seconds each."""
        request = struct.pack(">hhih", api, version, 0, 0) + body
        with socket.create_connection((LOOPBACK, self.stack.kafka.port), 30) as broker:
            broker.sendall(struct.pack(">i", len(request)) + request)
            assert broker.recv(4096), "the broker did not understand the request"


@contextmanager
def secured_stack():
    ports = {protocol: free_port() for protocol in ("SSL", "SASL_SSL", "SASL_PLAINTEXT")}
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder)
        _write_certificates(files)
        postgres = {
            "ssl": "on",
            "ssl_cert_file": files / "server.pem",
            "ssl_key_file": files / "server.pem",
        }
        with throwaway_stack(postgres, _kafka_settings(files, ports)) as stack:
            secured = Secured(stack, files, ports)
            secured.add_scram_passwords()
            yield secured


def _write_certificates(files):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(files / "ca.pem")
    trustme.CA().cert_pem.write_to_path(files / "other-ca.pem")
    client = authority.issue_cert("client.test", common_name=USER)
    client.cert_chain_pems[0].write_to_path(files / "client.crt")
    client.private_key_pem.write_to_path(files / "client.key")
    server = authority.issue_cert(LOOPBACK)
    # Kafka reads only PKCS #8.
    key = serialization.load_pem_private_key(server.private_key_pem.bytes(), None).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (files / "server.pem").write_bytes(key + server.cert_chain_pems[0].bytes())
    (files / "server.pem").chmod(0o600)
    if os.geteuid() == 0:  # Postgres then runs as nobody.
        files.chmod(0o711)
        shutil.chown(files / "server.pem", "nobody")


def _kafka_settings(files, ports):
    listeners = ",".join(f"{name}://{LOOPBACK}:{port}" for name, port in ports.items())
    security = "org.apache.kafka.common.security"
    scram = f"{security}.scram.ScramLoginModule required;"
    logins = {
        "plain": f'{security}.plain.PlainLoginModule required user_{USER}="{PASSWORD}";',
        "scram-sha-256": scram,
        "scram-sha-512": scram,
        # With no handler of its own, the broker takes an unsigned token at its word.
        "oauthbearer": f"{security}.oauthbearer.OAuthBearerLoginModule required "
        'unsecuredLoginStringClaim_sub="broker";',
    }
    return {
        "listeners": listeners,
        "advertised.listeners": listeners,
        "listener.security.protocol.map": ",".join(f"{name}:{name}" for name in ports),
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": files / "server.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": files / "ca.pem",
        "listener.name.ssl.ssl.client.auth": "required",
        "ssl.principal.mapping.rules": "RULE:^.*CN=([^,]*).*$/$1/",
        "sasl.enabled.mechanisms": ",".join(logins).upper(),
        **{
            f"listener.name.{listener}.{mechanism}.sasl.jaas.config": login
            for listener in ("sasl_ssl", "sasl_plaintext")
            for mechanism, login in logins.items()
        },
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
        # Kafka's own default, under which merely asking about a topic creates it.
        "auto.create.topics.enable": "true",
        "broker.session.timeout.ms": 3000,
    }
