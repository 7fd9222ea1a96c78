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
create function number_change() returns trigger language plpgsql set lock_timeout = 0 as $$
begin
    perform pg_advisory_xact_lock(hashtext('chessboard change log'), tg_relid::integer);
    update change_log set id = default, at = clock_timestamp() where id = new.id;
    perform pg_notify('chessboard_changes_' || tg_relid, '');
    return null;
end $$;
create constraint trigger in_commit_order after insert on change_log
    deferrable initially deferred for each row execute function number_change();

-- The messages of the log's rows up to this one are on Kafka, or in the outbox.
create table relayed (
    is_the_row boolean primary key default true constraint only_one_row check (is_the_row),
    id bigint not null
) with (fillfactor = 10);
insert into relayed (id) select id from change_log;
