-- A copy of 0.2 that was cut off during the migration needs this column to take a seat.
alter table services drop column scopes_locks;
