"""How events are laid out in Kafka records, and the code that reads and writes them."""
