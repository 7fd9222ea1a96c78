"""Export over OTLP, set up by the standard `OTEL_*` variables. Without an endpoint there is none.

The SDK is imported only when it is used: a shard's restart counts against the SLA.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal

from infra.errors import UserError

if TYPE_CHECKING:
    from opentelemetry.sdk.metrics.export import MetricProducer, MetricReader
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider

SERVICE_NAME = "pin-chessboard"
_PROTOCOL = "http/protobuf"
_DEFAULT_SAMPLE_RATIO = 0.01


def check_environment() -> None:
    """Refuse bad settings at start-up. An actor that met them would never start."""
    _is_exported("METRICS")
    if provider := tracer_provider():
        provider.shutdown()


def resource() -> "Resource":
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource

    named = "service.name" in OTELResourceDetector().detect().attributes
    return Resource.create({} if named else {"service.name": SERVICE_NAME})


def tracer_provider(root_ratio: float = _DEFAULT_SAMPLE_RATIO) -> "TracerProvider | None":
    if not _is_exported("TRACES"):
        return None
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
    from opentelemetry.sdk.trace.sampling import ParentBasedTraceIdRatio

    chosen = _setting("OTEL_TRACES_SAMPLER")
    sampler = None if chosen else ParentBasedTraceIdRatio(root_ratio)
    with _refusing_bad_values():
        provider = TracerProvider(sampler, resource(), shutdown_on_exit=False)
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    return provider


def metric_readers(producer: "MetricProducer") -> "list[MetricReader]":
    if not _is_exported("METRICS"):
        return []
    from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
    from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader

    with _refusing_bad_values():
        return [PeriodicExportingMetricReader(OTLPMetricExporter(), metric_producers=[producer])]


def _is_exported(signal: Literal["METRICS", "TRACES"]) -> bool:
    # Left to itself, the SDK would send to localhost:4318.
    if not _otlp_setting(signal, "ENDPOINT") or _setting("OTEL_SDK_DISABLED") == "true":
        return False
    if "otlp" not in (_setting(f"OTEL_{signal}_EXPORTER") or "otlp").replace(" ", "").split(","):
        return False
    if _otlp_setting(signal, "PROTOCOL") not in ("", _PROTOCOL):
        raise UserError(
            f"OTLP is sent as {_PROTOCOL} only. Set OTEL_EXPORTER_OTLP_PROTOCOL and "
            f"OTEL_EXPORTER_OTLP_{signal}_PROTOCOL to that or unset them, and use the collector's "
            "HTTP port, usually 4318."
        )
    return True


def _otlp_setting(signal: str, name: str) -> str:
    return _setting(f"OTEL_EXPORTER_OTLP_{signal}_{name}") or _setting(f"OTEL_EXPORTER_OTLP_{name}")


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip().lower()


@contextmanager
def _refusing_bad_values() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise UserError(f"Check the OTEL_* variables: {error}") from None
