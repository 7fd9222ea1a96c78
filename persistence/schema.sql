-- Today's whole schema, less the partitions of `history`. It is for reading: the migrations
-- make the database, and their comments give the reasons. To write it again, run
--     WRITE_SCHEMA=1 pytest tests/postgres/test_schema_file.py

CREATE COLLATION label (provider = icu, deterministic = false, locale = 'ru-u-kn-true-ka-shifted-ks-level1');

CREATE FUNCTION add_history_partition(name text, bounds text) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
    execute format('create table %I (like history, primary key (entity_id, id))', name);
    execute format('create index on %I using brin (recorded_at) with (autosummarize)', name);
    execute format('alter table history attach partition %I %s', name, bounds);
end $$;

CREATE FUNCTION extend_history(keep interval) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET lock_timeout TO '100ms'
    SET "TimeZone" TO 'UTC'
    SET search_path TO 'public', 'pg_temp'
    AS $$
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

CREATE FUNCTION index_holds() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET enable_seqscan TO 'off'
    SET enable_hashjoin TO 'off'
    SET enable_mergejoin TO 'off'
    SET search_path TO 'public', 'pg_temp'
    AS $$
begin
    if tg_op = 'UPDATE' then
        delete from holds using (
            select hold_deal_id, id from old_rows where hold_deal_id is not null
            except select hold_deal_id, id from new_rows
        ) as ended where (deal_id, object_id) = (hold_deal_id, id);
        insert into holds
        select hold_deal_id, id from new_rows where hold_deal_id is not null
        except select hold_deal_id, id from old_rows
        on conflict do nothing;
    elsif tg_op = 'INSERT' then
        insert into holds values (new.hold_deal_id, new.id) on conflict do nothing;
    else
        delete from holds where (deal_id, object_id) = (old.hold_deal_id, old.id);
    end if;
    return null;
end $$;

CREATE FUNCTION mark_outside_write() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog'
    SET "TimeZone" TO 'UTC'
    AS $_$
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
end $_$;

CREATE FUNCTION number_change() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET lock_timeout TO '0'
    SET search_path TO 'pg_catalog'
    AS $$
begin
    perform set_config('search_path', format('%I, pg_temp', tg_table_schema), true);
    perform pg_advisory_xact_lock(hashtext('chessboard change log'), tg_relid::integer);
    update change_log set id = default, at = clock_timestamp() where id = new.id;
    perform pg_notify('chessboard_changes_' || tg_relid, '');
    return null;
end $$;

CREATE FUNCTION trim_history(cutoff timestamptz) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET lock_timeout TO '100ms'
    SET "TimeZone" TO 'UTC'
    SET search_path TO 'public', 'pg_temp'
    AS $_$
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
end $_$;

CREATE TABLE api_tokens (
    name text NOT NULL,
    sha256 bytea NOT NULL,
    scope text NOT NULL,
    tenant_id uuid,
    created_at timestamptz DEFAULT now() NOT NULL,
    expires_at timestamptz,
    last_used_at timestamptz,
    CONSTRAINT a_developer_has_a_tenant CHECK (((scope <> 'developer') OR (tenant_id IS NOT NULL))),
    PRIMARY KEY (name),
    CONSTRAINT api_tokens_sha256_key UNIQUE (sha256)
);

CREATE TABLE caught_up (
    is_the_row boolean DEFAULT true NOT NULL,
    at timestamptz NOT NULL,
    CONSTRAINT only_one_row CHECK (is_the_row),
    PRIMARY KEY (is_the_row)
)
WITH (fillfactor='10');

CREATE TABLE change_log (
    id bigint GENERATED ALWAYS AS IDENTITY,
    at timestamptz DEFAULT now() NOT NULL,
    change_count integer DEFAULT 0 NOT NULL,
    changes bytea,
    message_count integer DEFAULT 0 NOT NULL,
    messages bytea,
    is_rollback boolean DEFAULT false NOT NULL,
    outside_changes json,
    PRIMARY KEY (id)
);
ALTER TABLE ONLY change_log ALTER COLUMN changes SET STORAGE EXTERNAL;
ALTER TABLE ONLY change_log ALTER COLUMN messages SET STORAGE EXTERNAL;
CREATE INDEX rollbacks ON change_log (id) WHERE is_rollback;

