"""The notifications, messenger and deals consumers: one actor per deal in each."""
