"""The SQL of deals, documents, notifications and cards."""
