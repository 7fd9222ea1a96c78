"""Apache Kafka's jars, downloaded with Maven."""

import os
import shutil
import ssl
from pathlib import Path

from infra.errors import UserError
from ops.local import tools
from ops.local.processes import Command, run_step

KAFKA_VERSION = "4.1.2"

_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
_HERE = Path(__file__).parent


def fetch_jars(java_home: Path) -> Path:
    """The folder in the cache that holds the broker's jars."""
    folder = tools.CACHE / f"kafka-{KAFKA_VERSION}"
    if not tools.is_complete(folder):
        maven = tools.find_program("mvn", "maven=3")
        with tools.cached(folder, f"Apache Kafka {KAFKA_VERSION} with Maven") as progress:
            if progress:
                _run_maven(maven, java_home, folder)
    return folder


def _run_maven(maven: Path, java_home: Path, folder: Path) -> None:
    shutil.copy(_HERE / "kafka-pom.xml", folder / "pom.xml")
    command: Command = [
        *(maven, "--batch-mode", "--quiet", "--update-snapshots", "--strict-checksums"),
        *(_COPY_JARS, f"-Dkafka.version={KAFKA_VERSION}", "-DincludeScope=runtime"),
        *(f"-DoutputDirectory={folder}", f"-Dmaven.repo.local={tools.CACHE / 'maven'}"),
    ]
    jvm_options = f"{_trust_option(java_home, folder)} {os.environ.get('MAVEN_OPTS', '')}"
    environment = os.environ | {"JAVA_HOME": str(java_home), "MAVEN_OPTS": jvm_options}
    failure = (
        f"Could not download Apache Kafka {KAFKA_VERSION}. Check the network, or name your proxy "
        "or mirror in Maven's settings.xml, and try again. Maven said:"
    )
    try:
        run_step(command, failure, cwd=folder, env=environment)
    except UserError as error:
        raise UserError(str(error).partition("-> [Help 1]")[0]) from None  # The rest is stock text.


def _trust_option(java_home: Path, folder: Path) -> str:
    """A downloaded Java does not know the machine's certificate authorities, such as a proxy's."""
    bundle = ssl.get_default_verify_paths().cafile
    if not bundle or not java_home.is_relative_to(tools.CACHE):
        return ""
    run_step(
        [java_home / "bin/java", _HERE / "TrustStore.java", bundle, "trust.jks"],
        f"Could not read the certificate authorities in {bundle}. Check SSL_CERT_FILE.",
        cwd=folder,
    )
    return "-Djavax.net.ssl.trustStore=trust.jks"
