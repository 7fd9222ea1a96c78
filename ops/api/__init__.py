"""The HTTP API: a process of its own, which needs Postgres alone."""
