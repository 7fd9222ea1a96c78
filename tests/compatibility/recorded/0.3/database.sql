-- Written by b7c61a0 on 2026-12-31. See ../record.py.

CREATE COLLATION public.label (provider = icu, deterministic = false, locale = 'ru-u-kn-true-ka-shifted-ks-level1');

CREATE FUNCTION public.add_history_partition(name text, bounds text) RETURNS void
    LANGUAGE plpgsql
    AS $$
begin
    execute format('create table %I (like history, primary key (entity_id, id))', name);
    execute format('create index on %I using brin (recorded_at) with (autosummarize)', name);
    execute format('alter table history attach partition %I %s', name, bounds);
end $$;

CREATE FUNCTION public.log_outside_write() RETURNS trigger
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

CREATE FUNCTION public.number_change() RETURNS trigger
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

CREATE FUNCTION public.tend_history(keep interval) RETURNS boolean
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

CREATE TABLE public.api_tokens (
    name text NOT NULL,
    sha256 bytea NOT NULL,
    scope text NOT NULL,
    tenant_id uuid,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT a_developer_has_a_tenant CHECK (((scope <> 'developer'::text) OR (tenant_id IS NOT NULL)))
);

CREATE TABLE public.change_log (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    change_count integer DEFAULT 0 NOT NULL,
    changes bytea,
    message_count integer DEFAULT 0 NOT NULL,
    messages bytea,
    is_rollback boolean DEFAULT false NOT NULL,
    outside_changes json
);
ALTER TABLE ONLY public.change_log ALTER COLUMN changes SET STORAGE EXTERNAL;
ALTER TABLE ONLY public.change_log ALTER COLUMN messages SET STORAGE EXTERNAL;

