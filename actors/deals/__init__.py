"""The notifications and messenger consumers: one actor per deal in each."""
