-- Written by 7786c82 on 2026-12-29. See ../record.py.

CREATE TYPE public.object_change AS (
	id uuid,
	version bigint,
	sequence bigint,
	status text,
	changed_at timestamp with time zone,
	source text,
	hold_deal_id uuid,
	reserved_until timestamp with time zone,
	booked_until timestamp with time zone,
	sold_at timestamp with time zone,
	mark timestamp with time zone,
	ended_holds jsonb,
	relisted_at timestamp with time zone
);

CREATE TABLE public.api_tokens (
    name text NOT NULL,
    sha256 bytea NOT NULL,
    scope text NOT NULL,
    tenant_id uuid,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT a_developer_has_a_tenant CHECK (((scope <> 'developer'::text) OR (tenant_id IS NOT NULL)))
);

CREATE TABLE public.concerns (
    id bigint NOT NULL,
    kind text NOT NULL,
    object_id uuid NOT NULL,
    deal_id uuid,
    raised_at timestamp with time zone DEFAULT now() NOT NULL,
    closed_at timestamp with time zone,
    resolution text,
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
    booking_id uuid
);

ALTER TABLE public.history ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.history_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.inbox (
    message_id uuid NOT NULL,
    event_type text NOT NULL COLLATE pg_catalog."C",
    consumer text NOT NULL COLLATE pg_catalog."C",
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    digest integer
);

CREATE TABLE public.object_details (
    object_id uuid NOT NULL,
    building text,
    rooms integer,
    area numeric(8,2),
    price numeric(14,2)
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
    mark timestamp with time zone,
    ended_holds jsonb,
    relisted_at timestamp with time zone,
    sequence bigint DEFAULT 0 NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    updated_by_user_id uuid NOT NULL,
    checked_version bigint DEFAULT 0 NOT NULL,
    memory text,
    memory_version bigint DEFAULT 0 NOT NULL,
    snapshot_at timestamp with time zone,
    archived_at timestamp with time zone,
    hide_when_free boolean DEFAULT false NOT NULL,
    is_unfinished boolean DEFAULT false NOT NULL,
    imported_at timestamp with time zone DEFAULT now(),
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
    moved_at timestamp with time zone
)
WITH (fillfactor='20');

CREATE TABLE public.project_recounts (
    project_id uuid NOT NULL
);

ALTER TABLE ONLY public.project_recounts REPLICA IDENTITY FULL;

CREATE TABLE public.projects (
    id uuid NOT NULL,
    free_count integer DEFAULT 0 NOT NULL,
    name text
);

CREATE TABLE public.reconciliations (
    id bigint NOT NULL,
    finished_at timestamp with time zone DEFAULT now() NOT NULL,
    as_of timestamp with time zone NOT NULL,
    author text NOT NULL,
    compared integer NOT NULL,
    repaired integer NOT NULL,
    remaining integer NOT NULL
);

