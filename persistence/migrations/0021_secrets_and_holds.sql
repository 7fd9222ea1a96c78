-- For a day after a rotation, messages are signed with the secrets that it replaced too.
alter table webhooks
    add column former_secrets text[] not null default '{}',
    add column rotated_at timestamptz;

-- Finds a deal's objects. An index on `hold_deal_id` would cost an event three times as much, as each
-- change of holder would then write to every index of `objects`.
create table holds (
    deal_id uuid not null,
    object_id uuid not null,
    primary key (deal_id, object_id)
);

-- It runs with the owner's rights, since an outside writer need have none on that table. A plan
-- that was made for one large statement is kept for the small ones, so each must go by key.
create function index_holds() returns trigger language plpgsql security definer
set enable_seqscan = off set enable_hashjoin = off set enable_mergejoin = off as $$
begin
    if tg_op = 'UPDATE' then
        delete from holds using (
            select hold_deal_id, id from old_rows where hold_deal_id is not null
            except select hold_deal_id, id from new_rows
        ) as ended where (deal_id, object_id) = (hold_deal_id, id);
        insert into holds
        select hold_deal_id, id from new_rows where hold_deal_id is not null
        except select hold_deal_id, id from old_rows
        on conflict do nothing;
    elsif tg_op = 'INSERT' then
        insert into holds values (new.hold_deal_id, new.id) on conflict do nothing;
    else
        delete from holds where (deal_id, object_id) = (old.hold_deal_id, old.id);
    end if;
    return null;
end $$;
revoke all on function index_holds from public;
do $$ begin
    execute format('alter function index_holds set search_path = %I, pg_temp', current_schema());
end $$;

create trigger hold_added after insert on objects for each row
    when (new.hold_deal_id is not null) execute function index_holds();
-- Events come in batches, for which one call costs half of what a call for each row does.
create trigger holders_changed after update on objects
    referencing old table as old_rows new table as new_rows execute function index_holds();
create trigger hold_deleted after delete on objects for each row
    when (old.hold_deal_id is not null) execute function index_holds();

insert into holds select hold_deal_id, id from objects where hold_deal_id is not null;
