# Prometheus alert rules. Every copy of the service reports the same backlog gauges, and only its
# own counts: take the max of the former and the sum of the latter.
#
# Every rule groups by job, namespace and environment, any of which may be absent, so that staging or
# a shadow neither raises production's alerts nor silences them.
groups:
  - name: chessboard
    rules:
      # The gauge, not the counter: it fires until someone has dealt with the letters.
      - alert: ChessboardDeadLetters
        expr: max by (job, namespace, environment, consumer) (chessboard_open_dead_letters) > 0
        labels:
          severity: warning
        annotations:
          summary: The {{ $labels.consumer }} consumer has {{ $value }} open dead letters.
          runbook_url: docs/runbooks.md#dead-letters-are-piling-up

      # The second half catches a failure that came before a new copy's first scrape.
      - alert: ChessboardHoldMismatch
        expr: |
          sum by (job, namespace, environment) (
            increase(chessboard_crm_hold_mismatch_total[15m]) > 0
            or (chessboard_crm_hold_mismatch_total > 0 unless chessboard_crm_hold_mismatch_total offset 15m)
          )
        labels:
          severity: critical
        annotations:
          summary: CHESSBOARD_PROPERTY_OBJECT_HOLD_MISMATCH, an event met another deal's hold.
          runbook_url: docs/runbooks.md#a-flat-is-stuck-on-hold

      # What a pause held back is late by design, and stays in the window for five minutes.
      - alert: ChessboardLagOverSla
        expr: |
          histogram_quantile(0.99, sum by (job, namespace, environment, le) (rate(chessboard_crm_lag_seconds_bucket[5m]))) > 5
          unless on (job, namespace, environment) max_over_time(chessboard_paused[10m]) == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The p99 of lag is over the SLA of 5 s.
          runbook_url: docs/runbooks.md#lag-is-over-the-sla

      # An environment is expected for a day after it was last seen, and then for as long as its
      # scrapes fail. The last line is for a service that has never been seen.
      - alert: ChessboardDown
        expr: |
          (
            group by (job, namespace, environment) (
              last_over_time(chessboard_ready[1d])
              or (last_over_time(ALERTS{alertname="ChessboardDown"}[1d]) and on (job, namespace, environment) up == 0)
            )
            unless on (job, namespace, environment) chessboard_ready == 1
          )
          or on () absent(chessboard_ready)
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: No copy of the service is up and consuming.
          runbook_url: docs/runbooks.md#a-dependency-is-down

      # A silent actor's gauges keep their last values, so no other alert would notice it.
      - alert: ChessboardActorDown
        expr: max by (job, namespace, environment, actor) (chessboard_actor_down) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The actor {{ $labels.actor }} does not answer.
          runbook_url: docs/runbooks.md#a-dependency-is-down

      # The longest backoff is a minute, so a lasting fault shows in every window of two.
      - alert: ChessboardDependencyDown
        expr: sum by (job, namespace, environment) (increase(chessboard_faults_total[2m])) > 0
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: Calls to Postgres or Kafka keep failing.
          runbook_url: docs/runbooks.md#a-dependency-is-down

      # The label is `task`, since `job` is Prometheus's own.
      - alert: ChessboardJobOverdue
        expr: max by (job, namespace, environment, task) (chessboard_job_overdue) > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: The background job "{{ $labels.task }}" is overdue. `chessboard status` says why.
          runbook_url: docs/runbooks.md#a-background-job-is-overdue

      - alert: ChessboardOutboxStuck
        expr: max by (job, namespace, environment) (chessboard_outbox_age_seconds) > 30
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The oldest unsent message is {{ $value | humanizeDuration }} old.
          runbook_url: docs/runbooks.md#the-outbox-is-stuck

      - alert: ChessboardOutboxRefused
        expr: max by (job, namespace, environment) (chessboard_outbox_refused) > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: Kafka refuses {{ $value }} outgoing messages.
          runbook_url: docs/runbooks.md#the-outbox-is-stuck

      # The lowest: any copy whose barrier opens ends the waits for all of them.
      - alert: ChessboardBarrierStuck
        expr: |
          min by (job, namespace, environment, consumer) (chessboard_barrier_age_seconds) > 60
          unless on (job, namespace, environment) max_over_time(chessboard_paused[2m]) == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The {{ $labels.consumer }} consumer has not caught up for {{ $value | humanizeDuration }}.
          runbook_url: docs/runbooks.md#the-barrier-is-stuck

      # Lag is measured when an event has its result, so it misses those that never get one.
      - alert: ChessboardWaitsOverdue
        expr: |
          max by (job, namespace, environment, consumer) (chessboard_waits_overdue) > 0
          unless on (job, namespace, environment) max_over_time(chessboard_paused[2m]) == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The {{ $labels.consumer }} consumer has {{ $value }} waiting events that are past their turn.
          runbook_url: docs/runbooks.md#lag-is-over-the-sla

      - alert: ChessboardOffsetsLost
        expr: |
          sum by (job, namespace, environment) (
            increase(chessboard_offsets_lost_total[1h]) > 0
            or (chessboard_offsets_lost_total > 0 unless chessboard_offsets_lost_total offset 1h)
          )
        labels:
          severity: critical
        annotations:
          summary: Kafka deleted events before they were read.
          runbook_url: docs/runbooks.md#offsets-were-lost

      - alert: ChessboardCrmClockAhead
        expr: |
          sum by (job, namespace, environment) (
            increase(chessboard_crm_clock_ahead_total[15m]) > 0
            or (chessboard_crm_clock_ahead_total > 0 unless chessboard_crm_clock_ahead_total offset 15m)
          )
        labels:
          severity: warning
        annotations:
          summary: The CRM sends events that are dated in the future.
          runbook_url: docs/runbooks.md#the-crm-clock-is-ahead

      - alert: ChessboardNeedsAPerson
        expr: max by (job, namespace, environment, kind) (chessboard_open_concerns) > 0
        labels:
          severity: warning
        annotations:
          summary: A person has to deal with {{ $value }} of the kind {{ $labels.kind }}.
          runbook_url: docs/runbooks.md#something-needs-a-person

      - alert: ChessboardSweepReleases
        expr: |
          sum by (job, namespace, environment) (increase(chessboard_sweep_releases_total{status="Booked"}[15m])) > 0
          or sum by (job, namespace, environment) (increase(chessboard_sweep_releases_total[15m])) > 10
        labels:
          severity: warning
        annotations:
          summary: The sweep is freeing holds that the CRM did not release.
          runbook_url: docs/runbooks.md#the-sweep-is-freeing-holds

      - alert: ChessboardCrmSilent
        expr: |
          min by (job, namespace, environment) (chessboard_crm_silence_seconds) > 1800
          unless on (job, namespace, environment) max_over_time(chessboard_paused[2m]) == 1
        labels:
          severity: warning
        annotations:
          summary: No CRM event has come for half an hour.
          runbook_url: docs/runbooks.md#the-crm-is-silent

      - alert: ChessboardPaused
        expr: max by (job, namespace, environment) (chessboard_paused) > 0
        for: 1h
        labels:
          severity: critical
        annotations:
          summary: Reading has been paused for an hour, so the board may offer sold flats.
          runbook_url: docs/runbooks.md#the-crm-sent-wrong-events

      - alert: ChessboardSweepPaused
        expr: max by (job, namespace, environment) (chessboard_sweep_paused) > 0
        for: 6h
        labels:
          severity: warning
        annotations:
          summary: The sweep has been paused for six hours.
          runbook_url: docs/runbooks.md#the-crm-is-silent

      - alert: ChessboardDiffersFromCrm
        expr: max by (job, namespace, environment) (chessboard_reconciliation_differences) > 0
        labels:
          severity: warning
        annotations:
          summary: The last reconciliation left {{ $value }} differences from the CRM.
          runbook_url: docs/runbooks.md#the-board-differs-from-the-crm

      - alert: ChessboardReconciliationOverdue
        expr: time() - max by (job, namespace, environment) (chessboard_reconciliation_timestamp_seconds) > 26 * 3600
        labels:
          severity: warning
        annotations:
          summary: No reconciliation with the CRM has finished for 26 hours.
          runbook_url: docs/runbooks.md#the-board-differs-from-the-crm

      # As ChessboardDown, but silent where no API was ever run.
      - alert: ChessboardApiDown
        expr: |
          (
            group by (job, namespace, environment) (
              last_over_time(chessboard_api_up[1d])
              or (last_over_time(ALERTS{alertname="ChessboardApiDown"}[1d]) and on (job, namespace, environment) up == 0)
            )
            unless on (job, namespace, environment) chessboard_api_up == 1
          )
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: No copy of the API is up.
          runbook_url: docs/runbooks.md#the-api-is-failing

      - alert: ChessboardApiFailing
        expr: sum by (job, namespace, environment) (rate(chessboard_api_requests_total{status=~"5.."}[2m])) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The API keeps answering with server errors.
          runbook_url: docs/runbooks.md#the-api-is-failing

      - alert: ChessboardPostgresWentBack
        expr: |
          sum by (job, namespace, environment) (
            increase(chessboard_rewinds_total[1h]) > 0
            or (chessboard_rewinds_total > 0 unless chessboard_rewinds_total offset 1h)
          )
        labels:
          severity: warning
        annotations:
          summary: Postgres lacked events that had been read, and may lack edits too.
          runbook_url: docs/runbooks.md#postgres-was-restored-or-failed-over

  # The dead-letter and barrier alerts above cover these two consumers as well.
  - name: deals
    rules:
      - alert: ChessboardDeliveryOverSla
        expr: |
          histogram_quantile(
            0.99, sum by (job, namespace, environment, consumer, le) (rate(chessboard_delivery_delay_seconds_bucket[15m]))
          ) > 300
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: The {{ $labels.consumer }} consumer's p99 of delay is over the SLA of 5 min.
          runbook_url: docs/runbooks.md#notifications-or-cards-are-late

      - alert: ChessboardUnknownEnum
        expr: sum by (job, namespace, environment, consumer) (increase(chessboard_unknown_enums_total[1h])) > 0
        labels:
          severity: info
        annotations:
          summary: The {{ $labels.consumer }} consumer meets enum values that it does not know.
          runbook_url: docs/runbooks.md#people-get-neutral-texts
