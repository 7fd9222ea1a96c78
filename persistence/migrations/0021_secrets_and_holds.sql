-- For a day after a rotation, messages are signed with the secrets that it replaced too.
alter table webhooks
    add column former_secrets text[] not null default '{}',
    add column rotated_at timestamptz;

-- Finds a deal's objects. An index on `hold_deal_id` would cost an event twice as much, since each
-- change of holder would then write to every index of `objects`.
create table holds (
    deal_id uuid not null,
    object_id uuid not null,
    primary key (deal_id, object_id)
);

-- It runs with the owner's rights, since an outside writer need have none on that table.
create function index_hold() returns trigger language plpgsql security definer as $$
begin
    if old.hold_deal_id is not null then
        delete from holds where deal_id = old.hold_deal_id and object_id = old.id;
    end if;
    if new.hold_deal_id is not null then
        insert into holds values (new.hold_deal_id, new.id) on conflict do nothing;
    end if;
    return null;
end $$;
revoke all on function index_hold from public;
do $$ begin
    execute format('alter function index_hold set search_path = %I, pg_temp', current_schema());
end $$;

create trigger hold_added after insert on objects for each row
    when (new.hold_deal_id is not null) execute function index_hold();
create trigger holder_changed after update on objects for each row
    when (old.hold_deal_id is distinct from new.hold_deal_id) execute function index_hold();
create trigger hold_deleted after delete on objects for each row
    when (old.hold_deal_id is not null) execute function index_hold();

insert into holds select hold_deal_id, id from objects where hold_deal_id is not null;
