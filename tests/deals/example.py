import asyncio
from contextlib import closing
from uuid import uuid4

from domain.deals.enums import DocumentType
from domain.errors import RefusedError
from infra.settings import load_settings
from infra.telemetry import Telemetry
from ops.deals.deals import Deals
from ops.deals.documents import Documents
from ops.deals.producer import Producer
from persistence.database import Database

flat, tenant, investor = uuid4(), uuid4(), uuid4()


async def main():
    with closing(Database(load_settings())) as database:
        producer = Producer(database, Telemetry("crm", "info"))
        deals, documents = Deals(producer), Documents(producer)

        deal = await deals.create(object_id=flat, tenant_id=tenant, investor_id=investor)
        passport = await documents.upload_new(deal.deal_id, DocumentType.CLIENT_PASSPORT, investor)
        print(deal.status, passport.status)
        try:
            await deals.book(deal.deal_id)
        except RefusedError as error:
            print("Refused:", error)


asyncio.run(main())
