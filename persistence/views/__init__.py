"""What commands, the console and the API read."""
