"""Checks of everything that the service needs, each with what to fix. None changes anything."""

import asyncio
import os
from difflib import get_close_matches

from actors.consumers import REPOSITORIES
from domain.objects.crm_events import CHESSBOARD
from infra.errors import UserError
from infra.loops import describe
from infra.settings import PREFIX, Settings, load_settings
from ops.health import broker, postgres
from ops.health.check import Check
from ops.health.layouts import layout_checks
from ops.local.stack import LocalStack
from ops.servers.backends import current_settings, is_configured
from ops.servers.ray_address import AUTO, cluster_address
from ops.servers.topics import required_topics

_TIMEOUT_S = 4


async def examine() -> list[Check]:
    try:
        if stopped := _stopped_local_servers():
            return [*stopped, *_typos(), *await _ray()]
        settings = current_settings(kafka=True)
    except UserError as error:
        return [Check("settings", "failed", str(error)), *_typos(), *await _ray()]
    found = await asyncio.gather(_servers(settings), _ray())
    own = _typos() or [Check("settings", "ok", "valid")]
    return own + [check for checks in found for check in checks]


def _stopped_local_servers() -> list[Check]:
    if is_configured(settings := load_settings()):
        return []
    stack = LocalStack(settings.home)
    fix = f"Run `chessboard local up`, or set {PREFIX}POSTGRES_DSN and {PREFIX}KAFKA_BOOTSTRAP."
    checks = [
        Check(name, "ok", "the local server is running")
        if server.running
        else Check(name, "failed", f"the local server in {stack.home} is not running", fix)
        for name, server in (("postgres", stack.postgres), ("kafka", stack.kafka))
    ]
    return [] if all(each.result == "ok" for each in checks) else checks


def _typos() -> list[Check]:
    known = [name.upper() for name in Settings.model_fields]
    given = [name.removeprefix(PREFIX) for name in os.environ if name.startswith(PREFIX)]
    return [
        Check("settings", "warning", f"{PREFIX}{name} is ignored", f"Did you mean {PREFIX}{near}?")
        for name in sorted(given)
        if name.upper() not in known
        for near in get_close_matches(name.upper(), known, n=1, cutoff=0.75)
    ]


async def _servers(settings: Settings) -> list[Check]:
    checks, running, is_shadow = await postgres.examine(settings)
    settings = settings.model_copy(update={"shadow": settings.shadow or is_shadow})
    # The service's principal need have no right to the group of a consumer that it does not run.
    return checks + await _kafka(settings, (running | {CHESSBOARD.name}) & set(REPOSITORIES))


async def _kafka(settings: Settings, consumers: set[str]) -> list[Check]:
    try:
        survey = await broker.survey(settings, consumers)
        has_topics = survey.topics.issuperset(required_topics(settings, consumers))
        layouts = await layout_checks(settings, consumers) if has_topics else []
    except broker.UNREACHABLE as error:
        fix = f"Start Kafka, or correct the {PREFIX}KAFKA_* settings."
        return [Check("kafka", "failed", describe(error), fix)]
    return [
        Check("kafka", "ok", settings.kafka_bootstrap),
        *_topics(survey, settings),
        *_offsets(survey),
        *layouts,
    ]


def _topics(survey: broker.Survey, settings: Settings) -> list[Check]:
    def lacking(name: str, topics: set[str]) -> str:
        return f"{name} lacks {', '.join(settings.kafka_prefix + t for t in sorted(topics))}"

    checks = []
    for name in REPOSITORIES:
        required = set(required_topics(settings, [name]))
        if missing := required - survey.topics:
            fix = "Create them, or grant this user Describe on them."
            check = Check("topics", "failed", lacking(name, missing), fix)
            if name != CHESSBOARD.name:
                check.result, check.fix = "warning", f"Only `run --with {name}` needs them. {fix}"
            checks.append(check)
    return checks or [Check("topics", "ok", "all exist")]


def _offsets(survey: broker.Survey) -> list[Check]:
    fix = 'Follow the runbook "Offsets were lost".'
    return [
        Check(
            "offsets",
            "failed",
            f"{name} is at {each.committed} in {each.topic}/{each.partition}, "
            f"which now runs from {each.start} to {each.end}",
            fix,
        )
        for name, positions in survey.positions.items()
        for each in positions
        if each.is_lost
    ] or [Check("offsets", "ok", "no committed offset is outside its log")]


async def _ray() -> list[Check]:
    try:
        address = await asyncio.to_thread(cluster_address, _TIMEOUT_S)
    except UserError as error:
        fix = "Start the cluster, correct RAY_ADDRESS, or unset it for a private Ray."
        return [Check("ray", "failed", str(error), fix)]
    if address is None:
        return [Check("ray", "ok", "`run` will start a private Ray")]
    if address == AUTO:
        return [Check("ray", "warning", "`auto` was not tried", "Check it with `ray status`.")]
    return [Check("ray", "ok", f"{address} accepts connections")]
