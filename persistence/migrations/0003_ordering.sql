-- What an object remembers of the CRM's timeline, as JSON. It is trusted while memory_version is
-- the row's version. After any other writer, a release that knows only mark, ended_holds and
-- relisted_at included, it is brought in line with those columns and the state when it is loaded.
alter table objects
    add column memory text,
    add column memory_version bigint not null default 0,
    add column snapshot_at timestamptz,
    add column archived_at timestamptz,
    add column hide_when_free boolean not null default false,
    -- It has more waiting events or letters than one batch tries, and the rest may settle too.
    add column is_unfinished boolean not null default false;
-- An update touches no index only while its page has room, and a first hold more than doubles a row.
alter table objects set (fillfactor = 35);
create index unfinished_objects on objects (id) where is_unfinished or hide_when_free;

-- A sold object's sale, and the newest one by another deal that the table skipped after it.
with sales as (
    select objects.id, deal_id, event_at, outcome, sold_at, history.id as step
    from objects join history on entity_id = objects.id
    where status = 'Sold' and consumer = 'chessboard' and event_type = 'DealCompletedEvent'
      and outcome in ('applied', 'skipped-repeat') and event_at <= now()
      and event_at >= coalesce(relisted_at, '-infinity')
), made as (
    select distinct on (id) id, deal_id, json_build_array(deal_id, event_at, sold_at) as sale
    from sales where outcome = 'applied' order by id, step desc
), skipped as (
    select distinct on (id) id, json_build_array(sales.deal_id, event_at, event_at) as resale
    from sales left join made using (id)
    where outcome = 'skipped-repeat' and sales.deal_id is distinct from made.deal_id
    order by id, event_at desc
)
update objects set memory = json_build_object('sale', sale, 'resale', resale)::text
from (made full join skipped using (id)) as found where objects.id = found.id;

-- A shard takes an entity's waiting events a window at a time, oldest first.
alter table waiting_events add column event_at timestamptz not null default '1900-01-01Z';
create index waiting_events_in_order on waiting_events (entity_id, event_at);
drop index waiting_events_by_entity;

-- A checksum of the payload, which tells a redelivery from another event with the same MessageId.
alter table inbox add column digest integer;

alter table history
    add column login text,
    add column correlation_id text,
    add column booking_id uuid;
