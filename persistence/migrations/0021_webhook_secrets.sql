-- For a day after a rotation, messages are signed with the secrets that it replaced too.
alter table webhooks
    add column former_secrets text[] not null default '{}',
    add column rotated_at timestamptz;
