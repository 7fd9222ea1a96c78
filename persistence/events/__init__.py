"""What a consumer's transaction writes beside its entities, and how far each topic is read."""
