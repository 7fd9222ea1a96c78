"""One real service, watched by a real Prometheus, an OTLP receiver and the Ray dashboard."""

import json
import math
import os
import re
import signal
import subprocess
from contextlib import contextmanager
from datetime import UTC, datetime
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from prometheus_client.parser import text_string_to_metric_families

from domain.outcomes import ErrorCode
from infra.metrics import API_REQUESTS, CATALOGUE, CRM_SILENCE
from ops.service.process import ApiProcess
from tests.deals import events as deals
from tests.support import crm
from tests.support.databases import new_world, run_apart
from tests.support.world import eventually
from tests.telemetry.collector import attributes, collecting
from tests.telemetry.monitoring import DASHBOARD, fetch, scraping_twice

A, B = uuid4(), uuid4()
AMOUNT = 73_914_682_057
OTLP_KEY = "collector-key-4c1f9e"
SPECIFIED = {
    "chessboard_crm_consume_duration_ms": "histogram",
    "chessboard_crm_lag_seconds": "histogram",
    "chessboard_crm_transitions_total": "counter",
    "chessboard_crm_out_of_order_total": "counter",
    "chessboard_crm_hold_mismatch_total": "counter",
    "chessboard_crm_retries_total": "counter",
    "chessboard_crm_dlq_total": "counter",
    "chessboard_crm_contract_mismatch_total": "counter",
}
OF_THE_SERVICE = {name for name in CATALOGUE if not name.startswith("chessboard_api_")}
ODD_PRICES = [AMOUNT, str(AMOUNT), [AMOUNT], {"Amount": str(AMOUNT)}, {str(AMOUNT): None}]
BAD_FIELDS = [{"DealId": AMOUNT}, {"CompletedAt": str(AMOUNT)}, {"TenantId": None}]
LETTERS = len(BAD_FIELDS) + 4


@pytest.fixture(scope="module")
def live(stack, template, tmp_path_factory):
    """The service after `_story`; `live.at_start` is its /metrics before any event."""
    home = tmp_path_factory.mktemp("telemetry")
    with new_world(stack, template, home) as world, collecting() as world.collector:
        run_apart(world.create_topics("chessboard", "notifications", "messenger"))
        world.stdout = home / "stdout"
        with _stdout_to(world.stdout):
            world.process = world.service(
                "--with=notifications",
                "--with=messenger",
                CHESSBOARD_RAY_DASHBOARD="1",
                CHESSBOARD_ORDERING_WAIT_S="0.1",
                CHESSBOARD_NOT_FOUND_BACKOFF_S="0.01",
                OTEL_EXPORTER_OTLP_ENDPOINT=world.collector.url,
                OTEL_EXPORTER_OTLP_HEADERS=f"x-key={OTLP_KEY}",
                OTEL_TRACES_SAMPLER="always_on",
                OTEL_BSP_SCHEDULE_DELAY="200",
                OTEL_METRIC_EXPORT_INTERVAL="1000",
            )
        try:
            with (
                ApiProcess(world.settings, home / "api.log") as api,
                scraping_twice(world.process.url, api.url, home) as world.prometheus,
            ):
                world.process.wait_until_ready()
                run_apart(eventually(world.prometheus.has_scraped))
                world.at_start = world.process.get("/metrics")
                run_apart(_story(world))
                yield world
        finally:
            status = world.process.stop()
        assert status == 0


@contextmanager
def _stdout_to(path):
    """`ServiceProcess` would mix it with standard error."""
    popen = subprocess.Popen
    with path.open("wb") as file, pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess, "Popen", lambda *a, **kw: popen(*a, **kw | {"stdout": file}))
        yield


async def _story(world):
    held, sold = await world.add_flat(), await world.add_flat()
    await world.send(crm.created(held, A, 1))
    await world.send(deals.opened(A), deals.stage(A, 1), deals.document(A, uuid4(), 2))
    await world.settled()

    def sale(flat, deal=A, **fields):
        return crm.completed(flat, deal, 2, **{"Price": {"Amount": AMOUNT}} | fields)

    newer, truncated, unquoted = sale(sold), sale(sold), sale(sold)
    newer.value["Version"] = 2
    truncated.value = truncated.encoded[:-3]
    unquoted.value = unquoted.encoded.replace(b'"Amount"', b"Amount")
    await world.send(newer)
    await world.settled()  # Otherwise it would answer the unreadable sales, and close them.
    await world.send(
        *(sale(sold, Price=price) for price in ODD_PRICES),
        *(sale(sold, **fields) for fields in BAD_FIELDS),
        *(truncated, unquoted, sale(held, B), sale(uuid4())),
    )
    await world.settled()
    export = world.settings.home / "export.csv"
    export.write_text(f"PropertyObjectId,Status\n{sold},Sold\n")
    reconciled = world.cli("objects", "reconcile", export, "--as-of", datetime.now(UTC).isoformat())
    assert reconciled.returncode == 0, reconciled.stdout + reconciled.stderr
    await eventually(lambda: world.prometheus.query(f"rate({API_REQUESTS.name}[1m])"))
    for metric, total in {
        "chessboard_reconciliation_differences": 0,
        "chessboard_open_dead_letters": LETTERS,
        "chessboard_crm_dlq_total": LETTERS,
        "chessboard_delivery_delay_seconds_count": 3,
    }.items():
        query = f"sum by (instance) ({metric})"
        await eventually(lambda q=query, n=total: world.prometheus.query(q) == [n, n])


