"""Which Postgres, Kafka and Ray a command talks to, and what it needs of them."""
