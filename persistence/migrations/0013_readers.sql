create index objects_by_tenant on objects (tenant_id, project_id);

-- A stored cursor on the log of changes.
create table webhooks (
    name text primary key,
    -- Resuming gives it a new one, which ends a delivery that was under way.
    id uuid not null default gen_random_uuid(),
    url text not null,
    tenant_id uuid,
    secret text not null,
    cursor text not null,
    -- The message that is being sent, so that a retry has the same id and the same items.
    message_id uuid,
    message_size integer,
    last_error text,
    failing_since timestamptz,
    paused_at timestamptz,
    constraint a_message_has_a_size check ((message_id is null) = (message_size is null))
);

-- What another service wrote straight to `objects`: the same changes, in a form that SQL can make.
alter table change_log add column outside_changes json;

-- It runs with the owner's rights, since that service need have none on the log.
create function log_outside_write() returns trigger language plpgsql
security definer set search_path = pg_catalog as $$
declare
    kinds text[];
begin
    perform set_config('search_path', format('%I, pg_temp', tg_table_schema), true);
    if tg_op = 'INSERT' then
        insert into change_log (change_count, outside_changes)
        select count(*), json_agg(json_build_array('Created', id, tenant_id, project_id))
        from (select *, row_number() over () / 2000 as part from added) as parts group by part;
        return null;
    elsif tg_op = 'DELETE' then
        new := old;
        kinds := '{Archived}';
    else
        kinds := array_remove(array[
            case when (new.tenant_id, new.project_id) <> (old.tenant_id, old.project_id)
                 then 'Moved' end,
            case when new.status <> old.status then 'Status'
                 when (new.reserved_until, new.booked_until)
                      is distinct from (old.reserved_until, old.booked_until) then 'Timer' end,
            case when (new.section, new.floor, new.number)
                      is distinct from (old.section, old.floor, old.number) then 'Details' end,
            case when new.archived_at is not null and old.archived_at is null then 'Archived'
                 when new.archived_at is null and old.archived_at is not null then 'Created' end
        ], null);
    end if;
    insert into change_log (change_count, outside_changes)
    select count(*), json_agg(json_build_array(
        kind, new.id, new.tenant_id, new.project_id, old.status,
        case kind when 'Status' then new.status end, case kind when 'Status' then new.sequence end,
        case kind when 'Moved' then old.tenant_id end, case kind when 'Moved' then old.project_id end
    ))
    from unnest(coalesce(nullif(kinds, '{}'), '{Details}')) as kind;
    return null;
end $$;
revoke all on function log_outside_write from public;

-- Our own sessions have this setting, and log their changes by the batch.
create trigger outside_inserts after insert on objects referencing new table as added
    when (current_setting('chessboard.logs_changes', true) is distinct from 'on')
    execute function log_outside_write();
create trigger outside_edits after update or delete on objects for each row
    when (current_setting('chessboard.logs_changes', true) is distinct from 'on')
    execute function log_outside_write();

-- What the status topic has from before this time is another database's, or another program's.
create table live_since (
    is_the_row boolean primary key default true constraint only_one_row check (is_the_row),
    at timestamptz not null default now(),
    table_oid oid not null
);
insert into live_since (table_oid) values ('live_since'::regclass);

-- Status events that a rollback has undone, until their objects have taken them up.
create table lost_changes (
    id bigint generated always as identity primary key,
    object_id uuid not null,
    change jsonb not null,
    found_at timestamptz not null default now()
);
create index lost_changes_by_object on lost_changes (object_id);

-- A rollback is a concern about no one object.
alter table concerns alter object_id drop not null, add column detail text;
