-- The memory becomes the only record of what was said about an object. First it takes in what
-- other columns and the history hold alone: for rows that an import or schema 2 wrote last.
update objects set memory = (
    case when is_newer_snapshot then known - '{holder,created,confirmed}'::text[] else known end
    || jsonb_strip_nulls(jsonb_build_object(
        'floor', greatest(
            (known ->> 'floor')::timestamptz,
            case when is_newer_snapshot then snapshot_at end,
            case when mark > coalesce(newest_claim, '-infinity') then mark end
        ),
        'snapshot_at', case when is_newer_snapshot then snapshot_at end,
        'relisted_at', case when is_newer_relisting then relisted_at end,
        'sales_floor', case when is_newer_relisting then relisted_at end,
        'ended', coalesce(known -> 'ended', '{}') || coalesce((
            select jsonb_object_agg(key, jsonb_build_array(value::timestamptz, 0))
            from jsonb_each_text(ended_holds)
            where value::timestamptz
                > coalesce((known -> 'ended' -> key ->> 0)::timestamptz, '-infinity')
        ), '{}')
    ))
)::text
from (
    select id, known,
           snapshot_at > coalesce((known ->> 'snapshot_at')::timestamptz, '-infinity')
               as is_newer_snapshot,
           relisted_at is distinct from (known ->> 'relisted_at')::timestamptz
               as is_newer_relisting,
           greatest(
               (known ->> 'floor')::timestamptz, (known -> 'created' ->> 0)::timestamptz,
               (known -> 'confirmed' ->> 0)::timestamptz, (known -> 'sale' ->> 1)::timestamptz
           ) as newest_claim
    from objects, lateral (select coalesce(memory, '{}')::jsonb) as parsed (known)
    where memory_version <> version
      and num_nonnulls(mark, ended_holds, relisted_at, snapshot_at) > 0
) as outdated
where objects.id = outdated.id;

-- The sales that schema 2 handled, since each sold object's last relisting.
with sales as (
    select objects.id, deal_id, event_at, outcome, sold_at, sale.id as step
    from objects join history as sale on entity_id = objects.id
    where status = 'Sold' and (memory_version <> version or memory not like '%"sale"%')
      and consumer = 'chessboard' and event_type = 'DealCompletedEvent'
      and outcome in ('applied', 'skipped-repeat') and event_at <= recorded_at + interval '5 min'
      and not exists (
          select from history
          where entity_id = sale.entity_id and id > sale.id
            and from_status = 'Sold' and to_status is not null
      )
), made as (
    select distinct on (id) id, deal_id, jsonb_build_array(deal_id, event_at, sold_at) as sale
    from sales where outcome = 'applied' order by id, step desc
), skipped as (
    select distinct on (id) id, jsonb_build_array(sales.deal_id, event_at, event_at) as resale
    from sales left join made using (id)
    where outcome = 'skipped-repeat' and sales.deal_id is distinct from made.deal_id
    order by id, event_at desc
)
update objects set memory = (
    jsonb_strip_nulls(jsonb_build_object('sale', sale, 'resale', resale))
    || jsonb_strip_nulls(coalesce(memory, '{}')::jsonb)
)::text
from (made full join skipped using (id)) as found where objects.id = found.id;

-- The holds and sales that went along to another tenant.
update objects set memory = (memory::jsonb || jsonb_build_object('carried', array(
    select deal_id from history
    where entity_id = objects.id and deal_id is not null and outcome = 'applied'
      and id <= (select max(id) from history where entity_id = objects.id
                 and event_type = 'MoveTenant')
    order by id desc limit 1
)))::text
where memory like '%former_tenants%';

drop index unfinished_objects;
alter table objects
    drop column mark,
    drop column ended_holds,
    drop column relisted_at,
    drop column snapshot_at,
    drop column checked_version,
    -- Raised by each of our saves. `version` rises only with a change that readers can see.
    add column revision bigint not null default 0,
    add column inventory_word text not null default 'OnSale',
    -- It would not stay Free if another writer ended its present status.
    add column has_unheeded_word boolean not null default false,
    -- Tells the sweep that the CRM is alive.
    add column last_event_at timestamptz;

-- A Hidden or Sold object is so on someone's word. With no memory_version, loading it records whose.
update objects set
    memory_version = 0,
    has_unheeded_word = hide_when_free,
    inventory_word = case
        when status = 'Sold' then 'Sold'
        when status = 'Hidden' and status_source = 'Talent' and sequence = 0 then 'OffSale'
        else 'OnSale'
    end,
    memory = case
        when hide_when_free or status = 'Hidden' and (status_source <> 'Talent' or sequence > 0)
        then (coalesce(memory, '{}')::jsonb || jsonb_build_object(
            'wish', jsonb_build_object('when_free', hide_when_free)
        ))::text
        else memory
    end
where status in ('Sold', 'Hidden') or hide_when_free;

-- Letters that were left open are tried again as soon as the service runs.
update objects set is_unfinished = true
where id in (select entity_id from dead_letters where closed_at is null and consumer = 'chessboard');

create index unfinished_objects on objects (id) where is_unfinished or has_unheeded_word;
