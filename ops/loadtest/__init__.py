"""An open-loop load test that checks its results against its own model of the CRM."""
