"""What the release offered to programs and to people is still there."""

import subprocess
import sys

from ops.service.process import environment_of
from tests.compatibility import release
from tests.compatibility.interface import interface

# Each has its upgrade step in the changelog.
CHANGED_DEFAULTS = {"document_permissions": "True", "max_live_objects": "10000"}


def test_a_program_written_against_the_release_still_runs(world):
    command = [sys.executable, "-m", "tests.compatibility.program"]
    environment = environment_of(world.settings)
    done = subprocess.run(command, env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr


def test_no_released_command_lost_a_flag_or_needs_a_new_one(version):
    now = interface()["Commands"]

    for name, then in release.recorded(version, "interface")["Commands"].items():
        assert set(then["Flags"]) <= set(now[name]["Flags"]), name
        assert set(now[name]["Required"]) <= set(then["Required"]), name


def test_released_settings_keep_their_defaults_and_metrics_their_kinds(version):
    now, then = interface(), release.recorded(version, "interface")

    assert (then["Settings"] | CHANGED_DEFAULTS).items() <= now["Settings"].items()
    assert then["Metrics"].items() <= now["Metrics"].items()
