"""When a figure needs a person. An alert of alerts.yml on that figure uses the same value."""

from domain.objects.snapshots import NEXT_RUN_OVERDUE

SLA_S = 5
BARRIER_SHUT_S = 60
OUTBOX_STUCK_S = 30
BACKLOG_EVENTS = 5000
RECONCILIATION_OVERDUE_S = int(NEXT_RUN_OVERDUE.total_seconds())
