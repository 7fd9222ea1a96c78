import pytest

from infra.metrics import EVENTS, LAG
from infra.telemetry import Telemetry
from ops.console.trend import WINDOW_S, Trend
from ops.monitoring.totals import Totals


def points_after(*intervals, every_s=5):
    """Each interval is the lags of the events that were applied in it."""
    totals, telemetry = Totals(), Telemetry("test", "info")
    trend = Trend(totals)
    trend.sample(0)
    for number, lags_s in enumerate(intervals, 1):
        telemetry.count(EVENTS, len(lags_s), consumer="chessboard", outcome="applied")
        telemetry.count(EVENTS, 7, consumer="chessboard", outcome="waiting")
        telemetry.observe(LAG, lags_s)
        totals.add(telemetry.collect())
        trend.sample(number * every_s)
    return trend.points()


def test_each_point_describes_its_own_interval_and_a_quiet_one_has_no_p99():
    assert points_after([1.5] * 100, [], [0.3] * 98 + [7] * 2, [86_400] * 5) == [
        (15, 20, pytest.approx(1.99)),
        (10, 0, None),
        (5, 20, pytest.approx(7.5)),
        (0, 1, 3600),
    ]


def test_only_the_last_minutes_are_plotted():
    points = points_after(*[[1]] * 200, every_s=10)
    assert (points[0].ago_s, points[-1].ago_s) == (WINDOW_S, 0)
