"""When a figure needs a person. The alerts in ops/monitoring/alerts.yml use the same values."""

SLA_S = 5
BARRIER_SHUT_S = 60
OUTBOX_STUCK_S = 30
RECONCILIATION_OVERDUE_S = 26 * 3600
