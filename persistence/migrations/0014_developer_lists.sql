-- Null, like a missing row, is a flat.
alter table object_details add column kind text
    constraint known_kind check (kind in ('Flat', 'Commercial', 'Parking', 'Storage'));

-- How to read the developer's own list: what its headings and its status words mean.
alter table projects add column mapping jsonb;
