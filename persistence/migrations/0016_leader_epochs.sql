-- Kafka's leader epoch of the newest record that was fetched. If the log leaves that epoch before
-- the position, it was cut back. Null until a record is fetched.
alter table positions add column leader_epoch integer;
