"""The service's own state: its copies, seats, brakes, tokens, webhooks and upkeep."""