CREATE TABLE chessboard_migrations (
    number integer NOT NULL,
    applied_at timestamptz DEFAULT now() NOT NULL,
    PRIMARY KEY (number)
);

CREATE TABLE concerns (
    id bigint GENERATED ALWAYS AS IDENTITY,
    kind text NOT NULL,
    object_id uuid,
    deal_id uuid,
    raised_at timestamptz DEFAULT now() NOT NULL,
    closed_at timestamptz,
    resolution text,
    detail text,
    CONSTRAINT a_closed_concern_says_why CHECK (((closed_at IS NULL) = (resolution IS NULL))),
    PRIMARY KEY (id)
);
CREATE UNIQUE INDEX open_concerns ON concerns (object_id, kind, deal_id) WHERE (closed_at IS NULL);

CREATE TABLE dead_letters (
    id bigint GENERATED ALWAYS AS IDENTITY,
    consumer text NOT NULL,
    fingerprint text NOT NULL,
    entity_id uuid,
    event_type text NOT NULL,
    message_id uuid,
    deal_id uuid,
    event_at timestamptz,
    record bytea NOT NULL,
    error_code text NOT NULL,
    reason text NOT NULL,
    replays integer DEFAULT 0 NOT NULL,
    created_at timestamptz DEFAULT now() NOT NULL,
    closed_at timestamptz,
    resolution text,
    is_discarded boolean DEFAULT false NOT NULL,
    CONSTRAINT a_closed_letter_says_why CHECK (((closed_at IS NULL) = (resolution IS NULL))),
    PRIMARY KEY (id),
    CONSTRAINT one_letter_per_message UNIQUE (fingerprint, consumer)
);
CREATE INDEX closed_dead_letters_by_time ON dead_letters (closed_at) WHERE (closed_at IS NOT NULL);
CREATE INDEX open_dead_letters_by_cause ON dead_letters (consumer, error_code, id) INCLUDE (entity_id, created_at) WHERE (closed_at IS NULL);
CREATE INDEX open_dead_letters_by_entity ON dead_letters (entity_id) WHERE (closed_at IS NULL);

CREATE TABLE deal_timeline (
    deal_id uuid NOT NULL,
    id bigint GENERATED ALWAYS AS IDENTITY,
    recorded_at timestamptz DEFAULT now() NOT NULL,
    entry jsonb NOT NULL,
    PRIMARY KEY (deal_id, id)
);
CREATE INDEX deal_timeline_by_time ON deal_timeline (recorded_at);

CREATE TABLE deal_views (
    deal_id uuid NOT NULL,
    consumer text NOT NULL COLLATE "C",
    version bigint NOT NULL,
    state json NOT NULL,
    dormant_since timestamptz,
    PRIMARY KEY (deal_id, consumer)
);
CREATE INDEX dormant_deal_views_by_time ON deal_views (dormant_since) WHERE (dormant_since IS NOT NULL);

CREATE TABLE deals (
    id uuid NOT NULL,
    version bigint NOT NULL,
    state jsonb NOT NULL,
    last_booking_event jsonb,
    PRIMARY KEY (id)
);

CREATE TABLE deliveries (
    deal_id uuid NOT NULL,
    id bigint GENERATED ALWAYS AS IDENTITY,
    topic text NOT NULL COLLATE "C",
    envelope json NOT NULL,
    recorded_at timestamptz DEFAULT now() NOT NULL,
    PRIMARY KEY (deal_id, id)
);
CREATE INDEX deliveries_by_time ON deliveries (recorded_at);

CREATE TABLE documents (
    id uuid NOT NULL,
    version bigint NOT NULL,
    state jsonb NOT NULL,
    deal_id uuid GENERATED ALWAYS AS (((state ->> 'DealId'))::uuid) STORED NOT NULL,
    PRIMARY KEY (id)
);
CREATE INDEX documents_by_deal ON documents (deal_id);

CREATE TABLE edit_log (
    id bigint GENERATED ALWAYS AS IDENTITY,
    recorded_at timestamptz DEFAULT statement_timestamp() NOT NULL,
    action text NOT NULL,
    author text NOT NULL,
    login text,
    reason text NOT NULL,
    consumer text NOT NULL,
    entity_id uuid,
    deal_id uuid,
    outcome text NOT NULL,
    from_status text,
    to_status text,
    PRIMARY KEY (id)
);