def samples(text):
    return {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


def scrape(live):
    return samples(live.process.get("/metrics"))


def output(live):
    return live.stdout.read_text() + live.process.log_path.read_text()


def ray_api(live, path):
    url = re.search(r"Ray dashboard: (\S+)", output(live))[1]
    token = (live.settings.home / "ray" / "auth_token").read_text()
    return fetch(url + path, {"Authorization": f"Bearer {token}"})


def ray_actors(live):
    listed = json.loads(ray_api(live, "/api/v0/actors?detail=1"))["data"]["result"]["result"]
    return {actor["name"]: actor for actor in listed}


def ray_log(live, actor, suffix="out"):
    return ray_api(live, f"/api/v0/logs/file?actor_id={actor['actor_id']}&suffix={suffix}&lines=-1")


def test_every_metric_is_served_under_its_exact_name(live):
    served = dict(re.findall(r"^# TYPE (\S+) (\S+)", live.process.get("/metrics"), re.M))

    assert SPECIFIED.items() <= served.items()
    assert set(served) == {*OF_THE_SERVICE, "target_info"}


def test_every_counter_is_there_at_zero_before_its_first_event(live):
    before = samples(live.at_start)
    counted = [key for key in scrape(live) if key[0].endswith(("_total", "_count", "_bucket"))]

    assert [key for key in counted if key not in before] == []
    of_crm = [key for key in before if "_crm_" in key[0] and key[0] != CRM_SILENCE.name]
    assert {before[key] for key in of_crm} == {0}
    assert before["chessboard_crm_dlq_total", ErrorCode.VERSION_CONFLICT] == 0


def test_the_metrics_count_what_happened(live):
    now = scrape(live)

    assert now["chessboard_crm_transitions_total", "Free", "Sold"] == 1
    assert now["chessboard_crm_dlq_total", ErrorCode.INVALID] == len(BAD_FIELDS) + 2
    assert now["chessboard_crm_retries_total", "not-found"] == 1
    assert now["chessboard_crm_hold_mismatch_total",] == 1
    assert now["chessboard_crm_contract_mismatch_total",] == 1
    assert now["chessboard_crm_out_of_order_total",] == 1
    assert now["chessboard_crm_consume_duration_ms_count",] == 2 + len(ODD_PRICES) + LETTERS


async def test_otlp_carries_the_same_metrics_with_the_headers_and_the_service_name(live):
    def exported():
        (resource,) = live.collector.received("/v1/metrics")[-1].resource_metrics
        assert attributes(resource.resource)["service.name"] == "pin-chessboard"
        return {metric.name: metric for scope in resource.scope_metrics for metric in scope.metrics}

    def letters():
        return sum(point.as_int for point in exported()["chessboard_crm_dlq_total"].sum.data_points)

    await eventually(lambda: letters() == LETTERS)
    await eventually(lambda: set(exported()) == OF_THE_SERVICE)
    assert {headers["x-key"] for _, headers, _ in live.collector.requests} == {OTLP_KEY}


def test_every_dashboard_query_returns_data_and_counts_a_shared_backlog_once(live):
    shown = {}
    for panel in DASHBOARD["panels"]:
        for target in panel.get("targets", []):
            assert panel["datasource"]["uid"] == "${datasource}"
            values = live.prometheus.query(target["expr"].replace("$__rate_interval", "5m"))
            assert values, target["expr"]
            assert not any(map(math.isnan, values)), target["expr"]
            shown[panel["title"]] = values

    assert (shown["Copies ready"], shown["Open dead letters"]) == ([2], [LETTERS])


async def test_every_alert_reads_live_series_and_only_the_due_ones_go_off(live):
    prometheus = live.prometheus
    for rule in prometheus.rules().values():
        without_threshold = re.sub(r"> [\d.]+", ">= 0", rule["query"])
        without_threshold = re.sub(r"(ready|api_up) == 1", r"\1 == 0", without_threshold)
        any_status = without_threshold.replace('"5.."', '".+"')
        await eventually(lambda query=any_status: prometheus.query(query))

    def raised():
        return {name for name, rule in prometheus.rules().items() if rule["state"] != "inactive"}

    # The story's events are dated an hour ago.
    due = {"ChessboardDeadLetters", "ChessboardHoldMismatch", "ChessboardLagOverSla"}
    due.add("ChessboardDeliveryOverSla")
    await eventually(lambda: raised() == due, timeout_s=15)


def test_the_ray_dashboard_shows_each_actors_name_duty_and_log(live):
    actors = ray_actors(live)

    assert {"ingest-0", "shard-0", "shard-1", "supervisor", "relay-0"} <= set(actors)
    for name, actor in actors.items():
        role = re.sub(r"-\d+$", "", name).rpartition("-")[2]
        assert actor["class_name"].startswith(role.title())
        assert actor["repr_name"].startswith(f"{name}: ")
    logs = "".join(ray_log(live, actor) for name, actor in actors.items() if "shard" in name)
    assert '"Event":"hold-mismatch"' in logs


async def test_the_amount_is_in_no_log_span_or_metric(live):
    def refusals():
        return sum(bool(span.status.code) for span in live.collector.spans())

    await eventually(lambda: refusals() == LETTERS)
    log = output(live)
    assert log.count('"Event":"dead-lettered"') == LETTERS
    exported = [str(message) for _, _, message in live.collector.requests]
    in_ray = [ray_log(live, a, end) for a in ray_actors(live).values() for end in ("out", "err")]

    for text in (log, live.process.get("/metrics"), *exported, *in_ray):
        assert str(AMOUNT) not in text


def test_no_secret_is_in_a_log_or_in_an_answer_of_the_ray_dashboard(live):
    password = urlsplit(live.settings.postgres_dsn.get_secret_value()).password
    kinds = "actors", "jobs", "runtime_envs", "tasks", "workers", "nodes"
    paths = [f"/api/v0/{kind}?detail=1" for kind in kinds]
    paths += ["/api/jobs/", "/logical/actors", "/nodes?view=summary"]
    node = f"node_id={ray_actors(live)['supervisor']['node_id']}"
    files = json.loads(ray_api(live, f"/api/v0/logs?{node}"))["data"]["result"]
    names = [name for group in files.values() for name in group if not name.endswith("/")]
    assert any(name.startswith("worker-") for name in names)
    paths += [f"/api/v0/logs/file?{node}&filename={name}&lines=-1" for name in names]

    answers = {path: ray_api(live, path) for path in paths}
    answers["our log"] = output(live)
    assert [where for where, text in answers.items() if password in text or OTLP_KEY in text] == []


async def test_counters_survive_the_kill_of_an_actor(live):
    reserved = "chessboard_crm_transitions_total", "Free", "Reserved"
    before = scrape(live)
    for name, actor in ray_actors(live).items():
        if name.startswith("shard"):
            os.kill(actor["pid"], signal.SIGKILL)
    await live.send(crm.created(await live.add_flat(), A, 1))

    await eventually(lambda: scrape(live)[reserved] == before[reserved] + 1)
    assert scrape(live)["chessboard_crm_hold_mismatch_total",] == 1


@contextmanager
def frozen(live, role):
    pids = [actor["pid"] for name, actor in ray_actors(live).items() if name.startswith(role)]
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


async def test_a_frozen_actor_shows_as_down_until_it_answers_again(live):
    def is_down():
        return scrape(live)["chessboard_actor_down", "supervisor"]

    assert not is_down()
    with frozen(live, "supervisor"):
        await eventually(is_down)
    await eventually(lambda: not is_down())


async def test_the_service_is_not_ready_while_no_shard_answers(live):
    await eventually(lambda: scrape(live)["chessboard_ready",])
    with frozen(live, "shard"):
        await live.send(crm.created(await live.add_flat(), A, 1))
        await eventually(lambda: not scrape(live)["chessboard_ready",])
    await eventually(lambda: scrape(live)["chessboard_ready",])


def test_every_line_of_standard_output_is_json_whatever_ray_has_to_say(live):
    """Last, since Ray announces each actor that was killed."""
    *lines, _unfinished = live.stdout.read_text().split("\n")

    assert lines
    for line in lines:
        assert {"Time", "Level", "Event", "Actor"} <= set(json.loads(line))
