-- Has its one row while the database is a shadow's: nothing enters the outbox then.
create table shadow (
    is_the_row boolean primary key default true constraint only_one_row check (is_the_row),
    since timestamptz not null default now()
);

-- The partition that took no messages when the relay came to this one.
alter table outbox add column waits_for integer;

-- Finds the few refused rows, behind which their objects' later status events wait.
create index refused_outbox_rows on outbox (topic, refused_at) where refused_at is not null;
