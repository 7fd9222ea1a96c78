"""The span of a change that a person makes, which the events that it publishes carry on."""

import atexit
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.trace import SpanKind, Tracer, get_current_span, set_span_in_context
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from domain.deals.changes import Cause
from infra import otlp
from infra.clock import new_id

_W3C = TraceContextTextMapPropagator()


@contextmanager
def traced() -> Iterator[Cause]:
    """Its parent is the caller's current span, or else the one that TRACEPARENT names."""
    parent = None
    if not get_current_span().get_span_context().is_valid:
        parent = _W3C.extract({name: os.environ.get(name.upper(), "") for name in _W3C.fields})
    span = _tracer().start_span("produce", parent, SpanKind.PRODUCER)
    headers: dict[str, str] = {}
    _W3C.inject(headers, set_span_in_context(span))
    try:
        yield Cause(str(new_id()), [(name, value.encode()) for name, value in headers.items()])
    finally:
        span.end()


@cache
def _tracer() -> Tracer:
    """People act seldom, so every act is sampled. With no exporter, spans still get their ids."""
    provider = otlp.tracer_provider(root_ratio=1) or TracerProvider(shutdown_on_exit=False)
    atexit.register(provider.shutdown)
    return provider.get_tracer(otlp.SERVICE_NAME)
