"""The CRM side of the deal-stage and document-status contracts."""
