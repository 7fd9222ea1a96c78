-- A row for each transaction that changed objects. `changes` and `messages` are compressed
-- MessagePack; the messages are the status topic's.
create table change_log (
    id bigint generated always as identity primary key,
    at timestamptz not null default now(),
    change_count integer not null default 0,
    changes bytea,
    message_count integer not null default 0,
    messages bytea,
    -- The database had gone back in time when this row was added.
    is_rollback boolean not null default false
);
alter table change_log alter changes set storage external, alter messages set storage external;
create index rollbacks on change_log (id) where is_rollback;

-- It is never empty, since a cursor names a row.
insert into change_log default values;

-- A row takes its id as it commits, so no reader can pass one that commits later. The lock is held
-- inside COMMIT alone, where no client can stall it and NOTIFY takes a like one anyway.
create function number_change() returns trigger language plpgsql
security definer set lock_timeout = 0 set search_path = pg_catalog as $$
begin
    perform set_config('search_path', format('%I, pg_temp', tg_table_schema), true);
    perform pg_advisory_xact_lock(hashtext('chessboard change log'), tg_relid::integer);
    update change_log set id = default, at = clock_timestamp() where id = new.id;
    perform pg_notify('chessboard_changes_' || tg_relid, '');
    return null;
end $$;
revoke all on function number_change from public;
create constraint trigger in_commit_order after insert on change_log
    deferrable initially deferred for each row execute function number_change();

-- The messages of the log's rows up to this one are on Kafka, or in the outbox.
create table relayed (
    is_the_row boolean primary key default true constraint only_one_row check (is_the_row),
    id bigint not null
) with (fillfactor = 10);
insert into relayed (id) select id from change_log;

-- An object's memory now has a hash of each message. For earlier ones, the history is asked.
alter table objects add column unhashed_until timestamptz default now();
alter table objects alter unhashed_until drop default;

-- A checksum of an event's payload, which tells a redelivery from another event with its MessageId.
alter table history add column digest integer;

-- The StatusSource of a change, unless that is Crm.
alter table history add column source text;
update history set source = case
    when event_type = 'HoldExpiry' then 'HoldExpiry'
    when event_type in ('Hide', 'Unhide') then 'Developer'
    when event_type = 'Import' then 'Talent'
    else 'Operator'
end
where message_id is null and to_status is not null and consumer = 'chessboard';

-- The stored history becomes the first partition as it is. Its readers' rights and views move over.
do $$
declare
    last_id bigint := nextval(pg_get_serial_sequence('history', 'id'));
    views text[] := array(
        select distinct format(
            'create or replace view %s %s as %s', viewer.oid::regclass,
            'with (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(viewer.oid)
        )
        from pg_depend join pg_rewrite on pg_rewrite.oid = objid
        join pg_class as viewer on viewer.oid = ev_class
        where refobjid = 'history'::regclass and relkind = 'v' and pg_has_role(relowner, 'usage')
    );
    statement text;
begin
    alter table history alter id drop identity;
    alter table history rename to history_first;
    create table history (like history_first including defaults) partition by range (recorded_at);
    execute format(
        'alter table history alter id add generated always as identity (start %s)', last_id
    );
    execute format(
        'alter table history attach partition history_first for values from (minvalue) to (%L)',
        greatest(now(), (select max(recorded_at) + interval '1 ms' from history_first))
    );
    foreach statement in array views || array(
        select format('grant %s on history to %I', privilege_type, coalesce(rolname, 'public'))
        from pg_class, aclexplode(relacl) left join pg_roles on pg_roles.oid = grantee
        where pg_class.oid = 'history_first'::regclass
    ) loop
        execute statement;
    end loop;
end $$;

-- The indexes are each partition's own, since the first one's differ.
create function add_history_partition(name text, bounds text) returns void language plpgsql as $$
begin
    execute format('create table %I (like history, primary key (entity_id, id))', name);
    execute format('create index on %I using brin (recorded_at) with (autosummarize)', name);
    execute format('alter table history attach partition %I %s', name, bounds);
end $$;

create view history_partitions as
select inhrelid::regclass as name, bounds = 'DEFAULT' or bounds like '%MINVALUE%' as is_open_ended,
       substring(bounds from $$TO \('(.*)'\)$$)::timestamptz as ends_at
from pg_inherits join pg_class on pg_class.oid = inhrelid, pg_get_expr(relpartbound, oid) as bounds
where inhparent = 'history'::regclass;

-- It takes what is written when no service has run for so long that the partitions ran out.
select add_history_partition('history_other', 'default');
select add_history_partition(
    to_char(ends_at + interval '2 days', '"history_"YYYYMMDD'),
    format('for values from (%L) to (%L)', ends_at, date_trunc('day', ends_at + interval '2 days'))
) from history_partitions where ends_at is not null;

-- Keeps a partition ahead, and removes what is older than `keep`. True if it should run again.
-- It has its owner's rights, so the service's role needs none to make or drop a table.
create function tend_history(keep interval) returns boolean language plpgsql security definer
set lock_timeout = '100ms' set timezone = 'UTC' as $$
declare
    span interval := greatest(keep / 12, '1 day');
    starts_at timestamptz := (select max(ends_at) from history_partitions);
    part record;
    deleted bigint;
begin
    if not has_table_privilege(session_user, 'history', 'delete') then
        raise insufficient_privilege using message = 'permission denied for table history';
    end if;
    if not pg_try_advisory_xact_lock(hashtext('chessboard history ' || current_schema())) then
        return false;
    end if;
    if starts_at < now() + span then
        -- After a gap it starts past the rows that the default partition has, or is being given.
        starts_at := greatest(
            starts_at, (select greatest(now(), max(recorded_at)) + '1 min' from history_other)
        );
        perform add_history_partition(
            to_char(starts_at + span, '"history_"YYYYMMDD'),
            format('for values from (%L) to (%L)', starts_at, date_trunc('day', starts_at + span))
        );
        return true;
    end if;
    for part in select * from history_partitions loop
        if part.ends_at < now() - keep then
            execute format('drop table %s', part.name);
            return true;
        elsif part.is_open_ended then
            execute format(
                'delete from %1$s where ctid = any(array('
                '    select ctid from %1$s where recorded_at < %2$L limit 20000))',
                part.name, now() - keep
            );
            get diagnostics deleted = row_count;
            if deleted > 0 then
                return true;
            end if;
        end if;
    end loop;
    return false;
exception when lock_not_available then
    return false;  -- A dump or a long query is reading. Events must not queue behind us.
end $$;
do $$ begin
    execute format('alter function tend_history set search_path = %I, pg_temp', current_schema());
end $$;
