"""The deal and document events as they are on the wire, and what their consumers stored."""

import json
from uuid import uuid4

from domain.deals.deal import Terms
from tests.support.crm import TENANT, at, message

INVESTOR, AGENT, MANAGER = uuid4(), uuid4(), uuid4()
DRAFTERS = {INVESTOR: "Investor", AGENT: "Agent"}
EVERYONE = DRAFTERS | {MANAGER: "SellManager"}
REASON = "Скан нечитаем, Иванов И. И."


def members(deal, t, roles=DRAFTERS, name="deal-members-changed", **fields):
    listed = [{"UserId": user, "Role": role} for user, role in roles.items()]
    return message(name, t, {"DealId": deal, "TenantId": TENANT, "Members": listed} | fields)


def opened(deal, t=0, roles=DRAFTERS, **fields):
    return members(deal, t, roles, "deal-created", **fields)


def stage(deal, t, **fields):
    payload = {
        "DealId": deal,
        "TenantId": TENANT,
        "FromStepId": uuid4(),
        "ToStepId": uuid4(),
        "FromStepGroup": "Application",
        "ToStepGroup": "Booking",
        "FromStatus": "Application",
        "ToStatus": "Booking",
        "ChangedAt": at(t),
    }
    return message("deal-stage-changed", t, payload | fields)


def document(deal, document_id, t, status="Uploaded", **fields):
    payload = {
        "DocumentId": document_id,
        "DealId": deal,
        "TenantId": TENANT,
        "DocumentType": "ClientPassport",
        "FromStatus": "Requested",
        "ToStatus": status,
        "ChangedByUserId": MANAGER,
        "ChangedAt": at(t),
    }
    return message("document-status-changed", t, payload | fields)


async def _stored(world, owner):
    rows = await world.sql("select * from deliveries where topic like $1 order by id", owner)
    return [json.loads(row["envelope"])["Payload"] for row in rows]


async def notifications(world):
    return await _stored(world, "pin.notifications.%")


async def cards(world):
    return await _stored(world, "pin.messenger.%")


async def draft(deals, flat=None):
    deal = await deals.create(
        object_id=flat or uuid4(), tenant_id=TENANT, investor_id=INVESTOR, agent_id=AGENT
    )
    return deal.deal_id


async def engage(deals, deal):
    gate = {"intent_confirmed": True, "fixation_approved": True, "terms": Terms("Mortgage")}
    await deals.engage(deal, sell_manager_id=MANAGER, by=AGENT, **gate)
    return deal
