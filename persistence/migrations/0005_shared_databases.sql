-- Whether this copy's advisory locks carry the name of its schema. See environment.py.
alter table services add column scopes_locks boolean not null default false;

-- Under a publication FOR ALL TABLES, Postgres refuses to delete from a table with no identity.
alter table project_recounts replica identity full;

-- A BRIN range only ever widens, so once new rows reuse the pages of purged ones every purge reads
-- the whole table. The rows of a batch share one time, which a B-tree stores once, on its last page.
-- On a large table, build these beforehand with CREATE INDEX CONCURRENTLY.
create index if not exists inbox_by_time on inbox (received_at);
create index if not exists history_by_time on history (recorded_at);
create index if not exists deal_timeline_by_time on deal_timeline (recorded_at);
create index if not exists deliveries_by_time on deliveries (recorded_at);
create index if not exists closed_dead_letters_by_time on dead_letters (closed_at)
    where closed_at is not null;
create index if not exists dormant_deal_views_by_time on deal_views (dormant_since)
    where dormant_since is not null;
drop index inbox_by_age, history_by_age, deal_timeline_by_age, deliveries_by_age;
