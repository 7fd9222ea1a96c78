-- Revoking a token deletes its row.
create table api_tokens (
    name text primary key,
    sha256 bytea not null unique,
    scope text not null,
    tenant_id uuid,
    created_at timestamptz not null default now(),
    constraint a_developer_has_a_tenant check (scope <> 'developer' or tenant_id is not null)
);

-- In two steps, so that the objects already stored keep a null: their time is not known.
alter table objects add column imported_at timestamptz;
alter table objects alter column imported_at set default now();
