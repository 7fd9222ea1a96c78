"""An OTLP/HTTP receiver on loopback."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

_MESSAGES = {"/v1/traces": ExportTraceServiceRequest, "/v1/metrics": ExportMetricsServiceRequest}


class Collector(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []

    def received(self, path):
        return [message for to, _, message in self.requests if to == path]

    def spans(self, trace_id=None):
        return [
            span
            for message in self.received("/v1/traces")
            for resource in message.resource_spans
            for scope in resource.scope_spans
            for span in scope.spans
            if trace_id in (None, span.trace_id.hex())
        ]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = _MESSAGES[self.path].FromString(
            self.rfile.read(int(self.headers["Content-Length"]))
        )
        self.server.requests.append((self.path, self.headers, message))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def collecting():
    with Collector() as collector:
        Thread(target=collector.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield collector
        finally:
            collector.shutdown()


def attributes(holder):
    return {each.key: each.value.string_value or each.value.int_value for each in holder.attributes}
