"""Looking at the records in the topics that we read."""
