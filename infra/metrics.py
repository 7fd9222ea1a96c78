"""The catalogue of metrics: each one's exact name, kind and meaning."""

from typing import Literal, NamedTuple


class Metric(NamedTuple):
    name: str
    kind: Literal["counter", "gauge", "histogram"]
    help: str
    bounds: tuple[float, ...] = ()


CATALOGUE: dict[str, Metric] = {}


def _add(
    name: str,
    kind: Literal["counter", "gauge", "histogram"],
    help: str,
    bounds: tuple[float, ...] = (),
) -> Metric:
    return CATALOGUE.setdefault(name, Metric(name, kind, help, bounds))


_MILLISECONDS = (1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 60_000)
_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 3, 4, 5, 10, 30, 60, 300, 3600)

# The chessboard consumer.
CONSUME_DURATION = _add(
    "chessboard_crm_consume_duration_ms",
    "histogram",
    "From an event reaching its shard to its commit",
    _MILLISECONDS,
)
LAG = _add(
    "chessboard_crm_lag_seconds", "histogram", "From an event's CreatedAt to its result", _SECONDS
)
TRANSITIONS = _add("chessboard_crm_transitions_total", "counter", "Changes of status")
OUT_OF_ORDER = _add("chessboard_crm_out_of_order_total", "counter", "Events that came out of order")
HOLD_MISMATCH = _add(
    "chessboard_crm_hold_mismatch_total", "counter", "Events refused for another deal's hold"
)
RETRIES = _add("chessboard_crm_retries_total", "counter", "Retries, by cause")
DLQ = _add("chessboard_crm_dlq_total", "counter", "New dead letters, by error code")
CONTRACT_MISMATCH = _add(
    "chessboard_crm_contract_mismatch_total", "counter", "Events whose Version is not 1"
)
CLOCK_AHEAD = _add(
    "chessboard_crm_clock_ahead_total", "counter", "Events dated too far ahead to be put in order"
)
SWEEP_RELEASES = _add(
    "chessboard_sweep_releases_total", "counter", "Holds that the sweep freed, by their status"
)
PAUSED = _add("chessboard_paused", "gauge", "1 while the reading of the CRM is paused, else 0")
SWEEP_PAUSED = _add("chessboard_sweep_paused", "gauge", "1 while the sweep is paused, else 0")
CRM_SILENCE = _add(
    "chessboard_crm_silence_seconds", "gauge", "Time since the last CRM event was read"
)

# What people do, and what waits for them.
CONCERNS = _add("chessboard_open_concerns", "gauge", "Things that need a person, by kind")
EDITS = _add("chessboard_edits_total", "counter", "Edits made outside the service, by action")
RECONCILED_AT = _add(
    "chessboard_reconciliation_timestamp_seconds", "gauge", "When the last reconciliation ended"
)
RECONCILE_DIFFERENCES = _add(
    "chessboard_reconciliation_differences",
    "gauge",
    "Differences that the last reconciliation left",
)

# The notifications and messenger consumers.
STAGE_TRANSITIONS = _add(
    "chessboard_deal_stage_transitions_total", "counter", "Stage changes, by group and status"
)
DOCUMENT_TRANSITIONS = _add(
    "chessboard_document_transitions_total", "counter", "Changes of a document's status"
)
DELIVERY_DELAY = _add(
    "chessboard_delivery_delay_seconds",
    "histogram",
    "From a change's ChangedAt to its notification or card",
    _SECONDS,
)
DOCUMENT_GUARD_HITS = _add(
    "chessboard_document_guard_hits_total", "counter", "Document events skipped by ChangedAt"
)
UNKNOWN_ENUMS = _add("chessboard_unknown_enums_total", "counter", "Events with an unknown value")

# Every consumer.
EVENTS = _add("chessboard_events_total", "counter", "Results of events, by consumer and outcome")
CONSUMER_LAG = _add("chessboard_consumer_lag", "gauge", "Offsets that are not yet stored")
BARRIER_AGE = _add("chessboard_barrier_age_seconds", "gauge", "How long the barrier has been shut")
WAITING = _add("chessboard_waiting_events", "gauge", "Events that wait in Postgres")
WAITS_OVERDUE = _add("chessboard_waits_overdue", "gauge", "Waiting events that are past their turn")
OPEN_LETTERS = _add("chessboard_open_dead_letters", "gauge", "Dead letters not yet dealt with")
LIVE_OBJECTS = _add("chessboard_live_object_actors", "gauge", "Actors in a shard's memory")
OFFSETS_LOST = _add(
    "chessboard_offsets_lost_total", "counter", "Times that unread offsets were gone from Kafka"
)
REWINDS = _add(
    "chessboard_rewinds_total",
    "counter",
    "Times that reading went back to the position in Postgres",
)

# The service.
READY = _add("chessboard_ready", "gauge", "1 while this copy consumes or stands by, else 0")
ACTOR_DOWN = _add("chessboard_actor_down", "gauge", "1 while an actor does not answer, else 0")
JOB_OVERDUE = _add("chessboard_job_overdue", "gauge", "1 while a background job is overdue, else 0")
JOB_SUCCEEDED_AT = _add(
    "chessboard_job_success_timestamp_seconds", "gauge", "When a background job last succeeded"
)
PUBLISHED = _add("chessboard_published_total", "counter", "Messages that Kafka acknowledged")
OUTBOX_AGE = _add("chessboard_outbox_age_seconds", "gauge", "Age of the oldest unsent message")
OUTBOX_REFUSED = _add("chessboard_outbox_refused", "gauge", "Messages that the broker refuses")
PARTITION_STALLED = _add(
    "chessboard_outbox_stalled_partitions", "gauge", "Output partitions that take no messages"
)
SHADOW = _add("chessboard_shadow", "gauge", "1 while this copy is a shadow, else 0")
FAULTS = _add("chessboard_faults_total", "counter", "Infrastructure faults that led to a backoff")
FAILOVERS = _add("chessboard_shard_failovers_total", "counter", "Times a shard's work was moved")
LOG_LINES_DROPPED = _add(
    "chessboard_log_lines_dropped_total", "counter", "Log lines that nobody collected in time"
)

# `chessboard api`, on its own port.
API_UP = _add("chessboard_api_up", "gauge", "1 in every running copy of the API")
API_REQUESTS = _add("chessboard_api_requests_total", "counter", "Answers, by route and status")
API_DURATION = _add(
    "chessboard_api_request_seconds",
    "histogram",
    "From a request to its answer, by route",
    _SECONDS,
)
