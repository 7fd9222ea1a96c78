"""What the release offered to programs and to people is still there."""

import subprocess
import sys

from ops.service.process import environment_of
from tests.compatibility import release
from tests.compatibility.interface import interface

THEN = release.recorded(release.INTERFACE)


def test_a_program_written_against_the_release_still_runs(world):
    command = [sys.executable, "-m", "tests.compatibility.program"]
    environment = environment_of(world.settings)
    done = subprocess.run(command, env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr


def test_no_released_command_lost_a_flag_or_needs_a_new_one():
    now = interface()["Commands"]

    for name, then in THEN["Commands"].items():
        assert set(then["Flags"]) <= set(now[name]["Flags"]), name
        assert set(now[name]["Required"]) <= set(then["Required"]), name


def test_released_settings_keep_their_defaults_and_metrics_their_kinds():
    now = interface()

    assert THEN["Settings"].items() <= now["Settings"].items()
    assert THEN["Metrics"].items() <= now["Metrics"].items()
