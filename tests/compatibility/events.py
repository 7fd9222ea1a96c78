"""Events at fixed times, so that new ones fit into the recorded story whenever the tests run."""

from datetime import UTC, datetime

from tests.compatibility.release import FLATS
from tests.deals import events as deals
from tests.support import crm

_START_S = (datetime(2025, 3, 1, tzinfo=UTC) - crm.START).total_seconds()
_NEVER = datetime(2099, 1, 1, tzinfo=UTC)


def created(flat, deal, t):
    return crm.created(flat, deal, _START_S + t, ReserveExpiresAt=_NEVER)


def confirmed(flat, deal, t):
    return crm.confirmed(flat, deal, _START_S + t, BookingExpiresAt=_NEVER)


def cancelled(flat, deal, t):
    return crm.cancelled(flat, deal, _START_S + t)


def completed(flat, deal, t):
    return crm.completed(flat, deal, _START_S + t)


def deal_created(deal, t, roles):
    return deals.opened(deal, _START_S + t, roles)


def stage_changed(deal, t):
    return deals.stage(deal, _START_S + t)


def now(event, flat, deal, **fields):
    """One of `crm`'s events, later than all that has been recorded."""
    timers = {crm.created: "ReserveExpiresAt", crm.confirmed: "BookingExpiresAt"}
    timer = {timers[event]: _NEVER} if event in timers else {}
    return event(flat, deal, (datetime.now(UTC) - crm.START).total_seconds(), **timer | fields)


def flats_file(world, flats):
    rows = [f"{flat},{crm.TENANT},{crm.PROJECT},А,1,{FLATS.index(flat) + 1}" for flat in flats]
    path = world.settings.home / "flats.csv"
    header = "PropertyObjectId,TenantId,ProjectId,Section,Floor,Number"
    path.write_text("\n".join([header, *rows]), encoding="utf-8")
    return path
