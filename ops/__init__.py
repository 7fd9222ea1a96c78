"""What a person runs: the command line, the service, the local stack and the harnesses."""
