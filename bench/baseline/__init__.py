"""The usual inbox/outbox consumer, to compare with: a transaction per event, and no Ray."""
