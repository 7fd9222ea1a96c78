"""Compares what Postgres holds and Kafka said with what the model of the CRM expects."""

import time
from array import array
from copy import deepcopy
from dataclasses import dataclass
from datetime import timedelta

from ops.loadtest.announcements import Announcements
from ops.loadtest.crm import Truth
from ops.loadtest.ids import number_of
from ops.loadtest.problems import Fault, Problems
from ops.loadtest.wire import BOOKING_S, RESERVE_S, Script
from persistence.database import Connection, Database
from persistence.views import load_results

_FREE = ("Free", None, None, None, None)


@dataclass(frozen=True)
class Findings:
    problems: Problems
    done_at: "array[float]"
    """For each message in sending order, when it had its result; 0 if it had none."""
    closed_letters: int
    transitions: int
    """The CRM's changes of status."""
    transitions_published: int


def span_of(script: Script) -> load_results.Span:
    return script.ids.objects[0], script.ids.objects[script.workload.plan.objects - 1]


async def check(database: Database, script: Script, heard: Announcements) -> Findings:
    problems = deepcopy(heard.problems)
    async with database.transaction() as connection:
        done_at = await _check_results(connection, script, heard, problems)
        await check_states(connection, script, problems)
        letters = await load_results.letters(connection, span_of(script))
    for flat, is_open in letters:
        if is_open:
            problems.add(Fault.DEAD_LETTER, flat)
    for number, truth in enumerate(script.workload.crm.truths):
        if heard.statuses[number] != truth.status:
            problems.add(Fault.BROKEN_CHAIN, script.ids.objects[number])
    closed_letters = sum(not is_open for _, is_open in letters)
    transitions = script.workload.crm.transitions
    return Findings(problems, done_at, closed_letters, transitions, heard.transitions)


async def check_states(connection: Connection, script: Script, problems: Problems) -> None:
    truths = script.workload.crm.truths
    is_right = bytearray(len(truths))
    async for page in load_results.states(connection, span_of(script)):
        for row in page:
            flat = number_of(row[0])
            is_right[flat] = row[1:] == _expected_row(script, truths[flat])
    for flat, right in enumerate(is_right):
        if not right:
            problems.add(Fault.WRONG_STATE, script.ids.objects[flat])


def _expected_row(script: Script, truth: Truth) -> tuple[object, ...]:
    if truth.status == "Free" or truth.deal is None:
        return _FREE
    at, deal = script.created_at(truth.since), script.ids.deals[truth.deal]
    if truth.status == "Reserved":
        return truth.status, deal, at + timedelta(seconds=RESERVE_S), None, None
    if truth.status == "Booked":
        return truth.status, deal, None, at + timedelta(seconds=BOOKING_S), None
    return truth.status, None, None, None, at


async def _check_results(
    connection: Connection, script: Script, heard: Announcements, problems: Problems
) -> "array[float]":
    workload = script.workload

    def report(fault: Fault, event: int) -> None:
        problems.add(fault, script.ids.objects[workload.crm.objects[event]])

    ahead_s = await _server_clock_lead_s(connection)
    first, second = (array("d", [0]) * workload.events for _ in range(2))
    is_settled = bytearray(workload.events)
    implied: set[int] = set()
    async for page in load_results.results(connection, span_of(script)):
        for event, is_duplicate, is_implied, published, recorded_at in page:
            at = recorded_at - ahead_s
            if is_duplicate:
                second[event] = min(at, second[event] or at)
            elif is_implied and event not in implied:
                implied.add(event)
            elif is_implied or is_settled[event]:
                report(Fault.APPLIED_TWICE, event)
            else:
                is_settled[event], read_at = True, heard.read_at[event]
                first[event] = read_at if published else at
                if published != bool(read_at):
                    report(Fault.NOT_PUBLISHED if published else Fault.NOT_RECORDED, event)
    for event in implied ^ heard.through_free.keys():
        report(Fault.NOT_PUBLISHED if event in implied else Fault.APPLIED_TWICE, event)
    done_at, was_sent = array("d"), bytearray(workload.events)
    for event in workload.order:
        done_at.append(second[event] if was_sent[event] else first[event])
        if not done_at[-1] and (was_sent[event] or not is_settled[event]):
            report(Fault.NO_RESULT, event)
        was_sent[event] = True
    return done_at


async def _server_clock_lead_s(connection: Connection) -> float:
    """Taken from the quickest of a few round trips."""
    samples = []
    for _ in range(5):
        asked = time.time()
        server = (await load_results.server_time(connection)).timestamp()
        answered = time.time()
        samples.append((answered - asked, server - (asked + answered) / 2))
    return min(samples)[1]