CREATE TABLE gaps (
    id bigint GENERATED ALWAYS AS IDENTITY,
    consumer text NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    cause text NOT NULL,
    from_offset bigint NOT NULL,
    resumed_at bigint NOT NULL,
    last_read_at timestamptz,
    found_at timestamptz DEFAULT now() NOT NULL,
    closed_at timestamptz,
    resolution text,
    CONSTRAINT a_closed_gap_says_why CHECK (((closed_at IS NULL) = (resolution IS NULL))),
    PRIMARY KEY (id)
);
CREATE INDEX gaps_by_closing ON gaps (closed_at);
CREATE UNIQUE INDEX open_gaps ON gaps (consumer, topic, partition, cause, from_offset) WHERE (closed_at IS NULL);

CREATE TABLE history (
    entity_id uuid NOT NULL,
    id bigint GENERATED ALWAYS AS IDENTITY,
    recorded_at timestamptz DEFAULT statement_timestamp() NOT NULL,
    consumer text NOT NULL,
    event_type text NOT NULL,
    outcome text NOT NULL,
    reason text NOT NULL,
    error_code text,
    warnings text,
    author text,
    message_id uuid,
    event_at timestamptz,
    source_partition integer,
    source_offset bigint,
    deal_id uuid,
    from_status text,
    to_status text,
    held_until timestamptz,
    published_id uuid,
    sequence bigint,
    login text,
    correlation_id text,
    booking_id uuid,
    digest integer,
    source text,
    changed json,
    off_sale text
)
PARTITION BY RANGE (recorded_at);

ALTER TABLE ONLY history REPLICA IDENTITY FULL;

CREATE VIEW history_partitions AS
 SELECT (pg_inherits.inhrelid)::regclass AS name,
    ((bounds.bounds = 'DEFAULT') OR (bounds.bounds ~~ '%MINVALUE%')) AS is_open_ended,
    ("substring"(bounds.bounds, 'TO \(''(.*)''\)'))::timestamptz AS ends_at
   FROM (pg_inherits
     JOIN pg_class ON ((pg_class.oid = pg_inherits.inhrelid))),
    LATERAL pg_get_expr(pg_class.relpartbound, pg_class.oid) bounds(bounds)
  WHERE (pg_inherits.inhparent = ('history'::regclass)::oid);

CREATE TABLE holds (
    deal_id uuid NOT NULL,
    object_id uuid NOT NULL,
    PRIMARY KEY (deal_id, object_id)
);

CREATE TABLE inbox (
    message_id uuid NOT NULL,
    event_type text NOT NULL COLLATE "C",
    consumer text NOT NULL COLLATE "C",
    received_at timestamptz DEFAULT now() NOT NULL,
    digest integer,
    PRIMARY KEY (message_id, event_type, consumer)
);
CREATE INDEX inbox_by_time ON inbox (received_at);

CREATE TABLE jobs (
    name text NOT NULL,
    every interval,
    started_at timestamptz NOT NULL,
    heard_at timestamptz DEFAULT now() NOT NULL,
    succeeded_at timestamptz,
    failing_since timestamptz,
    failed_at timestamptz,
    error text,
    PRIMARY KEY (name)
)
WITH (fillfactor='20');

CREATE TABLE last_said (
    object_id uuid NOT NULL,
    word text NOT NULL,
    word_at timestamptz NOT NULL,
    price numeric(14,2),
    price_at timestamptz NOT NULL,
    labels_at timestamptz NOT NULL,
    PRIMARY KEY (object_id)
)
WITH (fillfactor='45');

CREATE TABLE last_words (
    object_id uuid NOT NULL,
    word jsonb NOT NULL,
    recalled_at timestamptz,
    found_at timestamptz DEFAULT now() NOT NULL,
    PRIMARY KEY (object_id)
);

CREATE TABLE live_since (
    is_the_row boolean DEFAULT true NOT NULL,
    at timestamptz DEFAULT now() NOT NULL,
    table_oid oid NOT NULL,
    cluster_id text,
    topic text,
    checked_incarnation text,
    CONSTRAINT only_one_row CHECK (is_the_row),
    PRIMARY KEY (is_the_row)
);

