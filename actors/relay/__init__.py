"""Publishing the log's status events and the outbox to Kafka."""
