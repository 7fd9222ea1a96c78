"""The alert rules and the dashboard, as files."""

import re
import subprocess

import pytest

from infra.metrics import CATALOGUE
from ops.monitoring import thresholds
from tests.support.programs import debian_program
from tests.telemetry.monitoring import DASHBOARD, FILES

RULES = (FILES / "alerts.yml").read_text()


def test_each_alert_fires_when_it_should_and_only_then():
    command = [
        debian_program("prometheus", "usr/bin/promtool"),
        "test",
        "rules",
        *FILES.glob("*.test.yml"),
    ]
    result = subprocess.run(command, capture_output=True, text=True)

    assert result.returncode == 0, result.stdout + result.stderr


def test_no_rule_mixes_environments():
    groups = re.findall(r"\b(?:max|min|sum|avg|count|group)(?: by )?\(([^)]*)", RULES)
    assert groups
    assert [each for each in groups if not each.startswith("job, namespace, environment")] == []


def test_every_alert_has_a_test_and_a_runbook():
    alerts = re.findall(r"- alert: (\w+)", RULES)
    tests = "".join(path.read_text() for path in FILES.glob("*.test.yml"))
    assert set(re.findall(r"alertname: (\w+)", tests)) == set(alerts)

    links = re.findall(r"runbook_url: docs/runbooks.md#(\S+)", RULES)
    headings = re.findall(r"^#+ (.+)", (FILES / "../../docs/runbooks.md").read_text(), re.M)
    assert len(links) == len(alerts)
    assert set(links) <= {heading.lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    ("alert", "limit_s"),
    [
        ("ChessboardLagOverSla", thresholds.SLA_S),
        ("ChessboardBarrierStuck", thresholds.BARRIER_SHUT_S),
        ("ChessboardOutboxStuck", thresholds.OUTBOX_STUCK_S),
    ],
)
def test_an_alert_has_the_threshold_that_status_and_the_console_use(alert, limit_s):
    assert re.findall(rf"- alert: {alert}\n +expr: (?:\|\n)?.* > (\d+)\n", RULES) == [str(limit_s)]


def test_the_dashboard_shows_every_metric():
    queries = " ".join(t["expr"] for panel in DASHBOARD["panels"] for t in panel.get("targets", []))

    assert [name for name in CATALOGUE if name not in queries] == []


def test_no_panel_covers_another_or_leaves_the_grid():
    cells = [
        (x, y)
        for box in (panel["gridPos"] for panel in DASHBOARD["panels"])
        for x in range(box["x"], box["x"] + box["w"])
        for y in range(box["y"], box["y"] + box["h"])
    ]

    assert len(set(cells)) == len(cells)
    assert max(x for x, _ in cells) == 23
