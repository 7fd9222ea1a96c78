"""The engine that makes batches of events durable. It knows no business rule."""
