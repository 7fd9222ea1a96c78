-- A copy of 0.2 that was cut off during the migration needs this column to take a seat.
alter table services drop column scopes_locks;

drop type if exists object_change;

-- Events that began to wait under schema 2 were given no time of their own.
update waiting_events as wait set event_at = coalesce((
    select min(event_at) from history
    where (entity_id, message_id) = (wait.entity_id, wait.message_id)
), since)
where event_at = '1900-01-01Z';
alter table waiting_events alter event_at drop default;
