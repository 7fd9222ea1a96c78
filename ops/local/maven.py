"""Maven, with its repository in our cache."""

import os
import ssl
from pathlib import Path

from infra.errors import UserError
from ops.local import tools
from ops.local.processes import Command, run_step


def find_maven() -> Path:
    return tools.find_program("mvn", "maven=3")


def run_maven(maven: Path, java_home: Path, folder: Path, goals: Command, purpose: str) -> None:
    """`folder` holds the pom. `purpose` completes "Could not …"."""
    command: Command = [
        *(maven, "--batch-mode", "--quiet", "--update-snapshots", "--strict-checksums"),
        *(*goals, f"-Dmaven.repo.local={tools.CACHE / 'maven'}"),
    ]
    jvm_options = f"{_trust_option(java_home, folder)} {os.environ.get('MAVEN_OPTS', '')}"
    environment = os.environ | {"JAVA_HOME": str(java_home), "MAVEN_OPTS": jvm_options}
    failure = (
        f"Could not {purpose}. Check the network, or name your proxy "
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
        [java_home / "bin/java", Path(__file__).with_name("TrustStore.java"), bundle, "trust.jks"],
        f"Could not read the certificate authorities in {bundle}. Check SSL_CERT_FILE.",
        cwd=folder,
    )
    return "-Djavax.net.ssl.trustStore=trust.jks"
