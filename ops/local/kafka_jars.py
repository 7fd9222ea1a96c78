"""Apache Kafka's jars, downloaded with Maven."""

import shutil
from pathlib import Path

from ops.local import tools
from ops.local.maven import find_maven, run_maven

KAFKA_VERSION = "4.1.2"

_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"


def fetch_jars(java_home: Path) -> Path:
    """The folder in the cache that holds the broker's jars."""
    folder = tools.CACHE / f"kafka-{KAFKA_VERSION}"
    if not tools.is_complete(folder):
        maven = find_maven()
        with tools.cached(folder, f"Apache Kafka {KAFKA_VERSION} with Maven") as progress:
            if progress:
                shutil.copy(Path(__file__).with_name("kafka-pom.xml"), folder / "pom.xml")
                goals = [
                    *(_COPY_JARS, f"-Dkafka.version={KAFKA_VERSION}"),
                    *("-DincludeScope=runtime", f"-DoutputDirectory={folder}"),
                ]
                run_maven(maven, java_home, folder, goals, f"download Apache Kafka {KAFKA_VERSION}")
    return folder
