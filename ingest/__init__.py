"""Kafka in: the consumer loop, routing, offsets and back-pressure."""