ALTER TABLE public.change_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.change_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.chessboard_migrations (
    number integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.concerns (
    id bigint NOT NULL,
    kind text NOT NULL,
    object_id uuid,
    deal_id uuid,
    raised_at timestamp with time zone DEFAULT now() NOT NULL,
    closed_at timestamp with time zone,
    resolution text,
    detail text,
    CONSTRAINT a_closed_concern_says_why CHECK (((closed_at IS NULL) = (resolution IS NULL)))
);

ALTER TABLE public.concerns ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.concerns_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.dead_letters (
    id bigint NOT NULL,
    consumer text NOT NULL,
    fingerprint text NOT NULL,
    entity_id uuid,
    event_type text NOT NULL,
    message_id uuid,
    deal_id uuid,
    event_at timestamp with time zone,
    record bytea NOT NULL,
    error_code text NOT NULL,
    reason text NOT NULL,
    replays integer DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    closed_at timestamp with time zone,
    resolution text,
    CONSTRAINT a_closed_letter_says_why CHECK (((closed_at IS NULL) = (resolution IS NULL)))
);

ALTER TABLE public.dead_letters ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.dead_letters_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.deal_timeline (
    deal_id uuid NOT NULL,
    id bigint NOT NULL,
    recorded_at timestamp with time zone DEFAULT now() NOT NULL,
    entry jsonb NOT NULL
);

ALTER TABLE public.deal_timeline ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.deal_timeline_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.deal_views (
    deal_id uuid NOT NULL,
    consumer text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    state json NOT NULL,
    dormant_since timestamp with time zone
);

CREATE TABLE public.deals (
    id uuid NOT NULL,
    version bigint NOT NULL,
    state jsonb NOT NULL,
    last_booking_event jsonb
);

CREATE TABLE public.deliveries (
    deal_id uuid NOT NULL,
    id bigint NOT NULL,
    topic text NOT NULL COLLATE pg_catalog."C",
    envelope json NOT NULL,
    recorded_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE public.deliveries ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.documents (
    id uuid NOT NULL,
    version bigint NOT NULL,
    state jsonb NOT NULL,
    deal_id uuid GENERATED ALWAYS AS (((state ->> 'DealId'::text))::uuid) STORED NOT NULL
);

CREATE TABLE public.edit_log (
    id bigint NOT NULL,
    recorded_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    action text NOT NULL,
    author text NOT NULL,
    login text,
    reason text NOT NULL,
    consumer text NOT NULL,
    entity_id uuid,
    deal_id uuid,
    outcome text NOT NULL,
    from_status text,
    to_status text
);

ALTER TABLE public.edit_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.edit_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.gaps (
    id bigint NOT NULL,
    consumer text NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    cause text NOT NULL,
    from_offset bigint NOT NULL,
    resumed_at bigint NOT NULL,
    last_read_at timestamp with time zone,
    found_at timestamp with time zone DEFAULT now() NOT NULL,
    closed_at timestamp with time zone,
    resolution text,
    CONSTRAINT a_closed_gap_says_why CHECK (((closed_at IS NULL) = (resolution IS NULL)))
);

ALTER TABLE public.gaps ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.gaps_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.history (
    entity_id uuid NOT NULL,
    id bigint NOT NULL,
    recorded_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    consumer text NOT NULL,
    event_type text NOT NULL,
    outcome text NOT NULL,
    reason text NOT NULL,
    error_code text,
    warnings text,
    author text,
    message_id uuid,
    event_at timestamp with time zone,
    source_partition integer,
    source_offset bigint,
    deal_id uuid,
    from_status text,
    to_status text,
    held_until timestamp with time zone,
    published_id uuid,
    sequence bigint,
    login text,
    correlation_id text,
    booking_id uuid,
    digest integer,
    source text
)
PARTITION BY RANGE (recorded_at);

CREATE TABLE public.history_20270102 (
    entity_id uuid NOT NULL,
    id bigint NOT NULL,
    recorded_at timestamp with time zone DEFAULT NULL NOT NULL,
    consumer text NOT NULL,
    event_type text NOT NULL,
    outcome text NOT NULL,
    reason text NOT NULL,
    error_code text,
    warnings text,
    author text,
    message_id uuid,
    event_at timestamp with time zone,
    source_partition integer,
    source_offset bigint,
    deal_id uuid,
    from_status text,
    to_status text,
    held_until timestamp with time zone,
    published_id uuid,
    sequence bigint,
    login text,
    correlation_id text,
    booking_id uuid,
    digest integer,
    source text
);

CREATE TABLE public.history_20270201 (
    entity_id uuid NOT NULL,
    id bigint NOT NULL,
    recorded_at timestamp with time zone DEFAULT NULL NOT NULL,
    consumer text NOT NULL,
    event_type text NOT NULL,
    outcome text NOT NULL,
    reason text NOT NULL,
    error_code text,
    warnings text,
    author text,
    message_id uuid,
    event_at timestamp with time zone,
    source_partition integer,
    source_offset bigint,
    deal_id uuid,
    from_status text,
    to_status text,
    held_until timestamp with time zone,
    published_id uuid,
    sequence bigint,
    login text,
    correlation_id text,
    booking_id uuid,
    digest integer,
    source text
);

CREATE TABLE public.history_first (
    entity_id uuid NOT NULL,
    id bigint NOT NULL,
    recorded_at timestamp with time zone DEFAULT statement_timestamp() NOT NULL,
    consumer text NOT NULL,
    event_type text NOT NULL,
    outcome text NOT NULL,
    reason text NOT NULL,
    error_code text,
    warnings text,
    author text,
    message_id uuid,
    event_at timestamp with time zone,
    source_partition integer,
    source_offset bigint,
    deal_id uuid,
    from_status text,
    to_status text,
    held_until timestamp with time zone,
    published_id uuid,
    sequence bigint,
    login text,
    correlation_id text,
    booking_id uuid,
    digest integer,
    source text
);

ALTER TABLE public.history ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.history_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.history_other (
    entity_id uuid NOT NULL,
    id bigint NOT NULL,
    recorded_at timestamp with time zone DEFAULT NULL NOT NULL,
    consumer text NOT NULL,
    event_type text NOT NULL,
    outcome text NOT NULL,
    reason text NOT NULL,
    error_code text,
    warnings text,
    author text,
    message_id uuid,
    event_at timestamp with time zone,
    source_partition integer,
    source_offset bigint,
    deal_id uuid,
    from_status text,
    to_status text,
    held_until timestamp with time zone,
    published_id uuid,
    sequence bigint,
    login text,
    correlation_id text,
    booking_id uuid,
    digest integer,
    source text
);

CREATE VIEW public.history_partitions AS
 SELECT (pg_inherits.inhrelid)::regclass AS name,
    ((bounds.bounds = 'DEFAULT'::text) OR (bounds.bounds ~~ '%MINVALUE%'::text)) AS is_open_ended,
    ("substring"(bounds.bounds, 'TO \(''(.*)''\)'::text))::timestamp with time zone AS ends_at
   FROM (pg_inherits
     JOIN pg_class ON ((pg_class.oid = pg_inherits.inhrelid))),
    LATERAL pg_get_expr(pg_class.relpartbound, pg_class.oid) bounds(bounds)
  WHERE (pg_inherits.inhparent = ('public.history'::regclass)::oid);

CREATE TABLE public.inbox (
    message_id uuid NOT NULL,
    event_type text NOT NULL COLLATE pg_catalog."C",
    consumer text NOT NULL COLLATE pg_catalog."C",
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    digest integer
);

CREATE TABLE public.live_since (
    is_the_row boolean DEFAULT true NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    table_oid oid NOT NULL,
    CONSTRAINT only_one_row CHECK (is_the_row)
);

CREATE TABLE public.lost_changes (
    id bigint NOT NULL,
    object_id uuid NOT NULL,
    change jsonb NOT NULL,
    found_at timestamp with time zone DEFAULT now() NOT NULL
);

ALTER TABLE public.lost_changes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.lost_changes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.object_details (
    object_id uuid NOT NULL,
    building text,
    rooms integer,
    area numeric(8,2),
    price numeric(14,2),
    kind text,
    CONSTRAINT known_kind CHECK ((kind = ANY (ARRAY['Flat'::text, 'Commercial'::text, 'Parking'::text, 'Storage'::text])))
);

CREATE TABLE public.objects (
    id uuid NOT NULL,
    tenant_id uuid NOT NULL,
    project_id uuid NOT NULL,
    section text,
    floor integer,
    number text,
    status text NOT NULL,
    status_changed_at timestamp with time zone NOT NULL,
    status_source text NOT NULL,
    hold_deal_id uuid,
    reserved_until timestamp with time zone,
    booked_until timestamp with time zone,
    sold_at timestamp with time zone,
    sequence bigint DEFAULT 0 NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    updated_by_user_id uuid NOT NULL,
    memory text,
    memory_version bigint DEFAULT 0 NOT NULL,
    archived_at timestamp with time zone,
    hide_when_free boolean DEFAULT false NOT NULL,
    is_unfinished boolean DEFAULT false NOT NULL,
    imported_at timestamp with time zone DEFAULT now(),
    revision bigint DEFAULT 0 NOT NULL,
    inventory_word text DEFAULT 'OnSale'::text NOT NULL,
    has_unheeded_word boolean DEFAULT false NOT NULL,
    last_event_at timestamp with time zone,
    unhashed_until timestamp with time zone,
    CONSTRAINT a_sale_has_a_time CHECK (((sold_at IS NOT NULL) = (status = 'Sold'::text))),
    CONSTRAINT inv_chs_002_timers_match_status CHECK ((((reserved_until IS NOT NULL) = (status = 'Reserved'::text)) AND ((booked_until IS NOT NULL) = (status = 'Booked'::text)))),
    CONSTRAINT inv_chs_003_a_hold_has_one_deal CHECK (((hold_deal_id IS NOT NULL) = (status = ANY (ARRAY['Reserved'::text, 'Booked'::text])))),
    CONSTRAINT known_status CHECK ((status = ANY (ARRAY['Free'::text, 'Reserved'::text, 'Booked'::text, 'Sold'::text, 'Hidden'::text])))
)
WITH (fillfactor='35');

CREATE TABLE public.outbox (
    topic text NOT NULL COLLATE pg_catalog."C",
    id bigint NOT NULL,
    key bytea,
    value bytea,
    headers bytea NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    refused_at timestamp with time zone,
    waits_for integer
)
WITH (vacuum_truncate=off);

ALTER TABLE public.outbox ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.positions (
    consumer text NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    topic_id uuid,
    next_offset bigint,
    moved_at timestamp with time zone,
    leader_epoch integer
)
WITH (fillfactor='20');

CREATE TABLE public.project_recounts (
    project_id uuid NOT NULL
);

ALTER TABLE ONLY public.project_recounts REPLICA IDENTITY FULL;

CREATE TABLE public.projects (
    id uuid NOT NULL,
    free_count integer DEFAULT 0 NOT NULL,
    name text,
    mapping jsonb
);

CREATE TABLE public.reading_pause (
    id boolean DEFAULT true NOT NULL,
    paused_at timestamp with time zone DEFAULT now() NOT NULL,
    author text NOT NULL,
    login text,
    reason text NOT NULL,
    CONSTRAINT sweep_pause_id_check CHECK (id)
);

CREATE TABLE public.reconciliations (
    id bigint NOT NULL,
    finished_at timestamp with time zone DEFAULT now() NOT NULL,
    as_of timestamp with time zone NOT NULL,
    author text NOT NULL,
    compared integer NOT NULL,
    repaired integer NOT NULL,
    remaining integer NOT NULL,
    scope_id uuid
);

ALTER TABLE public.reconciliations ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.reconciliations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.relayed (
    is_the_row boolean DEFAULT true NOT NULL,
    id bigint NOT NULL,
    CONSTRAINT only_one_row CHECK (is_the_row)
)
WITH (fillfactor='10');

CREATE TABLE public.services (
    id uuid NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    description jsonb NOT NULL
);

CREATE TABLE public.shadow (
    is_the_row boolean DEFAULT true NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT only_one_row CHECK (is_the_row)
);

CREATE TABLE public.sweep_pause (
    id boolean DEFAULT true NOT NULL,
    paused_at timestamp with time zone DEFAULT now() NOT NULL,
    author text NOT NULL,
    login text,
    reason text NOT NULL,
    CONSTRAINT sweep_pause_id_check CHECK (id)
);

CREATE TABLE public.waiting_events (
    message_id uuid NOT NULL,
    event_type text NOT NULL COLLATE pg_catalog."C",
    consumer text NOT NULL COLLATE pg_catalog."C",
    entity_id uuid NOT NULL,
    record bytea NOT NULL,
    error_code text,
    reason text NOT NULL,
    retries integer NOT NULL,
    due_at timestamp with time zone NOT NULL,
    since timestamp with time zone DEFAULT now() NOT NULL,
    event_at timestamp with time zone NOT NULL
);

CREATE TABLE public.webhooks (
    name text NOT NULL,
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    url text NOT NULL,
    tenant_id uuid,
    secret text NOT NULL,
    cursor text NOT NULL,
    message_id uuid,
    message_size integer,
    last_error text,
    failing_since timestamp with time zone,
    paused_at timestamp with time zone,
    CONSTRAINT a_message_has_a_size CHECK (((message_id IS NULL) = (message_size IS NULL)))
);

ALTER TABLE ONLY public.history ATTACH PARTITION public.history_20270102 FOR VALUES FROM ('2026-12-31 12:59:27.794608+00') TO ('2027-01-02 00:00:00+00');

ALTER TABLE ONLY public.history ATTACH PARTITION public.history_20270201 FOR VALUES FROM ('2027-01-02 00:00:00+00') TO ('2027-02-01 00:00:00+00');

ALTER TABLE ONLY public.history ATTACH PARTITION public.history_first FOR VALUES FROM (MINVALUE) TO ('2026-12-31 12:59:27.794608+00');

ALTER TABLE ONLY public.history ATTACH PARTITION public.history_other DEFAULT;

INSERT INTO public.api_tokens VALUES
	('read', '\x6e11f5a489a220beb3fa1078bbcfde4d3e14476e1624c962f0753cbfc8556188', 'read', NULL, '2026-12-31 13:00:27.010858+00'),
	('inventory', '\x0464ec332aa5e3d81cff4bdbe8ffe25fbfa62fe66289fa6749069ac9fd80110b', 'inventory', NULL, '2026-12-31 13:00:27.120176+00'),
	('crm', '\x3cdf90b884a0f9d47435a7fe88fddc466f8672af46150e3a72df240eba22c9f6', 'crm', NULL, '2026-12-31 13:00:27.194183+00'),
	('developer', '\x14eb58f1a43ff0aa386fab397936d74317a94c437334d5e0dff1f889b717563c', 'developer', '7e000000-0000-4000-8000-000000000001', '2026-12-31 13:00:27.308148+00');

INSERT INTO public.change_log OVERRIDING SYSTEM VALUE VALUES
	(1, '2026-12-31 12:59:27.794608+00', 0, NULL, 0, NULL, false, NULL),
	(3, '2026-12-31 12:59:28.126377+00', 10, '\x28b52ffd60a90175020094029a99a743726561746564c410f100000000004000800001c4107e9ac0c0c0c0c00203040506070809100e00002400d003803200a800400f00ca00a002003d00941dc17ea0939a0c581a218026', 0, NULL, false, NULL),
	(5, '2026-12-31 12:59:34.934836+00', 1, '\x28b52ffd2050cd0100a4029199a6537461747573c410f1004000800002c4107e01c4109aa446726565a8526573657276656401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60df010d0c0026974c335069d31c3053583333331510a0c318dae0d3926922e3e086cde4ee5b006c4a57a39f38b52ca0c5eb8fb6c9eb2966cccc54070142003d003b008eb31cefdb5fa31f476917b8440305098b41edee82dadd55cb100011384279fd4407e1282aa9ae52559d56d04835a9b3233923e54d271b4a1bc2512214ed04080f024fcfe76978e2f628213a3bc1d31fd6628b99b2b034a6688b195ed4621560ed7a7b6d785d5d4fc6d3d7d20b5bacb7cc8deaa6614ac1d64231c35a146405e9af2366d33e2099a7774f87b73f22723a3c9d1d93d3f174ee4574b11989f6e7249c38c7138492d8fe1a5142d5c19e53329e6ec0f1f68e26ccab0b0e26269a4207697f0dc128d278e2f676624b18f403ca473fe87ac08392c00229052caf620c423522487f586ebb6d97e155cb2a052332196f6f674ae4e3011e00451810425c033ccedae5a735025245e05eb05a69d399d031b9c4f6d760380bbd39664dd1607a49180d0dda060357c5343f984154fbf9d66edf38c61af39111bbdd800f642b93525e000a', false, NULL),
	(7, '2026-12-31 12:59:35.538925+00', 1, '\x28b52ffd204ebd010084029199a6537461747573c410f1004000800003c4107e01c4109aa446726565a6426f6f6b656401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60dd01150c0036d74c336049da1c307052411004540b4643c8f3f069699ad07362a3f6b277c4ce19ad5f573a42b48d65f7b7edef2d6773c622083e280142003e003c0010b6c7f8ee71d1d1b3b60b1ca20100098a6231736231332f668e0011d843123b9acf012e0bb9efda75612b68a02b726b4fb44e49ac8f3658db0e3099d2c413203c0851d72852b862ee934ab67682ab33b4c68cb2248be29cc53506316535b698c6edee5721f67d5d9fabc76e4e330503196c567416c55a98a659ec4828cbd1020d2b843616502a804257efae0b776f3c685db83a7b0ead8cabb36ee69b0d41b8c74765e431aea4844cf7b89854ba4f76adf4b9ba01c6dd7b8a40bf2f0e2222dacae7708f2dc9e9b1b862ee0d6743187443d24647f97a40949400335e8ec3ed52ba1341ec87dab60f5c9d819b6376cc10e3a5f05a9e477dee1e1e006a18f0415c033cbe9a63d05857306cdc7e886d50887c2411c8a7e3e22c0903ecd625359582e97560603468060c5c15d3fc600651ede75bbb7de3186bcc4746ec76033e90ad4c4a790128', false, NULL),
	(9, '2026-12-31 12:59:36.232862+00', 1, '\x28b52ffd204cad010064029199a6537461747573c410f1004000800004c4107e01c4109aa446726565a4536f6c6401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60b901b50b00f6564c335049db1c3053583333331510604c1c9a89dfdd315aac0e0bfbb2b6eeb3594b57a31fe3867c8158d8bfd92effc786313393fe0241003f0039005063b6777f8d8e98d22e70080500242c0a6b7797b5bbbb96410244600f89d7516407685149e54a57857ac143ae499d3dc93925de64f9a0b41da04494a69d00e141338a16ae987b94129d9de0ea0d8a456bac25168a6b14aeb18729abb1b568dbee5e175e57eec9b8faf2185e85863d1e0db3968582d7025198b5348cb2200d0a577f503af2b97af764b8bb139193e1ea8c1b391d5767cd448efd40b83f9670c28e2b0825d1fd35a2942ac39e5332ae6ec071f79e26cf2b471d0e22229a4286b8bf96e014695c31f786624b1ab403a503b9073c280930905200946a44f0fa6136ed03576f58c5edbadd87ed5276291891c9b87b4353229d19005d5090be7a2cad8ddb74121322ff4804eee9b8384b9a394c4da5607a1d18180d9a010357c5343f984154fbf9d66edf38c61af39111bbdd800f642b93525e000a', false, NULL),
	(11, '2026-12-31 12:59:36.831733+00', 1, '\x28b52ffd204cad010064029199a6537461747573c410f1004000800006c4107e01c4109aa446726565a4536f6c6401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60b901a50b00f6d64b326049d31c307052411004540b021072148d964c1319476cd84ceed634fb23b6662c3a42d48e65edff7f9614fe1983218863f541003e0039000ee3b5777f907e98d22e7008050a12160db5bb01d4eeaeda250110613d245e3f911d1c4529952b55d5e9058d54953a3b92334abcc9b2a1b41d9c4484a29d00e141f379169e967b94109d9de0e90d8cad066b2416cd39148e2d6635c5965ab06577af0baf2bf77c3cbd79bc68ec60cd6e53afd11ab5188ca11c89a3290973024f7f502e92797af764b8fb329193e1e98b1d72469ebe9a11393603e1fe58c20a479e20a444f7078912aa0c7b4ef978ba81c8dd3baa30affc740e22229a4296b8bf866034813c2df77662531af402e502b9073c280930905200846a44f0fa6136ed034f6fd8e676dd2eb356b5558ac7643eeedecea4c82519005d5090be7a2cad8ddb74121322ff4804eee9b8384b9a394c4da5607a1d18180d9a010357c5343f984154fbf9d66edf38c61af39111bbdd800f642b93525e000a', false, NULL),
	(13, '2026-12-31 12:59:38.115225+00', 1, '\x28b52ffd2050cd0100a4029199a6537461747573c410f1004000800008c4107e01c4109aa446726565a8526573657276656401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60df010d0c0026974c334069db1cc380433ec3308c4181ff36aa46f1bb3b468badb1b0266b21fc66ae4a7a8503f79060db50e3ad25fa1bd81945d1bb1542003e003a00cfa3f0ead99ba32396b20b5ca20100090cb35475b15455972e1420c246285a478f219e252593a75cf369050f704d66ec09c649d122c307291be2513c69d209101e0451c72862b85af60725193bc1d51d18db28bb0a66618d0253d6d96529bb161455ce3e195a4feed8b87a430fb4d86dcc0db318ad310b5a58186b155a16a404eaad2362cb3e009dab77c786b3432230365c7db981f171f56dc6e3d78e047b63e826fcb8724ef2d89be34169b2eb1861e3ea061e67ef69e27c720e26265a3a86d85b4b6e8a38ae96bd9fd712060d7110d2cd710f680e125800a1005d5d4de3a4f910a83be83255a6eaacae45974223121b67ef274a20e4011e00451810425c033ccedae5a735025245e05eb05a69d399d031b9c4f6d760380bbd39664dd1607a49180d0dda060357c5343f984154fbf9d66edf38c61af39111bbdd800f642b93525e000a', false, NULL),
	(15, '2026-12-31 12:59:38.754398+00', 1, '\x28b52ffd2050cd0100a4029199a6537461747573c410f1004000800009c4107e01c4109aa446726565a8526573657276656401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60df01050c0026574c326049d31c307052411004540ba842c851345a324d641cb16133d93dba734ca9eaa22344ed5896de8ed64de475455c04c1097a41003e003b0010b2b7f8ee91d1cfb3b60b1ca2818284a650cccc286666c50b0220c27a50623ff339406525f75dab2e6c050faa26b776446ba4c4fae8c3da7680ca84229e00e1414fd7e759785aee9342b67682a73734c6ac49288ac5b5c6b1e5ac45b1a502306677bf0bb1efebba787a5b7a310c5c124d64aa35f1a11884138a158b511016e9b11f6adb3e409da7775786bb3b22b4323c7dbd466be3e9ab13f3cd7620dce3a372f21a4f524aa67b644c0add27bb56ba78ba81c6dd3b9a38bf2f0e2222daca07718f0dc928c2785aee0d674b18b443524747f97a409494c0024a05f062d59a84ee4490dec0cb313b6667b15a58358b485ddcbd619550c7031e00451810425c033ccedae5a735025245e05eb05a69d399d031b9c4f6d760380bbd39664dd1607a49180d0dda060357c5343f984154fbf9d66edf38c61af39111bbdd800f642b93525e000a', false, NULL),
	(17, '2026-12-31 12:59:39.393649+00', 1, '\x28b52ffd2050cd0100a4029199a6537461747573c410f1004000800010c4107e01c4109aa446726565a8526573657276656401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60df01150c0006574c335049db1c3053583333331510a0c37168267e77c768b13a2cacc96eaadb794a91bd1b41fbbe4016031fad95b763c39899497f0140003f003a000bb37dfb7374c494768143340020611963ed6e62edeeae65508008ec41791d4576708b4a2a57baaa6b058f5c933a7b927352de64f950da0e4e89d2b413203c0851b470c5daa394e8ec04576f602c18ac619486698da22dcc61cc5ad85a2cbbbcbd2ebcaedcb37175c67bde730d37097e96738a672d12abb02088492c68712e7ffd309bf601e95cbd7b32bc1d129193811b391f5767db0a91633b10ed8f259cf0e30a42496c7f8e28a5cab0e7948dab1b78bcbda789f3ca51cf0e22229a4286da5f4b708a38ae587bbbd812060d8112d20f720f7850125820a58065bb9a064a3522506f58d676dbaec37631bb148dc86cbcbddd9448c8551f00451810425c033ccedae5a735025245e05eb05a69d399d031b9c4f6d760380bbd39664dd1607a6f556b016334681c605c15d3fc600651ede75bbb7de3186bcc47460c77033e30ac4c4a790128', false, NULL),
	(19, '2026-12-31 12:59:42.804713+00', 1, '\x28b52ffd204cad010064029199a6537461747573c410f1004000800006c4107e01c4109aa4536f6c64a44672656502c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60b3015d0b00069649335069d31c3053583333331510600c23b668b464b4507070c366725b41f4897604fa32116a5940df761b0525df53cc9899497f013f003b003700ebefd0c1cf52ca052ed10000c2b2506b2da7d65a4b2d1609f0804528901fb90f8ea292ba95aaea70028756933a39ea1929706e3b50ca0f8e22a1684570d020970dd1c9079e8ec0b5e5188cd2dc63285e631096a01a534b5bedef5501725d9e8da73bc88d89242c9c6259b570bbaa310ba3a0630a15698ed396053076f3f706a2e7c2d3d9327a3e9ece98912b1922f10eb7e3641f4f314ae43b74c886ea469eb31b4f6778fc9da309e4751f9ecfa3f0c45e0c262698c68dbc43866204e1786aefec48962ce02676139707c0d80414740b8850950d9023265336d0985d7772c4f07776a6a49ba733cf85863c3d19005607d4ef1d576be3369d9021e25112097e8aef9e65cd1ca6a65230bd0e0c8c06cd8081ab629a1fcc20aafd7c6bb76f1c638df9c888dd6ec007b29549292f0005', false, NULL),
	(21, '2026-12-31 12:59:43.300338+00', 16, '\x28b52ffd6043032d03001403dc001099a743726561746564c410f200000000004000800001c4107eb0c0c0c0c0c00203040506070809101112131415161400002400d003803200a800400f00ca00a002003d002803800a00f400a00c002a00d00340d911ec073aa9c980a511043006', 0, NULL, false, NULL),
	(23, '2026-12-31 12:59:43.387556+00', 1, '\x28b52ffd204cad010064029199a6537461747573c410f2004000800012c4107e01c410b0a446726565a4536f6c6401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60ca014d0b00c61549326049da1c307052411004540b0210f23c7c5a1a2d09d468c8beec0aac9c699db1d21142ff58b66da3fede3d9b331641f041093e003b003800ef72c111b4960b1c620290e01ab3186389c518638bb9468008ed01911c51d81097755c78edba911740bd1eb7f2d4754264850d59cb0d11a1d2c42640781092ad9ce0ea0a1a976896044912af519e6b4f4b966b4bc131f7f7bb20f942ae8aab2b2e260c2b2c108c6d313142abc124cb529a44590d17a3838d3d5c19feee387465605057c6d51be38542ca0fc4bb843d1f907135a783becb056de9c2c9b5b6e2ea06187fe7e9f1fcc2886b142d5cb577da010e2222d84ed878972ccdc96171d5de395276346067b633210f90b30930e81630a54b11487ea86cf980e2529ef0f93bc7ea68e7ea72b6d3cfd5391900e7978caa05739b4ec010f12489843ec5d7ce52678e5d5329989e5ad506c0180d1a071857c5343f984154fbf9d66edf38c61af39111c3dd800f0c2b93525e000a', false, NULL),
	(25, '2026-12-31 12:59:43.460532+00', 3, '\x28b52ffd20e8ed010074029399a6537461747573c410f2004000800001c4107eb0a446726565a648696464656e01c0c00203080000a724a01714960a3aa9c980a511204400be', 3, '\x28b52ffd6020078d0c00f6964c326049d31c307052411004565660083935dbddd384401d1b6a9d4483b046fc3955308a049646d68e6eb3dd25b7b5c85114583540003e003d007039d5dc3836fe386b4f8021120090a004a4ee4ea4eeeed4cb0910414996f8673a07986ce4ba6bd3855ff0689adcfa88d66889d5d167ed1de032a1a827407810f5791458518d27856c3d0256584142d12845626189b650b4a5208aa5a512b37a71e3ab107fdd2b83155ecd6b1ed3ca51fd12d34097de629af4c814c959308735421facf07c8c500385b0c27f65e0c68f075a19fad1ea7833dd3c04a27174544e9c83152923b3716c4c0a5d275f2b65b0c2051cdcf8d104c2d73d0f8c31062e1813afd85a8f3970c19ceeb51c4444dc4ae7348e8764f4d0389c8f34f843d287745f88923630a0748084ee3c102fa9b737c0a88fa8bce40bdc3823003e40950bd27b407a01f32c81ca2e48c5012902ccbb70c92cf0d5d82a06fc6d436bc1dca6133544bc4b22f14ff1e5b30430644dd1607a3df01a1a0a07bc5675f8fc605a51ede75bbb7de3186bcc4746ec76033e90ad4c4a790128', false, NULL),
	(33, '2026-12-31 12:59:45.418189+00', 1, '\x28b52ffd2050cd0100a4029199a6537461747573c410f2004000800009c4107e01c410b0a446726565a8526573657276656401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60e6010d0c0016974c325049db1c30535833333315108a33a358277e77c768b13a2ceccbae57d9cca5c8de8da0bdaf93f5a3f593f2766c183333e92f41003e003b0010b6c7f8eeb1d1d1b3b60bdca10100094eb3987959cccc8b1b244004d6a0c48ee66380cb4aeebb765dd80a20ba26b7f644eba4c4fa28646d3340654a134f80f02051d7285a5c31f749255b3bc1d51798e630b628cce21cc635f630c46a6c251ab7bbdf45ecfbba32aede4b6c4d6b06d19cc48a0de32c0821146b692066415aeab11b6adb3e409fab775785bb3f22b42a5c9d3144abe3eaac15f3cd7e1cdce3a372f21c57524aa67b6c4c2add27bb56cab8ba01c7dd7b9a3cbf2f0e1e1edaca07718f2dc929d2b862ee0d674b18f443d24747f97a409494c0024a055c7dc1313f8c17e3e53852ba1341a3503489454130229571f78655421f0f1e00451880425c033c06db65ab350252c57597a2369dc2075879726bec2f7c71967473f89a4ac1f43a30301a340306ae8a697e3083a8f6f3adddbe718c35e6232376bb011fc85626a5bc0014', false, NULL),
	(35, '2026-12-31 12:59:46.056362+00', 1, '\x28b52ffd2050cd0100a4029199a6537461747573c410f2004000800011c4107e01c410b0a446726565a8526573657276656401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60e601150c00f6564c326049d31c30705241100454cb12401057345a324d641cb16133b9ade98631a5aa8b8e10b533edfff6bb8d94dc03912188bb4a41003d003a008dd9defd393a624abbc01d1a0090c09862ed2eb37677d736498008ac61791d45668016a554ae7455a81544e4aad4d9939cd3f226cb08a5cd002d519a760284070151c4b862ee514a747682ab2f24140da2d925c1b845e31a7b186235b6126ddbdd2be375e59e8dab33d30da2b5a6689cb69cc77849789dd56c374bd220287fdd309bf601f95cbd7b2adc1d3291536123723eaeceb69dc8b11f07f7c71256f871052125ba3f47945265d873cac6d50d3ceede53e579e5a8670e1e1e9a4296b8bf96e034715c31f78662531834044a483fc83de0414960819402aebee0761fb68bed5a2ca054230266e12812cc82684c66e3ee0d4d8a845c051f00451880425c033c06db65ab350252c57597a2369dc2075879726bec2f7c71967473f89a4ac1f4d4aa3600c668d038c0b82aa6f9c10ca2dacfb776fbc631d6988f8c18ee067c60589994f20250', false, NULL),
	(39, '2026-12-31 12:59:48.637162+00', 1, '\x28b52ffd204cad010064029199a6537461747573c410f2004000800013c4107e01c410b0a446726565a4536f6c6401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60c701950b0016564a325049db1c3053583333331510604c1c9a89dfdd61b2bf333adacbae17e8615465ef46d0be2f90f5f7f776fa9e62c6cc4cfa0b3f003c003900ecef72c111b4960bdc410220c1b56631c696c518638b298e00115a432239a290212e0bb9f0da75232f807a456ee5a9eb94c80a1bb296196242a5894d80f020efb4255b39c1d51538ae591c9334cb73104f698de696d216a330e5ef5741f2855c15574738a781911bc430b416e738ab3926b1606b98e5506254600bddb83a735df8fbf3e8bac0a0ae8cab37c6090a29371cde25ec19818cab3921f45d2e684b174eaeb5155737c0f83b4f91c62f8cb84691c2550b0e1e1ed84ee878972ccde9b1b86aef1c29431af033fb999007c8d90418740b98d2a508243754b67c8041340db3244ef1a88abf73ac907eae2e673f011b006470007ec1905a30b7e9440ba50f013f6e8dfb852fce92660e535329989e5ad506c0180d1a071857c5343f984154fbf9d66edf38c61af39111c3dd800f0c2b93525e000a', false, NULL),
	(27, '2026-12-31 12:59:43.486522+00', 1, '\x28b52ffd2050cd0100a4029199a6537461747573c410f2004000800004c4107e01c410b0a446726565a8526573657276656401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60e601fd0b0016974c326049d31c30705241100454cb12401057345a324d641cb16133d9bb96524fa9eaa22344ed5896defeef26723f672c82e0831242003e003b0010b2b7f8eed1d1cfb3b60bdca10100090c433133a398991533498008ab0111fb998f012a4bb9ef5a75612b70a8aadcda11ad1122d6471d6b9b01222614f104080f024fd7e751785aee9342b67682a747982d1606835818d7128ead662d8a2da560ccee7e1562dfd7b5f1740699d5986e4b6c4fc5b738aab5c442399225a1242ce9b11b6adb3e409ba777d785bb4326b42e3c7db143ebe3e9ab17f3cd6e1cdce3a3b2f21e4f5252a67b744c0add27bb56da78ba81c7dd3baa34bf2f0e1e1edaca27718f0dc968e2785aee0d6753183444524847f97a409494c0024a053c3de2989bc56ab16a4d427722488fb08582a1684c6ae3ee0d2b85421e1d00451880425c033c06db65ab350252c57597a2363d85c6936b637fe18bb3a49bc3d7540aa6d78181d1a0193070554cf3831944b59f6fedf68d63ac311f19b1db0df840b63229e505a0', false, NULL),
	(29, '2026-12-31 12:59:44.127359+00', 1, '\x28b52ffd2050cd0100a4029199a6537461747573c410f2004000800005c4107e01c410b0a446726565a8526573657276656401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60e6010d0c0016974c326049da1c30705241100454cb124010eff8b4344de839b1517bd915b87346ebd7958e10fac7b26dfb9bfd2e6c33064310779541003e003b0010b6c7f8ee91d1d1b3b60b1ca20100094bb3985959cccc8bdb234004e690c48ee66b80cb46eebb765dd80a20ba1e6eed89d62989f551c8da6e80c994269e00e14151d72852b862ee934ab67682ab332c0c2b8d258ae29cc535f6b0c46a6c291ab7bb5f85d8f7755d5c3d36fdba71189880980539b159f02dcc828c62598f16eab11d6adb3e409fab77d785bb3b20b42e5c9d31446be3eaac99f9663f10eef151f9f01a575246a67b644c2add27bb56bab8ba81c6dd7b7a787e5f0e2222dacaf7708f2dc909c2b862ee0d674718b443524747f97a409494c0024a055c9dc1313f8c17e3e53852ba1341539846a1248905a42eeedeb046a8e3011e00451880425c033c06db65ab350252c57597a2369dc2075879726bec2f7c71967473f89a4ac1f43a30301a340306ae8a697e3083a8f6f3adddbe718c35e6232376bb011fc85626a5bc0014', false, NULL),
	(31, '2026-12-31 12:59:44.77407+00', 1, '\x28b52ffd2050cd0100a4029199a6537461747573c410f2004000800006c4107e01c410b0a446726565a8526573657276656401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60e601150c0016d74c325049db1c30535833333315108a33a358277e77c768b13a2ceccbee7bd9cca5c8de8da0bdaf93b5e1b791f2766c183333e92f42003e003b0010b6c7f8ee91d1d1b3b60bdca101000909673133b398991737488008ac41891dcdc7009795dc77edbab0153ce89adcda13ad9312eba30f6b9b012a539a780284070151d728525c31f749255b3bc1d517d8c358d3280ce31e846b0c62cb6a6c251ab7bb5f45ecfbba2eaefe38085e1a8860a7b5e52ccb6345c8346be107b1202deab11b6adb3e40a1ab775785bb3b22b42a5c9df183d6c6d55937f3cd861cdce3a372f21a57524aa67b644c2add27bb56bab8ba81c6dd7b9a40bf2f0e1e1edaca07718f2dc929c2b862ee0d674b18b443524747f97a409494c0024a055c7dc131438c17e3f53c52ba13414b344e82519645a42eeedeb04aa8e3011e00451880425c033c06db65ab350252c57597a2369dc2075879726bec2f7c71967473f89a4ac1f43a30301a340306ae8a697e3083a8f6f3adddbe718c35e6232376bb011fc85626a5bc0014', false, NULL),
	(37, '2026-12-31 12:59:46.705332+00', 1, '\x28b52ffd2050cd0100a4029199a6537461747573c410f2004000800015c4107e01c410b0a446726565a8526573657276656401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60e6010d0c00f6164c326049d31c30705241100454cb12401057345a324d641cb16133d93dba734ca9eaa22344ed58ecd64dd670cbeb8ab808820f4a41003c003b00ec2dbe7b64f4f3aced02876800408262318a99138a995931830488b01e94d8cf7c0e5059c97dd7aa0b5bc183aac9ad1dd11a29b13efab0b61da032a18827407810cfb3f0b4dc27856ced044f6f601a63bc282de11a8563cb590a8a2dd518b3bbdf85d8f7755d3c7dc1c830b6b4c8d653cda26054b7b6a866b8290883308ffd50dbf601ea3cbdbb32dcdd11a195811fb4369ebeb897f9663b10eef15139798d272925d33d322685ee935d2b5d3cdd40e3ee1d4d9cdff7740d0e2222daca07718f0dc928c2785aee0d674b18b443524747f97a409494c0024a053cbdc1313b8bd562d53412ba1341c30cd3128ac2225217776f5825d4f1141f00451880425c033c06db65ab350252c57597a2369dc2075879726bec2f7c71967473f89a4ac1f4d4aa3600c668d038c0b82aa6f9c10ca2dacfb776fbc631d6988f8c18ee067c60589994f20250', false, NULL),
	(41, '2026-12-31 12:59:49.283512+00', 1, '\x28b52ffd204cad010064029199a6537461747573c410f2004000800014c4107e01c410b0a446726565a4536f6c6401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60c701850b0016d649325049db1c3053583333331510604c1c9a89dfdd61b2bf333a9ac9ee3be8615465ef46d0ac2fd0b7f5f753fa9e62c6cc4cfa0b3f003b003900ecef72c111b4960bdc4102204169cd628c298b31c61673508008ad21911c51c81097855c78edba9117387a456ee5a9eb94c80adb612d33c4844a139b00e141efb4255b39c1d515286d618d4b14ca53249e6b8d8658aeadc531f7f7ab20f942aeced5a1462218c790c2322e7630cd6a8904b31884cb825c8c0eb6ddb83a735df8fbf3e8bac01c5d19576f8c190a29371cde25ec19818cab3921f45d2e684b174eaeb59dab1b60fc9da748e317465ca348e1aa050e1e1ed84e08bd4b96e6f4585cb5778e94210df899fd4cc803e46c020cba054ce95204921b2a5b3ec02c4db32809c27954e7ef1c2ba49fabcbd94f1b006470007ec1905a30b7e9440ba50f013f6e8dfb852fce92660e535329989e5ad506c0180d1a071857c5343f984154fbf9d66edf38c61af39111c3dd800f0c2b93525e000a', false, NULL),
	(43, '2026-12-31 12:59:50.616659+00', 2, '\x28b52ffd2099f50100c4029299a744657461696c73c410f200000000004000800005c4107e01c410b0a85265736572766564c0c0c0c006060042243cc1fea053cd022c47b4a009', 0, NULL, false, NULL),
	(45, '2026-12-31 12:59:52.559956+00', 1, '\x28b52ffd2050cd0100a4029199a6537461747573c410f2004000800007c4107e01c410b0a446726565a8526573657276656401c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60ed01d50b0086564b326049d31c30705241100454318043c851345a324d641cb16133b9fb8cee849d53054788dab16c43dbdb7acbeb8ab808820f4a40003c003a0070f1df23a31f686d1738440300129c8262e684626656cc200122ac0725f633a183a3ace4c26bd5755a4143d5e4d68e688d9458216dac6d07479950c413203c084feb7d52c8d64ef0f406856569ad29ac3d457b6c3dd6a2d8520c63f6f7bb10fbc2ae8ba7378e6bd0b585259846c504a350dc9c530de39c8230c7610107e8e3e9dd95e1ef8e08ad0c4f5fdcd0da78fa6a37e1ec07c47b84544e60e3494ac97c8f8c49a10b65d74a174f37d0f87b4793c72f7cba3ecf420e2222da4a08798f0dc928c2785aefedcc96306887a48e8e12f68028298105940a787a83532424742702e6b618a3f02252177f6fa74aa8e3e9b11f6adb0e1d004518f0425c033c3edbe5ae35c253858f6a750a1f60e5c9adb1bff0c559d2cde16b2a05d3ebc0c068d00c18b82aa6f9c10ca2dacfb776fbc631d6988f8cd8ed067c205b9994f20250', false, NULL),
	(47, '2026-12-31 12:59:52.94868+00', 1, '\x28b52ffd2050cd0100a4029199a6537461747573c410f2004000800007c4107e01c410b0a85265736572766564a44672656502c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60b9017d0b00e6154a336049da1c307052411004540b0210d211d8448a2d09d468685bc836be186347c64aa343eb1f8b7d6bd1bfed659b311882b8ab043f003c003800edf0d2c151b4960b5c6201000acac25a6b0ad65a6bac3d28c0041781488e687c7898a56ebc96dd871938cdaa5b79ea3a21b2c676ace58707a1d2d42a488810a72dd9ca09beae60519aa260206f01190bf85ce312f61c5b78ed1dfe3248be916be3ebfc1620e9202761240ac649b2b0e7160a4ba04561d07b9e175d6cf9c0e11988ae0d5f77cde9faf8ba638546ca8d04bc8c3dabf8f89a93a2f0d2415bba7172adddf8ba81c7e179aa9adf18718d22862f0703102626d8ce08c14b96e604e1f87af0fc50a61c30339b999107c8d90e0dba054ce952048daa4ad3030272b6c3e1f9a954335f67ae0ddd7c5d72440d1a005607ecef1d5d6be3369de010511689a049090810f8fe59c2ccb1e5d40aa6d78181d1a0193070554cf3831944b59f6fedf68d63ac311f19b1db0df840b63229e505a0', false, NULL),
	(63, '2026-12-31 12:59:55.720045+00', 2, '\x28b52ffd209d4d020044039299a6537461747573c410f2004000800006c4107e01c410b0a85265736572766564a44672656502c0c0a648696464656e03c0c007004908e0a4202dd0a966019623a089157c01', 2, '\x28b52ffd606d04ed0c00f6574f326069d3623070524110041606200d5dc37a650f89fc8e2188504a1908cd99d608054caf6f67da7f6bc41211333d038320877b440041003c000b6220645e63768e9047cfda0fb0c443020486c2628c2d16638c2dc640001eb48a223e9a0f022e4bb9efda75e1133c74596efd44eba488f5d1c7da4340c5942616c141839365e2fba2d72862b06ace934ab6fe80951f9ca669ada1701cb7e038a64d5ab398b6180c63ec7c19e2ef7b755899c5c5a105fbe20dc662387f16845863414fa310ce8795422556feab039d5839be526f5fc0ce92085a1dacdcd8436bc4caed8df9e62712cef1516979112b2929d339422695ee93af953aac4c2062e7071397cbad7c50533f51f9ca1be663941eed3dd00264cc413071b99c52af73bc24a7088815e37c384f597089a412f9de10257d28a0348094ee34e0b054696220204afa702420604253457618926f35014f1fae0ae0b452b63240ca19c04a3d846ea82bd3ed06ec7f4797366eef0467445989a029020282efaf84d9d852b582bfce0746a1990e5c8d69becc20ea7e7eb5dba763bc988f4cec7683cfd94a94f2ba50', false, NULL),
	(81, '2026-12-31 12:59:56.886664+00', 1, '\x28b52ffd2050d50100b4029199a6537461747573c410f3004000800010c4107e01c410b003a446726565a8526573657276656401c0c0050040524d052c8d002102f005', 1, '\x28b52ffd60e6011d0c0086974d325049db1c30535833333315108a33a358277e77c768b13a2cacc9eebbc6c3a5c8de8da07d5f206b43c327e5edd8306666d25f42003f003c0010b6c7f8ee91d1d1b3b60bdca1010009cc9ac5cc89c5ccbc18010588c01a94d8d17c0c7059c97dd7ae0b5b0184aec9ad3dd13a29b13e0ab1b619a032a589274078102fea1a450a57cc7d52c9d64e70f587a3e044d3288ac5398b6bec6188d5d852346e77bf0ab1efebbab83a7418076a0862a046ac6ecd5b4b279895589a66412deab11b6adb3e409fab77d785bb3b22b42e5c1dc10ca1b57175c6cdcc37fb71708f8fcac96b5c492999ee9131a9749fec5ae9e2ea061a77ef69f2fc060e1e1edaca07b9c796e414615c31f786b3250cda21a9e3eaaca37c3d204a4a6001a502aefe70cc0fe3c578398e94ee44a0fe58dac29845a42eeedeb04aa8e3011d00451880425c0606069b60ab350252c57597a2363d85c6936b637fe18bb3a49bc3d7540aa617028cd1a0718071554cf3831944b59f6fedf68d63ac311f1931dc0df8c0b03229e505a0', false, NULL),
	(83, '2026-12-31 12:59:57.515657+00', 1, '\x28b52ffd2050d50100b4029199a6537461747573c410f3004000800012c4107e01c410b003a446726565a8526573657276656401c0c0050040524d052c8d002102f005', 1, '\x28b52ffd60e601350c0086d74d336049da1c30705241100454cb124050fef069699ad07362636b217b74e78cd6af2b1d21f48f65dbf6f73491b33963110427e80142003f003c0010b6c7f8ee71d1d1b3b60b1ca2818284c69ac5cc011633f362050210813d24b1a3f91ce0b290fbae5d17b602075d915b7ba2754a627dd4616d3bc0644a134f80f0202fea1a450b57cc7d52c9d64e70f5065616852d09b33867718d3d4c598dad44e376f7bb10fbbeae8aabc304b438bd400de3c4956014c762d698e5c0d72ca805eab11f6adb3e409fab775786bb371eb4325c5d6176d0cab83ae366e69bfd40b8c74765e431aea4844cf7b89854ba4f76ad547175038cbbf714797e030e2222daca07b9c796e4f4585c31f786b3210cba2169e3eaaca37c3d204a4a6001a502aedee0981fc68bf1721c29dd89606916c6344942f1a88abb37ac10da781e00451880425c0606069b60ab350252c57597a2369dc2075879726bec2f7c71967473f89a4ac1f44280311a340e30ae8a697e3083a8f6f3adddbe718c35e6232386bb011f185626a5bc0014', false, NULL),
	(49, '2026-12-31 12:59:53.912445+00', 4, '\x28b52ffd603300c50200a4039499a6537461747573c410f2004000800002c4107e01c410b0a648696464656ea44672656502c0c0a4536f6c64030303a6426f6f6b656403c0c00b0000921b534220af13a19210804141aaa067cd0a2c4740132bf802', 4, '\x28b52ffd60120a0d1000c6db593180a76903331a8419d886a169fb6959afeca015db18e99be596bfc73ec6c609837f7fbf0d284908518bec7dc4803668757d4d004a004b002b6a4cb4de61b3de65b31c4e4ae78d75ecb9f88763fc02da61015171ce628cc1c518638b390700064db2cc7f546f900b47b267bcb2fc03915d937c7fb2775ae6751b61fc0d72a9d2c41a2c5810ad288dd4d87351ad949dfebd56d1aa07303af64f9346677ffc7d3c0e5ab5d8d54af8be8156cd0019c83ccef212f14944d71aed2dd716e398ebd8f9607ef6bf8a56ddc0f7c839fd795e142feb47123c442d44fd1126b50a08ac0d40a55c0bcc97dcc74f40717fb2f4258fd0b15fde88855af5ff4db08d565d7f4e49a16343107b135a756391bd8c56ddbea95ebfe1107bbaa51367040f14ca63ea8e37bb1922638dc65663eb79986be6bcc734f21d30920a1095f75e9b1ec9e95eb480a83c4cddf11e741c062e0f42ae62520b25e47b83d371e98142f9c8cdb1e74b74822c5ab9d8013a20c002096866881d60c81712047f920fee41929809b59eeeaf8d160329a1160b20df0004d45d5386a491a104e96b35a4f4ee293b5369a09cc94c4273c8700bf20790920706e8bdb20b9036eea9d61b18250358a8c7d00d6fd9749b03f07787566cdcd4899a20dee548fc07be5c25ccc676542af8757e60b4666ee09a98e6bb1944b39f5fedf6cb31ce988f8ad8ed8a4fd90a94f22a50', false, NULL),
	(51, '2026-12-31 12:59:53.997985+00', 2, '\x28b52ffd209f250200d4029299a6537461747573c410f2004000800004c4107e01c410b0a85265736572766564a44672656502c0c003c0c0080057142471819382b440a79a05588e802656f005', 2, '\x28b52ffd609b041d0e00d69954335049e21c30535833333375d842c4403188b0ed6af76375347e0bdb6a1870bc01042c3ae8902fb0f6edff2edf53cc9899a9dd044a0045004500bc346ee1d9b8094a12948f1f3f154d490c6b028740900041711c332b8e99d9319c003c780fc86cca920e92c3b22b2fe6aed409a2ea1cd7f655ed854c2b6b8461ed202156757104070d0292b6b535f17686c5e3fb7240bf926a4b510a6f2fdeaa1566fbc0db1b9247599c074996f82c113ee8250e3ec740868fbf0ab3af6c9b78bb9c9ac75194254922c6f1938f8b020226ad0314d41a8056d73290b0f54adb17c3e35bb25965bcbddb2e54e8edb31f6c635de0f18c46b50b6f7f1c55bb78fbebc692564310f15356ea908b374a332b7e2aac5add118f4763544ec9e1fc1b2233f4d83d76cfc3f0ec240f3208376c6282cdc351227b611aa738d37113c2c6310c221e8fceec8d9f5dd1aba17883f12d599d2d6806ad0c2a3b2a206002090cd1d4030c716e1b23d7c1c5dac09c504b62166221da7159cc5325c64480160644210360a18e6d11e28ae97603f279c716376ee9c4664455100133020082efb6acc13052b582791d0c8c42331db812a6f9328328f5f3bdddbe3bc61bf3d189dd2ef095ad80525e0e0a', false, NULL),
	(53, '2026-12-31 12:59:54.081181+00', 2, '\x28b52ffd209745020064039299a84172636869766564c410f2004000800008c4107e01c410b0a446726565c0c0c0c099a6537461747573a648696464656e01c0c00600a10469814e350bb01c014daca00e', 1, '\x28b52ffd60b501650b0026164a335069d31c3053583333331510600c23b668b464b450707043ad8536d52347ed8c8835c6cd7c81fc6eb3f8bdbfa7983133531d043f003c0038006cdd1d3ef8594a79c0250e2440681ab5d652506bada55673003c60110be447eec3539452b752551f2798b4aad4c951cf6881737b42293fbc4542d18ae0a041cc5d3644271b783a82466316b31685856b2c5c6312a6508d29465bedee7501725d9e8ea7bfd6384bd14c188cb7ca618d558a6d8c6a2c20a39cf65edb4f679e0c778f40f464783a5b939e90a73366e44a9648b8c3ed5859c8538c14e90e1fb2a1ba91e76cc7d31d2077e7a82279dd87e7f32c3c050c262698c675dc21433182783c31777e92290b38123b129705c0d80d0aba0344a8ca029023265326e0985d7772e470777e93d291a74b86106a684919005607dcef1d596be3369da021e25912097f8aef9e6581716a2a05d3ebc0c068d00c18b82aa6f9c10ca2dacfb776fbc631d6988f8cd8ed067c205b9994f20250', false, NULL),
	(55, '2026-12-31 12:59:54.16254+00', 1, '\x28b52ffd206ddd010094029199a54d6f766564c410f200000000004000800009c410b00201a85265736572766564c0c0c4107e010600c013a4922b985253014b2304c004', 0, NULL, false, NULL),
	(57, '2026-12-31 12:59:54.24759+00', 2, '\x28b52ffd209d750200a4039299a6537461747573c410f2004000800010c4107e01c410b0a446726565a6426f6f6b656401c0c011a85265736572766564a44672656502c0c007008114a0b054d0b366059623a089157c01', 2, '\x28b52ffd609b04ad0d00461850344069db1cc380433ec3308cb12228655081e2d7768c3676a6a3bdeccef23ee6aaa45738700f09b6adad3f6ea2bf819d51147d770245003f003e002bc2de638ef7edb0d1909ba6267089060a12969bb5bb8bb5bbbb96450044e008056c48ba87b7264975755af5b502c85c934a5b9a545240ea26649afae1296424ed04080f022d4d9e5707358520862b6e97339a6823b8bac3829d668129164a7394c6f8e185c5782d6cd9db2b03ecea9a32aece0ec320843db840b85ae966f56398c5db4c557674cfdbfb51c97c5c1df6823903cce7eaddb4e1ed0f88491b1632a9e3eabccd4827fb9168876ec689735cc52891edb02167545d6c4a27e3ea051c6f0f8c79711a869fd274020509ec6062a2a7e822edb0a3284134fac99630e8479c8fabb386d1b50018e780ab3bb4dd8777f12ec759f6185579007604eda90d2c0a330b33022d208002098a8ae80124722b006a0cb2c9e1d20738eb48f02f17da29c1d05f90a4774bd9319584f24ae7ac086fac1a430a5aa381c3551273cb9c37fdb064a27f41516201bfc6b52d1543968b06c7bdb5b5c5185de3c2b812d3fc3483a8faf96cb75f8eb1623e2231dc05df871550ca0b4001', false, NULL),
	(59, '2026-12-31 12:59:54.950279+00', 1, NULL, 0, NULL, false, '[["Status", "f2000000-0000-4000-8000-000000000015", "7e000000-0000-4000-8000-000000000001", "b0000000-0000-4000-8000-000000000001", "Reserved", "Booked", 1, null, null]]'),
	(61, '2026-12-31 12:59:54.966094+00', 1, NULL, 0, NULL, false, '[["Timer", "f2000000-0000-4000-8000-000000000006", "7e000000-0000-4000-8000-000000000001", "b0000000-0000-4000-8000-000000000001", "Reserved", null, null, null, null]]'),
	(65, '2026-12-31 12:59:55.878079+00', 18, '\x28b52ffd60cb036d03004403dc001299a743726561746564c410f300000000004000800001c4107eb003c0c0c0c0c002030405060708091011121314151617181600002400d003803200a800400f00ca00a002003d002803800a00f400a00c002a00d003803200a800a0f7087601f96a72606904018c01', 0, NULL, false, NULL),
	(67, '2026-12-31 12:59:55.948104+00', 2, '\x28b52ffd209bdd010074029299a6537461747573c410f3004000800001c4107eb003a446726565a648696464656e01c0c0060700805380c2b240be9a1c581a014204e00b', 2, '\x28b52ffd606b04150c0066564b335049db1c30535833333375683266147bfe777798dcd8191dcd721bd5d175de007925468a9f05f4fd6d689dbea718999999bb093f003d003b00ecdabe858d4f4ce9052cc4810408ee61adb5046bad35d61809c0032751e027c90e11a391ca95b21a3d01d46c52e7ab9e9502273744e91d224552558be0a041bbdc5bd9149d37b06b11249cb660164ad3bc45f31607710c5b1c7396b6ecdbaa005ff993b16b5de340f0cfb3700e3176ccc360730ad670e261d212454b87906a68c8aefd27c3be7d3cf464d8b54c837a3aae902c0f81780bb9e3841dbb628cc8b7b0219baa1c3f673376ed00c7be7d35816ce5e9739a14028eb33091043912b3c32022e234b2f4169e8ad543e3917c64c11fb11f91bf00633728e80e10a92a0bc04be6e90930e6ab8e977c61df3e9a917eec5a191f003e40950bd27b407a01f32e5c320b7c35b68a017fdbd05a30b7e9440d11ef9248fc537cf92c010c595334985e12464383e680d7aa0e9f1f4c2baafd7c6bb76f1c638df9c888dd6ec007b29549292f0005', false, NULL),
	(69, '2026-12-31 12:59:55.970099+00', 1, '\x28b52ffd2050d50100b4029199a6537461747573c410f3004000800007c4107e01c410b003a446726565a8526573657276656401c0c0050040524d052c8d002102f005', 1, '\x28b52ffd60e6010d0c0056174d325049db1c30535833333315108a33a358277e77c768b13a2ceccbeebbc6c3a5c8de8da07d5f20c36f6b23e5edd8306666d25f42003f003c000dc2f618df3d2e3a7ad676813b340020019158cccc2c66e6c50b244004d6a0c48ee66380cb4aeebb765dd80a1e744d6eed89d64989f5d187b5cd0095294d3c01c283f7455da348e18ab94f2ad9da09aeee581e4e388fd234ee695c63105b5663cb69dcee7e1562dfd75571f5063e9c7618a6392d2e4463cf721823164326b12001b471f5d80db56d1fa0d0d5bbebc2dd1b115a17aebef08356c6d55923e69b0d39b8c747e5e431aea4944cf7b89854ba4f76ad547175038cbbf734811e0e1e1edaca07718f2dc929b2b862ee0d674b187443d2c6d55947f97a409494c0024a055cdde19821c68bf17a1e29dd8940ddc19eb6348a4855dcbd6195041d00451880425c0606069b60ab350252c57597a2363d85c6936b637fe18bb3a49bc3d7540aa6d78181d1a0193070554cf3831944b59f6fedf68d63ac311f19b1db0df840b63229e505a0', false, NULL),
	(73, '2026-12-31 12:59:56.724204+00', 1, '\x28b52ffd20458d010044029199a744657461696c73c410f300000000004000800008c4107e01c410b003c0c0c0c0c0040040524d052c8d104013', 0, NULL, false, NULL),
	(74, '2026-12-31 12:59:56.724435+00', 3, '\x28b52ffd20e64d020034039399a6537461747573c410f3004000800002c4107e01c410b003a446726565a648696464656e01c0c00305a4536f6c6401c0c00800002409e805856501493515b034028408c017', 3, '\x28b52ffd602e07150d00a6574e326067da1c307017044190010f4020f21e3e2d692f05e918da4ea233558a56c759690ca12fb38b46d6d1bb6773744b92e0e005430040003d009093d2c5c61af6643c8a187f40473428261cb31863088b31c6164b20000e1a04321fd5e8201776e498f1caf2081ebb1ef97eb27742e68df6c1f80e12a9d2c41e3460104ee718fd469142ab06bb5a09df1b68d5079484e5b1872c0a4c50a06b4e4b966b6b71cc35ecac309fe3efa2552fc943801e74d9e4b3dec3304b8194b796f898157d791db669d5f5734a0cd669d5ff5d68d8cd83bd0bad3a618fbd8d56ddfe6aac772260cf68e923365a51eaa8b027a35a2947fa7beda255136834ec4f8f93da46519607fa9b7f4e15134a9248664af7d866b24042e2984608f6bc44a707c665bd43c11b6a1b1a2f6052cb90c0da0054cab5611ee21ebfc022d7d3e8340c2720b04222a2d3017e4584abb7814059a1a0a90b2248dd9db2732a857212955d5371a6d734efaac5ac6e6b6cc5509f36ae00736b2764221ee549f0175f5ba91fb25a34b84b6634146d77e03a4cf3dd0ca2eae7b3dd7e39c68af988c46e577ccf56a294d78302', false, NULL),
	(75, '2026-12-31 12:59:56.724526+00', 1, '\x28b52ffd204ec5010094029199a6537461747573c410f3004000800004c4107e01c410b003a446726565a648696464656e01c0c0050040524d052c8d002102f005', 1, '\x28b52ffd60b301550b00069649326049da1c307052411004540b0210f23c7c5a9a26046a34b42db4db1706da91b1d22884feb1d8ffedbfd95eb619832188bb4a3f003b003800ecefd1d1115bdb040ec10000c2b2588cb16531c6d8620a14e0417b486247931be0b290cbd7ae0b3bc14357e4d69e689d9258993ed676034ca634b1080e1a049f54b2b50f5c1dc1a230cc318922f11889e79ad394e5da5238e6fe7e13625feedab8ba53200532e282f959566318cfe24e30ab3dcc62410e42c72ddd55e1ef8d03ad0a5757d843ebe3eaad99c9b31d88f7c85446f871252564be47c7a4d265d9b5d2c6d50b3cfede53c4f9e5a86b14255cb5170c2222da4a86de634b7272705cb5f786b3210bba91b491dc03a2a40b0a281520a53b19623fd4b66da071674b76fedeb0426873f5d9314a0bd4b97a19005607d4ef1d576be3369d9021e25112097e8aaf9da582216b8a06d34bc26868d03618b82aa6f9c10ca2dacfb776fbc631d6988f8cd8ed067c205b9994f20250', false, NULL),
	(77, '2026-12-31 12:59:56.798714+00', 2, '\x28b52ffd2089a5010024029299a743726561746564c410f400000000004000800001c4107eb004c0c0c0c0c0020600001247b00bc85793034b2304d004', 0, NULL, false, NULL),
	(79, '2026-12-31 12:59:56.867368+00', 1, '\x28b52ffd204ead010064029199a6537461747573c410f4004000800001c4107eb004a446726565a648696464656e01c0c0050040969a0c581a014204e00b', 1, '\x28b52ffd60b6014d0b00f65549317049d362fc790255d5911210ff17d62db291a4fc22449e58aeb803a86ad04306ffdfdba1b7926d8448ec98af2efdcf29023f003b003900cbceb1f1e7597b02864800400273d45a8b516bada516230910815112f1cf7c0e50d9c97dd7aa0bbf204255e5d647b44689581f8d587b07989850b4264078109e14b2f5089cac8059ac354e42d138018d6b0cc216d59852b4d5ec7c15e2ef7b6538992914cbdbd2b04503d5b2808e5a4c5ba82f8ea3240dc2f6581027ff95c1ce8f075a199cccac08ad8e2fe69b874038c74765e5399ca49c4ce7d89814ba4fbe56ca707201879d1f5520beef797d1e0527e6020e22226ee59338c743327a683831e7c3f949833f247dc8f785286903034a0748e8ce03f1947a7b038cfa88ca53be60e7c33aa10f27cfc70835d019005607e0ef1d5a6be3369da821e25d12897f8a2f9f2580216b8a06d34bc26868d01cf05ad5e1f3836945b59f6fedf68d63ac311f19b1db0df840b63229e505a0', false, NULL),
	(85, '2026-12-31 12:59:58.158313+00', 1, '\x28b52ffd2050d50100b4029199a6537461747573c410f3004000800015c4107e01c410b003a446726565a8526573657276656401c0c0050040524d052c8d002102f005', 1, '\x28b52ffd60e6012d0c0086974d325049db1c30535833333315108a33a358277e77c768b13a2ceccb5aaadb794a91bd1b417b5fa7476b436be5edd8306666d25f42003f003b0092b470dbbbbf464f4c6917b8430300129a9660bb8b60bbbb6c19488008ad41793d456690189554ae9455a91544924deaec4ace4a799365446933484aa4aa9d00e1413cf59ca6c557738f92a2b3137c7d6197699aa6241aa768dcd2a0c6b0a53167d9e5ee75f1ba724fc6d79fa879786967712204532cc34ce2e76111e225186409ebaf1b66d33e20a1af774f85bb3f22722a7c9dd98de4747cbd6d3f9163430eee8f259cb0e30b4249747f8d28a9cab0e7948caf1b70dcbdab09f41a0e1e1e9a4286b8bfa66015697c35f796624b18f403cac7d75b3fc83de0414960819402bebee076a1b6ac2d532820552302c43aed49280e233219776f694ae4e3011e00451880425c0606069b60ab350252c57597a2369dc2075879726bec2f7c71967473f89a4ac1f44280311a340e30ae8a697e3083a8f6f3adddbe718c35e6232386bb011f185626a5bc0014', false, NULL),
	(87, '2026-12-31 12:59:58.802024+00', 1, '\x28b52ffd2050d50100b4029199a6537461747573c410f3004000800016c4107e01c410b003a446726565a8526573657276656401c0c0050040524d052c8d002102f005', 1, '\x28b52ffd60e6012d0c0076974d336049da1c30705241100454cb124050fef069699ad07362636b217674e78cd6af2b1d21f48f657b9bfd18296c33064310c7ea0143003e003c00cfd320e3bfc74547d0da2e7088060a1216e616330758cccc8b15084004f690c48e26747896855c78edba4f2b70d015b9b5275aa72456481dd6b6c3934c69e209101e0430ea1a450b57ec7d52c9d64e70f586865bd330894bbc26f11a7398b21a5b4be3f6f7bb10fbc2ae8aab3ba8344d7330d1985e5061b71cc4cc821ec82da805eab11f6adb3e409dab775786bf371eb4325c5d6176d0cab83ae366269ced40bc4748650432aea484ccf7b89854ba5076ad547175038cbff714717e030e2222da4a08bdc796e4f4585cb1f77e6643187443d2c6d55947097b409494c0024a055cbde1313b8c17e3d53452ba13015b18e39245f1a88abff75321b4f11e00451880425c0606069b60ab350252c57597a2369dc20b20d8e456d85ff8e22ce9e6f0359582e985006334681c605c15d3fc600651ede75bbb7de3186bcc47460c77033e30ac4c4a790128', false, NULL),
	(89, '2026-12-31 13:00:04.184746+00', 1, NULL, 0, NULL, false, '[["Status", "f3000000-0000-4000-8000-000000000017", "7e000000-0000-4000-8000-000000000001", "b0000000-0000-4000-8000-000000000003", "Free", "Hidden", 0, null, null]]'),
	(91, '2026-12-31 13:00:26.487888+00', 1, '\x28b52ffd204ebd010084029199a6537461747573c410f2004000800016c4107e01c410b0a446726565a648696464656e01c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60b601650b00165649316049db62307052411004540b0210726ab6bbd352b03a1a09a5507b0c62de882a184502d3a19da6c5f75a6b3e8d4190837b3f003b003900cccfb1f1085a7b028648a02041d19ac5184b2cc6185bcc4100223489121f4de8f02c1bb9f0da759f2f70e89adcfa89d649891552c7da3b3cca94263601c283cf934ab61e819515348900029884a2708fb1b734485b966b4be198f3f35dc45ff8cab0f297371136cd39770b2eb1594cc330ab410eb420f73c0eb61462e5bf32f8f9f1402b0373687558b9b13313ce43209e23a472021d565246e6736c4c2a5d285f2b6558b980c3cf9f26105f18bd46d1c2aa050e22226e25849ee325393d34acdaf39ff948833f247d48f885286903034a0748e9ce03f1927a7b038cfa89ca4bbee0e73f35421f569e8f516a081a005607e0ef1d5a6be3369da821e25d12897f8a2f9f2580216b8a06d37bab5a0b18a341e300e3aa98e60733886a3fdfdaed1bc758633e3262b81bf081616552ca0b4001', false, NULL),
	(93, '2026-12-31 13:00:26.593912+00', 1, '\x28b52ffd204ebd010084029199a6537461747573c410f2004000800016c4107e01c410b0a648696464656ea44672656502c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60b601750b0016d649335069d31c3053583333331510600c23b666bb7bb450707043ad85ec8f9a99d911f625468465018db57e0c527e4f31636626fd053e003c003900fb76e8e0c751ca042e910080846531d4ee2ea8dd5db5cc0910614914c88f74104fd1487595aafa7841d36a5227473d23054ed70da50cf11409453b01c283edb2213a19c1d3152c631743a12caced368505590a8a2db5b0656faf0c90abe3d978ba62394ef3e0b24bc3d463014e2d2cb6500bc57394c3de636e054f970c21f4f07626a2a7c3363d1f4f5fcb0be9244324daa1eb38718fa71823b21d3a6443d5459eb31b4f2ff0783b4713c8ab7b783e0fc3d30a0e26269846e7b443866214e17862edfc24471a30139b898e1b60ec0706dd032254e501c892c9940d3426471d59c20d6fe73723cd3c9d793a34241a005607e0ef1d5a6be3369da821e25d12897f8a2f9f25cc1cdb4da9607a6a551b006334681c605c15d3fc600651ede75bbb7de3186bcc47460c77033e30ac4c4a790128', false, NULL),
	(95, '2026-12-31 13:00:26.716442+00', 1, NULL, 0, NULL, false, '[["Status", "f3000000-0000-4000-8000-000000000018", "7e000000-0000-4000-8000-000000000001", "b0000000-0000-4000-8000-000000000003", "Free", "Hidden", 0, null, null]]'),
	(97, '2026-12-31 13:00:26.740432+00', 1, NULL, 0, NULL, false, '[["Created", "f5000000-0000-4000-8000-000000000001", "7e000000-0000-4000-8000-000000000001", "b0000000-0000-4000-8000-000000000003"]]'),
	(99, '2026-12-31 13:00:26.840565+00', 1, '\x28b52ffd204ebd010084029199a6537461747573c410f1004000800005c4107e01c4109aa446726565a648696464656e01c0c00500a053cd022c4740132bf802', 1, '\x28b52ffd60b601650b0036164a335069d31c3053583333331510600c23b666bb7bb450707043ad93c86a083a6f46638d7161594061ffa37da7b763c39899a90e023f003d0038006cb91942fe384a2fc0120712202838d45aab516bada51673003c601605fc231dc453b4525da5aabe27a0acbad4f96867a480d32d85d2433c8584a215c14183ac592e44e70d381901c3681ac6a160306dadb66013b6500c530c66316eae0cf0d57d3e9c4c711cd079ec4da3c1d45b5f508e2b3414a5818e7298f718174efea7839b25113b1d9cccdcc2ce8893d91bd2c94f249aa1db787111a7182bb21942e442d5c5cfb90f270f88b8f9d165e2ea9ecfe761700a0c26264ea3739ae1a11845409c58f39f7c65c1257125d1bd01c67d50b01b2042551680b7ccd31378cc471b6f79839bff6665254e9687107ad84919005607e0ef1d5a6be3369da821e25d12897f8a2f9f2580216b8a06d34bc26868d03618b82aa6f9c10ca2dacfb776fbc631d6988f8cd8ed067c205b9994f20250', false, NULL);

INSERT INTO public.chessboard_migrations VALUES
	(1, '2026-12-31 12:59:27.794608+00'),
	(2, '2026-12-31 12:59:27.794608+00'),
	(3, '2026-12-31 12:59:27.794608+00'),
	(4, '2026-12-31 12:59:27.794608+00'),
	(5, '2026-12-31 12:59:27.794608+00'),
	(6, '2026-12-31 12:59:27.794608+00'),
	(7, '2026-12-31 12:59:27.794608+00'),
	(8, '2026-12-31 12:59:27.794608+00'),
	(9, '2026-12-31 12:59:27.794608+00'),
	(10, '2026-12-31 12:59:27.794608+00'),
	(11, '2026-12-31 12:59:27.794608+00'),
	(12, '2026-12-31 12:59:27.794608+00'),
	(13, '2026-12-31 12:59:27.794608+00'),
	(14, '2026-12-31 12:59:27.794608+00'),
	(15, '2026-12-31 12:59:27.794608+00'),
	(16, '2026-12-31 12:59:27.794608+00'),
	(17, '2026-12-31 12:59:27.794608+00');

INSERT INTO public.concerns OVERRIDING SYSTEM VALUE VALUES
	(1, 'sale-terminated', 'f2000000-0000-4000-8000-000000000013', 'de000000-0000-4000-8000-000000000001', '2026-12-31 12:59:51.28725+00', NULL, NULL, NULL),
	(2, 'second-sale', 'f2000000-0000-4000-8000-000000000014', 'de000000-0000-4000-8000-000000000002', '2026-12-31 12:59:51.922202+00', NULL, NULL, NULL);

INSERT INTO public.dead_letters OVERRIDING SYSTEM VALUE VALUES
	(1, 'chessboard', 'BookingCreatedEvent:aed6241d-352d-4ef2-85d0-96eebe01e217', 'f1000000-0000-4000-8000-000000000008', 'BookingCreatedEvent', 'aed6241d-352d-4ef2-85d0-96eebe01e217', 'de000000-0000-4000-8000-000000000002', '2025-03-01 00:00:30+00', '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e76310004c42464653030303030302d303030302d343030302d383030302d303030303030303030303032c501d57b224d6573736167654964223a202261656436323431642d333532642d346566322d383564302d393665656265303165323137222c2022437265617465644174223a2022323032352d30332d30315430303a30303a33302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266313030303030302d303030302d343030302d383030302d303030303030303030303038222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202266366365346338372d396534322d343632632d613935332d386630663765346161326361222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2cc2f4685c0', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', 'Reserved by deal de000000-0000-4000-8000-000000000001, not by deal de000000-0000-4000-8000-000000000002; waited for deal de000000-0000-4000-8000-000000000001''s release', 0, '2026-12-31 12:59:40.909168+00', NULL, NULL),
	(2, 'chessboard', 'BookingCreatedEvent:94b4632c-c37d-47cc-a0fd-075d7ca3e787', 'f1000000-0000-4000-8000-000000000012', 'BookingCreatedEvent', '94b4632c-c37d-47cc-a0fd-075d7ca3e787', 'de000000-0000-4000-8000-000000000001', '2025-03-01 00:00:10+00', '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e76310005c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501d57b224d6573736167654964223a202239346234363332632d633337642d343763632d613066642d303735643763613365373837222c2022437265617465644174223a2022323032352d30332d30315430303a30303a31302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266313030303030302d303030302d343030302d383030302d303030303030303030303132222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202239366437666434362d623939332d346464392d613430372d346232336534616365306336222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2cc2f490ec0', 'CHESSBOARD_PROPERTY_OBJECT_NOT_FOUND', 'unknown object', 0, '2026-12-31 12:59:41.027621+00', NULL, NULL),
	(4, 'chessboard', 'pin.crm.booking-created.v1/0@7:a16c76e0e321183e59dc70e185209d17', NULL, 'InvalidEvent', NULL, NULL, NULL, '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e76310007c0c40aff206e6f74204a534f4e90cf000001a2cc2f4e16c0', 'CHESSBOARD_CRM_EVENT_INVALID', 'JSON is malformed: invalid character (byte 0)', 0, '2026-12-31 12:59:41.982897+00', NULL, NULL),
	(3, 'chessboard', 'BookingCreatedEvent:eddee94b-e6c4-4163-9328-b0602ee7f452', 'f1000000-0000-4000-8000-000000000004', 'BookingCreatedEvent', 'eddee94b-e6c4-4163-9328-b0602ee7f452', 'de000000-0000-4000-8000-000000000002', '2025-03-01 00:00:40+00', '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e76310006c42464653030303030302d303030302d343030302d383030302d303030303030303030303032c501d57b224d6573736167654964223a202265646465653934622d653663342d343136332d393332382d623036303265653766343532222c2022437265617465644174223a2022323032352d30332d30315430303a30303a34302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266313030303030302d303030302d343030302d383030302d303030303030303030303034222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202232646334303330372d626165342d343966632d613538332d616237633032356263653238222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2cc2f4b95c0', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', 'BookingCreatedEvent cannot apply to a Sold object', 0, '2026-12-31 12:59:41.345285+00', '2026-12-31 12:59:42.710266+00', 'discarded by anna: test'),
	(5, 'chessboard', 'DealCompletedEvent:754c85ed-b0a4-4545-9f81-adfcc6bb66c1', 'f2000000-0000-4000-8000-000000000001', 'DealCompletedEvent', '754c85ed-b0a4-4545-9f81-adfcc6bb66c1', 'de000000-0000-4000-8000-000000000001', '2026-12-31 12:59:43.468828+00', '\x98b970696e2e63726d2e6465616c2d636f6d706c657465642e76310002c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501d97b224d6573736167654964223a202237353463383565642d623061342d343534352d396638312d616466636336626236366331222c2022437265617465644174223a2022323032362d31322d33315431323a35393a34332e3436383832382b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a20224465616c222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266323030303030302d303030302d343030302d383030302d303030303030303030303031222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022436f6d706c657465644174223a2022323032362d31322d33315431323a35393a34332e3436383832382b30303a3030222c20225072696365223a207b22416d6f756e74223a20393530303030302c202243757272656e63794964223a2022525542227d7d7d90cf000001a2cc2f630bc0', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', 'DealCompletedEvent cannot apply to a Hidden object', 0, '2026-12-31 12:59:47.349541+00', NULL, NULL),
	(6, 'chessboard', 'DealCompletedEvent:8374b10a-c943-4a02-b427-37b53aa0e38d', 'f2000000-0000-4000-8000-000000000002', 'DealCompletedEvent', '8374b10a-c943-4a02-b427-37b53aa0e38d', 'de000000-0000-4000-8000-000000000001', '2026-12-31 12:59:43.468843+00', '\x98b970696e2e63726d2e6465616c2d636f6d706c657465642e76310003c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501d97b224d6573736167654964223a202238333734623130612d633934332d346130322d623432372d333762353361613065333864222c2022437265617465644174223a2022323032362d31322d33315431323a35393a34332e3436383834332b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a20224465616c222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266323030303030302d303030302d343030302d383030302d303030303030303030303032222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022436f6d706c657465644174223a2022323032362d31322d33315431323a35393a34332e3436383834332b30303a3030222c20225072696365223a207b22416d6f756e74223a20393530303030302c202243757272656e63794964223a2022525542227d7d7d90cf000001a2cc2f6592c0', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', 'DealCompletedEvent cannot apply to a Hidden object', 0, '2026-12-31 12:59:47.994364+00', '2026-12-31 12:59:53.896177+00', 'applied: sold with no booking; its dead letter was closed by the return to sale'),
	(8, 'chessboard', 'BookingCreatedEvent:7d9cdce1-f1c0-42c2-afa4-96f136b5fd80', 'f2000000-0000-4000-8000-000000000004', 'BookingCreatedEvent', '7d9cdce1-f1c0-42c2-afa4-96f136b5fd80', 'de000000-0000-4000-8000-000000000002', '2026-12-31 12:59:50.62138+00', '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e7631000ec42464653030303030302d303030302d343030302d383030302d303030303030303030303032c501dc7b224d6573736167654964223a202237643963646365312d663163302d343263322d616661342d393666313336623566643830222c2022437265617465644174223a2022323032362d31322d33315431323a35393a35302e3632313338302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266323030303030302d303030302d343030302d383030302d303030303030303030303034222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202261356133616665332d666234622d343434372d393133622d656462373733613061326133222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2cc2f6fe5c0', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', 'Reserved by deal de000000-0000-4000-8000-000000000001, not by deal de000000-0000-4000-8000-000000000002; waited for deal de000000-0000-4000-8000-000000000001''s release', 0, '2026-12-31 12:59:51.973647+00', '2026-12-31 12:59:53.985236+00', 'applied: its dead letter was closed by the release'),
	(9, 'chessboard', 'pin.crm.booking-created.v1/0@21:f55e3a8b43a19f20fba6bc84954e9067', 'f3000000-0000-4000-8000-000000000009', 'InvalidEvent', NULL, NULL, NULL, '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e76310015c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501d67b224d6573736167654964223a202261303262663261342d643936372d343632392d626530312d353263666136393930633639222c2022437265617465644174223a2022323032362d31322d33315431323a35393a35362e3837313633392b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266333030303030302d303030302d343030302d383030302d303030303030303030303039222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202237393638313339652d353430632d343963622d623131622d353837343265376565636334222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a3030227d7d90cf000001a2cc2f924ac0', 'CHESSBOARD_CRM_EVENT_INVALID', 'Expected `datetime` with a timezone component - at `$.Payload.ReserveExpiresAt`', 0, '2026-12-31 12:59:59.442396+00', NULL, NULL),
	(7, 'chessboard', 'BookingConfirmedEvent:ccc4d5a2-b8a4-4833-816a-00df42816172', 'f2000000-0000-4000-8000-000000000003', 'BookingConfirmedEvent', 'ccc4d5a2-b8a4-4833-816a-00df42816172', 'de000000-0000-4000-8000-000000000001', '2026-12-31 12:59:43.46888+00', '\x98bc70696e2e63726d2e626f6f6b696e672d636f6e6669726d65642e76310001c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501a77b224d6573736167654964223a202263636334643561322d623861342d343833332d383136612d303064663432383136313732222c2022437265617465644174223a2022323032362d31322d33315431323a35393a34332e3436383838302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266323030303030302d303030302d343030302d383030302d303030303030303030303033222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e67457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2cc2f6d16c0', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', 'BookingConfirmedEvent cannot apply to a Hidden object', 0, '2026-12-31 12:59:49.916904+00', '2026-12-31 12:59:53.896177+00', 'applied: booked with no reservation; its dead letter was closed by the return to sale'),
	(11, 'chessboard', 'pin.crm.booking-created.v1/0@23:ad829ff5894d131fa6f9a2f24df12e15', 'f5000000-0000-4000-8000-000000000002', 'InvalidEvent', NULL, NULL, NULL, '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e76310017c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501d67b224d6573736167654964223a202239366437386462662d643130322d343766652d383163372d386564393337386632306431222c2022437265617465644174223a2022323032362d31322d33315431323a35393a35362e3837313637302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266353030303030302d303030302d343030302d383030302d303030303030303030303032222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202231366262363762382d646464622d343465642d623666642d366134326263343730396165222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a3030227d7d90cf000001a2cc2f974dc0', 'CHESSBOARD_CRM_EVENT_INVALID', 'Expected `datetime` with a timezone component - at `$.Payload.ReserveExpiresAt`', 0, '2026-12-31 13:00:00.723796+00', NULL, NULL),
	(12, 'chessboard', 'pin.crm.booking-created.v1/0@24:ea6b08d869dd9e777589dd2ebec22824', 'f3000000-0000-4000-8000-000000000011', 'InvalidEvent', NULL, NULL, NULL, '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e76310018c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501d67b224d6573736167654964223a202238366262333537612d653066332d343961652d383933652d633839643135383639386238222c2022437265617465644174223a2022323032362d31322d33315431323a35393a35362e3837313638352b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266333030303030302d303030302d343030302d383030302d303030303030303030303131222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202235376466653264362d326563362d343964322d613662382d636235623661336431643734222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a3030227d7d90cf000001a2cc2f99ccc0', 'CHESSBOARD_CRM_EVENT_INVALID', 'Expected `datetime` with a timezone component - at `$.Payload.ReserveExpiresAt`', 0, '2026-12-31 13:00:01.364139+00', NULL, NULL),
	(13, 'chessboard', 'pin.crm.deal-completed.v1/0@7:b6a179ef04f02d5f2aa4de14b0d3aac9', 'f3000000-0000-4000-8000-000000000010', 'InvalidEvent', NULL, NULL, NULL, '\x98b970696e2e63726d2e6465616c2d636f6d706c657465642e76310007c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501c97b224d6573736167654964223a202261313930343931312d393839312d343662372d616461382d396662373839663037333631222c2022437265617465644174223a2022323032362d31322d33315431323a35393a35362e3837313731322b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a20224465616c222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266333030303030302d303030302d343030302d383030302d303030303030303030303130222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022436f6d706c657465644174223a2022323032352d30332d30315431323a3030222c20225072696365223a207b22416d6f756e74223a20393530303030302c202243757272656e63794964223a2022525542227d7d7d90cf000001a2cc2f9ed7c0', 'CHESSBOARD_CRM_EVENT_INVALID', 'Invalid RFC3339 encoded datetime - at `$.Payload.CompletedAt`', 0, '2026-12-31 13:00:02.659074+00', NULL, NULL),
	(14, 'chessboard', 'pin.crm.booking-expired.v1/0@0:f81d93eb5cd83eca467a692319b18276', 'f3000000-0000-4000-8000-000000000012', 'InvalidEvent', NULL, NULL, NULL, '\x98ba70696e2e63726d2e626f6f6b696e672d657870697265642e76310000c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501a47b224d6573736167654964223a202235333365316664372d643334322d343366352d613963612d356362386638633263393365222c2022437265617465644174223a2022323032362d31322d33315431323a35393a35362e3837313732372b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266333030303030302d303030302d343030302d383030302d303030303030303030303132222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c20225068617365223a202252657365727665222c2022457870697265644174223a2022796573746572646179227d7d90cf000001a2cc2fa15cc0', 'CHESSBOARD_CRM_EVENT_INVALID', 'Invalid RFC3339 encoded datetime - at `$.Payload.ExpiredAt`', 0, '2026-12-31 13:00:03.304601+00', NULL, NULL),
	(10, 'chessboard', 'pin.crm.booking-created.v1/0@22:a16b6db629fd9c294cf66a3759f66263', 'f3000000-0000-4000-8000-000000000013', 'InvalidEvent', NULL, NULL, NULL, '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e76310016c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501d67b224d6573736167654964223a202262633061613736332d633436312d343834342d396437662d326538323736633363303436222c2022437265617465644174223a2022323032362d31322d33315431323a35393a35362e3837313635362b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266333030303030302d303030302d343030302d383030302d303030303030303030303133222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202234646137646438352d613935632d346634662d393531302d613835623262393730373834222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a3030227d7d90cf000001a2cc2f94ccc0', 'CHESSBOARD_CRM_EVENT_INVALID', 'Expected `datetime` with a timezone component - at `$.Payload.ReserveExpiresAt`', 0, '2026-12-31 13:00:00.084918+00', '2026-12-31 13:00:04.049552+00', 'discarded by anna: test'),
	(15, 'chessboard', 'BookingConfirmedEvent:d10a3833-c11a-4f3f-b29b-c2491cde61b6', 'f3000000-0000-4000-8000-000000000015', 'BookingConfirmedEvent', 'd10a3833-c11a-4f3f-b29b-c2491cde61b6', 'de000000-0000-4000-8000-000000000001', '2026-12-31 13:00:06.775703+00', '\x98bc70696e2e63726d2e626f6f6b696e672d636f6e6669726d65642e76310002c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501a77b224d6573736167654964223a202264313061333833332d633131612d346633662d623239622d633234393163646536316236222c2022437265617465644174223a2022323032362d31322d33315431333a30303a30362e3737353730332b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266333030303030302d303030302d343030302d383030302d303030303030303030303135222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e67457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2cc2faf05c0', 'CHESSBOARD_CRM_EVENT_SET_ASIDE', 'set aside by boris, with all that was created up to 2026-12-31 13:00:06Z', 0, '2026-12-31 13:00:08.139283+00', NULL, NULL),
	(16, 'chessboard', 'BookingCreatedEvent:fb8313b6-098e-4331-950c-835ed5d0bb9d', 'f3000000-0000-4000-8000-000000000014', 'BookingCreatedEvent', 'fb8313b6-098e-4331-950c-835ed5d0bb9d', 'de000000-0000-4000-8000-000000000001', '2026-12-31 13:00:06.77559+00', '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e76310019c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501dc7b224d6573736167654964223a202266623833313362362d303938652d343333312d393530632d383335656435643062623964222c2022437265617465644174223a2022323032362d31322d33315431333a30303a30362e3737353539302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266333030303030302d303030302d343030302d383030302d303030303030303030303134222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202239633434366136632d646538392d343062392d613662642d613332383435353435353935222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2cc2faf03c0', 'CHESSBOARD_CRM_EVENT_SET_ASIDE', 'set aside by boris, with all that was created up to 2026-12-31 13:00:06Z', 0, '2026-12-31 13:00:08.139283+00', NULL, NULL),
	(17, 'chessboard', 'BookingCreatedEvent:b48dd0f6-afbd-4af2-b844-092274b4f670', 'f5000000-0000-4000-8000-000000000003', 'BookingCreatedEvent', 'b48dd0f6-afbd-4af2-b844-092274b4f670', 'de000000-0000-4000-8000-000000000001', '2026-12-31 13:00:06.775658+00', '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e7631001ac42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501dc7b224d6573736167654964223a202262343864643066362d616662642d346166322d623834342d303932323734623466363730222c2022437265617465644174223a2022323032362d31322d33315431333a30303a30362e3737353635382b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266353030303030302d303030302d343030302d383030302d303030303030303030303033222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202238326330306139392d626339342d343236622d623263332d656633313738336463356564222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2cc2faf03c0', 'CHESSBOARD_CRM_EVENT_SET_ASIDE', 'set aside by boris, with all that was created up to 2026-12-31 13:00:06Z', 0, '2026-12-31 13:00:08.139283+00', NULL, NULL),
	(18, 'chessboard', 'BookingCancelledEvent:3f2ea668-30d6-48bb-a458-c73c637e2a3d', 'f3000000-0000-4000-8000-000000000016', 'BookingCancelledEvent', '3f2ea668-30d6-48bb-a458-c73c637e2a3d', 'de000000-0000-4000-8000-000000000001', '2026-12-31 13:00:06.775721+00', '\x98bc70696e2e63726d2e626f6f6b696e672d63616e63656c6c65642e76310003c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501767b224d6573736167654964223a202233663265613636382d333064362d343862622d613435382d633733633633376532613364222c2022437265617465644174223a2022323032362d31322d33315431333a30303a30362e3737353732312b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266333030303030302d303030302d343030302d383030302d303030303030303030303136222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031227d7d90cf000001a2cc2faf09c0', 'CHESSBOARD_CRM_EVENT_SET_ASIDE', 'set aside by boris, with all that was created up to 2026-12-31 13:00:06Z', 0, '2026-12-31 13:00:08.139283+00', NULL, NULL);

INSERT INTO public.deal_timeline OVERRIDING SYSTEM VALUE VALUES
	('de000000-0000-4000-8000-000000000003', 1, '2026-12-31 12:59:42.891075+00', '{"At": "2026-12-31T12:59:42.891157Z", "Kind": "DealCreated", "Step": null, "ByUserId": null, "ToStatus": "Draft", "DocumentId": null, "FromStatus": null}'),
	('de000000-0000-4000-8000-000000000003', 2, '2026-12-31 12:59:42.975578+00', '{"At": "2026-12-31T12:59:42.975694Z", "Kind": "DealStatusChanged", "Step": "Application/Application", "ByUserId": "ec0419eb-2250-5997-b5c8-ab5da5ebaa88", "ToStatus": "Application", "DocumentId": null, "FromStatus": "Draft"}'),
	('de000000-0000-4000-8000-000000000003', 3, '2026-12-31 12:59:43.094608+00', '{"At": "2026-12-31T12:59:43.094846Z", "Kind": "DocumentStatusChanged", "Step": null, "ByUserId": "a0000000-0000-4000-8000-000000000001", "ToStatus": "Uploaded", "DocumentId": "01a2cc2f-5278-75ec-8985-13340ae7daa0", "FromStatus": "Requested"}'),
	('de000000-0000-4000-8000-000000000003', 4, '2026-12-31 13:00:26.907934+00', '{"At": "2026-12-31T13:00:26.908014Z", "Kind": "DealStatusChanged", "Step": "Booking/Booking", "ByUserId": null, "ToStatus": "Booking", "DocumentId": null, "FromStatus": "Application"}');

INSERT INTO public.deal_views VALUES
	('de000000-0000-4000-8000-000000000003', 'messenger', 2, '{"tenant_id":"7e000000-0000-4000-8000-000000000001","is_tenant_final":true,"has_ended":false,"cards":1}', NULL),
	('de000000-0000-4000-8000-000000000003', 'notifications', 4, '{"tenant_id":"7e000000-0000-4000-8000-000000000001","is_tenant_final":true,"has_ended":false,"members":[{"UserId":"a0000000-0000-4000-8000-000000000001","Role":"Investor"},{"UserId":"a0000000-0000-4000-8000-000000000002","Role":"SellManager"}],"members_at":"2026-12-31T12:59:42.975694Z","announcements":[{"message_id":"01a2cc2f-5203-746d-97d9-4708994f2db9","created_at":"2026-12-31T12:59:42.975694Z","change":{"DealId":"de000000-0000-4000-8000-000000000003","TenantId":"7e000000-0000-4000-8000-000000000001","FromStepId":null,"ToStepId":"e5a58b4f-8a9b-5cd7-8f7a-bc96261c3b53","FromStepGroup":null,"ToStepGroup":"Application","FromStatus":"Draft","ToStatus":"Application","ChangedByUserId":"ec0419eb-2250-5997-b5c8-ab5da5ebaa88","ChangedAt":"2026-12-31T12:59:42.975694Z"},"told":["a0000000-0000-4000-8000-000000000001","a0000000-0000-4000-8000-000000000002"]}],"documents":{"01a2cc2f-5278-75ec-8985-13340ae7daa0":{"changed_at":"2026-12-31T12:59:43.094846Z","statuses":["Uploaded"]}}}', NULL),
	('de000000-0000-4000-8000-000000000004', 'notifications', 1, '{"tenant_id":null,"is_tenant_final":false,"has_ended":false,"members":[],"members_at":null,"announcements":[],"documents":{}}', '2026-12-31 13:00:23.740136+00'),
	('de000000-0000-4000-8000-000000000004', 'messenger', 1, '{"tenant_id":"7e000000-0000-4000-8000-000000000001","is_tenant_final":false,"has_ended":false,"cards":1}', NULL);

INSERT INTO public.deals VALUES
	('de000000-0000-4000-8000-000000000003', 3, '{"Step": {"Name": "Booking", "Group": "Booking"}, "Terms": {"ContractType": null, "PaymentMethod": "Mortgage"}, "DealId": "de000000-0000-4000-8000-000000000003", "Status": "Booking", "Members": [{"Role": "Investor", "UserId": "a0000000-0000-4000-8000-000000000001"}, {"Role": "SellManager", "UserId": "a0000000-0000-4000-8000-000000000002"}], "TenantId": "7e000000-0000-4000-8000-000000000001", "UpdatedAt": "2026-12-31T13:00:26.908014Z", "CancelReason": null, "PropertyObjectId": "f1000000-0000-4000-8000-000000000001"}', NULL);

INSERT INTO public.deliveries OVERRIDING SYSTEM VALUE VALUES
	('de000000-0000-4000-8000-000000000003', 1, 'pin.notifications.notification-created.v1', '{"MessageId":"01a2cc2f-526b-70ec-bbde-85c01eeebbbf","CreatedAt":"2026-12-31T12:59:43.083302Z","Version":1,"AggregateId":"de000000-0000-4000-8000-000000000003","AggregateType":"Deal","CorrelationId":"01a2cc2f-51ff-70f2-b837-94abcff18a20","Payload":{"DealId":"de000000-0000-4000-8000-000000000003","TenantId":"7e000000-0000-4000-8000-000000000001","SourceMessageId":"01a2cc2f-5203-746d-97d9-4708994f2db9","ChangedAt":"2026-12-31T12:59:42.975694Z","ToStatus":"Application","Text":"Сделка передана застройщику: этап «Заявка»","RecipientUserId":"a0000000-0000-4000-8000-000000000001","ToStepGroup":"Application","DocumentId":null,"DocumentType":null}}', '2026-12-31 12:59:43.083511+00'),
	('de000000-0000-4000-8000-000000000003', 2, 'pin.messenger.deal-card-created.v1', '{"MessageId":"01a2cc2f-5262-7634-9c5a-e8463a2a6af2","CreatedAt":"2026-12-31T12:59:43.074068Z","Version":1,"AggregateId":"de000000-0000-4000-8000-000000000003","AggregateType":"Deal","CorrelationId":"01a2cc2f-51ff-70f2-b837-94abcff18a20","Payload":{"DealId":"de000000-0000-4000-8000-000000000003","TenantId":"7e000000-0000-4000-8000-000000000001","SourceMessageId":"01a2cc2f-5203-746d-97d9-4708994f2db9","ChangedAt":"2026-12-31T12:59:42.975694Z","ToStatus":"Application","Text":"Сделка передана застройщику: этап «Заявка»","Sequence":1,"ToStepGroup":"Application","ChangedByUserId":"ec0419eb-2250-5997-b5c8-ab5da5ebaa88"}}', '2026-12-31 12:59:43.076646+00'),
	('de000000-0000-4000-8000-000000000003', 3, 'pin.notifications.notification-created.v1', '{"MessageId":"01a2cc2f-527d-70f6-ad93-fa27c4e85ba5","CreatedAt":"2026-12-31T12:59:43.101220Z","Version":1,"AggregateId":"de000000-0000-4000-8000-000000000003","AggregateType":"Deal","CorrelationId":"01a2cc2f-51ff-70f2-b837-94abcff18a20","Payload":{"DealId":"de000000-0000-4000-8000-000000000003","TenantId":"7e000000-0000-4000-8000-000000000001","SourceMessageId":"01a2cc2f-5203-746d-97d9-4708994f2db9","ChangedAt":"2026-12-31T12:59:42.975694Z","ToStatus":"Application","Text":"Сделка передана застройщику: этап «Заявка»","RecipientUserId":"a0000000-0000-4000-8000-000000000002","ToStepGroup":"Application","DocumentId":null,"DocumentType":null}}', '2026-12-31 12:59:43.101658+00'),
	('de000000-0000-4000-8000-000000000003', 4, 'pin.notifications.notification-created.v1', '{"MessageId":"01a2cc2f-52ce-75a7-be1a-e589387fa156","CreatedAt":"2026-12-31T12:59:43.182507Z","Version":1,"AggregateId":"de000000-0000-4000-8000-000000000003","AggregateType":"Deal","CorrelationId":"01a2cc2f-5276-751c-8ec7-0824fef2b3ec","Payload":{"DealId":"de000000-0000-4000-8000-000000000003","TenantId":"7e000000-0000-4000-8000-000000000001","SourceMessageId":"01a2cc2f-527c-76cd-b64c-14dcf5673779","ChangedAt":"2026-12-31T12:59:43.094846Z","ToStatus":"Uploaded","Text":"Документ «Паспорт клиента» загружен","RecipientUserId":"a0000000-0000-4000-8000-000000000001","ToStepGroup":null,"DocumentId":"01a2cc2f-5278-75ec-8985-13340ae7daa0","DocumentType":"ClientPassport"}}', '2026-12-31 12:59:43.182707+00'),
	('de000000-0000-4000-8000-000000000004', 5, 'pin.messenger.deal-card-created.v1', '{"MessageId":"01a2cc2f-f15e-74ff-b1a2-796c4c8e81a1","CreatedAt":"2026-12-31T13:00:23.774045Z","Version":1,"AggregateId":"de000000-0000-4000-8000-000000000004","AggregateType":"Deal","CorrelationId":null,"Payload":{"DealId":"de000000-0000-4000-8000-000000000004","TenantId":"7e000000-0000-4000-8000-000000000001","SourceMessageId":"68fced6f-fd94-4c53-a0d0-fb6abf643054","ChangedAt":"2025-03-01T00:00:10Z","ToStatus":"Booking","Text":"Сделка перешла на этап «Бронирование», статус: бронь","Sequence":1,"ToStepGroup":"Booking","ChangedByUserId":null}}', '2026-12-31 13:00:23.77471+00');

INSERT INTO public.documents VALUES
	('01a2cc2f-5278-75ec-8985-13340ae7daa0', 1, '{"DealId": "de000000-0000-4000-8000-000000000003", "Status": "Uploaded", "TenantId": "7e000000-0000-4000-8000-000000000001", "UpdatedAt": "2026-12-31T12:59:43.094846Z", "DocumentId": "01a2cc2f-5278-75ec-8985-13340ae7daa0", "DocumentType": "ClientPassport", "RejectReason": null}', DEFAULT);

INSERT INTO public.edit_log OVERRIDING SYSTEM VALUE VALUES
	(31, '2026-12-31 13:00:26.484772+00', 'Hide', 'anna', 'root', '', 'chessboard', 'f2000000-0000-4000-8000-000000000016', NULL, 'applied', 'Free', 'Hidden'),
	(32, '2026-12-31 13:00:26.587313+00', 'Unhide', 'anna', 'root', '', 'chessboard', 'f2000000-0000-4000-8000-000000000016', NULL, 'applied', 'Hidden', 'Free'),
	(33, '2026-12-31 13:00:26.680821+00', 'PauseSweep', 'boris', 'root', 'outage', 'chessboard', NULL, NULL, 'applied', NULL, NULL),
	(34, '2026-12-31 13:00:26.832657+00', 'Hide', 'anna', 'root', 'repairs', 'chessboard', 'f1000000-0000-4000-8000-000000000005', NULL, 'applied', 'Free', 'Hidden');

INSERT INTO public.gaps OVERRIDING SYSTEM VALUE VALUES
	(1, 'chessboard', 'pin.crm.booking-expired.v1', 0, 'records-deleted', 0, 7, NULL, '2026-12-31 13:00:26.515036+00', NULL, NULL);

INSERT INTO public.history_20270102 VALUES
	('f1000000-0000-4000-8000-000000000002', 1, '2026-12-31 12:59:34.930968+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, 'b2e7542d-960b-46d1-855e-356189316080', '2025-03-01 00:00:10+00', 0, 0, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-3281-7295-9bbe-b110d2793e32', 1, NULL, NULL, '0f0f8804-09cf-41fe-9825-58465f69171f', 239059389, NULL),
	('f1000000-0000-4000-8000-000000000003', 2, '2026-12-31 12:59:35.536821+00', 'chessboard', 'BookingConfirmedEvent', 'applied', 'booked with no reservation', NULL, 'out-of-order', NULL, 'e03fabbb-b178-4622-a3ba-37da132f5d49', '2025-03-01 00:00:20+00', 0, 0, 'de000000-0000-4000-8000-000000000001', 'Free', 'Booked', '2099-01-01 00:00:00+00', '01a2cc2f-34f0-7765-859d-7c1c681e92ed', 1, NULL, NULL, NULL, 925135915, NULL),
	('f1000000-0000-4000-8000-000000000004', 3, '2026-12-31 12:59:36.229182+00', 'chessboard', 'DealCompletedEvent', 'applied', 'sold with no booking', NULL, 'out-of-order', NULL, '2472733d-78d0-4b75-818c-215f851294be', '2025-03-01 00:00:30+00', 0, 0, 'de000000-0000-4000-8000-000000000001', 'Free', 'Sold', NULL, '01a2cc2f-3794-73f4-a564-79bb1980a7d4', 1, NULL, NULL, NULL, 463048733, NULL),
	('f1000000-0000-4000-8000-000000000006', 4, '2026-12-31 12:59:36.82931+00', 'chessboard', 'DealCompletedEvent', 'applied', 'sold with no booking', NULL, 'out-of-order', NULL, '3035d551-723b-4439-9a12-cd52a4da53e4', '2025-03-01 00:00:30+00', 0, 1, 'de000000-0000-4000-8000-000000000001', 'Free', 'Sold', NULL, '01a2cc2f-39fc-7271-b38d-300b29a36adb', 1, NULL, NULL, NULL, 1993032155, NULL),
	('f1000000-0000-4000-8000-000000000007', 5, '2026-12-31 12:59:37.478836+00', 'chessboard', 'BookingCancelledEvent', 'skipped-no-hold', 'this deal holds nothing here', NULL, NULL, NULL, '23a5a726-34e7-45a5-a427-f34b875f899f', '2025-03-01 00:00:20+00', 0, 0, 'de000000-0000-4000-8000-000000000001', 'Free', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2042683407, NULL),
	('f1000000-0000-4000-8000-000000000008', 6, '2026-12-31 12:59:38.114079+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, '3b96ab92-803a-4580-9f89-5e3bf9dbb18e', '2025-03-01 00:00:10+00', 0, 1, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-3f01-736f-8dd7-89aad114fcfe', 1, NULL, NULL, '091ec09d-9adb-443a-8a66-7b40111074a6', 647826581, NULL),
	('f1000000-0000-4000-8000-000000000009', 7, '2026-12-31 12:59:38.753037+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, 'e4b04075-966b-456f-811b-14811fce6a51', '2025-03-01 00:00:10+00', 0, 2, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-4180-70f2-bd59-2d573c441e39', 1, NULL, NULL, '344b0ed7-ec4a-48a1-a690-94b06b5bc64f', 1796887469, NULL),
	('f1000000-0000-4000-8000-000000000010', 8, '2026-12-31 12:59:39.392755+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, '65c1d924-115c-4591-9854-b65a8c8d8bfb', '2025-03-01 00:00:10+00', 0, 3, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-43ff-7046-b5cc-ba49a9cddbd8', 1, NULL, NULL, 'e937631c-01d4-42f7-bf8a-b43ff5476d5e', 443586674, NULL),
	('f1000000-0000-4000-8000-000000000008', 9, '2026-12-31 12:59:40.046669+00', 'chessboard', 'BookingCreatedEvent', 'waiting', 'waiting for deal de000000-0000-4000-8000-000000000001''s release', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', NULL, NULL, 'aed6241d-352d-4ef2-85d0-96eebe01e217', '2025-03-01 00:00:30+00', 0, 4, 'de000000-0000-4000-8000-000000000002', 'Reserved', NULL, NULL, NULL, NULL, NULL, NULL, 'f6ce4c87-9e42-462c-a953-8f0f7e4aa2ca', 1187874637, NULL),
	('f1000000-0000-4000-8000-000000000012', 10, '2026-12-31 12:59:40.697578+00', 'chessboard', 'BookingCreatedEvent', 'waiting', 'unknown object; retry 1 of 1 is scheduled', 'CHESSBOARD_PROPERTY_OBJECT_NOT_FOUND', NULL, NULL, '94b4632c-c37d-47cc-a0fd-075d7ca3e787', '2025-03-01 00:00:10+00', 0, 5, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '96d7fd46-b993-4dd9-a407-4b23e4ace0c6', 14762310, NULL),
	('f1000000-0000-4000-8000-000000000008', 11, '2026-12-31 12:59:40.909897+00', 'chessboard', 'BookingCreatedEvent', 'dead-lettered', 'Reserved by deal de000000-0000-4000-8000-000000000001, not by deal de000000-0000-4000-8000-000000000002; waited for deal de000000-0000-4000-8000-000000000001''s release', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', NULL, NULL, 'aed6241d-352d-4ef2-85d0-96eebe01e217', '2025-03-01 00:00:30+00', 0, 4, 'de000000-0000-4000-8000-000000000002', 'Reserved', NULL, NULL, NULL, NULL, NULL, NULL, 'f6ce4c87-9e42-462c-a953-8f0f7e4aa2ca', 1187874637, NULL),
	('f1000000-0000-4000-8000-000000000012', 12, '2026-12-31 12:59:41.028715+00', 'chessboard', 'BookingCreatedEvent', 'dead-lettered', 'unknown object', 'CHESSBOARD_PROPERTY_OBJECT_NOT_FOUND', NULL, NULL, '94b4632c-c37d-47cc-a0fd-075d7ca3e787', '2025-03-01 00:00:10+00', 0, 5, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '96d7fd46-b993-4dd9-a407-4b23e4ace0c6', 14762310, NULL),
	('f1000000-0000-4000-8000-000000000004', 13, '2026-12-31 12:59:41.346284+00', 'chessboard', 'BookingCreatedEvent', 'dead-lettered', 'BookingCreatedEvent cannot apply to a Sold object', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', NULL, NULL, 'eddee94b-e6c4-4163-9328-b0602ee7f452', '2025-03-01 00:00:40+00', 0, 6, 'de000000-0000-4000-8000-000000000002', 'Sold', NULL, NULL, NULL, NULL, NULL, NULL, '2dc40307-bae4-49fc-a583-ab7c025bce28', 837072943, NULL),
	('f1000000-0000-4000-8000-000000000004', 14, '2026-12-31 12:59:42.716464+00', 'chessboard', 'Discard', 'applied', 'dead letter 3 (BookingCreatedEvent): test', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000002', NULL, NULL, NULL, NULL, NULL, 'root', NULL, NULL, NULL, NULL),
	('f1000000-0000-4000-8000-000000000006', 15, '2026-12-31 12:59:42.800114+00', 'chessboard', 'Relist', 'applied', 'terminated', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Sold', 'Free', NULL, '01a2cc2f-514d-7672-aa48-a65483f72ed4', 2, 'root', NULL, NULL, NULL, 'Operator'),
	('de000000-0000-4000-8000-000000000003', 16, '2026-12-31 12:59:42.99423+00', 'messenger', 'DealCreatedEvent', 'applied', 'the deal''s tenant is known', NULL, NULL, NULL, '01a2cc2f-51ae-72e6-954c-09e9bcc33f19', '2026-12-31 12:59:42.891157+00', 0, 0, 'de000000-0000-4000-8000-000000000003', NULL, NULL, NULL, NULL, NULL, NULL, '01a2cc2f-51aa-76c3-a696-ec2853d1835c', NULL, 1819239878, NULL),
	('de000000-0000-4000-8000-000000000003', 17, '2026-12-31 12:59:43.042748+00', 'notifications', 'DealCreatedEvent', 'applied', '', NULL, NULL, NULL, '01a2cc2f-51ae-72e6-954c-09e9bcc33f19', '2026-12-31 12:59:42.891157+00', 0, 0, 'de000000-0000-4000-8000-000000000003', NULL, NULL, NULL, NULL, NULL, NULL, '01a2cc2f-51aa-76c3-a696-ec2853d1835c', NULL, 1819239878, NULL),
	('de000000-0000-4000-8000-000000000003', 18, '2026-12-31 12:59:43.085313+00', 'notifications', 'DealStageChangedEvent', 'applied', '', NULL, NULL, NULL, '01a2cc2f-5203-746d-97d9-4708994f2db9', '2026-12-31 12:59:42.975694+00', 0, 0, 'de000000-0000-4000-8000-000000000003', 'Draft', 'Application', NULL, NULL, NULL, NULL, '01a2cc2f-51ff-70f2-b837-94abcff18a20', NULL, 712639707, NULL),
	('de000000-0000-4000-8000-000000000003', 19, '2026-12-31 12:59:43.0866+00', 'messenger', 'DealStageChangedEvent', 'applied', '', NULL, NULL, NULL, '01a2cc2f-5203-746d-97d9-4708994f2db9', '2026-12-31 12:59:42.975694+00', 0, 0, 'de000000-0000-4000-8000-000000000003', 'Draft', 'Application', NULL, NULL, NULL, NULL, '01a2cc2f-51ff-70f2-b837-94abcff18a20', NULL, 712639707, NULL),
	('de000000-0000-4000-8000-000000000003', 20, '2026-12-31 12:59:43.103188+00', 'notifications', 'DealMembersChangedEvent', 'applied', 'new members were told of stage changes that overtook this list', NULL, NULL, NULL, '01a2cc2f-5204-776d-b156-b5e84e9bff0a', '2026-12-31 12:59:42.975694+00', 0, 0, 'de000000-0000-4000-8000-000000000003', NULL, NULL, NULL, NULL, NULL, NULL, '01a2cc2f-51ff-70f2-b837-94abcff18a20', NULL, 1440429503, NULL),
	('de000000-0000-4000-8000-000000000003', 21, '2026-12-31 12:59:43.184025+00', 'notifications', 'DocumentStatusChangedEvent', 'applied', '', NULL, NULL, NULL, '01a2cc2f-527c-76cd-b64c-14dcf5673779', '2026-12-31 12:59:43.094846+00', 0, 0, 'de000000-0000-4000-8000-000000000003', 'Requested', 'Uploaded', NULL, NULL, NULL, NULL, '01a2cc2f-5276-751c-8ec7-0824fef2b3ec', NULL, 2129526654, NULL),
	('f2000000-0000-4000-8000-000000000012', 22, '2026-12-31 12:59:43.383643+00', 'chessboard', 'Import', 'applied', 'sold outside the CRM', NULL, NULL, 'talent', NULL, NULL, NULL, NULL, NULL, 'Free', 'Sold', NULL, '01a2cc2f-5395-738f-bcc8-1cab76e83c25', 1, 'root', NULL, NULL, NULL, 'Talent'),
	('f2000000-0000-4000-8000-000000000001', 23, '2026-12-31 12:59:43.456875+00', 'chessboard', 'Hide', 'applied', 'repairs', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2cc2f-53de-762b-ac76-b01f106b7b72', 1, 'root', NULL, NULL, NULL, 'Developer'),
	('f2000000-0000-4000-8000-000000000002', 24, '2026-12-31 12:59:43.456875+00', 'chessboard', 'Hide', 'applied', 'repairs', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2cc2f-53de-762b-ac76-b0200f39cf3b', 1, 'root', NULL, NULL, NULL, 'Developer'),
	('f2000000-0000-4000-8000-000000000003', 25, '2026-12-31 12:59:43.456875+00', 'chessboard', 'Hide', 'applied', 'repairs', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2cc2f-53de-762b-ac76-b021ed639c63', 1, 'root', NULL, NULL, NULL, 'Developer'),
	('f2000000-0000-4000-8000-000000000004', 26, '2026-12-31 12:59:43.484963+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, '27a91173-29f4-4389-b9e4-72e885e8e2ac', '2026-12-31 12:59:43.468672+00', 0, 8, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-53fb-7599-b3ad-a9d39e4914c2', 1, NULL, NULL, 'e5e16f30-cef9-4410-91bd-345216c22a4e', 106713554, NULL),
	('f2000000-0000-4000-8000-000000000005', 27, '2026-12-31 12:59:44.125681+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, 'abb40ce4-81ee-42e4-8ec3-1849d19e6dd4', '2026-12-31 12:59:43.468742+00', 0, 9, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-567c-75ac-8d9b-7b3c798eae8d', 1, NULL, NULL, '68189c57-3b49-41b6-be23-738659844f6f', 984981198, NULL),
	('f2000000-0000-4000-8000-000000000006', 28, '2026-12-31 12:59:44.772269+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, 'd031ec6b-a754-41e0-9a89-0fc5e2a7163a', '2026-12-31 12:59:43.468762+00', 0, 10, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-5903-74cd-b338-22805c730589', 1, NULL, NULL, 'e283fd86-b6f0-4c7f-b46e-2df2cb6c24ac', 1615591756, NULL),
	('f2000000-0000-4000-8000-000000000009', 29, '2026-12-31 12:59:45.414073+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, 'baa57b61-174a-4ac4-99e2-19dd8cc457eb', '2026-12-31 12:59:43.468778+00', 0, 11, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-5b84-73bc-958d-69235e282d4e', 1, NULL, NULL, '30017400-f97f-41ae-8466-1f25c6437ee1', 1505241645, NULL),
	('f2000000-0000-4000-8000-000000000011', 30, '2026-12-31 12:59:46.055017+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, 'ed1d1856-e7fd-4451-b0df-a46a51386388', '2026-12-31 12:59:43.468794+00', 0, 12, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-5e05-70af-a1d7-275822235e4a', 1, NULL, NULL, '49932c60-2471-4157-892e-d5ecaa30e38b', 204174533, NULL),
	('f2000000-0000-4000-8000-000000000015', 31, '2026-12-31 12:59:46.703486+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, 'd64f01a8-5c71-4619-8c02-bf96bc10790a', '2026-12-31 12:59:43.468809+00', 0, 13, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-608e-766e-8579-a12d67228dc1', 1, NULL, NULL, 'e4dd4b81-8796-482d-b9db-1808bc872c1f', 668357090, NULL),
	('f2000000-0000-4000-8000-000000000001', 32, '2026-12-31 12:59:47.350399+00', 'chessboard', 'DealCompletedEvent', 'dead-lettered', 'DealCompletedEvent cannot apply to a Hidden object', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', NULL, NULL, '754c85ed-b0a4-4545-9f81-adfcc6bb66c1', '2026-12-31 12:59:43.468828+00', 0, 2, 'de000000-0000-4000-8000-000000000001', 'Hidden', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 179495899, NULL),
	('f2000000-0000-4000-8000-000000000002', 33, '2026-12-31 12:59:47.995148+00', 'chessboard', 'DealCompletedEvent', 'dead-lettered', 'DealCompletedEvent cannot apply to a Hidden object', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', NULL, NULL, '8374b10a-c943-4a02-b427-37b53aa0e38d', '2026-12-31 12:59:43.468843+00', 0, 3, 'de000000-0000-4000-8000-000000000001', 'Hidden', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1498324262, NULL),
	('f2000000-0000-4000-8000-000000000013', 34, '2026-12-31 12:59:48.636052+00', 'chessboard', 'DealCompletedEvent', 'applied', 'sold with no booking', NULL, 'out-of-order', NULL, 'a322b6fa-fcf1-4863-a8dd-aadad20afcc8', '2026-12-31 12:59:43.468856+00', 0, 4, 'de000000-0000-4000-8000-000000000001', 'Free', 'Sold', NULL, '01a2cc2f-681a-7631-9934-be6b1eca8935', 1, NULL, NULL, NULL, 2029280656, NULL),
	('f2000000-0000-4000-8000-000000000014', 35, '2026-12-31 12:59:49.281905+00', 'chessboard', 'DealCompletedEvent', 'applied', 'sold with no booking', NULL, 'out-of-order', NULL, '6186c9ef-b4ae-4bd5-9c07-37486d60b36f', '2026-12-31 12:59:43.468867+00', 0, 5, 'de000000-0000-4000-8000-000000000001', 'Free', 'Sold', NULL, '01a2cc2f-6aa0-7551-87be-cde4fe273d8f', 1, NULL, NULL, NULL, 1095356680, NULL),
	('f2000000-0000-4000-8000-000000000004', 39, '2026-12-31 12:59:50.637377+00', 'chessboard', 'BookingCreatedEvent', 'waiting', 'waiting for deal de000000-0000-4000-8000-000000000001''s release', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', NULL, NULL, '7d9cdce1-f1c0-42c2-afa4-96f136b5fd80', '2026-12-31 12:59:50.62138+00', 0, 14, 'de000000-0000-4000-8000-000000000002', 'Reserved', NULL, NULL, NULL, NULL, NULL, NULL, 'a5a3afe3-fb4b-4447-913b-edb773a0a2a3', 1110797075, NULL),
	('f2000000-0000-4000-8000-000000000014', 41, '2026-12-31 12:59:51.924447+00', 'chessboard', 'DealCompletedEvent', 'skipped-repeat', 'already Sold', NULL, 'second-sale', NULL, 'dbb67b76-f158-43be-beac-ddad5e13e424', '2026-12-31 12:59:50.621476+00', 0, 6, 'de000000-0000-4000-8000-000000000002', 'Sold', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1240839361, NULL),
	('f2000000-0000-4000-8000-000000000004', 42, '2026-12-31 12:59:51.974423+00', 'chessboard', 'BookingCreatedEvent', 'dead-lettered', 'Reserved by deal de000000-0000-4000-8000-000000000001, not by deal de000000-0000-4000-8000-000000000002; waited for deal de000000-0000-4000-8000-000000000001''s release', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', NULL, NULL, '7d9cdce1-f1c0-42c2-afa4-96f136b5fd80', '2026-12-31 12:59:50.62138+00', 0, 14, 'de000000-0000-4000-8000-000000000002', 'Reserved', NULL, NULL, NULL, NULL, NULL, NULL, 'a5a3afe3-fb4b-4447-913b-edb773a0a2a3', 1110797075, NULL),
	('f2000000-0000-4000-8000-000000000007', 43, '2026-12-31 12:59:52.55705+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, '7f467495-4fba-4802-9210-7a82afef2080', '2026-12-31 12:59:50.6215+00', 0, 15, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2026-12-31 12:59:50.621497+00', '01a2cc2f-776b-7750-964d-b642357a57cb', 1, NULL, NULL, 'd553694e-9b4e-4e15-904c-f50f021bd256', 789286533, NULL),
	('f2000000-0000-4000-8000-000000000007', 44, '2026-12-31 12:59:52.947946+00', 'chessboard', 'HoldExpiry', 'applied', 'the hold ran out at 2026-12-31T12:59:50.621497+00:00, and no release came', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000001', 'Reserved', 'Free', NULL, '01a2cc2f-78f3-7512-833e-4393bf1df62e', 2, NULL, NULL, NULL, NULL, 'HoldExpiry'),
	('f2000000-0000-4000-8000-000000000006', 55, '2026-12-31 12:59:55.718746+00', 'chessboard', 'HoldExpiry', 'applied', 'the hold ran out at 2026-12-31T12:59:54.960773+00:00, and no release came', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000001', 'Reserved', 'Free', NULL, '01a2cc2f-83bf-70fc-be56-67e4e04fe4d0', 2, NULL, NULL, NULL, NULL, 'HoldExpiry'),
	('f2000000-0000-4000-8000-000000000006', 56, '2026-12-31 12:59:55.718746+00', 'chessboard', 'Hide', 'applied', 'it was to be hidden when its hold ended', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2cc2f-83bf-70fc-be56-67e500c9fba1', 3, 'root', NULL, NULL, NULL, 'Developer'),
	('f3000000-0000-4000-8000-000000000010', 69, '2026-12-31 12:59:56.88523+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, 'a00897c7-b1d7-4939-8ccb-c079ff678a8a', '2026-12-31 12:59:56.871525+00', 0, 17, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-8854-74e5-a82e-3ef7ffef979c', 1, NULL, NULL, '7a43f0d2-5737-4f40-a868-30298b7544b0', 137287275, NULL),
	('f3000000-0000-4000-8000-000000000012', 70, '2026-12-31 12:59:57.514693+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, '02fd272f-4125-4d5b-b587-56430a593be1', '2026-12-31 12:59:56.871585+00', 0, 18, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-8ac9-7210-b376-d978f5e95f6c', 1, NULL, NULL, '23057806-661c-4c65-b325-86370c3071de', 1834688931, NULL),
	('f3000000-0000-4000-8000-000000000009', 73, '2026-12-31 12:59:59.443231+00', 'chessboard', 'InvalidEvent', 'dead-lettered', 'Expected `datetime` with a timezone component - at `$.Payload.ReserveExpiresAt`', 'CHESSBOARD_CRM_EVENT_INVALID', NULL, NULL, NULL, NULL, 0, 21, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('f3000000-0000-4000-8000-000000000013', 74, '2026-12-31 13:00:00.086001+00', 'chessboard', 'InvalidEvent', 'dead-lettered', 'Expected `datetime` with a timezone component - at `$.Payload.ReserveExpiresAt`', 'CHESSBOARD_CRM_EVENT_INVALID', NULL, NULL, NULL, NULL, 0, 22, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('f5000000-0000-4000-8000-000000000002', 75, '2026-12-31 13:00:00.724213+00', 'chessboard', 'InvalidEvent', 'dead-lettered', 'Expected `datetime` with a timezone component - at `$.Payload.ReserveExpiresAt`', 'CHESSBOARD_CRM_EVENT_INVALID', NULL, NULL, NULL, NULL, 0, 23, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('f3000000-0000-4000-8000-000000000011', 76, '2026-12-31 13:00:01.364724+00', 'chessboard', 'InvalidEvent', 'dead-lettered', 'Expected `datetime` with a timezone component - at `$.Payload.ReserveExpiresAt`', 'CHESSBOARD_CRM_EVENT_INVALID', NULL, NULL, NULL, NULL, 0, 24, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('f3000000-0000-4000-8000-000000000011', 77, '2026-12-31 13:00:02.014169+00', 'chessboard', 'BookingCancelledEvent', 'skipped-no-hold', 'this deal holds nothing here', NULL, NULL, NULL, 'b3c8c3ce-db0a-4db1-9cb7-aa9746696ebe', '2026-12-31 12:59:56.8717+00', 0, 1, 'de000000-0000-4000-8000-000000000001', 'Free', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2093154924, NULL),
	('f3000000-0000-4000-8000-000000000010', 78, '2026-12-31 13:00:02.659793+00', 'chessboard', 'InvalidEvent', 'dead-lettered', 'Invalid RFC3339 encoded datetime - at `$.Payload.CompletedAt`', 'CHESSBOARD_CRM_EVENT_INVALID', NULL, NULL, NULL, NULL, 0, 7, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('f3000000-0000-4000-8000-000000000012', 79, '2026-12-31 13:00:03.305182+00', 'chessboard', 'InvalidEvent', 'dead-lettered', 'Invalid RFC3339 encoded datetime - at `$.Payload.ExpiredAt`', 'CHESSBOARD_CRM_EVENT_INVALID', NULL, NULL, NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('f2000000-0000-4000-8000-000000000003', 36, '2026-12-31 12:59:49.917663+00', 'chessboard', 'BookingConfirmedEvent', 'dead-lettered', 'BookingConfirmedEvent cannot apply to a Hidden object', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', NULL, NULL, 'ccc4d5a2-b8a4-4833-816a-00df42816172', '2026-12-31 12:59:43.46888+00', 0, 1, 'de000000-0000-4000-8000-000000000001', 'Hidden', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1484848241, NULL),
	('f2000000-0000-4000-8000-000000000005', 37, '2026-12-31 12:59:50.613082+00', 'chessboard', 'HideWhenFree', 'applied', '', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, 'root', NULL, NULL, NULL, NULL),
	('f2000000-0000-4000-8000-000000000006', 38, '2026-12-31 12:59:50.613082+00', 'chessboard', 'HideWhenFree', 'applied', '', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, 'root', NULL, NULL, NULL, NULL),
	('f2000000-0000-4000-8000-000000000013', 40, '2026-12-31 12:59:51.289442+00', 'chessboard', 'DealCancelledEvent', 'skipped-sold', 'a sale is not undone', NULL, 'late-on-sold,sale-terminated', NULL, 'e8fdaa7a-4d4a-475b-a033-4f16f5e9e303', '2026-12-31 12:59:50.621451+00', 0, 0, 'de000000-0000-4000-8000-000000000001', 'Sold', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1901894425, NULL),
	('f2000000-0000-4000-8000-000000000002', 45, '2026-12-31 12:59:53.905912+00', 'chessboard', 'Unhide', 'applied', '', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Hidden', 'Free', NULL, '01a2cc2f-7cae-74ae-b61b-b399addc9347', 2, 'root', NULL, NULL, NULL, 'Developer'),
	('f2000000-0000-4000-8000-000000000002', 46, '2026-12-31 12:59:53.905912+00', 'chessboard', 'DealCompletedEvent', 'applied', 'sold with no booking; its dead letter was closed by the return to sale', NULL, 'out-of-order', NULL, '8374b10a-c943-4a02-b427-37b53aa0e38d', '2026-12-31 12:59:43.468843+00', 0, 3, 'de000000-0000-4000-8000-000000000001', 'Free', 'Sold', NULL, '01a2cc2f-7cae-74ae-b61b-b39a8d41aec5', 3, NULL, NULL, NULL, 1498324262, NULL),
	('f2000000-0000-4000-8000-000000000003', 47, '2026-12-31 12:59:53.905912+00', 'chessboard', 'Unhide', 'applied', '', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Hidden', 'Free', NULL, '01a2cc2f-7cae-74ae-b61b-b39b32dcbad1', 2, 'root', NULL, NULL, NULL, 'Developer'),
	('f2000000-0000-4000-8000-000000000003', 48, '2026-12-31 12:59:53.905912+00', 'chessboard', 'BookingConfirmedEvent', 'applied', 'booked with no reservation; its dead letter was closed by the return to sale', NULL, 'out-of-order', NULL, 'ccc4d5a2-b8a4-4833-816a-00df42816172', '2026-12-31 12:59:43.46888+00', 0, 1, 'de000000-0000-4000-8000-000000000001', 'Free', 'Booked', '2099-01-01 00:00:00+00', '01a2cc2f-7cae-74ae-b61b-b39cb4fec765', 3, NULL, NULL, NULL, 1484848241, NULL),
	('f2000000-0000-4000-8000-000000000004', 49, '2026-12-31 12:59:53.992619+00', 'chessboard', 'Release', 'applied', 'lost', NULL, NULL, 'boris', NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000001', 'Reserved', 'Free', NULL, '01a2cc2f-7d05-750b-9a10-6b33544897fa', 2, 'root', NULL, NULL, NULL, 'Operator'),
	('f2000000-0000-4000-8000-000000000004', 50, '2026-12-31 12:59:53.992619+00', 'chessboard', 'BookingCreatedEvent', 'applied', 'its dead letter was closed by the release', NULL, NULL, NULL, '7d9cdce1-f1c0-42c2-afa4-96f136b5fd80', '2026-12-31 12:59:50.62138+00', 0, 14, 'de000000-0000-4000-8000-000000000002', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-7d06-722d-8d84-765ea3b0972f', 3, NULL, NULL, 'a5a3afe3-fb4b-4447-913b-edb773a0a2a3', 1110797075, NULL),
	('f2000000-0000-4000-8000-000000000008', 51, '2026-12-31 12:59:54.076428+00', 'chessboard', 'Archive', 'applied', 'merged', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2cc2f-7d59-72a3-a91f-ac66b830f82c', 1, 'root', NULL, NULL, NULL, 'Operator'),
	('f2000000-0000-4000-8000-000000000009', 52, '2026-12-31 12:59:54.158906+00', 'chessboard', 'MoveTenant', 'applied', 'sold-on; from tenant 7e000000-0000-4000-8000-000000000001 to b0000000-0000-4000-8000-000000000002', NULL, NULL, 'boris', NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, 'root', NULL, NULL, NULL, NULL),
	('f2000000-0000-4000-8000-000000000010', 53, '2026-12-31 12:59:54.243874+00', 'chessboard', 'Import', 'applied', 'as of 2026-12-31T12:59:54.167156+00:00', NULL, NULL, 'crm', NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000002', 'Free', 'Booked', '2099-01-01 00:00:00+00', '01a2cc2f-7e01-77ce-8e5e-dd6dc2bd2791', 1, 'root', NULL, NULL, NULL, 'Talent'),
	('f2000000-0000-4000-8000-000000000011', 54, '2026-12-31 12:59:54.243874+00', 'chessboard', 'Import', 'applied', 'as of 2026-12-31T12:59:54.167156+00:00', NULL, NULL, 'crm', NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000001', 'Reserved', 'Free', NULL, '01a2cc2f-7e01-77ce-8e5e-dd6e85c17896', 2, 'root', NULL, NULL, NULL, 'Talent'),
	('f3000000-0000-4000-8000-000000000001', 57, '2026-12-31 12:59:55.943632+00', 'chessboard', 'Hide', 'applied', '', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2cc2f-84a5-710d-831a-be6988edb651', 1, 'root', NULL, NULL, NULL, 'Developer'),
	('f3000000-0000-4000-8000-000000000006', 58, '2026-12-31 12:59:55.943632+00', 'chessboard', 'Hide', 'applied', '', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2cc2f-84a5-710d-831a-be6aaf6bfc32', 1, 'root', NULL, NULL, NULL, 'Developer'),
	('f3000000-0000-4000-8000-000000000007', 59, '2026-12-31 12:59:55.969093+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, '2080c5e6-6d97-427b-be63-60426d5e7e07', '2026-12-31 12:59:55.953291+00', 0, 16, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-84c0-7016-9127-d262446e6bc5', 1, NULL, NULL, '4651881e-6353-417a-85a8-79b481a2e252', 1054082001, NULL),
	('f3000000-0000-4000-8000-000000000002', 60, '2026-12-31 12:59:56.71855+00', 'chessboard', 'Import', 'applied', 'the inventory has it off sale', NULL, NULL, 'talent', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2cc2f-87a6-75f5-88b7-bc1cef7f4736', 1, 'root', NULL, NULL, NULL, 'Talent'),
	('f3000000-0000-4000-8000-000000000003', 61, '2026-12-31 12:59:56.71855+00', 'chessboard', 'Import', 'applied', 'the inventory has it off sale', NULL, NULL, 'talent', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2cc2f-87a6-75f5-88b7-bc1d1ae2cd8c', 1, 'root', NULL, NULL, NULL, 'Talent'),
	('f3000000-0000-4000-8000-000000000005', 62, '2026-12-31 12:59:56.71855+00', 'chessboard', 'Import', 'applied', 'sold outside the CRM', NULL, NULL, 'talent', NULL, NULL, NULL, NULL, NULL, 'Free', 'Sold', NULL, '01a2cc2f-87a6-75f5-88b7-bc1ebed7efb6', 1, 'root', NULL, NULL, NULL, 'Talent'),
	('f3000000-0000-4000-8000-000000000006', 63, '2026-12-31 12:59:56.71855+00', 'chessboard', 'Import', 'applied', 'the inventory has it off sale', NULL, NULL, 'talent', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'root', NULL, NULL, NULL, NULL),
	('f3000000-0000-4000-8000-000000000007', 64, '2026-12-31 12:59:56.71855+00', 'chessboard', 'Import', 'applied', 'the inventory has it off sale', NULL, NULL, 'talent', NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, 'root', NULL, NULL, NULL, NULL),
	('f3000000-0000-4000-8000-000000000008', 65, '2026-12-31 12:59:56.71855+00', 'chessboard', 'Renumber', 'applied', 'floor 7 → 8', NULL, NULL, 'talent', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'root', NULL, NULL, NULL, NULL),
	('f3000000-0000-4000-8000-000000000004', 66, '2026-12-31 12:59:56.722414+00', 'chessboard', 'Import', 'applied', 'the inventory''s complete list lacks it', NULL, NULL, 'talent', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2cc2f-87b1-75ea-b971-4baa8d9c3f32', 1, 'root', NULL, NULL, NULL, 'Talent'),
	('f4000000-0000-4000-8000-000000000001', 67, '2026-12-31 12:59:56.864075+00', 'chessboard', 'Hide', 'applied', 'permits', NULL, NULL, 'boris', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2cc2f-883e-7240-8c73-c571532e3661', 1, 'root', NULL, NULL, NULL, 'Developer'),
	('f4000000-0000-4000-8000-000000000002', 68, '2026-12-31 12:59:56.864075+00', 'chessboard', 'Hide', 'applied', 'permits', NULL, NULL, 'boris', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'root', NULL, NULL, NULL, NULL),
	('f3000000-0000-4000-8000-000000000015', 71, '2026-12-31 12:59:58.156683+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, '6cefbdb2-e31a-4298-ab96-491045cd87b0', '2026-12-31 12:59:56.871604+00', 0, 19, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-8d4b-77ac-a309-4b626e2a75b7', 1, NULL, NULL, 'ee3cf902-7673-40f2-a315-25f6bf01eba4', 1108058299, NULL),
	('f3000000-0000-4000-8000-000000000016', 72, '2026-12-31 12:59:58.800688+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, 'acf7ce89-bced-431f-afaf-f93c65d6cfc8', '2026-12-31 12:59:56.871619+00', 0, 20, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2cc2f-8fcf-70f8-803a-e725a82993a8', 1, NULL, NULL, 'd6cceed7-e0e5-4105-b42f-b6727857020e', 767573055, NULL),
	('f3000000-0000-4000-8000-000000000013', 80, '2026-12-31 13:00:04.054242+00', 'chessboard', 'Discard', 'applied', 'dead letter 10 (InvalidEvent): test', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'root', NULL, NULL, NULL, NULL),
	('f3000000-0000-4000-8000-000000000017', 81, '2026-12-31 13:00:04.75808+00', 'chessboard', 'BookingCancelledEvent', 'skipped-no-hold', 'a hidden object has no hold', NULL, 'release-on-hidden', NULL, '2df7487b-e0ae-4da4-8b6d-8a5bb8b27494', '2026-12-31 13:00:04.727039+00', 0, 2, 'de000000-0000-4000-8000-000000000001', 'Hidden', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2080201774, NULL),
	('f3000000-0000-4000-8000-000000000015', 82, '2026-12-31 13:00:08.144014+00', 'chessboard', 'BookingConfirmedEvent', 'dead-lettered', 'set aside by boris, with all that was created up to 2026-12-31 13:00:06Z', 'CHESSBOARD_CRM_EVENT_SET_ASIDE', NULL, NULL, 'd10a3833-c11a-4f3f-b29b-c2491cde61b6', '2026-12-31 13:00:06.775703+00', 0, 2, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2000165527, NULL),
	('f3000000-0000-4000-8000-000000000014', 83, '2026-12-31 13:00:08.144014+00', 'chessboard', 'BookingCreatedEvent', 'dead-lettered', 'set aside by boris, with all that was created up to 2026-12-31 13:00:06Z', 'CHESSBOARD_CRM_EVENT_SET_ASIDE', NULL, NULL, 'fb8313b6-098e-4331-950c-835ed5d0bb9d', '2026-12-31 13:00:06.77559+00', 0, 25, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '9c446a6c-de89-40b9-a6bd-a32845545595', 1261302254, NULL),
	('f5000000-0000-4000-8000-000000000003', 84, '2026-12-31 13:00:08.144014+00', 'chessboard', 'BookingCreatedEvent', 'dead-lettered', 'set aside by boris, with all that was created up to 2026-12-31 13:00:06Z', 'CHESSBOARD_CRM_EVENT_SET_ASIDE', NULL, NULL, 'b48dd0f6-afbd-4af2-b844-092274b4f670', '2026-12-31 13:00:06.775658+00', 0, 26, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '82c00a99-bc94-426b-b2c3-ef31783dc5ed', 1800091187, NULL),
	('f3000000-0000-4000-8000-000000000016', 85, '2026-12-31 13:00:08.144014+00', 'chessboard', 'BookingCancelledEvent', 'dead-lettered', 'set aside by boris, with all that was created up to 2026-12-31 13:00:06Z', 'CHESSBOARD_CRM_EVENT_SET_ASIDE', NULL, NULL, '3f2ea668-30d6-48bb-a458-c73c637e2a3d', '2026-12-31 13:00:06.775721+00', 0, 3, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 206833502, NULL),
	('f5000000-0000-4000-8000-000000000003', 86, '2026-12-31 13:00:15.820728+00', 'chessboard', 'BookingCreatedEvent', 'skipped-duplicate', '', NULL, NULL, NULL, 'b48dd0f6-afbd-4af2-b844-092274b4f670', '2026-12-31 13:00:06.775658+00', 0, 26, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '82c00a99-bc94-426b-b2c3-ef31783dc5ed', 1800091187, NULL),
	('f3000000-0000-4000-8000-000000000014', 87, '2026-12-31 13:00:15.865398+00', 'chessboard', 'BookingCreatedEvent', 'skipped-duplicate', '', NULL, NULL, NULL, 'fb8313b6-098e-4331-950c-835ed5d0bb9d', '2026-12-31 13:00:06.77559+00', 0, 25, 'de000000-0000-4000-8000-000000000001', 'Free', NULL, NULL, NULL, NULL, NULL, NULL, '9c446a6c-de89-40b9-a6bd-a32845545595', 1261302254, NULL),
	('f3000000-0000-4000-8000-000000000015', 88, '2026-12-31 13:00:15.865398+00', 'chessboard', 'BookingConfirmedEvent', 'skipped-duplicate', '', NULL, NULL, NULL, 'd10a3833-c11a-4f3f-b29b-c2491cde61b6', '2026-12-31 13:00:06.775703+00', 0, 2, 'de000000-0000-4000-8000-000000000001', 'Reserved', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2000165527, NULL),
	('f3000000-0000-4000-8000-000000000016', 89, '2026-12-31 13:00:15.865398+00', 'chessboard', 'BookingCancelledEvent', 'skipped-duplicate', '', NULL, NULL, NULL, '3f2ea668-30d6-48bb-a458-c73c637e2a3d', '2026-12-31 13:00:06.775721+00', 0, 3, 'de000000-0000-4000-8000-000000000001', 'Reserved', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 206833502, NULL),
	('f1000000-0000-4000-8000-000000000009', 90, '2026-12-31 13:00:21.499288+00', 'chessboard', 'BookingConfirmedEvent', 'waiting', 'waiting for deal de000000-0000-4000-8000-000000000001''s release', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', NULL, NULL, 'cc407c61-1e9a-473b-887b-33fb2b6c74f5', '2025-03-01 00:00:30+00', 0, 3, 'de000000-0000-4000-8000-000000000002', 'Reserved', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1263408517, NULL),
	('f1000000-0000-4000-8000-000000000010', 91, '2026-12-31 13:00:22.192263+00', 'chessboard', 'BookingCreatedEvent', 'waiting', 'waiting for deal de000000-0000-4000-8000-000000000001''s release', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', NULL, NULL, '40577738-1221-4bf8-999d-50a2dc7df605', '2025-03-01 00:00:30+00', 0, 27, 'de000000-0000-4000-8000-000000000002', 'Reserved', NULL, NULL, NULL, NULL, NULL, NULL, '5746c02c-06ed-4582-8b2d-5b29472b7bcf', 1123759165, NULL),
	('f1000000-0000-4000-8000-000000000011', 92, '2026-12-31 13:00:22.87903+00', 'chessboard', 'BookingCreatedEvent', 'waiting', 'unknown object; retry 1 of 1 is scheduled', 'CHESSBOARD_PROPERTY_OBJECT_NOT_FOUND', NULL, NULL, 'bdbf2d0f-48c2-4d32-8a7e-b9c3740c28ca', '2025-03-01 00:00:10+00', 0, 28, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'bbaf539b-aa1c-489a-857a-f124909715a7', 1369922625, NULL),
	('de000000-0000-4000-8000-000000000004', 93, '2026-12-31 13:00:23.758475+00', 'notifications', 'DealStageChangedEvent', 'waiting', 'unknown recipient; retry 1 of 1 is scheduled', 'CHESSBOARD_DEAL_NOT_FOUND', NULL, NULL, '68fced6f-fd94-4c53-a0d0-fb6abf643054', '2025-03-01 00:00:10+00', 0, 1, 'de000000-0000-4000-8000-000000000004', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1823592769, NULL),
	('de000000-0000-4000-8000-000000000004', 94, '2026-12-31 13:00:23.78936+00', 'messenger', 'DealStageChangedEvent', 'applied', '', NULL, NULL, NULL, '68fced6f-fd94-4c53-a0d0-fb6abf643054', '2025-03-01 00:00:10+00', 0, 1, 'de000000-0000-4000-8000-000000000004', 'Application', 'Booking', NULL, NULL, NULL, NULL, NULL, NULL, 1823592769, NULL),
	('f2000000-0000-4000-8000-000000000016', 95, '2026-12-31 13:00:26.48402+00', 'chessboard', 'Hide', 'applied', '', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2cc2f-fbf1-7787-8d3a-2eb218ad8e3e', 1, 'root', NULL, NULL, NULL, 'Developer'),
	('f2000000-0000-4000-8000-000000000016', 96, '2026-12-31 13:00:26.585753+00', 'chessboard', 'Unhide', 'applied', '', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Hidden', 'Free', NULL, '01a2cc2f-fc57-7214-a9ec-2b606dcbff15', 2, 'root', NULL, NULL, NULL, 'Developer'),
	('f1000000-0000-4000-8000-000000000005', 97, '2026-12-31 13:00:26.831953+00', 'chessboard', 'Hide', 'applied', 'repairs', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2cc2f-fd4b-75e8-9e0c-1774e1cfd8fb', 1, 'root', NULL, NULL, NULL, 'Developer');

INSERT INTO public.inbox VALUES
	('aed6241d-352d-4ef2-85d0-96eebe01e217', 'BookingCreatedEvent', 'chessboard', '2026-12-31 12:59:40.909168+00', 1187874637),
	('94b4632c-c37d-47cc-a0fd-075d7ca3e787', 'BookingCreatedEvent', 'chessboard', '2026-12-31 12:59:40.696212+00', 14762310),
	('eddee94b-e6c4-4163-9328-b0602ee7f452', 'BookingCreatedEvent', 'chessboard', '2026-12-31 12:59:41.345285+00', 837072943),
	('01a2cc2f-51ae-72e6-954c-09e9bcc33f19', 'DealCreatedEvent', 'messenger', '2026-12-31 12:59:42.989725+00', 1819239878),
	('01a2cc2f-51ae-72e6-954c-09e9bcc33f19', 'DealCreatedEvent', 'notifications', '2026-12-31 12:59:43.035884+00', 1819239878),
	('01a2cc2f-5203-746d-97d9-4708994f2db9', 'DealStageChangedEvent', 'notifications', '2026-12-31 12:59:43.083511+00', 712639707),
	('01a2cc2f-5203-746d-97d9-4708994f2db9', 'DealStageChangedEvent', 'messenger', '2026-12-31 12:59:43.076646+00', 712639707),
	('01a2cc2f-5204-776d-b156-b5e84e9bff0a', 'DealMembersChangedEvent', 'notifications', '2026-12-31 12:59:43.101658+00', 1440429503),
	('01a2cc2f-527c-76cd-b64c-14dcf5673779', 'DocumentStatusChangedEvent', 'notifications', '2026-12-31 12:59:43.182707+00', 2129526654),
	('754c85ed-b0a4-4545-9f81-adfcc6bb66c1', 'DealCompletedEvent', 'chessboard', '2026-12-31 12:59:47.349541+00', 179495899),
	('8374b10a-c943-4a02-b427-37b53aa0e38d', 'DealCompletedEvent', 'chessboard', '2026-12-31 12:59:47.994364+00', 1498324262),
	('ccc4d5a2-b8a4-4833-816a-00df42816172', 'BookingConfirmedEvent', 'chessboard', '2026-12-31 12:59:49.916904+00', 1484848241),
	('7d9cdce1-f1c0-42c2-afa4-96f136b5fd80', 'BookingCreatedEvent', 'chessboard', '2026-12-31 12:59:51.973647+00', 1110797075),
	('d10a3833-c11a-4f3f-b29b-c2491cde61b6', 'BookingConfirmedEvent', 'chessboard', '2026-12-31 13:00:08.139283+00', 2000165527),
	('fb8313b6-098e-4331-950c-835ed5d0bb9d', 'BookingCreatedEvent', 'chessboard', '2026-12-31 13:00:08.139283+00', 1261302254),
	('b48dd0f6-afbd-4af2-b844-092274b4f670', 'BookingCreatedEvent', 'chessboard', '2026-12-31 13:00:08.139283+00', 1800091187),
	('3f2ea668-30d6-48bb-a458-c73c637e2a3d', 'BookingCancelledEvent', 'chessboard', '2026-12-31 13:00:08.139283+00', 206833502),
	('bdbf2d0f-48c2-4d32-8a7e-b9c3740c28ca', 'BookingCreatedEvent', 'chessboard', '2026-12-31 13:00:22.871136+00', 1369922625),
	('68fced6f-fd94-4c53-a0d0-fb6abf643054', 'DealStageChangedEvent', 'notifications', '2026-12-31 13:00:23.740136+00', 1823592769),
	('68fced6f-fd94-4c53-a0d0-fb6abf643054', 'DealStageChangedEvent', 'messenger', '2026-12-31 13:00:23.77471+00', 1823592769);

INSERT INTO public.live_since VALUES
	(true, '2026-12-31 12:59:27.794608+00', 17079);

INSERT INTO public.object_details VALUES
	('f2000000-0000-4000-8000-000000000001', '2', 2, 54.30, 9000000.00, NULL),
	('f2000000-0000-4000-8000-000000000002', '2', 2, 54.30, 9000001.00, NULL),
	('f2000000-0000-4000-8000-000000000003', '2', 2, 54.30, 9000002.00, NULL),
	('f2000000-0000-4000-8000-000000000004', '2', 2, 54.30, 9000003.00, NULL),
	('f2000000-0000-4000-8000-000000000005', '2', 2, 54.30, 9000004.00, NULL),
	('f2000000-0000-4000-8000-000000000006', '2', 2, 54.30, 9000005.00, NULL),
	('f2000000-0000-4000-8000-000000000007', '2', 2, 54.30, 9000006.00, NULL),
	('f2000000-0000-4000-8000-000000000008', '2', 2, 54.30, 9000007.00, NULL),
	('f2000000-0000-4000-8000-000000000009', '2', 2, 54.30, 9000008.00, NULL),
	('f2000000-0000-4000-8000-000000000010', '2', 2, 54.30, 9000009.00, NULL),
	('f2000000-0000-4000-8000-000000000011', '2', 2, 54.30, 9000010.00, NULL),
	('f2000000-0000-4000-8000-000000000012', '2', 2, 54.30, 9000011.00, NULL),
	('f2000000-0000-4000-8000-000000000013', '2', 2, 54.30, 9000012.00, NULL),
	('f2000000-0000-4000-8000-000000000014', '2', 2, 54.30, 9000013.00, NULL),
	('f2000000-0000-4000-8000-000000000015', '2', 2, 54.30, 9000014.00, NULL),
	('f2000000-0000-4000-8000-000000000016', '2', 2, 54.30, 9000015.00, NULL),
	('f3000000-0000-4000-8000-000000000001', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000002', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000003', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000004', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000005', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000006', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000007', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000009', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000010', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000011', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000012', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000013', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000014', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000015', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000016', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000017', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000018', NULL, 1, 38.50, 7000000.00, NULL),
	('f3000000-0000-4000-8000-000000000008', NULL, 1, 38.50, 7700000.00, NULL);

INSERT INTO public.objects VALUES
	('f1000000-0000-4000-8000-000000000001', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '1', 'Free', '2026-12-31 12:59:28.112591+00', 'Talent', NULL, NULL, NULL, NULL, 0, 1, 'e12067f0-9669-51c0-a940-fd8355b0254c', NULL, 0, NULL, false, false, '2026-12-31 12:59:28.09607+00', 0, 'OnSale', false, NULL, NULL),
	('f1000000-0000-4000-8000-000000000002', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '2', 'Reserved', '2025-03-01 00:00:10+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, 1, 2, '00000000-0000-7000-8000-00000000c4b0', '{"holder":"de000000-0000-4000-8000-000000000001","created":["2025-03-01T00:00:10Z","2099-01-01T00:00:00Z",1249353460],"messages":"NLIh"}', 2, NULL, false, false, '2026-12-31 12:59:28.09607+00', 1, 'OnSale', false, '2025-03-01 00:00:10+00', NULL),
	('f1000000-0000-4000-8000-000000000003', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '3', 'Booked', '2025-03-01 00:00:20+00', 'Crm', 'de000000-0000-4000-8000-000000000001', NULL, '2099-01-01 00:00:00+00', NULL, 1, 2, '00000000-0000-7000-8000-00000000c4b0', '{"holder":"de000000-0000-4000-8000-000000000001","confirmed":["2025-03-01T00:00:20Z","2099-01-01T00:00:00Z",1249353460],"messages":"7Iex"}', 2, NULL, false, false, '2026-12-31 12:59:28.09607+00', 1, 'OnSale', false, '2025-03-01 00:00:20+00', NULL),
	('f1000000-0000-4000-8000-000000000004', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '4', 'Sold', '2025-03-01 00:00:30+00', 'Crm', NULL, NULL, NULL, '2025-03-01 00:00:30+00', 1, 2, '00000000-0000-7000-8000-00000000c4b0', '{"sale":["de000000-0000-4000-8000-000000000001","2025-03-01T00:00:30Z","2025-03-01T00:00:30Z"],"messages":"jNI6WKcA"}', 2, NULL, false, false, '2026-12-31 12:59:28.09607+00', 3, 'OnSale', false, '2025-03-01 00:00:40+00', NULL),
	('f1000000-0000-4000-8000-000000000009', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '9', 'Reserved', '2025-03-01 00:00:10+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, 1, 2, '00000000-0000-7000-8000-00000000c4b0', '{"holder":"de000000-0000-4000-8000-000000000001","created":["2025-03-01T00:00:10Z","2099-01-01T00:00:00Z",1249353460],"messages":"mgY9wpTp"}', 2, NULL, false, false, '2026-12-31 12:59:28.09607+00', 2, 'OnSale', false, '2025-03-01 00:00:30+00', NULL),
	('f1000000-0000-4000-8000-000000000007', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '7', 'Free', '2026-12-31 12:59:28.112591+00', 'Talent', NULL, NULL, NULL, NULL, 0, 1, 'e12067f0-9669-51c0-a940-fd8355b0254c', '{"ended":{"de000000-0000-4000-8000-000000000001":["2025-03-01T00:00:20Z",1249353460,null]},"messages":"Cpri"}', 1, NULL, false, false, '2026-12-31 12:59:28.09607+00', 1, 'OnSale', false, '2025-03-01 00:00:20+00', NULL),
	('f1000000-0000-4000-8000-000000000008', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '8', 'Reserved', '2025-03-01 00:00:10+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, 1, 2, '00000000-0000-7000-8000-00000000c4b0', '{"holder":"de000000-0000-4000-8000-000000000001","created":["2025-03-01T00:00:10Z","2099-01-01T00:00:00Z",1249353460],"messages":"rqiNqz0r"}', 2, NULL, false, false, '2026-12-31 12:59:28.09607+00', 3, 'OnSale', false, '2025-03-01 00:00:30+00', NULL),
	('f1000000-0000-4000-8000-000000000010', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '10', 'Reserved', '2025-03-01 00:00:10+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, 1, 2, '00000000-0000-7000-8000-00000000c4b0', '{"holder":"de000000-0000-4000-8000-000000000001","created":["2025-03-01T00:00:10Z","2099-01-01T00:00:00Z",1249353460],"messages":"+cbvw730"}', 2, NULL, false, false, '2026-12-31 12:59:28.09607+00', 2, 'OnSale', false, '2025-03-01 00:00:30+00', NULL),
	('f1000000-0000-4000-8000-000000000005', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '5', 'Hidden', '2026-12-31 13:00:26.824462+00', 'Developer', NULL, NULL, NULL, NULL, 1, 2, '92961f31-735e-5f8b-a341-faa10b852126', '{"wish":{"author":"anna","login":"root"}}', 2, NULL, false, false, '2026-12-31 12:59:28.09607+00', 1, 'OnSale', false, '1900-01-01 00:00:00+00', NULL),
	('f1000000-0000-4000-8000-000000000006', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '6', 'Free', '2026-12-31 12:59:42.794024+00', 'Operator', NULL, NULL, NULL, NULL, 2, 3, '92961f31-735e-5f8b-a341-faa10b852126', '{"floor":"2025-03-01T00:00:30Z","ended":{"de000000-0000-4000-8000-000000000001":["2025-03-01T00:00:30Z",0,null]},"sales_floor":"2025-03-01T00:00:30Z","relisted_deal":"de000000-0000-4000-8000-000000000001","relisted_at":"2026-12-31T12:59:42.794024Z","inventory":{"relisted_at":"2026-12-31T12:59:42.794024Z"},"messages":"XaM1"}', 3, NULL, false, false, '2026-12-31 12:59:28.09607+00', 2, 'OnSale', false, '2025-03-01 00:00:30+00', NULL),
	('f2000000-0000-4000-8000-000000000004', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '3', 'Reserved', '2026-12-31 12:59:50.62138+00', 'Crm', 'de000000-0000-4000-8000-000000000002', '2099-01-01 00:00:00+00', NULL, NULL, 3, 3, '344338b2-9d8d-5949-b3c1-b3c10fa8a517', '{"holder":"de000000-0000-4000-8000-000000000002","created":["2026-12-31T12:59:50.621380Z","2099-01-01T00:00:00Z",3548303182],"floor":"2026-12-31T12:59:43.468672Z","previous":"de000000-0000-4000-8000-000000000001","ended":{"de000000-0000-4000-8000-000000000001":["2026-12-31T12:59:53.985493Z",0,null]},"messages":"BJN7dJ+w"}', 3, NULL, false, false, '2026-12-31 12:59:43.262482+00', 4, 'OnSale', false, '2026-12-31 12:59:50.62138+00', NULL),
	('f2000000-0000-4000-8000-000000000012', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '11', 'Sold', '2026-12-31 12:59:43.379429+00', 'Talent', NULL, NULL, NULL, '2026-12-31 12:59:43.379429+00', 1, 2, 'e12067f0-9669-51c0-a940-fd8355b0254c', '{"inventory":{"sold_at":"2026-12-31T12:59:43.379429Z","heard_at":"2026-12-31T12:59:43.379429Z"}}', 2, NULL, false, false, '2026-12-31 12:59:43.262482+00', 1, 'Sold', false, '1900-01-01 00:00:00+00', NULL),
	('f2000000-0000-4000-8000-000000000014', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '13', 'Sold', '2026-12-31 12:59:43.468867+00', 'Crm', NULL, NULL, NULL, '2026-12-31 12:59:43.468867+00', 1, 2, '00000000-0000-7000-8000-00000000c4b0', '{"sale":["de000000-0000-4000-8000-000000000001","2026-12-31T12:59:43.468867Z","2026-12-31T12:59:43.468867Z"],"resale":["de000000-0000-4000-8000-000000000002","2026-12-31T12:59:50.621476Z","2026-12-31T12:59:50.621476Z"],"messages":"Paxik9Cm"}', 2, NULL, false, false, '2026-12-31 12:59:43.262482+00', 2, 'OnSale', false, '2026-12-31 12:59:50.621476+00', NULL),
	('f2000000-0000-4000-8000-000000000005', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '4', 'Reserved', '2026-12-31 12:59:43.468742+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, 1, 3, '92961f31-735e-5f8b-a341-faa10b852126', '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-31T12:59:43.468742Z","2099-01-01T00:00:00Z",1249353460],"wish":{"when_free":true,"author":"anna","login":"root"},"messages":"nSh6"}', 3, NULL, true, false, '2026-12-31 12:59:43.262482+00', 2, 'OnSale', true, '2026-12-31 12:59:43.468742+00', NULL),
	('f2000000-0000-4000-8000-000000000013', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '12', 'Sold', '2026-12-31 12:59:43.468856+00', 'Crm', NULL, NULL, NULL, '2026-12-31 12:59:43.468856+00', 1, 2, '00000000-0000-7000-8000-00000000c4b0', '{"ended":{"de000000-0000-4000-8000-000000000001":["2026-12-31T12:59:50.621451Z",0,null]},"sale":["de000000-0000-4000-8000-000000000001","2026-12-31T12:59:43.468856Z","2026-12-31T12:59:43.468856Z"],"cancelled":{"de000000-0000-4000-8000-000000000001":"2026-12-31T12:59:50.621451Z"},"messages":"Nm/vem0T"}', 2, NULL, false, false, '2026-12-31 12:59:43.262482+00', 2, 'OnSale', false, '2026-12-31 12:59:50.621451+00', NULL),
	('f2000000-0000-4000-8000-000000000002', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '1', 'Sold', '2026-12-31 12:59:43.468843+00', 'Crm', NULL, NULL, NULL, '2026-12-31 12:59:43.468843+00', 3, 3, '92961f31-735e-5f8b-a341-faa10b852126', '{"sale":["de000000-0000-4000-8000-000000000001","2026-12-31T12:59:43.468843Z","2026-12-31T12:59:43.468843Z"],"messages":"hvKc"}', 3, NULL, false, false, '2026-12-31 12:59:43.262482+00', 3, 'OnSale', false, '2026-12-31 12:59:43.468843+00', NULL),
	('f2000000-0000-4000-8000-000000000010', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '9', 'Booked', '2026-12-31 12:59:54.167156+00', 'Talent', 'de000000-0000-4000-8000-000000000002', NULL, '2099-01-01 00:00:00+00', NULL, 1, 2, 'a3d7cc97-2b42-59a7-bc18-a3fb09748786', '{"holder":"de000000-0000-4000-8000-000000000002","confirmed":["2026-12-31T12:59:54.167156Z","2099-01-01T00:00:00Z",0],"floor":"2026-12-31T12:59:54.167156Z","snapshot_at":"2026-12-31T12:59:54.167156Z"}', 2, NULL, false, false, '2026-12-31 12:59:43.262482+00', 1, 'OnSale', false, '1900-01-01 00:00:00+00', NULL),
	('f2000000-0000-4000-8000-000000000011', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '10', 'Free', '2026-12-31 12:59:54.167156+00', 'Talent', NULL, NULL, NULL, NULL, 2, 3, 'a3d7cc97-2b42-59a7-bc18-a3fb09748786', '{"floor":"2026-12-31T12:59:54.167156Z","snapshot_at":"2026-12-31T12:59:54.167156Z","messages":"siUd"}', 3, NULL, false, false, '2026-12-31 12:59:43.262482+00', 2, 'OnSale', false, '2026-12-31 12:59:43.468794+00', NULL),
	('f2000000-0000-4000-8000-000000000015', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '14', 'Booked', '2026-12-31 12:59:43.468809+00', 'Crm', 'de000000-0000-4000-8000-000000000001', NULL, '2099-01-01 00:00:00+00', NULL, 1, 3, 'a0000000-0000-4000-8000-000000000002', '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-31T12:59:43.468809Z","2099-01-01T00:00:00Z",1249353460],"messages":"9W1r"}', 2, NULL, false, false, '2026-12-31 12:59:43.262482+00', 1, 'OnSale', false, '2026-12-31 12:59:43.468809+00', NULL),
	('f2000000-0000-4000-8000-000000000006', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '5', 'Hidden', '2026-12-31 12:59:55.711335+00', 'Developer', NULL, NULL, NULL, NULL, 3, 5, '00000000-0000-7000-8000-00000000c4b0', '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-31T12:59:43.468763Z","2026-12-31T12:59:54.960773Z",0],"floor":"2026-12-31T12:59:43.468762Z","previous":"de000000-0000-4000-8000-000000000001","ended":{"de000000-0000-4000-8000-000000000001":["2026-12-31T12:59:43.468762Z",0,null]},"swept":"2026-12-31T12:59:54.960773Z","swept_at":"2026-12-31T12:59:55.711335Z","wish":{"when_free":true,"author":"anna","login":"root"},"messages":"Lk1V"}', 5, NULL, false, false, '2026-12-31 12:59:43.262482+00', 4, 'OnSale', false, '2026-12-31 12:59:43.468762+00', NULL),
	('f2000000-0000-4000-8000-000000000001', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '0', 'Hidden', '2026-12-31 12:59:43.451754+00', 'Developer', NULL, NULL, NULL, NULL, 1, 2, '92961f31-735e-5f8b-a341-faa10b852126', '{"wish":{"author":"anna","login":"root"},"messages":"EBt/"}', 2, NULL, false, false, '2026-12-31 12:59:43.262482+00', 2, 'OnSale', false, '2026-12-31 12:59:43.468828+00', NULL),
	('f2000000-0000-4000-8000-000000000007', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '6', 'Free', '2026-12-31 12:59:52.947078+00', 'HoldExpiry', NULL, NULL, NULL, NULL, 2, 3, '00000000-0000-7000-8000-00000000c4b0', '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-31T12:59:50.621500Z","2026-12-31T12:59:50.621497Z",1249353460],"swept":"2026-12-31T12:59:50.621497Z","swept_at":"2026-12-31T12:59:52.947078Z","messages":"KczK"}', 3, NULL, false, false, '2026-12-31 12:59:43.262482+00', 2, 'OnSale', false, '2026-12-31 12:59:50.6215+00', NULL),
	('f2000000-0000-4000-8000-000000000008', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '7', 'Hidden', '2026-12-31 12:59:54.070729+00', 'Operator', NULL, NULL, NULL, NULL, 1, 2, '92961f31-735e-5f8b-a341-faa10b852126', '{}', 2, '2026-12-31 12:59:54.070729+00', false, false, '2026-12-31 12:59:43.262482+00', 1, 'OnSale', false, '1900-01-01 00:00:00+00', NULL),
	('f2000000-0000-4000-8000-000000000003', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '2', 'Booked', '2026-12-31 12:59:43.46888+00', 'Crm', 'de000000-0000-4000-8000-000000000001', NULL, '2099-01-01 00:00:00+00', NULL, 3, 3, '92961f31-735e-5f8b-a341-faa10b852126', '{"holder":"de000000-0000-4000-8000-000000000001","confirmed":["2026-12-31T12:59:43.468880Z","2099-01-01T00:00:00Z",1249353460],"messages":"FTps"}', 3, NULL, false, false, '2026-12-31 12:59:43.262482+00', 3, 'OnSale', false, '2026-12-31 12:59:43.46888+00', NULL),
	('f2000000-0000-4000-8000-000000000009', 'b0000000-0000-4000-8000-000000000002', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '8', 'Reserved', '2026-12-31 12:59:43.468778+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, 1, 3, '344338b2-9d8d-5949-b3c1-b3c10fa8a517', '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-31T12:59:43.468778Z","2099-01-01T00:00:00Z",1249353460],"former_tenants":{"7e000000-0000-4000-8000-000000000001":"2026-12-31T12:59:54.147619Z"},"carried":["de000000-0000-4000-8000-000000000001"],"moved_at":"2026-12-31T12:59:54.147619Z","messages":"zOpI"}', 3, NULL, false, false, '2026-12-31 12:59:43.262482+00', 2, 'OnSale', false, '2026-12-31 12:59:43.468778+00', NULL),
	('f3000000-0000-4000-8000-000000000009', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '8', 'Free', '2026-12-31 12:59:55.861089+00', 'Talent', NULL, NULL, NULL, NULL, 0, 1, 'e12067f0-9669-51c0-a940-fd8355b0254c', NULL, 0, NULL, false, false, '2026-12-31 12:59:55.844724+00', 0, 'OnSale', false, NULL, NULL),
	('f3000000-0000-4000-8000-000000000014', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '13', 'Free', '2026-12-31 12:59:55.861089+00', 'Talent', NULL, NULL, NULL, NULL, 0, 1, 'e12067f0-9669-51c0-a940-fd8355b0254c', NULL, 0, NULL, false, false, '2026-12-31 12:59:55.844724+00', 0, 'OnSale', false, NULL, NULL),
	('f3000000-0000-4000-8000-000000000001', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '0', 'Hidden', '2026-12-31 12:59:55.939064+00', 'Developer', NULL, NULL, NULL, NULL, 1, 2, '92961f31-735e-5f8b-a341-faa10b852126', '{"wish":{"author":"anna","login":"root"}}', 2, NULL, false, false, '2026-12-31 12:59:55.844724+00', 1, 'OnSale', false, '1900-01-01 00:00:00+00', NULL),
	('f3000000-0000-4000-8000-000000000010', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '9', 'Reserved', '2026-12-31 12:59:56.871525+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, 1, 2, '00000000-0000-7000-8000-00000000c4b0', '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-31T12:59:56.871525Z","2099-01-01T00:00:00Z",1249353460],"messages":"KT6C"}', 2, NULL, false, false, '2026-12-31 12:59:55.844724+00', 1, 'OnSale', false, '2026-12-31 12:59:56.871525+00', NULL),
	('f3000000-0000-4000-8000-000000000012', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '11', 'Reserved', '2026-12-31 12:59:56.871585+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, 1, 2, '00000000-0000-7000-8000-00000000c4b0', '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-31T12:59:56.871585Z","2099-01-01T00:00:00Z",1249353460],"messages":"jb6z"}', 2, NULL, false, false, '2026-12-31 12:59:55.844724+00', 1, 'OnSale', false, '2026-12-31 12:59:56.871585+00', NULL),
	('f3000000-0000-4000-8000-000000000011', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '10', 'Free', '2026-12-31 12:59:55.861089+00', 'Talent', NULL, NULL, NULL, NULL, 0, 1, 'e12067f0-9669-51c0-a940-fd8355b0254c', '{"ended":{"de000000-0000-4000-8000-000000000001":["2026-12-31T12:59:56.871700Z",1249353460,null]},"messages":"SGxS"}', 1, NULL, false, false, '2026-12-31 12:59:55.844724+00', 1, 'OnSale', false, '2026-12-31 12:59:56.8717+00', NULL),
	('f3000000-0000-4000-8000-000000000013', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '12', 'Free', '2026-12-31 12:59:55.861089+00', 'Talent', NULL, NULL, NULL, NULL, 0, 1, 'e12067f0-9669-51c0-a940-fd8355b0254c', NULL, 0, NULL, false, false, '2026-12-31 12:59:55.844724+00', 1, 'OnSale', false, NULL, NULL),
	('f2000000-0000-4000-8000-000000000016', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '15', 'Free', '2026-12-31 13:00:26.58108+00', 'Developer', NULL, NULL, NULL, NULL, 2, 3, '92961f31-735e-5f8b-a341-faa10b852126', '{}', 3, NULL, false, false, '2026-12-31 12:59:43.262482+00', 2, 'OnSale', false, '1900-01-01 00:00:00+00', NULL),
	('f3000000-0000-4000-8000-000000000008', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 8, '7', 'Free', '2026-12-31 12:59:55.861089+00', 'Talent', NULL, NULL, NULL, NULL, 0, 2, 'e12067f0-9669-51c0-a940-fd8355b0254c', '{}', 2, NULL, false, false, '2026-12-31 12:59:55.844724+00', 1, 'OnSale', false, '1900-01-01 00:00:00+00', NULL),
	('f3000000-0000-4000-8000-000000000002', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '1', 'Hidden', '2026-12-31 12:59:56.707695+00', 'Talent', NULL, NULL, NULL, NULL, 1, 2, 'e12067f0-9669-51c0-a940-fd8355b0254c', '{"inventory":{"is_off_sale":true,"heard_at":"2026-12-31T12:59:56.707695Z"}}', 2, NULL, false, false, '2026-12-31 12:59:55.844724+00', 1, 'OffSale', false, '1900-01-01 00:00:00+00', NULL),
	('f3000000-0000-4000-8000-000000000003', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '2', 'Hidden', '2026-12-31 12:59:56.707695+00', 'Talent', NULL, NULL, NULL, NULL, 1, 2, 'e12067f0-9669-51c0-a940-fd8355b0254c', '{"inventory":{"is_off_sale":true,"heard_at":"2026-12-31T12:59:56.707695Z"}}', 2, NULL, false, false, '2026-12-31 12:59:55.844724+00', 1, 'OffSale', false, '1900-01-01 00:00:00+00', NULL),
	('f3000000-0000-4000-8000-000000000005', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '4', 'Sold', '2026-12-31 12:59:56.707695+00', 'Talent', NULL, NULL, NULL, '2026-12-31 12:59:56.707695+00', 1, 2, 'e12067f0-9669-51c0-a940-fd8355b0254c', '{"inventory":{"sold_at":"2026-12-31T12:59:56.707695Z","heard_at":"2026-12-31T12:59:56.707695Z"}}', 2, NULL, false, false, '2026-12-31 12:59:55.844724+00', 1, 'Sold', false, '1900-01-01 00:00:00+00', NULL),
	('f3000000-0000-4000-8000-000000000006', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '5', 'Hidden', '2026-12-31 12:59:55.939064+00', 'Developer', NULL, NULL, NULL, NULL, 1, 2, '92961f31-735e-5f8b-a341-faa10b852126', '{"wish":{"author":"anna","login":"root"},"inventory":{"is_off_sale":true,"heard_at":"2026-12-31T12:59:56.707695Z"}}', 2, NULL, false, false, '2026-12-31 12:59:55.844724+00', 2, 'OffSale', false, '1900-01-01 00:00:00+00', NULL),
	('f3000000-0000-4000-8000-000000000007', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '6', 'Reserved', '2026-12-31 12:59:55.953291+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, 1, 2, '00000000-0000-7000-8000-00000000c4b0', '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-31T12:59:55.953291Z","2099-01-01T00:00:00Z",1249353460],"inventory":{"is_off_sale":true,"heard_at":"2026-12-31T12:59:56.707695Z"},"messages":"JqeT"}', 2, NULL, false, false, '2026-12-31 12:59:55.844724+00', 2, 'OffSale', true, '2026-12-31 12:59:55.953291+00', NULL),
	('f3000000-0000-4000-8000-000000000004', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '3', 'Hidden', '2026-12-31 12:59:56.720734+00', 'Talent', NULL, NULL, NULL, NULL, 1, 2, 'e12067f0-9669-51c0-a940-fd8355b0254c', '{"inventory":{"is_off_sale":true,"heard_at":"2026-12-31T12:59:56.720734Z"}}', 2, NULL, false, false, '2026-12-31 12:59:55.844724+00', 1, 'Unlisted', false, '1900-01-01 00:00:00+00', NULL),
	('f4000000-0000-4000-8000-000000000001', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000004', NULL, NULL, NULL, 'Hidden', '2026-12-31 12:59:56.852104+00', 'Developer', NULL, NULL, NULL, NULL, 1, 2, '344338b2-9d8d-5949-b3c1-b3c10fa8a517', '{"wish":{"author":"boris","login":"root"}}', 2, NULL, false, false, '2026-12-31 12:59:56.775308+00', 1, 'OnSale', false, '1900-01-01 00:00:00+00', NULL),
	('f4000000-0000-4000-8000-000000000002', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000004', NULL, NULL, NULL, 'Hidden', '2026-12-31 12:59:56.791409+00', 'Talent', NULL, NULL, NULL, NULL, 0, 1, 'e12067f0-9669-51c0-a940-fd8355b0254c', '{"wish":{"author":"boris","login":"root"},"inventory":{"is_off_sale":true}}', 1, NULL, false, false, '2026-12-31 12:59:56.775308+00', 1, 'OffSale', false, '1900-01-01 00:00:00+00', NULL),
	('f3000000-0000-4000-8000-000000000015', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '14', 'Reserved', '2026-12-31 12:59:56.871604+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, 1, 2, '00000000-0000-7000-8000-00000000c4b0', '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-31T12:59:56.871604Z","2099-01-01T00:00:00Z",1249353460],"messages":"1fLP"}', 2, NULL, false, false, '2026-12-31 12:59:55.844724+00', 1, 'OnSale', false, '2026-12-31 12:59:56.871604+00', NULL),
	('f3000000-0000-4000-8000-000000000016', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '15', 'Reserved', '2026-12-31 12:59:56.871619+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, 1, 2, '00000000-0000-7000-8000-00000000c4b0', '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-31T12:59:56.871619Z","2099-01-01T00:00:00Z",1249353460],"messages":"NbYB"}', 2, NULL, false, false, '2026-12-31 12:59:55.844724+00', 1, 'OnSale', false, '2026-12-31 12:59:56.871619+00', NULL),
	('f3000000-0000-4000-8000-000000000018', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '17', 'Hidden', '2026-12-31 13:00:26.707597+00', 'Developer', NULL, NULL, NULL, NULL, 0, 2, 'a0000000-0000-4000-8000-000000000002', NULL, 0, NULL, false, false, '2026-12-31 12:59:55.844724+00', 0, 'OnSale', false, NULL, NULL),
	('f3000000-0000-4000-8000-000000000017', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, 7, '16', 'Hidden', '2026-12-31 13:00:04.178376+00', 'Developer', NULL, NULL, NULL, NULL, 0, 2, 'a0000000-0000-4000-8000-000000000002', '{"ended":{"de000000-0000-4000-8000-000000000001":["2026-12-31T13:00:04.727039Z",1249353460,null]},"wish":{},"inventory":{},"messages":"Cuuc"}', 2, NULL, false, false, '2026-12-31 12:59:55.844724+00', 1, 'OnSale', false, '2026-12-31 13:00:04.727039+00', NULL),
	('f5000000-0000-4000-8000-000000000001', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000003', NULL, NULL, NULL, 'Hidden', '2026-12-31 13:00:26.732455+00', 'Developer', NULL, NULL, NULL, NULL, 0, 1, 'a0000000-0000-4000-8000-000000000002', NULL, 0, NULL, false, false, '2026-12-31 13:00:26.732455+00', 0, 'OnSale', false, NULL, NULL);

INSERT INTO public.outbox OVERRIDING SYSTEM VALUE VALUES
	('pin.crm.deal-stage-changed.v1', 29, '\x64653030303030302d303030302d343030302d383030302d303030303030303030303033', '\x7b224d6573736167654964223a2230316132636332662d666439652d373461362d623865382d666439613064383931336565222c22437265617465644174223a22323032362d31322d33315431333a30303a32362e3930383031345a222c2256657273696f6e223a312c224167677265676174654964223a2264653030303030302d303030302d343030302d383030302d303030303030303030303033222c2241676772656761746554797065223a224465616c222c22436f7272656c6174696f6e4964223a2230316132636332662d666439622d373466662d383065352d666639333033393466383538222c225061796c6f6164223a7b224465616c4964223a2264653030303030302d303030302d343030302d383030302d303030303030303030303033222c2254656e616e744964223a2237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2246726f6d537465704964223a2265356135386234662d386139622d356364372d386637612d626339363236316333623533222c22546f537465704964223a2266633861373264622d313036392d353435352d623431302d643035626364373164383063222c2246726f6d5374657047726f7570223a224170706c69636174696f6e222c22546f5374657047726f7570223a22426f6f6b696e67222c2246726f6d537461747573223a224170706c69636174696f6e222c22546f537461747573223a22426f6f6b696e67222c224368616e6765644279557365724964223a6e756c6c2c224368616e6765644174223a22323032362d31322d33315431333a30303a32362e3930383031345a227d7d', '\x9192ab7472616365706172656e74c43730302d62373261323134393261646537636661373537643737626138393064346364322d633334366230353739363162393232362d3033', '2026-12-31 13:00:26.907934+00', NULL, NULL),
	('pin.chessboard.property-object-status-changed.v1', 28, '\x66323030303030302d303030302d343030302d383030302d303030303030303030303136', '\x7b224d6573736167654964223a2230316132636332662d666266312d373738372d386433612d326562323138616438653365222c22437265617465644174223a22323032362d31322d33315431333a30303a32362e3437393534385a222c2256657273696f6e223a312c224167677265676174654964223a2266323030303030302d303030302d343030302d383030302d303030303030303030303136222c2241676772656761746554797065223a2250726f70657274794f626a656374222c22436f7272656c6174696f6e4964223a6e756c6c2c225061796c6f6164223a7b2250726f70657274794f626a6563744964223a2266323030303030302d303030302d343030302d383030302d303030303030303030303136222c2254656e616e744964223a2237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2250726f6a6563744964223a2262303030303030302d303030302d343030302d383030302d303030303030303030303031222c2246726f6d537461747573223a2246726565222c22546f537461747573223a2248696464656e222c22537461747573536f75726365223a22446576656c6f706572222c225374617475734368616e6765644174223a22323032362d31322d33315431333a30303a32362e3437393534385a222c225265736572766564556e74696c223a6e756c6c2c22426f6f6b6564556e74696c223a6e756c6c2c22486f6c644465616c4964223a6e756c6c2c22536f6c644174223a6e756c6c2c2253657175656e6365223a312c22496d706c696564223a66616c73657d7d', '\x90', '2026-12-31 13:00:26.512784+00', '2026-12-31 13:00:26.514023+00', NULL);

INSERT INTO public.positions VALUES
	('chessboard', 'test-ea028413872d.pin.crm.booking-cancelled.v1', 0, '3212a64a-30f1-4952-a36a-e0b7a9489c14', 4, '2026-12-31 13:00:15.872703+00', 0),
	('chessboard', 'test-ea028413872d.pin.crm.booking-confirmed.v1', 0, '637c7823-8706-4d69-a97f-d808f19c3396', 4, '2026-12-31 13:00:21.528501+00', 0),
	('chessboard', 'test-ea028413872d.pin.crm.booking-expired.v1', 0, '793805e7-b7bc-4436-a484-ee1096d4a9f4', 1, '2026-12-31 13:00:03.309249+00', 0),
	('chessboard', 'test-ea028413872d.pin.crm.booking-created.v1', 0, '2ffce0c8-dbf3-40fd-81a3-23498dddfda4', 29, '2026-12-31 13:00:22.887971+00', 0),
	('messenger', 'test-ea028413872d.pin.crm.deal-created.v1', 0, 'bfd8a81d-1e73-47ce-a8c3-b28cac501d3f', 1, '2026-12-31 12:59:42.997558+00', 0),
	('chessboard', 'test-ea028413872d.pin.crm.deal-cancelled.v1', 0, 'e97be197-b54c-4d9c-a917-6860a35aadfa', 1, '2026-12-31 12:59:51.294754+00', 0),
	('messenger', 'test-ea028413872d.pin.crm.deal-stage-changed.v1', 0, '9d938ebc-51e2-4c0e-ae6d-d31f18e0c93c', 2, '2026-12-31 13:00:23.801996+00', 0),
	('chessboard', 'test-ea028413872d.pin.crm.deal-completed.v1', 0, '356f4f66-cc9b-40b5-a6db-874a0318b181', 8, '2026-12-31 13:00:02.665003+00', 0),
	('notifications', 'test-ea028413872d.pin.crm.document-status-changed.v1', 0, 'ec993372-4d06-488f-b6a7-9b544a31255a', 1, '2026-12-31 12:59:43.202166+00', 0),
	('notifications', 'test-ea028413872d.pin.crm.deal-stage-changed.v1', 0, '9d938ebc-51e2-4c0e-ae6d-d31f18e0c93c', 2, '2026-12-31 13:00:23.781557+00', 0),
	('notifications', 'test-ea028413872d.pin.crm.deal-created.v1', 0, 'bfd8a81d-1e73-47ce-a8c3-b28cac501d3f', 1, '2026-12-31 12:59:43.088783+00', 0),
	('notifications', 'test-ea028413872d.pin.crm.deal-members-changed.v1', 0, '8773d152-587a-4e22-ab89-1f886c6339ae', 1, '2026-12-31 12:59:43.202166+00', 0),
	('lookout', 'test-ea028413872d.pin.chessboard.property-object-status-changed.v1', 0, 'e863ca78-2926-4954-ae94-07523740ada4', 45, '2026-12-31 12:59:58.937637+00', NULL),
	('notifications', 'test-ea028413872d.pin.crm.document-requested.v1', 0, '3a2e5491-dd10-42fd-864a-cef38c96ee86', 0, '2026-12-31 12:59:35.272532+00', NULL);

INSERT INTO public.projects VALUES
	('b0000000-0000-4000-8000-000000000004', 0, NULL, NULL),
	('b0000000-0000-4000-8000-000000000003', 7, 'Башня', NULL),
	('b0000000-0000-4000-8000-000000000001', 3, 'Флигель', NULL),
	('9a000000-0000-4000-8000-000000000001', 3, NULL, NULL);

INSERT INTO public.reconciliations OVERRIDING SYSTEM VALUE VALUES
	(1, '2026-12-31 12:59:54.922875+00', '2026-12-31 12:59:54.167156+00', 'crm', 0, 0, 0, NULL),
	(2, '2026-12-31 12:59:54.922875+00', '2026-12-31 12:59:54.167156+00', 'crm', 2, 0, 0, 'b0000000-0000-4000-8000-000000000001');

INSERT INTO public.relayed VALUES
	(true, 91);

INSERT INTO public.sweep_pause VALUES
	(true, '2026-12-31 13:00:26.67996+00', 'boris', 'root', 'outage');

INSERT INTO public.waiting_events VALUES
	('cc407c61-1e9a-473b-887b-33fb2b6c74f5', 'BookingConfirmedEvent', 'chessboard', 'f1000000-0000-4000-8000-000000000009', '\x98bc70696e2e63726d2e626f6f6b696e672d636f6e6669726d65642e76310003c42464653030303030302d303030302d343030302d383030302d303030303030303030303032c501a07b224d6573736167654964223a202263633430376336312d316539612d343733622d383837622d333366623262366337346635222c2022437265617465644174223a2022323032352d30332d30315430303a30303a33302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266313030303030302d303030302d343030302d383030302d303030303030303030303039222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e67457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2cc2fe84fc0', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', 'waiting for deal de000000-0000-4000-8000-000000000001''s release', 0, '2026-12-31 14:00:21.494732+00', '2026-12-31 13:00:21.494993+00', '2025-03-01 00:00:30+00'),
	('40577738-1221-4bf8-999d-50a2dc7df605', 'BookingCreatedEvent', 'chessboard', 'f1000000-0000-4000-8000-000000000010', '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e7631001bc42464653030303030302d303030302d343030302d383030302d303030303030303030303032c501d57b224d6573736167654964223a202234303537373733382d313232312d346266382d393939642d353061326463376466363035222c2022437265617465644174223a2022323032352d30332d30315430303a30303a33302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266313030303030302d303030302d343030302d383030302d303030303030303030303130222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202235373436633032632d303665642d343538322d386232642d356232393437326237626366222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2cc2feb0dc0', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', 'waiting for deal de000000-0000-4000-8000-000000000001''s release', 0, '2026-12-31 14:00:22.182836+00', '2026-12-31 13:00:22.185081+00', '2025-03-01 00:00:30+00'),
	('bdbf2d0f-48c2-4d32-8a7e-b9c3740c28ca', 'BookingCreatedEvent', 'chessboard', 'f1000000-0000-4000-8000-000000000011', '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e7631001cc42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501d57b224d6573736167654964223a202262646266326430662d343863322d346433322d386137652d623963333734306332386361222c2022437265617465644174223a2022323032352d30332d30315430303a30303a31302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266313030303030302d303030302d343030302d383030302d303030303030303030303131222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202262626166353339622d616131632d343839612d383537612d663132343930393731356137222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2cc2fedc8c0', 'CHESSBOARD_PROPERTY_OBJECT_NOT_FOUND', 'unknown object; retry 1 of 1 is scheduled', 0, '2026-12-31 14:00:22.871009+00', '2026-12-31 13:00:22.871136+00', '2025-03-01 00:00:10+00'),
	('68fced6f-fd94-4c53-a0d0-fb6abf643054', 'DealStageChangedEvent', 'notifications', 'de000000-0000-4000-8000-000000000004', '\x98bd70696e2e63726d2e6465616c2d73746167652d6368616e6765642e76310001c42464653030303030302d303030302d343030302d383030302d303030303030303030303034c502327b224d6573736167654964223a202236386663656436662d666439342d346335332d613064302d666236616266363433303534222c2022437265617465644174223a2022323032352d30332d30315430303a30303a31302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303034222c202241676772656761746554797065223a20224465616c222c20225061796c6f6164223a207b224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303034222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c202246726f6d537465704964223a202239383134623033632d616461662d343332612d613432332d313331323732363436333138222c2022546f537465704964223a202265323432376137352d363032342d346632382d626237322d653030663264363565336330222c202246726f6d5374657047726f7570223a20224170706c69636174696f6e222c2022546f5374657047726f7570223a2022426f6f6b696e67222c202246726f6d537461747573223a20224170706c69636174696f6e222c2022546f537461747573223a2022426f6f6b696e67222c20224368616e6765644174223a2022323032352d30332d30315430303a30303a31302b30303a3030227d7d90cf000001a2cc2ff099c0', 'CHESSBOARD_DEAL_NOT_FOUND', 'unknown recipient; retry 1 of 1 is scheduled', 0, '2026-12-31 14:00:23.73976+00', '2026-12-31 13:00:23.740136+00', '2025-03-01 00:00:10+00');

INSERT INTO public.webhooks VALUES
	('portal', '704514fd-b792-41d0-b859-b2a288b9c97b', 'http://127.0.0.1:46237/', NULL, 'whsec_116WGz6xKyFco68R6MTYJg6Mt2ooijDuDE+rtigifMA=', '87-1798721998802024-1', 'f652f6a8-580c-4065-9d1a-8b9621449d43', 1, 'HTTP 410', '2026-12-31 13:00:04.717492+00', '2026-12-31 13:00:04.717492+00');

SELECT pg_catalog.setval('public.change_log_id_seq', 99, true);

SELECT pg_catalog.setval('public.concerns_id_seq', 2, true);

SELECT pg_catalog.setval('public.dead_letters_id_seq', 18, true);

SELECT pg_catalog.setval('public.deal_timeline_id_seq', 4, true);

SELECT pg_catalog.setval('public.deliveries_id_seq', 5, true);

SELECT pg_catalog.setval('public.edit_log_id_seq', 34, true);

SELECT pg_catalog.setval('public.gaps_id_seq', 1, true);

SELECT pg_catalog.setval('public.history_id_seq', 97, true);

SELECT pg_catalog.setval('public.lost_changes_id_seq', 1, false);

SELECT pg_catalog.setval('public.outbox_id_seq', 29, true);

SELECT pg_catalog.setval('public.reconciliations_id_seq', 2, true);

ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT api_tokens_pkey PRIMARY KEY (name);

ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT api_tokens_sha256_key UNIQUE (sha256);

ALTER TABLE ONLY public.change_log
    ADD CONSTRAINT change_log_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.chessboard_migrations
    ADD CONSTRAINT chessboard_migrations_pkey PRIMARY KEY (number);

ALTER TABLE ONLY public.concerns
    ADD CONSTRAINT concerns_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.deal_timeline
    ADD CONSTRAINT deal_timeline_pkey PRIMARY KEY (deal_id, id);

ALTER TABLE ONLY public.deal_views
    ADD CONSTRAINT deal_views_pkey PRIMARY KEY (deal_id, consumer);

ALTER TABLE ONLY public.deals
    ADD CONSTRAINT deals_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (deal_id, id);

ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.edit_log
    ADD CONSTRAINT edit_log_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.gaps
    ADD CONSTRAINT gaps_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.history_20270102
    ADD CONSTRAINT history_20270102_pkey PRIMARY KEY (entity_id, id);

ALTER TABLE ONLY public.history_20270201
    ADD CONSTRAINT history_20270201_pkey PRIMARY KEY (entity_id, id);

ALTER TABLE ONLY public.history_other
    ADD CONSTRAINT history_other_pkey PRIMARY KEY (entity_id, id);

ALTER TABLE ONLY public.history_first
    ADD CONSTRAINT history_pkey PRIMARY KEY (entity_id, id);

ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (message_id, event_type, consumer);

ALTER TABLE ONLY public.live_since
    ADD CONSTRAINT live_since_pkey PRIMARY KEY (is_the_row);

ALTER TABLE ONLY public.lost_changes
    ADD CONSTRAINT lost_changes_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.object_details
    ADD CONSTRAINT object_details_pkey PRIMARY KEY (object_id);

ALTER TABLE ONLY public.objects
    ADD CONSTRAINT objects_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.dead_letters
    ADD CONSTRAINT one_letter_per_message UNIQUE (fingerprint, consumer);

ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (topic, id);

ALTER TABLE ONLY public.positions
    ADD CONSTRAINT positions_pkey PRIMARY KEY (consumer, topic, partition);

ALTER TABLE ONLY public.projects
    ADD CONSTRAINT projects_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.reading_pause
    ADD CONSTRAINT reading_pause_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.reconciliations
    ADD CONSTRAINT reconciliations_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.relayed
    ADD CONSTRAINT relayed_pkey PRIMARY KEY (is_the_row);

ALTER TABLE ONLY public.services
    ADD CONSTRAINT services_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.shadow
    ADD CONSTRAINT shadow_pkey PRIMARY KEY (is_the_row);

ALTER TABLE ONLY public.sweep_pause
    ADD CONSTRAINT sweep_pause_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.waiting_events
    ADD CONSTRAINT waiting_events_pkey PRIMARY KEY (message_id, event_type, consumer);

ALTER TABLE ONLY public.webhooks
    ADD CONSTRAINT webhooks_pkey PRIMARY KEY (name);

CREATE INDEX closed_dead_letters_by_time ON public.dead_letters USING btree (closed_at) WHERE (closed_at IS NOT NULL);

CREATE INDEX deal_timeline_by_time ON public.deal_timeline USING btree (recorded_at);

CREATE INDEX deliveries_by_time ON public.deliveries USING btree (recorded_at);

CREATE INDEX documents_by_deal ON public.documents USING btree (deal_id);

CREATE INDEX dormant_deal_views_by_time ON public.deal_views USING btree (dormant_since) WHERE (dormant_since IS NOT NULL);

CREATE INDEX gaps_by_closing ON public.gaps USING btree (closed_at);

CREATE INDEX history_20270102_recorded_at_idx ON public.history_20270102 USING brin (recorded_at) WITH (autosummarize='true');

CREATE INDEX history_20270201_recorded_at_idx ON public.history_20270201 USING brin (recorded_at) WITH (autosummarize='true');

CREATE INDEX history_by_time ON public.history_first USING btree (recorded_at);

CREATE INDEX history_other_recorded_at_idx ON public.history_other USING brin (recorded_at) WITH (autosummarize='true');

CREATE INDEX inbox_by_time ON public.inbox USING btree (received_at);

CREATE INDEX lost_changes_by_object ON public.lost_changes USING btree (object_id);

CREATE INDEX objects_by_label ON public.objects USING btree (number COLLATE public.label);

CREATE INDEX objects_by_project ON public.objects USING btree (project_id);

CREATE INDEX objects_by_tenant ON public.objects USING btree (tenant_id, project_id);

CREATE UNIQUE INDEX open_concerns ON public.concerns USING btree (object_id, kind, deal_id) WHERE (closed_at IS NULL);

CREATE INDEX open_dead_letters_by_entity ON public.dead_letters USING btree (entity_id) WHERE (closed_at IS NULL);

CREATE UNIQUE INDEX open_gaps ON public.gaps USING btree (consumer, topic, partition, cause, from_offset) WHERE (closed_at IS NULL);

CREATE INDEX refused_outbox_rows ON public.outbox USING btree (topic, refused_at) WHERE (refused_at IS NOT NULL);

CREATE INDEX rollbacks ON public.change_log USING btree (id) WHERE is_rollback;

CREATE INDEX unfinished_objects ON public.objects USING btree (id) WHERE (is_unfinished OR has_unheeded_word);

CREATE INDEX waiting_events_in_order ON public.waiting_events USING btree (entity_id, event_at);

CREATE CONSTRAINT TRIGGER in_commit_order AFTER INSERT ON public.change_log DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION public.number_change();

CREATE TRIGGER outside_edits AFTER DELETE OR UPDATE ON public.objects FOR EACH ROW WHEN ((current_setting('chessboard.logs_changes'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.log_outside_write();

CREATE TRIGGER outside_inserts AFTER INSERT ON public.objects REFERENCING NEW TABLE AS added FOR EACH STATEMENT WHEN ((current_setting('chessboard.logs_changes'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION public.log_outside_write();

ALTER TABLE ONLY public.deal_timeline
    ADD CONSTRAINT deal_timeline_deal_id_fkey FOREIGN KEY (deal_id) REFERENCES public.deals(id);

ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_deal_id_fkey FOREIGN KEY (deal_id) REFERENCES public.deals(id);

ALTER TABLE ONLY public.objects
    ADD CONSTRAINT objects_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);

REVOKE ALL ON FUNCTION public.log_outside_write() FROM PUBLIC;

REVOKE ALL ON FUNCTION public.number_change() FROM PUBLIC;