CREATE TABLE objects (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    project_id uuid NOT NULL,
    section text,
    floor integer,
    number text,
    status text NOT NULL,
    status_changed_at timestamptz NOT NULL,
    status_source text NOT NULL,
    hold_deal_id uuid,
    reserved_until timestamptz,
    booked_until timestamptz,
    sold_at timestamptz,
    sequence bigint DEFAULT 0 NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    updated_by_user_id uuid NOT NULL,
    memory text,
    memory_version bigint DEFAULT 0 NOT NULL,
    archived_at timestamptz,
    imported_at timestamptz DEFAULT now(),
    revision bigint DEFAULT 0 NOT NULL,
    last_event_at timestamptz,
    building text,
    rooms integer,
    area numeric(8,2),
    price numeric(14,2),
    kind text,
    off_sale text[] DEFAULT '{}'::text[] NOT NULL,
    CONSTRAINT a_sale_has_a_time CHECK (((sold_at IS NOT NULL) = (status = 'Sold'))),
    CONSTRAINT inv_chs_002_timers_match_status CHECK ((((reserved_until IS NOT NULL) = (status = 'Reserved')) AND ((booked_until IS NOT NULL) = (status = 'Booked')))),
    CONSTRAINT inv_chs_003_a_hold_has_one_deal CHECK (((hold_deal_id IS NOT NULL) = (status = ANY (ARRAY['Reserved', 'Booked'])))),
    CONSTRAINT known_kind CHECK ((kind = ANY (ARRAY['Flat', 'Commercial', 'Parking', 'Storage']))),
    CONSTRAINT known_status CHECK ((status = ANY (ARRAY['Free', 'Reserved', 'Booked', 'Sold', 'Hidden']))),
    PRIMARY KEY (id)
)
WITH (fillfactor='35');
CREATE INDEX objects_by_label ON objects (number COLLATE label);
CREATE INDEX objects_by_project ON objects (project_id);
CREATE INDEX objects_by_tenant ON objects (tenant_id, project_id);

CREATE TABLE offsets_read_again (
    event_type text NOT NULL,
    partition integer NOT NULL,
    offsets int8range NOT NULL,
    noted_at timestamptz DEFAULT now() NOT NULL,
    PRIMARY KEY (event_type, partition, offsets)
);

CREATE TABLE outbox (
    topic text NOT NULL COLLATE "C",
    id bigint GENERATED ALWAYS AS IDENTITY,
    key bytea,
    value bytea,
    headers bytea NOT NULL,
    created_at timestamptz DEFAULT now() NOT NULL,
    refused_at timestamptz,
    waits_for integer,
    PRIMARY KEY (topic, id)
)
WITH (vacuum_truncate=off);
CREATE INDEX refused_outbox_rows ON outbox (topic, refused_at) WHERE (refused_at IS NOT NULL);

CREATE TABLE positions (
    consumer text NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    topic_id uuid,
    next_offset bigint,
    moved_at timestamptz,
    leader_epoch integer,
    PRIMARY KEY (consumer, topic, partition)
)
WITH (fillfactor='20');

CREATE TABLE project_recounts (
    project_id uuid NOT NULL
);

ALTER TABLE ONLY project_recounts REPLICA IDENTITY FULL;

CREATE TABLE projects (
    id uuid NOT NULL,
    free_count integer DEFAULT 0 NOT NULL,
    name text,
    mapping jsonb,
    created_for uuid,
    PRIMARY KEY (id)
);

CREATE TABLE reading_pause (
    id boolean DEFAULT true NOT NULL,
    paused_at timestamptz DEFAULT now() NOT NULL,
    author text NOT NULL,
    login text,
    reason text NOT NULL,
    CONSTRAINT sweep_pause_id_check CHECK (id),
    PRIMARY KEY (id)
);

CREATE TABLE rechecks (
    entity_id uuid NOT NULL,
    id bigint GENERATED ALWAYS AS IDENTITY,
    due_at timestamptz DEFAULT now() NOT NULL,
    was json,
    became json,
    PRIMARY KEY (entity_id, id)
)
WITH (vacuum_truncate=off);
CREATE INDEX rechecks_by_time ON rechecks (due_at);

CREATE TABLE reconciliations (
    id bigint GENERATED ALWAYS AS IDENTITY,
    finished_at timestamptz DEFAULT now() NOT NULL,
    as_of timestamptz NOT NULL,
    author text NOT NULL,
    compared integer NOT NULL,
    repaired integer NOT NULL,
    remaining integer NOT NULL,
    scope_id uuid,
    PRIMARY KEY (id)
);

