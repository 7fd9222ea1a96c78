-- The reasons why an object is off sale, details with a history, and outside writes that the
-- service adopts.

-- Objects that the service must look at again. For an outside write, the row before and after it.
create table rechecks (
    entity_id uuid not null,
    id bigint generated always as identity,
    due_at timestamptz not null default now(),
    was json,
    became json,
    primary key (entity_id, id)
) with (vacuum_truncate = off);
create index rechecks_by_time on rechecks (due_at);

-- What the inventory's lists last said, each part with the date of the newest list that said it.
-- Every list rewrites these dates, so half of each page is kept free.
create table last_said (
    object_id uuid primary key,
    word text not null,
    word_at timestamptz not null,
    price numeric(14, 2),
    price_at timestamptz not null,
    labels_at timestamptz not null
) with (fillfactor = 45);

insert into last_said
select id, case inventory_word when 'OffSale' then 'Withdrawn' else inventory_word end,
       coalesce((memory::jsonb -> 'inventory' ->> 'heard_at')::timestamptz, '1900-01-01Z'),
       price, '1900-01-01Z', '1900-01-01Z'
from objects left join object_details on object_id = id;

insert into rechecks (entity_id)
select id from objects
where is_unfinished
   or has_unheeded_word and version <> memory_version
   -- A list may be keeping it off sale after the CRM has let it go.
   or status = 'Sold' and status_source = 'Talent' and sequence > 0
   -- Its letters may cast doubt.
   or id in (
       select entity_id from dead_letters where closed_at is null and consumer = 'chessboard'
       union all select entity_id from waiting_events where consumer = 'chessboard'
   );

-- The messages that came before the memory kept hashes. The first 32 of an object's messages have
-- theirs, which is the id modulo 16,777,213 in three bytes. The rest go to the inbox.
create temporary table unhashed on commit drop as
select entity_id, message_id, event_type, digest,
       row_number() over (partition by entity_id order by first_step)
           + length(coalesce(memory::jsonb ->> 'messages', '')) / 4 as place
from (
    select entity_id, message_id, event_type, max(digest) as digest, min(history.id) as first_step
    from history join objects on objects.id = entity_id
    where consumer = 'chessboard' and message_id is not null and recorded_at <= unhashed_until
    group by 1, 2, 3
) as early join objects on objects.id = entity_id;

insert into inbox (message_id, event_type, consumer, digest)
select message_id, event_type, 'chessboard', digest from unhashed where place > 32
on conflict do nothing;

drop trigger outside_inserts on objects;
drop trigger outside_edits on objects;
drop function log_outside_write();

alter table objects
    add column building text,
    add column rooms integer,
    add column area numeric(8, 2),
    add column price numeric(14, 2),
    add column kind text
        constraint known_kind check (kind in ('Flat', 'Commercial', 'Parking', 'Storage')),
    -- Derived, like the status: the reasons that stand.
    add column off_sale text[] not null default '{}';