ALTER TABLE public.reconciliations ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.reconciliations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.schema_migrations (
    number integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.services (
    id uuid NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    description jsonb NOT NULL,
    scopes_locks boolean DEFAULT false NOT NULL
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
    event_at timestamp with time zone DEFAULT '1900-01-01 00:00:00+00'::timestamp with time zone NOT NULL
);

INSERT INTO public.api_tokens VALUES
	('read', '\xbe1a69232e558096ed5bfbded8ba103f159a8eea688d10d3942b8f9eb4c2bcd9', 'read', NULL, '2026-12-29 11:47:34.040528+00'),
	('inventory', '\xe9c5e1a65ecfe9254e8f5cf1275cca7dfe36964c2e295dd41cf2f47163b6ac3d', 'inventory', NULL, '2026-12-29 11:47:34.900271+00'),
	('developer', '\x56bc6001c085bfa9c6ba7c45c798b880d93925f38d03f5bec9b2725fd56d91a8', 'developer', '7e000000-0000-4000-8000-000000000001', '2026-12-29 11:47:35.708056+00');

INSERT INTO public.concerns OVERRIDING SYSTEM VALUE VALUES
	(1, 'sale-terminated', 'f2000000-0000-4000-8000-000000000013', 'de000000-0000-4000-8000-000000000001', '2026-12-29 11:47:04.489305+00', NULL, NULL),
	(2, 'second-sale', 'f2000000-0000-4000-8000-000000000014', 'de000000-0000-4000-8000-000000000002', '2026-12-29 11:47:05.158631+00', NULL, NULL);

INSERT INTO public.dead_letters OVERRIDING SYSTEM VALUE VALUES
	(1, 'chessboard', 'BookingCreatedEvent:bcb93c08-4868-4701-897f-63dd4de18585', 'f1000000-0000-4000-8000-000000000008', 'BookingCreatedEvent', 'bcb93c08-4868-4701-897f-63dd4de18585', 'de000000-0000-4000-8000-000000000002', '2025-03-01 00:00:30+00', '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e76310004c42464653030303030302d303030302d343030302d383030302d303030303030303030303032c501d57b224d6573736167654964223a202262636239336330382d343836382d343730312d383937662d363364643464653138353835222c2022437265617465644174223a2022323032352d30332d30315430303a30303a33302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266313030303030302d303030302d343030302d383030302d303030303030303030303038222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202237346336653132662d643635632d346235342d623136392d383638656666313230336334222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2c19fd59cc0', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', 'Reserved by deal de000000-0000-4000-8000-000000000001, not by deal de000000-0000-4000-8000-000000000002; waited for deal de000000-0000-4000-8000-000000000001''s release', 0, '2026-12-29 11:46:48.105568+00', NULL, NULL),
	(2, 'chessboard', 'BookingCreatedEvent:b651ef64-3561-493c-92d2-17b41a2e895e', 'f1000000-0000-4000-8000-000000000012', 'BookingCreatedEvent', 'b651ef64-3561-493c-92d2-17b41a2e895e', 'de000000-0000-4000-8000-000000000001', '2025-03-01 00:00:10+00', '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e76310005c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501d57b224d6573736167654964223a202262363531656636342d333536312d343933632d393264322d313762343161326538393565222c2022437265617465644174223a2022323032352d30332d30315430303a30303a31302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266313030303030302d303030302d343030302d383030302d303030303030303030303132222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202237656263633232372d383835392d343964332d616539332d656563643166353462316135222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2c19fd817c0', 'CHESSBOARD_PROPERTY_OBJECT_NOT_FOUND', 'unknown object', 0, '2026-12-29 11:46:48.105568+00', NULL, NULL),
	(4, 'chessboard', 'pin.crm.booking-created.v1/0@7:a16c76e0e321183e59dc70e185209d17', NULL, 'InvalidEvent', NULL, NULL, NULL, '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e76310007c0c40aff206e6f74204a534f4e90cf000001a2c19fdd27c0', 'CHESSBOARD_CRM_EVENT_INVALID', 'JSON is malformed: invalid character (byte 0)', 0, '2026-12-29 11:46:49.279444+00', NULL, NULL),
	(3, 'chessboard', 'BookingCreatedEvent:a873c163-58ac-4888-8bd5-47c50ae6b5f2', 'f1000000-0000-4000-8000-000000000004', 'BookingCreatedEvent', 'a873c163-58ac-4888-8bd5-47c50ae6b5f2', 'de000000-0000-4000-8000-000000000002', '2025-03-01 00:00:40+00', '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e76310006c42464653030303030302d303030302d343030302d383030302d303030303030303030303032c501d57b224d6573736167654964223a202261383733633136332d353861632d343838382d386264352d343763353061653662356632222c2022437265617465644174223a2022323032352d30332d30315430303a30303a34302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266313030303030302d303030302d343030302d383030302d303030303030303030303034222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202234646262663230342d323533382d346334322d613536652d343034653463303931623735222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2c19fda95c0', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', 'BookingCreatedEvent cannot apply to a Sold object', 0, '2026-12-29 11:46:48.615577+00', '2026-12-29 11:46:50.55558+00', 'discarded by anna: test'),
	(5, 'chessboard', 'DealCompletedEvent:619c3991-a235-438a-bcf2-1c5cc75b9e82', 'f2000000-0000-4000-8000-000000000001', 'DealCompletedEvent', '619c3991-a235-438a-bcf2-1c5cc75b9e82', 'de000000-0000-4000-8000-000000000001', '2026-12-29 11:46:55.879394+00', '\x98b970696e2e63726d2e6465616c2d636f6d706c657465642e76310002c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501d97b224d6573736167654964223a202236313963333939312d613233352d343338612d626366322d316335636337356239653832222c2022437265617465644174223a2022323032362d31322d32395431313a34363a35352e3837393339342b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a20224465616c222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266323030303030302d303030302d343030302d383030302d303030303030303030303031222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022436f6d706c657465644174223a2022323032362d31322d32395431313a34363a35352e3837393339342b30303a3030222c20225072696365223a207b22416d6f756e74223a20393530303030302c202243757272656e63794964223a2022525542227d7d7d90cf000001a2c1a00655c0', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', 'DealCompletedEvent cannot apply to a Hidden object', 0, '2026-12-29 11:46:59.811836+00', NULL, NULL),
	(6, 'chessboard', 'DealCompletedEvent:09f66b5f-9b26-4824-a385-0511b892ef08', 'f2000000-0000-4000-8000-000000000002', 'DealCompletedEvent', '09f66b5f-9b26-4824-a385-0511b892ef08', 'de000000-0000-4000-8000-000000000001', '2026-12-29 11:46:55.879409+00', '\x98b970696e2e63726d2e6465616c2d636f6d706c657465642e76310003c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501d97b224d6573736167654964223a202230396636366235662d396232362d343832342d613338352d303531316238393265663038222c2022437265617465644174223a2022323032362d31322d32395431313a34363a35352e3837393430392b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a20224465616c222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266323030303030302d303030302d343030302d383030302d303030303030303030303032222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022436f6d706c657465644174223a2022323032362d31322d32395431313a34363a35352e3837393430392b30303a3030222c20225072696365223a207b22416d6f756e74223a20393530303030302c202243757272656e63794964223a2022525542227d7d7d90cf000001a2c1a008d6c0', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', 'DealCompletedEvent cannot apply to a Hidden object', 0, '2026-12-29 11:47:00.455544+00', NULL, NULL),
	(7, 'chessboard', 'BookingConfirmedEvent:a9f5b73b-0f36-4bdb-ab80-72e8b67fbf64', 'f2000000-0000-4000-8000-000000000003', 'BookingConfirmedEvent', 'a9f5b73b-0f36-4bdb-ab80-72e8b67fbf64', 'de000000-0000-4000-8000-000000000001', '2026-12-29 11:46:55.879444+00', '\x98bc70696e2e63726d2e626f6f6b696e672d636f6e6669726d65642e76310001c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501a77b224d6573736167654964223a202261396635623733622d306633362d346264622d616238302d373265386236376662663634222c2022437265617465644174223a2022323032362d31322d32395431313a34363a35352e3837393434342b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266323030303030302d303030302d343030302d383030302d303030303030303030303033222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e67457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2c1a0108cc0', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', 'BookingConfirmedEvent cannot apply to a Hidden object', 0, '2026-12-29 11:47:02.425909+00', NULL, NULL),
	(8, 'chessboard', 'BookingCreatedEvent:43336fb2-17c6-471b-a96a-38bea68ac472', 'f2000000-0000-4000-8000-000000000004', 'BookingCreatedEvent', '43336fb2-17c6-471b-a96a-38bea68ac472', 'de000000-0000-4000-8000-000000000002', '2026-12-29 11:47:03.823057+00', '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e7631000ec42464653030303030302d303030302d343030302d383030302d303030303030303030303032c501dc7b224d6573736167654964223a202234333333366662322d313763362d343731622d613936612d333862656136386163343732222c2022437265617465644174223a2022323032362d31322d32395431313a34373a30332e3832333035372b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266323030303030302d303030302d343030302d383030302d303030303030303030303034222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202235383366346335382d376138362d343832642d616164332d636639323566383236303761222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2c1a01613c0', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', 'Reserved by deal de000000-0000-4000-8000-000000000001, not by deal de000000-0000-4000-8000-000000000002; waited for deal de000000-0000-4000-8000-000000000001''s release', 0, '2026-12-29 11:47:05.154738+00', NULL, NULL);

INSERT INTO public.deal_timeline OVERRIDING SYSTEM VALUE VALUES
	('de000000-0000-4000-8000-000000000003', 1, '2026-12-29 11:46:51.729196+00', '{"At": "2026-12-29T11:46:51.729372Z", "Kind": "DealCreated", "Step": null, "ByUserId": null, "ToStatus": "Draft", "DocumentId": null, "FromStatus": null}'),
	('de000000-0000-4000-8000-000000000003', 2, '2026-12-29 11:46:52.571421+00', '{"At": "2026-12-29T11:46:52.571614Z", "Kind": "DealStatusChanged", "Step": "Application/Application", "ByUserId": "ec0419eb-2250-5997-b5c8-ab5da5ebaa88", "ToStatus": "Application", "DocumentId": null, "FromStatus": "Draft"}'),
	('de000000-0000-4000-8000-000000000003', 3, '2026-12-29 11:46:53.428913+00', '{"At": "2026-12-29T11:46:53.429103Z", "Kind": "DocumentStatusChanged", "Step": null, "ByUserId": "a0000000-0000-4000-8000-000000000001", "ToStatus": "Uploaded", "DocumentId": "01a2c19f-ed76-772a-85e9-5485a1c1208b", "FromStatus": "Requested"}'),
	('de000000-0000-4000-8000-000000000003', 4, '2026-12-29 11:47:33.225292+00', '{"At": "2026-12-29T11:47:33.225527Z", "Kind": "DealStatusChanged", "Step": "Booking/Booking", "ByUserId": null, "ToStatus": "Booking", "DocumentId": null, "FromStatus": "Application"}');

INSERT INTO public.deal_views VALUES
	('de000000-0000-4000-8000-000000000003', 'messenger', 2, '{"tenant_id":"7e000000-0000-4000-8000-000000000001","is_tenant_final":true,"has_ended":false,"cards":1}', NULL),
	('de000000-0000-4000-8000-000000000003', 'notifications', 4, '{"tenant_id":"7e000000-0000-4000-8000-000000000001","is_tenant_final":true,"has_ended":false,"members":[{"UserId":"a0000000-0000-4000-8000-000000000001","Role":"Investor"},{"UserId":"a0000000-0000-4000-8000-000000000002","Role":"SellManager"}],"members_at":"2026-12-29T11:46:52.571614Z","announcements":[{"message_id":"01a2c19f-ea1f-7347-880e-5afc41363b5b","created_at":"2026-12-29T11:46:52.571614Z","change":{"DealId":"de000000-0000-4000-8000-000000000003","TenantId":"7e000000-0000-4000-8000-000000000001","FromStepId":null,"ToStepId":"e5a58b4f-8a9b-5cd7-8f7a-bc96261c3b53","FromStepGroup":null,"ToStepGroup":"Application","FromStatus":"Draft","ToStatus":"Application","ChangedByUserId":"ec0419eb-2250-5997-b5c8-ab5da5ebaa88","ChangedAt":"2026-12-29T11:46:52.571614Z"},"told":["a0000000-0000-4000-8000-000000000001","a0000000-0000-4000-8000-000000000002"]}],"documents":{"01a2c19f-ed76-772a-85e9-5485a1c1208b":{"changed_at":"2026-12-29T11:46:53.429103Z","statuses":["Uploaded"]}}}', NULL),
	('de000000-0000-4000-8000-000000000004', 'notifications', 1, '{"tenant_id":null,"is_tenant_final":false,"has_ended":false,"members":[],"members_at":null,"announcements":[],"documents":{}}', '2026-12-29 11:47:27.586474+00'),
	('de000000-0000-4000-8000-000000000004', 'messenger', 1, '{"tenant_id":"7e000000-0000-4000-8000-000000000001","is_tenant_final":false,"has_ended":false,"cards":1}', NULL);

INSERT INTO public.deals VALUES
	('de000000-0000-4000-8000-000000000003', 3, '{"Step": {"Name": "Booking", "Group": "Booking"}, "Terms": {"ContractType": null, "PaymentMethod": "Mortgage"}, "DealId": "de000000-0000-4000-8000-000000000003", "Status": "Booking", "Members": [{"Role": "Investor", "UserId": "a0000000-0000-4000-8000-000000000001"}, {"Role": "SellManager", "UserId": "a0000000-0000-4000-8000-000000000002"}], "TenantId": "7e000000-0000-4000-8000-000000000001", "UpdatedAt": "2026-12-29T11:47:33.225527Z", "CancelReason": null, "PropertyObjectId": "f1000000-0000-4000-8000-000000000001"}', NULL);

INSERT INTO public.deliveries OVERRIDING SYSTEM VALUE VALUES
	('de000000-0000-4000-8000-000000000003', 1, 'pin.messenger.deal-card-created.v1', '{"MessageId":"01a2c19f-eaa5-768c-8318-8c214aecdc10","CreatedAt":"2026-12-29T11:46:52.709507Z","Version":1,"AggregateId":"de000000-0000-4000-8000-000000000003","AggregateType":"Deal","CorrelationId":"01a2c19f-ea1b-70e8-a289-790b7f4b38eb","Payload":{"DealId":"de000000-0000-4000-8000-000000000003","TenantId":"7e000000-0000-4000-8000-000000000001","SourceMessageId":"01a2c19f-ea1f-7347-880e-5afc41363b5b","ChangedAt":"2026-12-29T11:46:52.571614Z","ToStatus":"Application","Text":"Сделка передана застройщику: этап «Заявка»","Sequence":1,"ToStepGroup":"Application","ChangedByUserId":"ec0419eb-2250-5997-b5c8-ab5da5ebaa88"}}', '2026-12-29 11:46:52.709814+00'),
	('de000000-0000-4000-8000-000000000003', 2, 'pin.notifications.notification-created.v1', '{"MessageId":"01a2c19f-eaad-752b-a52a-b403468a13e9","CreatedAt":"2026-12-29T11:46:52.717662Z","Version":1,"AggregateId":"de000000-0000-4000-8000-000000000003","AggregateType":"Deal","CorrelationId":"01a2c19f-ea1b-70e8-a289-790b7f4b38eb","Payload":{"DealId":"de000000-0000-4000-8000-000000000003","TenantId":"7e000000-0000-4000-8000-000000000001","SourceMessageId":"01a2c19f-ea1f-7347-880e-5afc41363b5b","ChangedAt":"2026-12-29T11:46:52.571614Z","ToStatus":"Application","Text":"Сделка передана застройщику: этап «Заявка»","RecipientUserId":"a0000000-0000-4000-8000-000000000001","ToStepGroup":"Application","DocumentId":null,"DocumentType":null}}', '2026-12-29 11:46:52.718032+00'),
	('de000000-0000-4000-8000-000000000003', 3, 'pin.notifications.notification-created.v1', '{"MessageId":"01a2c19f-eaff-75b9-a015-69c192e7e3fe","CreatedAt":"2026-12-29T11:46:52.799653Z","Version":1,"AggregateId":"de000000-0000-4000-8000-000000000003","AggregateType":"Deal","CorrelationId":"01a2c19f-ea1b-70e8-a289-790b7f4b38eb","Payload":{"DealId":"de000000-0000-4000-8000-000000000003","TenantId":"7e000000-0000-4000-8000-000000000001","SourceMessageId":"01a2c19f-ea1f-7347-880e-5afc41363b5b","ChangedAt":"2026-12-29T11:46:52.571614Z","ToStatus":"Application","Text":"Сделка передана застройщику: этап «Заявка»","RecipientUserId":"a0000000-0000-4000-8000-000000000002","ToStepGroup":"Application","DocumentId":null,"DocumentType":null}}', '2026-12-29 11:46:52.799906+00'),
	('de000000-0000-4000-8000-000000000003', 4, 'pin.notifications.notification-created.v1', '{"MessageId":"01a2c19f-ede4-771e-a730-0e5b2cbff71c","CreatedAt":"2026-12-29T11:46:53.540263Z","Version":1,"AggregateId":"de000000-0000-4000-8000-000000000003","AggregateType":"Deal","CorrelationId":"01a2c19f-ed74-709a-a1f2-d96114af575e","Payload":{"DealId":"de000000-0000-4000-8000-000000000003","TenantId":"7e000000-0000-4000-8000-000000000001","SourceMessageId":"01a2c19f-ed79-71a5-b08c-ffcb8eaf6e88","ChangedAt":"2026-12-29T11:46:53.429103Z","ToStatus":"Uploaded","Text":"Документ «Паспорт клиента» загружен","RecipientUserId":"a0000000-0000-4000-8000-000000000001","ToStepGroup":null,"DocumentId":"01a2c19f-ed76-772a-85e9-5485a1c1208b","DocumentType":"ClientPassport"}}', '2026-12-29 11:46:53.540495+00'),
	('de000000-0000-4000-8000-000000000004', 5, 'pin.messenger.deal-card-created.v1', '{"MessageId":"01a2c1a0-72e3-75c2-8a53-87db1905ba48","CreatedAt":"2026-12-29T11:47:27.587549Z","Version":1,"AggregateId":"de000000-0000-4000-8000-000000000004","AggregateType":"Deal","CorrelationId":null,"Payload":{"DealId":"de000000-0000-4000-8000-000000000004","TenantId":"7e000000-0000-4000-8000-000000000001","SourceMessageId":"637c5566-c44e-4d57-bcce-78645c27ad4a","ChangedAt":"2025-03-01T00:00:10Z","ToStatus":"Booking","Text":"Сделка перешла на этап «Бронирование», статус: бронь","Sequence":1,"ToStepGroup":"Booking","ChangedByUserId":null}}', '2026-12-29 11:47:27.587858+00');

INSERT INTO public.documents VALUES
	('01a2c19f-ed76-772a-85e9-5485a1c1208b', 1, '{"DealId": "de000000-0000-4000-8000-000000000003", "Status": "Uploaded", "TenantId": "7e000000-0000-4000-8000-000000000001", "UpdatedAt": "2026-12-29T11:46:53.429103Z", "DocumentId": "01a2c19f-ed76-772a-85e9-5485a1c1208b", "DocumentType": "ClientPassport", "RejectReason": null}', DEFAULT);

INSERT INTO public.edit_log OVERRIDING SYSTEM VALUE VALUES
	(16, '2026-12-29 11:47:30.196818+00', 'Hide', 'anna', 'root', '', 'chessboard', 'f2000000-0000-4000-8000-000000000016', NULL, 'applied', 'Free', 'Hidden'),
	(17, '2026-12-29 11:47:31.040953+00', 'Unhide', 'anna', 'root', '', 'chessboard', 'f2000000-0000-4000-8000-000000000016', NULL, 'applied', 'Hidden', 'Free'),
	(18, '2026-12-29 11:47:31.88654+00', 'PauseSweep', 'boris', 'root', 'outage', 'chessboard', NULL, NULL, 'applied', NULL, NULL),
	(19, '2026-12-29 11:47:32.526058+00', 'Hide', 'anna', 'root', 'repairs', 'chessboard', 'f1000000-0000-4000-8000-000000000005', NULL, 'applied', 'Free', 'Hidden');

INSERT INTO public.gaps OVERRIDING SYSTEM VALUE VALUES
	(1, 'chessboard', 'pin.crm.booking-expired.v1', 0, 'records-deleted', 0, 7, NULL, '2026-12-29 11:47:30.319136+00', NULL, NULL);

INSERT INTO public.history OVERRIDING SYSTEM VALUE VALUES
	('f1000000-0000-4000-8000-000000000002', 1, '2026-12-29 11:46:42.178603+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, '07212ac0-aa3f-4031-a5da-b238a9d97c9c', '2025-03-01 00:00:10+00', 0, 0, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2c19f-c16e-73d4-8aec-b6c21efefcb8', 1, NULL, NULL, 'c8e9f369-f2fb-4f3d-aa62-4fd687746c58'),
	('f1000000-0000-4000-8000-000000000003', 2, '2026-12-29 11:46:42.792348+00', 'chessboard', 'BookingConfirmedEvent', 'applied', 'booked with no reservation', NULL, 'out-of-order', NULL, 'b1bd5477-bc99-4bf2-978c-0bfca158a467', '2025-03-01 00:00:20+00', 0, 0, 'de000000-0000-4000-8000-000000000001', 'Free', 'Booked', '2099-01-01 00:00:00+00', '01a2c19f-c3e6-7156-aa0a-552cf8309a3c', 1, NULL, NULL, NULL),
	('f1000000-0000-4000-8000-000000000004', 3, '2026-12-29 11:46:43.48473+00', 'chessboard', 'DealCompletedEvent', 'applied', 'sold with no booking', NULL, 'out-of-order', NULL, '4bf966e4-4426-46e6-aec5-bc299e318286', '2025-03-01 00:00:30+00', 0, 0, 'de000000-0000-4000-8000-000000000001', 'Free', 'Sold', NULL, '01a2c19f-c687-728f-b3c6-9d660bab177e', 1, NULL, NULL, NULL),
	('f1000000-0000-4000-8000-000000000006', 4, '2026-12-29 11:46:44.087862+00', 'chessboard', 'DealCompletedEvent', 'applied', 'sold with no booking', NULL, 'out-of-order', NULL, '4d765938-14a5-4b09-b37f-9c58581c36a4', '2025-03-01 00:00:30+00', 0, 1, 'de000000-0000-4000-8000-000000000001', 'Free', 'Sold', NULL, '01a2c19f-c8f5-7732-88b5-e95beb24300c', 1, NULL, NULL, NULL),
	('f1000000-0000-4000-8000-000000000007', 5, '2026-12-29 11:46:44.770397+00', 'chessboard', 'BookingCancelledEvent', 'skipped-no-hold', 'this deal holds nothing here', NULL, NULL, NULL, '9939c95d-63ef-453f-9da2-9bda6f3717b4', '2025-03-01 00:00:20+00', 0, 0, 'de000000-0000-4000-8000-000000000001', 'Free', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('f1000000-0000-4000-8000-000000000008', 6, '2026-12-29 11:46:45.395012+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, '577364fb-04b8-41ba-a497-9f8bc38525a7', '2025-03-01 00:00:10+00', 0, 1, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2c19f-ce11-715e-83ec-93ac6063c1bd', 1, NULL, NULL, 'bd5cad19-6ca5-401a-bb20-0552325adb52'),
	('f1000000-0000-4000-8000-000000000009', 7, '2026-12-29 11:46:46.038899+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, '9a64ff28-c929-43f1-9e79-94c0881c1d28', '2025-03-01 00:00:10+00', 0, 2, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2c19f-d095-7079-9d5c-35c58224e0a3', 1, NULL, NULL, '834b7ed3-2d94-4c88-8e38-0eb50b9107c0'),
	('f1000000-0000-4000-8000-000000000010', 8, '2026-12-29 11:46:46.691325+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, 'e9f1d0a3-1d46-4750-8dd8-520375315972', '2025-03-01 00:00:10+00', 0, 3, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2c19f-d321-7008-b754-51a7eac6972c', 1, NULL, NULL, '4e043211-609f-4cdf-b7ad-ce03d6a4e6d0'),
	('f1000000-0000-4000-8000-000000000008', 9, '2026-12-29 11:46:47.333257+00', 'chessboard', 'BookingCreatedEvent', 'waiting', 'waiting for deal de000000-0000-4000-8000-000000000001''s release', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', NULL, NULL, 'bcb93c08-4868-4701-897f-63dd4de18585', '2025-03-01 00:00:30+00', 0, 4, 'de000000-0000-4000-8000-000000000002', 'Reserved', NULL, NULL, NULL, NULL, NULL, NULL, '74c6e12f-d65c-4b54-b169-868eff1203c4'),
	('f1000000-0000-4000-8000-000000000012', 10, '2026-12-29 11:46:47.966175+00', 'chessboard', 'BookingCreatedEvent', 'waiting', 'unknown object; retry 1 of 1 is scheduled', 'CHESSBOARD_PROPERTY_OBJECT_NOT_FOUND', NULL, NULL, 'b651ef64-3561-493c-92d2-17b41a2e895e', '2025-03-01 00:00:10+00', 0, 5, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '7ebcc227-8859-49d3-ae93-eecd1f54b1a5'),
	('f1000000-0000-4000-8000-000000000008', 11, '2026-12-29 11:46:48.106562+00', 'chessboard', 'BookingCreatedEvent', 'dead-lettered', 'Reserved by deal de000000-0000-4000-8000-000000000001, not by deal de000000-0000-4000-8000-000000000002; waited for deal de000000-0000-4000-8000-000000000001''s release', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', NULL, NULL, 'bcb93c08-4868-4701-897f-63dd4de18585', '2025-03-01 00:00:30+00', 0, 4, 'de000000-0000-4000-8000-000000000002', 'Reserved', NULL, NULL, NULL, NULL, NULL, NULL, '74c6e12f-d65c-4b54-b169-868eff1203c4'),
	('f1000000-0000-4000-8000-000000000012', 12, '2026-12-29 11:46:48.106562+00', 'chessboard', 'BookingCreatedEvent', 'dead-lettered', 'unknown object', 'CHESSBOARD_PROPERTY_OBJECT_NOT_FOUND', NULL, NULL, 'b651ef64-3561-493c-92d2-17b41a2e895e', '2025-03-01 00:00:10+00', 0, 5, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '7ebcc227-8859-49d3-ae93-eecd1f54b1a5'),
	('f1000000-0000-4000-8000-000000000004', 13, '2026-12-29 11:46:48.617101+00', 'chessboard', 'BookingCreatedEvent', 'dead-lettered', 'BookingCreatedEvent cannot apply to a Sold object', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', NULL, NULL, 'a873c163-58ac-4888-8bd5-47c50ae6b5f2', '2025-03-01 00:00:40+00', 0, 6, 'de000000-0000-4000-8000-000000000002', 'Sold', NULL, NULL, NULL, NULL, NULL, NULL, '4dbbf204-2538-4c42-a56e-404e4c091b75'),
	('f1000000-0000-4000-8000-000000000004', 14, '2026-12-29 11:46:50.560016+00', 'chessboard', 'Discard', 'applied', 'dead letter 3 (BookingCreatedEvent): test', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000002', NULL, NULL, NULL, NULL, NULL, 'root', NULL, NULL),
	('f1000000-0000-4000-8000-000000000006', 15, '2026-12-29 11:46:51.188388+00', 'chessboard', 'Relist', 'applied', 'terminated', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Sold', 'Free', NULL, '01a2c19f-e4b1-706c-ac82-e269a3c4f73f', 2, 'root', NULL, NULL),
	('de000000-0000-4000-8000-000000000003', 16, '2026-12-29 11:46:51.926784+00', 'notifications', 'DealCreatedEvent', 'applied', '', NULL, NULL, NULL, '01a2c19f-e6d7-7579-bef2-80137b2f0496', '2026-12-29 11:46:51.729372+00', 0, 0, 'de000000-0000-4000-8000-000000000003', NULL, NULL, NULL, NULL, NULL, NULL, '01a2c19f-e6d0-760d-b39a-131fa1c75f3c', NULL),
	('de000000-0000-4000-8000-000000000003', 17, '2026-12-29 11:46:51.947801+00', 'messenger', 'DealCreatedEvent', 'applied', 'the deal''s tenant is known', NULL, NULL, NULL, '01a2c19f-e6d7-7579-bef2-80137b2f0496', '2026-12-29 11:46:51.729372+00', 0, 0, 'de000000-0000-4000-8000-000000000003', NULL, NULL, NULL, NULL, NULL, NULL, '01a2c19f-e6d0-760d-b39a-131fa1c75f3c', NULL),
	('de000000-0000-4000-8000-000000000003', 18, '2026-12-29 11:46:52.714551+00', 'messenger', 'DealStageChangedEvent', 'applied', '', NULL, NULL, NULL, '01a2c19f-ea1f-7347-880e-5afc41363b5b', '2026-12-29 11:46:52.571614+00', 0, 0, 'de000000-0000-4000-8000-000000000003', 'Draft', 'Application', NULL, NULL, NULL, NULL, '01a2c19f-ea1b-70e8-a289-790b7f4b38eb', NULL),
	('de000000-0000-4000-8000-000000000003', 19, '2026-12-29 11:46:52.7276+00', 'notifications', 'DealStageChangedEvent', 'applied', '', NULL, NULL, NULL, '01a2c19f-ea1f-7347-880e-5afc41363b5b', '2026-12-29 11:46:52.571614+00', 0, 0, 'de000000-0000-4000-8000-000000000003', 'Draft', 'Application', NULL, NULL, NULL, NULL, '01a2c19f-ea1b-70e8-a289-790b7f4b38eb', NULL),
	('de000000-0000-4000-8000-000000000003', 20, '2026-12-29 11:46:52.801065+00', 'notifications', 'DealMembersChangedEvent', 'applied', 'new members were told of stage changes that overtook this list', NULL, NULL, NULL, '01a2c19f-ea1f-7347-880e-5afd3dbab07a', '2026-12-29 11:46:52.571614+00', 0, 0, 'de000000-0000-4000-8000-000000000003', NULL, NULL, NULL, NULL, NULL, NULL, '01a2c19f-ea1b-70e8-a289-790b7f4b38eb', NULL),
	('de000000-0000-4000-8000-000000000003', 21, '2026-12-29 11:46:53.541567+00', 'notifications', 'DocumentStatusChangedEvent', 'applied', '', NULL, NULL, NULL, '01a2c19f-ed79-71a5-b08c-ffcb8eaf6e88', '2026-12-29 11:46:53.429103+00', 0, 0, 'de000000-0000-4000-8000-000000000003', 'Requested', 'Uploaded', NULL, NULL, NULL, NULL, '01a2c19f-ed74-709a-a1f2-d96114af575e', NULL),
	('f2000000-0000-4000-8000-000000000012', 22, '2026-12-29 11:46:55.07308+00', 'chessboard', 'Import', 'applied', 'sold outside the CRM', NULL, NULL, 'talent', NULL, NULL, NULL, NULL, NULL, 'Free', 'Sold', NULL, '01a2c19f-f3df-7540-b1b6-8c2d35655197', 1, 'root', NULL, NULL),
	('f2000000-0000-4000-8000-000000000001', 23, '2026-12-29 11:46:55.768594+00', 'chessboard', 'Hide', 'applied', 'repairs', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2c19f-f695-7038-be16-be0ee0f60aa2', 1, 'root', NULL, NULL),
	('f2000000-0000-4000-8000-000000000002', 24, '2026-12-29 11:46:55.768594+00', 'chessboard', 'Hide', 'applied', 'repairs', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2c19f-f695-7038-be16-be0f7e2cafb4', 1, 'root', NULL, NULL),
	('f2000000-0000-4000-8000-000000000003', 25, '2026-12-29 11:46:55.768594+00', 'chessboard', 'Hide', 'applied', 'repairs', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2c19f-f695-7038-be16-be10a8078dac', 1, 'root', NULL, NULL),
	('f2000000-0000-4000-8000-000000000004', 26, '2026-12-29 11:46:55.905241+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, 'c006070e-5246-4ae7-bc41-250496e1123a', '2026-12-29 11:46:55.879225+00', 0, 8, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2c19f-f71d-75be-a5d6-36e2f4a79e71', 1, NULL, NULL, 'ab092b26-8932-4a5c-a53c-3f3b7c8fc36c'),
	('f2000000-0000-4000-8000-000000000005', 27, '2026-12-29 11:46:56.552043+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, '0664bfb9-b2d4-4dab-a39f-afa7ed4e305f', '2026-12-29 11:46:55.879307+00', 0, 9, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2c19f-f9a4-747d-b706-9c376b24a19f', 1, NULL, NULL, 'a6227888-8bfe-4d0b-92dd-231aae5ea517'),
	('f2000000-0000-4000-8000-000000000006', 28, '2026-12-29 11:46:57.21761+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, 'eeab18b1-b3f9-42e6-80c8-445a4d929599', '2026-12-29 11:46:55.879326+00', 0, 10, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2c19f-fc3e-71b0-ae80-c2fd0d1afb4b', 1, NULL, NULL, '058318d8-a5b2-41f8-bbb9-9e5111113199'),
	('f2000000-0000-4000-8000-000000000009', 29, '2026-12-29 11:46:57.870856+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, 'c84671a3-ea07-4490-9c23-ed96f30a6ffe', '2026-12-29 11:46:55.879342+00', 0, 11, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2c19f-fecb-76ca-a217-a15dc2b126e5', 1, NULL, NULL, '207e8d66-ded2-4ccc-8f66-c0e0be00a4e0'),
	('f2000000-0000-4000-8000-000000000011', 30, '2026-12-29 11:46:58.5196+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, '33c1fb3c-2ecb-463d-a8aa-33628e04752a', '2026-12-29 11:46:55.879357+00', 0, 12, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2c1a0-0155-751a-92b0-9e522fb0c15a', 1, NULL, NULL, 'c7e41666-c884-47e2-ba85-b99da967d226'),
	('f2000000-0000-4000-8000-000000000015', 31, '2026-12-29 11:46:59.17001+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, 'c559c59c-8288-4339-83b9-0938fd9c6aa7', '2026-12-29 11:46:55.879371+00', 0, 13, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2099-01-01 00:00:00+00', '01a2c1a0-03e0-72bd-ae1b-ea6164ab54b5', 1, NULL, NULL, '34bc5350-164e-4bfb-a855-695dbbd9fa25'),
	('f2000000-0000-4000-8000-000000000001', 32, '2026-12-29 11:46:59.812858+00', 'chessboard', 'DealCompletedEvent', 'dead-lettered', 'DealCompletedEvent cannot apply to a Hidden object', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', NULL, NULL, '619c3991-a235-438a-bcf2-1c5cc75b9e82', '2026-12-29 11:46:55.879394+00', 0, 2, 'de000000-0000-4000-8000-000000000001', 'Hidden', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('f2000000-0000-4000-8000-000000000002', 33, '2026-12-29 11:47:00.457684+00', 'chessboard', 'DealCompletedEvent', 'dead-lettered', 'DealCompletedEvent cannot apply to a Hidden object', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', NULL, NULL, '09f66b5f-9b26-4824-a385-0511b892ef08', '2026-12-29 11:46:55.879409+00', 0, 3, 'de000000-0000-4000-8000-000000000001', 'Hidden', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('f2000000-0000-4000-8000-000000000013', 34, '2026-12-29 11:47:01.097286+00', 'chessboard', 'DealCompletedEvent', 'applied', 'sold with no booking', NULL, 'out-of-order', NULL, '43d42808-50af-4d08-8e9f-2207e218f717', '2026-12-29 11:46:55.879421+00', 0, 4, 'de000000-0000-4000-8000-000000000001', 'Free', 'Sold', NULL, '01a2c1a0-0b68-76f4-9da5-7fc6d87c7ec1', 1, NULL, NULL, NULL),
	('f2000000-0000-4000-8000-000000000014', 35, '2026-12-29 11:47:01.785925+00', 'chessboard', 'DealCompletedEvent', 'applied', 'sold with no booking', NULL, 'out-of-order', NULL, 'd9287599-a861-48ce-af2a-ead392b8fa85', '2026-12-29 11:46:55.879433+00', 0, 5, 'de000000-0000-4000-8000-000000000001', 'Free', 'Sold', NULL, '01a2c1a0-0e17-7405-9a4c-bf01ba384c3e', 1, NULL, NULL, NULL),
	('f2000000-0000-4000-8000-000000000003', 36, '2026-12-29 11:47:02.427281+00', 'chessboard', 'BookingConfirmedEvent', 'dead-lettered', 'BookingConfirmedEvent cannot apply to a Hidden object', 'CHESSBOARD_PROPERTY_OBJECT_INVALID_STATUS_TRANSITION', NULL, NULL, 'a9f5b73b-0f36-4bdb-ab80-72e8b67fbf64', '2026-12-29 11:46:55.879444+00', 0, 1, 'de000000-0000-4000-8000-000000000001', 'Hidden', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('f2000000-0000-4000-8000-000000000005', 37, '2026-12-29 11:47:03.758172+00', 'chessboard', 'HideWhenFree', 'applied', '', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, 'root', NULL, NULL),
	('f2000000-0000-4000-8000-000000000006', 38, '2026-12-29 11:47:03.758172+00', 'chessboard', 'HideWhenFree', 'applied', '', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, 'root', NULL, NULL),
	('f2000000-0000-4000-8000-000000000013', 40, '2026-12-29 11:47:04.490133+00', 'chessboard', 'DealCancelledEvent', 'skipped-sold', 'a sale is not undone', NULL, 'late-on-sold,sale-terminated', NULL, 'd7526633-64b9-4889-bfb0-f6d3ebeb9bf0', '2026-12-29 11:47:03.823122+00', 0, 0, 'de000000-0000-4000-8000-000000000001', 'Sold', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('f2000000-0000-4000-8000-000000000004', 39, '2026-12-29 11:47:03.844211+00', 'chessboard', 'BookingCreatedEvent', 'waiting', 'waiting for deal de000000-0000-4000-8000-000000000001''s release', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', NULL, NULL, '43336fb2-17c6-471b-a96a-38bea68ac472', '2026-12-29 11:47:03.823057+00', 0, 14, 'de000000-0000-4000-8000-000000000002', 'Reserved', NULL, NULL, NULL, NULL, NULL, NULL, '583f4c58-7a86-482d-aad3-cf925f82607a'),
	('f2000000-0000-4000-8000-000000000004', 41, '2026-12-29 11:47:05.155568+00', 'chessboard', 'BookingCreatedEvent', 'dead-lettered', 'Reserved by deal de000000-0000-4000-8000-000000000001, not by deal de000000-0000-4000-8000-000000000002; waited for deal de000000-0000-4000-8000-000000000001''s release', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', NULL, NULL, '43336fb2-17c6-471b-a96a-38bea68ac472', '2026-12-29 11:47:03.823057+00', 0, 14, 'de000000-0000-4000-8000-000000000002', 'Reserved', NULL, NULL, NULL, NULL, NULL, NULL, '583f4c58-7a86-482d-aad3-cf925f82607a'),
	('f2000000-0000-4000-8000-000000000014', 42, '2026-12-29 11:47:05.160231+00', 'chessboard', 'DealCompletedEvent', 'skipped-repeat', 'already Sold', NULL, 'second-sale', NULL, 'cebb7202-c0db-41a2-90a1-658f95369013', '2026-12-29 11:47:03.823138+00', 0, 6, 'de000000-0000-4000-8000-000000000002', 'Sold', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('f2000000-0000-4000-8000-000000000007', 43, '2026-12-29 11:47:05.80776+00', 'chessboard', 'BookingCreatedEvent', 'applied', '', NULL, NULL, NULL, 'f01c9c3e-73bb-4bf2-aafd-ee2faa703004', '2026-12-29 11:47:03.823154+00', 0, 15, 'de000000-0000-4000-8000-000000000001', 'Free', 'Reserved', '2026-12-29 11:47:03.823152+00', '01a2c1a0-1dce-7508-94a4-f75d49a8dc8c', 1, NULL, NULL, '7f44baed-8b5b-4504-883f-5b1e8123f87f'),
	('f2000000-0000-4000-8000-000000000007', 44, '2026-12-29 11:47:06.106734+00', 'chessboard', 'HoldExpiry', 'applied', 'the hold ran out at 2026-12-29T11:47:03.823152+00:00, and no release came', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000001', 'Reserved', 'Free', NULL, '01a2c1a0-1ef8-7712-86a1-07b80a639778', 2, NULL, NULL, NULL),
	('f2000000-0000-4000-8000-000000000002', 45, '2026-12-29 11:47:07.77284+00', 'chessboard', 'Unhide', 'applied', '', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Hidden', 'Free', NULL, '01a2c1a0-2579-71d9-98bf-7c5c3f430ed3', 2, 'root', NULL, NULL),
	('f2000000-0000-4000-8000-000000000003', 46, '2026-12-29 11:47:07.77284+00', 'chessboard', 'Unhide', 'applied', '', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Hidden', 'Free', NULL, '01a2c1a0-2579-71d9-98bf-7c5d1882986c', 2, 'root', NULL, NULL),
	('f2000000-0000-4000-8000-000000000004', 47, '2026-12-29 11:47:08.57286+00', 'chessboard', 'Release', 'applied', 'lost', NULL, NULL, 'boris', NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000001', 'Reserved', 'Free', NULL, '01a2c1a0-289a-7359-b1ea-f507e4c4be6e', 2, 'root', NULL, NULL),
	('f2000000-0000-4000-8000-000000000008', 48, '2026-12-29 11:47:09.287003+00', 'chessboard', 'Archive', 'applied', 'merged', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2c1a0-2b64-7455-895e-44a83818dc94', 1, 'root', NULL, NULL),
	('f2000000-0000-4000-8000-000000000009', 49, '2026-12-29 11:47:10.090878+00', 'chessboard', 'MoveTenant', 'applied', 'sold-on; from tenant 7e000000-0000-4000-8000-000000000001 to b0000000-0000-4000-8000-000000000002', NULL, NULL, 'boris', NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, 'root', NULL, NULL),
	('f2000000-0000-4000-8000-000000000010', 50, '2026-12-29 11:47:10.722517+00', 'chessboard', 'Import', 'applied', 'as of 2026-12-29T11:47:10.165577+00:00', NULL, NULL, 'crm', NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000002', 'Free', 'Booked', '2099-01-01 00:00:00+00', '01a2c1a0-30fb-7464-b7ac-88980ad83ba9', 1, 'root', NULL, NULL),
	('f2000000-0000-4000-8000-000000000011', 51, '2026-12-29 11:47:10.722517+00', 'chessboard', 'Import', 'applied', 'as of 2026-12-29T11:47:10.165577+00:00', NULL, NULL, 'crm', NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000001', 'Reserved', 'Free', NULL, '01a2c1a0-30fb-7464-b7ac-8899fb0e907c', 2, 'root', NULL, NULL),
	('f2000000-0000-4000-8000-000000000006', 52, '2026-12-29 11:47:13.147262+00', 'chessboard', 'HoldExpiry', 'applied', 'the hold ran out at 2026-12-29T11:47:12.077888+00:00, and no release came', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'de000000-0000-4000-8000-000000000001', 'Reserved', 'Free', NULL, '01a2c1a0-3a79-7365-ab13-7212162336c2', 2, NULL, NULL, NULL),
	('f2000000-0000-4000-8000-000000000006', 53, '2026-12-29 11:47:13.147262+00', 'chessboard', 'Hide', 'applied', 'it was to be hidden when its hold ended', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2c1a0-3a79-7365-ab13-7213af284d68', 3, NULL, NULL, NULL),
	('f1000000-0000-4000-8000-000000000009', 54, '2026-12-29 11:47:25.649277+00', 'chessboard', 'BookingConfirmedEvent', 'waiting', 'waiting for deal de000000-0000-4000-8000-000000000001''s release', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', NULL, NULL, '687560a7-9705-4884-b310-275909494e23', '2025-03-01 00:00:30+00', 0, 2, 'de000000-0000-4000-8000-000000000002', 'Reserved', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('f1000000-0000-4000-8000-000000000010', 55, '2026-12-29 11:47:26.23319+00', 'chessboard', 'BookingCreatedEvent', 'waiting', 'waiting for deal de000000-0000-4000-8000-000000000001''s release', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', NULL, NULL, 'b97baa98-5532-45ba-9810-09c6ca8e4cc2', '2025-03-01 00:00:30+00', 0, 16, 'de000000-0000-4000-8000-000000000002', 'Reserved', NULL, NULL, NULL, NULL, NULL, NULL, '0f069e73-0cc7-412f-b72e-4404c7f4720b'),
	('f1000000-0000-4000-8000-000000000011', 56, '2026-12-29 11:47:26.859175+00', 'chessboard', 'BookingCreatedEvent', 'waiting', 'unknown object; retry 1 of 1 is scheduled', 'CHESSBOARD_PROPERTY_OBJECT_NOT_FOUND', NULL, NULL, 'cc85aa7c-29b7-4ec3-81c5-38553334ff64', '2025-03-01 00:00:10+00', 0, 17, 'de000000-0000-4000-8000-000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '1762b07f-32da-41e2-b34c-2bfb599762a2'),
	('de000000-0000-4000-8000-000000000004', 57, '2026-12-29 11:47:27.591359+00', 'notifications', 'DealStageChangedEvent', 'waiting', 'unknown recipient; retry 1 of 1 is scheduled', 'CHESSBOARD_DEAL_NOT_FOUND', NULL, NULL, '637c5566-c44e-4d57-bcce-78645c27ad4a', '2025-03-01 00:00:10+00', 0, 1, 'de000000-0000-4000-8000-000000000004', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	('de000000-0000-4000-8000-000000000004', 58, '2026-12-29 11:47:27.595765+00', 'messenger', 'DealStageChangedEvent', 'applied', '', NULL, NULL, NULL, '637c5566-c44e-4d57-bcce-78645c27ad4a', '2025-03-01 00:00:10+00', 0, 1, 'de000000-0000-4000-8000-000000000004', 'Application', 'Booking', NULL, NULL, NULL, NULL, NULL, NULL),
	('f2000000-0000-4000-8000-000000000016', 59, '2026-12-29 11:47:30.195935+00', 'chessboard', 'Hide', 'applied', '', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2c1a0-7d10-7739-b7de-a889153425d0', 1, 'root', NULL, NULL),
	('f2000000-0000-4000-8000-000000000016', 60, '2026-12-29 11:47:31.040168+00', 'chessboard', 'Unhide', 'applied', '', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Hidden', 'Free', NULL, '01a2c1a0-805d-702d-8333-f034d9c67e42', 2, 'root', NULL, NULL),
	('f1000000-0000-4000-8000-000000000005', 61, '2026-12-29 11:47:32.525174+00', 'chessboard', 'Hide', 'applied', 'repairs', NULL, NULL, 'anna', NULL, NULL, NULL, NULL, NULL, 'Free', 'Hidden', NULL, '01a2c1a0-8629-77f5-8b39-52a3ccce8ec2', 1, 'root', NULL, NULL);

INSERT INTO public.inbox VALUES
	('07212ac0-aa3f-4031-a5da-b238a9d97c9c', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:46:42.158355+00', 518215842),
	('b1bd5477-bc99-4bf2-978c-0bfca158a467', 'BookingConfirmedEvent', 'chessboard', '2026-12-29 11:46:42.791098+00', 925135915),
	('4bf966e4-4426-46e6-aec5-bc299e318286', 'DealCompletedEvent', 'chessboard', '2026-12-29 11:46:43.463671+00', 463048733),
	('4d765938-14a5-4b09-b37f-9c58581c36a4', 'DealCompletedEvent', 'chessboard', '2026-12-29 11:46:44.085635+00', 1993032155),
	('9939c95d-63ef-453f-9da2-9bda6f3717b4', 'BookingCancelledEvent', 'chessboard', '2026-12-29 11:46:44.768492+00', 2042683407),
	('577364fb-04b8-41ba-a497-9f8bc38525a7', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:46:45.393801+00', 458860108),
	('9a64ff28-c929-43f1-9e79-94c0881c1d28', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:46:46.037253+00', 151900289),
	('e9f1d0a3-1d46-4750-8dd8-520375315972', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:46:46.689778+00', 1203180945),
	('bcb93c08-4868-4701-897f-63dd4de18585', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:46:47.331954+00', 1793148959),
	('b651ef64-3561-493c-92d2-17b41a2e895e', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:46:47.965522+00', 2043885134),
	('a873c163-58ac-4888-8bd5-47c50ae6b5f2', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:46:48.615577+00', 614828433),
	('01a2c19f-e6d7-7579-bef2-80137b2f0496', 'DealCreatedEvent', 'notifications', '2026-12-29 11:46:51.920988+00', 1819239878),
	('01a2c19f-e6d7-7579-bef2-80137b2f0496', 'DealCreatedEvent', 'messenger', '2026-12-29 11:46:51.939313+00', 1819239878),
	('01a2c19f-ea1f-7347-880e-5afc41363b5b', 'DealStageChangedEvent', 'messenger', '2026-12-29 11:46:52.709814+00', 586182064),
	('01a2c19f-ea1f-7347-880e-5afc41363b5b', 'DealStageChangedEvent', 'notifications', '2026-12-29 11:46:52.718032+00', 586182064),
	('01a2c19f-ea1f-7347-880e-5afd3dbab07a', 'DealMembersChangedEvent', 'notifications', '2026-12-29 11:46:52.799906+00', 1440429503),
	('01a2c19f-ed79-71a5-b08c-ffcb8eaf6e88', 'DocumentStatusChangedEvent', 'notifications', '2026-12-29 11:46:53.540495+00', 2065488487),
	('c006070e-5246-4ae7-bc41-250496e1123a', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:46:55.902144+00', 905944283),
	('0664bfb9-b2d4-4dab-a39f-afa7ed4e305f', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:46:56.548412+00', 1609108462),
	('eeab18b1-b3f9-42e6-80c8-445a4d929599', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:46:57.214439+00', 1882766655),
	('c84671a3-ea07-4490-9c23-ed96f30a6ffe', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:46:57.867401+00', 532350981),
	('33c1fb3c-2ecb-463d-a8aa-33628e04752a', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:46:58.518039+00', 1234833510),
	('c559c59c-8288-4339-83b9-0938fd9c6aa7', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:46:59.168334+00', 180947984),
	('619c3991-a235-438a-bcf2-1c5cc75b9e82', 'DealCompletedEvent', 'chessboard', '2026-12-29 11:46:59.811836+00', 1222012779),
	('09f66b5f-9b26-4824-a385-0511b892ef08', 'DealCompletedEvent', 'chessboard', '2026-12-29 11:47:00.455544+00', 860122462),
	('43d42808-50af-4d08-8e9f-2207e218f717', 'DealCompletedEvent', 'chessboard', '2026-12-29 11:47:01.096341+00', 1998410889),
	('d9287599-a861-48ce-af2a-ead392b8fa85', 'DealCompletedEvent', 'chessboard', '2026-12-29 11:47:01.78431+00', 873944682),
	('a9f5b73b-0f36-4bdb-ab80-72e8b67fbf64', 'BookingConfirmedEvent', 'chessboard', '2026-12-29 11:47:02.425909+00', 1484848241),
	('43336fb2-17c6-471b-a96a-38bea68ac472', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:47:03.839941+00', 1984494195),
	('d7526633-64b9-4889-bfb0-f6d3ebeb9bf0', 'DealCancelledEvent', 'chessboard', '2026-12-29 11:47:04.489305+00', 144501601),
	('cebb7202-c0db-41a2-90a1-658f95369013', 'DealCompletedEvent', 'chessboard', '2026-12-29 11:47:05.158631+00', 396922214),
	('f01c9c3e-73bb-4bf2-aafd-ee2faa703004', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:47:05.806499+00', 1950366690),
	('687560a7-9705-4884-b310-275909494e23', 'BookingConfirmedEvent', 'chessboard', '2026-12-29 11:47:25.622598+00', 1263408517),
	('b97baa98-5532-45ba-9810-09c6ca8e4cc2', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:47:26.23213+00', 2115898557),
	('cc85aa7c-29b7-4ec3-81c5-38553334ff64', 'BookingCreatedEvent', 'chessboard', '2026-12-29 11:47:26.858076+00', 1069500615),
	('637c5566-c44e-4d57-bcce-78645c27ad4a', 'DealStageChangedEvent', 'notifications', '2026-12-29 11:47:27.586474+00', 675003185),
	('637c5566-c44e-4d57-bcce-78645c27ad4a', 'DealStageChangedEvent', 'messenger', '2026-12-29 11:47:27.587858+00', 675003185);

INSERT INTO public.object_details VALUES
	('f2000000-0000-4000-8000-000000000001', '2', 2, 54.30, 9000000.00),
	('f2000000-0000-4000-8000-000000000002', '2', 2, 54.30, 9000001.00),
	('f2000000-0000-4000-8000-000000000003', '2', 2, 54.30, 9000002.00),
	('f2000000-0000-4000-8000-000000000004', '2', 2, 54.30, 9000003.00),
	('f2000000-0000-4000-8000-000000000005', '2', 2, 54.30, 9000004.00),
	('f2000000-0000-4000-8000-000000000006', '2', 2, 54.30, 9000005.00),
	('f2000000-0000-4000-8000-000000000007', '2', 2, 54.30, 9000006.00),
	('f2000000-0000-4000-8000-000000000008', '2', 2, 54.30, 9000007.00),
	('f2000000-0000-4000-8000-000000000009', '2', 2, 54.30, 9000008.00),
	('f2000000-0000-4000-8000-000000000010', '2', 2, 54.30, 9000009.00),
	('f2000000-0000-4000-8000-000000000011', '2', 2, 54.30, 9000010.00),
	('f2000000-0000-4000-8000-000000000012', '2', 2, 54.30, 9000011.00),
	('f2000000-0000-4000-8000-000000000013', '2', 2, 54.30, 9000012.00),
	('f2000000-0000-4000-8000-000000000014', '2', 2, 54.30, 9000013.00),
	('f2000000-0000-4000-8000-000000000015', '2', 2, 54.30, 9000014.00),
	('f2000000-0000-4000-8000-000000000016', '2', 2, 54.30, 9000015.00);

INSERT INTO public.objects VALUES
	('f1000000-0000-4000-8000-000000000001', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '1', 'Free', '2026-12-29 11:46:31.435926+00', 'Talent', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 1, 'e12067f0-9669-51c0-a940-fd8355b0254c', 0, NULL, 0, NULL, NULL, false, false, '2026-12-29 11:46:31.42286+00'),
	('f1000000-0000-4000-8000-000000000002', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '2', 'Reserved', '2025-03-01 00:00:10+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, '2025-03-01 00:00:10+00', NULL, NULL, 1, 2, '00000000-0000-7000-8000-00000000c4b0', 2, '{"holder":"de000000-0000-4000-8000-000000000001","created":["2025-03-01T00:00:10Z","2099-01-01T00:00:00Z",1249353460]}', 2, NULL, NULL, false, false, '2026-12-29 11:46:31.42286+00'),
	('f1000000-0000-4000-8000-000000000003', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '3', 'Booked', '2025-03-01 00:00:20+00', 'Crm', 'de000000-0000-4000-8000-000000000001', NULL, '2099-01-01 00:00:00+00', NULL, '2025-03-01 00:00:20+00', NULL, NULL, 1, 2, '00000000-0000-7000-8000-00000000c4b0', 2, '{"holder":"de000000-0000-4000-8000-000000000001","confirmed":["2025-03-01T00:00:20Z","2099-01-01T00:00:00Z",1249353460]}', 2, NULL, NULL, false, false, '2026-12-29 11:46:31.42286+00'),
	('f1000000-0000-4000-8000-000000000004', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '4', 'Sold', '2025-03-01 00:00:30+00', 'Crm', NULL, NULL, NULL, '2025-03-01 00:00:30+00', '2025-03-01 00:00:30+00', NULL, NULL, 1, 4, '92961f31-735e-5f8b-a341-faa10b852126', 3, '{"sale":["de000000-0000-4000-8000-000000000001","2025-03-01T00:00:30Z","2025-03-01T00:00:30Z"]}', 4, NULL, NULL, false, false, '2026-12-29 11:46:31.42286+00'),
	('f1000000-0000-4000-8000-000000000009', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '9', 'Reserved', '2025-03-01 00:00:10+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, '2025-03-01 00:00:10+00', NULL, NULL, 1, 3, '00000000-0000-7000-8000-00000000c4b0', 3, '{"holder":"de000000-0000-4000-8000-000000000001","created":["2025-03-01T00:00:10Z","2099-01-01T00:00:00Z",1249353460]}', 3, NULL, NULL, false, false, '2026-12-29 11:46:31.42286+00'),
	('f1000000-0000-4000-8000-000000000007', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '7', 'Free', '2026-12-29 11:46:31.435926+00', 'Talent', NULL, NULL, NULL, NULL, NULL, '{"de000000-0000-4000-8000-000000000001": "2025-03-01T00:00:20Z"}', NULL, 0, 2, '00000000-0000-7000-8000-00000000c4b0', 2, '{"ended":{"de000000-0000-4000-8000-000000000001":["2025-03-01T00:00:20Z",1249353460]}}', 2, NULL, NULL, false, false, '2026-12-29 11:46:31.42286+00'),
	('f1000000-0000-4000-8000-000000000008', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '8', 'Reserved', '2025-03-01 00:00:10+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, '2025-03-01 00:00:10+00', NULL, NULL, 1, 4, '00000000-0000-7000-8000-00000000c4b0', 4, '{"holder":"de000000-0000-4000-8000-000000000001","created":["2025-03-01T00:00:10Z","2099-01-01T00:00:00Z",1249353460]}', 4, NULL, NULL, false, false, '2026-12-29 11:46:31.42286+00'),
	('f1000000-0000-4000-8000-000000000010', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '10', 'Reserved', '2025-03-01 00:00:10+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, '2025-03-01 00:00:10+00', NULL, NULL, 1, 3, '00000000-0000-7000-8000-00000000c4b0', 3, '{"holder":"de000000-0000-4000-8000-000000000001","created":["2025-03-01T00:00:10Z","2099-01-01T00:00:00Z",1249353460]}', 3, NULL, NULL, false, false, '2026-12-29 11:46:31.42286+00'),
	('f1000000-0000-4000-8000-000000000005', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '5', 'Hidden', '2026-12-29 11:47:32.517386+00', 'Developer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 2, '92961f31-735e-5f8b-a341-faa10b852126', 2, '{}', 2, NULL, NULL, false, false, '2026-12-29 11:46:31.42286+00'),
	('f1000000-0000-4000-8000-000000000006', '7e000000-0000-4000-8000-000000000001', '9a000000-0000-4000-8000-000000000001', 'А', 1, '6', 'Free', '2026-12-29 11:46:51.180626+00', 'Operator', NULL, NULL, NULL, NULL, '2025-03-01 00:00:30+00', '{"de000000-0000-4000-8000-000000000001": "2025-03-01T00:00:30Z"}', '2026-12-29 11:46:51.180626+00', 2, 3, '92961f31-735e-5f8b-a341-faa10b852126', 3, '{"floor":"2025-03-01T00:00:30Z","ended":{"de000000-0000-4000-8000-000000000001":["2025-03-01T00:00:30Z",0]},"sales_floor":"2025-03-01T00:00:30Z","relisted_deal":"de000000-0000-4000-8000-000000000001","relisted_at":"2026-12-29T11:46:51.180626Z"}', 3, NULL, NULL, false, false, '2026-12-29 11:46:31.42286+00'),
	('f2000000-0000-4000-8000-000000000012', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '11', 'Sold', '2026-12-29 11:46:55.067421+00', 'Talent', NULL, NULL, NULL, '2026-12-29 11:46:55.067421+00', NULL, NULL, NULL, 1, 2, 'e12067f0-9669-51c0-a940-fd8355b0254c', 2, '{}', 2, NULL, NULL, false, false, '2026-12-29 11:46:54.285244+00'),
	('f2000000-0000-4000-8000-000000000004', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '3', 'Free', '2026-12-29 11:47:08.56341+00', 'Operator', NULL, NULL, NULL, NULL, '2026-12-29 11:46:55.879225+00', '{"de000000-0000-4000-8000-000000000001": "2026-12-29T11:47:08.563410Z"}', NULL, 2, 5, '344338b2-9d8d-5949-b3c1-b3c10fa8a517', 5, '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-29T11:46:55.879225Z","2099-01-01T00:00:00Z",1249353460],"ended":{"de000000-0000-4000-8000-000000000001":["2026-12-29T11:47:08.563410Z",0]}}', 5, NULL, NULL, false, false, '2026-12-29 11:46:54.285244+00'),
	('f2000000-0000-4000-8000-000000000015', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '14', 'Booked', '2026-12-29 11:46:55.879371+00', 'Crm', 'de000000-0000-4000-8000-000000000001', NULL, '2099-01-01 00:00:00+00', NULL, '2026-12-29 11:46:55.879371+00', NULL, NULL, 1, 3, 'a0000000-0000-4000-8000-000000000002', 2, '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-29T11:46:55.879371Z","2099-01-01T00:00:00Z",1249353460]}', 2, NULL, NULL, false, false, '2026-12-29 11:46:54.285244+00'),
	('f2000000-0000-4000-8000-000000000005', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '4', 'Reserved', '2026-12-29 11:46:55.879307+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, '2026-12-29 11:46:55.879307+00', NULL, NULL, 1, 3, '92961f31-735e-5f8b-a341-faa10b852126', 3, '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-29T11:46:55.879307Z","2099-01-01T00:00:00Z",1249353460]}', 3, NULL, NULL, true, false, '2026-12-29 11:46:54.285244+00'),
	('f2000000-0000-4000-8000-000000000013', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '12', 'Sold', '2026-12-29 11:46:55.879421+00', 'Crm', NULL, NULL, NULL, '2026-12-29 11:46:55.879421+00', '2026-12-29 11:46:55.879421+00', '{"de000000-0000-4000-8000-000000000001": "2026-12-29T11:47:03.823122Z"}', NULL, 1, 3, '00000000-0000-7000-8000-00000000c4b0', 3, '{"ended":{"de000000-0000-4000-8000-000000000001":["2026-12-29T11:47:03.823122Z",0]},"sale":["de000000-0000-4000-8000-000000000001","2026-12-29T11:46:55.879421Z","2026-12-29T11:46:55.879421Z"],"cancelled":{"de000000-0000-4000-8000-000000000001":"2026-12-29T11:47:03.823122Z"}}', 3, NULL, NULL, false, false, '2026-12-29 11:46:54.285244+00'),
	('f2000000-0000-4000-8000-000000000014', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '13', 'Sold', '2026-12-29 11:46:55.879433+00', 'Crm', NULL, NULL, NULL, '2026-12-29 11:46:55.879433+00', '2026-12-29 11:46:55.879433+00', NULL, NULL, 1, 3, '00000000-0000-7000-8000-00000000c4b0', 3, '{"sale":["de000000-0000-4000-8000-000000000001","2026-12-29T11:46:55.879433Z","2026-12-29T11:46:55.879433Z"],"resale":["de000000-0000-4000-8000-000000000002","2026-12-29T11:47:03.823138Z","2026-12-29T11:47:03.823138Z"]}', 3, NULL, NULL, false, false, '2026-12-29 11:46:54.285244+00'),
	('f2000000-0000-4000-8000-000000000002', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '1', 'Free', '2026-12-29 11:47:07.756166+00', 'Developer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 4, '92961f31-735e-5f8b-a341-faa10b852126', 4, '{}', 4, NULL, NULL, false, false, '2026-12-29 11:46:54.285244+00'),
	('f2000000-0000-4000-8000-000000000006', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '5', 'Hidden', '2026-12-29 11:47:13.145222+00', 'Developer', NULL, NULL, NULL, NULL, '2026-12-29 11:46:55.879327+00', '{"de000000-0000-4000-8000-000000000001": "2026-12-29T11:46:55.879326Z"}', NULL, 3, 5, '00000000-0000-7000-8000-00000000c4b0', 5, '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-29T11:46:55.879327Z","2026-12-29T11:47:12.077888Z",0],"floor":"2026-12-29T11:46:55.879326Z","previous":"de000000-0000-4000-8000-000000000001","ended":{"de000000-0000-4000-8000-000000000001":["2026-12-29T11:46:55.879326Z",0]},"swept":"2026-12-29T11:47:12.077888Z"}', 5, NULL, NULL, false, false, '2026-12-29 11:46:54.285244+00'),
	('f2000000-0000-4000-8000-000000000001', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '0', 'Hidden', '2026-12-29 11:46:55.760629+00', 'Developer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 3, '00000000-0000-7000-8000-00000000c4b0', 3, '{}', 3, NULL, NULL, false, false, '2026-12-29 11:46:54.285244+00'),
	('f2000000-0000-4000-8000-000000000007', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '6', 'Free', '2026-12-29 11:47:06.104245+00', 'HoldExpiry', NULL, NULL, NULL, NULL, '2026-12-29 11:47:03.823154+00', NULL, NULL, 2, 3, '00000000-0000-7000-8000-00000000c4b0', 3, '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-29T11:47:03.823154Z","2026-12-29T11:47:03.823152Z",1249353460],"swept":"2026-12-29T11:47:03.823152Z"}', 3, NULL, NULL, false, false, '2026-12-29 11:46:54.285244+00'),
	('f2000000-0000-4000-8000-000000000008', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '7', 'Hidden', '2026-12-29 11:47:09.281364+00', 'Operator', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 2, '92961f31-735e-5f8b-a341-faa10b852126', 2, '{}', 2, NULL, '2026-12-29 11:47:09.281364+00', false, false, '2026-12-29 11:46:54.285244+00'),
	('f2000000-0000-4000-8000-000000000003', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '2', 'Free', '2026-12-29 11:47:07.756166+00', 'Developer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 4, '92961f31-735e-5f8b-a341-faa10b852126', 4, '{}', 4, NULL, NULL, false, false, '2026-12-29 11:46:54.285244+00'),
	('f2000000-0000-4000-8000-000000000009', 'b0000000-0000-4000-8000-000000000002', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '8', 'Reserved', '2026-12-29 11:46:55.879342+00', 'Crm', 'de000000-0000-4000-8000-000000000001', '2099-01-01 00:00:00+00', NULL, NULL, '2026-12-29 11:46:55.879342+00', NULL, NULL, 1, 3, '344338b2-9d8d-5949-b3c1-b3c10fa8a517', 3, '{"holder":"de000000-0000-4000-8000-000000000001","created":["2026-12-29T11:46:55.879342Z","2099-01-01T00:00:00Z",1249353460],"former_tenants":{"7e000000-0000-4000-8000-000000000001":"2026-12-29T11:47:10.082560Z"},"moved_at":"2026-12-29T11:47:10.082560Z"}', 3, NULL, NULL, false, false, '2026-12-29 11:46:54.285244+00'),
	('f2000000-0000-4000-8000-000000000010', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '9', 'Booked', '2026-12-29 11:47:10.165577+00', 'Talent', 'de000000-0000-4000-8000-000000000002', NULL, '2099-01-01 00:00:00+00', NULL, '2026-12-29 11:47:10.165577+00', NULL, NULL, 1, 2, 'a3d7cc97-2b42-59a7-bc18-a3fb09748786', 2, '{"holder":"de000000-0000-4000-8000-000000000002","confirmed":["2026-12-29T11:47:10.165577Z","2099-01-01T00:00:00Z",0],"floor":"2026-12-29T11:47:10.165577Z","snapshot_at":"2026-12-29T11:47:10.165577Z"}', 2, '2026-12-29 11:47:10.165577+00', NULL, false, false, '2026-12-29 11:46:54.285244+00'),
	('f2000000-0000-4000-8000-000000000011', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '10', 'Free', '2026-12-29 11:47:10.165577+00', 'Talent', NULL, NULL, NULL, NULL, '2026-12-29 11:47:10.165577+00', NULL, NULL, 2, 3, 'a3d7cc97-2b42-59a7-bc18-a3fb09748786', 3, '{"floor":"2026-12-29T11:47:10.165577Z","snapshot_at":"2026-12-29T11:47:10.165577Z"}', 3, '2026-12-29 11:47:10.165577+00', NULL, false, false, '2026-12-29 11:46:54.285244+00'),
	('f2000000-0000-4000-8000-000000000016', '7e000000-0000-4000-8000-000000000001', 'b0000000-0000-4000-8000-000000000001', NULL, 3, '15', 'Free', '2026-12-29 11:47:31.033481+00', 'Developer', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, 3, '92961f31-735e-5f8b-a341-faa10b852126', 3, '{}', 3, NULL, NULL, false, false, '2026-12-29 11:46:54.285244+00');

INSERT INTO public.outbox OVERRIDING SYSTEM VALUE VALUES
	('pin.chessboard.property-object-status-changed.v1', 49, '\x66323030303030302d303030302d343030302d383030302d303030303030303030303136', '\x7b224d6573736167654964223a2230316132633161302d383035642d373032642d383333332d663033346439633637653432222c22437265617465644174223a22323032362d31322d32395431313a34373a33312e3033333438315a222c2256657273696f6e223a312c224167677265676174654964223a2266323030303030302d303030302d343030302d383030302d303030303030303030303136222c2241676772656761746554797065223a2250726f70657274794f626a656374222c22436f7272656c6174696f6e4964223a6e756c6c2c225061796c6f6164223a7b2250726f70657274794f626a6563744964223a2266323030303030302d303030302d343030302d383030302d303030303030303030303136222c2254656e616e744964223a2237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2250726f6a6563744964223a2262303030303030302d303030302d343030302d383030302d303030303030303030303031222c2246726f6d537461747573223a2248696464656e222c22546f537461747573223a2246726565222c22537461747573536f75726365223a22446576656c6f706572222c225374617475734368616e6765644174223a22323032362d31322d32395431313a34373a33312e3033333438315a222c225265736572766564556e74696c223a6e756c6c2c22426f6f6b6564556e74696c223a6e756c6c2c22486f6c644465616c4964223a6e756c6c2c22536f6c644174223a6e756c6c2c2253657175656e6365223a327d7d', '\x90', '2026-12-29 11:47:31.033051+00', NULL, NULL),
	('pin.crm.deal-stage-changed.v1', 51, '\x64653030303030302d303030302d343030302d383030302d303030303030303030303033', '\x7b224d6573736167654964223a2230316132633161302d383865642d373334362d383536622d643063656166383531656364222c22437265617465644174223a22323032362d31322d32395431313a34373a33332e3232353532375a222c2256657273696f6e223a312c224167677265676174654964223a2264653030303030302d303030302d343030302d383030302d303030303030303030303033222c2241676772656761746554797065223a224465616c222c22436f7272656c6174696f6e4964223a2230316132633161302d383865392d373230372d396234662d643130323533646364613632222c225061796c6f6164223a7b224465616c4964223a2264653030303030302d303030302d343030302d383030302d303030303030303030303033222c2254656e616e744964223a2237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2246726f6d537465704964223a2265356135386234662d386139622d356364372d386637612d626339363236316333623533222c22546f537465704964223a2266633861373264622d313036392d353435352d623431302d643035626364373164383063222c2246726f6d5374657047726f7570223a224170706c69636174696f6e222c22546f5374657047726f7570223a22426f6f6b696e67222c2246726f6d537461747573223a224170706c69636174696f6e222c22546f537461747573223a22426f6f6b696e67222c224368616e6765644279557365724964223a6e756c6c2c224368616e6765644174223a22323032362d31322d32395431313a34373a33332e3232353532375a227d7d', '\x9192ab7472616365706172656e74c43730302d37313436306430303265626538636138346230666630303266353636336136372d643836366137343636343232656132612d3033', '2026-12-29 11:47:33.225292+00', NULL, NULL),
	('pin.chessboard.property-object-status-changed.v1', 48, '\x66323030303030302d303030302d343030302d383030302d303030303030303030303136', '\x7b224d6573736167654964223a2230316132633161302d376431302d373733392d623764652d613838393135333432356430222c22437265617465644174223a22323032362d31322d32395431313a34373a33302e3138373937335a222c2256657273696f6e223a312c224167677265676174654964223a2266323030303030302d303030302d343030302d383030302d303030303030303030303136222c2241676772656761746554797065223a2250726f70657274794f626a656374222c22436f7272656c6174696f6e4964223a6e756c6c2c225061796c6f6164223a7b2250726f70657274794f626a6563744964223a2266323030303030302d303030302d343030302d383030302d303030303030303030303136222c2254656e616e744964223a2237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2250726f6a6563744964223a2262303030303030302d303030302d343030302d383030302d303030303030303030303031222c2246726f6d537461747573223a2246726565222c22546f537461747573223a2248696464656e222c22537461747573536f75726365223a22446576656c6f706572222c225374617475734368616e6765644174223a22323032362d31322d32395431313a34373a33302e3138373937335a222c225265736572766564556e74696c223a6e756c6c2c22426f6f6b6564556e74696c223a6e756c6c2c22486f6c644465616c4964223a6e756c6c2c22536f6c644174223a6e756c6c2c2253657175656e6365223a317d7d', '\x90', '2026-12-29 11:47:30.187552+00', '2026-12-29 11:47:30.317116+00', NULL),
	('pin.chessboard.property-object-status-changed.v1', 50, '\x66313030303030302d303030302d343030302d383030302d303030303030303030303035', '\x7b224d6573736167654964223a2230316132633161302d383632392d373766352d386233392d353261336363636538656332222c22437265617465644174223a22323032362d31322d32395431313a34373a33322e3531373338365a222c2256657273696f6e223a312c224167677265676174654964223a2266313030303030302d303030302d343030302d383030302d303030303030303030303035222c2241676772656761746554797065223a2250726f70657274794f626a656374222c22436f7272656c6174696f6e4964223a6e756c6c2c225061796c6f6164223a7b2250726f70657274794f626a6563744964223a2266313030303030302d303030302d343030302d383030302d303030303030303030303035222c2254656e616e744964223a2237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2250726f6a6563744964223a2239613030303030302d303030302d343030302d383030302d303030303030303030303031222c2246726f6d537461747573223a2246726565222c22546f537461747573223a2248696464656e222c22537461747573536f75726365223a22446576656c6f706572222c225374617475734368616e6765644174223a22323032362d31322d32395431313a34373a33322e3531373338365a222c225265736572766564556e74696c223a6e756c6c2c22426f6f6b6564556e74696c223a6e756c6c2c22486f6c644465616c4964223a6e756c6c2c22536f6c644174223a6e756c6c2c2253657175656e6365223a317d7d', '\x90', '2026-12-29 11:47:32.51702+00', NULL, NULL);

INSERT INTO public.positions VALUES
	('messenger', 'test-6b624c006425.pin.crm.deal-stage-changed.v1', 0, '56ee4f45-393c-48d7-ba7b-3e45be20a20f', 2, '2026-12-29 11:47:27.602525+00'),
	('messenger', 'test-6b624c006425.pin.crm.deal-created.v1', 0, 'e665f569-97b4-4c33-a359-9759e4e440b2', 1, '2026-12-29 11:46:51.951651+00'),
	('chessboard', 'test-6b624c006425.pin.crm.booking-confirmed.v1', 0, '0fa96f86-f99f-4fd2-801f-8917a094e94e', 3, '2026-12-29 11:47:25.657022+00'),
	('chessboard', 'test-6b624c006425.pin.crm.booking-expired.v1', 0, '61719676-457d-4433-9416-20f2aab46220', 0, '2026-12-29 11:46:40.294913+00'),
	('chessboard', 'test-6b624c006425.pin.crm.booking-created.v1', 0, '4a8047c6-4dae-4e86-8e8c-ba0db9ac3785', 18, '2026-12-29 11:47:26.86394+00'),
	('chessboard', 'test-6b624c006425.pin.crm.deal-cancelled.v1', 0, '7ddc2a1f-643b-48b1-8fe1-4fc8e2816982', 1, '2026-12-29 11:47:04.493238+00'),
	('chessboard', 'test-6b624c006425.pin.crm.booking-cancelled.v1', 0, '03a2dd29-93c1-4914-b442-ded6f4ffc160', 1, '2026-12-29 11:46:44.776868+00'),
	('chessboard', 'test-6b624c006425.pin.crm.deal-completed.v1', 0, '2f653873-768f-4977-a89d-cf7eb560b5cf', 7, '2026-12-29 11:47:05.166759+00'),
	('notifications', 'test-6b624c006425.pin.crm.deal-created.v1', 0, 'e665f569-97b4-4c33-a359-9759e4e440b2', 1, '2026-12-29 11:46:51.934507+00'),
	('notifications', 'test-6b624c006425.pin.crm.deal-members-changed.v1', 0, 'af1cd9e0-2983-42c4-805d-aa3f1966d059', 1, '2026-12-29 11:46:52.864008+00'),
	('notifications', 'test-6b624c006425.pin.crm.document-requested.v1', 0, '8d609e97-3919-4851-b869-18a921d348d1', 0, '2026-12-29 11:46:42.447697+00'),
	('notifications', 'test-6b624c006425.pin.crm.document-status-changed.v1', 0, 'e01038ed-de22-4386-afe7-cb1cfaa4cd78', 1, '2026-12-29 11:46:53.548634+00'),
	('notifications', 'test-6b624c006425.pin.crm.deal-stage-changed.v1', 0, '56ee4f45-393c-48d7-ba7b-3e45be20a20f', 2, '2026-12-29 11:47:27.599661+00');

INSERT INTO public.projects VALUES
	('b0000000-0000-4000-8000-000000000001', 6, 'Флигель'),
	('9a000000-0000-4000-8000-000000000001', 3, NULL);

INSERT INTO public.reconciliations OVERRIDING SYSTEM VALUE VALUES
	(1, '2026-12-29 11:47:11.964657+00', '2026-12-29 11:47:10.165577+00', 'crm', 2, 0, 0);

INSERT INTO public.schema_migrations VALUES
	(1, '2026-12-29 11:46:30.680974+00'),
	(2, '2026-12-29 11:46:30.680974+00'),
	(3, '2026-12-29 11:46:30.680974+00'),
	(4, '2026-12-29 11:46:30.680974+00'),
	(5, '2026-12-29 11:46:30.680974+00'),
	(6, '2026-12-29 11:46:30.680974+00'),
	(7, '2026-12-29 11:46:30.680974+00'),
	(8, '2026-12-29 11:46:30.680974+00'),
	(9, '2026-12-29 11:46:30.680974+00'),
	(10, '2026-12-29 11:46:30.680974+00');

INSERT INTO public.sweep_pause VALUES
	(true, '2026-12-29 11:47:31.885178+00', 'boris', 'root', 'outage');

INSERT INTO public.waiting_events VALUES
	('687560a7-9705-4884-b310-275909494e23', 'BookingConfirmedEvent', 'chessboard', 'f1000000-0000-4000-8000-000000000009', '\x98bc70696e2e63726d2e626f6f6b696e672d636f6e6669726d65642e76310002c42464653030303030302d303030302d343030302d383030302d303030303030303030303032c501a07b224d6573736167654964223a202236383735363061372d393730352d343838342d623331302d323735393039343934653233222c2022437265617465644174223a2022323032352d30332d30315430303a30303a33302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266313030303030302d303030302d343030302d383030302d303030303030303030303039222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e67457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2c1a06af8c0', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', 'waiting for deal de000000-0000-4000-8000-000000000001''s release', 0, '2026-12-29 12:47:25.622138+00', '2026-12-29 11:47:25.622598+00', '2025-03-01 00:00:30+00'),
	('b97baa98-5532-45ba-9810-09c6ca8e4cc2', 'BookingCreatedEvent', 'chessboard', 'f1000000-0000-4000-8000-000000000010', '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e76310010c42464653030303030302d303030302d343030302d383030302d303030303030303030303032c501d57b224d6573736167654964223a202262393762616139382d353533322d343562612d393831302d303963366361386534636332222c2022437265617465644174223a2022323032352d30332d30315430303a30303a33302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266313030303030302d303030302d343030302d383030302d303030303030303030303130222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303032222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202230663036396537332d306363372d343132662d623732652d343430346337663437323062222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2c1a06d7cc0', 'CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH', 'waiting for deal de000000-0000-4000-8000-000000000001''s release', 0, '2026-12-29 12:47:26.231779+00', '2026-12-29 11:47:26.23213+00', '2025-03-01 00:00:30+00'),
	('cc85aa7c-29b7-4ec3-81c5-38553334ff64', 'BookingCreatedEvent', 'chessboard', 'f1000000-0000-4000-8000-000000000011', '\x98ba70696e2e63726d2e626f6f6b696e672d637265617465642e76310011c42464653030303030302d303030302d343030302d383030302d303030303030303030303031c501d57b224d6573736167654964223a202263633835616137632d323962372d346563332d383163352d333835353333333466663634222c2022437265617465644174223a2022323032352d30332d30315430303a30303a31302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202241676772656761746554797065223a2022426f6f6b696e67222c20225061796c6f6164223a207b2250726f70657274794f626a6563744964223a202266313030303030302d303030302d343030302d383030302d303030303030303030303131222c20224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303031222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c2022426f6f6b696e674964223a202231373632623037662d333264612d343165322d623334632d326266623539393736326132222c202252657365727665457870697265734174223a2022323039392d30312d30315430303a30303a30302b30303a3030227d7d90cf000001a2c1a07001c0', 'CHESSBOARD_PROPERTY_OBJECT_NOT_FOUND', 'unknown object; retry 1 of 1 is scheduled', 0, '2026-12-29 12:47:26.857902+00', '2026-12-29 11:47:26.858076+00', '2025-03-01 00:00:10+00'),
	('637c5566-c44e-4d57-bcce-78645c27ad4a', 'DealStageChangedEvent', 'notifications', 'de000000-0000-4000-8000-000000000004', '\x98bd70696e2e63726d2e6465616c2d73746167652d6368616e6765642e76310001c42464653030303030302d303030302d343030302d383030302d303030303030303030303034c502327b224d6573736167654964223a202236333763353536362d633434652d346435372d626363652d373836343563323761643461222c2022437265617465644174223a2022323032352d30332d30315430303a30303a31302b30303a3030222c202256657273696f6e223a20312c20224167677265676174654964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303034222c202241676772656761746554797065223a20224465616c222c20225061796c6f6164223a207b224465616c4964223a202264653030303030302d303030302d343030302d383030302d303030303030303030303034222c202254656e616e744964223a202237653030303030302d303030302d343030302d383030302d303030303030303030303031222c202246726f6d537465704964223a202236316562656566362d326262382d343435382d383638652d346636373662313539626233222c2022546f537465704964223a202235363965616337302d633361622d346131302d616439642d623636663833393461333962222c202246726f6d5374657047726f7570223a20224170706c69636174696f6e222c2022546f5374657047726f7570223a2022426f6f6b696e67222c202246726f6d537461747573223a20224170706c69636174696f6e222c2022546f537461747573223a2022426f6f6b696e67222c20224368616e6765644174223a2022323032352d30332d30315430303a30303a31302b30303a3030227d7d90cf000001a2c1a07285c0', 'CHESSBOARD_DEAL_NOT_FOUND', 'unknown recipient; retry 1 of 1 is scheduled', 0, '2026-12-29 12:47:27.58628+00', '2026-12-29 11:47:27.586474+00', '2025-03-01 00:00:10+00');

SELECT pg_catalog.setval('public.concerns_id_seq', 2, true);

SELECT pg_catalog.setval('public.dead_letters_id_seq', 8, true);

SELECT pg_catalog.setval('public.deal_timeline_id_seq', 4, true);

SELECT pg_catalog.setval('public.deliveries_id_seq', 5, true);

SELECT pg_catalog.setval('public.edit_log_id_seq', 19, true);

SELECT pg_catalog.setval('public.gaps_id_seq', 1, true);

SELECT pg_catalog.setval('public.history_id_seq', 61, true);

SELECT pg_catalog.setval('public.outbox_id_seq', 51, true);

SELECT pg_catalog.setval('public.reconciliations_id_seq', 1, true);

ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT api_tokens_pkey PRIMARY KEY (name);

ALTER TABLE ONLY public.api_tokens
    ADD CONSTRAINT api_tokens_sha256_key UNIQUE (sha256);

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

ALTER TABLE ONLY public.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (entity_id, id);

ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (message_id, event_type, consumer);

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

ALTER TABLE ONLY public.reconciliations
    ADD CONSTRAINT reconciliations_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.schema_migrations
    ADD CONSTRAINT schema_migrations_pkey PRIMARY KEY (number);

ALTER TABLE ONLY public.services
    ADD CONSTRAINT services_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.shadow
    ADD CONSTRAINT shadow_pkey PRIMARY KEY (is_the_row);

ALTER TABLE ONLY public.sweep_pause
    ADD CONSTRAINT sweep_pause_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.waiting_events
    ADD CONSTRAINT waiting_events_pkey PRIMARY KEY (message_id, event_type, consumer);

CREATE INDEX closed_dead_letters_by_time ON public.dead_letters USING btree (closed_at) WHERE (closed_at IS NOT NULL);

CREATE INDEX deal_timeline_by_time ON public.deal_timeline USING btree (recorded_at);

CREATE INDEX deliveries_by_time ON public.deliveries USING btree (recorded_at);

CREATE INDEX documents_by_deal ON public.documents USING btree (deal_id);

CREATE INDEX dormant_deal_views_by_time ON public.deal_views USING btree (dormant_since) WHERE (dormant_since IS NOT NULL);

CREATE INDEX gaps_by_closing ON public.gaps USING btree (closed_at);

CREATE INDEX history_by_time ON public.history USING btree (recorded_at);

CREATE INDEX inbox_by_time ON public.inbox USING btree (received_at);

CREATE INDEX objects_by_project ON public.objects USING btree (project_id);

CREATE UNIQUE INDEX open_concerns ON public.concerns USING btree (object_id, kind, deal_id) WHERE (closed_at IS NULL);

CREATE INDEX open_dead_letters_by_entity ON public.dead_letters USING btree (entity_id) WHERE (closed_at IS NULL);

CREATE UNIQUE INDEX open_gaps ON public.gaps USING btree (consumer, topic, partition, cause, from_offset) WHERE (closed_at IS NULL);

CREATE INDEX refused_outbox_rows ON public.outbox USING btree (topic, refused_at) WHERE (refused_at IS NOT NULL);

CREATE INDEX unfinished_objects ON public.objects USING btree (id) WHERE (is_unfinished OR hide_when_free);

CREATE INDEX waiting_events_in_order ON public.waiting_events USING btree (entity_id, event_at);

ALTER TABLE ONLY public.deal_timeline
    ADD CONSTRAINT deal_timeline_deal_id_fkey FOREIGN KEY (deal_id) REFERENCES public.deals(id);

ALTER TABLE ONLY public.documents
    ADD CONSTRAINT documents_deal_id_fkey FOREIGN KEY (deal_id) REFERENCES public.deals(id);

ALTER TABLE ONLY public.objects
    ADD CONSTRAINT objects_project_id_fkey FOREIGN KEY (project_id) REFERENCES public.projects(id);
