alter table api_tokens add column expires_at timestamptz, add column last_used_at timestamptz;

-- The tenant that a project was created for. It speaks only while the project has no objects.
alter table projects add column created_for uuid;

-- The latest moment by which the service had read all that the CRM had published. A process with
-- no way to Kafka waits on it before it compares the board with an export.
create table caught_up (
    is_the_row boolean primary key default true constraint only_one_row check (is_the_row),
    at timestamptz not null
) with (fillfactor = 10);
