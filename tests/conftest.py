import os
from pathlib import Path

import pytest

from ops.local.stack import LocalStack, throwaway_stack


@pytest.fixture(scope="session")
def stack():
    """A throwaway Postgres and Kafka, or those already running in CHESSBOARD_TEST_HOME."""
    if home := os.environ.get("CHESSBOARD_TEST_HOME"):
        existing = LocalStack(Path(home))
        if not existing.running:
            pytest.exit(f"No stack is running in {home}. Start it, or unset CHESSBOARD_TEST_HOME.")
        yield existing
    else:
        with throwaway_stack() as throwaway:
            yield throwaway
