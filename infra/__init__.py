"""Settings, telemetry, Kafka connections and backoff. Knows no business rule."""
