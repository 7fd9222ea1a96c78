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

CREATE FUNCTION log_outside_write() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog'
    AS $$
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

CREATE FUNCTION tend_history(keep interval) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET lock_timeout TO '100ms'
    SET "TimeZone" TO 'UTC'
    SET search_path TO 'public', 'pg_temp'
    AS $_$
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
end $_$;

CREATE TABLE api_tokens (
    name text NOT NULL,
    sha256 bytea NOT NULL,
    scope text NOT NULL,
    tenant_id uuid,
    created_at timestamptz DEFAULT now() NOT NULL,
    CONSTRAINT a_developer_has_a_tenant CHECK (((scope <> 'developer') OR (tenant_id IS NOT NULL))),
    PRIMARY KEY (name),
    CONSTRAINT api_tokens_sha256_key UNIQUE (sha256)
);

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
    CONSTRAINT a_closed_letter_says_why CHECK (((closed_at IS NULL) = (resolution IS NULL))),
    PRIMARY KEY (id),
    CONSTRAINT one_letter_per_message UNIQUE (fingerprint, consumer)
);
CREATE INDEX closed_dead_letters_by_time ON dead_letters (closed_at) WHERE (closed_at IS NOT NULL);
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
    source text
)
PARTITION BY RANGE (recorded_at);

CREATE VIEW history_partitions AS
 SELECT (pg_inherits.inhrelid)::regclass AS name,
    ((bounds.bounds = 'DEFAULT') OR (bounds.bounds ~~ '%MINVALUE%')) AS is_open_ended,
    ("substring"(bounds.bounds, 'TO \(''(.*)''\)'))::timestamptz AS ends_at
   FROM (pg_inherits
     JOIN pg_class ON ((pg_class.oid = pg_inherits.inhrelid))),
    LATERAL pg_get_expr(pg_class.relpartbound, pg_class.oid) bounds(bounds)
  WHERE (pg_inherits.inhparent = ('history'::regclass)::oid);

CREATE TABLE inbox (
    message_id uuid NOT NULL,
    event_type text NOT NULL COLLATE "C",
    consumer text NOT NULL COLLATE "C",
    received_at timestamptz DEFAULT now() NOT NULL,
    digest integer,
    PRIMARY KEY (message_id, event_type, consumer)
);
CREATE INDEX inbox_by_time ON inbox (received_at);

CREATE TABLE live_since (
    is_the_row boolean DEFAULT true NOT NULL,
    at timestamptz DEFAULT now() NOT NULL,
    table_oid oid NOT NULL,
    CONSTRAINT only_one_row CHECK (is_the_row),
    PRIMARY KEY (is_the_row)
);

CREATE TABLE lost_changes (
    id bigint GENERATED ALWAYS AS IDENTITY,
    object_id uuid NOT NULL,
    change jsonb NOT NULL,
    found_at timestamptz DEFAULT now() NOT NULL,
    PRIMARY KEY (id)
);
CREATE INDEX lost_changes_by_object ON lost_changes (object_id);

CREATE TABLE object_details (
    object_id uuid NOT NULL,
    building text,
    rooms integer,
    area numeric(8,2),
    price numeric(14,2),
    kind text,
    CONSTRAINT known_kind CHECK ((kind = ANY (ARRAY['Flat', 'Commercial', 'Parking', 'Storage']))),
    PRIMARY KEY (object_id)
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
    hide_when_free boolean DEFAULT false NOT NULL,
    is_unfinished boolean DEFAULT false NOT NULL,
    imported_at timestamptz DEFAULT now(),
    revision bigint DEFAULT 0 NOT NULL,
    inventory_word text DEFAULT 'OnSale' NOT NULL,
    has_unheeded_word boolean DEFAULT false NOT NULL,
    last_event_at timestamptz,
    unhashed_until timestamptz,
    CONSTRAINT a_sale_has_a_time CHECK (((sold_at IS NOT NULL) = (status = 'Sold'))),
    CONSTRAINT inv_chs_002_timers_match_status CHECK ((((reserved_until IS NOT NULL) = (status = 'Reserved')) AND ((booked_until IS NOT NULL) = (status = 'Booked')))),
    CONSTRAINT inv_chs_003_a_hold_has_one_deal CHECK (((hold_deal_id IS NOT NULL) = (status = ANY (ARRAY['Reserved', 'Booked'])))),
    CONSTRAINT known_status CHECK ((status = ANY (ARRAY['Free', 'Reserved', 'Booked', 'Sold', 'Hidden']))),
    PRIMARY KEY (id)
)
WITH (fillfactor='35');
CREATE INDEX objects_by_label ON objects (number COLLATE label);
CREATE INDEX objects_by_project ON objects (project_id);
CREATE INDEX objects_by_tenant ON objects (tenant_id, project_id);
CREATE INDEX unfinished_objects ON objects (id) WHERE (is_unfinished OR has_unheeded_word);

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
    CONSTRAINT a_message_has_a_size CHECK (((message_id IS NULL) = (message_size IS NULL))),
    PRIMARY KEY (name)
);

CREATE CONSTRAINT TRIGGER in_commit_order AFTER INSERT ON change_log DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION number_change();

CREATE TRIGGER outside_edits AFTER DELETE OR UPDATE ON objects FOR EACH ROW WHEN ((current_setting('chessboard.logs_changes', true) IS DISTINCT FROM 'on')) EXECUTE FUNCTION log_outside_write();

CREATE TRIGGER outside_inserts AFTER INSERT ON objects REFERENCING NEW TABLE AS added FOR EACH STATEMENT WHEN ((current_setting('chessboard.logs_changes', true) IS DISTINCT FROM 'on')) EXECUTE FUNCTION log_outside_write();

ALTER TABLE ONLY deal_timeline
    ADD CONSTRAINT deal_timeline_deal_id_fkey FOREIGN KEY (deal_id) REFERENCES deals(id);

ALTER TABLE ONLY documents
    ADD CONSTRAINT documents_deal_id_fkey FOREIGN KEY (deal_id) REFERENCES deals(id);

ALTER TABLE ONLY objects
    ADD CONSTRAINT objects_project_id_fkey FOREIGN KEY (project_id) REFERENCES projects(id);
