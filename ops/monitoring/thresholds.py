"""When a figure needs a person. An alert of alerts.yml on that figure uses the same value."""

SLA_S = 5
BARRIER_SHUT_S = 60
OUTBOX_STUCK_S = 30
BACKLOG_EVENTS = 5000
RECONCILIATION_OVERDUE_S = 26 * 3600
