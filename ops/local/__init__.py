"""PostgreSQL, Kafka and Ray on this machine, for the demo, the tests and a first run."""
