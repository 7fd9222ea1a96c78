-- Numbers and names as a Russian reader compares them, whatever the database's locale: 2 before 10,
-- and with no regard to letter case, punctuation, or the dots of Ё.
create collation label (
    provider = icu, locale = 'ru-u-kn-true-ka-shifted-ks-level1', deterministic = false
);
create index objects_by_label on objects (number collate label);

-- It has a row while the reading of the CRM's topics is paused.
create table reading_pause (like sweep_pause including all);

-- A reconciliation has a row for each project that it compared, and one for what it was asked to
-- cover: a project, a tenant, or null for everything.
alter table reconciliations add column scope_id uuid;
