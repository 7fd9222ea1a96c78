-- The newest booking-created or booking-expired event that the deals consumer has seen for the deal.
alter table deals add column last_booking_event jsonb;