CREATE TABLE relayed (
    is_the_row boolean DEFAULT true NOT NULL,
    id bigint NOT NULL,
    CONSTRAINT only_one_row CHECK (is_the_row),
    PRIMARY KEY (is_the_row)
)
WITH (fillfactor='10');

CREATE TABLE repair (
    is_the_row boolean DEFAULT true NOT NULL,
    began_at timestamptz DEFAULT now() NOT NULL,
    whole_at timestamptz NOT NULL,
    concern_id bigint,
    concern_incarnation text,
    read_again_at timestamptz,
    done_at timestamptz,
    CONSTRAINT only_one_row CHECK (is_the_row),
    PRIMARY KEY (is_the_row)
);

CREATE TABLE services (
    id uuid NOT NULL,
    seen_at timestamptz NOT NULL,
    description jsonb NOT NULL,
    PRIMARY KEY (id)
);

CREATE TABLE shadow (
    is_the_row boolean DEFAULT true NOT NULL,
    since timestamptz DEFAULT now() NOT NULL,
    CONSTRAINT only_one_row CHECK (is_the_row),
    PRIMARY KEY (is_the_row)
);

CREATE TABLE sweep_pause (
    id boolean DEFAULT true NOT NULL,
    paused_at timestamptz DEFAULT now() NOT NULL,
    author text NOT NULL,
    login text,
    reason text NOT NULL,
    CONSTRAINT sweep_pause_id_check CHECK (id),
    PRIMARY KEY (id)
);

CREATE TABLE waiting_events (
    message_id uuid NOT NULL,
    event_type text NOT NULL COLLATE "C",
    consumer text NOT NULL COLLATE "C",
    entity_id uuid NOT NULL,
    record bytea NOT NULL,
    error_code text,
    reason text NOT NULL,
    retries integer NOT NULL,
    due_at timestamptz NOT NULL,
    since timestamptz DEFAULT now() NOT NULL,
    event_at timestamptz NOT NULL,
    PRIMARY KEY (message_id, event_type, consumer)
);
CREATE INDEX waiting_events_in_order ON waiting_events (entity_id, event_at);

CREATE TABLE webhooks (
    name text NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    url text NOT NULL,
    tenant_id uuid,
    secret text NOT NULL,
    cursor text NOT NULL,
    message_id uuid,
    message_size integer,
    last_error text,
    failing_since timestamptz,
    paused_at timestamptz,
    former_secrets text[] DEFAULT '{}'::text[] NOT NULL,
    rotated_at timestamptz,
    CONSTRAINT a_message_has_a_size CHECK (((message_id IS NULL) = (message_size IS NULL))),
    PRIMARY KEY (name)
);

CREATE TRIGGER hold_added AFTER INSERT ON objects FOR EACH ROW WHEN ((new.hold_deal_id IS NOT NULL)) EXECUTE FUNCTION index_holds();

CREATE TRIGGER hold_deleted AFTER DELETE ON objects FOR EACH ROW WHEN ((old.hold_deal_id IS NOT NULL)) EXECUTE FUNCTION index_holds();

CREATE TRIGGER holders_changed AFTER UPDATE ON objects REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION index_holds();

CREATE CONSTRAINT TRIGGER in_commit_order AFTER INSERT ON change_log DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION number_change();

CREATE TRIGGER outside_deletes AFTER DELETE ON objects REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT WHEN ((current_setting('chessboard.logs_changes', true) IS DISTINCT FROM 'on')) EXECUTE FUNCTION mark_outside_write();

CREATE TRIGGER outside_inserts AFTER INSERT ON objects REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT WHEN ((current_setting('chessboard.logs_changes', true) IS DISTINCT FROM 'on')) EXECUTE FUNCTION mark_outside_write();

CREATE TRIGGER outside_updates AFTER UPDATE ON objects REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT WHEN ((current_setting('chessboard.logs_changes', true) IS DISTINCT FROM 'on')) EXECUTE FUNCTION mark_outside_write();

ALTER TABLE ONLY deal_timeline
    ADD CONSTRAINT deal_timeline_deal_id_fkey FOREIGN KEY (deal_id) REFERENCES deals(id);

ALTER TABLE ONLY documents
    ADD CONSTRAINT documents_deal_id_fkey FOREIGN KEY (deal_id) REFERENCES deals(id);

ALTER TABLE ONLY objects
    ADD CONSTRAINT objects_project_id_fkey FOREIGN KEY (project_id) REFERENCES projects(id);