with stored as (
    select id, status, status_source, status_changed_at, sold_at, archived_at, inventory_word,
           known, known -> 'inventory' as inventory,
           -- An import or an outside writer has set the status, and the memory has yet to learn it.
           version <> memory_version as is_unadopted,
           status_source = 'Talent'
               and status_changed_at > coalesce((known ->> 'snapshot_at')::timestamptz, '-infinity')
               as is_the_inventorys
    from objects, lateral (select coalesce(memory, '{}')::jsonb) as parsed (known)
), said as (
    select *,
           coalesce(known -> 'wish', case
               when is_unexplained and not is_the_inventorys
               then jsonb_build_object('source', status_source)
           end) as hiding,
           case when (inventory ->> 'is_off_sale')::boolean or is_unexplained and is_the_inventorys
                then case inventory_word when 'Unlisted' then 'Unlisted' else 'Withdrawn' end
           end as reason
    from stored, lateral (
        select is_unadopted and status = 'Hidden' and archived_at is null and not known ? 'wish'
               and (inventory ->> 'is_off_sale') is null
    ) as hidden (is_unexplained)
), hashes as (
    select entity_id as id, string_agg(substring(int4send((
        (('x' || substr(hex, 1, 8))::bit(32)::bigint * 4294967296::numeric ^ 3
         + ('x' || substr(hex, 9, 8))::bit(32)::bigint * 4294967296::numeric ^ 2
         + ('x' || substr(hex, 17, 8))::bit(32)::bigint * 4294967296::numeric
         + ('x' || substr(hex, 25, 8))::bit(32)::bigint) % 16777213
    )::integer) from 2), '' order by place) as bytes
    from unhashed, replace(message_id::text, '-', '') as hex where place <= 32 group by 1
)
update objects set
    (building, rooms, area, price, kind)
        = (details.building, details.rooms, details.area, details.price, details.kind),
    off_sale = array_remove(array[
        case when hiding is not null then 'Hide' end,
        reason,
        case when said.archived_at is not null then 'Archived' end
    ], null),
    memory = ((known - '{wish,is_ahead,swept_at}'::text[]) || jsonb_strip_nulls(jsonb_build_object(
        'hidings', case when hiding is not null then jsonb_build_object('Hide', hiding) end,
        'inventory', case when inventory is not null or reason is not null
            then (coalesce(inventory, '{}') - 'is_off_sale') || jsonb_build_object('reason', reason)
        end,
        'sale', case
            when is_unadopted and said.status_source = 'Talent' and not is_the_inventorys
                and said.status = 'Sold' and not known ? 'sale' and not coalesce(inventory ? 'sold_at', false)
            then jsonb_build_array(
                '00000000-0000-0000-0000-000000000000', said.status_changed_at, said.sold_at
            )
        end,
        'ended', (
            select jsonb_object_agg(key, jsonb_build_array(value)) from jsonb_each(known -> 'ended')
        ),
        'ahead_at', case when (known ->> 'is_ahead')::boolean then '1900-01-02T00:00:00Z' end,
        'stale_until', known -> 'snapshot_at',
        'holds_stated_at', known -> 'snapshot_at',
        'messages', replace(encode(
            decode(coalesce(known ->> 'messages', ''), 'base64') || hashes.bytes, 'base64'
        ), E'\n', '')
    )))::text
from said left join hashes using (id) left join object_details as details on object_id = id
where objects.id = said.id
  and (known <> '{}' or said.status <> 'Free' or bytes is not null or object_id is not null);

drop table object_details;
drop index unfinished_objects;
alter table objects
    drop column inventory_word,
    drop column hide_when_free,
    drop column is_unfinished,
    drop column has_unheeded_word,
    drop column unhashed_until;

-- For a change of details, each field's old and new value. And the reasons, if they have changed.
alter table history add column changed json, add column off_sale text;

alter table dead_letters add column is_discarded boolean not null default false;
update dead_letters set is_discarded = true where resolution like 'discarded%';

-- It only marks the objects. It takes no lock that the service waits for, so a writer may keep its
-- transaction open, or prepare it.
create function mark_outside_write() returns trigger language plpgsql
security definer set search_path = pg_catalog set timezone = 'UTC' as $$
declare
    copy constant text := $copy$
        select id, json_build_array(
            tenant_id, project_id, status, hold_deal_id, coalesce(reserved_until, booked_until),
            sequence, archived_at is not null, updated_by_user_id, status_source,
            json_build_array(building, section, floor, number, rooms, area::text, kind, price::text)
        ) as written from
    $copy$;
    nothing constant text := 'select null::uuid as id, null::json as written where false';
begin
    execute format(
        'insert into %I.rechecks (entity_id, was, became)
         select id, was.written, became.written from (%s) as was full join (%s) as became using (id)',
        tg_table_schema,
        case tg_op when 'INSERT' then nothing else copy || 'old_rows' end,
        case tg_op when 'DELETE' then nothing else copy || 'new_rows' end
    );
    return null;
end $$;

create trigger outside_inserts after insert on objects referencing new table as new_rows
for each statement when (current_setting('chessboard.logs_changes', true) is distinct from 'on')
execute function mark_outside_write();

create trigger outside_updates after update on objects
referencing old table as old_rows new table as new_rows
for each statement when (current_setting('chessboard.logs_changes', true) is distinct from 'on')
execute function mark_outside_write();

create trigger outside_deletes after delete on objects referencing old table as old_rows
for each statement when (current_setting('chessboard.logs_changes', true) is distinct from 'on')
execute function mark_outside_write();
