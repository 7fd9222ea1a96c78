-- What the running copies last heard from each background job. Several actors may run one job.
create table jobs (
    name text primary key,
    -- How soon after one success the next is due. Null for a job that may have nothing to do.
    every interval,
    started_at timestamptz not null,
    heard_at timestamptz not null default now(),
    succeeded_at timestamptz,
    -- The first failure since the last success.
    failing_since timestamptz,
    failed_at timestamptz,
    error text
) with (fillfactor = 20);

-- `status` counts the open letters by cause, and their rows are wide: each holds its record.
create index open_dead_letters_by_cause on dead_letters (consumer, error_code, id)
    include (entity_id, created_at) where closed_at is null;

-- Retention deletes rows from these two partitions. A publication that goes by the root describes a
-- deletion by the root's identity, and the root has no key: its subscriber would stop there.
alter table history replica identity full;
alter table history_other replica identity full;
alter table if exists history_first replica identity full;

-- Adding partitions and removing them are two jobs, so that neither can hold up the other. Both
-- functions have their owner's rights, so the service's role needs none to make or drop a table.
-- Both give way to a dump or a long query, since events would queue behind a wait for its lock.
drop function tend_history;

-- Keeps a partition ahead. True if it should run again.
create function extend_history(keep interval) returns boolean language plpgsql security definer
set lock_timeout = '100ms' set timezone = 'UTC' as $$
declare
    span interval := greatest(keep / 12, '1 day');
    covered_until timestamptz;
    starts_at timestamptz;
begin
    if not has_table_privilege(session_user, 'history', 'delete') then
        raise insufficient_privilege using message = 'permission denied for table history';
    end if;
    if not pg_try_advisory_xact_lock(hashtext('chessboard history ' || current_schema())) then
        return false;
    end if;
    covered_until := (select max(ends_at) from history_partitions);
    if covered_until >= now() + span then
        return false;
    end if;
    -- After a gap it starts past the rows that the default partition has, or is being given.
    starts_at := greatest(
        covered_until, (select greatest(now(), max(recorded_at)) + '1 min' from history_other)
    );
    perform add_history_partition(
        to_char(starts_at + span, '"history_"YYYYMMDD'),
        format('for values from (%L) to (%L)', starts_at, date_trunc('day', starts_at + span))
    );
    return true;
exception when lock_not_available then
    if covered_until > now() + '12 hours' then
        return false;
    end if;
    raise;
end $$;

-- Removes some of what was recorded before the cutoff. True if it should run again.
create function trim_history(cutoff timestamptz) returns boolean language plpgsql security definer
set lock_timeout = '100ms' set timezone = 'UTC' as $$
declare
    part record;
    deleted bigint;
    dependents text;
    obstacles text[];
begin
    if not has_table_privilege(session_user, 'history', 'delete') then
        raise insufficient_privilege using message = 'permission denied for table history';
    end if;
    if not pg_try_advisory_xact_lock(hashtext('chessboard history ' || current_schema())) then
        return false;
    end if;
    for part in select * from history_partitions order by ends_at loop
        if part.ends_at < cutoff then
            begin
                execute format('drop table %s', part.name);
                return true;
            exception
                when dependent_objects_still_exist then
                    get stacked diagnostics dependents = pg_exception_detail;
                    obstacles := obstacles || replace(dependents, E'\n', '; ');
                when lock_not_available then
                    if part.ends_at < cutoff - interval '12 hours' then
                        raise;
                    end if;
            end;
        elsif part.is_open_ended then
            execute format(
                'delete from %1$s where ctid = any(array('
                '    select ctid from %1$s where recorded_at < %2$L limit 20000))',
                part.name, cutoff
            );
            get diagnostics deleted = row_count;
            if deleted > 0 then
                return true;
            end if;
        end if;
    end loop;
    if obstacles is not null then
        raise dependent_objects_still_exist using message = array_to_string(obstacles, '; ');
    end if;
    return false;
end $$;

do $$ begin
    execute format('alter function extend_history set search_path = %I, pg_temp', current_schema());
    execute format('alter function trim_history set search_path = %I, pg_temp', current_schema());
end $$;
