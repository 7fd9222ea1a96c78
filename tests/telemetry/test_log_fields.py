from infra.telemetry import Telemetry
from tests.faults.observe import Logs


def test_a_long_text_is_cut_in_a_log_line_and_says_how_long_it_was():
    telemetry = Telemetry("test", "info")
    telemetry.log("info", "seen", CorrelationId="я" * 200_000, Names=["x" * 5000, "y"], Count=3)

    (line,) = Logs(telemetry).of("seen", Count=3)
    assert line["CorrelationId"] == "я" * 1000 + "… (200000 characters)"
    assert line["Names"] == ["x" * 1000 + "… (5000 characters)", "y"]
